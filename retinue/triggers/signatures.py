"""Checks that a request came from the holder of a trigger's secret, in the way that each kind of sender signs."""

import hmac
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from retinue.core import signing
from retinue.platform.tokens import parse_bearer

TOLERANCE_SECONDS = 300


class BadSignature(Exception):
    pass


@dataclass(frozen=True)
class Received:
    headers: Mapping[str, str]  # Names are matched without regard to case.
    body: bytes

    def find_header(self, *names: str) -> str | None:
        return next(filter(None, map(self.headers.get, names)), None)

    def require_header(self, *names: str) -> str:
        if not (value := self.find_header(*names)):
            raise BadSignature(f"The header {names[0]} is missing.")
        return value


Verify = Mapping[str, Any]


@dataclass(frozen=True)
class Kind:
    check: Callable[[Received, str, Verify], None]  # Takes the secret. Raises BadSignature.
    # Where the sender puts an event's id. An id must be signed, or a replay could change it.
    id_headers: tuple[str, ...] = ()
    id_field: str | None = None
    type_headers: tuple[str, ...] = ()  # These are not signed, so only senders with no type in the body have them.


def _check_standard(received: Received, secret: str, _: Verify) -> None:
    message_id, timestamp, given = (
        received.require_header(f"webhook-{name}", f"svix-{name}") for name in ("id", "timestamp", "signature")
    )
    try:
        expected = signing.sign_webhook([secret], message_id, timestamp, received.body)
    except ValueError:
        raise BadSignature("The trigger's credential is not a Standard Webhooks secret, such as whsec_….") from None
    _compare(expected, given.split())
    _check_age(timestamp)


def _check_github(received: Received, secret: str, _: Verify) -> None:
    _compare(f"sha256={_sign(secret, '', received)}", [received.require_header("X-Hub-Signature-256")])


def _check_stripe(received: Received, secret: str, _: Verify) -> None:
    parts = [part.strip().partition("=") for part in received.require_header("Stripe-Signature").split(",")]
    timestamp = next((value for name, _, value in parts if name == "t"), "")
    _compare(_sign(secret, f"{timestamp}.", received), (value for name, _, value in parts if name == "v1"))
    _check_age(timestamp)


def _check_slack(received: Received, secret: str, _: Verify) -> None:
    timestamp = received.require_header("X-Slack-Request-Timestamp")
    _compare(f"v0={_sign(secret, f'v0:{timestamp}:', received)}", [received.require_header("X-Slack-Signature")])
    _check_age(timestamp)


def _check_token(received: Received, secret: str, verify: Verify) -> None:
    given = received.require_header(verify.get("header") or "Authorization")
    _compare(secret, [given, parse_bearer(given)])


def _sign(secret: str, prefix: str, received: Received) -> str:
    return hmac.digest(secret.encode(), prefix.encode() + received.body, "sha256").hex()


def _compare(expected: str, given: Iterable[str]) -> None:
    if not any(hmac.compare_digest(expected.encode(), one.encode()) for one in given):
        raise BadSignature("The signature or token does not match. Give the sender the trigger's secret.")


def _check_age(timestamp: str) -> None:
    if not (timestamp.isdecimal() and len(timestamp) < 12 and abs(time.time() - int(timestamp)) <= TOLERANCE_SECONDS):
        raise BadSignature(f"The signature's time is more than {TOLERANCE_SECONDS} seconds from now.")


KINDS = {
    "standard": Kind(_check_standard, id_headers=("webhook-id", "svix-id")),
    # X-GitHub-Delivery is not signed, and Gitea changes it on a redelivery. So the body identifies the event.
    "github": Kind(_check_github, type_headers=("X-GitHub-Event",)),
    "stripe": Kind(_check_stripe, id_field="id"),
    "slack": Kind(_check_slack, id_field="event_id"),
    "token": Kind(_check_token, id_headers=("Idempotency-Key", "webhook-id"), type_headers=("X-Gitlab-Event",)),
}
