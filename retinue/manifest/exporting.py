"""Exports the configuration as plain values, with names in place of ids and without defaults, secrets or run data."""

import json
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from retinue.agents.grants import find_grants
from retinue.agents.models import Agent
from retinue.core import jsontext
from retinue.core.models import LIVE
from retinue.evals.models import EvalCase, EvalSet
from retinue.evals.sets import CASE_CONTENT_FIELDS
from retinue.gate.cap_rules import as_number
from retinue.gate.grant_rules import GRANT_TERMS
from retinue.gate.terms import copy_terms
from retinue.manifest.kinds import AGENTS, EVAL_SETS, KINDS, TOOLS, WORKSPACES, Kind
from retinue.platform.models import Credential, ModelProvider
from retinue.tools.models import Tool
from retinue.workspace.models import Workspace

# These keys hold the tenant's own text, so an id in them is not a reference to replace.
_VERBATIM = ("metadata", "instructions", "text", "cases", "parts")

Export = dict[str, list[dict[str, Any]]]


def export() -> Export:
    names: dict[str, str] = {}
    models: list[Any] = [Credential, ModelProvider, *(kind.model for kind in KINDS)]
    for model in models:
        names |= model.objects.filter(name__isnull=False).values_list("id", "name")

    def replace_ids(entry: dict[str, Any]) -> dict[str, Any]:
        for expected in (case.get("expect", {}) for case in entry.get("cases", ())):
            if expected.get("judge"):
                expected["judge"] = replace_ids(expected["judge"])
        return {
            key: value if key in _VERBATIM else jsontext.map_strings(value, lambda text: names.get(text, text))
            for key, value in entry.items()
        }

    sections = {kind.section: [replace_ids(_export_row(kind, row)) for row in kind.find_rows()] for kind in KINDS}
    return {section: json.loads(jsontext.encode(entries)) for section, entries in sections.items() if entries}


def find_builtin_tools(agent: Agent) -> QuerySet[Tool]:
    return Tool.objects.filter(LIVE, builtin__name__in=agent.builtins).order_by("name")


def _export_row(kind: Kind, row: Any) -> dict[str, Any]:
    values = {key: getattr(row, column) for key, column in kind.columns.items()}
    entry = {
        key: as_number(value) if isinstance(value, Decimal) else value
        for key, value in values.items()
        if value != kind.get_default(kind.columns[key])
    }
    if kind is TOOLS and not row.declares_effects:
        del entry["risk"], entry["side_effects"]
    children: Any = {AGENTS: _export_grants, WORKSPACES: _export_access, EVAL_SETS: _export_cases}.get(kind)
    return entry | {key: value for key, value in (children(row) if children else {}).items() if value}


def _export_grants(agent: Agent) -> dict[str, Any]:
    implied = set(find_builtin_tools(agent).values_list("name", flat=True))
    held = {
        grant.content_object.name: copy_terms(grant, GRANT_TERMS)
        for grant in find_grants(agent).select_related("content_object")
    }
    listed = [
        {"tool": name, **terms} if terms else name
        for name, terms in sorted(held.items())
        if terms or name not in implied
    ]
    return {"tools": listed, "without": sorted(implied - held.keys())}


def _export_access(workspace: Workspace) -> dict[str, Any]:
    """Export a workspace's grants, except grants to members, because members are not in a manifest."""
    grants = workspace.grants.exclude(holder_kind="member").order_by("id")
    return {"grants": [{one.holder_kind: one.holder, "prefix": one.prefix, "access": one.access} for one in grants]}


def _export_cases(eval_set: EvalSet) -> dict[str, Any]:
    """Export an eval set's cases, except the captured cases, which hold what real people said."""
    blank, written = EvalCase(), eval_set.cases.filter(from_run_id=None).order_by("name")
    cases = [
        {"name": case.name}
        | {name: getattr(case, name) for name in CASE_CONTENT_FIELDS if getattr(case, name) != getattr(blank, name)}
        for case in written
    ]
    return {"cases": cases}
