"""Makes a text safe as a cell of a spreadsheet, without losing a character."""

import re

SIGNS = (
    "=+\\-@"
    "\N{FULLWIDTH EQUALS SIGN}\N{FULLWIDTH PLUS SIGN}"
    "\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH COMMERCIAL AT}"
)
# Text that already looks guarded is guarded again, which is what makes `unguard` exact.
_FORMULA = re.compile(rf"'*(?:[\t\r\n]|[\s\0]*[{SIGNS}])")
# What steers a terminal or reverses text is written as workbooks write it: `_x001B_`.
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\N{LINE SEPARATOR}-\N{RIGHT-TO-LEFT OVERRIDE}"
    "\N{LEFT-TO-RIGHT ISOLATE}-\N{POP DIRECTIONAL ISOLATE}]|_(?=x[0-9A-F]{4})"
)
_ESCAPE = re.compile("_x(00[0189][0-9A-F]|00[57]F|202[89A-E]|206[6-9])_")


def guard(text: str) -> str:
    cell = f"'{text}" if _FORMULA.match(text) else text
    return _CONTROL.sub(lambda control: f"_x{ord(control[0]):04X}_", cell)


def unguard(cell: str) -> str:
    if "_x" in cell:
        cell = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
