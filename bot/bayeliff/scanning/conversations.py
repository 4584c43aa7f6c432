"""Pile-ons, hounding, grooming and banter: what only the messages between members show.

A message addresses whoever it replies to or mentions, and an answer is that member's next
message. Words often cannot tell banter from bullying, but the answer does: the member laughs, or
objects. No member has a score, and everything but a request to stop stays in memory.
"""

from typing import NamedTuple, TypeVar

import msgspec

from bayeliff.scanning.judge import Judgement
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.rules import Rules
from bayeliff.settings import THRESHOLDS
from bayeliff.store.cases import BORROWED, Line, Role, Trait
from bayeliff.store.incidents import KEPT_DAYS, Incident

MINUTE = 60 * SECOND
DAY = 24 * 60 * MINUTE
TALK_TIME = 14 * MINUTE  # memory is swept once a minute, so no text outlives 15
APOLOGY_TIME = 2 * MINUTE  # whoever is asked to stop may still say sorry

PILE_ON_SPEAKERS = 3  # an objection counts as one of them
HOUNDING_MESSAGES = 2
WARNING_SIGNS = frozenset({"age", "secrecy", "gifts", "moving", "intimacy"})
GROOMING_SIGNS = 3  # different ones, in more than one message
BANTER_KINDS = ("insult", "threat")  # those that a laugh from their target can excuse
# A message is unkind if it is mockery, or comes this near to being abuse, in log-odds.
NEARLY_ABUSE = 2.0
# An objection is evidence about the messages around it, and adds this to their log-odds.
OBJECTION_WEIGHT = 2.0

MOST_ADDRESSED = 3  # a message to more members than this is an announcement
MOST_REMARKS = 16  # to one member
MOST_TALKS = 1_000
MOST_PAIRS = 10_000

# Plain numbers, since testing an IntFlag is slow.
_FORWARDED, _BORROWED = int(Trait.FORWARDED), int(BORROWED)

Key = TypeVar("Key")
Value = TypeVar("Value")


class Answer(NamedTuple):
    """What the member whom a case's message addressed said next."""

    message_id: int  # of the case's message
    line: Line
    laughed: bool  # and nothing known here keeps that from making it banter


class _Remark(msgspec.Struct, gc=False):
    """A message to a member, and what came of it."""

    post: Post
    judgement: Judgement
    unkindness: float  # in log-odds
    objects: bool
    answer: Line | None = None
    passed: bool = False  # the member has spoken in its channel since
    excused: bool = False
    carried_on: bool = False  # after its author was asked to stop
    in_pattern: bool = False


class _Talk(msgspec.Struct):
    """What has lately been said to one member."""

    remarks: list[_Remark] = []
    objection: Line | None = None
    teased_back: dict[int, Line] = {}  # the member's laughing retort, by whom it answered
    pile_on: int | None = None  # the id that its hits share


class _Request(NamedTuple):
    """A standing request to stop, and the messages since, without their text."""

    incident: Incident
    since: list[Line]


class Conversations:
    """One server's. Each table is in order of last use, and drops the stalest when it is full."""

    def __init__(self) -> None:
        self.news: list[Answer | Incident] = []  # for the caller to take and store
        self.talks: dict[int, _Talk] = {}  # by the member addressed
        self._requests: dict[tuple[int, int], _Request] = {}  # by who asked, and whom
        self._signs: dict[tuple[int, int], dict[str, Line]] = {}  # by sender and recipient
        self._unkind_since: dict[int, int] = {}  # a member's first unkind message of late

    def hear(self, post: Post, judgement: Judgement, rules: Rules) -> list[Hit]:
        """The messages that this post makes part of a pattern.

        A post need not be heard unless it is flagged, addresses someone, or is by one of `talks`.
        """
        if len(post.addressed) > MOST_ADDRESSED or post.traits & _FORWARDED:
            return []
        topics, hits = judgement.result.topics, list[Hit]()
        # "Haha, stop" is neither: it excuses nothing, and asks for nothing.
        objects = "objection" in topics and "laughter" not in topics and rules.patterns
        laughs = "laughter" in topics and "objection" not in topics and _allows_banter(rules)
        unkindness = _unkindness(post, judgement)
        if (judgement.flagged or (post.addressed and unkindness > 0)) and not objects:
            first = self._unkind_since.get(post.author_id, post.id)
            _keep(self._unkind_since, post.author_id, first, MOST_PAIRS)
        if talk := self._talk(post.author_id, post.id):
            self._answer(talk, post, judgement, laughs=laughs)
            if objects:
                hits += self._object(talk, post)
        for target in post.addressed:
            hits += self._address(_Remark(post, judgement, unkindness, objects), target, rules)
            if rules.patterns and (signs := topics & WARNING_SIGNS):
                hits += self._grooming(post, target, signs)
        return hits

    def take_news(self) -> list[Answer | Incident]:
        news, self.news = self.news, []
        return news

    def answers_to(self, post: Post) -> list[Line]:
        """For a message that gets its case late, as when it is reported."""
        talks = filter(None, map(self.talks.get, post.addressed))
        return [r.answer for t in talks for r in t.remarks if r.answer and r.post.id == post.id]

    def restore(self, incident: Incident) -> None:
        pair = incident.asker_id, incident.asked_id
        _keep(self._requests, pair, _Request(incident, []), MOST_PAIRS)

    def forget_member(self, member_id: int) -> None:
        for pairs in (self._requests, self._signs):
            for pair in [pair for pair in pairs if member_id in pair]:
                del pairs[pair]
        self.talks.pop(member_id, None)

    def forget_old(self, present_id: int) -> None:
        for member_id in list(self.talks):
            self._talk(member_id, present_id)
        self._unkind_since = {
            member: at for member, at in self._unkind_since.items() if present_id - at < TALK_TIME
        }
        self._requests = {
            pair: request
            for pair, request in self._requests.items()
            if present_id - request.incident.message_id < KEPT_DAYS * DAY
        }
        self._signs = {
            pair: fresh
            for pair, signs in self._signs.items()
            if (fresh := {s: at for s, at in signs.items() if present_id - at.message_id < DAY})
        }

    def _talk(self, member_id: int, present_id: int) -> _Talk | None:
        """What was lately said to a member, less what has grown old."""
        talk, oldest = self.talks.get(member_id), present_id - TALK_TIME
        if talk is None or talk.remarks[0].post.id >= oldest:
            return talk
        remarks = [remark for remark in talk.remarks if remark.post.id >= oldest]
        if not remarks:
            del self.talks[member_id]
            return None
        talk.remarks, talk.teased_back = remarks, {}
        if talk.objection and talk.objection.message_id < remarks[0].post.id:
            talk.objection = None
        if not any(remark.in_pattern for remark in remarks):
            talk.pile_on = None
        return talk

    def _address(self, remark: _Remark, target: int, rules: Rules) -> list[Hit]:
        post = remark.post
        talk = self._talk(target, post.id) or _Talk()
        talk.remarks = [*talk.remarks[1 - MOST_REMARKS :], remark]
        _keep(self.talks, target, talk, MOST_TALKS)
        retort = talk.teased_back.get(post.author_id)
        if retort and _allows_banter(rules) and self._may_excuse(talk, remark, target):
            self._note_answer(remark, retort, excuses=True)
        if remark.objects:
            self._ask_to_stop(post, target)
            return []
        # Talking to someone again takes a request back, or it could be used to bait them.
        if request := self._requests.pop((post.author_id, target), None):
            self.news.append(request.incident._replace(withdrawn=True))
        if not rules.patterns:
            return []
        request = self._carry_on(talk, remark, target)
        adds_to_it = remark.carried_on or remark.unkindness + OBJECTION_WEIGHT > 0
        if adds_to_it and (hits := self._pile_on(talk, target)):
            return hits
        return _hounding(talk, request) if request else []

    def _answer(self, talk: _Talk, post: Post, judgement: Judgement, *, laughs: bool) -> None:
        """Note a member's post as their answer to what was said to them."""
        for remark in talk.remarks:
            speaker, nearby = remark.post.author_id, remark.post.channel_id == post.channel_id
            is_next = nearby and not remark.passed and not post.addressed
            remark.passed |= nearby
            if not (is_next or speaker in post.addressed):
                continue
            talk.teased_back.pop(speaker, None)
            excuses = laughs and self._may_excuse(talk, remark, post.author_id)
            if remark.answer is None or (excuses and not remark.excused):
                self._note_answer(remark, _line("answer", post), excuses=excuses)
            if excuses and remark.judgement.flagged and judgement.kind in BANTER_KINDS:
                # They join in. That excuses their retort, and the next one that they get.
                talk.teased_back[speaker] = _line("answer", post)
                self.news.append(Answer(post.id, _line("earlier", remark.post), laughed=True))

    def _may_excuse(self, talk: _Talk, remark: _Remark, target: int) -> bool:
        post, judgement = remark.post, remark.judgement
        return (
            len(post.addressed) == 1  # one member's laugh says nothing of how another took it
            and not (talk.objection or (target, post.author_id) in self._requests)
            and (not judgement.flagged or judgement.kind in BANTER_KINDS)
            and judgement.reason != "phrase"
        )

    def _note_answer(self, remark: _Remark, line: Line, *, excuses: bool) -> None:
        remark.answer, remark.excused = line, excuses
        if excuses:
            self._unkind_since.pop(remark.post.author_id, None)
        if remark.judgement.flagged or remark.in_pattern:
            self.news.append(Answer(remark.post.id, line, excuses))

    def _object(self, talk: _Talk, post: Post) -> list[Hit]:
        """An objection that names nobody is meant for the unkind, or else for the last to speak."""
        talk.objection, talk.teased_back = _line("request", post), {}
        if not post.addressed:
            last = [r for r in talk.remarks[-1:] if r.answer and r.answer.message_id == post.id]
            for speaker in {remark.post.author_id for remark in self._attacks(talk) or last}:
                self._ask_to_stop(post, speaker)
        return self._pile_on(talk, post.author_id)

    def _ask_to_stop(self, post: Post, asked_id: int) -> None:
        """The first request stands."""
        if (post.author_id, asked_id) not in self._requests and not self._began(post.author_id):
            incident = Incident(post.author_id, asked_id, post.channel_id, post.id)
            self.restore(incident)
            self.news.append(incident)

    def _began(self, member_id: int) -> bool:
        """Whether a member was unkind first. Then others are answering, not picking on them."""
        if (since := self._unkind_since.get(member_id)) is None:
            return False
        talk = self.talks.get(member_id)
        return not (talk and any(remark.post.id < since for remark in self._attacks(talk)))

    def _carry_on(self, talk: _Talk, remark: _Remark, target: int) -> _Request | None:
        """Count a message against the target's request to stop, if it goes against one."""
        post = remark.post
        request = self._requests.get((target, post.author_id))
        if request is None:
            return None
        if remark.unkindness <= 0 and post.id - request.incident.message_id < APOLOGY_TIME:
            return None
        request.since[:] = [*request.since[1 - MOST_REMARKS :], _reference(post)]
        # One message is never enough: it may be an angry answer to a request out of the blue.
        before = (r for r in talk.remarks[:-1] if r.post.author_id == post.author_id)
        remark.carried_on = len(request.since) > 1 or any(r.unkindness > 0 for r in before)
        return request

    def _attacks(self, talk: _Talk) -> list[_Remark]:
        """The unkind remarks, less those of members who turned on another of their authors."""
        weight = OBJECTION_WEIGHT if talk.objection else 0
        unkind = [
            remark
            for remark in talk.remarks
            if (remark.carried_on or remark.unkindness + weight > 0)
            and not (remark.excused or remark.objects)
        ]
        to_them = filter(None, map(self.talks.get, {remark.post.author_id for remark in unkind}))
        defenders = {r.post.author_id for theirs in to_them for r in theirs.remarks if r.objects}
        return [remark for remark in unkind if remark.post.author_id not in defenders]

    def _pile_on(self, talk: _Talk, target: int) -> list[Hit]:
        attacks = self._attacks(talk)
        if not talk.pile_on:
            speakers = {remark.post.author_id for remark in attacks}
            if len(speakers) + bool(talk.objection) < PILE_ON_SPEAKERS or self._began(target):
                return []
            talk.pile_on = hash((target, attacks[0].post.id))
        said = filter(None, [*(remark.answer for remark in attacks), talk.objection])
        return _hits(attacks, "pile-on", talk.pile_on, target, [*said])

    def _grooming(self, post: Post, target: int, signs: set[str]) -> list[Hit]:
        pair = post.author_id, target
        seen = self._signs.get(pair, {}) | dict.fromkeys(signs, _reference(post))
        _keep(self._signs, pair, seen, MOST_PAIRS)
        messages = {line.message_id: line for line in seen.values()}
        if len(seen) < GROOMING_SIGNS or len(messages) == 1:
            return []
        remarks = [remark for remark in self.talks[target].remarks if remark.post.id in messages]
        return _hits(remarks, "grooming", hash(pair), target, [*messages.values()])


def _hounding(talk: _Talk, request: _Request) -> list[Hit]:
    if len(request.since) < HOUNDING_MESSAGES:
        return []
    target, speaker, channel_id, message_id, _ = request.incident
    at_hand = talk.objection if talk.objection and talk.objection.message_id == message_id else None
    lines = [at_hand or Line("request", target, channel_id, message_id, "")]
    lines += request.since if len(request.since) == HOUNDING_MESSAGES else []
    counted = {line.message_id for line in request.since}
    remarks = [remark for remark in talk.remarks if remark.post.id in counted]
    return _hits(remarks, "hounding", hash((speaker, message_id)), target, lines)


def _hits(
    remarks: list[_Remark], reason: str, group: int, target: int, exchange: list[Line]
) -> list[Hit]:
    """For those of a pattern's messages that are not yet in one."""
    hits, own = [], {remark.post.id for remark in remarks}
    exchange = [line for line in dict.fromkeys(exchange) if line.message_id not in own]
    for remark in (each for each in remarks if not each.in_pattern):
        remark.in_pattern = True
        hit = Hit.of(remark.post, remark.judgement, Trait.AFTER_OBJECTION * remark.carried_on)
        hits.append(hit._replace(reason=reason, crowd=group, target_id=target, exchange=exchange))
    return hits


def _allows_banter(rules: Rules) -> bool:
    return rules.patterns and rules.threshold > THRESHOLDS["strict"]


def _unkindness(post: Post, judgement: Judgement) -> float:
    """A quotation, or a text that a moderator has found fine, is never unkind."""
    if post.traits & _BORROWED or (judgement.reason == "label" and not judgement.flagged):
        return -OBJECTION_WEIGHT
    if judgement.flagged:
        return NEARLY_ABUSE
    return max(judgement.result.log_odds_of("mockery"), judgement.result.log_odds + NEARLY_ABUSE)


def _line(role: Role, post: Post) -> Line:
    return Line(role, post.author_id, post.channel_id, post.id, post.text)


def _reference(post: Post) -> Line:
    """For what is remembered longer than text may be."""
    return _line("earlier", post)._replace(text="")


def _keep(table: dict[Key, Value], key: Key, value: Value, most: int) -> None:
    table.pop(key, None)
    table[key] = value
    if len(table) > most:
        del table[next(iter(table))]
