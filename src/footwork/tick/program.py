"""The steps of a tick, in order. A world runs only those that it has a use for."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.jit.primitives import address_of
from footwork.level.level import Level
from footwork.modes.mode import Mode, transitions_of
from footwork.modes.registry import BUILT_IN
from footwork.modes.running import mode_call, tables_record, transition_call
from footwork.movement.solid_grid import SolidGrid
from footwork.tick import pieces, stages
from footwork.tick.dispatch import Call, Dispatch
from footwork.tick.roster import Roster
from footwork.tick.system import Step, System


class Program:
    """It holds every step, so that a change of scene only switches some on or off."""

    def __init__(
        self, roster: Roster, systems: Sequence[System], grid: SolidGrid | None, threads: int
    ) -> None:
        nothing, layers = stages.NoData.new(), roster.tables.get("layers")
        layer_data = layers and stages.LayerData.new(layers=layers)
        own_data = {name: _data_of(mode, roster) for name, mode in roster.modes.items()}

        def only_if(needed: object, *step: Any, **how: Any) -> list[Step]:
            return [Step(*step, **how)] if needed else []

        added = [system.steps(roster, threads) for system in systems]
        leading, following = (
            [step._replace(takes_remote=True) for halves in added for step in halves[half]]
            for half in (0, 1)
        )
        fit = Step("stance and push-out", stages.fit_and_throw, nothing)
        before_the_grid = [
            Step("input", stages.take_input, nothing),
            Step("surfaces", stages.drift, nothing, needs="surfaces"),
            Step("platforms", stages.ride_platforms, nothing, needs="platforms"),
            Step("gravity", stages.follow_gravity, nothing, needs="gravity"),
            Step("surfaces", stages.feel_the_floor, nothing, needs="surfaces"),
            fit,
            *only_if(layers, "layered moves", stages.propose_layers, layer_data),
            *leading,
            *only_if(grid, "solid characters", stages.note_solid, grid, takes_remote=True),
        ]
        before_the_mode = [
            *before_the_grid,
            *only_if(grid, "solid characters", stages.keep_apart, grid),
            *_transitions(roster, own_data),
        ]
        steps = [
            *before_the_mode,
            Step("modes", stages.take_input, nothing),  # A character's mode is run in its place.
            Step("props", stages.keep_up_with_props, nothing, needs="props"),
            *only_if(layers, "layered moves", stages.expire_layers, layer_data),
            Step("turn", stages.finish, nothing),
            *following,
            Step("triggers", stages.sense_triggers, nothing, needs="triggers"),
        ]
        modes = [_mode_step(mode, own_data[name]) for name, mode in roster.modes.items()]

        self.platforms = Step("platforms", pieces.move_platforms, nothing, needs="platforms")

        self.steps, self.step_count = [*steps, *modes, self.platforms], len(steps)
        self.modes = range(len(steps), len(steps) + len(modes))
        self.grid_step, self.mode_step = len(before_the_grid), len(before_the_mode)
        self.fit_step = next(index for index, step in enumerate(steps) if step is fit)
        self.trigger_step = len(steps) - 1
        self.can_raise = not all(step.is_compiled or step.is_built_in for step in self.steps)
        self.calls, self.running = Table(Call, len(self.steps)), list[int]()
        self._is_ready = [step.can_wait or not step.is_compiled for step in self.steps]

    def load_into(self, dispatch: Dispatch) -> None:
        for index, step in enumerate(self.steps):
            call = self.calls[index]
            names = step.target, step.source, step.button
            call.target, call.source, call.button = (key_of(n) if n else 0 for n in names)
            call.takes_remote = step.takes_remote
            if step.is_compiled:
                call.data = step.data._table
        dispatch.calls, dispatch.step_count = self.calls, self.step_count
        dispatch.fit_step, dispatch.mode_step = self.fit_step, self.mode_step

    def switch(self, needs: Mapping[str, int]) -> None:
        """Run the steps that a scene needs, and no others."""
        used = [i for i, step in enumerate(self.steps) if not step.needs or needs.get(step.needs)]
        for index in used:
            if not self._is_ready[index]:
                self.compile(index)
                self._is_ready[index] = True
        self.running = [index for index in used if index < self.step_count]
        self.calls.array["next"][self.running] = [*self.running[1:], self.step_count]

    def compile(self, index: int) -> bool:
        """Give a call its address. False if it is to run as Python."""
        step = self.steps[index]
        self.calls[index].address = step.is_compiled and address_of(step.function)
        return bool(self.calls[index].address)


def needs_of(modes: Collection[type[Mode]], shape: Level) -> Iterator[str]:
    """What a piece of this shape needs a tick to do."""
    yield from (_way_into(mode) for mode in modes if mode.applies_to(shape))
    if shape._markup.triggers:
        yield "triggers"
    if shape.water:
        yield "water"


def _way_into(mode: type[Mode]) -> str:
    return f"into {mode.name}"


def _mode_step(mode: type[Mode], data: Any) -> Step:
    """A user's mode is compiled at once, so that its mistakes show when the world is made."""
    is_built_in = BUILT_IN.get(mode.name) is mode
    can_wait = is_built_in and mode.name not in ("walk", "fall")
    return Step(mode.name, mode_call(mode), data, can_wait=can_wait, is_built_in=is_built_in)


def _data_of(mode: type[Mode], roster: Roster) -> Any:
    if not mode.compiled:
        return roster
    tables = roster.mode_settings[mode.name], roster.states[mode.name]
    return tables_record(mode).new(settings=tables[0], states=tables[1])


def _transitions(roster: Roster, own_data: dict[str, Any]) -> list[Step]:
    """Each mode's own first, and then those into it or out of others."""
    own, foreign = [], []
    for name, mode in roster.modes.items():
        is_built_in = BUILT_IN.get(name) is mode
        for each in transitions_of(mode):
            if each.to not in roster.modes:
                continue
            step = Step("transitions", transition_call(mode, each), own_data[name])
            step = step._replace(
                target=each.to, button=mode._home * each.on_press, is_built_in=is_built_in
            )
            step = step._replace(can_wait=is_built_in and each.on_press)
            if each.sources is None:
                own.append(step._replace(source=name))
            else:
                step = step._replace(needs=_way_into(mode))
                foreign += [step._replace(source=source) for source in each.sources or [""]]
    return own + foreign
