"""The part of a `World` that adds pieces to its scene, and finds them again."""

import dataclasses
from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from footwork import checks
from footwork.errors import InputError
from footwork.level.builder import plan_platform
from footwork.level.features import checked_trigger
from footwork.level.level import Level
from footwork.level.markup import Markup
from footwork.level.matter import Collider, Joint, Matter
from footwork.level.routes import Route
from footwork.level.volumes import Volume
from footwork.math import ZERO, VectorLike
from footwork.scene.plans import Path, PieceKind, Plan
from footwork.world import editing
from footwork.world.piece import Piece, Platform, Prop, piece_for
from footwork.world.simulation import Simulation


class Building:
    _simulation: Simulation

    def add_static(
        self,
        shape: Level | ArrayLike,
        position: VectorLike = ZERO,
        rotation: Iterable[float] | None = None,
        *,
        name: str = "static",
        layer: str = "default",
        one_way: bool = False,
    ) -> Piece:
        """Add a mesh that stands still: (n, 3, 3) triangles, or a `Level` with its markup.

        `position` and the quaternion `rotation` place its own coordinates in the world. One that
        is `one_way` is stood on from above, and passed through from every other side.
        """
        piece: Piece = self._add("static", shape, position, rotation, None, name, layer, one_way)
        return piece

    def add_platform(
        self,
        triangles: Level | ArrayLike,
        position: VectorLike = ZERO,
        rotation: Iterable[float] | None = None,
        *,
        path: Route | Path | None = None,
        name: str = "platform",
        layer: str = "default",
        one_way: bool = False,
    ) -> Platform:
        """Add a mesh that moves. The arguments are those of `add_static`, and a `path`.

        Move it by hand, or give it a `path`: a `Route`, or a function of the tick that returns
        a position or a pair of position and rotation.
        """
        if not (path is None or isinstance(path, Route) or callable(path)):
            raise InputError(f"path must be a Route or a function of the tick, not {path!r}")
        platform: Platform = self._add(
            "platform", triangles, position, rotation, path, name, layer, one_way
        )
        return platform

    def add_prop(
        self,
        shape: Level | Volume | ArrayLike,
        position: VectorLike = ZERO,
        rotation: Iterable[float] | None = None,
        *,
        mass: float = 20.0,
        friction: float = 0.6,
        bounce: float = 0.0,
        collider: Collider = "auto",
        joints: Joint | Iterable[Joint] = (),
        name: str = "prop",
        layer: str = "default",
    ) -> Prop:
        """Add a rigid body. It needs the extra `physics`.

        Its shape is a `BoxVolume`, a `SphereVolume`, (n, 3, 3) triangles or a `Level`. `collider`
        is what it tumbles as: a "box", a "sphere", a "capsule", a convex "hull", or convex "parts";
        by default the simplest that fits. `mass` is in kg, and `bounce` is the share of its speed
        that comes back. `joints` are `Hinge`s, `Slider`s and `Rope`s.
        """
        given = Matter(mass, friction, bounce, collider, joints)
        held = [joint._with(to=self._id_of(joint.to)) for joint in given.joints]
        name, mesh, place, turn, *_ = plan_platform(shape, position, rotation, None, name)
        plan = Plan(name, "prop", mesh, place, turn, layer=checks.instance(layer, "layer", str))
        plan.matter = dataclasses.replace(given, joints=tuple(held))
        editing.add(self._simulation, plan)
        prop: Prop = piece_for(self._simulation, plan)
        return prop

    def _id_of(self, piece: Piece | str | None) -> int | None:
        if piece is None:
            return None
        piece = self.piece(piece) if isinstance(piece, str) else piece
        if checks.instance(piece, "a joint's `to`", Piece)._simulation is not self._simulation:
            raise InputError(f"{piece!r} is in another world")
        return piece._living.id

    def add_trigger(
        self, volume: Volume, name: str = "trigger", *, on: Piece | None = None
    ) -> Piece:
        """Add a `BoxVolume` or a `SphereVolume` that gives `enter` and `exit` events.

        One that is `on` a piece is in that piece's coordinates, and moves and goes with it.
        """
        simulation, trigger = self._simulation, checked_trigger(volume, name)
        if on is not None and checks.instance(on, "on", Piece)._simulation is not simulation:
            raise InputError(f"{on!r} is in another world")
        shape = Level._of_markup(simulation.level.up, Markup(triggers=(trigger,)))
        plan = Plan(name, "trigger", shape, parent=on._living if on else None)
        editing.add(simulation, plan)
        piece: Piece = piece_for(simulation, plan)
        return piece

    def set_solid(self, object: str, solid: bool) -> None:
        """Switch a named object off, so that nothing collides with it or sees it; or on again.

        It is the level's object, or if the level has none of that name, that of any piece.
        """
        plans = list(filter(None, self._simulation.scene.pieces))
        is_the_levels = isinstance(object, str) and object in plans[0].shape._names
        editing.set_solid(self._simulation, plans[:1] if is_the_levels else plans, object, solid)

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """All that are there, in order of id. The level is the first."""
        plans = sorted(filter(None, self._simulation.scene.pieces), key=lambda plan: plan.id)
        return tuple(piece_for(self._simulation, plan) for plan in plans)

    @property
    def platforms(self) -> tuple[Platform, ...]:
        """Those of `pieces` that are platforms, the level's own first."""
        plans = (plan for plan in self._simulation.scene.moving if plan.kind == "platform")
        return tuple(piece_for(self._simulation, plan) for plan in plans)

    @property
    def props(self) -> tuple[Prop, ...]:
        """Those of `pieces` that are props."""
        return tuple(piece for piece in self.pieces if isinstance(piece, Prop))

    @property
    def layers(self) -> tuple[str, ...]:
        """The names that pieces and settings have used so far."""
        return self._simulation.scene.layers.names

    def piece(self, which: str | int) -> Piece:
        """The first with this name, or the one with this id."""
        directory = self._simulation.scene.directory
        plan = directory.named(which) if isinstance(which, str) else directory.with_id(which)
        piece: Piece = piece_for(self._simulation, plan)
        return piece

    def platform(self, name: str) -> Platform:
        """The first platform with this name."""
        plan = self._simulation.scene.directory.named(name, "platform")
        platform: Platform = piece_for(self._simulation, plan)
        return platform

    def prop(self, name: str) -> Prop:
        """The first prop with this name."""
        plan = self._simulation.scene.directory.named(name, "prop")
        prop: Prop = piece_for(self._simulation, plan)
        return prop

    def _add(
        self,
        kind: PieceKind,
        shape: Level | ArrayLike,
        position: VectorLike,
        rotation: Iterable[float] | None,
        path: Route | Path | None,
        name: str,
        layer: str,
        one_way: bool,
    ) -> Any:
        name, mesh, place, turn, *_ = plan_platform(shape, position, rotation, None, name)
        rules = checks.instance(layer, "layer", str), checks.flag(one_way, "one_way")
        plan = Plan(name, kind, mesh, place, turn, path, *rules)
        editing.add(self._simulation, plan)
        return piece_for(self._simulation, plan)
