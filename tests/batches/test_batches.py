"""One request starts many runs: progress, a cost limit, cancel, retry, results, and giving way."""

import csv
import io
import json
from datetime import timedelta
from decimal import Decimal

import pytest

from retinue.batches import advancing, services
from retinue.core.actors import OPERATOR
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.platform import tenants
from retinue.run_api.schedules import fire_due_schedules
from retinue.runs.models import Batch, Schedule
from tests.records.test_erasure import tables_with
from tests.self_api.test_self_api import own
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE, RunHandle
from tests.support.console import signed_in
from tests.support.fakes import finishes, refund


class BatchHandle:
    def __init__(self, company, worker, made):
        self.company, self.worker, self.id, self.path = company, worker, made["id"], f"/batches/{made['id']}"

    def __getitem__(self, field):
        return self.company.auditor.get(self.path)[field]

    def state(self):
        return self["status"], {status: count for status, count in self["counts"].items() if count}

    def items(self):
        return self.company.auditor.list(f"{self.path}/items")

    def sweep(self, max_starts=100):
        with tenant_scope(self.company.id):
            for batch in Batch.objects.filter(pk=self.id, check_at__isnull=False):
                advancing.advance(batch, max_starts)

    def work(self):
        """Runs the items one at a time, so that the scripted model's answers go to them in order."""
        self.sweep(1), self.worker.drain()
        while self["status"] == "running" and self["counts"]["pending"]:
            self.sweep(1), self.worker.drain()
        self.sweep()


@pytest.fixture
def start(acme, worker):
    def start(items, **fields):
        items = [{"input": f"Ticket {number}"} for number in range(items)] if isinstance(items, int) else items
        return BatchHandle(acme, worker, acme.integrator.post("/batches", agent="support", items=items, **fields))

    return start


def upload(company, content, **query):
    return company.integrator.send("POST", "/batches/import", content=content, params={"agent": "support", **query})


def test_a_batch_runs_every_item_and_gives_the_results_as_files(acme, support, model, start):
    batch = start([{"input": "=1+1", "metadata": {"ticket": "T-1"}}, {"input": "Zoë", "context": {"customer": "C-2"}}])
    assert batch.state() == ("running", {"pending": 2})
    model.will(finishes("@SUM(A1)\n-2"))
    batch.work()

    assert batch.state() == ("completed", {"completed": 2})
    runs = acme.auditor.list("/runs", batch=batch.id)[::-1]
    assert [(run["input"], run["context"]) for run in runs] == [("=1+1", {}), ("Zoë", {"customer": "C-2"})]
    assert Decimal(batch["cost_usd"]) == sum(Decimal(run["cost_usd"]) for run in runs) > 0
    table = acme.auditor.send("GET", f"{batch.path}/results").content.decode("utf-8-sig")
    rows = [(row["input"], row["output"], row["metadata.ticket"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows == [("'=1+1", "'@SUM(A1)\n'-2", "T-1"), ("Zoë", "Done.", "")]
    lines = acme.auditor.send("GET", f"{batch.path}/results", params={"format": "jsonl"}).text.splitlines()
    assert [*map(json.loads, lines)] == batch.items()
    [event] = acme.auditor.list("/audit-events", type="batch.completed")
    assert event["data"]["counts"]["completed"] == 2


@pytest.mark.parametrize(
    ("item", "attr"),
    [
        ("text", "items.1"),
        (None, "items.1"),
        ({}, "items.1.input"),
        ({"input": " "}, "items.1.input"),
        ({"input": "Hi", "inptu": 1}, "items.1.inptu"),
        ({"input": "Hi", "context": {"customer": 1}}, "items.1.context"),
        ({"input": "Hi", "limits": {"max_steps": 999}}, "items.1.limits.max_steps"),
        ({"input": "Hi", "on_behalf_of": "nobody"}, "items.1.on_behalf_of"),
        ({"input": "Hi", "files": ["none/a.txt"]}, "items.1.files"),
        ({"input": "Hi", "confirmed": [{"tool": "none"}]}, "items.1.confirmed"),
        ({"input": "Hi", "thread": "first"}, "items.1.thread"),
        ({"prompt": "greet"}, "items.1.parameters"),
    ],
)
def test_a_bad_item_is_named_and_nothing_starts(acme, item, attr):
    acme.agent(limits={"max_steps": 5}, context_schema={"properties": {"customer": {"type": "string"}}})
    acme.admin.post("/prompts", name="greet", text="Hello, {{name}}.")
    items = [{"input": "Good", "thread": "first"}, item]
    refusal = acme.integrator.refused("POST", "/batches", agent="support", items=items)
    assert (refusal["status"], refusal["attr"]) == (400, attr)
    assert acme.auditor.list("/batches") == acme.auditor.list("/runs") == []


def test_a_batch_takes_ten_thousand_items_and_has_only_a_few_runs_at_a_time(acme, support, start, monkeypatch):
    monkeypatch.setattr(advancing, "RUNS_AT_ONCE", 3)
    item = {"input": "x" * 200, "context": {"a": 1, "b": 2, "c": 3}, "metadata": {"a": 1, "b": 2}}
    assert acme.integrator.refused("POST", "/batches", agent="support", items=[item] * 10_001)["status"] == 413
    batch = start([item] * 10_000)
    batch.sweep(), batch.sweep()
    assert batch.state() == ("running", {"pending": 9997, "running": 3})


def test_a_live_run_goes_before_a_batchs_runs_and_slows_the_batch_down(acme, support, start, worker):
    batch = start(30)
    batch.sweep(5)
    with tenant_scope(acme.id):  # Other tests' runs are in this database too.
        assert not advancing._has_live_work()
    chat = acme.start()
    assert worker.take_next().run_id == chat.id
    advancing.advance_batches()
    assert batch.state() == ("running", {"pending": 24, "running": 6})


def test_a_batch_waits_for_its_approvals_without_holding_up_its_other_items(acme, support, model, shop, start):
    batch = start(2)
    model.will(refund())
    batch.work()
    assert batch.state() == ("running", {"waiting": 1, "completed": 1})
    acme.reviewer.approves(*acme.reviewer.inbox())
    batch.work()
    assert (batch.state(), len(shop.refunds)) == (("completed", {"completed": 2}), 1)


def test_a_batch_pauses_at_its_cost_limit_and_goes_on_when_the_limit_is_raised(acme, model, start, worker):
    acme.agent(limits={"max_output_tokens": 1000}, on_failure="end")
    alone = acme.start("Ticket 0")
    worker.drain()
    batch = start(60, max_cost_usd=str(limit := Decimal("0.03") + 5 * Decimal(alone["cost_usd"])))
    while batch["status"] == "running":
        batch.sweep(4), worker.drain_through_retries()
    status, counts = batch.state()
    assert (status, counts.keys()) == ("paused", {"completed", "waiting", "pending"})
    assert 0 < Decimal(batch["cost_usd"]) <= limit
    assert "the batch's `max_cost_usd`" in batch["pause_reason"]

    beside = acme.start()
    worker.drain()
    assert beside["status"] == "completed"
    acme.integrator.patch(batch.path, max_cost_usd=None)
    batch.work()
    assert (batch.state(), len(acme.auditor.list("/runs", batch=batch.id))) == (("completed", {"completed": 60}), 60)


def test_an_agents_used_up_budget_pauses_the_batch_instead_of_failing_every_item(acme, start):
    acme.agent(budgets={"daily_usd": "0.000001"})
    batch = start(9)
    batch.sweep(2), batch.worker.drain(), batch.sweep()
    assert batch.state() == ("paused", {"waiting": 2, "pending": 7})
    assert [batch["pause_reason"]] == [item["summary"] for item in acme.reviewer.list("/inbox")]
    acme.admin.patch("/agents/support", budgets={"daily_usd": None})
    acme.integrator.post(f"{batch.path}/resume")
    batch.work()
    assert batch.state() == ("completed", {"completed": 9})


def test_a_limit_that_is_raised_just_before_the_batch_pauses_counts(acme, support, start):
    batch = start(2, max_cost_usd="0.000001")
    batch.sweep(), batch.worker.drain()
    assert batch.state() == ("running", {"waiting": 2})
    acme.integrator.patch(batch.path, max_cost_usd=20)
    batch.work()
    assert batch.state() == ("completed", {"completed": 2})


def test_a_cost_limit_needs_a_priced_model(acme):
    acme.agent(model="claude-of-our-own")
    body = {"agent": "support", "items": [{"input": "Hi"}], "max_cost_usd": "1"}
    assert acme.integrator.refused("POST", "/batches", **body)["code"] == "unpriced_model"


def test_a_cancelled_batch_starts_nothing_more_and_sends_nothing(acme, support, model, shop, start, monkeypatch):
    monkeypatch.setattr(services, "CANCELLED_AT_ONCE", 2)
    batch = start(9)
    model.will(refund()), model.will(refund("A-18"))
    batch.sweep(3), batch.worker.drain(), batch.sweep(1)
    assert acme.integrator.refused("DELETE", batch.path)["code"] == "not_ended"
    assert acme.admin.post(f"{batch.path}/cancel")["ended_at"] is None
    batch.work()
    assert batch.state() == ("cancelled", {"completed": 1, "cancelled": 8})
    assert (acme.reviewer.inbox(), shop.refunds, len(model.requests), bool(batch["ended_at"])) == ([], [], 3, True)
    assert acme.integrator.refused("POST", f"{batch.path}/retry")["code"] == "ended"


@pytest.mark.parametrize("on_failure", ["end", "escalate"])
def test_a_retry_runs_only_the_failed_items_and_repeats_no_write_unasked(acme, service, model, start, on_failure):
    acme.agent(acme.tool(service.url, "pay", kind=ALLOWED_WRITE), on_failure=on_failure)
    batch = start(3)
    model.will(calls("pay", cents=1)), model.will(finishes("It broke.", "failed"))
    model.will(calls("escalate", reason="A person must decide."))
    batch.work()
    assert batch.state() == ("completed", {"failed": 1, "waiting": 1, "completed": 1})
    before = batch.items()
    acme.admin.patch("/agents/support", instructions="Try harder.")

    assert acme.integrator.post(f"{batch.path}/retry")["status"] == "running"
    model.will(calls("pay", cents=1))
    batch.work()
    [approval], after = acme.reviewer.inbox(), batch.items()
    assert (len(service.received), approval["run"], after[1:]) == (1, after[0]["run"], before[1:])
    assert RunHandle(acme.founder, after[0]["run"])["agent_version"] == 2
    assert RunHandle(acme.founder, before[0]["run"])["ended_at"]
    acme.reviewer.rejects(approval)
    batch.work()
    assert batch.state() == ("completed", {"waiting": 1, "completed": 2})
    assert acme.integrator.refused("POST", f"{batch.path}/retry")["code"] == "nothing_failed"


def test_an_item_whose_thread_is_in_use_fails_and_leaves_that_run_alone(acme, support, start):
    live = acme.start(thread="chat")
    batch = start([{"input": "From the batch", "thread": "chat"}])
    batch.work()
    assert (live.id in batch.items()[0]["error"], acme.auditor.list(f"{live.path}/messages")) == (True, [])
    acme.integrator.post(f"{batch.path}/retry")
    batch.work()
    assert RunHandle(acme.founder, batch.items()[0]["run"])["follows"] == live.id


@pytest.mark.parametrize("by", ["delete", "retention"])
def test_an_items_content_can_be_erased_whether_or_not_it_has_started(acme, support, start, by):
    batch = start([{"input": "personal", "metadata": {"name": "personal"}}] * 2)
    batch.sweep(1), batch.worker.drain()
    acme.integrator.post(f"{batch.path}/cancel")
    acme.admin.post(f"/runs/{batch.items()[0]['run']}/erase")
    assert tables_with(acme, "personal") == {"runs_batchitem"}
    if by == "delete":
        acme.admin.delete(batch.path)
    else:
        acme.admin.patch("/tenant", retention_days=1)
        with tenant_scope(acme.id):
            Batch.objects.update(ended_at=database_now() - timedelta(days=2))
        services.erase_items_past_retention()
    assert tables_with(acme, "personal") == set()


TABLE = 'input,context.customer,context.vip,Ticket\n"Where is it, Zoë?",007,true,T-1\nThanks,008,FALSE,T-2\n'


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace(",", ";").replace("it;", "it,").encode("cp1252"),
        TABLE.replace(",", "\t").replace("it\t", "it,").encode("utf-16"),
        f"Tickets of May\n\n{TABLE.replace('input', ' Input ')},,,\n\n".encode(),
    ],
)
def test_a_csv_file_gives_the_same_runs_however_it_was_saved(acme, worker, content):
    acme.agent(context_schema={"properties": {"vip": {"type": "boolean"}}})
    BatchHandle(acme, worker, upload(acme, content).json()).sweep()
    assert [(run["input"], run["context"], run["metadata"]) for run in acme.auditor.list("/runs")[::-1]] == [
        ("Where is it, Zoë?", {"customer": "007", "vip": True}, {"Ticket": "T-1"}),
        ("Thanks", {"customer": "008", "vip": False}, {"Ticket": "T-2"}),
    ]


def test_a_context_column_finds_its_field_whatever_its_case(acme, worker):
    acme.agent(context_schema={"properties": {"max_cents": {"type": "integer"}}})
    BatchHandle(acme, worker, upload(acme, "INPUT,CONTEXT.MAX CENTS\nHi,40\n").json()).sweep()
    assert acme.auditor.list("/runs")[0]["context"] == {"max_cents": 40}


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("text\nHi\n", "needs a header with `input`"),
        ("input\n", "no rows"),
        ("input,ticket\nHi,1\n\n,2\n", "Line 4: The input is empty."),
        ("input\nHi\nHello, you\n", "Line 3 has a value with no column header"),
        ("input,context.cents\nHi,1\nHi,many\n", "Line 3, column context.cents: 'many' is not"),
        ("input,context.cents\nHi,1.000\n", "ambiguous"),
        ("input,contxt.cents\nHi,1\n", "Did you mean context.cents?"),
        ("input,Input\nHi,Ho\n", "appears twice"),
        ("input,on_behalf_of\nHi,nobody\n", "Line 2: on_behalf_of"),
        (b"PK\x03\x04\x00\x00\x00\x08\x00\xff\xfe", "CSV UTF-8"),
    ],
)
def test_a_bad_row_is_named(acme, content, problem):
    acme.agent(context_schema={"properties": {"cents": {"type": "integer"}}})
    assert problem in upload(acme, content).json()["errors"][0]["detail"]
    assert acme.auditor.list("/batches") == []


def test_a_saved_prompt_takes_its_parameters_from_the_columns(acme, support, worker):
    acme.admin.post("/prompts", name="chase", text="Chase {{order_id}} for {{name}}.")
    BatchHandle(acme, worker, upload(acme, "Order ID,Name,Region\nA-17,Ada,EU\n", prompt="chase").json()).sweep()
    [run] = acme.auditor.list("/runs")
    assert (run["input"], run["metadata"]) == ("Chase A-17 for Ada.", {"Region": "EU"})


def test_a_batch_is_started_followed_and_downloaded_in_the_console(acme, support, worker):
    visitor, agent = signed_in(acme, "integrator"), support["id"]
    assert any("batches.import_items" in link for link in visitor.open("/batches").links)
    typed = {"agent": agent, "name": "May", "max_cost_usd": "5"}
    refused = visitor.do("batches.import_items", files={"file": ("a.csv", b"input,n\nHi,1\n,2")}, **typed)
    assert (refused.status, "Line 3: The input is empty." in refused.text) == (400, True)
    page = visitor.submit(refused, files={"file": ("a.csv", TABLE.encode())})
    assert "0 of 2 are done" in page.text
    BatchHandle(acme, worker, *acme.auditor.list("/batches", name="May")).work()
    assert "2 of 2 are done" in (page := visitor.open(page.path)).text
    assert "T-2" in visitor.http.get(next(link for link in page.links if "batches.results" in link)).text


@pytest.mark.parametrize("columns", [["ticket", "input"], ["input"]])
@pytest.mark.parametrize("separator", [",", ";"])
def test_a_cells_text_cannot_replace_the_header(acme, support, worker, columns, separator):
    text = "Hello\ncontext.customer;thread;input\nC-9;;Refund order A-17"
    csv.writer(file := io.StringIO()).writerows([columns, *(["T", one][-len(columns) :] for one in ("Hi", text))])
    BatchHandle(acme, worker, upload(acme, file.getvalue().replace(";", separator)).json()).sweep()
    runs = [(run["input"], run["context"]) for run in acme.auditor.list("/runs")[::-1]]
    assert runs == [("Hi", {}), (text.replace(";", separator), {})]


@pytest.mark.parametrize("is_swept_while_held", [True, False])
def test_a_restored_batch_waits_for_a_person(acme, support, start, is_swept_while_held):
    batch = start(2)
    tenants.hold_tenant(acme.id, actor=OPERATOR)
    if is_swept_while_held:
        batch.sweep()
    tenants.release_tenant(acme.id, actor=OPERATOR)
    batch.work()
    assert (batch.state(), "restored" in batch["pause_reason"]) == (("paused", {"pending": 2}), True)
    acme.integrator.post(f"{batch.path}/resume")
    batch.work()
    assert batch.state() == ("completed", {"completed": 2})


def test_a_batch_whose_starter_has_left_pauses_until_someone_takes_it_over(acme, support, start):
    batch, successor = start(2), acme.service("integrator")
    acme.admin.delete(f"/members/{acme.integrator.id}")
    batch.work()
    assert batch.state() == ("paused", {"pending": 2})
    successor.post(f"{batch.path}/resume")
    batch.work()
    assert [run["started_by"] for run in acme.auditor.list("/runs")] == [successor.id] * 2


def test_a_legal_hold_keeps_the_items_that_never_started(acme, support, start):
    batch = start(1)
    acme.integrator.post(f"{batch.path}/cancel")
    acme.admin.patch("/tenant", legal_hold=True)
    assert acme.integrator.refused("DELETE", batch.path)["code"] == "legal_hold"


def test_a_retry_keeps_its_thread_and_the_confirmations_that_were_not_used(acme, service, model, start):
    acme.agent(*(acme.tool(service.url, name, kind=CONFIRMED_WRITE) for name in ("pay", "mail")), on_failure="end")
    confirmed = [{"tool": "pay"}, {"tool": "mail"}]
    batch = start([{"input": "Ticket", "thread": "kept", "confirmed": confirmed}, {"input": "Hi", "thread": "moved"}])
    for answer in (calls("pay", cents=1), *[finishes("It broke.", "failed")] * 2):
        model.will(answer)
    batch.work()
    later = acme.start(thread="moved")
    batch.worker.drain()

    acme.integrator.post(f"{batch.path}/retry")
    model.will(calls("mail", cents=2)), model.will(calls("pay", cents=3))
    batch.work()
    kept, moved = batch.items()
    assert (len(service.received), [one["tool_name"] for one in acme.reviewer.inbox()]) == (2, ["pay"])
    assert acme.start("Any news?", thread="kept").id == kept["run"]
    assert (moved["status"], later.id in moved["error"]) == ("failed", True)


def test_a_message_makes_a_batchs_run_live_work(acme, support, start, worker):
    batch = start([{"input": "First"}, {"input": "Second", "thread": "chat"}])
    batch.sweep()
    joined = acme.start("Hello?", thread="chat")
    assert worker.take_next().run_id == joined.id == batch.items()[1]["run"]


def test_a_run_that_reaches_the_limit_after_its_batch_has_completed_can_go_on(acme, support, model, start, worker):
    batch = start(1)
    model.will(calls("escalate", reason="A person must decide."))
    batch.work()
    acme.integrator.patch(batch.path, max_cost_usd="0.000001")
    acme.integrator.post(f"/runs/{batch.items()[0]['run']}/resume")
    worker.drain()
    assert batch.state() == ("completed", {"waiting": 1})
    acme.integrator.patch(batch.path, max_cost_usd=None)
    batch.work()
    assert batch.state() == ("completed", {"completed": 1})


def test_a_schedule_that_a_batchs_run_creates_is_no_part_of_the_batch(acme, model, start, worker):
    acme.agent(builtins=["platform"])
    model.will(own("schedules_create", name="daily", agent="support", cron="0 9 * * *", input="Again"))
    batch = start(1)
    batch.work()
    acme.reviewer.approves(*acme.reviewer.inbox())
    batch.work()
    with tenant_scope(acme.id):
        Schedule.objects.update(next_at=database_now())
    fire_due_schedules()
    [schedule] = acme.integrator.list("/schedules")
    assert acme.auditor.get(f"/runs/{schedule['last_run']}")["batch"] is None


def test_a_user_column_gives_each_run_its_user_and_comes_back_in_the_results(acme, worker):
    acme.agent()
    BatchHandle(acme, worker, upload(acme, "input,User\nHi,ann\n").json()).sweep()
    assert [(run["user"], run["metadata"]) for run in acme.auditor.list("/runs")] == [("ann", {"User": "ann"})]
