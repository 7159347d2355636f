"""`Animator`: gives a character or a crowd a skeleton that moves."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from footwork import checks
from footwork.animation import anatomy, driving
from footwork.animation.baked import Driver, Whole
from footwork.animation.blend_space import BlendSpace
from footwork.animation.machine import StateMachine
from footwork.animation.mannequin import mannequin
from footwork.animation.posable import Mask, Posable
from footwork.animation.source import Source
from footwork.animation.states import State
from footwork.animation.system import AnimationSystem, Attachment
from footwork.errors import InputError, unknown_name
from footwork.jit import Table
from footwork.jit.names import key_of
from footwork.rig.clip import Clip
from footwork.rig.skeleton import Skeleton
from footwork.world.character import Character
from footwork.world.crowd import Crowd
from footwork.world.inside import simulation_of

_CUT_HALFLIFE = 0.05


class Animator(Posable):
    """Plays a state machine on a character or a crowd. The default is the built-in mannequin's.

    A skeleton in place of a machine gets the mannequin's moves, retargeted.
    A driver from `footwork.matching` in place of a machine stands for its own `machine`.
    A clip or a blend space in place of a machine plays in every mode, with `driver`. For a machine,
    `driver` replaces that of its walking blends. Poses are worked out when they are read, for
    the moment that `draw_position` is for. A crowd's arrays have one more axis in front, and its
    commands take a `mask` or one of its characters. `characters` is the character or the crowd.
    With `footsteps`, each toe that is planted gives a `footstep` event. `get_ups` are clips of
    getting up from the ground, for `get_up` to use in place of the mannequin's.
    """

    def __init__(
        self,
        characters: Character | Crowd,
        machine: StateMachine | BlendSpace | Clip | Source | Skeleton | None = None,
        *,
        driver: Driver | None = None,
        foot_placement: bool = True,
        stride_warping: bool = True,
        footsteps: bool = False,
        get_ups: Iterable[Clip] = (),
    ) -> None:
        if not isinstance(characters, Character | Crowd):
            raise InputError(f"characters must be a Character or a Crowd, not {characters!r}")
        checks.instance("" if driver is None else driver, "driver", str)
        if isinstance(machine, Skeleton):
            machine = mannequin(machine)
        elif isinstance(machine, Source):
            machine = machine.machine
        elif isinstance(machine, BlendSpace | Clip):
            machine, driver = (
                StateMachine([State("default", machine, driver=driver or "rate-warped")]),
                None,
            )
        chosen = (
            mannequin() if machine is None else checks.instance(machine, "machine", StateMachine)
        )
        self._machine = chosen.with_driver(driver) if driver else chosen
        warps = checks.flag(stride_warping, "stride_warping")
        stages = ["feet", "lean", "hands"] * checks.flag(foot_placement, "foot_placement")
        super().__init__(characters, stages + ["strides"] * warps)
        self._attachment = Attachment(
            self._members.ids,
            self._members.eras,
            self._machine,
            warps,
            checks.flag(footsteps, "footsteps"),
        )
        self._get_ups = [
            checks.instance(c, "each of get_ups", Clip) for c in checks.items(get_ups, "get_ups")
        ]
        if self._get_ups:
            _ = self._ragdolls  # A clip that will not do is refused now.

        simulation = simulation_of(characters)
        simulation.ticker.require_idle("attach an animator")
        system = simulation.system_named(AnimationSystem.name)
        self._system = system if isinstance(system, AnimationSystem) else AnimationSystem()
        self._attach(None)
        if foot_placement:
            anatomy.tell_what_is_skipped(self.skeleton)

    def _attach(self, is_new: ArrayLike | None) -> None:
        simulation = simulation_of(self.characters)
        self._system.add(self._attachment, simulation.roster)
        simulation.join(self._system)
        rows = self._chosen(is_new)[1]
        for name in self._system.tables:
            simulation.roster.tables[name].array[rows] = 0
        self._settle(rows)

    def _animate_only(self, mask: NDArray[np.bool_]) -> None:
        """Animate only the masked characters, and leave the rest free for another animator."""
        is_new, self._is_animated = mask & ~self._is_animated, mask
        self._system.remove(self._attachment)
        self._attachment.ids, self._attachment.eras = (
            self._members.ids[mask],
            self._members.eras[mask],
        )
        self._forget_poses(np.flatnonzero(is_new))
        self._attach(is_new)

    def detach(self) -> None:
        """Stop animating, and leave the characters to gameplay."""
        simulation = simulation_of(self.characters)
        simulation.ticker.require_idle("detach an animator")
        self._playbacks[self._chosen(None)[1]] = 0
        self._system.remove(self._attachment)
        simulation.join(self._system)

    def play(
        self,
        action: str,
        mask: Mask = None,
        *,
        rate: float = 1.0,
        target: ArrayLike | None = None,
        facing: ArrayLike | None = None,
        window: tuple[float, float] | None = None,
    ) -> None:
        """Start one of the machine's actions, in place of any other.

        With a `target` for the feet, and perhaps a `facing`, its root motion is warped to end
        there. `window` is the times in the clip between which that is done; by default, all of it.
        """
        actions = self._machine.actions
        if not isinstance(action, str) or action not in actions:
            raise InputError(unknown_name("action", action, actions))
        warp, duration = (
            np.zeros(self._count, self._playbacks.dtype["warp"]),
            actions[action].clip.duration,
        )
        if target is not None:
            if not actions[action].root_motion:
                raise InputError(f"the action {action!r} has no root motion to warp onto a target")
            start, end = checks.floats((0, duration) if window is None else window, "window", 2)
            if not 0 <= start < end <= duration + 1e-6:
                raise InputError(
                    f"window must be two rising times from 0 to {duration:g} s, not {window}"
                )
            warp["active"], warp["start"], warp["end"] = True, start, min(end, duration)
            warp["target"] = checks.vectors(target, "target", self._count)
            warp["facing"] = 0 if facing is None else checks.vectors(facing, "facing", self._count)
        elif facing is not None or window is not None:
            raise InputError("facing and window need a target")
        pace, (places, rows) = checks.number(rate, "rate", 0.01, 100), self._chosen(mask)
        self.stop(mask)
        self._write(
            rows,
            action=list(actions).index(action) + 1,
            action_time=0.0,
            action_rate=pace,
            warp=warp[places],
        )

    def stop(self, mask: Mask = None) -> None:
        """End an action early."""
        rows = self._chosen(mask)[1]
        rows = rows[self._playbacks["action"][rows] != 0]
        self._write(rows, action=0, cuts=self._playbacks["cuts"][rows] + 1, halflife=_CUT_HALFLIFE)

    def enter(self, state: str | None, mask: Mask = None) -> None:
        """Change to a state now, and stay in it. `None` leaves the choice to the machine again."""
        names = [each.name for each in self._machine.states]
        if state is not None:
            checks.known(state, "state", names)
        rows = self._chosen(mask)[1]
        self._write(rows, forced=0 if state is None else names.index(state) + 1)
        self._settle(rows)

    def seek(self, seconds: float, mask: Mask = None) -> None:
        """Jump to a time in the clip of a state that has only one. That makes no root motion."""
        rows = self._chosen(mask)[1]
        self._playbacks["now"]["time"][rows] = checks.number(seconds, "seconds")
        self._write(rows, cuts=self._playbacks["cuts"][rows] + 1, halflife=_CUT_HALFLIFE)

    def set_rate(self, rate: float, mask: Mask = None) -> None:
        """Scale the play rate of states that are not rate-warped. Below 0 they play backward."""
        self._write(self._chosen(mask)[1], hurry=checks.number(rate, "rate", -1000, 1000) - 1)

    def ragdoll(self, mask: Mask = None) -> None:
        """Go limp from the present pose and velocities. It needs the extra `physics`.

        The mode is `ragdoll` from the next tick on, and the character follows its pelvis.
        """
        simulation = simulation_of(self.characters)
        simulation.ticker.require_idle("start a ragdoll")
        key, (places, rows) = simulation.mode_key("ragdoll"), self._chosen(mask)
        bodies = simulation.roster.bodies.array[rows]
        is_limp = np.where(bodies["next_mode"], bodies["next_mode"], bodies["mode"]) == key
        is_limp &= simulation.roster.states["ragdoll"].array["first"][rows] != 0
        ragdolls, is_new = self._ragdolls, bodies["alive"] & ~is_limp
        if is_new.any():
            now, before = (self._plain_pose(places[is_new], blend) for blend in (1.0, 0.0))
            ragdolls.fall(simulation, rows[is_new], now, before)
            self.stop(np.isin(np.arange(self._count), places[is_new]))
            simulation.edits += 1

    def get_up(self, mask: Mask = None) -> Any:
        """Rise from a ragdoll, in the mode `get_up`. Returns whether it has begun to.

        It has not if it is no ragdoll, or if its capsule fits nowhere near, even crouched.
        """
        simulation, has_begun = simulation_of(self.characters), np.zeros(self._count, bool)
        simulation.ticker.require_idle("get up")
        simulation.mode_key("get_up")
        places, rows = self._chosen(mask)
        has_begun[places] = self._ragdolls.rise(simulation, rows)
        simulation.edits += 1
        return bool(has_begun.any()) if isinstance(mask, Character) else self._own(has_begun)

    @property
    def at_rest(self) -> Any:
        """Whether it is a ragdoll that has stopped moving; for a crowd, an array of that."""
        members, is_limp = self._members, self._members.read("mode") == key_of("ragdoll")
        if is_limp.any():
            is_limp &= members.read("is_at_rest", table="state.ragdoll")
            is_limp &= ~(members.read("launching") | members.read("impulse").any(axis=1))
        return self._own(is_limp)

    @property
    def state(self) -> Any:
        """Its name; for a crowd, an array of them."""
        names = np.array([state.name for state in self._machine.states])
        return self._own(names[self._read("now", "state") % len(names)])

    @property
    def action(self) -> Any:
        """The name of the one that is playing, or ""; for a crowd, an array of them."""
        return self._own(
            np.array(["", *self._machine.actions]).take(self._read("action"), mode="clip")
        )

    def _write(self, rows: NDArray[np.intp], **fields: Any) -> None:
        for name, values in fields.items():
            self._playbacks[name][rows] = values
        self._posed_for = None

    def _settle(self, rows: NDArray[np.intp]) -> None:
        chosen, simulation = Table(Whole, len(rows)), simulation_of(self.characters)
        chosen.array["value"] = rows
        animated = self._system.rows_for(simulation.roster, [self._attachment])
        driving.settle(simulation.ticker.workspace_for(0), animated, chosen)

    def __repr__(self) -> str:
        return f"<Animator of {self._count} with {len(self.skeleton)} joints>"
