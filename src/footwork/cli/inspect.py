"""`footwork inspect`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from footwork.cli.options import AsJson, FileUp, Scale, load_level
from footwork.level.survey import survey

_MOST_NAMES = 12


def inspect(
    file: Annotated[Path, typer.Argument(help="An OBJ, glTF, GLB, STL or PLY file.")],
    file_up: FileUp = "y",
    scale: Scale = 1.0,
    as_json: AsJson = False,
) -> None:
    """Describe a level, and warn of a likely wrong unit or up axis."""
    facts = survey(load_level(file, file_up, scale))
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    low, high = (f"({', '.join(f'{x + 0.0:.2f}' for x in corner)})" for corner in facts["bounds"])
    dropped = facts["zero_area_triangles"]
    lines = {
        "triangles": f"{facts['triangles']:,}"
        + f", after {dropped:,} with no area" * bool(dropped),
        "size": " x ".join(f"{x:.2f}" for x in facts["size"]) + " m, with Y up",
        "bounds": f"{low} to {high}",
        "walkable": f"{facts['walkable_area']:,.1f} of {facts['area']:,.1f} square metres",
        "objects": _listed(facts["objects"]),
        "surfaces": _listed(facts["surfaces"]),
    }
    for label, text in [*lines.items(), *(("warning", text) for text in facts["warnings"])]:
        print(f"{label:<10} {text}")


def _listed(names: list[str]) -> str:
    # Quoting keeps a name's commas and control characters from reading as ours.
    more = f" and {len(names) - _MOST_NAMES:,} more" * (len(names) > _MOST_NAMES)
    return ", ".join(map(repr, names[:_MOST_NAMES])) + more or "none"
