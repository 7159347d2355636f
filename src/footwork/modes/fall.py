"""Falling, which includes the rise of a jump."""

from footwork.math import Vec3
from footwork.modes import (
    Mode,
    ModeSettings,
    Mover,
    Record,
    capped,
    change_mode,
    count_slices,
    gravity,
    ground_stick,
    leap,
    leave_floor,
    routine,
    setting,
    slide,
    surface_of,
    top_speed,
)

_MOST_AGAINST_A_THROW = 30.0  # In m/s².
_ROUNDING = 1e-9  # A slide along a face leaves no more than rounding away from it, in m/s.


class FallSettings(ModeSettings):
    """Moving in the air."""

    air_control: float = setting(
        0.6, "The share of `walk.acceleration` that the stick has in the air.", ge=0, le=100
    )
    air_braking: float = setting(
        0.0,
        "The share of `air_control` that also slows it to the speed that the stick asks for. "
        "0 keeps all momentum, and so does a launch.",
        ge=0,
        le=100,
    )
    max_speed: float = setting(55.0, "Fastest fall, in m/s; `inf` for no limit.", gt=0)


class FallState(Record):
    air_time: float
    air_jumps_used: int
    thrown: bool  # By a launch or an impulse, which braking leaves alone until it lands.


class Fall(Mode):
    name = "fall"
    compiled = drifts = True
    settings: FallSettings
    state: FallState

    def enter(self, mover: Mover) -> None:
        leave_floor(mover.body)
        mover.body.fell_from = mover.body.position
        self.state.air_time, self.state.air_jumps_used = 0.0, 0
        self.state.thrown = False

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
        self.state.thrown |= body.thrown
        _cut_jump_short(mover)
        pull = gravity(mover) + body.force / mover.settings.capsule.mass
        slices = count_slices(seconds)
        for slices_left in range(slices - 1, -1, -1):
            time = seconds / slices
            before = _limited(
                _steered(mover, self.settings, self.state.thrown, time), up, self.settings.max_speed
            )
            after = _limited(before + pull * time, up, self.settings.max_speed)
            body.velocity = before
            unused = slide(mover, time, (after - before) / time, True)
            if body.floor.found:
                _land(mover, (after - before) * (unused / time), unused + slices_left * time)
                return

    def debug_vectors(self, mover: Mover) -> dict[str, Vec3]:
        return {"gravity": gravity(mover)}


@routine
def _land(mover: Mover, unused_gain: Vec3, seconds_left: float) -> None:
    is_slide = surface_of(mover, mover.body.floor.triangle).slide
    if is_slide and change_mode(mover, "slope_slide", "landed", seconds_left):
        mover.body.velocity -= unused_gain
    else:
        change_mode(mover, "walk", "landed", seconds_left)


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
def _steered(mover: Mover, settings: FallSettings, is_thrown: bool, seconds: float) -> Vec3:
    body, up = mover.body, mover.body.up
    stick, drift = ground_stick(body), body.velocity.across(up)
    goal = stick * top_speed(mover)
    budget = mover.settings.walk.acceleration * settings.air_control * seconds
    # The stick turns and adds speed. Only braking takes away momentum that it does not oppose.
    momentum = drift
    if stick.dot(stick) > 0.0:
        momentum = stick.unit() * max(drift.dot(stick.unit()), goal.length())
    if is_thrown:
        # The stick may bend a throw, but not cancel it, however strong air control is.
        wanted = max(goal.length() - drift.dot(stick.unit()), 0.0)
        budget = min(budget, _MOST_AGAINST_A_THROW * seconds) if drift.dot(stick) < 0.0 else budget
        added = stick.unit() * min(wanted, budget * stick.length())
        change = capped(drift + added, max(drift.length(), goal.length())) - drift
    else:
        change = capped(momentum - drift, budget * stick.length())
        change += capped(goal - momentum, budget * settings.air_braking)

    # Steering into a face that is too steep to stand on must not become a way to cling to it.
    downhill = body.previous_wall.across(up).unit()
    if body.previous_wall.dot(up) > 0.01 and drift.dot(downhill) > _ROUNDING:
        change -= downhill * min(change.dot(downhill), 0.0)
    return body.velocity + change
