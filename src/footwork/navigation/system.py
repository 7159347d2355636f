"""Navigation's part in a tick: it keeps the bakes up to date, and steers the agents."""

import math
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.jit import Record, Table, kernel, routine
from footwork.math.poses import to_local
from footwork.movement.body import Body
from footwork.movement.mover import Workspace, mover_of
from footwork.movement.solids import is_solid
from footwork.navigation.agents import (
    ARRIVED,
    GOING,
    NO_PATH,
    WAYPOINTS,
    Agent,
    Guide,
    finish,
    last_waypoint,
)
from footwork.navigation.atlas import Atlas, Brief
from footwork.navigation.avoiding import SIGHT
from footwork.navigation.fixtures import summary_of
from footwork.navigation.following import follow
from footwork.navigation.mesh import NONE, flat
from footwork.navigation.neighbours import Neighbours, new_neighbours, sort_into_cells
from footwork.navigation.resting import REST, rests_of
from footwork.navigation.turns import Turn, ask_for_turn
from footwork.scene.scene import Scene
from footwork.tick.roster import Roster
from footwork.tick.system import Step, System

TABLE = "navigation"


class GuideLink(Record):
    guide: Table[Guide]  # One row.


class Steering(Record):
    agents: Table[Agent]
    guides: Table[GuideLink]
    neighbours: Neighbours
    turns: Table[Turn]


class Navigation(System):
    name = "navigation"
    tables: dict[str, type[Record]] = {TABLE: Agent}  # noqa: RUF012
    layouts = {"rests": REST}  # noqa: RUF012
    is_remade = True

    def __init__(self, atlases: dict[int, Atlas] | None = None) -> None:
        self.atlases, self.rests = atlases or {}, np.zeros(0, REST)

    def note_joining(self, simulation: Any) -> None:
        self._host: Any = weakref.proxy(simulation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Navigation, (self.atlases,)

    def adopt(self, atlas: Atlas, user: object) -> None:
        """Those that no navigator and no agent needs any more are let go."""
        atlas.users.add(user)
        agents = self._host.roster.tables[TABLE].array[: self._host.roster.count]
        needed = set(np.unique(agents["navigator"][agents["status"] == GOING]).tolist())
        kept = {key: each for key, each in self.atlases.items() if each.users or key in needed}
        self.atlases = kept | {atlas.guide.key: atlas}
        self._host.ticker.relink()

    def save(self) -> Any:
        return {str(key): atlas.stored for key, atlas in self.atlases.items()}

    def arrays(self) -> dict[str, Any]:
        return {"rests": self.rests}

    def check(self, state: Any, arrays: Mapping[str, Any]) -> None:
        self._new_atlases(state)

    def restore(self, state: Any, arrays: Mapping[str, Any]) -> None:
        self.rests = arrays.get("rests", self.rests[:0])
        if new := self._new_atlases(state):
            self.atlases = self.atlases | new
            self._host.ticker.relink()

    def _new_atlases(self, state: Any) -> dict[int, Atlas]:
        new = {}
        for name, stored in checks.mapping(state or {}, "its navigators").items():
            if not (name.isascii() and name.isdecimal() and len(name) < 18):
                raise InputError(f"it is damaged: {name!r} is not a navigator's number")
            if (key := int(name)) not in self.atlases:
                new[key] = Atlas(Brief.from_json(self._host, stored), key)
        return new

    def before_tick(self) -> None:
        """A bake is brought up to date only while someone needs it."""
        roster, self.rests = self._host.roster, rests_of(self._host, self.rests)
        agents = roster.tables[TABLE].array[: roster.count]
        is_going = (agents["status"] == GOING) & roster.bodies.array["alive"][: roster.count]
        if is_going.any():
            summary = summary_of(self._host)
            for key, atlas in self.atlases.items():
                if len(self.atlases) == 1 or (agents["navigator"][is_going] == key).any():
                    atlas.current(self._host, summary)

    def before_characters(self, work: Workspace) -> bytes:
        _look_round(work, self._steering, self._roster.count)
        return b""

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        guides = Table(GuideLink, len(self.atlases))
        for row, atlas in enumerate(self.atlases.values()):
            guides[row].guide = atlas.guide._table
        neighbours = new_neighbours(roster.capacity * roster.has_solids)
        self._steering = Steering.new(
            agents=roster.tables[TABLE], guides=guides, neighbours=neighbours
        )
        self._steering.turns, self._roster = Table(Turn, len(neighbours.rows)), roster
        return [Step("navigation", _steer, self._steering)], []

    def ahead(self, scene: Scene, roster: Roster) -> System:
        self.before_tick()
        return Navigation(self.atlases)


@routine
def _row_of(bodies: Table[Body], count: int, id: int) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if bodies[middle].id < id else (low, middle)
    return low if low < count and bodies[low].id == id and bodies[low].alive else NONE


@routine
def _guide_of(steering: Steering, agent: Agent) -> int:
    for index in range(len(steering.guides)):
        guide = steering.guides[index].guide[0]
        if guide.key == agent.navigator and guide.edition:
            return index
    return NONE


@kernel
def _look_round(work: Workspace, steering: Steering, count: int) -> None:
    """Note all that agents read of others, before anyone moves."""
    neighbours, guide = steering.neighbours, NONE
    neighbours.count, neighbours.cell = 0, 0.0
    for row in range(count):
        agent = steering.agents[row]
        if agent.status == GOING and work.bodies[row].alive:
            guide = max(guide, _guide_of(steering, agent))
            quarry = _row_of(work.bodies, count, agent.quarry - 1) if agent.quarry > 0 else NONE
            if quarry != NONE:
                agent.goal = work.bodies[quarry].position
            elif agent.quarry:
                agent.quarry = NONE
    for row in range(count * (guide != NONE)):
        body, agent = work.bodies[row], steering.agents[row]
        plan = steering.guides[guide].guide[0].graph.mesh.plan
        agent.neighbour = NONE
        if len(neighbours.rows) and body.alive and is_solid(mover_of(work, row)):
            own, settings = neighbours.rows[neighbours.count], work.settings[body.settings_row]
            agent.neighbour, neighbours.count = neighbours.count, neighbours.count + 1
            own.position = to_local(plan, body.position)
            own.wish, own.goal, own.has_arrived = agent.wish, agent.goal, agent.status == ARRIVED
            own.radius, own.height, own.id = body.radius, body.height, body.id
            own.layer, own.collides_with = settings.layer, settings.collides_with
            can_give_way = agent.status == GOING and not (agent.is_performing or agent.has_turn)
            own.urgency = -agent.remaining if can_give_way else 1.0
            own.unmoved = agent.unmoved
            own.queue_unmoved = agent.queue_unmoved if agent.status == GOING else math.inf
            own.stream = flat(last_waypoint(agent) - own.position).unit() * can_give_way
            neighbours.cell = max(neighbours.cell, SIGHT * body.radius * (agent.status == GOING))
    if neighbours.cell > 0.0:
        sort_into_cells(neighbours)
        _give_turns(steering, count)


@routine
def _give_turns(steering: Steering, count: int) -> None:
    taken = 0
    for has_one in (True, False):
        for row in range(count):
            agent = steering.agents[row]
            if agent.neighbour != NONE and agent.has_turn == has_one:
                own = steering.neighbours.rows[agent.neighbour]
                taken = ask_for_turn(
                    steering.turns, taken, steering.agents, row, own.position, own.radius
                )


@kernel
def _steer(work: Workspace, steering: Steering, row: int) -> None:
    agent = steering.agents[row]
    if agent.status == GOING and not work.bodies[row].remote:
        mover, index = mover_of(work, row), _guide_of(steering, agent)
        if index == NONE or agent.quarry < 0:
            finish(mover, agent, NO_PATH)
        else:
            agent.count = min(max(agent.count, 0), WAYPOINTS)  # A snapshot may hold anything.
            agent.next = min(max(agent.next, 0), agent.count)
            follow(work, steering.guides[index].guide[0], steering.neighbours, agent, row)
