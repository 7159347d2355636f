"""Finds where a take goes from one steady velocity to another, as one push of a stick would."""

import itertools
import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.signal import find_peaks

from footwork.fitting.takes import RATE, Planar, PlanarTake, smoothed
from footwork.math.rotations import Floats

ManoeuvreKind = Literal["start", "stop", "turn", "speed-up", "slow-down"]

# In s.
_SWAY = 0.25  # Smoothing that leaves little of the hips' sway.
_STEP, _STRIDES = 0.3, 2.0  # The least and the most that a steady velocity is measured over.
_MARGIN = 0.5  # Of steady motion, kept on either side.
# In m, m/s and m/s².
_STEP_LENGTH = 0.6
_STANDING, _SLOWEST = 0.3, 0.6
_LEAST_ACCELERATION = 0.45
# Shares.
_QUIET = 0.15  # Of a burst's peak acceleration: below it, the burst is over.
_LULL = 0.35  # Of the lesser of two peaks: below it, they are two bursts.
_UNDER_WAY = 0.6  # Of the peak: above it, a velocity is not steady.
_LEAST_CHANGE = 0.3  # Of the speed.
_SAME_SPEED = 0.05
_LONGEST_DETOUR = 1.7  # The velocity's path over the straight line; a half circle is 1.57.
_UNEVEN = 0.2  # Of a leg.

_LEAST_TURN, _ASKEW = math.radians(30), math.radians(40)


class Manoeuvre(NamedTuple):
    take: str
    start: float  # In s, from the start of the mended take.
    before: complex  # Steady velocities; standing is exactly 0.
    after: complex
    velocity: Planar  # As captured.
    facing: Floats  # From the steady facing before it, in radians.
    facing_change: float

    @property
    def end(self) -> float:
        return self.start + len(self.velocity) / RATE

    @property
    def speed(self) -> float:
        return max(abs(self.before), abs(self.after))

    @property
    def angle(self) -> float:
        """Between the two velocities, in radians; 0 if either is standing."""
        return float(np.angle(self.after / self.before)) if self.before and self.after else 0.0

    @property
    def turns_the_body(self) -> bool:
        return self.kind == "turn" and abs(self.facing_change) >= _LEAST_TURN

    @property
    def kind(self) -> ManoeuvreKind:
        if not (self.before and self.after):
            return "stop" if self.before else "start"
        if abs(self.angle) >= _LEAST_TURN:
            return "turn"
        return "speed-up" if abs(self.after) > abs(self.before) else "slow-down"


class LeftOut(NamedTuple):
    take: str
    start: float
    end: float
    reason: str


class _Burst(NamedTuple):
    """Of acceleration: its samples, and those of the calm on either side."""

    before: slice
    during: slice
    after: slice


def find_manoeuvres(take: PlanarTake) -> tuple[list[Manoeuvre], list[LeftOut]]:
    found, left_out = [], []
    for burst in _bursts(take.velocity):
        margin = round(_MARGIN * RATE)
        window = slice(
            max(burst.during.start - margin, burst.before.start),
            min(burst.during.stop + margin, burst.after.stop),
        )
        manoeuvre = _measured(take, burst, window)
        change = abs(manoeuvre.after - manoeuvre.before)
        if manoeuvre.speed < _SLOWEST or change < _LEAST_CHANGE * manoeuvre.speed:
            continue
        if reason := _objection(take, burst, window, manoeuvre):
            left_out.append(LeftOut(take.name, manoeuvre.start, manoeuvre.end, reason))
        else:
            found.append(manoeuvre)
    return found, left_out


def _bursts(velocity: Planar) -> list[_Burst]:
    effort = np.abs(np.gradient(smoothed(velocity, _SWAY))) * RATE
    groups: list[list[int]] = []
    for peak in find_peaks(effort, height=_LEAST_ACCELERATION)[0].tolist():
        last = groups[-1][-1] if groups else peak
        if groups and effort[last:peak].min() > _LULL * min(effort[last], effort[peak]):
            groups[-1].append(peak)
        else:
            groups.append([peak])
    lulls = [a[-1] + int(effort[a[-1] : b[0]].argmin()) for a, b in itertools.pairwise(groups)]
    spans = []
    for peaks, low, high in zip(groups, [0, *lulls], [*lulls, len(effort)], strict=False):
        quiet = low + np.flatnonzero(effort[low:high] < _QUIET * effort[peaks].max())
        first = quiet[quiet < peaks[0]].max(initial=low)
        spans.append(slice(int(first), int(quiet[quiet > peaks[-1]].min(initial=high))))

    stops = [0, *(span.stop for span in spans)]
    starts = [*(span.start for span in spans), len(effort)]
    calms = [_at_least_a_step(*ends, len(effort)) for ends in zip(stops, starts, strict=True)]
    most = round(_STRIDES * RATE)
    return [
        _Burst(
            slice(max(before.start, before.stop - most), before.stop),
            span,
            slice(after.start, min(after.stop, after.start + most)),
        )
        for before, span, after in zip(calms, spans, calms[1:], strict=False)
    ]


def _at_least_a_step(start: int, stop: int, count: int) -> slice:
    size = max(stop - start, round(_STEP * RATE))
    first = min(max((start + stop - size) // 2, 0), count - size)
    return slice(first, first + size)


def _steady(velocity: Planar) -> complex:
    """The ends count least: they hold a manoeuvre's tail, and parts of strides."""
    middle = complex(np.average(velocity, weights=np.hanning(len(velocity) + 2)[1:-1]))
    return middle if abs(middle) > _STANDING else 0j


def _measured(take: PlanarTake, burst: _Burst, window: slice) -> Manoeuvre:
    before, after = _steady(take.velocity[burst.before]), _steady(take.velocity[burst.after])
    # The model brakes for the least drop in speed, so noise must not look like one.
    if before and abs(abs(after / before) - 1) < _SAME_SPEED:
        speed = (abs(before) + abs(after)) / 2
        before, after = before * speed / abs(before), after * speed / abs(after)
    first, last = (float(np.median(take.facing[calm])) for calm in (burst.before, burst.after))
    return Manoeuvre(
        take.name,
        window.start / RATE,
        before,
        after,
        take.velocity[window],
        take.facing[window] - first,
        last - first,
    )


def _objection(take: PlanarTake, burst: _Burst, window: slice, manoeuvre: Manoeuvre) -> str | None:
    """Why Smooth Walking should not be asked to reproduce it."""
    if take.jumping[window].any():
        return "a jump"
    if take.crouched[window].any():
        return "a crouch"
    if np.ptp(take.floor[window]) > _UNEVEN:
        return "uneven ground"
    ends = [(burst.before, manoeuvre.before), (burst.after, manoeuvre.after)]
    moving = [(calm, velocity) for calm, velocity in ends if velocity]
    for calm, velocity in moving:
        askew = abs(np.angle(velocity * np.exp(-1j * np.median(take.facing[calm]))))
        if askew > _ASKEW:
            return "going backward" if askew > math.pi - _ASKEW else "going sideways"

    if np.abs(smoothed(manoeuvre.velocity)).sum() / RATE < _STEP_LENGTH:
        return "less than a step"
    course = smoothed(manoeuvre.velocity, _SWAY)
    peak = np.abs(np.diff(course)).max()
    if not all(_is_held(take, calm, abs(velocity), peak) for calm, velocity in moving):
        return "no steady speed before or after"
    if np.abs(np.diff(course)).sum() > _LONGEST_DETOUR * abs(manoeuvre.after - manoeuvre.before):
        return "several changes in one"
    return None


def _is_held(take: PlanarTake, calm: slice, speed: float, peak_change: float) -> bool:
    """Not a shuffle, not where the take cuts a manoeuvre, and not the top of a single lunge."""
    course, middle = smoothed(take.velocity), (calm.start + calm.stop) // 2
    change = abs(course[calm][-1] - course[calm][0]) / (len(course[calm]) - 1)
    if speed < _SLOWEST or change > _UNDER_WAY * peak_change:
        return False
    reach = round(_MARGIN * RATE)
    if not reach <= middle < len(course) - reach:
        return True
    return bool(np.abs(course[[middle - reach, middle + reach]]).max() > 0.5 * speed)
