"""Single sign-on that creates members."""

import pytest

from tests.console.test_oidc import link_for
from tests.support.console import Visitor
from tests.support.identity import IdentityProvider

RULES = {
    "required_claims": {"https://vendor.example/org": "acme"},
    "roles_claim": "access.roles",
    "roles": {"reviewer": ["lead", "owner"], "admin": ["owner"]},
}
ANN = {
    "sub": "u-17",
    "name": "Ann",
    "email": "ann@example.com",
    "email_verified": True,
    "https://vendor.example/org": "acme",
    "access": {"roles": ["lead", "admin"]},
    "groups": ["Finance", "role:admin", "not a name", {"a": 1}],
}


@pytest.fixture
def provider(acme):
    with IdentityProvider() as provider:
        provider.row = provider.connect(acme, provisioning=RULES)
        yield provider


@pytest.fixture
def sso(acme, provider):
    def sign_in(claims):
        provider.claims, sign_in.visitor = claims, Visitor(acme.url)
        return sign_in.visitor.open(link_for(acme, sign_in.visitor))

    return sign_in


def ann(company):
    return [(one["roles"], one["groups"]) for one in company.founder.list("/members", external_id="u-17")]


def test_a_first_sign_in_creates_a_member_whose_access_then_follows_the_claims(acme, sso):
    assert (sso(ANN).path, ann(acme)) == ("/console/inbox", [(["reviewer"], ["finance"])])
    sso(ANN | {"access": {"roles": "owner"}, "groups": []})
    assert ann(acme) == [(["admin", "reviewer"], [])]

    earlier_session = sso.visitor
    assert "gives you no role" in sso(ANN | {"https://vendor.example/org": "globex"}).text
    assert (ann(acme), earlier_session.open("/inbox").status) == ([([], [])], 403)
    assert {event["actor"] for event in acme.auditor.list("/audit-events", type="member.updated")} == {"system"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"https://vendor.example/org": "globex"}, "gives you no role"),
        ({"https://vendor.example/org": None}, "gives you no role"),
        ({"access": {"roles": ["admin", "reviewer"]}}, "gives you no role"),
        ({"access": "lead"}, "gives you no role"),
        ({"email_verified": False}, "does not say"),
    ],
)
def test_nobody_else_is_created(acme, sso, change, words):
    assert (words in sso(ANN | change).text, ann(acme)) == (True, [])


def test_claims_come_from_userinfo_and_groups_can_be_renamed(acme, provider, sso):
    acme.admin.patch(f"/identity-providers/{provider.row['id']}", provisioning={"groups": {"not a name": "Legal"}})
    provider.userinfo = ANN
    sso({"sub": "u-17"})
    assert ann(acme) == [(["reviewer"], ["legal"])]


def test_someone_who_was_removed_before_a_first_sign_in_is_not_created(acme, sso):
    member = acme.admin.post("/members", kind="person", email=ANN["email"], roles=["auditor"])
    acme.admin.delete(f"/members/{member['id']}")
    assert ("has removed you" in sso(ANN).text, ann(acme)) == (True, [])


def test_an_admins_choices_stand(acme, provider, sso):
    sso(ANN)
    [member] = acme.admin.list("/members", external_id="u-17")
    assert acme.admin.refused("PATCH", f"/members/{member['id']}", roles=[])["code"] == "managed_by_provider"
    assert "No member of this tenant" in sso(ANN | {"sub": "someone-else"}).text
    acme.admin.delete(f"/members/{member['id']}")
    assert ("has removed you" in sso(ANN).text, ann(acme)) == (True, [])

    acme.admin.post("/members", kind="person", email=ANN["email"], external_id="u-17", roles=["auditor"])
    assert ([sso(ANN).status, sso(ANN).status], ann(acme)) == ([200, 200], [(["auditor"], [])])

    acme.admin.patch(f"/identity-providers/{provider.row['id']}", provisioning=None)
    assert "No member of this tenant" in sso(ANN | {"sub": "bob", "email": "bob@example.com"}).text
