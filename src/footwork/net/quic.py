"""Messages as QUIC datagrams. aioquic does no I/O here, so that a frame loop can drive it."""

import datetime
import logging
import threading
from collections.abc import Iterator, Sequence
from typing import Any

from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE, QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import (
    QuicPacketType,
    QuicProtocolVersion,
    is_long_header,
    pull_quic_header,
)
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from footwork.errors import InputError
from footwork.net.congestion import Congestion
from footwork.net.messages import MOST_BYTES, printable
from footwork.net.ports import Port

_NAME = "footwork"
_ID_SIZE = 8
_IDLE = 60.0  # In s. The server and the client have shorter timeouts of their own.
_REGISTERING = threading.Lock()

# The reasons that it would log reach the user as errors.
logging.getLogger("quic").addHandler(logging.NullHandler())


def _configuration(**options: Any) -> QuicConfiguration:
    return QuicConfiguration(
        alpn_protocols=[_NAME],
        congestion_control_algorithm=_NAME,
        connection_id_length=_ID_SIZE,
        idle_timeout=_IDLE,
        max_datagram_frame_size=MOST_BYTES + 3,
        max_data=1024,
        max_stream_data=1024,
        migrate_to_preferred_address=False,
        **options,
    )


def new_identity() -> tuple[QuicConfiguration, str]:
    """A server's configuration with a new key, which is never stored; and its certificate."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, _NAME)])
    valid = now - datetime.timedelta(days=2), now + datetime.timedelta(days=3650)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *valid)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(_NAME)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    configuration = _configuration(is_client=False, certificate=certificate, private_key=key)
    return configuration, certificate.public_bytes(serialization.Encoding.PEM).decode()


def route_of(packet: bytes) -> bytes:
    """The id of the connection that a client's packet is for."""
    if len(packet) > 5 and is_long_header(packet[0]):
        return packet[6 : 6 + packet[5]]
    return packet[1 : 1 + _ID_SIZE]


def opens_a_connection(packet: bytes) -> bool:
    if len(packet) < SMALLEST_MAX_DATAGRAM_SIZE or not is_long_header(packet[0]):
        return False
    try:
        header = pull_quic_header(Buffer(data=packet))
    except ValueError:
        return False
    is_known = header.version in (QuicProtocolVersion.VERSION_1, QuicProtocolVersion.VERSION_2)
    return is_known and header.packet_type == QuicPacketType.INITIAL


class Channel:
    """One connection, over a port that others may share."""

    def __init__(self, port: Port, **options: Any) -> None:
        self._port = port
        self._congestion = congestion = Congestion()
        # A connection takes its controller from this registry, and does not show it afterwards.
        with _REGISTERING:
            register_congestion_control(_NAME, lambda *, max_datagram_size: congestion)
            self._quic = QuicConnection(**options)
        self.routes = [self._quic.original_destination_connection_id, self._quic.host_cid]
        """The ids that its packets come with. A `Connection` never changes to another."""
        self.is_ready = False
        self.ending: str | None = None
        """Why it is over."""

    @classmethod
    def to_server(cls, port: Port, certificate: str) -> "Channel":
        try:
            x509.load_pem_x509_certificates(certificate.encode())
        except ValueError:
            raise InputError("the invitation's certificate is damaged") from None
        configuration = _configuration(server_name=_NAME, cadata=certificate.encode())
        return cls(port, configuration=configuration)

    @classmethod
    def from_client(cls, port: Port, packet: bytes, configuration: QuicConfiguration) -> "Channel":
        first_id = pull_quic_header(Buffer(data=packet)).destination_cid
        return cls(port, configuration=configuration, original_destination_connection_id=first_id)

    def open(self, now: float) -> None:
        self._quic.connect(self._port.address, now)

    def take_packet(self, packet: bytes, address: Any, now: float) -> list[bytes]:
        """Returns the messages in it."""
        self._quic.receive_datagram(packet, address, now)
        return list(self._messages())

    def queue(self, messages: Sequence[bytes], now: float) -> None:
        """A frame's messages. On a full link all are dropped, so that no state goes in part."""
        if self.is_ready and not self.ending and self._congestion.has_room(now):
            for message in messages:
                self._quic.send_datagram_frame(message)

    def transmit(self, now: float) -> None:
        timer = self._quic.get_timer()
        if timer is not None and timer <= now:
            self._quic.handle_timer(now)
            list(self._messages())
        for packet, address in self._quic.datagrams_to_send(now):
            self._port.send(packet, address)

    def close(self, reason: str, now: float) -> None:
        if not self.ending:
            self.transmit(now)
            self._quic.close(reason_phrase=reason)
            self.transmit(now)
            self.ending = reason

    def _messages(self) -> Iterator[bytes]:
        while event := self._quic.next_event():
            if isinstance(event, events.DatagramFrameReceived):
                yield event.data
            elif isinstance(event, events.HandshakeCompleted):
                self.is_ready = True
            elif isinstance(event, events.StreamDataReceived):
                self._quic.close(reason_phrase="streams are not used")
        if self._quic.is_closing() and not self.ending:
            # Its own event for this comes only after three round trips of waiting.
            closing = self._quic._close_event
            reason = printable(closing.reason_phrase) if closing else ""
            self.ending = reason or "the connection closed"
