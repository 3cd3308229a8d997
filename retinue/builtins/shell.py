"""The `shell` built-in. A command runs in a sandbox on a copy of the run's files, and its changes become versions."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

from django.conf import settings

from retinue.builtins.operations import Operation, OperationCall, make_write_effects
from retinue.calls.transports import Outcome
from retinue.core.errors import Conflict, DomainError, TooLarge
from retinue.core.listing import join_names
from retinue.core.scope import tenant_scope
from retinue.engine.scheduler import get_tenant_limit
from retinue.runs.models import Run
from retinue.runs.run_files import ResolvedPath, RunFiles, format_reference, keep_copy, make_author
from retinue.sandbox import commands
from retinue.sandbox.datatypes import CommandResult, DoesNotFit, Limits, Unavailable
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import SHELL
from retinue.tools.schema_builders import make_object, make_string
from retinue.workspace import contents, files, paths
from retinue.workspace.access import PathPermissions
from retinue.workspace.models import EXISTING_FILE, Content

logger = logging.getLogger(__name__)

MAX_FILES = 10_000

_TOO_MANY = "Not run: the files are too many or too large for the sandbox. List the files you need in `paths`."


@dataclass(frozen=True)
class _InputFile:
    version: int
    content: Content


_Inputs = dict[str, _InputFile]  # The files that are copied into the sandbox, by path.


def _run(call: OperationCall) -> Outcome:
    inputs = _collect_inputs(call)
    outcome = _run_in_sandbox(call, inputs)
    if outcome.stopped_by == "abandoned":
        raise Conflict("run_ended", "The command was stopped, since its run has ended. Nothing was saved.")
    unsaved, wanted = dict(outcome.skipped), {}
    for path, data in {**dict.fromkeys(outcome.removed), **outcome.changed}.items():
        try:
            call.files.resolve(path := paths.normalize(path), writing=True)
            wanted[path] = data
        except (ValueError, DomainError) as error:
            unsaved[path] = "read-only, or outside your workspaces" if isinstance(error, DomainError) else str(error)
    written = [(path, data) for path, data in wanted.items() if data is not None]
    result = Result(Delivery.SUCCEEDED, _describe_exit(outcome), outcome.output.decode(errors="replace"))
    result = result.noting(*(f"No file is at or under {path}." for path in _list_unmatched_paths(call, inputs)))
    try:
        stored = dict(zip((path for path, _ in written), contents.store(call.run.tenant_id, written), strict=True))
    except TooLarge as error:
        return Outcome(result.noting(f"None of the command's changes was saved. {error.detail}"))
    changes = {path: stored.get(path) for path in wanted}
    return Outcome(result, lambda run: _save_changes(call, run, inputs, changes, dict(unsaved)), tuple(stored.values()))


def _list_unmatched_paths(call: OperationCall, inputs: _Inputs) -> list[str]:
    prefixes = [prefix.removesuffix("/") for prefix in call.arguments.get("paths", ())]
    return [prefix for prefix in prefixes if not any(paths.is_under(path, prefix) for path in inputs)][:5]


def _collect_inputs(call: OperationCall) -> _Inputs:
    areas = [area for prefix in call.arguments.get("paths", [""]) for area in call.files.narrow_to(prefix).areas]
    with tenant_scope(call.run.tenant_id):
        found = list(PathPermissions(areas).versions().filter(EXISTING_FILE).select_related("content")[: MAX_FILES + 1])
    inputs = {
        call.files.format_path(one.workspace_id, one.path): _InputFile(one.version, one.content)
        for one in found
        if one.content
    }
    if len(inputs) > MAX_FILES or sum(one.content.size for one in inputs.values()) > _choose_limits(call).disk_bytes:
        raise TooLarge("too_large", _TOO_MANY)
    return inputs


def _run_in_sandbox(call: OperationCall, inputs: _Inputs) -> CommandResult:
    if not (toolchain := settings.RETINUE_SANDBOX_TOOLCHAIN):
        raise Conflict("shell_is_off", "Not run: the operator has not turned the shell on.")
    if "\0" in call.arguments["command"]:
        raise Conflict("invalid", "Not run: a command cannot hold a NUL character.")
    try:
        with _acquire(_get_semaphore(call.run.tenant_id), call), _acquire(_get_semaphore(None), call):
            return commands.run(
                call.arguments["command"],
                ((path, contents.read(one.content)) for path, one in inputs.items()),
                folders=call.files.workspace_names,
                toolchain=toolchain,
                limits=_choose_limits(call),
                abandoned=call.is_abandoned,
            )
    except DoesNotFit:
        raise TooLarge("too_large", _TOO_MANY) from None
    except Unavailable as error:
        logger.error("No sandbox could be made: %s", error)
        raise Conflict("no_sandbox", "Not run: no sandbox could be made. The operator's log says why.") from None


def _choose_limits(call: OperationCall) -> Limits:
    limits: Limits = settings.RETINUE_SANDBOX_LIMITS
    return replace(limits, seconds=min(call.arguments.get("seconds", limits.seconds), limits.seconds))


@cache
def _get_semaphore(tenant_id: str | None) -> threading.Semaphore:
    """Return the semaphore that limits one tenant's sandboxes on this worker, or with None those of all tenants."""
    count = settings.RETINUE_SANDBOX_SLOTS
    return threading.Semaphore(get_tenant_limit(count) if tenant_id else count)


@contextmanager
def _acquire(semaphore: threading.Semaphore, call: OperationCall) -> Iterator[None]:
    while not semaphore.acquire(timeout=1):
        if call.is_abandoned():
            raise Conflict("run_ended", "Not run, since its run has ended.")
    try:
        yield
    finally:
        semaphore.release()


def _describe_exit(outcome: CommandResult) -> str:
    if outcome.stopped_by:
        return f"The command was stopped at its limit on {outcome.stopped_by}."
    return f"The command exited with {outcome.exit_code}."


def _save_changes(
    call: OperationCall, run: Run, inputs: _Inputs, changes: dict[str, Content | None], unsaved: dict[str, str]
) -> Result:
    run_files, author = RunFiles(run), make_author(run, call.dispatch.actor)
    targets: dict[str, ResolvedPath] = {}
    for path in changes:
        try:
            targets[path] = run_files.resolve(path, writing=True)
        except DomainError:
            unsaved[path] = "the grant has changed meanwhile"
    files.lock(*{target.workspace for target in targets.values()})
    saved, removed, not_deleted = [], [], []
    may_have_moved = bool(unsaved)  # A removed file may have been moved to a path that could not be saved.
    for path, target in targets.items():
        content, seen = changes[path], inputs[path].version if path in inputs else 0
        try:
            if content:
                written = files.write(target.workspace, target.path, content, author, if_version=seen)
                saved.append(f"{path} (version {written.version})")
            elif may_have_moved:
                not_deleted.append(path)
            else:
                files.delete(target.workspace, target.path, author, if_version=seen)
                removed.append(path)
        except DomainError:
            unsaved[path] = "it changed while the command ran"
            if content:
                copy = keep_copy(run, "conflicts", paths.get_name(path), content, author.actor)
                unsaved[path] += f", so yours is kept as {format_reference(copy)}"
    lists = {"Saved": saved, "Deleted": removed, "Not saved": [f"{path} ({why})" for path, why in unsaved.items()]}
    lists["Not deleted, since other files were not saved"] = not_deleted
    note = " ".join(f"{label}: {join_names(items)}." for label, items in lists.items() if items)
    return Result(Delivery.SUCCEEDED, note)


OPERATIONS = [
    Operation(
        SHELL,
        "Runs a shell command in a sandbox. Its working folder holds a copy of your files, with a folder for each "
        "workspace, such as run/. Changed files in those folders are saved as new versions. No other file or "
        "process outlives the command, and the only network is its own loopback. So start a server "
        "and use it in one command. Give Chromium --no-sandbox.",
        make_object(
            "command",
            command=make_string("For bash.", maxLength=25_000),
            paths={
                "type": "array",
                "items": {"type": "string", "maxLength": 1200},
                "maxItems": 100,
                "description": "Copies in only these files and folders. The default is all files.",
            },
            seconds={"type": "number", "minimum": 1, "description": "A time limit, if shorter than the default."},
        ),
        _run,
        make_write_effects("Runs a command in the sandbox, and saves the files that it changes"),
        describe='"Run in the sandbox: " + args.command',
    )
]
