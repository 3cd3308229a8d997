"""A command works on a copy of the run's files. What it changes comes back as versions."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from django.conf import settings

from retinue.builtins.operations import Job, Operation, write
from retinue.calls.transports import Outcome
from retinue.core.errors import Conflict, DomainError, TooLarge
from retinue.core.listing import join_names
from retinue.core.scope import tenant_scope
from retinue.engine.scheduler import get_tenant_limit
from retinue.runs import run_files as desks
from retinue.runs.models import Run
from retinue.runs.run_files import ResolvedPath, RunFiles
from retinue.sandbox import commands
from retinue.sandbox.terms import CommandResult, DoesNotFit, Limits, Unavailable
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import SHELL
from retinue.tools.schema_builders import object_of, words
from retinue.workspace import contents, files, paths
from retinue.workspace.access import PathPermissions
from retinue.workspace.models import PRESENT, Content

logger = logging.getLogger(__name__)

MAX_FILES = 10_000

_TOO_MANY = "Not run: the files are too many or too large for the sandbox. Name those that it needs in `paths`."


@dataclass(frozen=True)
class _Given:
    version: int
    content: Content


def _run(job: Job) -> Outcome:
    given = _files_for(job)
    outcome = _in_sandbox(job, given)
    if outcome.stopped_by == "abandoned":
        raise Conflict("run_ended", "The command was stopped, since its run has ended. Nothing was saved.")
    unsaved, wanted = dict(outcome.skipped), {}
    for path, data in {**dict.fromkeys(outcome.removed), **outcome.changed}.items():
        try:
            job.desk.resolve(path := paths.checked(path), writing=True)
            wanted[path] = data
        except (ValueError, DomainError) as error:
            unsaved[path] = "read-only, or outside your workspaces" if isinstance(error, DomainError) else str(error)
    written = [(path, data) for path, data in wanted.items() if data is not None]
    result = Result(Delivery.SUCCEEDED, _ending_of(outcome), outcome.output.decode(errors="replace"))
    result = result.noting(*(f"No file is at or under {path}." for path in _unmatched(job, given)))
    try:
        stored = dict(zip((path for path, _ in written), contents.keep(job.run.tenant_id, written), strict=True))
    except TooLarge as refusal:
        return Outcome(result.noting(f"None of its changes was saved. {refusal.detail}"))
    changes = {path: stored.get(path) for path in wanted}
    return Outcome(result, lambda run: _save(job, run, given, changes, dict(unsaved)), tuple(stored.values()))


def _unmatched(job: Job, given: dict[str, _Given]) -> list[str]:
    prefixes = [prefix.removesuffix("/") for prefix in job.arguments.get("paths", ())]
    return [prefix for prefix in prefixes if not any(paths.is_under(path, prefix) for path in given)][:5]


def _files_for(job: Job) -> dict[str, _Given]:
    desk = job.desk
    areas = [area for prefix in job.arguments.get("paths", [""]) for area in desk.narrow_to(prefix).areas]
    with tenant_scope(job.run.tenant_id):
        found = list(PathPermissions(areas).versions().filter(PRESENT).select_related("content")[: MAX_FILES + 1])
    given = {
        desk.format_path(one.workspace_id, one.path): _Given(one.version, one.content) for one in found if one.content
    }
    if len(given) > MAX_FILES or sum(one.content.size for one in given.values()) > _limits(job).disk_bytes:
        raise TooLarge("too_large", _TOO_MANY)
    return given


def _in_sandbox(job: Job, given: dict[str, _Given]) -> CommandResult:
    if not (toolchain := settings.RETINUE_SANDBOX_TOOLCHAIN):
        raise Conflict("shell_is_off", "Not run: the operator has not turned the shell on.")
    if "\0" in job.arguments["command"]:
        raise Conflict("invalid", "Not run: a command cannot hold a NUL character.")
    try:
        with _one_of(_slots(job.run.tenant_id), job), _one_of(_slots(None), job):
            return commands.run(
                job.arguments["command"],
                ((path, contents.read(one.content)) for path, one in given.items()),
                folders=job.desk.workspace_names,
                toolchain=toolchain,
                limits=_limits(job),
                abandoned=job.abandoned,
            )
    except DoesNotFit:
        raise TooLarge("too_large", _TOO_MANY) from None
    except Unavailable as error:
        logger.error("No sandbox could be made: %s", error)
        raise Conflict("no_sandbox", "Not run: no sandbox could be made. The operator's log says why.") from None


def _limits(job: Job) -> Limits:
    limits: Limits = settings.RETINUE_SANDBOX_LIMITS
    return replace(limits, seconds=min(job.arguments.get("seconds", limits.seconds), limits.seconds))


@cache
def _slots(tenant_id: str | None) -> threading.Semaphore:
    """A tenant's share, or with None the worker's whole."""
    count = settings.RETINUE_SANDBOX_SLOTS
    return threading.Semaphore(get_tenant_limit(count) if tenant_id else count)


@contextmanager
def _one_of(slots: threading.Semaphore, job: Job) -> Iterator[None]:
    while not slots.acquire(timeout=1):
        if job.abandoned():
            raise Conflict("run_ended", "Not run, since its run has ended.")
    try:
        yield
    finally:
        slots.release()


def _ending_of(outcome: CommandResult) -> str:
    if outcome.stopped_by:
        return f"The command was stopped at its limit on {outcome.stopped_by}."
    return f"The command exited with {outcome.exit_code}."


def _save(
    job: Job, run: Run, given: dict[str, _Given], changes: dict[str, Content | None], unsaved: dict[str, str]
) -> Result:
    desk, author = RunFiles(run), desks.make_author(run, job.dispatch.actor)
    places: dict[str, ResolvedPath] = {}
    for path in changes:
        try:
            places[path] = desk.resolve(path, writing=True)
        except DomainError:
            unsaved[path] = "the grant has changed meanwhile"
    files.lock(*{place.workspace for place in places.values()})
    saved, removed, held_back = [], [], []
    may_have_moved = bool(unsaved)  # To a place where it was not saved.
    for path, place in places.items():
        content, seen = changes[path], given[path].version if path in given else 0
        try:
            if content:
                written = files.write(place.workspace, place.path, content, author, if_version=seen)
                saved.append(f"{path} (version {written.version})")
            elif may_have_moved:
                held_back.append(path)
            else:
                files.delete(place.workspace, place.path, author, if_version=seen)
                removed.append(path)
        except DomainError:
            unsaved[path] = "it is not as the command found it"
            if content:
                aside = desks.keep_copy(run, "conflicts", paths.name_in(path), content, author.actor)
                unsaved[path] += f", so yours is kept as {desks.format_reference(aside)}"
    lists = {"Saved": saved, "Deleted": removed, "Not saved": [f"{path} ({why})" for path, why in unsaved.items()]}
    lists["Not deleted, since other files were not saved"] = held_back
    return Result(
        Delivery.SUCCEEDED, " ".join(f"{label}: {join_names(items)}." for label, items in lists.items() if items)
    )


OPERATIONS = [
    Operation(
        SHELL,
        "Runs a shell command in a sandbox. Its working folder holds a copy of your files, with a folder for each "
        "workspace, such as run/. Files that it changes in those are saved as new versions. Nothing else outlasts "
        "it, no process either, and it has no network but its own loopback. So start a server "
        "and use it in one command. Give Chromium --no-sandbox.",
        object_of(
            "command",
            command=words("For bash.", maxLength=25_000),
            paths={
                "type": "array",
                "items": {"type": "string", "maxLength": 1200},
                "maxItems": 100,
                "description": "Copies in only these files and folders. By default all.",
            },
            seconds={"type": "number", "minimum": 1, "description": "A shorter time limit than the operator's."},
        ),
        _run,
        write("Runs a command in the sandbox, and saves the files that it changes"),
        describe='"Run in the sandbox: " + args.command',
    )
]
