"""Each controller as a pair of functions: `prepare(tick)` untimed, and `run(input)` timed."""

import math

from workload import GRAVITY, HEIGHT, JUMP_SPEED, RADIUS, SECONDS, SPEED, Workload

import footwork as fw


class FootworkCrowd:
    def __init__(self, workload: Workload, threads=1, preset="instant", solid=False) -> None:
        self.workload, self.world = workload, fw.World(workload.level, threads=threads)
        self.crowd = self.world.spawn_many(
            workload.starts, fw.Settings(preset, capsule={"solid": solid})
        )

    def prepare(self, tick):
        return self.workload.headings[tick], self.workload.jumps[tick]

    def run(self, headings, jumps):
        self.crowd.move(headings)
        self.crowd.jump(jumps)
        self.world.step()
        return self.crowd.positions


class _FromLists:
    """Those that take one character at a time are given Python lists, made outside the clock."""

    def prepare(self, tick):
        return self.workload.headings[tick].tolist(), self.workload.jumps[tick].tolist()


class FootworkHeroes(_FromLists):
    """A world for each character, so that nothing is shared out over a batch."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        worlds = [fw.World(workload.level) for _ in workload.starts]
        self.heroes = [
            (world, world.spawn(start, fw.Settings("instant")))
            for world, start in zip(worlds, workload.starts, strict=True)
        ]

    def run(self, headings, jumps):
        positions = []
        for (world, hero), heading, jump in zip(self.heroes, headings, jumps, strict=True):
            hero.move(heading)
            if jump:
                hero.jump()
            world.step()
            positions.append(hero.position)
        return positions


def _rise(previous: float, grounded: bool, jump: bool) -> float:
    """Vertical speed for the peers. No gravity while grounded suits them best."""
    if grounded and previous <= 0:
        return JUMP_SPEED if jump else 0.0
    return previous - GRAVITY * SECONDS


class Rapier(_FromLists):
    def __init__(self, workload: Workload) -> None:
        import rapier3d as rp

        self.workload, self.world, self.pose = (
            workload,
            rp.PhysicsWorld(),
            rp.Isometry3.from_translation,
        )
        self.world.add_collider(rp.Collider.trimesh(*workload.mesh()))
        self.world.step()
        length = rp.CharacterLength.absolute
        self.controller = rp.KinematicCharacterController(
            offset=length(0.02),
            snap_to_ground=length(0.5),
            autostep=rp.CharacterAutostep(length(0.4), length(0.1)),
            max_slope_climb_angle=math.radians(45),
        )
        self.shape = rp.SharedShape.capsule_y(HEIGHT / 2 - RADIUS, RADIUS)
        self.states = [(x, y + HEIGHT / 2, z, 0.0, False) for x, y, z in workload.starts.tolist()]

    def run(self, headings, jumps):
        world, move_shape, states = self.world, self.controller.move_shape, []
        scene = world.rigid_bodies, world.colliders, world.query_pipeline, self.shape
        for (x, y, z, rise, grounded), (dx, _, dz), jump in zip(
            self.states, headings, jumps, strict=True
        ):
            rise = _rise(rise, grounded, jump)
            wanted = (dx * SPEED * SECONDS, rise * SECONDS, dz * SPEED * SECONDS)
            result = move_shape(SECONDS, *scene, self.pose(x, y, z), wanted)
            moved = result.translation
            states.append((x + moved.x, y + moved.y, z + moved.z, rise, result.grounded))
        self.states = states
        return states


class Culverin(_FromLists):
    """Jolt from Python. Its cost grows with the characters in a world, so each holds 50."""

    def __init__(self, workload: Workload) -> None:
        import culverin

        self.workload, self.worlds, self.characters = workload, [], []
        vertices, faces = workload.mesh()
        for first in range(0, len(workload.starts), 50):
            world = culverin.PhysicsWorld(settings={"num_threads": 1})
            world.create_mesh_body((0, 0, 0), (0, 0, 0, 1), vertices, faces, category=1)
            for x, y, z in workload.starts[first : first + 50].tolist():
                character = world.create_character((x, y + HEIGHT / 2, z), HEIGHT, RADIUS, 0.4, 45)
                world.set_collision_filter(character.handle, 2, 1)
                self.characters.append(character)
            world.step(SECONDS)
            self.worlds.append(world)
        self.rises = [0.0] * len(self.characters)

    def run(self, headings, jumps):
        positions, rises = [], []
        for character, rise, (dx, _, dz), jump in zip(
            self.characters, self.rises, headings, jumps, strict=True
        ):
            rise = _rise(rise, character.is_grounded(), jump)
            character.move((dx * SPEED, rise, dz * SPEED), SECONDS)
            positions.append(character.get_position())
            rises.append(rise)
        self.rises = rises
        return positions
