"""`/bayeliff-admin import` and `export`."""

import asyncio
import io
import re
import tempfile
from pathlib import Path, PurePosixPath
from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.access import can_read
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.errors import BayeliffError
from bayeliff.files import ReadOptions, read_rows, write_labels
from bayeliff.store.labels import standing_texts
from bayeliff.teaching.imports import ImportReport, import_rows

LARGEST_UPLOAD = 10 * 2**20
LARGEST_UNPACKED = 40 * 2**20

# The reader's advice names the command line's options. Discord has only those for columns.
_COLUMN_OPTION = re.compile(r"--(text|label)-column")
_OTHER_OPTION = re.compile(r", or give [a-z ]*--.*")


@command(name="import", description="Teach from a file of labelled texts")
@app_commands.describe(
    file="JSON Lines, CSV or TSV, with a text and a label in each row",
    dry_run="Only say what would change",
    text_column="The column with the text, if it has an unusual name",
    label_column="The column with the label, if it has an unusual name",
)
async def import_(
    interaction: discord.Interaction,
    file: discord.Attachment,
    dry_run: bool = False,
    text_column: str | None = None,
    label_column: str | None = None,
) -> None:
    call = await begin(interaction, "admin")
    options = ReadOptions(
        text_column=text_column, label_column=label_column, max_bytes=LARGEST_UNPACKED
    )
    report = await _import_upload(call, file, options, dry_run)
    if dry_run:
        head = "Dry run: nothing was changed."
    elif report.import_id:
        head = f"Imported and retrained. To take it back, roll back import {report.import_id}."
    else:
        head = "Nothing changed."
    await call.reply("\n".join([head, *report.lines()]))


async def _import_upload(
    call: Call, file: discord.Attachment, options: ReadOptions, dry_run: bool
) -> ImportReport:
    server_id = call.server.id
    if not call.app.config.allow_learning:
        raise BayeliffError("Imported labels always teach, and the bot's operator forbids that.")
    if file.size > LARGEST_UPLOAD:
        raise BayeliffError("That file is over 10 MiB; the operator can use `bayeliff import`.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + "".join(PurePosixPath(file.filename).suffixes[-2:]))
        await asyncio.to_thread(path.write_bytes, await file.read())
        try:
            return await import_rows(
                call.app,
                server_id,
                read_rows(path, options, labelled=True),
                name=file.filename,
                moderator_id=call.member.id,
                dry_run=dry_run,
            )
        except BayeliffError as error:
            # The message may quote the file's cells.
            cause = str(error).replace(str(path), file.filename).replace(path.name, file.filename)
            cause = _OTHER_OPTION.sub(".", _COLUMN_OPTION.sub(r"\1_column", cause))
            raise BayeliffError(display.literal(cause, 1500)) from error


@command(description="Download this server's labels")
@app_commands.rename(kind="format")
@app_commands.describe(kind="csv (the default) opens in a spreadsheet; jsonl.gz is the smallest")
async def export(
    interaction: discord.Interaction, kind: Literal["csv", "jsonl", "jsonl.gz"] = "csv"
) -> None:
    call = await begin(interaction, "admin")
    rows = await standing_texts(call.app.db.reader, call.server.id)
    channels = await asyncio.to_thread(lambda: {channel_id for _, _, channel_id in rows})
    readable = {channel for channel in channels if await can_read(call.member, channel)}
    labels = ((text, bool(abusive)) for text, abusive, channel in rows if channel in readable)
    name = f"labels.{kind}"
    with tempfile.TemporaryDirectory() as folder:
        count = await asyncio.to_thread(write_labels, Path(folder, name), labels)
        content = await asyncio.to_thread(Path(folder, name).read_bytes)
    if len(content) > LARGEST_UPLOAD:
        raise BayeliffError("That is too large to upload; try jsonl.gz, or `bayeliff export`.")
    hidden = len(rows) - count
    note = f" {hidden:,} more are from channels that you cannot read." if hidden else ""
    await call.reply(
        f"{display.plural(count, 'label')}.{note}", file=discord.File(io.BytesIO(content), name)
    )
