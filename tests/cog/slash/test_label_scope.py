"""A label decides what its reply says, and nothing more."""

import pytest

from bayeliff.files import Row
from bayeliff.store.cases import Trait
from bayeliff.teaching.labels import SURE_SCORE
from bayeliff.teaching.transfer import import_rows
from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import labels_in_force, press, rows
from tests.support.teaching import checked, teach

QUOTED = "you are a fat disgusting whore"
PICTURE, OTHER_PICTURE = ("a.png", b"one picture"), ("a.png", b"another picture")


async def label(community, text, verdict, channel=None):
    message = await community.member.send(channel or community.chat, text)
    return await community.moderate("label", message=message.jump_url, verdict=verdict)


async def test_a_link_is_part_of_what_was_labelled(community):
    await label(community, "lol https://bad.example/x", "abusive")
    fates = {
        "lol": False,
        "lol https://good.example/x": False,
        "lol https://bad.example/X": False,
        "LOL <http://www.BAD.example/x/>": True,
        "https://bad.example/x#top, lol!": True,
    }
    assert {text: await checked(community, text) for text in fates} == fates


async def test_a_link_alone_can_be_labelled(community):
    await label(community, "https://bad.example/x", "abusive")
    assert await checked(community, "https://bad.example/x")
    assert not await checked(community, "https://bad.example/y")


@pytest.mark.parametrize("text", ["gg", "good game", "muchas gracias", "\N{THUMBS UP SIGN}"])
@pytest.mark.parametrize(("button", "flagged"), [("Cancel", False), ("Flag every copy", True)])
async def test_everyday_talk_is_flagged_only_once_confirmed(community, text, button, flagged):
    reply = await label(community, text, "abusive")
    assert "everyday talk" in said(reply)
    assert not await checked(community, text)
    await community.mod.click(answer(reply), label=button)
    assert await checked(community, text) == flagged


async def test_an_unconfirmed_label_leaves_the_earlier_one_standing(community):
    await teach(community, ["gg"], "fine")
    await label(community, "gg", "abusive")
    assert "labelled this text fine" in said(await community.moderate("check", text="gg"))


async def test_an_import_does_not_flag_everyday_talk_and_says_so(community):
    given = [Row(1, "gg", True), Row(2, CALM, True)]
    report = await import_rows(community.app, community.guild.id, given, name="labels")
    assert "everyday talk" in "".join(report.lines())
    assert list((await community.app.judge(community.server)).precedents) == [CALM]


@pytest.mark.parametrize(
    ("labels", "flagged_at"),
    [
        ([("fine", "relaxed")], ["balanced", "strict"]),
        ([("fine", "balanced")], ["strict"]),
        ([("fine", "strict"), ("fine", "relaxed")], []),
        ([("abusive", "strict"), ("fine", "relaxed")], ["balanced", "strict"]),
        ([("fine", "strict"), ("abusive", "relaxed")], ["relaxed", "balanced", "strict"]),
    ],
)
async def test_fine_holds_only_where_the_sensitivity_is_no_stricter(community, labels, flagged_at):
    channels, links = {}, {}
    for level in ("relaxed", "balanced", "strict"):
        channels[level] = community.guild.create_text_channel(level)
        await community.administer("sensitivity", level=level, channel=channels[level])
        links[level] = (await community.member.send(channels[level], ABUSE)).jump_url
    for verdict, level in labels:
        await community.moderate("label", message=links[level], verdict=verdict)
    assert [level for level in links if await checked(community, links[level])] == flagged_at


async def test_a_label_promises_no_flag_where_its_kind_is_not_watched(community):
    await community.administer("channel", sexual=False)
    reply = await teach(community, ["show me your zorbles"], kind="sexual")
    assert not await checked(community, "show me your zorbles")
    assert "wherever sexual harassment is watched" in reply


async def makes_a_case(community, author, text="", **options):
    message = await author.send(community.chat, text, **options)
    return bool(await rows(community, f"SELECT 1 FROM cases WHERE message_id = {message.id}"))


async def cleared_for(community, name):
    member = community.join(name)
    await member.send(community.chat, QUOTED)
    return member, await press(community, "Fine")


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("text", [QUOTED, f"{QUOTED} lol"])
async def test_fine_on_a_victims_quotation_arms_nobody_else(community, text, restart):
    victim, reply = await cleared_for(community, "victim")
    assert "for this sender only" in text_of(answer(reply))
    if restart:
        await community.restart()
    assert not await makes_a_case(community, victim, QUOTED)
    assert await makes_a_case(community, community.member, text)


@pytest.mark.parametrize("by_card", [True, False])
async def test_fine_on_a_quotation_is_personal_however_unsure_the_starter_is(community, by_card):
    mild = "you absolute clown"
    assert 0.5 < community.app.starter.classify(mild).probability < SURE_SCORE
    quotation = await community.join("victim").send(community.chat, f"> {mild}")
    if by_card:
        await press(community, "Fine")
    else:
        await community.moderate("label", message=quotation.jump_url, verdict="fine")
    assert await makes_a_case(community, community.member, mild)


async def test_a_moderator_can_ask_for_everyone(community):
    _, reply = await cleared_for(community, "victim")
    await community.mod.click(answer(reply), label="Fine for everyone")
    assert not await makes_a_case(community, community.member, QUOTED)


async def test_three_members_copies_clear_it_for_everyone_until_one_is_undone(community):
    for name in ("ann", "bob"):
        await cleared_for(community, name)
        assert await checked(community, QUOTED)
    await cleared_for(community, "cat")
    assert not await checked(community, QUOTED)
    await press(community, "Undo")
    assert await checked(community, QUOTED)


async def test_one_members_copies_count_once(community):
    for channel in range(3):
        await label(community, QUOTED, "fine", community.guild.create_text_channel(f"c{channel}"))
    assert await checked(community, QUOTED)


async def test_a_typed_fine_clears_it_for_everyone(community):
    await teach(community, [QUOTED], "fine")
    assert not await makes_a_case(community, community.member, QUOTED)


@pytest.mark.parametrize("same_message", [False, True])
async def test_fine_for_one_member_overturns_only_a_label_on_the_same_message(
    community, same_message
):
    quotation = await community.join("victim").send(community.chat, QUOTED)
    abuse = quotation if same_message else await community.member.send(community.chat, QUOTED)
    await community.moderate("label", message=abuse.jump_url, verdict="abusive")
    await community.moderate("label", message=quotation.jump_url, verdict="fine")
    taught = "SELECT abusive, fine FROM counts WHERE feature = 'word' AND text = 'whore'"
    assert await rows(community, taught) == [(0, 1) if same_message else (1, 0)]
    reply = said(await community.moderate("check", text=QUOTED))
    assert ("labelled this text abusive" in reply) != same_message
    await community.moderate("undo")
    assert await rows(community, taught) == [(1, 0)]


async def test_an_export_leaves_out_labels_on_files_or_for_one_member_and_says_so(community):
    await cleared_for(community, "victim")
    await label_picture(community, "abusive", PICTURE)
    await teach(community, [CALM], "fine")
    reply = answer(await community.administer("export"))
    assert reply.content == "1 label.\nLabels left out, on files, or for one member or message: 2"
    assert b"whore" not in await reply.attachments[0].read()


async def label_picture(community, verdict, *files):
    message = await community.member.send(community.chat, attachments=files)
    return said(await community.mod.context_menu(community.chat, f"Label {verdict}", message))


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    ("text", "files", "flagged"),
    [
        ("", [("renamed.png", PICTURE[1])], True),
        ("look at this", [OTHER_PICTURE, PICTURE], True),
        ("", [OTHER_PICTURE], False),
    ],
)
async def test_a_label_on_a_picture_flags_that_file(community, text, files, flagged, restart):
    reply = await label_picture(community, "abusive", PICTURE, ("b.png", b"its neighbour"))
    assert "the same file is flagged" in reply
    if restart:
        await community.restart()
    sender = community.join("sender")
    assert await makes_a_case(community, sender, text, attachments=files) == flagged


@pytest.mark.parametrize(("button", "flagged"), [("Abusive", True), ("Fine", False)])
async def test_a_pictures_card_judges_the_file_and_not_its_caption(community, button, flagged):
    await label_picture(community, "abusive", PICTURE)
    await community.join("ann").send(community.chat, "my grobnik", attachments=[PICTURE])
    await press(community, button)
    assert not await rows(community, "SELECT * FROM counts")
    assert await makes_a_case(community, community.join("bob"), attachments=[PICTURE]) == flagged
    assert not await checked(community, "my grobnik")


async def test_a_label_on_a_captioned_picture_is_about_the_picture(community):
    await community.join("ann").send(community.chat, "look at this")
    message = await community.member.send(community.chat, "look at this", attachments=[PICTURE])
    await community.mod.context_menu(community.chat, "Label abusive", message)
    assert not await rows(community, "SELECT 1 FROM counts UNION SELECT 1 FROM cases")
    assert await makes_a_case(community, community.join("bob"), "wow", attachments=[PICTURE])


async def test_a_missed_insult_beside_a_picture_is_labelled_with_it_and_cleared_with_it(community):
    message = await community.member.send(community.chat, "what a grobnik", attachments=[PICTURE])
    for verdict, flagged in [("abusive", True), ("fine", False)]:
        await community.mod.context_menu(community.chat, f"Label {verdict}", message)
        taught = "SELECT abusive FROM counts WHERE feature = 'word' AND text = 'grobnik'"
        assert await rows(community, taught) == [(flagged,)]
        assert await checked(community, message.content) == flagged
        sender = community.join(verdict)
        assert await makes_a_case(community, sender, attachments=[PICTURE]) == flagged


async def test_a_reported_insult_beside_a_picture_is_labelled_with_it_until_undo(community):
    sender = community.join("sender")
    message = await sender.send(community.chat, "what a grobnik", attachments=[PICTURE])
    await community.member.context_menu(community.chat, "Report to moderators", message)
    await press(community, "Abusive")
    assert sorted(await labels_in_force(community)) == [("", 1), ("what a grobnik", 1)]
    await press(community, "Undo")
    assert not await labels_in_force(community)


async def test_a_file_known_only_by_its_size_sets_off_no_action(community):
    await label_picture(community, "abusive", ("a.sav", b"12345"))
    await community.join("ann").send(community.chat, attachments=[("b.sav", b"54321")])
    ((traits,),) = await rows(community, "SELECT traits FROM cases")
    assert traits & Trait.CARDS_ONLY


async def test_fine_on_ones_own_number_clears_nobody_elses(community):
    await label(community, "the number is 614-555-0187", "fine")
    reply = await community.moderate("check", text="the number is 212-555-0100")
    assert "labelled this text" not in said(reply)


async def test_check_sees_a_files_name_and_a_trap(community):
    message = await community.member.send(community.chat, attachments=[(f"{ABUSE}.png", b"x")])
    assert await checked(community, message.jump_url)
    await community.administer("channel", channel=community.chat, trap=True)
    assert "is a trap" in said(await community.moderate("check", text=CALM))


async def test_undo_clears_a_picture(community):
    await label_picture(community, "abusive", PICTURE)
    reply = said(await community.moderate("undo"))
    assert "files" in reply
    assert "passes" in reply
    assert not await makes_a_case(community, community.member, attachments=[PICTURE])


async def test_a_label_on_a_bare_mention_is_for_that_message_only(community):
    reply = await label(community, community.mod2.mention, "abusive")
    assert "for this message only" in said(reply)
    assert not await makes_a_case(community, community.member, community.mod2.mention)


@pytest.mark.parametrize("way", ["message", "typed", "imported"])
async def test_a_label_keeps_nobodys_details(community, way):
    text = "zorbix can be reached on 555-867-5309 or zorbix99@mail.example, have fun"
    if way == "imported":
        await import_rows(community.app, community.guild.id, [Row(1, text, True)], name="labels")
    else:
        await (teach(community, [text]) if way == "typed" else label(community, text, "abusive"))
    kept = str(
        await rows(community, "SELECT text, key FROM labels UNION SELECT text, 0 FROM counts")
    )
    assert "[phone number]" in kept
    assert "5309" not in kept
    assert "zorbix99" not in kept


async def test_a_closed_distress_message_is_not_stored_as_abuse(community):
    message = await community.member.send(community.chat, "i want to kill myself")
    await press(community, "Close")
    reply = await community.mod.context_menu(community.chat, "Label abusive", message)
    assert "reads as distress" in said(reply)
    assert "reads as distress" in await teach(community, [message.content])
    assert not await labels_in_force(community)


@pytest.mark.parametrize(
    ("command", "reason"), [("exempt", "the channel is exempt"), ("pause", "scanning is paused")]
)
async def test_check_promises_no_flag_where_nothing_is_scanned(community, command, reason):
    options = {"channel": community.chat} if command == "exempt" else {"minutes": 5}
    await community.administer(command, **options)
    reply = said(await community.moderate("check", text=ABUSE))
    assert f"Would not be scanned: {reason}" in reply
    assert "Would be flagged" not in reply
