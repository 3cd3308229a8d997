"""Reads CSV files as spreadsheets save them, and writes cells that a spreadsheet cannot take for formulas."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from retinue.core import json_size, jsontext
from retinue.core.errors import TooLarge

MAX_CELL = 30_000  # A longer cell spills over in Excel, and the rest would begin a cell of its own.
MAX_COLUMNS = 20_000

_MAX_HEADER_ROW = 30
# Where the list separator is a semicolon or a tab, a cell can begin after one, or after a line break.
_FORMULA_START = re.compile(r'(^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@＝＋－＠])')  # noqa: RUF001

Row = tuple[int, dict[int, str]]  # A line number, and the row's cells that are not empty, by their index.


def read_table(text: str, *, required: Collection[str], known: Collection[str]) -> tuple[list[str], Iterator[Row]]:
    """Return the headings, and the rows below them. Raises ValueError, naming the line, or TooLarge.

    The header is the first row that names a `required` column, so that no cell's text can replace the header.
    The separator is the one that finds the most `known` columns in that row.
    """
    if sum(map(text.count, "\n\r;\t|")) > json_size.MAX_VALUES:
        raise TooLarge("too_large", f"This file holds more than {json_size.MAX_VALUES:,} lines or cells.")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    found = []
    for separator in ",;\t|":
        with suppress(ValueError):
            for line, cells in islice(_read_rows(text, separator), _MAX_HEADER_ROW):
                if not (names := set(map(as_column, cells))).isdisjoint(required):
                    found.append((line, -len(names.intersection(known)), separator))
    if not found:
        wanted = " and ".join(f"`{name}`" for name in required) or "a parameter of the prompt"
        raise ValueError(f"No row names the columns. A CSV file needs a header with {wanted} in it.")
    header_line, _, separator = min(found, key=lambda one: one[:2])
    rows = (row for row in _read_rows(text, separator) if row[0] >= header_line)
    if len(headings := [*map(jsontext.clean_text, next(rows)[1])]) > MAX_COLUMNS:
        raise TooLarge("too_large", f"This file has more than {MAX_COLUMNS:,} columns.")
    return headings, _select_cells(rows, [*map(as_column, headings)])


def as_column(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().lower())


def as_safe_cell(value: Any) -> str:
    """Return a value as text, with an apostrophe wherever a spreadsheet could find the start of a formula."""
    if not isinstance(value, str | dict | list):
        return "" if value is None else jsontext.dumps(value)
    text = _FORMULA_START.sub("'", (value if isinstance(value, str) else jsontext.dumps_as_line(value))[: MAX_CELL + 1])
    return text if len(text.encode("utf-16-le")) <= 2 * MAX_CELL else f"{text[: MAX_CELL // 2]} [cut]"


def format_rows(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _read_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {line} has a quote that is not closed or not doubled: {error}.") from None


def _select_cells(rows: Iterator[tuple[int, list[str]]], names: list[str]) -> Iterator[Row]:
    """Leave out the empty rows, and any row that repeats the header."""
    for line, cells in rows:
        given = {index: jsontext.clean_text(cell.strip()) for index, cell in enumerate(cells) if cell.strip()}
        if any(index >= len(names) or not names[index] for index in given):
            raise ValueError(
                f"Line {line} has a value with no column header. Quote any value that contains the separator."
            )
        if given and [*map(as_column, cells)] != names:
            yield line, given
