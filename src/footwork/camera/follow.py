"""`FollowCamera`: what a game sets on its camera, and reads from it."""

import math
from collections.abc import Iterable, Sequence
from typing import cast, overload

import numpy as np

from footwork import checks
from footwork.camera.boom import Boom, BoomSetup
from footwork.camera.views import VIEWS, View
from footwork.errors import InputError
from footwork.input import camera_relative
from footwork.level.frames import as_quaternion
from footwork.level.hits import Hit
from footwork.math import Vec3, VectorLike
from footwork.math.poses import Quaternion
from footwork.math.rotations import Floats, turned
from footwork.scene.layers import CAMERA_LAYER
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import members_of, queries_of, simulation_of
from footwork.world.piece import Prop

_RADIUS = 0.15
_GONE, _WHOLE = 0.2, 0.45  # From a capsule to the camera, in its heights.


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
        self._boom = Boom(character)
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
        self._view = cast(View, checks.choice(view, "view", VIEWS))
        self._distance: float | None = None
        self._side: float | None = None
        before = self.pitch = self._boom.pitch
        self._boom.excess_pitch += before - self._boom.pitch

    @property
    def distance(self) -> float:
        """How far back it is when nothing is in the way, in m. Assign to zoom."""
        usual = VIEWS[self._view].distance * self._size
        return usual if self._distance is None else self._distance

    @distance.setter
    def distance(self, metres: float | None) -> None:
        self._distance = None if metres is None else checks.number(metres, "distance", 0, 10_000)

    @property
    def side(self) -> float:
        """How far to the right it is, in m. Assign its negative to change shoulders."""
        return VIEWS[self._view].side * self._size if self._side is None else self._side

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
        return self._boom.heading

    @heading.setter
    def heading(self, direction: VectorLike) -> None:
        along = checks.direction(direction, "heading").across(self._boom.up)
        if along.length() < 1e-9:
            raise InputError("heading must not be straight up or down; set pitch for that")
        self._boom.heading = along.unit()

    @property
    def pitch(self) -> float:
        """Degrees above the horizon at which it looks. Assign to tilt it, within its limits."""
        return self._boom.pitch

    @pitch.setter
    def pitch(self, degrees: float) -> None:
        framing = VIEWS[self._view]
        self._boom.pitch = min(
            max(checks.number(degrees, "pitch"), framing.lowest), framing.highest
        )

    @property
    def position(self) -> Vec3:
        """Where the last `update` put it, in m."""
        return self._boom.position

    @property
    def rotation(self) -> Quaternion:
        """(x, y, z, w), for a camera that looks along -Z with Y up, or +Y in a world with Z up."""
        axes = np.array([self.right, self.up, -self.forward]).T
        return as_quaternion(axes @ simulation_of(self._character).rest_axes.T)

    @property
    def forward(self) -> Vec3:
        """The unit direction of the middle of the picture."""
        return self._boom.forward

    @property
    def right(self) -> Vec3:
        """The unit direction of the picture's right."""
        return self._boom.right

    @property
    def up(self) -> Vec3:
        """The unit direction of the picture's top."""
        return self._boom.right.cross(self._boom.forward)

    @property
    def focus(self) -> Vec3:
        """The point in the character's head to which it always has a clear line."""
        return self._boom.focus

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
        ways = np.subtract(self._boom.position, feet)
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
            self._abreast, self._boom.forward, max_distance, ignore=own, layers=layers
        )

    def aim(
        self,
        origin: VectorLike | None = None,
        max_distance: float = 100.0,
        *,
        layers: str | Iterable[str] | None = None,
    ) -> Vec3:
        """The unit direction from `origin`, by default the `focus`, to what `target` meets."""
        start = self._boom.focus if origin is None else checks.vector(origin, "origin")
        hit = self.target(max_distance, layers=layers)
        goal = (
            hit.point
            if hit
            else self._abreast + self._boom.forward * min(max_distance, checks.LARGEST)
        )
        return self._boom.forward if goal == start else (goal - start).unit()

    def reset(self) -> None:
        """Jump to behind the character."""
        self._boom.reset(self._setup)

    def update(self, seconds: float, turn: Sequence[float] = (0.0, 0.0)) -> None:
        """Call it every frame, after the world has advanced. `turn` is degrees (right, up)."""
        seconds = checks.number(seconds, "seconds", 0)
        yaw, pitch = checks.floats(turn, "turn", 2).tolist()
        self._boom.heading = turned(self._boom.heading, self._boom.up, -math.radians(yaw))
        self.pitch += pitch
        self._boom.update(self._setup, seconds, bool(yaw or pitch))

    @property
    def _size(self) -> float:
        return self._character.settings.capsule.height

    @property
    def _setup(self) -> BoomSetup:
        framing = VIEWS[self._view]
        offset = Vec3(self.side, framing.rise * self._size, self.distance)
        rates = self._halflife, self._retreat_halflife, self._swing
        return BoomSetup(framing, offset, *rates, self.layers, self.radius)

    @property
    def _abreast(self) -> Vec3:
        """The point on the line of sight that is level with the character."""
        ahead = max((self._boom.focus - self._boom.position).dot(self._boom.forward), 0.0)
        return self._boom.position + self._boom.forward * ahead
