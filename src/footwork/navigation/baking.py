"""`Bake`: the mesh, the links and the graph for some settings, kept in step with a scene."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from footwork.jit import Table
from footwork.navigation.choosing import End, find_grounds
from footwork.navigation.corners import ARRIVAL, DEPARTURE, WayNode
from footwork.navigation.fixtures import Layout
from footwork.navigation.joining import join
from footwork.navigation.linking import Linker, LinkRow
from footwork.navigation.mesh import NONE, NavMesh
from footwork.navigation.offers import lift_of, zones_of
from footwork.navigation.queries import Polyline, Vertex
from footwork.navigation.rehearsal import Mark, Physique, Rehearsal
from footwork.navigation.sight import SightGraph, new_graph
from footwork.navigation.standing import CROUCHING, SWIMMING
from footwork.navigation.tiles import Tiles

_REMEMBERED = 4  # Layouts. A door that opens will close, and a rollback goes back to one.
_STOPPING = 0.7  # The seconds that are lost by halting at the start of a stunt.


class Bake:
    """All that it holds follows from the layout, whatever layouts it has been through."""

    graph: SightGraph
    links: Table[LinkRow]

    def __init__(
        self, physique: Physique, costs: Mapping[str, float], kinds: Collection[str] | None
    ) -> None:
        self.physique, self.rehearsal = physique, Rehearsal(physique, costs, kinds)
        self.tiles, self.linker = Tiles(), Linker(self.rehearsal, kinds)
        self.layout: Layout | None = None
        self.marks: set[Mark] | None = None  # Of the scene that the tiles and the links are for.
        self._recent: dict[frozenset[Mark], Any] = {}
        self.line = Polyline.new(vertices=Table(Vertex, 256))  # Working memory, for paths.

    def update(self, layout: Layout) -> None:
        rehearsal, marks, self.layout, self.marks = self.rehearsal, self.marks, None, None
        lifts = [lift for each in layout.running if (lift := lift_of(rehearsal, each))]
        zones = zones_of(rehearsal, layout.running, lifts)
        rehearsal.match(layout.fixtures, zones)
        now = rehearsal.marks() | {Mark(f"zone {cost}", box) for box, cost in zones.items()}
        for plan, shaft in ((lift.fixture.plan, lift.shaft) for lift in lifts):
            now.add(Mark(f"lift {plan.slot} {plan.hash}", shaft))
        changed = None if marks is None else [mark.box for mark in sorted(marks ^ now)]
        tiles, linker = self.tiles, self.linker
        if known := self._recent.pop(frozenset(now), None):
            tiles.leaves, tiles.split, linker.by_square, self.graph, self.links = known
            linker.forget(changed)
        else:
            busy = rehearsal.irregular() + list(zones)
            tiles.update(rehearsal.probe(), rehearsal.survey, changed, busy)
            mesh = self._joined()
            self._make_graph(mesh, linker.update(mesh, tiles.leaves, changed, lifts))
        self.layout, self.marks = layout, now
        made = tiles.leaves, tiles.split, linker.by_square, self.graph, self.links
        self._recent[frozenset(now)] = made
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def _joined(self) -> NavMesh:
        settings, (cells, heights) = self.rehearsal.settings, self.tiles.joined()
        swim = self.rehearsal.sections.get("swim")
        paces = {
            CROUCHING: settings.crouch.speed_factor,
            SWIMMING: swim and swim.max_speed / settings.walk.max_speed,
        }
        for kind, pace in paces.items():
            cells["cost"][cells["kind"] == kind] /= min(max(pace or 1.0, 0.01), 1.0)
        return join(self.rehearsal.survey, cells, heights)

    def _make_graph(self, mesh: NavMesh, links: np.typing.NDArray[np.void]) -> None:
        survey, radius = self.rehearsal.survey, self.rehearsal.radius
        points = np.stack([links["stunt"]["start"], links["end"]], axis=1).reshape(-1, 3)
        find_grounds(mesh, points, radius, found := Table(End, len(points)))
        places = found.array["place"].reshape(-1, 2)
        is_placed = (places["cell"] != NONE).all(axis=1)
        links, places = links[is_placed], places[is_placed]

        ends = np.zeros((len(links), 2), WayNode._dtype)
        ends["point"], ends["cell"] = places["point"], places["cell"]
        ends["role"] = (DEPARTURE, ARRIVAL)
        ends["partner"] = np.arange(ends.size).reshape(-1, 2) ^ 1
        chords = np.sqrt(np.square(places["point"][:, 1] - places["point"][:, 0]).sum(axis=1))
        is_walked, speed = links["stunt"]["is_walked"], self.rehearsal.settings.walk.max_speed
        lengths = np.where(is_walked, chords, np.maximum(links["length"], chords))
        rates = mesh.cells.array["cost"][places["cell"]].mean(axis=1)
        walked = chords * rates * (1 + links["stunt"]["crouches"])
        played = np.maximum((links["seconds"] + _STOPPING) * speed, lengths)
        costs = np.where(is_walked, walked, played)
        ends["length"], ends["cost"] = lengths[:, None], costs[:, None]

        self.links = Table(LinkRow, len(links))
        self.links.array[:] = links
        self.graph = new_graph(self.rehearsal.probe(), survey, mesh, ends.ravel())
        self.graph.aside = radius + 16 * survey.unit
        self.graph.hover = max(0.5 * survey.height, survey.rise)
