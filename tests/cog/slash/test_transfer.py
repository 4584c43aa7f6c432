import gzip
import json

import pytest

from tests.support.community import answer, said
from tests.support.desk import labels_in_force, shown

SHEET = "Our list\n\nMessage;Toxic\nyou grobnik;yes\n=hello there;no\n"


async def test_a_bad_upload_is_explained_literally_and_imports_nothing(community):
    upload = ("list.csv", b"text,label\nhello,0\nbye,**@everyone**\n")
    reply = said(await community.administer("import", file=upload))
    assert "list.csv" in reply
    assert "**@everyone**" not in reply
    assert "0 labels" in said(await community.moderate("history"))


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"text,label\ncaf\xe9,0\n", "UTF-8"),
        (b"text,label\nhello,maybe\n", "`abusive_label`"),
        (b"first,second\nhello,0\n", "`text_column`"),
        (b"text\nhello\n", "give `as` abusive"),
    ],
)
async def test_advice_names_options_as_discord_does(community, content, advice):
    reply = said(await community.administer("import", file=("list.csv", content))).replace("\\", "")
    assert advice in reply
    assert "--" not in reply


@pytest.mark.parametrize("kind", ["csv", "jsonl.gz"])
async def test_an_export_brings_back_the_model_after_a_rollback(community, kind):
    upload = ("list.csv", SHEET.encode("utf-8-sig"))
    assert "Dry run" in said(await community.administer("import", file=upload, dry_run=True))
    assert "import 1" in said(await community.administer("import", file=upload))
    taught = await community.app.learner.layer(community.server)
    (saved,) = answer(await community.administer("export", format=kind)).attachments
    preview = await community.administer("rollback", import_number=1)
    await community.admin.click(answer(preview), label="Roll back")
    assert await community.app.learner.layer(community.server) != taught
    await community.administer("import", file=(saved.filename, await saved.read()))
    assert await community.app.learner.layer(community.server) == taught


@pytest.mark.parametrize(
    ("name", "content", "options", "expected"),
    [
        ("a.txt", b"you grobnik\n", {"as": "abusive"}, [("you grobnik", 1)]),
        ("a.txt", b"hey, message\n", {"as": "fine"}, [("hey, message", 0)]),
        (
            "a.dat",
            b'text;label\n"ol\xe9;B\nhi;C\n',
            {"format": "csv", "encoding": "cp1252", "no_quotes": True}
            | {"abusive_label": "a, b", "fine_label": "c"},
            [('"ol\xe9', 1), ("hi", 0)],
        ),
    ],
)
async def test_options_reach_the_reader(community, name, content, options, expected):
    await community.administer("import", file=(name, content), **options)
    assert sorted(await labels_in_force(community)) == expected


@pytest.mark.parametrize(
    ("upload", "cause"),
    [
        (("a.json", b"[" * 30_000), "nested more than 64 deep"),
        (("a.csv.gz", gzip.compress(b"\n" * 2**20, mtime=0) * 41), "more than 40 MiB"),
    ],
    ids=["nested", "packed"],
)
async def test_a_costly_upload_is_refused(community, upload, cause):
    assert cause in said(await community.administer("import", file=upload))


async def test_no_file_touches_the_temporary_folder(community, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    await community.administer("import", file=("list.csv", SHEET.encode()))
    (saved,) = answer(await community.administer("export")).attachments
    assert b"you grobnik" in await saved.read()


async def test_an_automod_rule_becomes_phrases_that_can_be_exported(community):
    metadata = {
        "keyword_filter": ["snorf*"],
        "regex_patterns": ["@everyone"],
    }
    metadata["allow_list"] = ["snorfel"]
    upload = ("rule.json", json.dumps({"trigger_metadata": metadata}).encode())
    reply = said(await community.administer("import", file=upload, **{"as": "phrases"}))
    assert "regular expression" in reply
    assert "@everyone" not in reply
    await community.member.send(community.chat, "nice one, snorfling")
    assert "snorfling" in shown(community)
    (saved,) = answer(await community.administer("export", **{"as": "phrases"})).attachments
    lines = (await saved.read()).decode("utf-8-sig").splitlines()
    assert lines == ["phrase,list", '"snorf*","always"', '"snorfel","never"']


async def test_a_history_imported_as_fine_excuses_no_abuse(community):
    await community.administer("import", file=("a.txt", b"snorf*"), **{"as": "phrases"})
    history = ["see you at eight", "you are a worthless idiot", "nice one, snorfling"]
    history.append("i want to kill myself, i can't go on any more")
    upload = ("chat.txt", "\n".join(history).encode())
    reply = said(await community.administer("import", file=upload, **{"as": "fine"}))
    assert "Row 2: 'you are a worthless idiot'" in reply
    assert "Row 3: 'nice one, snorfling'" in reply
    assert await labels_in_force(community) == [("see you at eight", 0)]


async def test_an_export_must_fit_the_interactions_own_limit(community, monkeypatch):
    await community.administer("import", file=("list.csv", SHEET.encode()))
    limit = property(lambda _: 10, lambda *_: None)
    monkeypatch.setattr("discord.Interaction.filesize_limit", limit)
    assert "too large to upload" in said(await community.administer("export"))
