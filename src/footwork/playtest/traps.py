"""Finds the regions from which no way back to the start is known, and judges them."""

from typing import Literal, NamedTuple

import numpy as np

from footwork.playtest.archive import StateArchive
from footwork.playtest.legs import Rows
from footwork.playtest.ways import Ways

_LEAST_STAYS = 10  # A state that is bound to fall off an edge is no place to be trapped in.
_LEAST_TRIES, _TRIES_A_PLACE = 300, 0.5
_RECENT_ROUNDS, _MOST_GROWTH = 4, 0.01


class DeadEnd(NamedTuple):
    kind: Literal["trap", "one_way", "unsettled"]
    state: int  # One near its middle.
    places: Rows  # The first state at each.
    tries: int


def dead_ends(archive: StateArchive, ways: Ways, goal_places: Rows, rounds: int) -> list[DeadEnd]:
    """One that leads to a goal is `one_way` and no `trap`.

    While no goal has been reached, so is one that leads to most of what has been.
    """
    entries = archive.entries
    regions = ways.regions[entries["place"]]
    is_recent = entries["first_in_block"] & (entries["round"] > rounds - _RECENT_ROUNDS)
    columns = [entries[name] for name in ("first_at_place", "first_in_block", "tries", "stays")]
    totals = np.array([np.bincount(regions, each, ways.count) for each in (*columns, is_recent)])
    sizes, stays = totals[0], totals[3]
    is_cut_off = ~ways.leading_to(ways.regions[:1]) & (stays >= _LEAST_STAYS)
    candidates = np.flatnonzero(is_cut_off)

    found, told = [], np.zeros((2, ways.count), bool)
    for region in candidates[np.argsort(-sizes[candidates], kind="stable")].tolist():
        beyond = ways.reached_from(region)
        size, blocks, tries, _, recent = totals[:, beyond].sum(axis=1)
        has_a_goal = np.isin(ways.regions[goal_places], beyond).any()
        is_harmless = has_a_goal if len(goal_places) else 2 * size > sizes.sum()
        if told[int(is_harmless), beyond].any():
            continue  # It is a ledge above one that has been found.
        told[int(is_harmless), beyond] = True
        is_searched = (
            tries >= _LEAST_TRIES + _TRIES_A_PLACE * size and recent <= _MOST_GROWTH * blocks
        )
        own = np.flatnonzero((regions == region) & entries["first_at_place"])
        points = entries["position"][own]
        middle = int(own[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()])
        kind: Literal["trap", "one_way"] = "one_way" if is_harmless else "trap"
        found.append(DeadEnd(kind if is_searched else "unsettled", middle, own, int(tries)))
    return found
