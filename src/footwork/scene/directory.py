"""`Directory`: finds one of a scene's pieces without looking through them all."""

import numbers

from footwork.errors import InputError, unknown_name
from footwork.scene.plans import PieceKind, Plan


class Directory:
    def __init__(self) -> None:
        self._by_id: dict[int, Plan] = {}
        self._ids_by_name: dict[str, set[int]] = {}

    def note(self, plan: Plan, is_there: bool) -> None:
        ids = self._ids_by_name.setdefault(plan.name, set())
        if is_there:
            self._by_id[plan.id] = plan
            ids.add(plan.id)
        else:
            self._by_id.pop(plan.id, None)
            ids.discard(plan.id)
        if not ids:
            del self._ids_by_name[plan.name]

    def with_id(self, id: object) -> Plan:
        if isinstance(id, numbers.Integral) and int(id) in self._by_id:
            return self._by_id[int(id)]
        raise InputError(unknown_name("piece", str(id), [*map(str, self._by_id)]))

    def named(self, name: str, kind: PieceKind | None = None) -> Plan:
        """The first of that kind, or of any."""
        for id in sorted(self._ids_by_name.get(name, ()) if isinstance(name, str) else ()):
            if kind in (None, self._by_id[id].kind):
                return self._by_id[id]
        names = (plan.name for plan in self._by_id.values() if kind in (None, plan.kind))
        raise InputError(unknown_name(kind or "piece", name, dict.fromkeys(names)))

    def shrink(self) -> None:
        self._by_id = dict(self._by_id.items())
        self._ids_by_name = {name: set(iter(ids)) for name, ids in self._ids_by_name.items()}
