"""The characters that a client only shows: moved between sightings, a little in the past."""

from typing import Annotated

from footwork.animation.baked import BakedMachine, Whole
from footwork.animation.playback import Playback
from footwork.jit import Record, Table, inlined, kernel, routine
from footwork.math import ZERO
from footwork.movement.body import NO_FLOOR, Body
from footwork.movement.floor import find_floor
from footwork.movement.mover import Mover, Workspace, focus, mover_of
from footwork.movement.steering import capped, set_velocity, top_speed
from footwork.net import sightings as words
from footwork.net.describing import ModelCues
from footwork.net.sightings import Frame, Sighting, byte_at, kind_of, number_of, vector_at
from footwork.net.trail import (
    Trail,
    around,
    between,
    extend,
    feet_between,
    is_placed,
    newest,
    newest_tick,
    ridden,
)

NOBODY = -1
_FLOOR_REACH = 0.25  # A straight line between two sightings cuts through stairs.


class Puppet(Record):
    id: int  # On the server.
    is_gone: bool  # From the newest view.
    is_labelled: bool  # In the newest view.
    has_its_label: bool
    is_shown: bool
    teleports: int
    time: float
    model: int
    trail: Trail
    limbs: Annotated[Table[Trail], words.PARTS]


class Puppets(Record):
    puppets: Table[Puppet]
    first_row: int
    own_id: int  # That one is placed like the rest, but stays hidden.
    settings_rows: Table[Whole]  # By place among the terms'.
    machines: Table[BakedMachine]  # These two go by model.
    models: Table[ModelCues]
    playbacks: Table[Playback]


@inlined
def _place_of(gallery: Puppets, id: int) -> int:
    for index in range(len(gallery.puppets)):
        if gallery.puppets[index].id == id:
            return index
    return -1


@kernel
def take_view(gallery: Puppets, frame: Frame, silent: Table[Sighting], tick: int) -> None:
    for index in range(len(gallery.puppets)):
        gallery.puppets[index].is_gone = True
    for row in range(len(silent)):
        index = _place_of(gallery, silent[row].key)
        if index >= 0:
            gallery.puppets[index].is_gone = False
    for row in range(frame.count):
        sighting, number = frame.sightings[row], number_of(frame.sightings[row].key)
        if kind_of(sighting.key) == words.CHARACTER:
            index = _place_of(gallery, number)
            index = index if index >= 0 else _place_of(gallery, NOBODY)
            if index >= 0:
                puppet = gallery.puppets[index]
                puppet.id, puppet.is_gone = number, False
                extend(puppet.trail, sighting, tick)
                flags = byte_at(newest(puppet.trail), words.LOOKS, words.FLAGS)
                puppet.is_labelled = flags & words.LABELLED != 0
        elif kind_of(sighting.key) == words.LIMBS:
            index = _place_of(gallery, number // words.PARTS)
            if index >= 0:
                extend(gallery.puppets[index].limbs[number % words.PARTS], sighting, tick)


@routine
def _stand(mover: Mover, start: Sighting, end: Sighting, share: float, is_new: bool) -> None:
    body, scene = mover.body, mover.work.scene[0]
    position = feet_between(scene, start, end, share)
    up = between(vector_at(start, words.UP, 1.0), vector_at(end, words.UP, 1.0), share).unit()
    up = up if up.length() > 0.5 else body.up
    facings = vector_at(start, words.FACING, 1.0), vector_at(end, words.FACING, 1.0)
    facing = between(facings[0], facings[1], share).across(up).unit()
    facing = facing if facing.length() > 0.5 else body.facing
    body.previous_position = position if is_new else body.position
    body.previous_up = up if is_new else body.up
    body.previous_facing = facing if is_new else body.facing
    body.position, body.up, body.facing, body.facing_goal = position, up, facing, facing
    body.draw_offset = between(ridden(scene, start)[2], ridden(scene, end)[2], share)

    flags, body.radius = byte_at(start, words.LOOKS, words.FLAGS), mover.rules.radius
    body.height = mover.rules.crouched_height if flags & words.CROUCHED else mover.rules.height
    first = vector_at(start, words.VELOCITY, words.SPEED_STEPS)
    set_velocity(body, between(first, vector_at(end, words.VELOCITY, words.SPEED_STEPS), share))
    # Drivers that look ahead go by the stick.
    body.stick = capped(body.velocity / max(top_speed(mover), 1e-9), 1.0)
    body.added_velocity, body.override = ZERO, 0
    if flags & words.GROUNDED:
        floor = find_floor(mover, position + up * _FLOOR_REACH, 2.0 * _FLOOR_REACH).floor
        body.floor = floor if floor.found or is_new else body.floor
    else:
        body.floor = NO_FLOOR


@routine
def _animate(
    gallery: Puppets, puppet: Puppet, row: int, seen: Sighting, time: float, seconds: float
) -> None:
    """Blends play by the velocity as ever. What depends on a mode's state is told by the server."""
    playback, head = gallery.playbacks[row], gallery.playbacks[row].now
    playback.forced = byte_at(seen, words.ANIMATION, words.STATE)
    playback.action, playback.action_rate = byte_at(seen, words.ANIMATION, words.ACTION), 1.0
    cued = gallery.models[puppet.model].plays_by_cue
    if playback.action:
        playback.action_time = time
    elif playback.forced == head.state + 1 and cued[head.state].value:
        clip = gallery.machines[puppet.model].states[head.state].clips[0]
        head.time, head.time_rate = time, (time - puppet.time) / seconds
        head.phase = time / max(clip.root.duration, 1e-9) * max(len(clip.markers) - 1, 0)
    puppet.time = time


@routine
def _forget(puppet: Puppet, body: Body) -> None:
    puppet.id, puppet.trail.count, puppet.is_shown, body.alive = NOBODY, 0, False, False
    puppet.has_its_label = False
    for part in range(words.PARTS):
        puppet.limbs[part].count = 0


@kernel
def show(work: Workspace, gallery: Puppets, moment: float) -> None:
    """After a tick: put everyone where it was at a moment of the server's, in ticks."""
    for index in range(len(gallery.puppets)):
        puppet, row = gallery.puppets[index], gallery.first_row + index
        body = work.bodies[row]
        if puppet.id == NOBODY:
            continue
        if puppet.is_gone and moment > newest_tick(puppet.trail):
            _forget(puppet, body)
            continue
        if puppet.is_labelled and not (puppet.is_shown or puppet.has_its_label):
            continue
        start, end, share = around(puppet.trail, moment)
        if not (is_placed(work.scene[0], start) or is_placed(work.scene[0], end)):
            body.previous_position = body.position
            continue
        teleports = byte_at(start, words.LOOKS, words.TELEPORTS)
        end = end if byte_at(end, words.LOOKS, words.TELEPORTS) == teleports else start
        is_new = not puppet.is_shown or puppet.teleports != teleports
        puppet.is_shown, puppet.teleports = True, teleports
        body.alive = puppet.id != gallery.own_id
        body.mode = work.modes[byte_at(start, words.LOOKS, words.MODE)].key
        body.settings_row = gallery.settings_rows[byte_at(start, words.LOOKS, words.SETTINGS)].value
        focus(work, row)
        _stand(mover_of(work, row), start, end, share, is_new)
        if len(gallery.models):
            puppet.model = max(byte_at(start, words.LOOKS, words.MODEL) - 1, 0)
            goes_on = start.words[words.ANIMATION].value == end.words[words.ANIMATION].value
            time = words.number_at(start, words.TIME, words.TIME_STEPS)
            time += (words.number_at(end, words.TIME, words.TIME_STEPS) - time) * share * goes_on
            _animate(gallery, puppet, row, start, time, work.seconds)
