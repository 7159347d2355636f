"""The mannequin's other clips: standing, in the air, in water, and holding on."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from footwork.animation.mannequin.figure import SIDES, TOE_HEIGHT, Posture, clip_of, keyed
from footwork.math.rotations import Floats
from footwork.rig.clip import Clip

RUNGS, SHIMMY = 0.7, 0.7
"""Metres gone in one cycle of climbing, and of going hand over hand."""

_FRAMES = 41
_SHARES = np.linspace(0, 1, _FRAMES)
_WAVE = np.sin(math.tau * _SHARES)


def pair(left: float, up: float, forward: float) -> Floats:
    return np.asarray((left, up, forward) * SIDES)


def _waved(places: Any, by: tuple[float, float, float], opposed: bool = True) -> Floats:
    return np.asarray(places + _WAVE[:, None, None] * np.outer((1, -1 if opposed else 1), by))


def _hand_over_hand(
    places: Any,
    way: tuple[float, float, float],
    cycle: float,
    lift: tuple[float, float, float],
    offset: float = 0.0,
) -> Floats:
    """Each in turn stays put for half the cycle while the body goes by, and then catches up."""
    phases = (_SHARES[:, None] + (0, 0.5) + offset) % 1
    reaching = np.maximum(2 * phases - 1, 0)
    along = cycle * (0.25 - phases + reaching**2 * (3 - 2 * reaching))
    return np.asarray(
        places + along[..., None] * way + np.sin(math.pi * reaching)[..., None] * lift
    )


STANDING = Posture()
SQUAT = Posture(
    (0, 0.56, -0.12), 32, 0, 18, pair(0.15, TOE_HEIGHT, 0.14), hands=pair(0.04, -0.3, 0.26)
)
TUCK = Posture(
    (0, 0.32, -0.16),
    35,
    0,
    75,
    pair(0.1, 0.12, 0.16),
    (30, 30),
    pair(-0.03, -0.24, 0.16),
    pivot=0.42,
)
ARMS_OUT = pair(0.48, -0.14, 0.06)
_SURFING = Posture(
    (0, 0.8, 0), 12, 25, 8, ((0.1, TOE_HEIGHT, -0.16), (-0.08, TOE_HEIGHT, 0.42)), hands=ARMS_OUT
)
_AIRBORNE = Posture(
    (0, 0.98, 0),
    6,
    0,
    4,
    ((0.12, 0.2, 0.22), (-0.12, 0.16, -0.05)),
    (15, 40),
    pair(0.36, -0.2, 0.1),
)
_HANGING = Posture((0, 0.98, 0), toes=pair(0.1, 0.04, 0.04), heels=(40, 40), gripping=1.0)
_CLIMBING = Posture((0, 0.93, -0.02), 8, 0, 4, gripping=1.0)


def _loop(name: str, posture: Posture, seconds: float = 1.0, **changes: Any) -> Clip:
    return clip_of(name, replace(posture, **changes), seconds, _FRAMES)


def _once(name: str, seconds: float, keys: dict[float, Posture], root: Any = 0.0) -> Clip:
    return clip_of(name, keyed(_FRAMES, keys), seconds, _FRAMES, loop=False, root=root)


def standing_clips() -> list[Clip]:
    breathing = np.outer(_WAVE, (0.008, 0.003, 0))
    return [
        _loop("idle", STANDING, 4.0, hips=STANDING.hips + breathing, bow=1.5 * _WAVE),
        _loop("crouch", SQUAT, 3.0, hips=SQUAT.hips + breathing),
        _loop("surf", _SURFING, 1.6, hands=_waved(ARMS_OUT, (0, 0.06, 0))),
    ]


def air_clips() -> list[Clip]:
    stretched = Posture(
        (0, 1.02, 0), toes=pair(0.1, 0.05, 0), heels=(45, 45), hands=pair(0.1, -0.1, 0.4)
    )
    landing = Posture((0, 0.76, -0.06), 18, 0, 10, hands=pair(0.2, -0.36, 0.2))
    diving = Posture(
        toes=_waved(pair(0.08, 0.0, 0), (0, 0, 0.14)), heels=(65, 65), tumble=78, pivot=1.2
    )
    stroke = np.stack(
        [
            0.2 - 0.14 * np.cos(math.tau * _SHARES),
            0.2 + 0.28 * np.cos(math.tau * _SHARES),
            0.16 + 0.14 * _WAVE,
        ],
        axis=1,
    )
    return [
        _once("jump", 0.45, {0: stretched, 1: _AIRBORNE}),
        _loop("fall", _AIRBORNE, hands=_waved(pair(0.42, -0.02, 0.08), (0, 0.04, 0.06))),
        _once(
            "land", 0.35, {0: replace(landing, hips=(0, 0.88, -0.02)), 0.3: landing, 1: STANDING}
        ),
        _loop(
            "tread",
            _AIRBORNE,
            1.6,
            toes=_waved(pair(0.14, 0.2, 0.06), (0, 0.1, 0.12)),
            hands=_waved(ARMS_OUT, (0, 0, 0.2), False),
        ),
        _loop("swim", diving, 1.3, hands=stroke[:, None] * SIDES),
        _loop(
            "fly",
            diving,
            2.0,
            toes=pair(0.08, 0.0, -0.05),
            hands=((0.02, 0.5, 0.1), (-0.1, -0.5, 0)),
            pivot=0.9,
        ),
    ]


def acrobat_clips() -> list[Clip]:
    eased = _SHARES**2 * (3 - 2 * _SHARES)
    rolling = {share: replace(TUCK, tumble=turn) for share, turn in ((0.2, 60), (0.7, 320))}
    low = replace(SQUAT, pivot=TUCK.pivot)
    reaching = replace(
        _CLIMBING,
        toes=((0.1, 0.3, 0.24), (-0.1, 0.1, 0.1)),
        heels=(0, 30),
        grips=pair(0.22, 1.25, 0.34),
    )
    pressing = Posture(
        (0, 0.62, -0.06),
        45,
        0,
        30,
        ((0.12, 0.12, 0.3), (-0.1, -0.25, 0.1)),
        (0, 40),
        grips=pair(0.25, 0.4, 0.34),
        gripping=1.0,
    )
    rise, reach = (
        np.clip((_SHARES - start) / length, 0, 1) for start, length in ((0, 0.7), (0.45, 0.55))
    )
    over = np.stack(
        [0 * rise, 1.2 * rise**2 * (3 - 2 * rise), 0.46 * reach**2 * (3 - 2 * reach)], axis=1
    )
    return [
        _once(
            "roll",
            0.6,
            {0: low, **rolling, 1: replace(low, tumble=360)},
            np.outer(1.8 * (eased + _SHARES), (0, 0, 1)),
        ),
        _once(
            "vault",
            0.7,
            {
                0: reaching,
                0.45: pressing,
                0.75: SQUAT,
                1: replace(STANDING, hips=(0, 0.88, 0), lean=10),
            },
            over,
        ),
    ]


def punch_clip() -> Clip:
    """It is played above the hips, so the chest turns by twice each twist."""
    guard = replace(STANDING, bow=6, hands=pair(-0.06, -0.1, 0.26))
    drawn = replace(guard, twist=10, hands=((0.02, -0.06, 0.32), (0, -0.14, 0.14)))
    thrown = replace(guard, twist=-12, bow=14, hands=((-0.06, -0.1, 0.22), (-0.05, 0.08, 0.5)))
    keys = {0: guard, 0.25: drawn, 0.45: thrown, 0.6: thrown, 1: guard}
    return _once("punch", 0.55, keys).with_notifies({"hit_frame": 0.24})


def holding_clips() -> list[Clip]:
    sideways, upward, forward = (1, 0, 0), (0, 1, 0), (0, 0, 1)
    on_a_ledge = _hand_over_hand(pair(0.25, 1.88, 0.33), sideways, SHIMMY / 2, (0, 0.05, -0.03))
    on_a_wall = _hand_over_hand(pair(0.2, 0.42, 0.3), sideways, SHIMMY / 2, (0, 0.04, -0.06))
    near_the_wall, on_a_bar = (0, 0.99, 0.12), pair(0.24, 1.96, 0)
    ladder_hands = _hand_over_hand(pair(0.18, 1.55, 0.34), upward, RUNGS, (0, 0, -0.08))
    ladder_toes = _hand_over_hand(pair(0.11, 0.28, 0.36), upward, RUNGS, (0, 0, -0.12), 0.5)
    pole_hands = _hand_over_hand(pair(0.04, 1.58, 0.33), upward, RUNGS, (0, 0, -0.06))
    hugging = replace(
        _CLIMBING, hips=(0, 0.93, 0.08), toes=pair(0.07, 0.36, 0.42), grips=pair(0.04, 1.7, 0.33)
    )
    return [
        _loop(
            "hang_braced",
            _HANGING,
            hips=(0, 0.99, 0),
            lean=10,
            grips=on_a_ledge,
            toes=on_a_wall,
            heels=(-25, -25),
        ),
        _loop(
            "hang_dangling",
            _HANGING,
            hips=near_the_wall,
            grips=on_a_ledge,
            toes=_waved(pair(0.1, 0.05, 0.18), (0.04, 0, 0.04)),
        ),
        _loop(
            "hang_corner",
            _HANGING,
            hips=near_the_wall,
            grips=_waved(pair(0.34, 1.86, 0.3), (0, 0.03, 0)),
            toes=pair(0.22, 0.3, 0.24),
        ),
        _loop("ladder", _CLIMBING, grips=ladder_hands, toes=ladder_toes),
        _loop("pole", hugging, grips=pole_hands, toes=_waved(hugging.toes, (0, 0.1, 0), False)),
        _loop("pole_slide", hugging),
        _loop(
            "swing",
            _HANGING,
            grips=on_a_bar,
            tumble=180 - 360 * _SHARES,
            toes=_waved(_HANGING.toes, (0, 0, -0.3), False),
        ),
        _loop(
            "rope_hang",
            _HANGING,
            grips=_hand_over_hand(pair(0.03, 1.95, 0.04), forward, SHIMMY, (0, -0.08, 0)),
        ),
    ]
