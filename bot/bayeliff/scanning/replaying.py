"""The rules that look across messages, applied to a file that says who wrote what and when."""

from typing import NamedTuple

import msgspec

from bayeliff.files import Row
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.rules import Rules
from bayeliff.scanning.scanner import Scanner
from bayeliff.store.cases import Trait

FORGETTING_SECONDS = 60
_MILLISECOND = SECOND // 1000  # Below that, an id holds the row's number.
_PLACES = (0, None)


class Pattern(NamedTuple):
    """Why rows that may each pass alone would still make a card."""

    reason: str
    rows: list[int]


class Replay:
    def __init__(self, judge: Judge, rules: Rules) -> None:
        self._judge = judge
        self._rules = msgspec.structs.replace(rules, spot_checks=0)
        self._scanner = Scanner()
        self._latest = self._forgot_at = 0

    def pattern(self, row: Row) -> Pattern | None:
        """The one that this row completes or joins."""
        if row.sender is None:
            return None
        author, time = row.sender
        post_id = int(time * 1000) * _MILLISECOND + row.number % _MILLISECOND
        if post_id < self._latest:  # as where two channels' files were joined
            self._scanner, self._forgot_at = Scanner(), post_id
        elif post_id - self._forgot_at > FORGETTING_SECONDS * SECOND:
            self._scanner.forget_old(post_id)
            self._forgot_at = post_id
        self._latest = post_id
        post = Post(post_id, _PLACES, 0, hash(author), author, row.text)
        hits = self._scanner.scan(post, self._judge, self._rules)
        if reason := next(filter(None, map(_reason, hits)), None):
            ids = {message_id for hit in hits for message_id in hit.message_ids}
            return Pattern(
                reason, sorted(row.number - (row.number - i) % _MILLISECOND for i in ids)
            )
        return None


def _reason(hit: Hit) -> str | None:
    if hit.traits & Trait.SPLIT:
        return "split"
    return "name" if hit.traits & Trait.FILE_NAME else hit.reason
