"""`Host`: puts a `Server` on the network, over QUIC."""

import ipaddress
import secrets
import socket
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from footwork import checks, extras
from footwork.errors import InputError
from footwork.net.allowance import Allowance
from footwork.net.invitation import Invitation
from footwork.net.ports import Port, UdpPort
from footwork.net.seating import unused
from footwork.net.server import Server
from footwork.world.events import Events

if TYPE_CHECKING:
    from footwork.net.quic import Channel

MOST_STRANGERS = 64  # Connections that have no seat.
HANDSHAKES_A_SECOND = 20
PACKETS_A_TICK, BURST = 5, 128  # A packet counts once more for each 300 bytes in it.
MOST_EXCESS = 500  # Packets past that rate, in a second. Then the connection is closed.

_STRANGERS_STAY = 10.0  # In s.
_MOST_BEHIND = 0.25  # In s. Ticks that are later than this are not made up for.
_LEAST_READING = 0.004  # In s. A host that is behind still reads for so long in a tick.
_BETWEEN_READS = 0.002  # In s.


@dataclass
class _Guest:
    peer: Any
    channel: "Channel"
    packets: Allowance
    excess: Allowance
    seated_at: float


class Host:
    """Listens on a UDP port, or with 0 a free one. A peer is its first (address, port).

    A server with no token is given a random one. `public_address` goes into the invitation, for
    when clients must use another than the one that is bound. It needs the extra `net`.
    It carries the messages of `server` over QUIC.
    """

    invitation: Invitation
    """What a `Connection` needs to join."""
    tick_time: float
    """Seconds of work in the last `step`: reading, the tick, and sending."""
    dropped_ticks: int
    """How many `step` has left out, after falling more than a quarter of a second behind."""

    def __init__(
        self,
        server: Server,
        address: str = "127.0.0.1",
        port: int = 0,
        *,
        public_address: str | None = None,
    ) -> None:
        extras.require("net", "a Host")
        from footwork.net import quic

        self.server, self._quic = checks.instance(server, "server", Server), quic
        address, port = (
            checks.instance(address, "address", str),
            checks.count(port, "port", 0, 65535),
        )
        self._port, self._is_closed = self._open(address, port), False
        bound = self._port.address
        is_any = ipaddress.ip_address(bound[0]).is_unspecified
        public_address = public_address or (socket.gethostname() if is_any else bound[0])
        server.token = server.token or secrets.token_urlsafe(24)
        self._configuration, certificate = quic.new_identity()
        port, modes = bound[1], server.world.modes
        self.invitation = Invitation(public_address, port, certificate, server.token, modes)
        self.tick_time, self.dropped_ticks = 0.0, 0
        self._guests: dict[Any, _Guest] = {}  # By peer.
        self._routes: dict[bytes, _Guest] = {}  # By the ids of their connections.
        self._handshakes = Allowance(HANDSHAKES_A_SECOND, MOST_STRANGERS, self._port.now())
        self._due: float | None = None

    def step(self) -> Events:
        """For a dedicated server: read until the next tick is due, run it, and send."""
        began, rate = self._port.now(), self.server.world.tick_rate
        due = began if self._due is None else self._due
        if began - due > _MOST_BEHIND:
            self.dropped_ticks += round((began - due) * rate)
            due = began
        self._due, waited = due + 1 / rate, 0.0
        self._read(max(due, began + _LEAST_READING))
        while (now := self._port.now()) < due:
            # On Windows a sleep is precise, but waiting on a socket can end 16 ms late.
            time.sleep(min(due - now, _BETWEEN_READS))
            waited += self._port.now() - now
            self._read(due)
        events = self.server.world.step()
        self._send()
        self.tick_time = self._port.now() - began - waited
        return events

    def advance(self, seconds: float) -> Events:
        """For a game with frames of its own: read, advance the world, and send. It never waits."""
        self._read(self._port.now() + _LEAST_READING)
        events = self.server.world.advance(seconds)
        self._send()
        return events

    def close(self) -> None:
        """Close the server, tell every client, and free the port."""
        self.server.close()
        self._send()
        for guest in self._guests.values():
            guest.channel.close("it has closed", self._port.now())
        self._guests.clear()
        self._routes.clear()
        self._port.close()
        self._is_closed = True

    def _open(self, address: str, port: int) -> Port:
        return UdpPort.listening(address, port)

    def _read(self, deadline: float) -> None:
        if self._is_closed:
            raise InputError("this Host has been closed")
        while (now := self._port.now()) < deadline and (arrived := self._port.receive()):
            # A packet names its connection, so that goes on when a client's address changes.
            packet, address = arrived
            route = self._quic.route_of(packet)
            guest = self._routes.get(route) or self._admit(address, packet, now)
            if not guest or guest.channel.ending:
                continue
            # Decrypting costs fifty times as much as reading, so the limit comes before it.
            if guest.packets.covers(1 + len(packet) // 300, now):
                for message in guest.channel.take_packet(packet, address, now):
                    self.server.receive(guest.peer, message)
            else:
                self.server.stats.flooded += 1
                if not guest.excess.covers(1, now):
                    guest.channel.close("it sent too much", now)

    def _admit(self, address: Any, packet: bytes, now: float) -> _Guest | None:
        if not (self._quic.opens_a_connection(packet) and self._handshakes.covers(1, now)):
            return None
        strangers = [each for each in self._guests.values() if not self._has_a_seat(each)]
        if len(strangers) >= MOST_STRANGERS:
            # A player is seated within a few round trips, so the oldest is the least likely one.
            strangers[0].channel.close("it is busy", now)
            self._forget(strangers[0])
        channel = self._quic.Channel.from_client(self._port, packet, self._configuration)
        packets = Allowance(PACKETS_A_TICK * max(self.server.world.tick_rate, 60), BURST, now)
        excess, peer = Allowance(MOST_EXCESS, MOST_EXCESS, now), unused(address, self._guests)
        guest = self._guests[peer] = _Guest(peer, channel, packets, excess, now)
        self._routes |= dict.fromkeys(channel.routes, guest)
        return guest

    def _has_a_seat(self, guest: _Guest) -> bool:
        return guest.peer in self.server._seating.by_address

    def _forget(self, guest: _Guest) -> None:
        del self._guests[guest.peer]
        for route in guest.channel.routes:
            self._routes.pop(route, None)

    def _send(self) -> None:
        now, waiting = self._port.now(), dict[Any, list[bytes]]()
        for peer, message in self.server.outgoing():
            waiting.setdefault(peer, []).append(message)
        for peer, guest in list(self._guests.items()):
            guest.channel.queue(waiting.get(peer, ()), now)
            if self._has_a_seat(guest):
                guest.seated_at = now
            elif now - guest.seated_at > _STRANGERS_STAY:
                guest.channel.close("it has dropped this player", now)
            guest.channel.transmit(now)
            if guest.channel.ending:
                self._forget(guest)
                if player := self.server._seating.by_address.get(peer):
                    self.server.remove(player.peer, guest.channel.ending)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Host on {self.invitation.address}:{self.invitation.port}>"
