"""Deleting a thing never breaks or detaches another, and a grant that comes back has its terms."""

import json

from retinue.agents.models import Grant
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.company import PREVIEW
from retinue.tools.models import Tool
from tests.support.data_migrations import migrate_data

CAP = {"per": "1", "amount": "1", "max": 9, "window_seconds": 9, "gate": "deny"}
TERMS = {"when": "args.n < 5", "bind": {"who": "context.who"}, "result_when": "has(result.ok)", "hide": ["$..card"]}


def lacking_in_refusal(company, path, *names):
    refusal = company.founder.refused("DELETE", path)
    assert (refusal["status"], refusal["code"], company.founder.get(path)["archived_at"]) == (409, "in_use", None)
    return [name for name in names if f'"{name}"' not in refusal["detail"].partition("is used by")[2]]


def terms_of_grant(company):
    [grant] = company.admin.list("/agents/support/grants")
    return {name: grant[name] for name in TERMS if grant[name]}


def test_a_tool_in_use_is_not_deleted_and_the_refusal_lists_its_users(acme, support, service):
    acme.admin.post("/policies", name="Large refunds", tool="issue_refund", gate="review")
    acme.admin.post("/caps", name="Daily", tools=["issue_refund"], **CAP)
    acme.tool(service.url, "undone", undo={"tool": "issue_refund", "arguments": {"order": "'A'", "cents": "1"}})
    acme.tool(service.url, "backed", fallback="issue_refund")
    acme.agent(name="pinning", pinned_tools={"issue_refund": 1})
    acme.agent(name="narrowed")
    acme.admin.post("/agents/narrowed/grants", tool="issue_refund", hide=["$.id"])
    users = ["Large refunds", "Daily", "undone", "backed", "pinning", "narrowed"]
    assert lacking_in_refusal(acme, "/tools/issue_refund", *users, "support") == ["support"]
    acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    assert lacking_in_refusal(acme, "/tools/look_up_order", "issue_refund") == []

    for path in ["/policies/Large refunds", "/caps/Daily", "/tools/undone", "/tools/backed", "/agents/pinning"]:
        acme.admin.delete(path)
    acme.admin.patch("/agents/narrowed", tools=[])
    acme.admin.delete("/tools/issue_refund")
    acme.admin.delete("/tools/look_up_order")


def test_every_other_kind_of_thing_lists_its_users(acme, support):
    acme.rubric()
    acme.workspace("shared", {"agent": "support"})
    acme.agent(name="boss", oversees=["support"], provider="model")
    acme.admin.post("/policies", name="policy", agent="support", gate="review")
    acme.admin.post("/prompts", name="prompt", agent="support", text="Hi")
    acme.integrator.post("/schedules", name="daily", cron="0 9 * * *", prompt="prompt")
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post(
        "/eval-sets/set/cases", name="c", input="Hi", expect={"judge": {"agent": "boss", "rubric": "quality"}}
    )
    for path, users in {
        "/agents/support": ["boss", "policy", "prompt", "daily", "set"],
        "/agents/boss": ["set"],
        "/rubrics/quality": ["set"],
        "/prompts/prompt": ["daily"],
        "/credentials/shop": ["issue_refund", "look_up_order"],
        "/credentials/model": ["model"],
        "/model-providers/model": ["boss", "support"],
        "/workspaces/shared": ["support"],
    }.items():
        assert lacking_in_refusal(acme, path, *users) == [], path
    acme.admin.post("/model-providers", name="next", credential="model", base_url=acme.provider["base_url"])
    assert lacking_in_refusal(acme, "/model-providers/model", "boss", "support") == []
    acme.admin.delete("/model-providers/next")


def test_a_source_and_its_sync_cannot_take_a_tool_from_under_a_rule(acme, service):
    def openapi(*names):
        paths = {f"/{name}": {"get": {"operationId": name}} for name in names}
        return {"document": json.dumps({"openapi": "3.1.0", "paths": paths}), "base_url": service.url}

    acme.admin.post("/tool-sources", name="shop", openapi=openapi("pay", "look", "stay"))
    acme.admin.post("/tools/bulk/accept", source="shop")
    acme.admin.patch("/tools/stay", fallback="look")
    acme.admin.post("/policies", name="Two people", tool="pay", gate="review")
    assert lacking_in_refusal(acme, "/tool-sources/shop", "Two people", "stay") == ["stay"]
    acme.admin.patch("/tool-sources/shop", openapi=openapi("look", "stay"))
    for path, body in [("/tools/pay/accept", {}), ("/tools/bulk/accept", {"source": "shop"})]:
        assert '"Two people"' in acme.admin.refused("POST", path, **body)["detail"]
    acme.admin.delete("/policies/Two people")
    acme.admin.delete("/tool-sources/shop")


def test_a_grant_that_is_removed_and_added_again_has_its_terms(acme, service):
    acme.agent()
    acme.tool(service.url)
    acme.admin.post("/agents/support/grants", tool="act", **TERMS)
    acme.admin.patch("/agents/support", tools=[])
    acme.admin.patch("/agents/support", tools=["act"])
    assert terms_of_grant(acme) == TERMS

    acme.admin.patch("/agents/support", tools=[])
    acme.admin.delete("/tools/act")
    acme.tool(service.url)
    grant = acme.admin.post("/agents/support/grants", tool="act", when=None, bind={}, result_when=None)
    assert terms_of_grant(acme) == {"hide": ["$..card"]}
    acme.admin.patch(f"/agents/support/grants/{grant['id']}", hide=[])
    acme.admin.delete(f"/agents/support/grants/{grant['id']}")
    acme.admin.post("/agents/support/grants", tool="act")
    assert terms_of_grant(acme) == {}


def test_a_built_in_that_is_removed_and_added_again_is_as_narrow_as_it_was(acme):
    def grants():
        return {one["tool_name"]: one for one in acme.admin.list("/agents/support/grants")}

    acme.agent(builtins=["files"])
    acme.admin.delete(f"/agents/support/grants/{grants()['retinue_files_delete']['id']}")
    acme.admin.patch(f"/agents/support/grants/{grants()['retinue_files_write']['id']}", when="args.path == 'a'")
    before = {name: grant["when"] for name, grant in grants().items()}
    acme.admin.patch("/agents/support", builtins=[])
    acme.admin.patch("/agents/support", builtins=["files"])
    assert {name: grant["when"] for name, grant in grants().items()} == before


def test_terms_come_back_for_a_tool_that_an_earlier_release_deleted(acme, service):
    acme.agent(acme.tool(service.url))
    acme.admin.post("/policies", name="left", tool="act", gate="deny")
    with tenant_scope(acme.id):
        Grant.objects.update(**TERMS)
        Tool.objects.update(archived_at=database_now())
    migrate_data("agents", "terms_of_deleted_tools")
    acme.admin.patch("/agents/support", tools=[acme.tool(service.url)["id"]])
    assert terms_of_grant(acme) == TERMS
    assert "act was deleted" in acme.admin.get("/policies/left")["warnings"][0]
