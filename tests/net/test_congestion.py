"""Real QUIC over links that are lossy or full, on a simulated clock."""

import random

import numpy as np
import pytest
from networking import TICK, Game, QuicGame
from pytest import approx

from footwork import net
from footwork.net import congestion

VIEWS = 1050 * 20  # Bytes a second, as in views that are full.


def crowded(kind=QuicGame, seed=0, **link):
    game = kind(link={"latency": 0.1, "seed": seed} | link)
    run_a_tick = game.run_a_tick

    def with_a_load():
        if game.server.world.tick % 3 == 2:
            game.server.send(0, bytes(VIEWS // 20), reliable=False)
        game.client.messages()
        return run_a_tick()

    game.run_a_tick = with_a_load
    return game


def play(game, seconds):
    """The bytes a second that the server sent and the client got, and the age of its news in s."""
    chance, ages = random.Random(0), []
    game.down[0].bytes_sent = game.client.stats.bytes_received = 0
    for _ in range(4 * seconds):
        game.run(15, (chance.uniform(-1, 1), 0, chance.uniform(-1, 1)))
        ages.append((game.server.world.tick - game.client._mail._viewed) * TICK)
    got = game.client.stats.bytes_received
    return game.down[0].bytes_sent / seconds, got / seconds, np.median(ages)


@pytest.mark.parametrize(
    ("seed", "latency", "loss"), [(0, 0.1, 0.05), (1, 0.1, 0.1), (2, 0.05, 0.2), (3, 0.25, 0.2)]
)
def test_loss_alone_holds_back_neither_inputs_nor_views(seed, latency, loss):
    game = crowded(seed=seed, latency=latency, loss=loss)
    _, got, age = play(game, 20)
    assert got > 0.9 * (1 - loss) * VIEWS and age < latency + 0.05
    # An input is missed when all 4 of its messages are lost, and a miss may need a correction.
    assert game.client.stats.corrections <= round(1200 * loss**4)


@pytest.mark.parametrize(
    ("latency", "bandwidth", "queue"), [(0.02, 10_000, 0.25), (0.1, 15_000, 0.25), (0.1, 8000, 5)]
)
def test_the_rate_falls_to_what_a_full_link_carries_and_recovers(latency, bandwidth, queue):
    game = crowded(latency=latency)
    game.down[0].bandwidth, game.down[0].queue = bandwidth, queue
    play(game, 10)
    sent, got, age = play(game, 15)
    assert 0.6 * bandwidth < got < sent < 1.1 * bandwidth and age < latency + 0.5
    assert game.client.stats.corrections == 0

    game.down[0].bandwidth = None
    play(game, 8)
    assert play(game, 2)[1] > VIEWS


def test_the_rate_falls_on_a_full_link_that_only_drops():
    game = crowded()
    game.down[0].bandwidth, game.down[0].queue = 8000, 0
    play(game, 5)
    assert play(game, 10)[0] < 0.6 * VIEWS


def test_a_state_in_parts_gets_through_a_full_link():
    game = crowded()
    game.down[0].bandwidth = 8000
    play(game, 5)
    game.real.teleport((-9, 0, 0))
    game.run(120)
    assert game.hero.position == game.real.position


def test_a_longer_way_is_not_taken_for_a_full_link_for_long():
    game = crowded(latency=0.02)
    game.up[0].latency = game.down[0].latency = 0.2
    play(game, 12)
    assert play(game, 2)[1] > VIEWS


def test_a_slow_frame_is_not_taken_for_a_full_link():
    game = crowded()
    for _ in range(40):
        game._wire.host.advance(TICK)
        game.deliver(TICK)
    game.predicted += game._connections[0].advance(40 * TICK)
    assert play(game, 3)[1] > 0.95 * VIEWS


@pytest.mark.parametrize("kind", [Game, QuicGame])
def test_an_outage_that_is_shorter_than_the_timeout_is_survived(kind):
    game = crowded(kind)
    game.up[0].loss = game.down[0].loss = 1
    play(game, 4)
    game.up[0].loss = game.down[0].loss = 0
    play(game, 2)
    game.run(60)
    assert game.disagreements() == [0]


def test_a_client_that_acknowledges_nothing_is_sent_little_and_holds_little_memory(monkeypatch):
    monkeypatch.setattr(congestion, "MOST_IN_FLIGHT", 60_000)
    game = crowded()
    game.server._patience = game.client._timeout = 1e6
    game.up[0].loss = 1
    play(game, 2)
    assert play(game, 4)[0] == approx(congestion.SLOWEST, rel=0.1)
    play(game, 4)
    game.run(600)
    (guest,) = game._wire.host._guests.values()
    assert guest.channel._congestion.bytes_in_flight == approx(60_000, abs=3000)


@pytest.mark.parametrize("seed", range(8))
def test_a_handshake_outlasts_heavy_loss(seed):
    assert QuicGame(link={"latency": 0.25, "loss": 0.3, "seed": seed}).client.joined


def test_a_link_with_a_bandwidth_queues_and_then_drops():
    link = net.Link(0.1, bandwidth=1000, queue=0.25)
    for number in range(10):
        link.send(bytes([number]) * 100)
    # Each takes 0.1 s to leave, so the fourth would wait 0.3 s.
    arrivals = [[message[0] for message in link.advance(0.1)] for _ in range(6)]
    assert arrivals == [[], [0], [1], [2], [], []] and link.bytes_sent == 1000
