"""The plain crowd's time over that of an earlier commit. Each runs in a process, taking turns.

With --posing it is the time that the mannequin adds, in the tick and in reading its joints.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np
from controllers import FootworkCrowd
from workload import LEVELS, Workload

from footwork.animation import Animator

ROOT = Path(__file__).parents[1]
TURNS, TURN, WARM_UP, REPEATS = 72, 5, 12, 5


def posing_turns(workload):
    """On the ground, and between two clips: the dearest case."""
    workload.jumps[:], workload.headings = False, 0.6 * workload.headings
    plain, crowd = FootworkCrowd(workload), FootworkCrowd(workload)
    animator = Animator(crowd.crowd)
    for turn in range(TURNS):
        times = []
        for tick in range(turn * TURN, (turn + 1) * TURN):
            start = time.process_time()
            plain.run(*plain.prepare(tick))
            middle = time.process_time()
            positions, joints = crowd.run(*crowd.prepare(tick)), animator.positions
            times.append(time.process_time() - 2 * middle + start)
        assert np.isfinite(joints).all()
        yield min(times), positions


def plain_turns(workload):
    crowd = FootworkCrowd(workload)
    for turn in range(TURNS):
        snapshot, times = crowd.world.snapshot(), []
        for _ in range(REPEATS):  # Other work on the machine only ever adds time.
            crowd.world.restore(snapshot)
            start = time.perf_counter()
            for tick in range(turn * TURN, (turn + 1) * TURN):
                positions = crowd.run(*crowd.prepare(tick))
            times.append(time.perf_counter() - start)
        yield min(times), positions


def serve(level, starts, job):
    """Runs a turn for each line that it is given."""
    if hasattr(os, "sched_setaffinity"):  # Shared cores are not equally fast.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    workload = Workload(level, 1000, TURNS * TURN)
    workload.starts = np.load(starts)  # Another version may choose other places.
    turns = {"plain": plain_turns, "posing": posing_turns}[job](workload)
    for _ in sys.stdin:
        seconds, positions = next(turns)
        print(seconds, *positions.ravel(), flush=True)


def ratio(level, folder, job):
    """The median of the turns' ratios, and the share of characters that ended in the same place."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    sources, starts = [Path(folder, "src"), ROOT / "src"], Path(folder, "starts.npy")
    np.save(starts, Workload(level, 1000, 1).starts)
    command, answers = [sys.executable, __file__, "--serve", level, starts, job], []
    workers = [
        subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(each)}, **pipes)
        for each in sources
    ]
    for _ in range(TURNS):
        for worker in workers:
            worker.stdin.write("\n")
            answers.append(np.array(worker.stdout.readline().split(), float))
    for worker in workers:
        worker.communicate()
    then, now = np.reshape(answers, (TURNS, 2, -1))[WARM_UP:].swapaxes(0, 1)
    apart = np.linalg.norm((then[-1, 1:] - now[-1, 1:]).reshape(-1, 3), axis=1)
    return np.median(now[:, 0] / then[:, 0]), (apart < 1e-3).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--posing", action="store_true")
    options = parser.parse_args()
    job = "posing" if options.posing else "plain"
    archive = subprocess.check_output(["git", "archive", options.commit, "src"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        results = [ratio(level, folder, job) for level in LEVELS]
    for level, (times, same) in zip(LEVELS, results, strict=True):
        print(f"{level}: {times:.3f} times as long; {same:.1%} end in the same place")
    print(f"geometric mean: {np.exp(np.log([times for times, _ in results]).mean()):.3f}")


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1:2] == ["--serve"] else main()
