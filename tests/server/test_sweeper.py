"""Which rows count as work for the sweeper. The end-to-end tests run the sweeper itself."""

import json
import threading

from retinue.approvals.models import Approval
from retinue.approvals.queue import expire_overdue
from retinue.core.scope import database_now, tenant_scope
from retinue.core.telemetry.logs import JsonFormatter
from retinue.engine.sweeping import LeaseGrace, notify_about_due_runs
from retinue.search import indexing
from retinue.server.jobs import Job, list_jobs
from retinue.server.sweeper import Sweeper
from tests.support.fakes import refund


def jobs_that_need_rows():
    return [job for job in list_jobs(LeaseGrace(), threading.Event()) if job.rows is not None]


def work_in(company):
    company.seal()
    with tenant_scope(company.id):
        indexing.catch_up()
        return {job.run for job in jobs_that_need_rows() if job.rows.exists()}


def test_a_run_that_waits_for_approval_is_no_work_until_it_expires(acme, support, model, worker):
    model.will(refund())
    acme.start()
    assert work_in(acme) == {notify_about_due_runs}
    worker.drain()
    assert work_in(acme) == set()
    with tenant_scope(acme.id):
        Approval.objects.update(expires_at=database_now())
    assert work_in(acme) == {expire_overdue}


def test_a_sweep_that_fails_says_for_which_tenant_and_run(acme, support, model, worker, monkeypatch, caplog):
    model.will(refund())
    run = acme.start()
    worker.drain()
    expire_overdue()  # Those of earlier tests.
    with tenant_scope(acme.id):
        Approval.objects.update(expires_at=database_now())
    monkeypatch.setattr("retinue.approvals.queue.close", lambda *_, **__: 1 / 0)
    Sweeper()._run_job(Job(expire_overdue, 0))
    line = json.loads(JsonFormatter().format(caplog.records[-1]))
    assert (line["message"], line["tenant_id"], line["run_id"]) == ("A sweep failed", acme.id, run.id)
