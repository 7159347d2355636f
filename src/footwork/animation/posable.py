"""`Posable`: the half of an `Animator` that works out poses, and what changes only those."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.animation import anatomy, posing
from footwork.animation.baked import FootKey, Key, Whole
from footwork.animation.given import Given
from footwork.animation.hands import motions
from footwork.animation.inertia import Offset
from footwork.animation.machine import StateMachine
from footwork.animation.poser import HANDS, STAGES, Memory, Poser
from footwork.animation.ragdolls import Ragdolls
from footwork.animation.shaking import strike
from footwork.animation.socket import Socket
from footwork.animation.source import Source, SourceRows
from footwork.animation.system import TABLE, AnimationSystem, Attachment
from footwork.errors import InputError
from footwork.jit import Table
from footwork.level.frames import as_quaternion
from footwork.math import ZERO, VectorLike, quaternions
from footwork.math.poses import UNTURNED
from footwork.math.rotations import Floats
from footwork.physics.system import Physics
from footwork.rig.clip import Clip
from footwork.rig.humanoid import lacking
from footwork.rig.skeleton import Skeleton
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import members_of, simulation_of

Mask = ArrayLike | Character | None
"""A truth value for each of a crowd, or one of its characters. `None` is all of them."""

_COMMANDED = ("stages", "gaze")


class Posable:
    """Nothing here affects movement, so snapshots hold none of it."""

    characters: Character | Crowd
    _machine: StateMachine
    _attachment: Attachment
    _system: AnimationSystem
    _get_ups: list[Clip]

    def __init__(self, characters: Character | Crowd, stages: Iterable[str]) -> None:
        self.characters, self._members = characters, members_of(characters)
        self._is_one, self._count = isinstance(characters, Character), len(self._members.ids)
        self._is_animated = np.ones(self._count, bool)
        self._poser = self._new_poser()
        self._poser.memories.array["stages"] = _bits_of(stages)
        self._posed_for: object = None

    def set_stages(self, stages: Iterable[str], mask: Mask = None) -> None:
        """Keep only some of "strides", "feet", "lean" and "hands", as for a distant crowd."""
        bits, places = _bits_of(stages), self._chosen(mask)[0]
        memories = self._poser.memories.array
        changed = places[memories["stages"][places] != bits]
        memories["stages"][changed], self._posed_for = bits, None
        if not bits & HANDS:
            memories["grips"][changed] = 0

    def look_at(self, point: ArrayLike | None, mask: Mask = None) -> None:
        """Turn the head toward a point in the world, as far as a neck goes. `None` ends that."""
        places, gazes = self._chosen(mask)[0], self._poser.memories.array["gaze"]
        if point is not None:
            gazes["target"][places] = (
                checks.vector(cast(VectorLike, point), "point")
                if self._is_one
                else checks.vectors(point, "point", self._count)[places]
            )
        if self._machine._baked.trunk.head >= 0:
            gazes["is_on"][places] = point is not None
        elif point is not None:
            anatomy.tell_once(self.skeleton, "no head, so it looks at nothing")

    def shake(self, part: str, impulse: ArrayLike, mask: Mask = None) -> None:
        """Hit a part of the body, such as "chest" or "left_hand", with an impulse in N·s.

        It gives way, as do the limbs that it hangs from, and springs back. Only the pose changes,
        so the character walks on.
        """
        skeleton, (places, rows) = self.skeleton, self._chosen(mask)
        struck = skeleton.humanoid[checks.known(part, "part of the body", skeleton.humanoid)]
        impulses, roster = checks.vectors(impulse, "impulse", self._count), self._members.roster
        masses = roster.shared_settings.array["capsule"]["mass"][
            roster.bodies.array["settings_row"][rows]
        ]
        strike(self._posed, skeleton, struck, places, impulses[places], masses)

    def socket(
        self, joint: str, offset: VectorLike = ZERO, rotation: Iterable[float] | None = None
    ) -> Socket:
        """A place that goes with a joint, or with a part of the body such as "right_hand".

        For a joint, `offset` and `rotation` are in its own axes. For a part they are the same on
        any rig: X to the left, Y up and Z ahead, as it stands in a T-pose with its palms down.
        """
        return Socket(self, joint, offset, rotation)

    @property
    def machine(self) -> StateMachine:
        return self._machine

    @property
    def skeleton(self) -> Skeleton:
        """The machine's. Its joints are the rows of a pose."""
        return self._machine.skeleton

    @property
    def positions(self) -> Floats:
        """Of each joint in the world, (joints, 3)."""
        return self._column(self._posed.world, "translation")

    @property
    def rotations(self) -> Floats:
        """Of each joint in the world, (joints, 4)."""
        return self._column(self._posed.world, "rotation")

    @property
    def matrices(self) -> Floats:
        """Both of those as (joints, 4, 4), for column vectors."""
        return quaternions.to_matrices(self.positions, self.rotations)

    @property
    def local_transforms(self) -> tuple[Floats, Floats]:
        """Translations and rotations in each joint's parent, as engines set them.

        A root's is in a node that has the character's `draw_position` and `draw_rotation`.
        """
        parts = Table(Key, self._count * len(self.skeleton))
        posing.take_apart(
            self._posed, as_quaternion(simulation_of(self.characters).rest_axes), parts
        )
        return self._column(parts, "translation"), self._column(parts, "rotation")

    @property
    def planted(self) -> NDArray[np.bool_]:
        """Whether the left and the right toe are down, by the clips' contacts and its own steps."""
        return np.asarray(self._own(self._posed.memories.array["planted"]["value"].copy()))

    @property
    def holding(self) -> NDArray[np.bool_]:
        """Whether the left and the right hand bear on something, such as a ledge or a prop."""
        return np.asarray(
            self._own(self._posed.memories.array["grips"]["limbs"]["bears"][:, :2].copy())
        )

    @property
    def holds(self) -> Floats:
        """(2, 3): where in the world each palm is meant to be, while it is `holding`."""
        return np.asarray(self._own(self._posed.memories.array["holds"]["value"].copy()))

    @property
    def traversal(self) -> Any:
        """The climb that is playing, or ""; for a crowd, an array of them.

        It is "step_up", "vault", "mantle", "ledge_climb" or "ladder_top".
        """
        motion = self._posed.memories.array["grips"]["motion"]
        return self._own(np.array(["", *motions.NAMES])[motion])

    @property
    def _capsules(self) -> Floats:
        return self._own(self._posed.memories.array["root"]["translation"].copy())  # type: ignore[no-any-return]

    def _pose_of(self, joint: int) -> tuple[Floats, Floats]:
        keys = self._posed.world.array[joint :: len(self.skeleton)]
        return self._own(keys["translation"].copy()), self._own(keys["rotation"].copy())

    @cached_property
    def _ragdolls(self) -> Ragdolls:
        return Ragdolls(self.skeleton, self._get_ups)

    def _plain_pose(self, places: NDArray[np.intp], blend: float) -> tuple[Floats, Floats]:
        """Without what posing remembers, which depends on when poses happen to have been read."""
        poser = self._new_poser()
        self._pose(poser, blend)
        keys = poser.world.array.reshape(self._count, -1)[places]
        return keys["translation"], keys["rotation"]

    def _new_poser(self) -> Poser:
        joints, slots = len(self.skeleton), 2 * self._count * bool(self._machine._sources)
        self._sourced: tuple[int, list[tuple[Source, SourceRows]]] = -1, []
        poser = Poser.new(
            machine=self._machine._baked,
            given=Given.new(
                joints=joints, keys=Table(Key, slots * joints), feet=Table(FootKey, 2 * slots)
            ),
            rows=Table(Whole, self._count),
            motions=motions.new_motions(),
            memories=Table(Memory, self._count),
            world=Table(Key, self._count * joints),
            shown=Table(Key, 2 * self._count * joints),
            offsets=Table(Offset, self._count * joints),
            pose=Table(Key, joints),
            model=Table(Key, joints),
        )
        # A row that is not alive is never posed, and must still hold rotations.
        poser.world.array["rotation"] = poser.memories.array["root"]["rotation"] = UNTURNED
        return poser

    @property
    def _table(self) -> Table[Any]:
        roster, members = self._members.roster, self._members
        if not self._system.has(self._attachment):
            raise InputError("this animator has been detached")
        if (
            self._count
            and members.rows[-1] < 0
            and not roster.has_spawned(int(members.ids[-1]), int(members.eras[-1]))
        ):
            raise InputError("its characters were spawned after the restored snapshot")
        return roster.tables[TABLE]

    @property
    def _playbacks(self) -> NDArray[np.void]:
        """The whole world's, by row."""
        return self._table.array

    def _read(self, *path: str) -> NDArray[Any]:
        _ = self._table
        return self._members.read(*path, table=TABLE)

    @property
    def _posed(self) -> Poser:
        simulation, _ = simulation_of(self.characters), self._table
        moment = simulation.tick, simulation.blend, simulation.edits
        if moment != self._posed_for:
            self._pose(self._poser, simulation.blend)
            self._posed_for = moment
        return self._poser

    def _pose(self, poser: Poser, blend: float) -> None:
        simulation = simulation_of(self.characters)
        poser.playbacks, poser.blend = self._table, blend
        poser.rows.array["value"] = np.where(self._is_animated, self._members.rows, -1)
        poser.time = (simulation.tick + blend) / simulation.tick_rate
        if self._machine._sources:
            self._ask_the_sources(poser, 1 / simulation.tick_rate)
        if simulation.system_named(Physics.name) and self._may_be_limp():
            poser.limpness = self._ragdolls.limpness._table
            self._ragdolls.limpness.bench = simulation.physics.link()._table
        posing.pose_all(simulation.ticker.workspace_for(0), poser)

    def _may_be_limp(self) -> bool:
        """A restore or a load can bring a ragdoll that this animator never started."""
        if "_ragdolls" in vars(self):
            return True
        has_mode = "ragdoll" in self._members.roster.modes and not lacking(self.skeleton.humanoid)
        return has_mode and bool(self._members.read("first", table="state.ragdoll").any())

    def _ask_the_sources(self, poser: Poser, seconds: float) -> None:
        roster, given = self._members.roster, poser.given
        given.seconds = seconds
        if self._sourced[0] != roster.layout:
            self._sourced = roster.layout, self._system.source_rows_for(roster, [self._attachment])
        for source, source_rows in self._sourced[1]:
            source._give(source_rows, roster.tables, poser.rows, given)

    def _own(self, values: NDArray[Any]) -> Any:
        if not self._is_one:
            return values
        return values[0] if values.ndim > 1 else values[0].item()

    def _column(self, table: Table[Key], name: str) -> Floats:
        values = table.array[name]
        return np.asarray(
            self._own(values.copy().reshape(self._count, len(self.skeleton), values.shape[1]))
        )

    def _chosen(self, mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Their places among its characters, and their rows."""
        rows, ids = self._members.rows, self._members.ids
        if isinstance(mask, Character):
            if simulation_of(mask) is not simulation_of(self.characters) or mask.id not in ids:
                raise InputError(f"{mask!r} is not one of this animator's characters")
            mask = ids == mask.id
        is_chosen = checks.mask(mask, "mask", self._count)
        places = np.flatnonzero(is_chosen & self._is_animated & (rows >= 0))
        return places, rows[places]

    def _forget_poses(self, places: NDArray[np.intp]) -> None:
        memories, fresh = self._poser.memories.array, self._new_poser().memories.array[places]
        fresh["stages"] = memories["stages"][places]
        memories[places], self._posed_for = fresh, None

    def __getstate__(self) -> dict[str, Any]:
        remade = dict.fromkeys(("_posed_for", "_sourced", "_members"))
        own = {name: value for name, value in vars(self).items() if name != "_ragdolls"}
        memories = self._poser.memories.array
        return own | remade | {"_poser": {name: memories[name].copy() for name in _COMMANDED}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _members=members_of(state["characters"]))
        self._poser = self._new_poser()
        for name, values in state["_poser"].items():
            self._poser.memories.array[name] = values


def _bits_of(stages: Iterable[str]) -> int:
    given = [stages] if isinstance(stages, str) else checks.items(stages, "stages")
    return sum({1 << STAGES.index(checks.choice(s, "stage", STAGES)) for s in given})
