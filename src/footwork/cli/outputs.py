"""The kinds of file that commands write, and how an earlier one of each is recognised."""

import mmap
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from footwork import files
from footwork.cli.overwriting import Judge, Output
from footwork.fitting.settings_text import is_unedited
from footwork.modes.settings import Settings
from footwork.plots import pictures
from footwork.replay import recording
from footwork.replay.replay import Replay


def _holds(pattern: bytes) -> Judge:
    """The file is mapped and not read, as a recording can be larger than the memory."""

    def judge(path: Path) -> bool:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return re.search(pattern, data) is not None

    return judge


def _has_arrays(*names: str) -> Judge:
    def judge(path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as archive:
                return {f"{name}.npy" for name in names} <= {*archive.namelist()}
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            return False

    return judge


def _by_suffix(**judges: Judge) -> Judge:
    return lambda path: judges[path.suffix[1:].lower()](path)


def _is_baked(kind: str) -> Judge:
    def judge(path: Path) -> bool:
        from footwork.matching import storage  # SciPy is slow to import.

        with storage.Archive.opened(path, kind):
            return True

    return judge


def _is_invitation(path: Path) -> object:
    from footwork.net.invitation import Invitation

    return Invitation.load(path)


def _is_unedited(path: Path) -> bool:
    return is_unedited(files.as_text(files.read_bytes(path)))


def _is_for_people(path: Path) -> object:
    """Settings, in our names or in Unreal's, which someone may have written or tuned."""
    is_for_unreal = path.suffix.lower() == ".txt"
    return _holds(rb"\nMaxSpeedOverride = ")(path) if is_for_unreal else Settings.load(path)


def _report_files(folder: Path) -> Iterable[Path]:
    from footwork.playtest.saving import files_at_stake  # Matplotlib is slow to import.

    return files_at_stake(folder)


_is_signed = _holds(pictures.SIGNATURE.encode())

RECORDING = Output(
    "recording",
    recording.SUFFIXES,
    _by_suffix(
        npz=_has_arrays("version", "ticks", "positions", "facings", "mode_names"),
        csv=_holds(rb"\Atick,time,character,x,y,z,[\w,]+,grounded,restarted,mode\r\n"),
        txt=_holds(rb"\A# footwork trajectories, version \d+\n"),
    ),
    # `run` and `animate` may be given one name in turn.
    _has_arrays("version", "times", "positions"),
)
MOTION = Output(
    "animation",
    (".glb", ".bvh", ".npz"),
    _by_suffix(
        glb=_holds(rb'(?s)\AglTF.{16}\{"asset":\{"version":"2.0","generator":"footwork"\}'),
        # BVH has no comments, so it is known by its layout and its numbers of decimals.
        bvh=_holds(
            rb"(?s)\AHIERARCHY\nROOT \S+\n\{\n\tOFFSET 0\.0{6} 0\.0{6} 0\.0{6}\n"
            rb"\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
            rb".*?\}\nMOTION\nFrames: \d+\nFrame Time: \d+\.\d{10}\n-?\d+\.\d{6} "
        ),
        npz=_has_arrays("version", "joint_names", "parents", "planted", "capsules"),
    ),
    RECORDING.may_be_ours,
)
CLIPS = Output("animation", (".glb", ".bvh"), MOTION.is_ours)
# The first release did not sign its pictures, so any picture may be one of them.
PLOT = Output("plot", pictures.SUFFIXES, _is_signed, lambda path: True)
SCREENSHOT = Output("screenshot", (".png", ".jpg"), _is_signed, lambda path: True)
SETTINGS = Output("settings file", (".toml",), _is_unedited, _is_for_people)
SETTINGS_TEXT = Output("settings file", (".toml", ".txt"), _is_unedited, _is_for_people)
DATABASE = Output("database", (".npz",), _is_baked("motion database"))
MODEL = Output("model", (".npz",), _is_baked("learned model"))
REPLAY = Output("replay", (), Replay.load)
INVITATION = Output("invitation", (), _is_invitation)
REPORT = Output(
    "report",
    (),
    _by_suffix(
        html=_holds(rb"\A<!doctype html><html lang=en>[^\n]+default-src 'none'; img-src data:;"),
        json=_holds(rb'(?s)\A\{\n  "version": \d+,\n.*?\n  "one_way": \['),
        toml=Replay.load,
    ),
    contents=_report_files,
)
