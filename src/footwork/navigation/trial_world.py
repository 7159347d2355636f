"""A world of the navigator's own, with those pieces of the real one that stand still."""

import dataclasses
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from footwork.collision.pieces import box_to_local, box_to_world
from footwork.collision.shapes import Box, merged
from footwork.errors import InputError
from footwork.jit import Table
from footwork.level.gravity import Gravity
from footwork.level.level import Level
from footwork.math import ZERO, Vec3
from footwork.math.poses import Pose, pose_of
from footwork.math.rotations import UP_OF, forward_for
from footwork.modes.mode import Mode
from footwork.modes.registry import BUILT_IN
from footwork.modes.settings import Settings
from footwork.movement.mover import Workspace
from footwork.navigation.fixtures import Fixture
from footwork.navigation.scanning import PITCH
from footwork.navigation.standing import Cost, Costs, Survey, Zone
from footwork.navigation.tiles import unit_for
from footwork.scene.plans import Plan
from footwork.world import commands
from footwork.world.simulation import Simulation

_STEEPEST_STRIDE = math.radians(60)


class Conditions(NamedTuple):
    """All but the pieces that decides where a character can go."""

    level: Level
    settings: Settings
    modes: tuple[type[Mode], ...]
    tick_rate: float
    gravity: Vec3 | Gravity
    gravity_fields: tuple[Gravity, ...]


class Mark(NamedTuple):
    """One thing in a scene. Where two scenes' marks are the same, so is their navigation."""

    name: str
    box: Box  # In the plan.


class TrialWorld:
    """Its first character is the probe, and the rest try links."""

    def __init__(
        self, conditions: Conditions, costs: Mapping[str, float], kinds: Collection[str] | None
    ) -> None:
        level, settings, modes, tick_rate, gravity, fields = conditions
        self.settings = settings.replace(capsule={"solid": False})
        self.simulation = Simulation(
            _bare(level), tick_rate, gravity, 1, {m.name: m for m in modes}
        )
        self.scene, self._costs, self._kinds = self.simulation.scene, costs, kinds
        self.scene.set_gravity(gravity, fields)
        if gravity == ZERO and not fields:
            raise InputError("a Navigator needs gravity, to tell which way is up")
        self.copies: dict[Fixture, tuple[Plan, list[Mark]]] = {}
        self.survey = self._new_survey(
            self.simulation.up if any(self.scene.uniform_gravity) else UP_OF[level.up]
        )
        commands.spawn(self.simulation, np.zeros((1, 3)), [self.settings], None)
        self.simulation.roster.bodies[0].alive = False

    def _new_survey(self, up: Vec3) -> Survey:
        self.sections = self.simulation.roster.sections_of(self.settings)
        (row,), walk = self.simulation.roster.rows_for([self.settings]), self.settings.walk
        rules, ahead = self.simulation.roster.rules["walk"][row], forward_for(up)
        unit, slope = unit_for(rules.radius), min(math.radians(walk.max_slope), _STEEPEST_STRIDE)
        self.radius, self._swim = rules.radius, self.sections.get("swim")
        crouches = self._kinds is None or "crouch" in self._kinds
        return Survey.new(
            plan=Pose(ZERO, up.cross(ahead) + ZERO, ZERO - ahead, up),
            unit=unit,
            rise=max(walk.step_height, PITCH * unit * math.tan(slope)) + 0.2 * rules.radius,
            height=rules.height,
            crouched_height=rules.crouched_height if crouches else rules.height,
            hops=self.settings.jump.speed > 0 and (self._kinds is None or "jump" in self._kinds),
            swims=self._kinds is None or "swim" in self._kinds,
        )

    def match(self, fixtures: Iterable[Fixture], zones: Mapping[Box, float]) -> None:
        """Have these and no others."""
        scene, wanted = self.scene, dict.fromkeys(fixtures)
        for gone in [each for each in self.copies if each not in wanted]:
            copy, _ = self.copies.pop(gone)
            if copy.id:
                scene.remove(copy)
        for new in [each for each in wanted if each not in self.copies]:
            copy = self._add(new) if new.plan.id else self.pieces[0]
            if scene.switched_off.get(copy, frozenset()) != new.switched_off:
                scene.switch_off(copy, new.switched_off)
            self.copies[new] = copy, self._marks_of(new)
        self._note_scene(zones)

    def marks(self) -> set[Mark]:
        return {mark for _, marks in self.copies.values() for mark in marks}

    @property
    def pieces(self) -> list[Plan]:
        return [plan for plan in self.scene.pieces if plan]

    def _add(self, fixture: Fixture) -> Plan:
        plan, position, rotation, _ = fixture
        copy = Plan(plan.name, "static", _bare(plan.shape), position, rotation, None, plan.layer)
        copy.one_way = plan.one_way
        self.scene.add(copy, 0, 0.0)
        return copy

    @contextmanager
    def running(self, fixture: Fixture) -> Iterator[int]:
        """With a platform on its route for a while. Gives its slot."""
        plan, position, rotation, _ = fixture
        route = dataclasses.replace(plan.path, paused=False)  # type: ignore[type-var]
        copy = Plan(plan.name, "platform", _bare(plan.shape), position, rotation, route, plan.layer)
        self.scene.add(copy, 0, 0.0)
        try:
            yield copy.slot
        finally:
            self.scene.remove(copy)

    def offers_links(self, fixture: Fixture) -> bool:
        """Whether any mode may have attempts for it. The built-in ones all need tracks."""
        modes = self.simulation.roster.modes
        return bool(fixture.plan.shape.tracks) or any(
            BUILT_IN.get(name) is not mode for name, mode in modes.items()
        )

    def box_of(self, fixture: Fixture) -> Box:
        return self.in_plan(fixture.plan.shape._reach, pose_of(fixture.position, fixture.rotation))

    def in_plan(self, box: Box, pose: Pose) -> Box:
        return box_to_local(self.survey.plan, box_to_world(pose, box))

    def irregular(self) -> list[Box]:
        """In the plan: where a flat floor may not be all alike, for water or for gravity."""
        if len(self.scene.tables.fields):
            return [self.bounds]
        rows = self.scene.colliders.rows
        return [
            self.in_plan(plan.shape._features.water.boxes.items[index].box, rows[plan.slot].pose)
            for plan in self.pieces
            for index in range(len(plan.shape.water))
        ]

    def probe(self) -> Workspace:
        """With the probe in hand, as row 0."""
        body, up = self.simulation.roster.bodies[0], self.survey.plan.z
        body.up, body.height = up, 2 * self.radius
        return self.simulation.ticker.workspace_for(0)

    def _marks_of(self, fixture: Fixture) -> list[Mark]:
        """An object that is switched off has its own, so that the rest of its piece is left be."""
        plan, position, rotation, switched_off = fixture
        shape, pose = plan.shape, pose_of(position, rotation)
        name = f"{shape._digest} {plan.layer} {plan.one_way} {position} {rotation}"
        marks = [Mark(name, self.box_of(fixture))]
        for object in switched_off:
            parts = [part for part, (own, _) in enumerate(shape._tags) if own == object]
            tracks = [track.spline.outline() for track in shape.tracks if track.name == object]
            points = np.concatenate(
                [shape.triangles[np.isin(shape._parts, parts)].reshape(-1, 3), *tracks]
            )
            if len(points):
                box = Box(Vec3(*points.min(0).tolist()), Vec3(*points.max(0).tolist()))
                marks.append(Mark(f"{name} without {object}", self.in_plan(box, pose)))
        return marks

    def _note_scene(self, zones: Mapping[Box, float]) -> None:
        survey, scene, height = self.survey, self.scene, self.survey.height
        boxes = scene.colliders.rows.array["box"][[plan.slot for plan in self.pieces]]
        whole = merged(
            Box(*scene.level.bounds), Box(Vec3(*boxes["low"].min(0)), Vec3(*boxes["high"].max(0)))
        )
        self.bounds = low, high = box_to_local(survey.plan, whole)
        survey.lowest, survey.highest = low.z - 1, high.z + 1
        if self._swim and scene.needs["water"]:
            survey.wading_depth = self._swim.enter_depth * height
            survey.floating_depth = min(self._swim.float_depth, 1) * height
        survey.zones = Table(Zone, len(zones))
        for index, (box, cost) in enumerate(zones.items()):
            survey.zones[index]._write(box=box, cost=cost)
        survey.costs = Table(Costs, len(scene.pieces) * bool(self._costs))
        for plan in self.pieces if self._costs else ():
            costs = np.array([self._costs.get(surface, 1.0) for _, surface in plan.shape._tags])
            survey.costs[plan.slot].by_part = by_part = Table(Cost, len(costs))
            by_part.array["value"] = np.where(np.isinf(costs), 0.0, costs)


def _bare(shape: Level) -> Level:
    """Without its platforms and props, which are pieces of their own. It shares the trees."""
    if not shape._markup.platforms:
        return shape
    bare, markup = Level.__new__(Level), dataclasses.replace(shape._markup, platforms=())
    vars(bare).update(vars(shape), _tree=shape._tree, _markup=markup, _has_props=False)
    return bare
