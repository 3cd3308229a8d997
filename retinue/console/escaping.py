"""Renders untrusted text as HTML in which nothing can run, be invisible, or reverse the text's direction."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from retinue.console.wording import format_plain_label
from retinue.core import jsontext
from retinue.core.invisible import NOT_PLAIN_ASCII, is_invisible
from retinue.core.money import Amount

MAX_DEPTH = 4

# Emoji, French and Persian need these characters, none of which changes the direction of text.
_USUAL_IN_PROSE = "\r\u00a0\u200c\u200d\u202f\ufe0f"


@dataclass(frozen=True)
class Annotated:
    """A value inside JSON that is followed by a note of Retinue's own."""

    value: Any
    note: SafeString


def render_text(text: str, *, allowing: str = "") -> SafeString:
    def reveal(found: re.Match[str]) -> str:
        return _render_code_point(found[0]) if found[0] not in allowing and is_invisible(found[0]) else found[0]

    return mark_safe(f"<bdi>{NOT_PLAIN_ASCII.sub(reveal, escape(text))}</bdi>")


def render_prose(text: str) -> SafeString:
    return render_text(text, allowing=_USUAL_IN_PROSE)


def render_json(value: Any, depth: int = 0) -> SafeString:
    """Render a JSON value in full. An object's keys become labels, and a string never looks like a number."""
    if isinstance(value, Annotated):
        return render_json(value.value, depth) + value.note
    if isinstance(value, Amount):
        return format_html('<span class="amount">{}</span>', value)
    if isinstance(value, str):
        return _render_string(value)
    if not (isinstance(value, dict | list) and value and depth < MAX_DEPTH):
        return format_html('<span class="literal">{}</span>', render_text(jsontext.dumps(value)))
    if isinstance(value, list):
        return render_items(render_json(item, depth + 1) for item in value)
    label = format_plain_label if len(set(map(format_plain_label, value))) == len(value) else str
    return render_fields((_render_string(label(key)), render_json(item, depth + 1)) for key, item in value.items())


def render_fields(pairs: Iterable[tuple[str, str]]) -> SafeString:
    return format_html('<dl class="fields">{}</dl>', format_html_join("", "<div><dt>{}</dt><dd>{}</dd></div>", pairs))


def render_items(items: Iterable[str]) -> SafeString:
    return format_html('<ol class="items">{}</ol>', format_html_join("", "<li>{}</li>", ((item,) for item in items)))


def _render_string(text: str) -> SafeString:
    if not text:
        return mark_safe('<span class="literal">""</span>')
    start, end = len(text) - len(text.lstrip(" \t\n")), len(text.rstrip(" \t\n"))
    before, after = ("".join(map(_render_code_point, edge)) for edge in (text[:start], text[max(start, end) :]))
    return mark_safe(f'<span class="text">{before}{render_text(text[start:end])}{after}</span>')


def _render_code_point(character: str) -> str:
    name = unicodedata.name(character, "control character").lower()
    return f'<mark class="unseen" title="{name}">U+{ord(character):04X}</mark>'
