"""Policies, autonomy, a run's `confirmed`, and asking the gate without running anything."""

from decimal import Decimal

import pytest

from retinue.agents.cap_reservations import evaluate_caps
from retinue.agents.models import Cap, Policy
from retinue.core.scope import tenant_scope
from retinue.demo.company import PREVIEW
from retinue.demo.fake_model import calls
from tests.support.cast import CONFIRMED_WRITE
from tests.support.fakes import look_up, refund

SMALL = {"name": "small", "tool": "issue_refund", "when": "args.cents < 2000", "gate": "allow", "loosens": True}


@pytest.fixture
def ask(acme, model, worker):
    def ask(*blocks, **fields):
        model.will(*blocks)
        run = acme.start(**fields)
        worker.drain()
        return run.calls()

    return ask


def outcome(call):
    return call["status"], call["rule"]["kind"]


def test_a_loosening_policy_replaces_the_default_and_the_verdict_names_its_version(acme, support, ask, shop):
    policy = acme.admin.post("/policies", **SMALL)
    assert acme.admin.patch("/policies/small", when="args.cents < 1000")["version"] == 2
    small, large = ask(refund(cents=999), refund(cents=1000))
    assert (outcome(small), outcome(large)) == (("succeeded", "policy"), ("waiting_for_approval", "default_gate"))
    acme.admin.delete("/policies/small")
    rule = acme.auditor.get(f"/tool-calls/{small['id']}")["rule"]
    assert (rule["policy"], rule["version"], rule["terms"]["when"]) == (policy["id"], 2, "args.cents < 1000")
    assert shop.refunds == [("A-17", 999)]


def test_an_allow_that_does_not_loosen_is_refused_and_a_stored_one_is_reported(acme, support, ask):
    assert "no effect" in acme.admin.refused("POST", "/policies", name="idle", gate="allow")["detail"]
    acme.admin.post("/policies", **SMALL)
    with tenant_scope(acme.id):
        Policy.objects.update(loosens=False)
    assert "no effect" in acme.admin.get("/policies/small")["warnings"][0]
    assert outcome(*ask(refund(cents=1))) == ("waiting_for_approval", "default_gate")


def test_a_policy_reads_the_previews_facts_and_the_model_does_not(acme, support, ask, model, shop):
    acme.admin.patch("/tools/issue_refund", preview={key: PREVIEW[key] for key in ("tool", "arguments")})
    acme.admin.post("/policies", **SMALL | {"when": "args.cents * 2 <= preview.paid_cents"})
    acme.admin.post(
        "/policies", name="overpaid", tool="issue_refund", when="args.cents > preview.paid_cents", gate="deny"
    )
    half, too_much = ask(refund(cents=2000), refund("B-42", 2501))
    assert (outcome(half), outcome(too_much)) == (("succeeded", "policy"), ("denied", "policy"))
    assert ("overpaid" in model.told(), "2500" in model.told(), shop.refunds) == (True, False, [("A-17", 2000)])


def test_a_policy_that_errors_matches_unless_it_loosens(acme, support, ask):
    acme.admin.post("/policies", **SMALL | {"when": "context.absent"})
    acme.admin.post("/policies", name="vip", tool="look_up_order", when="context.vip", gate="confirm")
    read, write = ask(look_up(), refund(cents=1))
    assert (read["gate"], write["gate"], "could not be checked" in read["rule"]["reason"]) == (
        "confirm",
        "review",
        True,
    )


def test_a_policy_for_another_agent_does_not_apply(acme, support, ask):
    acme.agent(name="other")
    acme.admin.post("/policies", name="none", agent="other", gate="deny")
    assert ask(look_up())[0]["status"] == "succeeded"
    acme.admin.patch("/policies/none", agent=None)
    assert ask(look_up())[0]["status"] == "denied"


@pytest.mark.parametrize(
    ("fields", "attr"),
    [
        ({"when": "args.cents <"}, "when"),
        ({"when": "1 + 1"}, "when"),
        ({"when": "result.ok"}, "when"),
        ({"when": "args.amount < 5"}, "when"),
        ({"when": "has(args.amount) && args.cents < 5"}, "when"),
        ({"when": "args['Cents'] < 5"}, "when"),
        ({"when": "args.order.id == 'A'"}, "when"),
        ({"when": "args.amount < 5", "tool": None, "loosens": False, "gate": "deny"}, "when"),
        ({"loosens": False}, "loosens"),
        ({"tool": None}, "loosens"),
        ({"tool": "nothing"}, "tool"),
        ({"gate": "deny"}, "loosens"),
        ({"gate": "propose"}, "gate"),
        ({"reviewers": {"group": "finance"}}, "reviewers"),
        ({"gate": "review", "reviewers": {"escalate_to": "board"}}, "reviewers.escalate_after_seconds"),
        (
            {"gate": "review", "reviewers": {"escalate_to": "b", "escalate_after_seconds": 4 * 86_400}},
            "reviewers.escalate_after_seconds",
        ),
        (
            {"gate": "review", "expires_in_seconds": 5, "reviewers": {"escalate_to": "b", "escalate_after_seconds": 9}},
            "reviewers.escalate_after_seconds",
        ),
    ],
)
def test_a_policy_is_checked_when_saved(acme, support, fields, attr):
    assert acme.admin.refused("POST", "/policies", **SMALL | fields)["attr"] == attr
    acme.admin.post("/policies", **SMALL)
    assert acme.admin.refused("PATCH", "/policies/small", **fields)["attr"] == attr
    assert acme.admin.get("/policies/small")["version"] == 1


@pytest.mark.parametrize("terms", [{"per": "args.absent"}, {"amount": "args.cents / 0"}])
def test_a_cap_that_errors_denies_whatever_its_gate(terms):
    cap = Cap(**{"per": "1", "amount": "1"} | terms, max=Decimal(9), window_seconds=1, gate="confirm")
    assert [rule.gate for rule in evaluate_caps([cap], {"args": {"cents": 5}}, reserve_for=None)] == ["deny"]


def test_the_policy_that_let_a_call_through_is_the_one_that_loosens(acme, support, ask):
    with tenant_scope(acme.id):  # As an earlier release could store it.
        Policy.objects.create(name="idle", gate="allow")
    acme.admin.post("/policies", **SMALL)
    read, write = ask(look_up(), refund(cents=5))
    assert (read["rule"]["kind"], write["rule"]["name"]) == ("default_gate", "small")


def test_a_read_only_agent_proposes_its_writes(acme, support, ask, model, shop):
    acme.admin.patch("/agents/support", autonomy="read_only")
    acme.admin.post("/policies", **SMALL)
    read, write = ask(look_up(), refund(cents=5))
    assert (read["status"], outcome(write)) == ("succeeded", ("proposed", "autonomy"))
    assert (shop.refunds, acme.reviewer.inbox(), "proposal" in model.told()) == ([], [], True)
    assert acme.admin.list("/tool-calls", status="proposed", agent="support") == [write | {"origins": None}]


def test_an_approved_write_is_not_sent_once_the_agent_is_read_only(acme, support, ask, shop, worker):
    [call] = ask(refund())
    acme.admin.patch("/agents/support", autonomy="read_only")
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    assert (acme.admin.get(f"/tool-calls/{call['id']}")["status"], shop.refunds) == ("proposed", [])


def test_a_supervised_agent_has_every_write_confirmed_and_no_rollback_undoes_that(acme, support, ask):
    acme.admin.patch("/agents/support", autonomy="supervised", instructions="Be careful.")
    acme.admin.post("/agents/support/rollback", version=1)
    acme.admin.post("/policies", **SMALL)
    gates = [(call["gate"], call["rule"]["kind"]) for call in ask(look_up(), refund(cents=5), refund(cents=3000))]
    assert gates == [("allow", "default_gate"), ("confirm", "autonomy"), ("review", "default_gate")]


@pytest.fixture
def confirming(acme, service):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))


def test_each_confirmed_answers_one_confirm(acme, confirming, ask):
    confirmed = [{"tool": "act"}, {"tool": "act", "when": "args.to == 'mum'"}]
    asked = ask(*(calls("act", to=to, n=n) for n, to in enumerate(("mum", "dad", "mum"))), confirmed=confirmed)
    assert list(map(outcome, asked)) == [("succeeded", "confirmed")] * 2 + [("waiting_for_approval", "default_gate")]


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("post", "/policies", {"name": "p", "gate": "confirm"}),
        ("post", "/caps", {"name": "c", "tools": ["act"], "per": "1", "amount": "1", "max": 0, "window_seconds": 9}),
        ("patch", "/agents/support", {"autonomy": "supervised"}),
        ("patch", "/tools/act", {"risk": "high"}),
    ],
)
def test_confirmed_answers_only_the_default_gates_confirm(acme, confirming, ask, service, method, path, body):
    getattr(acme.admin, method)(path, **body | ({"gate": "confirm"} if path == "/caps" else {}))
    [call] = ask(calls("act"), confirmed=[{"tool": "act"}])
    assert (call["status"], service.received) == ("waiting_for_approval", [])


def test_the_digest_has_the_writes_that_ran_unasked(acme, support, ask, worker):
    acme.admin.post("/policies", **SMALL)
    asked = ask(look_up(), refund(cents=100), refund(cents=200), refund(cents=2000))
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    digest = acme.admin.get("/digest", agent="support")
    [line] = digest["totals"]
    assert (digest["writes"], line["tool_name"], line["allowed_by"], line["succeeded"]) == (
        2,
        "issue_refund",
        "small",
        2,
    )
    assert [write["summary"] for write in digest["latest"]] == [f"Refund ${n}.00 on order A-17" for n in (2, 1)]
    assert acme.admin.list("/tool-calls", unasked=True)[::-1] == [one | {"origins": None} for one in asked[1:3]]
    assert acme.admin.get("/digest", until="2000-01-01T00:00:00Z")["writes"] == 0


def test_a_verdict_is_explained_without_running_anything(acme, support, shop):
    acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    acme.admin.post("/policies", **SMALL | {"when": "args.cents < preview.paid_cents"})
    acme.admin.post(
        "/caps",
        name="c",
        tools=["issue_refund"],
        per="args.order",
        amount="args.cents",
        max=10,
        window_seconds=9,
        gate="confirm",
    )
    auditor = acme.auditor
    events = auditor.list("/audit-events")

    def explain(cents, **given):
        asked = {"tool": "issue_refund", "arguments": {"order": "A-17", "cents": cents}}
        answer = auditor.post("/agents/support/explain", **asked, **given)
        return answer["gate"], answer["rule"]["kind"], answer["awaits_preview"]

    facts = {"paid_cents": 40, "refunded_cents": 0}
    assert explain(10) == ("review", "default_gate", True)
    assert explain(10, preview=facts) == explain(10, preview=facts) == ("allow", "policy", False)
    assert explain(11, preview=facts) == ("confirm", "cap", False)
    assert explain(41, preview=facts) == ("deny", "preview_require", False)
    assert auditor.refused("POST", "/agents/support/explain", tool="issue_refund")["attr"] == "arguments"
    assert auditor.list("/audit-events") == events
    acme.admin.patch("/agents/support", tools=[])
    assert explain(10) == ("deny", "no_grant", False)


def test_a_backtest_sets_what_would_change_beside_what_reviewers_decided(acme, support, ask, worker):
    ask(look_up(), *(refund(cents=cents) for cents in (100, 200, 300, 3000)))
    approved, rejected, edited, large = acme.reviewer.inbox()
    acme.reviewer.approves(approved)
    acme.reviewer.rejects(rejected)
    acme.reviewer.approves(edited, arguments={"order": "A-17", "cents": 2500})
    worker.drain()

    result = acme.admin.post("/policies/backtest", **SMALL)
    changes = [
        (c["arguments"]["cents"], c["before"]["gate"], c["after"]["gate"], c["decision"]) for c in result["changes"]
    ]
    assert changes == [
        (300, "review", "allow", "edited"),
        (200, "review", "allow", "rejected"),
        (100, "review", "allow", "approved"),
    ]
    assert (result["examined"], result["changed"], result["is_complete"], result["unreadable"]) == (4, 3, True, 0)
    assert {"before": "review", "after": "allow", "decision": "rejected", "calls": 1} in result["summary"]
    assert acme.admin.list("/policies") == []

    acme.admin.post("/policies", **SMALL)
    tighter = acme.admin.post("/policies/backtest", **SMALL | {"when": "args.cents < 150", "replaces": "small"})
    assert [change["after"]["gate"] for change in tighter["changes"]] == ["review"] * 2
    two = acme.admin.post("/policies/backtest", gate="review", when="args.cents > 2600", reviewers={"count": 2})
    assert (two["changed"], two["unreadable"]) == (2, 1)  # The look-up has no `cents`.
    assert large["tool_call"] == two["changes"][0]["tool_call"]
