"""The debug menu's view of navigation: the ground and the links nearby, and a path."""

import numpy as np

from footwork.math import Vec3
from footwork.modes.mode import Shape
from footwork.modes.settings import Settings
from footwork.navigation import Link, Navigator
from footwork.world.character import Character
from footwork.world.world import World

_SIGHT, _STOREY = 12.0, 3.5  # In m.
_MOST_LINKS, _MOST_LINES = 40, 400
_FURTHEST_AIM = 60.0
_ARC = np.linspace(0, 1, 7).tolist()


class NavigationView:
    """It bakes when it is first shown, and again when the settings change."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._settings: Settings | None = None
        self._bake: object = None

    def shapes(self, hero: Character, forward: Vec3) -> list[Shape]:
        """The path leads to the ground some way ahead, in the direction that the camera looks."""
        if hero.settings != self._settings:
            self._settings, self._navigator = hero.settings, Navigator(self._world, hero.settings)
        navigator, lift = self._navigator, hero.up * 0.03
        if self._bake is not (graph := navigator._bake.graph):
            self._bake, self._outline, self._links = graph, navigator.outline, navigator.links
            self._starts = np.array([link.start for link in self._links]).reshape(-1, 3)

        def near(points: np.ndarray, most: int) -> list[int]:
            ways = points - hero.position
            apart = np.linalg.norm(ways, axis=1) + _SIGHT * (np.abs(ways[:, 1]) > _STOREY)
            return [row for row in np.argsort(apart)[:most].tolist() if apart[row] < _SIGHT]

        lines = self._outline[near(self._outline.mean(axis=1), _MOST_LINES)] + lift
        shapes = [Shape("line", "ground", tuple(map(Vec3._make, line))) for line in lines.tolist()]
        shapes += [_arc(self._links[row], hero.up) for row in near(self._starts, _MOST_LINKS)]
        path = navigator.path(hero.position, goal) if (goal := self._aim(hero, forward)) else None
        if path:
            shapes.append(
                Shape("line", "path", tuple(lift + point for point in path.points.tolist()))
            )
            shapes += [Shape("arrow", link.kind, (link.start, link.end)) for link in path.links]
        return shapes

    def _aim(self, hero: Character, forward: Vec3) -> Vec3 | None:
        ahead = forward.across(hero.up).unit() * _SIGHT + hero.position
        hit = self._world.raycast(
            ahead + hero.up * _STOREY * 2, -hero.up, _FURTHEST_AIM, layers="default"
        )
        (goal,) = self._navigator.snap([hit.point if hit else ahead], _SIGHT)
        return None if np.isnan(goal).any() else Vec3(*goal.tolist())


def _arc(link: Link, up: Vec3) -> Shape:
    height = 0.6 if link.jump_at is not None else 0.15
    return Shape(
        "line",
        "link",
        tuple(link.start.lerp(link.end, t) + up * (4 * height * t * (1 - t)) for t in _ARC),
    )
