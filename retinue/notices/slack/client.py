"""Calls Slack's Web API. The SDK's own client is not used, because it would go around the address guard."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from retinue.core import encryption, jsontext
from retinue.core.addresses import Networks
from retinue.notices import posting
from retinue.notices.models import DeliveryStatus, Webhook
from retinue.notices.posting import Outcome

DEFAULT_URL = "https://slack.com/api"

_MAX_ANSWER_BYTES = 1_000_000  # Slack's answer repeats the whole message.
_ADVICE = {
    "not_in_channel": " Invite the app to the channel.",
    "channel_not_found": " Check the channel, and invite the app to it.",
    "invalid_auth": " Check the bot token.",
    "missing_scope": " Give the app the scope chat:write.",
}


@dataclass(frozen=True)
class Secrets:
    bot_token: str = field(repr=False)
    signing_secret: str = field(repr=False)

    def encrypt(self, webhook: Webhook) -> str:
        return encryption.encrypt(f"{self.bot_token} {self.signing_secret}", owner_id=webhook.id)


def read_secrets(webhook: Webhook) -> Secrets | None:
    """Return a Slack app's secrets, or None if they cannot be decrypted."""
    stored = encryption.decrypt(webhook.ciphertext, owner_id=webhook.id)
    return Secrets(*stored.split()) if stored else None


@dataclass(frozen=True)
class SlackClient:
    url: str
    secrets: Secrets
    networks: Networks

    def call(self, method: str, **arguments: Any) -> tuple[Outcome, dict[str, Any]]:
        """Return the outcome and Slack's answer. Slack reports most errors with the status 200 and `ok: false`."""
        headers = {
            "Authorization": f"Bearer {self.secrets.bot_token}",
            "Content-Type": "application/json; charset=utf-8",
        }
        url, body = f"{self.url.rstrip('/')}/{method}", jsontext.encode(arguments)
        outcome = posting.post(url, body, headers, self.networks, _MAX_ANSWER_BYTES)
        answer: Any = None
        with suppress(ValueError):
            answer = jsontext.loads(outcome.body)
        answer = answer if isinstance(answer, dict) else {}
        if outcome.status != DeliveryStatus.SUCCEEDED or answer.get("ok") is True:
            return outcome, answer
        error = "The answer was not from Slack's API."
        if re.fullmatch("[a-z_]{1,50}", code := str(answer.get("error"))):
            error = f"Slack refused the message: {code}.{_ADVICE.get(code, '')}"
        return replace(outcome, status=DeliveryStatus.FAILED, error=error), answer
