"""Moving along the ground: over slopes and steps, along walls, and back onto the floor."""

import math

from footwork.collision.shapes import Hit
from footwork.jit import inlined, routine
from footwork.jit.names import key_of
from footwork.math import Vec3
from footwork.movement.body import NO_FLOOR, SKIN, Floor
from footwork.movement.floor import (
    LEVEL_WITH,
    height_above,
    is_flush,
    is_within_step,
    lower,
    resting_floor,
)
from footwork.movement.mover import (
    STEP_EVENT,
    Mover,
    is_walkable,
    probe,
    reach,
    record_event,
    touch_wall,
)
from footwork.movement.planes import NO_PLANES, Planes, allowed, with_plane
from footwork.movement.steps import find_step, step_up

_MOST_SLIDES = 8
_WALKING = key_of("move along floor")
_LEVELLING = key_of("level with edge")


@inlined
def rise_on(slope: Vec3, move: Vec3, up: Vec3) -> float:
    """How far a horizontal move climbs on the plane with normal `slope`."""
    return -move.dot(slope) / slope.dot(up)


@inlined
def _wall_on(slope: Vec3, normal: Vec3, up: Vec3) -> Vec3:
    """The upright wall that stops a walker on `slope` where a plane with `normal` would."""
    return (normal - slope * (normal.dot(up) / slope.dot(up))).across(up).unit()


@routine
def _is_ramp(mover: Mover, surface: Floor, hit: Hit) -> bool:
    """Whether a hit can be rolled over: a walkable face, or a low edge met well underfoot."""
    return is_walkable(mover, hit.normal) and (
        is_flush(hit.normal, hit.face) or is_within_step(mover, surface, hit.point)
    )


@routine
def stop_against(mover: Mover, walls: Planes) -> None:
    """Take out of all the walking model's state what points into walls, so none is stored."""
    body = mover.body
    body.velocity = allowed(body.velocity, walls)
    body.intermediate_velocity = allowed(body.intermediate_velocity, walls)
    body.acceleration = allowed(body.acceleration, walls)
    body.added_velocity = allowed(body.added_velocity, walls)


@routine
def move_along_floor(mover: Mover, move: Vec3) -> Floor:
    """Make a horizontal move: up slopes, up steps, along walls. Returns the step it climbed."""
    body, up = mover.body, mover.body.up
    surface, step = body.floor, NO_FLOOR
    slope = surface.normal if is_walkable(mover, surface.normal) else surface.face
    walls, heading, share, levelled = NO_PLANES, move, 1.0, False
    for _ in range(_MOST_SLIDES):
        rise = rise_on(slope, heading, up)
        path = (heading + up * rise) * share
        hit = probe(mover, body.position, path, _WALKING)
        body.position += path * hit.fraction
        if not hit.found:
            break
        share *= 1.0 - hit.fraction

        if _is_ramp(mover, surface, hit):
            slope = hit.normal
            continue
        if rise > 0.0 and hit.normal.dot(up) < -0.5 and not levelled:
            # The slope may have ended under a low ceiling; only its plane goes on rising.
            slope, levelled = up, True
            continue
        top = find_step(mover, surface, hit)
        if top.found and step_up(mover, top):
            # The surface stays the one left, so that no stride climbs more than one step's height.
            step, slope = top, up
            continue

        wall = _wall_on(slope, hit.normal, up)
        touch_wall(mover, hit, wall)
        walls = with_plane(walls, wall, heading)
        heading = allowed(move, walls)
        if heading.dot(heading) > 0.0:
            continue
        if levelled or rise_on(slope, move, up) >= 0.0:
            break
        # Going down into a gutter can be a dead end where going level is not.
        walls, heading, slope, levelled = NO_PLANES, move, up, True
    if walls.first.dot(walls.first) > 0.0:
        stop_against(mover, walls)
    return step


@routine
def is_within_snap(mover: Mover, left: Floor, found: Floor) -> bool:
    """Whether one floor is close enough below another to be stepped down to."""
    up = mover.body.up
    drop = -max(height_above(left, found.point, up), (found.point - left.point).dot(up))
    return found.found and drop <= mover.settings.walk.snap_height + LEVEL_WITH


@routine
def snap_to_floor(mover: Mover, start: Vec3, move: Vec3, step: Floor) -> None:
    """After a move from `start`, come down onto the floor, or find that there is none."""
    body, up, walk = mover.body, mover.body.up, mover.settings.walk
    left, raised, stride = body.floor, body.position, move.length()
    depth = max((raised - start).dot(up), 0.0) + walk.snap_height + stride + 2.0 * SKIN
    if walk.flat_bottom:
        depth += body.radius
    # Most strides end on the face that they went along. An overlap could hold the capsule sooner.
    floor = NO_FLOOR if step.found or body.disturbed else resting_floor(mover, depth)
    position, perch, slid = raised, raised, False
    if not floor.found:
        floor, position, perch, slid = lower(mover, raised, depth, step if step.found else left)

    if slid and step.found:
        body.position = perch  # Part-way up a leaning riser, still judged from the floor below.
    elif is_within_snap(mover, left, floor):
        # Sliding off a steep face must not carry the walker further than it meant to go.
        too_far = slid and (position - start).across(up).length() > stride + LEVEL_WITH
        body.position, body.floor = perch if too_far else position, floor
        if walk.flat_bottom:
            level_with_edge(mover)
        if step.found and height_above(left, floor.point, up) > 2.0 * SKIN:
            height = height_above(left, floor.point, up)
            record_event(mover, STEP_EVENT, height, floor.face, floor.triangle)
    else:
        body.floor = Floor(False, floor.point, floor.normal, floor.face, NO_FLOOR.triangle)
        return
    _hide_step(mover, start, left)


@routine
def level_with_edge(mover: Mover) -> None:
    """For a flat bottom: lift the feet by as much as they have sunk round an edge."""
    body, floor = mover.body, mover.body.floor
    centre = body.position + body.up * body.radius
    sunk = (body.radius + SKIN - (centre - floor.point).dot(floor.face)) / floor.face.dot(body.up)
    if sunk > LEVEL_WITH:
        body.position = reach(mover, body.position, body.up * sunk, _LEVELLING)


@routine
def _hide_step(mover: Mover, start: Vec3, left: Floor) -> None:
    """Hold the drawn position back by any change of height that no slope accounts for."""
    body, up, walk = mover.body, mover.body.up, mover.settings.walk
    moved = body.position - start
    rise, along = moved.dot(up), moved.across(up)
    old, new = rise_on(left.face, along, up), rise_on(body.floor.face, along, up)
    sudden = rise - min(max(rise, min(old, new)), max(old, new))
    if abs(sudden) > LEVEL_WITH:
        most = max(walk.step_height, walk.snap_height)
        body.step_lag = min(max(body.step_lag + sudden, -most), most)


@routine
def shortened_by_slope(mover: Mover, move: Vec3) -> Vec3:
    """The horizontal move that is as long along the floor as `move` is on the flat."""
    floor, up = mover.body.floor, mover.body.up
    # On a crease, rounding picks the face, but the contact is the same for both. A tread is level.
    is_a_crease = floor.face.dot(up) < 1.0 - 1e-9 and floor.normal.dot(floor.face) > 0.95
    rise = rise_on(floor.normal if is_a_crease else floor.face, move.unit(), up)
    return move / math.sqrt(1.0 + rise * rise)
