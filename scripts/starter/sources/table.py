"""The table of docs/sources.md, which is the page's last section."""

from pathlib import Path

from scripts.starter.sources.manifest import Source

PAGE = Path(__file__).parents[3] / "docs" / "sources.md"
HEADER = "| Name | Credit | Taken from | Licence | Caution |\n|---|---|---|---|---|\n"


def page_for(sources: dict[str, Source]) -> str:
    """The page, with its table made from these sources."""
    prose = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    alike: dict[tuple[str, str, str], dict[str, Source]] = {}
    for name, source in sources.items():
        alike.setdefault((source.credit, source.licence, source.caution), {})[name] = source
    return prose + HEADER + "".join(_row(group, *about) for about, group in alike.items())


def _row(sources: dict[str, Source], credit: str, licence: str, caution: str) -> str:
    origins = [
        f"the package `{package.name}` {package.version}"
        for source in sources.values()
        if (package := source.package)
    ]
    origins += [
        f"[{each.name}](https://github.com/{each.name}/tree/{each.commit})"
        for source in sources.values()
        for each in source.repositories
    ]
    names = ", ".join(f"`{name}`" for name in sources)
    return f"| {names} | {credit} | {', '.join(dict.fromkeys(origins))} | {licence} | {caution} |\n"
