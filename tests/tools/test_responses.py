"""What an API answers besides its body: headers and redirects."""

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from tests.support import documents
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import Service
from tests.support.outside_agents import OutsideAgent

CREATED = Response(201, headers={"Location": "/orders/A%2018"})


@pytest.fixture
def elsewhere():
    with Service() as other:
        yield other


@pytest.fixture
def call(acme, service, model, worker):
    def call(**tool):
        if tool:
            acme.agent(acme.tool(service.url, **tool))
        model.will(calls("act"))
        run = acme.start()
        worker.drain_through_retries()
        return run.calls()[0]

    return call


def redirect(location, status=302):
    return lambda request: Response(status, headers={"Location": location})


def test_the_model_an_undo_and_an_erasure_all_reach_the_new_id_in_location(acme, service, call, model, worker):
    cancel = acme.tool(f"{service.url}/cancel", "cancel", kind=ALLOWED_WRITE)
    service.reply = lambda request: CREATED
    undo = {"tool": "cancel", "arguments": {"order": "response.location_id", "at": "response.headers.location"}}
    made = call(kind=ALLOWED_WRITE, undo=undo, http={"succeeded_when": "response.status == 201"})
    assert (made["status"], "location: /orders/A%2018" in model.told()) == ("succeeded", True)
    acme.admin.post("/agents/support/grants", tool=cancel["id"])
    acme.integrator.post(f"/runs/{made['run']}/undo")
    worker.drain()
    assert service.received[1].json() == {"order": "A 18", "at": "/orders/A%2018"}
    acme.admin.post(f"/runs/{made['run']}/erase")
    assert acme.admin.get(f"/tool-calls/{made['id']}")["response_headers"] == {}


def test_headers_for_going_on_are_kept_and_secrets_and_noise_are_not(acme, service, call):
    acme.admin.post("/credentials", name="key", value="the-api-key")
    useful = {"link": '</x?page=2&key=the-api-key>; rel="next"', "x-next-page-token": "7", "x-job": "j1", "etag": "e"}
    others = dict.fromkeys(["Set-Cookie", "X-Subject-Token", "X-Api-Key", "X-RateLimit-Limit", "Cache-Control"], "a")
    service.reply = lambda request: json_response([], headers=useful | others)
    expected = useful | {"link": '</x?page=2&key=[redacted]>; rel="next"'}
    for _ in range(2):  # The second result comes from the cache.
        tool = (
            {} if service.received else {"cache_seconds": 60, "http": {"auth": {"credential": "key", "query": "key"}}}
        )
        assert (call(**tool)["response_headers"], len(service.received)) == (expected, 1)
    outside = OutsideAgent(acme).calls("act", {"page": 2})
    assert (outside["response_headers"], "x-job: j1" in outside["message"]) == (expected, True)
    result, headers = OutsideAgent(acme).calls_by_mcp("act", {"page": 3}).content
    assert (result.text, "x-job: j1" in headers.text) == ("[]", True)


@pytest.mark.parametrize(
    ("terms", "kept"),
    [
        ({"hide": ["$.other"]}, ["etag", "location"]),
        ({"hide": ["$.card"]}, ["etag"]),
        ({"result_when": "result.card == 'mine'"}, []),
    ],
)
def test_no_header_shows_what_a_grant_withholds(acme, service, call, terms, kept):
    headers = {"Location": "/cards/4111", "ETag": "e", "X-Owner": "Ann"}
    service.reply = lambda request: json_response({"card": "4111"}, headers=headers)
    acme.agent()
    acme.admin.post("/agents/support/grants", tool=acme.tool(service.url)["id"], **terms)
    assert sorted(call()["response_headers"]) == kept


@pytest.mark.parametrize(
    ("terms", "kept"),
    [
        ({"hide": ["$.number"]}, []),
        ({"result_when": "result.owner == 'me'"}, []),
        ({"result_when": "response.status == 201"}, ["location"]),
    ],
)
def test_headers_are_withheld_if_a_grant_needs_the_body_to_check_them(acme, service, call, terms, kept):
    service.reply = lambda request: Response(201, headers={"Location": "/cards/4111"})
    acme.agent()
    acme.admin.post("/agents/support/grants", tool=acme.tool(service.url)["id"], **terms)
    made = call()
    assert (made["status"], sorted(made["response_headers"])) == ("succeeded", kept)
    assert ("only headers" in made["note"]) == (not kept)


def test_a_202_is_accepted_and_not_done(service, call, model):
    service.reply = lambda request: Response(202, headers={"X-Request-Id": "r1"})
    made = call(kind=ALLOWED_WRITE)
    assert (made["status"], made["response_headers"]) == ("succeeded", {"x-request-id": "r1"})
    assert "may not have done the work yet" in model.told()


def test_a_download_is_followed_and_no_credential_goes_to_another_origin(acme, service, elsewhere, call):
    for name in ("one", "two"):
        acme.admin.post("/credentials", name=name, value=f"key-{name}")
    http = {
        "auth": {"credential": "one"},
        "extra_auth": [{"credential": "two", "query": "key"}],
        "headers": {"X-Team": "7"},
    }
    hops = iter(
        [
            "/moved?key=key-two",
            f"{elsewhere.url}/file?key=key-two&next=%2F%3Fkey%3Dkey-two&signature=s",
            f"{service.url}/back",
        ]
    )
    named = {"Content-Type": "application/octet-stream", "Content-Disposition": 'attachment; filename="a.pdf"'}
    service.reply = elsewhere.reply = lambda request: (
        Response(body=documents.pdf("Hi"), headers=named)
        if request.target == "/back"
        else redirect(next(hops))(request)
    )
    made = call(method="GET", http=http)
    assert (made["status"], made["result_files"][0]["path"][-4:]) == ("succeeded", ".pdf")
    sent = [
        (one.target, one.headers["Authorization"], one.headers["X-Team"])
        for one in (*service.received, *elsewhere.received)
    ]
    assert sent == [
        *[(f"/{path}?key=key-two", "Bearer key-one", "7") for path in ("", "moved")],
        *[("/back", None, None), ("/file?signature=s", None, None)],
    ]
    assert elsewhere.received[0].headers["Retinue-Run"] is None


@pytest.mark.parametrize(
    ("location", "requests", "said"),
    [
        ("http://127.0.0.2:9/", 1, "private or local"),
        ("/again", 6, "more than 5"),
        ("ftp://a.example/", 1, "plain http"),
    ],
)
def test_a_redirect_that_cannot_be_followed_fails_the_read_at_once(service, call, location, requests, said):
    service.reply = redirect(location)
    made = call(method="GET")
    assert (made["status"], said in made["note"], len(service.received)) == ("failed", True, requests)


@pytest.mark.parametrize(
    ("status", "outcome"), [(303, "succeeded"), (302, "outcome_unknown"), (307, "outcome_unknown")]
)
@pytest.mark.parametrize("method", ["POST", "GET"])
def test_no_redirect_is_followed_after_a_write(service, call, method, status, outcome):
    service.reply = redirect("/orders/7", status)
    made = call(method=method, kind=ALLOWED_WRITE)
    assert (made["status"], made["response_headers"], len(service.received)) == (outcome, {"location": "/orders/7"}, 1)


def test_a_search_by_post_keeps_its_body_only_within_its_origin(service, elsewhere, call):
    hops = iter([redirect("/v2", 308), redirect(elsewhere.url, 307)])
    service.reply = lambda request: next(hops)(request)
    assert (call(method="POST")["status"], service.received[1].body, elsewhere.received) == ("failed", b"{}", [])


def test_csv_with_no_charset_is_read_as_it_was_meant(service, call):
    service.reply = lambda request: Response(
        body="name\nRenée\n".encode("cp1252"), headers={"Content-Type": "text/csv"}
    )
    assert call(method="GET")["result"] == "name\nRenée\n"
