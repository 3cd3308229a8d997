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
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, ReferenceFilter
from retinue.core.api.pagination import BAD_CURSOR, read_limit_and_cursor
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import ApiView, post_action
from retinue.core.errors import Invalid
from retinue.core.scope import database_now
from retinue.run_api.request_serializers import AsSeenSerializer, CloseSerializer

_CURSOR_TIME_FORMAT = "%Y%m%d%H%M%S%f"


class InboxItemSerializer(StrictSerializer):
    id = serializers.CharField(help_text="The id of the approval, the run or the tool call, depending on `kind`.")
    kind = serializers.ChoiceField(
        inbox.KINDS,
        help_text="`approval` is a pending approval, and `escalation` is a run that is `needs_human`. `question` "
        "is a run that is `waiting_for_input`, and `outcome_unknown` is a write that may or may not have taken "
        "effect.",
    )
    summary = serializers.CharField(
        allow_blank=True,
        help_text="A description of the call, the agent's question, or the reason why the run stopped.",
    )
    group = serializers.CharField(
        help_text="The first group that should handle the item. `role:reviewer` means every reviewer."
    )
    groups = serializers.ListField(
        child=serializers.CharField(), help_text="All groups that are asked to handle the item."
    )
    due_at = serializers.DateTimeField(
        help_text="When an approval or a question expires. Other items are due after the agent's `inbox_due_seconds`."
    )
    created_at = serializers.DateTimeField(source="since", help_text="When the item started waiting.")
    approval = as_id_field("approval.id", allow_null=True, help_text="The approval's id, if `kind` is `approval`.")
    claimed_by = as_id_field(
        "approval.claimant_id", allow_null=True, help_text="The id of the member who has claimed the approval, if any."
    )
    tool_call = as_id_field(
        "tool_call.id", allow_null=True, help_text="The tool call's id, if `kind` is `approval` or `outcome_unknown`."
    )
    run = as_id_field("run.id", help_text="The id of the run that the item belongs to.")
    run_input = as_id_field("run.input", help_text="The request that the run was started with.")
    run_context = JSONObject(source="run.context")
    parent_run = as_id_field(
        "run.parent_id", allow_null=True, help_text="The id of the run that started this run, if any."
    )
    run_metadata = JSONObject(source="run.metadata")
    stop_reason = as_id_field("run.stop_reason", allow_null=True, help_text="Why the run stopped, if it has stopped.")
    missing_access = as_id_field(
        "run.loop.missing_access",
        allow_null=True,
        help_text="The access that the agent says it needs; such an item goes to `role:admin`. The run continues "
        "by itself when an admin adds or changes a grant. If this text names a registered tool that the agent "
        "does not have, the grant must be for a tool that the text names.",
    )
    agent = as_id_field("run.agent_id", help_text="The id of the run's agent.")
    agent_name = as_id_field("run.agent.name")


class CloseItemSerializer(CloseSerializer, AsSeenSerializer):
    pass


class InboxFilters(FilterSet):
    kind = django_filters.ChoiceFilter(
        choices=[(kind, kind) for kind in inbox.KINDS],
        method=lambda rows, *_: rows,
        help_text="Only items of this kind.",
    )
    group = django_filters.CharFilter(
        method=lambda rows, _, group: rows.filter(item_groups__contains=[group.lower()]),
        help_text="Only items that wait for this group, such as `finance`.",
    )
    mine = ConditionFilter(
        lambda actor: Q(item_groups__overlap=sorted(actor.groups)),
        help_text="`true` lists the items that wait for one of your groups.",
    )
    overdue = ConditionFilter(
        lambda _: Q(item_due_at__lte=database_now()), help_text="`true` lists the items whose `due_at` has passed."
    )
    agent = ReferenceFilter(Agent, "item_agent")
    run = django_filters.CharFilter("item_run", help_text="Only items of the run with this id.")
    ids = IdsFilter()


class InboxView(ApiView[Approval]):
    """Everything that waits for a person, the most urgent first."""

    roles = {"list": READING_ROLES | {Role.RELAY}, "close": {Role.REVIEWER, Role.INTEGRATOR, Role.ADMIN}}
    queryset = Approval.objects.none()
    serializer_class = InboxItemSerializer
    filterset_class = InboxFilters

    def list(self, request: Request) -> Response:
        """List everything that waits for a person, ordered by `due_at` with the earliest first.

        To handle an `approval`, approve or reject it. For an `escalation`, use `POST /v1/runs/{id}/resume`. For a
        `question`, use `POST /v1/runs/{id}/messages`. For an `outcome_unknown`, use `POST
        /v1/tool-calls/{id}/resolve`; this kind of item stays in the inbox even after its run ends.
        """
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
        """Close an inbox item that a person has handled in another way.

        The item's run ends as `cancelled` with the reason `handled`, and nothing is approved. The admin role alone
        can close only a request for `missing_access`, which declines the request. Only a reviewer can close an
        unknown outcome. That call stays unknown, and counts towards caps until it is resolved.

        In an outside agent's session, the other calls go on. A call whose approval is closed counts as `rejected`.
        """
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
