"""Decides who may read and write which paths. Grants are read again for every request and every tool call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from retinue.core.actors import Actor, Role
from retinue.core.errors import Forbidden
from retinue.core.models import LIVE
from retinue.workspace import paths
from retinue.workspace.models import Access, FileVersion, Workspace, WorkspaceGrant


@dataclass(frozen=True)
class GrantedPrefix:
    workspace_id: str
    prefix: str = ""
    writes: bool = False


@dataclass(frozen=True)
class PathPermissions:
    areas: Sequence[GrantedPrefix]

    def allows(self, workspace_id: str, path: str, *, writing: bool = False) -> bool:
        return any(
            area.workspace_id == workspace_id and paths.is_under(path, area.prefix) and area.writes >= writing
            for area in self.areas
        )

    def require(self, workspace_id: str, path: str, *, writing: bool = False) -> None:
        if not self.allows(workspace_id, path, writing=writing):
            raise Forbidden(
                "no_access",
                f"You have no grant to {'write' if writing else 'read'} this path. A run's own workspace can only "
                "be read. For a shared workspace, an admin can add a grant with POST /v1/workspaces/{id}/grants.",
            )

    def versions(self) -> QuerySet[FileVersion]:
        """Return the versions of every file that may be read."""
        covered = (Q(workspace_id=area.workspace_id) & paths.match_prefix(area.prefix) for area in self.areas)
        return FileVersion.objects.filter(reduce(or_, covered, Q(pk__in=[])))

    def __and__(self, other: "PathPermissions") -> "PathPermissions":
        both = [
            GrantedPrefix(one.workspace_id, max(one.prefix, two.prefix, key=len), one.writes and two.writes)
            for one in self.areas
            for two in other.areas
            if one.workspace_id == two.workspace_id
            and (paths.is_under(one.prefix, two.prefix) or paths.is_under(two.prefix, one.prefix))
        ]
        return PathPermissions(list(dict.fromkeys(both)))


def load_agent_permissions(agent_ids: Iterable[str]) -> PathPermissions:
    """Return the permissions that all of these agents have in common."""
    held = (_as_permissions(_find_live_grants().filter(holder_kind="agent", holder=agent_id)) for agent_id in agent_ids)
    return reduce(PathPermissions.__and__, held)


def find_visible_workspaces(actor: Actor) -> QuerySet[Workspace]:
    """Return the workspaces that the actor may see. A run's workspace is visible to anyone who can read the run."""
    of_runs = Q(name=None) & (Q() if actor.agent_ids is None else Q(agent_ids__overlap=sorted(actor.agent_ids)))
    granted = Q(pk__in=_find_grants_of(actor).values("workspace"))
    return Workspace.objects.filter(of_runs | (Q(name__isnull=False) if Role.ADMIN in actor.roles else granted))


def load_permissions(workspace: Workspace, actor: Actor) -> PathPermissions:
    """Return the actor's permissions in a visible workspace. Admins need no grant, since they could add one."""
    if workspace.run_id or Role.ADMIN in actor.roles:
        return PathPermissions([GrantedPrefix(workspace.id, writes=not workspace.run_id)])
    return _as_permissions(_find_grants_of(actor).filter(workspace=workspace))


def _find_grants_of(actor: Actor) -> QuerySet[WorkspaceGrant]:
    theirs = Q(holder_kind="member", holder=actor.id) | Q(holder_kind="group", holder__in=actor.groups)
    return _find_live_grants().filter(theirs)


def _find_live_grants() -> QuerySet[WorkspaceGrant]:
    return WorkspaceGrant.objects.filter(workspace__in=Workspace.objects.filter(LIVE)).order_by("id")


def _as_permissions(grants: QuerySet[WorkspaceGrant]) -> PathPermissions:
    return PathPermissions(
        [GrantedPrefix(grant.workspace_id, grant.prefix, grant.access == Access.WRITE) for grant in grants]
    )
