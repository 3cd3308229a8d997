"""Makes one attempt at a delivery. It is prepared in a tenant scope, then sent with no database connection held."""

import html
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx2
from django.core.mail import EmailMessage

from retinue.audit import services as audit
from retinue.audit.api import EventSerializer
from retinue.core import encryption, jsontext, outbound, signing
from retinue.core.addresses import Networks
from retinue.notices import wording
from retinue.notices.models import Delivery, DeliveryStatus, Format, Webhook
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.runs.models import Run

TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class Outcome:
    status: DeliveryStatus
    error: str | None = None  # Never the receiver's text, which may echo content that must stay erasable.
    http_status: int | None = None
    retry_after: float = 0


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
        return _prepare_chat(event, webhook, secret, tenant)
    return _prepare_event(event, webhook, tenant)


def _prepare_event(event: Any, webhook: Webhook, tenant: Tenant) -> Callable[[], Outcome]:
    shown, now = EventSerializer(event).data, str(int(time.time()))
    run = Run.objects.filter(pk=event.run_id).values("metadata", "thread").first() if event.run_id else None
    about = {"tenant": tenant.id, "timestamp": shown["created_at"], **(run or {"metadata": {}, "thread": None})}
    body, secrets = jsontext.encode({**shown, **about}), signing.list_secrets(webhook.ciphertext, owner_id=webhook.id)
    signature = signing.sign_webhook(secrets, event.id, now, body)
    headers = {"webhook-id": event.id, "webhook-timestamp": now, "webhook-signature": signature}
    return partial(_post, webhook.url, body, headers, tenant.networks)


def _prepare_chat(event: Any, webhook: Webhook, url: str, tenant: Tenant) -> Callable[[], Outcome]:
    if (notice := wording.build_notice(event)) is None:
        return _skip("There is no inbox item to send a notice about.")
    if webhook.groups and set(webhook.groups).isdisjoint(notice.groups):
        return _skip("The notice is for another group.")
    # With these three characters escaped, nobody's text can mention a channel or disguise a link.
    text = html.escape(f"{notice.subject}\n\n{notice.body}", quote=False)
    body = jsontext.encode({"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False})
    return partial(_post, url, body, {}, tenant.networks)


def _prepare_email(event: Any, tenant: Tenant) -> Callable[[], Outcome]:
    if not tenant.email_notices:
        return _skip("The tenant's `email_notices` is off.")
    if (notice := wording.build_notice(event)) is None:
        return _skip("There is no inbox item to send a notice about.")
    if not (addresses := wording.list_recipients(notice, tenant)):
        return _skip(f"Nobody in {', '.join(notice.groups)} can act on it and has an email address.")
    message = EmailMessage(notice.subject, notice.body, to=addresses, headers={"Auto-Submitted": "auto-generated"})
    return partial(_send_email, message)


def _skip(reason: str) -> Callable[[], Outcome]:
    return partial(Outcome, DeliveryStatus.SKIPPED, reason)


def _send_email(message: EmailMessage) -> Outcome:
    try:
        message.send()
    except (OSError, ValueError) as error:  # Report only the type, because the mail server is the operator's.
        return Outcome(DeliveryStatus.FAILED, f"The mail server did not accept the email ({type(error).__name__}).")
    return Outcome(DeliveryStatus.SUCCEEDED)


def _post(url: str, body: bytes, headers: dict[str, str], networks: Networks) -> Outcome:
    headers = {"Content-Type": "application/json", "User-Agent": outbound.USER_AGENT, **headers}
    try:
        with (
            outbound.client(networks, seconds=TIMEOUT_SECONDS, max_bytes=65_536) as client,
            client.stream("POST", url, headers=headers, content=body) as response,
            suppress(httpx2.HTTPError),  # Only the status matters. The body is read to keep the connection.
        ):
            response.read()
    except outbound.AddressRefused as error:
        return Outcome(DeliveryStatus.FAILED, str(error))
    except httpx2.HTTPError as error:
        return Outcome(DeliveryStatus.FAILED, f"There was no answer ({type(error).__name__}).")
    if response.is_success:
        return Outcome(DeliveryStatus.SUCCEEDED, http_status=response.status_code)
    problem = f"The receiver answered HTTP {response.status_code}."
    return Outcome(DeliveryStatus.FAILED, problem, response.status_code, outbound.get_retry_after(response))
