"""Fans of rays from characters, against the level and its platforms, on a world's threads."""

import contextlib
import threading
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from footwork.collision.bundles import MOST_RAYS, Bundle, cast_bundle, new_bundle
from footwork.jit import Reads, Writes, kernel
from footwork.math.rotations import Floats
from footwork.movement.mover import Workspace
from footwork.tick import threads
from footwork.world.simulation import Simulation

_RAYS_A_SHARE = 4096  # Enough to hide the cost of a call.


def cast_fans(
    simulation: Simulation, rows: NDArray[np.intp], rays: Floats, height: float
) -> tuple[Floats, NDArray[np.int64]]:
    """(rows, rays) each: the share of a ray that is free, and the number of the triangle it meets.

    `rays` is (n, 3) in metres to a character's right, forward and up, from `height` above its feet.
    """
    work, fractions = simulation.ticker.workspace_for(0), np.empty((len(rows), len(rays)))
    met = np.empty(fractions.shape, np.int64)
    size = max(_RAYS_A_SHARE // max(len(rays), 1), 1)
    shares = [slice(first, first + size) for first in range(0, len(rows), size)]
    count, finished = len(shares), threading.Semaphore(0)

    def take_shares() -> None:
        bundle = new_bundle(simulation.scene.colliders)
        with contextlib.suppress(IndexError):
            while share := shares.pop():
                try:
                    results = fractions[share], met[share]
                    _cast_fans(work, bundle, rows[share], rays, height, *results)
                finally:
                    finished.release()

    helpers = min(simulation.threads, count) - 1
    for _ in range(helpers):
        threads.submit(take_shares, helpers)
    take_shares()
    for _ in range(count):
        finished.acquire()
    return fractions, met


@kernel
def _cast_fans(
    work: Workspace,
    bundle: Bundle,
    rows: Annotated[NDArray[np.intp], Reads(axes=1)],
    rays: Annotated[Floats, Reads(axes=2)],
    height: float,
    fractions: Annotated[Floats, Writes(axes=2)],
    met: Annotated[NDArray[np.int64], Writes(axes=2)],
) -> None:
    for index in range(len(rows)):
        body = work.bodies[rows[index]]
        layers = work.settings[body.settings_row].collides_with
        bundle.origin, right = body.position + body.up * height, body.facing.cross(body.up)
        for first in range(0, len(rays), MOST_RAYS):
            bundle.count = min(len(rays) - first, MOST_RAYS)
            for ray in range(first, first + bundle.count):
                move = right * rays[ray, 0] + body.facing * rays[ray, 1] + body.up * rays[ray, 2]
                bundle.rays[ray - first].move = move
            cast_bundle(work.nearby.colliders[0], layers, bundle)
            for ray in range(first, first + bundle.count):
                hit = bundle.rays[ray - first].hit
                fractions[index, ray], met[index, ray] = hit.fraction, hit.triangle
