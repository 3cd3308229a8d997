"""The operator's console session: a signed cookie that ends after four hours, or when the operator's key changes."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import HttpRequest

COOKIE = "retinue_operator"
LIFETIME = timedelta(hours=4)


def make_cookie() -> str:
    return signing.dumps("operator", salt=_get_salt())


def is_live(request: HttpRequest) -> bool:
    try:
        return bool(signing.loads(request.COOKIES.get(COOKIE, ""), salt=_get_salt(), max_age=LIFETIME))
    except signing.BadSignature:
        return False


def _get_salt() -> str:
    return f"{COOKIE}:{settings.RETINUE_OPERATOR_KEY}"
