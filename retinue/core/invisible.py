"""Finds the characters that a reader cannot see, such as those that reverse the direction of text."""

import re
import unicodedata

NOT_PLAIN_ASCII = re.compile(r"[^\n\t -~]")

_UNPRINTED = {"Cc", "Cf", "Cn", "Co", "Cs", "Zl", "Zp", "Zs"}
# These letters and marks draw nothing.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


def is_invisible(character: str) -> bool:
    return unicodedata.category(character) in _UNPRINTED or bool(_BLANK.match(character))


def contains_invisible(text: str) -> bool:
    return any(map(is_invisible, NOT_PLAIN_ASCII.findall(text)))


def spell_out(text: str) -> str:
    """Replace invisible characters with their code points, such as [U+202E]."""
    return NOT_PLAIN_ASCII.sub(lambda found: f"[U+{ord(found[0]):04X}]" if is_invisible(found[0]) else found[0], text)
