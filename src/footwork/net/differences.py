"""Sightings as bytes, by how they differ from those of a view that the client is known to have.

Each is the step from the key before, a mask, and the changes of the numbers that the mask names.
The mask's lowest bit says that there was no room for news of it. Every number takes seven bits to a
byte, with the high bit set in all but the last, and a change has its sign in its lowest bit.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from footwork.jit import Reads, Table, inlined, kernel, routine
from footwork.net.sightings import LARGEST, PIECE, WORDS, Frame, Sighting, kind_of

Bytes = NDArray[np.uint8]

LONGEST_SIGHTING = 6 + 3 + 8 * WORDS  # In bytes.
_NO_NEWS = 1
_MOST_BITS = 56


@routine
def _write(out: Bytes, at: int, number: int) -> int:
    while number > 127:
        out[at], number, at = number & 127 | 128, number >> 7, at + 1
    out[at] = number
    return at + 1


@routine
def _read(content: Bytes, at: int) -> tuple[int, int]:
    """A number and the place after it. That is past the end if there is no whole number."""
    number = 0
    for shift in range(0, _MOST_BITS, 7):
        if at >= len(content):
            break
        byte, at = int(np.int64(content[at])), at + 1
        number |= (byte & 127) << shift
        if byte < 128:
            return number, at
    return 0, len(content) + 1


@routine
def write_sighting(out: Bytes, at: int, last_key: int, now: Sighting, base: Sighting) -> int:
    """Returns where it ends. `base` is all zeros for one that is new to the client."""
    mask = 0
    for index in range(WORDS):
        mask |= (now.words[index].value != base.words[index].value) << index + 1
    at = _write(out, _write(out, at, now.key - last_key), mask)
    for index in range(WORDS):
        change = now.words[index].value - base.words[index].value
        if change:
            at = _write(out, at, change << 1 ^ change >> 63)
    return at


@inlined
def write_no_news(out: Bytes, at: int, last_key: int, key: int) -> int:
    return _write(out, _write(out, at, key - last_key), _NO_NEWS)


@kernel
def read_view(
    content: Annotated[Bytes, Reads(axes=1)], base: Frame, into: Frame, silent: Table[Sighting]
) -> int:
    """Returns how many had no news, whose keys are put in `silent`; or -1 if it is not valid."""
    at, key, known, silent_count, into.count = 0, -1, 0, 0, 0
    while at < len(content):
        step, at = _read(content, at)
        mask, at = _read(content, at)
        key += step
        is_full = into.count == len(into.sightings) or silent_count == len(silent)
        if is_full or step == 0 or kind_of(key) > PIECE or mask >> WORDS + 1:
            return -1
        if mask & _NO_NEWS:
            silent[silent_count].key, silent_count = key, silent_count + 1
            continue
        while known < base.count and base.sightings[known].key < key:
            known += 1
        is_known = known < base.count and base.sightings[known].key == key
        sighting = into.sightings[into.count]
        sighting.key, into.count = key, into.count + 1
        for index in range(WORDS):
            number = base.sightings[known].words[index].value if is_known else 0
            if mask >> index + 1 & 1:
                change, at = _read(content, at)
                number += change >> 1 ^ -(change & 1)
            if abs(number) > LARGEST:
                return -1
            sighting.words[index].value = number
    return silent_count if at == len(content) else -1
