"""Reduces email addresses, URLs, phone numbers and bank accounts to keys, and finds them in what an agent was given.

Two spellings of one address share a key, and part of an address has a different key. These functions read sources, so
they accept only what is plainly an address. `recognising.py` reads arguments, and accepts whatever might be one.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin

from babel.core import get_global

from retinue.origins.field_names import Holds

# These scripts put no spaces between words, so an address can follow a word directly.
UNSPACED_SCRIPTS = re.compile("[\u0e00-\u0eff\u2e80-\ud7af\uff00-\uffef]")
MIN_DIGITS = 6  # Of a phone number or an account number.
DIGITS = re.compile(r"(?:\+ ?|\(\+?)?[0-9](?:(?:[ ./-]|\)[ -]?| ?\()?[0-9])*+")
HOST = r"(?:(?:[^\W_][\w-]*+\.)+[^\W\d_][\w-]++|[0-9]{1,3}(?:\.[0-9]{1,3}){3})(?::[0-9]{1,5})?+"

_LOCAL_CHARACTER = r"""[^\s<>()\[\],;:"\\@`“”«»]"""
_EMAIL = re.compile(rf"(?<!{_LOCAL_CHARACTER})(?<!@){_LOCAL_CHARACTER}++@[\w-]++(?:\.[\w-]++)++(?!@)")
_EMAIL_PREFIX = re.compile(r"^.*[=|?&]|^['*\u2018]+")
_NAMED_EMAIL = re.compile(rf"""(?:"[^"]{{0,60}}" ?|(?:[\w.'-]{{1,30}},? ){{0,4}})<({_EMAIL.pattern})>""")
_URL_END = r"""[^\s<>"`“”]*+"""
_URL = re.compile(
    rf"(?<![\w+-])[a-z][a-z0-9+-]{{0,20}}+://{_URL_END}|(?<![\w@./-]){HOST}(?![\w@])(?:[/?]{_URL_END})?", re.IGNORECASE
)
_URL_PARTS = re.compile(r"(?:([a-z][a-z0-9+.-]*):(?=//))?(?://)?([^/?#]*)(.*)", re.IGNORECASE | re.DOTALL)
_LINK = re.compile(r"""(?:\bhref=["']?|\]\()([^\s<>"')]{1,2000}+)""", re.IGNORECASE)
_PLAIN_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::[0-9]+)?")
# These are also top-level domains, which anyone can register.
_FILE_NAME = re.compile(r"[^/]*\.(?:md|mov|py|sh|zip)", re.IGNORECASE)
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}", re.ASCII | re.IGNORECASE)
_IBAN_COUNTRIES = frozenset(get_global("territory_currencies"))
_IBAN_GROUPS = re.compile(r"(?<![\w-])[A-Za-z]{2}[0-9]{2}[A-Za-z0-9]{0,30}+(?:[ -][A-Za-z0-9]{1,30}+){0,9}")
_DIGITS_IN_TEXT = re.compile(rf"(?<![\w+])(?<!\w[-.])({DIGITS.pattern})([\w@]?)")


def make_email_key(address: str) -> str:
    return f"email:{address.lower()}"


def make_url_key(url: str) -> str:
    """Return a key in which only `http` or `https`, the host's spelling and an empty path do not count."""
    scheme, host, rest = _split_url(url)
    return f"url:{'' if scheme in ('http', 'https') else scheme}//{host}{rest if rest[:1] == '/' else '/' + rest}"


def make_host_key(url: str) -> str | None:
    """Return None if parsers could disagree on the host, as they do for `https://a.example\\@b.example`."""
    host = _split_url(url)[1]
    return f"host:{host}" if _PLAIN_HOST.fullmatch(host) else None


def make_iban_key(iban: str) -> str:
    return f"iban:{_compact(iban).upper()}"


def list_number_keys(number: str, *, to_store: bool) -> list[str]:
    """Return the keys under which to store or find a number. `+44 20 7946 0958` and `020 7946 0958` find each other.

    Two numbers with different country codes never find each other.
    """
    digits = re.sub(r"[^0-9+]", "", number.replace("(0)", "") if "+" in number else number)
    if not digits.startswith("+"):
        return [f"number:{digits}"] if to_store else [f"number:{digits}", f"also dialled as:{digits}"]
    digits = digits[1:]
    national = [digits[1:]] if digits.startswith("1") else [f"0{digits[code:]}" for code in (2, 3)]
    others = [digits, f"00{digits}", *(one for one in national if len(one) > 8)]
    return [f"number:+{digits}", *(f"{'also dialled as' if to_store else 'number'}:{one}" for one in others)]


def has_iban_form(account: str) -> bool:
    return bool(_IBAN.fullmatch(_compact(account)))


def is_iban(account: str) -> bool:
    """Say whether a value is an IBAN and not some other id. A mistyped IBAN counts if it is in capitals."""
    if not has_iban_form(account) or account[:2].upper() not in _IBAN_COUNTRIES:
        return False
    return (account.isupper() and "-" not in account) or _has_checksum(_compact(account))


def list_ibans(text: str) -> list[str]:
    return [iban for found in _IBAN_GROUPS.findall(text) for iban in _find_iban(found)]


def list_keys_of_field(value: str, holds: Holds) -> Iterator[str]:
    """Yield the keys of the addresses that make up a field's whole value, such as `Ann <ann@example.com>`."""
    if holds in (Holds.NO_ADDRESS, Holds.PATH) and "://" not in value:
        return
    if "@" in value:
        listed = re.split(r"\s*[,;]\s*", _NAMED_EMAIL.sub(r"\1", value.removeprefix("mailto:")))
        if all(map(_EMAIL.fullmatch, listed)):
            yield from map(make_email_key, listed)
    if "." in value or "://" in value:
        is_bare_name = "/" not in value and not value.startswith("www.")
        if _URL.fullmatch(value) and (holds == Holds.URL or not is_bare_name):
            yield from filter(None, (make_url_key(value), make_host_key(value)))
    if len(value) >= MIN_DIGITS:
        if DIGITS.fullmatch(number := value.removeprefix("tel:")):
            yield from list_number_keys(number, to_store=True)
        elif value[2:4].isdigit() and has_iban_form(value):
            yield make_iban_key(value)


def list_keys_in_text(text: str) -> Iterator[str]:
    text = text if text.isascii() else re.sub(r"[^\S\n]", " ", UNSPACED_SCRIPTS.sub(" ", text))
    for address in _EMAIL.findall(text) if "@" in text else ():
        yield from map(make_email_key, {address, _EMAIL_PREFIX.sub("", address)})
    for found in _URL.findall(_EMAIL.sub(_keep_url, text) if "@" in text else text):
        for url in () if _FILE_NAME.fullmatch(found) else _list_readings(found):
            yield from filter(None, (make_url_key(url), make_host_key(url)))
    yield from map(make_iban_key, list_ibans(text))
    for found, joined in _DIGITS_IN_TEXT.findall(text):
        if MIN_DIGITS <= len(found) <= 200 and not joined:
            # A space may be within one number or between two, such as a sort code and an account number.
            pieces = found.split()
            apart = [one for one in pieces if len(one) >= 10 or min(map(len, pieces)) >= MIN_DIGITS]
            yield from (key for number in {found, *apart} for key in list_number_keys(number, to_store=True))


def list_link_keys(page: str, page_url: str) -> Iterator[str]:
    """Yield the keys of a page's links in HTML or Markdown, which may be relative to the page's own URL."""
    for link in set(_LINK.findall(page)):
        with suppress(ValueError):
            yield make_url_key(urljoin(page_url, link.replace("&amp;", "&")))


def _keep_url(found: re.Match[str]) -> str:
    """Blank an email address, whose `ann.lee` is no host. A URL such as `//example.com/?to=a@example.com` stays."""
    return found[0] if "/" in found[0] else " "


def _split_url(url: str) -> tuple[str, str, str]:
    parts = _URL_PARTS.fullmatch(url)
    assert parts
    scheme = (parts[1] or "https").lower()
    host = parts[2].lower().removesuffix({"http": ":80", "https": ":443"}.get(scheme, ""))
    return scheme, host.removeprefix("www.").removesuffix("."), parts[3]


def _list_readings(found: str) -> set[str]:
    """Return the URLs that a reader might take from a text, since punctuation may or may not belong to one."""
    cuts = {found, *(found.partition(mark)[0] for mark in ")]'|")}
    cuts |= {one.rstrip(".,;:!?*") for one in cuts} | {found[: found.rfind(")")] if ")" in found else found}
    return cuts | {one.replace("&amp;", "&") for one in cuts}


def _compact(account: str) -> str:
    return re.sub(r"[ .-]", "", account)


def _find_iban(found: str) -> list[str]:
    """Return the IBAN with which some groups of characters begin. Words may follow the IBAN."""
    groups = re.split("[ -]", found)
    starts = ["".join(groups[:count]).upper() for count in range(len(groups), 0, -1)]
    if valid := [one for one in starts if _IBAN.fullmatch(one) and _has_checksum(one)]:
        return valid[:1]
    words = (count for count, group in enumerate(groups) if count > 1 and group.isalpha())
    return _IBAN.findall("".join(groups[: next(words, None)]).upper())[:1]


def _has_checksum(iban: str) -> bool:
    return int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97 == 1
