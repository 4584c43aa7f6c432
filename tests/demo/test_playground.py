"""The playground's server, and the page in a real browser."""

import base64

import aiohttp
import pytest
from playwright.async_api import expect
from yarl import URL

from bayeliff.demo import lines
from bayeliff.demo.playground.server import playground
from bayeliff.errors import BayeliffError
from scripts.harness.browser import CHROMIUM, new_page

MARKUP = "<img src=x onerror=alert(1)> **you worthless idiot** [a](https://example.invalid)"


@pytest.fixture
async def address():
    async with playground() as address:
        yield address


@pytest.fixture
async def client(address):
    async with aiohttp.ClientSession(address) as client:
        yield client


async def test_only_its_own_page_is_answered(client, address):
    for path, headers, status in [
        ("/", {}, 200),
        ("/main.js", {"Origin": address.rstrip("/")}, 200),
        ("/socket", {"Origin": "http://example.invalid"}, 403),
        ("/socket", {"Origin": "null"}, 403),
        ("/", {"Host": "example.invalid"}, 403),
        ("/..%2Fserver.py", {}, 404),
        ("/uploads/1", {}, 404),
    ]:
        async with client.get(path, headers=headers) as response:
            assert response.status == status, (path, headers)


async def test_a_busy_port_is_explained(address):
    with pytest.raises(BayeliffError, match="--port"):
        async with playground(URL(address).port):
            pass


async def test_bad_requests_are_explained_and_the_connection_lives_on(client):
    async with client.ws_connect("/socket") as socket:
        chat = (await socket.receive_json())["channels"][0]["id"]
        for request, problem in [
            ({"type": "Say", "channel": chat, "text": "x" * 4001}, "4000"),
            ({"type": "Suggest", "index": -1}, "cannot be sent"),
            ({"type": "Click", "message": "1", "label": "Fine", "values": []}, "gone"),
            ({"type": "Slash", "channel": chat, "name": "bayeliff check", "values": {}}, "text"),
            ({"type": "Slash", "channel": chat, "name": "nothing", "values": {}}, "no command"),
        ]:
            await socket.send_json(request)
            assert problem in (await socket.receive_json())["text"]


async def test_a_file_reaches_a_command(client):
    data = base64.b64encode(b"text,label\nwhat a snorfwaggle,1\n").decode()
    values = {"file": {"type": "File", "name": "labels.csv", "data": data}}
    async with client.ws_connect("/socket") as socket:
        await socket.receive_json()
        command = {"type": "Slash", "channel": "", "name": "bayeliff-admin import"}
        await socket.send_json(command | {"values": values})
        thinking, answer = await socket.receive_json(), await socket.receive_json()
    assert thinking["loading"]
    assert "New labels: 1" in answer["content"]


@pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH, so the page is untested")
async def test_a_visit_in_the_browser(address):
    async with new_page() as page:
        errors, requests = [], []
        page.on("pageerror", errors.append)
        page.on("request", lambda request: requests.append(request.url))
        await page.goto(address)
        await hostile_text_stays_text_and_its_card_is_judged(page)
        await a_command_runs_by_keyboard(page)
        await a_new_insult_is_taught_on_a_phone(page)
    assert not errors
    assert all(url.startswith(address) for url in requests)


async def hostile_text_stays_text_and_its_card_is_judged(page):
    await page.get_by_label("Message #general").fill(MARKUP)
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("region", name="general")).to_contain_text(MARKUP)
    review = page.get_by_role("region", name="review")
    await expect(review.locator(".embed")).to_contain_text("<img src=x onerror=alert(1)> **you")
    await expect(page.locator("img[src=x], a[href^=http]")).to_have_count(0)
    await review.get_by_role("button", name="Abusive", exact=True).click()
    await expect(review.get_by_role("button", name="Undo")).to_be_visible()


async def a_command_runs_by_keyboard(page):
    await page.get_by_label("Message #review").focus()
    for text in ("/check", lines.CALM[0]):
        await page.keyboard.type(text)
        await page.keyboard.press("Enter")
    await expect(page.locator(".private").last).to_contain_text("Would pass")


async def a_new_insult_is_taught_on_a_phone(page):
    await page.set_viewport_size({"width": 360, "height": 740})
    await page.get_by_role("button", name="Teach a new insult").click()
    chat = page.get_by_role("region", name="general")
    await chat.get_by_text(lines.LESSONS[-1]).wait_for()
    for taught, line in enumerate(lines.LESSONS, 1):
        await chat.get_by_text(line).click()
        await chat.get_by_role("button", name="Label abusive").click()
        await expect(chat.get_by_text("Labelled abusive")).to_have_count(taught)
    await chat.get_by_role("button", name="Send").click()
    await expect(page.locator(".unread").last).to_have_text("1")
    await page.get_by_role("button", name="# review").click()
    await expect(page.locator(".selected .embed").last).to_contain_text(lines.UNSEEN)
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
