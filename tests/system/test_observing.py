"""What the operator sees of real processes: traces at a collector, metrics, logs and readiness."""

import json
import signal
from types import SimpleNamespace

import httpx2
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from retinue.demo.fake_model import calls, says
from retinue.demo.loopback import Response, json_response
from retinue.server.ports import find_free_port
from tests.support import clients
from tests.support.cast import REVIEWED_WRITE, Caller, Company, RunHandle
from tests.support.commands import Command
from tests.support.data_folders import copy_migrated
from tests.support.fakes import ScriptedModel, Service, finishes
from tests.support.installation import answers, installation
from tests.support.waiting import eventually

TRACE_ID = "0af7651916cd43dd8448eb211c80319c"


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """One run with two calls at once, of which one fails, and then an approved call."""
    with Service() as collector, Service() as service, ScriptedModel() as model:
        collector.reply = lambda request: Response(200, [b""], {"Content-Type": "application/x-protobuf"})
        service.reply = lambda request: json_response({"a": "private result"}, 404 if "gone" in request.target else 200)
        with installation(copy_migrated(tmp_path_factory.mktemp("observed"))) as site:
            site.env |= {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "100"}
            site.env |= {"RETINUE_LOG_LEVEL": "info", "no_proxy": "127.0.0.1"}
            url, worker, _ = site.start_api(), site.start("worker"), site.start("sweeper")
            site.wait_for(f"{url}/readyz")
            operator = Caller(url, site.env["RETINUE_OPERATOR_KEY"])
            acme = Company(operator, model)
            tools = [acme.tool(f"{service.url}/{name}", name) for name in ("look", "gone")]
            acme.agent(*tools, acme.tool(service.url, "pay", kind=REVIEWED_WRITE))
            model.will(says("private words"), calls("look", a="private argument"), calls("gone"))
            model.will(calls("pay"))
            model.will(finishes("private output"))
            headers = {"traceparent": f"00-{TRACE_ID}-b7ad6b7169203331-01", "X-Request-Id": "order-17"}
            started = acme.integrator.send(
                "POST", "/runs", {"agent": "support", "input": "private input"}, headers=headers
            )
            run = RunHandle(acme.founder, started.json()["id"])
            assert run.state(wait=60) == ("waiting_for_approval", None)
            acme.reviewer.approves(*acme.reviewer.inbox())
            assert run.state(wait=60) == ("completed", None)
            yield SimpleNamespace(**locals())


def spans_at(collector):
    return [
        SimpleNamespace(
            name=span.name,
            trace=span.trace_id.hex(),
            id=span.span_id,
            parent=span.parent_span_id,
            attributes={one.key: getattr(one.value, one.value.WhichOneof("value")) for one in span.attributes},
        )
        for request in list(collector.received)
        for resource in ExportTraceServiceRequest.FromString(request.body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


def scrape(seen, caller):
    return clients.get(f"{seen.url}/metrics", headers=caller.headers)


def figures(seen):
    families = text_string_to_metric_families(scrape(seen, seen.operator).text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_one_trace_leads_from_the_request_to_each_model_and_tool_call_with_no_content(seen):
    def trace():
        return {span.id: span for span in spans_at(seen.collector) if span.trace == TRACE_ID}

    eventually(lambda: len(trace()) == 9)
    spans = trace()
    chat = next(span for span in spans.values() if span.name.startswith("chat "))
    assert sorted((getattr(spans.get(span.parent), "name", ""), span.name) for span in spans.values()) == [
        ("", "POST /v1/runs"),
        *[("POST /v1/runs", "invoke_agent")] * 2,  # Before and after the approval.
        *[("invoke_agent", f"chat {chat.attributes['gen_ai.request.model']}")] * 3,
        *(("invoke_agent", f"execute_tool {name}") for name in ("gone", "look", "pay")),
    ]
    assert chat.attributes["gen_ai.usage.input_tokens"] > 0
    assert chat.attributes["gen_ai.conversation.id"] == seen.run.id
    assert [span.name for span in spans.values() if "error.type" in span.attributes] == ["execute_tool gone"]
    sent = b"".join(request.body for request in seen.collector.received) + seen.site.log.read_bytes()
    assert [word for word in ("private", seen.model.key, seen.acme.founder.key) if word.encode() in sent] == []
    assert not any("traceparent" in request.headers for request in seen.service.received)


def test_metrics_are_the_operators_and_add_up_every_process(seen):
    assert [scrape(seen, caller).status_code for caller in (Caller(seen.url), seen.acme.founder)] == [401, 401]
    eventually(lambda: figures(seen).get(("retinue_model_call_seconds_count", "replied")) == 3)
    found = figures(seen)
    assert found["retinue_request_seconds_count", "POST", "/v1/runs", "202"] == 1
    assert found["retinue_request_seconds_count", "POST", "/v1/approvals/{id}/approve", "200"] == 1
    assert [found["retinue_tool_call_seconds_count", outcome] for outcome in ("succeeded", "refused")] == [2, 1]
    assert found["retinue_tokens_total", "output"] == seen.run["usage"]["output_tokens"]


def test_each_log_line_is_json_and_says_whose_work_it_is(seen):
    lines = [json.loads(line) for line in seen.site.log.read_text().splitlines()]
    ids = {"tenant_id": seen.acme.id, "run_id": seen.run.id, "trace_id": TRACE_ID}
    [request] = [line for line in lines if line.get("request_id") == "order-17"]
    assert request.items() >= (ids | {"route": "/v1/runs", "status": 202}).items()
    assert next(line for line in lines if line["message"] == "Took the run").items() >= ids.items()
    assert seen.started.headers["X-Request-Id"] == "order-17"
    assert seen.operator.send("GET", "/nothing", headers={"X-Request-Id": "a b"}).headers["X-Request-Id"][:4] == "req_"


def test_readiness_notices_a_worker_that_has_stopped_consuming_and_content_is_traced_on_request(seen):
    seen.worker.send_signal(signal.SIGSTOP)
    seen.model.will(says("private words"), calls("look", a="private argument"))
    run = seen.acme.start()
    eventually(lambda: figures(seen)["retinue_up", "worker"] == 0)
    assert httpx2.get(f"{seen.url}/readyz", trust_env=False).status_code == 503
    assert figures(seen)["retinue_runs_due", seen.acme.id] == 1
    seen.worker.kill()

    seen.site.env["RETINUE_TRACE_CONTENT"] = "true"
    release = seen.service.hold()
    seen.site.start("worker")
    eventually(lambda: figures(seen).get(("retinue_runs_running", seen.acme.id)) == 1)
    release.set()
    assert run.state(wait=60) == ("completed", None)
    for text in (b"private words", b"private argument", b"private result"):
        eventually(lambda: any(text in request.body for request in seen.collector.received))  # noqa: B023


def test_production_settings_pass_djangos_check(servers):
    arguments = ["manage", "check", "--deploy", "--fail-level", "WARNING"]
    with Command(*arguments, **servers, RETINUE_PUBLIC_URL="https://retinue.example.com") as check:
        assert check.exit_status() == 0
    with Command(*arguments, RETINUE_PUBLIC_URL="https://retinue.example.com") as check:
        assert check.prints("RETINUE_SECRET_KEY").exit_status() == 1


def test_with_an_https_address_plain_requests_are_sent_there_but_for_health_checks(servers):
    port = find_free_port()
    with (
        Command("api", "--port", port, **servers, RETINUE_PUBLIC_URL="https://retinue.example.com"),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):
        eventually(lambda: answers(f"{client.base_url}/healthz"))
        assert client.get("/v1/runs").headers["Location"] == "https://retinue.example.com/v1/runs"
        proxied = client.get("/v1/runs", headers={"X-Forwarded-Proto": "https"})
        assert (proxied.status_code, "Strict-Transport-Security" in proxied.headers) == (401, True)
