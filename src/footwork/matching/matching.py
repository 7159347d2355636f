"""A tick of motion matching: predict, search, switch, play, and move the root."""

import math

from footwork.animation.baked import Number, Whole
from footwork.animation.given import Given
from footwork.animation.limbs import UP
from footwork.animation.prefetching import prefetch
from footwork.animation.source import SourceRows
from footwork.jit import Record, Table, kernel, routine
from footwork.matching import rooting
from footwork.matching.frames import BakedFrames, prefetch_poses, prefetch_steps, show_frame, within
from footwork.matching.predicting import waypoint_at
from footwork.matching.rooting import DriverData, Root
from footwork.matching.search import Index, Searcher, cost_of, nearest
from footwork.matching.swerving import swerve
from footwork.matching.takes import RATE
from footwork.math.rotations import turned
from footwork.movement.mover import Workspace, mover_of

BEHIND, AHEAD = 32, 12
"""Frames this near the playing one are not switched to; that would stutter."""
LEFT_FOOT, RIGHT_FOOT, HIPS = 1, 2, 3

_STEERED = 0.5  # The share of a wrong facing that is gone, on average, along a path.
_REMEMBERED = 0.5  # In s.
_WRENCHING = 0.25  # In m.


class FeatureScale(Record):
    mean: float
    factor: float
    part: int  # For a foot's place or the hips' velocity along X or Z; else 0.
    axis: int


class QueryLayout(Record):
    """What turns a path into the first features of a query."""

    times: Table[Number]
    scales: Table[FeatureScale]
    slowest: float  # Play rates.
    fastest: float
    foresight: float  # The share of each time that is read from the path. The rest goes on alike.


class Span(Record):
    last: int  # The last frame that can be played on to.
    lap: int  # In a loop, the frames to go back by there.


class Matching(Record):
    driver: DriverData
    layout: QueryLayout
    frames: BakedFrames
    spans: Table[Span]  # By frame.
    index: Index
    searchers: Table[Searcher]  # By thread.
    loyalty: float


@routine
def ask_for_the_path(layout: QueryLayout, root: Root, query: Table[Number]) -> None:
    """As the root will see it, once it is partly steered back to the capsule's facing.

    A root that is turned would otherwise ask for side steps, which keep it turned.
    """
    count = len(layout.times)
    for sample in range(count):
        time, start = layout.times[sample].value, root.start.place
        place, yaw = waypoint_at(root.path, root.start, time * layout.foresight)
        place = start + (place - start) / layout.foresight
        place = turned(place, UP, -_STEERED * root.start.yaw)
        values = place.x, place.z, math.sin(yaw), math.cos(yaw)
        for part in range(4):
            feature = 2 * sample + part % 2 + 2 * count * (part // 2)
            scale = layout.scales[feature]
            query[feature].value = (values[part] - scale.mean) * scale.factor


@routine
def ask_for_what_is_shown(layout: QueryLayout, root: Root, query: Table[Number]) -> None:
    """Feet are held and the root is dragged, so the pose is not quite the playing frame's."""
    for feature in range(len(layout.scales)):
        scale = layout.scales[feature]
        if scale.part:
            change = root.shown[scale.part - LEFT_FOOT].place
            query[feature].value += change[scale.axis] * scale.factor


@routine
def _bar_what_would_stutter(
    root: Root, room: Searcher, playing: int, work: Workspace, is_free: bool
) -> None:
    """Going back and forth between two takes, it might never lift a foot."""
    room.bars[0].first, room.bars[0].end = playing - BEHIND, 0 if is_free else playing + AHEAD
    for index in range(len(root.visits)):
        bar, visit = room.bars[index + 1], root.visits[index]
        is_recent = not is_free and (work.tick - visit.tick) * work.seconds < _REMEMBERED
        bar.first, bar.end = visit.first - AHEAD, visit.last + 1 if is_recent else 0


@routine
def _would_wrench_a_foot(data: Matching, root: Root, playing: int, found: int) -> bool:
    """One that stays planted, but far from where it is held. The next search may do better.

    A foot that has already been dragged that far does not count, or a stand would never end.
    """
    frames, wrenches, most = data.frames, False, _WRENCHING * data.driver.following.stature
    for side in range(2):
        lock, toe = root.locks[side], frames.steps[playing].toes[side]
        gap = (toe + lock.drift - frames.steps[found].toes[side]).length()
        stays = lock.held and frames.feet[2 * found + side].planted >= -1e-9
        wrenches |= stays and lock.drift.length() < most < gap
    return wrenches


@routine
def _search(data: Matching, root: Root, work: Workspace, is_new: bool, is_over: bool) -> bool:
    """Returns whether it found a better frame than the one that is playing."""
    room = data.searchers[work.member]
    index, playing = data.index, int(within(data.frames, root.frame + 0.5))
    for feature in range(index.size):
        # Coming from another state, the pose is not known, so the mean one stands for it.
        own = index.features[playing * index.size + feature].value
        room.query[feature].value = 0.0 if is_new else own
    ask_for_the_path(data.layout, root, room.query)
    ask_for_what_is_shown(data.layout, root, room.query)
    to_beat = math.inf if is_over else cost_of(index, room.query, playing) * (1.0 - data.loyalty)
    _bar_what_would_stutter(root, room, playing, work, is_new)
    found = nearest(index, room, to_beat).frame
    if found < 0 and is_over:
        _bar_what_would_stutter(root, room, playing, work, True)
        found = nearest(index, room, to_beat).frame
    if found >= 0 and not is_over and _would_wrench_a_foot(data, root, playing, found):
        found = -1
    if found >= 0:
        root.visits[1], visit = root.visits[0], root.visits[0]
        visit.first, visit.last = max(min(root.entered, playing), playing - BEHIND), playing
        visit.tick, root.entered = work.tick, found
    root.playing, root.chosen = -1 if is_new else playing, playing if found < 0 else found
    return found >= 0


@routine
def _prefetch_the_next(data: Matching, row: int) -> None:
    """Each character of a crowd plays its own part of the database, which no cache holds."""
    roots = data.driver.roots
    if row + 2 < len(roots):
        prefetch(roots[row + 2])
        prefetch_steps(data.frames, roots[row + 1].frame)
        prefetch(data.spans[int(within(data.frames, roots[row + 1].frame))])


@kernel
def lead(work: Workspace, data: Matching, row: int) -> None:
    driver = data.driver
    if not rooting.is_playing(driver.source_rows, row):
        return
    root, mover, frames = driver.roots[row], mover_of(work, row), data.frames
    _prefetch_the_next(data, row)
    is_new = rooting.begin(driver, root, mover.body, work.seconds)
    swerve(driver, root, mover, row)
    root.frame = within(frames, root.frame)
    for side in range(0 if is_new else 2):
        now = int(root.frame + 0.5)
        is_planted = frames.feet[2 * now + side].planted >= -1e-9
        rooting.note_step(driver, mover, row, side, is_planted)
        rooting.hold_toe(driver, row, side, frames.steps[now].toes[side], is_planted, work.seconds)
    span, stride = (
        data.spans[int(root.frame)],
        work.seconds * RATE * rooting.cadence_factor(driver, row),
    )
    is_over = is_new or (not span.lap and root.frame + stride * data.layout.fastest > span.last)
    has_switched = False
    if is_over or rooting.is_due(root, mover.body):
        rooting.look_ahead(driver, root, mover, is_new)
        has_switched = _search(data, root, work, is_new, is_over)
        root.frame = float(root.chosen) if has_switched else root.frame

    span, step, layout = data.spans[int(root.frame)], frames.steps[int(root.frame)], data.layout
    rooting.keep_pace(driver, root, mover, step.move * RATE, layout.slowest, layout.fastest)
    rate = root.pace * RATE
    if has_switched:
        rooting.cut(driver, root, row, step.move * rate, step.turn * rate)
    root.previous_frame, frame = root.frame, root.frame + stride * root.pace
    if span.lap:
        root.frame = span.last - span.lap + (frame - span.last) % span.lap
    else:
        root.frame = min(frame, float(span.last))
    rooting.move(driver, root, mover, step.move * rate, step.turn * rate)


@kernel
def give_frames(
    source_rows: SourceRows,
    roots: Table[Root],
    frames: BakedFrames,
    parents: Table[Whole],
    stillest: int,
    rows: Table[Whole],
    given: Given,
) -> None:
    count = len(given.feet) // 4
    for index in range(count):
        row, following = rows[index].value, rows[min(index + 1, count - 1)].value
        if following >= 0:
            prefetch_poses(frames, roots[following].previous_frame, given.joints)
        if row < 0 or not rooting.is_playing(source_rows, row):
            continue
        root = roots[row]
        has_begun = root.state == source_rows.state + 1
        for end in range(2):
            frame = (root.frame if end else root.previous_frame) if has_begun else stillest
            show_frame(frames, frame, given, 2 * index + end)
            if has_begun:
                rooting.carry(
                    given,
                    2 * index + end,
                    parents,
                    root.offset if end else root.previous,
                    rooting.play_rate(source_rows, root, row),
                )
