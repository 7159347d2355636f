"""`Host`: puts a `Server` on the network, over QUIC."""

import ipaddress
import secrets
import select
import socket
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from footwork import checks, extras
from footwork.errors import InputError
from footwork.net.invitation import Invitation
from footwork.net.server import Server
from footwork.world.events import Events

if TYPE_CHECKING:
    from footwork.net.quic import Channel

MOST_STRANGERS = 64  # Connections that have no seat.
HANDSHAKES_A_SECOND = 20
PACKETS_A_TICK, BURST = 4, 128  # A packet counts once more for each 100 bytes in it.
MOST_EXCESS = 500  # Packets past that rate, in a second. Then the connection is closed.

_STRANGERS_STAY = 5.0  # In s.
_MOST_BEHIND = 0.25  # In s. Ticks that are later than this are not made up for.
_LEAST_READING = 0.004  # In s. A host that is behind still reads for so long in a tick.


@dataclass
class _Allowance:
    rate: float
    most: float
    left: float = field(init=False)
    since: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        self.left = self.most

    def covers(self, cost: float, now: float) -> bool:
        self.left, self.since = min(self.left + (now - self.since) * self.rate, self.most), now
        covered = self.left >= cost
        self.left -= cost * covered
        return covered


@dataclass
class _Guest:
    channel: "Channel"
    packets: _Allowance
    excess: _Allowance
    seated_at: float


class Host:
    """Listens on a UDP port; 0 picks a free one. Peers are their (address, port).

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
        self._socket, bound = quic.udp_socket(address, port)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
            self._socket.bind(bound)
        except OSError as error:
            self._socket.close()
            raise InputError(f"cannot listen on {address}:{port}: {error.strerror}") from None
        is_any = ipaddress.ip_address(bound[0]).is_unspecified
        public_address = public_address or (socket.gethostname() if is_any else bound[0])
        server.token = server.token or secrets.token_urlsafe(24)
        self._configuration, certificate = quic.new_identity()
        port, modes = self._socket.getsockname()[1], server.world.modes
        self.invitation = Invitation(public_address, port, certificate, server.token, modes)
        self.tick_time, self.dropped_ticks = 0.0, 0
        self._guests: dict[Any, _Guest] = {}
        self._handshakes = _Allowance(HANDSHAKES_A_SECOND, MOST_STRANGERS)
        self._due: float | None = None

    def step(self) -> Events:
        """For a dedicated server: read until the next tick is due, run it, and send."""
        began, rate = time.monotonic(), self.server.world.tick_rate
        due = began if self._due is None else self._due
        if began - due > _MOST_BEHIND:
            self.dropped_ticks += round((began - due) * rate)
            due = began
        self._due, waited = due + 1 / rate, 0.0
        self._read(max(due, began + _LEAST_READING))
        while (now := time.monotonic()) < due:
            select.select([self._socket], [], [], due - now)
            waited += time.monotonic() - now
            self._read(due)
        events = self.server.world.step()
        self._send()
        self.tick_time = time.monotonic() - began - waited
        return events

    def advance(self, seconds: float) -> Events:
        """For a game with frames of its own: read, advance the world, and send. It never waits."""
        self._read(time.monotonic() + _LEAST_READING)
        events = self.server.world.advance(seconds)
        self._send()
        return events

    def close(self) -> None:
        """Close the server, tell every client, and free the port."""
        self.server.close()
        self._send()
        for guest in self._guests.values():
            guest.channel.close("it has closed", time.monotonic())
        self._guests.clear()
        self._socket.close()

    def _read(self, deadline: float) -> None:
        if self._socket.fileno() < 0:
            raise InputError("this Host has been closed")
        while (now := time.monotonic()) < deadline:
            try:
                packet, peer = self._socket.recvfrom(self._quic.LARGEST_PACKET)
            except BlockingIOError:
                return
            except OSError:  # Windows reports here that an earlier packet found nobody.
                continue
            guest = self._guests.get(peer) or self._admit(peer, packet, now)
            if not guest or guest.channel.ending:
                continue
            # Decrypting costs fifty times as much as reading, so the limit comes before it.
            if guest.packets.covers(1 + len(packet) // 100, now):
                for message in guest.channel.take_packet(packet, now):
                    self.server.receive(peer, message)
            else:
                self.server.stats.flooded += 1
                if not guest.excess.covers(1, now):
                    guest.channel.close("it sent too much", now)

    def _admit(self, peer: Any, packet: bytes, now: float) -> _Guest | None:
        if not (self._quic.opens_a_connection(packet) and self._handshakes.covers(1, now)):
            return None
        strangers = [each for each in self._guests if each not in self.server._players]
        if len(strangers) >= MOST_STRANGERS:
            # A player is seated within a few round trips, so the oldest is the least likely one.
            self._guests.pop(strangers[0]).channel.close("it is busy", now)
        channel = self._quic.Channel.from_client(self._socket, peer, packet, self._configuration)
        packets = _Allowance(PACKETS_A_TICK * max(self.server.world.tick_rate, 60), BURST)
        self._guests[peer] = _Guest(channel, packets, _Allowance(MOST_EXCESS, MOST_EXCESS), now)
        return self._guests[peer]

    def _send(self) -> None:
        now = time.monotonic()
        for peer, message in self.server.outgoing():
            if guest := self._guests.get(peer):
                guest.channel.queue(message)
        for peer, guest in list(self._guests.items()):
            if peer in self.server._players:
                guest.seated_at = now
            elif now - guest.seated_at > _STRANGERS_STAY:
                guest.channel.close("it has dropped this player", now)
            guest.channel.transmit(now)
            if guest.channel.ending:
                del self._guests[peer]
                self.server.remove(peer, guest.channel.ending)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Host on {self.invitation.address}:{self.invitation.port}>"
