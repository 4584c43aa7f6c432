"""Keeps a spreadsheet from running a message as a formula, without losing a character."""

import re

SIGNS = (
    "=+\\-@"
    "\N{FULLWIDTH EQUALS SIGN}\N{FULLWIDTH PLUS SIGN}"
    "\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH COMMERCIAL AT}"
)
# Text that already looks guarded is guarded again, which is what makes `unguard` exact.
RISKY = re.compile(rf"'*(?:[\t\r\n]|[\s\0]*[{SIGNS}])")


def guard(text: str) -> str:
    return f"'{text}" if RISKY.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and RISKY.match(cell, 1) else cell
