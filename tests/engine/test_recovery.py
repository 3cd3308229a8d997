"""Lost messages, lost workers and slow calls."""

import threading
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from django.db import OperationalError, connection

from retinue.core.scope import in_scope, tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.engine import queueing, runner
from retinue.engine.call_steps import SendCalls
from retinue.engine.sweeping import LeaseGrace
from retinue.loop import model_call
from retinue.runs import store
from retinue.runs.models import Run
from tests.support.cast import ALLOWED_WRITE, READ, REVIEWED_WRITE
from tests.support.waiting import eventually


@pytest.fixture
def start_calling(acme, model, service):
    def start(kind=ALLOWED_WRITE):
        acme.agent(acme.tool(service.url, kind=kind))
        model.will(calls("act"))
        return acme.start()

    return start


def test_a_run_is_accepted_while_the_broker_is_down_and_is_not_lost(start_calling, worker, monkeypatch):
    def refuse(*args, **options):
        raise ConnectionError

    worker.take_messages()
    with monkeypatch.context() as patch:
        patch.setattr(queueing.current_app, "send_task", refuse)
        run = start_calling()
    assert not worker.take_messages()
    worker.sweep()
    worker.drain()
    assert run["status"] == "completed"


@pytest.mark.parametrize(("kind", "status", "sent"), [(ALLOWED_WRITE, "outcome_unknown", 1), (READ, "succeeded", 2)])
def test_a_call_whose_worker_died_is_sent_again_only_if_that_is_safe(
    start_calling, die_in, service, worker, kind, status, sent
):
    run = start_calling(kind)
    die_in(SendCalls, "record")
    assert run.call_statuses() == ["executing"]
    worker.drain_through_retries()
    assert (run.call_statuses(), len(service.received)) == ([status], sent)


def test_a_write_whose_worker_died_is_unknown_even_in_a_cancelled_run(acme, start_calling, die_in, worker):
    run = start_calling()
    die_in(SendCalls, "record")
    acme.integrator.post(f"{run.path}/cancel")
    worker.drain_through_retries()
    assert (run["status"], run.call_statuses()) == ("cancelled", ["outcome_unknown"])


def test_a_run_that_keeps_killing_workers_stops(acme, start_calling, die_in, worker):
    run = start_calling()
    for _ in range(3):
        die_in(model_call.AskModel, "perform")
        worker.skip_ahead()
    worker.drain()
    assert run.state() == ("needs_human", "worker_lost")
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"


def test_a_slow_call_on_a_live_worker_is_never_taken_over(acme, start_calling, service, worker, settings):
    settings.RETINUE_LEASE_SECONDS = 3
    release = service.hold()
    run = start_calling()
    with worker.in_background():
        eventually(lambda: service.received)
        for _ in range(20):
            time.sleep(0.2)
            worker.sweep()
            assert worker.take_next() is None
        release.set()
    assert (run["status"], len(service.received), run.events("run.recovered")) == ("completed", 1, [])


@pytest.mark.parametrize("person_said", [None, True, False])
def test_a_frozen_worker_can_only_add_its_result(
    acme, start_calling, model, service, worker, frozen_heartbeat, person_said
):
    release = service.hold()
    run = start_calling()
    with worker.in_background():
        eventually(lambda: service.received)
        worker.skip_ahead()
        worker.drain()
        assert run.state() == ("needs_human", "outcome_unknown")
        if person_said is not None:
            acme.reviewer.post(f"/tool-calls/{run.calls()[0]['id']}/resolve", happened=person_said)
            worker.drain()
        release.set()
    assert (run["status"], len(service.received), len(model.requests)) == ("completed", 1, 2)
    assert run.call_statuses() == ["failed" if person_said is False else "succeeded"]
    assert ("tool_call.conflicted" in run.event_types()) == (person_said is False)
    assert len(acme.auditor.list("/tool-calls", conflicted=True)) == (person_said is False)


def test_a_lease_is_renewed_while_the_pool_has_no_connection_to_spare(acme, start_calling, service, worker):
    def lease_end():
        return Run.objects.get().due_at

    release = service.hold()
    start_calling()
    with worker.in_background():
        eventually(lambda: service.received)
        with tenant_scope(acme.id), ExitStack() as hoard:
            for _ in range(connection.pool.max_size - 1):
                hoard.enter_context(connection.pool.connection())
            before = lease_end()
            eventually(lambda: lease_end() > before, 20)
        release.set()


def test_a_late_refusal_settles_an_unknown_outcome_too(start_calling, service, worker, frozen_heartbeat):
    service.reply = lambda request: json_response({}, 422)
    release, run = service.hold(), start_calling()
    with worker.in_background():
        eventually(lambda: service.received)
        worker.skip_ahead()
        worker.drain()
        release.set()
    assert (run["status"], run.call_statuses()) == ("completed", ["failed"])


def test_a_conflict_stops_the_repeat_that_a_persons_answer_invited(
    acme, start_calling, model, service, worker, frozen_heartbeat
):
    release, run = service.hold(), start_calling()
    model.will(calls("act"))
    with worker.in_background():
        eventually(lambda: service.received)
        worker.skip_ahead()
        worker.drain()
        acme.reviewer.post(f"/tool-calls/{run.calls()[0]['id']}/resolve", happened=False)
        worker.drain()
        release.set()
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (run.call_statuses(), len(service.received)) == (["failed", "denied"], 1)
    assert run.calls()[0]["conflict"] == {"happened": True, "http_status": 200, "result": {"ok": True}}
    assert "A correction" in model.last_words()


def test_a_frozen_workers_reply_is_thrown_away(acme, model, service, worker, frozen_heartbeat):
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE))
    release = threading.Event()
    model.will(calls("act", by="the frozen one"), deliver=lambda frames: release.wait(60) and frames)
    model.will(calls("act", by="its successor"))
    run = acme.start()
    with worker.in_background():
        eventually(lambda: model.requests)
        worker.skip_ahead()
        worker.drain()
        release.set()
    assert [call["arguments"] for call in run.calls()] == [{"by": "its successor"}]


def test_only_the_sweeper_declares_a_lease_lost(acme, start_calling, die_in, worker):
    run = start_calling()
    die_in(model_call.AskModel, "perform")
    worker.let_timers_run_out()
    assert worker.take_next() is None
    worker.sweep()
    worker.drain()
    assert run["status"] == "completed"


@pytest.mark.parametrize("how", ["an error", "a gap"])
def test_after_an_outage_the_sweeper_waits_one_lease(how):
    grace, start = LeaseGrace(), datetime.now(UTC)

    def over_at(seconds):
        return [second for second in seconds if grace.is_over(start + timedelta(seconds=second))]

    assert over_at(range(9)) == [7, 8]
    if how == "an error":
        grace.note_outage()
    back = 9 if how == "an error" else 15
    assert over_at(range(back, back + 9)) == [back + 7, back + 8]


@pytest.mark.parametrize("commit", range(1, 5))
def test_a_commit_whose_confirmation_is_lost_costs_nothing(start_calling, model, service, worker, monkeypatch, commit):
    begin_step, commits = store.begin_step, count(1)

    @contextmanager
    def unconfirmed(*arguments):
        with begin_step(*arguments) as run:
            yield run
        if next(commits) == commit:
            raise OperationalError("the server closed the connection")

    monkeypatch.setattr(store, "begin_step", unconfirmed)
    run = start_calling()
    worker.drain()
    assert next(commits) > commit
    assert (run["status"], len(service.received), len(model.requests)) == ("completed", 1, 2)
    assert not {"model.discarded", "tool_call.answered_late", "run.recovered"} & set(run.event_types())


def test_a_result_outlasts_a_failed_write_and_the_tool_is_not_run_again(start_calling, service, worker, monkeypatch):
    record, failures = SendCalls.record, [OperationalError("the server closed the connection")]

    def record_then_fail(*arguments):
        record(*arguments)
        if failures:
            raise failures.pop()

    monkeypatch.setattr(SendCalls, "record", record_then_fail)
    run = start_calling()
    worker.drain()
    assert (run["status"], len(run.events("tool_call.succeeded")), len(service.received)) == ("completed", 1, 1)


def test_a_stopping_worker_finishes_its_call_and_hands_the_run_back(start_calling, model, service, worker, monkeypatch):
    monkeypatch.setattr(runner, "draining", threading.Event())
    reply = service.reply
    service.reply = lambda request: runner.draining.set() or reply(request)
    run = start_calling()
    runner.drive(worker.take_next())
    assert (run["status"], run.call_statuses(), len(model.requests)) == ("queued", ["succeeded"], 1)
    runner.draining.clear()
    worker.drain()
    assert run["status"] == "completed"


def test_no_connection_is_held_across_a_model_call_or_a_tool_call(start_calling, worker, monkeypatch):
    held = []
    for action in (model_call.AskModel, SendCalls):

        def perform(self, lease, perform=action.perform):
            held.append(in_scope() or connection.connection is not None)
            perform(self, lease)

        monkeypatch.setattr(action, "perform", perform)
    start_calling()
    worker.drain()
    assert held == [False] * 3
