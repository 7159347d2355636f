"""`LiveBake`: a bake that follows a world's changes, and what agents read of it."""

import hashlib
import math
import weakref
from typing import Any, NamedTuple

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.modes.settings import Settings
from footwork.navigation.agents import Guide
from footwork.navigation.baking import Bake
from footwork.navigation.fixtures import layout_of, summary_of
from footwork.navigation.linking import kind_of
from footwork.navigation.search import WaySearch, new_search
from footwork.navigation.trial_world import Conditions
from footwork.world.simulation import Simulation


class Options(NamedTuple):
    """What a navigator was asked for."""

    settings: Settings
    costs: tuple[tuple[str, float], ...]
    kinds: tuple[str, ...] | None

    @classmethod
    def checked(
        cls, simulation: Simulation, settings: Settings | None, costs: Any, links: Any
    ) -> "Options":
        own = Settings() if settings is None else checks.instance(settings, "settings", Settings)
        if own.walk.max_speed == 0:
            raise InputError("a character whose walk.max_speed is 0 cannot go anywhere")
        costs = checks.mapping({} if costs is None else costs, "costs")
        rates = tuple(sorted(_checked_cost(*each) for each in costs.items()))
        if links is None:
            return Options(own, rates, None)
        of_modes = (kind_of(key_of(name)) for name in simulation.roster.modes)
        known = sorted({"drop", "jump", "crouch", "lift", *of_modes})
        kinds = {checks.known(each, "kind of link", known) for each in checks.names(links, "links")}
        return Options(own, rates, tuple(sorted(kinds)))

    @classmethod
    def from_json(cls, simulation: Simulation, stored: Any) -> "Options":
        own = checks.mapping(stored, "a navigator")
        settings, costs = (
            Settings.from_dict(own.get("settings", {})),
            checks.mapping(own.get("costs"), "costs"),
        )
        rates = {name: math.inf if cost is None else cost for name, cost in costs.items()}
        return cls.checked(simulation, settings, rates, own.get("links"))

    def as_json(self) -> dict[str, Any]:
        costs = {surface: None if math.isinf(cost) else cost for surface, cost in self.costs}
        return {"settings": self.settings.to_dict(), "costs": costs, "links": self.kinds}

    @property
    def key(self) -> int:
        """By which agents name it. It is the same in every process."""
        return _number(repr((self.settings.to_dict(), self.costs, self.kinds)).encode())


class LiveBake:
    """A bake that follows a world."""

    def __init__(self, options: Options, key: int | None = None) -> None:
        """A stored `key` is kept, since later versions may work out another."""
        self.options, self.guide = options, Guide.new(key=key or options.key)
        self.stored, self.users = options.as_json(), weakref.WeakSet[object]()
        self.bake: Bake | None = None
        self._summary: object = None

    def current(self, simulation: Simulation, summary: object = None) -> Bake:
        summary = summary or summary_of(simulation)
        if summary != self._summary or not self.bake:
            conditions, layout = (
                conditions_of(simulation, self.options.settings),
                layout_of(simulation),
            )
            if not self.bake or self.bake.conditions != conditions:
                self.bake = Bake(conditions, dict(self.options.costs), self.options.kinds)
            if layout != self.bake.layout:
                self.bake.update(layout)
            self.adopt(self.bake, simulation.threads)
            self._summary = summary
        return self.bake

    def adopt(self, bake: Bake, threads: int) -> None:
        searches, mesh = Table(WaySearch, threads), bake.graph.mesh
        for member in range(threads):
            searches[member] = new_search(bake.graph)
        outline = mesh.sides.array[["x", "y"]].astype([("x", float), ("y", float)])
        edition = _number(outline.tobytes() + bake.links.array["end"].tobytes())
        self.bake, self.search = bake, searches[0]
        self.guide._write(graph=bake.graph, links=bake.links, searches=searches, edition=edition)

    def __reduce__(self) -> tuple[Any, ...]:
        return LiveBake, (self.options, self.guide.key)


def conditions_of(simulation: Simulation, settings: Settings) -> Conditions:
    scene, modes = simulation.scene, tuple(simulation.roster.modes.values())
    return Conditions(
        simulation.level, settings, modes, simulation.tick_rate, scene.gravity, scene.added_fields
    )


def _checked_cost(surface: Any, cost: Any) -> tuple[str, float]:
    checks.instance(surface, "each surface of costs", str)
    is_endless = isinstance(cost, float) and cost == math.inf
    return surface, cost if is_endless else checks.number(cost, f"the cost of {surface!r}", 1, 1e6)


def _number(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=6).digest()) + 1
