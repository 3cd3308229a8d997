"""Choosing which of a source's tools to import, accept and grant, and the warning about long lists."""

import json

import pytest

from retinue.agents import warnings
from tests.support.console import signed_in
from tests.support.openapi import document

FORGE = document(
    {
        "/issues": {
            "get": {"operationId": "issueList", "tags": ["Issue"]},
            "post": {"operationId": "issueCreate", "tags": ["Issue"]},
        },
        "/users": {
            "get": {"operationId": "userList", "tags": ["admin"]},
            "delete": {"operationId": "userDelete", "tags": ["admin"]},
        },
        "/logout": {"get": {"operationId": "logout"}},
    }
)
SELECTIONS = [
    ({"access": "read"}, {"access": "read"}, "issueList userList"),
    ({"tags": ["issue"]}, {"tag": "issue"}, "issueCreate issueList"),
    ({"methods": ["get"]}, {"method": "GET"}, "issueList logout userList"),
    ({"names": ["USER*"]}, {"name_pattern": "USER*"}, "userDelete userList"),
    ({"tags": ["admin"], "access": "write"}, {"tag": "admin", "access": "write"}, "userDelete"),
]


def names(rows, key="name"):
    return " ".join(sorted(row[key] for row in rows))


@pytest.mark.parametrize(("select", "query", "expected"), SELECTIONS)
def test_one_selection_means_the_same_for_listing_accepting_granting_and_importing(
    acme, imports, select, query, expected
):
    imports(FORGE)
    assert names(acme.admin.list("/tools", **query)) == expected
    acme.admin.post("/tools/bulk/accept", source="api", select=select)
    assert names(acme.admin.list("/tools", pending="false")) == expected
    acme.admin.post("/tools/bulk/accept", source="api")
    acme.agent()
    assert (
        names(acme.admin.post("/agents/support/grants", source="api", select=select)["data"], "tool_name") == expected
    )
    acme.admin.delete("/tool-sources/api")
    source = imports(FORGE, select=select)
    assert (names(acme.admin.list("/tools")), source["imported"] + source["not_selected"]) == (expected, 5)
    assert source["tags"] == {"Issue": 2, "admin": 2}


def test_accepting_many_gives_each_tool_the_version_and_events_that_accepting_one_does(acme, imports):
    def describe(name):
        tool, versions = acme.admin.get(f"/tools/{name}"), acme.admin.list(f"/tools/{name}/versions")
        events = [event for event in acme.auditor.list("/audit-events") if event["data"].get("tool") == tool["id"]]
        own = ("id", "tool", "name", "model_name", "created_at", "source", "advice")
        rows = [tool, *versions, *(event["data"] for event in events if event["type"] != "tool.created")]
        return [{key: value for key, value in row.items() if key not in own} for row in rows]

    imports(FORGE, "one"), imports(FORGE, "many")
    for name in ("issueList", "userDelete"):
        acme.admin.post(f"/tools/{name}/accept")
    acme.admin.post("/tools/bulk/accept", source="many")
    for name in ("issueList", "userDelete"):
        assert describe(f"many_{name}") == describe(name)


def test_a_declared_write_is_not_granted_as_a_read_whatever_its_source_suggests(acme, imports):
    imports(FORGE), acme.agent()
    acme.admin.post("/tools/bulk/accept", source="api")
    acme.admin.patch("/tools/userList", side_effects={"access": "write"})
    granted = acme.admin.post("/agents/support/grants", source="api", select={"access": "read"})
    assert names(granted["data"], "tool_name") == "issueList"


def test_a_selection_of_nothing_is_refused_and_a_narrower_one_waits(acme, imports, service):
    openapi = {"document": json.dumps(FORGE), "base_url": service.url}
    error = acme.admin.refused("POST", "/tool-sources", name="api", openapi=openapi, select={"tags": ["isue"]})
    assert (error["attr"], "Issue, admin" in error["detail"], acme.admin.list("/tool-sources")) == ("select", True, [])
    error = acme.admin.refused("POST", "/tool-sources", name="api", openapi=openapi, select={"tags": []})
    assert error["attr"] == "select.tags"
    imports(FORGE)
    for select in ({"tags": ["admin", "isue"]}, {"names": ["none*"]}):
        assert (
            acme.admin.refused("POST", "/tools/bulk/accept", source="api", select=select)["code"] == "nothing_selected"
        )
    assert (
        acme.admin.refused("POST", "/tools/bulk/accept", source="api", select={"names": []})["attr"] == "select.names"
    )
    assert acme.admin.patch("/tool-sources/api", select={"tags": ["admin"]})["removed"] == 3
    assert acme.admin.patch("/tool-sources/api", select=None)["removed"] == 0


def test_a_long_list_of_tools_is_warned_of_before_and_after_it_is_granted(acme, imports, monkeypatch):
    monkeypatch.setattr(warnings, "MAX_LISTED_TOOLS", 2)
    imports(FORGE), acme.agent()
    acme.admin.post("/tools/bulk/accept", source="api")
    [warning] = acme.admin.post("/agents/support/grants", source="api", dry_run=True)["warnings"]
    assert ("lists 5 tools" in warning, "`discovery`" in warning) == (True, True)
    assert acme.admin.list("/agents/support/grants") == acme.auditor.list("/audit-events", type="grant.created") == []
    assert acme.admin.post("/agents/support/grants", source="api", select={"access": "read"})["warnings"] == []
    assert (
        acme.admin.post("/agents/support/grants", tool="logout")["warnings"]
        == acme.admin.get("/agents/support")["warnings"]
        != []
    )
    assert acme.admin.patch("/agents/support", builtins=["discovery"])["warnings"] == []


def test_the_console_selects_and_asks_before_a_long_list(acme, imports, monkeypatch):
    monkeypatch.setattr(warnings, "MAX_LISTED_TOOLS", 1)
    source, agent, admin = imports(FORGE), acme.agent(), signed_in(acme, "admin")
    asked = admin.do("tools.accept_many", {"source": source["id"]}, side_effects__access="read")
    assert ("even these writes: logout, userDelete" in asked.text, acme.admin.list("/tools", pending="false")) == (
        True,
        [],
    )
    asked = admin.do("tools.accept_many", {"source": source["id"]}, side_effects__access="read", select__names="log*")
    assert "even these writes: logout." in asked.text
    assert "Tools: 3" in admin.do("tools.accept_many", {"source": source["id"]}, select__methods=["GET"]).text
    assert names(acme.admin.list("/tools", pending="false")) == "issueList logout userList"
    asked = admin.do("grants.create", {"agent": agent["id"]}, source=source["id"], select__access="read")
    assert ("Nothing is saved yet" in asked.text, acme.admin.list("/agents/support/grants")) == (True, [])
    admin.submit(asked)
    assert names(acme.admin.list("/agents/support/grants"), "tool_name") == "issueList userList"
    assert "lists 2 tools" in admin.open(f"/agents/{agent['id']}").text
