"""Detects from a file's bytes whether it is text, an image, a PDF or an Office file, and reads, edits or resizes it."""

import hashlib
import json
import mimetypes
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from typing import Any

from retinue.core import encodings, jsontext
from retinue.workspace.models import Content

PDF = "application/pdf"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
OFFICE_TYPES = {XLSX: "xlsx", DOCX: "docx"}
READING_SECONDS = 30
MAX_OFFICE_CHARACTERS = 25_000_000
MAX_PIXELS = 60_000_000

_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
# The model API refuses more than these, once a conversation holds many images.
_LONGEST_SIDE = 2000
MAX_IMAGE_BYTES = 3_500_000
_EXIF_ORIENTATION = 274
_MAIN_PART = re.compile(rb"PK\x01\x02.{42}(word/document\d?|xl/workbook)\.xml", re.DOTALL)


@dataclass(frozen=True)
class OfficeText:
    titles: list[str]  # Of every sheet of a workbook.
    texts: list[str]
    is_cut: bool = False  # The last text ends at a limit on size or time.


def describe(name: str, data: bytes, encoding: str | None = None) -> Content:
    """Return an unsaved `Content` that describes these bytes. This may take seconds, so hold no transaction."""
    content = Content(size=len(data), sha256=hashlib.sha256(data).hexdigest())
    content.encoding = encoding or encodings.detect_encoding(data)
    default_type = "text/plain" if content.encoding else "application/octet-stream"
    content.media_type = mimetypes.guess_type(f"x/{name}")[0] or default_type
    if not encoding and b"%PDF-" in data[:1024] and (facts := _read_pdf(data, 0, 0)):
        content.media_type, content.encoding = PDF, None
        content.pages, content.is_encrypted = facts["pages"], facts["is_encrypted"]
    elif not content.encoding and (office_type := _detect_office_type(data)):
        content.media_type = office_type
    elif not content.encoding:
        _inspect_image(content, data)
    return content


def decode_text(content: Content, data: bytes) -> str:
    assert content.encoding
    text = data.decode(content.encoding, "replace").removeprefix("\ufeff")
    return jsontext.clean_text(text).replace("\r\n", "\n").replace("\r", "\n")


def edit_text(content: Content, data: bytes, choose: Callable[[str], tuple[str, str]]) -> tuple[bytes, str]:
    """Change a file's text, and return the new bytes and their encoding. Raises ValueError rather than lose text.

    `choose` gets the text, and returns what to replace wherever it occurs, and with what.
    The file keeps its encoding and byte order mark. If that encoding cannot hold the new text, the file becomes UTF-8.
    """
    assert content.encoding
    try:
        text = data.decode(encoding := content.encoding)
    except UnicodeDecodeError as error:
        reason = f"Byte {error.start:,} of this file is not valid {encoding}, so an edit would lose it."
        raise ValueError(reason) from None
    if text.encode() == data:  # Plain ASCII fits most encodings, whichever was noted for it.
        encoding = encodings.detect_encoding(data) or encoding
    old, new = choose(text)
    is_exact = text.encode(encoding, "replace") == data
    spliced, text = None if is_exact else _splice(data, text, old, new, encoding), text.replace(old, new)
    if spliced and spliced.decode(encoding, "replace") == text:
        return spliced, encoding
    try:
        return text.encode(encoding), encoding
    except UnicodeEncodeError as error:
        if encodings.decode(text.encode())[1] != text:  # HTML or XML that names its own encoding.
            char = text[error.start]
            raise ValueError(f"This file declares {encoding}, which has no {char}. Write &#{ord(char)};.") from None
        return text.encode(), "utf-8"


def _splice(data: bytes, text: str, old: str, new: str, encoding: str) -> bytes:
    """Replace text and keep the bytes around it. Some encodings, such as Shift JIS, have two codes for a character."""
    encode = partial(str.encode, encoding=encoding, errors="replace")
    kept, start, gap = [], 0, len(encode(old))
    for piece in text.split(old):
        kept.append(data[start : (end := start + len(encode(piece)))])
        start = end + gap
    return encode(new).join(kept)


def extract_pages(data: bytes, first: int, last: int) -> list[str]:
    """Return the text of a PDF's pages, counting from 1. The list is empty if they cannot be read in time."""
    return [jsontext.clean_text(text) for text in _read_pdf(data, first - 1, last).get("texts", [])]


def extract_office_text(content: Content, data: bytes, first: int, characters: int) -> OfficeText | None:
    """Return a document's text, or that of a workbook's sheets from `first` on. None if it cannot be read."""
    found = _run_reader("office_reader", data, OFFICE_TYPES[content.media_type], first - 1, characters)
    return OfficeText(**jsontext.clean(found)) if found else None


def fit_image(content: Content, data: bytes) -> tuple[str, bytes]:
    """Return an image's media type and bytes, converted to JPEG if it is too large for the model or is rotated."""
    from PIL import Image, ImageOps

    image: Image.Image = Image.open(BytesIO(data), formats=_IMAGE_FORMATS)
    is_upright = image.getexif().get(_EXIF_ORIENTATION, 1) == 1
    if max(image.size) <= _LONGEST_SIDE and len(data) <= MAX_IMAGE_BYTES and is_upright:
        return content.media_type, data
    image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # A plain conversion would clip 16-bit grey.
        image = image.convert("I").point(lambda value: value * (1 / 257))
    seen = image.convert("RGBA")
    seen.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    on_white = Image.alpha_composite(Image.new("RGBA", seen.size, "white"), seen).convert("RGB")
    on_white.save(fitted := BytesIO(), "JPEG", quality=80)
    return "image/jpeg", fitted.getvalue()


def _inspect_image(content: Content, data: bytes) -> None:
    from PIL import Image

    try:
        image = Image.open(BytesIO(data), formats=_IMAGE_FORMATS)
        if image.width * image.height <= MAX_PIXELS:
            image.load()  # A truncated image would fail every later request of its conversation.
            image.getexif()
            content.pixels = image.width * image.height
            content.media_type = "image/jpeg" if image.format == "MPO" else Image.MIME[str(image.format)]
    except Exception:  # Each decoder has errors of its own.
        content.pixels = None


def _detect_office_type(data: bytes) -> str | None:
    """Look for the main part's entry in a ZIP file's directory, which would take much memory to parse if hostile."""
    end = data.rfind(b"PK\5\6", -70_000) if data.startswith(b"PK\3\4") else -1
    # The end record gives the directory's size. Before it, there may be an embedded workbook's own directory.
    found = end > 0 and _MAIN_PART.search(data, max(end - int.from_bytes(data[end + 12 : end + 16], "little") - 76, 0))
    return (XLSX if found[1].startswith(b"xl") else DOCX) if found else None


def _read_pdf(data: bytes, start: int, stop: int) -> dict[str, Any]:
    return _run_reader("pdf_reader", data, start, stop)


def _run_reader(module: str, data: bytes, *arguments: object) -> dict[str, Any]:
    command = [sys.executable, "-P", "-m", f"retinue.workspace.{module}", *map(str, arguments)]
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=READING_SECONDS, env={}, check=True)
    except subprocess.SubprocessError:
        return {}
    return dict(json.loads(done.stdout))
