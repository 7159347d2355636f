"""What a playtest has found."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.playtest.coordinates import Coordinates
from footwork.replay.replay import Replay

FORMAT_VERSION = 1
KINDS = ("falls", "traps", "one_way", "goals")
NO_PROOF = "A search is no proof: a player may find a way that it missed."


@dataclass(frozen=True, eq=False)
class Shown:
    """What has a mark on the maps, and a replay."""

    name: str
    """Such as "trap-2"; also its replay's file name."""
    position: Vec3
    """Of the feet, in m."""
    replay: Replay | None = field(repr=False)
    """It has been played from the first tick. `None`, with a warning, if it came out otherwise."""
    path: Floats = field(repr=False)
    """(ticks + 1, 3): the feet through the replay."""

    @property
    def kind(self) -> str:
        """`fall`, `trap`, `one-way`, `goal` or `warning`."""
        return self.name.rpartition("-")[0]

    @property
    def replay_file(self) -> str:
        """Where `Report.save` writes its replay, within the report's folder."""
        return f"replays/{self.name}.toml"

    def _to_dict(self, has_files: bool, coordinates: Coordinates) -> dict[str, Any]:
        return {
            "name": self.name,
            "position": list(self.position),
            "position_in_file": list(coordinates.in_file(self.position)),
            "replay": self.replay_file if has_files and self.replay else None,
            "ticks": self.replay and self.replay.ticks,
        }


@dataclass(frozen=True, eq=False)
class Finding(Shown):
    """For a fall, `position` is where the ground was last left; otherwise, a place in its midst."""

    object: str
    """What is under `position`."""
    points: Floats = field(repr=False)
    """(n, 3): all that was merged into it, along a gap's edge or over a trap's floor."""
    area: float | None = None
    """Of a trap's floor, in m²."""
    tries: int | None = None
    """How many outings found no way back."""
    exit: Vec3 | None = None
    """Of a fall: where the character got out of the level, in m. It may have walked on outside."""

    def _to_dict(self, has_files: bool, coordinates: Coordinates) -> dict[str, Any]:
        bounds = [self.points.min(axis=0).tolist(), self.points.max(axis=0).tolist()]
        own = {"object": self.object, "bounds": bounds, "area": self.area, "tries": self.tries}
        if self.exit is not None:
            own |= {"exit": list(self.exit), "exit_in_file": list(coordinates.in_file(self.exit))}
        given = {key: value for key, value in own.items() if value is not None}
        return super()._to_dict(has_files, coordinates) | given


@dataclass(frozen=True, eq=False)
class Goal(Shown):
    """Its replay goes to it, or else as near as anyone stood. "Not reached" is no proof."""

    reached: bool
    """Whether anyone got there."""
    nearest: Vec3
    """Where the replay ends."""

    def _to_dict(self, has_files: bool, coordinates: Coordinates) -> dict[str, Any]:
        own = {"reached": self.reached, "nearest": list(self.nearest)}
        note = {} if self.reached else {"note": NO_PROOF}
        return super()._to_dict(has_files, coordinates) | own | note


@dataclass(frozen=True, eq=False)
class WarningPlace(Shown):
    """A reason to doubt the report, with the place that it is about and a replay to there."""

    text: str
    """In whole sentences."""

    def _to_dict(self, has_files: bool, coordinates: Coordinates) -> dict[str, Any]:
        return super()._to_dict(has_files, coordinates) | {"text": self.text}


@dataclass(frozen=True, eq=False)
class Results:
    """All that a `Report` holds."""

    name: str
    level: Level
    start: Vec3
    settings: Settings
    seed: int
    rounds: int
    """Give these to the same playtest to get this report again."""
    stopped_by: str
    """`settled`, `rounds`, `seconds`, `memory` or `interrupt`."""
    steps: int
    """Character-ticks simulated."""
    falls: list[Finding]
    """Ways out of the world."""
    traps: list[Finding]
    """Places from which no way was found to the start, to a goal or to most of the level."""
    one_way: list[Finding]
    """Where no way leads back to the start, but one leads on: to a goal, or else to most of it."""
    goals: list[Goal]
    """One for each of the playtest's, in order."""
    reached: Floats = field(repr=False)
    """(n, 3): a point in each cell where someone stood, hung or swam."""
    cell_size: float
    """The width of those cells, in m."""
    area: float
    """Of what was reached, in m²."""
    objects_reached: list[str]
    """The names of those that someone stood on."""
    objects_not_reached: list[str]
    """Those with walkable ground that nobody stood on."""
    warning_places: list[WarningPlace]
    """One for each of `warnings`, in order."""
    _file: Path | None = field(repr=False)
    _coordinates: Coordinates = field(repr=False)

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the report, as sentences."""
        coordinates = self._coordinates
        axes = " in the file" * coordinates.are_converted
        return [
            f"At {coordinates.place(each.position)}{axes}: {each.text}"
            for each in self.warning_places
        ]

    @property
    def findings(self) -> list[Finding | Goal]:
        """Falls, traps, one-way drops and goals."""
        return [each for kind in KINDS for each in getattr(self, kind)]

    @property
    def _shown(self) -> list[Shown]:
        return [*self.findings, *self.warning_places]

    def to_dict(self, *, has_files: bool = False) -> dict[str, Any]:
        """What `--json` prints. With `has_files`, it names the replays that `save` writes."""
        bounds = [self.reached.min(axis=0).tolist(), self.reached.max(axis=0).tolist()]
        return {
            "version": FORMAT_VERSION,
            "start": list(self.start),
            **{
                key: getattr(self, key) for key in ("name", "seed", "rounds", "stopped_by", "steps")
            },
            "reached": {
                "area": self.area,
                "bounds": bounds,
                "objects": self.objects_reached,
                "objects_not_reached": self.objects_not_reached,
            },
            **{
                kind: [each._to_dict(has_files, self._coordinates) for each in getattr(self, kind)]
                for kind in (*KINDS, "warning_places")
            },
            "warnings": self.warnings,
        }
