"""`MotionGraph`: takes that are joined where they look alike, and walks through them."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from footwork import checks
from footwork.animation import Animator
from footwork.animation.baked import Whole, column_of
from footwork.animation.source import Tables
from footwork.errors import InputError
from footwork.formats.motion import check_size
from footwork.jit import Record, Table
from footwork.matching import planning, traversing
from footwork.matching.base import Following
from footwork.matching.database import Database, Tags
from footwork.matching.frames import poses_in
from footwork.matching.matcher import FramePlayer, checked_rates, path_in
from footwork.matching.packing import packed
from footwork.matching.predicting import MOST_WAYPOINTS, WAYPOINT_TIME, Waypoint
from footwork.matching.rooting import DriverData
from footwork.matching.takes import FOUND_TAGS, RATE
from footwork.matching.transitions import STEP, STRIDE, Edges, find_edges
from footwork.math import portable, quaternions
from footwork.math.rotations import UP_OF, Axis, Floats, change_up
from footwork.rig.clip import Clip

_UP = (0, 1, 0)
_THRESHOLDS = (0.22, 0.33, 0.5, 0.75, 1.1)
_BLEND = 20  # Frames over which a walk's transition is smoothed away.
_PLAYS_ON = 0.85  # The chance of that at each node, in a random walk.
_ENTRY_SPEEDS = np.arange(0, 12, 0.5)
_ARRIVED = 0.2  # In m.
_KEEPING_TO_A_PATH = 40.0  # The planner's `gap_weight` in `follow`.


class MotionGraph(FramePlayer):
    """Joins a database's takes wherever a third of a second of them look alike.

    `threshold` is the most that their joints may then differ by when standing, RMS in m; it grows
    by 40 % for each m/s. By default it is the least of five from 0.22 to 1.1 that joins the
    slowest motion to the fastest. Only what leads to no dead end is kept. As a driver it plans
    along the controller's coming path, with a play rate within `rates`.
    """

    def __init__(
        self,
        database: Database,
        following: Following = Following(),  # noqa: B008
        *,
        threshold: float | None = None,
        require: Tags = (),
        avoid: Tags = FOUND_TAGS,
        halflife: float = 0.12,
        rates: Sequence[float] = (0.7, 1.25),
    ) -> None:
        self._rates = checked_rates(rates)
        super().__init__(database, require, avoid, following, STEP / RATE, halflife)
        speeds = np.hypot(*database.root_velocities[:, :2].T)
        slowest = speeds[database.searchable(*self._wanted)].min()
        for each in _THRESHOLDS if threshold is None else [checks.positive(threshold, "threshold")]:
            self.threshold = each
            self._edges: Edges = find_edges(database, *self._wanted, each)
            """Arrays of frames: at `start` it can go to `target`, and then plays on to `end`."""
            kept = speeds[self._edges.start]
            if len(kept) and kept.min() < slowest + 0.3 and kept.max() > 0.9 * self.top_speed:
                break
        if not len(kept):
            raise InputError("the takes do not join up into a graph; try a higher threshold")
        if kept.max() < 0.5 * self.top_speed:
            raise InputError(
                f"the takes join up only below {kept.max():.1f} m/s, of the {self.top_speed:.1f} "
                "that they reach; add starts and stops, or try a higher threshold"
            )
        self._performer = self._performer._replace(top_speed=min(self.top_speed, float(kept.max())))

    def random_walk(self, seconds: float, seed: int = 0) -> Clip:
        """A clip that wanders through the graph from the origin."""
        steps = math.ceil(checks.positive(seconds, "seconds") * RATE / STEP)
        random = np.random.default_rng(checks.count(seed, "seed", 0, 2**64))

        def choose(node: Any, root: Floats, step: int) -> int | None:
            costs = self._graph.edges.array["cost"][node.first : node.first + node.count]
            jumps = 1 / np.where(costs > 0, costs, np.inf)  # A smoother seam is likelier.
            odds = np.where(costs > 0, (1 - _PLAYS_ON) * jumps / (jumps.sum() or 1), _PLAYS_ON)
            return (
                node.first + random.choice(node.count, p=odds / odds.sum())
                if step < steps
                else None
            )

        check_size(steps * STEP, len(self.skeleton))
        first = int(random.integers(len(self._graph.nodes)))
        return self._walk(first, np.zeros(4), choose, "random walk").trim(0, seconds)

    def follow(self, points: ArrayLike, speed: float | None = None, up: Axis = "y") -> Clip:
        """A clip whose root goes along (n, 3) level points at about `speed`, by default a walk."""
        axis = checks.choice(up, "up axis", UP_OF)
        line = change_up(checks.floats(points, "points", None, 3), axis, "y")[:, ::2]
        marks = np.append(0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))
        if marks[-1] < _ARRIVED:
            raise InputError(f"the points must make a path of at least {_ARRIVED} m")
        given = self._performer.walking_speed if speed is None else speed
        pace = checks.number(given, "speed", 1e-6)
        most_steps, gone = round(2 * (marks[-1] / pace + 2) * RATE / STEP), 0.0
        check_size(most_steps * STEP // 2, len(self.skeleton))

        def at(distances: Floats) -> Floats:
            x, z = (np.interp(distances, marks, column) for column in line.T)
            return np.column_stack([x, 0 * x, z])

        def poses_at(distances: Floats) -> Floats:
            near = np.minimum(distances, marks[-1])
            ways = at(near + _ARRIVED) - at(near - _ARRIVED)
            return np.column_stack([at(distances), portable.arctan2(ways[:, 0], ways[:, 2])])

        beam, path = (
            planning.Beam.new()._table.seen_as(planning.Candidate),
            Table(Waypoint, MOST_WAYPOINTS + 1),
        )
        # A clip is neither steered nor hurried, and nothing draws it back to the path.
        leeway = planning.Leeway.new(
            slowest=1.0,
            fastest=1.0,
            stiffness=1.0,
            max_turn=math.pi,
            gap_kept=1.0,
            gap_weight=_KEEPING_TO_A_PATH,
        )

        def choose(node: Any, root: Floats, step: int) -> int | None:
            nonlocal gone, pace
            # Only a little way on, or a path that crosses itself could be cut short.
            ahead = gone + np.linspace(0, 3 * pace * STEP / RATE, 30)
            gone = float(ahead[np.linalg.norm(at(ahead) - root[:3], axis=1).argmin()])
            if step and gone == ahead[0]:  # Standing is the nearest that it has to so slow a speed.
                pace = max(pace, min(1.25 * pace, self._performer.walking_speed))
            if gone > marks[-1] - _ARRIVED and step:
                return None
            if step > most_steps:
                raise InputError(f"the graph got only {gone:.1f} m along the path, at {pace:g} m/s")
            goals = poses_at(gone + pace * WAYPOINT_TIME * np.arange(len(path))) - root
            path.array["place"] = quaternions.rotate(quaternions.about(_UP, -root[3]), goals[:, :3])
            path.array["yaw"] = np.unwrap(goals[:, 3])
            index = int(np.searchsorted(self._graph.nodes.array["frame"], node.frame))
            return planning.plan_from_python(
                self._graph, leeway, beam, index, path.part(slice(1, None)), path[0]
            )[0]

        first = self._entries[min(round(pace / _ENTRY_SPEEDS[1]), len(_ENTRY_SPEEDS) - 1)]
        return self._walk(int(first), poses_at(np.zeros(1))[0], choose, "path")._with(up=axis)

    def _walk(
        self, node: int, root: Floats, choose: Callable[[Any, Floats, int], int | None], name: str
    ) -> Clip:
        graph, steps, laps = self._graph, self.database._steps, self._laps
        frames, roots, seams = list[int](), [root], []
        coming = graph.nodes[node].frame
        while (chosen := choose(graph.nodes[node], roots[-1], len(frames) // STEP)) is not None:
            edge = graph.edges[chosen]
            seams += [(len(frames), coming)] * (edge.target != coming)
            node, coming = edge.end, edge.target
            for _ in range(STEP):
                move = quaternions.rotate(quaternions.about(_UP, roots[-1][3]), steps[coming, :3])
                frames.append(coming)
                roots.append(roots[-1] + np.append(move, steps[coming, 3]))
                coming += 1 - int(laps[coming + 1])
        return self._joined([*frames, coming], np.array(roots), seams, name)

    def _joined(
        self, frames: list[int], roots: Floats, seams: list[tuple[int, int]], name: str
    ) -> Clip:
        """At each seam, what the new pose differs by from the old fades out by a smooth step."""
        translations, rotations = poses_in(self.database._frames, frames)
        shares = np.linspace(1, 0, _BLEND)[:, None, None]
        for row, old in reversed(seams):  # Where two overlap, the earlier turn goes on top.
            rows, ends = (
                slice(row, row + _BLEND),
                poses_in(self.database._frames, [old, frames[row]]),
            )
            left = (shares**2 * (3 - 2 * shares))[: len(frames) - row]
            turn = quaternions.multiply(ends[1][0], quaternions.inverse(ends[1][1]))
            turns = quaternions.from_turns(quaternions.to_turns(turn) * left)
            rotations[rows] = quaternions.multiply(turns, rotations[rows])
            translations[rows] += (ends[0][0] - ends[0][1]) * left
        return Clip(self.skeleton, rotations, translations, frame_rate=RATE, name=name)._with(
            _root=roots
        )

    @cached_property
    def _graph(self) -> planning.Graph:
        return packed(self.database, self._edges)

    @cached_property
    def _entries(self) -> Any:
        """For each speed, the node that goes most nearly straight on at it."""
        features, frames = self.database.features, self._graph.nodes.array["frame"]
        paths = self.database.values[frames, features.groups["path"]]
        straight = np.outer(_ENTRY_SPEEDS, np.outer(features.times, (0, 1)).ravel())
        return np.linalg.norm(paths - straight[:, None], axis=2).argmin(axis=1)

    @cached_property
    def _passed(self) -> Any:
        frames, every = self._graph.nodes.array["frame"], np.arange(len(self.database))
        nodes = np.searchsorted(frames, every, side="right") - 1
        return np.where(every - frames[nodes] < STRIDE, nodes, -1)

    @cached_property
    def _laps(self) -> Any:
        last, lap = self.database._spans(*self._wanted)
        return lap * (last == np.arange(len(last)))

    @property
    def _horizon(self) -> float:
        return planning.HORIZON

    def _matched_paths(self, animator: Animator) -> Floats:
        edges = self._graph.edges.array
        targets = edges["target"][self._rows_of(animator)["chosen"] % len(edges)]
        return path_in(self.database.values[targets], self.database.features)

    def _lead(self, driver: DriverData, tables: Tables, threads: int) -> tuple[Any, Record]:
        leeway = planning.Leeway.new(
            slowest=self._rates[0],
            fastest=self._rates[1],
            stiffness=1 / self._performer.foresight,  # Among derived loops it can change instead.
            max_pull=self.following.max_pull,
            steering=math.radians(self.following.steering),
            max_turn=math.radians(self.following.max_turn),
            turn_halflife=self.following.turn_halflife,
            gap_kept=0.5,
            gap_weight=1.0,
        )
        return traversing.lead, traversing.Traversal.new(
            driver=driver,
            frames=self.database._frames,
            graph=self._graph,
            leeway=leeway,
            beams=Table(planning.Beam, threads),
            entries=column_of(Whole, self._entries),
            passed=column_of(Whole, self._passed),
            laps=column_of(Whole, self._laps),
        )

    def __repr__(self) -> str:
        start, target, *_ = self._edges
        nodes, transitions = len(np.unique(start)), np.count_nonzero(start != target)
        return f"<MotionGraph of {nodes:,} nodes and {transitions:,} transitions>"
