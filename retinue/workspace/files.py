"""Writes, moves, deletes and erases files. Each change adds a version. The caller must have checked access."""

import secrets
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from retinue.audit import services as audit
from retinue.core import locks
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, NotFound
from retinue.core.models import one_or_none
from retinue.core.scope import database_now
from retinue.platform.tenants import refuse_under_legal_hold
from retinue.workspace import contents, paths
from retinue.workspace.models import EXISTING_FILE, Content, FileVersion, Workspace


@dataclass(frozen=True)
class Author:
    actor: Actor
    run_id: str | None = None
    step: int = 0

    def wrote(self, version: FileVersion) -> bool:
        """Say whether this author wrote the version. Two runs of one agent count as different authors."""
        return (version.author, version.run_id) == (self.actor.id, self.run_id)


def find_versions(workspace_id: str, path: str) -> QuerySet[FileVersion]:
    return FileVersion.objects.filter(workspace_id=workspace_id, path=path).select_related("content")


def find(workspace_id: str, path: str, version: int | None = None) -> FileVersion:
    """Return the given version of a file, or its current version. Raises NotFound if that version has no content."""
    wanted = Q(version=version, content__isnull=False) if version else EXISTING_FILE
    if (found := find_versions(workspace_id, path).filter(wanted).first()) is None:
        raise NotFound("version of this file" if version else "file")
    return found


def write(
    workspace: Workspace, path: str, content: Content, author: Author, *, if_version: int | None = None, **origin: Any
) -> FileVersion:
    lock(workspace)
    return _add(workspace, path, content, author, check_writable(workspace, path, author, if_version), **origin)


def delete(workspace: Workspace, path: str, author: Author, *, if_version: int | None = None) -> FileVersion:
    lock(workspace)
    latest = find(workspace.id, path)
    _check_not_stale(workspace, latest, author, if_version)
    return _add(workspace, path, None, author, latest)


def move(
    workspace: Workspace, path: str, target: Workspace, to: str, author: Author, *, if_version: int | None
) -> FileVersion:
    """Move a file to a path that must be free. The earlier versions stay under the old path."""
    lock(workspace, target)
    source = find(workspace.id, path)
    assert source.content
    _check_not_stale(workspace, source, author, if_version)
    check_writable(target, to, author, if_version=0)
    _add(workspace, path, None, author, source)
    return write(target, to, source.content, author, if_version=0, moved_from=path if target == workspace else None)


def restore(workspace: Workspace, path: str, version: int, author: Author, *, if_version: int | None) -> FileVersion:
    """Write an earlier version again. The author has seen the history, so only a stale `if_version` is a conflict."""
    lock(workspace)
    earlier = find(workspace.id, path, version)
    assert earlier.content
    if if_version is None:
        if_version = find_versions(workspace.id, path).get(is_current=True).version
    return write(workspace, path, earlier.content, author, if_version=if_version, restored_from=version)


def erase(workspace: Workspace, prefix: str, *, actor: Actor) -> tuple[int, list[str]]:
    """Permanently remove every file version under `prefix`. Return their number, and the runs that hold copies."""
    if workspace.run_id:
        raise Conflict("belongs_to_run", "A run's own files are erased with it: POST /v1/runs/{id}/erase.")
    refuse_under_legal_hold()
    locks.lock_name(workspace.id)
    versions = FileVersion.objects.filter(paths.match_prefix(prefix), workspace=workspace)
    copies = FileVersion.objects.filter(content__in=versions.values("content"), workspace__run_id__isnull=False)
    holders = [str(run_id) for run_id in copies.values_list("run_id", flat=True).distinct().order_by("run_id")]
    erased = _remove(versions)
    audit.record("file.erased", {"workspace": workspace.id, "prefix": prefix, "versions": erased}, actor=actor)
    return erased, holders


def erase_run_files(workspace_id: str, run_id: str) -> None:
    """Erase the versions that a run wrote in its own workspace, leaving the files as its thread's earlier runs did."""
    locks.lock_name(workspace_id)
    versions = FileVersion.objects.filter(workspace_id=workspace_id)
    _remove(versions.filter(run_id=run_id))
    latest = versions.order_by("path", "-version").distinct("path").values("pk")
    versions.filter(pk__in=latest, is_current=False).update(is_current=True)


def copy_into(workspace: Workspace, versions: QuerySet[FileVersion]) -> None:
    """Copy the latest version of each path into a run's new workspace. The copies are erased with that run."""
    latest = [file for file in versions.order_by("path", "-version").distinct("path") if file.content_id]
    kept = ("path", "version", "content_id", "author", "tool_call_id", "created_at")
    FileVersion.objects.bulk_create(
        FileVersion(workspace=workspace, run_id=workspace.run_id, **{name: getattr(file, name) for name in kept})
        for file in latest
    )


def choose_free_path(workspace: Workspace, folder: str, name: str) -> str:
    """Return `folder/name`. If that path is taken, or `folder` is a file, add a random suffix to the folder."""
    path = f"{folder}/{name}"
    clashing = Q(path=folder) | paths.match_prefix(path)
    is_taken = FileVersion.objects.filter(EXISTING_FILE, clashing, workspace=workspace).exists()
    return f"{folder}-{secrets.token_hex(4)}/{name}" if is_taken else path


def delete_clashes(workspace: Workspace, path: str, author: Author) -> None:
    """Delete the files that would give one name to both a file and a folder. Their versions stay."""
    for other in _find_clashes(workspace, path).values_list("path", flat=True):
        delete(workspace, other, author)


def check_writable(workspace: Workspace, path: str, author: Author, if_version: int | None) -> FileVersion | None:
    """Return the version that a write would follow, if there is one. Raises Conflict if the write is not allowed."""
    latest = one_or_none(find_versions(workspace.id, path).filter(is_current=True))
    _check_not_stale(workspace, latest, author, if_version)
    if not (latest and latest.content) and _find_clashes(workspace, path).exists():
        raise Conflict("file_and_folder", "A file and a folder cannot have the same path.")
    return latest


def lock(*workspaces: Workspace) -> None:
    """Lock workspaces in id order. To change several workspaces, lock them all first."""
    for workspace in sorted(workspaces, key=lambda workspace: workspace.id):
        if workspace.archived_at:
            raise Conflict("archived", "This workspace was deleted and cannot change.")
        locks.lock_name(workspace.id)


def _find_clashes(workspace: Workspace, path: str) -> QuerySet[FileVersion]:
    clashing = Q(path__in=paths.list_parents(path)) | paths.match_inside(path)
    return FileVersion.objects.filter(EXISTING_FILE, clashing, workspace=workspace)


def _check_not_stale(workspace: Workspace, latest: FileVersion | None, author: Author, if_version: int | None) -> None:
    if not (latest and latest.content):
        if if_version and not (latest and latest.version == if_version):
            raise Conflict(
                "changed_since", "This file does not exist, or has been deleted. To create it, set `if_version` to 0."
            )
    elif if_version != latest.version and not (if_version is None and (workspace.run_id or author.wrote(latest))):
        raise Conflict(
            "changed_since",
            f"This file is at version {latest.version}, which {latest.author} wrote. "
            "To change the file, read that version and pass its number as `if_version`.",
        )


def _add(
    workspace: Workspace, path: str, content: Content | None, author: Author, latest: FileVersion | None, **origin: Any
) -> FileVersion:
    if latest:
        FileVersion.objects.filter(pk=latest.pk).update(is_current=False)
    version = FileVersion.objects.create(
        workspace=workspace,
        path=path,
        version=latest.version + 1 if latest else 1,
        content=content,
        author=author.actor.id,
        run_id=author.run_id,
        step=author.step,
        tool_call_id=author.actor.call_id,
        created_at=database_now(),
        **origin,
    )
    if not workspace.run_id:  # A run's own files are in the run's record, and must be erased with the run.
        contents.schedule_check([version.content_id, latest.content_id if latest else None])
        about = {"workspace": workspace.id, "path": path, "version": version.version, "by_run": author.run_id}
        facts = {"size": content.size, "sha256": content.sha256, **origin} if content else {}
        audit.record("file.written" if content else "file.deleted", about | facts, actor=author.actor)
    return version


def _remove(versions: QuerySet[FileVersion]) -> int:
    contents.schedule_check(versions.values_list("content_id", flat=True))
    return versions.delete()[0]
