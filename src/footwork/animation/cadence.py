"""Steps that are quicker and shorter than the clip's, as a person's are on stairs and sideways."""

import math

from footwork.animation.playback import Playback
from footwork.collision.queries import cast_ray_among
from footwork.jit import routine
from footwork.math import ZERO, Vec3
from footwork.math.springs import decay, smoothstep
from footwork.movement.mover import Mover

TIGHT_CURVE = 0.15
"""From this curvature on, a stride goes so far round that nothing is planned ahead."""

_LOOK_AHEAD, _LEVEL = 0.5, 0.05  # In s and m.
_BETWEEN_LOOKS = 0.07  # In s.
_TREAD, _SAMPLES = 0.999, 5
_STEEPEST, _RISER = 0.9, 0.25  # Of stairs: rise over run, and m.
_GRADE_HALFLIFE = 0.2  # In m gone.
_CADENCE_HALFLIFE = 0.06
_STEP, _STEP_FOR_SPEED = 0.55, 0.24  # A usual one is this share of the leg, and these seconds.
_MOST_RISE = 0.42  # In one step, as a share of the leg.
_ONE_RISER, _BRISK = 0.22, 2.6  # As a share of the leg; and in steps a second.
_STEEP = 0.47  # The grade from which two risers in a step are too many.
_SIDEWAYS, _BACKWARD, _MOST_CADENCE = 0.35, 0.15, 0.9
_NONE = 1e-3


@routine
def curvature_of(mover: Mover) -> float:
    """Of the ground, as its gravity shows it: 1 over a planet's radius, or less than 0 inside."""
    body = mover.body
    if body.up == body.previous_up:
        return 0.0
    turned = (body.up - body.previous_up).dot(body.velocity) / mover.work.seconds
    return turned / max(body.velocity.dot(body.velocity), 0.1)


@routine
def _ground_at(mover: Mover, way: Vec3, reach: float) -> tuple[float, bool]:
    """Its height, and whether it is level, as a tread is."""
    body = mover.body
    hit = cast_ray_among(
        mover.work.nearby, body.position + way + body.up * reach, body.up * (-2.0 * reach)
    )
    return reach * (1.0 - 2.0 * hit.fraction) * hit.found, hit.normal.dot(body.up) > _TREAD


@routine
def _is_a_flight(mover: Mover, way: Vec3, rise: float) -> bool:
    """Whether stairs lead that far up or down, and not a wall or a drop."""
    most, last = _STEEPEST * way.length() / _SAMPLES + _RISER, 0.0
    for sample in range(1, _SAMPLES * (abs(rise) > most)):
        height = _ground_at(mover, way * (sample / _SAMPLES), abs(rise) + most)[0]
        if abs(height - last) > most:
            return False
        last = height
    return abs(rise - last) <= most


@routine
def note_the_grade(playback: Playback, mover: Mover, leg_length: float) -> None:
    """Of the ground just ahead, so that the steps are short by the time that they get there."""
    every = max(int(_BETWEEN_LOOKS / mover.work.seconds), 1)
    if mover.work.tick % every:
        return
    body, seconds, grade = mover.body, every * mover.work.seconds, 0.0
    speed = body.velocity.length()
    curvature = curvature_of(mover)
    if body.floor.found and speed > 0.0 and abs(curvature) < TIGHT_CURVE:
        run = max(leg_length, _LOOK_AHEAD * speed)
        way = body.velocity * (run / speed)
        ahead, is_a_tread = _ground_at(mover, way, 1.2 * run)
        ahead += 0.5 * curvature * run * run
        if abs(ahead) > _LEVEL and (not is_a_tread or _is_a_flight(mover, way, ahead)):
            # On stairs the capsule rides on the nosings, over the treads.
            grade = (ahead - _ground_at(mover, ZERO, 0.5 * run)[0]) / run
    left = decay(_GRADE_HALFLIFE, max(speed, 1.0) * seconds)
    grade += (playback.grade - grade) * left
    playback.grade = grade if abs(grade) > _NONE else 0.0


@routine
def usual_step(leg_length: float, speed: float) -> float:
    """Its length, for a source that does not say."""
    return _STEP * leg_length + _STEP_FOR_SPEED * speed


@routine
def quicken(
    playback: Playback, leg_length: float, step: float, speed: float, swerve: float, seconds: float
) -> None:
    """`step` is the length of one, and `swerve` the angle from the clip's way to the body's."""
    rise = abs(playback.grade) * step
    goal = max(rise / (_MOST_RISE * leg_length) - 1.0, 0.0)
    # A slow walker on steep stairs has the time to take them one by one.
    singly = min(rise / (_ONE_RISER * leg_length), _BRISK * step / max(speed, 1e-9)) - 1.0
    goal = max(goal, singly * smoothstep((abs(playback.grade) - _STEEP) / 0.1))
    goal += _SIDEWAYS * math.sin(swerve) ** 2 + _BACKWARD * max(-math.cos(swerve), 0.0)
    goal = min(goal, _MOST_CADENCE)
    cadence = goal + (playback.cadence - goal) * decay(_CADENCE_HALFLIFE, seconds)
    playback.cadence = cadence if cadence > _NONE else 0.0
