"""What a tool receives, and what becomes of whatever it sends back."""

import base64
import gzip
import json
import time
from urllib.parse import quote

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from retinue.loop.context.window import MAX_RESULT_CHARACTERS
from retinue.server.ports import find_free_port
from tests.support.cast import ALLOWED_WRITE, READ, REVIEWED_WRITE
from tests.support.fakes import hang_up

IDEMPOTENT_WRITE = {"risk": "low", "side_effects": {"access": "write", "reversible": True, "idempotent": True}}
ONE_ID = {"type": "object", "properties": {"id": {}}, "additionalProperties": True}


@pytest.fixture
def call_once(acme, model, service, worker):
    """Registers a tool on `service`, has the model call it, and gives the run."""

    def call(arguments=None, path="", **tool_fields):
        acme.agent(acme.tool(service.url + path, **tool_fields))
        model.will(calls("act", **(arguments or {})))
        run = acme.start()
        worker.drain_through_retries()
        return run

    return call


def test_a_request_names_its_call_its_run_and_its_agent(call_once, service):
    run = call_once({"id": 7, "note": "hi"}, "/orders/{id}", input_schema=ONE_ID, http={"headers": {"X-Api": "2"}})
    [request] = service.received
    assert (request.method, request.target, request.json()) == ("POST", "/orders/7", {"note": "hi"})
    names = ("Idempotency-Key", "Retinue-Run", "Retinue-Agent", "X-Api")
    assert [request.headers[name] for name in names] == [run.calls()[0]["id"], run.id, run["agent"], "2"]


def test_values_reach_the_reviewer_and_the_tool_exactly(acme, call_once, service, worker):
    arguments = {"z": 10**30, "price": 19.99, "whole": 1.0, "a": ["😀", "\x00", " padded\n", None, True], "": {}}
    call_once(arguments, kind=REVIEWED_WRITE)
    [approval] = acme.reviewer.inbox()
    acme.reviewer.approves(approval)
    worker.drain()
    assert json.dumps(approval["arguments"]) == json.dumps(service.received[0].json()) == json.dumps(arguments)


def test_no_argument_changes_where_a_request_goes(call_once, service):
    arguments = {"id": "../x/%2e?a=b#c @{id}", "q": "a&b=c d", "tags": [1, "x"], "on": True}
    call_once(arguments, "/orders/{id}/lines?fixed=1", method="GET", input_schema=ONE_ID)
    assert service.received[0].target == (
        "/orders/..%2Fx%2F%252e%3Fa%3Db%23c%20%40%7Bid%7D/lines?fixed=1&q=a%26b%3Dc%20d&tags=1&tags=x&on=true"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        *({"id": segment} for segment in ("..", ".", "", [1])),
        *({"id": 1, name: value} for name, value in [("fixed", 2), ("key", "x"), ("ids", [])]),
        {},
    ],
)
def test_arguments_that_would_are_refused(acme, call_once, service, arguments):
    acme.admin.post("/credentials", name="key", value="secret-value")
    auth = {"auth": {"credential": "key", "query": "key"}}
    run = call_once(arguments, "/orders/{id}?fixed=1", method="DELETE", input_schema=ONE_ID, http=auth)
    assert (run.call_statuses(), service.received) == (["failed"], [])


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        ({"cents": -1}, "cents: -1 is less than the minimum of 0"),
        ({"cents": 1, "admin": True}, "no argument named admin"),
    ],
)
def test_bad_arguments_go_back_to_the_model_and_trouble_no_reviewer(acme, call_once, model, arguments, told):
    schema = {"type": "object", "properties": {"cents": {"type": "integer", "minimum": 0}}}
    call_once(arguments, input_schema=schema, kind=REVIEWED_WRITE)
    assert told in model.told()
    assert acme.reviewer.list("/approvals") == []


def endless():
    while True:
        yield b"x" * 65536


ODD_REPLIES = {
    "empty": (Response(204), "returned nothing"),
    "blank": (Response(200, b" \n"), "returned nothing"),
    "nul": (Response(200, b"a\x00b", {"Content-Type": "text/plain"}), "a\ufffdb"),
    "escapes": (Response(200, b'{"k\\u0000": "\\ud83d"}'), '{"k\\u0000": "\\ud83d"}'),
    "nan": (Response(200, b'{"n": NaN, "m": 1e999}'), '{"n": NaN, "m": 1e999}'),
    "deep": (Response(200, b"[" * 20_000 + b"]" * 20_000), "[[[["),
    "long number": (Response(200, b"9" * 9000), "9999"),
    "not utf-8": (Response(200, b"caf\xe9"), "café"),
    "latin-1": (Response(200, b"caf\xe9", {"Content-Type": "text/plain; charset=latin-1"}), "café"),
    "odd charset": (Response(200, b"abc", {"Content-Type": "text/plain; charset=rot13"}), "abc"),
    "cp1252": (Response(200, "name\nRenée\n".encode("cp1252"), {"Content-Type": "text/csv"}), "Renée"),
    "last accent": (Response(200, "name\nRené".encode("cp1252"), {"Content-Type": "text/csv"}), "René"),
    "cut character": (Response(200, b'["Ren\xc3\xa9e", "\xe2\x80"]', {"Content-Type": "application/json"}), "Renée"),
    "quoted page": (Response(200, '{"mail": "<meta charset=latin1>Łódź"}'.encode()), "Łódź"),
    "lone half": (Response(200, b"\x3d\xd8a\x00", {"Content-Type": "text/plain; charset=utf-16-le"}), "\ufffd"),
    "image": (Response(200, b"<svg/>", {"Content-Type": "image/svg+xml"}), "(image/svg+xml, 6 bytes)"),
    "bad gzip": (Response(200, b"plain", {"Content-Encoding": "gzip"}), "The reply is incomplete"),
    "bomb": (Response(200, gzip.compress(bytes(50_000_000)), {"Content-Encoding": "gzip"}), "larger than 10,485,760"),
    "endless": (Response(200, endless()), "Its start follows"),
}


@pytest.mark.parametrize("name", ODD_REPLIES)
def test_odd_and_huge_replies_never_end_a_run(call_once, model, service, name):
    response, told = ODD_REPLIES[name]
    service.reply = lambda request: response
    run = call_once(kind=ALLOWED_WRITE)
    assert (run["status"], run.call_statuses(), len(service.received)) == ("completed", ["succeeded"], 1)
    assert told in model.told()
    assert len(model.told()) < MAX_RESULT_CHARACTERS + 500


def test_a_turns_results_share_one_bound(acme, model, service, worker):
    acme.agent(acme.tool(service.url))
    service.reply = lambda request: Response(200, b"#" * 6000)
    model.will(*(calls("act", n=n) for n in range(20)))
    acme.start()
    worker.drain()
    assert model.told().count("#") == 20 * 2000


@pytest.mark.parametrize("place", [{"header": "X-Token", "prefix": "Token "}, {"query": "token"}])
@pytest.mark.parametrize("status", [200, 401])
def test_a_credential_that_is_echoed_is_stored_nowhere(acme, call_once, model, service, caplog, place, status):
    secret = "s3cr3t/with+signs&<more>=0123456789"
    acme.admin.post("/credentials", name="key", value=secret)
    spellings = [secret, quote(secret, safe=""), secret.replace("/", "\\/").replace("<", "\\u003C")]
    spellings += [secret.replace("&", "&amp;"), base64.b64encode(b"u:" + secret.encode()).decode()]
    spellings += [secret.encode("utf-16-le").decode()]
    service.reply = lambda request: Response(
        status, " ".join([request.target, *spellings]).encode(), {"Content-Type": "text/plain"}
    )
    caplog.set_level("DEBUG")
    run = call_once(http={"auth": {"credential": "key", **place}})

    [request] = service.received
    assert request.headers["X-Token"] == f"Token {secret}" or request.target == f"/?token={spellings[1]}"
    assert model.told().count("[redacted]") == len(spellings) + ("query" in place)
    everything = [model.requests, run.calls(), acme.auditor.list("/audit-events"), acme.admin.list("/tools")]
    assert "s3cr3t" not in str(everything) + caplog.text


def test_cookies_are_not_kept(acme, model, service, worker):
    acme.agent(acme.tool(service.url))
    service.reply = lambda request: Response(200, b"ok", {"Set-Cookie": "session=1"})
    model.will(calls("act"))
    model.will(calls("act"))
    acme.start()
    worker.drain()
    assert [request.headers["Cookie"] for request in service.received] == [None, None]


def test_a_refusal_by_the_tool_is_told_to_the_model(call_once, model, service):
    service.reply = lambda request: json_response({"error": "Out of stock"}, 422)
    run = call_once(kind=ALLOWED_WRITE)
    assert model.told() == 'The tool answered HTTP 422.\n{"error": "Out of stock"}'
    assert (run["status"], run.call_statuses()) == ("completed", ["failed"])


@pytest.mark.parametrize(
    ("body", "status"), [({"ok": True}, "succeeded"), ({"ok": False}, "failed"), ({}, "outcome_unknown")]
)
def test_succeeded_when_judges_a_200(call_once, service, body, status):
    service.reply = lambda request: json_response(body)
    assert call_once(kind=ALLOWED_WRITE, http={"succeeded_when": "result.ok"}).call_statuses() == [status]


def test_a_refused_connection_is_a_plain_failure(acme, model, worker):
    acme.agent(acme.tool(f"http://127.0.0.1:{find_free_port()}", kind=ALLOWED_WRITE))
    model.will(calls("act"))
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], run.call_statuses()) == ("completed", ["failed"])


def too_slow(request):
    time.sleep(2)
    return Response()


NO_CLEAR_ANSWER = {
    "hang-up": hang_up,
    "timeout": too_slow,
    "500": lambda request: Response(500),
    "redirect": lambda request: Response(307, headers={"Location": "/elsewhere"}),
}


@pytest.mark.parametrize("fault", NO_CLEAR_ANSWER)
def test_a_write_with_no_clear_answer_is_never_repeated(call_once, service, fault):
    service.reply = NO_CLEAR_ANSWER[fault]
    run = call_once(kind=ALLOWED_WRITE, timeout_seconds=0.5)
    assert (run.state(), run.call_statuses()) == (("needs_human", "outcome_unknown"), ["outcome_unknown"])
    assert len(service.received) == 1


@pytest.mark.parametrize(("kind", "status"), [(READ, "failed"), (IDEMPOTENT_WRITE, "outcome_unknown")])
def test_what_is_safe_to_repeat_is_retried_under_one_key(call_once, service, kind, status):
    service.reply = hang_up
    run = call_once(kind=kind)
    assert [request.headers["Idempotency-Key"] for request in service.received] == [run.calls()[0]["id"]] * 15
    assert run.call_statuses() == [status]


@pytest.mark.parametrize(("then", "status"), [(200, "succeeded"), (409, "outcome_unknown")])
def test_only_a_success_clears_the_doubt_about_an_earlier_attempt(call_once, service, then, status):
    service.reply = lambda request: Response(503 if len(service.received) == 1 else then)
    assert call_once(kind=IDEMPOTENT_WRITE).call_statuses() == [status]


def test_a_reviewer_settles_an_unknown_outcome(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    service.reply = hang_up
    model.will(calls("act", n=1), calls("act", n=2))
    model.will(calls("act", n=2))
    run = acme.start()
    worker.drain()
    first, second = (f"/tool-calls/{call['id']}/resolve" for call in run.calls())
    assert run.call_statuses() == ["outcome_unknown", "pending"]
    assert acme.integrator.refused("POST", f"{run.path}/resume")["code"] == "outcome_unknown"
    assert acme.service("reviewer").refused("POST", first, happened=True)["code"] == "not_a_person"

    assert acme.reviewer.post(first, happened=True, result={"id": 9})["result"] == {"id": 9}
    assert acme.reviewer.refused("POST", first, happened=False)["status"] == 409
    worker.drain()
    acme.reviewer.post(second, happened=False)
    worker.drain()

    assert 'it did take effect.\n{"id":9}' in model.told()
    assert run.call_statuses() == ["succeeded", "failed", "waiting_for_approval"]
    assert [approval["rule"]["kind"] for approval in acme.reviewer.inbox()] == ["repeat_of_unknown"]
    assert len(service.received) == 2


def test_an_old_version_is_not_excused_by_what_the_tool_has_become(acme, model, service, worker):
    acme.agent(acme.tool(f"{service.url}/pay", kind=REVIEWED_WRITE))
    model.will(calls("act"))
    run = acme.start()
    acme.admin.patch("/tools/act", http={"method": "GET", "url": f"{service.url}/look"}, **READ)
    worker.drain()
    assert (run["status"], service.received) == ("waiting_for_approval", [])


@pytest.mark.parametrize("number", ["0.10000000000000001", "0.123456789012345678", "1e999", "1" + "0" * 30])
def test_a_long_number_elsewhere_in_a_reply_hides_no_success(call_once, service, number):
    service.reply = lambda request: Response(200, b'{"ok": true, "fee": %s}' % number.encode())
    [call] = call_once(kind=ALLOWED_WRITE, http={"succeeded_when": "result.ok"}).calls()
    assert (call["status"], call["result"]["fee"] in (0.1, 10**30, number)) == ("succeeded", True)


def test_a_tool_is_not_deleted_while_the_outcome_of_its_call_is_unknown(acme, plays, service):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    service.reply = hang_up
    [call] = plays(calls("act")).calls()
    refusal = acme.admin.refused("DELETE", "/tools/act")
    assert (refusal["status"], call["id"] in refusal["detail"]) == (409, True)
    acme.reviewer.post(f"/tool-calls/{call['id']}/resolve", happened=True)
    acme.admin.delete("/tools/act")
