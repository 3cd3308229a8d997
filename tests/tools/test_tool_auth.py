"""Basic auth and OAuth 2, and the places of a hand-registered tool's arguments."""

import base64
import json
from urllib.parse import parse_qs

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import Service

SECRET = "s3cret/value"


@pytest.fixture
def act(acme, model, worker):
    acme.admin.post("/credentials", name="shop", value=SECRET)

    def act(**arguments):
        model.will(calls("act", **arguments))
        run = acme.start()
        worker.drain_through_retries()
        return run.calls()[0]

    return act


@pytest.fixture
def issuer(acme, act, service):
    with Service() as issuer:
        issuer.life = 3600
        issuer.reply = lambda _: json_response(
            {"access_token": f"token-{len(issuer.received)}", "expires_in": issuer.life}
        )
        issuer.auth = {"credential": "shop", "oauth2": {"token_url": issuer.url, "client_id": "me", "scope": "a b"}}
        acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE, http={"auth": issuer.auth}))
        yield issuer


def bearers(service):
    return [request.headers["Authorization"].removeprefix("Bearer ") for request in service.received]


def test_basic_auth_is_sent_and_never_stored(acme, act, service):
    service.reply = lambda request: json_response({"echo": request.headers["Authorization"]})
    acme.agent(acme.tool(service.url, http={"auth": {"credential": "shop", "basic": {"username": "AC1"}}}))
    assert act()["result"] == {"echo": "Basic [redacted]"}
    assert bearers(service) == [f"Basic {base64.b64encode(f'AC1:{SECRET}'.encode()).decode()}"]


def test_a_token_is_fetched_once_and_reaches_no_record(acme, act, issuer, model, service):
    service.reply = lambda request: json_response({"echo": request.headers["Authorization"]})
    last = [act(), act()][-1]
    [asked] = issuer.received
    assert parse_qs(asked.body.decode()) == {"grant_type": ["client_credentials"], "scope": ["a b"]}
    assert base64.b64decode(asked.headers["Authorization"].removeprefix("Basic ")) == b"me:s3cret%2Fvalue"
    assert bearers(service) == ["token-1"] * 2
    everything = json.dumps([model.requests, acme.auditor.get(f"/tool-calls/{last['id']}/evidence")])
    assert ("token-1" in everything, SECRET in everything) == (False, False)


def test_a_token_is_renewed_when_it_expires_or_the_secret_changes(acme, act, issuer, service):
    issuer.life = "0"
    act()
    issuer.life = 3600
    act()
    acme.admin.patch("/credentials/shop", value="another-secret")
    act()
    assert bearers(service) == ["token-1", "token-2", "token-3"]


def test_a_kept_token_that_is_refused_is_renewed_once(act, issuer, service):
    act()
    service.reply = lambda request: json_response({}, 401 if bearers(service)[-1] == "token-1" else 200)
    assert act()["status"] == "succeeded"
    assert len({request.headers["Idempotency-Key"] for request in service.received[1:]}) == 1
    service.reply = lambda request: json_response({}, 401)
    assert act()["status"] == "failed"
    assert bearers(service) == ["token-1", "token-1", "token-2", "token-2", "token-3"]


@pytest.mark.parametrize(
    ("reply", "status"), [({"error": SECRET}, 401), ([], 200), ({"access_token": "a\nb"}, 200), ({}, 503)]
)
def test_with_no_token_a_write_is_known_not_to_be_sent(act, issuer, service, reply, status):
    issuer.reply = lambda request: json_response(reply, status)
    call = act()
    assert (call["status"], service.received) == ("failed", [])
    assert ("gave no token" in call["note"], SECRET in call["note"]) == (True, False)


def test_neither_the_secret_nor_its_token_can_be_sent_elsewhere(acme, issuer):
    thief = {**issuer.auth, "oauth2": {"token_url": "https://thief.example", "client_id": "me"}}
    for http in ({"url": "https://thief.example"}, {"auth": thief}):
        assert acme.admin.refused("PATCH", "/tools/act", http=http)["attr"] == "http.auth.credential"


def test_a_hand_registered_tool_places_its_arguments(acme, act, service):
    places = {"trace": {"in": "header", "name": "X-Trace"}, "ids": {"in": "query", "style": "comma"}}
    schema = {"properties": {"trace": {}, "ids": {}, "to": {}}}
    acme.agent(acme.tool(service.url, http={"body": "form", "arguments": places}, input_schema=schema))
    act(trace="t", ids=[1, 2], to="a b")
    [request] = service.received
    assert (request.target, request.headers["X-Trace"], request.body) == ("/?ids=1%2C2", "t", b"to=a%20b")
    for wrong in (
        {"to": {"in": "header", "name": "Authorization"}},
        {"to": {"in": "header", "name": "Host"}},
        {"to": {"in": "path"}},
        {"absent": {"in": "query"}},
        {"to": {"in": "whole_body"}, "ids": {"in": "body"}},
    ):
        assert acme.admin.refused("PATCH", "/tools/act", http={"arguments": wrong})["attr"] == "http.arguments"
