"""Usage reports are exact enough to bill from, and nothing that a tenant does changes them."""

import csv
import io
import json
import random
from datetime import UTC, datetime
from decimal import Decimal
from importlib import import_module

import pytest

from retinue.core import postgres
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import Answer, calls
from retinue.demo.loopback import json_response
from retinue.loop import model_call
from retinue.metering import keeping
from retinue.records.tenant_deletion import remove_deleted_tenants
from retinue.runs.models import Spend
from tests.support.cast import Company
from tests.support.fakes import finishes, scores
from tests.support.worker import Worker

TOKENS = ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"]
COUNTS = [*TOKENS, "estimated_steps", "unpriced_steps"]
EVERY_GROUP = "tenant,day,month,agent,model,phase,user,provider"


def total(rows, names=(*COUNTS, "cost_usd")):
    return {name: sum(Decimal(row[name]) for row in rows) for name in names}


def read_csv(caller, path, **params):
    response = caller.send("GET", path, params={"format": "csv", **params})
    assert response.headers["Content-Type"].startswith("text/csv"), response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.fixture
def bill(acme, operator):
    return lambda **params: operator.list("/operator/usage", **{"tenant": acme.id, "group_by": EVERY_GROUP} | params)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_totals_agree_with_the_runs(acme, house, own_provider, bill, model, service, worker, die_in, seed):
    chance = random.Random(seed)

    def answer(body):
        if chance.random() < 0.15:
            return json_response({"error": {"type": "overloaded_error", "message": "Overloaded"}}, 529)
        names = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
        usage = {name: chance.randrange(1, 900) for name in names}
        if "scores" in json.dumps(body["tools"]):
            return Answer([scores(works=9, tidy=9)], usage=usage)
        goes_on = "act" in [tool["name"] for tool in body["tools"]] and chance.random() < 0.5
        block = calls("act", number=chance.random()) if goes_on else finishes()
        return Answer(
            [block], usage=usage, deliver=lambda frames: list(frames)[: 3 if chance.random() < 0.15 else None]
        )

    acme.admin.patch("/model-providers/own", fallback=house["name"])
    tool = acme.tool(service.url)
    acme.agent(tool)
    acme.agent(tool, name="own", provider="own", model="fast")
    acme.agent(tool, name="unpriced", provider="own", model="local")
    acme.agent(tool, name="checked", evaluator={"agent": "support", "rubric": acme.rubric()["id"]})
    model.will_fail(403, "permission_error")
    fallen = acme.start(agent="own", user="ann")
    worker.drain_through_retries()
    lost = acme.start(user="bob")
    die_in(model_call.AskModel, "record")
    model.script = answer
    for agent in ["support", "own", "unpriced", "checked"] * 2:
        acme.start(agent=agent, **chance.choice([{}, {"user": "ann"}, {"user": "bob"}]))
    worker.drain_through_retries()

    runs = acme.admin.list("/runs")
    figures = [run["usage"] | {"cost_usd": run["cost_usd"] or 0, "user": run["user"]} for run in runs]
    assert fallen.events("provider.switched") and lost.events("model.lost") and len(runs) > 10  # noqa: PT018
    assert all(total(figures).values())
    for groups in ("tenant", "provider,user", EVERY_GROUP):
        assert total(bill(group_by=groups, limit=3)) == total(figures)
    by_user = acme.admin.list("/usage", group_by="user")
    assert {row["user"]: total([row]) for row in by_user} == {
        user: total([one for one in figures if one["user"] == user]) for user in {run["user"] for run in runs}
    }
    assert all(run["user"] == acme.admin.get(f"/runs/{run['parent_run']}")["user"] for run in runs if run["parent_run"])
    [whole], [ours] = bill(group_by="tenant"), bill(group_by="tenant", provider=house["name"])
    [theirs] = acme.admin.list("/usage", group_by="provider", provider="own")
    assert (whole["runs"], whole["operator_cost_usd"], theirs["operator_cost_usd"]) == (
        len(runs),
        ours["cost_usd"],
        "0",
    )
    assert total([ours, theirs], ["cost_usd", "model_calls"]) == total([whole], ["cost_usd", "model_calls"])


def test_erasure_removes_the_users_id_and_changes_no_figure(acme, bill, worker):
    acme.agent(name="the-agents-name")
    runs = [acme.start(agent="the-agents-name", user=user) for user in ("ann@example.com", "bob")]
    worker.drain()
    before, by_user = bill(), acme.admin.list("/usage", group_by="user")
    assert [one for one in ("ann@example.com", "the-agents-name") if one in json.dumps(before)] == []
    acme.admin.post(f"{runs[0].path}/erase")
    assert bill() == before
    erased = [row | {"user": None} if row["user"] != "bob" else row for row in by_user]
    assert acme.admin.list("/usage", group_by="user") == erased != by_user
    assert acme.admin.list("/usage", group_by="user", user="ann@example.com") == [
        row for row in erased if not row["user"]
    ]
    assert "ann@example.com" not in acme.founder.send("GET", "/tenant/export").text


def test_a_deleted_tenant_stays_on_the_bill(acme, operator, house, bill, worker, monkeypatch):
    other = Company(operator)
    operator.patch(f"/tenants/{other.id}", model_providers=[house["name"]])
    for company in (acme, other):
        company.agent()
        for _ in range(3):
            company.start(user="ann")
        Worker(company.id).drain()
    both = {"tenant": f"{acme.created['slug']},{other.id}", "limit": 1}
    before = [bill(**both), bill(**both, group_by="day,model")]
    assert len({row["user_key"] for row in before[0]}) == 2  # One tenant's key says nothing about another's user.
    monkeypatch.setattr(keeping, "_AT_ONCE", 2)
    operator.delete(f"/tenants/{acme.id}")
    remove_deleted_tenants()
    with tenant_scope(acme.id):
        assert not Spend.objects.exists()
    assert [bill(**both), bill(**both, group_by="day,model")] == before
    assert bill(until="2020-01-01T00:00:00Z") == []


def test_csv_has_every_row_with_days_in_utc_and_no_formula(acme, operator, bill, worker):
    acme.agent()
    acme.start(user='=HYPERLINK("x")')
    worker.drain()
    with tenant_scope(acme.id):
        spend = Spend.objects.values().get()
        moments = [datetime(2000 + year, 1, 31, 23, 59, 59, tzinfo=UTC) for year in range(26) for _ in range(25)]
        copies = [spend | {"created_at": moment, "model": f"m{index}"} for index, moment in enumerate(moments)]
        Spend.objects.bulk_create(Spend(**{name: one[name] for name in one.keys() - {"id"}}) for one in copies)
    rows = read_csv(operator, "/operator/usage", tenant=acme.id, group_by="tenant,day,model")
    listed = bill(group_by="tenant,day,model", limit=200)
    assert (len(rows), rows) == (651, [{name: str(value) for name, value in row.items()} for row in listed])
    [january] = bill(group_by="month,day", since="2001-02-01T00:00:00+01:00", until="2002-01-01T00:00:00Z")
    assert (january["month"], january["day"], january["model_calls"]) == ("2001-01-01", "2001-01-31", 25)
    [row] = read_csv(acme.auditor, "/usage", group_by="user,agent")
    assert (row["user"], row["agent_name"]) == ('\'=HYPERLINK("x")', "support")


@pytest.mark.parametrize(
    "query", ["group_by=mood", "tenant=nobody", "format=xml", "since=soon", "limit=5&format=csv", "user=ann"]
)
def test_a_bad_parameter_is_named(operator, query):
    assert operator.refused("GET", f"/operator/usage?{query}")["attr"] == query.partition("=")[0]


def test_the_migration_labels_earlier_calls_as_new_ones_are_labelled(acme, worker):
    acme.agent()
    acme.start(user="Zoë"), acme.start()
    worker.drain()
    before = acme.admin.list("/usage", group_by="user,provider")
    with tenant_scope(acme.id):
        Spend.objects.update(user_key=None, provider_id=None)
        postgres.execute(import_module("retinue.runs.migrations.0018_metering").LABEL_EARLIER_CALLS)
    assert (acme.admin.list("/usage", group_by="user,provider"), len(before)) == (before, 2)
