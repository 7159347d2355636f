"""Motion warping: bending a clip's root motion so that it ends on a target."""

import math

from footwork.jit import routine
from footwork.math import Vec3
from footwork.math.poses import Pose, direction_to_world
from footwork.math.rotations import angle_about
from footwork.movement.body import Body
from footwork.rig.root_motion import RootTrack, paths_at, root_delta

_NO_PATH = 1e-4  # In m.


@routine
def axes_of(body: Body) -> Pose:
    """Those that clips are made in: left, up and forward."""
    return Pose(body.position, body.up.cross(body.facing), body.up, body.facing)


@routine
def correction(
    body: Body,
    track: RootTrack,
    start: float,
    end: float,
    finish: float,
    target: Vec3,
    facing: Vec3,
) -> tuple[Vec3, float]:
    """What to add to the root's move and turn from `start` to `end`, to be on target at `finish`.

    The miss is worked out anew in each tick, so a collision is made up for. It is spread as the
    clip's own motion is, level and upright apart, so the root rests where the clip's does.
    """
    rest, rest_turn = root_delta(track, start, finish)
    miss = target - body.position - direction_to_world(axes_of(body), rest)
    (level, upright), now, last = (
        paths_at(track, start),
        paths_at(track, end),
        paths_at(track, finish),
    )
    share = (end - start) / max(finish - start, 1e-12)
    level_share = (now[0] - level) / (last[0] - level) if last[0] - level > _NO_PATH else share
    upright_share = (
        (now[1] - upright) / (last[1] - upright) if last[1] - upright > _NO_PATH else share
    )
    move = miss.across(body.up) * level_share + body.up * (miss.dot(body.up) * upright_share)
    if facing.across(body.up).length() == 0.0:
        return move, 0.0
    turn = angle_about(body.up, body.facing, facing) - rest_turn
    return move, ((turn + math.pi) % math.tau - math.pi) * share
