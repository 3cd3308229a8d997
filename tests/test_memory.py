"""Memory, and the briefing that a run starts with."""

import json
from datetime import UTC, datetime

import pytest

from retinue.server.demo.standin import calls
from retinue.workspace import embeddings, indexing
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE
from tests.support.standins import uses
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
        uses("memory_create", text="Invoices go out on Fridays."), uses("memory_create", text="倉庫は日曜休み")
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
    assert "names none" in plays(uses("memory_create", text="Nobody's")).calls()[0]["note"]
    plays(input="Hello", **ANN)
    assert ("Elm Street" in model.prompt(), "C-ann" in model.prompt()) == (True, False)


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
        "wait for a person: refund",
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
    eventually(embeddings.embedder, 180)
    indexing.embed_passages()
    assert found() == [["cars.txt"], ["She is allergic to peanuts."], ["退款政策"]]
