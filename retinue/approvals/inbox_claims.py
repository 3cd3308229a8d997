"""Claims, assigns and releases inbox items of any kind."""

from collections.abc import Iterator
from contextlib import contextmanager

from retinue.approvals import inbox, services
from retinue.approvals.inbox import Item
from retinue.core.actors import Actor, Role
from retinue.core.errors import Conflict, Forbidden, Invalid
from retinue.platform import members
from retinue.run_api import claims
from retinue.runs.models import Run, ToolCall
from retinue.runs.store import lock_run


def claim(item: Item, *, actor: Actor) -> None:
    if item.approval:
        services.claim(item.approval, actor=actor)
        return
    if item.tool_call and not (actor.is_person and Role.REVIEWER in actor.roles):
        raise Forbidden("wrong_role", "Only a person with the reviewer role can settle an unknown outcome.")
    with _locking(item, actor) as (run, claimed):
        claims.check_unclaimed(claimed, actor)
        claims.set_claimant(run, claimed, actor.id, actor=actor)


def assign(item: Item, *, actor: Actor, member: str) -> None:
    """Give the item to a member, even if someone has it, so that a colleague's absence does not hold a customer up."""
    if item.approval:
        raise Conflict("not_assignable", "An approval cannot be assigned. It goes to the groups that its rules name.")
    chosen = members.find_member(member, field="member")
    if not claims.find_assignable().filter(pk=chosen.id).exists():
        raise Invalid("member", "Choose a person who has joined, and who has the reviewer or the integrator role.")
    if item.tool_call and Role.REVIEWER not in chosen.roles:
        raise Invalid("member", "Only a reviewer can settle an unknown outcome.")
    with _locking(item, actor) as (run, claimed):
        claims.set_claimant(run, claimed, chosen.id, actor=actor)


def release(item: Item, *, actor: Actor) -> None:
    if item.approval:
        services.release(item.approval, actor=actor)
        return
    with _locking(item, actor) as (run, claimed):
        if not (claimant := claims.find_claimant(claimed)):
            raise Conflict("not_claimed", "Nobody has claimed this.")
        if claimant.id != actor.id and Role.ADMIN not in actor.roles:
            raise Forbidden("not_yours", f"{claimant.label} has this. Only they, or an admin, can release it.")
        claims.set_claimant(run, claimed, None, actor=actor)


@contextmanager
def _locking(item: Item, actor: Actor) -> Iterator[tuple[Run, Run | ToolCall]]:
    """Yield the item's locked run and the row that holds its claim, if the item is still waiting."""
    with lock_run(item.run.id) as run:
        yield run, inbox.get_item(actor, item.id).tool_call or run
