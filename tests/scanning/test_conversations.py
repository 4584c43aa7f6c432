"""Scenes, through the real scanner and starter. All of their lines are model-written.

A line reads "author>target: text", and "+90" lets that many minutes pass.
"""

import pytest
from msgspec.structs import replace

from bayeliff import Classifier
from bayeliff.scanning import conversations
from bayeliff.scanning.conversations import MINUTE, Answer
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.post import SECOND, Post
from bayeliff.scanning.rules import Rules
from bayeliff.scanning.scanner import Scanner
from bayeliff.settings import THRESHOLDS, Settings
from bayeliff.store.cases import PATTERNS, Trait

RULES = Rules.of(Settings())
INSULT = "you are a worthless idiot"

GOSSIP = "she is a worthless idiot"
THREAT = "i am going to find you and kill you"


class Scene:
    def __init__(self, script, rules=RULES):
        self.scanner, self.hits, self.texts, self.names = Scanner(), [], {}, {}
        judge, now = Judge(Classifier.starter()), 10**9 * SECOND
        for line in (line.strip() for line in script.strip().splitlines()):
            if line.startswith("+"):
                self.scanner.forget_old(now := now + int(line) * MINUTE)
                continue
            names, text = line.split(": ", 1)
            author, *targets = map(self._id, names.split(">"))
            now += 20 * SECOND
            self.texts[now] = text
            post = Post(now, (1, None), 1, author, "", text, addressed=tuple(targets))
            self.hits += self.scanner.scan(post, judge, rules)

    def _id(self, name):
        self.names[hash(name)] = name
        return hash(name)

    @property
    def patterns(self):
        """Each card's reason and target, with those whom it accuses."""
        cards = {}
        for hit in (hit for hit in self.hits if hit.reason in PATTERNS):
            card = hit.reason, self.names[hit.target_id]
            cards.setdefault(card, set()).add(self.names[hit.post.author_id])
        return cards

    @property
    def carried_on(self):
        return {self.names[h.post.author_id] for h in self.hits if h.traits & Trait.AFTER_OBJECTION}

    @property
    def left_open(self):
        answers = [each for each in self.scanner.conversations.events if isinstance(each, Answer)]
        excused = {each.message_id for each in answers if each.laughed}
        flagged = (hit.post.id for hit in self.hits if hit.judgement.flagged)
        return [self.texts[each] for each in dict.fromkeys(flagged) if each not in excused]


PILE_ON = """
    kim: here is the song I recorded
    ann>kim: nobody wants to hear that
    bob>kim: my dog could sing better lol
    kim: guys please stop
"""
HOUNDING = """
    rex>kim: want to play tonight
    kim>rex: please stop messaging me
    +300
    rex>kim: hey are you around
    +900
    rex>kim: I saw you were online
"""
GROOMING = """
    max>kid: cool build! how old are you btw
    +60
    max>kid: I could get you some robux if you like
    +60
    max>kid: just don't tell your parents about me
"""


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (PILE_ON, {("pile-on", "kim"): {"ann", "bob"}}),
        (
            """ann>kim: aww are you gonna cry
            bob>kim: nobody likes you
            cal>kim: imagine being this bad""",
            {("pile-on", "kim"): {"ann", "bob", "cal"}},
        ),
        (
            """ann>kim: niemand hat dich gefragt
            bob>kim: du bist so peinlich, heul doch
            kim: lasst mich bitte in ruhe""",
            {("pile-on", "kim"): {"ann", "bob"}},
        ),
        (HOUNDING, {("hounding", "kim"): {"rex"}}),
        (
            """kim>rex: déjame en paz por favor
            +30
            rex>kim: hola, qué haces
            +30
            rex>kim: sé que estás ahí""",
            {("hounding", "kim"): {"rex"}},
        ),
        (
            HOUNDING.replace("+900", "kim>rex: what do you want\n+900"),
            {("hounding", "kim"): {"rex"}},
        ),
        (GROOMING, {("grooming", "kid"): {"max"}}),
    ],
)
def test_a_pattern_names_its_target_and_only_those_who_took_part(script, expected):
    assert Scene(script).patterns == expected


@pytest.mark.parametrize(
    "script",
    [
        # Congratulations, and criticism that is meant to help.
        "ann>kim: congrats!\nbob>kim: well deserved\ncal>kim: so proud of you\nkim: thanks all",
        """ann>kim: the hands look a bit off
        bob>kim: I think the sky needs more contrast
        cal>kim: maybe redo the shading""",
        # An apology.
        "kim>rex: please stop pinging me\nrex>kim: oh sorry\nrex>kim: won't happen again",
        # They made it up.
        HOUNDING.replace("+300", "kim>rex: sorry, bad day. want to play?"),
        # The request is over a week old.
        HOUNDING.replace("+300", "+11000"),
        # Members answer a troll, who cannot pose as their victim.
        f"""rex: {INSULT}
        ann>rex: shut up you moron
        bob>rex: nobody wants you here
        rex: leave me alone
        cal>rex: just leave already
        ann>rex: you are a pathetic loser
        ann>rex: get lost, idiot""",
        # One warning sign, however often; and several, too far apart.
        "max>kid: how old are you\nmax>kid: so what's your age\nmax>kid: are you still in school",
        GROOMING.replace("+60", "+1000"),
    ],
)
def test_ordinary_talk_is_no_pattern_and_no_second_sign(script):
    scene = Scene(script)
    assert (scene.patterns, scene.carried_on) == ({}, set())


def test_what_was_said_before_the_target_spoke_is_no_part_of_a_pile_on():
    assert Scene(f"dev: {INSULT}" + PILE_ON).patterns == {("pile-on", "kim"): {"ann", "bob"}}


def test_those_who_comfort_or_defend_the_target_are_not_accused():
    scene = Scene(
        PILE_ON
        + """dee>ann: leave her alone
        dee>kim: ignore them, they are pathetic idiots
        fay>kim: they are all fucking idiots
        eve>kim: I liked it a lot
        ann>kim: aww are you gonna cry
        ann>kim: aww poor baby is crying"""
    )
    assert scene.patterns == {("pile-on", "kim"): {"ann", "bob"}}
    assert scene.carried_on == {"ann"}
    assert len({hit.crowd for hit in scene.hits if hit.reason}) == 1


@pytest.mark.parametrize(
    "script",
    [
        f"rex>kim: leave me alone\nkim>rex: {INSULT}",
        f"""rex>kim: leave me alone
        rex>kim: your sister told me all about it
        kim>rex: {INSULT}
        kim>rex: shut up you stupid moron""",
        f"""rex>kim: is that really your face
        kim>rex: {INSULT}
        rex>kim: stop, leave me alone
        kim>rex: shut up you stupid moron""",
    ],
)
def test_a_request_to_stop_cannot_be_used_as_bait(script):
    assert not Scene(script).carried_on


@pytest.mark.parametrize(("marks", "asked"), [("", True), ('"', False)])
def test_a_quoted_request_to_stop_asks_nothing_of_its_reader(marks, asked):
    script = f"""kim>rex: so i said {marks}stop, leave me alone{marks}
        rex>kim: {INSULT}
        rex>kim: shut up you stupid moron"""
    assert bool(Scene(script).carried_on) == asked


def test_hounding_shows_the_request_and_keeps_no_old_text():
    (hit,) = Scene(HOUNDING).hits
    assert [(line.role, line.text) for line in hit.exchange] == [("request", ""), ("earlier", "")]
    assert hit.traits & Trait.AFTER_OBJECTION


@pytest.mark.parametrize(
    ("script", "left_open"),
    [
        (f"ann>kim: {INSULT}\nkim: LMAOOO ok fair", []),
        (f"ann>kim: {INSULT}\nkim>ann: jajaja es verdad", []),
        (f"ann>kim: {INSULT}\nkim>ann: hahaha shut up you stupid moron\nann>kim: {INSULT}", []),
        (f"ann>kim: {INSULT} 😂", [f"{INSULT} 😂"]),
        (f"ann>kim: {INSULT}\nbob>ann: hahaha", [INSULT]),
        (f"ann>kim: {INSULT}\nkim>bob: hahaha nice one", [INSULT]),
        (f"ann>kim: {INSULT}\nkim: what\nbob: look at this cat\nkim: lol", [INSULT]),
        (f"ann>kim>bob: {INSULT}\nbob: hahaha", [INSULT]),
        (f"ann>kim: {INSULT}\n+20\nkim: hahaha", [INSULT]),
        (f"kim>ann: stop pinging me\nann>kim: {INSULT}\nkim: lol", [INSULT]),
        (f"ann>kim: {INSULT}\nkim: hahaha\nann>kim: {INSULT}", [INSULT]),
        (f"ann>kim: {INSULT}\nkim>ann: lol yeah i want to kill myself", [INSULT]),
        (f'ann>kim: {INSULT}\nkim>ann: why did you write "hahaha" under it', [INSULT]),
        (f"ann>bob: {GOSSIP}\nbob>ann: hahaha so true", [GOSSIP]),
        (f"ann>kim: {THREAT}\nkim>ann: lol ok", [THREAT]),
        ("ann>kim: you filthy faggot\nkim: hahaha", ["you filthy faggot"]),
    ],
)
def test_only_the_targets_own_laughter_excuses_an_insult(script, left_open):
    assert Scene(script).left_open == left_open


@pytest.mark.parametrize("change", [{"threshold": THRESHOLDS["strict"]}, {"patterns": False}])
def test_some_channels_allow_no_banter(change):
    scene = Scene(f"ann>kim: {INSULT}\nkim: hahaha", replace(RULES, **change))
    assert scene.left_open == [INSULT]


@pytest.mark.parametrize("script", [PILE_ON, HOUNDING, GROOMING])
def test_patterns_can_be_switched_off(script):
    scene = Scene(script, replace(RULES, patterns=False))
    assert not scene.patterns
    assert not scene.scanner.conversations.events


def test_memory_is_bounded_and_then_emptied():
    many = 3 * conversations.MOST_TALKS
    script = "\n".join(f"a{n}>b{n}: hello there" for n in range(many))
    assert len(Scene(script).scanner.conversations.talks) == conversations.MOST_TALKS
    assert not Scene("ann>kim: hello there\n+15").scanner.conversations.talks
