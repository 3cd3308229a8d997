"""Creates, changes and deletes a rule together with its policies and caps."""

from typing import Any

from retinue.agents import caps, policies
from retinue.agents.models import Cap, PlainRule, Policy
from retinue.agents.plain_rules import sentences
from retinue.agents.plain_rules.arguments import list_arguments
from retinue.agents.plain_rules.definitions import Definition, define
from retinue.agents.plain_rules.drafts import Draft, list_drafts
from retinue.audit import services as audit
from retinue.core import cel
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.models import LIVE, resolve_references
from retinue.gate.rules import Gate
from retinue.tools.models import Tool, ToolVersion

MAX_EXPRESSION = 2000  # What the routes for policies and caps take, so that an expert can edit the result.

_CREATE: dict[type, Any] = {Policy: policies.create_policy, Cap: caps.create_cap}
_UPDATE: dict[type, Any] = {Policy: policies.update_policy, Cap: caps.update_cap}
_DELETE: dict[type, Any] = {Policy: policies.delete_policy, Cap: caps.delete_cap}


def draft_rule(**fields: Any) -> Definition:
    """Return the definition of a validated rule, without saving anything."""
    rule = PlainRule(**resolve_references(fields, tool_id=Tool))
    definition = define(rule)
    allows = any(part.outcome.gate == Gate.ALLOW for part in definition.parts)
    if allows and definition.default_gate == Gate.ALLOW and not rule.otherwise:
        raise Invalid("otherwise", "By default this tool always runs by itself. Say what happens to everything else.")
    for draft in list_drafts(definition):
        for expression in filter(None, map(draft.fields.get, ("when", "per", "amount"))):
            if len(expression) > MAX_EXPRESSION:
                raise Invalid("parts", "This rule is too long. Use fewer parts, or shorter texts.")
            with as_field_error("parts"):
                cel.check(expression, None)
    rule.parts, rule.sentences = [part.as_json() for part in definition.parts], sentences.describe(definition)
    return definition


def create_rule(*, actor: Actor, **fields: Any) -> PlainRule:
    definition = draft_rule(**fields)
    rule = audit.create("plain_rule", definition.rule, actor=actor)
    _write(rule, list_drafts(definition), actor)
    return rule


def update_rule(rule: PlainRule, *, actor: Actor, **changes: Any) -> None:
    rule.lock()
    definition = draft_rule(**{name: getattr(rule, name) for name in rule.recorded} | changes)
    audit.save_changes(
        "plain_rule", rule, {name: getattr(definition.rule, name) for name in rule.recorded}, actor=actor
    )
    _write(rule, list_drafts(definition), actor)


def delete_rule(rule: PlainRule, *, actor: Actor) -> None:
    audit.archive("plain_rule", rule, actor=actor)
    _write(rule, [], actor)


def check_money_change(earlier: ToolVersion) -> None:
    """Refuse a change of unit or currency, after which a rule's 2000 would no longer mean $20."""
    for rule in PlainRule.objects.filter(LIVE, tool=earlier.tool_id).select_related("tool"):
        before, after = list_arguments(earlier.input_schema), list_arguments(rule.tool.input_schema)
        for part in (one for one in rule.parts if one["argument"] in before.keys() & after.keys()):
            was, now = (side[part["argument"]].find_money(part["currency"]) for side in (before, after))
            if was and was != now:
                raise Conflict(
                    "in_use",
                    f'The rule "{rule.name}" compares `{part["argument"]}` as money, so a new unit or currency would '
                    "change what the rule does. Delete the rule, change the tool, and add the rule again.",
                )


def would_change(rule: PlainRule, **fields: Any) -> bool:
    drafted = draft_rule(**fields).rule
    return bool(audit.find_differences(rule, {name: getattr(drafted, name) for name in rule.recorded}))


def list_written_ids() -> list[str]:
    """Return the ids of the policies and caps of every rule."""
    return [
        one["id"] for written in PlainRule.objects.filter(LIVE).values_list("written", flat=True) for one in written
    ]


def load_written(rule: PlainRule) -> list[Policy | Cap]:
    """Return the policies and caps that the rule wrote, and that still exist."""
    wanted = {"pk__in": [one["id"] for one in rule.written]}
    return [*Policy.objects.filter(LIVE, **wanted).order_by("id"), *Cap.objects.filter(LIVE, **wanted).order_by("id")]


def _write(rule: PlainRule, drafts: list[Draft], actor: Actor) -> None:
    """Update policies and caps in place where possible, so that totals and waiting approvals stay with them."""
    unused, purposes = load_written(rule), {one["id"]: one["purpose"] for one in rule.written}
    rows: dict[int, Policy | Cap] = {}
    for by_name in (True, False):  # Names go first, so that no update takes a name that is still in use.
        for index, draft in enumerate(drafts):
            for row in unused:
                fits = row.name == draft.fields["name"] if by_name else purposes[row.id] == draft.purpose
                if fits and isinstance(row, draft.model) and index not in rows:
                    rows[index] = unused.pop(unused.index(row))
    for row in unused:
        _DELETE[type(row)](row, actor=actor)
    for index, draft in enumerate(drafts):
        if index in rows:
            _UPDATE[draft.model](rows[index], actor=actor, **draft.fields)
        else:
            rows[index] = _CREATE[draft.model](actor=actor, **draft.fields)
    rule.update(written=[{"id": rows[index].id, "purpose": draft.purpose} for index, draft in enumerate(drafts)])
