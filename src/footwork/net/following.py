"""How a client moves the pieces that it could not work out for itself.

A steered route runs from the last news of its clock, and so is exact. A platform that is moved by
hand goes on as it was last seen to. A moving prop is shown in the past, with the other characters,
unless it is lent to this client. All other props are in the client's own solver.
"""

from footwork.jit import Record, Table, inlined, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion, composed, inverse_of, rotated, spin_of, turn_by
from footwork.movement.body import Body
from footwork.movement.steering import capped
from footwork.net import sightings as words
from footwork.net.near_props import NEAR, gap_between
from footwork.net.sightings import Frame, Sighting, kind_of, number_of, rotation_at, vector_at
from footwork.net.trail import Trail, around, extend, is_placed, newest, newest_tick, pose_between
from footwork.net.watching import Place, copy_steering
from footwork.physics.tables import Rigid
from footwork.scene import placing
from footwork.scene.tables import IN_THIS_TICK, PieceState, SceneTables

FURTHEST_SMOOTHED = 4.0  # In m. A larger correction is shown at once, like a teleport.
GRACE = 0.3  # In s: how long a prop stays the client's own with no word of it.
NOT_DRAWN = Quaternion(0.0, 0.0, 0.0, 0.0)

_LONGEST_GUESS = 1.0  # In s.
_STIRRED = 0.001  # In m. The solver moves a prop by less when it only wakes.
_CATCHING_UP, _SHARE_OF_SPEED = 1.0, 0.25  # The most that a prop's picture gains: m/s, or a share.


class Follower(Record):
    """By slot."""

    id: int  # 0 for a piece that never moves.
    is_loose: bool
    is_a_prop: bool
    place: Place  # The last that was sent,
    told_at: int  # and its tick.
    trail: Table[Trail]  # One row, if it is loose.
    steered_to: int  # The tick that its route's clock has been run to.

    is_resting: bool  # As far as the client knows, and is showing.
    is_stirred: bool  # The client's solver has it elsewhere all the same.
    own_until: int  # It is predicted while no view of a later tick has come.
    lent_velocity: Vec3  # The server's, while it is lent.
    shown_teleports: int

    drawn_position: Vec3  # Before a correction.
    drawn_rotation: Quaternion


@routine
def _extend(follower: Follower, sighting: Sighting, tick: int, interval: int) -> None:
    trail = follower.trail[0]
    if trail.count and newest(trail).words[words.IS_RESTING].value:
        extend(trail, newest(trail), tick - interval)  # It has not crept there since it stopped.
    extend(trail, sighting, tick)


@kernel
def take_view(followers: Table[Follower], frame: Frame, tick: int, interval: int) -> None:
    for row in range(frame.count):
        sighting, slot = frame.sightings[row], number_of(frame.sightings[row].key)
        if kind_of(sighting.key) == words.PIECE and slot < len(followers):
            follower = followers[slot]
            if follower.is_loose and follower.id == sighting.words[words.ID].value:
                _extend(follower, sighting, tick, interval)
                follower.is_resting &= tick <= follower.told_at


@kernel
def take_place(follower: Follower, place: Place, tick: int, interval: int, spare: Sighting) -> None:
    follower.place, follower.told_at, follower.steered_to = place, tick, -1
    if follower.is_loose:
        words.begin(spare, 0)
        words.put_vector(spare, words.POSITION, place.position, words.PIECE_STEPS)
        words.put_rotation(spare, words.TURN, place.rotation, words.PIECE_STEPS)
        spare.words[words.PIECE_TELEPORTS].value = place.teleports
        spare.words[words.IS_RESTING].value = place.is_resting
        follower.is_resting = place.is_resting and not follower.trail[0].count
        _extend(follower, spare, tick, interval)


@inlined
def _has_stopped(follower: Follower) -> bool:
    return follower.place.is_resting and newest_tick(follower.trail[0]) <= follower.told_at


@kernel
def aim_platforms(
    scene: SceneTables, followers: Table[Follower], tick: int, seconds: float
) -> None:
    """Before a tick, which may be any."""
    for slot in range(len(followers)):
        follower, state = followers[slot], scene.states[slot]
        if not follower.id or follower.place.id != follower.id or follower.is_a_prop:
            continue
        if follower.is_loose:
            _aim(state, follower, tick, seconds)
        elif scene.setups[slot].has_route:
            if follower.steered_to != tick - 1 or tick <= follower.told_at + 1:
                copy_steering(follower.place.steering, state)
                state.is_paused |= state.is_steered and tick <= follower.told_at
                for _ in range((tick - 1 - follower.told_at) * state.is_steered):
                    if state.is_paused:
                        break
                    placing.run_clock(state, scene.setups[slot].timetable, seconds)
            follower.steered_to = tick


@routine
def _aim(state: PieceState, follower: Follower, tick: int, seconds: float) -> None:
    position, rotation, last = (
        follower.place.position,
        follower.place.rotation,
        newest(follower.trail[0]),
    )
    if not _has_stopped(follower):
        ticks = min(float(tick - newest_tick(follower.trail[0])), _LONGEST_GUESS / seconds)
        position = vector_at(last, words.POSITION, words.PIECE_STEPS)
        position += vector_at(last, words.SHIFT, words.CHANGE_STEPS) * ticks
        turn = turn_by(vector_at(last, words.SPIN, words.CHANGE_STEPS) * ticks)
        rotation = composed(turn, rotation_at(last, words.TURN, words.PIECE_STEPS))
    state.target_position, state.target_rotation, state.target = position, rotation, IN_THIS_TICK


@kernel
def place_props(
    scene: SceneTables,
    followers: Table[Follower],
    rigids: Table[Rigid],
    hero: Body,
    moment: float,
    viewed: int,
    until: int,
) -> None:
    """In a tick, after the solver's step. One that the hero stirs is its own `until` that tick."""
    has_moved = False
    for slot in range(len(followers)):
        follower, state = followers[slot], scene.states[slot]
        if not (follower.is_a_prop and follower.trail[0].count):
            continue
        follower.is_resting = _has_stopped(follower) and (
            follower.is_resting or moment >= follower.told_at
        )
        position, rotation = follower.place.position, follower.place.rotation
        row = scene.setups[slot].rigid
        if row:
            is_stirred = _is_off(rigids[row - 1], position, rotation)
            is_pushed = rigids[row - 1].push != ZERO or rigids[row - 1].carrier != 0
            if is_pushed or (is_stirred and follower.is_resting and not follower.is_stirred):
                is_near = gap_between(hero, rigids[row - 1]) < NEAR and not hero.remote
                follower.own_until = max(follower.own_until, until * is_near)
            follower.is_stirred = is_stirred
            if follower.own_until >= viewed and (is_stirred or not follower.is_resting):
                continue
        if not follower.is_resting:
            start, end, share = around(follower.trail[0], moment)
            if not (is_placed(scene, start) or is_placed(scene, end)):
                continue
            position, rotation = pose_between(scene, start, end, share)
            if start.words[words.PIECE_TELEPORTS].value != follower.shown_teleports:
                state.previous_position, state.previous_rotation = position, rotation
            follower.shown_teleports = start.words[words.PIECE_TELEPORTS].value
        if position != state.position or rotation != state.rotation:
            state.position, state.rotation, has_moved = position, rotation, True
            placing.settle(scene, slot)
    if has_moved:
        placing.follow_parents(scene)


@routine
def _is_off(rigid: Rigid, position: Vec3, rotation: Quaternion) -> bool:
    turn = spin_of(composed(rigid.rotation, inverse_of(rotation))).length() * rigid.radius
    way = rigid.position - position - rotated(rotation, rigid.center)
    return way.length() + turn > _STIRRED


@kernel
def note_drawing(scene: SceneTables, followers: Table[Follower], blend: float) -> None:
    for slot in range(len(followers)):
        if followers[slot].id:
            drawn = placing.drawn_pose(scene.states[slot], blend)
            followers[slot].drawn_position, followers[slot].drawn_rotation = drawn


@kernel
def keep_drawing(scene: SceneTables, followers: Table[Follower], blend: float) -> None:
    """Whatever has moved since `note_drawing` is still drawn where it was."""
    for slot in range(len(followers)):
        follower, state = followers[slot], scene.states[slot]
        if follower.id and follower.drawn_rotation != NOT_DRAWN:
            state.draw_offset, state.draw_turn = ZERO, ZERO
            position, rotation = placing.drawn_pose(state, blend)
            if (follower.drawn_position - position).length() <= FURTHEST_SMOOTHED:
                state.draw_offset = follower.drawn_position - position
                state.draw_turn = spin_of(composed(follower.drawn_rotation, inverse_of(rotation)))


@kernel
def fade(
    scene: SceneTables, followers: Table[Follower], share: float, seconds: float, tick_rate: float
) -> None:
    """A platform catches up as its riders do. A prop never seems to go much faster than it does."""
    for slot in range(len(followers)):
        if followers[slot].id:
            state = scene.states[slot]
            gain, parent = state.draw_offset * share, scene.setups[slot].parent
            velocity = (state.position - state.previous_position) * tick_rate
            is_on_a_prop = parent < len(followers) and followers[parent].is_a_prop
            if (followers[slot].is_a_prop or is_on_a_prop) and share < 1.0:
                # One that is shoved by a prop which the client does not predict is too slow here.
                truth, speed = followers[slot].lent_velocity, velocity.length()
                shortfall = max((truth - velocity).dot(truth.unit()), 0.0)
                gain = capped(
                    gain, (max(_CATCHING_UP, _SHARE_OF_SPEED * speed) + shortfall) * seconds
                )
            state.draw_offset -= gain
            state.draw_turn *= 1.0 - share
