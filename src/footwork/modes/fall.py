"""Falling, which includes the rise of a jump."""

from footwork.jit import Record, routine
from footwork.math import Vec3
from footwork.modes.mode import Mode
from footwork.movement.air import leap, move_through_air
from footwork.movement.body import NO_FLOOR
from footwork.movement.mover import LAND_EVENT, Mover, change_mode, emit
from footwork.movement.names import WALK
from footwork.movement.sections import Section, setting
from footwork.movement.steering import capped, count_slices, ground_stick, top_speed


class FallSettings(Section):
    """Moving in the air."""

    air_control: float = setting(
        0.6, "The share of `walk.acceleration` that the stick has in the air.", ge=0, le=100
    )
    air_braking: float = setting(
        0.0,
        "The share of `air_control` that also slows it to the speed that the stick asks for. "
        "0 keeps all momentum.",
        ge=0,
        le=100,
    )
    gravity_scale: float = setting(1.0, "Multiplies gravity.", ge=0, le=1000)
    max_speed: float = setting(55.0, "Fastest fall, in m/s; `inf` for no limit.", gt=0)


class FallState(Record):
    air_time: float
    air_jumps_used: int


class Fall(Mode):
    name = "fall"
    settings: FallSettings
    state: FallState

    def enter(self, mover: Mover) -> None:
        mover.body.floor = NO_FLOOR
        self.state.air_time, self.state.air_jumps_used = 0.0, 0

    def on_jump(self, mover: Mover) -> None:
        jump = mover.settings.jump
        if jump.speed == 0.0:
            return
        if mover.body.walked_off and self.state.air_time < jump.coyote_time - 1e-9:
            leap(mover, jump.speed)
        elif self.state.air_jumps_used < jump.air_jumps:
            self.state.air_jumps_used += 1
            leap(mover, jump.speed)

    def physics(self, mover: Mover, seconds: float) -> None:
        body, up = mover.body, mover.body.up
        self.state.air_time += seconds
        _cut_jump_short(mover)
        pull = body.gravity * self.settings.gravity_scale
        pull += body.force / mover.settings.capsule.mass
        slices = count_slices(seconds)
        for slices_left in range(slices - 1, -1, -1):
            time = seconds / slices
            before = _limited(_steered(mover, self.settings, time), up, self.settings.max_speed)
            after = _limited(before + pull * time, up, self.settings.max_speed)
            body.velocity = after
            # The mean of the two velocities makes the arc exact at any tick rate.
            unused = move_through_air(mover, (before + after) * (0.5 * time))
            if body.floor.found:
                speed = -(body.velocity - (after - before) * unused).dot(up)
                emit(mover, LAND_EVENT, max(speed, 0.0), body.floor.face, body.floor.triangle)
                change_mode(mover, WALK, (slices_left + unused) * time)
                return


@routine
def _cut_jump_short(mover: Mover) -> None:
    body = mover.body
    rising = body.velocity.dot(body.up)
    if body.jumping and rising > 0.0 and not body.jump_held:
        body.velocity -= body.up * (rising * (1.0 - mover.settings.jump.release_factor))
    body.jumping = body.jumping and rising > 0.0 and body.jump_held


@routine
def _limited(velocity: Vec3, up: Vec3, fastest_fall: float) -> Vec3:
    return velocity + up * max(-velocity.dot(up) - fastest_fall, 0.0)


@routine
def _steered(mover: Mover, settings: FallSettings, seconds: float) -> Vec3:
    body, up = mover.body, mover.body.up
    stick, drift = ground_stick(body), body.velocity.across(up)
    goal = stick * top_speed(mover)
    budget = mover.settings.walk.acceleration * settings.air_control * seconds
    # The stick turns and adds speed. Only braking takes away momentum that it does not oppose.
    momentum = drift
    if stick.dot(stick) > 0.0:
        momentum = stick.unit() * max(drift.dot(stick.unit()), goal.length())
    change = capped(momentum - drift, budget * stick.length())
    change += capped(goal - momentum, budget * settings.air_braking)

    # Steering into a face that is too steep to stand on must not become a way to cling to it.
    downhill = body.previous_wall.across(up).unit()
    if body.previous_wall.dot(up) > 0.01 and drift.dot(downhill) > 0.0:
        change -= downhill * min(change.dot(downhill), 0.0)
    return body.velocity + change
