"""Real QUIC, on loopback."""

import dataclasses
import json
import signal
import socket
import time

import pytest
from networking import WALKER, flat_world
from pytest import approx
from scenes import X
from windows import Window

import footwork as fw
from footwork import net
from footwork.net import host as hosting
from footwork.net import quic
from footwork.net.ports import UdpPort

TERMS = net.Terms(WALKER)


@pytest.fixture
def host():
    with net.Host(net.Server(flat_world(), TERMS, seats=3, timeout=60)) as running:
        yield running


def connect(host, timeout=60, **changes):
    client = net.Client(flat_world(), TERMS, timeout=timeout)
    return net.Connection(client, dataclasses.replace(host.invitation, **changes))


def run_until(host, connections, is_done):
    """In step with each other and not with the wall clock, so that a busy machine does no harm."""
    for _ in range(1200):
        for connection in connections:
            connection.advance(1 / 60)
        host.step()
        if is_done():
            return
    raise AssertionError("it never happened")


def joined(host, count=1):
    connections = [connect(host) for _ in range(count)]
    run_until(host, connections, lambda: all(each.client.joined for each in connections))
    return connections


def footwork_process(*arguments, screen=None, cwd):
    return Window(screen, "-m", "footwork", *arguments, cwd=cwd)


def test_a_server_and_two_clients_as_processes_and_one_comes_back(tmp_path):
    visit = "run", "--connect", "invitation.toml", "--json", "--seconds"
    with footwork_process("serve", "--seats", 2, "--disable", "fly", cwd=tmp_path) as server:
        assert "127.0.0.1" in server.wait_for("serving")
        assert (tmp_path / "invitation.toml").stat().st_mode & 0o077 == 0
        with footwork_process(*visit, 600, cwd=tmp_path) as stays:
            server.wait_for("player 0 joined")
            with footwork_process(*visit, 600, cwd=tmp_path):
                server.wait_for("player 1 joined")
            time.sleep(3)  # After which one who is silent gives way.
            with footwork_process(*visit, 2, cwd=tmp_path) as again:
                server.wait_for("player 1 is gone: timed out")
                server.wait_for("player 1 joined")
                server.wait_for("player 1 is gone: left")
                again.wait_for("joined")
                summary = json.loads("".join(iter(again._lines.get, None)))
                assert summary["most_in_view"] == 1 and fw.Vec3(*summary["ends"][0]).length() > 0.5
            with footwork_process(*visit, 2, "--settings", "arcade", cwd=tmp_path) as other:
                other.wait_for("refused: it has other settings")
                assert other.process.wait(60) == 2

            server.process.send_signal(signal.SIGTERM)
            server.wait_for("stopped")
            assert server.process.wait(60) == 0 and any("tick time" in line for line in server.seen)
            stays.wait_for("it has closed")


def test_the_window_joins_and_its_keys_move_the_servers_character(screen, tmp_path):
    from footwork.trials.online import terms_for, world_for

    server = net.Server(world_for(fw.playground()), terms_for(fw.Settings(), print), timeout=60)
    server.world.spawn((0, 0, 3))
    with net.Host(server) as host:
        host.invitation.save(tmp_path / "game.toml")
        play = "play", "--connect", "game.toml", "--size", "320x240", "--screenshot", "seen.png"
        with footwork_process(*play, screen=screen, cwd=tmp_path) as window:
            while "playing; Esc leaves" not in list(window._lines.queue):
                assert window.process.poll() is None, list(window._lines.queue)
                host.step()
            window.focus()
            window.do("keydown", "w")
            run_until(host, [], lambda: server.characters[0].position.z > 2)
            window.do("keyup", "w", "key", "Escape")
            run_until(host, [], lambda: not server.players)
            assert window.process.wait(60) == 0 and (tmp_path / "seen.png").exists()


def test_a_client_moves_and_leaves(host):
    (connection,) = joined(host)
    hero, real = connection.client.hero, host.server.characters[0]
    run_until(host, [connection], lambda: hero.move((1, 0, 0)) or real.position.x > 1)
    run_until(host, [connection], lambda: real.velocity.x == 0 and real.position == hero.position)
    connection.close()
    run_until(host, [], lambda: not host.server.players and not host._guests)


def test_a_client_whose_socket_changes_plays_on(host):
    (connection,) = joined(host)
    (peer,), real, port = host.server.players, host.server.characters[0], connection._port
    port._socket.close()
    port._socket = UdpPort(host.invitation.address, host.invitation.port)._socket
    run_until(host, [connection], lambda: connection.client.hero.move(X) or real.position.x > 1)
    host.server.send(peer, b"still there")
    run_until(host, [connection], lambda: connection.client.messages() == [b"still there"])
    assert host.server.players == {peer: real} and port._socket.getsockname()[1] != peer[1]


def test_a_wrong_token_or_certificate_is_refused(host):
    for changes, reason in [
        ({"token": "guess"}, "token is wrong"),
        ({"certificate": quic.new_identity()[1]}, "cannot connect.*certificate"),
    ]:
        with pytest.raises(net.DisconnectedError, match=reason):
            run_until(host, [connect(host, **changes)], lambda: False)
    assert not host.server.players
    with pytest.raises(fw.InputError, match="certificate is damaged"):
        connect(host, certificate="none")
    with pytest.raises(fw.InputError, match="cannot listen"):
        net.Host(net.Server(flat_world()), port=host.invitation.port)


def test_a_silent_port_is_given_up_on(host):
    with pytest.raises(net.DisconnectedError, match="no answer from 127"):
        connect(host, timeout=0.3).join()  # The host is never stepped.


def test_a_flooding_client_is_cut_off_and_the_other_plays_on(host):
    flooder, other = joined(host, 2)
    real, handled = host.server.characters[other.client.id], host.server.stats.bytes_received
    for _ in range(3000):
        flooder._channel._quic.send_ping(0)
        flooder._channel._quic._probe_pending = True  # Its own congestion control would hold back.
        flooder._channel.transmit(time.perf_counter() + 1)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        for size in range(1, 2400, 7):
            stranger.sendto(b"\xc0" * size, ("127.0.0.1", host.invitation.port))
    run_until(host, [other], lambda: other.client.hero.move((1, 0, 0)) or real.position.x > 1)
    assert list(host.server.players.values()) == [real] and len(host._guests) == 1
    assert host.server.stats.flooded >= hosting.MOST_EXCESS and handled > 0


def test_connections_without_a_seat_are_limited_and_give_way_and_expire(host, monkeypatch):
    monkeypatch.setattr(hosting, "MOST_STRANGERS", 5)
    strangers = [connect(host) for _ in range(8)]
    for stranger in strangers:
        stranger.advance(0)
    for _ in range(30):
        host.step()
    assert len(host._guests) == 5
    (welcome,) = joined(host)
    welcome.close()
    monkeypatch.setattr(hosting, "_STRANGERS_STAY", 0)
    run_until(host, [], lambda: not host._guests)
    monkeypatch.undo()
    assert joined(host)[0].client.hero.position == approx((0, 0, 0), abs=0.011)


def test_an_invitation_as_people_pass_it_on(host, footwork, tmp_path):
    host.invitation.save(path := tmp_path / "an invitation.TOML")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert net.Invitation.load(path) == host.invitation
    assert host.invitation.token not in repr(host.invitation)

    path.write_text("[walk]\nmax_speed = 3\n")
    for command in (("run", "--connect", path), ("serve", "--invitation", path)):
        code, _, errors = footwork(*command)
        assert code == 2 and "invitation" in errors and path.read_text().startswith("[walk]")
