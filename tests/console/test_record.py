"""The search page, and what the list of runs, the overview and a test's result say."""

import pytest

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.runs.models import Spend
from tests.support.evals import evaluated
from tests.support.fakes import finishes, uses


def test_the_search_page_shows_each_kind_that_the_member_may_read(acme, busy, owner, reviewer):
    def headings(page):
        return [given["id"] for tag, given in page.tags if tag == "h2" and "id" in given]

    page, run = owner.open("/search", q="a-17"), busy["review"]
    assert headings(page) == ["runs", "actions", "approvals", "events"]
    assert {f"/console{run.path}#{run.calls()[1]['id']}", f"/console/inbox/{run.calls()[1]['approval']}"} <= {
        *page.links
    }
    assert headings(reviewer.open("/search", q="a-17", kind="events")) == ["runs", "actions", "approvals"]
    assert headings(owner.open("/search", q="a-17", kind="events")) == ["events"]
    assert "Nothing was found for “<b>”" in owner.open("/search", q="<b>").text
    assert "up to 1,000 characters" in owner.open("/search", q="a" * 1001).text
    for path in ("/runs", "/audit"):
        text = owner.open(path, q="apron").text
        assert ("Where is my apron?" in text, "teapot" in text) == (True, False)


def test_a_partial_result_and_a_handled_case_are_listed_as_such_and_the_counts_are_explained(acme, owner, plays):
    acme.agent()
    plays(finishes(outcome="partial"))
    acme.reviewer.post(f"{plays(calls('escalate', reason='Help')).path}/close", note="Rang her.")
    acme.start()
    listed = owner.open("/runs").text.partition("Filter")[2]
    assert [words in listed for words in ("Partly done", "Handled by a person")] == [True, True]
    assert [words in listed for words in ("Completed", "Cancelled")] == [False, False]
    assert "0 of 2 runs succeeded" in owner.open("/overview").text
    assert "3 runs" in (insights := owner.open("/insights").text)
    assert "count the 2 that reached a result" in insights


def test_the_overview_shows_the_cost_of_tests_apart_and_says_what_has_no_price(acme, owner, plays):
    acme.agent()
    runs = [plays() for _ in range(3)]
    with tenant_scope(acme.id):
        for run, changes in zip(
            runs, [{"cost_usd": 2}, {"cost_usd": 5, "phase": "eval"}, {"cost_usd": None}], strict=True
        ):
            Spend.objects.filter(run=run.id).update(**changes)
    text = owner.open("/overview").text
    assert "At least $2.00 on real work, and $5.00 on test runs" in text
    assert "leaves out 1 step on models with no known price" in text


def test_a_test_whose_baseline_was_refused_by_its_provider_is_inconclusive(acme, model, owner, worker):
    acme.agent()
    acme.admin.post("/agents/support/versions", instructions="Help more.")
    acme.admin.post("/eval-sets", name="set", agent="support")
    acme.admin.post("/eval-sets/set/cases", name="case", input="Hi")
    model.key = "another"
    eval_run, _ = evaluated(acme, worker)
    assert model.take_refusals()
    assert (eval_run["passed"], eval_run["verdict"]) == (False, "inconclusive")
    assert "Version 2 Inconclusive" in owner.open(f"/eval-runs/{eval_run['id']}").text


@pytest.mark.parametrize(
    ("fields", "customer"), [({"memory_subject": "context.customer"}, "C-1"), ({}, "C-1"), ({}, 1)]
)
def test_memories_are_found_by_their_customer(acme, owner, plays, fields, customer):
    acme.agent(builtins=["memory"], **fields)
    plays(uses("memory_create", text="Prefers tea."), context={"customer": customer})
    plays(uses("memory_create", text="Prefers coffee."), context={"customer": type(customer)(f"{customer}0")})
    text = owner.open("/memories", q=str(customer).lower()).text
    assert ("Prefers tea." in text, "Prefers coffee." in text) == (True, False)
