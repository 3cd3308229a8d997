"""Registering tools and agents."""

from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retinue.demo.fake_model import calls
from retinue.demo.fake_model_rules import _check_tools
from retinue.tools import model_schemas, validation_effort
from tests.support.fakes import finishes

URL = "https://shop.example"
TOOL = {"name": "t", "description": "d", "input_schema": {"type": "object"}, "http": {"method": "GET", "url": URL}}
STRING = {"type": "string"}


def http(**changes):
    return {"http": {**TOOL["http"], **changes}}


def doubling_references(levels):
    refs = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": {**refs, f"d{levels}": {}}, "$ref": "#/$defs/d0"}


@pytest.mark.parametrize(
    ("change", "field", "words"),
    [
        ({"name": "has space"}, "name", "Use letters"),
        ({"name": "finish"}, "name", "reserved for Retinue"),
        ({"name": "tool_" + "0" * 32}, "name", "look like an id"),
        ({"description": " "}, "description", "blank"),
        ({"risk": "none"}, "risk", "not a valid choice"),
        ({"timeout_seconds": 0}, "timeout_seconds", "greater"),
        ({"side_effects": {"reversible": True}}, "side_effects.access", "required"),
        ({"describe": "args.cents +"}, "describe", "not valid CEL"),
        ({"describe": "1 + 1"}, "describe", "must give a string"),
        ({"input_schema": {"type": "array"}}, "input_schema", "must be an object"),
        ({"input_schema": {"properties": {"a": {"type": "text"}}}}, "input_schema", "properties.a.type"),
        ({"input_schema": {"properties": {"a": {"pattern": "("}}}}, "input_schema", "regex"),
        ({"input_schema": {"properties": {"a": {"$ref": "https://shop.example/a"}}}}, "input_schema", "shop.example/a"),
        ({"input_schema": {"$ref": "#/$defs/missing"}}, "input_schema", "missing"),
        ({"input_schema": {"allOf": [{"$ref": "#"}]}}, "input_schema", "circular"),
        ({"input_schema": doubling_references(20)}, "input_schema", "expands"),
        (http(url="ftp://shop.example"), "http.url", "https://"),
        (http(url="https://user:pw@shop.example"), "http.url", "credential"),
        (http(url="https://{host}/a"), "http.url", "only in the URL's path"),
        (http(url="https://shop.example{path}"), "http.url", "only in the URL's path"),
        (http(url=f"{URL}/?a={{a}}"), "http.url", "only in the URL's path"),
        (http(url=f"{URL}/{{order}}"), "http.url", "no such argument"),
        (http(url="http://10.0.0.1/"), "http.url", "RETINUE_ALLOWED_NETWORKS"),
        (http(headers={"Host": "other"}), "http.headers", "sets Host itself"),
        (http(headers={"authorization": "Bearer x"}), "http.headers", "http.auth"),
        (http(headers={"X-A": "a\r\nb: c"}), "http.headers.X-A", "one line"),
        (http(auth={"credential": "model", "header": "A", "query": "b"}), "http.auth.query", "not both"),
        (http(verb="GET"), "http.verb", "Unknown field"),
    ],
)
def test_a_bad_tool_is_refused_with_its_cause(acme, change, field, words):
    error = acme.founder.refused("POST", "/tools", **TOOL | change)
    assert (error["status"], error["attr"]) == (400, field)
    assert words in error["detail"]
    assert acme.founder.list("/tools") == acme.founder.list("/audit-events", type="tool.*") == []


def test_each_change_makes_a_version_and_the_old_ones_stay(acme):
    acme.admin.post("/tools", **TOOL, risk="low", side_effects={"access": "write", "reversible": True})
    changed = acme.admin.patch("/tools/t", http={"method": "POST"}, side_effects={"summary": "Pays"})
    assert (changed["version"], changed["http"]["url"], changed["side_effects"]["reversible"]) == (2, URL, True)
    assert acme.admin.patch("/tools/t", description="d", metadata={"team": "a"})["version"] == 2
    versions = acme.admin.list("/tools/t/versions", limit=1)
    assert [(version["version"], version["http"]["method"]) for version in versions] == [(2, "POST"), (1, "GET")]

    assert acme.admin.refused("POST", "/tools", **TOOL)["code"] == "unique"
    acme.admin.delete("/tools/t")
    assert acme.admin.refused("PATCH", f"/tools/{changed['id']}", risk="high")["code"] == "archived"
    assert acme.admin.post("/tools", **TOOL)["id"] != changed["id"]


AWKWARD_SCHEMAS = {
    "a union at the root": (
        {"oneOf": [{"properties": {key: STRING}, "required": [key]} for key in ("email", "phone")]},
        {"email": "a@example.com"},
        {"email": "a@example.com", "phone": "1"},
    ),
    "a reference at the root": (
        {"$ref": "#/definitions/A", "definitions": {"A": {"allOf": [{"properties": {"n": {"type": "integer"}}}]}}},
        {"n": 1},
        {"n": "one"},
    ),
    "a draft-07 tuple": (
        {"properties": {"at": {"type": "array", "items": [STRING, {"type": "number"}], "additionalItems": False}}},
        {"at": ["x", 1]},
        {"at": [1, "x"]},
    ),
    "a draft-04 bound": (
        {"properties": {"n": {"minimum": 0, "exclusiveMinimum": True}}},
        {"n": 1},
        {"n": 0},
    ),
    "recursion": (
        {"properties": {"name": STRING, "parts": {"type": "array", "items": {"$ref": "#"}}}},
        {"parts": [{"parts": [{"name": "bolt"}]}]},
        {"parts": [{"parts": [{"name": 5}]}]},
    ),
    "keys by pattern": ({"patternProperties": {"^x-": STRING}}, {"x-a": "1"}, {"y": "1"}),
}


@pytest.mark.parametrize("name", AWKWARD_SCHEMAS)
def test_the_model_gets_a_schema_it_accepts_and_the_original_judges(acme, model, service, worker, name):
    schema, good, bad = AWKWARD_SCHEMAS[name]
    acme.agent(acme.tool(service.url, input_schema=schema))
    model.will(calls("act", **bad), calls("act", **good))
    run = acme.start()
    worker.drain()
    assert run.call_statuses() == ["failed", "succeeded"]
    assert [request.json() for request in service.received] == [good]


def test_names_and_keys_that_the_model_api_refuses_get_aliases(acme, model, service, worker):
    schema = {"properties": {"StartTime<": STRING, "StartTime>": STRING, "in": {"properties": {"ids[]": {}}}}}
    acme.agent(acme.tool(service.url, "calls.list", input_schema=schema), output_schema={"properties": {"a b": {}}})
    [version] = acme.admin.list("/tools/calls.list/versions")
    before, after, _ = version["model_schema"]["properties"]
    [ids] = version["model_schema"]["properties"]["in"]["properties"]
    model.will(calls(version["model_name"], **{before: "9", after: "8", "in": {ids: [1]}}))
    model.will(finishes({model_schemas.as_model_name("a b"): 1}))
    run = acme.start()
    worker.drain()
    assert service.received[0].json() == {"StartTime<": "9", "StartTime>": "8", "in": {"ids[]": [1]}}
    assert (run.calls()[0]["tool_name"], run["output"]) == ("calls.list", {"a b": 1})
    assert acme.admin.refused("POST", "/tools", **TOOL | {"name": version["model_name"]})["code"] == "unique"


def schemas_around(inner):
    some, keys = st.lists(inner, min_size=1, max_size=3), st.text("ab<[ é", max_size=3)
    keywords = {
        "properties": st.dictionaries(keys, inner, max_size=3),
        "required": st.lists(keys, unique=True, max_size=2),
        "items": inner | some,
        "$defs": st.fixed_dictionaries({"a": inner}),
        **dict.fromkeys(["allOf", "anyOf", "oneOf"], some),
        **dict.fromkeys(["additionalProperties", "not", "then", "additionalItems"], inner),
    }
    chosen = st.lists(st.sampled_from(sorted(keywords)), min_size=1, max_size=3, unique=True)
    return chosen.flatmap(lambda names: st.fixed_dictionaries({name: keywords[name] for name in names}))


LEAVES = st.sampled_from([{}, STRING, True, False, {"$ref": "#"}, {"$ref": "#/$defs/a"}, {"$ref": "#/anyOf/0"}])


@settings(max_examples=400)
@given(schemas_around(st.recursive(LEAVES, schemas_around, max_leaves=6)))
def test_any_schema_is_refused_with_a_reason_or_made_acceptable(schema):
    try:
        converted = model_schemas.convert_arguments(schema)
    except ValueError:
        return
    _check_tools([{"name": "t", "input_schema": converted.schema}])


def test_a_rollback_restores_behaviour_and_no_right(acme):
    tool = acme.admin.post("/tools", **TOOL)
    assert acme.agent(tool, limits={"max_steps": 9})["tools"] == [tool["id"]]
    assert acme.admin.patch("/agents/support", tools=[], limits={"max_steps": 3})["version"] == 1
    acme.admin.patch("/agents/support", instructions="Be brief.", model="fast")

    agent = acme.admin.post("/agents/support/rollback", version=1)
    assert (agent["version"], agent["instructions"], agent["model"]) == (3, "Help.", "balanced")
    assert (agent["tools"], agent["limits"]["max_steps"]) == ([], 3)
    assert [v["instructions"] for v in acme.admin.list("/agents/support/versions")] == ["Help.", "Be brief.", "Help."]
    assert acme.admin.refused("POST", "/agents/support/rollback", version=9)["attr"] == "version"


def test_an_agent_has_one_grant_for_a_tool(acme):
    tool, agent = acme.admin.post("/tools", **TOOL), acme.agent()
    grant = acme.admin.post("/agents/support/grants", tool="t")
    assert (grant["agent"], grant["tool"]) == (agent["id"], tool["id"])
    assert acme.admin.refused("POST", "/agents/support/grants", tool="t")["code"] == "unique"
    acme.admin.delete(f"/agents/support/grants/{grant['id']}")
    assert acme.admin.list("/agents/support/grants") == []


@pytest.mark.parametrize("field", ["output_schema", "context_schema"])
def test_an_agents_schemas_are_checked(acme, field):
    for schema in ({"type": 5}, doubling_references(20)):
        assert acme.admin.refused("POST", "/agents", name="a", instructions="i", **{field: schema})["attr"] == field
    assert acme.admin.list("/agents") == []


def test_a_value_that_would_stall_the_validator_is_refused(acme, model, service, worker):
    def nested(levels):
        return {"a": nested(levels - 1)} if levels else {}

    doubling = {"allOf": [{"properties": {"a": {"$ref": "#"}}}] * 2}
    acme.agent(acme.tool(service.url, input_schema=doubling), context_schema=doubling)
    refusal = acme.integrator.refused("POST", "/runs", agent="support", input="Hi", context=nested(60))
    assert (refusal["attr"], "too deeply nested" in refusal["detail"]) == ("context", True)
    model.will(calls("act", **nested(60)), calls("act", **nested(8)))
    run = acme.start(context=nested(8))
    worker.drain()
    assert run.call_statuses() == ["failed", "succeeded"]


def test_work_that_doubles_is_refused_without_being_gone_through(monkeypatch):
    visits, inside = [], validation_effort._pair_children
    monkeypatch.setattr(validation_effort, "_pair_children", lambda *pair: visits.append(1) or inside(*pair))
    value = reduce(lambda inner, _: {"a": inner}, range(60), {})
    assert validation_effort.is_too_expensive(
        value, {"allOf": [{"properties": {"a": {"$ref": "#"}}} for _ in range(2)]}
    )
    assert len(visits) < 200


def test_a_risk_cannot_be_lowered_while_the_effects_are_undeclared(acme, service):
    acme.tool(service.url, kind={})
    assert acme.admin.refused("PATCH", "/tools/act", risk="low")["attr"] == "side_effects"
    assert acme.admin.patch("/tools/act", risk="low", side_effects={"access": "write"})["risk"] == "low"
