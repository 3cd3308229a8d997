"""Text of few bytes and very many values is refused before it is parsed."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retinue.core import outbound
from retinue.core.addresses import list_allowed_networks
from retinue.core.json_size import ValueCounter
from retinue.demo.loopback import Response

MANY = "[" + "{}," * 1_200_000 + "{}]"
JSON_TYPE, EVENT_STREAM = {"Content-Type": "application/json"}, {"Content-Type": "text/event-stream"}

_texts = st.text('a",:[{\\\n')
_values = st.recursive(_texts | st.integers(), lambda some: st.lists(some) | st.dictionaries(_texts, some))


def values_in(value):
    if isinstance(value, dict):
        return max(1, 2 * len(value)) + sum(map(values_in, value.values()))
    return max(1, len(value)) + sum(map(values_in, value)) if isinstance(value, list) else 0


@given(_values, st.integers(1, 7))
def test_the_count_ignores_what_is_in_strings_however_the_text_is_cut(value, size):
    text, counter = json.dumps(value).encode(), ValueCounter()
    for start in range(0, len(text), size):
        counter.feed(text[start : start + size])
    assert counter.values == values_in(value)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/tool-sources", MANY),
        ("/tool-sources", f'{{"name": "n", "openapi": {MANY}}}'.encode("utf-16")),
        ("/tool-sources", json.dumps({"name": "n", "openapi": {"document": f'{{"openapi": "3.1.0", "x": {MANY}}}'}})),
        ("/tool-sources", json.dumps({"name": "n", "openapi": {"document": MANY}})),
        ("/manifest", "agents:\n" + "- {}\n" * 1_200_000),
        ("/eval-sets/set/import", MANY),
        ("/eval-sets/set/import", "{}\n" * 1_200_000),
        ("/eval-sets/set/import", "name,input\n" + "a,b\n" * 1_200_000),
        ("/eval-sets/set/import", f'name,input,context\na,b,"{MANY}"'),
    ],
    ids=["body", "UTF-16", "JSON document", "YAML document", "manifest", "case list", "case lines", "rows", "cell"],
)
def test_a_request_of_too_many_values_gets_a_413(acme, path, body):
    if "eval" in path:
        acme.founder.post("/eval-sets", name="set", agent=acme.agent()["name"])
    response = acme.founder.send("POST", path, content=body)
    assert (response.status_code, response.json()["errors"][0]["code"]) == (413, "too_large")


def test_a_document_that_is_far_too_long_is_refused_before_the_body_is_parsed(acme):
    unclosed = '{"name": "n", "openapi": {"document": "' + "a" * 12 * 2**20
    assert acme.founder.send("POST", "/tool-sources", content=unclosed).status_code == 413


def test_a_fetched_document_and_an_mcp_servers_reply_are_bounded_too(acme, service):
    service.reply = lambda request: Response(200, f'{{"openapi": "3.1.0", "result": {MANY}}}'.encode(), JSON_TYPE)
    assert acme.admin.refused("POST", "/tool-sources", name="a", openapi={"url": service.url})["status"] == 413
    assert (
        "keys and values" in acme.admin.refused("POST", "/tool-sources", name="b", mcp={"url": service.url})["detail"]
    )


def test_a_tools_reply_of_too_many_values_is_taken_as_text(acme, service):
    service.reply = lambda request: Response(200, MANY.encode(), JSON_TYPE)
    acme.tool(service.url)
    tried = acme.admin.post("/tools/act/try", arguments={})
    assert (tried["ok"], type(tried["result"])) == (True, str)


def test_a_model_providers_reply_is_bounded_too(acme, model, worker):
    acme.agent()
    model.answers.append(Response(200, f"event: message_start\ndata: {MANY}\n\n".encode(), EVENT_STREAM))
    run = acme.start()
    worker.drain()
    assert "keys and values" in run["stop_detail"]


def test_a_long_event_stream_is_counted_event_by_event(service):
    body = (b"data: [" + b"1," * 1000 + b"1]\n\n") * 1500
    service.reply = lambda request: Response(200, body, EVENT_STREAM)
    with outbound.client(list_allowed_networks(["127.0.0.1/32"]), seconds=60, max_bytes=2**25, is_json=True) as client:
        assert client.get(service.url).content == body


def test_a_large_document_imports_whatever_its_descriptions_hold(acme):
    schemas = {f"S{n}": {"type": "object", "description": 'a, "b": [{c}], ' * 20} for n in range(20_000)}
    paths = {"/x": {"get": {"operationId": "x"}}}
    document = {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}
    given = {"document": json.dumps(document), "base_url": "http://127.0.0.1:1"}
    assert acme.admin.post("/tool-sources", name="large", openapi=given)["imported"] == 1
