"""`Replica`: keeps a client's scene and labels as the server's records say that they are."""

import json
import struct
import zlib
from typing import Any, get_args

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.formats.archive import Archive
from footwork.jit import Table
from footwork.level.gravity import checked_field
from footwork.level.level import Level
from footwork.level.storing import Shapes, from_json, stored_rotation
from footwork.movement.mover import Workspace
from footwork.net import messages
from footwork.net.others import ROWS, Others, give_label
from footwork.net.pieces import Pieces
from footwork.net.scene_news import MOST_PIECES, PLACES_FIELDS, SCENE, is_loose
from footwork.net.watching import Place
from footwork.physics.system import check_props
from footwork.scene.plans import PieceKind, Plan
from footwork.scene.storing import plan_from_json
from footwork.tick.roster import Numbers, Roster
from footwork.tick.system import System
from footwork.world import editing
from footwork.world.character import Character
from footwork.world.inside import simulation_of
from footwork.world.labels import from_text, set_from_text


class _ClientSystem(System):
    """A client's part in its world's ticks. It keeps its rows where they are, in use or not."""

    name, is_copied = "Client", False

    def __init__(self, pieces: Pieces) -> None:
        self._pieces, self.is_obeying = pieces, False

    def before_characters(self, work: Workspace) -> bytes:
        return self._pieces.place_props()

    def rows_to_keep(self, roster: Roster) -> list[slice]:
        return [slice(1 + ROWS)]

    def check_change(self, action: str) -> None:
        if not self.is_obeying and action != "change gravity":
            raise InputError(f"a client cannot {action}; do that on the server, which tells it")

    def before_restore(self, ids: Numbers) -> None:
        self.check_change("restore a snapshot")

    def ahead(self, scene: Any, roster: Roster) -> System:
        return _Idle()


class _Idle(System):
    name = _ClientSystem.name


class Replica:
    def __init__(self, hero: Character, others: Others, pieces: Pieces) -> None:
        self.simulation, self._hero = simulation_of(hero), hero
        self._others, self._pieces, self._system = others, pieces, _ClientSystem(pieces)
        self._functions: dict[int, Any] = {p.id: p.path for p in self.simulation.scene.on_paths}
        self.simulation.join(self._system)
        self.is_whole, self.loads = False, 0

    def take(self, kind: int, content: bytes, own_id: int | None) -> None:
        """Raises `InputError` for one that is not valid, after which the scene is of no use."""
        self._system.is_obeying = True
        try:
            if kind == messages.SCENE:
                with Archive.unpacked(content, SCENE) as archive:
                    self._take_scene(archive)
            elif kind == messages.PLACES:
                self._take_places(content)
            elif kind == messages.PIECE_DATA:
                self._take_data(json.loads(content))
            elif kind == messages.LABEL:
                self._take_label(own_id, *json.loads(content))
            else:
                raise InputError(f"there is no record of kind {kind}")
        except InputError:
            raise
        except (
            struct.error,
            zlib.error,
            ValueError,
            TypeError,
            LookupError,
            RecursionError,
            OverflowError,
        ) as error:
            raise InputError(f"a record is damaged ({error!r})") from None
        finally:
            self._system.is_obeying = False

    def _take_scene(self, archive: Archive) -> None:
        about, simulation, scene = archive.about, self.simulation, self.simulation.scene
        shapes = Shapes(archive)
        added = [
            (
                each,
                shapes.get(each["shape"])
                if "shape" in each
                else self._plan(each["shape_of"]).shape,
            )
            for each in about["added"]
        ]
        for plan in sorted(map(self._plan, about["removed"]), key=lambda each: -each.id):
            family = scene.family_of(plan)
            editing.remove(simulation, plan)
            for each in family:
                self._pieces.forget(each)
        self._keep_time(about)
        for stored, shape in added:
            self._add(stored, shape)
        off = {self._plan(slot): frozenset(names) for slot, names in about["off"]}
        for plan in scene.switched_off.keys() | off.keys():
            for name in off.get(plan, frozenset()) ^ scene.switched_off.get(plan, frozenset()):
                editing.set_solid(simulation, [plan], name, name not in off.get(plan, ()))
        self._take_gravity(about)

    def _keep_time(self, about: dict[str, Any]) -> None:
        """A load puts the world's clock back, and the server's own goes on."""
        shift = checks.count(about["shift"], "shift", -(2**53), 2**53)
        self.simulation.tick = max(self.simulation.tick + self._pieces.shift - shift, 0)
        self._pieces.shift = shift
        if self.loads != about["loads"]:
            self.loads = checks.count(about["loads"], "loads", 0, 2**53)
            self._pieces.begin_again()

    def _add(self, stored: dict[str, Any], shape: Level) -> None:
        scene, parent = self.simulation.scene, stored["parent"]
        name = checks.instance(stored["name"], "name", str)
        kind: Any = checks.known(stored["kind"], "kind", get_args(PieceKind))
        function = None if stored["is_loose"] else self._functions.get(stored["id"])
        parent = None if parent is None else self._plan(parent)
        plan = plan_from_json(stored, name, kind, shape, parent, function)
        plan.id = checks.count(stored["id"], "id", parent.id + 1 if parent else 1, 2**32 - 1)
        plan.slot = checks.count(stored["slot"], "slot", 1, 2 * MOST_PIECES)
        if plan.slot < len(scene.pieces) and scene.pieces[plan.slot]:
            raise InputError(f"the place of {name!r} is taken")
        if bool(plan.matter) != (kind == "prop") or (plan.matter and plan.path):
            raise InputError(f"{name!r} is no {kind}")
        check_props(plan)
        set_from_text(plan.data, _checked_text(stored["data"]))
        position, rotation = stored["pose"]
        editing.put(
            self.simulation, plan, checks.vector(position, "pose"), stored_rotation(rotation)
        )
        self._pieces.follow(plan, is_loose(plan))

    def _take_gravity(self, about: dict[str, Any]) -> None:
        scene, (first, *rest) = self.simulation.scene, map(from_json, about["gravity"])
        gravity = (
            checks.vector(first, "gravity") if isinstance(first, list) else checked_field(first)
        )
        fields = tuple(map(checked_field, rest))
        if (gravity, fields) != (scene.gravity, scene.added_fields):
            scene.set_gravity(gravity, fields)
            self.simulation.note_change(None)
        scene.gravity_varies = checks.flag(about["gravity_varies"], "gravity_varies")

    def _take_places(self, content: bytes) -> None:
        (tick,), most = PLACES_FIELDS.unpack_from(content), len(self.simulation.scene.pieces)
        rest = zlib.decompressobj().decompress(
            content[PLACES_FIELDS.size :], most * Place._dtype.itemsize
        )
        places = Table(Place, len(rest) // Place._dtype.itemsize)
        places.raw[:] = np.frombuffer(rest, np.uint8).reshape(places.raw.shape)
        self._pieces.take_places(places, checks.count(tick, "tick", 0, 2**53))
        self.is_whole = True

    def _take_data(self, texts: list[Any]) -> None:
        plans = {plan.id: plan for plan in self.simulation.scene.pieces if plan}
        for id, text in texts:
            set_from_text(plans[id].data, _checked_text(text))

    def _take_label(self, own_id: int | None, id: int, *label: str) -> None:
        checks.count(id, "id", 0, 2**32)
        given = (checks.instance(label[0], "name", str), _checked_text(label[1])) if label else None
        if id != own_id:
            self._others.take_label(id, given)
        elif given:
            give_label(self._hero, given)

    def _plan(self, slot: int) -> Plan:
        pieces = self.simulation.scene.pieces
        if not (plan := pieces[checks.count(slot, "slot", 0, len(pieces) - 1)]):
            raise InputError(f"there is no piece in place {slot}")
        return plan


def _checked_text(text: str) -> str:
    checks.mapping(from_text(checks.instance(text, "data", str)), "data")
    return text
