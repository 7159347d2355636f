import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SAMPLES = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
]


@pytest.mark.parametrize("code", SAMPLES)
def test_the_samples_run(code, tmp_path):
    (tmp_path / "sample.py").write_text(code, "utf-8")
    assert "fw" in runpy.run_path(str(tmp_path / "sample.py"))


def test_the_settings_reference_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "make_settings.py"))["page"]
    assert (ROOT / "docs" / "settings.md").read_text("utf-8") == page()
