"""What has lately been said to one member, and how unkind it was."""

from math import inf
from statistics import fmean
from typing import Self

import msgspec

from bayeliff.scanning.judge import Judgement
from bayeliff.scanning.post import Post
from bayeliff.store.cases import BORROWED, Line

PILE_ON_SPEAKERS = 3  # an objection counts as one of them
SECOND_PERSON = frozenset({"you", "your", "yourself"})  # the starter's word classes

# A message's unkindness is its log-odds of mockery. One that is flagged has this.
ABUSE_UNKINDNESS = 1.0
LEAST_OBJECTED_TO = -0.5  # an objection makes a line of this unkindness plainly unkind
# An answer that may be hurt is evidence about the messages around it, and adds to their log-odds.
HURT_WEIGHT = 3.0
# Mild lines are a pile-on if their mean unkindness and half the hurt add up to this.
PILE_ON_EVIDENCE = -1.7


class Remark(msgspec.Struct, gc=False):
    """A message to a member, and what came of it.

    One that names nobody is only guessed to be for them, so it is never a second sign.
    """

    post: Post
    judgement: Judgement
    unkindness: float  # in log-odds
    objects: bool
    answer: Line | None = None
    passed: bool = False  # the member has spoken in its channel since
    excused: bool = False
    carried_on: bool = False  # after its author was asked to stop
    in_pattern: bool = False

    @classmethod
    def of(cls, post: Post, judgement: Judgement, topics: set[str]) -> Self:
        """A quotation, or a text that a moderator has found fine, is never unkind."""
        if post.traits & BORROWED or judgement.cleared:
            unkindness = -HURT_WEIGHT
        elif judgement.flagged:
            unkindness = -HURT_WEIGHT if judgement.is_quotation else ABUSE_UNKINDNESS
        else:
            unkindness = judgement.result.log_odds_of("mockery")
        # "Haha, stop" asks for nothing, and excuses nothing.
        return cls(post, judgement, unkindness, "objection" in topics and "laughter" not in topics)

    @property
    def is_about_others(self) -> bool:
        """As "ignore them, they are idiots" is, though it is said to the member."""
        classes = self.judgement.result.classes
        return bool(self.post.addressed) and "they" in classes and not classes & SECOND_PERSON


class Talk(msgspec.Struct):
    """What has lately been said to one member."""

    remarks: list[Remark] = []
    protest: Line | None = None  # their latest hurt answer, or their request to stop
    hurt: float = -inf  # the log-odds of their most hurt answer
    pile_on: int | None = None  # the id that its hits share

    @property
    def has_objection(self) -> bool:
        return self.protest is not None and self.protest.role == "request"

    @property
    def weight(self) -> float:
        """What the member's answer adds to each remark's unkindness."""
        return HURT_WEIGHT if self.protest else 0

    def by(self, speaker: int) -> list[Remark]:
        return [remark for remark in self.remarks if remark.post.author_id == speaker]

    def is_pile_on(self, attacks: list[Remark]) -> bool:
        """Several who are plainly unkind, or whose lines lean that way and hurt the target."""
        least = LEAST_OBJECTED_TO if self.has_objection else 0
        named = (remark for remark in attacks if remark.post.addressed or remark.judgement.flagged)
        plain = {r.post.author_id for r in named if r.unkindness > least or r.carried_on}
        if len(plain) + self.has_objection >= PILE_ON_SPEAKERS:
            return True
        if len({remark.post.author_id for remark in attacks}) < PILE_ON_SPEAKERS:
            return False
        return (
            fmean(remark.unkindness for remark in self.remarks) + self.hurt / 2 > PILE_ON_EVIDENCE
        )
