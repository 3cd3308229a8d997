"""A run's view of files. A path starts with a workspace's name, and `run/` is the run's own."""

import unicodedata
from dataclasses import dataclass
from typing import Any

from retinue.core.actors import Actor
from retinue.core.errors import Forbidden, Invalid, blaming
from retinue.runs.models import Run
from retinue.workspace import files, paths
from retinue.workspace.access import Area, Reach, reach_of_agents
from retinue.workspace.files import Author
from retinue.workspace.models import OWN, Content, FileVersion, Workspace

# One version of a file in the run's own workspace, as calls, messages and approvals keep it.
Reference = dict[str, Any]


@dataclass(frozen=True)
class Place:
    workspace: Workspace
    path: str


class Desk:
    """What the run's agent and its lenders are all granted, just now. Hold the run's lock to make one."""

    def __init__(self, run: Run, *, for_the_gate: bool = False) -> None:
        # A trial is judged by the real grants, and reaches none of the real files.
        shared = reach_of_agents(agent.id for agent in run.agents) if for_the_gate or not run.eval_run_id else Reach([])
        self.reach = Reach([Area((own := own_workspace(run)).id, writes=True), *shared.areas])
        granted = Workspace.objects.filter(pk__in=[area.workspace_id for area in shared.areas])
        self._by_name = {OWN: own} | {str(workspace.name): workspace for workspace in granted}
        self._names = {workspace.id: name for name, workspace in self._by_name.items()}

    def place_of(self, path: str, *, writing: bool = False) -> Place:
        """Raises Invalid or Forbidden."""
        name, within = _split(path)
        if not within:
            raise Invalid("path", f"Start the path with a workspace, such as {OWN}/{name}. You have: {self.areas()}.")
        workspace = self._by_name.get(name)
        if not (workspace and self.reach.allows(workspace.id, within, writing=writing)):
            verb = "write" if writing else "read"
            raise Forbidden("no_access", f"This agent may not {verb} {path}. It has: {self.areas()}.")
        return Place(workspace, within)

    def find(self, path: str, version: int | None = None) -> FileVersion:
        place = self.place_of(path)
        return files.find(place.workspace.id, place.path, version)

    def under(self, prefix: str) -> Reach:
        """Raises Invalid or Forbidden."""
        if not prefix:
            return self.reach
        name, within = _split(prefix.removesuffix("/"))
        narrowed = self.reach & Reach([Area(self._by_name[name].id, within)] if name in self._by_name else [])
        if not narrowed.areas:
            raise Forbidden("no_access", f"This agent may not read {prefix}. It has: {self.areas()}.")
        return narrowed

    def path_of(self, workspace_id: str, path: str) -> str:
        return f"{self._names[workspace_id]}/{path}"

    def folders(self) -> list[str]:
        return list(self._by_name)

    def areas(self) -> str:
        return ", ".join(
            f"{self.path_of(area.workspace_id, area.prefix)} ({'read and write' if area.writes else 'read'})"
            for area in self.reach.areas[:30]
        )


def own_workspace(run: Run) -> Workspace:
    if not run.workspace:
        run.workspace = Workspace.objects.create(run_id=run.id, agent_ids=[run.agent_id, *run.lender_ids])
    return run.workspace


def author_in(run: Run, actor: Actor) -> Author:
    return Author(actor, run.id, run.steps)


def keep_copy(run: Run, folder: str, name: str, content: Content, actor: Actor) -> Reference:
    """In the run's own workspace, where it outlasts any change to the original."""
    workspace, author = own_workspace(run), author_in(run, actor)
    files.lock(workspace)
    path = files.free_path(workspace, folder, name)
    return reference_to(files.write(workspace, path, content, author), content)


def reference_to(file: FileVersion, content: Content) -> Reference:
    place = {"workspace": file.workspace_id, "path": file.path, "version": file.version, "content_id": content.id}
    return place | {name: getattr(content, name) for name in ("size", "media_type", "sha256")}


def own_path(reference: Reference) -> str:
    return f"{OWN}/{reference['path']}"


def _split(path: str) -> tuple[str, str]:
    # Rules have judged the path as it was written, so it is not put right here.
    if path != unicodedata.normalize("NFC", path):
        raise Invalid("path", "Write accented letters in a path as single characters (NFC).")
    name, _, within = path.partition("/")
    with blaming("path"):
        return paths.checked(name), paths.checked(within) if "/" in path else ""
