"""Against oidc-provider-mock on loopback, and against a provider whose tokens the test writes."""

import time
from operator import attrgetter
from urllib.parse import parse_qsl

import httpx2
import pytest
from authlib.oauth2.rfc6749 import OAuth2Request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import KeySet, OctKey, RSAKey
from oidc_provider_mock import run_server_in_thread

from retinue.server.demo.loopback import json_response
from tests.support.console import Page, Visitor, account
from tests.support.standins import discovery_of

KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))


def connect(company, issuer, **fields):
    company.admin.post("/credentials", name="client", value="the-clients-secret")
    given = {"name": "Our SSO", "issuer": issuer, "client_id": "console", "credential": "client"}
    return company.admin.post("/identity-providers", **given | fields)


def begin(company, visitor):
    """The address at the provider that the browser is sent to."""
    [link] = [link for link in visitor.open("/sign-in", tenant=company.created["slug"]).links if "idp_" in link]
    return httpx2.URL(visitor.http.get(link, follow_redirects=False).headers["Location"])


@pytest.fixture
def sso(acme, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    for name in ("redirect_uri", "scope", "data"):  # Its last release for Python 3.11 reads these in their old place.
        monkeypatch.setattr(OAuth2Request, name, property(attrgetter(f"payload.{name}")), raising=False)
    with run_server_in_thread(require_nonce=True) as server:
        connect(acme, issuer := f"http://127.0.0.1:{server.server_port}")

        def sign_in(subject, **claims):
            visitor = Visitor(acme.url)
            visitor.http.put(f"{issuer}/users/{subject}", json=claims)
            return Page(visitor.http.post(begin(acme, visitor), data={"sub": subject}))

        yield sign_in


def test_a_member_signs_in_by_a_verified_email_and_from_then_on_by_subject(acme, sso):
    member = acme.admin.post("/members", kind="person", email="ann@example.com", roles=["reviewer"])
    assert "does not say" in sso("ann", email="ann@example.com").text
    assert "no member here" in sso("bob", email="bob@example.com", email_verified=True).text
    assert sso("ann", email="Ann@example.com", email_verified=True).path == "/console/inbox"
    assert sso("ann", email="renamed@example.com").path == "/console/inbox"
    assert "no member here" in sso("successor", email="ann@example.com", email_verified=True).text
    assert acme.admin.get(f"/members/{member['id']}")["joined_at"]
    acme.admin.delete(f"/members/{member['id']}")
    assert "no member here" in sso("ann", email="ann@example.com", email_verified=True).text


def test_passwords_can_be_turned_off(acme, sso):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    page = visitor.open("/sign-in", tenant=person.slug)
    acme.admin.patch("/tenant", allow_passwords=False)
    refused = visitor.submit(page, "sign-in", email=person.email, password="a long enough phrase")
    assert ("its own provider" in refused.text, "Password" in refused.text) == (True, False)
    assert sso("sub", email=person.email, email_verified=True).path == "/console/inbox"


FORGERIES = {
    "none": {},
    "another issuer": {"iss": "http://127.0.0.1:1"},
    "another audience": {"aud": "someone else"},
    "another nonce": {"nonce": "of another sign-in"},
    "expired": {"exp": 1},
    "another key": {"key": OTHER_KEY},
    "the client's secret as key": {"key": OctKey.import_key("the-clients-secret" * 2), "alg": "HS256"},
    "another state": {"state": "of another browser"},
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_only_a_token_for_this_very_sign_in_counts(acme, service, forgery):
    person, visitor, changes = account(acme, "reviewer"), Visitor(acme.url), dict(FORGERIES[forgery])
    replies = {
        "/.well-known/openid-configuration": discovery_of(service.url),
        "/keys": KeySet([KEY]).as_dict(private=False),
    }
    service.reply = lambda request: json_response(replies[request.target])
    connect(acme, service.url, trusts_email=True)
    asked = begin(acme, visitor).params
    key, header, state = (
        changes.pop("key", KEY),
        {"alg": changes.pop("alg", "RS256"), "kid": "one"},
        changes.pop("state", asked["state"]),
    )
    claims = {"iss": service.url, "aud": "console", "sub": "1", "email": person.email, "nonce": asked["nonce"]}
    claims |= {"iat": int(time.time()), "exp": int(time.time()) + 60} | changes
    replies["/token"] = {"id_token": jwt.encode(header, claims, key), "access_token": "a", "token_type": "Bearer"}
    page = visitor.open("/sign-in/callback", code="a-code", state=state)
    assert page.path == ("/console/inbox" if forgery == "none" else "/console/sign-in")
    if forgery == "none":
        verifier = dict(parse_qsl(service.received[1].body.decode()))["code_verifier"]
        assert create_s256_code_challenge(verifier) == asked["code_challenge"]


def test_a_provider_is_reached_only_through_the_guarded_client(acme, operator, service):
    service.reply = lambda request: json_response(discovery_of("https://another.example"))
    with pytest.raises(AssertionError, match="it calls itself https://another"):
        connect(acme, service.url)
    operator.patch(f"/tenants/{acme.id}", allowed_networks=[])
    given = {"name": "n", "issuer": service.url, "client_id": "c", "credential": "client"}
    assert (acme.admin.refused("POST", "/identity-providers", **given)["attr"], len(service.received)) == ("issuer", 1)
