"""Renders a unified diff, and marks the words that changed within a line."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from retinue.console.escaping import render_text

# Beyond this many words, comparing them could take minutes.
MAX_WORDS = 5000

_PAIR = "<{0}>{1}</{0}>"


def render_diff(diff: str) -> SafeString:
    return format_html('<div class="diff">{}</div>', format_html_join("", _PAIR, _list_blocks(diff.split("\n")[3:])))


def _list_blocks(lines: list[str]) -> Iterator[tuple[str, SafeString]]:
    for is_change, run in groupby(filter(None, lines), key=lambda line: line[0] in "+-"):
        block = list(run)
        if not is_change:
            yield from (("span", render_text("…" if line[0] == "@" else line[1:])) for line in block)
            continue
        old, new = ("\n".join(line[1:] for line in block if line[0] == sign) for sign in "-+")
        old_words, new_words = (re.findall(r"\w+|\s+|.", text) for text in (old, new))
        if old and new and len(old_words) + len(new_words) <= MAX_WORDS:
            yield "span", format_html_join("", _PAIR, _list_words(old_words, new_words))
        else:
            yield from ((("del", "ins")[line[0] == "+"], render_text(line)) for line in block)


def _list_words(old: list[str], new: list[str]) -> Iterator[tuple[str, SafeString]]:
    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        parts = [("span", added)] if change == "equal" else [("del", removed), ("ins", added)]
        yield from ((tag, render_text(text)) for tag, text in parts if text)
