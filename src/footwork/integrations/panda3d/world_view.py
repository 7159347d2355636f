"""`WorldView`: a node for each piece of a world, which comes, moves and goes with it."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from panda3d import core

from footwork import checks
from footwork.errors import InputError
from footwork.integrations.panda3d import marks
from footwork.integrations.panda3d.looks import look_of, textured_look
from footwork.integrations.panda3d.nodes import checked_node, follow
from footwork.scene.layers import CAMERA_LAYER
from footwork.scene.plans import Plan
from footwork.world.inside import simulation_of
from footwork.world.piece import Piece, piece_for
from footwork.world.world import World

_PROP = (0.78, 0.52, 0.25, 1.0)
_NOTHING = frozenset[str]()


class _Shown(NamedTuple):
    piece: Piece
    node: Any  # It has the piece's pose.
    body: Any  # Under that, it has what is drawn.
    look: Any  # The game's `NodePath`, a colour, or `None`.


class WorldView:
    """Draws the level, pieces, platforms and props of a `world` under the `NodePath` `parent`.

    `looks` is a dict by the pieces' names, or a function that is called with each new piece. A look
    is a `NodePath`, a colour as three or four numbers, or `None` for the piece's own shape. Nodes
    in a dict are copied, and so is one that a function has already given to another piece. A
    trigger is drawn only if it has a look, and what is on the layer "camera" only if it has a look
    or a material. Objects that `set_solid` has switched off are hidden, unless `hide_switched_off`
    is false. `tracks` shows ledges, rails, ladders, poles and ropes as coloured tubes.
    """

    def __init__(
        self,
        world: World,
        parent: Any,
        looks: Mapping[str, Any] | Callable[[Piece], Any] | None = None,
        *,
        hide_switched_off: bool = True,
        tracks: bool = True,
    ) -> None:
        self._parent = checked_node(parent, "parent")
        self._hides = checks.flag(hide_switched_off, "hide_switched_off")
        self._has_tracks, self._grey = checks.flag(tracks, "tracks"), False
        self._choose = looks if callable(looks) else self._look_by_name
        self._named = {} if looks is None or callable(looks) else checks.mapping(looks, "looks")
        self._named_before: dict[str, Any] = {}
        self._shown: dict[Plan, _Shown] = {}
        self._off: dict[Plan, frozenset[str]] = {}
        self._states: Any = None  # The bytes of each slot's, as it was last drawn.
        self.world = world

    @property
    def world(self) -> World:
        """Assign another to draw that instead, as after `World.load`."""
        return self._world

    @world.setter
    def world(self, world: World) -> None:
        self._world = checks.instance(world, "world", World)
        self.clear()
        self.update()

    @property
    def grey(self) -> bool:
        """Assign true to draw the triangles that characters meet, in place of the materials."""
        return self._grey

    @grey.setter
    def grey(self, grey: bool) -> None:
        self._grey = checks.flag(grey, "grey")
        for plan in self._shown:
            self._draw(plan)

    def update(self) -> None:
        """Call it every frame, after the world has advanced."""
        scene = simulation_of(self._world).scene
        self._notice_new_looks()
        if scene.pieces != self._plans:
            self._find_pieces()
        if self._hides and scene.switched_off != self._off:
            before, self._off = self._off, dict(scene.switched_off)
            for plan in dict(before.items() ^ self._off.items()).keys() & self._shown.keys():
                self._draw(plan)
        # One that moved in the last tick is drawn elsewhere in each frame until the next.
        count = len(self._plans)
        states = scene.states.raw[:count].view(np.uint64)
        moved = scene.colliders.rows.array["moved"][:count]
        for slot in np.flatnonzero(moved | (states != self._states).any(axis=1)).tolist():
            if changed := self._plans[slot]:
                follow(self._shown[changed].node, self._shown[changed].piece)
        self._states = states.copy()

    def node(self, piece: Piece) -> Any:
        """The `NodePath` that moves with a piece, to colour, to hide or to attach things to."""
        if checks.instance(piece, "piece", Piece)._plan not in self._shown:
            self.update()
        if piece._plan not in self._shown:
            raise InputError(f"{piece!r} is not in this view's world")
        # A handle of its own, since `removeNode` empties the one that it is called on.
        return core.NodePath(self._shown[piece._plan].node)

    def clear(self) -> None:
        """Take all its nodes out of the scene, until the next `update`."""
        for shown in self._shown.values():
            shown.node.detachNode()
        self._shown, self._off, self._plans = {}, {}, list[Plan | None]()

    def _look_by_name(self, piece: Piece) -> Any:
        look = self._named.get(piece.name)
        return look.copyTo(core.NodePath()) if isinstance(look, core.NodePath) else look

    def _notice_new_looks(self) -> None:
        named, before = self._named, self._named_before
        if changed := {
            name for name in {*named, *before} if named.get(name) is not before.get(name)
        }:
            for name in changed:
                _checked_look(named.get(name), name)
            self._named_before = dict(named)
            for plan, shown in self._shown.items():
                if plan.name in changed:
                    look = _checked_look(self._look_by_name(shown.piece), plan.name)
                    self._shown[plan] = shown._replace(look=look)
                    self._draw(plan)

    def _find_pieces(self) -> None:
        simulation = simulation_of(self._world)
        scene, plans = simulation.scene, list(simulation.scene.pieces)
        for plan in [plan for plan in self._shown if not scene.has(plan)]:
            self._shown.pop(plan).node.detachNode()
        models = {
            shown.look for shown in self._shown.values() if isinstance(shown.look, core.NodePath)
        }
        for plan in [plan for plan in plans if plan and plan not in self._shown]:
            piece = piece_for(simulation, plan)
            look = _checked_look(self._choose(piece), piece.name)
            if isinstance(look, core.NodePath):
                look = look.copyTo(core.NodePath()) if look in models else look
                models.add(look)
            node = self._parent.attachNewNode(piece.name)
            # Nothing under it sets a colour, so the game's `setColor` takes the place of this.
            node.setAttrib(core.ColorAttrib.makeVertex())
            self._shown[plan] = _Shown(piece, node, node.attachNewNode("body"), look)
            self._draw(plan)
            follow(node, piece)
        if len(plans) != len(self._plans):
            self._states = np.zeros_like(scene.states.raw[: len(plans)]).view(np.uint64)
        self._plans = plans

    def _draw(self, plan: Plan) -> None:
        (_, _, body, look), shape = self._shown[plan], plan.shape
        off, triggers = self._off.get(plan, _NOTHING), shape._markup.triggers
        body.getChildren().detach()
        if plan.kind == "trigger":
            if look is not None and not off:
                _trigger_node(triggers[0].volume, look).reparentTo(body)
        elif isinstance(look, core.NodePath) and not self._grey:
            look.reparentTo(body)
            for part in (look, *look.findAllMatches("**/*;+h")):
                if part.getName() in off and not part.isHidden():
                    part.setTag("switched off", "")
                    part.hide()
                elif part.getName() not in off and part.hasTag("switched off"):
                    part.clearTag("switched off")
                    part.show()
        else:
            own = look_of(shape, self._grey)
            blockers = _blockers(plan, has_look=look is not None)
            node = own.node(off | (blockers and blockers - own.painted))
            node.clearColor()
            node.reparentTo(body)
            if isinstance(look, tuple):
                _colored(node, look)
            elif plan.kind == "prop" and (self._grey or not textured_look(shape)):
                _colored(node, _PROP)
        if self._has_tracks and shape.tracks:
            marks.tracks_node(shape, off).reparentTo(body)
        for volume in shape.water:
            marks.water_node(volume).reparentTo(body)


def _blockers(plan: Plan, has_look: bool) -> set[str]:
    """The objects that are wholly on the camera's layer."""
    usual, blocking, others = None if has_look else plan.layer, set[str](), set[str]()
    for (name, _), traits in zip(plan.shape._tags, plan.shape._traits, strict=True):
        layer = traits.layer if traits and traits.layer else usual
        (blocking if layer == CAMERA_LAYER else others).add(name)
    return blocking - others


def _checked_look(look: Any, name: str) -> Any:
    if look is None or isinstance(look, core.NodePath):
        return look if look is None else checked_node(look, f"the look of {name!r}")
    if not np.iterable(look) or len(given := list(look)) not in (3, 4):
        raise InputError(f"the look of {name!r} must be a NodePath, a colour or None, not {look!r}")
    return tuple(checks.number(part, f"the colour of {name!r}", 0, 1) for part in [*given, 1][:4])


def _trigger_node(volume: Any, look: Any) -> Any:
    if isinstance(look, tuple):
        return _colored(marks.volume_node(volume), look)
    middle = marks.put_in(volume, core.NodePath("middle"))
    look.reparentTo(middle)
    return middle


def _colored(node: Any, color: tuple[float, ...]) -> Any:
    """In its vertices: a colour on the node would hide one that the game sets above it."""
    node.clearColor()
    for index in range(node.node().getNumGeoms()):
        geom = node.node().modifyGeom(index)
        layout = 4, core.Geom.NT_float32, core.Geom.C_color
        geom.setVertexData(geom.getVertexData().setColor(core.LColor(*color), *layout))
    if color[3] < 1:
        node.setTransparency(core.TransparencyAttrib.M_alpha)
    return node
