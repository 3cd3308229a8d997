"""A dry run of the gate, which explains a verdict. Nothing is sent, reserved or recorded."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from retinue.agents.models import Agent
from retinue.calls import previews
from retinue.core import cel
from retinue.core.errors import Invalid, as_field_error
from retinue.core.ids import new_id
from retinue.core.models import find
from retinue.gate import evaluation, grant_rules
from retinue.gate.facts import build_facts
from retinue.gate.rules import Gate, Verdict
from retinue.origins import destination_rule, tracing
from retinue.origins.kinds import OriginKind
from retinue.runs import live_rules
from retinue.tools import response_filters
from retinue.tools.arguments import check_arguments
from retinue.tools.models import Tool


@dataclass(frozen=True)
class Explanation:
    verdict: Verdict
    arguments: dict[str, Any]
    awaits_preview: bool


def explain(
    agent: Agent,
    *,
    tool: str,
    arguments: dict[str, Any],
    context: dict[str, Any],
    origins: dict[str, str],
    **given: Any,
) -> Explanation:
    """Return the verdict that a run's call would get now. `given` may hold a `preview` to assume."""
    found = find(Tool, tool, field="tool")
    version = found.current_version()
    bind = live_rules.read_bindings([agent]).get(found.id, {})
    kinds = _choose_kinds(arguments, origins, bind)
    try:
        arguments = grant_rules.evaluate_bindings(bind, context) | arguments
    except ValueError:
        pass  # The gate will deny the call, and say why.
    else:
        with as_field_error("arguments"):
            check_arguments(version, arguments)
    facts = build_facts(
        agent, version.name, found.effects, arguments=arguments, context=context, call_id=new_id("call")
    )
    facts["origins"] = tracing.suppose_origins(found, version, arguments, kinds)
    facts |= given if version.preview else {}
    facts[cel.HIDDEN] = response_filters.find_hidden_names(live_rules.list_hidden_in_preview([agent], version))
    awaits_preview = bool(version.preview) and "preview" not in given
    verdict = evaluation.evaluate(live_rules.read_call_terms([agent], version)[0], facts, awaits_preview=awaits_preview)
    if verdict.gate != Gate.DENY:
        verdict = verdict.with_rules(*destination_rule.list_rules(facts["origins"], verdict.grants))
    verdict = live_rules.add_caps(verdict, found.id, facts, reserve_for=None, awaits_preview=awaits_preview)
    if not awaits_preview and (unmet := previews.check_requirement(version, facts)):
        verdict = verdict.with_rules(unmet)
    return Explanation(verdict, arguments, awaits_preview and verdict.gate != Gate.DENY)


def _choose_kinds(arguments: dict[str, Any], given: dict[str, str], bound: Collection[str]) -> dict[str, str]:
    for name in given:
        if name in bound:
            raise Invalid("origins", f"The grant sets `{name}`, so its origin is always `context`.")
        if name not in arguments:
            raise Invalid("origins", f"`arguments` has no value for `{name[:100]}`.", code="unknown_argument")
    untraceable = [name for name, value in arguments.items() if isinstance(value, bool | None)]
    return dict.fromkeys(untraceable, OriginKind.NOWHERE) | given | dict.fromkeys(bound, OriginKind.CONTEXT)
