"""The pipeline and the engine work with no model: the tenant here has no provider, and nothing comes from `loop`."""

import pytest

from retinue.agents.models import Agent
from retinue.approvals import queue
from retinue.calls import attempts, pipeline
from retinue.calls.context import CallRequest
from retinue.calls.live_backend import LiveBackend
from retinue.calls.pipeline import Done, WaitReason
from retinue.calls.transports import RemoteTransport
from retinue.core.scope import tenant_scope
from retinue.engine import call_steps, lifecycle, queueing
from retinue.engine.driver import Driver
from retinue.runs import store
from retinue.runs.models import Run, RunKind, RunStatus
from retinue.server.drivers import DRIVERS
from retinue.tools.models import Tool
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, Company, RunHandle
from tests.support.worker import Worker


class OnePayment(Driver):
    """A whole driver: it makes one call, and ends with that call's status."""

    def choose_action(self, run, just_answered):
        if run.status != RunStatus.RUNNING:
            return None
        context = self.make_context(run)
        if not run.call_count:
            pipeline.submit(context, payment(), run.agent_actor)
            run.has_open_calls = True
        calls = store.read_calls_of_step(run)
        if not (action := call_steps.advance_calls(context, calls, just_answered)) and run.status == RunStatus.RUNNING:
            lifecycle.complete(run, "success", calls[0].status)
        return action


def payment():
    return CallRequest(
        "pay",
        Tool.objects.get(name="pay").current_version(),
        {"cents": 40},
        external_id="mine-1",
        rationale="The invoice is due.",
    )


@pytest.fixture
def company(operator, service, monkeypatch):
    monkeypatch.setitem(DRIVERS, RunKind.EXTERNAL, OnePayment)
    company = Company(operator)
    agent = company.agent(company.tool(service.url, "pay", kind=REVIEWED_WRITE))
    [grant] = company.founder.list(f"/agents/{agent['id']}/grants")
    company.founder.patch(f"/agents/{agent['id']}/grants/{grant['id']}", bind={"customer": "context.customer"})
    return company


@pytest.fixture
def run(company):
    with tenant_scope(company.id):
        agent, starter = Agent.objects.get(), company.founder.id
        run = Run(kind=RunKind.EXTERNAL, agent=agent, agent_version=agent.versions.get(), input="Pay.")
        run.context, run.started_by_id, run.involved = {"customer": "C-1"}, starter, [starter]
        queueing.enqueue(run)
        run.save()
    return RunHandle(company.founder, run.id)


def test_a_gated_call_goes_from_submission_through_approval_to_its_result(company, run, service):
    driver = OnePayment(LiveBackend([RemoteTransport()], queue), checks=())

    def in_transaction(work):
        with tenant_scope(company.id), store.lock_run(run.id) as locked:
            return work(driver.make_context(locked))

    def advance(context):
        return pipeline.advance(context, store.read_calls_of_step(context.run))

    call = in_transaction(lambda context: pipeline.submit(context, payment(), context.run.agent_actor))
    assert [in_transaction(advance).reason for _ in range(2)] == [WaitReason.APPROVAL] * 2
    [approval] = company.reviewer.inbox()
    assert (approval["rationale"], service.received) == ("The invoice is due.", [])

    company.reviewer.approves(approval)
    [attempt] = in_transaction(advance).attempts
    assert (run.call_statuses(), service.received) == (["executing"], [])
    result = attempts.send(attempt)
    in_transaction(lambda context: pipeline.complete(context, [result]))

    assert isinstance(in_transaction(advance), Done)
    [request] = service.received
    assert (request.json(), request.headers["Idempotency-Key"]) == ({"customer": "C-1", "cents": 40}, call.id)
    assert [(one["status"], one["result"]) for one in run.calls()] == [("succeeded", {"ok": True})]
    assert run.event_types() == [
        "tool_call.requested",
        "approval.requested",
        "approval.approved",
        "tool_call.started",
        "tool_call.succeeded",
    ]


@pytest.mark.parametrize(("verb", "status", "sent"), [("approve", "succeeded", 1), ("reject", "rejected", 0)])
def test_the_engine_drives_a_new_kind_of_run(company, run, service, verb, status, sent):
    worker = Worker(company.id)
    worker.drain()
    assert (run["status"], run["model"], run["usage"]["steps"]) == ("waiting_for_approval", None, 0)
    company.reviewer.post(f"/approvals/{company.reviewer.inbox()[0]['id']}/{verb}")
    worker.drain()
    assert (run["status"], run["output"], len(service.received)) == ("completed", status, sent)


def test_a_new_kind_of_run_gets_a_tools_verifier_without_asking_for_it(company, run, service):
    company.rubric()
    company.agent(name="qa")  # With no model provider it cannot start, which leaves the call to a person.
    company.founder.patch("/tools/pay", **ALLOWED_WRITE, verifier={"agent": "qa", "rubric": "quality"})
    Worker(company.id).drain()
    assert ([approval["rule"]["kind"] for approval in company.reviewer.inbox()], service.received) == (["verifier"], [])
