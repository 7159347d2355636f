"""`Atlas`: a bake that follows a world's changes, and what agents read of it."""

import hashlib
import math
from typing import Any, NamedTuple

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.modes.settings import Settings
from footwork.navigation.baking import Bake
from footwork.navigation.fixtures import layout_of, summary_of
from footwork.navigation.following import (
    Guide,
)
from footwork.navigation.linking import kind_of
from footwork.navigation.rehearsal import Physique
from footwork.navigation.search import Search, new_search
from footwork.world.simulation import Simulation


class Terms(NamedTuple):
    """What a navigator was asked for."""

    settings: Settings
    costs: tuple[tuple[str, float], ...]
    kinds: tuple[str, ...] | None

    @classmethod
    def checked(
        cls, simulation: Simulation, settings: Settings | None, costs: Any, links: Any
    ) -> "Terms":
        settings = (
            Settings() if settings is None else checks.instance(settings, "settings", Settings)
        )
        if settings.walk.max_speed == 0:
            raise InputError("a character whose walk.max_speed is 0 cannot go anywhere")
        rates = {}
        for surface, cost in checks.mapping({} if costs is None else costs, "costs").items():
            checks.instance(surface, "each surface of costs", str)
            is_endless = isinstance(cost, float) and cost == math.inf
            rates[surface] = (
                cost if is_endless else checks.number(cost, f"the cost of {surface!r}", 1, 1e6)
            )
        known = {
            "drop",
            "jump",
            "crouch",
            "lift",
            *(kind_of(key_of(name)) for name in simulation.roster.modes),
        }
        kinds = (
            links
            if links is None
            else {
                checks.known(each, "kind of link", sorted(known))
                for each in checks.names(links, "links")
            }
        )
        return Terms(
            settings, tuple(sorted(rates.items())), None if kinds is None else tuple(sorted(kinds))
        )

    @property
    def key(self) -> int:
        """The same in every process, so that a snapshot can name it."""
        return _number(repr((self.settings.to_dict(), self.costs, self.kinds)).encode())


class Atlas:
    """A bake that follows a world."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.guide = terms, Guide.new(key=terms.key)
        self.bake: Bake | None = None
        self._summary: object = None

    def current(self, simulation: Simulation, summary: object = None) -> Bake:
        summary = summary or summary_of(simulation)
        if summary != self._summary or not self.bake:
            physique, layout = physique_of(simulation, self.terms.settings), layout_of(simulation)
            if not self.bake or self.bake.physique != physique:
                self.bake = Bake(physique, dict(self.terms.costs), self.terms.kinds)
            if layout != self.bake.layout:
                self.bake.update(layout)
            self.adopt(self.bake, simulation.threads)
            self._summary = summary
        return self.bake

    def adopt(self, bake: Bake, threads: int) -> None:
        searches, mesh = Table(Search, threads), bake.graph.mesh
        for member in range(threads):
            searches[member] = new_search(bake.graph)
        outline = mesh.sides.array[["x", "y"]].astype([("x", float), ("y", float)])
        edition = _number(outline.tobytes() + bake.links.array["end"].tobytes())
        self.bake = bake
        self.guide._write(graph=bake.graph, links=bake.links, searches=searches, edition=edition)

    def __reduce__(self) -> tuple[Any, ...]:
        return Atlas, (self.terms,)


def physique_of(simulation: Simulation, settings: Settings) -> Physique:
    scene, modes = simulation.scene, tuple(simulation.roster.modes.values())
    return Physique(
        simulation.level, settings, modes, simulation.tick_rate, scene.gravity, scene.added_fields
    )


def _number(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=6).digest()) + 1
