"""Nothing that is hashed or simulated depends on the routines that NumPy picks for a processor."""

import ast
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

import footwork

SOURCE = Path(footwork.__file__).parent
PROBE = Path(__file__).parents[1] / "support" / "processor_probe.py"
OLD_PROCESSOR = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}

BY_PROCESSOR = {"dot", "vdot", "vecdot", "inner", "matmul", "matvec", "vecmat", "tensordot", "cov"}
BY_PROCESSOR |= {"arccos", "arcsin", "arctan", "arctan2", "cbrt", "exp", "log", "power", "tan"}
BY_PROCESSOR |= {"einsum", "convolve", "correlate", "polyfit", "expm1", "log1p", "log2", "tanh"}
EXEMPT = {
    "only draws or measures": (
        "camera/",
        "fitting/",
        "plots/",
        "trials/",
        "replay/",
        "lab/",
        "play/",
        "testing.py",
        "animation/sliding.py",
        "integrations/gymnasium/rendering.py",
        *(f"integrations/panda3d/{name}.py" for name in ("actors", "lighting", "materials")),
        "playtest/maps.py",
        "rig/flesh.py",
        "world/debug.py",
    ),
    "multiplies whole numbers": (
        "collision/building.py",
        "matching/transitions.py",
        "net/states.py",
    ),
    "only speeds up an exact search": ("matching/indexing.py",),
    "only refuses a flat hull": ("rigid/hulls.py",),
    "makes a model, which is then shared as a file": ("matching/training/",),
}


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it names x86's routines")
def test_levels_clips_and_runs_have_the_same_bits_on_an_older_processor(tmp_path):
    own, older = (
        subprocess.check_output([sys.executable, PROBE, tmp_path], env=os.environ | changes)
        for changes in ({}, OLD_PROCESSOR)
    )
    assert json.loads(own) == json.loads(older)


def depends_on_the_processor(node):
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name == "np.linalg.norm":
            return "axis" not in [each.arg for each in node.keywords]
        module, _, function = name.rpartition(".")
        return module == "np.linalg" or (module == "np" and function in BY_PROCESSOR)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
        # NumPy squares and takes roots exactly, and Python works out the powers of a plain number.
        return not (isinstance(node.left, ast.Constant) or ast.unparse(node.right) in ("2", "0.5"))
    return isinstance(getattr(node, "op", None), ast.MatMult)


def test_the_source_uses_the_portable_arithmetic():
    exempt = sum(EXEMPT.values(), ())
    found = [
        f"{name}:{node.lineno}"
        for path in SOURCE.rglob("*.py")
        if not (name := path.relative_to(SOURCE).as_posix()).startswith(exempt)
        for node in ast.walk(ast.parse(path.read_bytes()))
        if depends_on_the_processor(node)
    ]
    assert not found, "use footwork.math.portable"
