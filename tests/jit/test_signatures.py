import types
from typing import Annotated, Any

import numba
import numpy as np
import pytest

from footwork.jit import Reads
from footwork.jit.signatures import signature_of


@pytest.mark.parametrize(
    "arguments", [(Any, np.dtype[np.int32]), (np.int32,)], ids=["NumPy 2.4", "NumPy 2.6"]
)
def test_an_array_s_kind_of_number_is_found_however_numpy_spells_it(arguments):
    def function(numbers: Annotated[types.GenericAlias(np.ndarray, arguments), Reads(axes=2)]): ...

    assert signature_of(function) == (numba.types.Array(numba.int32, 2, "A", readonly=True),)
