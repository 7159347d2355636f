"""`FollowCamera`: a ball on an arm, which reaches from a character's head as far as it is free."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, cast, overload

import numpy as np

from footwork import checks
from footwork.camera.arm import Arm
from footwork.camera.focus import free_focus, head_of
from footwork.camera.obstacles import Obstacles
from footwork.errors import InputError
from footwork.input import camera_relative
from footwork.level.frames import as_quaternion
from footwork.level.hits import Hit
from footwork.math import ZERO, Vec3, VectorLike
from footwork.math.poses import Quaternion
from footwork.math.rotations import Floats, angle_about, carried, turned
from footwork.math.springs import LN2, decay
from footwork.scene.layers import CAMERA_LAYER
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import body_of, members_of, queries_of, simulation_of
from footwork.world.piece import Piece, Prop

View = Literal["orbit", "shoulder", "first_person"]


class _Framing(NamedTuple):
    """Lengths are from the head, in heights of the standing character. Angles are in degrees."""

    side: float
    rise: float
    distance: float
    pitch: float  # At first.
    lowest: float
    highest: float
    is_loose: bool  # It trails the character, and does not turn with what that stands on.


_STEEPEST = 89.0
_VIEWS = {
    "orbit": _Framing(0.0, -0.15, 2.6, -16, -85, 60, True),
    "shoulder": _Framing(0.3, 0.05, 1.3, -5, -75, 60, True),
    "first_person": _Framing(0.0, 0.07, 0.0, 0, -_STEEPEST, _STEEPEST, False),
}
_RADIUS = 0.15
_STANCE_HALFLIFE, _FRAMING_HALFLIFE, _UP_HALFLIFE = 0.06, 0.08, 0.15
_MOST_LAG = 0.2  # As a share of the distance, so that a fast character stays in the picture.
_LEFT_ALONE = 1.0  # Seconds after the player turns it, before it swings by itself.
_GONE, _WHOLE = 0.2, 0.45  # From a capsule to the camera, in its heights.
_NEARLY = 0.999  # Of a move that is cut short, so that the next one begins clear.


class FollowCamera:
    """Follows a character as it is drawn, and is never inside or behind a piece.

    `view` is "orbit", "shoulder" or "first_person". `distance` is how far back it is and `side`
    how far to the right, in m; by default they suit the view and the character's height. It
    catches up with the character with a half-life of `halflife` s. It moves in at once when
    something is in the way, and back out with a half-life of `retreat_halflife` s. With `swing`,
    it turns after the character by that many degrees for each metre gone sideways. It keeps out
    of the pieces on `layers`: by default those that the character collides with, and "camera".
    All of these can be assigned later.
    """

    def __init__(
        self,
        character: Character,
        view: View = "orbit",
        *,
        distance: float | None = None,
        side: float | None = None,
        halflife: float = 0.06,
        retreat_halflife: float = 0.25,
        swing: float = 0.0,
        layers: str | Iterable[str] | None = None,
    ) -> None:
        self._character = checks.instance(character, "character", Character)
        self.halflife, self.retreat_halflife, self.swing = halflife, retreat_halflife, swing
        self._pitch = self._excess_pitch = 0.0
        self.view, self.layers = view, layers
        self.distance, self.side = distance, side
        self.reset()

    @property
    def character(self) -> Character:
        """The one that it follows."""
        return self._character

    @property
    def view(self) -> View:
        """Assign to change it. The camera glides there, with that view's `distance` and `side`."""
        return self._view

    @view.setter
    def view(self, view: View) -> None:
        self._view = cast(View, checks.choice(view, "view", _VIEWS))
        self._distance: float | None = None
        self._side: float | None = None
        before = self.pitch = self._pitch
        self._excess_pitch += before - self._pitch

    @property
    def distance(self) -> float:
        """How far back it is when nothing is in the way, in m. Assign to zoom."""
        usual = _VIEWS[self._view].distance * self._size
        return usual if self._distance is None else self._distance

    @distance.setter
    def distance(self, metres: float | None) -> None:
        self._distance = None if metres is None else checks.number(metres, "distance", 0, 10_000)

    @property
    def side(self) -> float:
        """How far to the right it is, in m. Assign its negative to change shoulders."""
        return _VIEWS[self._view].side * self._size if self._side is None else self._side

    @side.setter
    def side(self, metres: float | None) -> None:
        self._side = None if metres is None else checks.number(metres, "side", -10_000, 10_000)

    @property
    def halflife(self) -> float:
        """The seconds in which it closes half of the gap by which it trails its character."""
        return self._halflife

    @halflife.setter
    def halflife(self, seconds: float) -> None:
        self._halflife = checks.number(seconds, "halflife", 0, 100)

    @property
    def retreat_halflife(self) -> float:
        """The seconds in which it moves half of the way back when an obstacle has passed."""
        return self._retreat_halflife

    @retreat_halflife.setter
    def retreat_halflife(self, seconds: float) -> None:
        self._retreat_halflife = checks.number(seconds, "retreat_halflife", 0, 100)

    @property
    def swing(self) -> float:
        """Degrees that it turns after its character for each metre gone sideways."""
        return self._swing

    @swing.setter
    def swing(self, degrees: float) -> None:
        self._swing = checks.number(degrees, "swing", 0, 360)

    @property
    def layers(self) -> tuple[str, ...]:
        """Those that it keeps out of. Assign `None` for the character's and "camera"."""
        usual = *self._character.settings.capsule.collides_with, CAMERA_LAYER
        return tuple(dict.fromkeys(usual if self._layers is None else self._layers))

    @layers.setter
    def layers(self, layers: str | Iterable[str] | None) -> None:
        names = None if layers is None else checks.names(layers, "layers")
        simulation_of(self._character).scene.layers.bits_of({*(names or ())} - {CAMERA_LAYER})
        self._layers = names

    @property
    def heading(self) -> Vec3:
        """The unit direction along the ground in which it looks. Assign to turn it."""
        return self._heading

    @heading.setter
    def heading(self, direction: VectorLike) -> None:
        along = checks.direction(direction, "heading").across(self._up)
        if along.length() < 1e-9:
            raise InputError("heading must not be straight up or down; set pitch for that")
        self._heading = along.unit()

    @property
    def pitch(self) -> float:
        """Degrees above the horizon at which it looks. Assign to tilt it, within its limits."""
        return self._pitch

    @pitch.setter
    def pitch(self, degrees: float) -> None:
        framing = _VIEWS[self._view]
        self._pitch = min(max(checks.number(degrees, "pitch"), framing.lowest), framing.highest)

    @property
    def position(self) -> Vec3:
        """Where the last `update` put it, in m."""
        return self._position

    @property
    def rotation(self) -> Quaternion:
        """(x, y, z, w), for a camera that looks along -Z with Y up, or +Y in a world with Z up."""
        axes = np.array([self.right, self.up, -self.forward]).T
        return as_quaternion(axes @ simulation_of(self._character).rest_axes.T)

    @property
    def forward(self) -> Vec3:
        """The unit direction of the middle of the picture."""
        return self._forward

    @property
    def right(self) -> Vec3:
        """The unit direction of the picture's right."""
        return self._right

    @property
    def up(self) -> Vec3:
        """The unit direction of the picture's top."""
        return self._right.cross(self._forward)

    @property
    def focus(self) -> Vec3:
        """The point in the character's head to which it always has a clear line."""
        return self._focus

    @property
    def radius(self) -> float:
        """How far it keeps from everything, in m: 0.15, or half a thinner capsule's radius."""
        return min(_RADIUS, self._character.radius / 2)

    @property
    def fade(self) -> float:
        """From 0 to 1, as it comes so close that its character should be hidden."""
        return self.fade_of(self._character)

    @overload
    def fade_of(self, characters: Character, width: float = 0.0) -> float: ...
    @overload
    def fade_of(self, characters: Crowd, width: float = 0.0) -> Floats: ...
    def fade_of(self, characters: Character | Crowd, width: float = 0.0) -> float | Floats:
        """`fade` for any character, or (n,) for a crowd. Characters never push the camera.

        For a model that is wider or longer than its capsule, give that `width` in m.
        """
        reach = checks.number(width, "width", 0) / 2
        if isinstance(characters, Crowd):
            feet, members = characters.draw_positions, members_of(characters)
        else:
            one = checks.instance(characters, "characters", Character)
            feet, members = np.array([one.draw_position]), members_of(one)
        ups, heights, radii = map(members.read, ("up", "height", "radius"))
        ways = np.subtract(self._position, feet)
        along = (ways * ups).sum(axis=1).clip(radii, heights - radii)
        gaps = np.linalg.norm(ways - ups * along[:, None], axis=1) - np.maximum(radii, reach)
        fades = ((_WHOLE - gaps / np.maximum(heights, 1e-9)) / (_WHOLE - _GONE)).clip(0, 1)
        return fades if isinstance(characters, Crowd) else float(fades[0])

    def near_plane(self, horizontal: float, vertical: float) -> float:
        """The distance in m for a near plane that cuts nothing, at fields of view in degrees."""
        halves = (
            math.radians(checks.positive(angle, "a field of view", 179)) / 2
            for angle in (horizontal, vertical)
        )
        return self.radius / math.hypot(1, *map(math.tan, halves))

    def relative(self, stick: Sequence[float]) -> Vec3:
        """The direction for `move` that a stick (right, forward) means in this picture."""
        return camera_relative(stick, self.forward, self.up, self._character.up)

    def target(
        self, max_distance: float = 100.0, *, layers: str | Iterable[str] | None = None
    ) -> Hit | None:
        """The piece or character in the middle of the picture, beyond the character itself.

        It is on one of `layers`: by default, any but "camera".
        """
        character, load = self._character, self._character.carrying
        own: list[Character | Prop] = [character, load] if load else [character]
        if layers is None:
            layers = {*simulation_of(character).scene.layers.names} - {CAMERA_LAYER}
        return queries_of(character).raycast(
            self._level, self._forward, max_distance, ignore=own, layers=layers
        )

    def aim(
        self,
        origin: VectorLike | None = None,
        max_distance: float = 100.0,
        *,
        layers: str | Iterable[str] | None = None,
    ) -> Vec3:
        """The unit direction from `origin`, by default the `focus`, to what `target` meets."""
        start = self._focus if origin is None else checks.vector(origin, "origin")
        hit = self.target(max_distance, layers=layers)
        goal = hit.point if hit else self._level + self._forward * min(max_distance, checks.LARGEST)
        return self._forward if goal == start else (goal - start).unit()

    def reset(self) -> None:
        """Jump to behind the character."""
        self._up, self._heading = self._character.up, self._character.facing
        self._pitch, self._untouched = float(_VIEWS[self._view].pitch), math.inf
        self._offset = self._wanted_offset
        self._settle()
        self._place(0.0)

    def update(self, seconds: float, turn: Sequence[float] = (0.0, 0.0)) -> None:
        """Call it every frame, after the world has advanced. `turn` is degrees (right, up)."""
        seconds = checks.number(seconds, "seconds", 0)
        yaw, pitch = checks.floats(turn, "turn", 2).tolist()
        self._heading = turned(self._heading, self._up, -math.radians(yaw))
        self.pitch += pitch
        self._untouched = 0.0 if yaw or pitch else self._untouched + seconds
        self._follow(seconds)
        self._place(seconds)

    @property
    def _size(self) -> float:
        return self._character.settings.capsule.height

    @property
    def _wanted_offset(self) -> Vec3:
        """Right, up and back."""
        return Vec3(self.side, _VIEWS[self._view].rise * self._size, self.distance)

    @property
    def _level(self) -> Vec3:
        """The point on the line of sight that is level with the character."""
        ahead = max((self._focus - self._position).dot(self._forward), 0.0)
        return self._position + self._forward * ahead

    def _settle(self) -> None:
        character = self._character
        self._feet, self._facing, self._speed = character.draw_position, character.facing, 0.0
        self._lag, self._height = ZERO, character.height
        self._lift = self._dip = self._excess_pitch = 0.0
        self._ridden: tuple[Piece, Quaternion] | None = None
        self._pivot_share = self._arm_share = 1.0

    def _follow(self, seconds: float) -> None:
        """Eases what trails the character. Each damper is solved exactly over the frame."""
        character, body = self._character, body_of(self._character)
        shift, feet = character.draw_position - self._feet, character.draw_position
        step = body.position - body.previous_position
        speed = step.length() * simulation_of(character).tick_rate
        if shift.length() > 2 * max(speed, self._speed) * seconds + self._size / 2:
            self._come_along()
            return
        self._feet, self._facing, self._speed = feet, character.facing, speed
        self._turn_up(character.up, 1 - decay(_UP_HALFLIFE, seconds))
        self._turn_with_platform()
        if self._untouched > _LEFT_ALONE and not body.hold.held:
            sideways = shift.dot(self._up.cross(self._heading))
            self._heading = turned(self._heading, self._up, math.radians(self._swing) * sideways)

        halflife = self._halflife * _VIEWS[self._view].is_loose
        left = decay(halflife, seconds)
        unmatched = (1 - left) * halflife / (LN2 * seconds) if seconds else float(halflife > 0)
        self._lag = self._lag * left - shift * unmatched
        self._height += (character.height - self._height) * (1 - decay(_STANCE_HALFLIFE, seconds))
        self._offset = self._wanted_offset.lerp(self._offset, decay(_FRAMING_HALFLIFE, seconds))
        self._excess_pitch *= decay(_FRAMING_HALFLIFE, seconds)

    def _turn_with_platform(self) -> None:
        character, before = self._character, self._ridden
        support = None if _VIEWS[self._view].is_loose else character.hold or character.floor
        piece = support.piece if support else None
        self._ridden = (piece, piece.draw_rotation) if piece and piece._plan.moves else None
        if before and self._ridden and before[0] == piece:
            ahead = self._ridden[1] * (before[1].inverse() * self._heading)
            yaw = angle_about(self._up, self._heading, ahead)
            self._heading = turned(self._heading, self._up, yaw)

    def _come_along(self) -> None:
        """After a teleport it sees the character from the same side as before."""
        up, facing = self._character.up, self._character.facing
        bearing = angle_about(self._up, self._facing.across(self._up), self._heading)
        self._up, self._heading = up, turned(facing, up, bearing)
        self._settle()

    def _turn_up(self, goal: Vec3, share: float) -> None:
        axis = self._up.cross(goal)
        axis = axis.unit() if axis.length() > 1e-9 else self._heading
        up = turned(self._up, axis, angle_about(axis, self._up, goal) * share).unit()
        self._heading, self._up = carried(self._heading, self._up, up).across(up).unit(), up

    def _place(self, seconds: float) -> None:
        """From the focus to the pivot that it turns about, and from there back along its arm."""
        character, (side, rise, distance) = self._character, self._offset
        self._right = self._heading.cross(self._up)
        lag = self._lag * min(1.0, _MOST_LAG * distance / max(self._lag.length(), 1e-9))
        obstacles, left = self._obstacles(), decay(self._retreat_halflife, seconds)
        self._focus = free_focus(character, obstacles)

        # The arm starts where the head would be if its height were eased, so none of that is lost
        # when the arm is short.
        stance = character.up * (self._height - character.height)
        free = obstacles.free_share(self._focus, stance)
        start = self._focus + stance * (free if free == 1 else free * _NEARLY)

        # Against a wall it gives up its shoulder, and keeps its distance.
        pivot = lag + self._right * side + self._up * rise
        free = obstacles.free_share(start, pivot)
        self._pivot_share = min(free, free + (self._pivot_share - free) * left)
        arm = Arm(start, pivot * self._pivot_share, self._heading, self._up, distance)

        load = character.carrying
        needed = arm.lift_over(obstacles, load._plan.slot, self._pitch) if load else 0.0
        self._lift = max(needed, needed + (self._lift - needed) * left)
        pitch = max(self._pitch - self._lift, _VIEWS[self._view].lowest) + self._excess_pitch
        pitch = min(max(pitch, -_STEEPEST), _STEEPEST)
        self._forward = turned(self._heading, self._right, math.radians(pitch))

        needed = arm.dip_under_ceiling(obstacles, pitch)
        self._dip = max(needed, needed + (self._dip - needed) * left)
        reach = arm.pivot - turned(self._forward, self._right, math.radians(self._dip)) * distance
        free = obstacles.free_share(start, reach)
        self._arm_share = min(free, free + (self._arm_share - free) * left)
        self._position = start + reach * self._arm_share
        if start != self._focus:
            line = self._position - self._focus
            self._position = self._focus + line * obstacles.free_share(self._focus, line)

    def _obstacles(self) -> Obstacles:
        character, simulation = self._character, simulation_of(self._character)
        known = simulation.scene.layers
        layers = {*self.layers} & {*known.names}
        obstacles = Obstacles(simulation, known.bits_of(layers), self.radius)
        if passable := layers - {*character.settings.capsule.collides_with}:
            obstacles.leave_out_objects_at(head_of(character), known.bits_of(passable))
        return obstacles
