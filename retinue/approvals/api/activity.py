"""The route that counts runs, decisions and denied calls for each day."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

from django.db.models import Aggregate, Count, DurationField, F, Q, QuerySet
from django.db.models.functions import TruncDate
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.approvals.models import Approval, ApprovalStatus
from retinue.core.actors import Role
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.scope import database_now
from retinue.runs.models import CONCLUDED, SUCCEEDED, CallStatus, Run, ToolCall


class Median(Aggregate):
    template = "percentile_cont(0.5) WITHIN GROUP (ORDER BY %(expressions)s)"
    name = "Median"


class ActivityQuery(StrictSerializer):
    days = serializers.IntegerField(
        min_value=1, max_value=90, default=30, help_text="How many days to return, ending with today. Days are in UTC."
    )


class DaySerializer(StrictSerializer):
    day = serializers.DateField()
    succeeded = serializers.IntegerField(
        default=0, help_text="The number of runs that completed with the outcome `success`."
    )
    unsuccessful = serializers.IntegerField(
        default=0, help_text="The number of runs that failed, completed only in part, or needed a person."
    )
    approved = serializers.IntegerField(default=0, help_text="The number of approvals that were approved.")
    rejected = serializers.IntegerField(default=0, help_text="The number of approvals that were rejected.")
    median_wait_seconds = serializers.FloatField(
        allow_null=True,
        help_text="The median time from request to decision, for the approvals decided on this day. Null if "
        "there were none.",
    )
    denied = serializers.IntegerField(default=0, help_text="The number of calls that the gate denied.")


class ActivitySerializer(StrictSerializer):
    days = DaySerializer(many=True)


class ActivityView(ApiView[Run]):
    roles = {"retrieve": {Role.ADMIN, Role.AUDITOR}}

    @extend_schema(parameters=[ActivityQuery], responses=ActivitySerializer)
    def retrieve(self, request: Request) -> Response:
        """Get daily counts of runs, approval decisions and denied calls, oldest day first. Eval trials are
        excluded.
        """
        count = self.query(ActivityQuery)["days"]
        start = database_now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=count - 1)
        figures: dict[date, dict[str, Any]] = defaultdict(dict)

        def add(rows: QuerySet[Any], moment: str, **totals: Aggregate) -> None:
            days = rows.filter(**{f"{moment}__gte": start}).values(day=TruncDate(moment))
            for row in days.annotate(**totals):
                figures[row["day"]] |= row

        add(Run.objects.filter(CONCLUDED), "stopped_at", succeeded=_count(SUCCEEDED), unsuccessful=_count(~SUCCEEDED))
        add(
            Approval.objects.filter(status__in=[ApprovalStatus.APPROVED, ApprovalStatus.REJECTED]),
            "closed_at",
            approved=_count(Q(status=ApprovalStatus.APPROVED)),
            rejected=_count(Q(status=ApprovalStatus.REJECTED)),
            wait=Median(F("closed_at") - F("created_at"), output_field=DurationField()),
        )
        add(ToolCall.objects.filter(status=CallStatus.DENIED, run__eval_run_id=None), "settled_at", denied=Count("id"))
        days = [{"day": (day := start.date() + timedelta(days=n)), **figures[day]} for n in range(count)]
        for one in days:
            one["median_wait_seconds"] = one["wait"].total_seconds() if "wait" in one else None
        return Response(ActivitySerializer({"days": days}).data)


def _count(which: Q) -> Count:
    return Count("id", filter=which)
