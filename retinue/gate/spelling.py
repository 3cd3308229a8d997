"""Reduces the ways to write one name, id or address to a single spelling, so that they share a cap's total."""

import re
import unicodedata

# Accents, variation selectors and spaces. The vowel signs of other scripts are kept, since they change the word.
_IGNORED = re.compile(r"[\u0300-\u036f\ufe00-\ufe0f\s]")
_APOSTROPHE = re.compile(r"[\u2018\u2019\u02bc`]")
_NAMED_ADDRESS = re.compile(r"[^<>]*<([^<>@]+@[^<>]+)>")
_PHONE_NUMBER = re.compile(r"\+?[\d()-]{9,}")
_WHOLE_NUMBER = re.compile(r"(\d+)\.0+")


def normalize_spelling(text: str) -> str:
    """Return the text's plain spelling. For example, `José <Jose@Example.com>` becomes `jose@example.com`."""
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()))
    text = _APOSTROPHE.sub("'", "".join(map(_normalize_character, text)))
    if _PHONE_NUMBER.fullmatch(text):
        return re.sub(r"\D", "", text)
    found = _NAMED_ADDRESS.fullmatch(text) or _WHOLE_NUMBER.fullmatch(text)
    return found[1] if found else text


def _normalize_character(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cf", "Cc"):  # Formatting and control characters are invisible.
        return ""
    return "-" if category == "Pd" or character == "\N{MINUS SIGN}" else character
