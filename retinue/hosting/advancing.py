"""The sweeper's job for rollouts. It upgrades one tenant at a time, each in one transaction with its progress."""

import logging
import threading
import time
from datetime import timedelta
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from psycopg.errors import LockNotAvailable

from retinue.audit import services as audit
from retinue.core import bulk, locks
from retinue.core.actors import OPERATOR
from retinue.core.errors import Throttled
from retinue.core.ids import make_first_id
from retinue.core.outages import is_outage
from retinue.core.scope import allowing_slow_work, database_now, system_scope, tenant_scope
from retinue.hosting import rollouts, upgrading
from retinue.hosting.errors import CannotApply
from retinue.hosting.models import (
    PENDING,
    Following,
    FollowingStatus,
    TemplateRollout,
    TemplateUpgrade,
    TemplateVersion,
    UpgradeStatus,
)
from retinue.runs.models import Run

logger = logging.getLogger(__name__)

REST_FACTOR = 4  # While there are runs, the job rests for this many times as long as it has worked.
QUIET_AFTER = timedelta(seconds=2)


def find_unfinished() -> QuerySet[TemplateRollout]:
    """A rollout that has ended may still have tenants that were suspended or held."""
    has_pending = Exists(TemplateUpgrade.objects.filter(PENDING, rollout_id=OuterRef("pk")))
    return TemplateRollout.objects.filter(Q(ended_at=None) | has_pending)


def advance_rollouts(stop: threading.Event) -> None:
    busy_tenants: set[str] = set()
    rollout_id = None
    while not stop.is_set():
        began = time.monotonic()
        with allowing_slow_work(), system_scope():
            if not locks.try_lock_name("template rollouts"):  # One sweeper at a time keeps each tenant's order.
                return
            due = rollouts.find_due().exclude(tenant_id__in=busy_tenants).order_by("queued_at", "id")
            if upgrade := due.select_for_update().first():
                try:
                    with locks.lock_timeout():
                        _advance(upgrade)
                # A run or a request goes first, and a slow statement holds up no other tenant. The next sweep retries.
                except (locks.LockTimeout, Throttled, OperationalError) as error:
                    logger.info("The upgrade of %s is put off: %s", upgrade.tenant_id, type(error).__name__)
                    busy_tenants.add(upgrade.tenant_id)
            must_rest = _has_live_work()
        if upgrade is None or rollout_id not in (None, upgrade.rollout_id):
            _end_rollouts()
        if upgrade is None:
            return
        rollout_id = upgrade.rollout_id
        stop.wait(REST_FACTOR * (time.monotonic() - began) if must_rest else 0)


def _end_rollouts() -> None:
    with system_scope():
        unended = list(TemplateRollout.objects.filter(ended_at=None).select_related("template").order_by("id"))
    for rollout in unended:
        with system_scope():
            rollouts.end_if_done(rollout)


def _has_live_work() -> bool:
    recent = Run.objects.filter(pk__gte=make_first_id("run", database_now() - QUIET_AFTER))
    return recent.exists() or Run.objects.filter(is_leased=True).exists()


def _advance(upgrade: TemplateUpgrade) -> None:
    rollout = TemplateRollout.objects.get(pk=upgrade.rollout_id)
    number = (rollout.taken_back_at and upgrade.from_version) or rollout.version
    version = TemplateVersion.objects.defer("manifest").get(template=rollout.template_id, version=number)
    with tenant_scope(upgrade.tenant_id):
        following = Following.objects.select_for_update().filter(template_id=rollout.template_id).first()
        if following is None or following.status != FollowingStatus.FOLLOWING:
            outcome = _describe(UpgradeStatus.SKIPPED, "not_following", "The tenant no longer follows the template.")
        else:
            outcome = _find_reason_to_leave(following, rollout) or _move(following, rollout, version)
        upgrade.update(**outcome, ended_at=database_now())


def _find_reason_to_leave(following: Following, rollout: TemplateRollout) -> dict[str, Any] | None:
    number = following.version or 0
    if rollout.taken_back_at and number > rollout.version:
        detail = f"The tenant is on version {number}. Take that version back first, and then retry."
        return _describe(UpgradeStatus.FAILED, "later_version", detail)
    if (number < rollout.version) == bool(rollout.taken_back_at):
        return _describe(UpgradeStatus.SKIPPED, "nothing_to_do", f"The tenant is already on version {number}.")
    return None


def _move(following: Following, rollout: TemplateRollout, version: TemplateVersion) -> dict[str, Any]:
    earlier = following.version
    try:
        with transaction.atomic(), bulk.large_change(bulk.Urgency.BULK):
            done = upgrading.upgrade(following, version, rollout=rollout.id)
    except CannotApply as error:
        failure = error
    except Exception as error:
        if is_outage(error) or isinstance(error, Throttled) or isinstance(error.__cause__, LockNotAvailable):
            raise
        logger.exception("A template could not be applied")
        failure = CannotApply("internal_error", "Retinue failed while applying the version. See the sweeper's log.")
    else:
        outcome = _describe(UpgradeStatus.TAKEN_BACK if rollout.taken_back_at else UpgradeStatus.UPGRADED)
        if done.drafted:
            detail = f"The new behaviour of {', '.join(done.drafted)} is a draft, which the tenant has to promote."
            outcome |= {"code": "drafted", "detail": detail}
        return outcome if rollout.taken_back_at else outcome | {"from_version": earlier}
    about = {"from_version": earlier, "version": version.version, "rollout": rollout.id, "reason": failure.reason}
    audit.record("template.failed", upgrading.describe(following) | about, actor=OPERATOR)
    return _describe(UpgradeStatus.FAILED, failure.code, failure.detail) | {"reason": failure.reason}


def _describe(status: UpgradeStatus, code: str | None = None, detail: str | None = None) -> dict[str, Any]:
    return {"status": status, "code": code, "detail": detail, "reason": detail}
