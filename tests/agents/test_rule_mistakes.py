"""A mistake in a policy, a cap or a grant is refused or reported, and correcting it frees what waits."""

import pytest

from retinue.agents.models import Agent, Cap, Policy
from retinue.approvals.models import Approval
from retinue.approvals.reassigning import reassign_missed
from retinue.core.scope import tenant_scope
from retinue.platform.models import Member
from retinue.workspace.models import WorkspaceGrant
from tests.support.data_migrations import migrate_data
from tests.support.fakes import refund

POLICY = {"name": "rule", "tool": "issue_refund", "gate": "review"}
CAP = {"name": "rule", "tools": ["issue_refund"], "per": "1", "amount": "1", "max": 0, "window_seconds": 999}
CAP |= {"gate": "review"}
RULES = pytest.mark.parametrize(("path", "rule"), [("/policies", POLICY), ("/caps", CAP)], ids=["policy", "cap"])


def test_a_cap_or_a_grant_that_reads_an_unknown_argument_is_refused(acme, support):
    grant = next(one for one in acme.admin.list("/agents/support/grants") if one["tool_name"] == "issue_refund")
    acme.agent(name="other")
    acme.admin.post("/caps", **CAP)
    both = {"tools": ["issue_refund", "look_up_order"]}
    for method, path, body, attr in [
        ("POST", "/caps", CAP | {"name": "new", "amount": "args.amount"}, "amount"),
        ("POST", "/caps/backtest", CAP | {"amount": "args.amount"}, "amount"),
        ("PATCH", "/caps/rule", {"per": "args.amount"}, "per"),
        ("PATCH", "/caps/rule", both | {"amount": "args.cents"}, "amount"),
        ("PATCH", f"/agents/support/grants/{grant['id']}", {"when": "!has(args.amount)"}, "when"),
        ("POST", "/agents/other/grants", {"tool": "issue_refund", "result_when": "args.amount > 1"}, "result_when"),
    ]:
        refusal = acme.admin.refused(method, path, **body)
        assert (refusal["attr"], "Its arguments are: order" in refusal["detail"]) == (attr, True)
    assert acme.admin.patch("/caps/rule", **both, amount="has(args.cents) ? args.cents : 0")["warnings"] == []


def test_a_tool_cannot_drop_an_argument_that_a_rule_reads(acme, support):
    acme.admin.post("/policies", **POLICY, when="has(args.cents) && args.cents > 500")
    schema = {"type": "object", "properties": {"order": {"type": "string"}, "amount": {"type": "integer"}}}
    refusal = acme.admin.refused("PATCH", "/tools/issue_refund", input_schema=schema)
    assert (refusal["status"], 'the policy "rule"' in refusal["detail"]) == (409, True)


@pytest.mark.parametrize("another_has_it", [False, True])
def test_a_policy_that_names_no_tool_holds_on_to_an_argument(acme, support, service, another_has_it):
    def schema(name):
        return {"type": "object", "properties": {"order": {"type": "string"}, name: {"type": "integer"}}}

    large = "has(args.cents) && args.cents > 500"
    if another_has_it:
        acme.tool(service.url, input_schema=schema("cents"))
        acme.admin.post("/policies", name="other", gate="review", when=f"tool.name == 'act' && {large}")
    acme.admin.post("/policies", name="rule", gate="review", when=large)
    refusal = acme.admin.refused("PATCH", "/tools/issue_refund", input_schema=schema("amount"))
    assert (refusal["status"], 'read by the policy "rule".' in refusal["detail"]) == (409, True)
    acme.admin.delete("/policies/rule")
    acme.admin.patch("/tools/issue_refund", input_schema=schema("amount"))


@pytest.mark.parametrize(("kind", "old"), [("tool", "issue_refund"), ("agent", "support")])
def test_a_name_that_a_rule_reads_is_not_changed_under_it(acme, support, kind, old):
    grant = next(one for one in acme.admin.list("/agents/support/grants") if one["tool_name"] == "issue_refund")
    grant_path, new = f"/agents/support/grants/{grant['id']}", f"{old}_2"
    acme.admin.post("/policies", name="rule", gate="review", when=f"{kind}.name == '{old}' && has(args.cents)")
    acme.admin.post("/policies", name="prefix", gate="review", when=f"{kind}.name.startsWith('{old}')")
    acme.admin.post("/policies", name="other", gate="review", when=f"{kind}.name == 'other'")
    acme.admin.post("/caps", **CAP | {"per": f"{kind}.name"})
    acme.admin.patch(grant_path, when=f"!{kind}.name.endsWith('{old}')")
    refusal = acme.admin.refused("PATCH", f"/{kind}s/{old}", name=new)
    assert refusal["status"] == 409
    assert 'by the policy "rule", the cap "rule", the grant of the agent' in refusal["detail"]

    acme.admin.patch("/policies/rule", when=f"{kind}.name in ['{old}', '{new}']")
    acme.admin.patch("/caps/rule", per="agent.id")
    acme.admin.patch(grant_path, when=None)
    assert acme.admin.patch(f"/{kind}s/{old}", name=new)["name"] == new


@RULES
def test_a_group_with_too_few_reviewers_is_reported(acme, support, path, rule):
    acme.person("reviewer", groups=["finance"])
    acme.person("auditor", groups=["finanse"])
    [warning] = acme.admin.post(path, **rule, reviewers={"group": "finanse"})["warnings"]
    assert ("`finanse` has no reviewers" in warning, "in use: finance." in warning) == (True, True)
    assert "needs 2" in acme.admin.patch(f"{path}/rule", reviewers={"group": "finance", "count": 2})["warnings"][0]
    assert acme.admin.patch(f"{path}/rule", reviewers={"count": 1})["warnings"] == []


@RULES
@pytest.mark.parametrize("remedy", ["corrected", "deleted"])
def test_correcting_a_rule_frees_its_waiting_approvals(acme, support, plays, worker, shop, path, rule, remedy):
    fran = acme.person("reviewer", groups=["finance"])
    acme.admin.post(path, **rule, reviewers={"group": "finanse"})
    run = plays(refund(cents=5))
    [approval] = fran.inbox()
    assert fran.refused("POST", f"/approvals/{approval['id']}/approve")["code"] == "wrong_group"
    if remedy == "corrected":
        acme.admin.patch(f"{path}/rule", reviewers={"group": "Finance"})
        assert acme.reviewer.list("/approvals", decidable=True) == []
    else:
        acme.admin.delete(f"{path}/rule")
    worker.drain()
    assert (shop.refunds, len(run.events("approval.reassigned"))) == ([], 1)
    fran.approves(approval)
    worker.drain()
    assert shop.refunds == [("A-17", 5)]


def test_a_lower_count_never_sends_a_call_by_itself(acme, support, plays, worker, shop):
    acme.admin.post("/policies", **POLICY, reviewers={"count": 3})
    plays(refund(cents=5))
    acme.reviewer.approves(*acme.reviewer.inbox())
    acme.admin.patch("/policies/rule", reviewers={"count": 2})
    assert [(one["votes_needed"], len(one["decisions"])) for one in acme.reviewer.inbox()] == [(2, 1)]
    acme.admin.delete("/policies/rule")
    worker.drain()
    assert shop.refunds == []
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    assert shop.refunds == [("A-17", 5)]


def test_the_sweeper_frees_an_approval_that_a_correction_did_not_reach(acme, support, plays):
    acme.admin.post("/policies", **POLICY, reviewers={"group": "finanse"})
    plays(refund())
    with tenant_scope(acme.id):
        Policy.objects.update(reviewers={"group": "finance", "count": 1}, version=2)
    reassign_missed()
    assert [one["groups"] for one in acme.reviewer.inbox()] == [["finance"]]


@pytest.mark.parametrize("is_stored", [False, True], ids=["new", "stored"])
def test_group_names_ignore_case(acme, support, plays, worker, shop, is_stored):
    fran = acme.person("reviewer", groups=["Finance"])
    acme.admin.post("/policies", **POLICY, reviewers={"group": "FINANCE"})
    acme.admin.post("/caps", **CAP, reviewers={"group": "FINANCE"})
    acme.admin.patch("/agents/support", inbox_group="finanCe")
    acme.workspace("shared", {"group": "FiNance"}, {"group": "other", "access": "read"})
    plays(refund(cents=5))
    if is_stored:
        with tenant_scope(acme.id):
            Member.objects.filter(pk=fran.id).update(groups=["Finance"])
            for rules in (Policy.objects, Cap.objects):
                rules.update(reviewers={"group": "FINANCE", "count": 1})
            Approval.objects.update(reviewers=[{"group": "FINANCE", "count": 1}], groups=["FINANCE"])
            Agent.objects.update(inbox_group="finanCe")
            for access, holder in [("write", "FiNance"), ("read", "FINANCE")]:
                WorkspaceGrant.objects.filter(access=access).update(holder=holder)
        migrate_data("server", "lower_case_groups")
    assert [len(fran.list(path, group="finANCE")) for path in ("/inbox", "/approvals")] == [1, 1]
    assert acme.admin.get("/agents/support")["inbox_group"] == "finance"
    assert fran.put_file("shared/a.txt", "Hi")["version"] == 1
    fran.approves(*fran.list("/approvals", decidable=True))
    worker.drain()
    assert shop.refunds == [("A-17", 5)]
