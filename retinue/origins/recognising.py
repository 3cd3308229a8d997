"""Finds the addresses that make up one string among a call's arguments. Whatever a tool might take for one counts."""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from retinue.core import invisible
from retinue.origins import addresses
from retinue.origins.field_names import Holds
from retinue.origins.index import list_spellings, make_quantity_key
from retinue.origins.kinds import DestinationKind

SEPARATOR = re.compile(r"[,;\n]")

_MAY_HAVE_ADDRESS = re.compile(r"[@/:\\]|[^ -~]|\w\.\w|(?:\d\D{0,3}){6}")
_NAMES_RECIPIENTS = (Holds.RECIPIENTS, Holds.PHONE, Holds.ACCOUNT)

_TOKEN = re.compile(r"""[^\s<>(),;"]+""")
_EMAIL_DOMAIN = re.compile(r"@(?!\dx\.(?:png|jpe?g|gif|webp|svg)$)(?:\[|[^\s@.]++(?:\.[^\s@.]++)*?\.[^\W\d_])")
_LABEL = re.compile(r"^(?:mailto|to|cc|bcc):", re.IGNORECASE)
_QUOTED = re.compile(r""""[^"]*+"|\([^()]*+\)""")
# Mail servers ignore comments and spaces within an address, so `ann@example.com(x).test` is not Ann's.
_BROKEN_UP_EMAIL = re.compile(
    r"""@\s*+\(|@[\w.-]++(?:(?<=\.)\s*+[(\w]|\s++\.)|\)\s*+[.@]\s*+[\w(]|(?:\w\.\s++|[")])[\w.+-]++@"""
)

# A browser takes `https:a.example` and `https:\\a.example` for `https://a.example`.
_SCHEME = re.compile(r"(?:[a-z][a-z0-9+.-]{0,20}+:)+//|(?:https?|ftp|wss?):[/\\]*+\S|www\.\S", re.IGNORECASE)
_HOST_AND_PATH = re.compile(rf"[/\\]{{2}}{addresses.HOST}|{addresses.HOST}\.?[/?]")
_BARE_HOST = re.compile(addresses.HOST)
_INNER_URL = re.compile(r"(?<![a-z0-9+-])[a-z][a-z0-9+-]{0,20}+://[^\s/?#&]*+", re.IGNORECASE)
_LOCAL_URL = re.compile(r"file:///[^/\\]|data:", re.IGNORECASE)

_NUMBER_LABEL = re.compile(r"^(?:(?:tel|sms|fax|whatsapp):|iban:?)\s*|\s*(?:x|ext\.?)\s*\d{1,5}$", re.IGNORECASE)
_DIALLED = re.compile(r"[+(]*\s*\d[\d\s()./-]*")
_INTERNATIONAL = re.compile(r"(?<![\w+])\+\d(?:[ ().-]{0,2}\d){6,14}+(?![\w@])")
# Dates, Unix times and IP addresses, which are also given as `to` or `address`.
_NOT_DIALLED = re.compile(
    r"(?:19|20)\d\d([/.-]?)[01]\d\1[0-3]\d|\d\d?([/.-])\d\d?\2(?:19|20)\d\d"
    r"|1\d{9}(?:\d{3}|\.\d+)?|\d{1,3}(?:\.\d{1,3}){3}"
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
        if self.keys:
            return self.keys, []
        spellings = list_spellings(self.value)
        return () if self.destination else (make_quantity_key(spellings[0]),), spellings


def find_addresses(given: str, path: str, holds: Holds) -> list[Value]:
    if holds != Holds.BANK_ACCOUNT and not _MAY_HAVE_ADDRESS.search(given):
        return []
    text = plain = given.strip()
    if not (text.isascii() and text.isprintable()):
        text = re.sub(r"[^\S\n]", " ", text)
        plain = unicodedata.normalize("NFKC", text).replace("\N{IDEOGRAPHIC FULL STOP}", ".")
        plain = invisible.NOT_PLAIN_ASCII.sub(lambda found: "" if invisible.is_invisible(found[0]) else found[0], plain)
    found = _find_in_plain_text(plain, path, holds)
    # The tool may read a disguised address either way, so only the very same characters are a match.
    return found if plain == text else [replace(one, value=given, keys=(), hosts=()) for one in found]


def _find_in_plain_text(text: str, path: str, holds: Holds) -> list[Value]:
    if _is_url(url := text.strip("<>\"' \n"), holds):
        # A mailer would find a recipient in `example.com/ <eve@example.net>`.
        is_only_a_url = holds == Holds.URL or (
            holds != Holds.RECIPIENTS and _SCHEME.match(url) and _TOKEN.fullmatch(url)
        )
        return [_make_url(url, path), *(() if is_only_a_url else _find_emails(text, path, holds))]
    if holds == Holds.PATH:
        return []
    emails = _find_emails(text, path, holds)
    rest = ",".join(one for one in SEPARATOR.split(text) if "@" not in one) if emails else text
    found = emails + _find_numbers(rest, path, holds)
    if holds in _NAMES_RECIPIENTS:  # Here an address counts even among other words.
        found += [_make_url(one, path) for one in _TOKEN.findall(text) if _is_url(one, Holds.FREE_TEXT)]
        among_words = [_make_phone(one, path) for one in _INTERNATIONAL.findall(text)]
        among_words += [_make_account(one, path) for one in addresses.list_ibans(text) if addresses.is_iban(one)]
        known = {one.keys[:1] for one in found}
        found += [one for one in among_words if one.keys[:1] not in known]
    return found


def _is_url(text: str, holds: Holds) -> bool:
    if _LOCAL_URL.match(text):
        return False
    if holds in (Holds.FREE_TEXT, Holds.PATH):
        return bool(_SCHEME.match(text)) and (holds == Holds.PATH or len(text.split(maxsplit=1)) == 1)
    # A browser ignores tabs and line ends in a URL.
    is_broken_up = "".join(text[:100].split()).lower().startswith(("http://", "https://"))
    if is_broken_up or _SCHEME.match(text) or _HOST_AND_PATH.match(text):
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
        is_made_of_addresses = holds in _NAMES_RECIPIENTS or is_named or other_words <= 2 * max(len(found), 1)
        if is_made_of_addresses and _BROKEN_UP_EMAIL.search(re.sub(r'"[^"]*+"(?=\s*<)', "", text)):
            return [Value(path, text, DestinationKind.EMAIL)]
    emails = [_LABEL.sub("", token).strip("'").removesuffix(".") for token in found if is_made_of_addresses]
    return [Value(path, one, DestinationKind.EMAIL, (addresses.make_email_key(one),)) for one in emails]


def _find_numbers(text: str, path: str, holds: Holds) -> list[Value]:
    if holds == Holds.BANK_ACCOUNT:
        return [_make_account(_NUMBER_LABEL.sub("", text) if len(text) < 60 else text, path)] if text else []
    if holds == Holds.FREE_TEXT and len(text) > 50:
        return []
    found = []
    for one in filter(str.strip, SEPARATOR.split(text)):
        number = _NUMBER_LABEL.sub("", one.strip()) if len(one) < 60 else ""
        digits = sum(map(str.isdigit, number)) if _DIALLED.fullmatch(number) else 0
        is_phone = holds == Holds.RECIPIENTS or (digits <= 15 and _PHONE_SPELLING.fullmatch(number))
        if addresses.is_iban(number) or (
            holds == Holds.ACCOUNT and digits >= addresses.MIN_DIGITS and "+" not in number
        ):
            found.append(_make_account(number, path))
        elif digits >= 7 and (holds == Holds.PHONE or (is_phone and not _NOT_DIALLED.fullmatch(number))):
            found.append(_make_phone(number, path))
        elif holds not in _NAMES_RECIPIENTS:
            return []  # A sentence or a row of data may mention a number.
    return found


def _make_url(url: str, path: str) -> Value:
    # A trusted host may redirect to a URL that is given in its query.
    inner = [one[0] for one in _INNER_URL.finditer(unquote(unquote(url))) if one.start()]
    hosts = dict.fromkeys(map(addresses.make_host_key, [url, *inner]))
    return Value(path, url, DestinationKind.URL, (addresses.make_url_key(url),), tuple(hosts))


def _make_phone(number: str, path: str) -> Value:
    return Value(path, number, DestinationKind.PHONE, tuple(addresses.list_number_keys(number, to_store=False)))


def _make_account(text: str, path: str) -> Value:
    keys = []
    if addresses.has_iban_form(text):
        keys = [addresses.make_iban_key(text)]
    elif addresses.DIGITS.fullmatch(text) and len(text) >= addresses.MIN_DIGITS:
        keys = addresses.list_number_keys(text, to_store=True)[:1]
    return Value(path, text, DestinationKind.BANK_ACCOUNT, tuple(keys))
