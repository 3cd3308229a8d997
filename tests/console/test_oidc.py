import pyotp
import pytest
from joserfc.jwk import OctKey, RSAKey

from retinue.demo.loopback import json_response
from tests.support.console import Visitor, account
from tests.support.fakes import discovery_of
from tests.support.identity import CLIENT_SECRET, KEY, IdentityProvider


@pytest.fixture
def provider(acme):
    with IdentityProvider() as provider:
        provider.connect(acme)
        yield provider


def link_for(company, visitor):
    return next(link for link in visitor.open("/sign-in", tenant=company.created["slug"]).links if "idp_" in link)


@pytest.fixture
def sso(acme, provider):
    def sign_in(subject, **claims):
        provider.claims, visitor = {"sub": subject, **claims}, Visitor(acme.url)
        return visitor.open(link_for(acme, visitor))

    return sign_in


def test_a_member_signs_in_by_a_verified_email_and_from_then_on_by_subject(acme, sso):
    member = acme.admin.post("/members", kind="person", email="ann@example.com", roles=["reviewer"])
    assert "does not say" in sso("ann", email="ann@example.com").text
    assert "No member of this tenant" in sso("bob", email="bob@example.com", email_verified=True).text
    assert sso("ann", email="Ann@example.com", email_verified=True).path == "/console/inbox"
    assert sso("ann", email="renamed@example.com").path == "/console/inbox"
    assert "No member of this tenant" in sso("successor", email="ann@example.com", email_verified=True).text
    assert acme.admin.get(f"/members/{member['id']}")["joined_at"]
    acme.admin.delete(f"/members/{member['id']}")
    assert "No member of this tenant" in sso("ann", email="ann@example.com", email_verified=True).text


@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize("in_token", [{}, {"email": "ann@example.com"}, {"email_verified": True}])
def test_claims_that_the_id_token_lacks_are_read_from_userinfo(acme, provider, sso, in_token, is_signed):
    acme.admin.post("/members", kind="person", email="ann@example.com", roles=["reviewer"])
    provider.userinfo = {"sub": "ann", "email": "ann@example.com", "email_verified": True}
    provider.signs_userinfo = is_signed
    assert "a different account" in sso("mallory", **in_token).text
    assert sso("ann", **in_token).path == "/console/inbox"


def test_userinfo_verifies_only_the_address_that_it_names(acme, provider, sso):
    acme.admin.post("/members", kind="person", email="ann@example.com", roles=["reviewer"])
    provider.userinfo = {"sub": "bob", "email": "bob@example.com", "email_verified": True}
    assert "No member of this tenant" in sso("bob", email="ann@example.com").text
    provider.userinfo = {"sub": "bob", "email": "ann@example.com", "email_verified": "false"}
    assert "does not say" in sso("bob").text


def test_a_provider_that_was_saved_without_its_userinfo_endpoint_uses_it(globex):
    globex.admin.post("/members", kind="person", email="ann@example.com", roles=["reviewer"])
    with IdentityProvider() as provider:
        provider.has_userinfo, provider.claims, visitor = False, {"sub": "ann"}, Visitor(globex.url)
        provider.connect(globex)
        assert "did not give your email" in visitor.open(link_for(globex, visitor)).text
        provider.has_userinfo = True
        provider.userinfo = {"sub": "ann", "email": "ann@example.com", "email_verified": "true"}
        assert visitor.open(link_for(globex, visitor)).path == "/console/inbox"


def test_passwords_can_be_turned_off(acme, sso):
    person, visitor = account(acme, "reviewer"), Visitor(acme.url)
    page = visitor.open("/sign-in", tenant=person.slug)
    acme.admin.patch("/tenant", allow_passwords=False)
    [only] = acme.admin.list("/identity-providers")
    assert acme.admin.refused("DELETE", f"/identity-providers/{only['id']}")["code"] == "last_provider"
    refused = visitor.submit(page, "sign-in", email=person.email, password="a long enough phrase")
    assert ("its own provider" in refused.text, "Password" in refused.text) == (True, False)
    assert sso("sub", email=person.email, email_verified=True).path == "/console/inbox"


def test_only_a_token_for_this_very_sign_in_counts(acme, provider, sso):
    acme.admin.patch("/identity-providers/Our SSO", trusts_email=True)
    email = account(acme, "reviewer").email
    assert sso("sub", email=email).path == "/console/inbox"
    for claims in ({"iss": "http://127.0.0.1:1"}, {"aud": "another"}, {"nonce": "another"}, {"exp": 1}):
        assert "could not be used" in sso("sub", **claims).text, claims
    for signing in [(RSAKey.generate_key(2048), "RS256"), (OctKey.import_key(CLIENT_SECRET), "HS256"), (KEY, "RS512")]:
        provider.signing = signing
        assert "could not be used" in sso("sub").text


def test_a_sign_in_ends_only_in_the_browser_where_it_began(acme, provider):
    provider.claims = {"sub": "1", "email": account(acme, "reviewer").email, "email_verified": True}
    callbacks, visitors = [], [Visitor(acme.url) for _ in range(2)]
    for visitor in visitors:
        at_provider = visitor.http.get(link_for(acme, visitor), follow_redirects=False).headers["Location"]
        callbacks.append(visitor.http.get(at_provider, follow_redirects=False).headers["Location"])
    assert "did not begin in this browser" in visitors[1].open(callbacks[0]).text
    assert visitors[0].open(callbacks[0]).path == "/console/inbox"


def test_a_provider_is_reached_only_through_the_guarded_client(acme, operator, service):
    service.reply = lambda request: json_response(discovery_of("https://another.example"))
    given = {"name": "n", "issuer": service.url, "client_id": "c", "credential": "client"}
    assert "gives the issuer as https://another" in acme.admin.refused("POST", "/identity-providers", **given)["detail"]
    operator.patch(f"/tenants/{acme.id}", allowed_networks=[])
    assert (acme.admin.refused("POST", "/identity-providers", **given)["attr"], len(service.received)) == ("issuer", 1)


def test_an_authenticator_is_asked_for_after_the_provider_too(acme, sso):
    person = account(acme, "reviewer")
    person.post("/me/totp/confirm", code=pyotp.TOTP(person.post("/me/totp")["secret"]).now())
    assert sso("sub", email=person.email, email_verified=True).path == "/console/sign-in/code"
    assert "cannot be stored" in sso("a\0b").text


def test_passwords_stay_on_until_there_is_a_provider(acme):
    assert acme.admin.refused("PATCH", "/tenant", allow_passwords=False)["attr"] == "allow_passwords"
