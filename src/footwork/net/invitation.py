"""`Invitation`: all that a client needs to find a server and to trust it."""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

import tomli_w

from footwork import checks, files
from footwork.errors import InputError, unknown_name

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Invitation:
    """Made by `Host`. Whoever has it can join, so hand it over as you would a password."""

    address: str
    """The host's name or IP address."""
    port: int
    """For UDP."""
    certificate: str = field(repr=False)
    """The server's, as PEM text. It is the only one that the client trusts."""
    token: str = field(repr=False)
    """The server's password."""
    modes: tuple[str, ...] = ()
    """The move modes of the server's world, so that a client can disable the others."""

    def __post_init__(self) -> None:
        for name in ("address", "certificate", "token"):
            checks.instance(getattr(self, name), name, str)
        checks.count(self.port, "port", 1, 65535)
        modes = self.modes if isinstance(self.modes, list | tuple) else [None]
        vars(self)["modes"] = tuple(checks.instance(name, "each mode", str) for name in modes)

    def save(self, path: files.PathLike) -> None:
        """As TOML, which only this user can read."""
        with files.replacing(path) as file:
            Path(file.name).chmod(0o600)
            tomli_w.dump({"version": FORMAT_VERSION, **asdict(self)}, file, multiline_strings=True)

    @classmethod
    def load(cls, path: files.PathLike) -> "Invitation":
        """From a file that `save` or `footwork serve` wrote."""
        document, keys = files.read_toml(path), [each.name for each in fields(cls)]
        with files.naming(path):
            if not document.keys() & {"certificate", "token"}:
                raise InputError("it is not an invitation; `footwork serve` writes one")
            files.check_version(document.pop("version", None), FORMAT_VERSION)
            for key in document.keys() - keys:
                raise InputError(unknown_name("key", key, keys))
            for key in set(keys) - document.keys() - {"modes"}:
                raise InputError(f"it has no {key}")
            return cls(**document)
