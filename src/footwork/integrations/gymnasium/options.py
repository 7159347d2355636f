"""The environments' keyword arguments: their defaults, their meaning and their checks."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks, files
from footwork.errors import InputError, unknown_name
from footwork.integrations.gymnasium.agents import Agents, Mechanics
from footwork.integrations.gymnasium.layouts import Layouts, lay_out
from footwork.integrations.gymnasium.obstacle_yard import obstacle_yard
from footwork.integrations.gymnasium.point_nav import Demands, PointNav
from footwork.integrations.gymnasium.scouting import Scouted, ScoutOrders
from footwork.integrations.gymnasium.senses import Fan, camera_fan
from footwork.integrations.gymnasium.state import State, default_observation
from footwork.integrations.gymnasium.task import Task
from footwork.level.gravity import Gravity
from footwork.level.level import Level
from footwork.math import Vec3, VectorLike
from footwork.math.rotations import UP_OF
from footwork.modes.mode import Mode
from footwork.modes.presets import PRESETS
from footwork.modes.settings import Settings

RENDER_MODES = ["rgb_array"]

_MOST_SCOUTED_STEPS = 20_000_000
_MOST_RAYS = 100_000
_MOST_EPISODES, _MOST_LAYOUTS = 1_000_000, 1024
_BETWEEN_LEVELS = 30.0  # In m.
_EYES = 0.9  # As a share of the height.
_OVER_A_STEP = 0.1  # Metres by which rays clear what can be stepped on.


@dataclass(frozen=True, kw_only=True)
class Options:
    """docs/topics/learning.md describes each."""

    are_solid: ClassVar[bool] = False

    level: Any = None
    settings: Settings | Mapping[str, Any] | files.PathLike | None = None
    gravity: VectorLike | Gravity | None = None
    tick_rate: float = 60
    modes: Sequence[type[Mode]] = ()
    threads: int | None = None
    ticks_per_step: int = 4
    buttons: Sequence[str] = ("jump", "crouch")
    rays: int | ArrayLike = 16
    ray_length: float = 10.0
    ray_height: float | None = None
    camera: tuple[int, int] | None = None
    field_of_view: float = 90.0
    actions: str = "continuous"
    goal_radius: float = 0.5
    min_goal_distance: float = 3.0
    task: type[Task] | None = None
    reward: Callable[[State], ArrayLike] | None = None
    observation: Callable[[State], Any] = default_observation
    observation_space: gymnasium.Space[Any] | None = None
    render_mode: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        known = [field.name for field in dataclasses.fields(cls)]
        for name in given.keys() - known:
            raise InputError(unknown_name("argument", name, known))
        return cls(**given)

    def __post_init__(self) -> None:
        checks.known(self.actions, "kind of actions", ("continuous", "discrete"))
        if not (self.task is None or (isinstance(self.task, type) and issubclass(self.task, Task))):
            raise InputError(f"task must be a subclass of Task, not {self.task!r}")
        for name in ("observation", *["reward"] * (self.reward is not None)):
            if not callable(getattr(self, name)):
                raise InputError(f"{name} must be a function of a State")
        if self.observation_space is not None:
            checks.instance(self.observation_space, "observation_space", gymnasium.Space)
        elif self.observation is not type(self).observation:
            raise InputError("an observation of your own needs its observation_space")
        if self.render_mode not in (None, *RENDER_MODES):
            raise InputError(unknown_name("render_mode", self.render_mode, RENDER_MODES))
        least = checks.number(self.min_goal_distance, "min_goal_distance", 0)
        if checks.positive(self.goal_radius, "goal_radius") > least > 0:
            raise InputError(
                "with goal_radius over min_goal_distance, some would start at the goal"
            )
        if self.threads is not None:
            checks.count(self.threads, "threads", 1, 1024)

    def mechanics(self) -> Mechanics:
        level, gravity = self._level(), self.gravity
        if not isinstance(gravity, Gravity):
            gravity = UP_OF[level.up] * -9.81 if gravity is None else gravity
            gravity = checks.vector(gravity, "gravity")
        settings = self._settings()
        if self.are_solid:
            settings = settings.replace(capsule={"solid": True})
        elif settings.capsule.solid:
            raise InputError(
                "capsule.solid must be false, since each agent is alone in its episode; "
                'pass settings.replace(capsule={"solid": False})'
            )
        return Mechanics(
            level,
            settings,
            gravity,
            checks.positive(self.tick_rate, "tick_rate"),
            _distinct(self.modes, "modes"),
            checks.count(self.ticks_per_step, "ticks_per_step", 1, 10_000),
            _distinct(self.buttons, "buttons"),
        )

    def new_task(self, agents: Agents) -> Task:
        raise NotImplementedError

    def episodes_for(self, task: Task, numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """The random numbers that a task is given, from those that the agents drew."""
        return numbers

    def fan(self, settings: Settings) -> Fan:
        if isinstance(self.rays, int | np.integer):
            count = checks.count(int(self.rays), "rays", 0, _MOST_RAYS)
            yaws, pitches = np.linspace(0, 2 * np.pi, count, endpoint=False), np.zeros(count)
        else:
            yaws, pitches = np.radians(checks.floats(self.rays, "rays", None, 2)).T
        ways = [np.sin(yaws) * np.cos(pitches), np.cos(yaws) * np.cos(pitches), np.sin(pitches)]
        height = self.ray_height
        if height is None:
            height = min(settings.walk.step_height + _OVER_A_STEP, settings.capsule.height / 2)
        length = checks.positive(self.ray_length, "ray_length")
        return Fan(np.column_stack(ways) * length, checks.positive(height, "ray_height"))

    def image_size(self) -> tuple[int, int]:
        sides = [0, 0] if self.camera is None else checks.items(self.camera, "camera")
        if len(sides) != 2:
            raise InputError("camera must be (height, width), in pixels")
        height, width = (
            checks.count(side, "each side of camera", self.camera is not None, 512)
            for side in sides
        )
        return height, width

    def image(self, settings: Settings) -> Fan:
        degrees = checks.number(self.field_of_view, "field_of_view", 1, 170)
        return camera_fan(
            self.image_size(), degrees, self.ray_length, _EYES * settings.capsule.height
        )

    def _level(self) -> Level:
        return _loaded(self.level)

    def _settings(self) -> Settings:
        if self.settings is None or isinstance(self.settings, Mapping):
            return Settings.from_dict(self.settings or {})
        if isinstance(self.settings, str) and self.settings in PRESETS:
            return Settings(self.settings)
        return (
            self.settings if isinstance(self.settings, Settings) else Settings.load(self.settings)
        )


@dataclass(frozen=True, kw_only=True)
class NavigateOptions(Options):
    starts: ArrayLike | None = None
    scouts: int = 512
    scout_steps: int = 200
    scout_seed: int = 0

    def new_task(self, agents: Agents) -> Task:
        return Scouted(agents, self._orders(), self.threads)

    def _orders(self) -> ScoutOrders:
        scouts, starts = checks.count(self.scouts, "scouts", 1, _MOST_SCOUTED_STEPS), None
        if self.starts is not None:
            starts = tuple(map(Vec3._make, checks.floats(self.starts, "starts", None, 3).tolist()))
            checks.count(len(starts), "the number of starts, with so many scouts,", 1, scouts)
        return ScoutOrders(
            starts,
            scouts,
            checks.count(self.scout_steps, "scout_steps", 1, _MOST_SCOUTED_STEPS // scouts),
            checks.count(self.scout_seed, "scout_seed", 0, 2**63),
            checks.number(self.min_goal_distance, "min_goal_distance", 0),
        )


@dataclass(frozen=True, kw_only=True)
class PointNavOptions(Options):
    buttons: Sequence[str] = ()
    min_goal_distance: float = 1.0
    max_goal_distance: float = 30.0
    min_detour: float = 1.1
    episodes: int = 8192
    episode_seed: int = 0
    obstacles: int = 0
    layouts: int = 16

    def new_task(self, agents: Agents) -> Task:
        demands = Demands(
            checks.count(self.episodes, "episodes", 1, _MOST_EPISODES),
            self.episode_seed,
            self.min_goal_distance,
            checks.unbounded(self.max_goal_distance, "max_goal_distance"),
            checks.number(self.min_detour, "min_detour", 0),
        )
        return PointNav(agents.world, agents.mechanics.settings, self._layouts, demands)

    @cached_property
    def _layouts(self) -> Layouts:
        given = self.level if isinstance(self.level, list | tuple) else [self.level]
        obstacles = checks.count(self.obstacles, "obstacles", 0, 10_000)
        copies = checks.count(self.layouts, "layouts", 1, _MOST_LAYOUTS) if obstacles else 1
        checks.count(len(given) * copies, "the number of levels times layouts", 1, _MOST_LAYOUTS)
        gap = 2 * checks.positive(self.ray_length, "ray_length") + _BETWEEN_LEVELS
        seed = checks.count(self.episode_seed, "episode_seed", 0, 2**63)
        return lay_out([*map(_loaded, given)], obstacles, copies, gap, seed)

    def _level(self) -> Level:
        return self._layouts.whole


def _loaded(level: Any) -> Level:
    if level is None:
        return obstacle_yard()
    return level if isinstance(level, Level) else Level.load(level)


def _distinct(values: Sequence[Any], name: str) -> tuple[Any, ...]:
    is_flat = isinstance(values, list | tuple) and all(isinstance(v, str | type) for v in values)
    if not is_flat or len(set(values)) < len(values):
        raise InputError(f"{name} must be a list without repeats, not {values!r}")
    return tuple(values)
