"""Where each text and link was lately posted. Only ids and hashes are kept, never the text."""

from array import array
from collections.abc import Iterator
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


_WIDTH = len(Sighting._fields)


class Sightings:
    """Two generations, so that forgetting the old one costs nothing for each message."""

    def __init__(self) -> None:
        self._new: dict[int, array[int]] = {}
        self._old: dict[int, array[int]] = {}
        self._turned_at = 0

    def add(self, digest: int, post: Post) -> int:
        """Returns how many sightings of it are now held."""
        sighting = post.id, post.channel_id, post.author_id, post.traits
        held = self._new.get(digest)
        if held is None:
            if len(self._new) >= MOST_DIGESTS:
                self._turn(post.id)
            held = self._new[digest] = array("q", sighting)
        else:
            held.extend(sighting)
            del held[: -MOST_SIGHTINGS * _WIDTH]
        return (len(held) + len(self._old.get(digest, ()))) // _WIDTH

    def since(self, digest: int, oldest_id: int) -> Iterator[Sighting]:
        """The newest first."""
        for held in filter(None, (self._new.get(digest), self._old.get(digest))):
            for end in range(len(held), 0, -_WIDTH):
                if held[end - _WIDTH] < oldest_id:
                    return
                yield Sighting(*held[end - _WIDTH : end])

    def forget_old(self, present_id: int) -> None:
        if present_id - self._turned_at >= WINDOW_SECONDS * SECOND:
            self._turn(present_id)

    def _turn(self, present_id: int) -> None:
        self._new, self._old, self._turned_at = {}, self._new, present_id
