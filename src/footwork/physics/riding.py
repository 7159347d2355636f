"""Makes the bodies that characters ride: for the ball's mode, and for modes of the user's."""

import numpy as np

from footwork.jit import Table
from footwork.math import Vec3
from footwork.modes.ball import hull_of
from footwork.movement.mover import Mover
from footwork.movement.rigid_riding import Loads, RigidBody, Touch
from footwork.physics import mounts
from footwork.physics.bodies import Bodies, place
from footwork.physics.tables import BALL, OWN, SETS_PLACE, SETS_VELOCITY, Rigid
from footwork.rigid.hulls import Hull
from footwork.tick.roster import Roster

_MOST_TOUCHES = 64


def hull_for(roster: Roster, row: int) -> Hull:
    return hull_of(roster.sections["ball"][roster.bodies[row].settings_row])


def make_balls(bodies: Bodies, roster: Roster) -> None:
    """For each rider with none, or with one of another size. It swells under the feet, rolling."""
    states = bodies.bench.balls
    for row in np.flatnonzero(states.array["scale"][: roster.count]).tolist():
        body, state = roster.bodies[row], states[row]
        if not mounts.is_riding(bodies.bench, body, row) or mounts.has_its_ball(
            bodies.bench, body, row
        ):
            continue
        hull, ball, settings = hull_for(roster, row), state.ball, roster.settings[body.settings_row]
        if state.growth == state.scale:
            ball.place(ball.center, body.facing, body.up, ball.velocity)
        if state.growth:
            depth = hull.extent(ball.rotation, -body.up)
            ball.center += body.up * (depth * state.growth)
            along = ball.velocity - body.base_velocity - body.drift
            ball.spin, state.growth = body.up.cross(along) / (depth * state.scale), 0.0
        state.rigid = 1 + bodies.add_hull(BALL, body.id, hull, state.scale, settings.capsule.mass)
        rigid = bodies.rigids[state.rigid - 1]
        rigid.friction, rigid.signature = settings.ball.grip, state.signature
        _put(rigid, ball)


def _put(rigid: Rigid, given: RigidBody) -> None:
    place(rigid, given.center, given.rotation)
    rigid.velocity = rigid.previous_velocity = given.velocity
    rigid.spin = rigid.previous_spin = given.spin


def ride(bodies: Bodies, mover: Mover, given: RigidBody, hull: Hull, loads: Loads) -> list[Touch]:
    """Its row has been stepped already. What the mode has changed since is added to that."""
    rows, work = bodies.rigids.array, mover.work
    is_its_own = (rows["kind"] == OWN) & (rows["owner"] == mover.body.id)
    for row in np.flatnonzero(is_its_own & (rows["used_at"] < work.tick))[:1].tolist():
        rigid = bodies.rigids[row]
        given.center += rigid.position - rigid.previous_position
        given.velocity += rigid.velocity - rigid.previous_velocity
        given.spin += rigid.spin - rigid.previous_spin
        if given.rotation == rigid.previous_rotation:
            given.rotation = rigid.rotation
        if not (hull._is_like(bodies.hulls[row]) and rigid.friction == loads.grip):
            bodies.free(row)
        else:
            break
    else:
        row = bodies.add_hull(OWN, mover.body.id, hull, 1.0, mover.settings.capsule.mass)

    rigid = bodies.rigids[row]
    is_moved = (given.center - rigid.position).length() > 1e-9 or given.rotation != rigid.rotation
    _put(rigid, given)
    rigid.changes |= SETS_VELOCITY | SETS_PLACE * is_moved
    rigid.layers = mover.settings.collides_with
    rigid.friction, rigid.used_at, load = loads.grip, work.tick, rigid.load
    gravity: Vec3 = work.scene[0].gravity
    load.force, load.torque = (loads.acceleration - gravity) * rigid.mass, loads.torque * rigid.mass
    load.bounce, touches = loads.bounce, Table(mounts.TouchRow, _MOST_TOUCHES)
    count = min(mounts.find_touches(work, bodies.bench, row, touches), _MOST_TOUCHES)
    found = (Touch(touches[index].hit, touches[index].depth) for index in range(count))
    return sorted(found, key=lambda touch: (-touch.depth, touch.hit.triangle))
