"""Turns the bytes of files and tool replies into text."""

import re
from itertools import islice

from w3lib.encoding import html_to_unicode, http_content_type_encoding, read_bom

_JSON_TYPE = re.compile(r"[^;]*json", re.IGNORECASE)
# This URL is never fetched. For a Western site, a browser prefers Windows-1252 to the other Latin encodings.
_WESTERN_URL = "https://example.uk"


def decode(data: bytes, content_type: str | None = None) -> tuple[str, str]:
    """Return the encoding and the text, as a browser reads them. Bytes that do not fit become U+FFFD."""
    if not http_content_type_encoding(content_type):
        # A note may quote a web page. That page's <meta charset> says nothing about the note itself.
        is_markup = data[:1024].lstrip().startswith(b"<")
        if _JSON_TYPE.match(content_type or "") or (not is_markup and data.decode(errors="ignore").encode() == data):
            content_type = "text/plain; charset=utf-8"
        elif not is_markup and _has_mostly_lone_accents(data):
            content_type = "text/plain; charset=windows-1252"
    return html_to_unicode(content_type, data, url=_WESTERN_URL)


def detect_encoding(data: bytes) -> str | None:
    """Return the encoding of a text file, or None for a binary file, which is any file with a NUL character."""
    if b"\0" in data and not read_bom(data)[0]:
        return None
    encoding, text = decode(data)
    # "replacement" is the name that browsers give to the encodings which they refuse to read.
    return None if "\0" in text or encoding == "replacement" else encoding


def _has_mostly_lone_accents(data: bytes) -> bool:
    """Say whether most non-ASCII bytes stand alone, as in a £ price list, which the library takes for Japanese."""
    groups = [found[0] for found in islice(re.finditer(rb"[\x80-\xff]+", data), 1000)]
    lone = sum(len(group) == 1 and group >= b"\xa0" for group in groups)  # Shift JIS starts characters lower down.
    return 2 * lone > sum(map(len, groups))
