"""The modes that worlds know."""

import functools

from footwork.modes.fall import Fall
from footwork.modes.mode import Mode, mode_kernel
from footwork.modes.walk import Walk

MODES: dict[str, type[Mode]] = {mode.name: mode for mode in (Walk, Fall)}

kernel_of = functools.cache(mode_kernel)
