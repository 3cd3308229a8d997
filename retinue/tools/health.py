"""A circuit breaker for tools. A tool that keeps failing is rested: calls to it stop for a while."""

from datetime import timedelta

from retinue.audit import services as audit
from retinue.core.actors import SYSTEM
from retinue.core.scope import database_now
from retinue.tools.models import Tool

# The outages must come from more than one run, so that one agent's odd arguments cannot block a tool for all.
OUTAGES_BEFORE_REST = 5
REST = timedelta(seconds=30)

HEALTHY = {"outages": 0, "first_outage_run_id": None, "rested_until": None}


def record_outage(tool_id: str, run_id: str) -> None:
    tool = Tool.objects.select_for_update(no_key=True).get(pk=tool_id)
    tool.outages += 1
    tool.first_outage_run_id = tool.first_outage_run_id or run_id
    if tool.outages >= OUTAGES_BEFORE_REST and (tool.rested_until or run_id != tool.first_outage_run_id):
        if not tool.rested_until:
            audit.record("tool.rested", {"tool": tool.id, "outages": tool.outages}, actor=SYSTEM)
        tool.rested_until = database_now() + REST
    tool.save(update_fields=HEALTHY)


def record_answer(tool_id: str) -> None:
    if Tool.objects.filter(pk=tool_id).exclude(rested_until=None).update(**HEALTHY):
        audit.record("tool.recovered", {"tool": tool_id}, actor=SYSTEM)
    else:
        Tool.objects.filter(pk=tool_id, outages__gt=0).update(**HEALTHY)


def claim_attempt(tool: Tool) -> bool:
    """Say whether a call may be sent. After each rest, one call is let through to test whether the tool is back."""
    if tool.rested_until is None:
        return True
    due = Tool.objects.filter(pk=tool.pk, rested_until__lte=database_now())
    mine = due.select_for_update(no_key=True, skip_locked=True).values("pk")
    return bool(Tool.objects.filter(pk__in=mine).update(rested_until=database_now() + REST))
