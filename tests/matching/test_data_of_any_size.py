"""Each side of every count at which a search or a network is laid out another way."""

import numpy as np
import pytest
from hypothesis import given
from properties import SEEDS, either_side, examples
from pytest import approx
from scipy.spatial.distance import cdist

from footwork.jit import kernel
from footwork.jit.lanes import WIDTH
from footwork.matching import indexing, networks, transitions

run_network = kernel(networks.run)


def check_search(seed, frames=300, features=27, queries=20, threads=1):
    random = np.random.default_rng(seed)
    data, asked = np.split(random.normal(size=(2 * frames + queries, features)), [2 * frames])
    allowed = np.sort(random.choice(len(data), frames, replace=False))
    found, costs = indexing.search(indexing.build_index(data, allowed), asked, np.inf, threads)
    expected = cdist(asked, data[allowed], "sqeuclidean")
    assert np.array_equal(found, allowed[expected.argmin(axis=1)])
    assert costs == approx(expected.min(axis=1))


@pytest.mark.parametrize("frames", either_side(1, WIDTH, WIDTH**2, WIDTH**3))
@examples(3)
@given(SEEDS)
def test_a_search_of_any_number_of_frames(frames, seed):
    check_search(seed, frames=frames)


@pytest.mark.parametrize("features", either_side(8, WIDTH, 2 * WIDTH, 3 * WIDTH))
@examples(3)
@given(SEEDS)
def test_a_search_of_any_number_of_features(features, seed):
    check_search(seed, features=features)


@pytest.mark.parametrize("queries", either_side(*indexing._SMALLEST_SHARE * np.array([2, 3])))
@examples(2)
@given(SEEDS)
def test_a_search_that_is_shared_among_threads(queries, seed):
    check_search(seed, queries=queries, threads=3)


@pytest.mark.parametrize("layers", [2, 3, 4])
@pytest.mark.parametrize("width", either_side(1, WIDTH, networks._CHUNK, 2 * networks._CHUNK))
@examples(2)
@given(SEEDS)
def test_a_network_of_any_shape(width, layers, seed):
    random = np.random.default_rng(seed)
    weights = [
        (random.normal(size=(width, width)) / width**0.5, random.normal(size=width))
        for _ in range(layers)
    ]
    scratch = networks.new_scratch(networks.scratch_size(weights))
    values = scratch.now.values.array["value"][:width] = random.normal(size=width)
    run_network(networks.pack(weights), scratch)
    for matrix, bias in weights:
        outputs = values @ matrix + bias
        values = np.maximum(outputs, 0)
    assert scratch.now.values.array["value"][:width] == approx(outputs, abs=1e-4)


@pytest.mark.parametrize("count", either_side(transitions._BATCH, 2 * transitions._BATCH))
@examples(2)
@given(SEEDS)
def test_a_graphs_transitions_are_the_same_in_batches_as_all_at_once(count, seed):
    random = np.random.default_rng(seed)
    clouds, futures = random.normal(size=(count, 10, 3)), random.integers(4, size=count)
    given = clouds, np.full(count, 9.0), 10 * np.arange(count), futures
    batched = transitions._local_minima(*given)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(transitions, "_BATCH", count)
        whole = transitions._local_minima(*given)
    assert len(whole[0]) > count and np.array(batched) == approx(np.array(whole))
