"""What people hand a run: words, and files that they can read themselves."""

from collections.abc import Sequence

from retinue.core.actors import Actor
from retinue.core.errors import Invalid, NotFound, blaming
from retinue.core.models import LIVE, by_id_or_name, one_or_none
from retinue.platform.llm.exchange import Block
from retinue.runs import desk, showing
from retinue.runs.desk import Reference
from retinue.runs.models import Run
from retinue.runs.transcript import MAX_SHOWN_BYTES, text_block
from retinue.tools.models import READ_RESULT
from retinue.workspace import access, files, paths
from retinue.workspace.models import Content

MAX_FILES = 20


def take_files(run: Run, given: Sequence[str], actor: Actor) -> list[Reference]:
    """As they are now. The agent needs no grant for the originals."""
    references, tokens_left, bytes_left = [], run.window_tokens * 2 // 5, MAX_SHOWN_BYTES
    for path in dict.fromkeys(given):
        content = content_at(path, actor, field="files")
        tokens = showing.tokens_to_show(content, tokens_left) if content.size <= bytes_left else None
        if tokens:
            tokens_left, bytes_left = tokens_left - tokens, bytes_left - content.size
        kept = desk.keep_copy(run, "input", paths.name_in(paths.checked(path)), content, actor)
        references.append({**kept, "source": path, "tokens": tokens})
    return references


def blocks_for(references: list[Reference]) -> list[Block]:
    if not references:
        return []
    lines = [
        f"- {desk.own_path(one)} ({one['media_type']}, {one['size']:,} bytes{', shown below' if one['tokens'] else ''})"
        for one in references
    ]
    listing = "\n".join([f"These files came with that. `{READ_RESULT}` reads them by path.", *lines])
    return [text_block(listing), *showing.file_blocks(references)]


def content_at(given: str, actor: Actor, *, field: str) -> Content:
    name, _, path = given.partition("/")
    with blaming(field):
        path = paths.checked(path or name)
    workspace = one_or_none(access.workspaces_visible_to(actor).filter(LIVE, by_id_or_name(name)))
    try:
        if not (workspace and access.reach_in(workspace, actor).allows(workspace.id, path)):
            raise NotFound("file")
        content = files.find(workspace.id, path).content
    except NotFound:
        detail = f"There is no file {given[:300]!r} that you may read. Give a workspace's name or id, a /, and a path."
        raise Invalid(field, detail, code="does_not_exist") from None
    assert content
    return content
