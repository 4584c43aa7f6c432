"""Takes the README's picture of the playground: python -m scripts.screenshot [FILE]"""

import asyncio
import sys
from pathlib import Path

from playwright.async_api import Page, ViewportSize, expect

from bayeliff.demo import lines
from bayeliff.demo.playground.server import playground
from scripts.harness.browser import CHROMIUM, chromium

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "playground.png"
WINDOW = ViewportSize(width=1280, height=860)


async def teach_an_insult(page: Page) -> None:
    chat, review = (page.get_by_role("region", name=name) for name in ("general", "review"))
    await page.get_by_role("button", name="A disguise").click()
    await expect(review.locator(".embed")).to_have_count(1)
    await page.get_by_role("button", name="Teach a new insult").click()
    await chat.get_by_text(lines.LESSONS[-1]).wait_for()
    for taught, line in enumerate(lines.LESSONS, 1):
        await chat.get_by_text(line).hover()
        await chat.get_by_role("button", name="Label abusive").click()
        await expect(chat.get_by_text("Labelled abusive")).to_have_count(taught)
    await chat.get_by_role("button", name="Send").click()
    await expect(review.locator(".embed")).to_have_count(2)


async def main(picture: Path) -> None:
    async with playground() as address, chromium() as browser:
        page = await browser.new_page(viewport=WINDOW, device_scale_factor=1.5)
        await page.goto(address)
        await teach_an_insult(page)
        await page.screenshot(path=picture)


if __name__ == "__main__":
    if CHROMIUM is None:
        sys.exit("Install Chromium first: there is no chromium on PATH.")
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else PICTURE))
