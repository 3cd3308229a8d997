"""A grant's `when` and `bind`, changing a grant, and an agent that asks for one."""

import json

import pytest

from retinue.demo.fake_model import calls, thinks
from retinue.demo.loopback import json_response
from retinue.loop import missing_access
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.fakes import hang_up

SCHEMA = {
    "type": "object",
    "properties": {"customer": {"type": "string"}, "cents": {"type": "integer"}},
    "required": ["customer", "cents"],
}
BIND = {"customer": "context.customer"}
OURS = {"customer": "C-ours"}


@pytest.fixture
def grant(acme, service):
    def grant(kind=ALLOWED_WRITE, input_schema=SCHEMA, **terms):
        acme.tool(service.url, kind=kind, input_schema=input_schema)
        acme.agent()
        return acme.admin.post("/agents/support/grants", tool="act", **terms)

    return grant


@pytest.fixture
def act(acme, model, worker):
    def act(context=OURS, **arguments):
        model.will(calls("act", **arguments))
        run = acme.start(context=context)
        worker.drain()
        return run.calls()[0]

    return act


def sent(service):
    return [request.json() for request in service.received]


@pytest.mark.parametrize("schema", [SCHEMA, {"$ref": "#/$defs/Refund", "$defs": {"Refund": SCHEMA}}])
def test_a_bound_argument_comes_from_the_context_and_the_model_never_sees_it(grant, act, model, service, schema):
    grant(bind=BIND, input_schema=schema)
    call = act(cents=5)
    assert (call["status"], call["bound"], sent(service)) == ("succeeded", ["customer"], [OURS | {"cents": 5}])
    assert model.requests[0]["tools"][0]["input_schema"]["required"] == ["cents"]
    assert "customer" not in json.dumps(model.requests[0]["tools"])
    assert "C-ours" not in json.dumps(model.requests)


def test_the_model_cannot_set_a_bound_argument(grant, act, model, service):
    granted = grant(bind=BIND)
    call = act(customer="C-other", cents=5)
    assert (call["status"], call["rule"]["kind"], call["rule"]["grant"]) == ("denied", "grant", granted["id"])
    assert (sent(service), "C-ours" in json.dumps(model.requests)) == ([], False)


@pytest.mark.parametrize("context", [{}, {"customer": None}, {"customer": ""}, {"customer": 31337}])
def test_a_context_with_no_fitting_value_stops_the_call(grant, act, model, service, context):
    grant(bind=BIND)
    assert act(context, cents=5)["status"] in ("denied", "failed")
    assert (sent(service), "context" in model.told(), "31337" in model.told()) == ([], True, False)


def test_a_denial_for_want_of_a_bound_value_names_the_grant(grant, act):
    granted = grant(bind=BIND)
    rule = act({}, cents=5)["rule"]
    assert (rule["grant"], rule["version"], rule["terms"]) == (granted["id"], 1, {"bind": BIND})


def test_a_bound_argument_cannot_be_given_in_another_case(grant, act, service):
    grant(bind=BIND, input_schema=SCHEMA | {"additionalProperties": True})
    assert (act(Customer="C-other", cents=5)["status"], sent(service)) == ("denied", [])


@pytest.mark.parametrize(("said", "shown"), [({"card": "4111", "id": 7}, {"id": 7}), ("Card 4111.", None)])
def test_what_a_reviewer_says_of_an_unknown_outcome_is_filtered_too(acme, grant, act, service, said, shown):
    grant(hide=["$.card"])
    service.reply = hang_up
    call = act(customer="C-1", cents=5)
    assert acme.reviewer.post(f"/tool-calls/{call['id']}/resolve", happened=True, result=said)["result"] == shown


def test_the_model_is_still_told_what_is_wrong_with_its_own_arguments(grant, act, model):
    grant(bind=BIND)
    assert act(cents="five")["status"] == "failed"
    assert "cents" in model.told()


def test_a_reviewers_edit_cannot_set_a_bound_argument(acme, grant, act, model, service, worker):
    grant(REVIEWED_WRITE, bind=BIND)
    act(cents=5)
    [approval] = acme.reviewer.inbox()
    assert (approval["arguments"], approval["bound"]) == (OURS | {"cents": 5}, ["customer"])
    edit = {"customer": "C-other", "cents": 5}
    assert acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve", arguments=edit)["code"] == "denied"
    acme.reviewer.approves(approval, arguments={"cents": 3})
    worker.drain()
    assert sent(service) == [OURS | {"cents": 3}]
    assert ('{"cents":3}' in model.told(), "C-ours" in model.told()) == (True, False)


def test_a_binding_added_while_a_call_waits_counts(acme, grant, act, service, worker):
    granted = grant(REVIEWED_WRITE)
    call = act(customer="C-other", cents=5)
    acme.admin.patch(f"/agents/support/grants/{granted['id']}", bind=BIND)
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    assert (acme.admin.get(f"/tool-calls/{call['id']}")["status"], sent(service)) == ("denied", [])


def test_when_must_hold_and_fails_closed(grant, act, model, service):
    grant(when="args.cents <= context.limit")
    assert act({"limit": 10}, customer="C", cents=10)["status"] == "succeeded"
    assert act({"limit": 10}, customer="C", cents=11)["status"] == "denied"
    assert act({}, customer="C", cents=1)["status"] == "denied"
    assert (len(service.received), "could not be checked" in model.told()) == (1, True)


@pytest.mark.parametrize(
    ("terms", "attr"),
    [
        ({"bind": {"costumer": "context.customer"}}, "bind"),
        ({"bind": {"customer": "args.cents"}}, "bind.customer"),
        ({"when": "preview.paid > 0"}, "when"),
        ({"when": "1 +"}, "when"),
    ],
)
def test_bad_terms_are_refused(acme, grant, terms, attr):
    path = f"/agents/support/grants/{grant()['id']}"
    assert acme.admin.refused("PATCH", path, **terms)["attr"] == attr
    acme.admin.delete(path)
    assert acme.admin.refused("POST", "/agents/support/grants", tool="act", **terms)["attr"] == attr


def test_a_changed_grant_is_not_answered_from_what_it_stored_before(acme, act, service):
    service.reply = lambda request: json_response({"card": "4111", "name": "N"})
    acme.agent(acme.tool(service.url, cache_seconds=600))
    [granted] = acme.admin.list("/agents/support/grants")
    assert "card" in act()["result"]
    assert acme.admin.patch(f"/agents/support/grants/{granted['id']}", hide=["$.card"])["version"] == 2
    assert act()["result"] == {"name": "N"}
    [event] = acme.auditor.list("/audit-events", type="grant.updated")
    assert (event["data"]["before"]["hide"], event["data"]["after"]["hide"]) == ([], ["$.card"])


def test_what_a_grant_hides_is_kept_out_of_previews_too(acme, act, service):
    service.reply = lambda request: json_response({"card": "4111", "paid": 40})
    acme.tool(service.url, "look")
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE, preview={"tool": "look"}))
    acme.admin.post("/agents/support/grants", tool="look", hide=["$.card"])
    assert act()["before"] == acme.reviewer.inbox()[0]["preview"] == {"paid": 40}


@pytest.fixture
def asks_for(acme, model, service, worker):
    acme.agent(acme.tool(service.url, "look"))
    for name in ("act", "other"):
        acme.tool(service.url, name, kind=ALLOWED_WRITE)

    def asks_for(access):
        model.will(thinks("First a look."), calls("look"))
        model.will(thinks("I cannot act."), calls("escalate", reason="I lack a tool.", missing_access=access))
        run = acme.start()
        worker.drain()
        return run

    return asks_for


def give(acme, worker, tool):
    acme.admin.post("/agents/support/grants", tool=tool)
    missing_access.resume_granted()
    worker.drain()


def test_an_agent_escalates_for_a_grant_and_goes_on_once_it_has_it(acme, asks_for, model, worker):
    run = asks_for("I need act.")
    [item] = acme.admin.list("/inbox", mine=True)
    assert (item["kind"], item["group"], item["missing_access"]) == ("escalation", "role:admin", "I need act.")
    give(acme, worker, "other")
    assert run.state() == ("needs_human", "escalated")

    model.will(thinks("Now I can."), calls("act"))
    give(acme, worker, "act")
    assert (run["status"], run.call_statuses(), acme.admin.list("/inbox")) == ("completed", ["succeeded"] * 2, [])
    resumed = json.dumps(model.requests[2]["messages"])
    assert ("granted you: act, other" in resumed, "First a look." in resumed) == (True, False)


def test_a_request_that_names_no_tool_is_answered_by_any_new_grant_once(acme, asks_for, model, worker):
    run = asks_for("a way to send refunds")
    missing_access.resume_granted()
    assert run["status"] == "needs_human"
    model.will(calls("escalate", reason="Not that one.", missing_access="a way to send refunds"))
    give(acme, worker, "other")
    missing_access.resume_granted()
    assert (run["status"], run["stop_detail"]) == ("needs_human", "Not that one.")


def test_a_resumed_run_gets_the_tools_granted_meanwhile(acme, asks_for, model, worker):
    run = asks_for("")
    give(acme, worker, "act")
    assert run["status"] == "needs_human"
    model.will(calls("act"))
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run.call_statuses() == ["succeeded"] * 2


def test_naming_a_tool_that_it_has_does_not_make_an_agent_wait_for_that_one(acme, asks_for, worker):
    run = asks_for("a way to send mail after look")
    give(acme, worker, "other")
    assert run["status"] == "completed"


def test_an_admin_can_decline_a_request_for_a_grant(acme, asks_for):
    run = asks_for("act")
    acme.admin.post(f"/inbox/{run.id}/close", note="Not for this agent.")
    assert run.state() == ("cancelled", "handled")
