"""`Matcher`: motion matching as the driver of an `Animator`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from footwork import checks
from footwork.animation import Animator
from footwork.animation.baked import Number, Whole, column_of, table_of
from footwork.animation.given import Given
from footwork.animation.source import SourceRows, Tables
from footwork.errors import InputError
from footwork.jit import Record, Table
from footwork.matching import matching
from footwork.matching.base import TABLE, Following, MatchingSource
from footwork.matching.database import Database, Tags
from footwork.matching.features import Features
from footwork.matching.indexing import new_searcher
from footwork.matching.moves import captured_moves
from footwork.matching.performer import performer_of, stillest_frame
from footwork.matching.rooting import DriverData, Root
from footwork.matching.search import Searcher
from footwork.matching.takes import FOUND_TAGS
from footwork.math.rotations import Floats
from footwork.rig.skeleton import Skeleton


@dataclass(frozen=True)
class Match:
    """Why the last search came out as it did. Print it for a table."""

    frame: int
    """The one that won, as the database numbers them."""
    take: str
    """The name of its take."""
    time: float
    """Its time in that take, in s."""
    costs: dict[str, float]
    """Of the frame that won, by group of features."""
    playing_costs: dict[str, float] | None
    """Of the frame that was playing, if there was one. They are the same if that won."""
    query: Floats
    """Unscaled, as `Database.search` takes it."""

    def __str__(self) -> str:
        columns = {"won": self.costs} | (
            {"playing": self.playing_costs} if self.playing_costs else {}
        )
        lines = [
            f"{self.take} at {self.time:.2f} s",
            " " * 11 + "".join(f"{n:>9}" for n in columns),
        ]
        for group in (*self.costs, "total"):
            costs = (each.get(group, sum(each.values())) for each in columns.values())
            lines.append(f"{group:<11}" + "".join(f"{cost:9.2f}" for cost in costs))
        return "\n".join(lines)


class FramePlayer(MatchingSource):
    """A driver that plays a database's own frames.

    `database` may be shared by any number of them.
    """

    def __init__(self, database: Database, require: Tags, avoid: Tags, *options: Any) -> None:
        self.database = checks.instance(database, "database", Database)
        self._wanted = database._known(require), database._known(avoid)
        usable = database.searchable(*self._wanted)
        if not usable.any():
            raise InputError(f"no frames are left with require={require!r} and avoid={avoid!r}")
        self._stillest = stillest_frame(database, usable)
        super().__init__(performer_of(database, usable), *options)

    def _captured_moves(self) -> dict[str, Any]:
        return captured_moves(self.database)

    def _give(
        self, source_rows: SourceRows, tables: Tables, rows: Table[Whole], given: Given
    ) -> None:
        frames, roots = self.database._frames, tables[TABLE]
        matching.give_frames(source_rows, roots, frames, self._parents, self._stillest, rows, given)


class Matcher(FramePlayer):
    """Plays whichever frame of a database best fits the pose and the controller's coming path.

    It searches every `interval` seconds, at a take's end, and when the stick changes sharply, among
    the frames with all tags in `require` and no other in `avoid`. A switch is inertialized with
    `halflife`, and must save the share `loyalty` of the cost. The play rate stays within `rates`.
    """

    def __init__(
        self,
        database: Database,
        following: Following = Following(),  # noqa: B008
        *,
        require: Tags = (),
        avoid: Tags = FOUND_TAGS,
        interval: float = 0.1,
        halflife: float = 0.12,
        loyalty: float = 0.15,
        rates: Sequence[float] = (0.7, 1.25),
    ) -> None:
        self._loyalty, self._rates = checks.number(loyalty, "loyalty", 0, 1), checked_rates(rates)
        super().__init__(database, require, avoid, following, interval, halflife)

    def explain(self, animator: Animator, row: int = 0) -> Match | None:
        """The last search of a character, or of a crowd's `row`. `None` in another state."""
        rows, database = self._rows_of(animator), self.database
        row = checks.count(row, "row", 0, len(rows) - 1)
        root = Root.new()
        root._table.array[0] = rows[row]
        states = animator.machine.states
        if not 0 < root.state <= len(states) or states[root.state - 1].motion is not self:
            return None
        # A stored snapshot may be of another database.
        checks.count(root.playing, "the frame that was playing", -1, len(database) - 1)
        checks.count(root.chosen, "the frame that was chosen", 0, len(database) - 1)
        query = database.values[root.playing] if root.playing >= 0 else database._means
        numbers = column_of(Number, query)
        unscaled = self._query_layout(0 * query, 1 + 0 * query)
        matching.ask_for_the_path(unscaled, root, numbers)
        matching.ask_for_what_is_shown(unscaled, root, numbers)
        query = numbers.array["value"]

        def costs(frame: int) -> dict[str, float]:
            gaps = ((query - database.values[frame]) * database._factors) ** 2
            return {
                name: float(gaps[part].sum()) for name, part in database.features.groups.items()
            }

        take, time = database.locate(root.chosen)
        playing = costs(root.playing) if root.playing >= 0 else None
        return Match(root.chosen, take.name, time, costs(root.chosen), playing, query)

    @property
    def _horizon(self) -> float:
        return self.database.features.times[-1]

    def _matched_paths(self, animator: Animator) -> Floats:
        values = self.database.values.take(self._rows_of(animator)["chosen"], axis=0, mode="clip")
        return path_in(values, self.database.features)

    def _query_layout(self, means: Floats, factors: Floats) -> matching.QueryLayout:
        features, foresight = self.database.features, self._performer.foresight
        return query_layout(features, self.skeleton, means, factors, self._rates, foresight)

    @cached_property
    def _shared(self) -> dict[str, Any]:
        database, spans = self.database, Table(matching.Span, len(self.database))
        spans.array["last"], spans.array["lap"] = database._spans(*self._wanted)
        return {
            "layout": self._query_layout(database._means, database._factors),
            "frames": database._frames,
            "spans": spans,
            "index": database._index(*self._wanted),
            "loyalty": self._loyalty,
        }

    def _lead(self, driver: DriverData, tables: Tables, threads: int) -> tuple[Any, Record]:
        rooms = table_of(Searcher, [new_searcher(self._shared["index"]) for _ in range(threads)])
        data = matching.Matching.new(driver=driver, searchers=rooms, **self._shared)
        return matching.lead, data

    def __repr__(self) -> str:
        return f"<Matcher of {len(self.database):,} frames>"


def checked_rates(rates: Sequence[float]) -> tuple[float, float]:
    slowest, fastest = checks.floats(rates, "rates", 2).tolist()
    if not 0.1 <= slowest <= 1 <= fastest <= 4:
        raise InputError(f"rates must be one from 0.1 to 1 and one from 1 to 4, not {rates!r}")
    return slowest, fastest


def query_layout(
    features: Features,
    skeleton: Skeleton,
    means: Floats,
    factors: Floats,
    rates: tuple[float, float],
    foresight: float = 1.0,
) -> matching.QueryLayout:
    scales = Table(matching.FeatureScale, len(means))
    scales.array["mean"], scales.array["factor"] = means, factors
    for place, joint in enumerate(features._joints_in(skeleton)):
        sides = [
            side
            for side, leg in enumerate(skeleton.legs, matching.LEFT_FOOT)
            if joint in (leg.ankle, leg.toe)
        ]
        for axis in (0, 2):
            row = scales[features.groups["positions"].start + 3 * place + axis]
            row.part, row.axis = sum(sides), axis
    for axis in (0, 2):
        row = scales[features.groups["hips"].start + axis]
        row.part, row.axis = matching.HIPS, axis
    times = column_of(Number, features.times)
    return matching.QueryLayout.new(
        times=times, scales=scales, slowest=rates[0], fastest=rates[1], foresight=foresight
    )


def path_in(values: Floats, features: Features) -> Floats:
    """(n, times, 3), from unscaled features."""
    return np.insert(values[:, features.groups["path"]].reshape(len(values), -1, 2), 1, 0, axis=2)
