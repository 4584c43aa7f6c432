"""Who is ticked before a mass action: only those with a sign of raiding besides their score."""

import pytest

from bayeliff.review import roster
from bayeliff.state.app import DAY
from bayeliff.store.cases import Case, Trait

NOW = roster.DISCORD_EPOCH + 1000 * DAY
SCRIPT = "all of you should leave this server"
NEW = {"joined_at": NOW - 60}


def case(author, text, *, made_days_ago=900, **fields):
    account = (int((NOW - roster.DISCORD_EPOCH - made_days_ago * DAY) * 1000) << 22) + author
    plain = Case(1, 2, author, account, str(author), NOW, text, key=text, score=0.999, id=author)
    return plain._replace(**{"joined_at": NOW - 30 * DAY} | fields)


def several(count, text, **fields):
    return [case(author, text, **fields) for author in range(1, count + 1)]


RAID = [case(n, f"text {n}", kind="insult", **NEW) for n in (1, 2, 3, 4)]
SWEARS = {"kind": "insult", "joined_at": NOW - 5 * 3600}
AT_RAIDER = SWEARS | NEW | {"reply_author_id": RAID[0].author_id}

CASES = {
    "here before the raid, and swears": ([*RAID, case(9, "b", **SWEARS)], [1, 2, 3, 4]),
    "swears at old accounts' script": ([*several(3, SCRIPT), case(9, "b", **SWEARS)], [1, 2, 3]),
    "here before the raid, with slurs": (
        [*RAID, case(9, "b", **SWEARS | {"kind": "hate"})],
        [1, 2, 3, 4, 9],
    ),
    "a raid that trickled in": (
        [*RAID, *(case(n, f"text {n}", **SWEARS) for n in (7, 8, 9))],
        [1, 2, 3, 4, 7, 8, 9],
    ),
    "replies to a raider": ([*RAID, case(9, "b", **AT_RAIDER)], [1, 2, 3, 4]),
    "calls them raiders": ([*RAID, case(9, "go away Raiders", **SWEARS | NEW)], [1, 2, 3, 4]),
    "mentions a raider": (
        [*RAID, case(9, f"<@{RAID[0].author_id}> b", **SWEARS | NEW)],
        [1, 2, 3, 4],
    ),
    "replies to a raider, at a member": ([*RAID, case(9, "<@5> b", **AT_RAIDER)], [1, 2, 3, 4, 9]),
    "replies to a raider with the script": (
        [*several(4, SCRIPT, **NEW), case(9, SCRIPT, **AT_RAIDER)],
        [1, 2, 3, 4, 9],
    ),
    "a score alone": ([case(1, "a"), case(2, "b")], []),
    "just joined, whatever the score": ([case(1, "a", score=0.5, **NEW), case(2, "b")], [1]),
    "a new account": ([case(1, "a", made_days_ago=3, joined_at=NOW - 2 * DAY), case(2, "b")], [1]),
    "join unknown": ([case(1, "a", joined_at=None)], []),
    "one script": ([*several(3, SCRIPT), case(9, "b")], [1, 2, 3]),
    "two is no raid": (several(2, SCRIPT), []),
    "members swear back alike": (several(3, "fuck off"), []),
    "one word from many": (several(10, "slur"), list(range(1, 11))),
    "one link": (several(3, "link", crowd=5), [1, 2, 3]),
    "their own words about the link": (
        [*several(3, "link", crowd=5), case(9, "ban this guy link", crowd=5)],
        [1, 2, 3],
    ),
    "members pass a warning on": (several(4, SCRIPT, crowd=5, traits=Trait.RETOLD), []),
    "a scam that poses as a warning": (
        several(3, SCRIPT, crowd=5, traits=Trait.RETOLD, **NEW),
        [1, 2, 3],
    ),
    "members share good news": (several(30, SCRIPT, crowd=5, reason="crowd"), []),
    "a mild crowd, confirmed": (
        several(3, SCRIPT, crowd=5, reason="crowd", verdict="abusive"),
        [1, 2, 3],
    ),
    "members answer newcomers alike": (
        [*several(4, SCRIPT), *(case(n, f"text {n}", **NEW) for n in (7, 8, 9))],
        [7, 8, 9],
    ),
    "an old account sends the newcomers' script": (
        [*several(3, SCRIPT, **NEW), case(9, SCRIPT)],
        [1, 2, 3, 9],
    ),
    "a warning about the link": (
        [*several(3, "link", crowd=5), case(9, "he said link", crowd=5, traits=Trait.RETOLD)],
        [1, 2, 3],
    ),
    "quoting the script": (
        [*several(3, SCRIPT), case(9, SCRIPT, traits=Trait.QUOTED, **NEW)],
        [1, 2, 3],
    ),
    "a script in quotes": (several(3, SCRIPT, traits=Trait.QUOTED), [1, 2, 3]),
    "a script in the first person": (several(3, SCRIPT, traits=Trait.ABOUT_SELF), [1, 2, 3]),
    "a new member calls for help": ([case(1, "a", traits=Trait.RETOLD, **NEW)], []),
    "a new member despairs": ([case(1, "a", traits=Trait.ABOUT_SELF, **NEW)], []),
    "quoted, but also wrote": (
        [case(1, "a", traits=Trait.QUOTED, **NEW), case(1, "b", id=2, **NEW)],
        [1],
    ),
    "staff": ([*several(3, SCRIPT), case(9, SCRIPT, traits=Trait.STAFF)], [1, 2, 3]),
}


@pytest.mark.parametrize(("found", "expected"), CASES.values(), ids=CASES)
def test_who_is_preselected(found, expected):
    ticked = [each for each in roster.suspects(found) if each.preselected]
    assert sorted(int(each.cases[0].author_name) for each in ticked) == expected
