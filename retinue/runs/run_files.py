"""The files that a run can reach. A path starts with a workspace's name, and `run/` is the run's own workspace."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

from retinue.core.actors import Actor
from retinue.core.errors import Forbidden, Invalid, NotFound, as_field_error
from retinue.core.models import LIVE, by_id_or_name, one_or_none
from retinue.runs.models import Run
from retinue.workspace import access, files, paths
from retinue.workspace.access import GrantedPrefix, PathPermissions, load_agent_permissions
from retinue.workspace.files import Author
from retinue.workspace.models import RUN_WORKSPACE, Content, FileVersion, Workspace

# Points to one version of a file in a run's own workspace. Calls, messages and approvals store these.
FileReference = dict[str, Any]


@dataclass(frozen=True)
class ResolvedPath:
    workspace: Workspace
    path: str


class RunFiles:
    """Resolves paths under the workspace grants that all of a run's agents have now. Needs the run's lock."""

    def __init__(self, run: Run, *, for_the_gate: bool = False) -> None:
        # The gate evaluates a trial under the real grants, but a trial must not reach any real file.
        has_shared_files = for_the_gate or not run.eval_run_id
        shared = load_agent_permissions(agent.id for agent in run.agents) if has_shared_files else PathPermissions([])
        self.permissions = PathPermissions(
            [GrantedPrefix((own := ensure_workspace(run)).id, writes=True), *shared.areas]
        )
        granted = Workspace.objects.filter(pk__in=[area.workspace_id for area in shared.areas])
        self._by_name = {RUN_WORKSPACE: own} | {str(workspace.name): workspace for workspace in granted}
        self._names = {workspace.id: name for name, workspace in self._by_name.items()}

    def resolve(self, path: str, *, writing: bool = False) -> ResolvedPath:
        """Split a path into its workspace and the rest. Raises Invalid, or Forbidden if no grant covers the path."""
        name, within = _split(path)
        if not within:
            raise Invalid(
                "path", f"Start the path with a workspace, such as {RUN_WORKSPACE}/{name}. You have: {self.summary}."
            )
        workspace = self._by_name.get(name)
        if not (workspace and self.permissions.allows(workspace.id, within, writing=writing)):
            verb = "write" if writing else "read"
            raise Forbidden("no_access", f"This agent may not {verb} {path}. It has access to: {self.summary}.")
        return ResolvedPath(workspace, within)

    def find(self, path: str, version: int | None = None) -> FileVersion:
        resolved = self.resolve(path)
        return files.find(resolved.workspace.id, resolved.path, version)

    def narrow_to(self, prefix: str) -> PathPermissions:
        """Return the permissions for one folder. Raises Invalid or Forbidden."""
        if not prefix:
            return self.permissions
        name, within = _split(prefix.removesuffix("/"))
        wanted = PathPermissions([GrantedPrefix(self._by_name[name].id, within)] if name in self._by_name else [])
        if not (narrowed := self.permissions & wanted).areas:
            raise Forbidden("no_access", f"This agent may not read {prefix}. It has access to: {self.summary}.")
        return narrowed

    def format_path(self, workspace_id: str, path: str) -> str:
        return f"{self._names[workspace_id]}/{path}"

    @property
    def workspace_names(self) -> list[str]:
        return list(self._by_name)

    @property
    def summary(self) -> str:
        return ", ".join(
            f"{self.format_path(area.workspace_id, area.prefix)} ({'read and write' if area.writes else 'read'})"
            for area in self.permissions.areas[:30]
        )


def ensure_workspace(run: Run) -> Workspace:
    if not run.workspace:
        run.workspace = Workspace.objects.create(run_id=run.id, agent_ids=[run.agent_id, *run.delegator_ids])
    return run.workspace


def make_author(run: Run, actor: Actor) -> Author:
    return Author(actor, run.id, run.steps)


def keep_copy(run: Run, folder: str, name: str, content: Content, actor: Actor) -> FileReference:
    """Copy a file into the run's own workspace, where later changes to the original cannot affect it."""
    files.lock(workspace := ensure_workspace(run))
    path = files.choose_free_path(workspace, folder, name)
    return make_reference(files.write(workspace, path, content, make_author(run, actor)), content)


def make_reference(file: FileVersion, content: Content) -> FileReference:
    place = {"workspace": file.workspace_id, "path": file.path, "version": file.version, "content_id": content.id}
    return place | {name: getattr(content, name) for name in ("size", "media_type", "sha256")}


def format_reference(reference: FileReference) -> str:
    return f"{RUN_WORKSPACE}/{reference['path']}"


def find_readable_content(given: str, actor: Actor, *, field: str) -> Content:
    """Return the file that a person names in `field` of a request. Raises Invalid unless the person may read it."""
    name, _, path = given.partition("/")
    with as_field_error(field):
        path = paths.normalize(path or name)
    workspace = one_or_none(access.find_visible_workspaces(actor).filter(LIVE, by_id_or_name(name)))
    with suppress(NotFound):
        if workspace and access.load_permissions(workspace, actor).allows(workspace.id, path):
            return cast(Content, files.find(workspace.id, path).content)
    detail = f"There is no file {given[:300]!r} that you may read. Give a workspace's name or id, a /, and a path."
    raise Invalid(field, detail, code="does_not_exist")


def _split(path: str) -> tuple[str, str]:
    # The gate has evaluated the path as it was written, so normalising it here could bypass a rule.
    if path != unicodedata.normalize("NFC", path):
        raise Invalid("path", "Write accented letters in a path as single characters (NFC).")
    name, _, within = path.partition("/")
    with as_field_error("path"):
        return paths.normalize(name), paths.normalize(within) if "/" in path else ""
