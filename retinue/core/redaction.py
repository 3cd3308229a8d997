"""Takes a secret back out of whatever the other side says, in the spellings that servers echo it in."""

import base64
import re
from html.entities import codepoint2name

MARK = "[redacted]"

_PADDING = "\x00{0,3}"  # Between the characters of UTF-16 or UTF-32 that was read as UTF-8.


def redact(text: str, secret: str | None) -> str:
    if not secret:
        return text
    spellings = [_PADDING.join(map(_any_escape_of, secret)), *map(re.escape, _base64_cores(secret))]
    return re.sub("|".join(spellings), MARK, text)


def _any_escape_of(character: str) -> str:
    """The character as itself, or escaped for JSON, a URL or HTML."""
    code = ord(character)
    escapes = [rf"\\{{1,4}}u{code:04x}", f"%(?:25)?{code:02x}", f"&#0*{code};", f"&#x0*{code:x};"]
    if code in codepoint2name:
        escapes.append(f"&{codepoint2name[code]};")
    if character == " ":
        escapes.append(r"\+")
    literal = re.escape(character) if character.isalnum() else rf"\\{{0,3}}{re.escape(character)}"
    return f"(?:{literal}|(?i:{'|'.join(escapes)}))"


def _base64_cores(secret: str) -> set[str]:
    """What stays the same in any base64 text that holds the secret, at each of three alignments."""
    cores = set()
    for skipped in range(3):
        tail = secret.encode()[skipped:]
        whole_groups = tail[: len(tail) // 3 * 3]
        if len(whole_groups) >= 6:
            cores |= {encode(whole_groups).decode() for encode in (base64.b64encode, base64.urlsafe_b64encode)}
    return cores
