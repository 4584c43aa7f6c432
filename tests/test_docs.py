import doctest
import re
from pathlib import Path

import pytest
from discord import app_commands

from bayeliff.cog.slash import tree

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def usages():
    for top in tree.build():
        if isinstance(top, app_commands.ContextMenu):
            yield top.name
            continue
        for command in top.commands:
            options = [(each.display_name, each.required) for each in command.parameters]
            shown = [name if required else f"[{name}]" for name, required in options]
            yield " ".join([f"/{command.qualified_name}", *shown])


def test_the_reference_lists_exactly_the_commands_and_options_that_exist():
    reference = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    first_cells = re.findall(r"^\| (`.+?`) \|", reference, re.MULTILINE)
    assert set(re.findall("`(.+?)`", " ".join(first_cells))) == set(usages())


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_print_what_the_page_shows(page):
    blocks = re.findall(
        r"^```pycon\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page.name, str(page), 0)
    assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed
