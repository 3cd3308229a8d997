"""Computes the coordinates from which a template draws a stacked bar chart, with one bar for each day."""

import math
from collections.abc import Callable, Sequence
from typing import Any

HEIGHT = 100


def build_chart(
    title: str,
    headline: str,
    days: Sequence[Any],
    series: dict[str, str],
    format_value: Callable[[float], str],
    note: str = "",
) -> dict[str, Any]:
    """Return a chart's template context. `series` maps each field of a day to its label, from the bottom up."""
    rows = [[float(day[field] or 0) for field in series] for day in days]
    top = _round_up(max(map(sum, rows)))
    bars = []
    for column, (day, values) in enumerate(zip(days, rows, strict=True)):
        parts = [
            {
                "y": f"{HEIGHT - sum(values[: index + 1]) / top * HEIGHT:.2f}",
                "height": f"{value / top * HEIGHT:.2f}",
                "field": field,
            }
            for index, (field, value) in enumerate(zip(series, values, strict=True))
            if value
        ]
        bars.append({"x": column * 10 + 1, "day": day["day"], "parts": parts, "labels": [*map(format_value, values)]})
    return {
        "title": title,
        "headline": headline,
        "note": note,
        "series": series.items(),
        "bars": bars,
        "top": format_value(top),
        "width": len(days) * 10,
        "is_empty": not any(bar["parts"] for bar in bars),
    }


def _round_up(value: float) -> float:
    size = 10.0 ** math.floor(math.log10(value or 1))
    return next(step * size for step in (1, 2, 3, 5, 10) if step * size >= value)
