"""`Scene`: the pieces of a world by slot, and its gravity, kept in step with their tables."""

import copy
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from footwork.collision.pieces import (
    DEFAULT_LAYER,
    EVERY_LAYER,
    LEVEL,
    PartRule,
    index_of,
)
from footwork.collision.tree import Tree
from footwork.jit import Table
from footwork.level.features import Features
from footwork.level.gravity import Gravity, field_table, pack_fields
from footwork.level.level import Level
from footwork.level.routes import Route, Stop
from footwork.level.tracks import Track
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion
from footwork.scene import placing
from footwork.scene.directory import Directory
from footwork.scene.joined_tracks import JoinedTracks, TrackPart
from footwork.scene.layers import Layers
from footwork.scene.plans import Plan
from footwork.scene.slots import Slots
from footwork.scene.tables import (
    IN_THIS_TICK,
    Flag,
    Slot,
)
from footwork.scene.ties import holders_of, tie

_NO_TREE, _NO_FEATURES, _NO_STOPS = Table(Tree, 0), Table(Features, 0), Table(Stop, 0)
_NO_RULES, _NO_SLOTS = Table(PartRule, 0), Table(Slot, 0)


class Scene(Slots):
    """`needs` counts the pieces that need each optional part of a tick, which `needs_of` tells."""

    def __init__(
        self, level: Level, gravity: Vec3 | Gravity, needs_of: Callable[[Level], Iterable[str]]
    ) -> None:
        super().__init__()
        self.level, self.layers, self._needs_of = level, Layers(), needs_of
        self.next_id = 0
        self.switched_off: dict[Plan, frozenset[str]] = {}
        self.needs, self.version = Counter[str](), 0  # It rises when needs or tracks change.
        self.edits = 0
        self.gravity, self.added_fields = gravity, level.gravity_fields
        self.known = weakref.WeakKeyDictionary[Plan, None]()  # In the order in which they came.
        self.kept: set[Plan] = set()  # A snapshot that has become bytes may ask for these.
        self._children: dict[Plan, dict[Plan, None]] = {}
        self._moving: dict[Plan, None] = {}
        self.props: dict[Plan, None] = {}
        self.tied: dict[Plan, None] = {}  # Those with joints.
        self.holds_props, self.directory = False, Directory()
        self.on_paths: dict[Plan, None] = {}
        self.joined_tracks = JoinedTracks()
        self._fields_by_id: dict[int, bytes] = {}  # Those of added pieces, packed.
        self._needs = weakref.WeakKeyDictionary[Level, tuple[str, ...]]()
        self._is_listed = False
        self.add(Plan("level", "static", level), 0, 0.0)
        self.set_gravity(gravity, level.gravity_fields)

    def add(self, plan: Plan, tick: int, seconds: float) -> list[Plan]:
        """Returns it, and the platforms that it has brought."""
        plans = plan.with_its_platforms()
        pose = plan.pose_on_path(tick) if callable(plan.path) else None
        for each in plans:  # Whatever can be refused comes first.
            self._rules_for(each)
        holders = {each: holders_of(each, plans, self.pieces) for each in plans if each.matter}
        for each in plans:
            each.id, each.slot, self.next_id = self.next_id, self._free_slot(), self.next_id + 1
            self._install(each)
            is_paused = isinstance(each.path, Route) and each.path.paused
            state = self.states[each.slot]
            state.alive, state.added_at, state.clock = True, tick, tick * seconds * (not is_paused)
            if is_paused:
                state.is_steered = state.is_paused = True
            if pose and each is plan:
                placing.put_at(self.tables, each.slot, *pose, True)
            else:
                placing.put_at_home(self.tables, each.slot, True)
        for each, others in holders.items():
            each.ties = tuple(tie(each, other, self.states) for other in others)
        return plans

    def hold_props(self) -> None:
        """From now on they are as platforms with no path, and move only if they are told to."""
        self.holds_props = True
        for plan in list(self.props):
            self.hold(plan, True)

    def hold(self, plan: Plan, is_held: bool) -> None:
        """Make one prop a platform with no path, or a rigid body again."""
        self._unlist(plan)
        self._list(plan, not is_held)
        placing.settle_one(self.tables, plan.slot)

    def put(self, plan: Plan, position: Vec3, rotation: Quaternion, tick: int) -> None:
        """Add one piece alone, whose id and whose free slot have been chosen elsewhere."""
        self._rules_for(plan)
        self._make_room(plan.slot + 1)
        self.next_id = max(self.next_id, plan.id + 1)
        self._install(plan)
        self.states[plan.slot]._write(alive=True, added_at=tick)
        placing.put_at(self.tables, plan.slot, position, rotation, True)

    def remove(self, plan: Plan) -> None:
        """Its children must have gone."""
        self._uninstall(plan)
        self._trim()

    def family_of(self, plan: Plan) -> list[Plan]:
        """It and all that goes with it, each after its parent."""
        children = self._children.get(plan, ())
        return [plan, *(each for child in children for each in self.family_of(child))]

    def teleport(self, plan: Plan, position: Vec3, rotation: Quaternion) -> None:
        placing.put_at(self.tables, plan.slot, position, rotation, False)
        for each in self.family_of(plan)[1:]:
            if each.is_attached:
                placing.put_at_home(self.tables, each.slot, False)

    def switch_off(self, plan: Plan, objects: frozenset[str]) -> None:
        """These and no others, of a piece's objects."""
        self.switched_off.pop(plan, None)
        if objects:
            self.switched_off[plan] = objects
        placing.take_out(self.tables, plan.slot)
        self._write_rules(plan)
        placing.settle_all(self.tables, len(self.pieces))
        self._note_tracks(plan)

    def restore(
        self,
        pieces: Sequence[Plan | None],
        states: NDArray[np.void],
        switched_off: dict[Plan, frozenset[str]],
    ) -> None:
        if list(pieces) != self.pieces:
            for slot, plan in enumerate(self.pieces):
                if plan and not (slot < len(pieces) and pieces[slot] is plan):
                    self._uninstall(plan)
            self._make_room(len(pieces))
            coming = {p: slot for slot, p in enumerate(pieces) if p and self.pieces[slot] is not p}
            for plan in sorted(coming, key=lambda each: each.id):
                plan.slot = coming[plan]
                self._install(plan)
            self._trim()
            self._list_the_free()
        for plan in self.switched_off.keys() | switched_off.keys():
            if self.switched_off.get(plan) != switched_off.get(plan):
                self.switch_off(plan, switched_off.get(plan, frozenset()))
        self.states.raw[: len(states)] = states.view(np.uint8).reshape(len(states), -1)
        placing.settle_all(self.tables, len(self.pieces))

    def shrink(self) -> bool:
        """A dict keeps the room of all that it has held, so they are made anew when many go."""
        if not self._has_shrunk:
            return False
        self.known, self._needs = self.known.copy(), self._needs.copy()
        self._moving, self.on_paths = dict(self._moving.items()), dict(self.on_paths.items())
        self._children, self._has_shrunk = dict(self._children.items()), False
        self.merger.shrink()
        self.directory.shrink()
        return True

    def need(self, part: str) -> None:
        """From now on. Such a part does nothing where it is not needed, so it is left on."""
        if part not in self.needs:
            self.needs[part], self.version = 1, self.version + 1

    @property
    def gravity_varies(self) -> bool:
        """Whether it has ever been other than one vector. Characters then follow it."""
        return "gravity" in self.needs

    @gravity_varies.setter
    def gravity_varies(self, varies: bool) -> None:
        if varies or len(self.tables.fields):
            self.need("gravity")
        elif self.needs.pop("gravity", 0):
            self.version += 1

    @property
    def moving(self) -> list[Plan]:
        """The platforms and what they carry, each after its parent."""
        return sorted(self._moving, key=lambda each: each.id)

    @property
    def has_platforms(self) -> bool:
        return bool(self._moving)

    @property
    def uniform_gravity(self) -> Vec3:
        return self.gravity if isinstance(self.gravity, Vec3) else ZERO

    def set_gravity(self, gravity: Vec3 | Gravity, fields: tuple[Gravity, ...]) -> None:
        self.gravity, self.added_fields = gravity, fields
        placed = b"".join([self._fields_by_id[id] for id in sorted(self._fields_by_id)])
        last = pack_fields([] if isinstance(gravity, Vec3) else [gravity])
        table = field_table(pack_fields(fields) + placed, last)
        self.tables.gravity, self.tables.fields = self.uniform_gravity, table
        if len(table):
            self.need("gravity")

    def aim_platforms(self, tick: int) -> None:
        """Get the tables ready for platforms to move in a tick."""
        if not self._is_listed:
            slots = [plan.slot for plan in self.moving]
            self.tables.platforms, self._is_listed = Table(Slot, len(slots)), True
            self.tables.platforms.array["value"] = slots
        if not self.on_paths:
            return
        # All paths are asked first, so that one that fails has changed nothing.
        for plan, pose in [(plan, plan.pose_on_path(tick)) for plan in self.on_paths]:
            state = self.states[plan.slot]
            (state.target_position, state.target_rotation), state.target = pose, IN_THIS_TICK

    def copy(self, has_bodies: bool) -> "Scene":
        """To run ahead without changing this one. No piece may be added to it, or removed."""
        self.join_tracks()
        if not (self._moving or has_bodies):
            return self
        other = copy.copy(self)
        other.colliders, other.tables = self.colliders._copied(), self.tables._copied()
        other.tables.colliders = other.colliders._table
        for tree in (other.colliders.moving, other.colliders.still)[: 1 + bool(self.props)]:
            tree.nodes = tree.nodes.resized(len(tree.nodes))
        slots = len(self.states)
        other._set_tables(self.states.resized(slots), self._setups, self._rows.resized(slots))
        return other

    def tags(self, triangle: int) -> tuple[str | None, str | None]:
        """The object and the surface of a triangle of any piece."""
        plan = self.plan_of(triangle)
        return plan.tags(index_of(triangle)) if plan else (None, None)

    def track(self, number: int) -> tuple[Track, tuple[TrackPart, ...]]:
        """That which a character holds, and the pieces' own tracks that it is made of."""
        self.join_tracks()
        return self.joined_tracks.track(self.plan_of(number), index_of(number))

    def join_tracks(self) -> None:
        """It waits until the tracks are needed, so that adding many pieces does it once."""
        if self.joined_tracks.is_stale:
            self.joined_tracks.update(self.tables, self.switched_off)

    def _install(self, plan: Plan) -> None:
        shape, slot, parent = plan.shape, plan.slot, plan.parent
        self.pieces[slot], plan.last_state, self.known[plan] = plan, None, None
        collider, setup = self._rows[slot], self._setups[slot]
        collider.tree, collider.bounds, collider.pace = shape._tree._table, shape._reach, 1.0
        self._write_rules(plan)
        setup.features, setup.parent = shape._features._table, parent.slot if parent else LEVEL
        setup.home_position, setup.home_rotation = plan.position, plan.rotation
        setup.is_platform, setup.is_attached = plan.moves, plan.is_attached
        collider.can_move, setup.rigid = plan.moves, 0
        setup.has_route = isinstance(plan.path, Route)
        setup.timetable.halts = False
        if isinstance(plan.path, Route):
            plan.path._pack(setup.timetable)
        if parent:
            self._children.setdefault(parent, {})[plan] = None
        self._list(plan, not self.holds_props)
        if plan.moves:
            self.need("platforms")
        if plan.moves or any(shape._traits):
            self.need("surfaces")
        if callable(plan.path):
            self.on_paths[plan] = None
        self._count(plan, 1)

    def _uninstall(self, plan: Plan) -> None:
        slot = plan.slot
        placing.take_out(self.tables, slot)
        plan.last_state = self.states[slot]._copied()
        self._release(slot)
        collider, setup = self._rows[slot], self._setups[slot]
        collider.tree, collider.rules = _NO_TREE, _NO_RULES
        setup.features, setup.timetable.stops = _NO_FEATURES, _NO_STOPS
        self._unlist(plan)
        if plan.parent:
            del self._children[plan.parent][plan]
            if not self._children[plan.parent]:
                del self._children[plan.parent]
        for index in (self.on_paths, self.switched_off):
            index.pop(plan, None)
        self._count(plan, -1)
        self.merger.note(plan, False)

    def _list(self, plan: Plan, may_tumble: bool) -> None:
        self._setups[plan.slot].is_prop = bool(plan.matter) and may_tumble
        if plan.matter and may_tumble:
            self.props[plan] = None
            self.tied |= {plan: None} if plan.matter.joints else {}
            self.need("props")
        elif plan.moves:
            self._moving[plan], self._is_listed = None, False

    def _unlist(self, plan: Plan) -> None:
        if plan in self._moving:  # Props read the list, and with none left no tick makes it anew.
            self.tables.platforms, self._is_listed = _NO_SLOTS, False
        for index in (self._moving, self.props, self.tied):
            index.pop(plan, None)

    def _count(self, plan: Plan, change: int) -> None:
        shape, self.edits = plan.shape, self.edits + 1
        if shape not in self._needs:
            self._needs[shape] = tuple(self._needs_of(shape))
        for part in self._needs[shape]:
            before = self.needs[part]
            self.needs[part] += change
            self.version += not (before and self.needs[part])
        self._note_tracks(plan, change > 0)
        self.directory.note(plan, change > 0)
        if shape.gravity_fields and plan.slot != LEVEL:
            self._fields_by_id.pop(plan.id, None)
            if change > 0:
                self._fields_by_id[plan.id] = pack_fields(shape.gravity_fields, plan.slot)
            self.set_gravity(self.gravity, self.added_fields)

    def _note_tracks(self, plan: Plan, is_there: bool = True) -> None:
        if plan.shape.tracks:
            self.joined_tracks.note(plan, is_there)
            self.version += 1

    def _rules_for(self, plan: Plan) -> tuple[int, Table[PartRule]]:
        shape, off = plan.shape, self.switched_off.get(plan, frozenset())
        own = self.layers.bit_for(plan.layer)
        if not (off or plan.one_way or shape._has_rules):
            return own, _NO_RULES
        rules = Table(PartRule, len(shape._tags))
        for part, ((name, _), traits) in enumerate(zip(shape._tags, shape._traits, strict=True)):
            bit = self.layers.bit_for(traits.layer) if traits and traits.layer else own
            one_way = plan.one_way or bool(traits and traits.one_way)
            rules[part]._write(layer=bit * (name not in off), one_way=one_way)
        return EVERY_LAYER, rules

    def _write_rules(self, plan: Plan) -> None:
        collider = self._rows[plan.slot]
        collider.layer, collider.rules = layer, _ = self._rules_for(plan)
        self.merger.note(plan, layer == DEFAULT_LAYER)
        setup, off = self._setups[plan.slot], self.switched_off.get(plan)
        if off or len(setup.muted):
            setup.muted = Table(Flag, len(plan.shape._markup.triggers))
            setup.muted.array["value"] = [
                t.name in (off or ()) for t in plan.shape._markup.triggers
            ]
