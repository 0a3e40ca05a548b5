"""Charts drawn on the server as SVG.

Positions are percentages, so a chart fills any width while its text keeps its size. Colours come
from classes in base.css.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

_GRID_STEPS = 4
_X_LABELS = 4


class Series(NamedTuple):
    name: str
    # (x, y), in the order of x. A y of None leaves a gap until the next point.
    points: Sequence[tuple[float, float | None]]


class _Axis(NamedTuple):
    low: float
    high: float
    step: float

    def percent(self, value: float) -> float:
        return round(100 * (self.high - value) / (self.high - self.low), 1)


def bar_chart(
    bars: Sequence[tuple[str, Sequence[float]]],
    names: Sequence[str],
    description: str,
    show: Callable[[int], str] = str,
) -> Markup:
    """Each bar is a label and one value for each of up to three `names`, stacked."""
    axis = _axis(0, max((sum(values) for _, values in bars), default=0))
    width = 100 / max(len(bars), 1)
    shapes, ticks = [], []
    for place, (label, values) in enumerate(bars):
        below = 0.0
        for series, value in enumerate(values):
            if value:
                top = axis.percent(below + value)
                shapes.append(
                    f'<rect class="series-{series}" x="{(place + 0.15) * width:.2f}%" y="{top}%" '
                    f'width="{0.7 * width:.2f}%" height="{axis.percent(below) - top:.1f}%"><title>'
                    f"{escape(label)}, {escape(names[series])}: {escape(show(round(value)))}"
                    "</title></rect>"
                )
                below += value
        if place % math.ceil(len(bars) / _X_LABELS) == 0:
            ticks.append(_x_label((place + 0.5) * width, label, "middle"))
    return _figure(axis, show, "".join(shapes + ticks), names, description)


def line_chart(
    series: Sequence[Series],
    x_labels: Sequence[tuple[float, str]],
    description: str,
    show: Callable[[int], str] = str,
    marks: Sequence[tuple[float, float, str]] = (),
) -> Markup:
    """Up to three stepped lines: a value holds until the next point.

    The x axis runs from the first of `x_labels` to the last. `marks` are (x, y, tooltip).
    """
    values = [y for one in series for _, y in one.points if y is not None]
    low, high = min(values, default=0), max(values, default=0)
    margin = (high - low) * 0.1 or high * 0.05
    axis = _axis(max(low - margin, 0), high + margin)
    start, span = x_labels[0][0], (x_labels[-1][0] - x_labels[0][0]) or 1

    def across(x: float) -> float:
        return round(100 * (x - start) / span, 1)

    shapes = ['<svg viewBox="0 0 100 100" preserveAspectRatio="none">']
    for number, one in enumerate(series):
        path, drawing = [], False
        for x, y in one.points:
            if drawing:
                path.append(f"H{across(x)}")
            if y is not None:
                path.append(f"V{axis.percent(y)}" if drawing else f"M{across(x)} {axis.percent(y)}")
            drawing = y is not None
        ending = "H100" if drawing else ""
        shapes.append(f'<path class="series-{number}" d="{"".join(path)}{ending}"/>')
    shapes.append("</svg>")
    shapes += (
        f'<circle cx="{across(x)}%" cy="{axis.percent(y)}%" r="4.5">'
        f"<title>{escape(tooltip)}</title></circle>"
        for x, y, tooltip in marks
    )
    anchors = ["start", *["middle"] * (len(x_labels) - 2), "end"]
    shapes += (
        _x_label(across(x), label, anchor)
        for (x, label), anchor in zip(x_labels, anchors, strict=False)
    )
    names = [one.name if one.points else "" for one in series]
    return _figure(axis, show, "".join(shapes), names, description)


def _axis(low: float, high: float) -> _Axis:
    """Round bounds around the values, in whole steps of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / _GRID_STEPS, 1)
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough)
    bottom = math.floor(low / step) * step
    return _Axis(bottom, max(math.ceil(high / step) * step, bottom + step), step)


def _x_label(percent: float, label: str, anchor: str) -> str:
    return (
        f'<text x="{percent:.1f}%" y="100%" dy="20" text-anchor="{anchor}">{escape(label)}</text>'
    )


def _figure(
    axis: _Axis, show: Callable[[int], str], shapes: str, names: Sequence[str], description: str
) -> Markup:
    keys = [f'<span class="key-{n}">{escape(name)}</span>' for n, name in enumerate(names) if name]
    legend = f"<figcaption>{''.join(keys)}</figcaption>" if len(keys) > 1 else ""
    return Markup(
        f'<figure class="chart"><svg role="img" aria-label="{escape(description)}">'
        f"{_grid(axis, show)}{shapes}</svg>{legend}</figure>"
    )


@lru_cache(maxsize=1024)
def _grid(axis: _Axis, show: Callable[[int], str]) -> str:
    """Axes are round, so most charts share theirs with many others."""
    grid = []
    for count in range(round((axis.high - axis.low) / axis.step) + 1):
        value = axis.low + count * axis.step
        y = axis.percent(value)
        grid.append(
            f'<line x2="100%" y1="{y}%" y2="{y}%"/><text x="-8" y="{y}%" dy="4" '
            f'text-anchor="end">{escape(show(round(value)))}</text>'
        )
    return "".join(grid)
