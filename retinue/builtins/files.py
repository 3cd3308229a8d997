"""The `files` built-in, with which an agent lists, reads, searches and changes the files in its workspaces."""

from collections.abc import Callable
from typing import Any

from retinue.builtins.operations import Operation, OperationCall, make_result, make_write_effects
from retinue.calls.transports import Outcome
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.scope import tenant_scope
from retinue.runs.models import Run
from retinue.runs.run_files import RunFiles, make_author
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import LIST_FILES, READ_FILE, SEARCH_FILES
from retinue.tools.schema_builders import make_object, make_string
from retinue.workspace import contents, excerpts, files, formats, indexing, paths
from retinue.workspace.models import EXISTING_FILE, Content, FileVersion

_Change = Callable[[RunFiles, files.Author], FileVersion]

PAGE_SIZE = 100

_PATH = make_string("A workspace's name, a /, and the file, such as run/notes.md.", maxLength=1200)
_PREFIX = {"type": "string", "maxLength": 1200, "description": "A workspace or folder. The default is all files."}
_VERSION = {"type": "integer", "minimum": 0, "maximum": 2**31 - 1}
_IF_VERSION = {**_VERSION, "description": "The version that you read. Needed unless this run wrote the file last."}


def _list(call: OperationCall) -> Outcome:
    skip = int(call.arguments.get("skip", 0))
    with tenant_scope(call.run.tenant_id):
        present = call.files.narrow_to(call.arguments.get("prefix", "")).versions().filter(EXISTING_FILE)
        found = present.select_related("content").order_by("workspace_id", "path")[skip : skip + PAGE_SIZE]
        listed = [_describe_file(call.files, file) | {"changed": f"{file.created_at:%Y-%m-%d %H:%M}"} for file in found]
        return Outcome(make_result({"files": listed, "total": present.count()}))


def _read(call: OperationCall) -> Outcome:
    path = call.arguments["path"]
    with tenant_scope(call.run.tenant_id):
        file = call.files.find(path, call.arguments.get("version"))
    assert file.content
    excerpt = excerpts.read_excerpt(
        file.content, call.arguments, characters=call.dispatch.max_characters, tokens=call.max_tokens
    )
    result = Result(Delivery.SUCCEEDED, f"{path}, version {file.version}. {excerpt.note}", excerpt.text)
    return Outcome(result, shown=(paths.get_name(path), excerpt.shown) if excerpt.shown else None)


def _search(call: OperationCall) -> Outcome:
    readable = call.files.narrow_to(call.arguments.get("prefix", "")).versions()
    found = indexing.search_files(call.run.tenant_id, readable, call.arguments["query"], limit=8)
    passages = [
        {
            "path": call.files.format_path(hit.file.workspace_id, hit.file.path),
            "page": hit.page,
            "line": hit.line,
            "text": hit.text,
        }
        for hit in found.hits
    ]
    partial = ", ".join(call.files.format_path(file.workspace_id, file.path) for file in found.partial_files)
    notes = (
        f"{found.unsearched} new files are not searched yet. Search again for them." if found.unsearched else None,
        f"Only the start of {found.partly_searched} very long or unreadable files is searched, such as {partial}."
        if found.partly_searched
        else None,
    )
    return Outcome(make_result({"passages": passages}).noting(*notes))


def _write(call: OperationCall) -> Outcome:
    return _prepare_write(call, call.arguments["content"].encode(), "utf-8", call.arguments.get("if_version"))


def _edit(call: OperationCall) -> Outcome:
    with tenant_scope(call.run.tenant_id):
        file = call.files.find(call.arguments["path"])
    if not (file.content and file.content.encoding):
        raise Invalid("path", "Only a text file can be edited.")
    if call.arguments.get("if_version", file.version) != file.version:
        raise Conflict("changed_since", f"This file is at version {file.version}, which {file.author} wrote.")
    before = contents.read(file.content)
    with as_field_error("path"):
        data, encoding = formats.edit_text(file.content, before, lambda text: _choose_replacement(text, call.arguments))
    is_converted = encoding != file.content.encoding and not before.isascii()
    note = f"The file is now UTF-8, because {file.content.encoding} cannot hold the new text." if is_converted else None
    return _prepare_write(call, data, encoding, file.version, note)


def _choose_replacement(text: str, arguments: dict[str, Any]) -> tuple[str, str]:
    old, new = arguments["old"], arguments["new"]
    if "\r" in text:  # The model read the file with plain line ends, and the file keeps its own.
        line_end = "\r\n" if "\r\n" in text else "\n" if "\n" in text and old in text else "\r"
        as_saved = [piece.replace("\r\n", "\n").replace("\n", line_end) for piece in (old, new)]
        old, new = as_saved if as_saved[0] in text else (old, new)
    if not (count := text.count(old)):
        raise Invalid("old", "The file does not contain this text. Read it again, and quote it exactly.")
    if count > 1 and not arguments.get("all"):
        raise Invalid("old", f"The file contains this text {count} times. Quote more context, or set `all`.")
    if len(text) + count * (len(new) - len(old)) > contents.MAX_FILE_BYTES:
        raise Invalid("new", f"A file is limited to {contents.MAX_FILE_BYTES // 2**20} MiB.")
    return old, new


def _prepare_write(
    call: OperationCall, data: bytes, encoding: str, if_version: int | None, note: str | None = None
) -> Outcome:
    [content] = contents.store(call.run.tenant_id, [(call.arguments["path"], data)], encoding=encoding)

    def change(run_files: RunFiles, author: files.Author) -> FileVersion:
        target = run_files.resolve(call.arguments["path"], writing=True)
        return files.write(target.workspace, target.path, content, author, if_version=if_version)

    return _defer_change(call, change, content, note=note)


def _move(call: OperationCall) -> Outcome:
    def change(run_files: RunFiles, author: files.Author) -> FileVersion:
        source, target = (run_files.resolve(call.arguments[name], writing=True) for name in ("path", "to"))
        if_version = call.arguments.get("if_version")
        return files.move(source.workspace, source.path, target.workspace, target.path, author, if_version=if_version)

    return _defer_change(call, change)


def _delete(call: OperationCall) -> Outcome:
    def change(run_files: RunFiles, author: files.Author) -> FileVersion:
        target = run_files.resolve(call.arguments["path"], writing=True)
        return files.delete(target.workspace, target.path, author, if_version=call.arguments.get("if_version"))

    return _defer_change(call, change)


def _defer_change(call: OperationCall, make: _Change, *stored: Content, note: str | None = None) -> Outcome:
    """Return an outcome whose change is made in the commit that records the call's result."""

    def change(run: Run) -> Result:
        run_files = RunFiles(run)
        file = make(run_files, make_author(run, call.dispatch.actor))
        return make_result(_describe_file(run_files, file)).noting(note)

    return Outcome(change=change, stored=stored)


def _describe_file(run_files: RunFiles, file: FileVersion) -> dict[str, Any]:
    state = {"bytes": file.content.size} if file.content else {"deleted": True}
    return {"path": run_files.format_path(file.workspace_id, file.path), "version": file.version, **state}


OPERATIONS = [
    Operation(
        LIST_FILES,
        f"Lists the files that you may read, {PAGE_SIZE} at a time. Files outside run/ are shared with people.",
        make_object("", prefix=_PREFIX, skip={**_VERSION, "description": "How many files to skip."}),
        _list,
    ),
    Operation(
        READ_FILE,
        "Reads a range of a text, .xlsx or .docx file, or shows you an image or a PDF.",
        make_object(
            "path", path=_PATH, version={**_VERSION, "description": "An earlier version."}, **excerpts.RANGE_SCHEMA
        ),
        _read,
        paths={"path": False},
    ),
    Operation(
        SEARCH_FILES,
        "Finds passages in text, PDF, .xlsx and .docx files, with their path, page or sheet, and line.",
        make_object("query", query=make_string("A few words, or a question.", maxLength=1000), prefix=_PREFIX),
        _search,
    ),
    Operation(
        "retinue_files_write",
        "Writes a whole text file, as a new version.",
        make_object("path content", path=_PATH, content={"type": "string"}, if_version=_IF_VERSION),
        _write,
        make_write_effects("Writes a new version of a file"),
        describe='"Write the file " + args.path',
        paths={"path": True},
    ),
    Operation(
        "retinue_files_edit",
        "Replaces a piece of a text file, as a new version.",
        make_object(
            "path old new",
            path=_PATH,
            old=make_string("The exact text to replace, with enough context to be unique."),
            new={"type": "string"},
            all={"type": "boolean", "description": "Replace every occurrence."},
            if_version={**_VERSION, "description": "Fails unless this is the current version."},
        ),
        _edit,
        make_write_effects("Writes a new version of a file"),
        describe='"Edit the file " + args.path',
        paths={"path": True},
    ),
    Operation(
        "retinue_files_move",
        "Moves or renames a file. It never overwrites a file.",
        make_object("path to", path=_PATH, to=_PATH, if_version=_IF_VERSION),
        _move,
        make_write_effects("Moves a file"),
        describe='"Move the file " + args.path + " to " + args.to',
        paths={"path": True, "to": True},
    ),
    Operation(
        "retinue_files_delete",
        "Deletes a file. A person can restore it.",
        make_object("path", path=_PATH, if_version=_IF_VERSION),
        _delete,
        make_write_effects("Deletes a file, which can be restored"),
        describe='"Delete the file " + args.path',
        paths={"path": True},
    ),
]
