"""Claims on a run's question, stop or conversation, and on a call's unknown outcome. Needs the run's lock.

A claim lasts until it is released or passed on, or the item is dealt with.
"""

from django.db.models import Q, QuerySet

from retinue.calls import ledger
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict
from retinue.core.models import LIVE
from retinue.platform.models import Member
from retinue.runs.models import Run, ToolCall

HANDLING_ROLES = frozenset({Role.REVIEWER, Role.INTEGRATOR})


def find_assignable() -> QuerySet[Member]:
    can_handle = Q(roles__overlap=sorted(HANDLING_ROLES))
    return Member.objects.filter(LIVE, can_handle, kind=Member.Kind.PERSON, joined_at__isnull=False)


def find_claimant(item: Run | ToolCall) -> Member | None:
    """Return who has the item. The claim of a member who was removed no longer counts."""
    return item.assignee if item.assignee and item.assignee.is_active else None


def check_unclaimed(item: Run | ToolCall, actor: Actor) -> None:
    if (claimant := find_claimant(item)) and claimant.id != actor.id:
        raise Conflict("claimed", f"{claimant.label} has this. Ask them, or assign it to yourself first.")


def check_may_act(item: Run | ToolCall, actor: Actor) -> None:
    """Keep people from acting on a colleague's item. A service is let through, as it cannot ask or be assigned."""
    if actor.is_person:
        check_unclaimed(item, actor)


def set_claimant(run: Run, item: Run | ToolCall, member_id: str | None, *, actor: Actor) -> None:
    """Give the item, which is the run or one of its calls, to a member or to nobody."""
    if member_id != item.assignee_id:
        data = {"inbox_item": item.id, "member": member_id or item.assignee_id}
        run.record_event("inbox.claimed" if member_id else "inbox.released", data, actor=actor)
        if isinstance(item, ToolCall):
            ledger.save(item, assignee_id=member_id)
        else:
            item.assignee_id = member_id
