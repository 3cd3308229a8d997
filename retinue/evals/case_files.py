"""Parses eval cases from JSON Lines, a JSON list, tau2-bench tasks, or CSV."""

import difflib
import re
from collections.abc import Iterator
from typing import Any

from retinue.core import csvtext, json_size, jsontext
from retinue.core.csvtext import as_column
from retinue.core.errors import TooLarge

MAX_FILE_BYTES = 10 * 2**20
MAX_UNUSED_COLUMNS = 100

_TEXT = ("name", "description", "input")
_JSON = ("context", "files", "tool_results", "decisions", "answers", "expect")
_TOOLS = {"expected_tools": "calls", "forbidden_tools": "forbidden"}
_EXPECT_COLUMNS = ("status", "outcome", "output", "output_contains", "approvals", "max_steps", "max_cost_usd", *_TOOLS)
COLUMNS = (*_TEXT, "kind", *_JSON, *_EXPECT_COLUMNS)

_NONE = re.compile(
    r"(?i)\W*(none|nothing|nil|null|empty|false|0|n/?a|no([\s_-]*(tools?|approvals?))?([\s_-]*calls?)?)?\W*"
)
_JSON_START = re.compile(r"""\s*(\{\s*["'}]|\[\s*[{\]])""")
_ANY = ("*", "all", "any")

LocatedCase = tuple[str, dict[str, Any]]


def parse_cases(text: str) -> list[LocatedCase]:
    """Return each case with its location, such as "Line 3". Raises ValueError, naming the location, or TooLarge."""
    is_json = _JSON_START.match(text)
    _check_size(text, is_json=bool(is_json))
    if not (cases := list(_parse_json_cases(text) if is_json else _parse_csv_cases(text))):
        raise ValueError("The file has no cases.")
    return [(place, jsontext.clean(case)) for place, case in cases]


def list_unused_columns(text: str) -> list[str]:
    """Return the headings of a valid CSV file's columns that mean nothing to a case."""
    return [] if _JSON_START.match(text) else _select_unused(_read_table(text)[0])


def _select_unused(headings: list[str]) -> list[str]:
    unused = [heading for heading in headings if as_column(heading) not in ("", *COLUMNS)]
    return [heading.strip()[:100] for heading in unused[:MAX_UNUSED_COLUMNS]]


def _check_size(text: str, *, is_json: bool) -> None:
    # A CSV cell holds JSON between quotes, so remove the quotes to let the size check see that JSON.
    json_size.check(text if is_json else text.replace('"', ""), "This file")
    if is_json and sum(map(text.count, "\n\r")) > json_size.MAX_VALUES:
        raise TooLarge("too_large", f"This file holds more than {json_size.MAX_VALUES:,} lines or cells.")


def _parse_json_cases(text: str) -> Iterator[LocatedCase]:
    if text.lstrip().startswith("["):
        items = [(f"Item {number}", item) for number, item in enumerate(_load_json(text, "The file"), 1)]
    elif re.match(r"\s*\{\s*[\r\n]", text):  # The file is one case that spans several lines.
        items = [("The case", _load_json(text, "The file"))]
    else:
        lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
        items = [(f"Line {number}", _load_json(line, f"Line {number}")) for number, line in lines if line.strip()]
    for place, item in items:
        if not isinstance(item, dict):
            raise ValueError(f"{place} is not a JSON object.")
        is_tau2 = "evaluation_criteria" in item
        yield place, _parse_tau2(item, place) if is_tau2 else {as_column(key): item[key] for key in item}


def _parse_tau2(task: dict[str, Any], place: str) -> dict[str, Any]:
    """Convert a tau2-bench task. A task holds no tool results, so each expected call gets `{"ok": true}`."""
    try:
        scenario, criteria = task["user_scenario"]["instructions"], task["evaluation_criteria"]
        calls = [{"tool": action["name"], "arguments": action["arguments"]} for action in criteria.get("actions") or ()]
        parts = ("reason_for_call", "known_info")
        facts = [scenario] if isinstance(scenario, str) else [scenario[part] for part in parts if scenario.get(part)]
        return {
            "name": f"task-{task['id']}",
            "description": "\n".join(criteria.get("nl_assertions") or ()),
            "input": "\n".join(facts),
            "tool_results": [{**call, "result": {"ok": True}} for call in calls],
            "expect": ({"calls": calls} if calls else {}) | {"output_contains": criteria.get("communicate_info") or []},
        }
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"{place} looks like a task of tau2-bench, but is incomplete: {error!r}.") from None


def _read_table(text: str) -> tuple[list[str], Iterator[csvtext.Row]]:
    return csvtext.read_table(text, required=["input"], known=COLUMNS)


def _parse_csv_cases(text: str) -> Iterator[LocatedCase]:
    headings, rows = _read_table(text)
    names = list(map(as_column, headings))
    for heading in _select_unused(headings):
        # A misspelt check that was ignored would let a failing agent pass.
        if meant := difflib.get_close_matches(as_column(heading), set(COLUMNS) - {*names}, 1, 0.85):
            raise ValueError(
                f"There is no column {heading!r}. Did you mean {meant[0]}? The columns are: {', '.join(COLUMNS)}."
            )
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise ValueError(f"The column {twice[0]} appears twice.")
    for line, cells in rows:
        if given := {names[index]: cell for index, cell in cells.items() if names[index] in COLUMNS}:
            yield f"Line {line}", _parse_row(given, f"Line {line}")


def _parse_row(cells: dict[str, str], place: str) -> dict[str, Any]:
    case: dict[str, Any] = {name: cells[name] for name in _TEXT if name in cells}
    case |= {name: _load_json(cells[name], f"{place}, column {name},") for name in _JSON if name in cells}
    case |= {"kind": cells["kind"].lower()} if "kind" in cells else {}
    expect = case.get("expect", {})
    for name in (name for name in _EXPECT_COLUMNS if name in cells):
        forbids_all = name == "forbidden_tools" and cells[name].lower() in _ANY
        key, check = ("calls", []) if forbids_all else (_TOOLS.get(name, name), _parse_check(name, cells[name], place))
        if not isinstance(expect, dict):
            raise ValueError(f"{place}, column expect, is not a JSON object.")
        if expect.setdefault(key, check) != check:
            raise ValueError(f"{place}: the column {name} and another column give different values for `{key}`.")
    return case | ({"expect": expect} if expect else {})


def _parse_check(name: str, cell: str, place: str) -> Any:
    if name in ("status", "outcome"):
        return as_column(cell)
    if name == "output":
        return jsontext.as_value(cell) if cell[0] in "{[" else cell
    if name == "output_contains":
        if not cell.startswith('["') and not any(map(str.isalnum, cell)):
            raise ValueError(
                f'{place}: {cell[:100]!r} under {name} has no word to look for. Leave it empty, or write `["..."]`.'
            )
        return _load_json(cell, f"{place}, column {name},") if cell.startswith('["') else [cell]
    if name in ("max_steps", "max_cost_usd"):
        if re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", number := cell.strip("$ \xa0")):
            raise ValueError(f"{place}: {cell} under {name} is ambiguous. Leave out any thousands separator.")
        return number.replace(",", ".")
    tools = [] if _NONE.fullmatch(cell[:100]) else [one.strip() for one in re.split(r"[,;|\n]", cell) if one.strip()]
    if odd := [tool for tool in tools if tool.lower() == "none" or not re.fullmatch(r"\w[\w.-]*", tool)]:
        raise ValueError(
            f"{place}: {odd[0][:100]!r} under {name} is not a tool name. Separate names with commas, or write `none`."
        )
    return tools if name == "approvals" else [{"tool": tool} for tool in tools]


def _load_json(text: str, place: str) -> Any:
    try:
        return jsontext.loads(text)
    except ValueError as error:
        raise ValueError(f"{place} is not acceptable JSON: {error}.") from None
