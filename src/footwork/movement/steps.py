"""Telling a step from a wall. The answer never depends on speed or on the tick rate."""

from footwork.collision.nearby import fetch_also
from footwork.collision.pieces import CHARACTER, piece_of
from footwork.collision.shapes import Hit, swept_box
from footwork.collision.sweeps import face_touched
from footwork.jit import routine
from footwork.jit.names import key_of
from footwork.movement.body import NO_FLOOR, SKIN, Floor
from footwork.movement.floor import LEVEL_WITH, footing, height_above, is_flush, is_within_step
from footwork.movement.mover import Mover, capsule_at, probe, reach

_MOST_PROBES = 3
_LOOKING_UP = key_of("look for a step: up")
_LOOKING_FORWARD = key_of("look for a step: forward")
_LOOKING_DOWN = key_of("look for a step: down")
_STEPPING_UP = key_of("step up")


@routine
def _is_tall_wall(mover: Mover, hit: Hit, lift: float) -> bool:
    """Whether the capsule would still be flat against what it hit after any lift up to this one."""
    body = mover.body
    if abs(hit.normal.dot(body.up)) > 1e-9 or lift > body.height - 2.0 * body.radius:
        return False
    lifted = capsule_at(body, body.position + body.up * lift)
    return is_flush(hit.normal, face_touched(mover.work.nearby, lifted, -hit.normal).face)


@routine
def _probe_for_top(mover: Mover, surface: Floor, hit: Hit) -> Floor:
    """Feel for the top of a riser: up to the step limit, a little forward, and down."""
    body, up = mover.body, mover.body.up
    limit = mover.settings.walk.step_height
    forward = -hit.normal.across(up).unit()
    lift = (hit.point - body.position).dot(up) + limit - height_above(surface, hit.point, up)
    if _is_tall_wall(mover, hit, lift + SKIN):
        return NO_FLOOR
    lifted = reach(mover, body.position, up * (lift + SKIN), _LOOKING_UP)
    for probes in range(_MOST_PROBES):
        to_limit = limit - height_above(surface, hit.point, up)
        lean = -hit.normal.dot(forward)
        if to_limit < -LEVEL_WITH or lean <= 0.0:
            break
        if probes > 0 and not is_flush(hit.normal, hit.face):
            nudge = 0.5 * body.radius * lean  # Half-way over a ridge.
        else:
            # To where the riser meets the limit.
            nudge = max(to_limit, 0.0) * hit.normal.dot(up) / lean
        path = forward * (nudge + SKIN)
        fetch_also(mover.work.nearby, swept_box(capsule_at(body, lifted), path))
        ahead = probe(mover, lifted, path, _LOOKING_FORWARD)
        if (nudge + SKIN) * ahead.fraction < LEVEL_WITH:
            break
        lifted += path * ahead.fraction
        hit = probe(mover, lifted, up * -((lifted - body.position).dot(up) + SKIN), _LOOKING_DOWN)
        if not hit.found:
            break
        top = footing(mover, hit)
        if top.found or ahead.found:  # What stopped this probe would stop the next.
            return top
    return NO_FLOOR


@routine
def find_step(mover: Mover, surface: Floor, hit: Hit) -> Floor:
    """The top of what was hit, if it is walkable and within a step of the surface being left."""
    if piece_of(hit.triangle) == CHARACTER:
        return NO_FLOOR
    if hit.normal.dot(mover.body.up) < -0.5 or not is_within_step(mover, surface, hit.point):
        return NO_FLOOR
    top = footing(mover, hit)
    if not top.found:
        top = _probe_for_top(mover, surface, hit)
    return top if top.found and is_within_step(mover, surface, top.point) else NO_FLOOR


@routine
def step_up(mover: Mover, top: Floor) -> bool:
    """Raise the feet to the top of a step, or as far as the headroom lets them."""
    body = mover.body
    lift = (top.point - body.position).dot(body.up) + SKIN
    if lift <= 0.0:
        return False
    before, body.position = body.position, reach(mover, body.position, body.up * lift, _STEPPING_UP)
    return (body.position - before).length() > LEVEL_WITH
