"""Writes reports into folders."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path

from footwork import files
from footwork.errors import FileError
from footwork.playtest.page import index_page, report_page
from footwork.playtest.report import Report

_OWN_REPLAY = re.compile(r"(fall|trap|one-way|goal)-\d+\.toml")


def save_report(report: Report, folder: Path) -> Path:
    replays = {folder / "replays" / f"{each.name}.toml": each.replay for each in report.findings}
    make_folder(folder / "replays")
    for path, replay in replays.items():
        if replay:
            replay.save(path)
    _write(folder / "report.json", json.dumps(report.to_dict(has_files=True), indent=2))
    _write(folder / "report.html", report_page(report))
    # Those of an earlier report would pass for faults that are still there.
    for path in (folder / "replays").iterdir():
        if _OWN_REPLAY.fullmatch(path.name) and not replays.get(path):
            try:
                path.unlink()
            except OSError as error:
                raise FileError(f"cannot remove {path}: {error.strerror}") from None
    return folder / "report.html"


def save_index(reports: Mapping[str, Report], folder: Path) -> Path:
    """Of reports that are saved in the folders that their keys name."""
    _write(folder / "report.html", index_page(reports))
    return folder / "report.html"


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
