"""Who has to agree, for how long they are asked, and the inbox."""

from datetime import timedelta

import pytest
from django.db.models import F

from retinue.approvals.models import Approval
from retinue.approvals.queue import escalate_overdue, expire_overdue
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE
from tests.support.fakes import hang_up

TWO_FROM_FINANCE = {"group": "finance", "count": 2}


@pytest.fixture
def held(acme, model, service, worker):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))

    def held(*, cents=600, by=None, **policy):
        if policy:
            acme.admin.post("/policies", **{"name": "large", "gate": "review", "when": "args.cents > 500"} | policy)
        model.will(calls("act", cents=cents))
        acme.start(by=by)
        worker.drain()
        return acme.founder.inbox()[-1]

    return held


@pytest.fixture
def finance(acme):
    return [acme.person("reviewer", groups=["finance"], external_id=f"U{number}") for number in range(3)]


def refusal(caller, approval, action="approve", **body):
    error = caller.refused("POST", f"/approvals/{approval['id']}/{action}", **body)
    return error["status"], error["code"]


def time_passes(acme, **delta):
    timers = ("created_at", "expires_at", "escalates_at", "claimed_until")
    with tenant_scope(acme.id):
        Approval.objects.update(**{timer: F(timer) - timedelta(**delta) for timer in timers})
    escalate_overdue()
    expire_overdue()


def may_decide(caller, approval):
    """The card and the filter must agree."""
    can_decide = caller.get(f"/approvals/{approval['id']}")["can_decide"]
    assert can_decide == (approval["id"] in [found["id"] for found in caller.list("/approvals", decidable=True)])
    assert can_decide != (approval["id"] in [found["id"] for found in caller.list("/approvals", decidable=False)])
    return can_decide


def test_it_takes_two_distinct_people_of_the_group(acme, held, finance, service, worker):
    starter = acme.person("reviewer", "integrator", groups=["finance"])
    approval = held(reviewers=TWO_FROM_FINANCE, by=starter)
    assert (approval["votes_needed"], acme.admin.list("/approvals", group="finance")[0]["id"]) == (2, approval["id"])
    assert refusal(acme.reviewer, approval) == refusal(acme.reviewer, approval, "reject") == (403, "wrong_group")
    assert refusal(starter, approval) == (403, "self_review")
    assert refusal(acme.service("reviewer"), approval) == (403, "not_a_person")

    after_one = finance[0].approves(approval)
    assert (after_one["status"], after_one["reviewers"]) == ("pending", [TWO_FROM_FINANCE | {"votes": 1}])
    assert refusal(finance[0], approval) == (409, "already_voted")
    assert [may_decide(who, approval) for who in (*finance[:2], acme.reviewer, starter)] == [False, True, False, False]
    worker.drain()
    assert service.received == []
    assert finance[1].approves(approval)["status"] == "approved"
    worker.drain()
    assert len(service.received) == 1


def test_every_matching_policys_reviewers_apply_and_one_no_is_enough(acme, held, finance, service, worker):
    acme.admin.post("/policies", name="legal", gate="confirm", reviewers={"group": "legal"})
    approval = held(reviewers=TWO_FROM_FINANCE)
    assert [person.approves(approval)["status"] for person in finance] == ["pending"] * 3
    assert approval["votes_needed"] == 3
    assert acme.person("reviewer", groups=["legal"]).rejects(approval)["status"] == "rejected"
    worker.drain()
    assert service.received == []


def test_the_starter_cannot_confirm_what_a_policy_gives_to_a_group(acme, held):
    plain, routed = held(cents=1), held(gate="confirm", reviewers={"group": "finance"})
    assert (may_decide(acme.integrator, plain), may_decide(acme.integrator, routed)) == (True, False)
    assert refusal(acme.integrator, routed) == (403, "wrong_role")


@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"roles": []}), ("PATCH", {"groups": []})])
def test_a_vote_lapses_with_the_voters_authority(acme, held, finance, method, body):
    approval = held(reviewers=TWO_FROM_FINANCE)
    finance[0].approves(approval)
    assert acme.admin.send(method, f"/members/{finance[0].id}", body).is_success
    assert [person.approves(approval)["status"] for person in finance[1:]] == ["pending", "approved"]


def test_an_edit_is_gated_afresh_and_earlier_votes_do_not_carry_over(acme, held, finance, service, worker):
    approval = held(reviewers=TWO_FROM_FINANCE)
    finance[0].approves(approval)
    assert finance[1].approves(approval, arguments={"cents": 900})["status"] == "superseded"
    [second] = acme.founder.inbox()
    assert (second["arguments"], second["decisions"], second["reviewers"][0]["votes"]) == ({"cents": 900}, [], 0)
    assert finance[2].approves(second)["status"] == "pending"
    assert finance[0].approves(second, arguments={"cents": 400})["status"] == "approved"
    worker.drain()
    assert [request.json() for request in service.received] == [{"cents": 400}]


def test_an_edit_whose_preview_calls_for_more_people_is_not_sent_on_the_editors_word(acme, held, service, worker):
    acme.tool(service.url, "quote")
    service.reply = lambda request: json_response(request.json())
    acme.admin.patch("/tools/act", preview={"tool": "quote", "arguments": {"quoted": "args.cents"}})
    approval = held(cents=1, when="preview.quoted > 500", reviewers=TWO_FROM_FINANCE)
    acme.reviewer.approves(approval, arguments={"cents": 900})
    worker.drain()
    [second] = acme.founder.inbox()
    assert (second["preview"], second["votes_needed"]) == ({"quoted": 900}, 2)
    assert not [request for request in service.received if "cents" in request.json()]


def test_more_reviewers_asked_for_meanwhile_supersede_an_approval(acme, held, service, worker):
    approval = held(reviewers={"count": 1})
    acme.admin.patch("/policies/large", reviewers={"count": 2})
    acme.reviewer.approves(approval)
    worker.drain()
    assert ([found["votes_needed"] for found in acme.founder.inbox()], service.received) == ([2], [])


def test_a_relay_lists_what_a_named_person_may_decide(acme, held, finance):
    approval, bot = held(reviewers=TWO_FROM_FINANCE), acme.service("relay")
    [listed] = bot.list("/approvals", decidable_by="U0")
    assert (listed["id"], listed["can_decide"]) == (approval["id"], True)
    bot.approves(approval, on_behalf_of="U0")
    counts = [len(bot.list("/approvals", decidable_by=who)) for who in ("U0", finance[1].id, acme.reviewer.id)]
    assert counts == [0, 1, 0]
    for who in ("nobody", "", "%20"):
        assert bot.refused("GET", f"/approvals?decidable_by={who}")["attr"] == "decidable_by"
    assert acme.reviewer.refused("GET", "/approvals?decidable_by=U0")["code"] == "not_a_relay"


def test_a_relay_passes_on_a_named_persons_decision_and_both_are_recorded(acme, held, finance):
    approval, bot = held(reviewers=TWO_FROM_FINANCE), acme.service("relay")
    assert refusal(bot, approval) == (403, "not_a_person")
    assert refusal(bot, approval, on_behalf_of=acme.reviewer.id) == (403, "wrong_group")
    assert refusal(bot, approval, on_behalf_of=acme.service("reviewer").id) == (403, "not_a_person")
    assert refusal(bot, approval, on_behalf_of="nobody") == (400, "does_not_exist")
    for impostor in (finance[1], acme.service("reviewer")):
        assert refusal(impostor, approval, on_behalf_of="U0") == (403, "not_a_relay")
    assert acme.admin.refused("PATCH", f"/members/{finance[0].id}", roles=["relay"])["attr"] == "roles"

    [decision] = bot.approves(approval, on_behalf_of="U0")["decisions"]
    assert (decision["member"], decision["relayed_by"]) == (finance[0].id, bot.id)
    assert refusal(finance[0], approval) == (409, "already_voted")
    [event] = acme.auditor.list("/audit-events", type="approval.voted")
    assert (event["actor"], event["data"]["relayed_by"]) == (finance[0].id, bot.id)


def test_expiry_follows_the_soonest_policy_tells_the_agent_and_never_approves(
    acme, held, finance, model, service, worker
):
    acme.admin.post("/policies", name="slow", gate="confirm", expires_in_seconds=7200)
    approval = held(reviewers=TWO_FROM_FINANCE, expires_in_seconds=60)
    finance[0].approves(approval)
    time_passes(acme, seconds=61)
    worker.drain()
    assert (refusal(finance[1], approval), service.received) == ((409, "not_pending"), [])
    assert "expired" in model.told()


def test_after_a_delay_another_group_may_stand_in(acme, held, finance, service, worker):
    approval = held(reviewers=TWO_FROM_FINANCE | {"escalate_to": "board", "escalate_after_seconds": 600})
    director = acme.person("reviewer", groups=["board"])
    finance[0].approves(approval)
    finance[1].post(f"/approvals/{approval['id']}/claim")
    time_passes(acme, seconds=590)
    assert refusal(director, approval) == (403, "wrong_group")
    time_passes(acme, seconds=11)
    escalate_overdue()
    assert (director.list("/inbox", mine=True)[0]["group"], may_decide(director, approval)) == ("board", True)
    assert len(acme.auditor.list("/audit-events", type="approval.escalated")) == 1
    assert director.approves(approval)["status"] == "approved"
    worker.drain()
    assert len(service.received) == 1


@pytest.mark.parametrize(("cents", "edit", "status"), [(9000, {}, "pending"), (600, {"cents": 9000}, "superseded")])
def test_a_stand_in_counts_only_for_the_rule_that_asked_for_one(
    acme, held, finance, service, worker, cents, edit, status
):
    acme.admin.post("/policies", name="huge", gate="review", when="args.cents > 5000", reviewers={"group": "finance"})
    approval = held(cents=cents, reviewers={"group": "finance", "escalate_to": "leads", "escalate_after_seconds": 1})
    time_passes(acme, seconds=2)
    lead = acme.person("reviewer", groups=["leads"])
    assert lead.approves(approval, **({"arguments": edit} if edit else {}))["status"] == status
    worker.drain()
    assert service.received == []
    finance[0].approves(*finance[0].inbox())
    worker.drain()
    assert [request.json() for request in service.received] == [{"cents": 9000}]


def test_a_claim_keeps_others_off_until_it_is_released_or_lapses(acme, held, finance):
    approval, (first, second, _) = held(reviewers=TWO_FROM_FINANCE), finance
    path = f"/approvals/{approval['id']}"
    assert refusal(acme.reviewer, approval, "claim") == (403, "wrong_group")
    for releaser in (first, acme.admin):
        assert first.post(f"{path}/claim")["claimed_by"] == first.id
        assert refusal(second, approval) == refusal(second, approval, "claim") == (409, "claimed")
        assert (may_decide(second, approval), refusal(second, approval, "release")) == (False, (403, "not_yours"))
        assert releaser.post(f"{path}/release")["claimed_by"] is None
    first.post(f"{path}/claim")
    time_passes(acme, minutes=31)
    assert may_decide(second, approval)
    second.post(f"{path}/claim")
    assert second.approves(approval)["claimed_by"] is None


def test_confirms_are_decided_in_bulk_and_each_stands_by_itself(acme, held, service, worker):
    first, second, decided, review = held(cents=1), held(cents=2), held(cents=3), held(gate="review")
    acme.reviewer.rejects(decided)
    ids = [first["id"], review["id"], decided["id"], "apr_unknown", second["id"]]
    results = acme.reviewer.post("/approvals/bulk", approvals=ids, decision="approve")["results"]
    assert [result["approval"] for result in results] == ids
    outcomes = [result["status"] or result["error"]["code"] for result in results]
    assert outcomes == ["approved", "needs_review", "not_pending", "not_found", "approved"]
    worker.drain()
    assert sorted(request.json()["cents"] for request in service.received) == [1, 2]


@pytest.fixture
def inbox(acme, held, model, service, worker):
    """An unknown outcome, an escalation and an approval, in the order in which they are due."""
    acme.admin.patch("/agents/support", inbox_group="desk", inbox_due_seconds=3600)
    acme.admin.post("/agents/support/grants", tool=acme.tool(service.url, "flaky", kind=ALLOWED_WRITE)["id"])
    held()
    service.reply = hang_up
    for block in (calls("flaky"), calls("escalate", reason="The customer is upset.")):
        model.will(block)
        acme.start()
        worker.drain()
    return acme.reviewer.list("/inbox")


def test_everything_that_waits_has_a_group_and_a_due_time(acme, globex, inbox):
    kinds = [(item["kind"], item["group"]) for item in inbox]
    assert kinds == [("outcome_unknown", "desk"), ("escalation", "desk"), ("approval", "role:reviewer")]
    assert sorted(inbox, key=lambda item: item["due_at"]) == inbox == acme.reviewer.list("/inbox", limit=1)
    assert inbox[1]["summary"] == "The customer is upset."
    assert acme.reviewer.list("/inbox", group="desk") == inbox[:2]
    assert acme.reviewer.list("/inbox", mine=True) == acme.reviewer.list("/inbox", kind="approval") == inbox[2:]
    assert acme.reviewer.list("/inbox", run=inbox[1]["run"], agent="support", overdue=False) == inbox[1:2]
    acme.agent(name="other")
    assert acme.reviewer.list("/inbox", overdue=True) == acme.service("reviewer", agents=["other"]).list("/inbox") == []
    assert globex.founder.list("/inbox") == []
    for query in ("kind=nothing", "cursor=x", "colour=red"):
        assert acme.reviewer.refused("GET", f"/inbox?{query}")["attr"] == query.partition("=")[0]


def test_each_can_be_closed_as_handled_and_nothing_is_approved_or_guessed(acme, inbox, service, worker):
    assert acme.integrator.refused("POST", f"/inbox/{inbox[0]['id']}/close", note="Done.")["status"] == 403
    for item in inbox:
        assert acme.admin.refused("POST", f"/inbox/{item['id']}/close", note="Not mine.")["status"] == 403
        acme.reviewer.post(f"/inbox/{item['id']}/close", note="I phoned them.")
        assert acme.reviewer.refused("POST", f"/inbox/{item['id']}/close", note="Again.")["status"] == 409
    worker.drain()
    runs = {(run["status"], run["stop_reason"], run["stop_detail"]) for run in acme.reviewer.list("/runs")}
    assert (runs, acme.reviewer.list("/inbox")) == ({("cancelled", "handled", "I phoned them.")}, [])
    assert [call["status"] for call in acme.reviewer.list("/tool-calls")] == ["outcome_unknown", "cancelled"]
    assert len(service.received) == 1


def test_closing_a_run_leaves_its_unknown_outcome_in_the_inbox(acme, inbox):
    for item in inbox[:2]:
        assert acme.integrator.post(f"/runs/{item['run']}/close", note="Taken over.")["stop_reason"] == "handled"
    assert [item["kind"] for item in acme.reviewer.list("/inbox")] == ["outcome_unknown", "approval"]
    assert acme.integrator.refused("POST", f"{acme.start().path}/close", note="Too early.")["code"] == "not_waiting"
