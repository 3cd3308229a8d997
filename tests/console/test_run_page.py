"""What a run's page and its conversation's page say, and what they offer."""

from retinue.demo.fake_model import calls
from tests.support.evals import evaluated
from tests.support.fakes import finishes, refund


def offers(page):
    return {name for name in ("runs.fork", "capture") if any(name in link for link in page.links)}


def test_it_names_who_edited_answered_resumed_settled_and_closed(acme, busy, plays, worker, reviewer):
    ann = acme.person("reviewer", name="Ann")
    [approval] = ann.list("/approvals", run=busy["review"].id)
    ann.approves(approval, arguments={"order": "A-17", "cents": 1000})
    ann.post(f"{busy['question'].path}/messages", input="A-17.")
    ann.post(f"{busy['escalation'].path}/resume")
    ann.post(f"/tool-calls/{busy['unknown'].calls()[0]['id']}/resolve", happened=True)
    ann.post(f"{busy['ann@example.com'].path}/close", note="I called her.")
    for name, words in {
        "review": "The action was edited by Ann",
        "question": "Sent by Ann",
        "escalation": "Resumed by Ann",
        "unknown": "Settled by Ann The action happened.",
        "ann@example.com": "Closed as handled by Ann I called her.",
    }.items():
        assert words in (page := reviewer.open(busy[name].path)).text
    assert "support Handled by a person" in page.text


def test_cards_name_the_customer_and_warn_of_steering(acme, desk, plays, reviewer):
    for step in (calls("ask_user", question="Which?"), calls("escalate", reason="Stuck.")):
        card = reviewer.open(f"/inbox/{plays(step, context={'customer': 'C-77'}).id}").text
        assert "C-77" in card
        assert "Another reviewer must then decide" in card


def test_it_says_why_a_run_is_paused_and_that_a_result_is_partial(acme, desk, plays, reviewer):
    assert "support Partly done" in reviewer.open(plays(finishes("Half.", "partial")).path).text
    acme.admin.post("/agents/support/pause", reason="A wrong price list")
    assert "The agent is paused. The reason given: A wrong price list" in reviewer.open(plays().path).text


def test_a_failed_trial_says_so(acme, desk, worker, owner):
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post("/eval-sets/set/cases", name="asks", input="Hi", expect={"status": "waiting_for_input"})
    [trial] = evaluated(acme, worker)[1]
    page = owner.open(f"/runs/{trial['run']}")
    assert "support Failed its test" in page.text
    assert "Success" not in page.text


def test_it_offers_only_what_will_work(acme, desk, plays, owner):
    first = plays(thread="chat")
    assert offers(owner.open(first.path)) == {"runs.fork", "capture"}
    assert offers(owner.open(plays(thread="chat").path)) == {"runs.fork"}
    waiting = owner.open(plays(refund()).path)
    assert offers(waiting) == {"runs.fork"}
    assert "Forked." in owner.submit(owner.open(next(link for link in waiting.links if "runs.fork" in link))).text

    saving = owner.submit(owner.open(f"{first.path}/capture"), name="first")
    assert "Saved as a case." in owner.submit(saving, name="a case").text


def test_a_reply_that_is_refused_is_kept_beside_the_reason(acme, busy, reviewer):
    page = reviewer.open(f"{busy['escalation'].path}/conversation")
    acme.person("reviewer", name="Bob").post(f"/inbox/{busy['escalation'].id}/claim")
    fields = page.form("#end")["fields"] | {"reply": "We are sorry."}
    refused = reviewer.http.post(page.path, data=fields)
    assert refused.status_code == 409
    assert "We are sorry.</textarea>" in refused.text
    assert "Your reply was not sent. Bob has this." in refused.text
