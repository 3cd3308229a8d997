"""What must hold on every kind of model provider."""

import base64
import json
from decimal import Decimal
from io import BytesIO
from itertools import islice, takewhile

import anthropic
import httpx2
import openai
import pytest
from pypdf import PdfWriter

from retinue.demo.fake_model import Answer, calls, encode_frame, make_error_body, says
from retinue.demo.loopback import Response
from retinue.llm.catalog import PriceList
from tests.support.documents import image, pdf
from tests.support.fakes import finishes
from tests.support.providers import EVERY_KIND, Bedrock, Foundry, Mantle, OpenAI, Provider, Vertex

every_kind = pytest.mark.parametrize("kind", EVERY_KIND)


@every_kind
def test_a_run_streams_makes_parallel_calls_and_pays_for_cached_tokens(acme, connect, service, worker, kind):
    cloud = connect(kind)
    cloud.will(says("Paying both, café ☕."), calls("act", cents=1, note='a "quoted" é'), calls("act", cents=2))
    run = acme.start()
    with acme.integrator.stream(run) as frames, worker.in_background():
        live = [frame["data"]["data"]["text"] for frame in frames if frame.get("event") == "model.delta"]
    assert (len(live) > 1, "".join(live)) == (True, "Paying both, café ☕.")
    assert (run["status"], run["model"], cloud.requests[0]["model"]) == ("completed", kind.model_id, kind.model_id)
    assert [request.json() for request in service.received] == [{"cents": 1, "note": 'a "quoted" é'}, {"cents": 2}]
    first, second = (event["data"] for event in run.events("model.replied"))
    assert (first["request_id"].startswith("req_"), first["is_estimate"]) == (True, False)
    assert second["usage"]["cache_read_tokens"] == sum(first["usage"].values()) - first["usage"]["output_tokens"] - 3


@pytest.mark.parametrize(
    ("kind", "fields", "dollars"),
    [
        *((kind, {}, "0.0031") for kind in (Provider, Foundry)),
        *((kind, {}, "0.00341") for kind in (Bedrock, Mantle, Vertex)),
        (Bedrock, {"tiers": {"balanced": "global.anthropic.claude-sonnet-5-6"}}, "0.0031"),
        (Vertex, {"region": "global"}, "0.0031"),
        (OpenAI, {}, "0.004"),
    ],
)
def test_a_reply_costs_what_its_provider_charges(acme, connect, worker, kind, fields, dollars):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 1000, "output_tokens": 100}
    connect(kind, **fields).will(finishes(), usage=usage)
    run = acme.start()
    worker.drain()
    assert Decimal(run["cost_usd"]) == Decimal(dollars)


def test_a_reply_that_anthropic_kept_in_the_us_costs_a_tenth_more_and_still_fits_the_budget(acme, connect, worker):
    def use_it_all(body):
        usage.update(input_tokens=1000, output_tokens=body["max_tokens"])
        return Answer([finishes()], usage=usage)

    usage, connect(Provider).script = {"inference_geo": "us"}, use_it_all
    run = acme.start(limits={"max_cost_usd": "0.15"})
    worker.drain()
    assert Decimal(run["cost_usd"]) == Decimal(2200 + 11 * usage["output_tokens"]) / 10**6 <= Decimal("0.15")


@pytest.mark.parametrize(
    ("model", "input_price"),
    [
        ("claude-haiku-4-5-20251001", "1"),
        ("claude-haiku-4-5@20251001", "1"),
        ("global.anthropic.claude-haiku-4-5-20251001-v1:0", "1"),
        ("us-gov.anthropic.claude-opus-4-6-v1", "5.5"),
        ("global.anthropic.claude-opus-5", "5"),
        ("arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-opus-5-6", "4.4"),
        ("arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/abc", None),
        ("claude-opus-5-9", None),
        ("my-claude-opus-5", None),
    ],
)
def test_a_clouds_model_id_gets_its_price(model, input_price):
    price = PriceList({}).get(model)
    assert (price and price.input) == (input_price and Decimal(input_price))


@every_kind
def test_the_model_sees_attached_files_and_images_in_results(acme, connect, service, worker, kind):
    cloud, photo, receipt = connect(kind), image((50, 50)), pdf("Paid")
    acme.workspace()
    acme.founder.put_file("shared/receipt.pdf", receipt)
    service.reply = lambda request: Response(200, photo, {"Content-Type": "image/png"})
    cloud.will(calls("act", n=1), calls("act", n=2))
    run = acme.start(files=["shared/receipt.pdf"], by=acme.founder)
    worker.drain()
    counts = [cloud.prompt().count(base64.b64encode(file).decode()) for file in (receipt, photo)]
    assert (run["status"], counts) == ("completed", [1, 2])


@pytest.mark.parametrize(("kind", "files_shown"), [(Provider, 2), (Bedrock, 0)])
def test_files_are_shown_only_while_they_fit_the_providers_requests(acme, connect, worker, kind, files_shown):
    cloud, paths = connect(kind), ["shared/a.pdf", "shared/b.pdf"]
    acme.workspace()
    for path in paths:
        writer = PdfWriter(BytesIO(pdf(path)))
        writer.add_attachment("scan", bytes(7_600_000))
        writer.write(saved := BytesIO())
        acme.founder.put_file(path, saved.getvalue())
    run = acme.start(files=paths, by=acme.founder)
    worker.drain()
    assert (run["status"], cloud.prompt().count('"type": "document"')) == ("completed", files_shown)


def closed_in_the_arguments(frames):
    return takewhile(lambda frame: b"A-17" not in frame, frames)


def closed_after_the_arguments(frames):
    return takewhile(lambda frame: b"message_delta" not in frame, frames)


def hung_up(frames):
    yield from islice(frames, 4)
    raise ConnectionError


def failed_midway(frames):
    yield from islice(frames, 4)
    yield encode_frame(make_error_body("overloaded_error", "Overloaded"))


@every_kind
def test_no_call_is_sent_from_a_broken_stream_and_what_was_streamed_is_charged(acme, connect, service, worker, kind):
    cloud = connect(kind)
    breaks = [closed_in_the_arguments, closed_after_the_arguments, hung_up, failed_midway]
    for deliver in breaks:
        cloud.will(calls("act", cents=1200, order="A-17"), deliver=deliver)
    cloud.will({**calls("act"), "input": '{"cents": 12'}, stop_reason="max_tokens")
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], run.call_statuses(), service.received) == ("completed", ["cancelled"], [])
    failures = [event["data"] for event in run.events("model.failed")]
    charged = [(sum(one["usage"].values()) > 200, Decimal(one["cost_usd"]) > 0, one["is_estimate"]) for one in failures]
    assert charged == [(True, True, True)] * 4
    assert "Overloaded" in failures[-1]["error"]


@every_kind
def test_errors_are_retried_repaired_or_reported_as_their_cause_deserves(acme, connect, worker, kind):
    cloud = connect(kind)
    cloud.will(calls("act"))
    for status in (429, 500, 503):
        cloud.will_answer(status)
    cloud.will_answer(400, "Input is too long for requested model.")
    cloud.will_answer(403, "You may not use this model.")
    run = acme.start()
    worker.drain_through_retries()
    assert (run.state(), len(run.events("model.failed"))) == (("needs_human", "provider_error"), 5)
    assert [event["data"]["reason"] for event in run.events("segment.started")] == ["full"]
    asked = cloud.url + cloud.received[-1].target
    assert f"403 error_403: You may not use this model. The request was for {asked}. Check the" in run["stop_detail"]


@every_kind
@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
def test_a_base_url_works_with_or_without_v1(acme, serve, kind, ending):
    cloud = serve(kind)
    cloud.register(acme, base_url=cloud.url + ("/anthropic" if kind is Mantle else "") + ending)
    tested = acme.admin.post("/model-providers/cloud/test")
    assert (tested["ok"], tested["error"], tested["model"]) == (True, None, kind.model_id)
    assert "shipped" in cloud.told()


@every_kind
def test_headers_reach_a_companys_proxy_and_a_secret_one_is_never_shown(acme, connect, worker, kind):
    secret = "the-proxys-own-long-secret"
    acme.admin.post("/credentials", name="proxy", value=secret)
    cloud = connect(kind, headers={"X-Team": "support", "X-Proxy-Key": {"credential": "proxy"}})
    cloud.will_answer(403, f"The key {secret} has expired.")
    run = acme.start()
    worker.drain()
    assert [cloud.received[-1].headers[name] for name in ("X-Team", "X-Proxy-Key")] == ["support", secret]
    assert "The key [redacted] has expired" in run["stop_detail"]
    assert secret not in str([acme.admin.list("/model-providers"), acme.auditor.list("/audit-events")])


def connect_sdk(cloud):
    options = {"http_client": httpx2.Client(trust_env=False), "max_retries": 0}
    aws = {"aws_access_key": Mantle.key_id, "aws_secret_key": Mantle.secret, "aws_region": "eu-central-1"}
    google = {"access_token": cloud.key, "region": "europe-west1", "project_id": "acme-agents"}
    return {
        Provider: lambda: anthropic.Anthropic(api_key=cloud.key, base_url=cloud.url, **options),
        Bedrock: lambda: anthropic.AnthropicBedrock(base_url=cloud.url, **aws, **options),
        Mantle: lambda: anthropic.AnthropicBedrockMantle(base_url=f"{cloud.url}/anthropic", **aws, **options),
        Vertex: lambda: anthropic.AnthropicVertex(base_url=f"{cloud.url}/v1", **google, **options),
        Foundry: lambda: anthropic.AnthropicFoundry(api_key=cloud.key, base_url=f"{cloud.url}/anthropic", **options),
        OpenAI: lambda: openai.OpenAI(api_key=cloud.key, base_url=f"{cloud.url}/v1", **options),
    }[type(cloud)]()


@every_kind
def test_the_makers_sdk_sends_the_same_request_and_understands_the_stand_in(acme, connect, worker, kind):
    """The stand-ins were written by hand, so this is what ties them to the real services."""
    cloud = connect(kind, agent={"effort": "high"})
    acme.start()
    worker.drain()
    ours = cloud.received[-1]
    fields = {name: value for name, value in ours.json().items() if name not in ("anthropic_version", "stream")}
    cloud.will(says("Paying."), calls("act", cents=1))
    with connect_sdk(cloud) as sdk:
        if kind is OpenAI:
            with sdk.chat.completions.stream(**fields) as stream:
                [call] = stream.get_final_completion().choices[0].message.tool_calls
            arguments = json.loads(call.function.arguments)
        else:
            with sdk.messages.stream(**fields | {"model": kind.model_id}) as stream:
                arguments = stream.get_final_message().content[1].input
    theirs = cloud.received[-1]
    assert (arguments, theirs.target, theirs.json()) == ({"cents": 1}, ours.target, ours.json())
    for name in ("anthropic-version", "x-api-key", "api-key", "content-type"):
        assert ours.headers[name] == theirs.headers[name]
