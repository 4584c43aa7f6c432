"""Pile-ons, hounding, grooming and banter: what only the messages between members show.

A message addresses whoever it replies to or mentions. Words often cannot tell banter from
bullying, but that member's answer does: they laugh, or they are hurt and ask for it to stop.
No member has a score, and everything but a request to stop stays in memory.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import msgspec

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.memory import Cache, Recent
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.quotations import own_words
from bayeliff.scanning.remarks import Remark, Talk
from bayeliff.scanning.rules import Rules
from bayeliff.settings import THRESHOLDS
from bayeliff.store.cases import Line, Role, Trait
from bayeliff.store.records import REQUEST_DAYS, Incident

# Times are differences between messages' ids.
MINUTE = 60 * SECOND
SIGNS_TIME = 24 * 60 * MINUTE
REQUEST_TIME = REQUEST_DAYS * 24 * 60 * MINUTE
TALK_TIME = 14 * MINUTE  # memory is swept once a minute, so no text outlives 15
APOLOGY_TIME = 2 * MINUTE  # whoever is asked to stop may still say sorry

HOUNDING_MESSAGES = 2
WARNING_SIGNS = frozenset({"age", "secrecy", "gifts", "moving", "intimacy"})
GROOMING_SIGNS = 3  # different ones, in more than one message
BANTER_KIND = "insult"  # a laugh at anything graver may only be nervous

# The log-odds of hurt above which an answer counts, and the most that it counts for.
MAYBE_HURT, MOST_HURT = -2.0, 1.0

MOST_ADDRESSED = 3  # a message to more members than this is an announcement
MOST_NEARBY = 12
MOST_REMARKS = 24  # to one member
MOST_TALKS = 1_000
MOST_PAIRS = 10_000

_time_of_line, _time_of_request = attrgetter("message_id"), attrgetter("incident.message_id")

Pair = tuple[int, int]


class Answer(NamedTuple):
    """What the member whom a case's message addressed said next."""

    message_id: int  # of the case's message
    line: Line
    laughed: bool  # and nothing known here keeps that from making it banter


class _Request(NamedTuple):
    """A standing request to stop, and the messages since, without their text."""

    incident: Incident
    since: list[Line]


class Conversations:
    """One server's."""

    def __init__(self, recent: Recent) -> None:
        self.events: list[Answer | Incident] = []  # for the caller to take and store
        # Whom each member is talking with, and the channel and message that last linked the two.
        self.partners = Cache[int, tuple[int, int, int]](MOST_PAIRS, TALK_TIME, itemgetter(2))
        # By the member addressed.
        self.talks = Cache[int, Talk](MOST_TALKS, TALK_TIME, lambda talk: talk.remarks[-1].post.id)
        self._recent = recent
        # By who asked, and whom.
        self._requests = Cache[Pair, _Request](MOST_PAIRS, REQUEST_TIME, _time_of_request)
        # By sender, recipient and sign.
        self._signs = Cache[tuple[int, int, str], Line](MOST_PAIRS, SIGNS_TIME, _time_of_line)
        self._unkind_since = Cache[int, int](MOST_PAIRS, TALK_TIME, int)  # their first such message

    def scan(self, post: Post, judgement: Judgement, judge: Judge, rules: Rules) -> list[Hit]:
        """The messages that this post makes part of a pattern.

        A post need not be scanned unless it is flagged, addresses someone, or is by a partner.
        """
        if len(post.addressed) > MOST_ADDRESSED or post.traits & Trait.FORWARDED:
            return []
        words = own_words(judgement.text)  # a laugh or a "stop" that they quote is not theirs
        own = judgement.result if words == judgement.text else judge.classifier.classify(words)
        topics, author, hits = own.topics, post.author_id, list[Hit]()
        remark, targets = Remark.of(post, judgement, topics), self._targets(post, judgement)
        if remark.unkindness > 0 and (judgement.flagged or post.addressed) and not remark.objects:
            self._unkind_since.keep(author, self._unkind_since.get(author, post.id))
        if talk := self._talk(author, post.id):
            laughs = "laughter" in topics and topics.isdisjoint(("objection", "distress"))
            self._answer(talk, post, laughs=laughs and _allows_banter(rules))
            hurt = MOST_HURT if remark.objects else own.log_odds_of("hurt")
            if hurt > MAYBE_HURT and rules.patterns and not laughs:
                talk.hurt = max(talk.hurt, min(hurt, MOST_HURT))
                hits += self._protest(talk, remark, judge, rules)
        for target in targets:
            hits += self._address(msgspec.structs.replace(remark), target, rules)
            if rules.patterns and (signs := topics & WARNING_SIGNS):
                hits += self._grooming(post, target, signs)
        return hits

    def take_events(self) -> list[Answer | Incident]:
        events, self.events = self.events, []
        return events

    def answers_to(self, post: Post) -> list[Line]:
        """For a message that gets its case late, as when it is reported."""
        talks = filter(None, map(self.talks.get, post.addressed))
        return [r.answer for t in talks for r in t.remarks if r.answer and r.post.id == post.id]

    def restore(self, incident: Incident) -> None:
        self._requests.keep((incident.asker_id, incident.asked_id), _Request(incident, []))

    def forget_member(self, member_id: int) -> None:
        tables: list[dict[Any, Any]] = [self._requests, self._signs]
        for table in tables:
            for key in [key for key in table if member_id in key]:
                del table[key]
        self.talks.pop(member_id, None)

    def forget_old(self, present_id: int) -> None:
        for member_id in list(self.talks):
            self._talk(member_id, present_id)
        for cache in (self.partners, self._unkind_since, self._requests, self._signs):
            cache.forget_old(present_id)

    def _targets(self, post: Post, judgement: Judgement) -> Iterable[int]:
        """People seldom name each other twice, so a post that names nobody is for their partner.

        An insult by a member who has none is taken to be for whoever spoke before it.
        """
        for target in post.addressed:
            self.partners.keep(post.author_id, (target, post.channel_id, post.id))
            self.partners.keep(target, (post.author_id, post.channel_id, post.id))
        if post.addressed:
            return post.addressed
        partner, channel_id, _ = self.partners.get(post.author_id, (0, None, 0))
        if channel_id == post.channel_id:
            return [partner]
        return [each.author_id for each in islice(self._nearby(post), int(judgement.flagged))]

    def _nearby(self, post: Post) -> Iterator[Post]:
        """What others have just said in its channel, the newest first."""
        for other in self._recent.before(post):
            if other.channel_id == post.channel_id and other.author_id != post.author_id:
                yield other

    def _talk(self, member_id: int, present_id: int) -> Talk | None:
        """What was lately said to a member, less what has grown old."""
        talk, oldest = self.talks.get(member_id), present_id - TALK_TIME
        if talk is None or talk.remarks[0].post.id >= oldest:
            return talk
        talk.remarks = [remark for remark in talk.remarks if remark.post.id >= oldest]
        if not talk.remarks:
            del self.talks[member_id]
            return None
        if talk.protest and talk.protest.message_id < talk.remarks[0].post.id:
            talk.protest, talk.hurt = None, -inf
        if not any(remark.in_pattern for remark in talk.remarks):
            talk.pile_on = None
        return talk

    def _address(self, remark: Remark, target: int, rules: Rules) -> list[Hit]:
        post = remark.post
        talk = self._talk(target, post.id) or Talk()
        talk.remarks = [*talk.remarks[1 - MOST_REMARKS :], remark]
        self.talks.keep(target, talk)
        if remark.judgement.flagged and _allows_banter(rules):
            self._excuse_if_playing(post.author_id, target)
        if not rules.patterns:
            return []
        request = self._note_request(talk, remark, target) if post.addressed else None
        adds_to_it = remark.carried_on or remark.unkindness + talk.weight > 0
        if adds_to_it and (hits := self._pile_on(talk, target)):
            return hits
        return _hounding(talk, request) if request else []

    def _answer(self, talk: Talk, post: Post, *, laughs: bool) -> None:
        """A post answers those whom it names, or else what is new and whoever spoke just before."""
        answered = post.addressed or [each.author_id for each in islice(self._nearby(post), laughs)]
        for remark in talk.remarks:
            speaker, nearby = remark.post.author_id, remark.post.channel_id == post.channel_id
            is_next = nearby and not remark.passed and not post.addressed
            remark.passed |= nearby
            if (is_next or speaker in answered) and self._was_for(remark, post.author_id):
                excuses = laughs and self._may_excuse(talk, remark, post.author_id)
                if remark.answer is None or (excuses and not remark.excused):
                    self._note_answer(remark, _line("answer", post), excuses=excuses)
                if excuses:
                    self._excuse_if_playing(speaker, post.author_id)

    def _note_answer(self, remark: Remark, line: Line, *, excuses: bool) -> None:
        remark.answer, remark.excused = line, excuses
        if excuses:
            self._unkind_since.pop(remark.post.author_id, None)
        if remark.judgement.flagged or remark.in_pattern:
            self.events.append(Answer(remark.post.id, line, excuses))

    def _was_for(self, remark: Remark, member_id: int) -> bool:
        """A guess holds only once one of the two has named the other."""
        post = remark.post
        return bool(post.addressed) or self.partners.get(member_id, (0,))[0] == post.author_id

    def _may_excuse(self, talk: Talk, remark: Remark, target: int) -> bool:
        """A laugh counts only from the one member whom the speaker was plainly talking with."""
        post, judgement = remark.post, remark.judgement
        return (
            len(post.addressed) <= 1
            and self._was_for(remark, target)
            and not (talk.has_objection or (target, post.author_id) in self._requests)
            and (not judgement.flagged or judgement.kind == BANTER_KIND)
            and judgement.reason != "phrase"
            and not remark.is_about_others
        )

    def _excuse_if_playing(self, one: int, other: int) -> None:
        """Once whoever was insulted first has laughed and joined in, both sides are banter."""
        insults = [
            (remark, target)
            for speaker, target in ((one, other), (other, one))
            for remark in self.talks.get(target, Talk()).by(speaker)
            if remark.judgement.flagged
        ]
        if len({target for _, target in insults}) < 2:
            return
        first, teased = min(insults, key=lambda each: each[0].post.id)
        talk = self.talks[teased]
        laughs = [r.answer for r in talk.by(first.post.author_id) if r.excused and r.answer]
        for remark, target in insults if laughs and not talk.protest else ():
            if not remark.excused and self._may_excuse(self.talks[target], remark, target):
                self._note_answer(remark, laughs[-1], excuses=True)

    def _protest(self, talk: Talk, answer: Remark, judge: Judge, rules: Rules) -> list[Hit]:
        """A member is hurt, or objects. What was said around them may have been about them."""
        post = answer.post
        if answer.objects or not talk.has_objection:
            talk.protest = _line("request" if answer.objects else "answer", post)
        for remark in talk.remarks:
            if answer.objects and remark.excused:  # it was no banter after all
                self._note_answer(remark, _line("request", post), excuses=False)
        attacks = self._attacks(talk)
        if answer.objects and not post.addressed:
            # It is meant for the unkind, or else for the last to speak.
            last = [r for r in talk.remarks[-1:] if r.answer and r.answer.message_id == post.id]
            for remark in attacks or last:
                if remark.post.addressed:
                    self._ask_to_stop(post, remark.post.author_id)
        if not any(remark.post.addressed for remark in attacks):
            return []
        self._add_nearby(talk, post, judge, rules)
        return self._pile_on(talk, post.author_id)

    def _add_nearby(self, talk: Talk, post: Post, judge: Judge, rules: Rules) -> None:
        """What names nobody, and was said since the member first spoke or was spoken to."""
        known = {remark.post.id for remark in talk.remarks}
        own = (each.id for each in self._recent.before(post) if each.author_id == post.author_id)
        since = min([*known, *own])
        for other in islice(self._nearby(post), MOST_NEARBY):
            if other.id > since and other.id not in known and not other.addressed:
                judgement = rules.judge_post(judge, other)
                talk.remarks.append(Remark.of(other, judgement, judgement.result.topics))
                talk.remarks[-1].passed = True
        talk.remarks.sort(key=lambda remark: remark.post.id)
        del talk.remarks[:-MOST_REMARKS]

    def _ask_to_stop(self, post: Post, asked_id: int) -> None:
        """The first request stands."""
        if (post.author_id, asked_id) not in self._requests and not self._began(post.author_id):
            incident = Incident(post.author_id, asked_id, post.channel_id, post.id)
            self.restore(incident)
            self.events.append(incident)

    def _began(self, member_id: int) -> bool:
        """Whether a member was unkind first. Then others are answering, not picking on them."""
        if (since := self._unkind_since.get(member_id)) is None:
            return False
        attacks = self._attacks(self.talks.get(member_id, Talk()))
        return not any(remark.post.id < since and remark.post.addressed for remark in attacks)

    def _note_request(self, talk: Talk, remark: Remark, target: int) -> _Request | None:
        """Make or withdraw the author's request to stop. Returns the target's, if it is ignored."""
        post = remark.post
        if remark.objects:
            self._ask_to_stop(post, target)
            return None
        # Starting to talk to someone again takes a request back. Answering them does not.
        own = self._requests.get((post.author_id, target))
        if own and not (own.since and post.id - own.since[-1].message_id < TALK_TIME):
            del self._requests[post.author_id, target]
            self.events.append(own.incident._replace(withdrawn=True))
        request = self._requests.get((target, post.author_id))
        if request is None:
            return None
        if remark.unkindness <= 0 and post.id - request.incident.message_id < APOLOGY_TIME:
            return None
        request.since[:] = [*request.since[1 - MOST_REMARKS :], _reference(post)]
        # One message is never enough: it may be an angry answer to a request out of the blue.
        was_unkind = any(each.unkindness > 0 for each in talk.by(post.author_id)[:-1])
        # Nor is any number, if the target keeps talking to them: the request may be bait.
        said = (each.post for each in self.talks.get(post.author_id, Talk()).by(target))
        goaded = any(each.addressed and each.id != request.incident.message_id for each in said)
        remark.carried_on = (was_unkind or len(request.since) > 1) and not goaded
        return request

    def _attacks(self, talk: Talk) -> list[Remark]:
        """The unkind remarks, less those of members who asked another of their authors to stop."""
        unkind = [
            remark
            for remark in talk.remarks
            if (remark.carried_on or remark.unkindness + talk.weight > 0) and not remark.excused
        ]
        talks = filter(None, map(self.talks.get, {remark.post.author_id for remark in unkind}))
        defenders = {r.post.author_id for each in (talk, *talks) for r in each.remarks if r.objects}
        return [remark for remark in unkind if remark.post.author_id not in defenders]

    def _pile_on(self, talk: Talk, target: int) -> list[Hit]:
        """A mild line that names nobody counts, and is shown, but its author is not accused."""
        attacks = self._attacks(talk)
        aimed = (remark for remark in attacks if not remark.is_about_others)
        accused = [remark for remark in aimed if remark.post.addressed or remark.unkindness > 0]
        if not talk.pile_on:
            named = any(remark.post.addressed for remark in accused)
            if not (named and talk.is_pile_on(attacks)) or self._began(target):
                return []
            talk.pile_on = hash((target, accused[0].post.id))
        said = [talk.protest, *(_line("earlier", remark.post) for remark in attacks)]
        return _hits(accused, "pile-on", talk.pile_on, target, [line for line in said if line])

    def _grooming(self, post: Post, target: int, signs: set[str]) -> list[Hit]:
        pair = post.author_id, target
        for sign in signs:
            self._signs.keep((*pair, sign), _reference(post))
        seen = sorted(line for sign in WARNING_SIGNS if (line := self._signs.get((*pair, sign))))
        messages = {line.message_id: line for line in seen}
        if len(seen) < GROOMING_SIGNS or len(messages) == 1:
            return []
        remarks = [remark for remark in self.talks[target].remarks if remark.post.id in messages]
        return _hits(remarks, "grooming", hash(pair), target, [*messages.values()])


def _hounding(talk: Talk, request: _Request) -> list[Hit]:
    """Abuse both before and after the request is enough at once."""
    latest = talk.remarks[-1]
    abusive_again = latest.carried_on and latest.judgement.flagged
    if len(request.since) < HOUNDING_MESSAGES and not abusive_again:
        return []
    target, speaker, channel_id, message_id, _ = request.incident
    at_hand = talk.protest if talk.protest and talk.protest.message_id == message_id else None
    lines = [at_hand or Line("request", target, channel_id, message_id, "")]
    lines += request.since if len(request.since) == HOUNDING_MESSAGES else []
    counted = {line.message_id for line in request.since}
    remarks = [remark for remark in talk.remarks if remark.post.id in counted]
    return _hits(remarks, "hounding", hash((speaker, message_id)), target, lines)


def _hits(
    remarks: list[Remark], reason: str, group: int, target: int, exchange: list[Line]
) -> list[Hit]:
    """For those of a pattern's messages that are not yet in one."""
    hits, own = [], {remark.post.id for remark in remarks}
    exchange = [line for line in dict.fromkeys(exchange) if line.message_id not in own]
    for remark in (each for each in remarks if not each.in_pattern):
        remark.in_pattern = True
        traits = Trait.AFTER_OBJECTION if remark.carried_on else 0
        hit = Hit.of(remark.post, remark.judgement, traits)
        hits.append(hit._replace(reason=reason, crowd=group, target_id=target, exchange=exchange))
    return hits


def _allows_banter(rules: Rules) -> bool:
    return rules.patterns and rules.threshold > THRESHOLDS["strict"]


def _line(role: Role, post: Post) -> Line:
    return Line(role, post.author_id, post.channel_id, post.id, post.text)


def _reference(post: Post) -> Line:
    """For what is remembered longer than text may be."""
    return _line("earlier", post)._replace(text="")
