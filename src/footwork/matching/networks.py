"""Plain layered networks, run in compiled code. Each character's sums are done in one order."""

import functools
from collections.abc import Sequence

import numpy as np

from footwork.animation.baked import table_of
from footwork.jit import Record, Table, routine, shared
from footwork.jit.lanes import WIDTH, Block, Single, blocks_of, greater, read, spread, write
from footwork.math.rotations import Floats

Weights = Sequence[tuple[Floats, Floats]]
"""Each layer's matrix (inputs, outputs) and bias. All but the last are rectified."""

MOST_UNITS = 2048

_CHUNK = 4 * WIDTH  # Outputs that are summed at once.


class NetworkLayer(Record):
    inputs: int
    weights: Table[Block]  # For each chunk and input, four blocks.
    biases: Table[Block]


class Network(Record):
    layers: Table[NetworkLayer]


class Activations(Record):
    blocks: Table[Block]
    values: Table[Single]  # The same memory.


class NetworkScratch(Record):
    """One thread's room. A network reads `now`, and leaves its result there."""

    now: Activations
    spare: Activations
    other: Activations


def pack(weights: Weights) -> Network:
    layers = []
    for matrix, bias in weights:
        extra = -len(bias) % _CHUNK
        chunks = np.pad(matrix, ((0, 0), (0, extra))).reshape(len(matrix), -1, _CHUNK)
        parts = blocks_of(chunks.swapaxes(0, 1)), blocks_of(np.pad(bias, (0, extra)))
        layers.append(NetworkLayer.new(inputs=len(matrix), weights=parts[0], biases=parts[1]))
    return Network.new(layers=table_of(NetworkLayer, layers))


def scratch_size(*networks: Weights) -> int:
    return int(max(max(matrix.shape) for weights in networks for matrix, _ in weights)) + _CHUNK


@functools.lru_cache(32)
def scratch_of(thread: int, size: int) -> NetworkScratch:
    """Kept between calls. Worlds on other threads may share a driver, but not its scratch."""
    return new_scratch(size)


def new_scratch(size: int) -> NetworkScratch:
    tables = [Table(Block, size // WIDTH) for _ in range(3)]
    now, spare, other = (
        Activations.new(blocks=each, values=each.seen_as(Single)) for each in tables
    )
    return NetworkScratch.new(now=now, spare=spare, other=other)


@routine
def _apply(layer: NetworkLayer, inputs: Table[Single], outputs: Table[Block], floor: float) -> None:
    weights, biases = layer.weights, layer.biases
    for first in range(0, len(biases), 4):
        a, b = read(biases[first]), read(biases[first + 1])
        c, d = read(biases[first + 2]), read(biases[first + 3])
        for unit in range(layer.inputs):
            value, row = spread(inputs[unit].value), first * layer.inputs + 4 * unit
            a, b = a + read(weights[row]) * value, b + read(weights[row + 1]) * value
            c, d = c + read(weights[row + 2]) * value, d + read(weights[row + 3]) * value
        for offset, total in enumerate((a, b, c, d)):
            write(outputs[first + offset], greater(total, spread(floor)))


@shared
def run(network: Network, scratch: NetworkScratch) -> None:
    """It needs two layers or more."""
    source, last = scratch.now, len(network.layers) - 1
    for index in range(last):
        target = scratch.other if index % 2 else scratch.spare
        _apply(network.layers[index], source.values, target.blocks, 0.0)
        source = target
    _apply(network.layers[last], source.values, scratch.now.blocks, -np.inf)
