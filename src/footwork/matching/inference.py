"""A tick of learned matching: project, step, and move the root; and the pose, decompressed.

A code is the scaled features, then what a tick needs to know of the frame, then the latent numbers.
A pose is two axes of each joint, the shift of the whole, and each foot's timing and landing.
"""

import math
from typing import Annotated

from footwork.animation.baked import Key, Number, Whole
from footwork.animation.given import Given
from footwork.animation.source import SourceRows
from footwork.jit import Record, Table, inlined, kernel, routine
from footwork.jit.lanes import Single
from footwork.matching import matching, rooting
from footwork.matching.matching import QueryLayout
from footwork.matching.networks import Network, NetworkScratch, run
from footwork.matching.rooting import DriverData, Root
from footwork.matching.swerving import swerve
from footwork.matching.takes import RATE
from footwork.math import Vec3
from footwork.math.poses import composed, inverse_of, rotation_of
from footwork.movement.mover import Workspace, mover_of

MOST_CODE = 144
FACTS = 9
"""The root's velocity along X and Z and its rate of turn; then each toe's X, Z and contact."""
FOOT_VALUES = 6

_COMMITMENT, _CATCHING_UP = 0.2, 0.3  # In s.
_LEAST_JUMP = 0.3  # In scaled features. A projection that is nearer is the same motion.


class Code(Record):
    now: Annotated[Table[Single], MOST_CODE]
    previous: Annotated[Table[Single], MOST_CODE]


class CodeRange(Record):
    least: float
    most: float


class PackedModel(Record):
    projector: Network
    stepper: Network
    decompressor: Network
    ranges: Table[CodeRange]  # That the data's codes lie in.
    parents: Table[Whole]
    offsets: Table[Key]
    standing: Table[Single]  # A code.


class ThreadRoom(Record):
    scratch: NetworkScratch
    query: Table[Number]


class Inference(Record):
    driver: DriverData
    layout: QueryLayout
    model: PackedModel
    codes: Table[Code]
    rooms: Table[ThreadRoom]  # By thread.
    loyalty: float


@inlined
def _clamped(limits: CodeRange, value: float) -> float:
    """So that nothing can run away. Not a number becomes the least."""
    return min(value, limits.most) if value > limits.least else limits.least


@routine
def _ask_for_a_step(layout: QueryLayout, root: Root, query: Table[Number]) -> None:
    """Below the slowest walk, a network answers with a stand that leans, and is dragged along."""
    left, right = root.locks[0], root.locks[1]
    if left.held and right.held:
        velocity = (left.drift + right.drift) * (-0.5 / _CATCHING_UP)
        for sample in range(len(layout.times)):
            more, x, z = velocity * layout.times[sample].value, 2 * sample, 2 * sample + 1
            query[x].value += more.x * layout.scales[x].factor
            query[z].value += more.z * layout.scales[z].factor


@routine
def _project(
    data: Inference, root: Root, code: Table[Single], room: ThreadRoom, is_new: bool
) -> bool:
    query, values, ranges = room.query, room.scratch.now.values, data.model.ranges
    for feature in range(len(query)):
        query[feature].value = 0.0 if is_new else code[feature].value
    matching.ask_for_the_path(data.layout, root, query)
    matching.ask_for_what_is_shown(data.layout, root, query)
    _ask_for_a_step(data.layout, root, query)
    for feature in range(len(query)):
        values[feature].value = query[feature].value
    run(data.model.projector, room.scratch)

    playing, offered, jump = 0.0, 0.0, 0.0
    for feature in range(len(query)):
        wanted, own, new = query[feature].value, code[feature].value, values[feature].value
        playing, offered = playing + (wanted - own) ** 2, offered + (wanted - new) ** 2
        jump += (new - own) ** 2
    is_better = is_new or (offered < playing * (1.0 - data.loyalty) and jump > _LEAST_JUMP**2)
    for index in range(len(ranges) if is_better else 0):
        code[index].value = _clamped(ranges[index], values[index].value)
    # Projected again and again, a slow walk would stay at the start of its step.
    root.wait += _COMMITMENT * is_better
    return is_better


@routine
def _step(model: PackedModel, code: Code, scratch: NetworkScratch, frames: float) -> None:
    size, values, parts = len(model.ranges), scratch.now.values, math.ceil(frames / 1.5)
    for index in range(size):
        code.previous[index].value = code.now[index].value
    for _ in range(parts):
        for index in range(size):
            values[index].value = code.now[index].value
        run(model.stepper, scratch)
        for index in range(size):
            value = code.now[index].value + values[index].value * (frames / parts)
            code.now[index].value = _clamped(model.ranges[index], value)


@kernel
def lead(work: Workspace, data: Inference, row: int) -> None:
    driver, code, room = data.driver, data.codes[row], data.rooms[work.member]
    if not rooting.is_playing(driver.source_rows, row):
        return
    root, mover, now, facts = driver.roots[row], mover_of(work, row), code.now, len(room.query)
    is_new, has_switched = rooting.begin(driver, root, mover.body, work.seconds), False
    swerve(driver, root, mover, row)
    for side in range(0 if is_new else 2):
        first = facts + 3 + 3 * side
        toe = Vec3(float(now[first].value), 0.0, float(now[first + 1].value))
        rooting.note_step(driver, mover, row, side, now[first + 2].value >= 0.0)
        rooting.hold_toe(driver, row, side, toe, now[first + 2].value >= 0.0, work.seconds)
    if is_new or rooting.is_due(root, mover.body):
        rooting.look_ahead(driver, root, mover, is_new)
        has_switched = _project(data, root, now, room, is_new)

    own = Vec3(float(now[facts].value), 0.0, float(now[facts + 1].value))
    rooting.keep_pace(driver, root, mover, own, data.layout.slowest, data.layout.fastest)
    velocity, turn_rate = own * root.pace, now[facts + 2].value * root.pace
    if has_switched:
        rooting.cut(driver, root, row, velocity, turn_rate)
    _step(
        data.model,
        code,
        room.scratch,
        work.seconds * RATE * root.pace * rooting.cadence_factor(driver, row),
    )
    rooting.move(driver, root, mover, velocity, turn_rate)


@inlined
def _vector_at(values: Table[Single], first: int) -> Vec3:
    x, y, z = values[first].value, values[first + 1].value, values[first + 2].value
    return Vec3(float(x), float(y), float(z))


@routine
def decompress(
    model: PackedModel, code: Table[Single], scratch: NetworkScratch, given: Given, slot: int
) -> None:
    values, count = scratch.now.values, given.joints
    for index in range(len(model.ranges)):
        values[index].value = _clamped(model.ranges[index], code[index].value)
    run(model.decompressor, scratch)
    for joint in range(count):
        x = _vector_at(values, 6 * joint).unit()
        y = _vector_at(values, 6 * joint + 3).across(x).unit()
        given.keys[slot * count + joint].rotation = rotation_of(x, y, x.cross(y))
    # Those were as the root sees them. Children go first, while their parents' still are.
    for joint in range(count - 1, -1, -1):
        key, parent = given.keys[slot * count + joint], model.parents[joint].value
        key.translation = model.offsets[joint].translation
        if parent < 0:
            key.translation += _vector_at(values, 6 * count)
        else:
            above = given.keys[slot * count + parent].rotation
            key.rotation = composed(inverse_of(above), key.rotation)
    for side in range(2):
        foot, first = given.feet[2 * slot + side], 6 * count + 3 + FOOT_VALUES * side
        foot.planted, foot.since, foot.until = _vector_at(values, first)
        foot.landing = _vector_at(values, first + 3)


@kernel
def give_poses(
    source_rows: SourceRows,
    roots: Table[Root],
    model: PackedModel,
    codes: Table[Code],
    scratch: NetworkScratch,
    rows: Table[Whole],
    given: Given,
) -> None:
    for index in range(len(given.feet) // 4):
        row = rows[index].value
        if row < 0 or not rooting.is_playing(source_rows, row):
            continue
        root, code = roots[row], codes[row]
        has_begun = root.state == source_rows.state + 1
        for end in range(2):
            own = code.now if end else code.previous
            decompress(model, own if has_begun else model.standing, scratch, given, 2 * index + end)
            if has_begun:
                offset = root.offset if end else root.previous
                rooting.carry(
                    given,
                    2 * index + end,
                    model.parents,
                    offset,
                    rooting.play_rate(source_rows, root, row),
                )
