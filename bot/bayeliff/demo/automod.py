"""AutoMod's keyword matching, as Discord documents it. Regular expressions are not applied."""

import re
from collections.abc import Mapping, Sequence


def matching_keyword(metadata: Mapping[str, Sequence[str]], text: str) -> str | None:
    for allowed in metadata.get("allow_list", ()):
        text = _pattern(allowed).sub(" ", text)
    keywords = metadata.get("keyword_filter", ())
    return next((keyword for keyword in keywords if _pattern(keyword).search(text)), None)


def _pattern(keyword: str) -> re.Pattern[str]:
    before, after = (r"\S*" if edge == "*" else "" for edge in (keyword[0], keyword[-1]))
    return re.compile(
        rf"(?<!\S){before}{re.escape(keyword.strip('*'))}{after}(?!\S)", re.IGNORECASE
    )
