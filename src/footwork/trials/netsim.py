"""A server and its clients in one process, over links in memory: bare, or through QUIC."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from footwork.errors import InputError
from footwork.level.level import Level
from footwork.math import Vec3
from footwork.math.rotations import Floats
from footwork.modes.settings import Settings
from footwork.net import Client, ClientStats, Connection, Link, Server, ServerStats
from footwork.net.host import HANDSHAKES_A_SECOND
from footwork.net.wire import Wire
from footwork.replay.running import Catcher
from footwork.replay.wander import Wander
from footwork.trials.online import RESTART, summary_of, terms_for, world_for
from footwork.world.events import Events

_LONGEST_JOINING, _SETTLING = 60.0, 3.0  # In s.
_NEVER = 1e6  # A timeout, in s: however bad the link is, the run goes on.


class Network:
    """Peers are the clients' indices. `up` and `down` are their links."""

    def __init__(self, server: Server, clients: list[Client], seed: int = 0, **link: Any) -> None:
        self.server, self.clients = server, clients
        seeds = np.random.SeedSequence(seed).generate_state(2 * len(clients)).tolist()
        links = [Link(**link, seed=each) for each in seeds]
        self.up, self.down = links[::2], links[1::2]

    def run_a_tick(self) -> tuple[Events, list[Events]]:
        """Returns the server's events, and each client's."""
        seconds = 1 / self.server.world.tick_rate
        predicted = [client.advance(seconds) for client in self.clients]
        happened = self.server.world.step()
        self.deliver(seconds)
        return happened, predicted

    def deliver(self, seconds: float) -> None:
        for peer, message in self.server.outgoing():
            assert isinstance(peer, int)
            self.down[peer].send(message)
        for peer, client in enumerate(self.clients):
            for message in client.outgoing():
                self.up[peer].send(message)
            for message in self.up[peer].advance(seconds):
                self.server.receive(peer, message)
            for message in self.down[peer].advance(seconds):
                client.receive(message)

    def join(self) -> None:
        deadline = self.server.world.time + _LONGEST_JOINING
        while not all(client.joined for client in self.clients):
            if self.server.world.time > deadline:
                raise InputError(f"too much is lost: not all joined in {_LONGEST_JOINING:g} s")
            self.run_a_tick()

    def disagreements(self) -> list[float]:
        """In m: between where each client now is, and where the server has it after that tick."""
        predicted = [(client.world.tick, client.hero.position) for client in self.clients]
        errors = [np.nan] * len(predicted)
        while self.server.world.tick < max(tick for tick, _ in predicted):
            self.run_a_tick()
            for peer, (tick, position) in enumerate(predicted):
                if tick == self.server.world.tick:
                    errors[peer] = (self.server.players[peer].position - position).length()
        return errors


class QuicNetwork(Network):
    """The links carry the packets of a real `Host` and real `Connection`s."""

    def __init__(self, server: Server, clients: list[Client], seed: int = 0, **link: Any) -> None:
        super().__init__(server, clients, seed, **link)
        self._wire, self._connections = Wire(server, self.up, self.down), list[Connection]()

    def run_a_tick(self) -> tuple[Events, list[Events]]:
        seconds = 1 / self.server.world.tick_rate
        predicted = [connection.advance(seconds) for connection in self._connections]
        happened = self._wire.host.advance(seconds)
        self.deliver(seconds)
        return happened, predicted

    def deliver(self, seconds: float) -> None:
        self._wire.advance(seconds)

    def join(self) -> None:
        """One after another, since a host turns a sudden crowd away."""
        for peer in range(len(self._connections), len(self.clients)):
            self._connections.append(self._wire.connect(self.clients[peer], peer))
            for _ in range(math.ceil(2 * self.server.world.tick_rate / HANDSHAKES_A_SECOND)):
                self.run_a_tick()
        super().join()


@dataclass
class NetworkTrace:
    """Samples for a plot. Paths are (samples, clients, 3), and traffic is the total so far."""

    times: list[float] = field(default_factory=list)
    paths: list[Floats] = field(default_factory=list)
    traffic: list[tuple[int, int]] = field(default_factory=list)
    corrections: list[tuple[float, float, Vec3]] = field(default_factory=list)
    """When each was, its size, and where."""


class NetworkTrial:
    """Wanderers at random places. One that falls out of the level asks to start again."""

    def __init__(
        self, level: Level, settings: Settings, count: int, seed: int, quic: bool, **link: Any
    ) -> None:
        capsule = settings.capsule.radius, settings.capsule.height
        starts = level.random_places(count, seed, *capsule, settings.walk.max_slope)
        terms = terms_for(settings, lambda character: character.teleport(starts[character.id]))
        server = Server(world_for(level), terms, start=starts, seats=count, timeout=_NEVER)

        def new_client() -> Client:
            terms = terms_for(settings, lambda hero: hero.teleport(starts[client.id]))
            client = Client(world_for(level), terms, history=600, timeout=_NEVER)
            return client

        clients = [new_client() for _ in range(count)]
        self._network = (QuicNetwork if quic else Network)(server, clients, seed, **link)
        self._network.join()
        heroes = [client.world.characters[:1] for client in self._network.clients]
        self._wanderers = [Wander(server.world, each, seed + n) for n, each in enumerate(heroes)]
        self._catchers = [Catcher(level, each) for each in heroes]
        self.trace = NetworkTrace()

    def run(self, ticks: Iterable[int], sampled_every: int) -> dict[str, Any]:
        network, jumps, predicted_jumps = self._network, 0, 0
        server, clients, began = network.server, network.clients, network.server.world.time
        server.stats = ServerStats()
        for client in clients:
            client.stats = ClientStats()
        for link in network.up + network.down:
            link.bytes_sent = 0
        for tick in ticks:
            for wanderer in self._wanderers:
                wanderer.give_input(tick)
            happened, predicted = self._run_a_tick(server.world.time - began)
            jumps += _jumps_in(happened)
            predicted_jumps += sum(map(_jumps_in, predicted))
            if tick % sampled_every == 0:
                self.trace.times.append(server.world.time - began)
                self.trace.paths.append(server.characters.positions)
                self.trace.traffic.append((_sent(network.up), _sent(network.down)))
        summary = summary_of(clients, round(server.world.time - began, 9))
        # What is lost on the way has still been sent.
        sent = server.stats.bytes_sent / len(clients)
        summary["bytes_down_per_second"] = sent / summary["seconds"]
        for way, links in (("up", network.up), ("down", network.down)):
            rate = _sent(links) / len(clients) / summary["seconds"]
            summary[f"link_bytes_{way}_per_second"] = rate

        ahead = max(client.world.tick for client in clients) - server.world.tick
        for _ in range(round(_SETTLING * server.world.tick_rate) + 2 * ahead):
            happened, predicted = self._run_a_tick(server.world.time - began)
            jumps += _jumps_in(happened)
            predicted_jumps += sum(map(_jumps_in, predicted))
        return summary | {
            "final_error": max(network.disagreements()),
            "jumps": {"predicted": predicted_jumps, "on_the_server": jumps},
            "inputs_missed": server.stats.missed,
        }

    def _run_a_tick(self, time: float) -> tuple[Events, list[Events]]:
        clients = self._network.clients
        for client, catcher in zip(clients, self._catchers, strict=True):
            if catcher.fallen().any():
                client.use(RESTART)
        before = [client.stats.corrections for client in clients]
        events = self._network.run_a_tick()
        self.trace.corrections += [
            (time, client.stats.last_correction, client.hero.position)
            for client, count in zip(clients, before, strict=True)
            if client.stats.corrections > count
        ]
        return events


def _sent(links: list[Link]) -> int:
    return sum(link.bytes_sent for link in links)


def _jumps_in(events: Events) -> int:
    return int(np.count_nonzero(events.kind == "jump")) if events else 0
