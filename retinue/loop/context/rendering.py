"""Renders images and PDFs for the model. The transcript stores only a reference to each."""

import base64

from retinue.llm.exchange import Block
from retinue.runs.run_files import FileReference, format_reference
from retinue.workspace import contents, formats
from retinue.workspace.models import Content


def make_file_blocks(references: list[FileReference]) -> list[Block]:
    """Return the transcript's placeholders for the files that the model is shown."""
    shown, keys = [one for one in references if one.get("tokens")], ("media_type", "size", "content_id", "tokens")
    return [{"type": "file", "path": format_reference(one), **{key: one[key] for key in keys}} for one in shown]


def render_file(content: Content) -> Block:
    """Return the block that the model is sent. This reads file storage, so call it with no transaction open."""
    media_type, data = content.media_type, contents.read(content)
    if content.pixels:
        try:
            media_type, data = formats.fit_image(content, data)
        except (OSError, ValueError):
            return {"type": "text", "text": "[This image cannot be shown.]"}
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode()}
    return {"type": "image" if content.pixels else "document", "source": source}
