"""The pieces that one end has, in a form that can be compared with the other's."""

from collections.abc import Iterable
from typing import NamedTuple

from footwork.level.level import Level
from footwork.scene.plans import Plan


class PieceKey(NamedTuple):
    id: int
    slot: int
    hash: str  # With those of its parents, since it goes when any of them does.


Inventory = dict[PieceKey, Plan]


def inventory_of(pieces: Iterable[Plan | None]) -> Inventory:
    """Without the level itself."""
    return {
        PieceKey(plan.id, plan.slot, _hash_of(plan)): plan for plan in pieces if plan and plan.id
    }


def _hash_of(plan: Plan) -> str:
    parent = plan.parent
    return f"{plan.hash} {parent.slot} {_hash_of(parent)}" if parent and parent.id else plan.hash


def bare_inventory(level: Level) -> Inventory:
    """Of a world that has just been made."""
    plans = Plan("level", "static", level).with_its_platforms()
    for number, plan in enumerate(plans):
        plan.id = plan.slot = number
    return inventory_of(plans)
