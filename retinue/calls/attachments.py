"""Copies the files that a call sends when the call is made, so that a reviewer sees exactly what will be sent."""

from collections.abc import Iterator, Sequence
from typing import Any

from retinue.calls.context import CallContext
from retinue.core.errors import DomainError, Forbidden, NotFound
from retinue.gate.rules import Gate, Rule
from retinue.runs.models import Run, ToolCall
from retinue.runs.run_files import FileReference, RunFiles, keep_copy
from retinue.tools.models import ToolVersion
from retinue.workspace import paths

MAX_FILES = 20
MAX_BYTES = 25 * 2**20


def attach_files(
    run: Run, version: ToolVersion, arguments: dict[str, Any], earlier: Sequence[FileReference] = ()
) -> list[FileReference]:
    """Copy the files that the arguments name, except the `earlier` ones. Raises ValueError or Forbidden."""
    every = list(_list_paths(version, arguments))
    if not (named := list(dict.fromkeys(every))):
        return []
    files, known = RunFiles(run), {one["source"]: one for one in earlier}
    try:
        new = {path: files.find(path).content for path in named[: MAX_FILES + 1] if path not in known}
    except Forbidden:
        raise
    except DomainError as error:
        hint = "a named file does not exist" if isinstance(error, NotFound) else error.detail
        raise ValueError(hint) from None
    sizes = {path: one["size"] for path, one in known.items()} | {path: one.size for path, one in new.items() if one}
    if len(every) > MAX_FILES or sum(sizes[path] for path in every) > MAX_BYTES:
        raise ValueError(f"one call can send at most {MAX_FILES} files, of {MAX_BYTES // 2**20} MiB in total")
    for path, content in new.items():
        assert content
        known[path] = {**keep_copy(run, "sent", paths.get_name(path), content, run.agent_actor), "source": path}
    return [known[path] for path in named]


def make_denial(error: Forbidden) -> Rule:
    return Rule("workspace_grant", Gate.DENY, error.detail)


def list_access_rules(context: CallContext, call: ToolCall) -> list[Rule]:
    """Deny the call if the workspace grants, as they are now, do not cover a file that it names."""
    named = context.backend.find_transport(call.version).list_paths(call)
    if named := named + [(one["source"], False) for one in call.sent_files]:
        files = RunFiles(context.run, for_the_gate=True)
        try:
            for path, is_written in named:
                files.resolve(path, writing=is_written)
        except Forbidden as error:
            return [make_denial(error)]
        except DomainError:
            pass  # The path is malformed, which the tool will report.
    return []


def _list_paths(version: ToolVersion, arguments: dict[str, Any]) -> Iterator[str]:
    for name in version.file_arguments:
        value = arguments.get(name)
        for path in value if isinstance(value, list) else [] if value is None else [value]:
            if not isinstance(path, str):
                raise ValueError(f"{name} takes a file's path, or a list of them")
            yield path
