"""The playground's page, in a real browser."""

import contextlib
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect
from yarl import URL

from bayeliff.cog import demonstration
from bayeliff.demo.community import FOLDER
from bayeliff.demo.playground.server import playground
from scripts.harness.browser import CHROMIUM, chromium
from tests.support import lines

pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH, so the page is untested"),
    pytest.mark.asyncio(loop_scope="module"),
]

MARKUP = "<img src=x onerror=alert(1)> **you worthless idiot** [a](https://example.invalid)"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
TOUCH = {"has_touch": True, "is_mobile": True}
PHONE = {"viewport": {"width": 390, "height": 664}} | TOUCH
LANDSCAPE = {"viewport": {"width": 750, "height": 342}} | TOUCH
PHONES = pytest.mark.parametrize("device", [PHONE, LANDSCAPE], ids=["upright", "landscape"])


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


class Visitor:
    def __init__(self, page, serving):
        self.page, self.serving = page, serving
        self.chat, self.review = (page.locator(f"[aria-label={n}]") for n in ("general", "review"))
        self.box = self.chat.locator(".composer [role=combobox]")
        self.problem, self.menu = page.locator("#problem"), page.get_by_role("dialog")
        self.reply = self.chat.locator(".private").first

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def said(self, text):
        return self.chat.locator(".log .message", has_text=text)

    def card(self, text):
        return self.review.locator(".log .message", has_text=text)

    async def send(self, text):
        await self.box.fill(text)
        await self.button("Send", self.chat).click()

    async def choose(self, text, choice):
        """From the menu of the message with this text."""
        await self.said(text).last.locator(".content").click()
        await self.button(choice, self.menu).click()

    async def play(self, title):
        if await self.button("Things to try").is_visible():
            await self.button("Things to try").click()
        await self.button(title).click()

    async def open(self, channel):
        await self.page.locator("#tabs button", has_text=channel).click()


async def height(locator):
    return (await locator.bounding_box())["height"]


@contextlib.asynccontextmanager
async def visit(browser, device=DESKTOP):
    """No script may fail, and no request may leave the playground."""
    async with contextlib.AsyncExitStack() as serving, await browser.new_page(**device) as page:
        address, errors, requests = await serving.enter_async_context(playground()), [], []
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(address)
        await page.get_by_text(lines.CALM[-1]).first.wait_for()
        yield Visitor(page, serving)
    assert not errors
    assert all(url.startswith(address) for url in requests)


async def test_hostile_text_stays_text_and_a_double_click_counts_once(browser):
    async with visit(browser) as me:
        await expect(me.review).not_to_contain_text("Developer Policy")
        await me.send(MARKUP)
        await expect(me.said(MARKUP)).to_be_visible()
        card = me.card("<img src=x onerror=alert(1)> **you")
        await me.button("Abusive", card).dblclick(delay=150)
        await expect(me.button("Undo", card)).to_be_visible()
        await expect(me.page.locator("img[src=x], a[href^=http]")).to_have_count(0)
        await me.send("/bayeliff-admin reset")
        await me.button("Withdraw", me.reply).dblclick(delay=150)
        await expect(me.reply).to_contain_text("Withdrew 1 label")
        await expect(me.problem).to_be_hidden()


async def test_on_a_phone_everything_is_in_view_and_a_tap_only_opens_the_menu(browser):
    async with visit(browser, PHONE) as me:
        for shown in await me.page.locator("#try, #tabs button").all():
            await expect(shown).to_be_in_viewport(ratio=1)
        await me.play("Teach a new insult")
        await me.said(lines.LESSONS[-1]).wait_for()
        for line in lines.LESSONS:
            await me.said(line).locator(".content").tap()
            await expect(me.menu).to_be_in_viewport(ratio=1)
            assert min([await height(b) for b in await me.menu.locator("button").all()]) >= 44
            await me.button("Label abusive", me.menu).tap()
            await expect(me.chat.locator(".private")).to_have_text([re.compile("Labelled abusive")])
        await me.button("Send", me.chat).tap()
        await expect(me.page.locator(".unread")).to_have_text(["", "", "", "1"])
        await me.open("review")
        await expect(me.card(lines.UNSEEN)).to_be_in_viewport(ratio=0.95)
        await me.button("Fine", me.card(lines.UNSEEN)).tap()
        await expect(me.button("Undo", me.card(lines.UNSEEN))).to_be_visible()
        await expect(me.page.locator(".unread")).to_have_text([""] * 4)
        assert await me.page.evaluate("document.documentElement.scrollWidth") == 390


async def test_on_a_phone_a_hints_button_leaves_it_its_width_and_goes_once_used(browser):
    async with visit(browser, PHONE) as me:
        await me.box.fill("half a thou")
        await me.play("Friendly swearing")
        assert (await me.page.locator("#hint span").bounding_box())["width"] > 300
        await me.page.locator("#hint span button").tap()
        await expect(me.reply).to_contain_text("Would pass")
        await expect(me.page.locator("#hint span button")).to_have_count(0)


async def test_a_typed_command_runs_with_its_arguments_and_is_never_chat(browser):
    async with visit(browser) as me:
        for typed, answer in [
            ("/bayeliff check hello", "Would pass"),
            (f"/bayeliff teach verdict:abusive text:{lines.LESSONS[0]}", "Labelled abusive"),
            (f"/bayeliff teach {lines.LESSONS[1]} verdict: abusive", "Labelled abusive"),
            ("/bayeliff undo 1", lines.LESSONS[0]),
            ("/bayeliff-admin demo 7 #general", "7 minutes"),
        ]:
            await me.send(typed)
            await expect(me.reply).to_contain_text(answer)
        for typed, problem in [
            ("/bayelif chek hello", "no such command"),
            ("/bayeliff undo last", "“last” does not fit"),
            ("/bayeliff teach hi verdict:rude", "“rude” does not fit “verdict”"),
            ("/bayeliff-admin channel general false", "Name the option that “false” is for"),
        ]:
            await me.send(typed)
            await expect(me.problem).to_contain_text(problem)
            await expect(me.box).to_have_value(typed)
        await me.send("/bayeliff teach this is fine")  # a guess, so it is shown and not run
        await expect(me.chat.locator(".command input").first).to_have_value("this is")
        await expect(me.problem).to_be_hidden()
        await expect(me.said("/bayel")).to_have_count(0)
        await me.button("Cancel").click()
        await me.send("/s obviously")
        await expect(me.said("/s obviously")).to_be_visible()


async def test_a_command_runs_by_keyboard_and_an_option_is_suggested(browser):
    async with visit(browser) as me:
        await me.send("/bayeliff phrases snorfling rule:always-flag")
        await expect(me.reply).to_contain_text("Always flagged")
        await me.box.focus()
        for text in ("/check", lines.CALM[0]):
            await me.page.keyboard.type(text)
            await me.page.keyboard.press("Enter")
        await expect(me.reply).to_contain_text("Would pass")
        await me.send("/phrases")
        await expect(me.chat.locator(".command datalist option")).to_have_text(["snorfling"])


async def test_a_changed_card_is_revealed_and_a_punished_member_is_refused(browser):
    async with visit(browser) as me:
        await me.send(lines.ABUSIVE)
        await me.card("worthless").wait_for()
        await me.choose(lines.CALM[0], "Report to moderators")
        await me.button("Add a reason").click()
        await me.menu.get_by_role("textbox").fill("a made-up reason")
        await me.button("Submit").click()
        await expect(me.card(lines.CALM[0])).to_contain_text("a made-up reason")
        await me.button("A disguise").click()
        await me.card("stup1d").wait_for()
        await expect(me.card("worthless").locator("h3")).not_to_be_in_viewport()
        await me.send("you are a pathetic moron")
        await expect(me.card("moron")).to_be_in_viewport(ratio=0.95)
        await me.card("worthless").get_by_role("button", name="+ time out").click()
        await expect(me.card("worthless")).to_contain_text("Timed out")
        await me.send("am i back")
        await expect(me.problem).to_contain_text("Sam is timed out")
        await expect(me.said("am i back")).to_have_count(0)
        await me.choose(lines.CALM[1], "Speak as Ben")
        await me.button("Send", me.chat).click()
        await expect(me.said("am i back").locator("header b")).to_have_text("Ben")


async def test_accounts_are_unticked_in_a_select_and_looked_up_in_their_menu(browser):
    async with visit(browser) as me:
        await me.button("A raid").click()
        await me.button("Pause invites", me.card("25 accounts")).click()
        await me.button("1 hour").click()
        await expect(me.review.locator(".private")).to_contain_text("paused")
        await me.button("Ban all", me.card("25 accounts")).click()
        await expect(me.button("Ban", me.review)).to_be_in_viewport(ratio=1)
        await me.review.locator("summary").click()
        for left, name in [(24, "Cleo"), (23, "Dev")]:
            await me.review.get_by_label(name, exact=True).click()
            await expect(me.review).to_contain_text(f"Ban {left} of 25")
        await me.button("Ban", me.review).click()
        await expect(me.said(lines.RAID).locator("header b")).to_have_text(["Cleo", "Dev"])
        await me.said(lines.RAID).last.press("Enter")
        await me.button("Bayeliff record", me.menu).click()
        await expect(me.reply).to_contain_text("Record of Dev")


async def test_a_demonstration_ends_with_its_chart(browser, monkeypatch):
    monkeypatch.setattr(demonstration, "PAUSE_SECONDS", 0)
    async with visit(browser) as me:
        await me.button("Show the working").click()
        await me.button("Send", me.chat).click()
        await me.button("Start, and learn from votes").click()
        await expect(me.reply).to_contain_text("Started")
        await me.send(lines.ABUSIVE)
        await me.button("Fine", me.chat).click()
        await me.said("0 abusive, 1 fine").wait_for()
        await me.send("/bayeliff-admin demo")
        await me.button("Stop it").click()
        await me.page.locator(".picture").evaluate("picture => picture.decode()")
        await expect(me.page.locator(".picture")).to_be_in_viewport(ratio=0.6)
        assert (await me.page.locator(".picture").bounding_box())["width"] > 650


async def test_a_large_file_is_imported_and_a_larger_one_refused(browser):
    async with visit(browser) as me:
        await me.send("/bayeliff-admin import")
        await expect(me.button("Run")).to_be_in_viewport(ratio=1)  # however long the form is
        chooser = me.chat.locator(".command input[type=file]")
        await chooser.evaluate(
            """input => {
                window.choose = (size) => {
                    const given = new DataTransfer();
                    const row = "what a snorfwaggle,1," + "x".repeat(5000) + "\\n";
                    const text = "text,label,note\\n" + row.repeat(size / 5000);
                    given.items.add(new File([text], "labels.csv"));
                    input.files = given.files;
                    input.dispatchEvent(new Event("change"));
                    return input.validationMessage;
                };
            }"""
        )
        assert "10 MiB" in await me.page.evaluate("choose(11e6)")
        assert not await me.page.evaluate("choose(3.4e6)")
        await me.button("Run").click()
        await expect(me.reply).to_contain_text("New labels: 1", timeout=30_000)


async def test_nothing_typed_is_lost_and_replies_move_nothing(browser):
    async with visit(browser) as me:
        await me.box.fill("half a thou")
        await me.button("Friendly swearing").click()
        before = await me.said(lines.SWEARING).bounding_box()
        await me.page.locator("#hint span button").click()
        await expect(me.reply).to_contain_text("Would pass")
        assert await me.said(lines.SWEARING).bounding_box() == before
        await me.button("Close this reply").click()
        await expect(me.chat.locator(".private")).to_have_count(0)
        await me.serving.aclose()
        await expect(me.page.locator("#offline")).to_be_visible()
        await me.button("A disguise").click()
        await me.button("Send", me.chat).click()
        await expect(me.problem).to_contain_text("did not answer")
        await expect(me.box).to_have_value("half a thou")
        await expect(me.page.locator("#offline")).to_be_visible()


async def test_the_page_reconnects_and_a_half_typed_message_outlives_that_and_a_reload(browser):
    async with visit(browser) as me:
        await me.send("before the restart")
        await me.said("before the restart").wait_for()
        await me.box.fill("half a thou")
        await me.serving.aclose()
        await expect(me.page.locator("#offline")).to_be_visible()
        await me.serving.enter_async_context(playground(URL(me.page.url).port))
        await expect(me.page.locator("#offline")).to_be_hidden()
        await expect(me.chat.locator(".log .content")).to_have_text(lines.CALM)
        await expect(me.box).to_have_value("half a thou")
        await me.page.reload()
        await me.button("Send", me.chat).click()
        await expect(me.said("half a thou")).to_be_visible()


async def test_a_click_on_a_name_only_opens_that_members_menu(browser):
    async with visit(browser) as me:
        await me.said(lines.CALM[0]).locator("header b").click()
        offered = ["Mention", "Speak as Ada", "Bayeliff record", "Cancel"]
        await expect(me.menu.get_by_role("button")).to_have_text(offered)
        await expect(me.page.locator(".private, .review .message")).to_have_count(0)


@PHONES
async def test_on_a_phone_the_chat_a_raids_card_and_its_list_can_be_read(browser, device):
    screen = device["viewport"]["height"]
    async with visit(browser, device) as me:
        await me.play("A raid")
        await expect(me.said(lines.RAID)).to_have_count(25)
        assert await height(me.chat.locator(".log")) > screen / 2
        await me.open("review")
        card = me.card("25 accounts")
        await expect(card.locator("h3")).to_be_in_viewport(ratio=1)
        await me.button("Ban all", card).tap()
        await expect(me.button("Ban", me.review)).to_be_in_viewport(ratio=1)
        assert await height(me.review.locator(".replies")) > screen / 2
        assert await height(me.review.locator(".private .embed")) > screen / 4


async def test_each_tab_posts_as_the_member_that_it_names(browser):
    async with visit(browser) as me, await browser.new_page() as page:
        await page.goto(me.page.url)
        other = Visitor(page, me.serving)
        await me.choose(lines.CALM[0], "Speak as Ada")
        for tab, name in [(me, "Ada"), (other, "Sam")]:
            await expect(tab.box).to_have_attribute("placeholder", f"Message #general as {name}")
            await tab.send(f"this is {name}")
            await expect(me.said(f"this is {name}").locator("header b")).to_have_text(name)


async def test_a_members_tick_is_drawn_as_they_wrote_it(browser):
    async with visit(browser) as me:
        await me.send(f"\N{WHITE HEAVY CHECK MARK} {lines.ABUSIVE}")
        await expect(me.card("worthless")).to_contain_text("\N{WHITE HEAVY CHECK MARK} shut")


async def test_a_message_can_reply_mention_and_carry_a_picture(browser):
    async with visit(browser) as me:
        await me.choose(lines.CALM[0], "Reply")
        await me.chat.locator(".composer [type=file]").set_input_files(FOLDER / "giveaway.png")
        await expect(me.chat.locator(".extras")).to_contain_text("giveaway.png")
        await me.send("me and @ben, but not @nobody")
        sent = me.said("me and @Ben, but not @nobody")
        await expect(sent.locator(".reply")).to_have_text(f"Ada {lines.CALM[0]}")
        await expect(sent.locator(".mention")).to_have_text(["@Ben"])
        await expect(sent.locator(".picture")).to_have_js_property("naturalWidth", 480)
        await expect(me.chat.locator(".extras")).to_be_empty()


async def test_banter_closes_a_pile_on_names_its_target_and_one_click_ends_a_spree(browser):
    async with visit(browser) as me:
        await me.play("Banter")
        await expect(me.card("its target laughed")).to_be_visible()
        await me.play("A pile-on")
        await expect(me.card("from 3 accounts")).to_contain_text("Target: @Eli")
        await me.play("A hacked account")
        await expect(me.page.locator(".picture")).to_have_count(3)
        await me.card("may be stolen").get_by_role("button", name="+ delete").click()
        await expect(me.page.locator(".picture")).to_have_count(0)
