"""`Boom`: eases a camera after its character, and holds it out as far as its arm is free."""

import math
from typing import NamedTuple

from footwork.camera.arm import Arm
from footwork.camera.focus import free_focus, head_of
from footwork.camera.obstacles import Obstacles
from footwork.camera.views import STEEPEST, Framing
from footwork.math import ZERO, Vec3
from footwork.math.poses import Quaternion
from footwork.math.rotations import angle_about, carried, turned
from footwork.math.springs import LN2, decay
from footwork.world.character import Character
from footwork.world.inside import body_of, simulation_of
from footwork.world.piece import Piece

_STANCE_HALFLIFE, _FRAMING_HALFLIFE, _UP_HALFLIFE = 0.06, 0.08, 0.15
_MOST_LAG = 0.2  # As a share of the distance, so that a fast character stays in the picture.
_LEFT_ALONE = 1.0  # Seconds after the player turns it, before it swings by itself.
_NEARLY = 0.999  # Of a move that is cut short, so that the next one begins clear.


class BoomSetup(NamedTuple):
    """What the game asks of it in one frame."""

    framing: Framing
    offset: Vec3  # Right, up and back.
    halflife: float
    retreat_halflife: float
    swing: float
    layers: tuple[str, ...]
    radius: float


class Boom:
    def __init__(self, character: Character) -> None:
        self._character, self.pitch = character, 0.0
        self.excess_pitch = 0.0
        """By which a change of view has left it past the new limits. It fades."""

    def reset(self, setup: BoomSetup) -> None:
        self._setup, self.up, self.heading = setup, self._character.up, self._character.facing
        self.pitch, self._untouched = float(setup.framing.pitch), math.inf
        self._offset = setup.offset
        self._settle()
        self._place(0.0)

    def update(self, setup: BoomSetup, seconds: float, is_turned: bool) -> None:
        """`is_turned` says whether the player has changed its heading or its pitch."""
        self._setup, self._untouched = setup, 0.0 if is_turned else self._untouched + seconds
        self._follow(seconds)
        self._place(seconds)

    def _settle(self) -> None:
        character = self._character
        self._feet, self._facing, self._speed = character.draw_position, character.facing, 0.0
        self._lag, self._height = ZERO, character.height
        self._lift = self._dip = self.excess_pitch = 0.0
        self._ridden: tuple[Piece, Quaternion] | None = None
        self._pivot_share = self._arm_share = 1.0

    def _follow(self, seconds: float) -> None:
        """Eases what trails the character. Each damper is solved exactly over the frame."""
        character, body = self._character, body_of(self._character)
        shift, feet = character.draw_position - self._feet, character.draw_position
        step = body.position - body.previous_position
        speed = step.length() * simulation_of(character).tick_rate
        if (
            shift.length()
            > 2 * max(speed, self._speed) * seconds + character.settings.capsule.height / 2
        ):
            self._come_along()
            return
        self._feet, self._facing, self._speed = feet, character.facing, speed
        self._turn_up(character.up, 1 - decay(_UP_HALFLIFE, seconds))
        self._turn_with_platform()
        if self._untouched > _LEFT_ALONE and not body.hold.held:
            sideways = shift.dot(self.up.cross(self.heading))
            self.heading = turned(self.heading, self.up, math.radians(self._setup.swing) * sideways)

        halflife = self._setup.halflife * self._setup.framing.is_loose
        left = decay(halflife, seconds)
        unmatched = (1 - left) * halflife / (LN2 * seconds) if seconds else float(halflife > 0)
        self._lag = self._lag * left - shift * unmatched
        self._height += (character.height - self._height) * (1 - decay(_STANCE_HALFLIFE, seconds))
        self._offset = self._setup.offset.lerp(self._offset, decay(_FRAMING_HALFLIFE, seconds))
        self.excess_pitch *= decay(_FRAMING_HALFLIFE, seconds)

    def _turn_with_platform(self) -> None:
        character, before = self._character, self._ridden
        support = None if self._setup.framing.is_loose else character.hold or character.floor
        piece = support.piece if support else None
        self._ridden = (piece, piece.draw_rotation) if piece and piece._plan.moves else None
        if before and self._ridden and before[0] == piece:
            ahead = self._ridden[1] * (before[1].inverse() * self.heading)
            yaw = angle_about(self.up, self.heading, ahead)
            self.heading = turned(self.heading, self.up, yaw)

    def _come_along(self) -> None:
        """After a teleport it sees the character from the same side as before."""
        up, facing = self._character.up, self._character.facing
        bearing = angle_about(self.up, self._facing.across(self.up), self.heading)
        self.up, self.heading = up, turned(facing, up, bearing)
        self._settle()

    def _turn_up(self, goal: Vec3, share: float) -> None:
        axis = self.up.cross(goal)
        axis = axis.unit() if axis.length() > 1e-9 else self.heading
        up = turned(self.up, axis, angle_about(axis, self.up, goal) * share).unit()
        self.heading, self.up = carried(self.heading, self.up, up).across(up).unit(), up

    def _place(self, seconds: float) -> None:
        """From the focus to the pivot that it turns about, and from there back along its arm."""
        character, (side, rise, distance) = self._character, self._offset
        self.right = self.heading.cross(self.up)
        lag = self._lag * min(1.0, _MOST_LAG * distance / max(self._lag.length(), 1e-9))
        obstacles, left = self._obstacles(), decay(self._setup.retreat_halflife, seconds)
        self.focus = free_focus(character, obstacles)

        # The arm starts where the head would be if its height were eased, so none of that is lost
        # when the arm is short.
        stance = character.up * (self._height - character.height)
        free = obstacles.free_share(self.focus, stance)
        start = self.focus + stance * (free if free == 1 else free * _NEARLY)

        # Against a wall it gives up its shoulder, and keeps its distance.
        pivot = lag + self.right * side + self.up * rise
        free = obstacles.free_share(start, pivot)
        self._pivot_share = min(free, free + (self._pivot_share - free) * left)
        arm = Arm(start, pivot * self._pivot_share, self.heading, self.up, distance)

        load = character.carrying
        needed = arm.lift_over(obstacles, load._plan.slot, self.pitch) if load else 0.0
        self._lift = max(needed, needed + (self._lift - needed) * left)
        pitch = max(self.pitch - self._lift, self._setup.framing.lowest) + self.excess_pitch
        pitch = min(max(pitch, -STEEPEST), STEEPEST)
        self.forward = turned(self.heading, self.right, math.radians(pitch))

        needed = arm.dip_under_ceiling(obstacles, pitch)
        self._dip = max(needed, needed + (self._dip - needed) * left)
        reach = arm.pivot - turned(self.forward, self.right, math.radians(self._dip)) * distance
        free = obstacles.free_share(start, reach)
        self._arm_share = min(free, free + (self._arm_share - free) * left)
        self.position = start + reach * self._arm_share
        if start != self.focus:
            line = self.position - self.focus
            self.position = self.focus + line * obstacles.free_share(self.focus, line)

    def _obstacles(self) -> Obstacles:
        character, simulation = self._character, simulation_of(self._character)
        known = simulation.scene.layers
        layers = {*self._setup.layers} & {*known.names}
        obstacles = Obstacles(simulation, known.bits_of(layers), self._setup.radius)
        if passable := layers - {*character.settings.capsule.collides_with}:
            obstacles.leave_out_objects_at(head_of(character), known.bits_of(passable))
        return obstacles
