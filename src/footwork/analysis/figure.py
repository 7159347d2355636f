"""What a command animates its character with: some files of clips, and a driver."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from footwork.animation import Clip, StateMachine


@dataclass(frozen=True)
class Figure:
    """With no `clips` it is the mannequin."""

    clips: tuple[Path, ...] = ()
    driver: str = "rate-warped"
    clip_up: str | None = None
    clip_scale: float | None = None
    joints: dict[str, str] = field(default_factory=dict)

    def load(self) -> list["Clip"]:
        from footwork.animation import load_clips  # SciPy is slow to import.

        how: dict[str, Any] = {"file_up": self.clip_up, "scale": self.clip_scale}
        loaded = (load_clips(path, **how, joints=self.joints) for path in self.clips)
        return [clip for clips in loaded for clip in clips.values()]

    def machine(self) -> "StateMachine":
        from footwork.animation import machine_from, mannequin

        driver: Any = self.driver
        return (machine_from(self.load()) if self.clips else mannequin()).with_driver(driver)
