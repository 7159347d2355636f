"""Ticks a second for a million characters on a GPU, with input and output that stay on it."""

import argparse
import time

import numpy as np
from numba import config, cuda
from workload import LEVELS, Workload

import footwork as fw

PATTERNS = 16  # Ticks' worth of input, which is kept on the GPU and used over and over.
HELD = 60  # Ticks for which a heading is kept.


def measure(name: str, characters: int, ticks: int, rays: int) -> list[float]:
    """Median seconds for a tick with its input and output, and for `rays` rays a character."""
    workload = Workload(name, characters, 1)
    world = fw.World(workload.level, device="cuda")
    world.compile()
    crowd = world.spawn_many(workload.starts, fw.Settings("instant"))
    random = np.random.default_rng(0)
    angles = random.uniform(0, 2 * np.pi, (PATTERNS, characters)).astype(np.float32)
    headings = [cuda.to_device(np.stack([np.cos(a), 0 * a, np.sin(a)], axis=1)) for a in angles]
    jumps = [cuda.to_device(random.random(characters) < 1 / 300) for _ in range(PATTERNS)]
    eyes = cuda.to_device(workload.starts + (0, 1, 0))

    times = []
    for tick in range(HELD + ticks):
        start = time.perf_counter()
        crowd.move(headings[tick // HELD % PATTERNS])
        crowd.jump(jumps[tick % PATTERNS])
        world.step()
        _ = crowd.on_device.positions, crowd.on_device.velocities, crowd.on_device.grounded
        stepped = time.perf_counter()
        for ray in range(rays):
            world.on_device.raycast_many(eyes, headings[ray % PATTERNS], 10)
        times.append((stepped - start, time.perf_counter() - stepped))
    return list(np.median(times[HELD:], axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=1_000_000)
    parser.add_argument("--ticks", type=int, default=300)
    parser.add_argument("--rays", type=int, default=16)
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    options = parser.parse_args()
    if config.ENABLE_CUDASIM or not cuda.is_available():
        raise SystemExit("this benchmark needs an NVIDIA GPU")

    print(f"{cuda.get_current_device().name}, {options.characters:,} characters\n")
    print(f"| Level | ms a tick | Ticks a second | ms for {options.rays} rays each |")
    print("|---|---|---|---|")
    for name in options.levels:
        tick, rays = measure(name, options.characters, options.ticks, options.rays)
        print(f"| {name} | {1e3 * tick:.2f} | {1 / tick:.0f} | {1e3 * rays:.2f} |")


if __name__ == "__main__":
    main()
