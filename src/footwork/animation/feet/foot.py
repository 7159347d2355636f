"""What posing keeps of one foot."""

from typing import NamedTuple

from footwork.animation.feet.step_plan import StepPlan
from footwork.animation.sampling import Footfall
from footwork.jit import Record, routine
from footwork.math import Vec3

STEP_TIME = 0.3
"""Of a step that the clip does not have, in s."""

FITTED_MARGIN = 0.08
"""In m. A foot's aim can wander this far before its tread is chosen again."""


class Foot(Record):
    """Places and normals are remembered ones."""

    known: bool
    locked: bool
    is_held: bool  # At `place` by a climb, from which it is taken over.
    place: Vec3  # Under the toe, at the height that stands for the ground.
    start: Vec3  # Of its swing.
    start_normal: Vec3
    plan: StepPlan
    stepping: float  # Seconds left of a step of its own.
    offset: Vec3  # Level, from the pose's toe.
    offset_rate: Vec3
    settled: Vec3  # The offset that the ground forced on a step of its own.
    slack: Vec3  # What a change of plan has moved its way by, fading.
    slack_rate: Vec3
    heading: Vec3  # As it was put down.
    twist: float  # Radians from the pose's heading.
    twist_rate: float
    is_strained: bool  # The leg will not reach it in the next pose.
    left_early: bool  # For that reason, before the clip lifts it.
    unchecked: float  # Seconds since the ground under it was felt.
    progress: float  # Through its swing, by time.
    aloft: float  # Seconds since it was last locked.
    stood: float  # The clip's seconds for which it has been locked,
    stance: float  # and for which it was, the last time.

    # For its sole.
    normal: Vec3
    arch: float
    nearness: float  # 1 while planted, and 0 well into a swing.
    contact: float  # The same, but quicker.
    raised: float  # Over where the clip drags it.
    spare: float  # Height: in a fall, over its foothold; after one, over the pose's, fading.
    spare_rate: float
    tiptoe: float
    shift: Vec3  # All that the toe was moved by.
    roll: Vec3  # The spin that laid its sole on level ground.
    placed: float  # From 0 in the air to 1 on foot, eased.
    slope: Vec3  # From up to the ground's normal.


class FootPose(NamedTuple):
    """What the pose has one foot do."""

    toe: Vec3
    heading: Vec3
    footfall: Footfall
    may_step: bool  # The other foot can bear the body meanwhile.


@routine
def is_planted(footfall: Footfall) -> bool:
    return footfall.planted >= -1e-9
