"""The arch of a swing: as low as clears every nosing, and slow where it must rise first."""

import math

from footwork.animation.baked import BakedLeg
from footwork.animation.feet.step_plan import Footstep, StepPlan, extent
from footwork.animation.feet.survey import GLANCING, GroundSurvey, add_hurdle
from footwork.animation.limbs import UP
from footwork.jit import routine
from footwork.math import Vec3

_OVER_A_NOSING = 0.015  # In m.
_TIPTOE = 0.6  # In radians, to step down a riser.
_ARCH_TO_SPARE, _LEAST_RAMP = 1.08, 1.2  # The second is its length, in arches.


@routine
def level_share(plan: StepPlan, share: float) -> float:
    """A foot that must rise first is slow to start forward; one that must sink arrives early."""
    if not 0.0 < share < 1.0:
        return share
    left = 1.0 - _slowed(share, plan.slow_start)
    return 1.0 - _slowed(left, plan.slow_end)


@routine
def _slowed(share: float, slowness: float) -> float:
    return share * share * (1.0 + slowness) / (share + slowness)


@routine
def arch_at(plan: StepPlan, share: float) -> float:
    if not (plan.arch > 0.0 and 0.0 < share < 1.0):
        return 0.0
    rising, sinking = min(share / plan.rising, 1.0), min((1.0 - share) / plan.sinking, 1.0)
    return plan.arch * rising * (2.0 - rising) * sinking * (2.0 - sinking)


@routine
def _slowness_for(risen: float, share: float) -> float:
    """So that the foot has gone only `share` of the way where it would have gone `risen`."""
    return min(max(risen * (risen - share), 0.0) / max(share - risen * risen, 1e-6), 1.0)


@routine
def fit_an_arch(
    plan: StepPlan, survey: GroundSurvey, start: float, rise: float, length: float
) -> None:
    """First its height, then its two ramps, and then the slowing that steep ones leave to do."""
    plan.rising = plan.sinking = 0.5
    for stage in range(3):
        steepest = min(_LEAST_RAMP * plan.arch / length, 0.5)
        for index in range(survey.hurdle_count):
            hurdle = survey.hurdles[index]
            share = hurdle.distance / length
            height = hurdle.height - start - rise * share
            if not (0.0 < share < 1.0 and height > 0.005):
                continue
            if stage == 0:
                plan.arch = max(plan.arch, _ARCH_TO_SPARE * height)
                continue
            needed = 1.0 - math.sqrt(1.0 - height / plan.arch)  # Of a ramp.
            if stage == 1:
                plan.rising = max(min(plan.rising, share / needed), steepest)
                plan.sinking = max(min(plan.sinking, (1.0 - share) / needed), steepest)
            else:
                plan.slow_start = max(plan.slow_start, _slowness_for(plan.rising * needed, share))
                plan.slow_end = max(plan.slow_end, _slowness_for(plan.sinking * needed, 1 - share))


@routine
def note_nosings(
    plan: StepPlan, survey: GroundSurvey, leg: BakedLeg, step: Footstep, way: Vec3
) -> None:
    """Going up, the sole's near end meets a nosing first. Going down, its far end leaves last."""
    along, length = way.across(UP).unit(), way.across(UP).length()
    for index in range(survey.edge_count):
        edge = survey.edges[index]
        if edge.distance < length and step.heading.dot(edge.normal) > 0.5:
            drop = min((edge.before - edge.after) / 0.15, 1.0)
            plan.tiptoe = max(plan.tiptoe, _TIPTOE * drop * (leg.toe != leg.limb.end))
    for index in range(survey.edge_count):
        edge = survey.edges[index]
        top = max(edge.before, edge.after) + _OVER_A_NOSING
        if edge.distance >= length or top == math.inf:
            break
        room = extent(leg, step.heading, -edge.normal) / max(abs(along.dot(edge.normal)), GLANCING)
        if edge.after > edge.before:
            add_hurdle(survey, max(edge.distance - room, 0.01), top)
        else:
            raised = leg.back * math.sin(plan.tiptoe)
            heel = edge.distance + room - leg.back * (1.0 - math.cos(plan.tiptoe))
            add_hurdle(survey, edge.distance + 0.2 * room, top)
            add_hurdle(survey, min(heel, length - 0.01), top - raised)
