"""The API may grow, but must keep serving clients of the released document."""

import gzip
import json
from pathlib import Path

import pytest

from tests.support.compatibility import breaking_changes

ROOT = Path(__file__).parents[2]
GONE = object()
TEXT, NULL = {"type": "string"}, {"type": "null"}


def released():
    return json.loads(gzip.decompress((ROOT / "tests/releases/openapi.json.gz").read_bytes()))


def test_the_openapi_file_breaks_no_client_of_the_released_one():
    problems = breaking_changes(released(), json.loads((ROOT / "docs/openapi.json").read_text()))
    assert not problems, "\n".join(problems)


def test_a_change_deep_in_the_real_document_is_named_at_its_routes():
    changed = released()
    del changed["components"]["schemas"]["Run"]["properties"]["status"]
    expected = {"GET /v1/runs 200.data[].status: removed", "POST /v1/runs 202.status: removed"}
    assert expected <= set(breaking_changes(released(), changed))


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def sample(place=None, value=None):
    """A small document, with `value` put at a place such as `input name maxLength`."""
    limit = {"in": "query", "name": "limit", "schema": {"type": "integer", "maximum": 200, "default": 50}}
    inputs = {
        "name": {"type": "string", "minLength": 1, "maxLength": 60},
        "kind": {"type": "string", "enum": ["cat", "dog"]},
        "weight": {"type": ["number", "null"], "minimum": 0},
        "tags": {"type": "array", "items": dict(TEXT), "maxItems": 5},
        "labels": {"type": "object", "additionalProperties": {}},
        "mother": {"oneOf": [ref("PetRequest"), NULL]},
    }
    replies = {
        "id": dict(TEXT),
        "born": {"type": "string", "format": "date"},
        "kind": {"type": "string", "enum": ["cat", "dog"]},
        "age": {"type": ["integer", "null"]},
        "owner": {"allOf": [ref("Owner")], "readOnly": True},
        "young": {"type": "array", "items": ref("Pet")},
    }
    schemas = {
        "PetRequest": {"type": "object", "properties": inputs, "required": ["name"], "additionalProperties": False},
        "Pet": {"type": "object", "properties": replies, "required": ["id"]},
        "Owner": {"type": "object", "properties": {"email": TEXT}},
    }
    post = {
        "operationId": "pets_create",
        "parameters": [limit],
        "requestBody": {"content": {"application/json": {"schema": ref("PetRequest")}}},
        "responses": {"201": {"content": {"application/json": {"schema": ref("Pet")}}}, "4XX": {}},
    }
    paths = {"/pets": {"post": post}}
    if place:
        first, *between, last = place.split()
        at = {"paths": paths, "post": post, "limit": limit, "schemas": schemas, "input": inputs, "reply": replies}[
            first
        ]
        for name in between:
            at = at[name]
        at[last] = value
        if value is GONE:
            del at[last]
    return {"paths": paths, "components": {"schemas": schemas}}


@pytest.mark.parametrize(
    ("place", "value", "problem"),
    [
        ("paths /pets", GONE, ": removed"),
        ("paths /pets post", GONE, ": removed"),
        ("post operationId", "pets_add", ": operationId changed"),
        ("post security", [{"key": []}], ": authentication changed"),
        ("post responses 201", GONE, "201: removed"),
        ("post responses 201 content", {"text/csv": {}}, "201 application/json: removed"),
        ("post parameters", [], "parameters.query.limit: removed"),
        ("limit in", "header", "parameters.query.limit: removed"),
        ("limit required", True, "parameters.query.limit: newly required"),
        ("limit schema maximum", 100, "parameters.query.limit: maximum lowered"),
        ("limit schema default", 20, "parameters.query.limit: default changed"),
        ("post requestBody", GONE, "body application/json: removed"),
        ("post requestBody required", True, "body: newly required"),
        ("schemas PetRequest required", ["name", "kind"], "body.kind: newly required"),
        ("input kind", GONE, "body.kind: removed"),
        ("input kind enum", ["cat", "fish"], "body.kind: enum narrowed"),
        ("input name enum", ["Rex"], "body.name: enum narrowed"),
        ("input name maxLength", 59, "body.name: maxLength lowered"),
        ("input name minLength", 2, "body.name: minLength raised"),
        ("input name pattern", "^[a-z]+$", "body.name: pattern changed"),
        ("input weight type", ["integer", "null"], "body.weight: no longer takes number"),
        ("input weight type", "number", "body.weight: no longer takes null"),
        ("input weight minimum", 1, "body.weight: minimum raised"),
        ("input weight maximum", 99, "body.weight: maximum lowered"),
        ("input tags maxItems", 4, "body.tags: maxItems lowered"),
        ("input tags uniqueItems", True, "body.tags: uniqueItems changed"),
        ("input tags items type", "integer", "body.tags[]: no longer takes string"),
        ("input labels additionalProperties", TEXT, "body.labels.*: no longer takes any type"),
        ("input labels additionalProperties", False, "body.labels: no longer takes other fields"),
        ("input mother", ref("PetRequest"), "body.mother: no longer takes null"),
        ("reply id", GONE, "201.id: removed"),
        ("schemas Owner properties email", GONE, "201.owner.email: removed"),
        ("schemas Pet required", [], "201.id: may now be absent"),
        ("reply id type", "integer", "201.id: may now be integer"),
        ("reply id type", GONE, "201.id: may now be any type"),
        ("reply id type", ["string", "null"], "201.id: may now be null"),
        ("reply owner", {"oneOf": [ref("Owner"), NULL]}, "201.owner: may now be null"),
        ("reply age type", ["number", "null"], "201.age: may now be number"),
        ("reply born format", "date-time", "201.born: format changed"),
        ("reply young items", TEXT, "201.young[]: may now be string"),
    ],
)
def test_a_breaking_change_is_named(place, value, problem):
    [found] = breaking_changes(sample(), sample(place, value))
    assert found.removeprefix("POST /pets").strip() == problem


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("paths /owners", {"get": {"responses": {}}}),
        ("post responses 4XX", GONE),
        ("post responses 201 content text/csv", {}),
        ("limit schema maximum", 500),
        ("limit schema type", "number"),
        ("schemas PetRequest required", []),
        ("input colour", TEXT),
        ("input kind enum", ["cat", "dog", "fish"]),
        ("input kind enum", GONE),
        ("input name description", "What it answers to."),
        ("input name maxLength", GONE),
        ("input name type", ["string", "null"]),
        ("input weight", {"oneOf": [{"type": "number"}, NULL]}),
        ("reply colour", TEXT),
        ("reply kind enum", ["cat", "dog", "fish"]),
        ("reply age type", "integer"),
        ("reply owner", {"type": "object", "properties": {"email": TEXT}}),
        ("schemas Pet required", ["id", "kind"]),
    ],
)
def test_growth_and_rewording_break_nothing(place, value):
    assert breaking_changes(sample(), sample(place, value)) == []
