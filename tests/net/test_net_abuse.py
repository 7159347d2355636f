"""Damaged, invented and excessive messages, to the server and to the client."""

import contextlib
import io
import os
import random
import tracemalloc

import numpy as np
import pytest
from networking import CRATE, TICK, WALKER, Game, flat_world, input_message
from pytest import approx
from scenes import X, Z, box

import footwork as fw
from footwork import net
from footwork.animation import mannequin
from footwork.formats.archive import Archive
from footwork.net import door, exchange, messages, reception, scene_news

ROUNDS = int(os.environ.get("FOOTWORK_FUZZ_ROUNDS", 1))


def mutated(chance, samples):
    message = bytearray(chance.choice(samples))
    for _ in range(chance.choice([1, 1, 2, 8])):
        at = chance.randrange(len(message) + 1)
        pieces = [b"", b"\0" * 4, b"\xff" * 8, b"\x80", b"\xf0\x7f", chance.randbytes(1)]
        piece = chance.choice([*pieces, chance.randbytes(chance.randrange(2000))])
        message[at : at + chance.choice([len(piece)] * 4 + [0, 1, 2000])] = piece
    return bytes(message)


def is_input_message(message, commands):
    """From the description in docs/reference/protocol.md."""
    if message[:1] not in (b"\x24", b"\x25"):
        return False
    rest, counts = list(message[3 if message[0] == 0x24 else 7 :]), []
    while rest:
        flags = rest.pop(0)
        size = 3 * (flags >> 6 & 1) + 3 * (flags >> 7)
        vectors, rest = rest[:size], rest[size:]
        has_command = counts[-1] != flags >> 2 & 3 if counts else message[2] < 128
        counts.append(flags >> 2 & 3)
        if len(vectors) < size or 128 in vectors:
            return False
        for listed in range(4 * has_command):
            if listed == 3 or not rest or rest[0] % 128 >= commands:
                return False
            if rest.pop(0) < 128:
                break
    return 1 <= len(counts) <= 16


def dash(hero, aim, target):
    hero.add_move(fw.Dash(aim.unit(), 5))


def busy_game():
    """With messages of every kind. Returns it, and those that went up and down."""

    def make_world():
        world = fw.World(fw.playground(), threads=1, disabled_modes=["ball"])
        world.add_platform(box((0, 0, 0), (1, 1, 1)), (-5, 0, 0))
        return world

    abilities = {"dash": net.Ability(dash, takes=[fw.Vec3, fw.Character | None])}
    game = Game(make_world, net.Terms(machine=mannequin(), abilities=abilities), 2, timeout=1e6)
    game.client._timeout, up, down, world = 1e6, [], [], game.server.world
    game.intercept(game.up[0], lambda message: up.append(message) or [message])
    game.intercept(game.down[0], lambda message: down.append(message) or [message])
    world.add_prop(CRATE, (0, 2, 1.5)), world.add_prop(CRATE, (0, 3, -6))
    game.server.animator.ragdoll(np.array([False, True]))
    for tick in range(90):
        game.hero.look((1, 0, tick))
        game.hero.press("roll") if tick == 9 else tick % 45 or game.client.use("dash", X, game.hero)
        game.client.send(b"up", tick % 20 == 0), game.server.send(0, b"down", tick % 20 == 0)
        game.real.add_impulse(9 * Z)
        world.platforms[-1].move_to((-5, tick / 60, 0))
        game.run(1, (np.cos(tick), 0, 0))
    del game.up[0].send, game.down[0].send
    return game, up, down


def test_fuzzed_inputs_change_nothing_unless_they_are_valid():
    (game, samples, _), (twin, _, _), chance = busy_game(), busy_game(), random.Random(1)
    commands, counts = len(game.server.world.buttons) + 1, [0, 0]
    samples = [message for message in samples if is_input_message(message, commands)]
    for _ in range(400 * ROUNDS):
        for _ in range(25):
            message = mutated(chance, samples)
            if message[:1] in (b"\x28", b"\x29", b"\x2a"):
                continue
            is_valid = is_input_message(message, commands)
            counts[is_valid] += 1
            for each in (game, twin) if is_valid else (game,):
                each.server.receive(0, message)
            game.server.receive(chance.randrange(2, 9), message)
        for each in (game, twin):
            each.server.world.step()
            each.server.outgoing()
        for table in ("seats", "waiting", "obeyed"):
            own, twins = (getattr(each.server._inbox, table).array for each in (game, twin))
            assert own.tobytes() == twins.tobytes()
    assert game.server.world.snapshot() == twin.server.world.snapshot()
    assert min(counts) > 1000 and twin.server.stats.invalid == 0


def test_no_fuzzed_hello_without_the_token_takes_a_seat():
    host, client = net.Server(flat_world(), token="open"), net.Client(flat_world(), token="shut")
    client.advance(TICK)
    client.leave()
    samples, chance, before = client.outgoing(), random.Random(2), host.world.snapshot()
    for peer in range(5000 * ROUNDS):
        message = mutated(chance, samples)
        host.receive(peer, message)
        host._reception._door.begin_tick()
        assert all(len(answer) <= max(len(message), 10) for _, answer in host.outgoing())
    assert not host.players and host.world.snapshot() == before


def test_whatever_one_client_sends_the_other_plays_as_if_alone():
    (game, samples, _), (calm, _, _), chance = busy_game(), busy_game(), random.Random(4)
    assert {message[0] for message in samples} == {0x24, 0x25, 0x28, 0x29, 0x2A}
    for each in (game, calm):
        each.server.players[1].teleport((0, 0, -20))
        each.up[0].loss = 1
        each.run(30)
    corrections = game.clients[1].stats.corrections
    for _ in range(300 * ROUNDS):
        for _ in range(25):
            game.server.receive(0, mutated(chance, samples))
        game.server.messages()
        for each in (game, calm):
            each.clients[1].hero.move(0.1 * X)
            each.clients[1].advance(TICK), each.server.world.step(), each.deliver(TICK)
    assert game.server.players[1].position == calm.server.players[1].position
    assert game.clients[1].stats.corrections == corrections and game.server.stats.invalid > 1000


def state_of(client):
    mail, pieces = client._mail, client._prediction.pieces
    tables = (
        client._others._puppets,
        pieces._followers.array,
        client.world.characters._members.read(),
    )
    held = mail, mail.exchange, mail.exchange._stream, client._clock
    return [repr(vars(each)) for each in held], [table.tobytes() for table in tables]


@pytest.mark.parametrize("resealed", [False, True])
def test_fuzzed_states_never_crash_a_client_and_invalid_ones_change_nothing(resealed):
    (game, _, samples), chance, accepted = busy_game(), random.Random(3), 0
    client = game.client
    kinds = {message[0] % 16 for message in samples}
    assert kinds == {messages.VIEW, messages.CORRECTION, messages.SEGMENTS, messages.NOTE}
    for _ in range(1500 * ROUNDS):
        message = mutated(chance, samples)
        if resealed:  # With a right checksum and a tick that counts, so that it is read to its end.
            tick = (client.world.tick - 3).to_bytes(4, "little")
            tick = tick if message[:1] in (b"\x26", b"\x27") else message[1:5]
            message = messages.sealed(chance.choice(message[:1] or b"0") % 16, tick + message[5:-4])
        before, invalid = state_of(client), client.stats.invalid
        client.receive(message)
        if client.stats.invalid > invalid:
            assert state_of(client) == before
            continue
        accepted += message not in samples
        with contextlib.suppress(fw.FootworkError):
            client.advance(TICK)
            _ = client.animator.positions, client.others_animator.positions
        client._mail.ending = ""
    assert accepted > 100 if resealed else accepted == 0


def fuzzed_scene(content, chance):
    """Its JSON is changed, since damage to the archive itself is caught by its checksums."""
    with Archive.unpacked(content, scene_news.SCENE) as archive:
        holders = [archive.about]
        for holder in holders:
            values = holder.values() if isinstance(holder, dict) else holder
            holders += [each for each in values if each and isinstance(each, dict | list)]
        holder = chance.choice(holders)
        key = chance.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
        holder[key] = chance.choice([None, -1, 0, 1, 2, 3, 1e300, 2**70, "", "prop", True, [], {}])
        archive.write(file := io.BytesIO(), scene_news.SCENE)
    return file.getvalue()


def test_fuzzed_records_end_in_a_reason_or_in_a_world_that_runs():
    world, chance, outcomes = flat_world(), random.Random(5), set()
    server = net.Server(world)
    lift = world.add_platform(box((0, 0, 0), (1, 1, 1)), path=fw.Route([(0, 1, 0)]))
    world.add_prop(CRATE, X, joints=fw.Hinge((0, 0, 0), (0, 1, 0), to=lift)).data["a"] = (1, X)
    world.add_trigger(fw.SphereVolume(X, 1), on=lift), world.add_gravity(fw.PointGravity(X, 9))
    lift.go_to(1), world.step()
    whole, records = server._news.scene.everything(False, 1), []
    whole += exchange.record_of(messages.LABEL, b'[0, "ada", "{}"]')
    while whole:
        size = 5 + int.from_bytes(whole[1:5], "little")
        records, whole = [*records, (whole[0], whole[5:size])], whole[size:]
    for _ in range(150 * ROUNDS):
        client, spoilt = net.Client(flat_world()), chance.choice([0, *range(len(records))])
        try:
            for index, (kind, content) in enumerate(records):
                if index == spoilt:
                    content = mutated(chance, [content]) if index else fuzzed_scene(content, chance)
                client._replica.take(kind, content, 0)
        except fw.InputError:
            outcomes.add("refused")
            continue
        outcomes.add("taken")
        client._prediction.pieces.review()
        for _ in range(3):
            client._prediction.tick()
    assert outcomes == {"refused", "taken"}


def test_nothing_is_allocated_by_a_senders_say_so():
    game, huge = Game(), bytes([0x24]) + bytes(20_000_000)
    claim = messages.sealed(messages.CORRECTION, messages.CORRECTION_FIELDS.pack(99, 0, 0, 255))
    tracemalloc.start()
    for peer in range(20_000):
        game.server.receive(peer % 2 * peer, huge)
        game.server.receive(peer % 2 * peer, input_message(peer))
    for message in (huge, claim):
        game.client.receive(message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000 and game.client.stats.invalid == 2
    assert not game.server.outgoing()
    stranger = net.Client(flat_world())
    stranger.advance(TICK)
    (hello,) = stranger.outgoing()
    game.run(1)
    for peer in range(1, 1000):
        game.server.receive(peer, hello)
        game.server.receive(peer, hello)
    assert len(game.server.outgoing()) == door.MOST_ANSWERS_A_TICK


@pytest.mark.parametrize("abuse", ["flood", "stall"])
def test_one_client_cannot_touch_anothers_character_or_delay_it(abuse):
    abilities = {"dash": lambda hero: hero.add_move(fw.Dash((0, 0, 0), 9))}
    game, calm = (Game(terms=net.Terms(WALKER, abilities=abilities), count=2) for _ in range(2))
    game.up[1].loss, dash = 1, len(game.server.world.buttons)
    for _ in range(120):
        tick = game.server.world.tick
        for extra in range(200 * (abuse == "flood")):
            ahead = tick + extra % 20
            game.server.receive(1, input_message(ahead, (0, 0, 127), 0, ahead, dash))
        assert np.array_equal(game.run(1, X), calm.run(1, X))
    assert game.client.stats.corrections == 0 and game.client.stats.bytes_received > 0
    dropped = 120 * (200 - reception.MOST_MESSAGES_A_TICK) * (abuse == "flood")
    assert game.server.stats.flooded == approx(dropped, abs=6)
    assert game.server.players[1].position.z <= 120 * 0.05


def test_a_stalling_client_cannot_save_up_time():
    game = Game()
    game.up[0].loss = 1
    game.run(120)
    for past in range(120):
        game.server.receive(0, input_message(game.server.world.tick - past))
    assert np.diff(game.run(60)[:, 0], prepend=0).max() == approx(0.05)
    assert game.real.position.x <= 0.25 * 3 + 1e-9
