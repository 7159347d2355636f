"""The humanoid map that a VRM file states, in either version."""

import re
from typing import Any

from footwork.formats.gltf_schema import Document, as_index

EXTENSIONS = ("VRM", "VRMC_vrm")

_LIMBS = {"UpperLeg": "thigh", "LowerLeg": "knee", "Foot": "ankle", "Toes": "toe"}
_LIMBS |= {"Shoulder": "collar", "UpperArm": "upper_arm", "LowerArm": "elbow", "Hand": "hand"}


def stated_parts(document: Document) -> dict[str, int]:
    """Nodes, by our names for the parts. Spines and fingers are found well enough from these."""
    parts = {}
    for name, node in _human_bones(document):
        if name in ("hips", "head"):
            parts[name] = node
        elif (found := re.fullmatch("(left|right)(.+)", name)) and found[2] in _LIMBS:
            parts[f"{found[1]}_{_LIMBS[found[2]]}"] = node
    return parts


def _human_bones(document: Document) -> list[tuple[str, int]]:
    bones: Any = next(
        (document.extensions[n] for n in EXTENSIONS[::-1] if n in document.extensions), 0
    )
    match bones:
        case {"humanoid": {"humanBones": dict(named)}}:
            pairs = [(name, each.get("node")) for name, each in named.items() if type(each) is dict]
        case {"humanoid": {"humanBones": list(listed)}}:
            pairs = [(each.get("bone"), each.get("node")) for each in listed if type(each) is dict]
        case _:
            pairs = []
    indexed = ((name, as_index(node)) for name, node in pairs)
    return [(name, node) for name, node in indexed if type(name) is str and node is not None]
