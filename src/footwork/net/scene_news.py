"""What the server tells its clients of the scene: pieces, where they are, their data, and gravity.

A record of the scene is an archive, as a save is. It holds how the scene differs from what the
client has, so the same code serves a change in play, a late joiner and a loaded game.
"""

import io
import json
import struct
import weakref
import zlib
from typing import Any

import numpy as np

from footwork.formats.archive import Archive
from footwork.jit import Table
from footwork.level.digests import digest
from footwork.level.level import Level
from footwork.level.storing import Shapes, as_json
from footwork.net import messages, watching
from footwork.net.exchange import record_of
from footwork.net.inventory import Inventory, PieceKey, bare_inventory, inventory_of
from footwork.net.labels import Changes
from footwork.net.watching import Watch
from footwork.physics.system import Physics
from footwork.physics.tables import Rigid
from footwork.scene.plans import Plan
from footwork.scene.storing import plan_as_json
from footwork.world.simulation import Simulation

SCENE = "change of scene"
MOST_PIECES = 100_000
PLACES_FIELDS = struct.Struct("<q")  # The tick.

_NO_RIGIDS = Table(Rigid, 0)


class SceneNews:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self._scene = simulation, simulation.scene
        self.setup, self.bare = inventory_of(self._scene.pieces), bare_inventory(simulation.level)
        self.watches = Table(Watch, 0)
        self.loads = 0
        """How often the world has gone back to a saved state."""
        self.has_changed = True
        self._told: Inventory = {}
        self._told_rest: dict[str, Any] = {}
        self._data, self._shape_keys = Changes("piece"), weakref.WeakKeyDictionary[Level, bytes]()
        self.changes(simulation.tick)

    @property
    def needs_the_setup(self) -> bool:
        """Whether a client must have made some of its pieces, since they follow functions."""
        return any(callable(plan.path) for plan in self.setup.values())

    def note_load(self) -> None:
        self.loads, self.has_changed = self.loads + 1, True

    def changes(self, tick: int) -> bytes:
        """Records for all who have joined. `tick` is the server's own, which never goes back."""
        if not self.has_changed:
            return b""
        now, rest = inventory_of(self._scene.pieces), self._rest(tick)
        gone, is_loaded = (
            self._told.keys() - now.keys(),
            rest["loads"] != self._told_rest.get("loads"),
        )
        for item in gone:
            self._data.forget(item.id)
        data, self.has_changed = self.data_changes(), False  # First, since it may raise.
        if now.keys() == self._told.keys() and rest == self._told_rest:
            return data
        fresh = {item: plan for item, plan in now.items() if is_loaded or item not in self._told}
        record = self._scene_record(self._told, now, rest) if self._told_rest else b""
        self._rewatch(gone, fresh, tick)
        self._told, self._told_rest = now, rest
        slots = [plan.slot for plan in fresh.values() if plan.moves]
        return record + self._places_record(slots, tick) + data

    def everything(self, has_the_setup: bool, tick: int) -> bytes:
        """Records for one who joins. The places come last, and tell it that it is up to date."""
        known = self.setup if has_the_setup else self.bare
        slots = np.flatnonzero(self.watches.array["place"]["id"])
        scene = self._scene_record(known, self._told, self._told_rest)
        return scene + _data_record(self._data.texts) + self._places_record(slots, tick)

    def moves(self, tick: int) -> bytes:
        """After a tick: a record of the pieces that have come to rest, or have been steered."""
        if not len(self.watches):
            return b""
        physics = self.simulation.system_named(Physics.name)
        rigids = physics.bodies.rigids if isinstance(physics, Physics) else _NO_RIGIDS
        seconds = 1 / self.simulation.tick_rate
        if not watching.watch_pieces(self._scene.tables, self.watches, rigids, tick, seconds):
            return b""
        slots = np.flatnonzero(self.watches.array["is_due"])
        self.watches.array["is_due"] = False
        return self._places_record(slots, tick)

    def data_changes(self) -> bytes:
        texts = self._data.texts
        for plan in filter(None, self._scene.pieces):
            if plan.data or plan.id in texts:
                self._data.compare(plan.id, plan.name, plan.data)
        return _data_record({id: texts[id] for id in self._data.take_changed()})

    def _rest(self, tick: int) -> dict[str, Any]:
        scene = self._scene
        return {
            "loads": self.loads,
            "shift": tick - self.simulation.tick,
            "off": sorted((plan.slot, sorted(names)) for plan, names in scene.switched_off.items()),
            "gravity": [as_json(scene.gravity), *map(as_json, scene.added_fields)],
            "gravity_varies": scene.gravity_varies,
        }

    def _scene_record(self, known: Inventory, now: Inventory, rest: dict[str, Any]) -> bytes:
        archive, coming = Archive(dict(rest), {}), sorted(now.keys() - known.keys())
        shapes, added = Shapes(archive), []
        slots = {self._key_of(p.shape): item.slot for item, p in known.items()} if coming else {}
        numbers: dict[bytes, int] = {}
        for item in coming:
            plan, state = now[item], self._scene.states[item.slot]
            key, pose = self._key_of(plan.shape), (state.position, state.rotation)
            stored = plan_as_json(plan) | {"id": item.id, "slot": item.slot, "pose": pose}
            stored |= {
                "name": plan.name,
                "kind": plan.kind,
                "data": self._data.texts.get(item.id, ""),
            }
            if key in slots:
                stored["shape_of"] = slots[key]
            else:
                stored["shape"] = numbers[key] = (
                    numbers[key] if key in numbers else shapes.put(plan.shape)
                )
            added.append(stored | {"is_loose": self._is_loose(item, plan)})
        archive.about |= {"added": added, "removed": [i.slot for i in known.keys() - now.keys()]}
        archive.write(file := io.BytesIO(), SCENE)
        return record_of(messages.SCENE, file.getvalue())

    def _key_of(self, shape: Level) -> bytes:
        if shape not in self._shape_keys:
            self._shape_keys[shape] = digest([shape, shape._fingerprint, shape._tags, shape._parts])
        return self._shape_keys[shape]

    def _is_loose(self, item: PieceKey, plan: Plan) -> bool:
        """No function can be sent, so a client sees a new one's platform as if moved by hand."""
        return is_loose(plan) or (callable(plan.path) and item not in self.setup)

    def _rewatch(self, gone: set[PieceKey], fresh: Inventory, tick: int) -> None:
        moving = {item: plan for item, plan in fresh.items() if plan.moves}
        rows = max([len(self.watches), *(item.slot + 1 for item in moving)])
        self.watches = self.watches.resized(rows) if rows > len(self.watches) else self.watches
        self.watches.raw[[item.slot for item in gone if item.slot < rows]] = 0
        for item, plan in moving.items():
            watch = self.watches[item.slot]
            watch.place._write(slot=item.slot, id=item.id)
            watch.is_loose = self._is_loose(item, plan)
            watching.note_afresh(self._scene.tables, watch, tick)

    def _places_record(self, slots: Any, tick: int) -> bytes:
        places = Table(watching.Place, len(slots))
        places.array[:] = self.watches.array["place"][slots]
        return record_of(
            messages.PLACES, PLACES_FIELDS.pack(tick) + zlib.compress(places.bytes_of(len(places)))
        )


def is_loose(plan: Plan) -> bool:
    return plan.moves and not (plan.path or plan.is_attached)


def _data_record(texts: dict[int, str]) -> bytes:
    return record_of(messages.PIECE_DATA, json.dumps([*texts.items()]).encode()) if texts else b""
