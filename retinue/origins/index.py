"""Finds the sources in which a value appears, in a time that does not grow with the number of sources."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from retinue.origins import addresses
from retinue.origins.field_names import Holds

MAX_FIELD_CHARACTERS = 2000  # A longer field is free text.
MAX_SOURCES_OF_A_GROUP = 3  # For one key. The same value in a thousand results of one tool tells nothing more.
MAX_TEXTS_FOUND = 5
_MAX_PATTERN_CHARACTERS = 300
_BYTES_PER_ENTRY = 150

WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,12})?")


class Grouped(Protocol):
    @property
    def group(self) -> Hashable: ...


_Source = TypeVar("_Source", bound=Grouped)


def normalize(value: Any) -> str:
    """Return a value as a person would compare it: ignoring case, spacing, the `#` of `#17` and the `.0` of `17.0`."""
    text = str(value) if str(value).isascii() else addresses.UNSPACED_SCRIPTS.sub(r" \g<0> ", value)
    text = " ".join(text.lower().split()).removeprefix("#")
    is_padded = text[-1:] == "0" and "." in text and _NUMBER.fullmatch(text)
    return text.rstrip("0").removesuffix(".") if is_padded else text


def list_spellings(value: Any) -> list[str]:
    """Return the ways in which a text may write the value. The number 4000 may also be `4,000` or `4000.00`."""
    if not _NUMBER.fullmatch(text := normalize(value)):
        return [text]
    number = Decimal(text)
    formats = (",", ".2f", ",.2f") if len(text.partition(".")[2]) <= 2 else (",",)
    return list(dict.fromkeys([text, *(format(number, one) for one in formats)]))


def make_quantity_key(normalized: str) -> str:
    return f"quantity:{normalized}"


class ValueIndex(Generic[_Source]):
    """Whole fields and addresses are stored under keys. Any other value in a text is found through its rarest word."""

    def __init__(self, max_texts_searched: int | None = None) -> None:
        self.size = 0  # An estimate, in bytes.
        self._max_texts_searched = max_texts_searched
        self._by_key: defaultdict[str, list[_Source]] = defaultdict(list)
        self._by_word: defaultdict[str, list[tuple[str, _Source]]] = defaultdict(list)

    def add_field(self, value: Any, source: _Source, holds: Holds = Holds.ANYTHING) -> None:
        if len(text := str(value).strip()) <= MAX_FIELD_CHARACTERS:
            # An order of 7 teapots does not vouch for the payee with the id 7.
            is_quantity = holds == Holds.NO_ADDRESS and _NUMBER.fullmatch(text)
            key = make_quantity_key(normalize(text)) if is_quantity else f"value:{normalize(text)}"
            self.add_keys([key, *addresses.list_keys_of_field(text, holds)], source)

    def add_text(self, text: str, source: _Source) -> None:
        self.add_keys(set(addresses.list_keys_in_text(text)), source)
        entry, known = (normalize(f". {text}"), source), len(self._by_word)
        for word in (words := set(WORD.findall(entry[0]))):
            self._by_word[word].append(entry)
        self.size += len(text) + 8 * len(words) + _BYTES_PER_ENTRY * (len(self._by_word) - known + 1)

    def add_keys(self, keys: Iterable[str], source: _Source) -> None:
        for key in keys:
            found = self._by_key[key]
            if not found or (found[-1] is not source and _count_group(found, source) < MAX_SOURCES_OF_A_GROUP):
                self.size += 8 if found else len(key) + _BYTES_PER_ENTRY
                found.append(source)

    def find(self, keys: Sequence[str], spellings: Sequence[str]) -> Iterator[_Source]:
        """Yield the sources that have one of these keys, or one of these spellings as a whole value."""
        for key in (*keys, *(f"value:{one}" for one in spellings[:1])):
            yield from self._by_key.get(key, ())
        for wanted in spellings:
            candidates = min((self._by_word.get(word, []) for word in WORD.findall(wanted)), key=len, default=[])
            if (most := self._max_texts_searched) and len(candidates) > most:
                candidates = candidates[: most // 2] + candidates[-most // 2 :]
            yield from islice((source for text, source in candidates if _contains_whole(text, wanted)), MAX_TEXTS_FOUND)


def _count_group(found: Sequence[Grouped], source: Grouped) -> int:
    group = source.group
    return sum(one.group == group for one in found)


def _contains_whole(text: str, wanted: str) -> bool:
    """`17` is not a whole value in `A-17`, `17.50` or `17,000`."""
    if wanted not in text or len(wanted) > _MAX_PATTERN_CHARACTERS:
        return wanted in text
    # The looks behind follow the value, so that the search can skip ahead to it.
    value = re.escape(wanted)
    alone = rf"(?<!\w{value})(?<!\w[-.@]{value})(?<!\d,{value})(?![-.@]?\w|(?<=\d),\d{{3}})"
    return bool(re.search(value + alone, text))
