"""Lists the sweeper's jobs, each with the query that says whether the job has work."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from retinue.agents.models import Cap, Rollout
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.approvals.queue import escalate_overdue, expire_overdue
from retinue.approvals.reassigning import reassign_missed
from retinue.audit import recent_commits
from retinue.audit.models import Unindexed, Unsealed
from retinue.audit.sealer import seal_everything
from retinue.batches.advancing import advance_batches
from retinue.batches.services import erase_items_past_retention
from retinue.calls import mcp_upkeep
from retinue.core.api.idempotency import delete_expired_records
from retinue.core.models import LIVE
from retinue.engine import connection_waits, pausing
from retinue.engine.deadlines import give_up_on_overdue_calls
from retinue.engine.queueing import enqueue_waiting_ancestors, notify_workers
from retinue.engine.sweeping import LeaseGrace, declare_leases_lost, notify_about_due_runs
from retinue.evals.models import EvalRun
from retinue.evals.rollouts import roll_back_worse_candidates
from retinue.evals.running import advance_eval_runs
from retinue.gateway.sessions import cancel_revoked_sessions
from retinue.hosting import advancing as template_rollouts
from retinue.loop import missing_access
from retinue.loop.messages import expire_questions
from retinue.notices.dispatcher import DeliveryDispatcher
from retinue.notices.models import Delivery
from retinue.notices.outbox import delete_old_deliveries
from retinue.platform.models import Tenant
from retinue.platform.signin.throttle import delete_expired_counts
from retinue.records.retention import erase_past_retention
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.run_api.schedules import fire_due_schedules
from retinue.runs.cap_recounts import finish_recounts
from retinue.runs.models import IN_QUEUE, OPEN_SESSION, Batch, Run, RunStatus, Schedule, ToolCall
from retinue.search.indexing import index_everything
from retinue.triggers.events import delete_old_events
from retinue.workspace import indexing
from retinue.workspace.models import Content, Passage


@dataclass(frozen=True, eq=False)
class Job:
    run: Callable[[], None]
    interval_seconds: float
    # The job is skipped while this query is empty. The query must find at least the rows that the job acts on.
    rows: QuerySet[Any] | None = None


def list_jobs(grace: LeaseGrace, stop: threading.Event) -> list[Job]:
    runs, pending, now = Run.objects, Approval.objects.filter(status=ApprovalStatus.PENDING), Now()
    jobs = [
        Job(lambda: declare_leases_lost(grace), 0.1, runs.filter(is_leased=True, due_at__lte=now)),
        Job(notify_about_due_runs, 0.1, runs.filter(IN_QUEUE, due_at__lte=now)),
        Job(notify_workers, 3),  # This lets `/readyz` tell whether workers are listening.
        Job(pausing.enqueue_unpaused_runs, 1, runs.filter(status=RunStatus.PAUSED)),
        Job(missing_access.resume_granted, 1, runs.filter(loop__missing_access__isnull=False)),
        Job(expire_questions, 1, runs.filter(loop__question_expires_at__lte=now)),
        Job(enqueue_waiting_ancestors, 1, runs.filter(wakes_ancestors=True)),
        Job(give_up_on_overdue_calls, 0.5, ToolCall.objects.filter(deadline_at__lte=now)),
        Job(connection_waits.end_due_waits, 0.5, connection_waits.find_due()),
        Job(mcp_upkeep.start_due_threads, 0.5, mcp_upkeep.find_due()),
        Job(cancel_revoked_sessions, 1, runs.filter(OPEN_SESSION)),
        Job(expire_overdue, 1, pending.filter(expires_at__lte=now)),
        Job(escalate_overdue, 1, pending.filter(escalates_at__lte=now)),
        Job(finish_recounts, 2, Cap.objects.filter(LIVE, recount_from__isnull=False)),
        Job(reassign_missed, 60),
        Job(seal_everything, 0.4, Unsealed.objects.all()),
        Job(index_everything, 1, Unindexed.objects.all()),
        Job(DeliveryDispatcher(stop).start_due_threads, 0.4, Delivery.objects.filter(due_at__lte=now)),
        Job(advance_eval_runs, 0.1, EvalRun.objects.filter(ended_at=None)),
        Job(advance_batches, 0.1, Batch.objects.filter(check_at__lte=now)),
        Job(roll_back_worse_candidates, 2, Rollout.objects.filter(ended_at=None)),
        Job(lambda: template_rollouts.advance_rollouts(stop), 1, template_rollouts.find_unfinished()),
        Job(fire_due_schedules, 1, Schedule.objects.filter(LIVE, next_at__lte=now)),
        Job(indexing.check_contents, 1, Content.objects.filter(check_at__lte=now)),
        Job(remove_deleted_tenants, 3, Tenant.objects.filter(deleted_at__isnull=False)),
        Job(erase_past_retention, 60),
        Job(erase_items_past_retention, 600),
        Job(delete_old_events, 600),
        Job(delete_old_deliveries, 600),
        Job(delete_expired_records, 600),
        Job(delete_expired_counts, 600),
        Job(recent_commits.remember_newest, 5),
    ]
    if settings.RETINUE_EMBEDDING_MODEL:
        jobs.append(Job(indexing.embed_passages, 1, Passage.objects.filter(embedded_by=None)))
        jobs.append(Job(indexing.forget_other_embeddings, 600))
    return jobs
