"""Says which value wins when a tenant and a template have both changed a setting. A setting not listed has no rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from retinue.agents.limits import DEFAULT_LIMITS, get_default_spending_limit
from retinue.agents.models import Autonomy
from retinue.gate.effects import Risk
from retinue.gate.rules import EXPIRES_AFTER, Gate
from retinue.hosting.merge.trees import ABSENT, drop_absent, get

Path = tuple[str, ...]


class Undecided(Exception):
    """Neither value is known to be the stricter."""


@dataclass(frozen=True)
class Sides:
    base: Any  # The template's value when the tenant made its change.
    own: Any
    new: Any

    def at(self, key: str) -> "Sides":
        return Sides(get(self.base, key), get(self.own, key), get(self.new, key))


# A rule takes the values of the setting, and those of the whole resource.
Rule = Callable[[Sides, Sides], Any]

# If a tenant has changed one of a resource's keys on the left, then the template may only tighten the keys on the
# right. For example, a narrower `when` would undo the stricter `gate` that a tenant gave to a policy.
LINKED_KEYS = {
    "tools": ("risk side_effects", "risk side_effects"),
    "policies": ("gate when tool agent loosens reviewers expires_in_seconds", "gate when tool agent loosens"),
    "caps": ("gate max tools per amount window_seconds reviewers", "gate tools per amount window_seconds"),
    "rules": ("parts otherwise tool per window_seconds", "parts tool per window_seconds"),
}


def choose(path: Path, values: Sides, resource: Sides) -> Any:
    """Return the stricter value for the setting at `path`, such as `("agents", "autonomy")`, or raise Undecided."""
    for pattern, rule in _RULES:
        parts = pattern.removesuffix(".**").split(".")
        fits = len(path) >= len(parts) if pattern.endswith(".**") else len(path) == len(parts)
        if fits and all(part in ("*", key) for part, key in zip(parts, path, strict=False)):
            return rule(values, resource)
    raise Undecided


def _by_number(pick: Any, default: Any = "Infinity") -> Rule:
    def rule(values: Sides, _: Sides) -> Any:
        return pick(values.own, values.new, key=lambda one: Decimal(str(default if one in (ABSENT, None) else one)))

    return rule


def _by_order(loosest_first: Sequence[Any]) -> Rule:
    def rule(values: Sides, _: Sides) -> Any:
        if values.own not in loosest_first or values.new not in loosest_first:
            raise Undecided
        return max(values.own, values.new, key=loosest_first.index)

    return rule


def _keep_set(values: Sides, _: Sides) -> Any:
    if ABSENT not in (values.own, values.new):
        raise Undecided
    return values.new if values.own is ABSENT else values.own


def _keep_unset(values: Sides, _: Sides) -> Any:
    if ABSENT not in (values.own, values.new):
        raise Undecided
    return ABSENT


def _keep_preference(values: Sides, _: Sides) -> Any:
    return values.new if values.own == values.base else values.own


def _keep_added_items(values: Sides, _: Sides) -> Any:
    """Take the template's list, with the items that the tenant has added to it."""
    base, own, new = (list[str]() if one is ABSENT else one for one in (values.base, values.own, values.new))
    return [*new, *(item for item in own if item not in base and item not in new)] or ABSENT


def _require_both(values: Sides, resource: Sides) -> Any:
    return _keep_set(values, resource) if ABSENT in (values.own, values.new) else f"({values.own}) && ({values.new})"


def _merge_policy_conditions(values: Sides, resource: Sides) -> Any:
    """A policy that tightens matches the calls of either side, and an exemption only the calls of both."""
    loosens, gates = resource.at("loosens"), resource.at("gate")
    if loosens.own is not True or (loosens.base is True and loosens.new is not True):
        return ABSENT if ABSENT in (values.own, values.new) else f"({values.own}) || ({values.new})"
    if gates.own == gates.new == Gate.ALLOW:
        return _require_both(values, resource)
    raise Undecided


def _widen_policy(values: Sides, resource: Sides) -> Any:
    if True in (resource.at("loosens").own, resource.at("loosens").new):
        raise Undecided
    return _keep_unset(values, resource)


def _merge_rule_parts(values: Sides, resource: Sides) -> Any:
    """Take the stricter amounts and reviewers, if both sides have the same parts otherwise."""
    if len(values.own) != len(values.new):
        raise Undecided
    may_deny = Gate.DENY in (resource.at("otherwise").own, resource.at("otherwise").new)
    parts = []
    bases = values.base if values.base is not ABSENT and len(values.base) == len(values.own) else [{}] * len(values.own)
    for base, own, new in zip(bases, values.own, values.new, strict=True):
        differing = {key for key in own | new if own.get(key) != new.get(key)} - {"reviewers"}
        allows_small = own["gate"] == Gate.ALLOW and own["comparison"] in ("under", "at_most")
        is_strictest = own["gate"] == Gate.DENY or (own["gate"] == Gate.REVIEW and not may_deny)
        holds_large = is_strictest and own["comparison"] in ("over", "at_least")
        if differing and not (differing <= {"value", "up_to"} and (allows_small or holds_large)):
            raise Undecided
        sides = Sides(base, own, new)
        part = own | {key: _by_number(min)(sides.at(key), resource) for key in differing}
        if new.get("reviewers") and own.get("reviewers") != new["reviewers"]:
            part["reviewers"] = _merge_reviewers(sides.at("reviewers"), resource)
        parts.append(part)
    return parts


def _merge_reviewers(values: Sides, resource: Sides) -> Any:
    if values.own in (ABSENT, None):
        return values.new
    rules = dict.fromkeys(values.own | values.new, _keep_preference) | {"count": _by_number(max, 1)}
    return drop_absent({key: rule(values.at(key), resource) for key, rule in rules.items()})


def _keep_added_text(values: Sides, _: Sides) -> Any:
    """Keep what a tenant wrote before or after the template's text."""
    if ABSENT in (values.base, values.own, values.new) or values.own.count(values.base.strip()) != 1:
        raise Undecided
    return values.own.replace(values.base.strip(), values.new.strip())


_LIMITS = DEFAULT_LIMITS | get_default_spending_limit(is_priced=True)
_TABLE: list[tuple[str, Rule]] = [
    ("agents.autonomy", _by_order([ABSENT, *reversed(Autonomy.values)])),
    *((f"agents.limits.{name}", _by_number(min, default)) for name, default in _LIMITS.items()),
    ("agents.limits.* agents.budgets.* agents.stages.*.max_steps agents.stages.*.max_tokens", _by_number(min)),
    ("agents.auto_pause.min_success_rate agents.autonomy_requires.* *.reviewers.count", _by_number(max, 0)),
    ("agents.auto_pause agents.autonomy_requires agents.required_eval_set agents.evaluator agents.stages.*", _keep_set),
    ("agents.tools.* workspaces.grants.* tools.side_effects policies.loosens", _keep_unset),
    ("agents.tools.*.when agents.tools.*.result_when tools.preview.require triggers.when", _require_both),
    ("agents.tools.*.bind.* agents.pinned_tools.* *.reviewers caps.tools.*", _keep_set),
    ("agents.instructions prompts.text", _keep_added_text),
    ("tools.destinations", _keep_added_items),
    ("tools.untrusted_output", _keep_set),
    ("agents.tools.*.any_destination", _keep_unset),
    ("tools.risk", _by_order([*Risk.values, ABSENT])),
    ("tools.side_effects.access", _by_order(["read", "write"])),
    ("workspaces.grants.*.access", _by_order(["write", "read"])),
    ("tools.preview tools.preview.watch tools.reconcile tools.undo tools.verifier", _keep_set),
    ("*.gate rules.otherwise", _by_order(Gate.values)),
    ("policies.when", _merge_policy_conditions),
    ("policies.tool policies.agent", _widen_policy),
    ("policies.expires_in_seconds", _by_number(min, EXPIRES_AFTER.total_seconds())),
    ("rules.parts", _merge_rule_parts),
    ("caps.max agents.auto_pause.window", _by_number(min)),
    ("caps.window_seconds rules.window_seconds", _by_number(max, 86_400)),
    ("rubrics.criteria.*.threshold", _by_number(max, 0)),
    (
        "*.description *.metadata.** agents.model agents.effort agents.thinking agents.provider agents.inbox_group "
        "agents.inbox_due_seconds agents.question_expires_in_seconds agents.context_management.** tools.describe "
        "tools.cost_hint tools.timeout_seconds tools.side_effects.summary *.reviewers.group",
        _keep_preference,
    ),
    ("tools.side_effects.*", _by_order([True, False, ABSENT])),
]
_RULES = [(pattern, rule) for patterns, rule in _TABLE for pattern in patterns.split()]
