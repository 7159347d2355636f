"""The modes that worlds know."""

import functools
from collections.abc import Callable

from footwork.modes.fall import Fall
from footwork.modes.mode import Mode, ModeKernel, mode_kernel
from footwork.modes.walk import Walk

MODES: dict[str, type[Mode]] = {mode.name: mode for mode in (Walk, Fall)}

kernel_of: Callable[[type[Mode]], ModeKernel] = functools.cache(mode_kernel)
