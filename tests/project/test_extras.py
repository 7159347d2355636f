"""The advice for a missing extra agrees with what pip would do."""

import importlib.util
import re
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from footwork import extras

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
@pytest.mark.parametrize("python", [(3, 11), (3, 14), (3, 15)])
def test_pip_is_advised_exactly_where_it_would_bring_the_package(system, python, monkeypatch):
    machine = {"sys_platform": system, "python_version": "{}.{}".format(*python)}
    markers = {extra: Requirement(EXTRAS[extra][-1]).marker for extra in extras._MODULES}
    installable = {extra for extra, only in markers.items() if not only or only.evaluate(machine)}
    with monkeypatch.context() as patch:
        patch.setattr(importlib.util, "find_spec", lambda name: None)
        patch.setattr(sys, "platform", system)
        patch.setattr(sys, "version_info", python)
        advised = {extra for extra in markers if "pip install" in extras.missing(extra, "this")}
    assert advised == installable


def test_the_manual_names_only_extras_that_exist():
    manual = "".join(
        page.read_text("utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    )
    named = {name for found in re.findall(r"\.\[([\w,]+)\]", manual) for name in found.split(",")}
    assert {"physics", "play"} <= named <= set(EXTRAS)
