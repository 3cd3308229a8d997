"""Reads a batch's items from a CSV file, and writes its results as CSV or JSON Lines."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from retinue.core import csvtext, json_size, jsontext
from retinue.core.errors import TooLarge

MAX_FILE_BYTES = 10 * 2**20
MAX_METADATA_COLUMNS = 200

_TEXT_COLUMNS = ("input", "thread", "on_behalf_of", "user")
_JSON_COLUMNS = ("context", "metadata", "limits")
_FIELD_COLUMN = re.compile(r"(?i)(context|metadata)\s*\.\s*(.+)")
_RESULT_COLUMNS = ("number", "status", "outcome", "output", "error", "cost_usd", "run", "input")

# For `context` and `parameters`, the JSON Schema that says which cells are not text.
Schemas = Mapping[str, Mapping[str, Any] | None]


def parse_items(text: str, schemas: Schemas, parameters: list[str] | None, max_items: int) -> dict[int, dict[str, Any]]:
    """Return the items by their line in the file. Raises ValueError, naming the line, or TooLarge.

    `parameters` has the parameters of the batch's saved prompt, or is None if the file has an `input` column.
    """
    json_size.check(text.replace('"', ""), "This file")  # A cell may hold JSON between its quotes.
    by_column = {csvtext.as_column(name): name for name in parameters or ()}
    known = [*_TEXT_COLUMNS, *_JSON_COLUMNS, *by_column]
    headings, rows = csvtext.read_table(text, required=["input"] if parameters is None else by_column, known=known)
    context = {csvtext.as_column(name): name for name in _list_properties(schemas, "context")}
    places = [_locate(heading, by_column, context) for heading in headings]
    if twice := next((place for place, count in Counter(places).items() if place[-1] and count > 1), None):
        raise ValueError(f"The column {'.'.join(twice)[:100]} appears twice.")
    items: dict[int, dict[str, Any]] = {}
    for line, cells in rows:
        if len(items) == max_items:
            raise TooLarge("too_many", f"A batch is limited to {max_items:,} items.")
        item = items[line] = {}
        # A whole object goes first, so that a column with one of its fields adds to it.
        for place, cell in sorted(
            ((places[index], cell) for index, cell in cells.items()), key=lambda one: len(one[0])
        ):
            try:
                _put_cell(item, place, cell, schemas)
            except ValueError as error:
                raise ValueError(f"Line {line}, column {'.'.join(place)[:100]}: {error}") from None
        if "user" in item:  # The results show an item's metadata, and not its user.
            item.setdefault("metadata", {})[headings[places.index(("user",))].strip()] = item["user"]
    if not items:
        raise ValueError("The file has no rows below its header.")
    return items


def stream_csv(pages: Iterator[list[Any]], metadata_keys: list[str]) -> Iterator[bytes]:
    headings = [*_RESULT_COLUMNS, *(f"metadata.{key}" for key in metadata_keys)]
    yield csvtext.format_rows([map(csvtext.as_safe_cell, headings)]).encode("utf-8-sig")
    for page in pages:
        rows = ([*map(item.get, _RESULT_COLUMNS), *map(item["metadata"].get, metadata_keys)] for item in page)
        yield csvtext.format_rows(map(csvtext.as_safe_cell, row) for row in rows).encode()


def _list_properties(schemas: Schemas, field: str) -> Mapping[str, Any]:
    return (schemas.get(field) or {}).get("properties") or {}


def _locate(heading: str, parameters: Mapping[str, str], context: Mapping[str, str]) -> tuple[str, ...]:
    """Return the field of an item that a column fills. A column that means nothing else is kept as metadata."""
    column, heading = csvtext.as_column(heading), heading.strip()
    if column in parameters:
        return "parameters", parameters[column]
    if column in (*_TEXT_COLUMNS, *_JSON_COLUMNS):
        return (column,)
    if field := _FIELD_COLUMN.fullmatch(heading):
        is_respelt = field[1].lower() == "context" and field[2] not in context.values()
        return field[1].lower(), context.get(csvtext.as_column(field[2]), field[2]) if is_respelt else field[2]
    # A misspelt `context.customer` that became metadata would leave the agent's rules without their facts.
    if "." in column and (meant := difflib.get_close_matches(column.partition(".")[0], ["context"], 1, 0.8)):
        raise ValueError(f"There is no column {heading[:100]!r}. Did you mean {meant[0]}.{heading.partition('.')[2]}?")
    return "metadata", heading


def _put_cell(item: dict[str, Any], place: tuple[str, ...], cell: str, schemas: Schemas) -> None:
    if place[0] in _TEXT_COLUMNS:
        item[place[0]] = cell
    elif len(place) == 1:
        if not isinstance(value := jsontext.as_value(cell), dict):
            raise ValueError(f"Give a JSON object, or use a column for each field, such as {place[0]}.customer.")
        item[place[0]] = jsontext.clean(value)
    else:
        schema = _list_properties(schemas, place[0]).get(place[1])
        item.setdefault(place[0], {})[place[1]] = _convert(
            cell, schema.get("type") if isinstance(schema, dict) else None
        )


def _convert(cell: str, kind: str | list[str] | None) -> Any:
    """Return a cell as text, unless its schema wants another type."""
    kinds = [kind] if isinstance(kind, str) else kind or ["string"]
    if "string" in kinds:
        return cell
    if re.fullmatch(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}", cell):
        raise ValueError(f"{cell} is ambiguous. Leave out any thousands separator, or add a zero after the decimals.")
    try:
        return jsontext.clean(jsontext.loads(cell.lower() if "boolean" in kinds else cell))
    except ValueError:
        raise ValueError(f"{cell[:100]!r} is not a JSON {kinds[0]}, such as 12.5 or true.") from None
