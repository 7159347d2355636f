"""The game's own messages: once and in order, or at once; and their limits."""

import math
import random

import pytest
from networking import BAD, TICK, Game, QuicGame, flat_world
from pytest import approx
from scenes import X

import footwork as fw
from footwork import net
from footwork.net import exchange, messages, post
from footwork.net.stream import Stream

LOSSY = {"latency": 0.1, "jitter": 0.02, "loss": 0.2, "duplication": 0.05}


def numbered(count, seed, longest=40):
    chance = random.Random(seed)
    return [
        n.to_bytes(4, "little") + chance.randbytes(chance.randrange(longest)) for n in range(count)
    ]


def pass_on(game, up, down, ticks, stick=0.5 * X):
    """Sends all of both, and returns what the server and the first client have then read."""
    for message in up:
        game.client.send(message)
    for message in down:
        game.server.send(0, message)
    at_the_server, at_the_client = [], []
    for _ in range(ticks):
        game.run(1, stick)
        at_the_server += [message for _, message in game.server.messages()]
        at_the_client += game.client.messages()
        if len(at_the_server) >= len(up) and len(at_the_client) >= len(down):
            break
    return at_the_server, at_the_client


@pytest.mark.parametrize("kind", [Game, QuicGame])
def test_ten_thousand_arrive_once_and_in_order_and_cost_no_correction(kind):
    game, up, down = kind(link=LOSSY), numbered(10_000, 1, 20), numbered(10_000, 2)
    game.run(60, 0.5 * X)
    corrections = game.client.stats.corrections
    assert pass_on(game, up, down, 3000) == (up, down)
    game.run(90, 0.5 * X)
    assert not game.server.messages() and not game.client.messages()
    assert game.client.stats.corrections == corrections and game.disagreements() == [0]


def test_nor_do_they_add_to_the_corrections_of_a_stick_that_keeps_turning():
    """Some inputs are lost in all their copies. By chance, that count varies a little."""
    missed = []
    for count in (0, 5):
        game = QuicGame(link=LOSSY)
        for tick in range(2000):
            for _ in range(count):
                game.client.send(b"1234"), game.server.send(0, b"1234")
            game.run(1, (math.cos(tick / 50), 0, math.sin(tick / 50)))
        missed.append(game.server.stats.missed)
    assert missed[1] <= missed[0] + 3


@pytest.mark.parametrize("size", [0, 1, 1100, 1101, exchange.LONGEST_RELIABLE])
def test_one_of_any_size_arrives_whole(size):
    game, sent = Game(link=BAD), [random.Random(size).randbytes(size), b"after"]
    assert pass_on(game, sent, sent, 900) == (sent, sent)


@pytest.mark.parametrize("kind", [Game, QuicGame])
def test_a_stream_of_them_gives_way_to_movement_on_a_narrow_link(kind):
    game = kind()
    game.up[0].bandwidth, game.down[0].bandwidth = 12_000, 30_000
    for _ in range(15):
        game.client.send(bytes(60_000)), game.server.send(0, bytes(60_000))
    for tick in range(900):
        game.run(1, (1, 0, tick % 7 / 7))
    assert game.client.stats.corrections == game.server.stats.missed == 0
    assert len(game.client.messages()) > 2 and len(game.server.messages()) >= 1


@pytest.mark.parametrize("slip", [0, 0.1])
@pytest.mark.parametrize("frame", [1 / 144, 1 / 60, 1 / 30, 1 / 20])
def test_jitter_frames_and_a_clock_that_slips_are_not_taken_for_a_lasting_queue(frame, slip):
    ends, links = [Stream(1, 64_000) for _ in "ab"], [net.Link(0.05, 0.02, seed=n) for n in (1, 2)]
    ends[0].write(bytes(1_000_000))
    for count in range(round(40 / frame)):
        for end, out, back in zip(ends, links, links[::-1], strict=True):
            now = count * frame + slip * (end is ends[1] and count * frame > 2)
            for packet in back.advance(frame):
                end.read(packet, now, True)
            for packet in end.packets(now):
                out.send(packet)
    assert len(ends[1].arrived) > 500_000


def test_unreliable_ones_come_at_once_or_never_and_never_twice():
    game, sent, got, ages = Game(link=LOSSY | {"duplication": 0.5}), [], [], []
    for _ in range(600):
        sent.append(game.server.world.tick.to_bytes(4, "little"))
        assert game.client.send(sent[-1], reliable=False)
        assert game.server.send(0, sent[-1], reliable=False)
        game.run(1)
        got += [(0, each) for _, each in game.server.messages()]
        for each in game.client.messages():
            got.append((1, each))
            ages.append(game.server.world.tick - int.from_bytes(each, "little"))
    assert len(set(got)) == len(got) == approx(0.8 * 1200, rel=0.06)
    assert {each for _, each in got} <= set(sent) and max(ages) * TICK < 0.12 + 3 * TICK


def test_each_gets_its_own_and_what_is_sent_before_joining_waits():
    game = Game(seats=2, on_join=lambda peer, _: peer and game.server.send(peer, b"welcome"))
    late = net.Client(flat_world(), game.server.terms)
    late.send(b"early")
    game.clients.append(late), game.up.append(net.Link()), game.down.append(net.Link())
    game.join()
    game.server.broadcast(b"all"), game.server.send(0, b"first"), game.client.send(b"hello")
    game.run(30)
    assert game.server.messages() == [(1, b"early"), (0, b"hello")]
    assert (game.client.messages(), late.messages()) == ([b"all", b"first"], [b"welcome", b"all"])
    assert not game.server.send("nobody", b"lost")


def test_last_words_are_read_at_both_ends():
    last = []
    game = Game(count=2, on_leave=lambda *_: last.extend(game.server.messages()))
    game.client.send(b"bye"), game.client.leave()
    game.server.send(1, b"you lose"), game.server.remove(1)
    game.deliver(0), game.deliver(1.0), game.server.world.step()
    with pytest.raises(net.DisconnectedError, match="removed"):
        game.clients[1].advance(TICK)
    assert last == [(0, b"bye")] and game.clients[1].messages() == [b"you lose"]
    with pytest.raises(net.DisconnectedError, match="has left"):
        game.client.send(b"more")


def test_last_words_are_kept_while_on_leave_removes_another():
    last = []
    game = Game(count=2, on_leave=lambda *_: (server.remove(1), last.extend(server.messages())))
    server = game.server
    game.clients[0].send(b"a"), game.clients[1].send(b"b"), game.run(30)
    server.remove(0)
    assert sorted(last) == [(0, b"a"), (1, b"b")]


def test_sizes_and_rates_past_the_limits_are_refused():
    game = Game()
    for send in (game.client.send, lambda *given: game.server.send(0, *given)):
        with pytest.raises(fw.InputError, match="at most 65,536 bytes"):
            send(bytes(65_537))
        with pytest.raises(fw.InputError, match="unreliable message can have at most 1,100"):
            send(bytes(1101), False)
        with pytest.raises(fw.InputError, match="must be bytes, not str"):
            send("score")
    taken = 0
    for _ in range(120):
        taken += sum(game.client.send(bytes(1000), reliable=False) for _ in range(5))
        game.run(1)
    assert taken == approx(2.25 * exchange.UP.notes / 1000, abs=1)
    assert game.server.stats.flooded == 0
    with pytest.raises(fw.InputError, match="already waiting"):
        for _ in range(17):
            game.client.send(bytes(65_536))


def segments(game, peer, first, content, size=1000):
    """A stream that keeps to no limit, written from the description in net/stream.py."""
    session = game.clients[peer]._mail._session.to_bytes(4, "little")
    for number, at in enumerate(range(0, len(content), size), first):
        part = content[at : at + size]
        head = bytes([0x29]) + session + bytes(12) + number.to_bytes(4, "little")
        yield head + len(part).to_bytes(2, "little") + part


@pytest.mark.parametrize(
    "record", [b"\0" + (65_537).to_bytes(4, "little"), exchange.record_of(messages.LABEL, b"[0]")]
)
def test_a_client_that_sends_what_none_may_is_dropped_alone(record):
    log = []
    game = Game(count=2, on_leave=lambda peer, _, why: log.append((peer, why)))
    game.server.receive(1, *segments(game, 1, 0, record))
    game.clients.pop()
    game.run(30, X)
    assert log == [(1, "it sent what no client may")] and game.client.stats.corrections == 0


def test_a_flood_is_read_at_the_stated_rate_and_holds_little_memory():
    game, calm, read = Game(count=2), Game(count=2), 0
    flood, sent = list(segments(game, 1, 0, exchange.record_of(messages.GAME, b"") * 10**6)), 0
    for _ in range(180):
        for packet in flood[sent : sent + 20]:
            game.server.receive(1, packet)
        sent = game.server._post._exchanges[1]._stream._next_in
        assert game.run(1, X).tolist() == calm.run(1, X).tolist()
        read += len(game.server.messages())
    assert read == approx(3 * post.MOST_RECORDS_A_SECOND, rel=0.03)
    assert sent * 1000 < 4 * 2 * sum(exchange.UP[:2]) and game.server.stats.flooded > 3000
    assert game.client.stats.corrections == 0


def test_one_that_takes_nothing_is_dropped_when_too_much_waits_for_it():
    log = []
    game = Game(count=2, on_leave=lambda peer, _, why: log.append(why))
    assert sum(game.server.send(1, bytes(65_531)) for _ in range(300)) == 256
    game.run(1)
    assert log == ["over 16,777,216 bytes were waiting to be sent to it"]
    assert list(game.server.players) == [0]
