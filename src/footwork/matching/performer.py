"""What is known of the person in a database, apart from its frames."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d

from footwork import checks
from footwork.animation.locomotion import standing_pose
from footwork.animation.pops import PERCENTILE, Peaks, speeds_of
from footwork.matching.storage import Archive
from footwork.matching.takes import DERIVED, RATE, Flags
from footwork.math import portable
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip
from footwork.rig.editing import only_frames

if TYPE_CHECKING:
    from footwork.matching.database import Database

_BAND, _FEWEST = 0.5, 30  # Speeds within this many m/s are alike, if so many frames have them.
_STEADY, _STRAIGHT_ON = 2, 45.0  # In s, and in degrees a second.
_WALKING = 0.5  # In m/s, at least.
# Derived loops keep one speed, so one that suits the far end of the path would be hurried now.
_LEAST_FORESIGHT = 0.3


class Performer(NamedTuple):
    standing: Clip
    walking_speed: float
    top_speed: float
    peaks: Peaks
    headings: Floats  # The ways that it keeps going, in radians to the left of its facing.
    foresight: float  # The share of the coming path that its frames can keep to.

    def put_in(self, archive: Archive) -> None:
        archive.put_skeleton(self.standing.skeleton)
        archive.arrays |= {
            "standing_translations": self.standing._translations,
            "standing_rotations": self.standing._rotations,
            "speeds": np.array([self.walking_speed, self.top_speed]),
            "headings": self.headings,
            "foresight": np.array([self.foresight]),
            **self.peaks._asdict(),
        }

    @classmethod
    def stored_in(cls, archive: Archive) -> "Performer":
        skeleton, travel = (
            archive.skeleton("standing_rotations"),
            archive.floats("travel_speeds", None),
        )
        pose = (
            archive.floats("standing_rotations", 2, None, 4),
            archive.arrays["standing_translations"],
        )
        walking, top = archive.floats("speeds", 2).tolist()
        peaks = archive.floats("joint_speeds", len(travel), len(skeleton))
        headings = archive.floats("headings", None) if "headings" in archive.arrays else np.zeros(1)
        foresight = archive.floats("foresight", 1)[0] if "foresight" in archive.arrays else 1.0
        foresight = checks.number(foresight, "foresight", _LEAST_FORESIGHT, 1)
        standing = _held(Clip(skeleton, *pose))
        return cls(standing, walking, top, Peaks(travel, peaks), headings, foresight)


def stillest_frame(database: "Database", usable: Flags) -> int:
    groups, values = database.features.groups, database.values
    motion = np.abs(values[:, groups["velocities"].start :]).sum(axis=1)
    motion += np.abs(values[:, groups["path"]]).sum(axis=1)
    return int(np.where(usable, motion, np.inf).argmin())


def performer_of(database: "Database", usable: Flags) -> Performer:
    """Its speeds and peaks are those of the takes, and not of the loops derived from them."""
    aside, ahead, _ = database.root_velocities.T
    slowest = _WALKING * min(database.skeleton._size, 1.0)
    speeds, derived = np.hypot(aside, ahead), database._tags[DERIVED]
    own = usable & ~derived if (usable & ~derived).any() else usable
    forward = ahead[own & (ahead > slowest) & (np.abs(aside) < 0.3 * ahead)]
    walking, top = np.percentile(forward, (30, 97)).tolist() if len(forward) else (0.0, 0.0)

    each = (speeds_of(take._positions_once(), RATE) for take in database.takes)
    joint_speeds = np.concatenate([np.vstack([own, own[-1]]) for own in each])
    bands = {v: own & (np.abs(speeds - v) < _BAND) for v in np.arange(0, 15, _BAND / 2)}
    bands = {v: rows for v, rows in bands.items() if rows.sum() >= _FEWEST} or {0.0: own}
    if not (own & (speeds > 0.1) & (speeds < slowest)).any():
        # Loops have no starts or stops, so their slowest stride stands for those.
        bands = {v: rows for v, rows in bands.items() if speeds[rows].max() > slowest} or bands
    peaks = [np.percentile(joint_speeds[rows], PERCENTILE, axis=0) for rows in bands.values()]

    frame = stillest_frame(database, usable)
    take, time = database.locate(frame)
    if speeds[frame] > slowest and take.contacts.any(axis=0).all():
        standing = standing_pose(take)
    else:
        rows = [round(time * RATE)] * 2
        standing = only_frames(take, rows)
    return Performer(
        _held(standing),
        walking,
        top,
        Peaks(np.array([*bands]), np.array(peaks)),
        _steady_headings(database, usable, slowest),
        float(np.interp(derived[usable].mean(), (0, 0.5), (1, _LEAST_FORESIGHT))),
    )


def _steady_headings(database: "Database", usable: Flags, slowest: float) -> Floats:
    """One side step is no strafe: a way counts if the root keeps to it for whole strides."""
    aside, ahead, turn = database.root_velocities.T
    found, angles = [0.0], portable.arctan2(aside, ahead)
    is_going = usable & (np.hypot(aside, ahead) > slowest) & (np.abs(turn) < _STRAIGHT_ON)
    for heading in np.radians([45, -45, 90, -90, 135, -135, 180]).tolist():
        is_near = np.abs((angles - heading + np.pi) % (2 * np.pi) - np.pi) < np.pi / 8
        for take, frames in zip(
            database.takes, np.split(is_going & is_near, database._starts[1:-1]), strict=True
        ):
            if (take.loop and frames.all()) or minimum_filter1d(
                frames, _STEADY * RATE, mode="constant"
            ).any():
                found.append(heading)
                break
    return np.array(found)


def _held(pose: Clip) -> Clip:
    return pose._with(
        _root=np.zeros((2, 4)),
        _path=None,
        _contacts=None,
        notifies=(),
        frame_rate=1.0,
        loop=True,
        name="standing",
    )
