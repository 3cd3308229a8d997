"""Prepares a file for the model: an image or a PDF is shown whole, and text is shown one range at a time."""

from dataclasses import dataclass
from typing import Any

from retinue.core.errors import Invalid
from retinue.workspace import contents, formats
from retinue.workspace.models import Content

# The model API's limits, less a margin.
MAX_PDF_PAGES = 100
MAX_PDF_BYTES = 13 * 2**20  # One PDF must fit in a request to any kind of provider.
# These estimates are deliberately high. The provider's own count replaces them with the next reply.
TOKENS_PER_PAGE = 2000
PIXELS_PER_TOKEN = 750
MAX_IMAGE_TOKENS = 5400
PAGES_AT_ONCE = 20
OFFICE_READ_AHEAD = 1_000_000
ROOM_PER_LINE = 2000

_END = "That is the end."

RANGE_SCHEMA = {
    "line": {"type": "integer", "minimum": 1, "description": "The first line to read."},
    "lines": {"type": "integer", "minimum": 1, "description": "The maximum number of lines to read."},
    "offset": {
        "type": "integer",
        "minimum": 0,
        "description": "The number of characters to skip. Use instead of `line`.",
    },
    "page": {
        "type": "integer",
        "minimum": 1,
        "maximum": 10**6,
        "description": "The page of a PDF, or the sheet of a workbook, to start at.",
    },
}


@dataclass(frozen=True)
class Excerpt:
    note: str
    text: str | None = None
    shown: Content | None = None


def estimate_tokens(content: Content, within: int) -> int | None:
    """Estimate the tokens of an image or a PDF. Return None if it cannot be shown in `within` tokens."""
    tokens = None
    is_acceptable_pdf = content.size <= MAX_PDF_BYTES and not content.is_encrypted
    if content.pixels:
        tokens = min(content.pixels // PIXELS_PER_TOKEN + 100, MAX_IMAGE_TOKENS)
    elif content.pages and content.pages <= MAX_PDF_PAGES and is_acceptable_pdf:
        tokens = content.pages * TOKENS_PER_PAGE
    return tokens if tokens and tokens <= within else None


def describe_content(content: Content) -> str:
    pages = f", {content.pages:,} pages" if content.pages else ""
    return f"{content.media_type}, {content.size:,} bytes{pages}"


def read_excerpt(content: Content, wanted: dict[str, Any], *, characters: int, tokens: int) -> Excerpt:
    """Return the `wanted` range of a file. This reads the storage, so hold no transaction. Raises Invalid."""
    if content.encoding:
        excerpt = cut_excerpt(formats.decode_text(content, contents.read(content)), wanted, characters)
        is_unicode = content.encoding.lower().startswith("utf")
        return (
            excerpt
            if is_unicode
            else Excerpt(f"The file is decoded as {content.encoding}. {excerpt.note}", excerpt.text)
        )
    if content.media_type in formats.OFFICE_TYPES:
        return _read_office_file(content, wanted, characters)
    if estimate_tokens(content, tokens) and not (content.pages and wanted.keys() & RANGE_SCHEMA.keys()):
        return Excerpt(f"The file is {describe_content(content)}.", shown=content)
    if not content.pages:
        why = (
            "too large for the remaining context"
            if content.pixels
            else "not text, a valid image or a valid PDF, .xlsx or .docx file"
        )
        return Excerpt(f"The file is {describe_content(content)}, and cannot be shown: it is {why}.")
    if (first := int(wanted.get("page", 1))) > content.pages:
        raise Invalid("page", f"The PDF has only {content.pages:,} pages.")
    pages = formats.extract_pages(contents.read(content), first, first + PAGES_AT_ONCE - 1)
    if not pages:
        raise Invalid("page", "The text of these pages cannot be read.")
    text = "".join(f"[Page {number}]\n{page}\n" for number, page in enumerate(pages, first))
    excerpt, last = cut_excerpt(text, wanted, characters), first + len(pages) - 1
    return Excerpt(f"The text of pages {first} to {last} of {content.pages:,}. {excerpt.note}", excerpt.text)


def _read_office_file(content: Content, wanted: dict[str, Any], characters: int) -> Excerpt:
    first = int(wanted.get("page", 1))
    # A large workbook takes long to read, so it is read far only when the range asks for that.
    reach = int(wanted.get("offset", 0)) + int(wanted.get("line", 1)) * ROOM_PER_LINE + characters
    room = min(reach + OFFICE_READ_AHEAD, formats.MAX_OFFICE_CHARACTERS)
    found = formats.extract_office_text(content, data := contents.read(content), first, room)
    is_out_of_room = found and room <= sum(map(len, found.texts)) < formats.MAX_OFFICE_CHARACTERS
    if found and is_out_of_room and sum(text.count("\n") for text in found.texts) < int(wanted.get("line", 1)):
        found = formats.extract_office_text(content, data, first, formats.MAX_OFFICE_CHARACTERS)  # The rows are long.
    if not found:
        why = "it is damaged, has a password, or takes too much time or memory to read"
        raise Invalid("path", f"The file is {describe_content(content)}, and cannot be read: {why}.")
    if not found.texts:
        raise Invalid("page", f"The workbook has only {len(found.titles):,} sheets.")
    excerpt, notes = cut_excerpt("".join(found.texts), wanted, characters), []
    if found.titles:
        sheets = ", ".join(f"{number} {title}" for number, title in enumerate(found.titles, 1))[:2000]
        notes.append(f"A workbook as CSV, from sheet {first} on. Its sheets, which `page` chooses, are: {sheets}.")
    if found.is_cut:
        where = f"sheet {first + len(found.texts) - 1}" if found.titles else "the document"
        notes.append(f"The file is large, so the totals below count only a first part, which ends within {where}.")
        excerpt = Excerpt(excerpt.note.replace(_END, "The rest is past the limits on time and size."), excerpt.text)
    return Excerpt(" ".join([*notes, excerpt.note]), excerpt.text)


def cut_excerpt(text: str, wanted: dict[str, Any], characters: int) -> Excerpt:
    lines = text.count("\n") + (not text.endswith("\n"))
    start = int(wanted["offset"]) if "offset" in wanted else _skip_lines(text, 0, int(wanted.get("line", 1)) - 1)
    if start >= len(text):
        note = f"That position is past the end. The text has {lines:,} lines and {len(text):,} characters."
        return Excerpt(note if text else "Empty.")
    end = min(start + characters, _skip_lines(text, start, int(wanted.get("lines", lines))))
    first, last = (text.count("\n", 0, index) + 1 for index in (start, end - 1))
    onward = f"Read on with `offset` {end}, of {len(text)}." if end < len(text) else _END
    return Excerpt(f"Lines {first} to {last} of {lines}. {onward}", text[start:end])


def _skip_lines(text: str, start: int, count: int) -> int:
    for _ in range(count):
        if not (start := text.find("\n", start) + 1):
            return len(text)
    return start
