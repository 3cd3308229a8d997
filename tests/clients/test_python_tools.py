"""The Python client's decorator, tool server and guard."""

import asyncio
import functools
import inspect
import json
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import Annotated, Literal

import httpx2
import pytest
from pydantic import BaseModel, Field

import retinue_client
from clientgen.python import PACKAGE
from retinue_client import AsyncRetinue, CallError, ClaimedCall, Retinue, ToolError
from tests.support.waiting import eventually

REFUND = "/call refund order=A-17 cents=4000"


class Address(BaseModel):
    city: str


def run_once(retinue, tool, arguments=""):
    """Has a new agent make one call, and returns the call."""
    with retinue.serving_tools():
        retinue.agents.create(name="clerk", instructions="Help.", tools=[tool])
        run = retinue.runs.wait(retinue.runs.create(agent="clerk", input=f"/call {tool} {arguments}").id)
    return retinue.runs.tool_calls(run.id).data[0]


def decide(retinue, decision="approve", **body):
    [approval] = eventually(lambda: retinue.approvals.list(status="pending").data)
    getattr(retinue.reviewer.approvals, decision)(approval.id, **body)


def test_the_refund_waits_and_is_paid_once_although_two_processes_serve_it(retinue, paid):
    with retinue.serving_tools(), retinue.serving_tools():
        run = retinue.runs.wait(retinue.runs.create(agent="support", input=REFUND).id)
        assert (run.status, paid) == ("waiting_for_approval", [])
        decide(retinue)
        assert json.loads(retinue.runs.wait(run.id).output)["refunded"] == 4000
    assert (paid, retinue.tools.get("refund").version) == ([("A-17", 4000)], 1)


def test_a_functions_types_become_its_schema_and_its_arguments(retinue):
    @retinue.tool(risk="low", access="read")
    async def quote(
        to: Address, call: ClaimedCall, on: date, copy: Annotated[Literal["a", "b"], Field(description="Which.")] = "a"
    ) -> dict:
        """Quote a delivery."""
        return {"city": to.city, "weekday": on.isoweekday(), "copy": copy, "call": call.id, "on": on}

    call = run_once(retinue, "quote", '{"to": {"city": "Oslo"}, "on": "2027-01-04"}')
    assert call.result == {"city": "Oslo", "weekday": 1, "copy": "a", "call": call.id, "on": "2027-01-04"}
    tool = retinue.tools.get("quote")
    assert (tool.description, tool.input_schema["required"]) == ("Quote a delivery.", ["to", "on"])
    assert tool.input_schema["properties"]["copy"]["description"] == "Which."


def raising(error):
    raise error


@pytest.mark.parametrize(
    ("act", "status", "result"),
    [
        (lambda: raising(KeyError("password")), "outcome_unknown", "raised KeyError"),
        (lambda: raising(ToolError("The bank is slow.")), "outcome_unknown", "The bank is slow."),
        (lambda: raising(ToolError("No such order.", nothing_happened=True)), "failed", "No such order."),
        (object, "succeeded", "is not JSON"),
        (lambda: "x" * 2**21, "succeeded", "was left out"),
        (lambda: None, "succeeded", "None"),
    ],
)
def test_the_caller_is_told_the_truth_about_a_function(retinue, act, status, result):
    @retinue.tool(risk="low", access="write")
    def pay() -> object:
        """Pay."""
        return act()

    with retinue.serving_tools():
        retinue.agents.create(name="clerk", instructions="Help.", tools=["pay"])
        run = retinue.runs.create(agent="clerk", input="/call pay", confirmed=[{"tool": "pay"}])
        [call] = retinue.runs.tool_calls(retinue.runs.wait(run.id).id)
    assert (call.status, result in str(call.result), "password" in call.model_dump_json()) == (status, True, False)


def test_a_function_that_cannot_be_a_tool_is_refused_at_once():
    def untyped(order):
        """Has no types."""

    def unexplained(order: str): ...

    def variadic(*orders: str):
        """Has no names."""

    for function, problem in [(untyped, "type annotation"), (unexplained, "docstring"), (variadic, "by name")]:
        with pytest.raises(TypeError, match=problem):
            Retinue().tool(function)


def test_a_restart_never_loosens_what_an_admin_has_tightened(retinue, caplog):
    def look(order: str) -> None:
        """Look."""

    retinue.tool(risk="low", access="read")(look)
    retinue.register_tools()
    retinue.tools.update("look", risk="medium", side_effects={"access": "write", "reversible": True})
    [tool] = retinue.register_tools()
    assert (tool.risk, tool.side_effects.access, "stricter" in caplog.text) == ("medium", "write", True)
    retinue.tool(risk="high", access="write", idempotent=True, description="Look again.")(look)
    [tool] = retinue.register_tools()
    assert (tool.risk, tool.side_effects.reversible, tool.side_effects.idempotent) == ("high", False, False)
    assert tool.description == "Look again."
    for listed, is_untrusted in ((["order"], True), ([], False)):
        retinue.tool(destinations=listed, untrusted_output=is_untrusted)(look)
        [tool] = retinue.register_tools()
        assert (tool.destinations, tool.untrusted_output) == (["order"], True)

    retinue.tools.create(name="web", description="d", input_schema={}, http={"method": "GET", "url": retinue.url})
    retinue.tool(name="web")(look)
    with pytest.raises(retinue_client.RetinueError, match="not a `client` tool"):
        retinue.register_tools()


def test_a_key_that_cannot_claim_fails_at_once(retinue, paid):
    client = retinue.add_person("integrator")
    client._functions = retinue._functions
    with pytest.raises(retinue_client.PermissionDeniedError, match="tool_runner"), client.serving_tools():
        pytest.fail("The block must not begin.")


def test_lost_claims_and_lost_results_pay_once(retinue, paid, monkeypatch):
    lost, send = set(), httpx2.AsyncClient.send

    async def lose_each_first(self, request, **options):
        response = await send(self, request, **options)
        if b"call_" in response.content and request.url.path not in lost:
            lost.add(request.url.path)
            raise httpx2.ReadError("The response was lost.")
        return response

    monkeypatch.setattr(httpx2.AsyncClient, "send", lose_each_first)
    with retinue.serving_tools():
        run = retinue.runs.create(agent="support", input=REFUND)
        decide(retinue)
        assert retinue.runs.wait(run.id).outcome == "success"
    assert (paid, len(lost)) == ([("A-17", 4000)], 2)


SERVER = '''
import sys
from retinue_client import Retinue
client = Retinue()

@client.tool(risk="high", access="write")
def refund(order: str, cents: int) -> dict:
    """Refund a paid order."""
    print("Paying", flush=True)
    return {"receipt": sys.stdin.readline().strip()}

client.serve_tools()
'''


def test_a_tool_runners_process_finishes_its_call_when_it_is_told_to_stop(retinue, paid):
    service = retinue.members.create(kind="service", name="Payments", roles=["tool_runner"])
    key = retinue.api_keys.create(name="payments", member=service.id, tools=["refund"]).secret
    env = {"RETINUE_URL": retinue.url, "RETINUE_API_KEY": key, "PYTHONPATH": str(PACKAGE.parent)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SERVER], env=env, **pipes) as process:
        run = retinue.runs.create(agent="support", input=REFUND)
        decide(retinue)
        assert process.stdout.readline() == "Paying\n"
        process.send_signal(signal.SIGTERM)
        process.communicate("R-1\n", timeout=60)
    assert (process.returncode, json.loads(retinue.runs.wait(run.id).output)) == (0, {"receipt": "R-1"})


def test_no_more_calls_run_at_once_than_asked(retinue):
    running, most, both = [], [], threading.Barrier(2, timeout=60)

    @retinue.tool(risk="low", access="read")
    def look(n: int) -> None:
        """Look."""
        running.append(n)
        both.wait()
        most.append(len(running))
        running.remove(n)

    with retinue.serving_tools(concurrency=2):
        retinue.agents.create(name="clerk", instructions="Help.", tools=["look"])
        runs = [retinue.runs.create(agent="clerk", input=f"/call look n={n}") for n in range(6)]
        assert {retinue.runs.wait(run.id).outcome for run in runs} == {"success"}
    assert (len(most), max(most)) == (6, 2)


def test_cancelling_the_asynchronous_server_waits_for_its_call(retinue, paid):
    async def use():
        client, has_begun = AsyncRetinue(), asyncio.Event()

        @client.tool
        async def refund(order: str, cents: int) -> str:
            """Refund a paid order."""
            has_begun.set()
            await asyncio.sleep(0.2)
            return "Paid."

        serving = asyncio.create_task(client.serve_tools())
        run = await client.runs.create(agent="support", input=REFUND)
        await asyncio.to_thread(decide, retinue)
        await has_begun.wait()
        serving.cancel()
        with pytest.raises(asyncio.CancelledError):
            await serving
        return (await client.runs.wait(run.id)).output

    assert asyncio.run(use()) == "Paid."


@pytest.fixture
def own(retinue, paid):
    """An outside agent's client, and its own function."""

    def refund(order: str, cents: int, call: ClaimedCall) -> dict:
        """Refund a paid order."""
        paid.append((order, cents))
        return {"refunded": cents, "on": date(2027, 1, 4)}

    return Retinue(api_key=retinue.agents.create_key("support", name="own").secret), refund


def test_a_guarded_function_runs_once_and_only_after_its_approval(retinue, paid, own):
    refund = own[0].guard(own[1])
    assert (list(inspect.signature(refund).parameters), refund.__doc__) == (["order", "cents"], "Refund a paid order.")
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(refund, "A-17", cents=4000)
        eventually(lambda: retinue.approvals.list().data)
        assert paid == []
        decide(retinue)
    assert (waiting.result(), paid) == ({"refunded": 4000, "on": date(2027, 1, 4)}, [("A-17", 4000)])


def test_a_guarded_functions_caller_learns_of_an_edit_a_rejection_and_a_filter(retinue, paid, own):
    refund = own[0].guard(own[1])

    def call(cents, *decision, **body):
        with ThreadPoolExecutor() as threads:
            waiting = threads.submit(refund, "A-17", cents)
            decide(retinue, *decision, **body)
        return waiting.result()

    assert '"cents":10' in call(1, arguments={"order": "A-17", "cents": 10}).replace(" ", "")
    with pytest.raises(CallError, match="Too much") as caught:
        call(2, "reject", reason="Too much.")
    retinue.grants.update("support", retinue.grants.list("support").data[0].id, hide=["$.on"])
    assert (caught.value.call.status, call(3), paid) == ("rejected", {"refunded": 3}, [("A-17", 10), ("A-17", 3)])
    with pytest.raises(CallError, match="cents"):
        refund("A-17", "many")


def test_a_guard_that_gives_up_withdraws_its_call(retinue, paid, own):
    with pytest.raises(retinue_client.WaitTimeoutError):
        own[0].guard(own[1], timeout=0.2)("A-17", 1)

    async def refund(order: str, cents: int) -> None:
        paid.append(order)

    async def cancel():
        waiting = asyncio.create_task(AsyncRetinue(api_key=own[0]._settings.api_key).guard(refund)("A-17", 2))
        await asyncio.to_thread(eventually, lambda: retinue.approvals.list(status="pending").data)
        await asyncio.sleep(0.5)
        waiting.cancel()
        await asyncio.wait([waiting])

    asyncio.run(cancel())
    assert ([one.status for one in retinue.approvals.list()], paid) == (["cancelled", "cancelled"], [])


def traced(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def test_an_asynchronous_function_under_an_ordinary_decorator_is_awaited(retinue):
    @retinue.tool(risk="low", access="read")
    @traced
    async def look_up() -> str:
        """Look up."""
        return "Cut \ud83d"

    assert run_once(retinue, "look_up").result == "Cut ?"


def test_a_guard_never_reports_a_function_that_has_not_run(retinue, paid):
    @traced
    async def refund(order: str, cents: int) -> None:
        paid.append(order)

    async def refunds(order: str):
        yield order

    agent = Retinue(api_key=retinue.agents.create_key("support", name="own").secret)
    with pytest.raises(TypeError, match="yield"):
        agent.guard(refunds)
    with ThreadPoolExecutor() as threads:
        called = threads.submit(agent.guard(refund), "A-17", 4000)
        decide(retinue)
    with pytest.raises(CallError) as raised:
        called.result()
    assert ("AsyncRetinue" in str(raised.value.__cause__), paid) == (True, [])


def test_a_function_that_exits_fails_only_its_own_call(retinue):
    @retinue.tool(risk="low", access="read")
    def command() -> None:
        """Run a command."""
        sys.exit(2)

    call = run_once(retinue, "command")
    assert (call.status, "SystemExit" in call.model_dump_json()) == ("failed", True)
