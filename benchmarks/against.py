"""What this tree costs beside an earlier commit. Each runs in a process, and they take turns.

A figure is the median of the turns, on one thread. The last column is the share of results, such
as where characters ended, that the two agree on within a millimetre.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

import jobs
import numpy as np
from workload import LEVELS, Workload

ROOT = Path(__file__).parents[1]
RELEASE = "a8421a1"
LEAST_AGREEMENT = 0.9  # Faults mended since then have changed a few paths.


class Row(NamedTuple):
    title: str
    levels: tuple[str, ...] = ("nav_test",)


ROWS = {
    "crowd": Row("A crowd, µs a character-step", LEVELS),
    "hero": Row("One hero in the playground, µs a frame"),
    "rays": Row("Rays in the dungeon, ns each", ("dungeon",)),
    "matched": Row("1,000 matched characters, µs each a tick", LEVELS),
    "posing": Row("The mannequin, µs added to a character-step", LEVELS),
    "baking": Row("Baking 4,000 takes, peak MB"),
}


def serve(job, level, starts):
    """Runs a turn for each line that it is given, and ends when the job does."""
    if hasattr(os, "sched_setaffinity"):  # Shared cores are not equally fast.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    turns = getattr(jobs, job)(level, np.load(starts))
    for _, (cost, results) in zip(sys.stdin, turns, strict=False):
        print(json.dumps([cost, np.asarray(results).tolist()]), flush=True)


def answer_of(worker):
    worker.stdin.write("\n")
    line = worker.stdout.readline()
    if not line and worker.wait():
        sys.exit("a job failed")
    return line and json.loads(line)


def compare(job, level, folder):
    """The cost then and now, how many times less it is now, and the share of results that agree."""
    starts = Path(folder, "starts.npy")
    np.save(starts, Workload(level, 1000, 1).starts)
    command = [sys.executable, __file__, "--serve", job, level, starts]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    workers = [
        subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(root / "src")}, **pipes)
        for root in (Path(folder), ROOT)
    ]
    costs, agreements = [], []
    while all(answers := [answer_of(worker) for worker in workers]):
        (then, old), (now, new) = answers
        costs.append((then, now, then / now))
        agreements.append((np.linalg.norm(np.subtract(old, new), axis=1) < 1e-3).mean())
    return *np.median(costs, axis=0), np.mean(agreements)


def show(title, then, now, gain, agreement):
    print(f"| {title} | {then:.4g} | {now:.4g} | {gain:.2f} | {agreement:.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--levels", nargs="+", choices=LEVELS, help="for rows that have several")
    options = parser.parse_args()
    archive = subprocess.check_output(["git", "archive", options.commit, "src"], cwd=ROOT)
    print(f"| | {options.commit} | Now | Gain | Same results |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(folder, filter="data")
        for job in options.rows:
            (title, levels), figures = ROWS[job], []
            has_several = len(levels) > 1
            for level in options.levels if has_several and options.levels else levels:
                figures.append(compare(job, level, folder))
                show(f"{title}: {level}" if has_several else title, *figures[-1])
                if figures[-1][-1] < LEAST_AGREEMENT:
                    sys.exit("the results differ, so the two have not done the same work")
            if len(figures) > 1:
                show(f"{title}: geometric mean", *np.exp(np.log(figures).mean(axis=0)))


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1:2] == ["--serve"] else main()
