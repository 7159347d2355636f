"""Finds a mesh's links: proposes stunts, tries a few in each place, and keeps those that work."""

import itertools
import math
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footwork.collision.shapes import Box, boxes_touch
from footwork.jit import Record, Table
from footwork.jit.names import name_of
from footwork.math import Vec3
from footwork.math.poses import to_world
from footwork.movement.body import WALK
from footwork.navigation import offers
from footwork.navigation.choosing import CHOSEN, PROVED, REFUTED, choose, judge
from footwork.navigation.driving import SWIM
from footwork.navigation.mesh import NavMesh
from footwork.navigation.proposing import (
    DEEPEST_DROP,
    Capabilities,
    Flood,
    Flooded,
    Proposal,
    Proposals,
    propose,
)
from footwork.navigation.proving import Outcome, play
from footwork.navigation.scanning import SIDE
from footwork.navigation.standing import SWIMMING
from footwork.navigation.stunts import DROP, JUMP, Stunt
from footwork.navigation.tiles import Square
from footwork.navigation.trial_world import TrialWorld

_ROUNDS = 4  # Where a stunt fails, the next best is tried in the next.
_FURTHEST = 12.0  # The widest gap that is tried, in m.
_LONGEST_RUN_UP = 6.0
_KINDS = {"ledge_hang": "ledge", "rail_slide": "rail", "slope_slide": "slide"}
_KINDS |= {"vertical_pole": "pole", "horizontal_pole": "pole"}


class LinkRow(Record):
    stunt: Stunt
    end: Vec3
    kind: int
    seconds: float
    length: float


class Linker:
    """Trials are remembered until the scene changes where they went, so they are never repeated."""

    def __init__(self, trial_world: TrialWorld, kinds: Collection[str] | None) -> None:
        self._trial_world, self._kinds = trial_world, kinds
        self._proposals = Proposals.new(
            capabilities=_capabilities_of(trial_world, kinds), rows=Table(Proposal, 1024)
        )
        self.by_square: dict[Square, NDArray[np.void]] = {}
        self._outcomes: dict[bytes, Outcome] = {}

    def update(
        self,
        mesh: NavMesh,
        squares: Collection[Square],
        changed: Sequence[Box] | None,
        lifts: Sequence[offers.Lift],
    ) -> NDArray[np.void]:
        """Returns all links. With `changed`, only the squares near those boxes are made anew."""
        trial_world, size = self._trial_world, SIDE * mesh.unit
        self._proposals.flood = Flood.new(marks=Table(Flooded, len(mesh.cells)))
        capabilities, climb = (
            self._proposals.capabilities,
            _climb_of(trial_world, self._proposals.capabilities),
        )
        changed, capabilities.climb = changed if capabilities.climb in (0, climb) else None, climb
        near = self.forget(changed)
        reach = max(capabilities.reach, capabilities.run_up) + 1
        kept = {
            square: links
            for square, links in self.by_square.items()
            if changed is not None and square in squares and not _is_near(square, size, reach, near)
        }
        groups: dict[Any, Table[Proposal]] = {
            square: self._proposed(mesh, square, size) for square in squares if square not in kept
        }
        fixtures = sorted(trial_world.copies, key=lambda each: each.plan.id)
        groups |= {
            each: offers.offered(trial_world, mesh, each)
            for each in fixtures
            if self._kinds != () and trial_world.offers_links(each)
        }
        found = kept | self._proved(mesh, groups)
        self.by_square = {square: found[square] for square in sorted(squares)}
        links = [*self.by_square.values(), *(found[each] for each in fixtures if each in found)]
        links += [self._rides(mesh, lift) for lift in lifts if self._allows("lift")]
        return np.frombuffer(b"".join(each.data for each in links), LinkRow._dtype)

    def forget(self, changed: Sequence[Box] | None) -> list[Box]:
        """The trials that came near those boxes, or all. Returns where feet count as near."""
        trial_world = self._trial_world
        aside, height = 2.5 * trial_world.radius, trial_world.survey.height
        below, above = Vec3(aside, aside, 1.5 * height), Vec3(aside, aside, 0.5 * height)
        near = [Box(low - below, high + above) for low, high in changed or ()]
        reaches = np.frombuffer(b"".join(each.reach for each in self._outcomes.values()))
        lows, highs = reaches.reshape(-1, 2, 3).swapaxes(0, 1)
        is_stale = np.full(len(lows), changed is None)
        for low, high in near:
            is_stale |= ((lows <= high) & (highs >= low)).all(axis=1)
        for key in list(itertools.compress(self._outcomes, is_stale.tolist())):
            del self._outcomes[key]
        return near

    def _allows(self, kind: str) -> bool:
        return self._kinds is None or kind == "walk" or kind in self._kinds

    def _proposed(self, mesh: NavMesh, square: Square, size: float) -> Table[Proposal]:
        found, (side, x, y) = self._proposals, square
        while True:
            found.rows.raw[: found.count] = 0
            propose(self._trial_world.probe(), mesh, found, x * size, y * size, side * size)
            if found.count <= len(found.rows):
                break
            found.rows = Table(Proposal, 2 * found.count)
        rows = found.rows.array[: found.count]
        stunts = rows["stunt"]  # The order in which cells were met depends on the whole level.
        return found.rows.part(np.lexsort((*stunts["aim"].T, *stunts["start"].T, rows["rank"])))

    def _rides(self, mesh: NavMesh, lift: offers.Lift) -> NDArray[np.void]:
        rides = offers.rides(self._trial_world, mesh, lift)
        with self._trial_world.running(lift.fixture) as slot:
            rides.array["stunt"]["lift"] = slot
            links = self._proved(mesh, {lift: rides})[lift]
        links["stunt"]["lift"] = lift.fixture.plan.slot
        return links

    def _proved(
        self, mesh: NavMesh, groups: dict[Hashable, Table[Proposal]]
    ) -> dict[Any, NDArray[np.void]]:
        flood, radius = self._proposals.flood, self._trial_world.radius
        links: dict[Hashable, list[tuple[Proposal, Outcome]]] = {key: [] for key in groups}
        for attempt in range(_ROUNDS):
            chosen = []
            for key, group in groups.items():
                choose(mesh, flood, group, attempt == 0)
                rows = np.flatnonzero(group.array["outcome"] == CHOSEN).tolist()
                chosen += [(key, group[row], _key_of(group, row)) for row in rows]
            new = dict.fromkeys(stunt for _, _, stunt in chosen if stunt not in self._outcomes)
            stunts = np.frombuffer(b"".join(new), Stunt._dtype)
            self._outcomes.update(zip(new, play(self._trial_world, mesh, stunts), strict=True))
            for key, proposal, stunt in chosen:
                outcome = self._outcomes[stunt]
                works = outcome.is_played and judge(mesh, flood, proposal, outcome.ends, radius)
                if works and _is_wet(mesh, proposal) and outcome.kind in (WALK, DROP, JUMP):
                    outcome = outcome._replace(kind=SWIM)
                works = works and self._allows(kind_of(outcome.kind))
                proposal.outcome = PROVED if works else REFUTED
                links[key] += [(proposal, outcome)] * works
        return {key: _links_of(mesh, proved) for key, proved in links.items()}


def kind_of(key: int) -> str:
    """A link is named for the mode that it uses, in the word that a level's markup has."""
    return _KINDS.get(name_of(key), name_of(key))


def _is_wet(mesh: NavMesh, proposal: Proposal) -> bool:
    return SWIMMING in (
        mesh.cells[proposal.source.cell].kind,
        mesh.cells[proposal.target.cell].kind,
    )


def _key_of(group: Table[Proposal], row: int) -> bytes:
    return group.raw[row, : Stunt._dtype.itemsize].tobytes()


def _links_of(mesh: NavMesh, proved: list[tuple[Proposal, Outcome]]) -> NDArray[np.void]:
    links = Table(LinkRow, len(proved))
    for row, (proposal, outcome) in enumerate(proved):
        links[row]._write(stunt=proposal.stunt, end=to_world(mesh.plan, proposal.target.point))
        links[row]._write(kind=outcome.kind, seconds=outcome.seconds, length=outcome.length)
    return links.array


def _is_near(square: Square, size: float, reach: float, boxes: list[Box]) -> bool:
    side, x, y = (each * size for each in square)
    own = Box(
        Vec3(x - reach, y - reach, -math.inf), Vec3(x + side + reach, y + side + reach, math.inf)
    )
    return any(boxes_touch(own, box) for box in boxes)


def _capabilities_of(trial_world: TrialWorld, kinds: Collection[str] | None) -> Capabilities:
    settings, scene = trial_world.settings, trial_world.scene
    walk, fall = settings.walk, trial_world.sections["fall"]
    pull = max((scene.uniform_gravity.length() or 9.81) * fall.gravity_scale, 0.1)
    jump = settings.jump.speed * (
        kinds is None or not {"jump", "mantle", "ledge"}.isdisjoint(kinds)
    )
    lag = walk.acceleration_halflife * (1 - walk.acceleration_compensation) * (not walk.is_classic)
    run_up = walk.max_speed * (0.6 * walk.max_speed / max(walk.acceleration, 0.01) + 2 * lag + 0.1)
    return Capabilities.new(
        speed=walk.max_speed,
        run_up=min(run_up, _LONGEST_RUN_UP),
        jump_speed=jump,
        pull=pull,
        reach=min(max(2.6 * walk.max_speed * jump / pull, 6 * trial_world.radius), _FURTHEST),
        drop=DEEPEST_DROP * (kinds is None or not {"drop", "jump", "swim"}.isdisjoint(kinds)),
        crouches=trial_world.survey.crouched_height < trial_world.survey.height,
    )


def _climb_of(trial_world: TrialWorld, capabilities: Capabilities) -> float:
    sections, height = trial_world.sections, trial_world.survey.height
    apex, heights = capabilities.jump_speed**2 / (2 * capabilities.pull), [trial_world.survey.rise]
    if capabilities.jump_speed:
        heights += [apex + trial_world.radius, getattr(sections.get("mantle"), "max_height", 0.0)]
        if (hang := sections.get("ledge_hang")) and trial_world.scene.needs["into ledge_hang"]:
            heights.append(apex + hang.hand_height * height + hang.reach)
    if (swim := sections.get("swim")) and trial_world.scene.needs["water"]:
        heights.append(trial_world.survey.floating_depth + swim.edge_height)
    return float(max(heights)) + 0.05
