"""Routes that list, claim, assign and close inbox items."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import django_filters
from django.db.models import Q
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.approvals import inbox, inbox_claims
from retinue.approvals.models import Approval
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, ReferenceFilter
from retinue.core.api.pagination import BAD_CURSOR, KeysetPagination, read_limit_and_cursor
from retinue.core.api.serializers import JSONObject, StrictSerializer, as_id_field
from retinue.core.api.views import ApiView, post_action
from retinue.core.errors import Invalid
from retinue.core.scope import database_now
from retinue.run_api.claims import HANDLING_ROLES, find_assignable
from retinue.run_api.request_serializers import AsSeenSerializer, CloseSerializer

_CURSOR_TIME_FORMAT = "%Y%m%d%H%M%S%f"


class InboxItemSerializer(StrictSerializer):
    id = serializers.CharField(help_text="The id of the approval, the run or the tool call, depending on `kind`.")
    kind = serializers.ChoiceField(
        inbox.KINDS,
        help_text="`approval` is a pending approval, and `escalation` is a run that is `needs_human` or a "
        "conversation that a person has taken over. `question` is a run that is `waiting_for_input`, unless "
        "its question is for a customer: the run has a stream token, or a thread and no batch, trigger or schedule. "
        "`outcome_unknown` is a write that may or may not have taken "
        "effect. `not_done` is a call that you approved, and that then failed or was never sent.",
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
        "claimant.id", allow_null=True, help_text="The id of the member who has claimed the item or was assigned it."
    )
    claimed_by_name = as_id_field("claimant.label", allow_null=True)
    claimed_until = serializers.DateTimeField(
        allow_null=True, help_text="When the claim on an approval lapses. Other claims do not lapse."
    )
    taken_over_at = serializers.DateTimeField(
        source="run.taken_over_at", allow_null=True, help_text="Since when a person has had the run's conversation."
    )
    tool_call = as_id_field(
        "tool_call.id", allow_null=True, help_text="The tool call's id, if `kind` is `approval` or `outcome_unknown`."
    )
    run = as_id_field("run.id", help_text="The id of the run that the item belongs to.")
    run_input = as_id_field("run.input", help_text="The request that the run was started with.")
    run_context = JSONObject(source="run.context")
    run_kind = as_id_field("run.kind", help_text="The run's `kind`.")
    run_user = as_id_field("run.user", allow_null=True, help_text="Your own id for the run's end user.")
    run_trigger = as_id_field("run.trigger_id", allow_null=True, help_text="The id of the trigger that started it.")
    thread = as_id_field("run.thread", allow_null=True, help_text="The key of the run's thread.")
    started_by_name = as_id_field("run.started_by.label", help_text="The member who started the run.")
    on_behalf_of_name = as_id_field(
        "run.on_behalf_of.label", allow_null=True, help_text="The member that the run works for."
    )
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


class AssignSerializer(StrictSerializer):
    member = serializers.CharField(help_text="The id or external id of a person who is a reviewer or an integrator.")


class AssigneeSerializer(StrictSerializer):
    id = serializers.CharField()
    name = as_id_field("label")


class InboxPagination(KeysetPagination):
    """Describes the list's `total`."""

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        page["properties"]["total"] = {"type": "integer", "description": "The number of items on all pages."}
        return page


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
        lambda actor: (
            Q(item_groups__overlap=sorted(actor.groups)) | (Q(item_assignee__isnull=False) & Q(item_assignee=actor.id))
        ),
        help_text="`true` lists the items that wait for one of your groups, or that are assigned to you.",
    )
    overdue = ConditionFilter(
        lambda _: Q(item_due_at__lte=database_now()), help_text="`true` lists the items whose `due_at` has passed."
    )
    agent = ReferenceFilter(Agent, "item_agent")
    run = django_filters.CharFilter("item_run", help_text="Only items of the run with this id.")
    ids = IdsFilter()


class InboxView(ApiView[Approval]):
    """Everything that waits for a person, the most urgent first."""

    roles = {
        "list": READING_ROLES | {Role.RELAY},
        "claim": HANDLING_ROLES,
        **dict.fromkeys(["close", "assign", "release", "assignees"], HANDLING_ROLES | {Role.ADMIN}),
    }
    pagination_class = InboxPagination
    queryset = Approval.objects.none()
    serializer_class = InboxItemSerializer
    filterset_class = InboxFilters

    def list(self, request: Request) -> Response:
        """List everything that waits for a person, ordered by `due_at` with the earliest first.

        To handle an `approval`, approve or reject it. For an `escalation`, resume the run or hand it back. For a
        `question`, use `POST /v1/runs/{id}/messages`. For an `outcome_unknown`, use `POST
        /v1/tool-calls/{id}/resolve`; this kind of item stays in the inbox even after its run ends.
        """
        limit, cursor = read_limit_and_cursor(request)
        kind = request.query_params.get("kind")
        wanted: dict[str, Any] = {
            "kinds": [kind] if kind in inbox.KINDS else inbox.KINDS,
            "narrow": self.filter_queryset,
        }
        found = inbox.list_items(self.actor, limit=limit + 1, after=_parse_cursor(cursor) if cursor else None, **wanted)
        total = inbox.count_items(self.actor, **wanted)
        next_cursor = _make_cursor(*found[limit - 1].sort_key) if len(found) > limit else None
        data = InboxItemSerializer(found[:limit], many=True).data
        return Response({"data": data, "next_cursor": next_cursor, "total": total})

    @post_action(None)
    def claim(self, request: Request, id: str) -> Response:
        """Claim an item, so that other people see who has it and cannot act on it.

        A claim on an approval lapses after 30 minutes. Any other claim lasts until it is released, the item is
        assigned to someone else, or the item is dealt with.
        """
        return self._change(inbox_claims.claim, StrictSerializer)

    @post_action(AssignSerializer)
    def assign(self, request: Request, id: str) -> Response:
        """Assign an item to a member, even if someone else has claimed it. An approval cannot be assigned."""
        return self._change(inbox_claims.assign, AssignSerializer)

    @post_action(None)
    def release(self, request: Request, id: str) -> Response:
        """Release your claim, or as an admin anyone's. The agent stays silent in a conversation that is taken over."""
        return self._change(inbox_claims.release, StrictSerializer)

    @extend_schema(responses=AssigneeSerializer(many=True))
    @action(detail=False, filterset_class=None, pagination_class=KeysetPagination)
    def assignees(self, request: Request) -> Response:
        """List the people that an item can be assigned to."""
        return self.page(find_assignable(), AssigneeSerializer)

    def _change(self, service: Callable[..., None], body: type[StrictSerializer]) -> Response:
        service(inbox.get_item(self.actor, self.kwargs["id"]), actor=self.actor, **self.body(body))
        return self.reply(inbox.get_item(self.actor, self.kwargs["id"]))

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
