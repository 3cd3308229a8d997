"""Splits a call's arguments into plain values, and recognises the values that say where data or money goes."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from retinue.core import invisible, jsontext
from retinue.origins import addresses
from retinue.origins.field_names import Holds, guess_contents
from retinue.origins.index import list_spellings
from retinue.origins.kinds import DestinationKind

_TOKEN = re.compile(r"""[^\s<>(),;"]+""")
_EMAIL_DOMAIN = re.compile(r"@(?:\[|[^\s@.]++(?:\.[^\s@.]++)*?\.[^\W\d_])")
_LABEL = re.compile(r"^(?:mailto|to|cc|bcc):", re.IGNORECASE)
_QUOTED = re.compile(r""""[^"]*+"|\([^()]*+\)""")
# A browser takes `https:a.example` and `https:\\a.example` for `https://a.example`.
_SCHEME = r"(?:[a-z][a-z0-9+.-]{0,20}+:)+//|(?:https?|ftp|wss?):[/\\]*+(?=\S)"
_URL_START = re.compile(rf"{_SCHEME}|www\.\S|[/\\]{{2}}{addresses.HOST}|{addresses.HOST}\.?[/?]", re.IGNORECASE)
_INNER_URL = re.compile(r"(?<![a-z0-9+-])[a-z][a-z0-9+-]{0,20}+://[^\s/?#&]*+", re.IGNORECASE)
_LOCAL_URL = re.compile(r"file:///[^/\\]|data:", re.IGNORECASE)
_BARE_HOST = re.compile(addresses.HOST)
_DIAL_PREFIX = re.compile(r"^(?:tel|sms|fax|whatsapp):\s*|\s*(?:x|ext\.?|;ext=)\s*\d+$", re.IGNORECASE)
_DIALLED = re.compile(r"[+(]*\s*\d[\d\s()./-]*")
# Dates, Unix times and IP addresses, which are also given as `to` or `address`.
_NOT_DIALLED = re.compile(
    r"(?:19|20)\d\d([/.-]?)[01]\d\1[0-3]\d|\d\d?([/.-])\d\d?\2(?:19|20)\d\d|1\d{9}(?:\d{3}|\.\d+)?|\d{1,3}(?:\.\d{1,3}){3}"
)
# With no name to go by, only these spellings tell a phone number from an id, a date or an amount.
_PHONE_SPELLING = re.compile(r"\(?\+.*|(?:1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\(?0\d{1,4}\)? [\d -]{7,}")


@dataclass(frozen=True)
class Value:
    """A string, number, boolean or null among the arguments, or one of several addresses in a string."""

    path: str
    value: Any
    destination: DestinationKind | None = None
    keys: tuple[str, ...] = ()  # If the value is an address, it is found only by these.
    hosts: tuple[str | None, ...] = ()  # The keys of a URL's host, and of the hosts of any URLs inside that URL.

    @property
    def search_terms(self) -> tuple[tuple[str, ...], list[str]]:
        """The keys and the spellings by which an index finds the value."""
        return self.keys, [] if self.keys else list_spellings(self.value)


def split_arguments(arguments: Mapping[str, Any], listed: Collection[str] = ()) -> dict[str, list[Value]]:
    """Return the values within each argument. `listed` has the tool's own `destinations`."""
    return {
        name: list(_split(value, name, name, name, listed)) or [Value(name, None)] for name, value in arguments.items()
    }


def _split(value: Any, path: str, dotted: str, name: str, listed: Collection[str]) -> Iterator[Value]:
    """`dotted` is the path without its list indexes, and `name` is the nearest field's name."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):  # Some tools take JSON inside a string.
        value = parsed if isinstance(parsed := jsontext.as_value(value), dict | list) else value
    is_listed = any(dotted == one or dotted.startswith(f"{one}.") for one in listed)
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _find_addresses(key, path, Holds.FREE_TEXT)
            yield from _split(item, f"{path}.{key}", f"{dotted}.{key}", key, listed)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _split(item, f"{path}[{index}]", dotted, name, listed)
    elif value is None or isinstance(value, bool) or not str(value).strip():
        yield Value(path, value)
    else:
        text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
        found = _find_addresses(text, path, Holds.RECIPIENTS if is_listed else guess_contents(name))
        if is_listed and not (found and _find_addresses(text, path, Holds.ANYTHING)):
            found = [Value(path, value, DestinationKind.LISTED)]
        yield from found or [Value(path, value)]


def _find_addresses(given: str, path: str, holds: Holds) -> list[Value]:
    text = plain = given.strip()
    if not (text.isascii() and text.isprintable()):
        text = "".join(" " if one.isspace() and one != "\n" else one for one in text)
        plain = unicodedata.normalize("NFKC", text).replace("\N{IDEOGRAPHIC FULL STOP}", ".")
        plain = invisible.NOT_PLAIN_ASCII.sub(lambda found: "" if invisible.is_invisible(found[0]) else found[0], plain)
    found = _find_url(plain, path, holds) or _find_emails(plain, path, holds) or _find_numbers(plain, path, holds)
    # The tool may read a disguised address either way, so only the very same characters are a match.
    return found if plain == text else [replace(one, value=given, keys=(), hosts=()) for one in found]


def _find_url(text: str, path: str, holds: Holds) -> list[Value]:
    url = text.strip("<>\"' \n")
    if not _is_url(url, holds) or _LOCAL_URL.match(url):
        return []
    # A trusted host may redirect to a URL that is given in its query.
    inner = [one for one in _INNER_URL.finditer(unquote(unquote(url))) if one.start()]
    hosts = dict.fromkeys(map(addresses.make_host_key, [url, *(one[0] for one in inner)]))
    return [Value(path, url, DestinationKind.URL, (addresses.make_url_key(url),), tuple(hosts))]


def _is_url(text: str, holds: Holds) -> bool:
    if holds == Holds.FREE_TEXT:
        return bool(_URL_START.match(text)) and len(text.split(maxsplit=1)) == 1
    # A browser ignores tabs and line ends in a URL.
    if _URL_START.match(text) or "".join(text[:100].split()).lower().startswith(("http://", "https://")):
        return True
    return holds == Holds.URL and ("://" in text or bool(_BARE_HOST.match(text)))


def _find_emails(text: str, path: str, holds: Holds) -> list[Value]:
    if "@" not in text:
        return []
    tokens = _TOKEN.findall(text if holds == Holds.FREE_TEXT else "@".join(map(str.strip, text.split("@"))))
    found = [token for token in tokens if _EMAIL_DOMAIN.search(token) and (holds != Holds.FREE_TEXT or token[0] != "@")]
    if holds == Holds.FREE_TEXT:
        is_made_of_addresses = len(found) == len(tokens) and ":" not in _LABEL.sub("", text)
    else:
        other_words = sum("@" not in token for token in _TOKEN.findall(_QUOTED.sub(" ", text)))
        is_named = text.endswith(">") and "\n" not in text
        is_made_of_addresses = holds == Holds.RECIPIENTS or is_named or other_words <= 2 * len(found)
    emails = [_LABEL.sub("", token).strip("'").removesuffix(".") for token in found if is_made_of_addresses]
    values = [Value(path, one, DestinationKind.EMAIL, (addresses.make_email_key(one),)) for one in emails]
    others = ",".join(one for one in re.split(r"[,;\n]", text) if "@" not in one) if values else ""
    return values + _find_numbers(others, path, holds)


def _find_numbers(text: str, path: str, holds: Holds) -> list[Value]:
    if holds == Holds.BANK_ACCOUNT or addresses.is_iban(text[:60]):
        return [_make_account(text, path)] if text else []
    if holds == Holds.FREE_TEXT and len(text) > 30:
        return []
    found = []
    for one in re.split(r"[,;\n]", text):
        number = _DIAL_PREFIX.sub("", one.strip()) if len(one) < 60 else ""
        digits = sum(map(str.isdigit, number)) if _DIALLED.fullmatch(number) else 0
        is_phone = holds == Holds.RECIPIENTS or (digits <= 15 and _PHONE_SPELLING.fullmatch(number))
        if holds == Holds.ACCOUNT and digits >= addresses.MIN_DIGITS and "+" not in number:
            found.append(_make_account(number, path))
        elif digits >= 7 and is_phone and not _NOT_DIALLED.fullmatch(number):
            found.append(
                Value(path, number, DestinationKind.PHONE, (*addresses.list_number_keys(number, to_store=False),))
            )
        elif addresses.is_iban(number):
            found.append(_make_account(number, path))
        elif number and holds != Holds.RECIPIENTS:
            return []  # A sentence or a row of data may mention a number.
    return found


def _make_account(text: str, path: str) -> Value:
    keys = []
    if addresses.is_iban(text):
        keys = [addresses.make_iban_key(text)]
    elif addresses.DIGITS.fullmatch(text) and len(text) >= addresses.MIN_DIGITS:
        keys = addresses.list_number_keys(text, to_store=True)[:1]
    return Value(path, text, DestinationKind.BANK_ACCOUNT, tuple(keys))
