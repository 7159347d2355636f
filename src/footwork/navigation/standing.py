"""Where a capsule can be, by the controller's own sweeps and its own idea of a floor.

Navigation works in a plan, whose x and y lie along the ground and whose z is up.
"""

from typing import NamedTuple

from footwork.collision.distance import contact
from footwork.collision.enclosure import exit_from_solid_among
from footwork.collision.impact import earlier_ray_hit
from footwork.collision.nearby import Nearby, fetch, look_in, next_triangle
from footwork.collision.pieces import index_of, piece_of
from footwork.collision.shapes import MISS, Box, Capsule, Hit, boxes_touch, in_order, swept_box
from footwork.jit import Record, Table, inlined, outlined, routine, shared
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, to_world
from footwork.movement.body import SKIN
from footwork.movement.floor import find_floor, footing, is_flush
from footwork.movement.mover import Mover, Workspace, colliders_of, is_walkable, mover_of, probe
from footwork.movement.steps import find_step
from footwork.movement.support import surface_of
from footwork.scene.volumes import depth_at, gravity_at

BLOCKED, WALKING, CROUCHING, SWIMMING = range(4)

_UPRIGHT = 0.999  # The cosine within which gravity counts as pointing down the plan's z.
_TIGHT = 0.08  # In radii. A wall this near may bulge in between two samples.
_BRIDGED = 0.6  # The widest crack that is walked across, in radii.
_SURE_STEP = 0.8  # Of the step height. A higher slant depends on the approach, so trials decide.
_SEAM = 0.2  # In radii.
_WALL = 0.2  # The most that a wall's normal rises.


class Cost(Record):
    value: float


class Costs(Record):
    by_part: Table[Cost]  # Empty if all are 1.


class Zone(Record):
    """Where a platform runs."""

    box: Box  # In the plan.
    cost: float  # Zero closes it.


class Survey(Record):
    """What is fixed while a scene is probed. The probe itself is a body as tall as it is wide."""

    plan: Pose
    unit: float  # Every corner of the mesh is a whole number of these from the origin, in m.
    rise: float  # The most that the ground can rise or fall from one sample to the next.
    height: float
    crouched_height: float
    wading_depth: float  # In deeper water it swims. Zero if the scene has none.
    floating_depth: float
    swims: bool
    hops: bool  # When rough ground holds it back.
    lowest: float  # Of the whole scene.
    highest: float
    costs: Table[Costs]  # By slot; empty if there are none.
    zones: Table[Zone]


class Foothold(NamedTuple):
    kind: int
    height: float  # Of the feet.
    cost: float  # Of a metre.
    is_tight: bool
    is_firm: bool  # On the flat of a face, and not on an edge or a riser.


@inlined
def _blocked(height: float) -> Foothold:
    return Foothold(BLOCKED, height, 0.0, False, False)


@routine
def cost_of(mover: Mover, survey: Survey, triangle: int) -> float:
    """Zero for a surface that is never walked on."""
    if surface_of(mover, triangle).slide:
        return 0.0
    if not len(survey.costs) or not len(survey.costs[piece_of(triangle)].by_part):
        return 1.0
    part = colliders_of(mover).rows[piece_of(triangle)].tree[0].parts[index_of(triangle)].value
    return survey.costs[piece_of(triangle)].by_part[part].value


@outlined
def _ray(nearby: Nearby, origin: Vec3, move: Vec3) -> Hit:
    best = MISS
    look_in(nearby, swept_box(Capsule(origin, ZERO, 0.0), move))
    while next_triangle(nearby):
        best = earlier_ray_hit(best, origin, move, nearby.triangles[nearby.cursor])
    return best


@outlined
def _room(mover: Mover, feet: Vec3, height: float, room: float) -> float:
    """The gap to the nearest wall, up to `room`; negative if the capsule overlaps anything."""
    nearby, radius, up = mover.work.nearby, mover.body.radius, mover.body.up
    capsule = Capsule(feet + up * radius, up * (height - 2.0 * radius), radius + SKIN)
    reach = capsule.radius + room
    box = swept_box(Capsule(capsule.base, capsule.axis, reach), ZERO)
    look_in(nearby, box)
    while next_triangle(nearby):
        triangle = nearby.triangles[nearby.cursor]
        a, b, c, normal = triangle.a, triangle.b, triangle.c, triangle.normal
        low = (capsule.base - a).dot(normal)
        high = low + capsule.axis.dot(normal)
        is_aside = min(low, high) > reach or max(low, high) < -reach
        if is_aside or not boxes_touch(box, Box(a.minimum(b).minimum(c), a.maximum(b).maximum(c))):
            continue
        near = contact(capsule, triangle)
        if near.gap < -0.02 * SKIN:
            return near.gap
        if near.normal.dot(up) < _WALL:
            room = min(room, max(near.gap, 0.0))
    return room


@outlined
def _has_ground_beside(mover: Mover, feet: Vec3, edge: Vec3) -> bool:
    """Whether an edge is that of a step or a crack. A capsule can also hang out over a cliff."""
    up, radius = mover.body.up, mover.body.radius
    out, step = (feet - edge).across(up), up * (mover.settings.walk.step_height + SKIN)
    for way in (out, out * 0.5, out.unit() * (_BRIDGED * radius)):
        hit = _ray(mover.work.nearby, edge + way + step, step * -2.0)
        if hit.found and is_walkable(mover, hit.face):
            return True
    return False


@outlined
def _is_on_a_riser(mover: Mover, feet: Vec3, depth: float) -> bool:
    """Whether a steep face is low enough to be stepped up, from the floor at its foot."""
    landing = find_floor(mover, feet, depth)
    if not landing.floor.found:
        return False
    mover.body.position = landing.position
    hit = probe(mover, landing.position, (feet - landing.position).across(mover.body.up), 0)
    if not hit.found:
        return False
    top, limit = find_step(mover, landing.floor, hit), _SURE_STEP * mover.settings.walk.step_height
    return top.found and (top.point - landing.floor.point).dot(mover.body.up) <= limit


@inlined
def _is_firm(mover: Mover, hit: Hit) -> bool:
    return is_flush(hit.normal, hit.face) and is_walkable(mover, hit.face)


@outlined
def _holds(mover: Mover, survey: Survey, feet: Vec3, hit: Hit) -> bool:
    if _is_firm(mover, hit):
        return True
    if not footing(mover, hit).found:
        return _is_on_a_riser(mover, feet, survey.rise)
    return _has_ground_beside(mover, feet, hit.point)


@inlined
def _holds_beside_too(mover: Mover, survey: Survey, top: Vec3, down: Vec3, hit: Hit) -> bool:
    """A seam in a steep face can hold the capsule along a line that nobody could follow."""
    if _is_firm(mover, hit):
        return True
    along = hit.normal.cross(mover.body.up).unit() * (_SEAM * mover.body.radius)
    for start in (top + along, top - along):
        other = probe(mover, start, down, 0)
        if other.found and _holds(mover, survey, start + down * other.fraction, other):
            return True
    return False


@inlined
def zone_cost(survey: Survey, place: Vec3) -> float:
    cost = 1.0
    for index in range(len(survey.zones)):
        if boxes_touch(survey.zones[index].box, Box(place, place)):
            cost *= survey.zones[index].cost
    return cost


@inlined
def _is_tilted(mover: Mover, survey: Survey, feet: Vec3) -> bool:
    scene, up = mover.work.scene[0], mover.body.up
    if not len(scene.fields):
        return False
    return gravity_at(scene, feet + up * (0.5 * survey.height)).unit().dot(up) > -_UPRIGHT


@inlined
def _fetch_around(mover: Mover, survey: Survey, top: Vec3, depth: float) -> None:
    """With room to spare, since the next sample is seldom far off."""
    nearby, radius, up = mover.work.nearby, mover.body.radius, mover.body.up
    column = Capsule(top - up * (depth - radius), up * (depth + survey.height - radius), radius)
    low, high = swept_box(Capsule(column.base, column.axis, 1.2 * radius), ZERO)
    if not (nearby.whole and in_order(nearby.box.low, low) and in_order(high, nearby.box.high)):
        nearby.sole = top + up * radius
        fetch(nearby, swept_box(Capsule(column.base, column.axis, 1.5 * radius), ZERO))


@shared
def stand(work: Workspace, survey: Survey, place: Vec3) -> Foothold:
    """What a character does at a place in the plan, within a rise above or below it."""
    mover, up = mover_of(work, 0), survey.plan.z
    lift = min(survey.rise, survey.crouched_height - mover.body.radius - 2.0 * SKIN)
    top, depth = to_world(survey.plan, place) + up * lift, lift + survey.rise
    _fetch_around(mover, survey, top, depth)
    hit = probe(mover, top, up * -depth, 0)
    feet, kind, cost = top - up * (depth * hit.fraction), WALKING, 1.0
    water = depth_at(work.scene[0], feet, up) if survey.wading_depth > 0.0 else 0.0
    if water > survey.wading_depth:
        sunk = water - survey.floating_depth
        feet, kind = feet + up * (max(sunk, 0.0) if hit.found else sunk), SWIMMING
    elif not hit.found or hit.fraction == 0.0:
        return _blocked(place.z)

    tight = _TIGHT * mover.body.radius
    room = _room(mover, feet, survey.height, tight)
    may_crouch = room < 0.0 and kind == WALKING and survey.crouched_height < survey.height
    # Only under a ceiling, or every wall that leans would have a strip of it at its foot.
    if may_crouch and _ray(work.nearby, feet + up * mover.body.radius, up * survey.height).found:
        room, kind = _room(mover, feet, survey.crouched_height, tight), CROUCHING
    if room < 0.0 or (kind == SWIMMING and not survey.swims):
        return _blocked(place.z)
    if kind != SWIMMING:
        cost = cost_of(mover, survey, hit.triangle)
        if cost == 0.0 or not _holds(mover, survey, feet, hit):
            return _blocked(place.z)
        if not _holds_beside_too(mover, survey, top, up * -depth, hit):
            return _blocked(place.z)
    height = feet.dot(up)
    cost *= zone_cost(survey, Vec3(place.x, place.y, height))
    if cost == 0.0 or _is_tilted(mover, survey, feet):
        return _blocked(place.z)
    return Foothold(kind, height, cost, room < tight, _is_firm(mover, hit))


@routine
def is_on_a_ridge(work: Workspace, survey: Survey, place: Vec3, reach: float) -> bool:
    """Whether it can stand there with no wall within reach."""
    spot, work.nearby.whole = stand(work, survey, place), False
    feet = to_world(survey.plan, Vec3(place.x, place.y, spot.height))
    height = survey.crouched_height if spot.kind == CROUCHING else survey.height
    return spot.kind != BLOCKED and _room(mover_of(work, 0), feet, height, reach) >= reach


@routine
def is_inside_a_solid(work: Workspace, survey: Survey, place: Vec3) -> bool:
    """The floor goes on under a house that is a closed box, and nothing there is in the way."""
    middle = to_world(survey.plan, place) + survey.plan.z * (0.5 * survey.crouched_height)
    return exit_from_solid_among(work.nearby, middle, survey.plan.z).found
