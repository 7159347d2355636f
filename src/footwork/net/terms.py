"""What a server and its clients must agree on, and the digests that show whether they do."""

import copy
import hashlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from footwork import checks
from footwork.animation import StateMachine, mannequin
from footwork.animation.source import Source
from footwork.errors import InputError, unknown_name
from footwork.level.digests import digest
from footwork.level.level import Level
from footwork.modes.settings import Settings
from footwork.net.abilities import Ability
from footwork.net.inputs import MOST_ABILITIES
from footwork.net.inventory import Inventory, inventory_of
from footwork.net.messages import Refusal
from footwork.rig.clip import Clip
from footwork.rig.skeleton import Skeleton
from footwork.world.character import Character
from footwork.world.inside import simulation_of
from footwork.world.world import World

_MOST_NAMES = 200  # Of each kind, since they are numbered in one byte.


class Terms:
    """What both ends need besides a world that was set up the same way.

    `settings` is one `Settings`, or a list of all that a character may be given; players join
    with the first. `machine` animates the players, and its root motion moves them. `models` names
    more machines, or skeletons to give the mannequin's moves; with no `machine`, players join with
    the first of these. `abilities` are what `Client.use` can ask for, by name; a plain function is
    one that is always allowed.
    """

    models: dict[str, StateMachine]
    """By name, with the players' own first. One that was given as `machine` is "default"."""

    def __init__(
        self,
        settings: Settings | Sequence[Settings] | None = None,
        *,
        machine: StateMachine | Source | None = None,
        models: Mapping[str, StateMachine | Source | Skeleton] | None = None,
        abilities: Mapping[str, Ability | Callable[[Character], object]] | None = None,
    ) -> None:
        listed = settings if isinstance(settings, Sequence) else [settings or Settings()]
        self.settings = tuple(checks.instance(each, "settings", Settings) for each in listed)
        checks.count(len(self.settings), "the number of settings", 1, _MOST_NAMES)
        named = [("default", machine)] * (machine is not None)
        named += checks.mapping(models or {}, "models").items()
        self.models = {checks.instance(n, "a model's name", str): _machine_of(m) for n, m in named}
        for name, model in self.models.items():  # A character's model is known by its machine.
            is_twice = sum(each is model for each in self.models.values()) > 1
            self.models[name] = copy.copy(model) if is_twice and name != named[0][0] else model
        if len(self.models) < len(named):
            raise InputError('`machine` is the model "default"; give the other one another name')
        checks.count(len(named), "the number of models", 0, _MOST_NAMES)
        self.machine = next(iter(self.models.values()), None)
        actions = {name: None for model in self.models.values() for name in model.actions}
        given = checks.mapping(abilities or {}, "abilities")
        self.abilities = {
            name: given[name] if isinstance(given[name], Ability) else Ability(given[name])
            for name in sorted(checks.instance(name, "an ability's name", str) for name in given)
        }
        for ability in self.abilities.values():
            if isinstance(ability.effect, str) and ability.effect not in actions:
                raise InputError(unknown_name("action", ability.effect, actions))
        checks.count(len(given), "the number of abilities", 0, MOST_ABILITIES)
        for model in self.models.values():
            names = len(model.states) + len(model.actions)
            checks.count(names, "the number of states and actions", 0, _MOST_NAMES)

    def _digests(self, world: World, layout: np.dtype[np.void]) -> dict[Refusal, bytes]:
        simulation = simulation_of(world)
        agreed = {
            Refusal.PHYSICS: world.tick_rate,
            Refusal.MODES: [world.modes, world.buttons, repr(layout["moving"])],
            Refusal.SETTINGS: [
                [simulation.roster.sections_of(each), each.capsule, each.jump, each.crouch]
                for each in self.settings
            ],
            Refusal.ABILITIES: [
                {
                    name: (each.cooldown, each._layout.format)
                    for name, each in self.abilities.items()
                },
                repr(layout["animated"]),
                [(name, _motion_of(model)) for name, model in self.models.items()],
            ],
        }
        level = level_digest(world.level, inventory_of(simulation.scene.pieces))
        return {Refusal.LEVEL: level} | {why: digest(value) for why, value in agreed.items()}


def level_digest(level: Level, inventory: Inventory) -> bytes:
    return digest([level, sorted(inventory)])


def token_digest(token: str) -> bytes:
    return hashlib.blake2b(checks.instance(token, "token", str).encode(), digest_size=16).digest()


def _machine_of(model: object) -> StateMachine:
    if isinstance(model, Skeleton):
        return mannequin(model)
    machine = model.machine if isinstance(model, Source) else model
    return checks.instance(machine, "machine", StateMachine)


def _motion_of(machine: StateMachine) -> list[Any]:
    return [
        [
            (s.name, s.driver, s.fade, repr(s.motion), [*map(_root_of, s._space.clips)])
            for s in machine.states
        ],
        [(name, each.root_motion, _root_of(each.clip)) for name, each in machine.actions.items()],
    ]


def _root_of(clip: Clip) -> list[Any]:
    """Only the root can move a character."""
    return [clip.duration, clip.translations[:, 0], clip.rotations[:, 0]]
