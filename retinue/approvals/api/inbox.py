"""Routes that list and close inbox items."""

from datetime import UTC, datetime
from uuid import UUID

import django_filters
from django.db.models import Q
from django_filters.rest_framework import FilterSet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.approvals import inbox
from retinue.approvals.models import Approval
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, ReferenceFilter
from retinue.core.api.pagination import BAD_CURSOR, read_limit_and_cursor
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import ApiView, post_action
from retinue.core.errors import Invalid
from retinue.core.scope import database_now
from retinue.run_api.serializers import AsSeenSerializer, CloseSerializer

_CURSOR_TIME_FORMAT = "%Y%m%d%H%M%S%f"


class InboxItemSerializer(StrictSerializer):
    id = serializers.CharField(help_text="Of the approval, the run or the call.")
    kind = serializers.ChoiceField(inbox.KINDS, help_text="Any run that is `needs_human` is an `escalation`.")
    summary = serializers.CharField(allow_blank=True)
    group = serializers.CharField(help_text="Who should see to it. `role:reviewer` is everyone with that role.")
    groups = serializers.ListField(child=serializers.CharField(), help_text="All who are asked.")
    due_at = serializers.DateTimeField()
    created_at = serializers.DateTimeField(source="since")
    approval = as_id_field("approval.id", allow_null=True)
    claimed_by = as_id_field("approval.claimant_id", allow_null=True)
    tool_call = as_id_field("tool_call.id", allow_null=True)
    run = as_id_field("run.id")
    run_input = as_id_field("run.input")
    run_context = JSONObject(source="run.context")
    parent_run = as_id_field("run.parent_id", allow_null=True)
    run_metadata = JSONObject(source="run.metadata")
    stop_reason = as_id_field("run.stop_reason", allow_null=True)
    missing_access = as_id_field("run.loop.missing_access", allow_null=True)
    agent = as_id_field("run.agent_id")
    agent_name = as_id_field("run.agent.name")


class CloseItemSerializer(CloseSerializer, AsSeenSerializer):
    pass


class InboxFilters(FilterSet):
    kind = django_filters.ChoiceFilter(choices=[(kind, kind) for kind in inbox.KINDS], method=lambda rows, *_: rows)
    group = django_filters.CharFilter(method=lambda rows, _, group: rows.filter(item_groups__contains=[group.lower()]))
    mine = ConditionFilter(
        lambda actor: Q(item_groups__overlap=sorted(actor.groups)),
        help_text="`true` lists what waits for one of your groups.",
    )
    overdue = ConditionFilter(lambda _: Q(item_due_at__lte=database_now()))
    agent = ReferenceFilter(Agent, "item_agent")
    run = django_filters.CharFilter("item_run")
    ids = IdsFilter()


class InboxView(ApiView[Approval]):
    """Everything that waits for a person, the most urgent first."""

    roles = {"list": ALL_BUT_RELAY | {Role.RELAY}, "close": {Role.REVIEWER, Role.INTEGRATOR, Role.ADMIN}}
    queryset = Approval.objects.none()
    serializer_class = InboxItemSerializer
    filterset_class = InboxFilters

    def list(self, request: Request) -> Response:
        limit, cursor = read_limit_and_cursor(request)
        kind = request.query_params.get("kind")
        found = inbox.list_items(
            self.actor,
            limit=limit + 1,
            after=_parse_cursor(cursor) if cursor else None,
            kinds=[kind] if kind in inbox.KINDS else inbox.KINDS,
            narrow=self.filter_queryset,
        )
        next_cursor = _make_cursor(*found[limit - 1].sort_key) if len(found) > limit else None
        return Response({"data": InboxItemSerializer(found[:limit], many=True).data, "next_cursor": next_cursor})

    @post_action(CloseItemSerializer)
    def close(self, request: Request, id: str) -> Response:
        """Say that a person has handled it in another way. Its run ends, and nothing is approved."""
        item = inbox.get_item(self.actor, id)
        return self.reply(inbox.close_item(item, actor=self.actor, **self.body(CloseItemSerializer)))


def _make_cursor(due_at: datetime, key: str) -> str:
    return f"{due_at:{_CURSOR_TIME_FORMAT}}-{key}"


def _parse_cursor(cursor: str) -> tuple[datetime, UUID]:
    moment, _, key = cursor.partition("-")
    try:
        return datetime.strptime(moment, _CURSOR_TIME_FORMAT).replace(tzinfo=UTC), UUID(key)
    except ValueError:
        raise Invalid("cursor", BAD_CURSOR) from None
