"""The table of docs/sources.md, which is the page's last section."""

from pathlib import Path

from scripts.starter.sources.manifest import Source

PAGE = Path(__file__).parents[3] / "docs" / "sources.md"
HEADER = (
    "| Name | Language | Credit | Taken from | Licence | Caution |\n|---|---|---|---|---|---|\n"
)


def page_for(sources: dict[str, Source]) -> str:
    """The page, with its table made from these sources."""
    prose = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    return prose + HEADER + "".join(_row(name, source) for name, source in sources.items())


def _row(name: str, source: Source) -> str:
    origins = [
        f"[{each.name}](https://github.com/{each.name}/tree/{each.commit})"
        for each in source.repositories
    ]
    if package := source.package:
        origins.insert(0, f"the package `{package.name}` {package.version}")
    cells = [source.language, source.credit, ", ".join(origins), source.licence, source.caution]
    return f"| `{name}` | {' | '.join(cells)} |\n"
