"""What the compiler makes of the innermost loop. The code is read, and never run."""

import os
import platform
import subprocess
import sys

import pytest

from footwork.jit.processors import BASELINE

SHOW_ASSEMBLY = """
from footwork.collision.sweeps import _note_soonest_hits
from footwork.jit import kernel

print(kernel(_note_soonest_hits).load().library.get_asm_str())
"""


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it reads x86 code")
@pytest.mark.parametrize("processor", [BASELINE, "znver3", "skylake", "icelake-server", "znver4"])
def test_a_sweep_takes_four_triangles_at_once_with_plain_loads(processor, tmp_path):
    environment = os.environ | {
        "NUMBA_CPU_NAME": processor,
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_BOUNDSCHECK": "0",
        "FOOTWORK_CACHE_DIR": str(tmp_path),
        "FOOTWORK_SHIPPED_KERNELS": "0",
    }
    code = subprocess.check_output(
        [sys.executable, "-c", SHOW_ASSEMBLY], env=environment, text=True
    )
    assert any("vsqrtpd" in line and "ymm" in line for line in code.splitlines())
    assert "zmm" not in code and "vgather" not in code and "vscatter" not in code
