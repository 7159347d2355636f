"""`Playtest`: what to test and for how long, and the loop that does it."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

from footwork import checks, files
from footwork.level.level import Level
from footwork.math import VectorLike
from footwork.math.rotations import Axis
from footwork.modes.settings import Settings
from footwork.playtest.concluding import conclude
from footwork.playtest.goals import check_goal
from footwork.playtest.interrupts import stop_requests
from footwork.playtest.replaying import Replayer
from footwork.playtest.report import Report
from footwork.playtest.search import Search
from footwork.playtest.start import given_or_guessed, land
from footwork.replay.replay import Replay

USUAL_ROUNDS = 100
_SEARCHING_SHARE = 0.85  # Of the seconds. The rest is for checking the replays.


@dataclass(frozen=True)
class Playtest:
    """One search of a level, from feet at `start`. Vary it with `dataclasses.replace`.

    It stops when it finds nothing new, or after 100 rounds if `seconds` is not given.
    """

    level: Level
    """What is searched."""
    start: VectorLike | None = None
    """Without one, a place in the main area is guessed, and the report has a warning."""
    goals: Sequence[VectorLike] = ()
    """Places for the feet that should be reachable, in m."""
    settings: Settings = field(default_factory=Settings)
    """Of every character in the swarm."""
    _: KW_ONLY
    seed: int = 0
    """Decides what the swarm tries."""
    rounds: int | None = None
    """Do exactly this much work. The same rounds give the same report, wherever they run."""
    seconds: float | None = None
    """Stop within about this wall time, which leaves out compiling and baking."""
    name: str = "level"
    """For the report."""
    file: Path | None = None
    """With `file_up` and `scale`, where replays find the level. `load` fills them in."""
    file_up: Axis = "y"
    """The axis that is up in `file`."""
    scale: float = 1.0
    """Metres in one of that file's units."""

    def __post_init__(self) -> None:
        checks.instance(self.level, "level", Level)
        checks.instance(self.settings, "settings", Settings)
        checks.instance(self.name, "name", str)
        goals = checks.floats(self.goals, "goals", None, 3)  # type: ignore[arg-type]
        vars(self).update(
            start=None if self.start is None else checks.vector(self.start, "start"),
            goals=tuple(checks.vector(goal, "goal") for goal in goals),
            seed=checks.count(self.seed, "seed", 0, 2**63),
        )
        checks.count(1 if self.rounds is None else self.rounds, "rounds", 1, 10**8)
        checks.positive(1 if self.seconds is None else self.seconds, "seconds")

    @classmethod
    def load(
        cls,
        path: files.PathLike,
        start: VectorLike | None = None,
        *,
        file_up: Axis = "y",
        scale: float = 1.0,
        **options: Any,
    ) -> "Playtest":
        """Of a level file, in metres with Y up, so that `play` and `run` can open its replays."""
        file = files.as_path(path)
        level, options = Level.load(file, file_up, scale=scale), {"name": file.name} | options
        return cls(level, start, file=file.resolve(), file_up=file_up, scale=scale, **options)

    def run(
        self, threads: int | None = None, on_round: Callable[[int], object] | None = None
    ) -> Report:
        """Search, calling `on_round` with the count of rounds after each.

        Ctrl-C ends it early, with a report of what was found. `threads` changes no result.
        """
        with stop_requests() as stop:
            return self._run(threads, stop.is_set, on_round)

    def _run(
        self,
        threads: int | None,
        must_stop: Callable[[], bool],
        on_round: Callable[[int], object] | None = None,
    ) -> Report:
        replayer, landing, warnings = self._landed()
        start, goals = replayer.setup.start, tuple(checks.vector(g, "goal") for g in self.goals)
        most = self.rounds or (math.inf if self.seconds else USUAL_ROUNDS)
        search = Search(self.level, start, landing, goals, self.settings, self.seed, threads, most)
        deadline = time.perf_counter() + _SEARCHING_SHARE * (self.seconds or math.inf)
        while True:
            began = time.perf_counter()
            search.run_a_round()
            if on_round:
                on_round(search.rounds)
            reasons = {
                "settled": self.rounds is None and search.is_settled,
                "rounds": search.rounds >= most,
                "memory": search.archive.is_full,
                "interrupt": must_stop(),
                "seconds": 2 * time.perf_counter() - began > deadline,
            }
            for reason in filter(reasons.get, reasons):
                return conclude(self.name, self.seed, search, replayer, reason, warnings)

    def _landed(self) -> tuple[Replayer, int, list[str]]:
        """Raises if the start is no place to stand, or a goal is far outside the level."""
        with files.naming(self.name):
            start, guesses = given_or_guessed(self.start, self.level, self.settings)
            setup = Replay(self.file, self.file_up, self.scale, None, start, None, self.settings)
            setup.level_hash = self.level._fingerprint
            replayer = Replayer(self.level, setup)
            landing, warnings = land(replayer)
            for goal in self.goals:
                check_goal(checks.vector(goal, "goal"), self.level)
        return replayer, landing, guesses + warnings
