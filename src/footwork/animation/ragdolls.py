"""`Ragdolls`: what an animator needs to make its characters go limp, and get up again."""

import itertools
import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from footwork.animation.baked import Key, Whole, column_of
from footwork.animation.limpness import GOING_LIMP, Limpness
from footwork.animation.mannequin.rising import get_up_clips
from footwork.collision.shapes import Box
from footwork.errors import InputError
from footwork.jit import Table
from footwork.math import ZERO, Vec3, quaternions
from footwork.math.poses import UNTURNED, Quaternion, turn_by
from footwork.math.rotations import Floats, angle_about
from footwork.physics import falling, rising
from footwork.physics.tables import LIMB, Point, Rigid
from footwork.rig.clip import Clip
from footwork.rig.limb_shapes import LimbShape, Rod, limb_shapes
from footwork.rig.limbs import JOINTS_OF
from footwork.rig.naming import SIDES
from footwork.rig.skeleton import Skeleton
from footwork.rig.stance import AHEAD, UP
from footwork.scene.tables import Slot
from footwork.tick.roster import Numbers
from footwork.world import commands
from footwork.world.simulation import Simulation

_FASTEST_SPIN = 15.0  # In radians a second. An animation can be cut, and a body cannot.
_DENSITY = 850.0  # In kg/m³, as with full lungs, so that it floats.
_LYING = 0.6  # Of the hips' standing height.

JointPoses = tuple[Floats, Floats]
"""Positions and rotations."""


class Ragdolls:
    def __init__(self, skeleton: Skeleton, get_ups: Sequence[Clip]) -> None:
        self._skeleton, self._shapes = skeleton, limb_shapes(skeleton)
        self._middles = [_middle_of(limb) for limb in self._shapes.limbs]
        self._hips = Vec3(*self._shapes.places[skeleton.hips].tolist()) - self._middles[0]
        count, stance = len(self._middles), skeleton._stance
        self.limpness = limp = Limpness.new(limbs=count, hips=skeleton.hips)
        limp.owners, limp.hips_in_pelvis = column_of(Whole, self._shapes.owners), self._hips
        limp.stance = _keys(stance.translations, stance.turns)
        limp.played, limp.shown = Table(Key, len(skeleton)), Table(Key, len(skeleton))
        limp.bones = column_of(Point, _bones_of(skeleton, self._shapes.places))
        self._rising = rising.Rising.new(limbs=count)
        for clip in (*get_up_clips(), *get_ups):
            self._add_get_up(clip.retarget(skeleton), is_checked=clip in get_ups)

    def _add_get_up(self, clip: Clip, is_checked: bool) -> None:
        """Use a clip for getting up from the side that it begins on. It is moved to end at 0."""
        pelvis, turns = self._pelvis(*(each[[0, -1]] for each in clip._world))
        standing = self._middles[0].y - self._shapes.floor
        highest = min(_LYING * standing + self._shapes.limbs[0].main[2], pelvis[1, 1])
        if is_checked and pelvis[0, 1] >= highest:
            raise InputError(f"{clip._label}: a clip of getting up must begin lying and end higher")
        yaw = angle_about(UP, AHEAD, Quaternion(*turns[1].tolist()).rotate(AHEAD))
        back = quaternions.about(UP, -yaw)
        shift = -quaternions.rotate(back, pelvis[1]) * (1, 0, 1)
        first = Quaternion(*quaternions.multiply(back, turns[0]).tolist())
        face_up, heading = rising.lie_of(first, UP)
        self._rising.starts[face_up]._write(
            pelvis=quaternions.rotate(back, pelvis[0]) + shift,
            heading=angle_about(UP, AHEAD, heading),
            duration=clip.duration,
        )
        moved = self._skeleton._moved(*clip._whole, back, shift)
        start = _keys(*self._skeleton._posed(moved[0][0], moved[1][0]))
        own = self.limpness.get_ups[face_up]
        own._write(keys=_keys(*moved), frame_rate=clip.frame_rate, first=start)

    def _turns(self, rotations: Floats) -> Floats:
        """Each limb's, (poses, limbs, 4), from each joint's."""
        leaders = [limb.leader for limb in self._shapes.limbs]
        stance = quaternions.inverse(self._skeleton._stance.turns[leaders])
        return quaternions.multiply(rotations[:, leaders], stance)

    def _pelvis(self, positions: Floats, rotations: Floats) -> JointPoses:
        turns = self._turns(rotations)[:, 0]
        return positions[:, self._skeleton.hips] - quaternions.rotate(turns, self._hips), turns

    @cached_property
    def _limbs(self) -> Table[Rigid]:
        """For a body of 1 kg."""
        shapes, rigids = self._shapes, Table(Rigid, len(self._middles))
        total = sum(limb.kind.mass for limb in shapes.limbs)
        for place, (shape, middle) in enumerate(zip(shapes.limbs, self._middles, strict=True)):
            joint = Vec3(*shapes.places[shape.joint].tolist())
            rigid, limb = rigids[place], rigids[place].limb
            _describe(rigid, shape, middle, shape.kind.mass / total)
            limb._write(place=place, parent=shape.parent, joint=joint - middle)
            limb.joint_in_parent, limb.hinge = joint - self._middles[shape.parent], shape.kind.hinge
            limb.middle = turn_by(Vec3(*shape.kind.middle) * math.radians(1))
            limb.swings = Vec3(*shape.kind.swings) * math.radians(1)
        return rigids

    def fall(
        self, simulation: Simulation, rows: Numbers, now: JointPoses, before: JointPoses
    ) -> None:
        """The poses are those of the world's joints at the last tick's end and at its start."""
        physics, roster, count = simulation.physics, simulation.roster, len(self._middles)
        physics.bodies.check_room(len(rows) * count)
        taken = physics.bodies.take_rows(len(rows), count)
        bodies, states = roster.bodies.array[rows], roster.states["ragdoll"].array
        rigids, serials = physics.bodies.rigids, physics.bodies.rigids.array["serial"][taken]
        rigids.raw[taken] = self._limbs.raw
        limbs, settings = rigids.array, bodies["settings_row"]
        masses = roster.shared_settings.array["capsule"]["mass"][settings, None]
        limbs["serial"][taken], limbs["owner"][taken] = serials, bodies["id"][:, None]
        limbs["layers"][taken] = roster.shared_settings.array["collides_with"][settings, None]
        limbs["mass"][taken] *= masses
        limbs["volume"][taken] *= masses
        limbs["inertia"][taken] *= masses[..., None]
        limbs["friction"][taken] = roster.mode_settings["ragdoll"].array["friction"][settings, None]

        turns, (pelvis, _), rate = self._turns(now[1]), self._pelvis(*now), simulation.tick_rate
        changes = quaternions.multiply(turns, quaternions.inverse(self._turns(before[1])))
        spins = quaternions.to_turns(changes) * rate
        spins /= np.maximum(np.linalg.norm(spins, axis=2, keepdims=True) / _FASTEST_SPIN, 1)
        # Its own velocity is truer than its last move, which may have been a step or a teleport.
        sway = pelvis - self._pelvis(*before)[0] - bodies["position"] + bodies["previous_position"]
        sway += bodies["up"] * (bodies["step_lag"] - bodies["previous_step_lag"])[:, None]
        velocities = bodies["velocity"] + bodies["base_velocity"] + bodies["added_velocity"]
        limbs["rotation"][taken], limbs["spin"][taken] = turns, spins
        limbs["position"][taken[:, 0]] = pelvis
        limbs["velocity"][taken[:, 0]] = velocities + sway * rate
        firsts = column_of(Slot, taken[:, 0])
        falling.assemble(simulation.ticker.workspace_for(0), physics.link(), firsts, count)

        was_down = states["first"][rows] != 0
        states[rows] = 0
        states["first"][rows], states["pelvis"][rows] = taken[:, 0] + 1, pelvis
        states["time"][rows] = GOING_LIMP * was_down
        states["height"][rows] = self._middles[0].y - self._shapes.floor
        commands.set_mode(simulation, rows, "ragdoll")
        physics.has_changed = True

    def rise(self, simulation: Simulation, rows: Numbers) -> NDArray[np.bool_]:
        risers, physics = Table(rising.Riser, len(rows)), simulation.physics
        risers.array["row"] = rows
        rising.get_up(simulation.ticker.workspace_for(0), physics.link(), self._rising, risers)
        physics.has_changed |= bool(risers.array["has_risen"].any())
        return risers.array["has_risen"].copy()


def _keys(translations: Floats, rotations: Floats) -> Table[Key]:
    keys = Table(Key, rotations.size // 4)
    keys.array["translation"] = translations.reshape(-1, 3)
    keys.array["rotation"] = rotations.reshape(-1, 4)
    return keys


def _bones_of(skeleton: Skeleton, places: Floats) -> Floats:
    ways = np.zeros((len(skeleton), 3))
    for side, parts in itertools.product(SIDES, JOINTS_OF.values()):
        for joint, onward in itertools.pairwise(skeleton._limb(side, *parts)):
            ways[joint] = places[onward] - places[joint]
    return quaternions.rotate(quaternions.inverse(skeleton._stance.turns), ways)


def _middle_of(shape: LimbShape) -> Vec3:
    """Of its mass. A foot's is left out."""
    is_a_trunk = shape.second[2] and shape.kind.hinge == ZERO
    rods: tuple[Rod, ...] = (shape.main, shape.second) if is_a_trunk else (shape.main,)
    return sum((start + end for start, end, _ in rods), ZERO) / (2 * len(rods))


def _describe(rigid: Rigid, shape: LimbShape, middle: Vec3, mass: float) -> None:
    ends = []
    for rod, (start, end, radius) in (
        (rigid.limb.main, shape.main),
        (rigid.limb.second, shape.second),
    ):
        if radius:
            rod._write(start=start - middle, end=end - middle, radius=radius)
            ends += [(start - middle, radius), (end - middle, radius)]
    low = np.min([np.subtract(end, radius) for end, radius in ends], axis=0)
    high = np.max([np.add(end, radius) for end, radius in ends], axis=0)
    # As much about every axis as about the most, or a thin limb would whirl about its own length.
    inertia = mass * float(np.sort((high - low) ** 2)[1:].sum()) / 12
    rigid._write(kind=LIMB, mass=mass, inertia=(inertia,) * 3, inertia_axes=UNTURNED)
    rigid._write(bounds=Box(Vec3(*low), Vec3(*high)), cells=Box(Vec3(1, 1, 1), ZERO))
    rigid.radius = max(end.length() + radius for end, radius in ends)
    rigid.core = (rigid.limb.main.start + rigid.limb.main.end) / 2
    rigid.core_radius = shape.main[2]
    rigid.volume = mass / _DENSITY
