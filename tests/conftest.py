import os
import shutil
from pathlib import Path

import pytest


def absent(reason):
    """CI has everything, so there a test may not be skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of real levels, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FOOTWORK_TEST_DATA", default))
    if not (folder / "levels").is_dir():
        absent(f"no test data in {folder}; set FOOTWORK_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def program():
    """Finds a program that a test needs."""
    return lambda name: shutil.which(name) or absent(f"{name} is not installed")
