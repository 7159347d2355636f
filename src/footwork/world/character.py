"""`Character`: a handle on one character in a world."""

import numpy as np

from footwork import checks
from footwork.errors import InputError
from footwork.math import ZERO, VectorLike
from footwork.math.rotations import Floats
from footwork.modes.moves import Move
from footwork.modes.settings import Settings
from footwork.movement.body import Body
from footwork.tick.roster import Numbers
from footwork.world import carrying, commands
from footwork.world.character_state import CharacterState
from footwork.world.debug import Watcher
from footwork.world.piece import Prop

_THE_FIRST = np.array([0])


class Character(CharacterState):
    """Made by `World.spawn`. Commands take effect in the next tick; values read are copies."""

    __slots__ = ()

    def move(self, direction: VectorLike) -> None:
        """Push the stick toward a world direction; length 1 is full speed.

        Calls add up, are capped at length 1, and are cleared by the next `step` or `advance`.
        """
        if not self._body.alive:
            raise self._despawned()
        x, y, z = checks.components(direction, "move direction")
        stick = self._stick
        stick[0] += x
        stick[1] += y
        stick[2] += z

    def look(self, direction: VectorLike | None) -> None:
        """Face this way from now on, whichever way it moves. `None` faces the movement again."""
        self._living.look = (
            ZERO if direction is None else checks.vector(direction, "look direction").unit()
        )

    def jump(self) -> None:
        """Press jump. The press waits for a tick. It is a full jump until `stop_jumping`."""
        body = self._living
        body.jump_pressed = body.jump_held = True

    def stop_jumping(self) -> None:
        """Release jump, which cuts a rising jump short."""
        self._living.jump_held = False

    def crouch(self, held: bool = True) -> None:
        """Crouch until `crouch(False)`. It then stands up as soon as there is headroom."""
        # Engines give a key's state as 0 or 1.
        self._living.crouch_held = checks.flag(held != 0 if type(held) is int else held, "held")

    def press(self, button: str) -> None:
        """Press a mode's own button: "roll", "levitation_ball", "ball" or "fly".

        The next tick acts on it if it can, and then forgets it. Of several, the last counts.
        """
        self._living.pressed = self._simulation.button_key(button)

    def launch(self, velocity: VectorLike) -> None:
        """Replace the velocity, in m/s. Any upward part leaves the ground."""
        body = self._living
        body.launch = checks.vector(velocity, "launch velocity")
        body.launching = True

    def add_impulse(self, impulse: VectorLike) -> None:
        """Change the velocity once by `impulse / capsule.mass`; the impulse is in N·s."""
        self._living.impulse += checks.vector(impulse, "impulse")

    def add_force(self, force: VectorLike) -> None:
        """Push with a force, in N, during the next `step` or `advance`."""
        self._living.force += checks.vector(force, "force")

    def teleport(
        self, position: VectorLike, *, facing: VectorLike | None = None, keep_velocity: bool = False
    ) -> None:
        """Put the feet somewhere at once, with nothing drawn in between."""
        place = np.array([checks.vector(position, "position")])
        facings = None if facing is None else np.array([checks.vector(facing, "facing")])
        commands.teleport(self._simulation, self._living_rows, place, facings, keep_velocity)

    def despawn(self) -> None:
        """Take it out of the world. Its last state stays readable, and its id is not used again."""
        if self._body.alive:
            commands.despawn(self._simulation, self._living_rows)

    def set_mode(self, name: str) -> None:
        """Ask for a move mode. The change is made as the next tick begins."""
        commands.set_mode(self._simulation, self._living_rows, name)

    def drive(self, position: VectorLike, facing: VectorLike | None = None) -> None:
        """In the `external` mode: where the feet are after the next `step` or `advance`.

        Nothing collides. `set_mode("fall")` hands the body back, with its last velocity.
        """
        body, key = self._living, self._simulation.mode_key("external")
        if (body.next_mode or body.mode) != key:
            raise InputError('drive needs the external mode; call set_mode("external") first')
        place = checks.vector(position, "position")
        heading = ZERO if facing is None else checks.vector(facing, "facing")
        state = self.state_of("external")
        state.driven, state.position, state.facing = True, place, heading

    def pick_up(self, prop: Prop) -> bool:
        """Carry a prop in front of it. Returns whether it could.

        It cannot if the prop is out of `push.reach` or of sight, weighs more than `push.strength`,
        has a joint or is being carried, or if its own hands are full.
        """
        return bool(carrying.pick_up(self._simulation, self._living_rows, [prop])[0])

    def drop(self) -> None:
        """Let go of the prop that it carries, if there is one."""
        carrying.let_go(self._simulation, self._living_rows, None)

    def throw(self, velocity: VectorLike) -> None:
        """Let go of it with this velocity, in m/s, added to the character's own."""
        given = np.array([checks.vector(velocity, "velocity")])
        carrying.let_go(self._simulation, self._living_rows, given)

    @property
    def carrying(self) -> Prop | None:
        """The prop that it carries. One that is held back by something is torn away."""
        return carrying.props_of(self._simulation, np.array([self._id]))[0] if self.alive else None

    def add_move(self, move: Move) -> None:
        """Start a layered move: a `Dash`, `KnockBack`, `MoveTo` or `CurveMove`. Six can overlap."""
        commands.add_move(self._simulation, self._living_rows, move, 1, _THE_FIRST)

    def cancel_move(self, name: str | None = None) -> None:
        """End the layered moves with this name, or all of them."""
        commands.cancel_moves(self._simulation, self._living_rows, name)

    def watch(self, trail_ticks: int = 300) -> Watcher:
        """Start recording for debugging, or get the watcher that already is."""
        simulation, _ = self._simulation, self._body
        watcher: Watcher | None = simulation.watchers.get(self._id)
        if watcher is None or watcher._character is not self:
            simulation.ticker.require_idle("start a watcher")
            length = checks.count(trail_ticks, "trail_ticks", 1, 10_000_000)
            watcher = simulation.watchers[self._id] = Watcher(self, length)
        return watcher

    def predict(self, seconds: float, move: VectorLike | None = None) -> Floats:
        """The feet after each coming tick, (ticks, 3), if the input stayed as it is now.

        `move` stands in for the stick. It collides like the real thing, and changes nothing.
        """
        stick = self._living.stick if move is None else checks.vector(move, "move")
        path: Floats = self._simulation.predict(self._living_rows, seconds, np.array([stick]))[0]
        return path

    @property
    def settings(self) -> Settings:
        """Assign to change them."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        checked = checks.instance(settings, "settings", Settings)
        commands.set_settings(self._simulation, self._living_rows, [checked])

    @property
    def _living(self) -> Body:
        body = self._body
        if not body.alive:
            raise self._despawned()
        return body

    @property
    def _living_rows(self) -> Numbers:
        _ = self._living  # Raises if it has been despawned.
        return np.array([self._row])

    def __repr__(self) -> str:
        if not self.alive:
            return f"<Character {self._id}, despawned>"
        x, y, z = self.position
        return f"<Character {self._id}, {self.mode} at ({x:.3f}, {y:.3f}, {z:.3f})>"
