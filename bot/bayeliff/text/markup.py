"""Discord markup and code. Every rewrite keeps the text's length, so offsets stay true."""

import re

from bayeliff.text.characters import SEAM

_LINK_TARGET = re.compile(r"\]\(<?https?://[^\s)]*\)?", re.IGNORECASE)
_SEAMS = re.compile(r"~~|__|\\(?=[*_~|`])")
LINK = r"""
      (?:https?|ftp|steam)://[^\s<>`]+
    | (?<![\w.-]) (?: www\.\w | [\w.-]{1,80}\.(?:com|net|org|gg|io|tv|be|me|co)/ ) [^\s<>`]*
"""
_NOT_PROSE = re.compile(
    LINK
    + r"""
    | (?<![\w.+-]) [\w.+-]{1,64} @ [\w.-]{1,80} \.(?:com|net|org|edu|gov)\b
    | <(?: @[!&]?\d+ | \#\d+ | a?:\w{1,32}:\d+ | t:-?\d+(?::\w)? | id:\w+ | /[\w-]+:\d+ )>
    | @(?:everyone|here)\b
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_MAY_HOLD_MARKUP = re.compile(r"[/<@~_\\]|www\.", re.IGNORECASE)
_EMPHASIS = re.compile(r"(?<![^\s(|~_])(\*{1,3})(?=[^\s*])([^*\n]++)(?<=\S)\1(?!\*)")

# The language after an opening fence is not shown, unless it is all that the fence holds.
_CODE = re.compile(r"```(?:([\w+#-]{1,12})\n(?!\s*```))?(.+?)```|`([^`]+)`", re.DOTALL)
_LANGUAGE = re.compile(
    r"ansi|bash|c|c#|c\+\+|console|cpp|cs|csharp|css|diff|fix|go|html|ini|java|javascript|jsx?|json"
    r"|kotlin|kt|lua|md|php|powershell|py|python|rb|ruby|rs|rust|sh|shell|sql|swift|text|toml|tsx?"
    r"|txt|typescript|xml|ya?ml",
    re.IGNORECASE,
)
_CODE_SIGN = re.compile(
    r"""
      \w\( | \w\[ | \w::\w | [{}] | ^\s*(?:\#|//|/\*)
    | [\w\])]\ ?[-+*/:!=<>]?=\ ?[\w"'\[(-] | [-=]> | && | </\w | \s--?[A-Za-z0-9] | \$\(
    | ^\s*(?:import|from|def|class|return|raise|sudo|git|killall|pkill|\#include|\$)\s
    """,
    re.VERBOSE | re.ASCII,
)
_IDENTIFIER = re.compile(r"(?<![\w.])(?=[\w.]*?[A-Za-z0-9]{2}[._][A-Za-z]{2})[\w.]+", re.ASCII)
# Inside code, three words in a row are prose, as is anything said to "you" or in CJK.
_PROSE = re.compile(
    r"""
      (?<![\w.$'-]) (?: (?:you|u|ur|your)\ | WORD GAP WORD GAP ) WORD (?: GAP WORD )*
    | [\u2e80-\ud7a3]{3,}
    """.replace("WORD", r"[^\W\d_]++(?:'[a-z]++)?+(?![\w(\[]|\.\w)").replace(
        "GAP", r",?\ ++(?:[|*~]++\ ++)?"
    ),
    re.VERBOSE | re.IGNORECASE,
)
_LINE = re.compile(r".+")


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _seam(match: re.Match[str]) -> str:
    return SEAM * len(match[0])


def clear_markup(chunk: str) -> str:
    """Turn marks that can split a word into seams, and blank links, mentions and the like."""
    if not _MAY_HOLD_MARKUP.search(chunk):
        return chunk
    if "](" in chunk:
        chunk = _LINK_TARGET.sub(_seam, chunk.replace("[", SEAM))
    return _SEAMS.sub(_seam, _NOT_PROSE.sub(_blank, chunk))


def clear_emphasis(text: str) -> str:
    """Turn paired asterisks into seams, so that `**Plan A**` does not end in a masked word."""
    return _EMPHASIS.sub(lambda m: SEAM * len(m[1]) + m[2] + SEAM * len(m[1]), text)


def clear_code(text: str) -> str:
    """Blank the code between backticks, and keep the prose there."""
    return _CODE.sub(_clear_block, text)


def _clear_block(block: re.Match[str]) -> str:
    if block[3]:
        return f"`{_LINE.sub(_clear_line, block[3])}`"
    opening = block.string[block.start() : block.start(2)]
    if _LANGUAGE.fullmatch(block[1] or ""):
        opening = "\n".rjust(len(opening))
    return f"{opening}{_LINE.sub(_clear_line, block[2])}```"


def _clear_line(line: re.Match[str]) -> str:
    if not _CODE_SIGN.search(line[0]):
        return _IDENTIFIER.sub(_blank, line[0])
    kept = [" "] * len(line[0])
    for prose in _PROSE.finditer(line[0]):
        kept[prose.start() : prose.end()] = prose[0]
    return "".join(kept)
