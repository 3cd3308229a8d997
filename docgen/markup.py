"""Writes Markdown that GitHub and MkDocs both show in the same way."""

import html
import re
from collections.abc import Iterable, Sequence

_CODE_SPAN = re.compile(r"(`[^`]+`)")


def join_blocks(*blocks: str) -> str:
    return "\n\n".join(block.strip() for block in blocks if block) + "\n"


def escape(text: str) -> str:
    """Keep a description's code spans, and stop the rest from being read as HTML or as the end of a table cell."""
    return "".join(map(_escape_part, _CODE_SPAN.split(text)))


def _escape_part(part: str) -> str:
    if not _CODE_SPAN.fullmatch(part):
        return html.escape(part, quote=False).replace("|", "&#124;")
    if "|" not in part:
        return part
    # GitHub and MkDocs disagree on how to escape a pipe in a code span, but both accept HTML.
    return "<code>" + re.sub(r"[^A-Za-z0-9 ]", lambda found: f"&#{ord(found[0])};", part[1:-1]) + "</code>"


def format_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table, without the columns that are empty in every row. With no rows, return nothing."""
    columns = [(heading, "---", *cells) for heading, *cells in zip(headings, *rows, strict=True) if any(cells)]
    lines = ([escape(" ".join(cell.split())) for cell in line] for line in zip(*columns, strict=True))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
