"""What goes into each client's view, and the writing of it.

Whatever is left out of a view grows more urgent, the faster the nearer it is. When not all fit,
the most urgent go.
"""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from footwork.animation.baked import Whole
from footwork.jit import Int32, Reads, Record, Table, Writes, inlined, kernel, routine
from footwork.math import ZERO, Vec3
from footwork.net.describing import Subject
from footwork.net.differences import Bytes, write_no_news, write_sighting
from footwork.net.inbox import Seat
from footwork.net.messages import NO_LEAD, VERSION, VIEW, VIEW_FIELDS
from footwork.net.sightings import (
    CHARACTER,
    MOST_LISTED,
    PARTS,
    PIECE,
    Frame,
    Sighting,
    kind_of,
    number_of,
)

Numbers = NDArray[np.int64]

EVERYONE = 2**20  # In place of a seat.
HEAD_SIZE = 1 + VIEW_FIELDS.size
MOST_RAGDOLLS = 16
_NEAR = 4.0  # In m. Within this, being nearer makes little difference.
_NEW = 10.0  # The urgency of what has just come into view: that of 20 views missed, close by.


class Row(Record):
    value: Int32


class Sent(Record):
    """One view, as rows of its tick's frame."""

    tick: int
    count: int
    rows: Annotated[Table[Row], MOST_LISTED]


class Entry(Record):
    key: int
    urgency: float
    label: int  # The version that the client has been told.


class Listing(Record):
    """All that is in a client's view, whether or not the last had room for it."""

    count: int
    entries: Annotated[Table[Entry], MOST_LISTED]


class Candidate(Record):
    row: int
    entry: Entry
    size: int
    is_sent: bool


class LabelChange(Record):
    seat: int
    id: int
    is_gone: bool


class Viewers(Record):
    frames: Table[Frame]  # By tick, round and round.
    subjects: Table[Subject]  # Beside the newest frame's sightings.
    seats: Table[Seat]
    listings: Table[Listing]  # By seat.
    sent: Table[Sent]  # `kept` for each seat, round and round.
    kept: int
    interval: int
    hidden: Table[Whole]  # Rising; each is a seat in the high half, and an id in the low.
    most: int
    distance: float
    budget: int  # In bytes, for the sightings of one view.
    candidates: Annotated[Table[Candidate], MOST_LISTED]
    blank: Sighting
    changes: Table[LabelChange]
    change_count: int


@inlined
def sent_at(viewers: Viewers, seat: int, number: int) -> Sent:
    return viewers.sent[seat * viewers.kept + number % viewers.kept]


@inlined
def frame_at(viewers: Viewers, tick: int) -> Frame:
    return viewers.frames[tick % len(viewers.frames)]


@kernel
def write_views(
    viewers: Viewers,
    tick: int,
    due: Annotated[Numbers, Reads(axes=2)],
    near: Annotated[Numbers, Reads(axes=2)],
    characters: int,
    out: Annotated[Bytes, Writes(axes=1)],
    ends: Annotated[Numbers, Writes(axes=1)],
) -> None:
    """Each of `due` is a seat and its row in the frame. `near` has rows too, the nearest first."""
    frame, at, viewers.change_count = frame_at(viewers, tick), 0, 0
    for index in range(len(due)):
        seat, own = due[index, 0], due[index, 1]
        count = _choose_characters(viewers, frame, seat, own, near[index], characters)
        count = _choose_pieces(viewers, frame, own, _choose_limbs(viewers, count))
        _carry_over(viewers, frame, seat, own, count)
        at = ends[index] = _write_view(viewers, frame, seat, count, out, at)


@routine
def _is_hidden(viewers: Viewers, seat: int, id: int) -> bool:
    low, high, pair = 0, len(viewers.hidden), seat << 32 | id
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if viewers.hidden[middle].value < pair else (low, middle)
    return low < len(viewers.hidden) and viewers.hidden[low].value == pair


@routine
def _insert(viewers: Viewers, count: int, row: int) -> int:
    place = count
    while place and viewers.candidates[place - 1].row > row:
        viewers.candidates[place].row = viewers.candidates[place - 1].row
        place -= 1
    viewers.candidates[place].row = row
    return count + 1


@routine
def _choose_characters(
    viewers: Viewers, frame: Frame, seat: int, own: int, near: Numbers, characters: int
) -> int:
    count = 0
    for row in near:
        if row < characters and row != own and count < viewers.most:
            id = number_of(frame.sightings[row].key)
            if not (_is_hidden(viewers, seat, id) or _is_hidden(viewers, EVERYONE, id)):
                count = _insert(viewers, count, row)
    return _insert(viewers, count, own) if viewers.subjects[own].is_followed else count


@routine
def _choose_limbs(viewers: Viewers, characters: int) -> int:
    count = characters
    for index in range(characters):
        first = viewers.subjects[viewers.candidates[index].row].limbs
        for part in range(PARTS if first and count < characters + PARTS * MOST_RAGDOLLS else 0):
            viewers.candidates[count].row, count = first + part, count + 1
    return count


@inlined
def _distance(subject: Subject, eye: Vec3) -> float:
    return (subject.low - eye).maximum(eye - subject.high).maximum(ZERO).length()


@routine
def _choose_pieces(viewers: Viewers, frame: Frame, own: int, taken: int) -> int:
    first, eye, reach = frame.count, viewers.subjects[own].low, math.inf
    while first and kind_of(frame.sightings[first - 1].key) == PIECE:
        first -= 1
    while True:
        count, furthest = taken, 0.0
        for row in range(first, frame.count):
            subject = viewers.subjects[row]
            distance = _distance(subject, eye)
            if distance <= reach and (subject.is_seen_from_afar or distance <= viewers.distance):
                if count < MOST_LISTED:
                    viewers.candidates[count].row = row
                count, furthest = count + 1, max(furthest, distance)
        if count <= MOST_LISTED or furthest < 1.0:
            return min(count, MOST_LISTED)
        reach = 0.9 * furthest


@routine
def _note_label(viewers: Viewers, seat: int, key: int, is_gone: bool) -> None:
    change = viewers.changes[viewers.change_count]
    change.seat, change.id, change.is_gone = seat, number_of(key), is_gone
    viewers.change_count += 1


@routine
def _carry_over(viewers: Viewers, frame: Frame, seat: int, own: int, count: int) -> None:
    """Give each candidate its urgency, and note the labels that the client must be told of."""
    listing, old, eye = viewers.listings[seat], 0, viewers.subjects[own].low
    for index in range(count + 1):
        key = frame.sightings[viewers.candidates[index].row].key if index < count else 2**62
        urgency, told = _NEW, 0
        while old < listing.count and listing.entries[old].key <= key:
            entry, old = listing.entries[old], old + 1
            if entry.key == key:
                urgency, told = entry.urgency, entry.label
            elif entry.label:
                _note_label(viewers, seat, entry.key, True)
        if index < count:
            row, entry = viewers.candidates[index].row, viewers.candidates[index].entry
            entry.urgency = urgency + 1.0 / math.sqrt(_NEAR + _distance(viewers.subjects[row], eye))
            entry.key, entry.label = key, viewers.subjects[row].label * (row != own)
            if entry.label != told:
                _note_label(viewers, seat, key, False)


@routine
def _put_number(out: Bytes, at: int, number: int, size: int) -> int:
    for place in range(size):
        out[at + place] = number >> 8 * place & 255
    return at + size


@routine
def _write_view(viewers: Viewers, frame: Frame, index: int, count: int, out: Bytes, at: int) -> int:
    seat, number = viewers.seats[index], frame.tick // viewers.interval
    age = (number - seat.seen) % 256
    base, base_tick = sent_at(viewers, index, number - age), frame.tick - age * viewers.interval
    age *= age < viewers.kept and base.tick == base_tick == frame_at(viewers, base_tick).tick
    at = _put_number(out, _put_number(out, at, VERSION << 4 | VIEW, 1), frame.tick, 4)
    at = _put_number(out, _put_number(out, at, seat.lead_tick, 2), seat.lead, 2)
    at, seat.lead = _put_number(out, at, age, 1), NO_LEAD

    for place in range(count):
        viewers.candidates[place].is_sent = True
    end = _write_sightings(viewers, frame, base, base.count * (age > 0), count, out, at)
    budget = viewers.budget
    while end - at > viewers.budget:
        _keep_the_most_urgent(viewers, count, budget)
        end = _write_sightings(viewers, frame, base, base.count * (age > 0), count, out, at)
        budget -= max(end - at - viewers.budget, 1)  # Leaving one out can lengthen the next's key.

    sent, listing = sent_at(viewers, index, number), viewers.listings[index]
    sent.tick, sent.count, listing.count = frame.tick, 0, count
    for place in range(count):
        candidate = viewers.candidates[place]
        if candidate.is_sent:
            sent.rows[sent.count].value, candidate.entry.urgency = candidate.row, 0.0
            sent.count += 1
        listing.entries[place] = candidate.entry
    return end


@routine
def _write_sightings(
    viewers: Viewers, frame: Frame, base: Sent, in_base: int, count: int, out: Bytes, at: int
) -> int:
    earlier, known, last_key = frame_at(viewers, base.tick).sightings, 0, -1
    for place in range(count):
        candidate = viewers.candidates[place]
        sighting, start = frame.sightings[candidate.row], at
        if candidate.is_sent:
            while known < in_base and earlier[base.rows[known].value].key < sighting.key:
                known += 1
            is_known = known < in_base and earlier[base.rows[known].value].key == sighting.key
            before = earlier[base.rows[known].value] if is_known else viewers.blank
            at = write_sighting(out, at, last_key, sighting, before)
            candidate.size, last_key = at - start, sighting.key
        elif kind_of(sighting.key) == CHARACTER:  # One that is not named has left the view.
            at, last_key = write_no_news(out, at, last_key, sighting.key), sighting.key
    return at


@routine
def _keep_the_most_urgent(viewers: Viewers, count: int, budget: int) -> None:
    size = 0
    for place in range(count):
        candidate = viewers.candidates[place]
        size += candidate.size if candidate.is_sent else 2 * (kind_of(candidate.entry.key) == 0)
    while size > budget:
        least = -1
        for place in range(count):
            own = viewers.candidates[place]
            if own.is_sent and (
                least < 0 or own.entry.urgency < viewers.candidates[least].entry.urgency
            ):
                least = place
        if least < 0:
            return
        candidate = viewers.candidates[least]
        candidate.is_sent = False
        size -= candidate.size - 2 * (kind_of(candidate.entry.key) == CHARACTER)
