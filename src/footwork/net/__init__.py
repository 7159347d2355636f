"""Multiplayer: a server that has the last word, and clients that predict."""

from footwork.net.abilities import Ability
from footwork.net.client import Client
from footwork.net.connection import Connection
from footwork.net.hindsight import Hindsight
from footwork.net.host import Host
from footwork.net.invitation import Invitation
from footwork.net.link import Link
from footwork.net.messages import DisconnectedError
from footwork.net.reception import ServerStats
from footwork.net.reconciling import ClientStats
from footwork.net.server import Server
from footwork.net.terms import Terms

__all__ = [
    "Ability",
    "Client",
    "ClientStats",
    "Connection",
    "DisconnectedError",
    "Hindsight",
    "Host",
    "Invitation",
    "Link",
    "Server",
    "ServerStats",
    "Terms",
]
