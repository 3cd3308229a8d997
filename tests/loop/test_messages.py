"""Questions, messages and threads."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import Answer, calls, says, thinks
from retinue.loop.messages import expire_questions
from retinue.runs.models import Run
from retinue.runs.models.driver_state import LoopState
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE
from tests.support.documents import image
from tests.support.fakes import finishes, hang_up, look_up, refund, uses
from tests.support.waiting import eventually


def meanwhile(model, act, *blocks):
    """`act` happens while the model is writing these."""

    def deliver(frames):
        act()
        yield from frames

    model.answers.append(Answer(list(blocks), deliver=deliver))


def test_a_question_waits_with_no_worker_for_its_answer(acme, support, model, worker, plays):
    run = plays((look_up(), calls("ask_user", question="Which card?")))
    assert (run["status"], run["question"], run["waiting_on"][0]["kind"]) == (
        "waiting_for_input",
        "Which card?",
        "question",
    )
    with tenant_scope(acme.id):
        assert list(Run.objects.values_list("is_leased", "due_at")) == [(False, None)]
    assert [(item["kind"], item["summary"]) for item in acme.reviewer.list("/inbox")] == [("question", "Which card?")]

    acme.workspace("shared", {"member": acme.reviewer.id})
    acme.reviewer.put_file("shared/card.png", image())
    assert (
        acme.reviewer.post(f"{run.path}/messages", input="This one.", files=["shared/card.png"])["status"] == "queued"
    )
    model.will(refund())
    worker.drain()
    assert [block.get("text", block["type"])[:9] for block in model.requests[-1]["messages"][-1]["content"]] == [
        "This one.",
        "These fil",
        "image",
    ]
    [approval] = acme.reviewer.inbox()
    assert approval["cannot_decide_reason"]["code"] == "self_review"
    assert acme.reviewer.refused("POST", f"{run.path}/messages", input="More")["status"] == 403


def test_a_question_expires_and_the_agent_is_told(acme, support, model, worker, plays):
    run = plays(calls("ask_user", question="Which card?"))
    expire_questions()
    assert run["status"] == "waiting_for_input"
    with tenant_scope(acme.id):
        LoopState.objects.update(question_expires_at=database_now())
    expire_questions()
    worker.drain()
    assert (run["status"], run["question"], model.last_words()[:15]) == ("completed", None, "Nobody answered")
    assert acme.integrator.refused("POST", f"{run.path}/messages", input="Late")["status"] == 409


def test_a_message_shows_on_pending_approvals_and_is_heard_at_the_next_step(acme, support, shop, model, worker, plays):
    run = plays(refund())
    acme.integrator.post(f"{run.path}/messages", input="To the same card, please.")
    [approval] = acme.reviewer.inbox()
    assert [(one["input"], one["delivered_at_step"]) for one in approval["messages"]] == [
        ("To the same card, please.", None)
    ]
    acme.reviewer.approves(approval)
    worker.drain()
    assert (run.call_statuses(), model.last_words()) == (["succeeded"], "To the same card, please.")
    assert acme.auditor.list(f"{run.path}/messages")[0]["delivered_at_step"] == 2


@pytest.mark.parametrize("is_approved", [False, True])
def test_never_mind_stops_the_refund(acme, support, model, worker, plays, is_approved):
    run = plays(refund())
    [approval] = acme.reviewer.inbox()
    if is_approved:  # And no worker has taken it yet.
        acme.reviewer.approves(approval)
    acme.integrator.post(f"{run.path}/messages", input="Never mind.", interrupt=True)
    assert acme.reviewer.refused("POST", f"/approvals/{approval['id']}/approve")["status"] == 409
    worker.drain()
    [call] = run.calls()
    assert (call["status"], call["attempts"], model.last_words()) == ("superseded", 0, "Never mind.")
    assert acme.reviewer.get(f"/approvals/{approval['id']}")["status"] == "superseded"


def test_an_interrupt_also_stops_what_the_model_is_just_asking_for(acme, service, model, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    run = acme.start()
    meanwhile(model, lambda: acme.integrator.post(f"{run.path}/messages", input="Stop", interrupt=True), calls("act"))
    model.will(calls("act", again=True))
    worker.drain()
    assert (run.call_statuses(), len(service.received)) == (["superseded", "succeeded"], 1)


def test_an_interrupt_lets_the_call_under_way_finish_and_stops_the_next(acme, service, model, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    model.will(calls("act", n=1), calls("act", n=2))
    run, release = acme.start(), service.hold()
    with worker.in_background():
        eventually(lambda: service.received)
        acme.integrator.post(f"{run.path}/messages", input="Stop", interrupt=True)
        release.set()
    assert (run.call_statuses(), len(service.received)) == (["succeeded", "superseded"], 1)


def test_an_interrupt_reaches_the_runs_that_it_started(acme, support, plays, worker):
    acme.admin.patch("/agents/support", builtins=["platform"])
    run = plays(uses("runs_create", agent="support", input="Refund it."), calls("ask_user", question="More?"), refund())
    assert len(acme.reviewer.inbox()) == 1
    acme.integrator.post(f"{run.path}/messages", input="Never mind.", interrupt=True)
    assert (acme.reviewer.inbox(), acme.founder.list("/runs", root=run.id)[0]["status"]) == ([], "cancelled")


@pytest.mark.parametrize("ending", [finishes("Early"), says("Early"), calls("ask_user", question="Well?")])
def test_a_run_does_not_end_on_a_message_that_it_has_not_heard(acme, model, worker, ending):
    acme.agent(completion="end_turn")
    run = acme.start()
    meanwhile(model, lambda: acme.integrator.post(f"{run.path}/messages", input="One more thing."), ending)
    worker.drain()
    assert (run["output"], model.last_words()) == ("Done.", "One more thing.")


def test_a_thread_goes_on_with_its_conversation_and_its_files(acme, model, plays):
    acme.agent(builtins=["files"])
    ann = {"thread": "T-1", "context": {"customer": "ann"}}
    first = plays(
        (thinks("Hm."), uses("files_write", path="run/notes.txt", content="Blue")), input="I like blue.", **ann
    )
    acme.admin.patch("/agents/support", instructions="Be brief.")  # Its thinking was signed for the old ones.
    second = plays(uses("files_read", path="run/notes.txt"), input="What do I like?", thread="T-1")
    assert (second["follows"], second["context"], second.calls()[0]["result"]) == (first.id, ann["context"], "Blue")
    assert model.prompt().index("I like blue.") < model.prompt().index("What do I like?")
    assert [run["id"] for run in acme.founder.list("/runs", thread="T-1")] == [second.id, first.id]

    acme.agent(name="other")
    for other in ({"agent": "other"}, {"agent": "support", "context": {"customer": "bob"}}):
        assert acme.integrator.refused("POST", "/runs", input="Hi", thread="T-1", **other)["status"] == 409
    plays(thread="T-2")
    assert "blue" not in model.prompt()


def test_messages_that_race_into_a_thread_make_one_run(acme, support, model, worker):
    caller = acme.integrator
    with ThreadPoolExecutor(6) as threads:
        runs = list(threads.map(lambda n: acme.start(f"Message {n}.", by=caller, thread="T"), range(6)))
    worker.drain()
    assert len({run.id for run in runs}) == len(model.requests) == 1
    assert all(model.prompt().count(f"Message {n}.") == 1 for n in range(6))


def test_a_thread_goes_on_after_a_cancellation_with_what_was_not_heard(acme, support, model, plays):
    first = plays(refund(), thread="T")
    assert acme.start("Is it done?", thread="T", metadata={"turn": 2}).id == first.id
    acme.integrator.post(f"{first.path}/cancel")
    assert (plays(input="Hello?", thread="T")["status"], first["metadata"]) == ("completed", {"turn": 2})
    assert all(text in model.prompt() for text in ("ended before this call was sent", "Is it done?", "Hello?"))


def test_a_thread_does_not_repeat_a_write_that_may_have_happened(acme, service, plays):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    acme.admin.patch("/tools/act", side_effects={"repeatable": True})
    assert (
        plays(calls("act", n=1), thread="T").call_statuses()
        == plays(calls("act", n=1), thread="T").call_statuses()
        == ["succeeded"]
    )
    service.reply = hang_up
    acme.integrator.post(f"{plays(calls('act', n=2), thread='T').path}/cancel")
    assert (plays(calls("act", n=2), thread="T").call_statuses(), len(service.received)) == (["denied"], 3)


def test_erasing_a_run_takes_the_later_ones_of_its_thread(acme, model, plays):
    acme.agent(builtins=["files"])
    runs = [
        plays(uses("files_write", path="run/a", content=f"Secret {n}"), input=f"Secret {n}", thread="T")
        for n in range(3)
    ]
    acme.admin.post(f"{runs[1].path}/erase")
    assert [bool(run["erased_at"]) for run in runs] == [False, True, True]
    assert plays(uses("files_read", path="run/a"), thread="T").calls()[0]["result"] == "Secret 0"
    assert ("Secret 1" in model.prompt(), "Secret 2" in model.prompt()) == (False, False)


def test_whoever_a_joining_message_is_for_cannot_review(acme, support, plays):
    plays(refund(), thread="T")
    acme.start("Refund me.", thread="T", on_behalf_of=acme.reviewer.id)
    assert acme.reviewer.inbox()[0]["cannot_decide_reason"]["code"] == "self_review"


def test_what_is_said_to_a_thread_reaches_the_runs_that_it_started(acme, support, model, plays):
    acme.admin.patch("/agents/support", builtins=["platform"])
    first = plays(
        uses("runs_create", agent="support", input="Refund it."),
        calls("ask_user", question="More?"),
        refund(),
        thread="T",
    )
    acme.founder.post(f"{first.path}/messages", input="Only half.")
    [approval] = acme.founder.inbox()
    assert ([one["input"] for one in approval["messages"]], approval["can_decide"]) == (["Only half."], False)

    assert plays(thread="T").state() == ("completed", None)
    acme.start("Never mind.", thread="T", interrupt=True)
    assert acme.reviewer.inbox() == []


def test_an_interrupt_takes_back_what_was_confirmed_before_it(acme, service, model, worker):
    acme.agent(acme.tool(service.url, kind=CONFIRMED_WRITE))
    run = acme.start(confirmed=[{"tool": "act"}], thread="T")
    meanwhile(model, lambda: acme.start("Wait.", thread="T", interrupt=True), calls("act"))
    model.will(calls("act"))
    worker.drain()
    assert (run.call_statuses(), service.received) == (["superseded", "waiting_for_approval"], [])
    model.will(calls("act"))
    acme.start("Yes, do.", thread="T", interrupt=True, confirmed=[{"tool": "act"}])
    worker.drain()
    assert len(service.received) == 1


def test_a_thread_has_only_the_present_briefing_and_standing_instructions(acme, support, model, plays):
    acme.integrator.patch("/me", instructions="Answer in French.")
    plays(calls("ask_user", question=" "), thread="T")
    acme.integrator.patch("/me", instructions="")
    assert plays(thread="T")["follows"]
    assert (model.prompt().count("(It is "), "French" in model.prompt()) == (1, False)
