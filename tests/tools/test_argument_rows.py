"""A tool's arguments as rows, or from an example."""

import pytest

from retinue.tools.argument_rows import add_example, apply_rows, list_rows
from retinue.tools.model_schemas import convert_arguments

SCHEMA = {
    "type": "object",
    "properties": {
        "order": {"type": "string", "pattern": "^A-"},
        "cents": {"type": "integer", "minimum": 1},
        "fee": {"type": "string", "x-money": {"currency": "USD", "minor_units": 3, "preview_fields": ["paid"]}},
        "address": {"$ref": "#/$defs/Address"},
        "anything": True,
    },
    "allOf": [{"properties": {"shared": {"type": "boolean"}}}],
    "required": ["cents", "order"],
    "$defs": {"Address": {"type": "object", "description": "Where to."}},
}


def test_rows_change_only_what_they_say():
    order, cents, fee, *rest = rows = list_rows(SCHEMA)
    assert apply_rows(SCHEMA, rows) == SCHEMA
    mark = {"currency": "EUR", "minor_units": True}
    renamed = order | {"name": "id", "previous_name": "order", "description": "Its id."}
    changed = apply_rows(SCHEMA, [renamed, cents | {"type": "money", **mark}, fee | {"currency": "EUR"}, *rest])
    assert [changed["properties"][name] for name in ("id", "cents", "fee")] == [
        {"type": "string", "pattern": "^A-", "description": "Its id."},
        {"type": "integer", "minimum": 1, "x-money": mark},
        {"type": "string", "x-money": {"currency": "EUR", "minor_units": 3, "preview_fields": ["paid"]}},
    ]
    assert changed["required"] == ["cents", "id"]
    assert apply_rows(SCHEMA, [order | {"type": "integer"}, *rest])["properties"]["order"] == {"type": "integer"}
    for wrong, problem in [(rows[:-1], "shared part"), ([*rows, order], "twice")]:
        with pytest.raises(ValueError, match=problem):
            apply_rows(SCHEMA, wrong)


def test_an_example_adds_what_is_missing():
    added = add_example(SCHEMA, {"order": 1, "lines": [{"count": 1}, {"count": 1.5}], "note": None})
    assert added["properties"] == SCHEMA["properties"] | {
        "lines": {"type": "array", "items": {"type": "object", "properties": {"count": {"type": "number"}}}},
        "note": {},
    }
    assert added["required"] == ["cents", "order", "lines"]


def test_the_model_is_told_about_money_in_words():
    fee = convert_arguments(SCHEMA).schema["properties"]["fee"]
    assert fee == {"type": "string", "description": "An amount in USD: 15000 means $15.00."}


def test_the_api_takes_and_gives_rows_and_checks_money(acme, service):
    tool = {"name": "pay", "description": "Pays.", "http": {"method": "POST", "url": service.url}}
    cents = {"name": "cents", "type": "money", "currency": "USD", "minor_units": True}
    for attr, given in [
        ("input_schema", {}),
        ("input_schema", {"input_schema": {}, "arguments": []}),
        ("input_schema", {"input_schema": {"properties": {"cents": {"x-money": {"currency": "dollars"}}}}}),
        ("arguments.0.currency", {"arguments": [cents | {"currency": "ABC"}]}),
        ("arguments.0.minor_units", {"arguments": [{"name": "cents", "type": "money", "currency": "USD"}]}),
    ]:
        assert acme.admin.refused("POST", "/tools", **tool, **given)["attr"] == attr
    made = acme.admin.post("/tools", **tool, arguments=[cents], example={"order": "A-17", "cents": 5})
    assert [(row["name"], row["type"], row["required"]) for row in made["arguments"]] == [
        ("cents", "money", False),
        ("order", "string", True),
    ]
    assert acme.admin.patch("/tools/pay", arguments=made["arguments"])["version"] == 1


def test_a_manifest_takes_rows_and_exports_the_schema(acme):
    manifest = "tools: [{name: pay, description: Pays., client: {}, arguments: [{name: order, type: string}]}]"
    assert acme.admin.send("POST", "/manifest", content=manifest).status_code == 200
    assert "input_schema:" in acme.admin.send("GET", "/manifest").text
