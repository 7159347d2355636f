"""Changes valid input at random. Whatever reads it must work, or raise a `FootworkError`.

    NUMBA_BOUNDSCHECK=1 python tests/support/fuzzing.py snapshot replay --seconds 120

A case depends only on its target and its number, so `--first N --rounds 1` repeats one.
"""

import argparse
import contextlib
import faulthandler
import itertools
import logging
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from random import Random

import fuzzing_files as files
import fuzzing_states as states
import numba
from fuzzing_calls import call_functions

import footwork as fw

HANG = 60  # Seconds for one case. The first of a run may also compile, and has ten times that.
# A tick raises a plain FootworkError for an index out of bounds, as for a result that is not
# finite. Only a case that also raises it with no bounds checking is of the harmless kind.
REFUSALS = (fw.InputError, fw.FileError) if numba.config.BOUNDSCHECK else fw.FootworkError


def arguments(random):
    files.run(call_functions(random.random()), 3)


_ALL = (
    *(files.gltf_level, files.gltf_rig, files.meshopt, files.draco, files.materials, files.vrm),
    *(files.fbx, files.bvh, files.obj, files.ply, files.stl),
    *(files.markup, files.invitation, files.replay),
    *(states.snapshot, states.save, states.database, states.model, states.bake),
    arguments,
)
TARGETS = {target.__name__: target for target in _ALL}


def fuzz(name, numbers):
    """Yields, for each case, "worked", "refused", or the fault."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for number in numbers:
            try:
                with warnings.catch_warnings(action="error", category=RuntimeWarning):
                    TARGETS[name](Random(f"{name} {number}"))
                yield "worked"
            except REFUSALS:
                yield "refused"
            except Exception as error:
                error.add_note(f"in case {number} of {name}")
                yield error


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)}; or else all")
    parser.add_argument("--seconds", type=float, default=60, help="for each target")
    parser.add_argument("--rounds", type=int, help="in place of --seconds")
    parser.add_argument("--first", type=int, default=0)
    options, places = parser.parse_args(), set()
    faulthandler.enable()
    logging.getLogger("footwork").setLevel(logging.ERROR)

    def numbers(name):
        end = None
        for number in itertools.islice(itertools.count(options.first), options.rounds):
            if end and not options.rounds and time.monotonic() > end:
                break
            # A hang or a crash ends the process, and this is then its last line.
            print(name, number, end="\r", file=sys.stderr)
            faulthandler.dump_traceback_later(HANG if end else 10 * HANG, exit=True)
            yield number
            end = end or time.monotonic() + options.seconds

    for name in options.targets or TARGETS:
        outcomes = Counter()
        for outcome in fuzz(name, numbers(name)):
            outcomes[outcome if isinstance(outcome, str) else "faults"] += 1
            if not isinstance(outcome, str):
                frames = traceback.extract_tb(outcome.__traceback__)
                own = [f for f in frames if Path(fw.__file__).parent in Path(f.filename).parents]
                last = (own or frames)[-1]
                if (place := (last.filename, last.lineno, type(outcome))) not in places:
                    places.add(place)
                    print(f"{last.filename}:{last.lineno}: {outcome!r:.200}", *outcome.__notes__)
        print(f"{name}: {outcomes.total():,} cases, {dict(outcomes)}", flush=True)
    return bool(places)


if __name__ == "__main__":
    sys.exit(main())
