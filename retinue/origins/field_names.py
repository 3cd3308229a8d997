"""Guesses from its name what a field or an argument holds. For example, `replyTo` holds recipients."""

import re
from enum import Enum, auto
from functools import lru_cache


class Holds(Enum):
    ANYTHING = auto()
    FREE_TEXT = auto()
    RECIPIENTS = auto()
    PHONE = auto()
    URL = auto()
    ACCOUNT = auto()  # A bank account if the value is a number. Otherwise it may be any kind of account.
    BANK_ACCOUNT = auto()
    PATH = auto()
    NO_ADDRESS = auto()  # A name or a quantity. A stranger can often choose these, even to look like an address.


# Each pattern matches the end of a name whose words are joined by single spaces.
_ENDINGS = {
    Holds.FREE_TEXT: (
        "body|text|subject|title|message|comment|content|description|note|summary|snippet|memo|html|markdown|reason"
        "|excerpt|query|q|prompt|question|answer|reply|preview|review|feedback|remark|bio|caption"
    ),
    Holds.BANK_ACCOUNT: "iban|bban|clabe|bsb|sort code|bank account|(account|acct|routing|card|bank) ?(number|num|no)",
    Holds.ACCOUNT: "account|acct|payee|beneficiary",
    Holds.URL: "url|uri|link|href|host|host ?name|domain( name)?|endpoint|webhook|website|site|server|remote",
    Holds.PHONE: "(phone|mobile|cell|tel|telephone|sms|fax|whatsapp|msisdn)( ?(number|num|no))?|to number",
    Holds.RECIPIENTS: (
        "to|cc|bcc|recipient|e?mail|address(es)?|attendee|invitee|guest|participant|destination|header|contact"
    ),
    Holds.PATH: "path|file|file ?(name|path)|folder|directory",
    Holds.NO_ADDRESS: "(?<!user )name|quantity|qty|count|amount|total|price|cent",
}
_PATTERNS = {holds: re.compile(rf"(?:^| )(?:{endings})s?$") for holds, endings in _ENDINGS.items()}
# These say nothing themselves. In `{"body": {"value": …}}`, the value is free text.
_GENERIC = frozenset({"value", "values", "number", "raw", "plain", "rendered", "storage", "data", "parts"})
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]")


def guess_contents(name: str, parent: Holds = Holds.ANYTHING) -> Holds:
    return parent if name.lower() in _GENERIC else _guess(name[-40:])


@lru_cache(maxsize=4096)
def _guess(name: str) -> Holds:
    words = " ".join(_WORD.findall(name)).lower()
    return next((holds for holds, pattern in _PATTERNS.items() if pattern.search(words)), Holds.ANYTHING)
