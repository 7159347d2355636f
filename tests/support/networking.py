"""A server and its clients over links in memory, by default with 6 ticks of delay each way."""

import numpy as np
from scenes import floor

import footwork as fw
from footwork import net
from footwork.trials.netsim import Network, QuicNetwork

WALKER = fw.Settings("instant", walk={"max_speed": 3})
FLAT = fw.Level.from_triangles(floor(0, (-500, 500), (-500, 500)))
TICK = 1 / 60
BAD = {"latency": 0.1, "jitter": 0.03, "loss": 0.1}
CRATE = fw.BoxVolume((-0.5, 0, -0.5), (0.5, 1, 0.5))


class Game(Network):
    def __init__(self, make_world=None, terms=None, count=1, link=None, client=None, **server):
        make_world, terms = make_world or flat_world, terms or net.Terms(WALKER)
        clients = [net.Client(make_world(), terms, **client or {}) for _ in range(count)]
        server = net.Server(make_world(), terms, **{"seats": count} | server)
        super().__init__(server, clients, **link or {"latency": 6 * TICK})
        self.client, self.hero = clients[0], clients[0].hero
        self.happened, self.predicted = [], []
        self.join()
        self.run(30)

    @property
    def real(self):
        """The first client's character on the server."""
        return self.server.players[0]

    def run(self, ticks, stick=(0, 0, 0)):
        """Returns that character's path."""
        path = []
        for _ in range(ticks):
            self.hero.move(stick)
            happened, predicted = self.run_a_tick()
            self.happened += happened
            self.predicted += predicted[0]
            path.append(self.real.position)
        return np.array(path)

    def admit(self, world=None, terms=None, **link):
        """One more client, which has joined when this returns."""
        client = net.Client(world or flat_world(), terms or self.server.terms)
        self.clients.append(client)
        for links, seed in ((self.up, 100), (self.down, 200)):
            links.append(net.Link(**link or {"latency": 6 * TICK}, seed=seed + len(links)))
        self.join()
        self.run(30)
        return client

    def jumps(self):
        return [sum(e.kind == "jump" for e in each) for each in (self.predicted, self.happened)]

    def intercept(self, link, change):
        """From now on, `change(message)` gives the messages that go in its place."""
        link.send = lambda message: [net.Link.send(link, each) for each in change(message)]


class QuicGame(Game, QuicNetwork):
    """The same through real QUIC, on a simulated clock."""


def flat_world(**options):
    return fw.World(FLAT, threads=1, **options)


def at_tick(world, tick):
    world._simulation.tick = tick
    return world


def input_message(tick, stick=(127, 0, 0), jumps=0, commands=0, command=0):
    """One input, written from the description in docs/reference/protocol.md."""
    flags = jumps % 4 + commands % 4 * 4 + 16 + 64
    head = bytes([0x24, tick % 256, tick // 256 % 128, flags])
    return head + np.array(stick, np.int8).tobytes() + bytes([command])
