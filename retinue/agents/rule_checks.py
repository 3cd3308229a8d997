"""Finds mistakes that would make a policy, a cap or a grant do something other than what it says."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents import hooks
from retinue.agents.models import Agent, Cap, Grant, PlainRule, Policy
from retinue.core import cel
from retinue.core.actors import ANY_REVIEWER
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import LIVE
from retinue.gate.rules import Gate
from retinue.platform.models import Member
from retinue.tools import schemas
from retinue.tools.models import Tool, ToolVersion
from retinue.tools.services import find_current_versions

NEEDS_LOOSENS = (
    "A policy with the gate `allow` has no effect unless it loosens, because the strictest rule decides. "
    "Set `loosens` to true and name its `tool`."
)

_EXPRESSIONS = {Policy: ("when",), Cap: ("per", "amount"), Grant: ("when", "result_when")}
_NOT_OBJECTS = ("string", "integer", "number", "boolean", "array")

AnyRule = Policy | Cap | Grant


def check_arguments(rule: AnyRule, versions: Sequence[ToolVersion] | None = None) -> None:
    """Refuse a rule that reads an argument which its tools do not have, or something that no origin has."""
    if not isinstance(rule, Cap) and rule.when and (mistake := hooks.find_origins_mistake(rule.when)):
        raise Invalid("when", mistake)
    for field, problem in _find_unknown_arguments(rule, versions):
        raise Invalid(field, problem, code="unknown_argument")


def check_tool_change(earlier: ToolVersion) -> None:
    """Refuse a new name or schema under which a rule such as `has(args.cents) && ...` would stop matching."""
    if (now := find_current_versions().filter(tool=earlier.tool_id).first()) is None:
        return
    rules: list[AnyRule] = [
        *Policy.objects.filter(LIVE, Q(tool=None) | Q(tool=now.tool_id)),
        *Cap.objects.filter(LIVE, tools__contains=[now.tool_id]),
        *_find_conditional_grants().filter(content_object=now.tool_id),
    ]
    _check_renaming(rules, "tool", earlier.name, now.name)
    has_new_schema = now.input_schema != earlier.input_schema
    if has_new_schema and (broken := [one for one in rules if _loses_argument(one, earlier, now)]):
        raise Conflict(
            "in_use",
            f"This removes or renames an argument of {earlier.name} that is read by {_join_labels(broken)}. Change "
            "those rules first. To rename it: pause the tool, add an argument with the new name, change the rules to "
            "use that one, remove the old one, and resume the tool.",
        )


def check_agent_renaming(agent: Agent, old: str) -> None:
    rules: list[AnyRule] = [
        *Policy.objects.filter(LIVE, Q(agent=None) | Q(agent=agent)),
        *Cap.objects.filter(LIVE),
        *_find_conditional_grants().filter(user=agent.identity_id),
    ]
    _check_renaming(rules, "agent", old, agent.name)


def _check_renaming(rules: Sequence[AnyRule], variable: str, old: str, new: str) -> None:
    if old == new:
        return
    if broken := [
        one for one in rules if any(cel.is_affected_by_rename(text, variable, old, new) for text in _list_cel(one))
    ]:
        raise Conflict(
            "in_use",
            f"The name {old} is read as `{variable}.name` by {_join_labels(broken)}. Change those rules first, so that "
            f"they accept both names, as in `{variable}.name in {[old, new]}`, or do not read the name.",
        )


def _loses_argument(rule: AnyRule, earlier: ToolVersion, now: ToolVersion) -> bool:
    """Say whether the rule reads an argument that the tool has dropped, and no new argument in its place."""
    if isinstance(rule, Policy) and rule.when and cel.evaluate(rule.when, {"tool": {"name": now.name}}, bool) is False:
        return False  # The policy is about other tools.
    for expression in _list_cel(rule):
        changes = {
            (_declares(earlier, use.path), _declares(now, use.path)) for use in cel.list_argument_uses(expression)
        }
        if (True, False) in changes and ((False, True) not in changes or any(_find_unknown_arguments(rule))):
            return True
    return False


def _find_conditional_grants() -> QuerySet[Grant]:
    return Grant.objects.filter(~Q(when=None, result_when=None), user__archived_at=None)


def _list_cel(rule: AnyRule) -> list[str]:
    return [expression for field in _EXPRESSIONS[type(rule)] if (expression := getattr(rule, field))]


def _join_labels(rules: Sequence[AnyRule]) -> str:
    return ", ".join(dict.fromkeys(map(_make_label, rules[:20])))


def list_warnings(rule: Policy | Cap) -> list[str]:
    """List what keeps a saved rule from working now, such as a group with nobody in it."""
    if rule.archived_at:
        return []
    found = [*find_missing_reviewers(rule.reviewers or {}), *(problem for _, problem in _find_unknown_arguments(rule))]
    deleted = Tool.objects.filter(~LIVE, pk__in=_get_tool_ids(rule)).values_list("name", flat=True)
    found += [f"The tool {name} was deleted. This rule does not apply to a new tool of that name." for name in deleted]
    if isinstance(rule, Policy) and rule.gate == Gate.ALLOW and not rule.loosens:
        found.append(NEEDS_LOOSENS)
    return found


def find_missing_reviewers(wanted: Mapping[str, Any]) -> Iterator[str]:
    if not wanted:
        return
    reviewers = [one for one in Member.objects.filter(LIVE, kind=Member.Kind.PERSON) if _is_in_group(one, ANY_REVIEWER)]
    for term, needed in (("group", wanted["count"]), ("escalate_to", 1)):
        if (group := wanted.get(term)) and (count := sum(_is_in_group(one, group) for one in reviewers)) < needed:
            known = ", ".join(sorted({name for one in reviewers for name in one.groups})[:20]) or "none"
            yield (
                f"The group `{group}` has {count or 'no'} reviewer{'' if count == 1 else 's'}, and an approval needs "
                f"{needed}. Add reviewers to the group, or correct its name. Groups in use: {known}."
            )


def _is_in_group(member: Member, group: str) -> bool:
    return group in member.as_actor().groups


def _find_unknown_arguments(rule: AnyRule, versions: Sequence[ToolVersion] | None = None) -> Iterator[tuple[str, str]]:
    for field in _EXPRESSIONS[type(rule)]:
        if not (expression := getattr(rule, field)) or not (uses := cel.list_argument_uses(expression)):
            continue
        versions = _load_versions(rule) if versions is None else versions
        # A rule about several tools may choose what to read, as in `has(args.cents) ? args.cents : args.amount`.
        may_choose = not _get_tool_ids(rule) or cel.reads(expression, "tool") or any(use.is_test for use in uses)
        for use in uses:
            lacking = [version for version in versions if not _declares(version, use.path)]
            if lacking and (len(lacking) == len(versions) or not may_choose):
                yield (
                    field,
                    _explain(".".join((use.variable, *use.path))[:200], lacking[0] if _get_tool_ids(rule) else None),
                )
                break


def _explain(path: str, version: ToolVersion | None) -> str:
    if version is None:
        return f"The rule reads `{path}`, but no tool has that argument."
    names = ", ".join(version.aliases.get(key, key) for key in version.model_schema["properties"])[:500] or "none"
    return f"The rule reads `{path}`, but {version.name} has no such argument. Its arguments are: {names}."


def _declares(version: ToolVersion, path: tuple[str, ...]) -> bool:
    # A pending change from the tool's source counts, so that a rule can be prepared before it is accepted.
    offered = (version.tool.offer or {}).get("parts", {}).get("input_schema") or {}
    if schemas.find_undeclared({path[0]: None}, version.model_schema, version.aliases):
        return path[0] in offered.get("properties", ())
    schema = version.input_schema.get("properties", {}).get(path[0])
    for name in path[1:]:
        if not isinstance(schema, dict) or schema.keys() & {"$ref", "allOf", "anyOf", "oneOf", "patternProperties"}:
            break
        is_closed = "properties" in schema and schema.get("additionalProperties", False) is False
        if name not in schema.get("properties", ()):
            return not (is_closed or schema.get("type") in _NOT_OBJECTS)
        schema = schema["properties"][name]
    return True


def _get_tool_ids(rule: AnyRule) -> list[str]:
    if isinstance(rule, Policy):
        return [rule.tool_id] if rule.tool_id else []
    return rule.tools if isinstance(rule, Cap) else [rule.content_object_id]


def _load_versions(rule: AnyRule) -> list[ToolVersion]:
    versions = find_current_versions().select_related("tool").order_by("name")
    return list(versions.filter(tool__in=ids) if (ids := _get_tool_ids(rule)) else versions)


def _make_label(rule: AnyRule) -> str:
    if isinstance(rule, Grant):
        return f'the grant of the agent "{Agent.objects.get(identity=rule.user_id).name}"'
    # What a rule has written is changed through that rule.
    named = PlainRule.objects.filter(LIVE, written__contains=[{"id": rule.id}]).first() or rule
    return f'the {named._meta.verbose_name} "{named.name}"'
