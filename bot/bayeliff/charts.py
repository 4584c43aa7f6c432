"""Small charts as PNG. Run as a module, it turns a JSON chart on stdin into a picture."""

import asyncio
import contextlib
import io
import sys
from collections import Counter
from typing import TYPE_CHECKING, Literal

import msgspec

from bayeliff.errors import BayeliffError

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PANEL_INCHES = (6.4, 3.6)
DOTS_PER_INCH = 130
MOST_NAMED_TICKS = 16


class Series(msgspec.Struct, frozen=True):
    name: str
    x: list[float | str]
    y: list[float]
    style: Literal["line", "dashed", "bars", "stacked"] = "line"


class Chart(msgspec.Struct, frozen=True):
    title: str
    series: list[Series]
    x_label: str = ""
    y_label: str = ""
    log_x: bool = False


def draw(*charts: Chart) -> bytes:
    """Draw the charts side by side. This blocks; the bot uses `render`."""
    import matplotlib as mpl
    from matplotlib.figure import Figure

    width, height = PANEL_INCHES
    picture = io.BytesIO()
    # Labels may be users' words, and a dollar sign would otherwise start a formula.
    with mpl.rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(width * len(charts), height), layout="constrained")
        for place, chart in enumerate(charts, 1):
            _draw_panel(figure.add_subplot(1, len(charts), place), chart)
        figure.savefig(picture, format="png", dpi=DOTS_PER_INCH)
    return picture.getvalue()


async def render(*charts: Chart) -> bytes:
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


def _draw_panel(axes: "Axes", chart: Chart) -> None:
    heights: Counter[float | str] = Counter()
    for index, series in enumerate(chart.series):
        look = {"label": series.name, "color": f"C{index}"}
        if series.style == "bars":
            axes.bar(series.x, series.y, **look)  # type: ignore[arg-type]
        elif series.style == "stacked":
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
    sys.stdout.buffer.write(draw(*msgspec.json.decode(sys.stdin.buffer.read(), type=list[Chart])))
