"""The playground's page, in a real browser."""

import contextlib
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from bayeliff.cog.demonstration import show
from bayeliff.demo import lines
from bayeliff.demo.playground.server import playground
from scripts.harness.browser import CHROMIUM, chromium

pytestmark = [
    pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH, so the page is untested"),
    pytest.mark.asyncio(loop_scope="module"),
]

MARKUP = "<img src=x onerror=alert(1)> **you worthless idiot** [a](https://example.invalid)"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with chromium() as browser:
        yield browser


class Visitor:
    def __init__(self, page, serving):
        self.page, self.stop_serving = page, serving.aclose
        self.chat, self.review = (page.locator(f"[aria-label={n}]") for n in ("general", "review"))
        self.box = self.chat.locator(".composer input")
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
        for shown in [me.page.locator(".top p"), *await me.page.locator("nav button").all()]:
            await expect(shown).to_be_in_viewport(ratio=1)
        await me.button("Teach a new insult").tap()
        await me.said(lines.LESSONS[-1]).wait_for()
        for line in lines.LESSONS:
            await me.said(line).tap()
            await expect(me.menu).to_be_in_viewport(ratio=1)
            heights = [
                (await b.bounding_box())["height"] for b in await me.menu.locator("button").all()
            ]
            assert min(heights) >= 44
            await me.button("Label abusive", me.menu).tap()
            await expect(me.chat.locator(".private")).to_have_text([re.compile("Labelled abusive")])
        await me.button("Send", me.chat).tap()
        await expect(me.page.locator(".unread")).to_have_text(["", "1"])
        await me.page.get_by_role("button", name="# review").tap()
        await expect(me.card(lines.UNSEEN)).to_be_in_viewport(ratio=0.95)
        await me.button("Fine", me.card(lines.UNSEEN)).tap()
        await expect(me.button("Undo", me.card(lines.UNSEEN))).to_be_visible()
        await expect(me.page.locator(".unread")).to_have_text(["", ""])
        assert await me.page.evaluate("document.documentElement.scrollWidth") == 390


async def test_on_a_phone_a_hints_button_leaves_it_its_width_and_goes_once_used(browser):
    async with visit(browser, PHONE) as me:
        await me.box.fill("half a thou")
        await me.button("Friendly swearing").tap()
        assert (await me.page.locator("#hint span").bounding_box())["width"] > 300
        await me.page.locator("#hint button").tap()
        await expect(me.reply).to_contain_text("Would pass")
        await expect(me.page.locator("#hint button")).to_have_count(0)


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
        ]:
            await me.send(typed)
            await expect(me.problem).to_contain_text(problem)
            await expect(me.box).to_have_value(typed)
        await me.send("/bayeliff teach this is fine")  # a guess, so it is shown and not run
        await expect(me.chat.locator(".command input").first).to_have_value("this is")
        await expect(me.problem).to_be_hidden()
        await expect(me.said("/bayel")).to_have_count(0)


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
        await me.said(lines.CALM[0]).hover()
        await me.button("Report to moderators").click()
        await me.button("Add a reason").click()
        await me.menu.get_by_role("textbox").fill("a made-up reason")
        await me.button("Submit").click()
        await expect(me.card(lines.CALM[0])).to_contain_text("a made-up reason")
        await me.button("A disguise").click()
        await me.card("stup1d").wait_for()
        await expect(me.card("worthless")).not_to_be_in_viewport()
        await me.send("you are a pathetic moron")
        await expect(me.card("moron")).to_be_in_viewport(ratio=0.95)
        await me.card("worthless").get_by_role("button", name="+ time out").click()
        await expect(me.card("worthless")).to_contain_text("Timed out")
        await me.send("am i back")
        await expect(me.problem).to_contain_text("Sam is timed out")
        await expect(me.said("am i back")).to_have_count(0)
        await me.button("Go on as someone else").click()
        await me.button("Send", me.chat).click()
        await expect(me.said("am i back").locator("header b")).to_have_text("Dev")


async def test_accounts_are_unticked_in_a_select_and_looked_up_in_their_menu(browser):
    async with visit(browser) as me:
        await me.button("A raid").click()
        await me.button("Ban all", me.card("25 accounts")).click()
        await expect(me.button("Ban", me.review)).to_be_in_viewport(ratio=1)
        await expect(me.review.get_by_role("img", name="Ticked", exact=True)).to_have_count(10)
        await me.review.locator("summary").click()
        for name in ("Cleo", "Dev"):
            await me.review.get_by_label(f"Untick {name}", exact=True).check()
        await me.button("Apply").click()
        await expect(me.review).to_contain_text("Ban 23 of 25")
        await me.said(lines.RAID).last.press("Enter")
        await me.button("Bayeliff record", me.menu).click()
        await expect(me.reply).to_contain_text("Record of Cleo3")


async def test_a_demonstration_ends_with_its_chart(browser, monkeypatch):
    monkeypatch.setattr(show, "BEAT_SECONDS", 0)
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
        await expect(me.page.locator(".picture")).to_be_in_viewport(ratio=0.95)


async def test_a_large_file_is_imported_and_a_larger_one_refused(browser):
    async with visit(browser) as me:
        await me.send("/bayeliff-admin import")
        await expect(me.button("Run")).to_be_in_viewport(ratio=1)  # however long the form is
        chooser = me.chat.locator("input[type=file]")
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
        await me.page.locator("#hint button").click()
        await expect(me.reply).to_contain_text("Would pass")
        assert await me.said(lines.SWEARING).bounding_box() == before
        await me.button("Close this reply").click()
        await expect(me.chat.locator(".private")).to_have_count(0)
        await me.stop_serving()
        await expect(me.page.locator("#offline")).to_be_visible()
        await me.button("A disguise").click()
        await me.button("Send", me.chat).click()
        await expect(me.problem).to_contain_text("nothing was sent")
        await expect(me.box).to_have_value("half a thou")
        await expect(me.page.locator("#offline")).to_be_visible()
