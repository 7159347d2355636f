"""The place in a character from which its camera's arm reaches out."""

import itertools

import numpy as np

from footwork.camera.obstacles import Obstacles
from footwork.math import Vec3
from footwork.world.character import Character
from footwork.world.inside import simulation_of

_FURTHEST = 2.0  # From the head, in m, when a free place is looked for.
_SHARES = np.linspace(0, 1, 9)[:, None]
_WAYS = np.array([way for way in itertools.product((1, 0, -1), repeat=3) if any(way)])
_AROUND = np.concatenate(
    [_WAYS / np.linalg.norm(_WAYS, axis=1)[:, None] * (_FURTHEST * share) for share in _SHARES[1:]]
)


def head_of(character: Character) -> Vec3:
    return character.draw_position + character.up * (character.height - character.radius)


def free_focus(character: Character, obstacles: Obstacles) -> Vec3:
    """Its head; or if that is drawn inside something, the next best place that is not."""
    head = head_of(character)
    places, is_clear = obstacles.pushed_out(np.array([head]))
    if is_clear[0] and not obstacles.are_inside(places)[0]:
        return Vec3(*places[0].tolist())

    # It is going through a one-way floor, or is drawn a little way from where it is.
    spine = character.up * (2 * character.radius - character.height)
    tried = [
        head + spine * _SHARES,
        head + (character.position - character.draw_position) * _SHARES,
    ]
    # One that collides and is not stuck can be in no solid that counts but a room, and stays in it.
    rules = simulation_of(character).roster.modes[character.mode]
    if character.stuck or not rules.collides:
        tried.append(head + _AROUND)
    places, is_clear = obstacles.pushed_out(np.concatenate(tried))
    return Vec3(*places[(is_clear * (2 - obstacles.are_inside(places))).argmax()].tolist())
