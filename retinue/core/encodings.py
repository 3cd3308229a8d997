"""Files as people's programs save them."""

import chardet

# With more to choose from, a few accents are too often taken for another alphabet.
_LIKELY = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-32",
    "cp1252",
    "cp1251",
    "gb18030",
    "big5hkscs",
    "cp932",
    "euc-jp",
    "cp949",
)


def encoding_of(data: bytes) -> str | None:
    """None unless it is text. A terminal's colours do not make it binary."""
    return chardet.detect(data.replace(b"\x1b[", b""), max_bytes=len(data) + 1, include_encodings=_LIKELY)["encoding"]
