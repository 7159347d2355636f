"""Microseconds a character-step for footwork and its peers, side by side in one run."""

import argparse
import time

import numpy as np
from controllers import Culverin, FootworkCrowd, FootworkHeroes, Rapier
from workload import LEVELS, Workload

WARM_UP = 60
TURN = 20  # Ticks that one controller runs before the next has its turn.

CROWDS = {
    "footwork": FootworkCrowd,
    "footwork, `smooth` preset": lambda workload: FootworkCrowd(workload, preset="smooth"),
    "footwork, 2 threads": lambda workload: FootworkCrowd(workload, threads=2),
    "rapier3d": Rapier,
    "culverin, 20 worlds of 50": Culverin,
}
ALONE = {"footwork, one character": FootworkHeroes, "rapier3d, one character": Rapier}
RATIOS = [
    ("rapier3d", "footwork"),
    ("culverin, 20 worlds of 50", "footwork"),
    ("footwork", "footwork, 2 threads"),
    ("footwork, one character", "rapier3d, one character"),
]


def median_ticks(makers: dict, workload: Workload) -> dict[str, float]:
    """Controllers take turns, so that a noisy moment on the machine hits them all alike."""
    controllers = {name: make(workload) for name, make in makers.items()}
    times = {name: [] for name in makers}
    for first in range(0, len(workload.jumps), TURN):
        for name, controller in controllers.items():
            for tick in range(first, min(first + TURN, len(workload.jumps))):
                given = controller.prepare(tick)
                start = time.perf_counter()
                controller.run(*given)
                times[name].append(time.perf_counter() - start)
    return {n: 1e6 * np.median(t[WARM_UP:]) / len(workload.starts) for n, t in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=300)
    parser.add_argument("--no-peers", action="store_true", help="time footwork alone")
    options = parser.parse_args()

    def chosen(makers):
        return {n: m for n, m in makers.items() if n.startswith("footwork") or not options.no_peers}

    ticks, columns = WARM_UP + options.ticks, []
    for level in LEVELS:
        crowd = median_ticks(chosen(CROWDS), Workload(level, 1000, ticks))
        columns.append(crowd | median_ticks(chosen(ALONE), Workload(level, 20, ticks)))

    means = {name: np.exp(np.mean([np.log(c[name]) for c in columns])) for name in columns[0]}
    print(f"| µs a character-step | {' | '.join(LEVELS)} | geometric mean |")
    print("|---" * (len(LEVELS) + 2) + "|")
    for name, mean in means.items():
        print(f"| {name} | {' | '.join(f'{c[name]:.2f}' for c in columns)} | {mean:.2f} |")
    print()
    for top, bottom in RATIOS:
        if top in means and bottom in means:
            print(f"{top} / {bottom}: {means[top] / means[bottom]:.2f}")


if __name__ == "__main__":
    main()
