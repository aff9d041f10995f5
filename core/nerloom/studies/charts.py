"""A report's charts, as SVG."""

import io
import textwrap
import warnings
from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nerloom.studies import tables
from nerloom.studies.tables import Json, is_sure, marked, one_line

INK, FAINT = "#2853c4", "#8a94a3"  # the first is the pages' accent
MARKERS = "os^Dv"
LINE = 0.17  # inches

_style = rc_context(
    {
        "axes.grid": True,
        "axes.spines.right": False,
        "axes.spines.top": False,
        "font.size": 9,
        "grid.color": "#e6e9ee",
        "svg.fonttype": "none",
        "svg.hashsalt": "nerloom",  # the same results give the same file
        "text.parse_math": False,
    }
)


def by_section(board: Json) -> dict[str, list[str]]:
    cells = board["cells"]
    timed = [cell for cell in cells if cell["words_per_second"]]
    learned = [cell for cell in cells if cell["dev_f1"]]
    speeds = {marked(c): ([c["words_per_second"]], [c["f1"]]) for c in timed}
    curves = {marked(c): (range(1, len(c["dev_f1"]) + 1), c["dev_f1"]) for c in learned}
    return {
        tables.SCORES: [intervals([board]), *_lines(curves, "epoch", "dev F1, mean over seeds")],
        tables.EFFECTS: [_effects(board["effects"])] if board["effects"] else [],
        tables.COSTS: _lines(speeds, "words tagged a second", "entity F1"),
    }


def data_url(svg: str) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


@_style
def intervals(boards: Sequence[Json]) -> str:
    heights = [1.2 + _height(list(map(marked, board["cells"]))) for board in boards]
    figure = Figure((8, sum(heights) or 1), layout="constrained")
    grid = figure.add_gridspec(len(boards) or 1, height_ratios=heights or None)
    for row, board in enumerate(boards):
        axes, cells = figure.add_subplot(grid[row]), board["cells"]
        _ranges(axes, [(marked(cell), cell["f1"], cell["interval"], INK) for cell in cells])
        axes.axvline(100 * board["floors"]["dictionary"]["f1"], color=FAINT, linestyle="--")
        axes.set_title(_wrapped(tables.title(board), 70), loc="right")
        axes.set_xlabel("entity F1, 95% interval; dashed: training dictionary")
    return _svg(figure)


@_style
def _effects(effects: Sequence[Json]) -> str:
    names = list(map("{axis}: {a} against {b}".format_map, effects))
    figure = Figure((8, 0.8 + _height(names)), layout="constrained")
    axes = figure.add_subplot(xlabel="effect on F1, in points; grey: may be only noise")
    rows = zip(names, effects, strict=True)
    _ranges(
        axes, [(n, e["difference"], e["interval"], INK if is_sure(e) else FAINT) for n, e in rows]
    )
    axes.axvline(0, color="black", linewidth=0.8)
    return _svg(figure)


@_style
def _lines(series: Mapping[str, tuple[Any, list[float]]], x_name: str, y_name: str) -> list[str]:
    """A chart with a line or a point for each system, if there is any."""
    if not series:
        return []
    figure = Figure((9, max(3.2, _height(list(series)))), layout="constrained")
    axes = figure.add_subplot(xlabel=x_name, ylabel=y_name)
    for n, (x, f1s) in enumerate(series.values()):
        marker = MARKERS[n // 10 % len(MARKERS)]
        axes.plot(x, [100 * f1 for f1 in f1s], color=f"C{n % 10}", marker=marker)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    names = list(map(_wrapped, series))
    figure.legend(list(axes.lines), names, loc="outside right upper", frameon=False)
    return [_svg(figure)]


def _ranges(axes: Axes, rows: Sequence[tuple[str, float, list[float], str]]) -> None:
    for place, (_, value, interval, colour) in enumerate(rows):
        axes.plot([100 * edge for edge in interval], [place, place], color=colour)
        axes.plot(100 * value, place, "o", color=colour)
    axes.set_yticks(range(len(rows)), [_wrapped(name) for name, *_ in rows])
    axes.set_ylim(len(rows) - 0.5, -0.5)


def _wrapped(name: str, width: int = 40) -> str:
    return textwrap.fill(one_line(name), width)


def _height(names: Sequence[str]) -> float:
    """Of a row for each name, in inches."""
    return len(names) * LINE * (1.5 + max(_wrapped(name).count("\n") for name in names))


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    # The browser draws the text, so a letter that matplotlib's font lacks does no harm.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
