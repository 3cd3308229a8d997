"""Says what a rule does now, and what may keep it from doing that."""

from dataclasses import dataclass

from django.db.models import Q

from retinue.agents import rule_checks
from retinue.agents.models import Agent, Cap, PlainRule, Policy
from retinue.agents.plain_rules import sentences
from retinue.agents.plain_rules.definitions import Definition, define
from retinue.agents.plain_rules.drafts import list_drafts
from retinue.agents.plain_rules.services import load_written
from retinue.core.errors import Invalid
from retinue.core.listing import join_names
from retinue.core.models import LIVE
from retinue.gate.rules import Gate


@dataclass(frozen=True)
class Reading:
    sentences: list[str]
    notes: list[str]
    warnings: list[str]


def read_saved(rule: PlainRule) -> Reading:
    if rule.archived_at:
        return Reading(rule.sentences, [], [])
    try:
        definition = define(rule)
    except Invalid as error:
        return Reading(rule.sentences, [], [f"This rule no longer fits its tool, so change it. {error.detail}"])
    reading = read(definition, replaces=rule)
    if not _is_written(definition):
        reading.warnings.append(
            "This rule may no longer do what it says: its tool has changed, or someone has changed or deleted one of "
            "its policies or caps. Save the rule again to put them back."
        )
    return reading


def read(definition: Definition, replaces: PlainRule | None) -> Reading:
    notes = [*dict.fromkeys(sentences.list_notes(definition)), *_describe_other_limits(definition, replaces)]
    groups = (part.outcome.reviewers or {} for part in definition.parts)
    warnings = dict.fromkeys(text for wanted in groups for text in rule_checks.find_missing_reviewers(wanted))
    return Reading(sentences.describe(definition), notes, [*warnings, *_warn_of_exemptions(definition, replaces)])


def is_as_written(rule: PlainRule) -> bool:
    """Say whether saving the rule again would leave its policies and caps as they are."""
    try:
        return _is_written(define(rule))
    except Invalid:
        return False


def _is_written(definition: Definition) -> bool:
    rows, drafts = {row.id: row for row in load_written(definition.rule)}, list_drafts(definition)
    ids = [one["id"] for one in definition.rule.written]
    return len(rows) == len(drafts) == len(ids) and all(
        getattr(rows[row_id], name, None) == value
        for row_id, draft in zip(ids, drafts, strict=True)
        for name, value in draft.fields.items()
        if name != "name"
    )


def _warn_of_exemptions(definition: Definition, replaces: PlainRule | None) -> list[str]:
    """Another rule's exemption replaces the tool's default, and so changes what this rule says about the rest."""
    if definition.rule.otherwise or definition.default_gate == Gate.ALLOW:
        return []
    own = [one["id"] for one in replaces.written] if replaces else []
    looser = Policy.objects.filter(LIVE, tool=definition.rule.tool, loosens=True).exclude(pk__in=own)
    names = join_names(sorted(f"“{name}”" for name in looser.values_list("name", flat=True)))
    advice = "To prevent that, say in this rule what happens otherwise."
    return (
        [f"Some actions that match no part of this rule get an easier outcome, from {names}. {advice}"] if names else []
    )


def _describe_other_limits(definition: Definition, replaces: PlainRule | None) -> list[str]:
    tool, notes = definition.rule.tool, []
    rules = list(PlainRule.objects.filter(LIVE, tool=tool).exclude(pk=replaces.pk if replaces else None))
    written = [one["id"] for rule in (*rules, *filter(None, [replaces])) for one in rule.written]
    others: list[PlainRule | Policy | Cap] = [
        *rules,
        *Policy.objects.filter(LIVE, Q(tool=None) | Q(tool=tool)).exclude(pk__in=written),
        *Cap.objects.filter(LIVE, tools__contains=[tool.id]).exclude(pk__in=written),
    ]
    if others:
        names = join_names(sorted(f"“{one.name}”" for one in others))
        notes.append(f"Other rules also apply to this tool. Where several match, the strictest wins: {names}.")
    if tool.effects.writes and any(part.outcome.gate == Gate.ALLOW for part in definition.parts):
        held = Agent.objects.filter(LIVE, identity__grants__content_object=tool).exclude(autonomy="autonomous")
        if agents := sorted(held.values_list("name", flat=True)):
            notes.append(f"Nothing runs by itself for an agent that is supervised or read-only: {join_names(agents)}.")
    return notes
