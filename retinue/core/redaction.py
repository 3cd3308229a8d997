"""Removes a secret from another system's reply, in each encoding that servers commonly echo it in."""

import base64
import re
from html.entities import codepoint2name

MARK = "[redacted]"

_PROBE_LENGTH = 16
_PADDING = "\x00{0,3}"  # The NULs between the characters of UTF-16 or UTF-32 that was read as UTF-8.


def redact(text: str, secret: str | None) -> str:
    if not secret:
        return text
    fragments = _list_base64_fragments(secret)
    # The whole pattern of a long token is slow to compile, and each user has tokens of their own.
    if not (re.search(_make_pattern(secret[-_PROBE_LENGTH:]), text) or any(one in text for one in fragments)):
        return text
    return re.sub("|".join([_make_pattern(secret), *map(re.escape, fragments)]), MARK, text)


def _make_pattern(secret: str) -> str:
    return _PADDING.join(map(_make_escape_pattern, secret))


def _make_escape_pattern(character: str) -> str:
    """Return a pattern that matches the character as itself, or escaped for JSON, a URL or HTML."""
    code = ord(character)
    escapes = [rf"\\{{1,4}}u{code:04x}", f"%(?:25)?{code:02x}", f"&#0*{code};", f"&#x0*{code:x};"]
    if code in codepoint2name:
        escapes.append(f"&{codepoint2name[code]};")
    if character == " ":
        escapes.append(r"\+")
    literal = re.escape(character) if character.isalnum() else rf"\\{{0,3}}{re.escape(character)}"
    return f"(?:{literal}|(?i:{'|'.join(escapes)}))"


def _list_base64_fragments(secret: str) -> set[str]:
    """Return the substrings that appear in base64 text which contains the secret, at each of three alignments."""
    cores = set()
    for skipped in range(3):
        tail = secret.encode()[skipped:]
        whole_groups = tail[: len(tail) // 3 * 3]
        if len(whole_groups) >= 6:
            cores |= {encode(whole_groups).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return cores
