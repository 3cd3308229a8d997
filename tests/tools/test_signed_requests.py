"""A tool can tell that a request came from Retinue, and for which tenant."""

import re
import urllib
from pathlib import Path
from urllib.parse import unquote

import flask
import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from retinue_client import SignatureError, ToolRequest, verify_tool_request
from tests.support.cast import ALLOWED_WRITE
from tests.support.fakes import Service

SCHEMA = {
    "type": "object",
    "required": ["who"],
    "properties": {"who": {"type": "string"}, "note": {"type": "string"}},
    "additionalProperties": True,
}


def verify(service, secret, **changes):
    request = service.received[-1]
    parts = {"method": request.method, "url": service.url + request.target, "body": request.body}
    return verify_tool_request(**parts | {"headers": request.headers, "secret": secret} | changes)


def test_the_signature_covers_the_whole_request(acme, globex, service, plays):
    http = {"arguments": {"note": {"in": "query"}}}
    acme.agent(acme.tool(service.url + "/pay/{who}", kind=ALLOWED_WRITE, input_schema=SCHEMA, http=http))
    run, secret = plays(calls("act", who="zoë+1@example.com", note="a b&c", cents=5)), acme.created["signing_secret"]

    assert verify(service, secret) == ToolRequest(acme.id, run.id, run["agent"], None, run.calls()[0]["id"])
    request = service.received[-1]
    path, _, query = request.target.partition("?")
    verify(service, secret, url=f"{service.url}{unquote(path)}?{query.replace('%20', '+')}")  # As frameworks give it.
    headers = dict(request.headers)
    for change in [
        {"secret": globex.created["signing_secret"]},
        {"method": "DELETE"},
        {"url": f"http://elsewhere.example{request.target}"},
        {"url": f"{service.url}/pay/other?{query}"},
        {"url": f"{service.url}{path}?{unquote(query)}"},
        {"body": request.body.replace(b"5", b"6")},
        *({"headers": headers | {f"Retinue-{name}": "1"}} for name in ("Tenant", "Run", "Callback", "Timestamp")),
        {"headers": headers | {"Idempotency-Key": "call_other"}},
        {"headers": {}},
    ]:
        with pytest.raises(SignatureError):
            verify(service, **{"secret": secret} | change)


def test_both_secrets_work_during_an_overlap(acme, service):
    acme.tool(service.url, method="GET")
    old, new = acme.created["signing_secret"], acme.admin.post("/tenant/rotate-secret")["secret"]
    acme.admin.post("/tools/act/try")
    assert verify(service, old).tenant == verify(service, new).tenant == acme.id
    newest = acme.admin.post("/tenant/rotate-secret", overlap_seconds=0)["secret"]
    acme.admin.post("/tools/act/try")
    assert verify(service, newest).run is None
    with pytest.raises(SignatureError):
        verify(service, new)


def test_a_redirect_is_signed_only_on_the_tools_own_origin(acme, service):
    with Service() as other:
        targets = {"/first": "/second", "/second": f"{other.url}/file"}
        service.reply = lambda request: Response(302, headers={"Location": targets[request.target]})
        other.reply = lambda request: json_response({})
        acme.tool(f"{service.url}/first", method="GET")
        assert acme.admin.post("/tools/act/try")["ok"]
    assert (service.received[-1].target, verify(service, acme.created["signing_secret"]).tenant) == ("/second", acme.id)
    assert [name for name in other.received[0].headers if name.lower().startswith("retinue")] == []


@pytest.mark.parametrize("who", ["50%25", "a%41 b", "zoë?#"])
def test_the_manuals_example_accepts_a_form_in_flask(acme, service, plays, who):
    acme.agent(acme.tool(service.url + "/pay/{who}", kind=ALLOWED_WRITE, input_schema=SCHEMA, http={"body": "form"}))
    plays(calls("act", who=who, cents=5))
    sent, manual = service.received[-1], (Path(__file__).parents[2] / "docs/reference/signatures.md").read_text()
    example = re.search(r"(?s)\nurl = .*?\n(?=print)", manual)[0].replace("https://shop.example", service.url)
    names = {"urllib": urllib, "verify_tool_request": verify_tool_request, "secret": acme.created["signing_secret"]}
    names["request"] = flask.Request.from_values(sent.target, method="POST", headers=dict(sent.headers), data=sent.body)
    exec(example, names)
    assert names["caller"].tenant == acme.id
