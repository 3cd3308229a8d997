from collections.abc import Callable
from typing import Any

from retinue.builtins.operations import Job, Operation, answer, write
from retinue.calls.transports import Outcome
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.scope import tenant_scope
from retinue.runs.models import Run
from retinue.runs.run_files import RunFiles, make_author
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import LIST_FILES
from retinue.tools.schema_builders import object_of, words
from retinue.workspace import contents, excerpts, files, formats, indexing, paths
from retinue.workspace.models import PRESENT, Content, FileVersion

LISTED_AT_ONCE = 100

_PATH = words("A workspace's name, a /, and the file, such as run/notes.md.", maxLength=1200)
_PREFIX = {"type": "string", "maxLength": 1200, "description": "A workspace, or a folder in one. By default all."}
_VERSION = {"type": "integer", "minimum": 0, "maximum": 2**31 - 1}
_IF_VERSION = {**_VERSION, "description": "The version that you read. Needed unless this run wrote the file last."}


def _list(job: Job) -> Outcome:
    skip, desk = int(job.arguments.get("skip", 0)), job.desk
    with tenant_scope(job.run.tenant_id):
        present = desk.narrow_to(job.arguments.get("prefix", "")).versions().filter(PRESENT)
        found = present.select_related("content").order_by("workspace_id", "path")[skip : skip + LISTED_AT_ONCE]
        listed = [_entry(desk, file) | {"changed": f"{file.created_at:%Y-%m-%d %H:%M}"} for file in found]
        return Outcome(answer({"files": listed, "total": present.count()}))


def _read(job: Job) -> Outcome:
    path = job.arguments["path"]
    with tenant_scope(job.run.tenant_id):
        file = job.desk.find(path, job.arguments.get("version"))
    assert file.content
    excerpt = excerpts.excerpt_of_file(
        file.content, job.arguments, characters=job.dispatch.max_characters, tokens=job.max_tokens
    )
    result = Result(Delivery.SUCCEEDED, f"{path}, version {file.version}. {excerpt.note}", excerpt.text)
    return Outcome(result, shown=(paths.name_in(path), excerpt.shown) if excerpt.shown else None)


def _search(job: Job) -> Outcome:
    readable = job.desk.narrow_to(job.arguments.get("prefix", "")).versions()
    found = indexing.search_files(job.run.tenant_id, readable, job.arguments["query"], limit=8)
    passages = [
        {
            "path": job.desk.format_path(hit.file.workspace_id, hit.file.path),
            "page": hit.page,
            "line": hit.line,
            "text": hit.text,
        }
        for hit in found.hits
    ]
    notes = (
        f"{found.unsearched} new files are not searched yet. Search again for them." if found.unsearched else None,
        f"Of {found.partly_searched} very long files, only the start is searched." if found.partly_searched else None,
    )
    return Outcome(answer({"passages": passages}).noting(*notes))


def _write(job: Job) -> Outcome:
    return _writing(job, job.arguments["content"].encode(), "utf-8", job.arguments.get("if_version"))


def _edit(job: Job) -> Outcome:
    with tenant_scope(job.run.tenant_id):
        file = job.desk.find(job.arguments["path"])
    if not (file.content and file.content.encoding):
        raise Invalid("path", "Only a text file can be edited.")
    if job.arguments.get("if_version", file.version) != file.version:
        raise Conflict("changed_since", f"This file is at version {file.version}, which {file.author} wrote.")
    before = contents.read(file.content)
    with as_field_error("path"):
        data, encoding = formats.edited(file.content, before, lambda text: _choose_replacement(text, job.arguments))
    is_converted = encoding != file.content.encoding and not before.isascii()
    note = f"The file is now UTF-8, because {file.content.encoding} cannot hold the new text." if is_converted else None
    return _writing(job, data, encoding, file.version, note)


def _choose_replacement(text: str, arguments: dict[str, Any]) -> tuple[str, str]:
    old, new = arguments["old"], arguments["new"]
    if "\r\n" in text:  # It was read with plain line ends, and keeps its own.
        as_saved = [piece.replace("\r\n", "\n").replace("\n", "\r\n") for piece in (old, new)]
        old, new = as_saved if as_saved[0] in text else (old, new)
    if not (count := text.count(old)):
        raise Invalid("old", "The file does not hold this text. Read it again, and quote it exactly.")
    if count > 1 and not arguments.get("all"):
        raise Invalid("old", f"The file holds this text {count} times. Quote more around it, or set `all`.")
    if len(text) + count * (len(new) - len(old)) > contents.MAX_FILE_BYTES:
        raise Invalid("new", f"A file is limited to {contents.MAX_FILE_BYTES // 2**20} MiB.")
    return old, new


def _writing(job: Job, data: bytes, encoding: str, if_version: int | None, note: str | None = None) -> Outcome:
    [content] = contents.keep(job.run.tenant_id, [(job.arguments["path"], data)], encoding=encoding)

    def change(desk: RunFiles, author: files.Author) -> FileVersion:
        place = desk.resolve(job.arguments["path"], writing=True)
        return files.write(place.workspace, place.path, content, author, if_version=if_version)

    return _changing(job, change, content, note=note)


def _move(job: Job) -> Outcome:
    def change(desk: RunFiles, author: files.Author) -> FileVersion:
        source, target = (desk.resolve(job.arguments[name], writing=True) for name in ("path", "to"))
        return files.move(
            source.workspace,
            source.path,
            target.workspace,
            target.path,
            author,
            if_version=job.arguments.get("if_version"),
        )

    return _changing(job, change)


def _delete(job: Job) -> Outcome:
    def change(desk: RunFiles, author: files.Author) -> FileVersion:
        place = desk.resolve(job.arguments["path"], writing=True)
        return files.delete(place.workspace, place.path, author, if_version=job.arguments.get("if_version"))

    return _changing(job, change)


def _changing(
    job: Job, make: Callable[[RunFiles, files.Author], FileVersion], *stored: Content, note: str | None = None
) -> Outcome:
    def change(run: Run) -> Result:
        desk = RunFiles(run)
        return answer(_entry(desk, make(desk, make_author(run, job.dispatch.actor)))).noting(note)

    return Outcome(change=change, stored=stored)


def _entry(desk: RunFiles, file: FileVersion) -> dict[str, Any]:
    state = {"bytes": file.content.size} if file.content else {"deleted": True}
    return {"path": desk.format_path(file.workspace_id, file.path), "version": file.version, **state}


OPERATIONS = [
    Operation(
        LIST_FILES,
        f"Lists the files that you may read, {LISTED_AT_ONCE} at a time. People share them, apart from those in run/.",
        object_of("", prefix=_PREFIX, skip={**_VERSION, "description": "How many to pass over."}),
        _list,
    ),
    Operation(
        "retinue_files_read",
        "Reads a range of a text file, or shows you an image or a PDF.",
        object_of("path", path=_PATH, version={**_VERSION, "description": "An earlier one."}, **excerpts.RANGE_SCHEMA),
        _read,
        paths={"path": False},
    ),
    Operation(
        "retinue_files_search",
        "Finds passages in text and PDF files, with their path, page and line.",
        object_of("query", query=words("A few words, or a question.", maxLength=1000), prefix=_PREFIX),
        _search,
    ),
    Operation(
        "retinue_files_write",
        "Writes a whole text file, as a new version.",
        object_of("path content", path=_PATH, content={"type": "string"}, if_version=_IF_VERSION),
        _write,
        write("Writes a new version of a file"),
        describe='"Write the file " + args.path',
        paths={"path": True},
    ),
    Operation(
        "retinue_files_edit",
        "Replaces a piece of a text file, as a new version.",
        object_of(
            "path old new",
            path=_PATH,
            old=words("Exactly as it stands, with enough around it to stand only once."),
            new={"type": "string"},
            all={"type": "boolean", "description": "Replace it wherever it stands."},
            if_version={**_VERSION, "description": "Refuses unless this is still the present version."},
        ),
        _edit,
        write("Writes a new version of a file"),
        describe='"Edit the file " + args.path',
        paths={"path": True},
    ),
    Operation(
        "retinue_files_move",
        "Moves or renames a file. It replaces none.",
        object_of("path to", path=_PATH, to=_PATH, if_version=_IF_VERSION),
        _move,
        write("Moves a file"),
        describe='"Move the file " + args.path + " to " + args.to',
        paths={"path": True, "to": True},
    ),
    Operation(
        "retinue_files_delete",
        "Deletes a file. A person can restore it.",
        object_of("path", path=_PATH, if_version=_IF_VERSION),
        _delete,
        write("Deletes a file, which can be restored"),
        describe='"Delete the file " + args.path',
        paths={"path": True},
    ),
]
