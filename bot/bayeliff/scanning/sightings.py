"""Where each text and link was lately posted. Only ids and hashes are kept, never the text."""

import struct
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from bayeliff.scanning.post import SECOND, Post

WINDOW_SECONDS = 5 * 60
MOST_DIGESTS = 10_000  # in each of two generations
MOST_SIGHTINGS = 1000  # of one text


class Sighting(NamedTuple):
    id: int
    channel_id: int
    author_id: int
    traits: int


_PACKED = struct.Struct("4q")  # a third of a tuple's memory


class Sightings:
    """Two generations, so that forgetting the old one costs nothing for each message."""

    def __init__(self) -> None:
        self._new: dict[int, bytes] = {}
        self._old: dict[int, bytes] = {}
        self._turned_at = 0

    def add(self, digest: int, post: Post) -> int:
        """Returns how many sightings of it are now held."""
        held = _PACKED.pack(post.id, post.channel_id, post.author_id, post.traits)
        if digest in self._new:
            held += self._new[digest][: (MOST_SIGHTINGS - 1) * _PACKED.size]
        elif len(self._new) >= MOST_DIGESTS:
            self._turn(post.id)
        self._new[digest] = held
        return (len(held) + len(self._old.get(digest, b""))) // _PACKED.size

    def since(self, digest: int, oldest_id: int) -> Iterator[Sighting]:
        """The newest first."""
        held = self._new.get(digest, b"") + self._old.get(digest, b"")
        sightings = map(Sighting._make, _PACKED.iter_unpack(held))
        return takewhile(lambda each: each.id >= oldest_id, sightings)

    def forget_old(self, present_id: int) -> None:
        if present_id - self._turned_at >= WINDOW_SECONDS * SECOND:
            self._turn(present_id)

    def _turn(self, present_id: int) -> None:
        self._new, self._old, self._turned_at = {}, self._new, present_id
