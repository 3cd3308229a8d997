"""The Python client's requests: types, pages, retries, streams, webhooks and errors."""

import asyncio
import pickle
import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from types import SimpleNamespace

import httpx2
import pytest

import retinue_client
from clientgen.operations import group_operations, load_document
from retinue.server.ports import find_free_port
from retinue_client import AsyncRetinue, Retinue, models, signatures, verify_webhook
from retinue_client._parsing import parse_event
from tests.support.waiting import eventually

REFUND = "/call refund order=A-17 cents=4000"


class LossyNetwork(httpx2.HTTPTransport):
    """Delivers every request, and loses the response when `should_lose` says so."""

    def __init__(self, should_lose):
        super().__init__()
        self.should_lose, self.requests = should_lose, []

    def handle_request(self, request):
        self.requests.append(request)
        response = super().handle_request(request)
        if self.should_lose(request, response):
            response.close()
            raise httpx2.ReadError("The response was lost.")
        return response


def losing(count, **options):
    network = LossyNetwork(lambda *_: len(network.requests) <= count)
    return Retinue(http_options={"transport": network}, **options), network


@pytest.mark.parametrize("kind", [Retinue, AsyncRetinue])
def test_every_operation_has_a_method(kind):
    client = kind()
    operations = [(name, one.name) for name, some in group_operations(load_document()).items() for one in some]
    assert len(operations) > 200
    assert [pair for pair in operations if not callable(getattr(getattr(client, pair[0]), pair[1]))] == []


def test_a_run_is_a_typed_object_and_a_list_goes_through_its_pages(retinue, paid):
    ids = [retinue.runs.create(agent="support", input=f"/say {n}", metadata={"odd": n % 2}).id for n in range(5)]
    run = retinue.runs.wait(ids[0])
    assert (type(run), run.status, run.output, type(run.created_at)) == (models.Run, "completed", "0", datetime)
    page = retinue.runs.list(limit=2, since=datetime.now(UTC) - timedelta(hours=1))
    assert (len(page.data), [one.id for one in page]) == (2, ids[::-1])
    assert [one.id for one in retinue.runs.list(limit=2, cursor=page.next_cursor)] == ids[2::-1]
    assert [one.id for one in retinue.runs.list(metadata={"odd": 1})] == [ids[3], ids[1]]
    assert not retinue.agents.list(archived=True)


def test_the_asynchronous_client_does_the_same(retinue, paid):
    async def use():
        async with AsyncRetinue() as client:
            runs = [await client.runs.create(agent="support", input="/say Hi") for _ in range(3)]
            types = [event.type async for event in client.runs.stream(runs[0].id)]
            assert (types[0], types[-1], (await client.runs.wait(runs[1].id)).output) == (
                "run.created",
                "run.completed",
                "Hi",
            )
            assert len((await client.runs.list(limit=2)).data) == 2
            assert len([run async for run in client.runs.list(limit=2)]) == 3
            batch = await client.batches.create(agent="support", items=[{"input": "/say Ho"}])
            assert (await client.batches.wait(batch.id)).counts.completed == 1
            with pytest.raises(retinue_client.NotFoundError):
                await client.runs.get("run_0")

    asyncio.run(use())


def test_files_and_odd_names_arrive_unchanged(retinue):
    retinue.workspaces.create(name="shared")
    retinue.files.upload("shared", "a b/ü?#%.bin", b"\x00\xff")
    assert retinue.files.download("shared", "a b/ü?#%.bin") == b"\x00\xff"
    for name in ("", "..", "a/../b"):
        with pytest.raises(ValueError, match="is not an id"):
            retinue.files.download("shared", name)
    with pytest.raises(retinue_client.NotFoundError):
        retinue.agents.get("../me")


def test_errors_are_typed_and_name_their_cause(retinue, paid):
    with pytest.raises(retinue_client.BadRequestError, match="agent: There is no agent 'suport'") as caught:
        retinue.runs.create(agent="suport", input="Hi")
    assert (caught.value.status, caught.value.code, caught.value.attr) == (400, "does_not_exist", "agent")
    for kind, fail in [
        (retinue_client.AuthenticationError, Retinue(api_key="rtk_wrong").me.get),
        (retinue_client.PermissionDeniedError, retinue.reviewer.tools.list),
        (retinue_client.APIConnectionError, Retinue(f"http://127.0.0.1:{find_free_port()}", max_retries=0).me.get),
        (retinue_client.TooLargeError, lambda: retinue.runs.create(agent="support", input="x" * 2**21)),
    ]:
        with pytest.raises(kind):
            fail()
    with pytest.raises(retinue_client.RetinueError, match="RETINUE_API_KEY"):
        Retinue(api_key="").me.get()
    run = retinue.runs.create(agent="support", input=REFUND)
    with pytest.raises(retinue_client.WaitTimeoutError):
        retinue.runs.wait(run.id, until_ended=True, timeout=0.3)


def test_a_lost_response_starts_no_second_run(retinue, paid):
    client, network = losing(2)
    run = client.runs.create(agent="support", input="Hi")
    assert ([one.id for one in retinue.runs.list()], len(network.requests)) == ([run.id], 3)

    with pytest.raises(retinue_client.APIConnectionError) as caught:
        losing(9, max_retries=1)[0].runs.create(agent="support", input="Ho")
    retinue.runs.create(agent="support", input="Ho", idempotency_key=caught.value.idempotency_key)
    assert len(retinue.runs.list().data) == 2


def test_a_retry_hides_neither_a_lost_secret_nor_a_change_that_has_no_key(retinue, paid):
    with pytest.raises(retinue_client.SecretNotShownError, match="key_"):
        losing(1)[0].api_keys.create(name="lost")
    client, network = losing(1)
    with pytest.raises(retinue_client.APIConnectionError):
        client.agents.update("support", instructions="Changed.")
    assert len(network.requests) == 1


def test_a_stream_that_keeps_breaking_gives_every_event_once(retinue, paid):
    class Breaking(httpx2.SyncByteStream):
        def __init__(self, stream):
            self.stream, self.close = stream, stream.close

        def __iter__(self):
            sent = b""
            for chunk in self.stream:
                for line in chunk.splitlines(keepends=True):
                    if line.startswith(b"data: ") and sent.count(b"id: ") > 3:
                        yield line[:20]
                        raise httpx2.ReadError("The connection broke.")
                    sent += line
                    yield line

    network = LossyNetwork(lambda _, response: setattr(response, "stream", Breaking(response.stream)))
    run, events = retinue.runs.create(agent="support", input=REFUND), []
    with retinue.serving_tools():
        for event in Retinue(http_options={"transport": network}).runs.stream(run.id):
            events += [event] if event.type != "model.delta" else []
            if event.type == "approval.requested":
                retinue.reviewer.approvals.approve(event.data.approval)
    assert [event.id for event in events] == [event.id for event in retinue.runs.events(run.id)]
    assert (type(events[-1]), events[-1].data.outcome, len(network.requests) > 3) == (
        models.RunCompletedEvent,
        "success",
        True,
    )
    assert list(retinue.runs.stream(run.id, after=events[-1].sequence)) == []
    token = retinue.customer.stream_token(run.id).token
    assert [*Retinue(api_key="").customer.stream(run.id, token=token)][-1]["type"] == "run.completed"


def test_a_webhook_is_verified_and_typed(retinue, paid, service, monkeypatch):
    secret = retinue.webhooks.create(url=service.url, events=["run.completed"]).secret
    run = retinue.runs.create(agent="support", input="/say Très bien", metadata={"ticket": 7}, thread="chat-1")
    [request] = eventually(lambda: service.received)
    event = verify_webhook(request.body, request.headers, secret)
    assert (event.run, event.metadata, event.thread, event.data.output) == (
        run.id,
        {"ticket": 7},
        "chat-1",
        "Très bien",
    )

    for body, headers in [(request.body + b" ", request.headers), (request.body, {})]:
        with pytest.raises(retinue_client.SignatureError):
            verify_webhook(body, headers, secret)
    with pytest.raises(ValueError, match="signing secret"):
        verify_webhook(request.body, request.headers, "")
    monkeypatch.setattr(signatures, "time", SimpleNamespace(time=lambda: time.time() + 400))
    with pytest.raises(retinue_client.SignatureError, match="300 seconds"):
        verify_webhook(request.body, request.headers, secret)
    unknown = parse_event(request.json() | {"type": "run.invented", "data": {"new": 1}})
    assert (unknown.type, unknown.data, unknown.thread) == ("run.invented", {"new": 1}, "chat-1")


def test_an_asynchronous_client_works_on_one_event_loop_after_another(retinue):
    client = AsyncRetinue()
    assert asyncio.run(client.tenant.get()) == asyncio.run(client.tenant.get())


def test_an_error_can_go_to_another_process(retinue):
    with pytest.raises(retinue_client.NotFoundError) as raised:
        retinue.agents.get("nobody")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), copy.status) == (raised.type, str(raised.value), 404)


def test_a_threads_stream_goes_on_from_run_to_run(retinue, paid):
    runs = [retinue.runs.wait(retinue.runs.create(agent="support", input="Hi", thread="a/b").id).id for _ in range(2)]
    events = Retinue(api_key="").threads.stream("a/b", token=retinue.threads.stream_token("a/b").token)
    assert list(islice((event["run"] for event in events if event["type"] == "run.completed"), 2)) == runs
