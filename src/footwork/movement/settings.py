"""The settings that every mode can read: the capsule, and how it walks, jumps and crouches."""

import difflib
import math
from typing import Annotated, Literal, Self, get_args

import pydantic

from footwork.errors import InputError, unknown_name
from footwork.jit import Record
from footwork.movement.sections import Section, record_of, setting

FASTEST = 10_000.0


class CapsuleSettings(Section):
    """The body."""

    radius: float = setting(0.3, "Radius, in m.", ge=0.01, le=100)
    height: float = setting(1.8, "Height from feet to crown, in m.", ge=0.02, le=1000)
    mass: float = setting(70.0, "Mass that impulses and forces act on, in kg.", ge=0.001, le=1e6)
    solid: bool = setting(False, "Block, and be blocked by, other solid characters.")
    layer: str = setting("character", "The layer that it is on, for queries and solid characters.")
    collides_with: tuple[str, ...] = setting(
        ("default", "character"), "The layers whose pieces and solid characters block it."
    )
    tilt_speed: float = setting(360.0, "How fast it turns to a new up, in degrees a second.", gt=0)

    @pydantic.field_validator("collides_with", mode="before")
    @classmethod
    def _as_a_tuple(cls, layers: object) -> object:
        return tuple(layers) if isinstance(layers, list) else layers

    @pydantic.field_validator("collides_with")
    @classmethod
    def _is_spelled_right(cls, layers: tuple[str, ...]) -> tuple[str, ...]:
        """Any layer may be named, but a typo in a built-in one would drop it through floors."""
        usual = [each for each in ("default", "character") if each not in layers]
        for name in layers:
            if difflib.get_close_matches(name.lower(), usual, cutoff=0.8):
                raise ValueError(unknown_name("layer", name, usual))
        return layers

    @pydantic.field_serializer("collides_with")
    def _as_a_list(self, layers: tuple[str, ...]) -> list[str]:
        return list(layers)

    @pydantic.model_validator(mode="after")
    def _holds_its_ends(self) -> Self:
        if self.height < 2 * self.radius:
            raise ValueError(
                f"height {self.height:g} is less than the diameter, {2 * self.radius:g}"
            )
        return self


Facing = Literal["movement", "velocity", "fixed"]
"""The type of the setting `facing`, for a mode that changes its default."""
Stance = Literal["button", "standing", "crouched"]
"""The type of the setting `stance`, likewise."""
FACE_MOVEMENT, FACE_VELOCITY, FACE_FIXED = range(3)


class ModeSettings(Section):
    """What every mode's table has. A mode's own class adds to it, and may change defaults."""

    gravity_scale: float = setting(1.0, "Multiplies gravity.", ge=0, le=1000)
    capsule_radius: float | None = setting(None, "In place of `capsule.radius`.", ge=0.01, le=100)
    capsule_height: float | None = setting(None, "In place of `capsule.height`.", ge=0.02, le=1000)
    facing: Facing = setting(
        "movement",
        "Turn toward the stick (`movement`) or the `velocity`, unless there is a `look`; "
        "or leave the facing to the mode (`fixed`).",
    )
    can_jump: bool = setting(True, "Whether the mode is told of jump presses.")
    stance: Stance = setting(
        "button", "Whether the capsule follows the crouch `button`, or is `standing` or `crouched`."
    )


class TrackSettings(ModeSettings):
    """What the table of every mode that holds a track has."""

    facing: Facing = setting("fixed", "As for every mode.")
    stance: Stance = setting("standing", "As for every mode.")
    reach: float = setting(
        0.4, "How far from its place on a track it catches hold, in m. 0 disables.", ge=0, le=10
    )
    regrab_delay: float = setting(
        0.4, "How long after letting go it passes the same track by, in s.", ge=0, le=60
    )


class Rules(Record):
    """One mode's `ModeSettings` for one character, with the capsule's size worked out."""

    _read_only = True
    gravity_scale: float
    radius: float
    height: float
    crouched_height: float
    facing: int
    can_jump: bool
    collides: bool
    survives_teleport: bool


def capsule_in(mode: ModeSettings, capsule: CapsuleSettings) -> tuple[float, float]:
    """The radius and the standing height."""
    return mode.capsule_radius or capsule.radius, mode.capsule_height or capsule.height


def check_capsule(name: str, mode: ModeSettings, capsule: CapsuleSettings) -> None:
    radius, height = capsule_in(mode, capsule)
    if height < 2 * radius:
        raise InputError(
            f"{name}: capsule_height {height:g} is less than the diameter, {2 * radius:g}"
        )


def pack_rules(
    rules: Rules, mode: ModeSettings, capsule: CapsuleSettings, crouch: "CrouchSettings"
) -> None:
    radius, height = capsule_in(mode, capsule)
    crouched = min(max(crouch.height or height / 1.5, 2 * radius), height)
    rules._write(
        radius=radius,
        height=crouched if mode.stance == "crouched" else height,
        crouched_height=height if mode.stance == "standing" else crouched,
        gravity_scale=mode.gravity_scale,
        can_jump=mode.can_jump,
        facing=get_args(Facing).index(mode.facing),
    )


class WalkSettings(ModeSettings):
    """Moving on the ground, and turning."""

    model: Literal["smooth", "classic"] = setting(
        "smooth", "`smooth` for Smooth Walking, `classic` for friction and braking."
    )
    max_speed: float = setting(5.0, "Speed at full stick, in m/s.", ge=0, le=FASTEST)
    acceleration: float = setting(8.0, "Rate of gaining speed, in m/s².", ge=0)
    deceleration: float = setting(14.0, "Rate of losing speed, in m/s².", ge=0)
    directional_acceleration: float = setting(
        0.0,
        "Smooth: the share of acceleration that pushes along the stick, not toward the goal "
        "velocity. 0 turns like a quadcopter, 1 like an airboat.",
        ge=0,
        le=1,
    )
    turn_strength: float = setting(
        1.0, "Smooth: how fast velocity swings round to the stick, in half-lives a second.", ge=0
    )
    acceleration_halflife: float = setting(
        0.1, "Smooth: softness of speeding up, in s.", ge=0, le=60
    )
    deceleration_halflife: float = setting(
        0.05, "Smooth: softness of slowing down, in s.", ge=0, le=60
    )
    acceleration_compensation: float = setting(
        1.0, "Smooth: the share of that softness's lag made up for when speeding up.", ge=0, le=1
    )
    deceleration_compensation: float = setting(
        0.0, "Smooth: the share of that softness's lag made up for when slowing down.", ge=0, le=1
    )
    friction: float = setting(8.0, "Classic: grip in turns and drag in stops, in 1/s.", ge=0)
    rotation_halflife: float = setting(0.15, "Softness of turning the facing, in s.", ge=0, le=60)
    rotation_double_spring: bool = setting(True, "Ease into a turn as well as out of it.")
    max_slope: float = setting(45.0, "Steepest ground to stand on, in degrees.", ge=0, le=89)
    step_height: float = setting(0.4, "Highest step to walk up, in m.", ge=0, le=100)
    snap_height: float = setting(0.4, "Deepest step to walk down, not fall, in m.", ge=0, le=100)
    step_smoothing_halflife: float = setting(
        0.05, "Softness of steps in the drawn position, in s.", ge=0, le=60
    )
    stop_at_ledges: bool = setting(False, "Never walk off a drop deeper than `snap_height`.")
    flat_bottom: bool = setting(False, "Stand level with an edge instead of sinking round it.")
    speed_along_slope: bool = setting(False, "Measure speed along the ground, not horizontally.")

    @property
    def is_classic(self) -> bool:
        return self.model == "classic"

    @property
    def walkable_cosine(self) -> float:
        # The margin lets a slope built at exactly the limit pass, even from a float32 file.
        return math.cos(math.radians(self.max_slope + 0.001))


class JumpSettings(Section):
    """Jumping."""

    speed: float = setting(5.0, "Upward speed at take-off, in m/s. 0 disables.", ge=0, le=FASTEST)
    release_factor: float = setting(
        0.5, "The share of upward speed kept on `stop_jumping()`.", ge=0, le=1
    )
    coyote_time: float = setting(
        0.1, "How long after walking off an edge a jump still works, in s.", ge=0, le=60
    )
    buffer_time: float = setting(
        0.1, "How long before landing a press is remembered, in s.", ge=0, le=60
    )
    air_jumps: int = setting(0, "Further jumps allowed before landing.", ge=0, le=1_000_000)


class CrouchSettings(Section):
    """Crouching."""

    height: float | None = setting(
        None, "Capsule height, in m. Left out, it is two thirds of the standing height.", gt=0
    )
    speed_factor: float = setting(0.5, "The share of `walk.max_speed` kept.", ge=0, le=10)


class PushSettings(Section):
    """Pushing and carrying props."""

    strength: float = setting(
        400.0,
        "The most force that it leans with, and the most weight that it lifts, in N.",
        ge=0,
        le=1e8,
    )
    reach: float = setting(1.0, "How far from its capsule it picks a prop up, in m.", ge=0, le=100)


class SharedSettings(Record):
    """All of the above, as a kernel sees them."""

    _read_only = True
    capsule: Annotated[CapsuleSettings, record_of(CapsuleSettings)]
    walk: Annotated[WalkSettings, record_of(WalkSettings)]
    jump: Annotated[JumpSettings, record_of(JumpSettings)]
    crouch: Annotated[CrouchSettings, record_of(CrouchSettings)]
    push: Annotated[PushSettings, record_of(PushSettings)]
    layer: int  # As bits.
    collides_with: int
