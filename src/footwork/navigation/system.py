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
from footwork.navigation.avoiding import SIGHT
from footwork.navigation.fixtures import summary_of
from footwork.navigation.following import follow
from footwork.navigation.live_bake import LiveBake, Options
from footwork.navigation.mesh import NONE, flat
from footwork.navigation.neighbours import Neighbours, new_neighbours, sort_into_cells
from footwork.navigation.resting import REST, rests_of
from footwork.navigation.turns import Turn, ask_for_turn
from footwork.physics.tables import row_of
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

    def __init__(self, live_bakes: dict[int, LiveBake] | None = None) -> None:
        self.live_bakes, self.rests = live_bakes or {}, np.zeros(0, REST)

    def note_joining(self, simulation: Any) -> None:
        self._host: Any = weakref.proxy(simulation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Navigation, (self.live_bakes,)

    def adopt(self, live_bake: LiveBake, user: object) -> None:
        """Those that no navigator and no agent needs any more are let go."""
        live_bake.users.add(user)
        agents = self._host.roster.tables[TABLE].array[: self._host.roster.count]
        needed = set(np.unique(agents["navigator"][agents["status"] == GOING]).tolist())
        kept = {key: each for key, each in self.live_bakes.items() if each.users or key in needed}
        self.live_bakes = kept | {live_bake.guide.key: live_bake}
        self._host.ticker.relink()

    def save(self) -> Any:
        return {str(key): live_bake.stored for key, live_bake in self.live_bakes.items()}

    def arrays(self) -> dict[str, Any]:
        return {"rests": self.rests}

    def check(self, state: Any, arrays: Mapping[str, Any]) -> None:
        self._new_live_bakes(state)

    def restore(self, state: Any, arrays: Mapping[str, Any]) -> None:
        self.rests = arrays.get("rests", self.rests[:0])
        if new := self._new_live_bakes(state):
            self.live_bakes = self.live_bakes | new
            self._host.ticker.relink()

    def _new_live_bakes(self, state: Any) -> dict[int, LiveBake]:
        new = {}
        for name, stored in checks.mapping(state or {}, "its navigators").items():
            if not (name.isascii() and name.isdecimal() and len(name) < 18):
                raise InputError(f"it is damaged: {name!r} is not a navigator's number")
            if (key := int(name)) not in self.live_bakes:
                new[key] = LiveBake(Options.from_json(self._host, stored), key)
        return new

    def before_tick(self) -> None:
        """A bake is brought up to date only while someone needs it."""
        roster, self.rests = self._host.roster, rests_of(self._host, self.rests)
        agents = roster.tables[TABLE].array[: roster.count]
        is_going = (agents["status"] == GOING) & roster.bodies.array["alive"][: roster.count]
        if is_going.any():
            summary = summary_of(self._host)
            for key, live_bake in self.live_bakes.items():
                if len(self.live_bakes) == 1 or (agents["navigator"][is_going] == key).any():
                    live_bake.current(self._host, summary)

    def before_characters(self, work: Workspace) -> bytes:
        _look_round(work, self._steering, self._roster.count)
        return b""

    def steps(self, roster: Roster, threads: int) -> tuple[list[Step], list[Step]]:
        guides = Table(GuideLink, len(self.live_bakes))
        for row, live_bake in enumerate(self.live_bakes.values()):
            guides[row].guide = live_bake.guide._table
        neighbours = new_neighbours(roster.capacity * roster.has_solids)
        self._steering = Steering.new(
            agents=roster.tables[TABLE], guides=guides, neighbours=neighbours
        )
        self._steering.turns, self._roster = Table(Turn, len(neighbours.rows)), roster
        return [Step("navigation", _steer, self._steering)], []

    def ahead(self, scene: Scene, roster: Roster) -> System:
        self.before_tick()
        return Navigation(self.live_bakes)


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
            chased = row_of(work.bodies, count, agent.chased - 1) if agent.chased > 0 else NONE
            if chased != NONE:
                agent.goal = work.bodies[chased].position
            elif agent.chased:
                agent.chased = NONE
    for row in range(count * (guide != NONE)):
        body, agent = work.bodies[row], steering.agents[row]
        plan = steering.guides[guide].guide[0].graph.mesh.plan
        agent.neighbour = NONE
        if len(neighbours.rows) and body.alive and is_solid(mover_of(work, row)):
            own, settings = neighbours.rows[neighbours.count], work.settings[body.settings_row]
            agent.neighbour, neighbours.count = neighbours.count, neighbours.count + 1
            own.position = to_local(plan, body.position)
            own.wish, own.goal = agent.wish, agent.goal
            has_stayed = (own.position - agent.ground).length() < body.height
            own.has_arrived = agent.status == ARRIVED and has_stayed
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
        if index == NONE or agent.chased < 0:
            finish(mover, agent, NO_PATH)
        else:
            agent.count = min(max(agent.count, 0), WAYPOINTS)  # A snapshot may hold anything.
            agent.next = min(max(agent.next, 0), agent.count)
            follow(work, steering.guides[index].guide[0], steering.neighbours, agent, row)
