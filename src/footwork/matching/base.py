"""What motion matching, graphs and learned matching share as drivers of an `Animator`."""

import math
from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footwork import checks
from footwork.animation import Animator, State, StateMachine
from footwork.animation.baked import Number, Whole, column_of
from footwork.animation.mannequin import mannequin_around
from footwork.animation.source import Source, SourceRows, Tables
from footwork.errors import InputError
from footwork.jit import Record, Table
from footwork.matching import adjusting, rooting
from footwork.matching.performer import Performer
from footwork.matching.predicting import WAYPOINT_TIME
from footwork.math import quaternions
from footwork.math.portable import product, transformed
from footwork.math.rotations import Floats, basis
from footwork.movement.body import Body
from footwork.rig.humanoid import lacking
from footwork.tick.system import Step

TABLE = "matching"


@dataclass(frozen=True)
class Following:
    """How the animated root and the capsule keep together.

    Metres are for a grown person, and are scaled for a figure that is much smaller or larger.
    """

    _: KW_ONLY
    leads: bool = False
    """Whether the capsule goes at the animation's velocity, and not at the controller's."""
    shift_halflife: float = 0.1
    """Of pulling the root to the capsule, in s."""
    turn_halflife: float = 0.2
    """Of turning the root to the capsule's facing, in s."""
    max_pull: float = 0.5
    """As a share of the root's own speed, so that a standing character does not glide."""
    steering: float = 90.0
    """Degrees more that it may be turned by for each metre, which makes up for missing turns.

    Both this and that share grow with the angle from the capsule's facing, to twice at 19°.
    """
    spot_turn: float = 180.0
    """Degrees a second more while it stands or strafes, when its feet step round by themselves."""
    max_veer: float = 60.0
    """Degrees by which its steps may be turned toward the way that the capsule goes, in a turn."""
    max_shift: float = 0.15
    """The root is clamped to within this many metres of the capsule,"""
    max_turn: float = 90.0
    """and this many degrees."""

    def __post_init__(self) -> None:
        checks.flag(self.leads, "leads")
        for name in ("shift_halflife", "turn_halflife", "max_pull", "max_shift"):
            checks.number(getattr(self, name), name, 0, 100)
        checks.number(self.spot_turn, "spot_turn", 0, 3600)
        checks.number(self.steering, "steering", 0, 3600)
        checks.number(self.max_veer, "max_veer", 0, 90)
        checks.number(self.max_turn, "max_turn", 0, 180)


class Roots(NamedTuple):
    """In the world, as the last tick ended. A crowd's arrays have one more axis in front."""

    position: Floats
    """Of the animated root, in m."""
    velocity: Floats
    """The animation's own, with its steps turned as posing turns them, before adjustment."""
    predicted: Floats
    """The controller's path at the last search, (points, 3), from where the root then was."""
    matched: Floats
    """The path of what that search chose."""


class MatchingSource(Source):
    """What the three drivers share. `following` keeps the root and the capsule together."""

    _tables = {TABLE: rooting.Root}  # noqa: RUF012

    def __init__(
        self, performer: Performer, following: Following, interval: float, halflife: float
    ) -> None:
        self._performer, self._standing = performer, performer.standing
        self.following = checks.instance(following, "following", Following)
        self._interval = checks.number(interval, "interval", 0, 10)
        self._halflife = checks.number(halflife, "halflife", 0, 10)

    @property
    def top_speed(self) -> float:
        """The fastest that its data goes forward for long, in m/s."""
        return self._performer.top_speed

    @cached_property
    def machine(self) -> StateMachine:
        """This for walking, its data's jump and crouch, and the mannequin's poses for the rest."""
        if lacking(self.skeleton.humanoid):
            return StateMachine([State("locomotion", self)])
        return mannequin_around(self, self.skeleton, self._captured_moves())

    def roots(self, animator: Animator) -> Roots:
        """Where an animator's roots are, and the paths that they were last matched to."""
        rows, bodies = self._rows_of(animator), animator._members.read()
        own_states = [
            n for n, state in enumerate(animator.machine.states, 1) if state.motion is self
        ]
        is_on = np.isin(rows["state"], own_states)[:, None]
        axes, offsets = basis(bodies["facing"], bodies["up"]), rows["offset"]
        turns = quaternions.about((0, 1, 0), offsets["yaw"] + rows["strafe"] + rows["veer"])
        own = quaternions.rotate(turns, rows["motion"]["place"])
        positions = bodies["position"] + transformed(axes, offsets["place"]) * is_on

        def in_the_world(path: Floats) -> Floats:
            at = rows["searched_at"]
            points = product(
                np.pad(path, ((0, 0), (1, 0), (0, 0))), np.stack([at[a] for a in "xyz"], 1)
            )
            points += at["origin"][:, None]
            return np.where(is_on[:, None], points, positions[:, None])

        values = (
            positions,
            np.where(is_on, transformed(axes, own), bodies["velocity"]),
            in_the_world(rows["path"]["place"][:, : self._waypoints]),
            in_the_world(self._matched_paths(animator)),
        )
        return Roots(*map(animator._own, values))

    def _captured_moves(self) -> dict[str, Any]:
        """Motions of its own for other states than walking, by their names."""
        return {}

    @property
    @abstractmethod
    def _horizon(self) -> float:
        """Seconds of the controller's path that it needs."""

    @abstractmethod
    def _matched_paths(self, animator: Animator) -> Floats:
        """(characters, points, 3), as the root saw them at the last search."""

    @abstractmethod
    def _lead(self, driver: rooting.DriverData, tables: Tables, threads: int) -> tuple[Any, Record]:
        """The kernel that searches and plays, and its data."""

    def _rows_of(self, animator: Animator, table: str = TABLE) -> NDArray[np.void]:
        states = checks.instance(animator, "animator", Animator).machine.states
        if not any(state.motion is self for state in states):
            raise InputError(f"this animator is not driven by {self!r}")
        _ = animator._table  # Raises if it has been detached.
        return animator._members.read(table=table)

    @property
    def _waypoints(self) -> int:
        return math.ceil(self._horizon / WAYPOINT_TIME - 1e-6)

    @cached_property
    def _parents(self) -> Table[Whole]:
        return column_of(Whole, self.skeleton.parents)

    def _steps(self, source_rows: SourceRows, tables: Tables, threads: int) -> tuple[Step, Step]:
        following = dict(vars(self.following))
        following |= {
            name: math.radians(following[name])
            for name in ("steering", "spot_turn", "max_veer", "max_turn")
        }
        stature = self.skeleton._stature
        following |= {"stature": stature, "max_shift": stature * self.following.max_shift}
        following["steering"] /= stature
        packed = rooting.FollowingRow.new(
            interval=self._interval, halflife=self._halflife, waypoints=self._waypoints, **following
        )
        driver = rooting.DriverData.new(
            source_rows=source_rows,
            roots=tables[TABLE],
            following=packed,
            headings=column_of(Number, self._performer.headings),
            ghosts=Table(Body, threads),
        )
        lead = Step(TABLE, *self._lead(driver, tables, threads))
        return lead, Step(TABLE, adjusting.follow, driver)
