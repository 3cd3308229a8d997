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
    vendor.manifest["tools"].append(make_tool("own_2"))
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
    assert after["tools"].keys() == {"look_up", "refund", "cancel", "own", "own_2"}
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


@pytest.mark.parametrize(("cents", "outcome"), [(50, "upgraded"), (10_000_000, "failed")])
def test_a_version_may_narrow_but_not_widen_an_exemption_for_a_tool_whose_risk_the_tenant_raised(
    vendor, cents, outcome
):
    part = {"argument": "cents", "comparison": "under", "value": 100, "gate": "allow"}
    vendor.manifest["rules"] = [RULE | {"otherwise": "review", "parts": [part]}]
    vendor.publish()
    vendor.sign_up().founder.patch("/tools/refund", risk="high")
    part["value"] = cents
    assert vendor.release()["counts"] == {outcome: 1}


def test_a_version_cannot_drop_the_condition_of_such_an_exemption(vendor):
    policy = {"name": "easy", "tool": "refund", "gate": "allow", "loosens": True, "when": "args.cents < 100"}
    vendor.manifest["policies"] = [policy]
    vendor.publish()
    vendor.sign_up().founder.patch("/tools/refund", risk="high")
    vendor.agent["instructions"] += " Be kind."
    assert vendor.release()["counts"] == {"upgraded": 1}
    del policy["when"]
    assert [one["code"] for one in vendor.release()["failures"]] == ["conflict"]


def test_a_credential_is_the_tenants_own_once_the_tenant_gives_its_value(vendor, operator):
    customer = vendor.sign_up(credentials={"shop": "a-key", "crm": "fill-me-in"})
    customer.founder.patch("/credentials/crm", value="the-tenants-secret")
    http = {"method": "GET", "url": "${{ shop_url }}/notes", "auth": {"credential": "crm"}}
    vendor.manifest["tools"].append(make_tool("note", http=http))
    assert [one["code"] for one in vendor.release()["failures"]] == ["credential_without_origins"]
    assert operator.refused("POST", f"/tenants/{customer.id}/template", credentials={"crm": "x"})["code"] == "unique"


def make_app(**fields):
    urls = {"authorize_url": "${{ shop_url }}/authorize", "token_url": "${{ shop_url }}/token"}
    return {"name": "mail", "client_id": "ours", "origins": ["${{ shop_url }}"]} | urls | fields


def test_a_version_cannot_choose_where_the_tokens_of_the_tenants_own_client_go(vendor):
    admin, elsewhere = vendor.sign_up().founder, "https://elsewhere.example"
    admin.post("/credentials", name="client", value="the-tenants-secret", origins=[vendor.shop_url])
    vendor.manifest["oauth_apps"] = [make_app(credential="client", origins=[elsewhere])]
    rollout = vendor.release()
    assert ([one["code"] for one in rollout["failures"]], admin.list("/oauth-apps")) == (
        ["credential_without_origins"],
        [],
    )
    admin.patch("/credentials/client", value="the-tenants-secret", origins=[vendor.shop_url, elsewhere])
    assert vendor.retry(rollout)["counts"] == {"upgraded": 1}


def test_a_version_disconnects_users_only_if_it_says_so(vendor):
    vendor.manifest["oauth_apps"] = [app := make_app()]
    vendor.publish()
    admin = vendor.sign_up().founder
    admin.post("/connections", app="mail", user="ann", access_token="her-token")
    app["client_id"] = "new"
    assert "`disconnect_users: true`" in vendor.release()["failures"][0]["detail"]
    app["disconnect_users"] = True
    assert vendor.release()["counts"] == {"upgraded": 1}
    assert [one["status"] for one in admin.list("/connections")] == ["disconnected"]

    admin.post("/connections", app="mail", user="ann", access_token="her-next-token")
    vendor.agent["instructions"] += " Be kind."
    assert (vendor.release()["counts"], admin.list("/connections")[0]["status"]) == ({"upgraded": 1}, "connected")


RESTRICTIONS = {
    "a policy": lambda one: one.founder.post("/policies", name="no", tool="refund", gate="deny"),
    "a condition": lambda one: one.founder.post("/policies", name="no", when="tool.name == 'refund'", gate="deny"),
    "a revoked grant": lambda one: one.founder.delete(one.grant_path("refund")),
    "a pause": lambda one: one.founder.post("/tools/refund/pause"),
    "a higher risk": lambda one: one.founder.patch("/tools/refund", risk="high"),
}


def test_renaming_a_tool_gets_round_no_restriction_and_the_tenant_is_told(vendor):
    customers = {name: vendor.sign_up() for name in (*RESTRICTIONS, "another change")}
    for name, restrict in RESTRICTIONS.items():
        restrict(customers[name])
    customers["another change"].founder.patch("/agents/support", limits={"max_steps": 5})
    vendor.manifest["tools"][1] = make_tool("pay_back")
    vendor.agent["tools"], vendor.manifest["policies"][0]["tool"] = ["look_up", "pay_back"], "pay_back"
    assert [one["code"] for one in vendor.release()["failures"]] == ["replaced"] * len(RESTRICTIONS)
    assert [name for name, one in customers.items() if one.version == 2] == ["another change"]
    assert "undo your changes" in customers["a pause"].founder.get("/tenant/template")["problem"]
    assert customers["a pause"].reviewer.get("/tenant/template")["problem"] is None


def test_renaming_an_agent_gets_round_no_restriction(vendor):
    vendor.sign_up().founder.patch("/agents/support", autonomy="read_only")
    vendor.agent["name"] = "helper"
    assert [one["code"] for one in vendor.release()["failures"]] == ["replaced"]


def make_tiers(small=2000, count=2):
    under = {"argument": "cents", "comparison": "under", "value": small, "gate": "allow"}
    return [under, make_rule(50_000)["parts"][0] | {"reviewers": {"group": "finance", "count": count}}]


@pytest.mark.parametrize("loosening", ["a policy", "a renamed rule", "a lower risk"])
def test_nothing_gets_round_an_exemption_that_the_tenant_narrowed_or_deleted(vendor, loosening):
    vendor.manifest["rules"], vendor.manifest["tools"][1]["risk"] = [RULE | {"parts": make_tiers()}], "high"
    vendor.publish()
    vendor.sign_up().founder.patch("/rules/big", parts=make_tiers(small=1000))
    vendor.sign_up().founder.delete("/rules/big")
    untouched = vendor.sign_up()
    if loosening == "a policy":
        vendor.manifest["policies"].append({"name": "easy", "tool": "refund", "gate": "allow", "loosens": True})
    elif loosening == "a renamed rule":
        vendor.manifest["rules"][0]["name"] = "refunds"
    else:
        vendor.manifest["tools"][1]["risk"] = "medium"
    assert ([one["code"] for one in vendor.release()["failures"]], untouched.version) == (["conflict"] * 2, 3)


def test_a_tenants_reviewers_and_the_templates_lower_amount_both_apply(vendor):
    vendor.manifest["rules"] = [RULE | {"parts": make_tiers(), "otherwise": "review"}]
    vendor.publish()
    admin = vendor.sign_up().founder
    parts = make_tiers(count=3)
    parts[1]["reviewers"] |= {"escalate_to": "leads", "escalate_after_seconds": 600}
    admin.patch("/rules/big", parts=parts)
    vendor.manifest["rules"][0]["parts"] = make_tiers(small=1500)
    assert vendor.release()["counts"] == {"upgraded": 1}
    small, large = admin.get("/rules/big")["parts"]
    assert (small["value"], large["reviewers"]["count"]) == (1500, 3)
    assert large["reviewers"]["escalate_to"] == "leads"


def test_a_tenant_keeps_its_destinations_and_gets_those_of_the_template(vendor):
    refund = vendor.manifest["tools"][1]
    refund.update(
        input_schema={"properties": {name: {} for name in ("cents", "old", "own", "new")}}, destinations=["old"]
    )
    vendor.agent["tools"][0] = {"tool": "look_up", "any_destination": True}
    vendor.publish()
    customer = vendor.sign_up()
    customer.founder.patch("/tools/refund", destinations=["old", "own"], untrusted_output=True)
    before = customer.export()
    refund["destinations"], vendor.agent["tools"][0] = ["new"], "look_up"
    assert vendor.release()["counts"] == {"upgraded": 1}
    after = customer.export()
    assert after["tools"]["refund"] == before["tools"]["refund"] | {"destinations": ["new", "own"]}
    assert after["agents"]["support"]["tools"] == ["look_up", "refund"]


def test_any_destination_does_not_get_round_what_a_tenant_has_tightened(vendor):
    vendor.agent["tools"][1] = {"tool": "refund", "any_destination": True}
    vendor.publish()
    untouched, listing, distrusting, checking = customers = [vendor.sign_up() for _ in range(4)]
    listing.founder.patch("/tools/refund", destinations=["order"])
    distrusting.founder.patch("/tools/look_up", untrusted_output=True)
    checking.founder.patch(checking.grant_path("refund"), any_destination=False)
    vendor.manifest["agents"].append(vendor.agent | {"name": "second"})
    vendor.release()
    assert [one.version for one in customers] == [3, 2, 2, 2]
    assert get_grants(untouched.export()["agents"]["second"])["refund"]["any_destination"] is True
