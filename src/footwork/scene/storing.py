"""A piece's plan as JSON values and back, for saves and for the network."""

from typing import Any

from footwork import checks
from footwork.level.level import Level
from footwork.level.routes import Route
from footwork.level.storing import as_json, stored_matter, stored_rotation, stored_route
from footwork.scene.plans import Path, PieceKind, Plan, Tie


def plan_as_json(plan: Plan) -> dict[str, Any]:
    """Without its name, its kind, its id and its shape, which are kept in other ways."""
    stored = {
        n: getattr(plan, n) for n in ("position", "rotation", "layer", "one_way", "is_markup")
    }
    path = as_json(plan.path) if isinstance(plan.path, Route) else plan.path and "function"
    return stored | {
        "path": path,
        "parent": plan.parent and plan.parent.slot,
        "matter": as_json(plan.matter),
        "ties": plan.ties,
    }


def plan_from_json(
    stored: dict[str, Any],
    name: str,
    kind: PieceKind,
    shape: Level,
    parent: Plan | None,
    function: Path | None,
) -> Plan:
    """`function` is its path, if it followed one."""
    return Plan(
        name,
        kind,
        shape,
        checks.vector(stored["position"], "position"),
        stored_rotation(stored["rotation"]),
        function if stored["path"] == "function" else stored_route(stored["path"]),
        checks.instance(stored["layer"], "layer", str),
        checks.flag(stored["one_way"], "one_way"),
        parent,
        checks.flag(stored["is_markup"], "is_markup"),
        stored_matter(stored["matter"]),
        ties_from_json(stored["ties"]),
    )


def ties_from_json(stored: Any) -> tuple[Tie, ...]:
    return tuple(
        Tie(int(id), checks.vector(position, "position"), stored_rotation(rotation))
        for id, position, rotation in stored
    )
