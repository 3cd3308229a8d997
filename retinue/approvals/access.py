"""Who may see and decide an approval."""

from dataclasses import replace

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from retinue.approvals.models import Approval, ApprovalStatus, Decision
from retinue.core import hot_path
from retinue.core.actors import SYSTEM, Actor, Role
from retinue.core.errors import Conflict, DomainError, Forbidden, NotFound
from retinue.core.ids import parse_id, strip_prefix
from retinue.core.scope import database_now
from retinue.gate.rules import Gate
from retinue.platform import members
from retinue.platform.models import Member, Tenant
from retinue.platform.tenants import current_tenant
from retinue.run_api import access
from retinue.runs.models import Message, Run, ToolCall


def find_visible_approvals(actor: Actor) -> QuerySet[Approval]:
    return Approval.objects.filter(actor.match_allowed_runs("run__"))


def find_unacknowledged(actor: Actor) -> QuerySet[Approval]:
    """Return the approvals whose call was not carried out, as long as the actor, who approved it, has not seen that."""
    unseen = find_visible_approvals(actor).filter(unaware_approvers__isnull=False, run__erased_at=None)
    return unseen if actor == SYSTEM else unseen.filter(unaware_approvers__contains=[actor.id])


def match_decided_by(member_id: str) -> Q:
    return Q(pk__in=Decision.objects.filter(member_id=member_id, withdrawn_at=None).values("approval"))


def find_approvals_in_full(actor: Actor) -> QuerySet[Approval]:
    approvals = find_visible_approvals(actor).select_related("run__root", "agent", "tool_version", "tool_call")
    approvals = approvals.select_related("run__started_by", "run__on_behalf_of", "claimed_by")
    messages = (Prefetch(path, Message.objects.all()) for path in ("run__messages", "run__root__messages"))
    votes = Prefetch("decisions", Decision.objects.select_related("member"))
    approvals = approvals.prefetch_related(votes, *messages)
    return approvals.annotate(repeats=access.annotate_repeats("tool_call__"))


def read_approval(approval_id: str, actor: Actor) -> Approval:
    """Return an approval that the actor may see. Raises NotFound."""
    found = hot_path.read_many(Approval, [approval_id]) if parse_id(approval_id, "apr") else None
    if not found or (actor.match_allowed_runs() and not find_visible_approvals(actor).filter(pk=approval_id).exists()):
        raise NotFound("approval")
    return found[approval_id]


def refresh(approval: Approval, run: Run) -> None:
    """Read an approval again under its run's lock, with its call, its votes and its tenant."""
    values, call, tenant, votes = hot_path.call("read_approval", strip_prefix(approval.id))
    vars(approval).update(vars(hot_path.make_row(Approval, values)))
    approval.tool_call, run.tenant = hot_path.make_row(ToolCall, call), hot_path.make_row(Tenant, tenant)
    approval.votes = [hot_path.make_row(Decision, vote) for vote, _ in votes]
    for vote, (_, member) in zip(approval.votes, votes, strict=True):
        vote.member = hot_path.make_row(Member, member)
    approval.votes = [vote for vote in approval.votes if not vote.withdrawn_at]


def add_repeats(approval: Approval) -> Approval:
    """Give one approval the `repeats` that `find_approvals_in_full` would."""
    repeats = Approval.objects.filter(pk=approval.pk).values_list(access.annotate_repeats("tool_call__"), flat=True)
    vars(approval)["repeats"] = repeats.get()
    return approval


def resolve_decider(actor: Actor, on_behalf_of: str | None, *, field: str = "on_behalf_of") -> Actor:
    """Return the actor who decides. A relay decides for a person, whose own roles and groups then apply."""
    if on_behalf_of is None:
        return actor
    if actor.is_person or Role.RELAY not in actor.roles:
        raise Forbidden("not_a_relay", f"Only a service with the relay role may act for a person, with `{field}`.")
    person = members.find_member(on_behalf_of, field=field).as_actor()
    return replace(person, api_key_id=actor.api_key_id, relayed_by=actor.id)


def find_decision_error(actor: Actor, approval: Approval, run: Run, tenant: Tenant) -> DomainError | None:
    if error := find_status_error(approval) or find_eligibility_error(actor, approval, run, tenant):
        return error
    if any(decision.member_id == actor.id for decision in approval.votes):
        return Conflict("already_voted", "You have already approved this call. It still needs another reviewer.")
    if approval.claimant_id not in (None, actor.id):
        until = f"{approval.claimed_until:%H:%M} UTC"
        return Conflict("claimed", f"{approval.claimant_name} has claimed this, until {until} or until it is released.")
    return None


def find_status_error(approval: Approval) -> DomainError | None:
    if approval.status != ApprovalStatus.PENDING:
        successor = f" by {approval.superseded_by_id}" if approval.superseded_by_id else ""
        return Conflict("not_pending", f"This approval is already {approval.status}{successor}.")
    if approval.expires_at <= database_now():
        return Conflict("expired", "This approval has expired.")
    return None


def find_eligibility_error(actor: Actor, approval: Approval, run: Run, tenant: Tenant) -> DomainError | None:
    if error := find_gate_error(actor, approval.gate, run, tenant, names_reviewers=bool(approval.reviewers)):
        return error
    if approval.reviewers and actor.groups.isdisjoint(approval.groups):
        return Forbidden(
            "wrong_group",
            f"This approval needs a reviewer from {' or '.join(approval.groups)}. "
            "An admin can change a member's groups.",
        )
    return None


def find_gate_error(actor: Actor, gate: str, run: Run, tenant: Tenant, *, names_reviewers: bool) -> DomainError | None:
    if not actor.is_person:
        return Forbidden(
            "not_a_person", "Only people can decide, and this key is a service's. A relay must send `on_behalf_of`."
        )
    starter_may = gate == Gate.CONFIRM and not names_reviewers
    if starter_may and actor.id == run.started_by_id and Role.INTEGRATOR in actor.roles:
        return None
    if Role.REVIEWER not in actor.roles:
        starter = ", or to have started the run" if starter_may else ""
        return Forbidden("wrong_role", f"You need the reviewer role{starter}. An admin can change a member's roles.")
    if gate == Gate.REVIEW and actor.id in run.involved and not tenant.allow_self_review:
        return Forbidden(
            "self_review",
            "You started or steered this run, or it was started for you, so another reviewer must decide. "
            "An admin can invite another reviewer, or turn on the tenant's `allow_self_review`.",
        )
    return None


def build_decidable_filter(actor: Actor) -> Q:
    """Return a filter for the approvals that `find_decision_error` accepts. A test keeps the two in agreement."""
    eligible, now, tenant = Q(pk__in=[]), database_now(), current_tenant()
    if actor.is_person and Role.INTEGRATOR in actor.roles:
        eligible |= Q(gate=Gate.CONFIRM, reviewers=[], run__started_by_id=actor.id)
    if actor.is_person and Role.REVIEWER in actor.roles:
        independent = Q(gate=Gate.CONFIRM) | ~Q(run__involved__contains=[actor.id])
        eligible |= Q(groups__overlap=sorted(actor.groups)) & (Q() if tenant.allow_self_review else independent)
    has_voted = Exists(Decision.objects.filter(approval=OuterRef("pk"), member_id=actor.id, withdrawn_at=None))
    is_free = Q(claimed_until=None) | Q(claimed_until__lte=now) | Q(claimed_by_id=actor.id)
    return eligible & is_free & Q(~has_voted, status=ApprovalStatus.PENDING, expires_at__gt=now)
