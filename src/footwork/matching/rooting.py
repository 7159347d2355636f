"""The animated root, which moves as the animation says. `adjusting` draws it back to the capsule.

All is level, and in the character's own axes: X to its left and Z ahead.
"""

from typing import Annotated

from footwork.animation.baked import Number, Whole
from footwork.animation.driving import own_velocity
from footwork.animation.given import Given
from footwork.animation.limbs import UP
from footwork.animation.notifying import emit_footstep
from footwork.animation.playback import Playback
from footwork.animation.source import WITH_FOOTSTEPS, SourceRows
from footwork.animation.warping import axes_of
from footwork.jit import Record, Table, routine
from footwork.matching.predicting import MOST_WAYPOINTS, Waypoint, predict
from footwork.math import ZERO, Vec3
from footwork.math.poses import (
    Pose,
    composed,
    direction_to_local,
    direction_to_world,
    rotated,
    turn_by,
)
from footwork.math.rotations import turned
from footwork.math.springs import decay, spring
from footwork.movement.body import Body
from footwork.movement.mover import Mover
from footwork.movement.steering import capped, ground_stick

SWAY = 0.3
"""In m/s. A root that is slower may only be shifting its weight."""

_SHARP_CHANGE = 0.25  # Of the stick.
_MOST_DRIFT = 0.35  # In m. Foot placement lets go not far beyond.
_PACE_HALFLIFE, _LEAN_HALFLIFE = 0.03, 0.05
_SLOWEST_PACED = 0.2  # In m/s. Slower frames play at about their own rate.
_RELEASE = 0.08  # The half-life of a lifted toe's drift, in s.


class Lock(Record):
    """Where foot placement will be holding a toe, as near as can be told within a tick."""

    held: bool
    lifted: bool  # Unlike `not held`, false until it has been seen in the air.
    place: Vec3
    drift: Vec3  # From the animation's own toe, as the root sees it.


class Visit(Record):
    """Frames that were played before a switch."""

    first: int
    last: int
    tick: int  # Of that switch.


class Root(Record):
    """What all three drivers keep of one character."""

    state: int  # The one of its machine that this belongs to, plus 1.
    frame: float
    previous_frame: float
    pace: float  # The play rate.
    wait: float  # Seconds to the next search.
    stick: Vec3  # At the last one.

    offset: Waypoint  # From the capsule.
    previous: Waypoint
    motion: Waypoint  # Its velocities in this tick before adjustment, as it sees them.
    lag: Waypoint  # What those differ by from the playing frame's since a switch,
    lag_rate: Waypoint
    axes: Pose  # The capsule's, before it moved.
    drag: Vec3  # The velocity that adjusting and clamping gave it in the last tick.
    heading: float  # Radians from its facing to the way that its frames are asked to go.
    has_heading: bool  # It strafes, or has only just stopped.
    strafe: float  # Radians by which its steps are turned from that way, as planned,
    veer: float  # and further, for what the playing frames still miss by.
    played: Vec3  # Their own velocity in the last tick, at a rate of 1.
    locks: Annotated[Table[Lock], 2]

    # The last search.
    searched_at: Pose
    start: Waypoint
    path: Annotated[Table[Waypoint], MOST_WAYPOINTS]  # As the root then saw it.
    shown: Annotated[Table[Waypoint], 3]  # The two toes' drift, and the drag.
    playing: int
    chosen: int
    entered: int  # The frame that was last switched to.
    visits: Annotated[Table[Visit], 2]  # The latest first.


class FollowingRow(Record):
    interval: float
    halflife: float
    leads: bool
    shift_halflife: float
    turn_halflife: float
    max_pull: float
    steering: float
    max_shift: float
    max_turn: float
    max_veer: float
    spot_turn: float
    waypoints: int
    stature: float  # Scales what is in metres here.


class DriverData(Record):
    """What one driver's steps share."""

    source_rows: SourceRows
    roots: Table[Root]
    following: FollowingRow
    headings: Table[Number]  # The ways that its data goes for long, in radians from ahead.
    ghosts: Table[Body]  # By thread.


@routine
def is_playing(source_rows: SourceRows, row: int) -> bool:
    return (
        source_rows.taken[row].value != 0
        and source_rows.playbacks[row].now.state == source_rows.state
    )


@routine
def put(waypoint: Waypoint, place: Vec3, yaw: float) -> None:
    waypoint.place, waypoint.yaw = place, yaw


@routine
def begin(driver: DriverData, root: Root, body: Body, seconds: float) -> bool:
    """Returns whether it has only now come into this state."""
    is_new = root.state != driver.source_rows.state + 1
    if is_new:
        root.state, root.pace = driver.source_rows.state + 1, 1.0
        put(root.offset, ZERO, 0.0)
        root.drag = ZERO
        for side in range(2):
            root.locks[side].held, root.locks[side].drift = False, ZERO
            root.locks[side].lifted = False
        put(root.motion, own_velocity(body), 0.0)
    root.previous, root.axes, root.wait = root.offset, axes_of(body), root.wait - seconds
    return is_new


@routine
def cadence_factor(driver: DriverData, row: int) -> float:
    """How many times as fast its frames play, with steps as much shorter."""
    return 1.0 + driver.source_rows.playbacks[row].cadence


@routine
def is_due(root: Root, body: Body) -> bool:
    return root.wait < 1e-9 or (ground_stick(body) - root.stick).length() > _SHARP_CHANGE


@routine
def look_ahead(driver: DriverData, root: Root, mover: Mover, is_new: bool) -> None:
    """Leaves the controller's path in `root.path`."""
    body, following, offset = mover.body, driver.following, root.offset
    aside = driver.source_rows.playbacks[mover.work.nearby.row].swerve
    predict(mover, driver.ghosts, root.path, following.waypoints)
    put(root.start, turned(-offset.place, UP, -offset.yaw - aside), -offset.yaw)
    for index in range(following.waypoints):
        point = root.path[index]
        place = direction_to_local(root.axes, point.place).across(UP) - offset.place
        put(point, turned(place, UP, -offset.yaw - aside), point.yaw - offset.yaw)
    for side in range(2):
        root.shown[side].place = root.locks[side].drift
    root.shown[2].place = root.drag
    ahead = turned(body.facing, body.up, offset.yaw + aside)
    origin = body.position + direction_to_world(root.axes, offset.place)
    root.searched_at = Pose(origin, body.up.cross(ahead), body.up, ahead)
    # A crowd that starts together must not search in the same ticks ever after.
    share = (body.position.length() * 97.0) % 1.0 if is_new else 1.0
    root.stick, root.wait = ground_stick(body), following.interval * share


@routine
def keep_pace(
    driver: DriverData, root: Root, mover: Mover, own: Vec3, slowest: float, fastest: float
) -> None:
    """Eases the play rate to that which brings the frame's `own` velocity nearest the capsule's."""
    aside = driver.source_rows.playbacks[mover.work.nearby.row].swerve
    wanted = turned(own_velocity(mover.body), UP, -root.offset.yaw - aside)
    least = (_SLOWEST_PACED * driver.following.stature) ** 2
    goal = (own.dot(wanted) + least) / (own.dot(own) + least)
    goal = min(max(goal, slowest), fastest)
    pace = goal + (root.pace - goal) * decay(_PACE_HALFLIFE, mover.work.seconds)
    root.pace = min(max(pace, slowest), fastest)  # Whatever a stored snapshot says.


@routine
def note_step(driver: DriverData, mover: Mover, row: int, side: int, is_planted: bool) -> None:
    lock = driver.roots[row].locks[side]
    is_step, lock.lifted = is_planted and lock.lifted, not is_planted
    if is_step and driver.source_rows.taken[row].value == WITH_FOOTSTEPS:
        emit_footstep(mover, side)


@routine
def hold_toe(
    driver: DriverData, row: int, side: int, toe: Vec3, is_planted: bool, seconds: float
) -> None:
    """Switches and adjustment leave a planted toe behind, and the next search should know it."""
    root, scale = driver.roots[row], cadence_factor(driver, row)
    lock, offset = root.locks[side], root.offset
    yaw = offset.yaw + driver.source_rows.playbacks[row].swerve
    if lock.held and is_planted:
        drift = turned(lock.place - offset.place, UP, -yaw) * scale - toe
        lock.drift = capped(drift, _MOST_DRIFT * driver.following.stature)
    else:
        lock.drift *= decay(_RELEASE, seconds)
    lock.held, lock.place = is_planted, offset.place + turned(toe + lock.drift, UP, yaw) / scale


@routine
def cut(driver: DriverData, root: Root, row: int, velocity: Vec3, turn_rate: float) -> None:
    """The pose jumps to one with these velocities. Posing inertializes it, and this the root."""
    playback = driver.source_rows.playbacks[row]
    playback.cuts, playback.halflife = playback.cuts + 1, driver.following.halflife
    put(root.lag, root.motion.place - velocity, root.motion.yaw - turn_rate)
    put(root.lag_rate, ZERO, 0.0)
    root.played = velocity / root.pace


@routine
def _note_the_acceleration(
    playback: Playback, root: Root, velocity: Vec3, turn_rate: float, seconds: float
) -> None:
    """That of the frames themselves. A change of the play rate does not make them lean."""
    now = (velocity / root.pace - root.played) / seconds + UP.cross(velocity) * turn_rate
    now, root.played = turned(now, UP, root.offset.yaw), velocity / root.pace
    playback.acceleration = now + (playback.acceleration - now) * decay(_LEAN_HALFLIFE, seconds)


@routine
def move(driver: DriverData, root: Root, mover: Mover, velocity: Vec3, turn_rate: float) -> None:
    """With the velocities of what is playing."""
    body, lag, rate, seconds = mover.body, root.lag, root.lag_rate, mover.work.seconds
    playback = driver.source_rows.playbacks[mover.work.nearby.row]
    _note_the_acceleration(playback, root, velocity, turn_rate, seconds)
    halflife = 0.5 * driver.following.halflife
    lag.place, rate.place = spring(lag.place, rate.place, halflife, seconds)
    lag.yaw, rate.yaw = spring(lag.yaw, rate.yaw, halflife, seconds)
    put(root.motion, velocity + lag.place, turn_rate + lag.yaw)
    # A stander's sway would add up, and walk it off its spot.
    sway = SWAY * driver.following.stature
    is_swaying = body.velocity.length() < 0.1 * sway and root.motion.place.length() < sway
    if driver.following.leads and body.floor.found and not (body.override or is_swaying):
        # Added, not put in its place, so that the walking model still says what is wanted.
        own = turned(root.motion.place, UP, root.offset.yaw + playback.swerve)
        body.added_velocity += direction_to_world(root.axes, own) - body.velocity


@routine
def carry(given: Given, slot: int, parents: Table[Whole], offset: Waypoint, rate: float) -> None:
    """Put a given pose where the root is, and its feet's times at the play rate."""
    turn = turn_by(UP * offset.yaw)
    for joint in range(given.joints):
        if parents[joint].value < 0:
            key = given.keys[slot * given.joints + joint]
            key.translation = offset.place + rotated(turn, key.translation)
            key.rotation = composed(turn, key.rotation)
    for side in range(2):
        foot = given.feet[2 * slot + side]
        foot.landing = offset.place + rotated(turn, foot.landing)
        foot.planted, foot.since, foot.until = (
            foot.planted / rate,
            foot.since / rate,
            foot.until / rate,
        )


@routine
def play_rate(source_rows: SourceRows, root: Root, row: int) -> float:
    return max(root.pace, 0.1) * (1.0 + source_rows.playbacks[row].cadence)
