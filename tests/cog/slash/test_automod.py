"""`/bayeliff-admin automod`, on the stand-in, which applies AutoMod's rules and limits."""

import copy

import pytest

from bayeliff.errors import BayeliffError
from bayeliff.teaching.blocking import Keywords, with_phrase
from scripts.harness.automod import add_rule, blocks
from scripts.harness.world import BOT_ID
from tests.support import lines
from tests.support.serving import serving

THEIRS = {"keyword_filter": ["*glorp*"], "allow_list": ["glorpy"], "regex_patterns": ["a+b"]}


class Admin:
    def __init__(self, community):
        self.community, self.stage, self.server = community, community.stage, community.server

    async def run(self, command, **options):
        return await self.stage.command(
            self.server.owner, self.community.review, command, **options
        )

    async def add(self, phrase, rule="always-flag"):
        await self.run("bayeliff phrases", phrase=phrase, rule=rule)

    async def ask(self, action=None, phrase=None):
        given = {"action": action, "phrase": phrase}
        return await self.run("bayeliff-admin automod", **{k: v for k, v in given.items() if v})

    async def confirm(self, question, label):
        return (await self.stage.click(question.member, question.message, label)).text

    async def do(self, action, phrase=None):
        return await self.confirm(await self.ask(action, phrase), action.title())

    async def suggested(self, action):
        where = self.server.owner, self.community.review
        found = await self.stage.complete(*where, "bayeliff-admin automod", "phrase", action=action)
        return [choice["value"] for choice in found]

    def add_rule(self, name="Insults", creator=1):
        return add_rule(
            self.server, creator, {"name": name, "enabled": True, "trigger_metadata": THEIRS}
        )

    def blocked(self, *texts):
        where = self.community.member, self.community.chat
        return [text for text in texts if blocks(*where, text)]


@pytest.fixture
async def admin(db_path):
    async with serving(db_path) as community:
        community.server.bot_role.permissions.manage_guild = True
        yield Admin(community)


async def test_it_says_how_to_grant_the_permission(admin):
    await admin.add("snorf")
    question = await admin.ask("block", "snorf")
    admin.server.bot_role.permissions.manage_guild = False
    assert "Server Settings > Roles" in await admin.confirm(question, "Block")
    assert "Server Settings > Roles" in (await admin.ask()).text


async def test_the_servers_keywords_are_imported_after_a_preview(admin):
    admin.add_rule()
    question = await admin.ask("import")
    assert "Would store 2 phrases" in question.text
    assert "regular expression 'a+b'" in question.text
    assert "None yet" in (await admin.run("bayeliff phrases")).text
    assert "import_number:1" in await admin.confirm(question, "Import")
    said = [admin.community.newcomer_says(text) for text in ("so glorpy", "an unglorped day")]
    await admin.community.idle()
    assert await admin.community.flagged() == [said[1].id]
    assert "nothing new" in (await admin.ask("import")).text
    question = await admin.run("bayeliff-admin rollback", import_number=1)
    await admin.confirm(question, next(iter(question.message.controls)))
    assert "None yet" in (await admin.run("bayeliff phrases")).text


async def test_blocking_is_previewed_and_undone_and_touches_no_other_rule(admin):
    admin.add_rule("Bayeliff")  # an admin's, with the same name
    admin.add_rule("Another cog's", BOT_ID)
    before = copy.deepcopy(admin.server.rules)
    await admin.add("snorf*, x.com")
    await admin.add("snorfy, unrelated", "never-flag")
    question = await admin.ask("block", "SNORF*")
    assert 'Allowed: "snorfy".' in question.text
    assert admin.server.rules == before
    await admin.confirm(question, "Block")
    await admin.do("block", "x.com")
    texts = "a snorfling", "https://www.x.com/a", "x.com", "snorfy", "netflix.com"
    assert admin.blocked(*texts) == list(texts[:3])
    assert len(admin.server.rules) == len(before) + 1
    assert await admin.suggested("unblock") == ["snorf*", "x.com"]
    assert "already blocks" in (await admin.ask("block", "x.com")).text
    await admin.do("unblock", "snorf*")
    assert admin.blocked(*texts) == list(texts[1:3])
    await admin.do("unblock", "x.com")
    assert admin.server.rules == before


async def test_a_learned_word_can_be_blocked_and_no_other(admin):
    assert "that is neither" in (await admin.ask("block", lines.MADE_UP)).text
    for line in (*lines.LESSONS, f"your goalkeeper is a {lines.MADE_UP}"):
        await admin.run("bayeliff teach", text=line, verdict="abusive")
    assert await admin.suggested("block") == [lines.MADE_UP]
    await admin.do("block", lines.MADE_UP)
    assert admin.blocked(lines.UNSEEN)


@pytest.mark.parametrize(
    ("word", "frames", "innocent"),
    [
        ("zörblük", ["you {}", "what a {}", "shut up {}", "{} go away"], "a zebra"),
        ("ズンドコベロ", ["お前は{}だ", "この{}め", "黙れ{}", "{}は帰れ"], "コベルコのドコモ"),
    ],
)
async def test_a_learned_word_is_blocked_as_members_typed_it(admin, word, frames, innocent):
    for frame in frames:
        await admin.run("bayeliff teach", text=frame.format(word), verdict="abusive")
    assert await admin.suggested("block") == [word]
    await admin.do("block", word)
    assert admin.blocked(f"a {word}", innocent) == [f"a {word}"]


@pytest.mark.parametrize("phrase", ["f***", "**free**", "f*ck"])
async def test_a_star_that_is_no_wildcard_is_refused(admin, phrase):
    await admin.add(phrase)
    reply = await admin.ask("block", phrase)
    assert "every star for a wildcard" in reply.text
    assert not reply.message.controls


@pytest.mark.parametrize(
    ("phrase", "promise", "blocked", "passing"),
    [
        ("glorp", '"glorp" only between spaces, so "glorp!" passes', "you GLORP", "you glorp!"),
        ("glorp*", 'at the start of a word, so "(glorp)" passes', "you glorp!", "(glorp)"),
        ("*glorp*", "anywhere", "(unglorped)", "glow"),
        ("discord.gg/a", "usual spellings", "https://discord.com/invite/a", "discord.gg/ab"),
        ("discord.gg/*", "usual spellings", "https://discordapp.com/invite/a", "discord.com/app"),
    ],
)
async def test_the_question_says_what_discord_will_match(admin, phrase, promise, blocked, passing):
    await admin.add(phrase)
    question = await admin.ask("block", phrase)
    assert promise in question.text.replace("\\", "")
    await admin.confirm(question, "Block")
    assert admin.blocked(blocked, passing) == [blocked]
    assert await admin.suggested("unblock") == [phrase]
    await admin.do("unblock", phrase)
    assert not admin.server.rules


async def test_suggestions_ask_discord_nothing(admin):
    admin.server.bot_role.permissions.manage_guild = False
    await admin.suggested("unblock")
    await admin.suggested("block")
    assert not admin.stage.calls("*auto-moderation*")


async def test_another_refusal_is_not_blamed_on_manage_server(admin):
    admin.stage.fail("GET *auto-moderation*", 403, code=60003)
    reply = (await admin.ask()).text
    assert "refused" in reply
    assert "Manage Server" not in reply


async def test_an_admins_changes_to_the_rule_are_kept(admin):
    await admin.add("snorf, glorp")
    await admin.do("block", "snorf")
    (rule,) = admin.server.rules.values()
    rule |= {"enabled": False, "exempt_channels": ["5"]}
    assert "switched off" in (await admin.ask()).text
    question = await admin.ask("block", "glorp")
    assert "This switches it on" in question.text
    rule["trigger_metadata"]["keyword_filter"].append("theirs")
    await admin.confirm(question, "Block")
    assert len(admin.blocked("snorf", "glorp", "theirs")) == 3
    assert rule["exempt_channels"] == ["5"]


async def test_a_server_with_no_free_rule_is_told_before_any_question(admin):
    for _ in range(6):
        admin.add_rule()
    await admin.add("snorf")
    reply = await admin.ask("block", "snorf")
    assert "6 keyword rules" in reply.text
    assert not reply.message.controls


@pytest.mark.parametrize(
    ("rule", "text", "cause"),
    [
        (Keywords(), "www.", "in no address"),
        (Keywords(), ".ru", "in no address"),
        (Keywords(), "x" * 61, "60 characters"),
        (Keywords(tuple(map(str, range(1000)))), "snorf", "1,000 keywords"),
        (Keywords((), tuple(map(str, range(100)))), "snorf*", "allows 100"),
    ],
)
def test_automods_limits_are_explained(rule, text, cause):
    with pytest.raises(BayeliffError, match=cause):
        with_phrase(rule, text, {"snorfy": False})
