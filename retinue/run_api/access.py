"""The runs and calls that a caller may see."""

from datetime import timedelta

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, JSONObject, Now

from retinue.calls.repeats import MAX_LISTED
from retinue.core.actors import Actor
from retinue.core.fields import IdField
from retinue.runs.models import CallStatus, Run, ToolCall

REPEATS_LISTED_FOR = timedelta(days=30)


def find_visible_runs(actor: Actor) -> QuerySet[Run]:
    return Run.objects.filter(actor.match_allowed_runs())


def find_visible_calls(actor: Actor) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(actor.match_allowed_runs("run__"), is_control=False, companion_of=None)


def query_calls(actor: Actor) -> QuerySet[ToolCall]:
    """Return the calls that the actor may see, with everything that `ToolCallSerializer` reads."""
    undoing = ToolCall.objects.filter(undoes=OuterRef("pk"), status=CallStatus.SUCCEEDED).values("id")[:1]
    calls = find_visible_calls(actor).select_related("tool_version").prefetch_related("companion_rows")
    return calls.annotate(undone_by=Subquery(undoing), repeats=annotate_repeats())


def annotate_repeats(path: str = "") -> ArraySubquery:
    """Return an annotation with the identical calls that came before the call at `path`, such as `tool_call__`."""

    def outer(field: str) -> OuterRef:
        return OuterRef(f"{path}{field}")

    # A call that was asked for later still came first if it was sent first.
    came_first = Q(pk__lt=outer("id")) | Q(started_at__lt=Coalesce(outer("started_at"), outer("settled_at"), Now()))
    no_trial = Value("evrun_" + "0" * 32, IdField("evrun"))
    identical = ToolCall.objects.alias(trial=Coalesce("run__eval_run_id", no_trial)).filter(
        came_first,
        Q(fingerprint=outer("fingerprint")) | Q(original_fingerprint=outer("fingerprint")),  # Before or after an edit.
        created_at__gte=outer("created_at") - REPEATS_LISTED_FOR,
        companion_of=None,
        tool__isnull=False,
        run__erased_at=None,
        trial=Coalesce(outer("run__eval_run_id"), no_trial),
    )
    shown = JSONObject(tool_call="id", run="run_id", status="status", created_at="created_at")
    return ArraySubquery(identical.order_by("-created_at").values(json=shown)[:MAX_LISTED])
