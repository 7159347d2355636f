"""The episodes of any number of agents. Both kinds of environment are thin faces on this."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import Space, spaces
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.errors import InputError, unknown_name
from footwork.integrations.gymnasium.actions import ActionSet
from footwork.integrations.gymnasium.agents import Agents
from footwork.integrations.gymnasium.batches import conformed
from footwork.integrations.gymnasium.options import Options
from footwork.integrations.gymnasium.point_nav import PointNav
from footwork.integrations.gymnasium.scouting import Scouted
from footwork.integrations.gymnasium.senses import Senses
from footwork.integrations.gymnasium.state import State, lengths, with_images
from footwork.integrations.gymnasium.streams import Seed, Streams
from footwork.integrations.gymnasium.task import Placing
from footwork.math.portable import dot, transformed
from footwork.math.rotations import Floats
from footwork.world.commands import level_directions
from footwork.world.crowd import Mask

if TYPE_CHECKING:
    from footwork.integrations.gymnasium.rendering import Renderer

PLACINGS = ("start", "facing", "goal")


class Episodes:
    """Arrays that reach a `State` are replaced and never written to, as users keep them."""

    def __init__(self, count: int, options: Options) -> None:
        mechanics = options.mechanics()
        self._options, self._count = options, count
        self._fan, self._image = options.fan(mechanics.settings), options.image(mechanics.settings)
        self.agents = agents = Agents(mechanics, count, options.threads)
        own = options.task
        self.task = own(agents.world, mechanics.settings) if own else options.new_task(agents)
        self._senses, self._streams = Senses(agents), Streams(count)
        self._numbers, self._steps = np.zeros(count, np.uint64), np.zeros(count, np.int64)
        self._are_given = np.zeros(count, bool)
        self._goals = np.zeros((count, 3))
        self._state: State | None = None
        self._renderer: Renderer | None = None

        self.steps_a_second = mechanics.tick_rate / mechanics.ticks_per_step
        self.actions = ActionSet(len(mechanics.buttons), options.actions == "discrete")
        self.observation_space = (
            self._usual_space() if options.observation_space is None else options.observation_space
        )

    def _usual_space(self) -> Space[Any]:
        unplaced, size = self._sensed(np.ones(self._count, bool), None), self._options.image_size()
        vector = spaces.Box(-1, 1, self._options.observation(unplaced).shape[1:], np.float32)
        if not self._options.camera:
            return vector
        objects = spaces.Box(0, len(self._senses.names) - 1, size, np.int32)
        return spaces.Dict(state=vector, depth=spaces.Box(0, 1, size, np.float32), objects=objects)

    @property
    def state(self) -> State:
        if self._state is None:
            raise InputError("call reset() first")
        return self._state

    def reset(
        self, chosen: Mask, seed: Seed, random: np.random.Generator, placings: Mapping[str, Any]
    ) -> None:
        if self._state is None and not chosen.all():
            raise InputError("the first reset() must be of all environments")
        given = self._checked(placings, chosen)
        self._streams.seed(seed, chosen, random)
        self._begin(chosen, given)
        self._state = self._sensed(chosen, self._state)

    def step(self, actions: Floats, restarting: Mask | None = None) -> None:
        """Rows that are `restarting` begin a new episode instead."""
        before = self.state
        self.agents.act(actions, before.axes)
        self._steps = self._steps + 1
        if restarting is not None and restarting.any():
            self._begin(restarting, {})
        self._state = self._sensed(np.ones(self._count, bool), before, has_moved=True)

    def restart(self, chosen: Mask) -> None:
        self._begin(chosen, {})
        self._state = self._sensed(chosen, self._state)

    def observations(self) -> Any:
        options = self._options
        given = options.observation(self.state)
        if options.camera and options.observation_space is None:
            given = with_images(self.state, given)
        return conformed(given, self.observation_space, self._count)

    def rewards(self) -> Floats:
        given = (self._options.reward or self.task.reward)(self.state)
        is_flags = isinstance(given, np.ndarray) and given.dtype == bool
        return checks.floats(
            np.multiply(given, 1.0) if is_flags else given, "the reward", self._count
        ).copy()

    def terminated(self) -> Mask:
        return checks.mask(self.task.terminated(self.state), "terminated", self._count).copy()

    def infos(self) -> dict[str, NDArray[Any]]:
        return {name: np.array(column) for name, column in self.task.info(self.state).items()}

    def solution(self, row: int) -> NDArray[np.float32]:
        row = checks.count(row, "row", 0, len(self.state.goals) - 1)
        if self._are_given[row] or not isinstance(self.task, Scouted):
            raise InputError(
                "no scout has tried a task of your own, or an episode given to reset()"
            )
        if self.actions.are_discrete:
            raise InputError("a scout's actions are continuous, so there is no discrete solution")
        return self.task.solution(int(self._numbers[row]))

    def expert(self) -> NDArray[Any]:
        if not isinstance(self.task, PointNav):
            raise InputError("there is no expert for a task of your own")
        state = self.state
        sticks = self.task.coach.sticks(self.agents.crowd, state.goals, state.steps == 0)
        return self.actions.nearest_to(transformed(state.axes[:, :2], sticks), state.velocities)

    def frames(self) -> tuple[Any, ...] | None:
        return tuple(map(self.frame, range(self._count))) if self._options.render_mode else None

    def frame(self, row: int) -> NDArray[np.uint8] | None:
        if self._options.render_mode is None:
            return None
        if self._renderer is None:
            # matplotlib is slow to import.
            from footwork.integrations.gymnasium.rendering import Renderer

            self._renderer = Renderer(self.agents.world, *self._fan)
        task, state = self.task, self.state
        view = task.layouts.box_at(state.goals[row]) if isinstance(task, PointNav) else None
        return self._renderer.frame(state, row, view, self._options.are_solid)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_renderer": None}

    def _checked(self, placings: Mapping[str, ArrayLike], chosen: Mask) -> dict[str, Floats]:
        for name in placings.keys() - PLACINGS:
            raise InputError(unknown_name("reset option", name, PLACINGS))
        given = {name: checks.vectors(rows, name, self._count) for name, rows in placings.items()}
        if given and not {"start", "goal"} <= given.keys():
            raise InputError("reset() takes a start and a goal together, or neither")
        if "facing" in given:
            ups = self.agents.ups_at(given["start"][chosen])
            level_directions(given["facing"][chosen], ups, "facing")
        return given

    def _begin(self, chosen: Mask, given: dict[str, Floats]) -> None:
        numbers = self._options.episodes_for(self.task, self._streams.draw(chosen))
        drawn = checks.instance(self.task.reset(numbers), "the result of reset", Placing)
        starts, goals, facings = rows = np.zeros((3, self._count, 3))
        for name, column, values in zip(Placing._fields, rows, drawn, strict=True):
            column[chosen] = checks.vectors(values, name, len(numbers))
        self._goals = np.where(chosen[:, None], given.get("goal", goals), self._goals)
        self._numbers[chosen], self._are_given[chosen] = numbers, bool(given)
        self._steps = np.where(chosen, 0, self._steps)
        self.agents.restart(chosen, given.get("start", starts), given.get("facing", facings))

    def _sensed(self, changed: Mask, kept: State | None, has_moved: bool = False) -> State:
        """Rows that have not `changed` are as in `kept`, the state before."""
        agents, crowd, rows = self.agents, self.agents.crowd, np.flatnonzero(changed)
        positions, axes, has_stepped = crowd.positions, agents.own_axes(), self._steps > 0

        def merged(name: str, values: NDArray[Any]) -> NDArray[Any]:
            if kept is None or len(rows) == self._count:
                return values
            whole: NDArray[Any] = getattr(kept, name).copy()
            whole[rows] = values
            return whole

        def carried(name: str, at_first: Any) -> Any:
            """From the state before, for those whose episode goes on."""
            if kept is None:
                return at_first
            return np.where(has_stepped, getattr(kept, name).T, np.transpose(at_first)).T

        rays, seen = self._senses.look(self._fan, rows)
        shape = len(rows), *self._options.image_size()
        depth, objects = (each.reshape(shape) for each in self._senses.look(self._image, rows))
        remaining = np.asarray(self.task.distances(positions[rows], self._goals[rows]), float)
        remaining = merged("remaining", remaining)
        # In the air, or with no way, it counts as where it last had one.
        straight = lengths(self._goals - positions)
        remaining = np.where(np.isfinite(remaining), remaining, carried("remaining", straight))
        previous = carried("positions" if has_moved else "previous_positions", positions)
        nearest = _nearest_pass(previous, positions, self._goals)
        # A goal may be within the radius, and yet behind a thin wall.
        radius = self._options.goal_radius
        is_this_side = remaining <= 2 * radius + lengths(positions - previous)
        return State(
            positions=positions,
            previous_positions=previous,
            velocities=crowd.velocities,
            axes=axes,
            goals=self._goals,
            rays=merged("rays", rays),
            modes=agents.modes(),
            mode_names=agents.mode_names,
            grounded=crowd.grounded,
            held=agents.held,
            steps=self._steps,
            reached=has_stepped & (nearest <= radius) & is_this_side,
            fell=has_stepped & agents.have_fallen(positions, axes[:, 2]),
            remaining=remaining,
            previous_remaining=carried(
                "remaining" if has_moved else "previous_remaining", remaining
            ),
            shortest=carried("shortest", remaining),
            walked=carried("walked", 0 * remaining) + has_moved * lengths(positions - previous),
            seen=merged("seen", seen),
            depth=merged("depth", depth),
            objects=merged("objects", objects),
            object_names=self._senses.names,
        )


def _nearest_pass(starts: Floats, ends: Floats, points: Floats) -> Floats:
    """How near each segment comes to its point. A long step may cross a goal altogether."""
    moves, offsets = ends - starts, points - starts
    shares = dot(offsets, moves) / np.maximum(lengths(moves) ** 2, 1e-18)
    return lengths(offsets - moves * np.clip(shares, 0, 1)[:, None])
