"""Creates, changes and deletes workspaces and their grants."""

from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import find_id
from retinue.platform import members
from retinue.workspace.models import RUN_WORKSPACE, Workspace, WorkspaceGrant


def create_workspace(*, actor: Actor, **fields: Any) -> Workspace:
    _check_name(fields)
    return audit.create("workspace", Workspace(**fields), actor=actor)


def update_workspace(workspace: Workspace, *, actor: Actor, **changes: Any) -> None:
    _lock(workspace)
    _check_name(changes)
    audit.save_changes("workspace", workspace, changes, actor=actor)


def delete_workspace(workspace: Workspace, *, actor: Actor) -> None:
    _lock(workspace)
    audit.archive("workspace", workspace, actor=actor)


def grant_access(workspace: Workspace, *, actor: Actor, access: str, prefix: str = "", **to: str) -> WorkspaceGrant:
    _lock(workspace)
    if len(to) != 1:
        raise Invalid("agent", "Give one of `agent`, `member` and `group`.", code="required")
    [(kind, holder)] = to.items()
    if kind == "agent":
        holder = find_id("agents.Agent", holder, kind)
    elif kind == "member":
        holder = members.find_member(holder, field=kind).id
    grant = WorkspaceGrant(workspace=workspace, holder=holder, holder_kind=kind, prefix=prefix, access=access)
    return audit.create("workspace_grant", grant, actor=actor)


def change_access(grant: WorkspaceGrant, *, actor: Actor, **changes: Any) -> None:
    _lock_grant(grant)
    audit.save_changes("workspace_grant", grant, changes, actor=actor, workspace=grant.workspace_id)


def revoke_access(grant: WorkspaceGrant, *, actor: Actor) -> None:
    _lock_grant(grant)
    audit.record_deleted("workspace_grant", grant, actor=actor)
    grant.delete()


def _lock(workspace: Workspace) -> None:
    workspace.lock()
    if workspace.run_id:
        raise Conflict("belongs_to_run", "A run's own workspace can only be read.")


def _lock_grant(grant: WorkspaceGrant) -> None:
    _lock(grant.workspace)
    if not WorkspaceGrant.objects.filter(pk=grant.pk).exists():  # Saving a deleted grant would recreate it.
        raise Conflict("archived", "This grant has just been deleted.")


def _check_name(fields: dict[str, Any]) -> None:
    if fields.get("name") == RUN_WORKSPACE:
        raise Invalid("name", f"The name `{RUN_WORKSPACE}` is reserved for a run's own workspace. Choose another name.")
