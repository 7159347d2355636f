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
from footwork.navigation.sight import SightGraph, new_graph
from footwork.navigation.standing import CROUCHING, SWIMMING
from footwork.navigation.tiles import Tiles
from footwork.navigation.trial_world import Conditions, Mark, TrialWorld

_REMEMBERED = 4  # Layouts. A door that opens will close, and a rollback goes back to one.
_STOPPING = 0.7  # The seconds that are lost by halting at the start of a stunt.


class Bake:
    """All that it holds follows from the layout, whatever layouts it has been through."""

    graph: SightGraph
    links: Table[LinkRow]

    def __init__(
        self, conditions: Conditions, costs: Mapping[str, float], kinds: Collection[str] | None
    ) -> None:
        self.conditions, self.trial_world = conditions, TrialWorld(conditions, costs, kinds)
        self.tiles, self.linker = Tiles(), Linker(self.trial_world, kinds)
        self.layout: Layout | None = None
        self.marks: set[Mark] | None = None  # Of the scene that the tiles and the links are for.
        self._recent: dict[frozenset[Mark], Any] = {}
        self.line = Polyline.new(vertices=Table(Vertex, 256))  # Working memory, for paths.

    def update(self, layout: Layout) -> None:
        trial_world, marks, self.layout, self.marks = self.trial_world, self.marks, None, None
        lifts = [lift for each in layout.running if (lift := lift_of(trial_world, each))]
        zones = zones_of(trial_world, layout.running, lifts)
        trial_world.match(layout.fixtures, zones)
        now = trial_world.marks() | {Mark(f"zone {cost}", box) for box, cost in zones.items()}
        for plan, shaft in ((lift.fixture.plan, lift.shaft) for lift in lifts):
            now.add(Mark(f"lift {plan.slot} {plan.hash}", shaft))
        changed = None if marks is None else [mark.box for mark in sorted(marks ^ now)]
        tiles, linker = self.tiles, self.linker
        if known := self._recent.pop(frozenset(now), None):
            tiles.leaves, tiles.split, linker.by_square, self.graph, self.links = known
            linker.forget(changed)
        else:
            busy = trial_world.irregular() + list(zones)
            tiles.update(trial_world.probe(), trial_world.survey, changed, busy)
            mesh = self._joined()
            self._make_graph(mesh, linker.update(mesh, tiles.leaves, changed, lifts))
        self.layout, self.marks = layout, now
        made = tiles.leaves, tiles.split, linker.by_square, self.graph, self.links
        self._recent[frozenset(now)] = made
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]

    def _joined(self) -> NavMesh:
        settings, (cells, heights) = self.trial_world.settings, self.tiles.joined()
        swim = self.trial_world.sections.get("swim")
        paces = {
            CROUCHING: settings.crouch.speed_factor,
            SWIMMING: swim and swim.max_speed / settings.walk.max_speed,
        }
        for kind, pace in paces.items():
            cells["cost"][cells["kind"] == kind] /= min(max(pace or 1.0, 0.01), 1.0)
        return join(self.trial_world.survey, cells, heights)

    def _make_graph(self, mesh: NavMesh, links: np.typing.NDArray[np.void]) -> None:
        survey, radius = self.trial_world.survey, self.trial_world.radius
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
        is_walked, speed = links["stunt"]["is_walked"], self.trial_world.settings.walk.max_speed
        lengths = np.where(is_walked, chords, np.maximum(links["length"], chords))
        rates = mesh.cells.array["cost"][places["cell"]].mean(axis=1)
        walked = chords * rates * (1 + links["stunt"]["crouches"])
        played = np.maximum((links["seconds"] + _STOPPING) * speed, lengths)
        costs = np.where(is_walked, walked, played)
        ends["length"], ends["cost"] = lengths[:, None], costs[:, None]

        self.links = Table(LinkRow, len(links))
        self.links.array[:] = links
        self.graph = new_graph(self.trial_world.probe(), survey, mesh, ends.ravel())
        self.graph.aside = radius + 16 * survey.unit
        self.graph.hover = max(0.5 * survey.height, survey.rise)
