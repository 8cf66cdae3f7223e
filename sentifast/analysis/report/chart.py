"""The trend's chart. Bars are plain HTML, so only a report with dates waits for matplotlib to be imported."""

import base64
import io

import numpy as np
lazy from matplotlib import rc_context
lazy from matplotlib.figure import Figure

from sentifast.analysis.report.findings import period_name
from sentifast.columns import Columns

COLOURS = {"negative": "#c8402f", "positive": "#1f77a8"}  # as in page.css; told apart without red and green too
TEXT_COLOUR, GRID_COLOUR = "#566070", "#e3e6ea"
INCHES = (4.8, 2.5)  # small, so that its letters can still be read on a phone
MIN_TEXTS_TO_PLOT = 5
MAX_TICKS = 5
MAX_MARKED_POINTS = 30


def trend_chart(trend: Columns, unit: str) -> str | None:
    """The shares in each period with their intervals, as the address of an embedded SVG. None for under two points."""
    shown = trend.texts >= MIN_TEXTS_TO_PLOT
    if shown.sum() < 2:
        return None
    starts = trend.start[shown]
    days = starts.astype("datetime64[D]").astype(np.int64)
    figure = Figure(figsize=INCHES)
    axes = figure.add_axes((0.11, 0.12, 0.84, 0.84), ylim=(0, 1), frame_on=False)
    for side, colour in COLOURS.items():
        low, high = trend[f"{side}_low"][shown], trend[f"{side}_high"][shown]
        axes.fill_between(days, low, high, color=colour, alpha=0.15, linewidth=0)
        marker = "o" if len(days) <= MAX_MARKED_POINTS else ""
        axes.plot(days, trend[f"{side}_share"][shown], color=colour, marker=marker, markersize=3.5, clip_on=False)
    ticks = _spread_out(days)
    labels = [period_name(start, unit) for start in starts[ticks]]
    axes.set_xticks(days[ticks], [label.rsplit(" ", 1)[0] for label in labels] if unit == "week" else labels)
    axes.set_yticks(heights := np.linspace(0, 1, 5), [f"{height:.0%}" for height in heights])
    axes.tick_params(length=0, pad=6, labelsize=10, labelcolor=TEXT_COLOUR)
    axes.grid(axis="y", color=GRID_COLOUR)
    axes.set_axisbelow(True)
    with rc_context({"svg.hashsalt": "sentifast", "savefig.bbox": None}):  # the same report gives the same bytes
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None}, transparent=True)
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


def _spread_out(days: np.ndarray) -> list[int]:
    """The positions of some days that are far enough apart for their labels."""
    gap, ticks = (days[-1] - days[0]) / MAX_TICKS, [0]
    for position, day in enumerate(days):
        if day - days[ticks[-1]] > gap:
            ticks.append(position)
    return ticks
