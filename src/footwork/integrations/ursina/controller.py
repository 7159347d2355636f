"""`FirstPersonController`, with the attributes and keys of Ursina's own."""

import math
import time  # Ursina keeps the frame's length in `time.dt`.
from collections.abc import Iterator
from typing import Any

import numpy as np
import ursina
from ursina import Entity, camera, held_keys, mouse, scene

from footwork import checks
from footwork.integrations.ursina.colliders import Colliders, mirrored
from footwork.integrations.ursina.jumping import JUMP, PULL, jump_move
from footwork.math import Vec3
from footwork.modes.settings import Settings
from footwork.movement.steering import set_velocity
from footwork.world.inside import body_of

# As shares of `height`. It fits through a gap of that height, and its eye stays under a ceiling.
_CAPSULE, _EYE, _RADIUS, _STEP = 0.95, 0.87, 0.18, 0.25


class FirstPersonController(Entity):
    """An entity that walks with WASD and jumps with space, among all that has a collider.

    It starts, stops, jumps and falls as Ursina's own does. `speed`, `height`, `gravity`,
    `jump_height`, `jump_up_duration` and `fall_after` may be changed at any time, and so may
    `position`. `settings` replaces the first six, but for `gravity`. `world` and `character` are
    footwork's, in right-handed axes. Each collider is a piece of that world.
    As in Ursina's own, it has `camera_pivot`, `cursor`, `mouse_sensitivity`, `direction`,
    `grounded`, `jumping`, `air_time` (in s), `world_position`, `traverse_target` and `ignore_list`.
    """

    world_position: Any

    def __init__(self, height: float = 2, **options: Any) -> None:
        self.cursor = Entity(parent=camera.ui, model="circle", scale=0.008)
        super().__init__()
        self.speed, self.height, self.gravity = 5.0, height, 1.0
        self.jump_height, self.jump_up_duration, self.fall_after = 2.0, 0.5, 0.35
        self.settings: Settings | None = None
        self.mouse_sensitivity, self.direction = ursina.Vec2(40, 40), ursina.Vec3(0, 0, 0)
        self.traverse_target, self.ignore_list = scene, [self]
        self.grounded, self.jumping, self.air_time = False, False, 0.0
        self.camera_pivot = Entity(parent=self, y=checks.positive(height, "height") * _EYE)
        camera.fov, self._view = 90, ((0, 0, 0), (0, 0, 0))
        self.on_enable()
        self._colliders = Colliders()
        self._tuned_for: object = None
        self._placed_at: Any = None
        self._will_jump = False
        self.world, self._height = self._colliders.world, height
        self.character = self._hero = self.world.spawn((0, 0, 0))
        for name, value in options.items():
            setattr(self, name, value)

    def update(self) -> None:
        """Ursina calls it every frame."""
        self.rotation_y += mouse.velocity[0] * self.mouse_sensitivity[1]
        pitch = self.camera_pivot.rotation_x - mouse.velocity[1] * self.mouse_sensitivity[0]
        self.camera_pivot.rotation_x = min(max(pitch, -90), 90)
        ahead, aside = held_keys["w"] - held_keys["s"], held_keys["d"] - held_keys["a"]
        self.direction = ursina.Vec3(self.forward * ahead + self.right * aside).normalized()

        seconds: float = vars(time)["dt"]
        self._follow_the_scene(seconds)
        if self._will_jump:
            self._jump_as_ursina_does()
        self._hero.move(mirrored(self.direction))
        events = self._colliders.world.advance(seconds)
        self.world_position = ursina.Vec3(*mirrored(self._hero.draw_position))
        self._placed_at, self.grounded = self.world_position, self._hero.grounded
        self.jumping = not self.grounded and self._hero.velocity.y > 0
        if any(event.kind == "land" for event in events):
            self._hero.cancel_move(JUMP)
            self.land()
        self.air_time = 0.0 if self.grounded else self.air_time + seconds

    def input(self, key: str) -> None:
        """Ursina calls it with each key. Space jumps."""
        if key == "space":
            self.jump()

    def jump(self) -> None:
        """Setting `grounded` first jumps from the air."""
        hero = self._hero
        if not isinstance(self.settings, Settings):
            self._will_jump |= bool(self.grounded)  # After a new position has been taken in.
        elif self.grounded and not hero.grounded:
            hero.launch((hero.velocity.x, hero.settings.jump.speed, hero.velocity.z))
        else:
            hero.jump()

    def start_fall(self) -> None:
        """Cut a jump short."""
        self._hero.stop_jumping()
        self._hero.cancel_move(JUMP)

    def land(self) -> None:
        """Called on landing, for a subclass to use."""

    def on_enable(self) -> None:
        """Take the camera and the mouse."""
        if hasattr(self, "_view"):
            mouse.locked = self.cursor.enabled = True
            camera.parent = self.camera_pivot
            camera.position, camera.rotation = self._view

    def on_disable(self) -> None:
        """Give the camera and the mouse back."""
        mouse.locked = self.cursor.enabled = False
        self._view = camera.position, camera.rotation
        camera.world_parent = scene

    def on_destroy(self) -> None:
        """As `on_disable`."""
        self.on_disable()

    def _jump_as_ursina_does(self) -> None:
        hero, body, self._will_jump = self._hero, body_of(self._hero), False
        height = checks.number(self.jump_height, "jump_height", 0)
        rising = checks.positive(self.jump_up_duration, "jump_up_duration")
        fall_after = checks.number(self.fall_after, "fall_after", 0)
        if height and fall_after and self.gravity:
            hero.cancel_move(JUMP)
            set_velocity(body, body.velocity.across((0, 1, 0)))
            hero.add_move(jump_move(height, rising, fall_after, PULL * self.gravity))

    def _obstacles(self) -> Iterator[Any]:
        ignored, under = set(self.ignore_list), self.traverse_target.isAncestorOf
        for entity in scene.collidables:
            is_there = entity.collider and under(entity) and not self.isAncestorOf(entity)
            if is_there and entity not in ignored and entity.getStashedAncestor().isEmpty():
                yield entity

    def _follow_the_scene(self, seconds: float) -> None:
        is_new = self._colliders.update(self._obstacles(), scene, seconds)
        self._tune()
        hero, feet = self._hero, mirrored(self.world_position)
        shift = None if self._placed_at is None else feet - mirrored(self._placed_at)
        if shift is None or shift.length() > self.height:
            hero.teleport(self._clear_above(self._out_of_the_ground(feet)))
        elif any(shift):  # A nudge, as by wind or a clamp, leaves it going.
            hero.teleport(hero.position + shift, keep_velocity=True)
        elif is_new:  # It may be inside the new piece, or stand on one that has been replaced.
            hero.teleport(self._clear_above(hero.position), keep_velocity=True)
        if not self.gravity:
            hero.cancel_move(JUMP)
            set_velocity(body_of(hero), body_of(hero).velocity.across((0, 1, 0)))

    def _out_of_the_ground(self, feet: Vec3) -> Vec3:
        """Ursina's own is put on whatever is between its head and its feet."""
        height = self._hero.settings.capsule.height
        hit = self._colliders.world.raycast(
            feet + (0, height, 0), (0, -1, 0), height, layers="default"
        )
        return hit.point if hit else feet

    def _clear_above(self, feet: Vec3) -> Vec3:
        """On top of a block that has been put where it is."""
        capsule, world = self._hero.settings.capsule, self._colliders.world
        places = np.outer(np.linspace(0, 1.5 * capsule.height, 60), (0, 1, 0)) + feet
        depths = -world.overlap_many(
            places, capsule.radius, capsule.height, layers="default"
        ).distance
        is_free = depths < capsule.radius / 2 if depths[0] < capsule.radius / 2 else depths <= 0
        return Vec3(*places[is_free.argmax()].tolist())

    def _tune(self) -> None:
        height, jump = self.height, self.jump_height
        own = self.settings if isinstance(self.settings, Settings) else None
        wanted = self.speed, height, self.gravity, jump, own
        if wanted == self._tuned_for:
            return
        pull = (9.81 if own else PULL) * checks.number(self.gravity, "gravity", 0)
        self._hero.settings = own or Settings(
            "instant",
            capsule={"radius": _RADIUS * height, "height": _CAPSULE * height},
            crouch={"height": _CAPSULE * height * 0.6},
            walk={"max_speed": self.speed, "step_height": _STEP * height},
            jump={"speed": math.sqrt(2 * pull * checks.number(jump, "jump_height", 0))},
        )
        self._colliders.world.gravity, self._tuned_for = (0, -pull, 0), wanted
        if math.isclose(self.camera_pivot.y, self._height * _EYE, abs_tol=1e-4):
            self.camera_pivot.y = height * _EYE
        self._height = height
