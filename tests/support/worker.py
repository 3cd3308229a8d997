from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from retinue.core.broker import WORK_QUEUE
from retinue.core.scope import database_now, tenant_scope
from retinue.engine import runner, tenant_queues
from retinue.engine.sweeping import LeaseGrace, declare_leases_lost, notify_about_due_runs
from retinue.runs.models import Run, ToolCall
from retinue.server.celery import app


class NoGrace(LeaseGrace):
    def is_over(self, now):
        return True


def take_next(tenant_id):
    """Other tests' tenants are left alone."""
    own = sorted(
        (lane for lane in tenant_queues.list_ready_queues() if lane.tenant_id == tenant_id),
        key=lambda lane: lane.priority,
    )
    return next(filter(None, map(tenant_queues.lease_first_run, own)), None)


class Worker:
    """When the test says so, takes the messages off the real broker, and drives one tenant's runs if there were any."""

    def __init__(self, tenant_id):
        self.tenant_id = tenant_id

    def drain(self):
        while self.take_messages():
            while lease := self.take_next():
                runner.drive(lease)

    def take_next(self):
        return take_next(self.tenant_id)

    def take_messages(self):
        with app.pool.acquire(block=True) as broker:
            return len(list(iter(lambda: broker.default_channel.basic_get(WORK_QUEUE, no_ack=True), None)))

    @contextmanager
    def in_background(self):
        with ThreadPoolExecutor() as threads:
            draining = threads.submit(self.drain)
            yield
            draining.result()

    def let_timers_run_out(self):
        with tenant_scope(self.tenant_id):
            ToolCall.objects.exclude(retry_at=None).update(retry_at=database_now())
            Run.objects.exclude(due_at=None).update(due_at=database_now())

    def skip_ahead(self):
        """Let every timer and lease of the tenant run out, and have the sweeper look."""
        self.let_timers_run_out()
        self.sweep()

    def sweep(self):
        declare_leases_lost(NoGrace())
        notify_about_due_runs()

    def drain_through_retries(self):
        self.drain()
        while self._has_timers():
            self.skip_ahead()
            self.drain()

    def _has_timers(self):
        with tenant_scope(self.tenant_id):
            return Run.objects.exclude(due_at=None).exists()
