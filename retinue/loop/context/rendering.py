"""Renders images and PDFs for the model. The transcript stores only a reference to each."""

import base64

from retinue.llm.exchange import Block
from retinue.runs.run_files import FileReference, format_reference
from retinue.workspace import contents, formats
from retinue.workspace.models import Content


def file_blocks(references: list[FileReference]) -> list[Block]:
    """What the transcript holds in place of the bytes of those that are shown."""
    return [
        {
            "type": "file",
            "path": format_reference(one),
            **{key: one[key] for key in ("media_type", "size", "content_id", "tokens")},
        }
        for one in references
        if one.get("tokens")
    ]


def as_sent(content: Content) -> Block:
    """It reads the storage, so hold no transaction."""
    media_type, data = content.media_type, contents.read(content)
    if content.pixels:
        try:
            media_type, data = formats.fitted_image(content, data)
        except (OSError, ValueError):
            return {"type": "text", "text": "[This image cannot be shown.]"}
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode()}
    return {"type": "image" if content.pixels else "document", "source": source}
