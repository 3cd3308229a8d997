"""Events, their stream, and what runs cost."""

import asyncio
import hashlib
import threading
from contextlib import ExitStack
from decimal import Decimal

import httpx2
import pytest
from django.conf import settings
from django.db import connection

from retinue.audit.models import EventContent
from retinue.core import broker, jsontext, pubsub
from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import says
from retinue.platform.models import ApiKey
from retinue.run_api import stream_poller, streams
from retinue.runs.models import ToolCall, Turn
from tests.support.fakes import finishes, look_up, refund
from tests.support.waiting import eventually

USAGE = {
    "input_tokens": 1000,
    "output_tokens": 200,
    "cache_read_input_tokens": 30_000,
    "cache_creation_input_tokens": 4000,
}


def test_every_step_is_an_event_with_its_actor(acme, support, model, worker):
    model.will(says("It is owed."), refund(), usage=USAGE)
    run = acme.start()
    worker.drain()
    acme.reviewer.approves(acme.reviewer.inbox()[0], note="Photo seen.")
    worker.drain()

    events, agent = run.events(), support["id"]
    assert [(event["type"], event["actor"]) for event in events] == [
        ("run.created", acme.integrator.id),
        ("run.started", "system"),
        ("model.replied", agent),
        ("tool_call.requested", agent),
        ("approval.requested", "system"),
        ("run.waiting_for_approval", "system"),
        ("approval.approved", acme.reviewer.id),
        ("run.continued", "system"),
        ("tool_call.started", agent),
        ("tool_call.succeeded", "system"),
        ("model.replied", agent),
        ("run.completed", agent),
    ]
    assert [event["sequence"] for event in events] == list(range(1, 13))
    assert acme.auditor.list(f"{run.path}/events", limit=5) == acme.auditor.list("/audit-events", run=run.id)[::-1]
    replied = events[2]["data"]
    assert (replied["rationale"], replied["usage"]["output_tokens"]) == ("It is owed.", 200)
    assert replied["cost_usd"] == "0.017"  # 0.002 in, 0.002 out, 0.003 read and 0.010 written.
    assert events[8]["data"]["approval"] == events[6]["data"]["approval"]
    assert events[6]["api_key"] == acme.reviewer.list("/api-keys")[0]["id"]


def test_every_change_of_configuration_is_an_event(acme, service):
    admin, auditor = acme.admin, acme.auditor
    started = auditor.get("/audit-events", limit=1)["data"][0]["created_at"]
    member = admin.post("/members", kind="service", roles=[])["id"]
    key = admin.post("/api-keys", name="k", member=member)["id"]
    admin.post("/credentials", name="c", value="the-secret")
    admin.post("/model-providers", name="p", credential="c")
    acme.agent(acme.tool(service.url))
    for path in (f"/api-keys/{key}", f"/members/{member}", "/model-providers/p", "/credentials/c", "/tools/act"):
        admin.delete(path.rpartition("/")[0] + "/" + admin.patch(path, name="renamed")["id"])
    admin.patch("/agents/support", instructions="New.")
    admin.patch("/tenant", allow_self_review=True)
    admin.delete("/agents/support")

    types = {event["type"] for event in auditor.list("/audit-events", since=started)}
    things = ("member", "api_key", "credential", "model_provider", "tool", "agent")
    assert types >= {f"{thing}.{verb}" for thing in things for verb in ("created", "updated", "deleted")}
    assert types >= {"grant.created", "tenant.updated"}
    [change] = auditor.list("/audit-events", type="agent.updated", actor=admin.id)
    assert change["data"]["before"] == {"instructions": "Help.", "version": 1}
    assert change["data"]["after"] == {"instructions": "New.", "version": 2}


@pytest.mark.parametrize("query", ["?type=aproval.*", "?type=approval", "/export?format=csv&type=approval.aproved"])
def test_a_misspelt_type_is_an_error_and_not_an_empty_log(acme, query):
    refusal = acme.auditor.refused("GET", f"/audit-events{query}")
    assert (refusal["attr"], "approval." in refusal["detail"]) == ("type", True)


def test_an_event_holds_a_salted_digest_of_its_content(acme):
    with tenant_scope(acme.id):
        contents = list(EventContent.objects.select_related("event"))
    assert len({bytes(content.salt) for content in contents}) == len(contents) > 3
    for content in contents:
        assert hashlib.sha256(bytes(content.salt) + jsontext.encode(content.data)).digest() == bytes(
            content.event.digest
        )


def test_a_result_is_stored_once(acme, support, model, worker):
    model.will(look_up())
    run = acme.start()
    worker.drain()
    with tenant_scope(acme.id):
        stored = [list(table.objects.values()) for table in (ToolCall, Turn, EventContent)]
    assert str(stored).count("Glass teapot") == 1
    assert "Glass teapot" in str(acme.auditor.list(f"{run.path}/transcript"))


def test_an_allowed_step_commits_twice(acme, support, model, worker):
    def transactions_for(steps):
        for _ in range(steps):
            model.will(look_up())
        run = acme.start()
        worker.drain()
        with tenant_scope(acme.id), connection.cursor() as cursor:
            cursor.execute("SELECT count(DISTINCT xmin::text) FROM audit_event WHERE run_id = %s", [run.id[4:]])
            return cursor.fetchone()[0]

    assert transactions_for(5) - transactions_for(1) == 8


def test_usage_adds_up_by_any_group(acme, model, worker):
    acme.admin.patch("/model-providers/model", prices={"own": {"input": "1", "output": "5", "cache_read": "0.1"}})
    runs = {}
    for name in ("balanced", "own", "unpriced", "balanced"):
        if name not in runs:
            acme.agent(name=name, model=name)
        model.will(finishes(), usage=USAGE)
        runs[name] = acme.start(agent=name)
        worker.drain()

    assert [run["cost_usd"] for run in runs.values()] == ["0.017", "0.01", None]
    by_model = {row["model"]: row for row in acme.admin.list("/usage", group_by="model,agent", limit=2)}
    assert {name: (row["runs"], row["cost_usd"], row["unpriced_steps"]) for name, row in by_model.items()} == {
        "claude-sonnet-5-6": (2, "0.034", 0),
        "own": (1, "0.01", 0),
        "unpriced": (1, "0", 1),
    }
    assert by_model["own"]["agent"] == runs["own"]["agent"]
    [work] = acme.auditor.list("/usage", group_by="phase")
    assert (work["phase"], work["cache_read_tokens"], Decimal(work["cost_usd"])) == ("work", 120_000, Decimal("0.044"))
    assert acme.auditor.list("/usage")[-1]["day"] == runs["own"].events("model.replied")[0]["created_at"][:10]
    assert acme.auditor.refused("GET", "/usage?group_by=mood")["attr"] == "group_by"


def test_a_long_prompt_is_priced_at_its_own_rate(acme, model, worker):
    acme.agent(model="fast")
    for tokens, cost in ((100_000, "0.01"), (200_000, "0.1")):
        model.will(finishes(), usage={"input_tokens": tokens, "output_tokens": 0})
        run = acme.start()
        worker.drain()
        assert run["cost_usd"] == cost


def subscribed(run):
    return eventually(lambda: broker.get_redis().pubsub_numsub(f"retinue:{run.id}")[0][1])


def test_the_stream_has_live_text_and_closes_at_the_end(acme, support, model, worker):
    seen_live = threading.Event()

    def until_seen(frames):
        for frame in frames:
            if b"message_delta" in frame:
                assert seen_live.wait(60)
            yield frame

    words = "Line one,\nline two\u2028and a good many more words."
    model.will(says(words), finishes(), deliver=until_seen)
    run, frames = acme.start(), []
    with acme.reviewer.stream(run) as stream:
        subscribed(run)
        with worker.in_background():
            for frame in stream:
                frames.append(frame)
                if "".join(f["data"]["data"]["text"] for f in frames if f["event"] == "model.delta") == words:
                    seen_live.set()

    stored = [frame for frame in frames if frame["event"] != "model.delta"]
    assert [frame["data"] for frame in stored] == run.events()
    assert [frame.get("id") for frame in frames] == ["1", "2", None, None, None, None, "3", "4"]
    eventually(lambda: not broker.get_redis().pubsub_numsub(f"retinue:{run.id}")[0][1])


def test_live_text_that_arrives_during_a_read_follows_the_earlier_events(acme, support, model, worker, monkeypatch):
    read, has_read, may_go_on = streams.RunStream._read, threading.Event(), threading.Event()

    async def read_slowly(*arguments):
        found = await read(*arguments)
        has_read.set()
        await asyncio.to_thread(may_go_on.wait, 60)
        return found

    monkeypatch.setattr(streams.RunStream, "_read", read_slowly)
    model.will(look_up())
    model.will(says("Shipped."), finishes())
    run = acme.start()
    with acme.reviewer.stream(run) as stream:
        subscribed(run)
        assert has_read.wait(60)
        worker.drain()
        [cursor] = stream_poller.poller._cursors[acme.id]
        eventually(lambda: any(list(cursor.signals._queue)))
        may_go_on.set()
        kinds = [frame["event"] for frame in stream]
    assert kinds.index("tool_call.succeeded") < kinds.index("model.delta")


def test_the_stream_resumes_from_any_event(acme, support, model, worker, monkeypatch):
    monkeypatch.setattr("retinue.run_api.streams.PAGE_SIZE", 3)
    model.will(look_up())
    run = acme.start()
    worker.drain()
    count = len(run.events())
    for last_seen in range(count + 1):
        with acme.auditor.stream(run, **{"Last-Event-ID": str(last_seen)}) as stream:
            assert [int(frame["id"]) for frame in stream] == list(range(last_seen + 1, count + 1))
    headers = {"Accept": "text/event-stream", "Last-Event-ID": "evt_1"}
    assert acme.auditor.send("GET", f"{run.path}/events", headers=headers).status_code == 400


def test_the_stream_misses_nothing_when_every_signal_is_lost(acme, support, worker, monkeypatch):
    monkeypatch.setattr("retinue.run_api.stream_poller.POLL_SECONDS", 0.1)
    monkeypatch.setattr(pubsub, "publish", lambda *signal: None)
    run = acme.start()
    with acme.auditor.stream(run) as stream:
        first = next(stream)
        worker.drain()
        assert [frame["data"] for frame in (first, *stream)] == run.events()


def test_the_stream_closes_when_the_run_ends_during_a_read_and_the_signal_is_lost(acme, support, worker, monkeypatch):
    monkeypatch.setattr("retinue.run_api.stream_poller.POLL_SECONDS", 0.1)
    monkeypatch.setattr(pubsub, "publish", lambda *signal: None)
    run, read = acme.start(), streams.RunStream._read_events

    def status_from_before_the_events(follower, after):
        status, events = read(follower, after)
        return "running" if events else status, events

    monkeypatch.setattr(streams.RunStream, "_read_events", status_from_before_the_events)
    with acme.auditor.stream(run) as stream:
        next(stream)
        subscribed(run)  # Subscribing makes the stream read again, which would hide the fault.
        worker.drain()
        assert [frame["event"] for frame in stream][-1] == "run.completed"


def test_open_streams_hold_no_connection_and_no_thread(acme, support, worker):
    run, readers = acme.start(), 6 * settings.DATABASES["default"]["OPTIONS"]["pool"]["max_size"]
    threads_before = threading.active_count()
    with ExitStack() as stack:
        opened = [stack.enter_context(acme.founder.stream(run)) for _ in range(readers)]
        assert {next(stream)["event"] for stream in opened} == {"run.created"}
        assert threading.active_count() - threads_before < readers / 2
        worker.drain()
        assert {list(stream)[-1]["event"] for stream in opened} == {"run.completed"}


@pytest.mark.parametrize("removed", ["key", "member"])
def test_a_removal_closes_an_open_stream(acme, support, monkeypatch, removed):
    monkeypatch.setattr("retinue.run_api.stream_poller.POLL_SECONDS", 600)
    run, reader = acme.start(), acme.auditor
    path = f"/members/{reader.id}" if removed == "member" else f"/api-keys/{reader.list('/api-keys')[0]['id']}"
    with reader.stream(run) as stream:
        next(stream)
        subscribed(run)
        acme.admin.delete(path)
        assert list(stream) == []


def test_a_stream_that_is_woken_for_nothing_still_has_a_heartbeat(acme, support, monkeypatch):
    monkeypatch.setattr(stream_poller, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(streams, "HEARTBEAT_SECONDS", 1)
    headers = {**acme.auditor.headers, "Accept": "text/event-stream", "Last-Event-ID": "99"}
    url = f"{acme.url}/v1{acme.start().path}/events"
    with httpx2.stream("GET", url, headers=headers, trust_env=False, timeout=30) as stream:
        assert ": heartbeat" in stream.iter_lines()


def test_idle_streams_read_nothing_until_their_key_expires(acme, support, monkeypatch):
    monkeypatch.setattr("retinue.run_api.stream_poller.POLL_SECONDS", 0.05)
    run, reader, rounds, behind = acme.start(), acme.auditor, [], stream_poller._find_stale
    with ExitStack() as stack:
        opened = [stack.enter_context(reader.stream(run)) for _ in range(5)]
        assert {next(stream)["event"] for stream in opened} == {"run.created"}
        monkeypatch.setattr(stream_poller, "_find_stale", lambda *places: rounds.append(behind(*places)) or rounds[-1])
        eventually(lambda: rounds[-3:] == [[], [], []])
        with tenant_scope(acme.id):
            ApiKey.objects.filter(member=reader.id).update(expires_at=database_now())
        assert [list(stream) for stream in opened] == [[]] * 5


@pytest.mark.parametrize("turns", range(1, 6))
def test_a_reader_who_leaves_just_as_a_signal_comes_is_gone(django_db_setup, turns):
    async def read(signals):
        async with pubsub.get_listeners(asyncio.get_running_loop()).listen("topic"):
            while True:
                await streams._wait_for_signal(signals, 60)

    async def leave():
        signals = asyncio.Queue()
        reader = asyncio.create_task(read(signals))
        await asyncio.sleep(0.05)
        signals.put_nowait(None)
        for _ in range(turns - 1):
            await asyncio.sleep(0)
        reader.cancel()
        return (await asyncio.wait([reader], timeout=10))[1]

    assert asyncio.run(leave()) == set()


def test_wait_holds_the_answer_while_the_run_is_active(acme, support, model, worker):
    model.will(refund())
    run = acme.start()
    assert run.state(wait=0.1) == ("queued", None)
    threading.Timer(0.2, worker.drain).start()
    assert run.state(wait=60) == ("waiting_for_approval", None)
    assert acme.auditor.refused("GET", f"{run.path}?wait=61")["attr"] == "wait"
