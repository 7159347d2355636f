"""Random views of a hero at play among props and platforms, judged by brute force."""

from collections import Counter

import numpy as np
from brute_force import Judge
from scipy.spatial.transform import Rotation

import footwork as fw

LENS = 100, 70  # Fields of view, in degrees.
ROUNDING = 1e-5


def drawn_triangles(piece):
    corners = Rotation.from_quat(piece.draw_rotation).apply(
        piece.shape.triangles.reshape(-1, 3).copy()
    )
    return (corners + piece.draw_position).reshape(-1, 3, 3)


def is_enclosed(point, triangles):
    """By the solid angle that a closed mesh fills around the point."""
    a, b, c = ((triangles - point) / np.linalg.norm(triangles - point, axis=2)[..., None]).swapaxes(
        0, 1
    )
    below = 1 + (a * b + b * c + c * a).sum(axis=1)
    return abs(np.arctan2((a * np.cross(b, c)).sum(axis=1), below).sum()) > np.pi


class ViewJudge:
    """It takes a camera's `position` and `rotation`, and works out the rest itself."""

    def __init__(self, world):
        self.world, self.level = world, Judge(world.level.triangles)

    def faults(self, camera):
        hero, eye = camera.character, np.array(camera.position)
        head = hero.draw_position + hero.up * (hero.height - hero.radius)
        shapes = [drawn_triangles(p) for p in self.world.pieces[1:] if len(p.shape.triangles)]
        judges = [self.level, *([Judge(np.concatenate(shapes))] if shapes else [])]

        def gap(starts, ends):
            return min(judge.distances(starts, ends, 1.0).min() for judge in judges)

        # Nothing can see a head that is inside a piece, as when a lift crushes it.
        is_buried = any(is_enclosed(head, shape) for shape in shapes)
        spine = np.linspace(head, hero.draw_position + hero.up * hero.radius, 9 if is_buried else 1)

        x, y = np.tan(np.radians(LENS) / 2)
        own = [(x, y, -1), (-x, y, -1), (-x, -y, -1), (x, -y, -1)]
        own = own if self.world.level.up == "y" else [(x, -z, y) for x, y, z in own]
        near = camera.near_plane(*LENS) - ROUNDING
        corners = eye + Rotation.from_quat(camera.rotation).apply(own) * near
        frame = np.vstack([corners, corners]), np.vstack([np.roll(corners, 1, 0), [eye] * 4])
        found = {
            "touches": gap(eye, eye) < min(0.15, hero.radius / 2) - ROUNDING,
            "inside": any(is_enclosed(eye, shape) for shape in shapes),
            "hidden": all(gap(point, eye) < ROUNDING for point in spine),
            "near plane cuts": gap(*frame) < 1e-8,
        }
        return [kind for kind, holds in found.items() if holds]


def furnish(world, hero, random):
    """Crates that tumble, a plank that sweeps round and a lift, in place of the last ones."""
    for piece in world.pieces[1:]:
        piece.remove()

    def nearby(least, most):
        way = random.normal(size=3) * (1, 0, 1)
        return hero.position + way / np.linalg.norm(way) * random.uniform(least, most)

    for _ in range(6):
        half = random.uniform(0.15, 0.6, 3)
        place = nearby(1.4, 3.5) + (0, random.uniform(1, 3), 0)
        prop = world.add_prop(fw.BoxVolume(-half, half), place, random.normal(size=4), mass=10)
        prop.velocity, prop.spin = random.normal(0, 3, 3), random.normal(0, 200, 3)
    if random.random() < 0.4:
        half = np.full(3, random.uniform(0.2, 0.5))
        place = hero.position + hero.facing * (0.5 + half[0] * 1.5) + (0, 1.1, 0)
        hero.pick_up(world.add_prop(fw.BoxVolume(-half, half), place, mass=5))
    slab = fw.LevelBuilder().box((-1.2, 0, -0.6), (1.2, 0.4, 0.6)).build()
    world.add_platform(slab, nearby(2.5, 4) + (0, 2.2, 0), path=fw.Route(spin=(0, 240, 0)))
    world.add_platform(slab, nearby(2.5, 4), path=fw.Route([(0, 4, 0)], speed=6, pause=0))
    world.add_static(slab, nearby(2, 4) + (0, 1.5, 0), random.normal(size=4))


def judge_random_views(level, count, seed=0, between_moves=40):
    """Counts the faults of each kind, and also the views that something had pushed in."""
    random, world = np.random.default_rng(seed), fw.World(level, threads=1)
    places = level.random_places(count // between_moves + 1, seed)
    hero, judge, tally = world.spawn(places[0]), ViewJudge(world), Counter()
    camera = fw.FollowCamera(hero)
    for view in range(count):
        if view % between_moves == 0:
            hero.teleport(places[view // between_moves])
            furnish(world, hero, random)
        if view % 8 == 0:
            stick = random.normal(size=2)
            camera.view = str(random.choice(["orbit", "orbit", "shoulder", "first_person"]))
            camera.distance *= random.uniform(0.3, 3)
            hero.crouch(bool(random.random() < 0.2))
            hero.jump() if random.random() < 0.3 else hero.stop_jumping()
        hero.move(camera.relative(stick))
        seconds = random.uniform(0.004, 0.08)
        world.advance(seconds)
        # Half of the views are any at all, and the others follow on from the last.
        is_new = random.random() < 0.5
        camera.update(seconds, random.uniform(-1, 1, 2) * ((180, 70) if is_new else 5))
        tally.update(judge.faults(camera))
        tally["pushed in"] += camera.position.distance_to(camera.focus) < 0.7 * camera.distance
        tally["carrying"] += hero.carrying is not None
    return tally
