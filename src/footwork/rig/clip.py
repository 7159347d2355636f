"""`Clip`: a skeleton's poses over time."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from footwork import checks, files
from footwork.errors import InputError
from footwork.formats.motion import Origin
from footwork.math import Vec3, quaternions
from footwork.math.rotations import Axis, Floats, change_up
from footwork.rig import cycles, editing, gait
from footwork.rig.flaws import Flaw, find_flaws, mendable, mended
from footwork.rig.joints import frozen
from footwork.rig.loading import checked_markers, is_clip_file, read_clips
from footwork.rig.poses import Y_TO_Z, Poses, checked_notifies
from footwork.rig.retargeting import retargeted
from footwork.rig.rig_files import SUFFIXES
from footwork.rig.root_motion import (
    PARTS,
    RootTrack,
    extracted,
    mean_velocity,
    pack_root,
    root_delta,
)
from footwork.rig.saving import write_clips
from footwork.rig.skeleton import Skeleton

Kept = Literal["vertical", "horizontal", "yaw"]


class Clip(Poses):
    """Evenly spaced frames of a skeleton. It never changes: each edit returns a new one.

    `rotations` are (frames, joints, 4). `translations` are (frames, joints, 3), or (frames, 3)
    for the first joint alone. Both place a joint in its parent. `frame_rate` is frames a second.
    The last frame of a `loop` is its first pose again. `up` is the game's axis.
    Its `name` is for messages and files, and its `skeleton` may be shared with other clips.
    """

    @classmethod
    def load(
        cls,
        path: files.PathLike,
        name: str | None = None,
        *,
        file_up: str | None = None,
        up: Axis = "y",
        scale: float | None = None,
        joints: Mapping[str, str] | None = None,
        assets: files.PathLike | None = None,
    ) -> "Clip":
        """One clip of a BVH, glTF or FBX file; `name` picks among several. See `load_clips`."""
        return read_clips(cls, path, name, file_up, up, scale, joints, assets, only_one=True)[0]

    def save(self, path: files.PathLike) -> None:
        """As .bvh, or as .glb with a skin. Either is in metres with Y up."""
        save_clips([self], path)

    @property
    def translations(self) -> Floats:
        """(frames, joints, 3), less any root motion that has been extracted."""
        return self._in_game_axes[0]

    @property
    def rotations(self) -> Floats:
        """(frames, joints, 4), likewise."""
        return self._in_game_axes[1]

    @cached_property
    def positions(self) -> Floats:
        """(frames, joints, 3) in the clip's own world, with its root motion."""
        return frozen(change_up(self._world[0], "y", self.up))

    @cached_property
    def velocity(self) -> Vec3:
        """The mean, in m/s, as if it faced the unturned way. In place, that of its strides."""
        return Vec3(*change_up(mean_velocity(self._extracted), "y", self.up).tolist())

    @property
    def speed(self) -> float:
        """The length of `velocity`, in m/s."""
        return self.velocity.length()

    @cached_property
    def contacts(self) -> NDArray[np.bool_]:
        """(frames, 2): whether the left and the right toe are planted."""
        return gait.label_contacts(self._extracted).copy()

    @property
    def markers(self) -> tuple[float, ...]:
        """Sync markers, in s: those given, or else the middles of its steps, the left one first."""
        return self._step_times if self._markers is None else self._markers

    @cached_property
    def flaws(self) -> tuple[Flaw, ...]:
        """Calibration poses, blank frames, twisted feet, and jumps of joints or of the root."""
        return find_flaws(self)

    def mend(self) -> "Clip":
        """Without its `flaws`. Frames at the ends are cut, and those within are filled in.

        A cut, a twisted foot or a long glitch within it cannot be filled in, and stays.
        """
        return mended(self, mendable(self, self.flaws))

    def trim(self, start: float = 0.0, end: float | None = None) -> "Clip":
        """The frames nearest to the times from `start` to `end`, in s."""
        first = round(checks.number(start, "start", 0, self.duration + 1e-9) * self.frame_rate)
        last = (
            self.duration if end is None else checks.number(end, "end", start, self.duration + 1e-6)
        )
        return editing.frames_of(self, first, round(last * self.frame_rate))

    def resample(self, frame_rate: float) -> "Clip":
        """At about this many frames a second. Its duration is kept exactly."""
        return editing.resampled(self, checks.number(frame_rate, "frame_rate", 0.01, 10_000))

    def mirror(self) -> "Clip":
        """With left and right swapped."""
        return editing.mirrored(self)

    def retarget(self, skeleton: Skeleton) -> "Clip":
        """On any other humanoid, with its feet planted. Travel is scaled by the legs."""
        result = retargeted(self, checks.instance(skeleton, "skeleton", Skeleton))
        keeps_steps = self.loop and result._contacts is not self._contacts
        return result._with(_markers=self.markers) if keeps_steps else result

    def cut_cycle(self) -> "Clip":
        """Its steadiest stride, or if it stands its best few seconds, as a seamless loop."""
        return cycles.best_cycle(self).clip

    def with_markers(self, times: Sequence[float]) -> "Clip":
        """With these sync markers, in s. Clips in a blend reach their nth markers together."""
        return self._with(_markers=checked_markers(self, times))

    def with_notifies(self, notifies: Mapping[str, float | Sequence[float]]) -> "Clip":
        """With these in place of its own: for each kind of event, its time or times in s."""
        return self._with(notifies=checked_notifies(notifies, self.duration))

    def with_origin(self, origin: Origin) -> "Clip":
        """As "captured" or as "authored", where loading judged otherwise."""
        return self._with(origin=checks.choice(origin, "origin", get_args(Origin)), _path=None)

    def with_loop(self, loop: bool = True) -> "Clip":
        """As a loop or not, where loading judged otherwise. Its frames stay as they are."""
        return self._with(loop=checks.flag(loop, "loop"))

    def extract_root_motion(self, keep: Iterable[Kept] = ("vertical",)) -> "Clip":
        """With its travel taken out of the pose, but for the parts to `keep` there."""
        parts = checks.names(keep, "keep")
        kept = {checks.choice(part, "part of root motion", PARTS) for part in parts}
        return extracted(self, kept)

    def root_motion(self, start: float, end: float) -> tuple[Vec3, float]:
        """The root's move between two times, as seen from it at `start`, and its turn in degrees.

        The times may be loops apart, and in either order.
        """
        times = checks.number(start, "start"), checks.number(end, "end")
        move, turn = root_delta(self._extracted._root_track, *times)
        return Vec3(*change_up(np.array(move), "y", self.up).tolist()), float(np.degrees(turn))

    @cached_property
    def _in_game_axes(self) -> tuple[Floats, Floats]:
        turn = Y_TO_Z if self.up == "z" else quaternions.IDENTITY
        translations, rotations = self.skeleton._moved(self._translations, self._rotations, turn)
        return frozen(translations), frozen(rotations)

    @property
    def _extracted(self) -> "Clip":
        """A clip that cached itself would be a cycle, and outlive its last use."""
        return self._with_its_root_out if self._root is None else self

    @cached_property
    def _with_its_root_out(self) -> "Clip":
        return self.extract_root_motion()

    @property
    def _step_times(self) -> tuple[float, ...]:
        return gait.step_times(self, self.speed, self.contacts) if self.loop else ()

    @cached_property
    def _root_track(self) -> RootTrack:
        return pack_root(self)

    def __repr__(self) -> str:
        return f"<{'looping ' * self.loop}Clip {self.name!r} of {self.duration:.2f} s>"


def load_clips(
    path: files.PathLike,
    *,
    file_up: str | None = None,
    up: Axis = "y",
    scale: float | None = None,
    joints: Mapping[str, str] | None = None,
    assets: files.PathLike | None = None,
) -> dict[str, Clip]:
    """All the clips of a BVH, glTF, VRM or FBX file, or of those in a folder, by name.

    `file_up` is the axis that is up in the file and `scale` the metres in its unit. Left out,
    they are inferred from the body, and each clip's `notes` say how. `up` is the game's axis.
    `joints` corrects the parts of the body; see `Skeleton`. `assets` is a folder above the file's
    own, in which its buffers and textures may lie.
    """
    source, clips = files.as_path(path), dict[str, Clip]()
    with files.reading(source):
        is_folder = source.is_dir()
    found = files.files_in(source, is_clip_file) if is_folder else [source]
    if not found:
        raise InputError(f"{source}: the folder holds no {' or '.join(SUFFIXES)} file")
    for each in found:
        for clip in read_clips(Clip, each, None, file_up, up, scale, joints, assets):
            clips[f"{each.name}: {clip.name}" if clip.name in clips else clip.name] = clip
    return clips


def save_clips(clips: Iterable[Clip], path: files.PathLike) -> None:
    """Write clips as .glb, all on the first one's skeleton, or a single one as .bvh.

    A GLB has the skin that the skeleton was loaded with, or else a plain one that is made for it.
    """
    write_clips(
        [checks.instance(each, "each clip", Clip) for each in checks.items(clips, "clips")],
        path,
    )
