"""Builds the tree that `search` walks, and searches it from Python."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from footwork.animation.baked import Number, Whole, column_of
from footwork.jit import Table
from footwork.jit.lanes import WIDTH, Block, Single, blocks_of
from footwork.matching.search import Answer, Index, Searcher, search_all
from footwork.math.rotations import Floats

Rows = NDArray[np.intp]

_SMALLEST_SHARE = 64  # Fewer queries are not worth a thread.


def build_index(features: Floats, frames: Rows) -> Index:
    """Over some of the rows of scaled `features`."""
    size, points = features.shape[1], features[frames]
    axes = np.linalg.eigh(np.cov(points.T, bias=True)).eigenvectors[:, ::-1]
    longest, points = np.linalg.norm(points, axis=1).max(), points @ axes
    depth = max(math.ceil(math.log(len(frames), WIDTH) - 1e-9) - 1, 1)
    groups, children = [np.arange(len(frames))], []
    levels: list[list[list[Rows]]] = []
    for level in range(depth):
        parts = [_split(points, group, WIDTH ** (depth - level)) for group in groups]
        first = sum(map(len, levels)) + len(groups) if level < depth - 1 else 0
        levels.append(parts)
        groups = [part for own in parts for part in own]
        numbers = iter(range(first, first + len(groups)))
        children += [[next(numbers) for _ in own] + [0] * (WIDTH - len(own)) for own in parts]

    # A lane with nothing in it is infinitely far away.
    bounds = np.full((len(children), size, 2, WIDTH), np.inf)
    for node, own in enumerate(parts for each in levels for parts in each):
        for lane, part in enumerate(own):
            bounds[node, :, :, lane] = np.transpose([points[part].min(0), points[part].max(0)])
    leaves = np.full((len(groups), WIDTH), -1)
    for leaf, group in enumerate(groups):
        leaves[leaf, : len(group)] = group
    padded = np.pad(axes, ((0, 0), (0, -size % WIDTH))).reshape(size, -1, WIDTH)
    points = np.vstack([points, np.full(size, np.inf)], dtype=np.float32)
    return Index.new(
        size=size,
        features=column_of(Number, features.ravel()),
        axes=blocks_of(padded.swapaxes(0, 1)),
        longest=longest,
        depth=depth,
        bounds=blocks_of(bounds),
        children=column_of(Whole, np.ravel(children)),
        points=blocks_of(points[leaves].swapaxes(1, 2)),
        frames=column_of(Whole, frames[leaves].ravel()),
    )


def _split(points: Floats, rows: Rows, most: int) -> list[Rows]:
    """Into groups of at most `most`, by halving across whichever axis they spread most on."""
    if len(rows) <= most:
        return [rows]
    own = points[rows]
    order = rows[np.argsort(own[:, own.var(axis=0).argmax()], kind="stable")]
    middle = most * (math.ceil(len(rows) / most) // 2)
    return _split(points, order[:middle], most) + _split(points, order[middle:], most)


def new_searcher(index: Index) -> Searcher:
    turned = Table(Block, math.ceil(index.size / WIDTH))
    return Searcher.new(
        query=Table(Number, index.size),
        turned=turned,
        along=turned.seen_as(Single),
        gaps=Table(Block, index.depth + 1),
        nodes=Table(Whole, index.depth + 1),
    )


def search(
    index: Index, queries: Floats, to_beat: Floats | float, threads: int
) -> tuple[NDArray[np.int64], Floats]:
    answers, numbers = Table(Answer, len(queries)), column_of(Number, queries.ravel())
    answers.array["cost"] = to_beat
    shares = max(min(threads, len(queries) // _SMALLEST_SHARE), 1)

    def take_part(share: int) -> None:
        search_all(index, new_searcher(index), numbers, answers, share, shares)

    if shares == 1:
        take_part(0)
    else:
        with ThreadPoolExecutor(shares) as pool:
            list(pool.map(take_part, range(shares)))
    return answers.array["frame"].copy(), answers.array["cost"].copy()
