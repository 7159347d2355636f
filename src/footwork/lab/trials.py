"""Makes the animated runs of the Root motion tab. `trial_view.py` draws them."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from footwork.matching.repertoire import Repertoire
from footwork.modes.settings import Settings
from footwork.trials.comparing import Trial
from footwork.trials.course import Ground, course_level
from footwork.trials.performance import Performance

LEADERS: dict[str, str] = {
    "in-place": "Gameplay leads. The clip plays at its own rate.",
    "rate-warped": "Gameplay leads. The clip's rate and stride fit the real speed.",
    "root-motion": "The clip leads, and carries the capsule.",
    "hinted": "Gameplay leads, gone part of the way over to the clip's speed.",
    "unextracted": "Travel is left in the pose, so the mesh drifts off and snaps back.",
    "matching": "The captured frame that best fits the pose and the predicted path plays.",
    "graph": "Takes are joined where they look alike, and the best way through them plays.",
    "learned": "Matching, with small networks in place of the frames and the search.",
}

_course_level = cache(course_level)  # The stage draws each `Level` once.


def can_place_feet(driver: str) -> bool:
    return driver != "unextracted"


class Setup(NamedTuple):
    ground: Ground
    driver: str
    foot_placement: bool
    stride_warping: bool
    settings: Settings | None
    """With `None` the stick is the velocity, so any miss of the flag is the driver's."""

    def with_drivers(self, drivers: tuple[str, ...]) -> list["Setup"]:
        return [
            self._replace(driver=driver, foot_placement=placed)
            for placed in (False, True)
            for driver in drivers
            if can_place_feet(driver) or not placed
        ]


@dataclass(frozen=True)
class TrialResult:
    run: Performance
    figures: dict[str, Any]
    """Those of `footwork animate`."""
    flag: float


@lru_cache(maxsize=8)
def make_trial(repertoire: Repertoire, setup: Setup) -> TrialResult:
    machine = repertoire.machine(setup.driver)
    flag = Trial(machine).course.flag
    trial = Trial(machine, level=_course_level(setup.ground, flag), settings=setup.settings)
    return TrialResult(*trial.run(setup.driver, setup.foot_placement, setup.stride_warping), flag)
