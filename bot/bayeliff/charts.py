"""Small charts as PNG. Run as a module, it turns a JSON chart on stdin into a picture."""

import asyncio
import contextlib
import io
import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import msgspec
from anyascii import anyascii

from bayeliff.errors import BayeliffError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PANEL_INCHES = (6.4, 3.6)
DOTS_PER_INCH = 130
MOST_NAMED_TICKS = 16
USUAL_FONT = "DejaVu Sans"  # it comes with matplotlib
ROW_INCHES = 0.42
UP, DOWN, STILL = "#c9353f", "#217a48", "#6b7280"


class Series(msgspec.Struct, frozen=True):
    name: str
    x: list[float | str]
    y: list[float]
    style: Literal["line", "dashed", "stacked"] = "line"


class Chart(msgspec.Struct, frozen=True, tag=True):
    title: str
    series: list[Series]
    x_label: str = ""
    y_label: str = ""
    log_x: bool = False


class Move(msgspec.Struct, frozen=True):
    name: str
    before: float
    after: float


class Moves(msgspec.Struct, frozen=True, tag=True):
    """Probabilities before and after, as one arrow a row, across the line where flagging starts."""

    title: str
    rows: list[Move]
    threshold: float


Panel = Chart | Moves


def draw(*charts: Panel) -> bytes:
    """Draw the charts side by side, or moves one under another. This blocks; see `render`."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    width, height = PANEL_INCHES
    rows = [len(chart.rows) + 2 for chart in charts if isinstance(chart, Moves)]
    picture = io.BytesIO()
    families, legible = _with_fonts(charts)
    # Labels may be users' words, and a dollar sign would otherwise start a formula.
    with mpl.rc_context({"text.parse_math": False, "font.family": families}):
        if len(rows) == len(charts):
            figure = Figure(figsize=(width * 1.2, ROW_INCHES * sum(rows)), layout="constrained")
            panels = figure.subplots(len(rows), squeeze=False, height_ratios=[n - 2 for n in rows])
        else:
            figure = Figure(figsize=(width * len(charts), height), layout="constrained")
            panels = figure.subplots(1, len(charts), squeeze=False)
        for axes, chart in zip(panels.flat, legible, strict=True):
            if isinstance(chart, Moves):
                _draw_moves(axes, chart)
            else:
                _draw_panel(axes, chart)
        figure.savefig(picture, format="png", dpi=DOTS_PER_INCH)
    return picture.getvalue()


async def render(*charts: Panel) -> bytes:
    """Draw in a short-lived process: matplotlib would stall the loop and keep 40 MB."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, stderr=pipe
    )
    try:
        picture, _ = await process.communicate(msgspec.json.encode(charts))
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()
        raise
    if process.returncode:
        raise BayeliffError("The chart could not be drawn. Is matplotlib installed?")
    return picture


def _with_fonts(charts: Sequence[Panel]) -> tuple[list[str], list[Panel]]:
    """Fonts for the charts' text, and the charts with Latin letters for what no font here has."""
    text = msgspec.json.encode(charts).decode()
    families, missing = _fonts_for({ord(char) for char in text if not char.isascii()})
    spelt = {code: msgspec.json.encode(anyascii(chr(code))).decode()[1:-1] for code in missing}
    return families, msgspec.json.decode(text.translate(spelt), type=list[Panel])


def _fonts_for(codes: set[int]) -> tuple[list[str], set[int]]:
    """The families that draw these characters, and the characters that none draws."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    families: list[str] = []
    for family in dict.fromkeys([USUAL_FONT, *sorted(font.name for font in fontManager.ttflist)]):
        if families and not codes:
            break
        if family.replace(" ", "").lstrip(".").startswith("LastResort"):  # it draws only boxes
            continue
        font = get_font(findfont(FontProperties(family=[family])))
        drawn = {code for code in codes if font.get_char_index(code)}
        if drawn or not families:
            families.append(family)
            codes = codes - drawn
    return families, codes


def _draw_moves(axes: "Axes", chart: Moves) -> None:
    for place, move in enumerate(chart.rows):
        change = move.after - move.before
        colour = STILL if abs(change) < 0.005 else UP if change > 0 else DOWN
        axes.plot([move.before, move.after], [place, place], color=colour, linewidth=2.5)
        axes.plot(move.before, place, "o", color=colour, markerfacecolor="white", markersize=8)
        head = "o" if colour == STILL else ">" if change > 0 else "<"
        axes.plot(move.after, place, head, color=colour, markersize=10)
        scores = map(_percent, (move.before, move.after))
        axes.text(1.05, place, " \N{RIGHTWARDS ARROW} ".join(scores), color=colour, va="center")
    axes.axvspan(chart.threshold, 1.03, color=UP, alpha=0.07, linewidth=0)
    axes.set(xlim=(-0.03, 1.03), ylim=(len(chart.rows) - 0.5, -0.5))
    axes.set_title(chart.title, loc="left", fontweight="bold")
    axes.set_xticks([0, chart.threshold, 1], ["0%", "flagged from here", "100%"])
    axes.set_yticks(range(len(chart.rows)), [move.name for move in chart.rows])
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)


def _percent(score: float) -> str:
    return ">99%" if score > 0.99 else "<1%" if score < 0.01 else f"{score:.0%}"


def _draw_panel(axes: "Axes", chart: Chart) -> None:
    heights: Counter[float | str] = Counter()
    for index, series in enumerate(chart.series):
        look = {"label": series.name, "color": f"C{index}"}
        if series.style == "stacked":
            axes.bar(series.x, series.y, bottom=[heights[x] for x in series.x], **look)  # type: ignore[arg-type]
            heights.update(dict(zip(series.x, series.y, strict=True)))
        else:
            axes.plot(series.x, series.y, "--" if series.style == "dashed" else ".-", **look)  # type: ignore[arg-type]
    axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    _set_ticks(axes, chart)
    if len(chart.series) > 1:
        axes.legend(frameon=False)


def _set_ticks(axes: "Axes", chart: Chart) -> None:
    from matplotlib.ticker import MaxNLocator

    if all(y % 1 == 0 for series in chart.series for y in series.y):  # no half cards
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    if chart.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    elif any(isinstance(x, str) for series in chart.series for x in series.x):
        axes.xaxis.set_major_locator(MaxNLocator(MOST_NAMED_TICKS, integer=True, min_n_ticks=1))
        axes.tick_params(axis="x", labelrotation=45)


if __name__ == "__main__":
    sys.stdout.buffer.write(draw(*msgspec.json.decode(sys.stdin.buffer.read(), type=list[Panel])))
