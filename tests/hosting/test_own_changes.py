"""What a tenant has restricted or added survives an upgrade, and the way back."""

import json

import pytest

from tests.hosting.conftest import make_tool

CAP = {"name": "daily", "tools": ["refund"], "per": "'all'", "amount": "args.cents", "window_seconds": 3600}
RULE = {"name": "big", "tool": "refund", "per": "all"}


def make_rule(cents, gate="review"):
    return RULE | {"parts": [{"argument": "cents", "comparison": "over", "value": cents, "gate": gate}]}


def get_grants(config):
    return {one["tool"]: one for one in (t if isinstance(t, dict) else {"tool": t} for t in config["tools"])}


def test_restrictions_and_additions_survive_an_upgrade_and_its_take_back(vendor, service):
    vendor.manifest["caps"] = [CAP | {"max": 1000, "gate": "review"}]
    vendor.manifest["rules"] = [make_rule(5000)]
    vendor.manifest["tools"].append(make_tool("cancel"))
    vendor.agent["tools"].append("cancel")
    vendor.agent["builtins"] = ["files"]
    vendor.publish()
    customer = vendor.sign_up()
    admin = customer.founder
    own_tool = customer.tool(service.url, "own")
    customer.agent(own_tool, name="own_agent")
    admin.post("/agents/support/grants", tool="own")
    admin.patch("/agents/support", autonomy="supervised", limits={"max_steps": 10})
    admin.patch("/agents/support", instructions="Help the customers of our shop.\nAnswer in Dutch.")
    admin.patch(customer.grant_path("refund"), when="args.cents < 900", bind={"order": "context.order"})
    admin.delete(customer.grant_path("cancel"))
    admin.delete(customer.grant_path("retinue_files_delete"))
    admin.patch("/tools/refund", risk="high")
    admin.patch("/policies/large", gate="deny")
    admin.patch("/caps/daily", max=300)
    admin.patch("/rules/big", parts=make_rule(1000)["parts"])
    admin.post("/policies", name="own_policy", gate="review", tool="look_up")
    admin.post("/tools/look_up/pause", reason="Checking.")
    before = customer.export()

    vendor.agent.update(instructions="Be kind.", limits={"max_steps": 5, "max_cost_usd": "2"}, builtins=["memory"])
    vendor.agent["tools"] = ["look_up", {"tool": "refund", "when": "args.cents > 0"}, "own_2"]
    vendor.manifest.pop("variables")
    vendor.manifest["tools"][1].update(risk="medium", description="Refunds.")
    vendor.manifest["tools"][2] = make_tool("own_2")
    vendor.manifest["policies"][0]["when"] = "args.cents > 800"
    vendor.manifest["caps"][0].update(max=500, window_seconds=60)
    vendor.manifest["rules"] = [make_rule(7000)]
    rollout = vendor.release()

    assert rollout["counts"] == {"upgraded": 1}, rollout
    after = customer.export()
    agent, grants = after["agents"]["support"], get_grants(after["agents"]["support"])
    assert agent["instructions"] == "Be kind.\nAnswer in Dutch."
    assert (agent["autonomy"], agent["limits"]) == ("supervised", {"max_steps": 5, "max_cost_usd": "2"})
    assert (grants.keys(), agent["builtins"]) == ({"look_up", "refund", "own", "own_2"}, ["memory"])
    assert grants["refund"]["when"] == "(args.cents < 900) && (args.cents > 0)"
    assert grants["refund"]["bind"] == {"order": "context.order"}
    assert (after["tools"]["refund"]["risk"], after["tools"]["refund"]["description"]) == ("high", "Refunds.")
    assert after["tools"].keys() == {"look_up", "refund", "own", "own_2"}
    assert after["policies"]["large"]["gate"] == "deny"
    assert after["policies"]["large"]["when"] == "(args.cents > 500) || (args.cents > 800)"
    assert (after["caps"]["daily"]["max"], after["caps"]["daily"]["window_seconds"]) == (300, 3600)
    assert after["rules"]["big"]["parts"][0]["value"] == 1000
    assert admin.get("/tools/look_up")["paused_at"]
    event = customer.events("template.applied")[0]
    assert (event["actor"], event["data"]["name"], event["data"]["rollout"]) == ("operator", vendor.name, rollout["id"])
    assert (event["data"]["from_version"], event["data"]["version"]) == (2, 3)
    assert "caps[daily].max" in event["data"]["kept"]

    assert vendor.take_back(rollout)["counts"] == {"taken_back": 1}
    assert customer.export() == before


def test_a_restriction_made_between_two_versions_outlasts_both(vendor):
    customer = vendor.sign_up()
    customer.founder.patch("/agents/support", limits={"max_steps": 10})
    for template_steps, own_steps, expected in [
        (10, None, 10),
        (30, None, 10),
        (40, 20, 20),
        (8, None, 8),
        (45, None, 20),
    ]:
        if own_steps:
            customer.founder.patch("/agents/support", limits={"max_steps": own_steps})
        vendor.agent["limits"] = {"max_steps": template_steps}
        vendor.release()
        assert customer.export()["agents"]["support"]["limits"] == {"max_steps": expected}


def test_the_template_can_loosen_what_the_tenant_has_not_touched(vendor):
    vendor.agent.update(autonomy="read_only", budgets={"daily_usd": "1"})
    vendor.agent["tools"][1] = {
        "tool": "refund",
        "when": "args.cents < 5",
        "bind": {"order": "'A'"},
        "hide": ["$..card"],
    }
    vendor.publish()
    customer = vendor.sign_up()
    vendor.manifest["agents"] = [{"name": "support", "instructions": "${{ company }}", "tools": ["refund"]}]
    vendor.release()
    assert customer.export()["agents"]["support"] == {
        "name": "support",
        "instructions": "our shop",
        "tools": ["refund"],
    }


def test_a_deleted_resource_stays_deleted(vendor):
    customer = vendor.sign_up()
    customer.founder.delete("/tools/look_up")
    vendor.manifest["tools"][0]["description"] = "Looks."
    vendor.manifest["agents"].append({"name": "second", "instructions": "Look.", "tools": ["look_up", "refund"]})
    vendor.manifest["policies"].append({"name": "looking", "tool": "look_up", "gate": "confirm"})
    assert vendor.release()["counts"] == {"upgraded": 1}
    after = customer.export()
    assert ([*after["tools"]], [*after["policies"]]) == (["refund"], ["large"])
    assert after["agents"]["second"]["tools"] == ["refund"]


def test_what_the_template_removes_stays_while_the_tenant_depends_on_it(vendor):
    vendor.manifest["tools"] += [make_tool(name) for name in ("granted", "ruled", "paused", "unused")]
    vendor.manifest["policies"] += [{"name": name, "tool": name, "gate": "review"} for name in ("granted", "unused")]
    vendor.manifest["workspaces"] = [
        {"name": name, "grants": [{"agent": "support", "access": "read"}]} for name in "ab"
    ]
    vendor.publish()
    customer = vendor.sign_up()
    customer.founder.post("/agents", name="own", instructions="Help.", tools=["granted"])
    customer.founder.post("/policies", name="own", tool="ruled", gate="deny")
    customer.founder.post("/tools/paused/pause", reason="Checking.")
    customer.founder.put_file("a/notes.txt", b"Ours.")
    vendor.manifest.update(tools=vendor.manifest["tools"][:2], workspaces=[], policies=[])
    rollout = vendor.release()
    after = customer.export()
    assert after["tools"].keys() == {"look_up", "refund", "granted", "ruled", "paused"}
    assert ([*after["workspaces"]], [*after["policies"]]) == (["a"], ["granted", "own"])
    assert vendor.take_back(rollout)["counts"] == {"taken_back": 1}

    vendor.roll_out()
    customer.founder.delete("/policies/own")
    vendor.agent["instructions"] += " Please."
    vendor.release()
    assert "ruled" not in customer.export()["tools"]


def rewrite_instructions(vendor, customer):
    customer.founder.patch("/agents/support", instructions="Mind the secret.")
    vendor.agent["instructions"] += " Never swear."


def take_a_name(vendor, customer):
    customer.founder.post("/agents", name="billing", instructions="Mind the secret.")
    vendor.manifest["agents"].append({"name": "billing", "instructions": "Bill."})


def delete_a_policy(vendor, customer):
    customer.founder.delete("/policies/large")
    vendor.manifest["policies"][0]["gate"] = "deny"


def raise_a_risk(vendor, customer):
    customer.founder.patch("/tools/refund", risk="high")
    vendor.manifest["policies"].append({"name": "easy", "tool": "refund", "gate": "allow", "loosens": True})


def rename_a_tool(vendor, customer):
    customer.founder.patch("/tools/look_up", name="secret")
    vendor.agent["tools"][0] = {"tool": "look_up", "when": "args.cents < 5"}


def read_an_argument(vendor, customer):
    customer.founder.post("/policies", name="secret", tool="refund", gate="deny", when="args.order == 'A'")
    vendor.manifest["tools"][1]["input_schema"] = {"type": "object", "properties": {"cents": {"type": "integer"}}}


def edit_a_rules_policy(vendor, customer):
    written = [one for one in customer.founder.list("/policies") if one["name"].startswith("big")]
    customer.founder.patch(f"/policies/{written[0]['id']}", gate="deny")
    vendor.manifest["rules"] = [make_rule(7000)]


def tighten_a_rule(vendor, customer):
    customer.founder.patch("/rules/big", parts=make_rule(1000, "deny")["parts"])
    vendor.manifest["rules"] = [make_rule(7000)]


def store_a_credential(vendor, customer):
    customer.founder.post("/credentials", name="crm", value="secret")
    vendor.manifest["tools"].append(make_tool("crm"))
    vendor.manifest["tools"][-1]["http"]["auth"] = {"credential": "crm"}


@pytest.mark.parametrize(
    ("diverge", "code", "named"),
    [
        (rewrite_instructions, "conflict", "agents[support].instructions"),
        (take_a_name, "name_taken", "agents[billing]"),
        (delete_a_policy, "conflict", "policies[large]"),
        (raise_a_risk, "conflict", "policies[easy]"),
        (rename_a_tool, "renamed", "tools[look_up]"),
        (read_an_argument, "in_use", "tools[refund]"),
        (edit_a_rules_policy, "conflict", "rules[big]"),
        (tighten_a_rule, "conflict", "rules[big].parts"),
        (store_a_credential, "credential_without_origins", "crm"),
    ],
)
def test_what_cannot_be_merged_fails_visibly_and_changes_nothing(vendor, diverge, code, named):
    vendor.manifest["rules"] = [make_rule(5000)]
    vendor.publish()
    customer = vendor.sign_up()
    diverge(vendor, customer)
    before = customer.export()
    vendor.agent["limits"] = {"max_steps": 7}
    rollout = vendor.release()
    [failure] = rollout["failures"]
    assert (failure["slug"], failure["code"]) == (customer.slug, code)
    assert named in failure["detail"]
    assert "secret" not in json.dumps(rollout)
    assert (customer.export(), customer.version) == (before, 2)
    [event] = customer.events("template.failed")
    assert ("secret" in event["data"]["reason"]) == (diverge in (rewrite_instructions, read_an_argument))
    assert vendor.operator.get(vendor.path)["default_version"] == 2


def test_a_tenant_settles_a_conflict_by_taking_the_templates_value(vendor):
    customer = vendor.sign_up()
    rewrite_instructions(vendor, customer)
    rollout = vendor.release()
    customer.founder.patch("/agents/support", instructions="Help the customers of our shop. Never swear.")
    assert vendor.retry(rollout)["counts"] == {"upgraded": 1}
    vendor.agent["instructions"] = "Serve ${{ company }}."
    vendor.release()
    assert customer.export()["agents"]["support"]["instructions"] == "Serve our shop."


def test_a_required_eval_set_holds_new_behaviour_but_not_the_way_back(vendor):
    vendor.manifest["eval_sets"] = [{"name": "checks", "agent": "support", "cases": [{"name": "a", "input": "Hi"}]}]
    vendor.agent["required_eval_set"] = "checks"
    vendor.publish()
    customer = vendor.sign_up()
    for text in ("Second, ${{ company }}.", "Third, ${{ company }}."):
        vendor.agent["instructions"] = text
        rollout = vendor.release()
        [row] = vendor.operator.list(f"/template-rollouts/{rollout['id']}/tenants")
        assert (row["status"], row["code"]) == ("upgraded", "drafted")
    assert customer.founder.get("/agents/support")["version"] == 1
    customer.founder.post("/agents/support/promote", version=2, force=True)
    vendor.agent["instructions"] = "Fourth, ${{ company }}."
    vendor.take_back(rollout)
    rollout = vendor.release()
    customer.founder.post("/agents/support/promote", version=4, force=True)
    assert vendor.take_back(rollout)["counts"] == {"taken_back": 1}
    assert customer.founder.get("/agents/support")["instructions"] == "Second, our shop."
