import pytest

from bayeliff.errors import BayeliffError
from bayeliff.files.phrases import PhraseList
from bayeliff.store import members
from bayeliff.store import phrases as store
from bayeliff.store.labels import Selection
from bayeliff.teaching.phrases import MOST_PHRASES, edit, import_phrases, listed, split_list

ROGUE, COLLEAGUE, ADMIN = 7, 8, 9


@pytest.mark.parametrize(
    ("typed", "texts"),
    [
        ("snorf, glorp face,, snorf", ["snorf", "glorp face"]),
        ('"go away, loser", snorf', ["go away, loser", "snorf"]),
        ("win 1,000 coins,88,14", ["win 1,000 coins", "88", "14"]),
        ("傻瓜，笨蛋", ["傻瓜", "笨蛋"]),
        ("stored, whole", ["stored, whole"]),
    ],
)
def test_a_list_is_split_at_its_commas(typed, texts):
    assert split_list(typed, {"stored, whole": True}) == texts


async def test_a_phrase_has_one_rule_however_it_is_spelt(app, server):
    await edit(app, server, "Purple turnip", False)
    await edit(app, server, "purple turnip!", True)
    assert await listed(app, server) == {"Purple turnip": True}
    assert server.judge.judge("a purple turnip", 0.5).reason == "phrase"
    await edit(app, server, "PURPLE TURNIP", None)
    assert not server.judge.judge("a purple turnip", 0.5).flagged


async def test_phrases_that_match_differently_are_kept_apart(app, server):
    await edit(app, server, "18, 18+, cono, coño, snorf, snorf*", True)
    assert len(await listed(app, server)) == 6


@pytest.mark.parametrize(
    ("typed", "flag", "cause"),
    [
        ("snorf, *", True, "nothing to look for"),
        ("snorf, " + "x" * 101, True, "longer than 100"),
        (" , ", True, "Give a phrase"),
        ("kept, absent", None, "'absent' is not on either list"),
    ],
)
async def test_a_bad_list_changes_nothing(app, server, typed, flag, cause):
    await edit(app, server, "kept", True)
    with pytest.raises(BayeliffError, match=cause):
        await edit(app, server, typed, flag)
    assert await listed(app, server) == {"kept": True}


async def test_an_import_reports_what_it_did_and_is_rolled_back_whole(app, server):
    await edit(app, server, "old, moved", False)
    found = PhraseList(["snorf*", "SNORF*", "moved", "**"], ["old", "snorf*"], ["A regex."])
    preview = await import_phrases(app, server, found, name="a.txt", dry_run=True)
    assert preview.lines()[0] == "Would store 2 phrases: 2 always-flag and 0 never-flag."
    assert await listed(app, server) == {"old": False, "moved": False}
    report = await import_phrases(app, server, found, name="a.txt")
    assert report.counts() == {"always": 2, "never": 0, "changed": 1}
    assert (report.unchanged, len(report.skipped)) == (1, 3)
    assert server.judge.judge("snorfling", 0.5).reason == "phrase"
    async with app.change(server) as tx:
        assert await store.roll_back(tx, 1, Selection(import_id=report.import_id), ADMIN, 0) == 2
    assert await listed(app, server) == {"old": False, "moved": False}
    assert not server.judge.judge("snorfling", 0.5).matches


async def test_a_full_list_works_and_takes_no_more(app, server):
    found = PhraseList([f"site{number}.example" for number in range(MOST_PHRASES)])
    await import_phrases(app, server, found, name="sites.txt")
    assert server.judge.judge("at site5999.example", 0.5).phrase == "site5999.example"
    with pytest.raises(BayeliffError, match="limit is 6,000"):
        await edit(app, server, "one more", True)


async def test_a_rollback_reverses_one_moderator_even_once_erased(app, server):
    other = await app.configure(5, review_channel_id=6)
    await edit(app, other, "added", False, ROGUE)
    await edit(app, server, "removed, flipped", True, COLLEAGUE)
    await edit(app, server, "removed", None, ROGUE)
    await edit(app, server, "FLIPPED, added, mended", False, ROGUE)
    await edit(app, server, "mended", True, COLLEAGUE)
    theirs = Selection(moderator_id=ROGUE)
    async with app.change(server) as tx:
        await members.forget_moderator(tx, server.id, ROGUE)
        assert await store.count_changes(tx, server.id, theirs) == 4
        assert await store.roll_back(tx, server.id, theirs, ADMIN, app.now()) == 4
        assert await store.count_changes(tx, server.id, theirs) == 0
    assert await listed(app, server) == {"removed": True, "flipped": True, "mended": True}
    assert await listed(app, other) == {"added": False}
    log = await app.db.reader.all("SELECT withdrawn_by FROM phrase_log WHERE moderator_id < 0")
    assert log == [(ADMIN,)] * 4
