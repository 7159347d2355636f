"""Writes reports into folders."""

import contextlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from footwork import files
from footwork.errors import FileError
from footwork.playtest.page import index_page, report_page
from footwork.playtest.results import Results

_OWN_REPLAY = re.compile(r"(fall|trap|one-way|goal|warning)-\d+\.toml")
_OWN_RUN = re.compile(r"\d+-[A-Za-z0-9-]*-seed-\d+")


def save_report(report: Results, folder: Path) -> Path:
    replays = {folder / each.replay_file: each.replay for each in report._shown}
    make_folder(folder / "replays")
    for path, replay in replays.items():
        if replay:
            replay.save(path)
    _write(folder / "report.json", json.dumps(report.to_dict(has_files=True), indent=2))
    _write(folder / "report.html", report_page(report, folder))
    _remove_earlier(folder, {path for path, replay in replays.items() if replay})
    return folder / "report.html"


def save_index(reports: Mapping[str, Results], asked: int, data: object, folder: Path) -> Path:
    """Of reports that are saved in the folders that their keys name."""
    _write(folder / "report.json", json.dumps(data, indent=2))
    _write(folder / "report.html", index_page(reports, asked))
    _remove_earlier(folder, {folder / name for name in reports})
    return folder / "report.html"


def files_at_stake(folder: Path) -> list[Path]:
    """Those in a folder that saving reports there would replace or remove."""
    runs = [each for each in folder.glob("*") if _OWN_RUN.fullmatch(each.name) and each.is_dir()]
    found = []
    for holder in (folder, *runs):
        found += [holder / "report.html", holder / "report.json"]
        found += [each for each in holder.glob("replays/*") if _OWN_REPLAY.fullmatch(each.name)]
    return found


def _remove_earlier(folder: Path, kept: set[Path]) -> None:
    """They would pass for faults that are still there. Only what a report is made of goes."""
    runs = [each for each in folder.iterdir() if _OWN_RUN.fullmatch(each.name) and each not in kept]
    stale = [run / name for run in runs if run.is_dir() for name in ("report.html", "report.json")]
    for holder in (folder, *runs):
        stale += [e for e in holder.glob("replays/*") if _OWN_REPLAY.fullmatch(e.name)]
    for path in set(stale) - kept:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise FileError(f"cannot remove {path}: {error.strerror}") from None
    for path in [*(holder / "replays" for holder in (folder, *runs)), *runs]:
        with contextlib.suppress(OSError):  # It is not empty.
            path.rmdir()


def _write(path: Path, text: str) -> None:
    with files.replacing(path) as file:
        file.write(text.encode(errors="replace"))  # A file's name need not be Unicode.


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"cannot make the folder {folder}: {error.strerror}") from None
    if not os.access(folder, os.W_OK):
        raise FileError(f"cannot write in the folder {folder}")
