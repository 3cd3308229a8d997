"""Routes that list approvals, and decide and claim them."""

from collections.abc import Callable
from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.approvals import access, not_done, services
from retinue.approvals.api.approval_serializers import (
    ApprovalSerializer,
    ApproveSerializer,
    BulkDecisionSerializer,
    BulkOutcomesSerializer,
    OnBehalfSerializer,
    RejectSerializer,
    format_error,
)
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.core import hot_path
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import ConditionFilter, IdsFilter, MetadataFilter, PeriodFilters, ReferenceFilter
from retinue.core.api.views import RecordView, post_action
from retinue.core.errors import DomainError, Invalid
from retinue.core.ids import parse_id
from retinue.search.api import SearchFilter, SearchPagination

_DECIDING = {Role.REVIEWER, Role.INTEGRATOR, Role.RELAY}  # An integrator may answer a `confirm` of their own run.


class ApprovalFilters(PeriodFilters):
    q = SearchFilter("the summary, arguments, preview or notes, or in the run's input, messages, metadata or context")
    ids = IdsFilter()
    status = django_filters.ChoiceFilter(choices=ApprovalStatus.choices, help_text="Only approvals with this status.")
    run = django_filters.CharFilter("run_id", help_text="Only approvals of the run with this id.")
    agent = ReferenceFilter(Agent)
    gate = django_filters.ChoiceFilter(
        choices=[(gate, gate) for gate in ("confirm", "review")], help_text="Only approvals with this gate."
    )
    group = django_filters.CharFilter(
        method=lambda rows, _, group: rows.filter(groups__contains=[group.lower()]),
        help_text="Only approvals that this group may decide, such as `finance`.",
    )
    decidable = ConditionFilter(
        access.build_decidable_filter, help_text="`true` lists the approvals that you can decide now."
    )
    decidable_by = django_filters.CharFilter(
        method="filter_decidable_by",
        help_text="For a relay: only the approvals that the person with this id or `external_id` can decide now. "
        "`can_decide` is then about that person.",
    )
    decided_by = django_filters.CharFilter(
        method="filter_decided_by",
        help_text="Only approvals on which this member has voted: `me`, or a member's id. See `call_status` and "
        "`outcome` for what came of each.",
    )
    metadata = MetadataFilter("run__metadata")

    def filter_decidable_by(self, rows: QuerySet[Approval], field: str, member: str) -> QuerySet[Approval]:
        request: Any = self.request
        person = request.decider = access.resolve_decider(request.auth, member, field=field)
        return rows.filter(access.build_decidable_filter(person))

    def filter_decided_by(self, rows: QuerySet[Approval], _: str, member: str) -> QuerySet[Approval]:
        if member != "me" and not parse_id(member, "mem"):
            raise Invalid("decided_by", "Give `me`, or a member's id.")
        request: Any = self.request
        return rows.filter(access.match_decided_by(request.auth.id if member == "me" else member))


class ApprovalView(RecordView[Approval]):
    """An approval asks people to decide on one tool call, and contains everything that a reviewer needs."""

    roles = {
        **dict.fromkeys(["list", "retrieve"], READING_ROLES | {Role.RELAY}),
        **dict.fromkeys(["approve", "reject", "bulk", "claim", "withdraw", "acknowledge"], _DECIDING),
        "release": _DECIDING | {Role.ADMIN},
    }
    queryset = Approval.objects.none()
    serializer_class = ApprovalSerializer
    filterset_class = ApprovalFilters
    pagination_class = SearchPagination

    def list(self, request: Request, **_: str) -> Response:
        # django-filter ignores an empty value, so a relay that lacks a person's id would list every approval.
        if not request.query_params.get("decidable_by", "given").strip():
            raise Invalid("decidable_by", "Give a member's id or external id.", code="blank")
        return super().list(request)

    def get_queryset(self) -> QuerySet[Approval]:
        return access.find_approvals_in_full(self.actor)

    @post_action(ApproveSerializer)
    def approve(self, request: Request, id: str) -> Response:
        """Approve a call, optionally with edited arguments. The call is sent once the approval has all of its
        votes.

        A `review` needs a reviewer who did not start or steer the run, and for whom the run was not started, unless
        the tenant has `allow_self_review`. A `confirm` needs any reviewer or, if no rule names reviewers, the
        integrator who started the run. Only people can vote. While the approval is pending, a vote stops counting
        if the voter withdraws it, loses the role or the group, or is removed.

        Edited arguments are validated and pass the gate again, and can add only files that the editor may read. If
        the edited call needs anyone besides the editor, a new approval supersedes this approval. The new approval
        starts with no votes, and with new timers for escalation and expiry.
        """
        return self._act(services.approve, ApproveSerializer)

    @post_action(RejectSerializer)
    def reject(self, request: Request, id: str) -> Response:
        """Reject a call. One rejection is final, even if other reviewers have approved.

        The agent is told the `reason` and continues, unless you set `stop_run`. If the agent repeats the call in
        the same run, the call is denied without a new approval.
        """
        return self._act(services.reject, RejectSerializer)

    @post_action(OnBehalfSerializer)
    def withdraw(self, request: Request, id: str) -> Response:
        """Take back your vote on an approval that still waits for other reviewers. You can then vote again."""
        return self._act(services.withdraw_vote, OnBehalfSerializer)

    @post_action(OnBehalfSerializer)
    def acknowledge(self, request: Request, id: str) -> Response:
        """Say that you have seen that a call which you approved was not carried out. This takes the `not_done` item
        out of your inbox, and changes nothing else.
        """
        return self._act(not_done.acknowledge, OnBehalfSerializer)

    @post_action(OnBehalfSerializer)
    def claim(self, request: Request, id: str) -> Response:
        """Claim an approval, so that nobody else can decide it.

        The claim ends after 30 minutes, when you vote or release it, or when the approval escalates. Claiming again
        renews the claim.
        """
        return self._act(services.claim, OnBehalfSerializer)

    @post_action(OnBehalfSerializer)
    def release(self, request: Request, id: str) -> Response:
        """Release your claim on an approval. An admin can release anyone's claim."""
        return self._act(services.release, OnBehalfSerializer)

    @post_action(BulkDecisionSerializer, responses=BulkOutcomesSerializer, detail=False)
    def bulk(self, request: Request) -> Response:
        """Approve or reject up to 100 approvals whose gate is `confirm`.

        Each decision succeeds or fails independently, so check `error` in each result.
        """
        fields = self._read_body_and_actor(BulkDecisionSerializer)
        ids = fields.pop("approvals")
        outcomes = services.decide_each(ids, [*access.find_visible_approvals(self.actor).filter(pk__in=ids)], **fields)
        results = [
            {"approval": id_, "status": None, "error": format_error(outcome)}
            if isinstance(outcome, DomainError)
            else {"approval": id_, "status": outcome.status, "error": None}
            for id_, outcome in outcomes.items()
        ]
        return Response({"results": results})

    def _act(self, service: Callable[..., None], serializer_class: type[OnBehalfSerializer]) -> Response:
        approval = access.read_approval(self.kwargs["id"], self.actor)
        service(approval, **self._read_body_and_actor(serializer_class))
        approval = hot_path.read(Approval, approval.id)
        self.commit_before_reply()  # The call can then be sent while the reply is still being put together.
        return self.reply(access.add_repeats(approval))

    def _read_body_and_actor(self, serializer_class: type[OnBehalfSerializer]) -> dict[str, Any]:
        fields = self.body(serializer_class)
        person = access.resolve_decider(self.actor, fields.pop("on_behalf_of", None))
        return {**fields, "actor": person}
