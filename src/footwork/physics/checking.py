"""Checks the rigid bodies and the solver of a snapshot that has come from elsewhere.

The indices within rapier3d's own bytes cannot be checked, and rapier3d trusts them.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray
from pydantic import Field

from footwork import checks
from footwork.errors import InputError
from footwork.physics.bodies import MOST_BODIES
from footwork.physics.solver import check_content
from footwork.physics.tables import FREE, LIMB, OWN, Rigid
from footwork.rigid.hulls import Hull

_Measure = Annotated[float, Field(strict=True, ge=-(checks.LARGEST**2), le=checks.LARGEST**2)]
_Count = Annotated[int, Field(strict=True, ge=0, le=2**62)]
_Whole = Annotated[int, Field(strict=True, ge=-(2**53), le=2**53)]
_Row = Annotated[int, Field(strict=True, ge=0, lt=MOST_BODIES)]
_Word = Annotated[int, Field(strict=True, ge=0, lt=2**32)]
_Vector = tuple[_Measure, _Measure, _Measure]
_Rotation = tuple[_Measure, _Measure, _Measure, _Measure]
# As in `grounds`: a cell's, a platform's or an anchor's.
_Key = (
    tuple[Literal[0], _Whole, _Whole, _Whole, Literal[0, 1]]
    | tuple[Literal[1], _Count]
    | tuple[Literal[2], _Count, _Count, _Count]
)
_Ground = tuple[tuple[_Word, _Word], _Word, _Vector, _Rotation, _Vector]
_Grounds = tuple[list[tuple[_Key, list[_Ground]]], list[str]]


class _Solver(pydantic.BaseModel):
    made_by: str
    size: _Count
    origin: _Vector
    cell: Annotated[float, Field(strict=True, ge=2, le=1024)]
    stale: list[_Key]
    held: tuple[list[tuple[_Row, _Count, _Word, _Word]], _Grounds]


class _State(pydantic.BaseModel):
    """What `Physics.save` gives."""

    last_serial: _Count
    hulls: list[tuple[_Row, _Measure, Any]]
    has_changed: pydantic.StrictBool
    solver: _Solver | None


def check_stored(state: Any, arrays: Mapping[str, NDArray[np.void]], solver_version: str) -> None:
    rows = arrays.get("rigids", np.zeros(0, Rigid._dtype))
    if not _are_valid(rows).all():
        raise InputError("it is damaged: it holds a rigid body that is not valid")
    try:
        stored = _State.model_validate(state)
    except pydantic.ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"it is damaged: its physics is not valid, at {place!r}") from None
    hulls = {row: Hull._from_stored(size, points) for row, size, points in stored.hulls}
    if sorted(hulls) != np.flatnonzero(rows["kind"] == OWN).tolist():
        raise InputError("it is damaged: its hulls are not those of its rigid bodies")
    if (solver := stored.solver) and solver.made_by == solver_version:
        bodies, (grounds, _) = solver.held
        handles = [each[2:] for each in bodies] + [g[0] for _, own in grounds for g in own]
        check_content(arrays.get("solver", rows[:0]).tobytes()[: solver.size], handles)


def _are_valid(rows: NDArray[np.void]) -> NDArray[np.bool_]:
    kinds, limbs = rows["kind"], rows["limb"]
    is_valid = (kinds >= FREE) & (kinds <= LIMB) & ((rows["serial"] > 0) == (kinds != FREE))
    is_valid &= (kinds == FREE) | ((rows["mass"] > 0) & (rows["radius"] < 1e3))
    is_valid &= (limbs["parent"] >= 0) & ((limbs["parent"] <= limbs["place"]) | (kinds == FREE))
    return np.asarray(is_valid & (limbs["place"] <= np.arange(len(rows))))
