"""Takes the pictures of the playground and of a card: python -m scripts.screenshot [FOLDER]"""

import asyncio
import sys
from pathlib import Path

from playwright.async_api import Page, ViewportSize, expect

from bayeliff.demo.playground.server import playground
from scripts.harness.browser import CHROMIUM, chromium
from tests.support import lines

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WINDOW = ViewportSize(width=1280, height=950)


async def take_pictures(page: Page, folder: Path) -> None:
    chat, review = (page.get_by_role("region", name=name) for name in ("general", "review"))
    await page.get_by_role("button", name="A disguise").click()
    await review.locator(".message").screenshot(path=folder / "card.png", animations="disabled")
    for title, last in {
        "A threat and a scam": lines.SCAM,
        "Friendly swearing": lines.SWEARING,
    }.items():
        await page.get_by_role("button", name=title).click()
        await chat.get_by_text(last).wait_for()
    await page.get_by_role("button", name="Teach a new insult").click()
    await chat.get_by_text(lines.LESSONS[-1]).wait_for()
    for taught, line in enumerate(lines.LESSONS, 1):
        await chat.locator(".log").get_by_text(line).hover()
        await chat.get_by_role("button", name="Label abusive").click()
        await chat.get_by_text(f"label {taught}").wait_for()
    await chat.get_by_role("button", name="Send").click()
    await expect(review.locator(".embed")).to_have_count(4)
    await page.mouse.move(0, 0)
    await page.screenshot(path=folder / "playground.png", animations="disabled")


async def main(folder: Path) -> None:
    async with playground() as address, chromium() as browser:
        page = await browser.new_page(viewport=WINDOW, device_scale_factor=1.5)
        await page.goto(address)
        await take_pictures(page, folder)


if __name__ == "__main__":
    if CHROMIUM is None:
        sys.exit("Install Chromium first: there is no chromium on PATH.")
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else IMAGES))
