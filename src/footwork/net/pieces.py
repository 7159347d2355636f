"""`Pieces`: a client's moving pieces, and which of its props it predicts."""

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Table
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion, rotated
from footwork.movement.mover import Workspace
from footwork.net import following
from footwork.net.following import GRACE, NOT_DRAWN, Follower
from footwork.net.near_props import PropState
from footwork.net.scene_news import is_loose
from footwork.net.sightings import Frame, Sighting
from footwork.net.trail import Trail
from footwork.net.watching import Place
from footwork.physics.bodies import place
from footwork.physics.tables import SETS_PLACE, SETS_VELOCITY, WAKES, Rigid
from footwork.scene import placing
from footwork.scene.plans import Plan
from footwork.world.character import Character
from footwork.world.inside import body_of
from footwork.world.simulation import Simulation


class Pieces:
    """Its ticks are the server's own, which are `shift` ahead of the world's."""

    def __init__(self, simulation: Simulation, hero: Character) -> None:
        self.simulation, self._hero, self._physics = simulation, hero, simulation.physics
        self._scene, self._seconds = simulation.scene, 1 / simulation.tick_rate
        self._scene.tables.halts = False
        self._followers, self._spare = Table(Follower, 0), Sighting.new()
        self.shift, self.interval = 0, 1
        self.lag = 0.0
        """By how many ticks what is shown in the past is behind."""
        self._viewed = self._aimed_for = 0
        self.has_news = self.has_a_new_route = False
        for plan in filter(None, self._scene.pieces):
            self.follow(plan, is_loose(plan))

    def follow(self, plan: Plan, is_loose: bool) -> None:
        if plan.moves:
            if plan.slot >= len(self._followers):
                self._followers = self._followers.resized(plan.slot + 1)
            follower = Follower.new(id=plan.id, is_loose=is_loose, is_a_prop=bool(plan.matter))
            follower.trail = Table(Trail, int(is_loose))
            self._followers[plan.slot] = follower

    def forget(self, plan: Plan) -> None:
        if plan.slot < len(self._followers):
            self._followers[plan.slot] = Follower.new()
            used = int(np.flatnonzero(self._followers.array["id"]).max(initial=-1)) + 1
            self._followers = self._followers.resized(used)

    def begin_again(self) -> None:
        """After a load, when nothing should glide to its new place."""
        for slot in np.flatnonzero(self._followers.array["id"]).tolist():
            self._followers[slot]._write(drawn_rotation=NOT_DRAWN, own_until=0)
            self._scene.states[slot]._write(draw_offset=ZERO, draw_turn=ZERO)

    def take_view(self, frame: Frame, tick: int) -> None:
        self._viewed, self.has_news = tick, bool(len(self._followers))
        following.take_view(self._followers, frame, tick, self.interval)

    def take_places(self, places: Table[Place], tick: int) -> None:
        for index in range(len(places)):
            given = places[index]
            follower = self._followers[
                checks.count(given.slot, "slot", 0, len(self._followers) - 1)
            ]
            checks.floats([*given.position, given.steering.clock, given.steering.goal], "place", 5)
            checks.number(sum(part * part for part in given.rotation), "rotation", 0.999, 1.001)
            if not 0 < given.id == follower.id:
                raise InputError("it has placed a piece that is not here")
            following.take_place(follower, given, tick, self.interval, self._spare)
            self.has_a_new_route |= not follower.is_loose

    @property
    def is_predicting_props(self) -> bool:
        return bool((self._followers.array["own_until"] >= self._viewed).any())

    def review(self) -> None:
        """After news: hold the props that others are moving, and put back those that are not."""
        followers, self.has_news = self._followers.array, False
        is_own = followers["own_until"] >= self._viewed
        is_held = self._scene.tables.setups.array["rigid"][: len(followers)] == 0
        is_shown = ~(followers["is_resting"] | is_own)
        is_astray = followers["is_stirred"] & followers["is_resting"] & ~is_own
        is_wrong = followers["is_a_prop"] & ((is_held != is_shown) | is_astray)
        for slot in np.flatnonzero(is_wrong).tolist():
            if is_shown[slot]:
                self._physics.hold(self._plan_in(slot), True)
            else:
                rest = self._followers[slot].place
                self._put(slot, rest.position, rest.rotation)

    def lend(self, states: Table[PropState], tick: int) -> None:
        """Before a replay: predict these props from a tick on, and no others."""
        self._followers.array["own_until"] = self._followers.array["lent_velocity"] = 0
        for index in range(len(states)):
            state = states[index]
            follower = self._followers[state.slot] if state.slot < len(self._followers) else None
            if follower and follower.is_a_prop and follower.id == state.id:
                follower.own_until = max(tick, self._viewed) + round(GRACE / self._seconds)
                follower.lent_velocity = state.velocity
                self._take_state(state, follower)
        self.review()

    def _take_state(self, state: PropState, follower: Follower) -> None:
        if state.is_asleep and follower.is_resting and not follower.is_stirred:
            return
        rigid = self._put(state.slot, state.position, state.rotation)
        names = "velocity", "spin", "previous_velocity", "push", "grip"
        rigid._write(**{name: getattr(state, name) for name in names})
        rigid.carrier = (self._hero.id + 1) * state.is_carried

    def _put(self, slot: int, position: Vec3, rotation: Quaternion) -> Rigid:
        """At rest there, but awake: the solver cannot be told to leave a body alone."""
        plan = self._plan_in(slot)
        placing.put_at(self._scene.tables, slot, position, rotation, False)
        if plan not in self._scene.props:
            self._physics.hold(plan, False)
        rigid = self._physics.rigid_of(plan)
        place(rigid, position + rotated(rotation, rigid.center), rotation)
        rigid._write(velocity=ZERO, spin=ZERO, previous_velocity=ZERO, push=ZERO, carrier=0)
        rigid.changes |= SETS_PLACE | SETS_VELOCITY | WAKES
        self._followers[slot].is_stirred = False
        return rigid

    def _plan_in(self, slot: int) -> Plan:
        plan = self._scene.pieces[slot]
        assert plan
        return plan

    def aim_for(self, tick: int) -> None:
        """Say where the platforms are to be after a tick that is about to run."""
        self._aimed_for = tick
        if len(self._followers):
            following.aim_platforms(self._scene.tables, self._followers, tick, self._seconds)

    def place_props(self, work: Workspace | None = None) -> bytes:
        """Its part in that tick, which has no events."""
        if len(self._followers):
            tables, rigids, tick = self._scene.tables, self._physics.bodies.rigids, self._aimed_for
            when = tick - self.lag, self._viewed, tick + round(GRACE / self._seconds)
            following.place_props(tables, self._followers, rigids, body_of(self._hero), *when)
        return b""

    def go_to(self, tick: int) -> None:
        """Put all that it does not predict as it was after a tick, with the pose before it too."""
        for each in (max(tick - 1, self.shift), tick) if self._scene.has_platforms else ():
            self.aim_for(each)
            self.simulation.ticker.put_platforms_at(each - self.shift)
            self.place_props()

    def note_drawing(self) -> None:
        following.note_drawing(self._scene.tables, self._followers, self.simulation.blend)

    def keep_drawing(self) -> None:
        following.keep_drawing(self._scene.tables, self._followers, self.simulation.blend)

    def fade(self, share: float, seconds: float) -> None:
        if len(self._followers):
            following.fade(self._scene.tables, self._followers, share, seconds, 1 / self._seconds)
