"""Compiles the kernels whenever a wheel is built, as it is for every install from source."""

import shutil
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NOT_FOR_KERNELS = "matplotlib", "meshopt", "pillow", "rich", "typer"


class KernelsHook(BuildHookInterface):
    def dependencies(self):
        needed = self.metadata.core.dependencies
        return [each for each in needed if not each.startswith(NOT_FOR_KERNELS)]

    def initialize(self, version, build_data):
        sys.path.insert(0, str(Path(self.root, "src")))
        from footwork.jit.caching import SHIPPED
        from footwork.precompiling import precompile

        # Unchanged kernels are copied from the package's folder, and stale ones are left behind.
        self.scratch = tempfile.TemporaryDirectory()
        precompile(folder=Path(self.scratch.name))
        if version == "editable":
            shutil.rmtree(SHIPPED, ignore_errors=True)
            shutil.copytree(self.scratch.name, SHIPPED, copy_function=shutil.copyfile)
            SHIPPED.chmod(SHIPPED.parent.stat().st_mode)  # A temporary folder is private.
        else:
            build_data["force_include"][self.scratch.name] = "footwork/jit/kernels"
            build_data.update(pure_python=False, infer_tag=True)
