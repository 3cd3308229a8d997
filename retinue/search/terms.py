"""Turns text into the terms that the index stores, and a query into the terms that an item must have.

For the text `Refund A-17`, the terms are:

    refund, a, 17   each word
    a 17            each pair of words with no space between them, which holds an identifier together
    ~a 17           each identifier as a whole, which tells it from `A-17-B`
    refund a        each other pair of neighbours, which finds a phrase
    =refund a 17    the whole value
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from retinue.workspace.search import UNSPACED, fold

MAX_CHARACTERS = 100_000  # Of a longer text, only the beginning and the end are indexed.
MAX_TERMS = 20_000  # For one group of values. Identifiers are kept first.
MAX_PHRASE_WORDS = 200  # After this many words of a text, words are still found, but are not ranked as a phrase.
MAX_SHORT_VALUE = 200
MAX_VALUE_WORDS = 32  # A longer value has no term for the whole of it. A longer query is cut here.

# Thai, Lao, Burmese and Khmer have no spaces between words either. Each character counts as a word.
_UNSPACED = UNSPACED + "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # Python does not count the vowel signs of these scripts as letters.
_WORD = re.compile(f"[a-z]{{2,8}}_[0-9a-f]{{32}}|[{_UNSPACED}]|(?:[^\\W_{_UNSPACED}]|[{_INDIC}])+")
_CHUNK = re.compile(r'[^\s,;"()<>\[\]{}\u3001\u3002]+')
_VOWEL_POINTS = re.compile("[\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f]")  # Optional in Hebrew and Arabic.
_IDENTIFYING = re.compile("[0-9@]")


def list_terms(values: Any, *, is_ranked: bool = False, limit: int = MAX_TERMS) -> list[str]:
    """Return the terms of every string and number in a JSON value. `is_ranked` adds phrases and whole values."""
    found: dict[str, None] = {}
    for text in _list_texts(values):
        chunks = _split(text)
        found |= dict.fromkeys([*_list_required(chunks), *_list_identifiers(chunks)])
        if is_ranked:
            words = _list_words(chunks)
            found |= dict.fromkeys(_list_pairs(words[:MAX_PHRASE_WORDS]))
            found |= dict.fromkeys([_name_value(words)] if 0 < len(words) <= MAX_VALUE_WORDS else [])
    terms = list(found)
    return terms if len(terms) <= limit else sorted(terms, key=lambda one: not _IDENTIFYING.search(one))[:limit]


def list_identifying_terms(values: Any) -> list[str]:
    """Return the terms of only those parts of a JSON value that have a digit or an `@`."""
    chunks = (chunk for text in filter(_IDENTIFYING.search, _list_texts(values)) for chunk in _CHUNK.findall(text))
    return list_terms(" ".join(filter(_IDENTIFYING.search, chunks)))


def list_identifying_values(values: Any) -> list[str]:
    """Return the first few short strings and numbers of a JSON value that have a digit or an `@`."""
    return list(islice(filter(_IDENTIFYING.search, list_short_values(values)), 10))


def list_short_values(values: Any) -> list[str]:
    """Return the strings and numbers of a JSON value that are no longer than a name, a title or a sentence."""
    return [text for text in _list_texts(values) if len(text) <= MAX_SHORT_VALUE]


def list_ranks(query: str) -> list[list[str]]:
    """Return the terms that an item needs for each rank: the whole value, the query as written, and its words."""
    chunks, room = [], MAX_VALUE_WORDS
    for text, words in _split(query):
        chunks += [(text, words[:room])] if room > 0 else []
        room -= len(words)
    if not (words := _list_words(chunks)):
        return []
    required = list(dict.fromkeys(_list_required(chunks)))
    as_written = list(dict.fromkeys([*_list_identifiers(chunks), *_list_pairs(words)]))
    return [[_name_value(words)], *([as_written] if as_written else []), required]


def compute_digest(tenant_id: str, kind: str, term: str) -> int:
    """Return 64 bits that stand for a term, so that every row of the index is small, however long the term."""
    digest = hashlib.blake2b(f"{tenant_id} {kind} {term}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


Chunk = tuple[str, list[str]]  # Text with no space in it, and its words.


def _split(text: str) -> list[Chunk]:
    chunks = _CHUNK.findall(_VOWEL_POINTS.sub("", fold(text)))
    return [(chunk, words) for chunk in chunks if (words := _WORD.findall(chunk))]


def _list_words(chunks: list[Chunk]) -> list[str]:
    return [word for _, words in chunks for word in words]


def _list_pairs(words: list[str]) -> Iterable[str]:
    return map(" ".join, pairwise(words))


def _list_required(chunks: list[Chunk]) -> Iterator[str]:
    for _, words in chunks:
        yield from words
        yield from _list_pairs(words)


def _list_identifiers(chunks: list[Chunk]) -> Iterator[str]:
    for text, words in chunks:
        if len(words) > 1:
            yield "~" + " ".join(words)
        elif text.startswith("#"):
            yield "#" + words[0]


def _name_value(words: list[str]) -> str:
    return "=" + " ".join(words)


def _list_texts(values: Any) -> Iterator[str]:
    """Yield a JSON value's strings and numbers, the outermost first, until about twice `MAX_CHARACTERS` are read."""
    waiting, room, half = [values], 2 * MAX_CHARACTERS, MAX_CHARACTERS // 2
    for value in islice(waiting, 2 * MAX_TERMS):
        if isinstance(value, dict):  # A key is usually a field's name, but may be an order number.
            waiting += [*value.values(), *filter(_IDENTIFYING.search, value)]
        elif isinstance(value, list):
            waiting += value
        elif value is not None and not isinstance(value, bool):
            text = str(value)
            if room > 0 or len(text) < 100:
                yield text if len(text) <= MAX_CHARACTERS else f"{text[:half]} {text[-half:]}"
            room -= min(len(text), MAX_CHARACTERS)
