"""Fans of rays from characters, against the level and its platforms, on a world's threads."""

import contextlib
import threading

import numpy as np
from numpy.typing import NDArray

from footwork.collision.box_tree import next_touching
from footwork.collision.bundles import Bundle, cast_bundle
from footwork.collision.nearby import Nearby
from footwork.collision.queries import cast_ray_among
from footwork.collision.shapes import Capsule, swept_box
from footwork.jit import kernel, routine
from footwork.jit.lanes import WIDTH
from footwork.math import ZERO
from footwork.math.rotations import Floats
from footwork.movement.mover import Workspace
from footwork.world import threads
from footwork.world.simulation import Simulation

_RAYS_A_SHARE = 4096  # Enough to hide the cost of a call.


def fan_fractions(
    simulation: Simulation, rows: NDArray[np.intp], rays: Floats, height: float
) -> Floats:
    """(rows, rays): the share of each ray that is free.

    `rays` is (n, 3) in metres to a character's right, forward and up, from `height` above its feet.
    """
    work, fractions = simulation.ticker.workspace_for(0), np.empty((len(rows), len(rays)))
    size = max(_RAYS_A_SHARE // max(len(rays), 1), 1)
    shares = [slice(first, first + size) for first in range(0, len(rows), size)]
    count, finished = len(shares), threading.Semaphore(0)

    def take_shares() -> None:
        with contextlib.suppress(IndexError):
            while share := shares.pop():
                try:
                    _cast_fans(work, Bundle.new(), rows[share], rays, height, fractions[share])
                finally:
                    finished.release()

    helpers = min(simulation.threads, count) - 1
    for _ in range(helpers):
        threads.submit(take_shares, helpers)
    take_shares()
    for _ in range(count):
        finished.acquire()
    return fractions


@kernel
def _cast_fans(
    work: Workspace,
    bundle: Bundle,
    rows: NDArray[np.intp],
    rays: Floats,
    height: float,
    fractions: Floats,
) -> None:
    for index in range(len(rows)):
        body = work.bodies[rows[index]]
        bundle.origin, right = body.position + body.up * height, body.facing.cross(body.up)
        for first in range(0, len(rays), WIDTH):
            bundle.count = min(len(rays) - first, WIDTH)
            for lane in range(bundle.count):
                ray = first + lane
                aside, ahead, upward = rays[ray, 0], rays[ray, 1], rays[ray, 2]
                bundle.rays[lane].move = right * aside + body.facing * ahead + body.up * upward
            _cast_among(work.nearby, bundle)
            for lane in range(bundle.count):
                fractions[index, first + lane] = bundle.rays[lane].fraction


@routine
def _cast_among(nearby: Nearby, bundle: Bundle) -> None:
    """Rays that may meet a platform are cast again, alone."""
    cast_bundle(nearby.tree, bundle)
    for lane in range(bundle.count if len(nearby.meshes) else 0):
        ray = bundle.rays[lane]
        box = swept_box(Capsule(bundle.origin, ZERO, 0.0), ray.move * ray.fraction)
        if next_touching(nearby.mesh_boxes, box, 0) >= 0:
            ray.fraction = cast_ray_among(nearby, bundle.origin, ray.move).fraction
