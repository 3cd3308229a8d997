"""Accepting what a source offers, syncing it, granting it, and advice and tries from the registry."""

import json

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from tests.support.cast import READ, REVIEWED_WRITE


def shop_api(*, most=100, without=(), **more):
    cents = {"name": "cents", "in": "query", "schema": {"type": "integer", "maximum": most}}
    paths = {
        "/orders": {"get": {"operationId": "orders", "summary": "Lists orders."}},
        "/refunds": {"post": {"operationId": "refund", "summary": "Refunds.", "parameters": [cents]}},
        **{f"/{name}": {"get": operation | {"operationId": name}} for name, operation in more.items()},
    }
    return json.dumps({"openapi": "3.1.0", "paths": {path: paths[path] for path in paths if path not in without}})


@pytest.fixture
def source(acme, service):
    return acme.admin.post("/tool-sources", name="shop", openapi={"document": shop_api(), "base_url": service.url})


def offer(acme, **changes):
    return acme.admin.patch("/tool-sources/shop", openapi={"document": shop_api(**changes)})


def pending(acme):
    return {tool["name"]: tool["pending"]["kind"] for tool in acme.admin.list("/tools", pending=True)}


def test_an_imported_tool_is_granted_to_nobody_and_undeclared_until_accepted(acme, source, model, service, worker):
    tool = acme.admin.get("/tools/orders")
    assert (tool["risk"], tool["side_effects"]["access"], tool["source"]) == ("high", "write", source["id"])
    assert (tool["suggestion"]["risk"], tool["suggestion"]["side_effects"]["access"]) == ("low", "read")
    assert acme.agent()["tools"] == []
    assert acme.admin.refused("POST", "/agents/support/grants", source="shop")["code"] == "nothing_accepted"
    acme.admin.post("/agents/support/grants", tool="orders")
    for status in ("waiting_for_approval", "succeeded"):
        model.will(calls("orders"))
        run = acme.start()
        worker.drain()
        assert run.call_statuses() == [status]
        acme.admin.post("/tools/bulk/accept", tools=["orders"])
    assert (pending(acme), acme.admin.refused("POST", "/tools/orders/accept")["code"]) == (
        {"refund": "new"},
        "not_pending",
    )


def test_a_suggestion_can_be_changed_and_a_source_grants_what_is_accepted_now(acme, source):
    acme.agent()
    assert acme.admin.post("/tools/orders/accept", risk="medium")["side_effects"]["access"] == "read"
    assert acme.admin.post("/agents/support/grants", source="shop", hide=["$.card"])["data"][0]["hide"] == ["$.card"]
    assert acme.admin.patch("/tools/refund", **REVIEWED_WRITE)["pending"] is None
    assert [grant["tool_name"] for grant in acme.admin.list("/agents/support/grants")] == ["orders"]
    assert acme.admin.refused("POST", "/agents/support/grants", source="shop", bind={"x": "1"})["attr"] == "bind"
    assert acme.admin.post("/agents/support/grants", source="shop")["granted"] == 1


def test_after_a_sync_changes_wait_and_runs_keep_their_version(acme, source, model, service, worker):
    assert acme.admin.post("/tools/bulk/accept", source="shop", **READ)["accepted"] == 2
    acme.agent()
    acme.admin.post("/agents/support/grants", source="shop")
    acme.admin.patch("/tools/refund", description="Our own words.", http={"succeeded_when": "true"})
    assert (acme.admin.post("/tool-sources/shop/sync")["changed"], pending(acme)) == (0, {})

    synced = offer(acme, most=9000, without=["/orders"], fresh={})
    assert [synced[name] for name in ("imported", "new", "changed", "removed")] == [2, 1, 1, 1]
    assert pending(acme) == {"fresh": "new", "refund": "changed", "orders": "removed"}
    waiting = acme.admin.get("/tools/refund")["pending"]
    assert waiting["differences"] == [{"field": "input_schema.properties.cents.maximum", "before": 100, "after": 9000}]
    early = acme.start()
    assert acme.admin.refused("POST", "/tools/refund/accept", as_of=source["synced_at"])["code"] == "changed_since"
    acme.admin.post("/tools/bulk/accept", source="shop", as_of=synced["synced_at"])
    model.will(calls("refund", cents=500))
    worker.drain()
    model.will(calls("refund", cents=500), calls("orders"), calls("fresh"))
    late = acme.start()
    worker.drain()
    assert (early.call_statuses(), late.call_statuses()) == (["failed"], ["succeeded", "denied", "denied"])
    tool = acme.admin.get("/tools/refund")
    assert (tool["description"], tool["http"]["succeeded_when"], pending(acme)) == ("Our own words.", "true", {})


def test_a_change_that_the_source_takes_back_waits_no_longer(acme, source):
    acme.admin.post("/tools/bulk/accept", source="shop")
    offer(acme, most=5, without=["/orders"])
    offer(acme)
    assert pending(acme) == {}


@pytest.mark.parametrize("unreadable", [{"get": {"parameters": "nonsense"}}, {"$ref": "other.yaml#/orders"}])
def test_a_reworded_summary_or_an_unreadable_operation_undoes_nothing(acme, source, unreadable):
    acme.admin.post("/tools/bulk/accept", source="shop", **READ)
    described = json.loads(shop_api())
    described["paths"]["/refunds"]["post"]["summary"] = "Pays back."
    described["paths"]["/orders"] = unreadable
    acme.admin.patch("/tool-sources/shop", openapi={"document": json.dumps(described)})
    assert (pending(acme), acme.admin.post("/tools/refund/accept")["risk"]) == ({"refund": "changed"}, "low")


def test_a_change_that_would_move_a_bound_argument_is_not_accepted(acme, source):
    acme.agent()
    acme.admin.post("/agents/support/grants", tool="refund", bind={"cents": "1"})
    acme.admin.patch("/tool-sources/shop", openapi={"document": shop_api().replace('"query"', '"header"')})
    assert acme.admin.refused("POST", "/tools/bulk/accept", source="shop")["code"] == "moves_bound_argument"


def test_a_sync_that_fails_changes_nothing_and_deleting_a_source_deletes_its_tools(acme, source):
    assert acme.admin.refused("PATCH", "/tool-sources/shop", openapi={"document": "nonsense"})["status"] == 400
    assert acme.admin.refused("PATCH", "/tool-sources/shop", mcp={"url": "https://example.com"})["attr"] == "mcp"
    assert acme.admin.post("/tool-sources/shop/sync")["imported"] == 2
    acme.admin.delete("/tool-sources/shop")
    assert acme.admin.list("/tools") == []


def test_a_document_that_names_its_own_server_needs_nothing_else(acme, service):
    document = json.dumps(json.loads(shop_api()) | {"servers": [{"url": f"{service.url}/v2/"}]})
    acme.admin.post("/tool-sources", name="shop", openapi={"document": document})
    assert acme.admin.post("/tool-sources/shop/sync")["imported"] == 2
    assert acme.admin.get("/tools/orders")["http"]["url"] == f"{service.url}/v2/orders"


def test_a_credential_goes_to_no_other_server_that_a_document_names(acme, service):
    acme.admin.post("/credentials", name="shop", value="the-key", origins=[service.url])
    text = shop_api(
        elsewhere={"servers": [{"url": "https://elsewhere.example"}]}, inside={"servers": [{"url": "http://10.0.0.1"}]}
    )
    service.reply = lambda request: Response(body=text.encode())
    openapi = {"url": f"{service.url}/openapi.json", "auth": {"credential": "shop"}}
    source = acme.admin.post("/tool-sources", name="shop", openapi=openapi)
    elsewhere, inside = (skipped["reason"] for skipped in source["skipped"])
    assert (source["imported"], "sent only to" in elsewhere, "private or local" in inside) == (2, True, True)
    assert service.received[0].headers["Authorization"] == "Bearer the-key"
    acme.admin.post("/credentials", name="api", value="another-key")
    openapi |= {"auth": {"credential": "api"}, "base_url": "https://api.example"}
    acme.admin.post("/tool-sources", name="other", openapi=openapi)
    assert "Authorization" not in service.received[1].headers


def test_a_source_that_cannot_be_used_names_the_field(acme, operator, service):
    service.reply = lambda request: Response(302, headers={"Location": "/elsewhere"})
    for body, attr in [
        ({}, "mcp"),
        ({"openapi": {"base_url": service.url}}, "openapi.document"),
        ({"openapi": {"document": shop_api(), "url": service.url}}, "openapi.document"),
        ({"openapi": {"document": shop_api()}}, "openapi.base_url"),
        ({"openapi": {"url": service.url}}, "openapi.url"),
        ({"mcp": {"url": service.url}}, "mcp.url"),
        ({"mcp": {"url": "stdio:///bin/sh"}}, "mcp.url"),
        ({"mcp": {"url": service.url, "command": "sh"}}, "mcp.command"),
    ]:
        assert acme.admin.refused("POST", "/tool-sources", name="shop", **body)["attr"] == attr
    assert {request.target for request in service.received} == {"/", "/elsewhere"}
    operator.patch(f"/tenants/{acme.id}", allowed_networks=[])
    for kind in ("mcp", "openapi"):
        assert (
            "private or local"
            in acme.admin.refused("POST", "/tool-sources", name="s", **{kind: {"url": service.url}})["detail"]
        )


def test_advice_says_where_a_description_would_mislead(acme, service):
    def advice(name, description, /, **described):
        schema = {"properties": {"order": {"type": "string", **described}}}
        return {
            one["code"]: one["detail"]
            for one in acme.tool(service.url, name, description=description, input_schema=schema)["advice"]
        }

    bare = advice("get_order", "Shows one order of the shop.")
    assert (list(bare), "order" in bare["undescribed_parameters"]) == (["no_limits", "undescribed_parameters"], True)
    assert advice("refund", "Pays money back. Not for unpaid orders.", description="Such as A-17.") == {}
    assert "get_order" in advice("getOrder", "Never mind.")["near_twin"]
    assert "refund" in advice("repay", "Pays the money back. Not for unpaid orders.")["near_twin"]


def test_an_admin_tries_a_read_and_only_a_read(acme, source, service):
    assert "until it is accepted" in acme.admin.refused("POST", "/tools/orders/try")["detail"]
    acme.admin.post("/tools/bulk/accept", source="shop")
    assert acme.admin.refused("POST", "/tools/refund/try")["code"] == "not_a_read"
    assert acme.admin.refused("POST", "/tools/orders/try", arguments={"x": 1})["attr"] == "arguments"
    assert service.received == []
    service.reply = lambda request: json_response({"orders": []})
    assert acme.admin.post("/tools/orders/try") == {
        "ok": True,
        "result": {"orders": []},
        "note": "",
        "response_headers": {},
        "http_status": 200,
    }
    assert [event["actor"] for event in acme.auditor.list("/audit-events", type="tool.tried")] == [acme.admin.id]
    acme.admin.post("/tools/orders/pause")
    assert acme.admin.refused("POST", "/tools/orders/try")["code"] == "paused"
