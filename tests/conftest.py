import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real levels, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("FOOTWORK_TEST_DATA", default))
    if not (folder / "levels").is_dir():
        reason = f"no test data in {folder}; set FOOTWORK_TEST_DATA"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder
