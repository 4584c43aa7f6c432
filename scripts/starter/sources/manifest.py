"""What manifest.toml says of each source."""

from pathlib import Path

import msgspec

from bayeliff.errors import BayeliffError

PATH = Path(__file__).with_name("manifest.toml")


class Repository(msgspec.Struct, forbid_unknown_fields=True):
    name: str  # OWNER/NAME on GitHub
    commit: str
    files: dict[str, str]  # the SHA-256 of each path


class Package(msgspec.Struct, forbid_unknown_fields=True):
    """A wheel, which is read as an archive and never installed."""

    name: str
    version: str
    wheel: str
    sha256: str


class Source(msgspec.Struct, forbid_unknown_fields=True):
    language: str
    credit: str
    licence: str
    caution: str
    reader: str
    package: Package | None = None
    repositories: list[Repository] = []
    # Whether to write mentions and links as Discord does, and drop repeated and garbled texts.
    tidy: bool = False
    cap: int | None = None


def load() -> dict[str, Source]:
    """Every source, by name."""
    try:
        return msgspec.toml.decode(PATH.read_bytes(), type=dict[str, Source])
    except msgspec.DecodeError as error:
        raise BayeliffError(f"{PATH} is not a valid manifest: {error}") from error
