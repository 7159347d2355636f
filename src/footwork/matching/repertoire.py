"""The state machine that each driver makes of some clips, a database or a learned model."""

import logging
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from footwork import checks
from footwork.animation import Clip, Skeleton, StateMachine, load_clips, machine_from, mannequin
from footwork.animation.baked import DRIVERS
from footwork.animation.locomotion import NoStrides, actions_of
from footwork.errors import InputError
from footwork.matching import (
    Database,
    LearnedMatcher,
    LearnedModel,
    Matcher,
    MotionGraph,
    storage,
    train,
)
from footwork.matching.base import MatchingSource
from footwork.matching.curating import account_of
from footwork.modes.settings import Settings
from footwork.rig.humanoid import lacking
from footwork.rig.loading import NO_ANIMATION

MATCHING_DRIVERS = ("matching", "graph", "learned")
ALL_DRIVERS = (*DRIVERS, *MATCHING_DRIVERS)

_MOST_HURRY = 2.4  # Twice the rate, with longer strides.
_QUICK_TRAINING = 3000  # Steps.


def fitted_to(settings: Settings, machine: StateMachine) -> Settings:
    """With a capsule of the model's height, and no faster than its strides can be made to go."""
    if machine.skeleton is mannequin().skeleton:
        return settings
    capsule, height = settings.capsule, round(min(max(machine.skeleton.height, 0.3), 20.0), 2)
    size = height / capsule.height
    strides = [] if driver_of(machine) else machine.states[-1]._space.clips
    fastest = max([0.0, *(_MOST_HURRY * clip.speed for clip in strides)]) or math.inf
    return settings.replace(
        capsule={"height": height, "radius": round(capsule.radius * size, 3)},
        crouch={"height": settings.crouch.height and settings.crouch.height * size},
        walk={"max_speed": round(min(settings.walk.max_speed, fastest), 2)},
    )


def is_baked(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def load_baked(path: Path) -> Database | LearnedModel:
    with storage.Archive.opened(path, storage.DATABASE, storage.MODEL) as archive:
        return (LearnedModel if archive.about["kind"] == storage.MODEL else Database)._from(archive)


def driver_of(machine: StateMachine) -> MatchingSource | None:
    motion = machine.states[-1].motion
    return motion if isinstance(motion, MatchingSource) else None


def settings_for(machine: StateMachine, top_speed: float | None = None) -> Settings:
    """Captured motion looks right only with a controller as gentle as its performer."""
    driver = driver_of(machine)
    settings = Settings("realistic" if driver else "smooth")
    speed = min(driver.top_speed, 5.0) if driver else top_speed
    return settings.replace(walk={"max_speed": speed}) if speed else settings


class Repertoire:
    """A model with no clips among the files is what the others are put on, unless `onto` is."""

    def __init__(
        self,
        paths: Iterable[Path],
        how: dict[str, Any],
        onto: Skeleton | None = None,
        hidden: Iterable[str] = (),
    ) -> None:
        baked = {path: load_baked(path) for path in paths if is_baked(path)}
        loaded = [clip for p in paths if not is_baked(p) for clip in load_clips(p, **how).values()]
        self.clips = [clip for clip in loaded if NO_ANIMATION not in clip.notes]
        models = [clip.skeleton for clip in loaded if NO_ANIMATION in clip.notes]
        self.onto = onto or next(iter(models), None)
        if hidden := tuple(hidden):
            shown = self.onto or next((each.skeleton for each in [*loaded, *baked.values()]), None)
            self.onto = (shown or mannequin().skeleton).without(*hidden)
        kinds = {type(each): each for each in baked.values()}
        if len(kinds) < len(baked) or (baked and self.clips):
            raise InputError("give clips, or else at most one database and one learned model")
        if len({each.skeleton.names for each in baked.values()}) > 1:
            raise InputError(f"{' and '.join(map(str, baked))}: mismatched skeletons")
        if self.onto and LearnedModel in kinds:
            raise InputError(
                "a learned model keeps its skeleton; bake --onto another, and train that"
            )
        if self.onto and (database := kinds.get(Database)):
            kinds[Database] = cast(Database, database).retarget(self.onto)
        self._baked: dict[type, Any] = kinds
        self._machines: dict[str, StateMachine] = {}

    @property
    def usual_driver(self) -> str:
        if LearnedModel in self._baked:
            return "learned"
        return "matching" if self._baked else "rate-warped"

    @property
    def drivers(self) -> tuple[str, ...]:
        """Those that need no training first."""
        if [*self._baked] == [LearnedModel]:
            return ("learned",)
        return ALL_DRIVERS if LearnedModel in self._baked else ALL_DRIVERS[:-1]

    @property
    def compared_drivers(self) -> tuple[str, ...]:
        """Those that the files are meant for."""
        return tuple(d for d in self.drivers if (d in MATCHING_DRIVERS) == bool(self._baked))

    def machine(self, driver: str) -> StateMachine:
        name: Any = checks.choice(driver, "driver", ALL_DRIVERS)
        if name not in (*self.drivers, "learned"):
            raise InputError(f"the driver {name!r} needs clips or a database, not a learned model")
        if name not in self._machines:
            is_blend = name in DRIVERS
            self._machines[name] = (
                self._blending.with_driver(name) if is_blend else self._driver(name).machine
            )
        return self._machines[name]

    def _driver(self, name: str) -> MatchingSource:
        if name != "learned":
            return (Matcher if name == "matching" else MotionGraph)(self._database)
        if LearnedModel in self._baked:
            return LearnedMatcher(self._baked[LearnedModel])
        logging.getLogger("footwork").warning(
            "footwork: training a quick model, which can take two minutes; "
            "`footwork train` makes a better one, to keep"
        )
        return LearnedMatcher(
            train(self._database, steps=_QUICK_TRAINING, held_out=0, device="cpu")
        )

    @cached_property
    def _database(self) -> Database:
        if Database in self._baked:
            return self._baked[Database]  # type: ignore[no-any-return]
        # An artist's file has all sorts of clips, and only its idle and strides are for walking.
        takes = [clip for clip in self.clips if clip.origin == "captured"]
        skeleton = self.onto or (self.clips[0].skeleton if self.clips else None)
        database = Database.bake(takes or self._blending.states[-1]._space.clips, onto=skeleton)
        for action, lines in account_of(database.findings).items():
            for line in lines:
                logging.getLogger("footwork").warning("footwork: %s: %s", action, line)
        return database

    @cached_property
    def _blending(self) -> StateMachine:
        """With the mannequin's poses for the modes that a humanoid has no clips for."""
        clips: Sequence[Clip] = self._baked[Database]._given_takes if self._baked else self.clips
        if not clips:
            return mannequin(self.onto)
        skeleton = self.onto or clips[0].skeleton
        try:
            return machine_from(clips, onto=skeleton)
        except NoStrides:
            if lacking(skeleton.humanoid) or not skeleton.skin or clips[0].origin == "captured":
                raise
            logging.getLogger("footwork").warning(
                "footwork: none of its clips walks or runs, so it has the mannequin's moves"
            )
            return StateMachine(mannequin(skeleton).states, actions_of(clips))
