"""Takes the pictures of the playground and of a card: python -m scripts.screenshot [FOLDER]"""

import asyncio
import sys
from pathlib import Path

from playwright.async_api import Locator, Page, ViewportSize

from bayeliff.demo.community import SCENES
from bayeliff.demo.playground.server import playground
from scripts.harness.browser import CHROMIUM, chromium

IMAGES = Path(__file__).parents[1] / "docs" / "images"
WINDOW = ViewportSize(width=1280, height=950)
LAST_EDIT_MILLISECONDS = 3_000


async def play(page: Page, scene: str, outcome: str) -> Locator:
    """The card that says `outcome`, once the bot has posted it."""
    await page.get_by_role("button", name=SCENES[scene].title).click()
    card = page.locator(".review .message", has_text=outcome)
    await card.wait_for()
    return card


async def card(page: Page, path: Path) -> None:
    shown = await play(page, "disguise", "insult")
    await shown.screenshot(path=path, animations="disabled")


async def conversations(page: Page, path: Path) -> None:
    await play(page, "banter", "Banter")
    await play(page, "pile_on", "Pile-on")
    await page.locator(".shown .log").get_by_text(SCENES["pile_on"].lines[-1].text).wait_for()
    await page.wait_for_timeout(LAST_EDIT_MILLISECONDS)
    await page.mouse.move(0, 0)
    await page.screenshot(path=path, animations="disabled")


async def main(folder: Path) -> None:
    async with chromium() as browser:
        for name, take in {"card.png": card, "playground.png": conversations}.items():
            async with playground() as address:
                page = await browser.new_page(viewport=WINDOW, device_scale_factor=1.5)
                await page.goto(address)
                await take(page, folder / name)
                await page.close()


if __name__ == "__main__":
    if CHROMIUM is None:
        sys.exit("Install Chromium first: there is no chromium on PATH.")
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else IMAGES))
