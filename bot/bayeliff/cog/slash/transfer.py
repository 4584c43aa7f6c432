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
from bayeliff.cog.interactions import Call, command
from bayeliff.errors import BayeliffError
from bayeliff.files.rows import FORMATS, FileError, ReadOptions, Upload
from bayeliff.files.writer import write_stream
from bayeliff.teaching import transfer

LARGEST_FILE = 40 * 2**20  # unpacked
LONGEST_REPORT = 1700

WINDOWS_PAGES = (1252, 1250, 1251, *range(1253, 1259), 874, 932, 949, 950)
ENCODINGS = ("utf-8", "utf-16", *(f"cp{page}" for page in WINDOWS_PAGES), "gb18030", "mac-roman")

# The reader's advice names options as the command line spells them. Here they are escaped.
_OPTION = re.compile(r"\\-\\-(as|format|encoding|sheet|no\\-quotes|\w+\\-(?:column|label))\b")


@command("admin", "Teach from a file of labels, messages or phrases", name="import")
@app_commands.rename(what="as", file_format="format")
@app_commands.choices(
    file_format=[app_commands.Choice(name=name, value=name) for name in FORMATS],
    encoding=[app_commands.Choice(name=name, value=name) for name in ENCODINGS],
)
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
    call: Call,
    file: discord.Attachment,
    what: Literal["abusive", "fine", "phrases"] | None = None,
    dry_run: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
    abusive_label: str = "",
    fine_label: str = "",
    file_format: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    no_quotes: bool = False,
) -> None:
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
    if what != "phrases" and not call.app.config.allow_learning:
        raise BayeliffError("Imported labels always teach, and the bot's operator forbids that.")
    upload, server_id = Upload(file.filename, await file.read()), call.server.id
    how = {"name": upload.name, "moderator_id": call.member.id, "dry_run": dry_run}
    remarks: list[str] = []
    try:
        content = await asyncio.to_thread(transfer.read_file, upload, options, what, remarks.append)
        report = await transfer.import_file(call.app, server_id, content, what, **how)
    except FileError as error:
        raise BayeliffError(_shown(str(error))) from error
    headline = "Dry run: nothing was changed." if dry_run else "Nothing changed."
    if report.import_id:
        headline = f"Imported. To take it back, roll back import {report.import_id}."
    await call.reply(f"{headline}\n{_shown(*report.lines(), *remarks)}")


def _listed(labels: str) -> list[str]:
    return [label for label in labels.split(",") if label.strip()]


def _shown(*lines: str) -> str:
    """They may quote the file's cells."""
    text = display.literal("\n".join(lines), LONGEST_REPORT)
    return _OPTION.sub(lambda option: "`{}`".format(option[1].replace("\\-", "_")), text)


@command("admin", "Download this server's labels or phrases")
@app_commands.rename(file_format="format", what="as")
@app_commands.describe(
    file_format="csv (the default) opens in a spreadsheet; jsonl.gz is the smallest",
    what="Labels (the default) or phrases",
)
async def export(
    call: Call,
    file_format: Literal["csv", "jsonl", "jsonl.gz"] = "csv",
    what: Literal["labels", "phrases"] = "labels",
) -> None:
    reads = partial(can_read, call.member)
    table, notes = await transfer.export(call.app, call.server, what, reads)
    name, content = f"{what}.{file_format}", io.BytesIO()
    count = await asyncio.to_thread(write_stream, content, name, table)
    if content.tell() > call.interaction.filesize_limit:
        raise BayeliffError("That is too large to upload; try jsonl.gz, or `bayeliff export`.")
    content.seek(0)
    summary = "\n".join([f"{display.plural(count, what.removesuffix('s'))}.", *notes])
    await call.reply(summary, file=discord.File(content, name))
