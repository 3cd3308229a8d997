"""Turns the bytes of files and tool replies into text."""

from w3lib.encoding import html_to_unicode, http_content_type_encoding, read_bom


def decode(data: bytes, content_type: str | None = None) -> tuple[str, str]:
    """Return the encoding and the text, as a browser reads them. Bytes that do not fit become U+FFFD."""
    # A JSON reply or a note may quote a web page. That page's <meta charset> says nothing about the file itself.
    is_markup = data[:1024].lstrip().startswith(b"<")
    if not (is_markup or http_content_type_encoding(content_type)) and data.decode(errors="ignore").encode() == data:
        content_type = "text/plain; charset=utf-8"
    return html_to_unicode(content_type, data)


def encoding_of(data: bytes) -> str | None:
    """Return the encoding of a text file, or None for a binary file, which is one that holds a NUL character."""
    if b"\0" in data and not read_bom(data)[0]:
        return None
    # A file is whole. Without the line end, its only accent would pass for UTF-8 that was cut off, if it came last.
    encoding, text = decode(data + b"\n" if data[:-1].isascii() else data)
    # "replacement" is the name that browsers give to the encodings which they refuse to read.
    return None if "\0" in text or encoding == "replacement" else encoding
