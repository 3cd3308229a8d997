"""Who may see and decide an approval."""

from django.db.models import Q, QuerySet

from retinue.agents.gate import Gate
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict, Forbidden, Refusal
from retinue.core.scope import database_now
from retinue.platform.models import Tenant
from retinue.runs.models import Run


def approvals_visible_to(actor: Actor) -> QuerySet[Approval]:
    return Approval.objects.filter(actor.within_reach())


def why_not_decidable(actor: Actor, approval: Approval, run: Run, tenant: Tenant) -> Refusal | None:
    if approval.status != ApprovalStatus.PENDING:
        successor = f" by {approval.superseded_by_id}" if approval.superseded_by_id else ""
        return Conflict("not_pending", f"This approval is already {approval.status}{successor}.")
    if approval.expires_at <= database_now():
        return Conflict("expired", "This approval has expired.")
    return why_not_eligible(actor, approval.gate, run, tenant)


def why_not_eligible(actor: Actor, gate: str, run: Run, tenant: Tenant) -> Refusal | None:
    if not actor.is_person:
        return Forbidden("not_a_person", "Only people decide, and this key belongs to a service.")
    if gate == Gate.CONFIRM and actor.id == run.started_by_id and Role.INTEGRATOR in actor.roles:
        return None
    if Role.REVIEWER not in actor.roles:
        starter = ", or to have started the run" if gate == Gate.CONFIRM else ""
        return Forbidden(
            "wrong_role",
            f"You need the reviewer role{starter}. An admin gives roles with PATCH /v1/members/{{id}}.",
        )
    if gate == Gate.REVIEW and actor.id in run.involved and not tenant.allow_self_review:
        return Forbidden(
            "self_review",
            "You started or steered this run, or it was started for you, so another reviewer must decide. "
            "An admin can invite one with POST /v1/members, or set `allow_self_review` with PATCH /v1/tenant.",
        )
    return None


def decidable_by(actor: Actor, tenant: Tenant) -> Q:
    """`why_not_decidable` as a filter. A test holds the two together."""
    eligible = Q(pk__in=[])
    if actor.is_person and Role.INTEGRATOR in actor.roles:
        eligible |= Q(gate=Gate.CONFIRM, run__started_by_id=actor.id)
    if actor.is_person and Role.REVIEWER in actor.roles:
        eligible |= Q(gate=Gate.CONFIRM)
        eligible |= Q(gate=Gate.REVIEW) & (Q() if tenant.allow_self_review else ~Q(run__involved__contains=[actor.id]))
    return eligible & Q(status=ApprovalStatus.PENDING, expires_at__gt=database_now())
