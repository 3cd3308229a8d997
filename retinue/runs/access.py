"""The runs and calls that a caller may see."""

from django.db.models import OuterRef, QuerySet, Subquery

from retinue.core.actors import Actor
from retinue.runs.calls import repeats
from retinue.runs.models import CallStatus, Run, ToolCall


def runs_visible_to(actor: Actor) -> QuerySet[Run]:
    return Run.objects.filter(actor.runs_within_reach())


def calls_visible_to(actor: Actor) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(actor.runs_within_reach("run__"), is_control=False, companion_of=None)


def calls_in_full(actor: Actor) -> QuerySet[ToolCall]:
    undoing = ToolCall.objects.filter(undoes=OuterRef("pk"), status=CallStatus.SUCCEEDED).values("id")[:1]
    calls = calls_visible_to(actor).select_related("tool_version").prefetch_related("companion_rows")
    return calls.annotate(undone_by=Subquery(undoing), repeats=repeats.list_for())
