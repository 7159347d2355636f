import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("name", ["settings", "reference"])
def test_the_pages_that_are_written_from_the_source_are_current(name):
    pages = runpy.run_path(str(ROOT / "docs" / f"make_{name}.py"))["pages"]()
    assert [path.name for path, text in pages.items() if path.read_text("utf-8") != text] == []


def test_the_wall_run_example_runs_along_its_wall(capsys):
    runpy.run_path(str(ROOT / "examples" / "wall_run.py"), run_name="__main__")
    assert "fall -> wall_run" in capsys.readouterr().out


def test_the_training_example_trains_briefly(tmp_path, monkeypatch, capsys):
    import train_navigation  # It imports PyTorch, which is slow.

    for name, value in {"AGENTS": 16, "EXAMS": 1, "EXAM_EPISODES": 16}.items():
        monkeypatch.setattr(train_navigation, name, value)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["train_navigation.py", "--steps", "1024", "--save", "policy"])
    train_navigation.main()
    assert "PPO, 1,024 steps" in capsys.readouterr().out
    assert {path.name for path in tmp_path.iterdir()} == {"learning.png", "policy.zip"}


def test_the_point_nav_example_trains_briefly(monkeypatch, capsys):
    import train_point_nav

    monkeypatch.setattr(train_point_nav, "AGENTS", 16)
    monkeypatch.setattr(train_point_nav, "LAYOUTS", 1)
    monkeypatch.setattr(train_point_nav, "EXAM_EPISODES", 16)
    monkeypatch.setattr("sys.argv", ["train_point_nav.py", "--steps", "1024"])
    train_point_nav.main()
    assert re.search(r"SPL in the obstacle yard: .* expert (0\.9|1\.0)", capsys.readouterr().out)


def test_every_example_is_named_by_a_test():
    tests = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert [p.name for p in (ROOT / "examples").glob("*.py") if f'"{p.name}"' not in tests] == []


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, heading in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            target = page.parent / file if file else page
            if not target.exists() or (heading and heading not in anchors(target)):
                broken.append(f"{page.name}: {file}#{heading}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_no_first_step_replaces_the_editable_install_with_a_copy():
    pages = [ROOT / "README.md", *(ROOT / "docs" / "tutorials").glob("*.md")]
    assert [page.name for page in pages if 'pip install ".[' in page.read_text("utf-8")] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[1:] if page.parent.name != "api"]
    assert [path for path in paths if f"({path})" not in readme] == []
