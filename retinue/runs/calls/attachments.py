"""Files that go out with a call. They are fixed when it is made, so what a reviewer sees is what is sent."""

import base64
from collections.abc import Iterator, Sequence
from typing import Any

from retinue.agents.rules import Gate, Rule
from retinue.core.errors import Forbidden, NotFound, Refusal
from retinue.runs import desk as desks
from retinue.runs.builtins import catalog
from retinue.runs.desk import Desk, Reference
from retinue.runs.models import Run, ToolCall
from retinue.tools.models import ToolVersion
from retinue.workspace import contents, paths
from retinue.workspace.models import Content

MAX_FILES = 20
MAX_BYTES = 25 * 2**20


def fix(
    run: Run, version: ToolVersion, arguments: dict[str, Any], earlier: Sequence[Reference] = ()
) -> list[Reference]:
    """A path that is among the `earlier` keeps that version. Raises ValueError, or Forbidden. Hold the run's lock."""
    if not (named := list(dict.fromkeys(_paths_in(version, arguments)))):
        return []
    desk, known = Desk(run), {one["source"]: one for one in earlier}
    try:
        new = {path: desk.find(path).content for path in named[: MAX_FILES + 1] if path not in known}
    except Forbidden:
        raise
    except Refusal as refusal:
        hint = "a file that they name does not exist" if isinstance(refusal, NotFound) else refusal.detail
        raise ValueError(hint) from None
    sizes = {path: one["size"] for path, one in known.items()} | {path: one.size for path, one in new.items() if one}
    if len(every := list(_paths_in(version, arguments))) > MAX_FILES or sum(map(sizes.__getitem__, every)) > MAX_BYTES:
        raise ValueError(f"one call can send {MAX_FILES} files, of {MAX_BYTES // 2**20} MiB in all")
    for path, content in new.items():
        assert content
        known[path] = {**desks.keep_copy(run, "sent", paths.name_in(path), content, run.agent_actor), "source": path}
    return [known[path] for path in named]


def denial_of(refusal: Forbidden) -> Rule:
    return Rule("workspace_grant", Gate.DENY, refusal.detail)


def rules_from_access(run: Run, call: ToolCall) -> Iterator[Rule]:
    """For every file that it names, by the grants as they are now."""
    operation = catalog.operation_of(call.tool_version)
    named = [(call.arguments[name], is_written) for name, is_written in (operation.paths if operation else {}).items()]
    if named := named + [(one["source"], False) for one in call.sent_files]:
        desk = Desk(run, for_the_gate=True)
        try:
            for path, is_written in named:
                desk.place_of(path, writing=is_written)
        except Forbidden as refusal:
            yield denial_of(refusal)
        except Refusal:
            pass  # It is no path at all, which the tool will say.


def contents_of(call: ToolCall) -> dict[str, Content]:
    found = Content.objects.in_bulk([one["content_id"] for one in call.sent_files]) if call.sent_files else {}
    return {one["source"]: found[one["content_id"]] for one in call.sent_files}


def as_sent(version: ToolVersion, arguments: dict[str, Any], files: dict[str, Content]) -> dict[str, Any]:
    """It reads the storage, so hold no transaction."""

    def file_at(path: str) -> dict[str, str]:
        data = base64.b64encode(contents.read(files[path])).decode()
        return {"filename": paths.name_in(path), "media_type": files[path].media_type, "content_base64": data}

    given = {name: arguments[name] for name in version.file_arguments if arguments.get(name) is not None}
    return arguments | {
        name: [*map(file_at, value)] if isinstance(value, list) else file_at(value) for name, value in given.items()
    }


def _paths_in(version: ToolVersion, arguments: dict[str, Any]) -> Iterator[str]:
    for name in version.file_arguments:
        value = arguments.get(name)
        for path in value if isinstance(value, list) else [] if value is None else [value]:
            if not isinstance(path, str):
                raise ValueError(f"{name} takes a file's path, or a list of them")
            yield path
