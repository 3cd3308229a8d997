"""Audit events as sentences."""

import re
from types import SimpleNamespace

from retinue.audit.event_types import EVENT_TYPES
from retinue.core.ids import new_id
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.records.sentences import add_summaries
from tests.support.cast import REVIEWED_WRITE
from tests.support.console import signed_in

CENTS = {"type": "integer", "x-money": {"currency": "USD", "minor_units": True}}
SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}, "cents": CENTS}}


def test_a_refund_reads_as_a_story_with_names_and_money(acme, service, plays, worker):
    acme.agent(acme.tool(service.url, "refund", kind=REVIEWED_WRITE, input_schema=SCHEMA))
    acme.admin.post("/policies", name="Two", tool="refund", gate="review", reviewers={"count": 2})
    ann, bob, cy = (acme.person("reviewer", name=name) for name in ("Ann", "Bob", "Cy"))
    run = plays(calls("refund", order="A-17", cents=4000), input="It broke", by=acme.service("integrator"))
    cy.approves(*cy.inbox(), arguments={"order": "A-17", "cents": 60000})
    for person in (ann, bob):
        person.approves(*person.inbox())
    worker.drain()
    acme.founder.patch(f"/members/{cy.id}", roles=["auditor"])

    events = acme.auditor.list("/audit-events", explain="true")
    said = {event["type"]: event["summary"] for event in reversed(events)}
    assert said["run.created"] == "Back end started a run of support: “It broke”."
    assert said["tool_call.requested"] == "support asked to use refund (order A-17, amount $40.00)."
    assert said["tool_call.edited"] == "Cy edited refund: amount from $40.00 to $600.00."
    assert said["approval.approved"] == "Ann and Bob approved refund (order A-17, amount $600.00)."
    assert said["tool_call.started"].endswith("$600.00), approved by Ann and Bob.")
    assert said["member.updated"] == "founder@example.com changed the member “Cy”: roles from reviewer to auditor."
    assert said["grant.created"] == "founder@example.com let the agent support use the tool refund."
    assert next(event["names"] for event in events if event["type"] == "member.updated") == {
        acme.founder.id: "founder@example.com",
        cy.id: "Cy",
    }

    for route in ("/runs", "/tool-calls", "/approvals", "/audit-events"):
        assert acme.auditor.list(route, q="$600.00"), route
    auditor = signed_in(acme, "auditor")
    approvals = auditor.open("/search", q="A-17", kind="approvals").text
    assert ("$600.00" in approvals, "$40.00" in approvals, "A reviewer edited this" in approvals) == (True, False, True)

    page = auditor.open("/audit", run=run.id)
    assert said["approval.approved"] in page.text
    assert page.links.count(f"/console/runs/{run.id}") > len(run.events())
    for text in (page.text, *(event["summary"] for event in events)):
        assert not re.search(r"_[0-9a-f]{32}|null|\(unknown\)|60000", text), text

    acme.admin.post(f"{run.path}/erase")
    assert not re.search(
        r"A-17|\$|broke", str([one["summary"] for one in acme.auditor.list("/audit-events", explain="true")])
    )


def test_every_type_has_a_sentence_even_with_no_data_or_for_a_type_that_is_new(acme):
    events = [
        SimpleNamespace(id=new_id("evt"), type=kind, actor=acme.founder.id, run_id=None, data=data)
        for kind in [*EVENT_TYPES, "parcel.sent_back"]
        for data in (None, {})
    ]
    with tenant_scope(acme.id):
        add_summaries(events)
    assert [one.summary for one in events if not re.fullmatch(r"[^{}\[\]`_]+ [^{}\[\]`_]+\.", one.summary)] == []
    assert events[-1].summary == "Parcel sent back, by founder@example.com."


def test_a_changed_rule_is_quoted_and_a_decision_in_slack_says_so(acme):
    change = {
        "before": {"parts": [1], "sentences": ["Up to $10."]},
        "after": {"parts": [2], "sentences": ["Up to $20."]},
    }
    events = [
        SimpleNamespace(id=new_id("evt"), type=kind, actor=acme.founder.id, run_id=None, data=data)
        for kind, data in (("plain_rule.updated", change), ("approval.rejected", {"by_slack_user": "U1"}))
    ]
    with tenant_scope(acme.id):
        add_summaries(events)
    assert events[0].summary == "founder@example.com changed the rule from “Up to $10.” to “Up to $20.”"
    assert events[1].summary.endswith("This was decided in Slack.")
