"""`/bayeliff-admin import` and `export`. Files stay in memory: they hold members' text."""

import asyncio
import io
import re
from functools import partial
from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.access import can_read
from bayeliff.cog.interactions import Call, begin, command
from bayeliff.errors import BayeliffError
from bayeliff.files import FileError, ReadOptions, Upload, read_lessons
from bayeliff.files.phrases import read_phrases
from bayeliff.files.writer import write_stream
from bayeliff.teaching import exports
from bayeliff.teaching.imports import import_rows
from bayeliff.teaching.phrases import import_phrases

LARGEST_FILE = 40 * 2**20  # unpacked
LONGEST_REPORT = 1700

Format = Literal["jsonl", "json", "csv", "tsv", "xlsx", "transcript", "lines"]
Encoding = Literal[
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp1258",
    "cp874",
    "cp932",
    "cp949",
    "cp950",
    "gb18030",
    "mac-roman",
]

# The reader's advice names options as the command line spells them. Here they are escaped.
_OPTION = re.compile(r"\\-\\-(as|format|encoding|sheet|no\\-quotes|\w+\\-(?:column|label))\b")


@command(name="import", description="Teach from a file of labels, messages or phrases")
@app_commands.rename(what="as", file_format="format")
@app_commands.describe(
    file="CSV, a workbook, JSON or plain lines",
    what="What a file without labels holds",
    dry_run="Only say what would change",
    text_column="The column with the text, if it has an unusual name",
    label_column="The column with the label, if it has an unusual name",
    abusive_label="Unusual labels that mean abusive, with commas between them",
    fine_label="Unusual labels that mean fine, with commas between them",
    file_format="The format, if the file's name does not tell",
    encoding="For a file that is not UTF-8: cp1252 is Excel's plain CSV in much of the world",
    sheet="The sheet of a workbook",
    no_quotes="Quotes in a table are only text",
)
async def import_(
    interaction: discord.Interaction,
    file: discord.Attachment,
    what: Literal["abusive", "fine", "phrases"] | None = None,
    dry_run: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    abusive_label: str = "",
    fine_label: str = "",
    file_format: Format | None = None,
    encoding: Encoding = "utf-8",
    sheet: str | None = None,
    no_quotes: bool = False,
) -> None:
    call = await begin(interaction, "admin")
    options = ReadOptions(
        format=file_format,
        encoding=ReadOptions().encoding if encoding == "utf-8" else encoding,
        sheet=sheet,
        text_column=text_column,
        label_column=label_column,
        abusive_labels=_listed(abusive_label),
        fine_labels=_listed(fine_label),
        quotes=not no_quotes,
        max_bytes=LARGEST_FILE,
    )
    if file.size > LARGEST_FILE:
        raise BayeliffError("That file is over 40 MiB; the operator can use `bayeliff import`.")
    upload = Upload(file.filename, await file.read())
    try:
        if what == "phrases":
            import_id, lines = await _import_phrases(call, upload, options, dry_run)
        else:
            import_id, lines = await _import_labels(call, upload, options, what, dry_run)
    except FileError as error:
        raise BayeliffError(_shown(str(error))) from error
    await call.reply(f"{_headline(import_id, dry_run)}\n{_shown(*lines)}")


def _listed(labels: str) -> list[str]:
    return [label for label in labels.split(",") if label.strip()]


def _shown(*lines: str) -> str:
    """They may quote the file's cells."""
    text = display.literal("\n".join(lines), LONGEST_REPORT)
    return _OPTION.sub(lambda option: "`{}`".format(option[1].replace("\\-", "_")), text)


def _headline(import_id: int | None, dry_run: bool) -> str:
    if dry_run:
        return "Dry run: nothing was changed."
    if import_id:
        return f"Imported. To take it back, roll back import {import_id}."
    return "Nothing changed."


async def _import_labels(
    call: Call, upload: Upload, options: ReadOptions, what: str | None, dry_run: bool
) -> tuple[int | None, list[str]]:
    if not call.app.config.allow_learning:
        raise BayeliffError("Imported labels always teach, and the bot's operator forbids that.")
    remarks: list[str] = []
    report = await import_rows(
        call.app,
        call.server.id,
        read_lessons(upload, options, what == "abusive" if what else None, remarks.append),
        name=upload.name,
        moderator_id=call.member.id,
        dry_run=dry_run,
        presumed_fine=what == "fine",
    )
    return report.import_id, report.lines() + remarks


async def _import_phrases(
    call: Call, upload: Upload, options: ReadOptions, dry_run: bool
) -> tuple[int | None, list[str]]:
    found = await asyncio.to_thread(read_phrases, upload, options)
    report = await import_phrases(
        call.app, call.server, found, name=upload.name, moderator_id=call.member.id, dry_run=dry_run
    )
    return report.import_id, report.lines()


@command(description="Download this server's labels or phrases")
@app_commands.rename(file_format="format", what="as")
@app_commands.describe(
    file_format="csv (the default) opens in a spreadsheet; jsonl.gz is the smallest",
    what="Labels (the default) or phrases",
)
async def export(
    interaction: discord.Interaction,
    file_format: Literal["csv", "jsonl", "jsonl.gz"] = "csv",
    what: Literal["labels", "phrases"] = "labels",
) -> None:
    call = await begin(interaction, "admin")
    if what == "phrases":
        table, hidden = await exports.phrases(call.app, call.server), 0
    else:
        reads = partial(can_read, call.member)
        table, hidden = await exports.readable_labels(call.app, call.server, reads)
    name, content = f"{what}.{file_format}", io.BytesIO()
    count = await asyncio.to_thread(write_stream, content, name, table)
    if content.tell() > interaction.filesize_limit:
        raise BayeliffError("That is too large to upload; try jsonl.gz, or `bayeliff export`.")
    content.seek(0)
    note = f" {hidden:,} more are from channels that you cannot read." if hidden else ""
    summary = f"{display.plural(count, what.removesuffix('s'))}.{note}"
    await call.reply(summary, file=discord.File(content, name))
