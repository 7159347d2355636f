"""Finds hips, legs and left-right pairs from the names that rigs commonly give their joints."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from footwork import checks
from footwork.errors import InputError

_OTHER_SIDE = {"l": "r", "r": "l", "left": "right", "right": "left"}
_HELPERS = {"ik", "control", "ctrl", "mch", "org", "pole", "target", "roll", "end", "nub", "twist"}
_PATTERNS = {
    "thigh": "thigh|upleg|upperleg|femur",
    "knee": "shin|calf|knee|lowerleg|lowleg|tibia",
    "ankle": "foot|ankle",
    "toe": "toe|ball",
}
_SIDES = ("left", "right")
PARTS = ("hips", *(f"{side}_{part}" for side in _SIDES for part in _PATTERNS))


class Leg(NamedTuple):
    """Indices of joints. With no joint for the toe, it is the ankle."""

    thigh: int
    knee: int
    ankle: int
    toe: int


def words_of(name: str) -> list[str]:
    """`mixamorig:LeftUpLeg` has the words left, up and leg."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name.rpartition(":")[2])
    words = [word.lower() for word in words]
    # Some rigs run the side into a lower-case name, as in `lfemur`.
    if words and (
        joined := re.fullmatch(
            "(left|right|[lr](?=hand|f[eoi]|t[iho]|hip|hum|rad|wri|cla))(.+)", words[0]
        )
    ):
        words[:1] = joined.groups()
    return words


def opposites(names: Sequence[str]) -> list[int]:
    """For each joint, its twin on the other side, or else itself."""
    spelled = [
        tuple({"left": "l", "right": "r"}.get(w, w) for w in words_of(name)) for name in names
    ]
    rows = {words: row for row, words in enumerate(spelled)}
    flipped = [tuple(_OTHER_SIDE.get(word, word) for word in words) for words in spelled]
    twins = [
        rows.get(other, row) if other != own else row
        for row, (own, other) in enumerate(zip(spelled, flipped, strict=True))
    ]
    return [twin if twins[twin] == row else row for row, twin in enumerate(twins)]


def lineage(parents: Sequence[int], joint: int) -> list[int]:
    """The joint, its parent, and so on up."""
    chain = []
    while joint >= 0:
        chain.append(joint)
        joint = parents[joint]
    return chain


def find_body(
    names: Sequence[str], parents: Sequence[int], given: Mapping[str, str]
) -> tuple[int, tuple[Leg, ...]]:
    """The hips, and the left and right legs or else none."""
    chosen = {}
    for part, name in checks.mapping(given, "joints").items():
        joint = names.index(checks.known(name, "joint", names))
        chosen[checks.choice(part, "part of the body", PARTS)] = joint
    words = [words_of(name) for name in names]
    left, right = (_leg(words, parents, side, chosen) for side in _SIDES)
    if left and right:
        shared = [j for j in lineage(parents, left.thigh) if j in lineage(parents, right.thigh)]
        if shared and shared[0] not in (left.thigh, right.thigh):
            hips = chosen.get("hips", shared[0])
            if hips not in shared:
                raise InputError(
                    f"the hips must be above both legs: {', '.join(names[j] for j in shared)}"
                )
            return hips, (left, right)
    if chosen.keys() - {"hips"}:
        raise InputError("joints must give two legs, each a thigh above a knee above an ankle")
    return chosen.get("hips", 0), ()


def _leg(
    words: list[list[str]], parents: Sequence[int], side: str, chosen: dict[str, int]
) -> Leg | None:
    own = [
        j for j, each in enumerate(words) if {side, side[0]} & {*each} and not _HELPERS & {*each}
    ]

    def first(part: str, among: Sequence[int], otherwise: int) -> int:
        named = (j for j in own if j in among and re.search(_PATTERNS[part], "".join(words[j])))
        return chosen.get(f"{side}_{part}", next(named, otherwise))

    numbered = [joint for joint in own if "leg" in words[joint]][2:]
    toe_above = parents[chosen[f"{side}_toe"]] if f"{side}_toe" in chosen else -1
    ankle = first("ankle", own, numbered[0] if numbered else toe_above)
    if ankle < 0 or parents[ankle] < 0:
        return None
    above = lineage(parents, ankle)
    knee = first("knee", above[1:], above[1])
    thigh = first("thigh", lineage(parents, knee)[1:], parents[knee])
    below = [joint for joint in range(len(words)) if ankle in lineage(parents, joint)[1:]]
    toe = first("toe", below, below[0] if below else ankle)
    is_chain = knee in above[1:] and thigh in lineage(parents, knee)[1:] and toe in (ankle, *below)
    return Leg(thigh, knee, ankle, toe) if is_chain else None
