"""What to play when: states that follow the move mode and events, and actions over them."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from footwork import checks, files
from footwork.animation.baked import DRIVERS, Driver
from footwork.animation.blend_space import BlendSpace
from footwork.animation.source import Source
from footwork.errors import InputError
from footwork.modes.helpers import MODE_NAMES
from footwork.rig.clip import Clip
from footwork.rig.joints import lineage
from footwork.rig.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class State:
    """A clip, a blend space or a matching driver; when it plays, and what leads."""

    name: str
    """What `Animator.state` reports, and `Animator.enter` takes."""
    motion: Clip | BlendSpace | Source
    """What it plays."""
    _: KW_ONLY
    modes: Iterable[str] | str = ()
    """The move modes that it is for; none means all."""
    when: Iterable[str] | str = ()
    """What must also hold, each perhaps after "not ": `crouched`, `moving`, `rising`, `climbing`,
    or a flag in its mode's state, such as `braced`."""
    on: str | None = None
    """A kind of event that starts it. It then lasts until its clip ends. Your own modes may emit
    any kind, so the name is not checked."""
    driver: Driver = "rate-warped"
    """What leads: "in-place", "rate-warped", "root-motion", "hinted" or "unextracted"."""
    hint: float = 0.5
    """For `hinted`: how far gameplay goes over to the clip's speed and turn, from 0 to 1."""
    fade: float = 0.2
    """Seconds of cross-fade into it."""
    halflife: float | None = None
    """If given, the pose is inertialized with this half-life in s, and only root motion fades."""
    by: tuple[str, float, float] | None = None
    """Play by something other than time: a number in its mode's state, or metres gone `forward`,
    `leftward` or `upward`; and its values at the clip's start and end."""
    plants_feet: bool = True
    """Whether its contacts count, for foot placement and stride warping."""
    fits_obstacles: bool = False
    """For a state that plays while `climbing`: whether a motion that is fitted to the obstacle
    replaces its clip's pose. The clip still gives the capsule's path."""

    def __post_init__(self) -> None:
        with files.naming(f"state {self.name!r}"):
            checks.instance(self.name, "name", str)
            if not isinstance(self.motion, Clip | BlendSpace | Source):
                raise InputError(
                    f"motion must be a Clip, a BlendSpace or a matching driver, not {self.motion!r}"
                )
            modes = tuple(
                checks.choice(mode, "mode", sorted(MODE_NAMES))
                for mode in _names(self.modes, "modes")
            )
            vars(self).update(
                modes=modes,
                when=_names(self.when, "when"),
                driver=checks.choice(self.driver, "driver", DRIVERS),
            )
            checks.number(self.hint, "hint", 0, 1)
            checks.number(self.fade, "fade", 0, 60)
            checks.flag(self.plants_feet, "plants_feet")
            checks.flag(self.fits_obstacles, "fits_obstacles")
            checks.number(0 if self.halflife is None else self.halflife, "halflife", 0, 60)
            checks.instance("" if self.on is None else self.on, "on", str)
            if self.by is not None:
                if (
                    not isinstance(self.by, tuple | list)
                    or len(self.by) != 3
                    or self.by[1] == self.by[2]
                ):
                    raise InputError(
                        f"by must be a name and two different numbers, not {self.by!r}"
                    )
                checks.floats(self.by[1:], "by", 2)

    @property
    def _space(self) -> BlendSpace:
        if isinstance(self.motion, BlendSpace):
            return self.motion
        return BlendSpace(
            [self.motion if isinstance(self.motion, Clip) else self.motion._standing], [0]
        )

    @property
    def _is_given(self) -> bool:
        return not isinstance(self.motion, Clip | BlendSpace)


@dataclass(frozen=True, eq=False)
class Action:
    """A clip that `Animator.play` plays once, over whichever state there is."""

    clip: Clip
    """It is retargeted to the machine's skeleton."""
    _: KW_ONLY
    root_motion: bool | Literal["full"] = False
    """Whether the clip moves and turns the character. "full" moves it up and down too.
    If not, one that travels under 0.3 m plays as it was made, and another plays in place."""
    fade: float = 0.1
    """Seconds to fade in, and to fade out."""
    below: str | None = None
    """A joint or a part of the body, such as "spine", to play on that and below it alone."""

    def __post_init__(self) -> None:
        with files.naming(checks.instance(self.clip, "clip", Clip)._label):
            if not np.isscalar(self.root_motion) or self.root_motion not in (True, False, "full"):
                raise InputError(
                    f'root_motion must be True, False or "full", not {self.root_motion!r}'
                )
            checks.number(self.fade, "fade", 0, 60)
            if self.below is not None:
                self._top_in(self.clip.skeleton)

    def _top_in(self, skeleton: Skeleton) -> int:
        """The joint `below`, or that which is the same part of another body."""
        own = self.clip.skeleton
        name = checks.known(self.below, "joint", [*own.names, *own.humanoid])
        joint = own.index(name) if name in own.names else own.humanoid[name]
        if own.names[joint] in skeleton.names:
            return skeleton.index(own.names[joint])
        parts = {each: part for part, each in own.humanoid.items() if part in skeleton.humanoid}
        below = [each for each in sorted(parts) if joint in lineage(own.parents, each)]
        return skeleton.humanoid[parts[below[0]]] if below else skeleton.index(name)


def _names(given: Iterable[str] | str, what: str) -> tuple[str, ...]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return tuple(checks.instance(name, what, str) for name in names)
