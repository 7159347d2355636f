"""The built-in mannequin: generated clips, and a state for every move mode."""

import functools
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from footwork import checks
from footwork.animation.blend_space import BlendSpace
from footwork.animation.machine import StateMachine
from footwork.animation.mannequin import gaits, poses
from footwork.animation.mannequin.gaits import stride
from footwork.animation.states import Action, State
from footwork.rig.clip import Clip
from footwork.rig.skeleton import Skeleton

if TYPE_CHECKING:
    from footwork.animation.source import Source

_HEADINGS = {"back": (0, -1), "left": (1, 0), "right": (-1, 0)}
_STRIDES = (
    "walk",
    "jog",
    "run",
    *(f"{gait}_{way}" for gait in ("walk", "jog") for way in _HEADINGS),
)


@functools.cache
def mannequin_clips() -> Mapping[str, Clip]:
    """By name: `idle`, `walk`, `run`, `jump`, `roll`, `vault` and the rest."""
    clips = [
        *(
            stride("walk", gaits.WALK),
            stride("jog", gaits.JOG),
            stride("run", gaits.RUN, width=0.07),
        ),
        *(stride(f"walk_{name}", gaits.SHUFFLE, way) for name, way in _HEADINGS.items()),
        *(stride(f"jog_{name}", gaits.SCAMPER, way) for name, way in _HEADINGS.items()),
        stride("creep", gaits.CREEP, width=0.13),
        stride("balance", gaits.BALANCE, width=0.02, hands=poses.ARMS_OUT),
        *(
            *poses.standing_clips(),
            *poses.air_clips(),
            *poses.acrobat_clips(),
            *poses.holding_clips(),
            poses.punch_clip(),
        ),
    ]
    return MappingProxyType({clip.name: clip for clip in clips})


def mannequin(skeleton: Skeleton | None = None) -> StateMachine:
    """The machine that an `Animator` has by default, on its own skeleton or on any humanoid's.

    Its actions are `roll`, `vault` and `punch`, which gives a `hit_frame` event.
    """
    return _whole(None if skeleton is None else checks.instance(skeleton, "skeleton", Skeleton))


@functools.lru_cache(16)
def _whole(skeleton: Skeleton | None) -> StateMachine:
    own = mannequin_clips()
    return _machine_of(
        {n: clip.retarget(skeleton or clip.skeleton) for n, clip in own.items()}, None
    )


def mannequin_around(
    locomotion: "BlendSpace | Source",
    skeleton: Skeleton,
    captured: Mapping[str, Clip | BlendSpace] | None = None,
) -> StateMachine:
    """Its other states, on another humanoid's skeleton, round that one's own walking.

    `captured` has motions to play in place of its own, by the names of their states.
    """
    own = {name: clip for name, clip in mannequin_clips().items() if name not in _STRIDES}
    clips = {name: clip.retarget(skeleton) for name, clip in own.items()}
    return _machine_of(clips, locomotion, captured)


def _machine_of(
    clips: Mapping[str, Clip],
    locomotion: Any,
    captured: Mapping[str, Clip | BlendSpace] | None = None,
) -> StateMachine:
    size = clips["idle"].skeleton._stance.leg_length / mannequin_clips()["idle"].skeleton.leg_length

    def state(name: str, motion: Any = None, **options: Any) -> State:
        defaults: dict[str, Any] = {"driver": "in-place", "halflife": 0.06, "plants_feet": False}
        motion = (captured or {}).get(name, motion)
        return State(name, motion or clips[name], **defaults | options)

    def blend(*names: str, at: Any = None) -> BlendSpace:
        return BlendSpace([clips[name] for name in names], at)

    shimmy, rungs = ("leftward", 0, size * poses.SHIMMY / 2), ("upward", 0, size * poses.RUNGS)
    on_foot: dict[str, Any] = {"driver": "rate-warped", "plants_feet": True}
    rope_step = ("forward", 0, size * gaits.BALANCE.speed * gaits.BALANCE.seconds)
    take_off = 0.13 if "jump" in (captured or {}) else 0.08  # A person's arms are already up.
    states = [
        state("vault", when="climbing", driver="root-motion", fits_obstacles=True),
        state("jump", modes="fall", when="rising", halflife=take_off),
        state("fall", modes="fall", halflife=0.12),
        state("roll", modes="roll", by=("share", 0, 1)),
        state("swim", blend("tread", "swim", at=(0, 2)), modes="swim", halflife=0.15),
        state("fly", blend("fall", "fly", at=(0, 6)), modes="fly", halflife=0.15),
        state("surf", modes=("slope_slide", "rail_slide", "levitation_ball", "ball_fall")),
        state("ball", blend("surf", "balance", at=(0, 1)), modes="ball"),
        state("hang_corner", modes="ledge_hang", when="in_corner"),
        state("hang_braced", modes="ledge_hang", when="braced", by=shimmy),
        state("hang_dangling", modes="ledge_hang", by=shimmy),
        state("ladder", modes="ladder", by=rungs),
        state("pole_slide", modes="vertical_pole", when="sliding"),
        state("pole", modes="vertical_pole", by=rungs),
        state("swing", modes="horizontal_pole", by=("angle", -math.pi, math.pi)),
        state(
            "rope_hang",
            modes="tightrope",
            when="hanging",
            by=("forward", 0, size * poses.SHIMMY),
            halflife=0.12,
        ),
        state("balance", modes="tightrope", by=rope_step),
        state("crouch", blend("crouch", "creep"), when="crouched", **on_foot),
        state("land", modes="walk", when="not moving", on="land", plants_feet=True, halflife=0.04),
        state("locomotion", locomotion or blend("idle", *_STRIDES), **on_foot),
    ]
    trunk = next((p for p in ("spine", "chest") if p in clips["punch"].skeleton.humanoid), None)
    actions = {
        "roll": Action(clips["roll"], root_motion=True),
        "vault": Action(clips["vault"], root_motion="full"),
        "punch": Action(clips["punch"], fade=0.08, below=trunk),
    }
    return StateMachine(states, actions)
