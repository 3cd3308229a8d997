"""Files as people's programs save them."""

import chardet

# Plain ASCII can happen to look like one of these.
_ESCAPED = ("hz", "utf-7")


def encoding_of(data: bytes) -> str | None:
    """None unless it is text."""
    found = chardet.detect(data, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=_ESCAPED)["encoding"]
    return "utf-8" if found and data.isascii() and b"\0" not in data else found


def text_in(data: bytes) -> str:
    """Raises ValueError."""
    if not (encoding := encoding_of(data)):
        raise ValueError("This is not a text file. Save a spreadsheet as CSV.")
    return data.decode(encoding)
