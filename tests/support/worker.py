from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from retinue.core.scope import database_now, tenant_scope
from retinue.runs.models import Run, ToolCall
from retinue.runs.sweeping import announce_due_runs
from retinue.server.celery import QUEUE
from retinue.server.worker import app


class Worker:
    """Takes one tenant's messages off the real broker and runs their tasks, when the test says so."""

    def __init__(self, tenant_id):
        self.tenant_id = tenant_id

    def drain(self, *, deliver_twice=False):
        while messages := self.take_messages():
            for task, arguments in messages * (2 if deliver_twice else 1):
                app.tasks[task](*arguments)

    def take_messages(self):
        found = []
        with app.connection_for_read() as broker:
            while message := broker.default_channel.basic_get(QUEUE, no_ack=True):
                if (arguments := message.payload[0])[:1] == [self.tenant_id]:
                    found.append((message.headers["task"], arguments))
        return found

    @contextmanager
    def in_background(self):
        with ThreadPoolExecutor() as threads:
            draining = threads.submit(self.drain)
            yield
            draining.result()

    def skip_ahead(self):
        """Let every timer and lease of the tenant run out, and have the sweeper look."""
        with tenant_scope(self.tenant_id):
            ToolCall.objects.exclude(retry_at=None).update(retry_at=database_now())
            Run.objects.exclude(due_at=None).update(due_at=database_now(), announced_at=None)
        announce_due_runs(queue_is_empty=True)

    def drain_through_retries(self):
        self.drain()
        while self._has_timers():
            self.skip_ahead()
            self.drain()

    def _has_timers(self):
        with tenant_scope(self.tenant_id):
            return Run.objects.exclude(due_at=None).exists()
