"""Other people's text as HTML in which nothing runs, hides or turns round."""

import re
import unicodedata
from typing import Any

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from retinue.console.wording import plain_label_of
from retinue.core import jsontext

MAX_DEPTH = 4

_UNPRINTED = {"Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp", "Zs"}
# Letters and marks that draw nothing.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
_SUSPECT = re.compile(r"[^\n\t -~]")
# Emoji, French and Persian need these, and they turn nothing round.
_USUAL_IN_PROSE = "\r\u00a0\u200c\u200d\u202f\ufe0f"


def is_unseen(character: str) -> bool:
    return unicodedata.category(character) in _UNPRINTED or bool(_BLANK.match(character))


def hides_something(text: str) -> bool:
    return any(map(is_unseen, _SUSPECT.findall(text)))


def shown(text: str, *, allowing: str = "") -> SafeString:
    def reveal(found: re.Match[str]) -> str:
        return _mark(found[0]) if found[0] not in allowing and is_unseen(found[0]) else found[0]

    return mark_safe(f"<bdi>{_SUSPECT.sub(reveal, escape(text))}</bdi>")


def spelled_out(text: str) -> str:
    """For where no tag can stand."""
    return _SUSPECT.sub(lambda found: f"[U+{ord(found[0]):04X}]" if is_unseen(found[0]) else found[0], text)


def prose(text: str) -> SafeString:
    return shown(text, allowing=_USUAL_IN_PROSE)


def exact(value: Any, depth: int = 0) -> SafeString:
    """Any JSON value, whole. An object's keys are labelled fields, and text never looks like a number."""
    if isinstance(value, str):
        return _text(value)
    if not (isinstance(value, dict | list) and value and depth < MAX_DEPTH):
        return format_html('<span class="literal">{}</span>', shown(jsontext.dumps(value)))
    if isinstance(value, list):
        items = ((exact(item, depth + 1),) for item in value)
        return format_html('<ol class="items">{}</ol>', format_html_join("", "<li>{}</li>", items))
    label = plain_label_of if len(set(map(plain_label_of, value))) == len(value) else str
    pairs = ((_text(label(key)), exact(item, depth + 1)) for key, item in value.items())
    return format_html('<dl class="fields">{}</dl>', format_html_join("", "<div><dt>{}</dt><dd>{}</dd></div>", pairs))


def _text(text: str) -> SafeString:
    if not text:
        return mark_safe('<span class="literal">""</span>')
    start, end = len(text) - len(text.lstrip(" \t\n")), len(text.rstrip(" \t\n"))
    before, after = ("".join(map(_mark, edge)) for edge in (text[:start], text[max(start, end) :]))
    return mark_safe(f'<span class="text">{before}{shown(text[start:end])}{after}</span>')


def _mark(character: str) -> str:
    name = unicodedata.name(character, "control character").lower()
    return f'<mark class="unseen" title="{name}">U+{ord(character):04X}</mark>'
