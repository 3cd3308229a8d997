"""A tool's `destinations` and `untrusted_output`, and a grant's `any_destination`."""

import json

import pytest

from retinue.tools.argument_paths import find_problem
from retinue.tools.model_schemas import convert_arguments
from tests.support.console import signed_in
from tests.support.openapi import document

TEXT = {"type": "string"}
SCHEMA = {
    "type": "object",
    "properties": {
        "channel": TEXT,
        "a.b": TEXT,
        "número": TEXT,
        "extra": {"type": "object"},
        "cc": {"type": "array", "items": TEXT},
        "payee": {"anyOf": [{"$ref": "#/$defs/party"}, {"type": "null"}]},
        "items": {"type": "array", "items": {"$ref": "#/$defs/party"}},
    },
    "$defs": {"party": {"type": "object", "properties": {"id": TEXT, "bank": {"$ref": "#/$defs/party"}}}},
}


@pytest.mark.parametrize("path", ["channel", "a.b", "número", "extra.any.thing", "cc", "payee.id", "items.bank.id"])
def test_a_path_follows_references_alternatives_and_lists(path):
    assert find_problem(convert_arguments(SCHEMA), path) is None


@pytest.mark.parametrize(
    ("path", "problem"),
    [
        ("chanel", "no argument named `chanel`. Its arguments are: channel, a.b, número"),
        ("items[0].id", "no argument named `items[0].id`"),
        ("payee.iban", "`payee` has no field named `iban`. Its fields are: id, bank."),
        ("channel.id", "`channel` has no field named `id`"),
        ("cc.address", "`cc` has no field named `address`"),
        ("extra.", "`extra` has no field"),
    ],
)
def test_a_path_that_no_call_can_have_is_explained(path, problem):
    assert problem in find_problem(convert_arguments(SCHEMA), path)


def test_the_settings_are_versioned_and_a_schema_cannot_drop_a_destination(acme, service):
    acme.tool(service.url, input_schema=SCHEMA)
    assert acme.admin.refused("PATCH", "/tools/act", destinations=["chanel"])["attr"] == "destinations"
    acme.admin.patch("/tools/act", destinations=["channel"], untrusted_output=True)
    versions = [(one["destinations"], one["untrusted_output"]) for one in acme.admin.list("/tools/act/versions")]
    assert versions == [(["channel"], True), ([], False)]
    renamed = {"properties": {"room": TEXT}}
    assert "not in the new schema" in acme.admin.refused("PATCH", "/tools/act", input_schema=renamed)["detail"]
    assert acme.admin.patch("/tools/act", input_schema=renamed, destinations=["room"])["version"] == 3


def test_the_settings_are_given_on_acceptance_and_outlast_a_sync(acme, imports):
    def describe(*names):
        parameters = [{"name": name, "in": "query", "schema": TEXT} for name in names]
        return document({f"/{name}": {"get": {"operationId": name, "parameters": parameters}} for name in "ab"})

    def sync(*names):
        acme.admin.patch("/tool-sources/api", openapi={"document": json.dumps(describe(*names))})

    def read_settings(name):
        tool, version = acme.admin.get(f"/tools/{name}"), acme.admin.list(f"/tools/{name}/versions")[0]
        assert (tool["destinations"], tool["untrusted_output"]) == (
            version["destinations"],
            version["untrusted_output"],
        )
        return tool["destinations"], tool["untrusted_output"]

    imports(describe("to"))
    acme.admin.post("/tools/bulk/accept", tools=["a"], untrusted_output=True)
    acme.admin.post("/tools/bulk/accept", tools=["b"], destinations=["to"])
    assert [*map(read_settings, "ab")] == [([], True), (["to"], False)]
    sync("to", "text")
    acme.admin.post("/tools/bulk/accept", source="api")
    assert [*map(read_settings, "ab")] == [([], True), (["to"], False)]
    sync("room")
    assert acme.admin.refused("POST", "/tools/bulk/accept", source="api")["detail"].startswith("b: `to` is in")
    assert acme.admin.post("/tools/b/accept", destinations=["room"])["destinations"] == ["room"]


def test_any_destination_is_recorded_but_is_no_restriction_and_does_not_come_back(acme, service):
    acme.tool(service.url)
    acme.agent()
    grant = acme.admin.post("/agents/support/grants", tool="act", any_destination=True)
    [recorded, _] = acme.admin.post("/agents/support/explain", tool="act")["rules"]
    assert recorded["terms"] == {"any_destination": True}
    assert acme.founder.list("/audit-events", type="grant.created")[0]["data"]["after"]["any_destination"] is True
    assert acme.admin.list("/tool-access")[0]["holders"][0]["is_conditional"] is False
    assert acme.admin.patch(f"/agents/support/grants/{grant['id']}", hide=["$.card"])["any_destination"] is True
    acme.admin.delete(f"/agents/support/grants/{grant['id']}")
    again = acme.admin.post("/agents/support/grants", tool="act")
    assert (again["hide"], again["any_destination"]) == (["$.card"], False)


def test_the_console_changes_the_settings_and_tries_an_origin(acme, service):
    tool = acme.tool(service.url, input_schema=SCHEMA)
    agent, admin = acme.agent(tool), signed_in(acme, "admin")
    assert "no argument named" in admin.do("tools.update", {"id": tool["id"]}, destinations="chanel").text
    page = admin.do("tools.update", {"id": tool["id"]}, destinations="channel\r\npayee.id", untrusted_output="True")
    assert ("Outsiders can write its results" in page.text, "payee.id" in page.text) == (True, True)
    tried = {"tool": tool["id"], "arguments__0__name": "channel", "arguments__0__value": "C1"}
    tried |= {"origins__0__name": "channel", "origins__0__value": "file"}
    assert "Result text" in admin.open("/do/agents.explain", id=agent["id"]).text
    assert "came from a file" in admin.do("agents.explain", {"id": agent["id"]}, **tried).text
    [grant] = acme.admin.list("/agents/support/grants")
    admin.do("grants.update", {"agent": agent["id"], "id": grant["id"]}, any_destination="True")
    assert "came from a file" not in admin.do("agents.explain", {"id": agent["id"]}, **tried).text
