"""Memory, and the briefing that a run starts with."""

import json
from datetime import UTC, datetime

import pytest

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.run_api.schedules import fire_due_schedules
from retinue.runs.models import Schedule
from retinue.workspace import embeddings, indexing
from retinue.workspace.models import Memory, Recall
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.data_migrations import migrate_data
from tests.support.fakes import finishes, uses
from tests.support.waiting import eventually

ANN, BOB = ({"context": {"customer": name}} for name in ("C-ann", "C-bob"))


@pytest.fixture
def remembers(acme):
    return acme.agent(builtins=["memory"], memory_subject="context.customer")


def texts(call):
    return [memory["text"] for memory in call["result"]["memories"]]


def test_an_agent_keeps_changes_and_deletes_notes_and_people_see_who_wrote_them(acme, plays, model):
    agent = acme.agent(builtins=["memory"])
    first = plays(
        uses("memory_create", text="Invoices go out on Fridays."), uses("memory_create", text="倉庫は日曜休み"), **ANN
    )
    japanese, english = acme.auditor.list("/memories", agent="support", run=first.id)
    assert (english["created_by"], english["subject"]) == (agent["id"], None)

    corrected = acme.admin.patch(f"/memories/{english['id']}", text="Invoices go out on Mondays.")
    assert (corrected["run"], corrected["updated_by"]) == (first.id, acme.admin.id)
    assert acme.admin.refused("PATCH", f"/memories/{english['id']}", text="x", if_version=1)["status"] == 409
    second = plays(
        uses("memory_search", query="倉庫"),
        uses("memory_update", id=english["id"], text="Over her correction, unread."),
        uses("memory_delete", id=english["id"], if_version=1),
        uses("memory_update", id=english["id"], text="Invoices are weekly.", if_version=2),
        uses("memory_delete", id=japanese["id"], if_version=1),
        input="When is my invoice sent?",
        **ANN,
    )
    assert "Invoices go out on Mondays." in model.prompt()
    assert texts(second.calls()[0]) == ["倉庫は日曜休み"]
    assert [(one["text"], one["run"]) for one in acme.admin.list("/memories", query="weekly")] == [
        ("Invoices are weekly.", second.id)
    ]
    assert (second.call_statuses()[1:3], len(acme.admin.list("/memories", run=first.id))) == (["failed"] * 2, 1)
    acme.integrator.delete(f"/memories/{english['id']}")
    assert acme.admin.list("/memories") == []
    assert "Mondays" not in str([event for event in acme.auditor.list("/audit-events") if not event["run"]])


def test_one_customers_notes_never_reach_anothers_run(acme, plays, model, remembers):
    shared = acme.admin.post("/memories", agent="support", text="Every parcel is insured.")
    note = plays(uses("memory_create", text="Her parcel goes to Elm Street."), **ANN).calls()[0]["result"]
    for whose in (BOB, {}, {"context": {"customer": ""}}):
        run = plays(
            uses("memory_search", query="parcel"),
            uses("memory_search"),
            uses("memory_update", id=note["id"], text="Taken", if_version=1),
            uses("memory_delete", id=note["id"], if_version=1),
            uses("memory_update", id=shared["id"], text="Bob was here.", if_version=1),
            input="Where does the parcel go?",
            **whose,
        )
        assert [*map(texts, run.calls()[:2])] == [["Every parcel is insured."]] * 2
        assert (run.call_statuses()[2:], "Elm" in model.prompt()) == (["failed"] * 3, False)
    assert "gives no subject" in plays(uses("memory_create", text="Nobody's")).calls()[0]["note"]
    plays(input="Hello", **ANN)
    assert ("Elm Street" in model.prompt(), "C-ann" in model.prompt()) == (True, False)


NOBODY = {"context": {"customer": None, "name": ""}}
SIGNED_OUT = {"context": {"customer": None, "signed_in": False}}
ON_THE_WEB = {"context": {"customer": "", "channel": "web"}}


@pytest.mark.parametrize(
    ("writer", "recalls", "strangers"),
    [
        (
            {"context": {"customer": "C-1", "shop": 1}},
            [{"context": {"shop": 1, "customer": "C-1"}, "thread": "new"}],
            [{"context": {"customer": "C-2", "shop": 1}}, {"context": {"shop": 1}}, {}],
        ),
        ({"thread": "hers"}, [{"thread": "hers"}], [{"thread": "his"}, {}, BOB]),
        ({}, [], [{}, {"thread": "his"}]),
        (BOB | {"user": "bob"}, [BOB | {"user": "bob"}], [BOB | {"user": "ada"}, BOB]),
        (NOBODY, [], [NOBODY]),
        (SIGNED_OUT | {"thread": "hers"}, [SIGNED_OUT | {"thread": "hers"}], [SIGNED_OUT | {"thread": "his"}]),
        (ON_THE_WEB, [], [ON_THE_WEB]),
        ({"context": {"visitor": SIGNED_OUT["context"]}}, [], [{"context": {"visitor": SIGNED_OUT["context"]}}]),
    ],
)
def test_by_default_a_note_is_recalled_only_for_its_context_or_thread(acme, plays, model, writer, recalls, strangers):
    acme.agent(builtins=["memory"])
    shared = acme.admin.post("/memories", agent="support", text="Every parcel is insured.")
    note = plays(uses("memory_create", text="Her parcel goes to Elm Street."), **writer).calls()[0]["result"]
    for whose in strangers:
        run = plays(
            uses("memory_search", query="parcel"),
            uses("memory_update", id=note["id"], text="Taken", if_version=1),
            uses("memory_delete", id=note["id"], if_version=1),
            uses("memory_update", id=shared["id"], text="Bob was here.", if_version=1),
            input="Where does the parcel go?",
            **whose,
        )
        assert (texts(run.calls()[0]), run.call_statuses()[1:]) == (["Every parcel is insured."], ["failed"] * 3)
        assert "Elm" not in model.prompt()
    for whose in recalls:
        assert "Elm" in str(texts(plays(uses("memory_search"), **whose).calls()[0]))
    assert [memory["id"] for memory in acme.admin.list("/memories", shared=True)] == [shared["id"]]


def test_with_no_context_a_note_stays_in_its_tree_of_runs_its_forks_or_its_schedule(acme, plays, model, worker):
    acme.agent(builtins=["memory", "platform"])
    first = plays(
        uses("memory_create", text="Elm"), uses("runs_create", agent="support", input="Help."), finishes(), finishes()
    )
    [child] = acme.founder.list("/runs", root=first.id)
    fork = acme.integrator.post(f"{first.path}/fork", step=0)
    worker.drain()
    assert ["Elm" in str(acme.founder.list(f"/runs/{run['id']}/transcript")) for run in (child, fork)] == [True] * 2

    def fire(name):
        with tenant_scope(acme.id):
            Schedule.objects.filter(name=name).update(next_at=database_now())
        fire_due_schedules()
        worker.drain()
        return model.prompt()

    for name in ("daily", "other"):
        acme.integrator.post("/schedules", name=name, cron="0 9 1 1 *", agent="support", input="Report.")
    model.will(uses("memory_create", text="Oak"))
    fire("daily")
    assert [("Oak" in prompt, "Elm" in prompt) for prompt in map(fire, ["daily", "other"])] == [
        (True, False),
        (False, False),
    ]


def test_an_admin_chooses_who_recalls_a_note(acme, plays, model):
    def recalls(**whose):
        return texts(plays(uses("memory_search"), **whose).calls()[0])

    acme.agent(builtins=["memory"])
    path = f"/memories/{plays(uses('memory_create', text='Elm'), **ANN).calls()[0]['result']['id']}"
    acme.admin.patch("/agents/support", memory_subject="context.customer")
    assert (recalls(**ANN), recalls(**BOB), acme.admin.get(path)["recalled_for"]) == (["Elm"], [], "context")
    assert (acme.admin.patch(path, shared=True)["recalled_for"], recalls(**BOB)) == ("all_runs", ["Elm"])
    assert acme.admin.refused("PATCH", path, shared=False)["attr"] == "subject"
    acme.admin.patch(path, subject="C-bob")
    assert (recalls(**ANN), recalls(**BOB)) == ([], ["Elm"])

    acme.admin.patch("/agents/support", memory_subject="'everyone'")
    plays(uses("memory_create", text="Oak"), **ANN)
    assert recalls() == ["Oak"]


def test_notes_that_runs_wrote_before_the_upgrade_stop_reaching_other_customers(acme, plays, model, worker):
    acme.agent(builtins=["memory"])
    acme.admin.post("/memories", agent="support", text="Ours")
    plays(uses("memory_create", text="Hers"), uses("memory_create", text="Mixed"), **ANN)
    plays(uses("memory_create", text="Thread"), thread="hers", **SIGNED_OUT)
    plays(uses("memory_share", text="Reviewed"), **ANN)
    acme.reviewer.approves(*acme.reviewer.inbox())
    worker.drain()
    told, his = plays(**ANN), plays(**BOB)
    with tenant_scope(acme.id):
        Memory.objects.filter(text="Mixed").update(earlier_run_ids=[his.id])
        Memory.objects.update(scope=None)
        recalled = set(Recall.objects.values_list("memory_id", "version", "run_id"))
        Recall.objects.all().delete()
    migrate_data("workspace", "scope_stored_memories")

    with tenant_scope(acme.id):
        assert set(Recall.objects.values_list("memory_id", "version", "run_id")) == recalled
    assert told.id in str(recalled)
    assert [
        sorted(texts(plays(uses("memory_search"), **whose).calls()[0])) for whose in (ANN, BOB, {"thread": "hers"})
    ] == [["Hers", "Ours", "Reviewed"], ["Ours", "Reviewed"], ["Ours", "Reviewed", "Thread"]]
    assert len(acme.admin.list("/memories")) == 5


def test_a_deleted_memory_leaves_its_stored_answer(acme, remembers):
    def add():
        body = {"agent": "support", "text": "Elm Street"}
        return acme.admin.send("POST", "/memories", body, headers={"Idempotency-Key": "once"})

    acme.admin.delete(f"/memories/{add().json()['id']}")
    assert ("Elm" in add().text, acme.admin.list("/memories")) == (False, [])


def test_a_note_for_every_customer_needs_a_reviewer(acme, plays, worker, remembers):
    plays(uses("memory_share", text="Ask for the order number first."), **ANN)
    [approval] = acme.reviewer.inbox()
    assert (approval["gate"], acme.admin.list("/memories")) == ("review", [])
    acme.reviewer.approves(approval)
    worker.drain()
    assert len(acme.admin.list("/memories", shared=True)) == 1


def test_a_helper_keeps_to_the_subject_of_the_agent_that_started_it(acme, plays, model, worker):
    acme.agent(builtins=["memory", "platform"], memory_subject="context.customer")
    acme.agent(name="helper", builtins=["memory"])
    plays(
        uses("runs_create", agent="helper", input="Note it."),
        calls("escalate", reason="Wait."),
        uses("memory_create", text="Elm"),
        **ANN,
    )
    assert [memory["subject"] for memory in acme.admin.list("/memories", agent="helper")] == ["C-ann"]


def test_the_briefing_shows_no_memory_that_a_search_could_not_have(acme, plays, model, remembers):
    acme.admin.post("/memories", agent="support", subject="C-ann", text="Elm Street")
    acme.admin.post("/policies", name="closed", gate="review", tool="retinue_memory_search")
    plays(**ANN)
    assert "Elm" not in model.prompt()


def test_a_run_starts_with_a_briefing_that_leaves_the_cache_alone(acme, service, plays, model):
    tools = acme.tool(service.url, "refund", kind=REVIEWED_WRITE), acme.tool(service.url, "tag", kind=ALLOWED_WRITE)
    acme.agent(*tools, builtins=["files", "memory"], memory_subject="context.customer")
    acme.workspace("shared", {"agent": "support", "access": "read"})
    plays(calls("tag"), input="Her secret", **ANN)
    first = model.requests[0]
    acme.admin.put_file("shared/prices.csv", "a,1")
    acme.integrator.patch("/me", instructions="Answer in French.")
    run = plays(uses("briefing"), **ANN)
    asked, standing, briefing = (block["text"] for block in model.requests[-1]["messages"][0]["content"])
    for expected in (
        f"{datetime.now(UTC):%Y-%m-%d}",
        "need a person's approval: refund",
        "max_steps 50",
        "shared/prices.csv (3 bytes",
        "completed, called tag",
    ):
        assert expected in briefing
        assert expected in run.calls()[0]["result"]
    assert (asked, standing.endswith("Answer in French."), "secret" in briefing) == (run["input"], True, False)
    assert [json.dumps(model.requests[-1][part]) for part in ("system", "tools")] == [
        json.dumps(first[part]) for part in ("system", "tools")
    ]
    assert run.events("model.replied")[0]["data"]["usage"]["cache_read_tokens"] > 1000

    plays(by=acme.founder, **BOB)
    assert ("French" in model.prompt(), "called tag" in model.prompt()) == (False, False)
    plays(by=acme.founder, on_behalf_of=acme.integrator.id)
    assert "French" in model.prompt()


def test_with_embeddings_search_also_finds_by_meaning(acme, plays, settings, remembers):
    acme.workspace("shared")
    acme.admin.put_file("shared/cars.txt", "The automobile would not start because its battery was flat.")
    acme.admin.put_file("shared/food.txt", "Simmer the lentils with cumin for twenty minutes.")
    for subject, text in [
        ("C-ann", "She is allergic to peanuts."),
        ("C-ann", "Prefers invoices by post."),
        ("C-ann", "退款政策"),
        ("C-bob", "He cannot eat shellfish."),
    ]:
        acme.admin.post("/memories", agent="support", subject=subject, text=text)

    def found():
        hits = acme.admin.get("/workspaces/shared/search", query="vehicle failing to run")["data"]
        searches = plays(
            (uses("memory_search", query="which foods make her sick"), uses("memory_search", query="退款")), **ANN
        )
        return [[hit["path"] for hit in hits], *map(texts, searches.calls())]

    assert found() == [[], [], ["退款政策"]]
    settings.RETINUE_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
    eventually(embeddings.get_embedder, 180)
    indexing.embed_passages()
    assert found() == [["cars.txt"], ["She is allergic to peanuts."], ["退款政策"]]
