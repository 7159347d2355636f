"""`Connection`: takes a `Client` to a `Host`, over QUIC."""

import time
from typing import Self

from footwork import checks, extras
from footwork.net.client import Client
from footwork.net.invitation import Invitation
from footwork.net.messages import DisconnectedError
from footwork.world.events import Events

_MOST_PACKETS_A_FRAME = 512
_PATIENCE, _BETWEEN_LOOKS = 4.0, 0.002  # In s.


class Connection:
    """Call its `advance` every frame, in place of the client's. It needs the extra `net`.

    It carries the messages of `client` over QUIC, to the host that made the invitation.
    """

    def __init__(self, client: Client, invitation: Invitation) -> None:
        extras.require("net", "a Connection")
        from footwork.net import quic

        self.client = checks.instance(client, "client", Client)
        client.token = checks.instance(invitation, "invitation", Invitation).token
        self._where, self._packet_size = (
            f"{invitation.address}:{invitation.port}",
            quic.LARGEST_PACKET,
        )
        self._socket, address = quic.udp_socket(invitation.address, invitation.port)
        self._channel = quic.Channel.to_server(self._socket, address, invitation.certificate)
        self._began: float | None = None

    def join(self) -> None:
        """Wait until the server has placed the hero, or has refused."""
        before = time.monotonic()
        while not self.client.joined:
            time.sleep(_BETWEEN_LOOKS)
            now = time.monotonic()
            self.advance(now - before)
            before = now

    def advance(self, seconds: float) -> Events:
        """Read, advance the client, and send. It never waits. Raises `DisconnectedError`."""
        client, channel, now = self.client, self._channel, time.monotonic()
        if self._began is None:
            self._began = now
            channel.open(now)
        self._read(now)
        if channel.ending:
            outcome = "disconnected from" if channel.is_ready else "cannot connect to"
            client._mail.end(f"{outcome} {self._where}: {channel.ending}")
        elif not channel.is_ready and now - self._began > _PATIENCE:
            client._mail.end(f"no answer from {self._where}; is the server running?")
        try:
            # Until the handshake is over, a hello is lost like any other message.
            return client.advance(seconds)
        except DisconnectedError:
            self.close()
            raise
        finally:
            self._send()

    def close(self) -> None:
        """Leave the game."""
        self.client.leave()
        self._send()
        self._channel.close("left", time.monotonic())
        self._socket.close()

    def _read(self, now: float) -> None:
        for _ in range(_MOST_PACKETS_A_FRAME * (not self._channel.ending)):
            try:
                packet = self._socket.recv(self._packet_size)
            except BlockingIOError:
                return
            except OSError:  # Windows reports here that an earlier packet found nobody.
                continue
            for message in self._channel.take_packet(packet, now):
                self.client.receive(message)

    def _send(self) -> None:
        for message in self.client.outgoing():
            self._channel.queue(message)
        if self._began is not None:
            self._channel.transmit(time.monotonic())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Connection to {self._where}>"
