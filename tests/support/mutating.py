"""Small random changes to documents, text, bytes and arrays, which mostly keep their form."""

import copy
import re
import struct

import numpy as np

NAN, INF = float("nan"), float("inf")
WHOLES = (0, 1, -1, 2, 3, 7, 255, 65536, 2**31 - 1, -(2**31), 2**32, 2**32 + 1, 2**62, -(2**63))
REALS = (0.0, -1.0, 0.5, 1e-9, 1e-300, 5e-324, 1e3, 1e8, -1e8, 1e15, 3e38, 1e300, -1e308, INF, NAN)
TEXTS = ("", " ", "x", "é\n", "\0", "1", "x" * 5000)
SHAPES = ([], {}, [[]], [0], [0, 0, 0], [0, 0, 0, 0], [[0, 0, 0]], [1, [2], 3], [{}], {"x": 1})
VALUES = (*WHOLES, *REALS, *TEXTS, *SHAPES, None, True, 10**400, [NAN] * 3, [1e8] * 3, ["a"] * 3)
WORDS = (*map(str, WHOLES + REALS), "", "9" * 5000, "{", "}", "/", "\\", "#", "-", ".", "1e", "²")


def _places(value):
    """Each container within a document, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value)[:40] if isinstance(value, dict) else range(min(len(value), 6)):
            yield value, key
            yield from _places(value[key])


def document(random, original, values=VALUES):
    changed = copy.deepcopy(original)
    for _ in range(random.choice((1, 1, 2, 4))):
        if not (places := list(_places(changed))):
            break
        (holder, key), (other, other_key) = random.choice(places), random.choice(places)
        old, way = holder[key], random.random()
        if way < 0.1:
            del holder[key]
        elif way < 0.2 and isinstance(holder, list):
            holder.append(copy.deepcopy(old))
        elif way < 0.2 and isinstance(other, dict):
            holder[other_key] = copy.deepcopy(other[other_key])
        elif way < 0.5 and type(old) is int:
            holder[key] = random.choice((old + 1, old - 1, 2 * old, random.randrange(8), *WHOLES))
        elif way < 0.7 and type(old) is float:
            holder[key] = random.choice((-old, 100 * old, *REALS))
        elif way < 0.7:
            alike = [each[k] for each, k in places if type(each[k]) is type(old)]
            holder[key] = copy.deepcopy(random.choice(alike))
        else:
            holder[key] = copy.deepcopy(random.choice(values))
    return changed


def text(random, original):
    lines = original.decode().splitlines(keepends=True)
    for _ in range(random.choice((1, 1, 2, 4))):
        row, other, way = random.randrange(len(lines)), random.choice(lines), random.random()
        if way < 0.1:
            lines[row] = ""
        elif way < 0.2:
            lines[row] += other * random.choice((1, 1, 50))
        else:
            words = re.split(r"(\s+)", lines[row])
            given = random.choice(WORDS if way < 0.8 else other.split() or WORDS)
            words[random.randrange(0, len(words), 2)] = given
            lines[row] = "".join(words)
    changed = "".join(lines).encode()
    return binary(random, changed) if random.random() < 0.15 else changed


def binary(random, original):
    changed = bytearray(original)
    for _ in range(random.choice((1, 1, 2, 8))):
        at, way = random.randrange(len(changed) + 1), random.random()
        if way < 0.1:
            del changed[at : at + random.choice((1, 4, len(changed)))]
        elif way < 0.4:
            changed[at : at + 1] = random.randbytes(1)
        else:
            whole, real = random.choice(WHOLES) % 2**32, random.choice(REALS[:11] + REALS[-2:])
            word = struct.pack("<I", whole) if way < 0.7 else struct.pack("<f", real)
            changed[at - at % 4 : at - at % 4 + 4] = word
    return bytes(changed)


def items(random, original):
    """An array of the same shape and type."""
    changed = np.array(original)
    if changed.size:
        given = random.choice(REALS if changed.dtype.kind == "f" else WHOLES)
        if changed.dtype.kind in "iu" and random.random() < 0.3:
            given = int(random.choice(changed.flat)) ^ 1 << random.choice((0, 1, 4, 32, 33))
        where = random.choice((random.randrange(changed.size), slice(None)))
        with np.errstate(all="ignore"):
            changed.flat[where] = np.array(given).astype(changed.dtype)
    return changed


def array(random, original):
    way = random.random()
    if way < 0.6 or not original.size:
        return items(random, original)
    if way < 0.7:
        with np.errstate(all="ignore"):
            return original.astype(random.choice(("?", "u1", ">f8", "f2", "c16", "U3", "i8")))
    axis = random.randrange(original.ndim)
    size = original.shape[axis]
    rows = np.arange(random.choice((0, 1, size - 1, size + 1))) % size
    return original.take(rows, axis) if way < 0.9 else random.choice((original[0], original[None]))
