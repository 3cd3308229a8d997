import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from retinue.calls import pipeline
from retinue.core.actors import OPERATOR
from retinue.demo.fake_model import calls
from retinue.engine import pausing
from retinue.platform.tenants import hold_tenant
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import look_up, refund
from tests.support.waiting import eventually

HOLDERS = ["/tenant", "/agents/support", "/tools/issue_refund"]


@pytest.fixture
def approved(acme, support, model, worker):
    model.will(refund())
    run = acme.start()
    worker.drain()
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    return run


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_pause_holds_even_an_approved_call(acme, approved, shop, worker, holder):
    paused = acme.admin.post(f"{holder}/pause", reason="An incident.")
    worker.drain_through_retries()
    assert (paused["pause_reason"], approved["status"], shop.refunds) == ("An incident.", "paused", [])
    assert [each["id"] for each in approved["waiting_on"]] == [paused["id"]]
    assert acme.admin.post(f"{holder}/resume")["paused_at"] is None
    worker.drain()
    assert (approved["status"], shop.refunds) == ("completed", [("A-17", 4000)])


def test_a_run_waits_for_every_pause_that_holds_it(acme, approved, shop, worker):
    for holder in HOLDERS:
        acme.admin.post(f"{holder}/pause")
    for holder in HOLDERS:
        worker.drain()
        assert (approved["status"], shop.refunds) == ("paused", [])
        acme.admin.post(f"{holder}/resume")
    worker.drain()
    assert approved["status"] == "completed"


def test_a_paused_agent_accepts_runs_and_spends_nothing(acme, support, model, worker):
    acme.admin.post("/agents/support/pause")
    run = acme.start()
    worker.drain()
    assert (run["status"], model.requests) == ("paused", [])
    assert acme.integrator.post(f"{run.path}/cancel")["status"] == "cancelled"


def test_a_pause_reaches_no_further_than_its_tool_or_tenant(acme, globex, support, model, worker):
    globex.admin.post("/tenant/pause")
    acme.admin.post("/tools/issue_refund/pause")
    model.will(look_up())
    run = acme.start()
    worker.drain()
    assert run["status"] == "completed"


def test_a_paused_preview_tool_holds_the_call(acme, support, model, worker):
    acme.admin.patch("/tools/issue_refund", preview={"tool": "look_up_order", "arguments": {"order": "args.order"}})
    acme.admin.post("/tools/look_up_order/pause")
    model.will(refund())
    run = acme.start()
    worker.drain()
    assert (run["status"], run.events("preview.started")) == ("paused", [])
    acme.admin.post("/tools/look_up_order/resume")
    worker.drain()
    assert run["status"] == "waiting_for_approval"


def test_a_call_under_way_is_finished_and_the_next_is_held(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    model.will(calls("act", n=1), calls("act", n=2))
    release, run = service.hold(), acme.start()
    with worker.in_background():
        eventually(lambda: service.received)
        acme.admin.post("/tools/act/pause")
        release.set()
    assert (run["status"], run.call_statuses()) == ("paused", ["succeeded", "pending"])


def test_no_call_starts_once_a_pause_has_answered(acme, approved, worker, monkeypatch):
    deciding, paused, start = threading.Event(), threading.Event(), pipeline.begin_attempt
    started_after_the_answer = []

    def start_slowly(*arguments, **options):
        deciding.set()
        started_after_the_answer.append(paused.wait(1))
        return start(*arguments, **options)

    monkeypatch.setattr(pipeline, "begin_attempt", start_slowly)
    admin = acme.admin
    with worker.in_background(), ThreadPoolExecutor() as threads:
        threads.submit(lambda: deciding.wait(60) and admin.post("/tenant/pause") and paused.set()).result()
    assert started_after_the_answer == [False]


def test_deleting_a_paused_tool_lets_its_calls_be_denied(acme, approved, worker):
    acme.admin.post("/tools/issue_refund/pause")
    worker.drain()
    acme.admin.delete("/tools/issue_refund")
    pausing.enqueue_unpaused_runs()
    worker.drain()
    assert (approved["status"], approved.call_statuses()) == ("completed", ["denied"])


def test_the_sweeper_releases_the_runs_that_a_resume_did_not_reach(acme, support, worker, monkeypatch):
    monkeypatch.setattr(pausing, "RELEASED_AT_ONCE", 1)
    acme.admin.post("/tenant/pause")
    runs = [acme.start(), acme.start()]
    worker.drain()
    acme.admin.post("/tenant/resume")
    assert [run["status"] for run in runs] == ["queued", "paused"]
    pausing.enqueue_unpaused_runs()
    worker.drain()
    assert [run["status"] for run in runs] == ["completed"] * 2


def test_looking_for_runs_to_release_costs_the_same_however_many_are_held(acme, worker):
    def statements():
        made = []
        with connection.execute_wrapper(lambda execute, *arguments: made.append(1) or execute(*arguments)):
            pausing.enqueue_unpaused_runs()
        return len(made)

    pausing.enqueue_unpaused_runs()
    with_none = statements()
    for name in "abc":
        acme.agent(name=name)
        acme.admin.post(f"/agents/{name}/pause")
        acme.start(agent=name)
    worker.drain()
    assert (statements(), len(acme.admin.list("/runs", status="paused"))) == (with_none, 3)


def test_a_held_tenants_admin_sends_nothing_either(acme, model, service):
    acme.tool(service.url)
    hold_tenant(acme.id, actor=OPERATOR)
    for path, body in [
        ("/tools/act/try", {"arguments": {}}),
        (f"/model-providers/{acme.provider['id']}/test", {}),
        ("/tool-sources", {"name": "pets", "openapi": {"url": service.url}}),
        ("/tool-sources", {"name": "pets", "mcp": {"url": service.url}}),
    ]:
        assert "restored" in acme.founder.refused("POST", path, **body)["detail"], path
    assert (service.received, model.requests) == ([], [])
