"""Makes one attempt at a delivery. It is prepared in a tenant scope, then sent with no database connection held."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.mail import EmailMessage

from retinue.audit import services as audit
from retinue.audit.api import EventSerializer
from retinue.core import encryption, jsontext, signing
from retinue.notices import operator_notices, wording
from retinue.notices.models import Delivery, DeliveryStatus, Format, Webhook
from retinue.notices.posting import Outcome, post
from retinue.notices.slack import sending as slack
from retinue.notices.slack.client import SlackClient, read_secrets
from retinue.notices.slack.messages import build_text_message
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.runs.models import Run


def prepare(delivery: Delivery) -> Callable[[], Outcome]:
    event: Any = audit.query_events().get(pk=delivery.event_id)
    webhook, tenant = delivery.webhook, current_tenant()
    if tenant.deleted_at:
        return _skip("The tenant was deleted.")
    if webhook is None:
        return _prepare_email(event, tenant)
    if (secret := encryption.decrypt(webhook.ciphertext, owner_id=webhook.id)) is None:
        return partial(Outcome, DeliveryStatus.FAILED, "The secret cannot be decrypted. Create the webhook again.")
    if webhook.format == Format.SLACK:
        return _prepare_chat(
            event, webhook, lambda message: post(secret, jsontext.encode(message), {}, tenant.networks)
        )
    if webhook.format == Format.SLACK_APP and (secrets := read_secrets(webhook)):
        return _prepare_slack_app(event, webhook, SlackClient(webhook.url, secrets, tenant.networks))
    return _prepare_event(event, webhook, tenant)


def _prepare_event(event: Any, webhook: Webhook, tenant: Tenant) -> Callable[[], Outcome]:
    shown, now = EventSerializer(event).data, str(int(time.time()))
    run = Run.objects.filter(pk=event.run_id).values("metadata", "thread").first() if event.run_id else None
    about = {"tenant": tenant.id, "timestamp": shown["created_at"], **(run or {"metadata": {}, "thread": None})}
    body, secrets = jsontext.encode({**shown, **about}), signing.list_secrets(webhook.ciphertext, owner_id=webhook.id)
    signature = signing.sign_webhook(secrets, event.id, now, body)
    headers = {"webhook-id": event.id, "webhook-timestamp": now, "webhook-signature": signature}
    return partial(post, webhook.url, body, headers, tenant.networks)


def _prepare_slack_app(event: Any, webhook: Webhook, client: SlackClient) -> Callable[[], Outcome]:
    update = slack.prepare(event, webhook, client) if event.type in slack.APPROVAL_EVENTS else None
    if event.type not in {*wording.NOTICE_EVENTS, *operator_notices.EVENTS} or event.type in wording.APPROVAL_NEEDED:
        return update or _skip("No message in this channel needs to change.")
    notify = _prepare_chat(
        event, webhook, lambda message: client.call("chat.postMessage", channel=webhook.channel, **message)[0]
    )

    def update_and_notify() -> Outcome:
        # An unknown outcome changes its approval's message, and needs a notice too, because Slack announces no change.
        if update and (outcome := update()).status == DeliveryStatus.FAILED:
            return outcome
        return notify()

    return update_and_notify


def _prepare_chat(event: Any, webhook: Webhook, send: Callable[[dict[str, Any]], Outcome]) -> Callable[[], Outcome]:
    if event.type in operator_notices.EVENTS:
        (subject, body), groups = operator_notices.write(event, current_tenant()), [operator_notices.GROUP]
    elif notice := wording.build_notice(event):
        subject, body, groups = notice.subject, notice.body, notice.groups
    else:
        return _skip("There is no inbox item to send a notice about.")
    if webhook.groups and set(webhook.groups).isdisjoint(groups):
        return _skip("The notice is for another group.")
    return partial(send, build_text_message(f"{subject}\n\n{body}"))


def _prepare_email(event: Any, tenant: Tenant) -> Callable[[], Outcome]:
    if event.type in operator_notices.EVENTS:  # `email_notices` is about the inbox, and does not silence these.
        if not (admins := operator_notices.list_recipients(event)):
            return _skip("No admin has an email address.")
        return partial(_send_email, *operator_notices.write(event, tenant), admins)
    if not tenant.email_notices:
        return _skip("The tenant's `email_notices` is off.")
    if (notice := wording.build_notice(event)) is None:
        return _skip("There is no inbox item to send a notice about.")
    if not (addresses := wording.list_recipients(notice, tenant)):
        return _skip(f"Nobody in {', '.join(notice.groups)} can act on it and has an email address.")
    return partial(_send_email, notice.subject, notice.body, addresses)


def _skip(reason: str) -> Callable[[], Outcome]:
    return partial(Outcome, DeliveryStatus.SKIPPED, reason)


def _send_email(subject: str, body: str, addresses: list[str]) -> Outcome:
    try:
        EmailMessage(subject, body, to=addresses, headers={"Auto-Submitted": "auto-generated"}).send()
    except (OSError, ValueError) as error:  # Report only the type, because the mail server is the operator's.
        return Outcome(DeliveryStatus.FAILED, f"The mail server did not accept the email ({type(error).__name__}).")
    return Outcome(DeliveryStatus.SUCCEEDED)
