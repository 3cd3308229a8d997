"""Keeps a webhook's form to the fields that its format takes. parts.css hides the others while the format is chosen."""

from typing import Any

_APP_FIELDS = ("channel", "bot_token", "signing_secret")
_UNUSED = {"standard": ("groups", *_APP_FIELDS), "slack": ("events", *_APP_FIELDS), "slack_app": ("events",)}


def list_unused_fields(operation: str, webhook: Any) -> tuple[str, ...]:
    is_form = operation in ("webhooks.create", "webhooks.update")
    return _UNUSED[webhook.get("format", "standard")] if is_form and webhook is not None else ()
