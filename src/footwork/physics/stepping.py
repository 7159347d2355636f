"""The two kernels of a physics step: one before the solver's own, and one after it."""

import math

from footwork.collision.broad_phase import NONE, next_touching
from footwork.collision.nearby import ANY_PIECE, FIXED_PIECES, Nearby, restrict
from footwork.collision.pieces import NO_PIECE
from footwork.collision.shapes import Box, Capsule, boxes_touch
from footwork.collision.sweeps import sweep_capsule
from footwork.jit import inlined, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion, composed, rotated, turn_between
from footwork.movement.mover import Workspace
from footwork.movement.steering import capped
from footwork.physics import limbs, mounts
from footwork.physics.carrying import carry
from footwork.physics.loads import weigh
from footwork.physics.meeting import meet_props
from footwork.physics.sensing import sense_impact, sense_triggers
from footwork.physics.tables import (
    BALL,
    FREE,
    LIMB,
    NEEDS_CELLS,
    OWN,
    PROP,
    SETS_BOUNCE,
    SETS_FORCE,
    SETS_MASS,
    SETS_PLACE,
    SETS_VELOCITY,
    WAKES,
    Bench,
    Load,
    Order,
    Rigid,
    Singles,
    reach_of,
    row_of,
    shift_of,
)
from footwork.scene import placing
from footwork.scene.volumes import gravity_at

IS_BUSY, HAS_FREED, NEEDS_BALLS, HAS_PLATFORMS, NEEDS_CARE, COUNT_SHIFT = 1, 2, 4, 8, 16, 5
"""`prepare` returns these bits, and above them the number of its orders."""
HAS_STRAYED, IS_TIME_TO_TIDY = 1, 2
"""`finish` returns these, and above them the number of its events."""

CELL_OFFSET = Vec3(0.3183, 0.4142, 0.2718)  # In cells. No wall or floor is built on such a plane.
_HOME = 256.0  # Single precision holds to 0.03 mm this far from the solver's origin, in m.
LOST = 60.0  # What goes faster, in m/s, has most likely fallen out of the level.
_FASTEST = 400.0  # The solver's own limit, in m/s. The cells that a body asks for grow as its cube.
_SAME_LOAD = 1e-3
_TICKS_TO_TIDY = 64
_SINKING, _MOST_SLIDES = 0.02, 3  # The first is how far the solver may let a sphere in, in m.


@kernel
def prepare(work: Workspace, bench: Bench) -> int:
    """Work out this tick's loads, and list what the solver must be told."""
    if work.scene[0].has_riders and _lacks_a_ball(work, bench):
        return NEEDS_BALLS
    bench.event_count, bench.near_count, status = 0, 0, 0
    fastest = just_thrown = 0.0
    for index in range(len(bench.rigids)):
        rigid = bench.rigids[index]
        if rigid.kind == PROP and (rigid.changes or not rigid.is_asleep):
            speed = rigid.velocity.length() + rigid.spin.length() * rigid.radius + 1.0
            is_resting = work.nearby.colliders[0].rows[rigid.owner].is_resting
            fastest, just_thrown = max(fastest, speed), max(just_thrown, speed * is_resting)
        if rigid.kind != FREE and not _take_orders(work, bench, index):
            rigid.kind, rigid.serial, rigid.limb.place, status = FREE, 0, 0, HAS_FREED
    for row in range(bench.characters * bench.has_props):
        body = work.bodies[row]
        if body.alive and not (body.remote or mounts.is_riding(bench, body, row)):
            meet_props(work, bench, row, fastest, just_thrown)
    if bench.has_props:
        _wake_by_platforms(work, bench)

    count = 0
    for index in range(len(bench.rigids)):
        rigid = bench.rigids[index]
        if rigid.kind == FREE or rigid.is_held_still:
            continue
        if _load(work, bench, rigid):
            is_loaded = rigid.applied.mass > 0.0 or rigid.changes & SETS_MASS != 0
            status |= IS_BUSY | NEEDS_CARE * (is_loaded or rigid.kind == LIMB)
        if rigid.changes:
            _write_order(bench.orders[count], index, rigid)
            count, status = count + 1, status | IS_BUSY
    return status | HAS_PLATFORMS * (bench.near_count > 0) | count << COUNT_SHIFT


@routine
def _lacks_a_ball(work: Workspace, bench: Bench) -> bool:
    riders = 0
    for row in range(bench.characters):
        if mounts.is_riding(bench, work.bodies[row], row):
            riders += 1
            if not mounts.has_its_ball(bench, work.bodies[row], row):
                return True
    work.scene[0].has_riders = riders > 0
    return False


@inlined
def _take_orders(work: Workspace, bench: Bench, index: int) -> bool:
    """From its owner. False if that has no more use for it."""
    rigid = bench.rigids[index]
    if rigid.kind == OWN:
        return rigid.used_at == work.tick - 1
    if rigid.is_asleep and rigid.kind == PROP and not (rigid.changes or rigid.load.mass):
        return True
    load = rigid.load
    load.force, load.torque, load.moment, load.mass, load.second_moment = ZERO, ZERO, ZERO, 0.0, 0.0
    if rigid.kind == BALL:
        row = row_of(work.bodies, bench.characters, rigid.owner)
        if row < 0 or not mounts.is_riding(bench, work.bodies[row], row):
            return False
        rigid.layers = work.settings[work.bodies[row].settings_row].collides_with
        mounts.take_orders(rigid, bench.balls[row], work.scene[0].gravity)
        return bench.balls[row].rigid == index + 1
    if rigid.kind == LIMB:
        row = limbs.owner_of(work, bench, index)
        if row >= 0:
            rigid.layers = work.settings[work.bodies[row].settings_row].collides_with
        if row >= 0 and rigid.limb.place == 0 and not rigid.is_held_still:
            limbs.take_throws(work, bench, index, row)
        return row >= 0
    return True


@routine
def _wake_by_platforms(work: Workspace, bench: Bench) -> None:
    scene, colliders = work.scene[0], work.nearby.colliders[0]
    for index in range(len(scene.platforms)):
        slot = scene.platforms[index].value
        collider, setup = colliders.rows[slot], scene.setups[slot]
        if setup.is_attached and scene.setups[setup.parent].rigid:
            continue
        margin = Vec3(0.05, 0.05, 0.05)
        box = Box(collider.box.low - margin, collider.box.high + margin)
        leaf = next_touching(colliders.still, box, NONE) if collider.moved else NONE
        while leaf != NONE:
            other = colliders.still.nodes[leaf].second
            if scene.setups[other].rigid and boxes_touch(colliders.rows[other].box, box):
                bench.rigids[scene.setups[other].rigid - 1].changes |= WAKES
            leaf = next_touching(colliders.still, box, leaf)


@inlined
def _load(work: Workspace, bench: Bench, rigid: Rigid) -> bool:
    """Returns whether it is awake, or has only just come to rest."""
    scene, load = work.scene[0], rigid.load
    if rigid.carrier:
        carry(work, bench, rigid)
    rigid.velocity = capped(rigid.velocity, _FASTEST)
    if rigid.is_asleep and not rigid.changes:
        if rigid.kind == LIMB and _note_platforms(work, bench, rigid):
            rigid.changes |= WAKES
        elif not (load.mass or rigid.applied.mass):
            return _has_moved(rigid)
    if rigid.kind == PROP or rigid.kind == LIMB:
        weigh(scene, rigid, bench.has_water, work.seconds)
    _note_changes(rigid, load, rigid.applied)
    if rigid.is_asleep and not rigid.changes:
        return _has_moved(rigid)
    low, high = reach_of(rigid, work.seconds)
    cells = Box(_cell_of(low, bench.cell), _cell_of(high, bench.cell))
    if cells.low != rigid.cells.low or cells.high != rigid.cells.high:
        rigid.cells, rigid.changes = cells, rigid.changes | NEEDS_CELLS
    if len(scene.platforms):
        _note_platforms(work, bench, rigid)
    return True


@inlined
def _has_moved(rigid: Rigid) -> bool:
    return rigid.position != rigid.previous_position or rigid.rotation != rigid.previous_rotation


@inlined
def _cell_of(point: Vec3, size: float) -> Vec3:
    x, y, z = point / size - CELL_OFFSET
    return Vec3(float(math.floor(x)), float(math.floor(y)), float(math.floor(z)))


@routine
def _note_platforms(work: Workspace, bench: Bench, rigid: Rigid) -> bool:
    """Returns whether any of those near it has moved."""
    scene, colliders, box = work.scene[0], work.nearby.colliders[0], reach_of(rigid, work.seconds)
    leaf, has_moved = next_touching(colliders.moving, box, NONE), False
    while leaf != NONE:
        slot = colliders.moving.nodes[leaf].second
        if not scene.setups[slot].rigid and boxes_touch(colliders.rows[slot].box, box):
            is_new, has_moved = True, has_moved or colliders.rows[slot].moved
            for index in range(bench.near_count):
                is_new &= bench.near[index].value != slot
            if is_new:
                bench.near[bench.near_count].value = slot
                bench.near_count += 1
        leaf = next_touching(colliders.moving, box, leaf)
    return has_moved


@routine
def _note_changes(rigid: Rigid, load: Load, applied: Load) -> None:
    """A sleeper is woken only by a real change of its riders."""
    change = abs(load.mass - applied.mass) + (load.moment - applied.moment).length()
    is_real = change > _SAME_LOAD * (rigid.mass + load.mass)
    if rigid.is_asleep and not (rigid.changes or is_real):
        return
    if is_real or (change and not load.mass):
        applied.mass, applied.moment = load.mass, load.moment
        applied.second_moment = load.second_moment
        rigid.changes |= SETS_MASS | WAKES * rigid.is_asleep
    torque = load.torque - shift_of(rigid, applied).cross(load.force)
    if load.force != applied.force or torque != applied.torque:
        applied.force, applied.torque, rigid.changes = (
            load.force,
            torque,
            rigid.changes | SETS_FORCE,
        )
    if load.bounce != applied.bounce:
        applied.bounce, rigid.changes = load.bounce, rigid.changes | SETS_BOUNCE


@routine
def _write_order(order: Order, index: int, rigid: Rigid) -> None:
    load = rigid.applied
    order.row, order.changes, order.spin = float(index), float(rigid.changes), rigid.spin
    order.velocity = rigid.velocity + rigid.spin.cross(shift_of(rigid, load))
    order.force, order.torque, order.bounce = load.force, load.torque, load.bounce
    order.mass, order.center = load.mass, load.moment / max(load.mass, 1e-300)
    order.inertia = max(load.second_moment - load.moment.dot(order.center), 0.0)


@kernel
def finish(work: Workspace, bench: Bench, count: int) -> int:
    """Take in the solver's readings, and move the scene."""
    scene, is_home, has_strayed = work.scene[0], False, False
    for index in range(len(bench.rigids)):
        rigid = bench.rigids[index]
        if rigid.kind != FREE and not rigid.is_held_still:
            rigid.previous_position, rigid.previous_rotation = rigid.position, rigid.rotation
            rigid.previous_velocity, rigid.is_asleep, rigid.changes = rigid.velocity, True, 0
            rigid.push, rigid.pushing, rigid.previous_spin = rigid.pushing, ZERO, rigid.spin
        if rigid.kind == PROP:
            rigid.load.force, rigid.load.torque = ZERO, ZERO
    for index in range(count):
        rigid = bench.rigids[bench.readings.rows[index].value]
        _read(bench, index, rigid)
        _keep_in_the_level(work, rigid)
        if rigid.kind == LIMB:
            _keep_its_tip_in(work, rigid)
        is_near = (rigid.position - bench.origin).length() < _HOME
        is_home, has_strayed = is_home or is_near, has_strayed or rigid.velocity.length() < LOST

    for index in range(len(bench.rigids) * bench.has_props):
        rigid = bench.rigids[index]
        if rigid.kind == PROP:
            origin = rigid.position - rotated(rigid.rotation, rigid.center)
            placing.move_prop(scene, rigid.owner, origin, rigid.rotation, rigid.is_asleep)
    if bench.has_props:
        placing.follow_parents(scene)
    for index in range(len(bench.rigids)):
        _tell(work, bench, index)
    status = HAS_STRAYED * (has_strayed and not is_home)
    status |= IS_TIME_TO_TIDY * (work.tick % _TICKS_TO_TIDY == 0)
    return status | bench.event_count << COUNT_SHIFT


@routine
def look_as_a_body(nearby: Nearby, gravity: Vec3, layers: int) -> None:
    """Of what is one-way, a body meets the top."""
    nearby.layers, nearby.passing, nearby.whole = layers, 0, False
    nearby.up, nearby.sole, nearby.clearance = -gravity.unit(), ZERO, -math.inf


@inlined
def _vector(singles: Singles) -> Vec3:
    return Vec3(float(singles.x), float(singles.y), float(singles.z))


@routine
def _read(bench: Bench, index: int, rigid: Rigid) -> None:
    reading, velocity = bench.readings.poses[index], _vector(bench.readings.velocities[index])
    axis, w = _vector(reading.axis), float(reading.w)
    size = math.sqrt(axis.dot(axis) + w * w)
    rigid.rotation = Quaternion(axis.x / size, axis.y / size, axis.z / size, w / size)
    rigid.position = bench.origin + Vec3(float(reading.x), float(reading.y), float(reading.z))
    rigid.spin, rigid.is_asleep = _vector(bench.readings.spins[index]), False
    rigid.velocity = velocity - rigid.spin.cross(shift_of(rigid, rigid.applied))


@routine
def _keep_in_the_level(work: Workspace, rigid: Rigid) -> None:
    """The solver lets a body that is squeezed hard through a wall. Its core never passes one."""
    start, nearby = rigid.checked, work.nearby
    end, radius = rigid.position + rotated(rigid.rotation, rigid.core), 0.5 * rigid.core_radius
    if rigid.is_round or rigid.kind == BALL or rigid.kind == OWN:
        radius = max(rigid.core_radius - _SINKING, radius)  # It also loses spheres at a vertex.
    elif (end - start).length() < 0.5 * radius:
        return
    look_as_a_body(nearby, gravity_at(work.scene[0], end), rigid.layers)
    move, back = end - start, 1.0 + max(rigid.bounce, rigid.applied.bounce)
    restrict(nearby, FIXED_PIECES, NO_PIECE)
    for _ in range(_MOST_SLIDES):
        hit = sweep_capsule(nearby, Capsule(start, ZERO, radius), move)
        start += move * hit.fraction
        if not hit.found:
            break
        move = (move - hit.normal * (move.dot(hit.normal) * back)) * (1.0 - hit.fraction)
        rigid.velocity -= hit.normal * (min(rigid.velocity.dot(hit.normal), 0.0) * back)
        rigid.changes = SETS_PLACE | SETS_VELOCITY
    restrict(nearby, ANY_PIECE, NO_PIECE)
    rigid.checked = start
    if rigid.changes:
        rigid.position += start - end


@routine
def _keep_its_tip_in(work: Workspace, rigid: Rigid) -> None:
    """A hand or a foot that is whipped through a floor would be held there by its other side."""
    rod = rigid.limb.second if rigid.limb.second.radius else rigid.limb.main
    core = rigid.position + rotated(rigid.rotation, rigid.core)
    way = rotated(rigid.rotation, rod.end - rigid.core)
    look_as_a_body(work.nearby, gravity_at(work.scene[0], core), rigid.layers)
    restrict(work.nearby, FIXED_PIECES, NO_PIECE)
    hit = sweep_capsule(work.nearby, Capsule(core, ZERO, 0.25 * rod.radius), way)
    restrict(work.nearby, ANY_PIECE, NO_PIECE)
    if hit.found:
        clear = way - hit.normal * (way.dot(hit.normal) * (1.0 - hit.fraction))
        rigid.rotation = composed(turn_between(way, clear), rigid.rotation)
        rigid.changes |= SETS_PLACE


@inlined
def _tell(work: Workspace, bench: Bench, index: int) -> None:
    """Its owner, and the game."""
    rigid = bench.rigids[index]
    if rigid.kind == FREE or rigid.kind == OWN or rigid.is_held_still:
        return
    if rigid.is_asleep:
        rigid.velocity, rigid.spin, rigid.blow = ZERO, ZERO, ZERO
    if rigid.kind == BALL:
        mounts.hand_back(work, bench, index, row_of(work.bodies, bench.characters, rigid.owner))
        return
    if rigid.kind == LIMB and rigid.limb.place == 0:
        limbs.lead(work, bench, index, row_of(work.bodies, bench.characters, rigid.owner))
    if not rigid.is_asleep:
        pull = gravity_at(work.scene[0], rigid.position)
        look_as_a_body(work.nearby, pull, rigid.layers)
        change = rigid.velocity - rigid.previous_velocity
        is_falling = (change - pull * work.seconds).length() < change.length()
        sense_impact(work, bench, rigid, ZERO if is_falling or rigid.push != ZERO else change)
        if rigid.kind == PROP and bench.has_triggers:
            sense_triggers(work, bench, rigid)
