"""Copies the files that come with a request or a message into the run, and presents them to the model."""

from collections.abc import Sequence

from retinue.core.actors import Actor
from retinue.llm.exchange import Block
from retinue.llm.kinds.base import Kind
from retinue.loop.context import rendering
from retinue.loop.context.transcript import make_text_block
from retinue.runs import run_files
from retinue.runs.models import Run
from retinue.runs.run_files import FileReference, find_readable_content
from retinue.tools.models import READ_RESULT
from retinue.workspace import excerpts, paths

MAX_FILES = 20


def copy_files(run: Run, given: Sequence[str], actor: Actor) -> list[FileReference]:
    """Copy files that the actor may read into the run's workspace. The agent needs no grant for the originals."""
    references, tokens_left, bytes_left = [], run.loop.window_tokens * 2 // 5, Kind.max_file_bytes
    for path in dict.fromkeys(given):
        content = find_readable_content(path, actor, field="files")
        tokens = excerpts.estimate_tokens(content, tokens_left) if content.size <= bytes_left else None
        if tokens:
            tokens_left, bytes_left = tokens_left - tokens, bytes_left - content.size
        kept = run_files.keep_copy(run, "input", paths.get_name(paths.normalize(path)), content, actor)
        references.append({**kept, "source": path, "tokens": tokens})
    return references


def present_files(references: list[FileReference]) -> list[Block]:
    if not references:
        return []
    lines = [
        f"- {run_files.format_reference(one)} ({one['media_type']}, {one['size']:,} bytes"
        f"{', shown below' if one['tokens'] else ''})"
        for one in references
    ]
    listing = "\n".join([f"These files are attached. `{READ_RESULT}` reads them by path.", *lines])
    return [make_text_block(listing), *rendering.make_file_blocks(references)]
