"""The outbox: adds deliveries in the transaction that seals their events, sends them, and schedules retries."""

import random
from collections.abc import Sequence
from datetime import timedelta
from fnmatch import fnmatchcase
from http import HTTPStatus

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from retinue.approvals.models import Approval
from retinue.audit.models import Event
from retinue.core.models import LIVE
from retinue.core.scope import database_now, system_scope, tenant_scope
from retinue.notices import operator_notices, senders, webhooks, wording
from retinue.notices.models import Delivery, DeliveryStatus, Format, Webhook
from retinue.notices.posting import TIMEOUT_SECONDS, Outcome
from retinue.notices.slack.sending import APPROVAL_EVENTS
from retinue.platform.tenants import find_held_tenants
from retinue.runs.models import Run

# Seconds before each retry: ten attempts in about a day.
BACKOFF = (2, 15, 60, 300, 1800, 3600, 3 * 3600, 8 * 3600, 12 * 3600)
MAX_RETRY_AFTER_SECONDS = 3600
ATTEMPT_LOST_AFTER = timedelta(seconds=4 * TIMEOUT_SECONDS)
ATTEMPTS_SHOWN = 20
LOG_KEPT_FOR = timedelta(days=30)

# A tenant id, and a webhook id or None for email. Deliveries to one destination are sent one at a time.
Destination = tuple[str, str | None]


def add_deliveries(events: Sequence[Event]) -> None:
    enabled = list(Webhook.objects.filter(LIVE, enabled=True))
    destinations: list[Webhook | None] = [*enabled, None] if settings.RETINUE_SENDS_EMAIL else [*enabled]
    if not destinations:
        return
    trials = Run.objects.filter(pk__in={event.run_id for event in events}, eval_run_id__isnull=False)
    trial_ids = set(trials.values_list("id", flat=True))
    has_slack_app = any(webhook.format == Format.SLACK_APP for webhook in enabled)
    runs_with_approvals = _find_runs_with_approvals(events) if has_slack_app else set()
    Delivery.objects.bulk_create(
        Delivery(webhook=webhook, event=event, due_at=database_now())
        for event in events
        for webhook in destinations
        if event.run_id not in trial_ids and _is_wanted(webhook, event, runs_with_approvals)
    )


def find_due_deliveries() -> QuerySet[Delivery]:
    late = Delivery.objects.filter(due_at__lte=database_now()).exclude(webhook__enabled=False)
    late = late.exclude(webhook__throttled_until__gt=database_now())
    return late.exclude(tenant_id__in=find_held_tenants().values("id"))


def list_due_destinations() -> list[Destination]:
    with system_scope():
        with_work = Webhook.objects.filter(LIVE, Exists(find_due_deliveries().filter(webhook=OuterRef("pk"))))
        mail = find_due_deliveries().filter(webhook=None).values_list("tenant_id", "webhook_id").distinct()
        return [*with_work.values_list("tenant_id", "id"), *mail]


def send_next(tenant_id: str, webhook_id: str | None) -> bool:
    """Attempt the destination's next due delivery. Return False if none is due."""
    with tenant_scope(tenant_id):
        if (delivery := _take_next(webhook_id)) is None:
            return False
        send = senders.prepare(delivery)
    outcome = send()
    with tenant_scope(tenant_id):
        _conclude(delivery, outcome)
    return True


def delete_old_deliveries() -> None:
    with system_scope():
        Delivery.objects.filter(due_at=None, created_at__lt=database_now() - LOG_KEPT_FOR).delete()


def _find_runs_with_approvals(events: Sequence[Event]) -> set[str | None]:
    run_ids = {event.run_id for event in events if event.type in APPROVAL_EVENTS}
    trees = Run.objects.filter(Q(pk__in=run_ids) | Q(root_id__in=run_ids))
    found = Approval.objects.filter(run__in=trees).values_list("run_id", "run__root_id")
    return {run_id for pair in found for run_id in pair}


def _is_wanted(webhook: Webhook | None, event: Event, runs_with_approvals: set[str | None]) -> bool:
    if webhook and event.created_at < webhook.created_at:
        return False
    if webhook and webhook.format == Format.STANDARD:
        return any(fnmatchcase(event.type, pattern) for pattern in webhook.events)
    if webhook and webhook.format == Format.SLACK_APP and event.type in APPROVAL_EVENTS - wording.NOTICE_EVENTS.keys():
        return event.run_id in runs_with_approvals
    return event.type in wording.NOTICE_EVENTS or event.type in operator_notices.EVENTS


def _take_next(webhook_id: str | None) -> Delivery | None:
    queue = find_due_deliveries().filter(webhook_id=webhook_id).order_by("due_at", "id")
    if delivery := queue.select_for_update(of=["self"], skip_locked=True).first():
        delivery.update(tries=delivery.tries + 1, due_at=database_now() + ATTEMPT_LOST_AFTER)
    return delivery


def _conclude(taken: Delivery, outcome: Outcome) -> None:
    is_gone = False
    # The webhook's lock comes before its deliveries' locks.
    if taken.webhook and outcome.http_status == HTTPStatus.GONE:
        is_gone = webhooks.disable_as_gone(taken.webhook)
    elif taken.webhook and (outcome.http_status == HTTPStatus.TOO_MANY_REQUESTS or outcome.retry_after):
        wait = outcome.retry_after or _compute_backoff(taken.tries)
        webhooks.throttle(taken.webhook, min(wait, MAX_RETRY_AFTER_SECONDS))
    if taken.webhook and outcome.status != DeliveryStatus.SKIPPED and outcome.error != taken.webhook.last_error:
        Webhook.objects.filter(pk=taken.webhook_id).update(last_error=outcome.error)
    for delivery in Delivery.objects.select_for_update().filter(pk=taken.pk):
        attempt = {"at": database_now().isoformat(), "http_status": outcome.http_status, "error": outcome.error}
        delivery.attempts = [*delivery.attempts, attempt][-ATTEMPTS_SHOWN:]
        # Only the latest attempt sets the status: the delivery may have been redelivered or counted as lost.
        if delivery.due_at == taken.due_at:
            delivery.status, delivery.due_at = outcome.status, None
            if outcome.status == DeliveryStatus.FAILED and delivery.tries <= len(BACKOFF) and not is_gone:
                seconds = max(_compute_backoff(delivery.tries), min(outcome.retry_after, MAX_RETRY_AFTER_SECONDS))
                delivery.status, delivery.due_at = DeliveryStatus.PENDING, database_now() + timedelta(seconds=seconds)
        delivery.save(update_fields=["attempts", "status", "due_at"])


def _compute_backoff(tries: int) -> float:
    return BACKOFF[min(tries, len(BACKOFF)) - 1] * random.uniform(0.8, 1.2)
