"""The form for a rule: turns a rule into what a person would type, and what was typed into a rule."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest

from retinue.agents.plain_rules.definitions import EVERYTHING
from retinue.agents.plain_rules.sentences import COMPARISON_WORDS
from retinue.console import wording
from retinue.console.fields import Choices, RowsField, read_number, read_yes_or_no
from retinue.console.forms import Form
from retinue.core import money
from retinue.core.actors import ANY_REVIEWER
from retinue.gate.cap_rules import as_number
from retinue.gate.rules import Gate

Json = dict[str, Any]

_OTHER_KEY = "other"
_USUAL_KEY = "customer"
_ASKING = (Gate.CONFIRM, Gate.REVIEW)
_NEEDED = {"argument": "Choose an argument.", "comparison": "Choose a comparison.", "value": "Give a value."}
_NEEDED |= {"gate": "Choose what happens."}


class RuleForm(Form):
    def __init__(self, tool: Json, choices: Json, groups: list[str], rule: Json | None) -> None:
        """`choices` is what the API says that a rule about this tool can use."""
        self._choices, self._arguments = choices, {one["name"]: one for one in choices["arguments"]}
        initial = self._show_rule(rule) if rule else self._suggest_rule(tool)
        self._options = self._list_options(initial["per"] or "")
        super().__init__(self._make_schema(groups), initial, hints=self._get_hint)

    def read_rule(self, request: HttpRequest) -> Json:
        """Return the rule as the API takes it. Use the result only if the form is still valid."""
        values, rows = self.read(request), self.fields[0]
        assert isinstance(rows, RowsField)
        if not (typed := values.get("parts", [])):
            self.add_error("parts", "Fill in at least one row.")
        parts = [self._read_part(row, rows.sources[index], f"parts.{index}") for index, row in enumerate(typed)]
        if (per := values.get("per")) == _OTHER_KEY:
            if not (key := values.get("context_key", "").strip()):
                self.add_error("context_key", "Give the name, such as account.")
            per = f"context.{key}"
        rest: Json = {name: values[name] for name in ("name", "window_seconds") if name in values}
        return {"parts": parts, "per": per, "otherwise": values.get("otherwise"), **rest}

    def add_error(self, path: str | None, detail: str) -> None:
        super().add_error(path and path.replace("reviewers.", "").replace("reviewers", "group"), detail)

    def _read_part(self, row: Json, shown: Json, place: str) -> Json:
        if lacking := [name for name in _NEEDED if name not in row]:
            for name in lacking:
                self.add_error(f"{place}.{name}", _NEEDED[name])
            return {}
        part = {name: row[name] for name in ("argument", "comparison", "gate")}
        if row["gate"] in _ASKING and (row.get("group") or row.get("count")):
            wanted = {"group": row.get("group", ANY_REVIEWER).strip(), "count": row.get("count", 1)}
            part["reviewers"] = (shown.get("reviewers") or {}) | wanted  # This keeps an escalation.
        argument = self._arguments.get(row["argument"], {"kind": "text"})
        if argument["kind"] == "money" and "currency_argument" in argument["schema"][money.KEYWORD]:
            part["currency"] = row.get("currency", "").strip()
            if not _find_money(argument, part["currency"]):
                self.add_error(f"{place}.currency", "Give this amount's currency, as a code such as USD.")
                return {}
        for name in ("value", "up_to") if row["gate"] == Gate.ALLOW and "up_to" in row else ("value",):
            try:
                part[name] = _get_reader(argument, part.get("currency"))(row[name])
            except ValueError as error:
                self.add_error(f"{place}.{name}", str(error))
        return part | {"adds_up": not row.get("allow_splitting")}

    def _suggest_rule(self, tool: Json) -> Json:
        keys = [one["key"] for one in self._choices["context_keys"]]
        key = next((key for key in keys if _USUAL_KEY in key.lower()), keys[0] if keys else _USUAL_KEY)
        suggested = {"name": wording.format_plain_label(tool["name"])[:60], "per": f"context.{key}"}
        return suggested | {"window_seconds": 86_400}

    def _show_rule(self, rule: Json) -> Json:
        return rule | {"parts": [self._show_part(part) for part in rule["parts"]]}

    def _show_part(self, part: Json) -> Json:
        unit = _find_money(self._arguments.get(part["argument"]), part["currency"])
        texts = {name: _show_value(part[name], unit) for name in ("value", "up_to") if part[name] is not None}
        reviewers = part["reviewers"] or {}
        who = {name: reviewers[name] for name in ("group", "count") if reviewers.get(name) not in (None, ANY_REVIEWER)}
        given = {name: value for name, value in part.items() if value is not None}
        return given | texts | who | {"allow_splitting": part["adds_up"] is False}

    def _list_options(self, chosen: str) -> dict[str, Choices]:
        runs, arguments = self._choices["runs"], self._arguments.values()
        counts = {one["key"]: f" ({one['runs']} of {runs} recent runs)" for one in self._choices["context_keys"]}
        counts.setdefault(_USUAL_KEY, "")
        if chosen.startswith("context."):
            counts.setdefault(chosen.removeprefix("context."), "")
        per = [(f"context.{key}", f"{key}, from the run's context{count}") for key, count in counts.items()]
        named = (one for one in arguments if one["kind"] in ("text", "number"))
        per += [(f"args.{one['name']}", f"{one['label']}, as the agent writes it") for one in named]
        per += [(_OTHER_KEY, "Something else in the run's context…"), (EVERYTHING, "Keep one total for everything")]
        comparisons = {name for one in arguments for name in one["comparisons"]}
        labels = [one["label"] for one in arguments]
        gates = [(gate.value, wording.format_gate(gate)) for gate in (Gate.ALLOW, *_ASKING, Gate.DENY)]
        return {
            "argument": [
                (one["name"], one["label" if labels.count(one["label"]) == 1 else "name"]) for one in arguments
            ],
            "comparison": [(name, words) for name, words in COMPARISON_WORDS.items() if name in comparisons],
            "gate": gates,
            "otherwise": gates[1:],
            "per": per,
        }

    def _get_hint(self, path: str) -> str | Choices | None:
        key = path.rpartition(".")[2]
        return {"parts": "rows", "allow_splitting": "check"}.get(key) or self._options.get(key)

    def _make_schema(self, groups: list[str]) -> Json:
        schemas = [one["schema"] for one in self._arguments.values()]
        has_currencies = any("currency_argument" in schema.get(money.KEYWORD, ()) for schema in schemas)
        values = [str(value) for schema in schemas for value in schema.get("enum", ()) if value is not None]
        part = {
            "argument": _ask("When the"),
            "comparison": _ask("Comparison"),
            "value": _ask("Value") | {"x-suggestions": values[:100]},
            **({"currency": _ask("Currency", "A code such as USD.")} if has_currencies else {}),
            "gate": _ask("Then it"),
            "up_to": _ask("Up to a total of", "Optional. Such as $100."),
            "count": _ask("People who must approve", "Empty means one.", "integer"),
            "group": _ask("From the group", "Empty means any reviewer.") | {"x-suggestions": groups},
            "allow_splitting": _ask("Judge each amount alone, even if it was split into smaller ones", kind="boolean"),
        }
        default = f"The tool's default: {wording.format_gate(self._choices['default_gate']).lower()}"
        about_parts = (
            "Type money as money, such as $20 or 19.50. If several rows fit, the strictest wins, but “under $20” comes "
            "before “under $100”."
        )
        about_totals = (
            "Totals keep limits, and catch an amount that was split. A total for each customer needs the customer in "
            "the run's context, which whoever starts the run gives."
        )
        properties = {
            "parts": _ask("Conditions", about_parts, "array")
            | {"items": {"type": "object", "properties": part, "required": list(_NEEDED)}},
            "otherwise": _ask("Anything else") | {"x-empty": default},
            "per": _ask("Keep a total for each", about_totals),
            "context_key": _ask("Its name in the run's context"),
            "window_seconds": _ask("Over any period of", kind="integer"),
            "name": _ask("Name", "Reviewers see this name when the rule holds an action."),
        }
        return {"properties": properties, "required": ["name", "window_seconds"]}


def _ask(label: str, help_text: str = "", kind: str = "string") -> Json:
    return {"type": kind, "title": label, "description": help_text}


def _find_money(argument: Json | None, currency: str | None) -> money.Money | None:
    if not argument or argument["kind"] != "money":
        return None
    return money.find_money(argument["schema"], {argument["schema"][money.KEYWORD].get("currency_argument"): currency})


def _get_reader(argument: Json, currency: str | None) -> Callable[[str], Any]:
    if unit := _find_money(argument, currency):
        return lambda text: as_number(unit.parse(text))
    readers: dict[str, Callable[[str], Any]] = {"number": _read_plain_number, "yes_or_no": read_yes_or_no}
    return readers.get(argument["kind"], str)


def _read_plain_number(text: str) -> Any:
    try:
        return read_number(text)
    except ValueError as error:
        raise ValueError(f"{error} To type money here, first edit the tool, and make this argument Money.") from None


def _show_value(value: Any, unit: money.Money | None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (unit and unit.format(value)) or str(value)
