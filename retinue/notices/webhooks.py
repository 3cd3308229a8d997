"""Creates, changes, disables and deletes webhooks, and repeats deliveries."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Greatest

from retinue.audit import services as audit
from retinue.core import encryption, signing
from retinue.core.actors import SYSTEM, Actor
from retinue.core.addresses import get_origin, parse_url
from retinue.core.errors import Conflict, Invalid
from retinue.core.models import LIVE
from retinue.core.scope import database_now
from retinue.notices.models import Delivery, DeliveryStatus, Format, Webhook
from retinue.notices.slack.client import DEFAULT_URL, Secrets, read_secrets
from retinue.platform.tenants import check_reachable

MAX_WEBHOOKS = 20

_SLACK_SECRETS = ("bot_token", "signing_secret")


def create_webhook(*, actor: Actor, url: str | None = None, **fields: Any) -> tuple[Webhook, str | None]:
    """Create a webhook, and return it with its signing secret. A chat webhook has no signing secret."""
    if Webhook.objects.filter(LIVE).count() >= MAX_WEBHOOKS:
        raise Conflict("too_many", f"A tenant can have {MAX_WEBHOOKS} webhooks. Delete one first.")
    slack_secrets = {name: fields.pop(name) for name in _SLACK_SECRETS if name in fields}
    webhook, secret = Webhook(created_at=database_now(), **fields), None
    if not (url or webhook.format == Format.SLACK_APP):
        raise Invalid("url", "This field is required.", code="required")
    webhook.url = _accept_url(webhook, url or DEFAULT_URL)
    _accept_slack_secrets(webhook, slack_secrets, None)
    if webhook.format == Format.STANDARD:
        secret, webhook.ciphertext = signing.add_secret("", owner_id=webhook.id)
    _check(webhook)
    return audit.create("webhook", webhook, actor=actor), secret


def update_webhook(webhook: Webhook, *, actor: Actor, **changes: Any) -> None:
    webhook.lock()
    if changes.get("enabled"):
        changes["disabled_reason"] = None
    slack_secrets = {name: changes.pop(name) for name in _SLACK_SECRETS if name in changes}
    if (
        webhook.format == Format.SLACK_APP
        and changes.get("url", webhook.url) != webhook.url
        and "bot_token" not in slack_secrets
    ):
        # Otherwise an admin who never saw the token could have it sent to a server of their own.
        raise Invalid("bot_token", "To change the URL, give the bot token again.", code="required")
    if slack_secrets:
        _accept_slack_secrets(
            webhook, slack_secrets, read_secrets(webhook) if webhook.format == Format.SLACK_APP else None
        )
        webhook.save(update_fields=["ciphertext"])
        audit.record("webhook.replaced", {"webhook": webhook.id}, actor=actor)
    if "url" in changes:
        webhook.update(throttled_until=None)  # The earlier receiver asked for that wait.
        changes["url"] = _accept_url(webhook, changes["url"])
        if webhook.format == Format.SLACK:
            webhook.save(update_fields=["ciphertext"])
            audit.record("webhook.replaced", {"webhook": webhook.id}, actor=actor)
    audit.save_changes("webhook", webhook, changes, actor=actor)
    _check(webhook)


def rotate_secret(webhook: Webhook, *, actor: Actor, overlap_seconds: int) -> dict[str, Any]:
    webhook.lock()
    if webhook.format != Format.STANDARD:
        raise Conflict("no_secret", "Slack makes this webhook's secrets. Get new ones there, and edit the webhook.")
    return audit.rotate_signing_secret("webhook", webhook, actor=actor, overlap_seconds=overlap_seconds)


def delete_webhook(webhook: Webhook, *, actor: Actor) -> None:
    audit.archive("webhook", webhook, actor=actor, ciphertext="")
    Delivery.objects.filter(webhook=webhook, due_at__isnull=False).update(status=DeliveryStatus.SKIPPED, due_at=None)


def disable_as_gone(sent_to: Webhook) -> bool:
    """Disable a webhook whose receiver answered 410. Return False if the webhook was deleted or has a new URL."""
    if webhook := _find_unchanged(sent_to).select_for_update(no_key=True).first():
        reason = "The receiver answered HTTP 410 (Gone). Check the URL, then enable the webhook again."
        audit.save_changes("webhook", webhook, {"enabled": False, "disabled_reason": reason}, actor=SYSTEM)
    return webhook is not None


def throttle(sent_to: Webhook, seconds: float) -> None:
    """Send this webhook's receiver nothing for `seconds`."""
    until = database_now() + timedelta(seconds=seconds)
    _find_unchanged(sent_to).update(throttled_until=Greatest("throttled_until", until))


def _find_unchanged(webhook: Webhook) -> QuerySet[Webhook]:
    return Webhook.objects.filter(LIVE, pk=webhook.pk, url=webhook.url, ciphertext=webhook.ciphertext)


def redeliver(delivery: Delivery, *, actor: Actor) -> None:
    """Make a delivery due now, with a full set of retries."""
    if delivery.webhook and delivery.webhook.archived_at:
        raise Conflict("archived", "The webhook of this delivery was deleted.")
    Delivery.objects.filter(pk=delivery.pk).update(status=DeliveryStatus.PENDING, due_at=database_now(), tries=0)
    about = {"delivery": delivery.id, "webhook": delivery.webhook_id, "event": delivery.event_id}
    audit.record("delivery.repeated", about, actor=actor)


def _accept_url(webhook: Webhook, url: str) -> str:
    """Check a URL, and return the part that may be shown. A chat URL is secret, so it goes into `ciphertext`."""
    check_reachable(url, field="url")
    if webhook.format != Format.SLACK:
        return url
    webhook.ciphertext = encryption.encrypt(url, owner_id=webhook.id)
    return get_origin(parse_url(url))


def _accept_slack_secrets(webhook: Webhook, given: dict[str, str], stored: Secrets | None) -> None:
    if webhook.format != Format.SLACK_APP:
        if given:
            raise Invalid(next(iter(given)), "Only a webhook with the format `slack_app` has this.")
        return
    values = (asdict(stored) if stored else {}) | given
    if missing := [name for name in _SLACK_SECRETS if name not in values]:
        raise Invalid(missing[0], "Copy this from your app's settings in Slack.", code="required")
    webhook.ciphertext = Secrets(**values).encrypt(webhook)


def _check(webhook: Webhook) -> None:
    if webhook.format == Format.SLACK_APP and not webhook.channel:
        raise Invalid("channel", "Give the channel in which the app posts.", code="required")
    if webhook.format != Format.SLACK_APP and webhook.channel:
        raise Invalid("channel", "Only a webhook with the format `slack_app` has this.")
    if webhook.format != Format.STANDARD:
        if webhook.events:
            raise Invalid("events", "A Slack webhook gets inbox notices, not events. Filter them with `groups`.")
    elif not webhook.events:
        raise Invalid("events", "Name the events to send, such as `run.completed` or `approval.*`.", code="required")
    elif webhook.groups:
        raise Invalid("groups", "Only a Slack webhook can have `groups`.")
