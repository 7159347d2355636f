"""`Connection`: takes a `Client` to a `Host`, over QUIC."""

import time
from typing import Self

from footwork import checks, extras
from footwork.net.client import Client
from footwork.net.invitation import Invitation
from footwork.net.messages import DisconnectedError
from footwork.net.ports import Port, UdpPort
from footwork.world.events import Events

_MOST_PACKETS_A_FRAME = 512
_TIMES_LONGER_IN_PLAY = 3  # A server that was once there is more likely to come back.
_BETWEEN_LOOKS = 0.002  # In s.


class Connection:
    """Call its `advance` every frame, in place of the client's. It needs the extra `net`.

    It carries the messages of `client` over QUIC, to the host that made the invitation.
    """

    def __init__(self, client: Client, invitation: Invitation) -> None:
        extras.require("net", "a Connection")
        from footwork.net import quic

        self.client = checks.instance(client, "client", Client)
        client.token = checks.instance(invitation, "invitation", Invitation).token
        self._where = f"{invitation.address}:{invitation.port}"
        self._port = self._open(invitation.address, invitation.port)
        try:
            self._channel = quic.Channel.to_server(self._port, invitation.certificate)
        except BaseException:
            self._port.close()
            raise
        self._heard_at: float | None = None

    def join(self) -> None:
        """Wait until the server has placed the hero, or has refused."""
        before = self._port.now()
        while not self.client.joined:
            time.sleep(_BETWEEN_LOOKS)
            now = self._port.now()
            self.advance(now - before)
            before = now

    def advance(self, seconds: float) -> Events:
        """Read, advance the client, and send. It never waits. Raises `DisconnectedError`."""
        client, channel, now = self.client, self._channel, self._port.now()
        if self._heard_at is None:
            self._heard_at = now
            channel.open(now)
        self._read(now)
        if channel.ending:
            outcome = "disconnected from" if channel.is_ready else "cannot connect to"
            client._mail.end(f"{outcome} {self._where}: {channel.ending}")
        elif not channel.is_ready:
            client._silence = 0.0  # With loss, a handshake alone can take seconds.
            if now - self._heard_at > client._timeout / _TIMES_LONGER_IN_PLAY:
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
        self._channel.close("left", self._port.now())
        self._port.close()

    def _open(self, address: str, port: int) -> Port:
        return UdpPort(address, port)

    def _read(self, now: float) -> None:
        for _ in range(_MOST_PACKETS_A_FRAME * (not self._channel.ending)):
            if not (arrived := self._port.receive()):
                return
            self._heard_at = now
            for message in self._channel.take_packet(arrived[0], self._port.address, now):
                self.client.receive(message)

    def _send(self) -> None:
        now = self._port.now()
        self._channel.queue(self.client.outgoing(), now)
        if self._heard_at is not None:
            self._channel.transmit(now)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Connection to {self._where}>"
