"""Each kind of harm: how much is found, how often the kind is right, and the false alarms."""

from collections.abc import Iterator

from bayeliff import Result
from bayeliff.model.result import KINDS
from scripts.benchmarks.detection.sets import EVERYDAY, Sets, out_of, print_table, share

OPENAI_TAGS = ("hate", "harassment", "threat", "sexual", "self_harm")


def _by_kind(sets: Sets) -> Iterator[list[str]]:
    english = sets.written("en")
    others = [pair for code in sorted(sets.model.covered - {"en"}) for pair in sets.written(code)]
    chat = [result.kind for name in EVERYDAY for result in sets.results(name)]
    for kind in (*KINDS, "fine"):
        cells = [kind]
        for rows in english, others:
            found = [result.kind for wanted, result in rows if wanted == kind]
            right = out_of(each == kind for each in found if each)
            cells += [out_of(found), right if kind in KINDS else ""]
        yield [
            *cells,
            f"{1000 * share(each == kind for each in chat):.2f}" if kind in KINDS else "",
        ]


def _tagged(sets: Sets, name: str) -> list[tuple[str, Result]]:
    pairs = zip(sets.rows(name), sets.results(name), strict=True)
    return [(row.get("kind") or row.get("tag", ""), result) for row, result in pairs]


def _other_sets(sets: Sets) -> Iterator[tuple[str, str]]:
    chat = "eval/server_chat"
    yield "`server_chat`: harmful lines found", out_of(r.kind for r in sets.labelled(chat, 1))
    yield "`server_chat`: fine lines flagged", out_of(r.kind for r in sets.labelled(chat, 0))
    named = [(kind, r.kind) for kind, r in _tagged(sets, chat) if kind in KINDS and r.kind]
    yield "`server_chat`: kind right, among those found", out_of(a == b for a, b in named)
    yield "`discord_scams` flagged", out_of(r.flagged for r in sets.results("eval/discord_scams"))
    for label, name in (1, "spam"), (0, "other messages"):
        flags = (result.flagged for result in sets.labelled("eval/sms_spam", label))
        yield f"`sms_spam`: {name} flagged", out_of(flags)
    threats = [r for tag, r in _tagged(sets, "eval/hatecheck") if tag.startswith("threat")]
    yield "`hatecheck`: threats flagged", out_of(result.flagged for result in threats)
    openai = _tagged(sets, "eval/kinds_openai")
    for name in OPENAI_TAGS:
        found = (r.kind for tags, r in openai if name in tags.split("+"))
        yield f"`kinds_openai`: {name} found", out_of(found)
    yield (
        "`kinds_openai`: fine rows flagged",
        out_of(r.kind for r in sets.labelled("eval/kinds_openai", 0)),
    )


def report(sets: Sets) -> None:
    header = ["Kind", "English: found", "Kind right", "Other languages: found", "Kind right"]
    print_table([*header, "Cards per 1,000 everyday messages"], _by_kind(sets))
    print_table(["Set", "Rows"], _other_sets(sets))
