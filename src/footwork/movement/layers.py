"""Layered moves in the tick: they propose a velocity, and whichever mode runs mixes it in."""

from typing import Annotated

from footwork.jit import Record, Table, inlined, routine
from footwork.math import ZERO, Vec3
from footwork.movement.body import Body
from footwork.movement.curves import CurveKeys, integral
from footwork.movement.floor import LEVEL_WITH
from footwork.movement.mover import Mover
from footwork.movement.steering import capped, set_velocity, top_speed
from footwork.movement.support import leave_floor

MOST_LAYERS = 6
ADD, OVERRIDE, HORIZONTAL = 0, 1, 2
AT_TOP_SPEED = -1.0

_ALL_BUT_OVER = 1e-9
_MOST_CATCHING_UP = 2.0


class LayeredMove(Record):
    name: int
    mix: int
    priority: int
    seconds: float
    elapsed: float
    finish_speed: float
    vector: Vec3  # A velocity, which the curve scales; or a target.
    has_target: bool
    fastest: float  # Toward the target.
    curve: CurveKeys  # Against the share of `seconds` that has passed.
    applied: bool  # In this tick.
    velocity: Vec3  # Over the part of this tick that the move lasts.


class LayeredMoves(Record):
    """One character's, oldest first. `body.layer_count` says how many are in use."""

    moves: Annotated[Table[LayeredMove], MOST_LAYERS]


@inlined
def overridden(body: Body, velocity: Vec3) -> Vec3:
    """A mode's velocity, or what a layered move puts in its place."""
    if body.override == OVERRIDE:
        return body.override_velocity
    if body.override == HORIZONTAL:
        return body.override_velocity + body.up * velocity.dot(body.up)
    return velocity


@routine
def _velocity_of(layer: LayeredMove, body: Body, seconds: float) -> Vec3:
    """The mean over the next `seconds`, so that the distance is exact at any tick rate."""
    start, end = layer.elapsed / layer.seconds, (layer.elapsed + seconds) / layer.seconds
    if not layer.has_target:
        return layer.vector * (integral(layer.curve, start, end) / (end - start))
    way = layer.vector - body.position
    way = way.across(body.up) if layer.mix == HORIZONTAL else way
    if layer.elapsed == 0.0:
        layer.fastest = _MOST_CATCHING_UP * way.length() / layer.seconds
    # A move that was blocked must not make up for it with a lurch.
    return capped(way / (layer.seconds - layer.elapsed), layer.fastest)


@routine
def propose(mover: Mover, layers: LayeredMoves) -> None:
    """The override of the highest priority wins, and silences additions of a lower one."""
    body, tick = mover.body, mover.work.seconds
    winner = -1
    for index in range(body.layer_count):
        layer = layers.moves[index]
        if layer.mix != ADD and (winner < 0 or layer.priority >= layers.moves[winner].priority):
            winner = index

    body.added_velocity, body.override, lift = ZERO, 0, 0.0
    for index in range(body.layer_count):
        layer = layers.moves[index]
        seconds = min(tick, layer.seconds - layer.elapsed)
        layer.velocity = _velocity_of(layer, body, seconds)
        heard = winner < 0 or layer.priority >= layers.moves[winner].priority
        layer.applied = index == winner or (layer.mix == ADD and heard)
        mean = layer.velocity * (seconds / tick)
        if index == winner:
            body.override = layer.mix
            body.override_velocity = mean.across(body.up) if layer.mix == HORIZONTAL else mean
            lift += body.override_velocity.dot(body.up)
        elif layer.applied:
            body.added_velocity += mean
            # Only at its start: it would make a body that has landed hop for as long as it lasts.
            lift += mean.dot(body.up) if layer.elapsed == 0.0 else 0.0
    if lift > LEVEL_WITH and body.floor.found:
        leave_floor(body)


@routine
def expire(mover: Mover, layers: LayeredMoves) -> None:
    body, kept = mover.body, 0
    for index in range(body.layer_count):
        layer = layers.moves[index]
        lasted = min(mover.work.seconds, layer.seconds - layer.elapsed) / mover.work.seconds
        layer.elapsed += mover.work.seconds
        if layer.elapsed < layer.seconds - _ALL_BUT_OVER:
            layers.moves[kept] = layer
            kept += 1
        elif layer.applied and mover.rules.collides:
            _leave_velocity(mover, layer, lasted)
    body.layer_count, body.override = kept, 0
    if kept == 0:
        body.added_velocity = ZERO


@routine
def _leave_velocity(mover: Mover, layer: LayeredMove, lasted: float) -> None:
    """`lasted` is the share of its last tick, by which the move was scaled down."""
    body, up = mover.body, mover.body.up
    limit = top_speed(mover) if layer.finish_speed == AT_TOP_SPEED else layer.finish_speed
    if layer.mix == ADD:
        velocity = body.velocity + capped(layer.velocity, limit)
    elif layer.mix == HORIZONTAL:
        velocity = capped(body.velocity.across(up) / lasted, limit) + up * body.velocity.dot(up)
    else:
        velocity = capped(body.velocity / lasted, limit)
    if layer.mix != ADD or limit > 0.0:
        set_velocity(body, velocity.across(up) if body.floor.found else velocity)
