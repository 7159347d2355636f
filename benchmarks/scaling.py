"""Time and memory at ten times the usual size, in new processes. Clients are in network.py."""

import subprocess
import sys
import time

import numpy as np
from workload import many_takes, megabytes, plain, terrain

import footwork as fw
from footwork.animation import Animator
from footwork.matching import Database, Matcher
from footwork.replay.wander import Wander


def triangles(times: float) -> tuple[fw.World, fw.Crowd]:
    ground = terrain(round(316 * times**0.5))
    world = fw.World(ground, threads=1)
    return world, world.spawn_many(ground.random_places(1000, 0))


def frames(times: float) -> tuple[fw.World, fw.Crowd]:
    world, crowd = plain(1000)
    Animator(crowd, Matcher(Database.bake(many_takes(round(400 * times)))))
    return world, crowd


CASES = {
    "200,000 triangles": triangles,
    "10,000 characters": lambda times: plain(round(10_000 * times)),
    "10,000 solid characters": lambda times: plain(round(10_000 * times), solid=True),
    "400 takes to match": frames,
}


def measure(name: str, times: float) -> list[float]:
    """Seconds to set up, peak megabytes added, and microseconds a character-step."""
    before, began = megabytes("VmRSS"), time.perf_counter()
    world, crowd = CASES[name](times)
    world.step()
    setup, wander, ticks = time.perf_counter() - began, Wander(world, crowd, 0), []
    for tick in range(90):
        wander.give_input(tick)
        began = time.perf_counter()
        world.step()
        ticks.append(time.perf_counter() - began)
    return [setup, megabytes("VmHWM") - before, 1e6 * np.mean(ticks[30:]) / len(crowd)]


def main() -> None:
    print("| Usual size → ten times | Setting up, s | Peak memory, MB | µs a character-step |")
    print("|---" * 4 + "|")
    for name in CASES:
        runs = [[sys.executable, __file__, name, times] for times in ("0.02", "1", "10")]
        _, usual, large = (map(float, subprocess.check_output(run).split()) for run in runs)
        cells = (f"{small:.3g} → {big:.4g}" for small, big in zip(usual, large, strict=True))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        measure(sys.argv[1], 0.02)  # Loads the kernels.
        print(*measure(sys.argv[1], float(sys.argv[2])))
