"""A server's cost: the core alone with many clients, and 32 over QUIC on loopback."""

import json
import re
import subprocess
import sys
import tempfile
import time

import numpy as np
from workload import fenced, terrain

import footwork as fw
from footwork import net
from footwork.replay.wander import Wander
from footwork.trials.netsim import Network

RECORDED = 336  # Real clients. A multiple of 3, so that copies of them are told in the same ticks.
SECONDS, COUNTS = 6, (1000, 10_000)


def record(level, starts):
    """For each tick, the clients' messages. Each wanders, and turns its head all the time."""
    server = net.Server(fw.World(level, threads=1), start=starts, seats=len(starts))
    clients = [net.Client(fw.World(level, threads=1)) for _ in starts]
    network = Network(server, clients, latency=0.05)
    heroes = [client.world.characters[:1] for client in clients]
    wanderers = [Wander(server.world, hero, seed) for seed, hero in enumerate(heroes)]
    ticks, receive = [], server.receive
    server.receive = lambda peer, message: (
        ticks[-1].append((peer, message)),
        receive(peer, message),
    )
    for tick in range(60 * (SECONDS + 1)):
        ticks.append([])
        for wanderer, hero in zip(wanderers, heroes, strict=True):
            wanderer.give_input(tick)
            hero.look((np.cos(tick / 30), 0, np.sin(tick / 30)))
        network.run_a_tick()
    return ticks


def copy_of(message, copy):
    """A hello holds a secret by which a client is known again, so each copy needs another."""
    is_a_hello = message[0] == 0x20
    return message[:9] + copy.to_bytes(4, "little") + message[13:] if is_a_hello else message


def serve(level, starts, ticks, count):
    """Seat n plays client n modulo their number, whose predictions hold for it too."""
    server = net.Server(fw.World(level, threads=1), start=starts, seats=count)
    bare = fw.World(level, threads=1)
    crowd = bare.spawn_many(np.resize(starts, (count, 3)))
    wander, times = Wander(bare, crowd, 0), []
    for tick, messages in enumerate(ticks):
        copies = range(0, count, len(starts))
        arrived = [
            (copy + peer, copy_of(message, copy))
            for copy in copies
            for peer, message in messages
            if copy + peer < count
        ]
        began = time.process_time()
        server.world.step()
        server.outgoing()
        for peer, message in arrived:
            server.receive(peer, message)
        middle = time.process_time()
        wander.give_input(tick)
        bare.step()
        times.append((middle - began, time.process_time() - middle))
    assert len(server.players) == count and not server.stats.missed
    return 1000 * np.array(times[60:]), server.stats


def the_core():
    net.door.MOST_ANSWERS_A_TICK = 10**6  # So that all join at once, and in order.
    level = fenced(terrain())
    starts = terrain().random_places(RECORDED, 0)
    ticks = record(level, starts)
    print(f"{'clients':>8}{'ms a tick':>11}{'99 %':>7}{'times the bare tick':>21}{'kB/s down':>11}")
    for count in COUNTS:
        times, stats = serve(level, starts, ticks, count)
        mean, bare = times.mean(axis=0)
        down = stats.bytes_sent / count / len(ticks) * 60 / 1000
        slow = np.percentile(times[:, 0], 99)
        print(f"{count:>8,}{mean:>11.1f}{slow:>7.1f}{mean / bare:>21.1f}{down:>11.1f}")


def payload():
    link = "--latency", "100", "--jitter", "30", "--loss", "0.1"
    command = [sys.executable, "-m", "footwork", "netsim", "--clients", "33", "--seconds", "60"]
    with tempfile.TemporaryDirectory() as folder:
        # A walled yard, so that all stay in view.
        corners = [(x, y, z) for y in (0, 9) for x, z in ((0, 0), (0, 40), (40, 40), (40, 0))]
        faces = [
            (1, 2, 3, 4),
            *((n + 1, (n + 1) % 4 + 1, (n + 1) % 4 + 5, n + 5) for n in range(4)),
        ]
        lines = [*(("v", *each) for each in corners), *(("f", *each) for each in faces)]
        with open(f"{folder}/yard.obj", "w") as file:  # noqa: PTH123
            file.writelines(" ".join(map(str, line)) + "\n" for line in lines)
        subprocess.run([*command, file.name, *link], check=True)


def over_quic():
    footwork = [sys.executable, "-m", "footwork"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [*footwork, "serve"], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as host,
    ):
        host.stdout.readline()
        visit = "run", "--connect", "invitation.toml", "--characters", "32", "--seconds", "72"
        summary = json.loads(subprocess.check_output([*footwork, *visit, "--json"], cwd=folder))
        host.terminate()
        print(*re.findall("32 playing.*", host.stdout.read()), sep="\n")
    print({key: value for key, value in summary.items() if not isinstance(value, list)})


if __name__ == "__main__":
    for part in (the_core, payload, over_quic):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
