import time
from datetime import UTC, datetime, timedelta

import pytest
from django.db import DatabaseError

from retinue.core.scope import database_now, tenant_scope
from retinue.platform.models import ApiKey, Invite, Member
from tests.support.cast import Caller, Company
from tests.support.console import PASSWORD
from tests.support.fakes import refund


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def test_a_request_may_compute_for_longer_than_a_lease(acme, settings, monkeypatch):
    settings.RETINUE_LEASE_SECONDS, set_password = 0.2, Member.set_password
    monkeypatch.setattr(Member, "set_password", lambda *given: time.sleep(0.6) or set_password(*given))
    joined = Caller(acme.url).post("/invites/accept", token=acme.created["invite_token"], password=PASSWORD)
    assert joined["id"] == acme.founder.id


def test_outside_a_request_a_transaction_that_idles_for_a_lease_is_ended(acme, settings):
    def idle():
        with tenant_scope(acme.id):
            time.sleep(0.6)
            Member.objects.count()

    settings.RETINUE_LEASE_SECONDS = 0.2
    with pytest.raises(DatabaseError, match="idle-in-transaction"):
        idle()


def test_a_new_tenant_has_one_person_with_all_four_roles(acme, operator):
    me = acme.founder.get("/me")
    assert (me["kind"], me["roles"]) == ("person", ["admin", "auditor", "integrator", "reviewer"])
    assert acme.founder.get("/tenant")["allow_self_review"] is False
    assert "admin_key" not in operator.get(f"/tenants/{acme.id}")
    assert Caller(acme.url).post("/invites/accept", token=acme.created["invite_token"])["id"] == me["id"]

    clash = operator.refused("POST", "/tenants", name="B", slug=acme.created["slug"], admin_email="b@example.com")
    assert (clash["attr"], clash["code"]) == ("slug", "unique")


def test_a_tenant_cannot_widen_its_own_networks(acme):
    assert acme.admin.refused("PATCH", "/tenant", allowed_networks=["10.0.0.0/8"])["attr"] == "allowed_networks"


def test_an_email_is_one_account_in_a_tenant_and_another_in_the_next(acme, globex):
    person = {"kind": "person", "roles": ["reviewer"]}
    assert acme.admin.post("/members", email="a@example.com", **person)["id"]
    assert globex.admin.post("/members", email="a@example.com", **person)["id"]
    assert acme.admin.refused("POST", "/members", email="A@Example.com", **person)["attr"] == "email"


@pytest.mark.parametrize("change", [{"kind": "service"}, {"email": "other@example.com"}])
def test_kind_and_email_never_change(acme, change):
    assert acme.admin.refused("PATCH", f"/members/{acme.reviewer.id}", **change)["attr"] in change


def test_an_invite_works_once_and_not_forever(acme):
    stranger = Caller(acme.url)
    member = acme.admin.post("/members", kind="person", email="a@example.com", roles=["reviewer"])
    assert "POST /v1/invites/accept" in Caller(acme.url, member["invite_token"]).refused("GET", "/me")["detail"]
    with tenant_scope(acme.id):
        Invite.objects.update(expires_at=database_now())
    assert stranger.refused("POST", "/invites/accept", token=member["invite_token"])["code"] == "expired"

    token = acme.admin.post(f"/members/{member['id']}/invite")["invite_token"]
    assert stranger.refused("POST", "/invites/accept", token=token, password="short")["attr"] == "password"
    key = stranger.post("/invites/accept", token=token, password="a long passphrase")["api_key"]
    assert Caller(acme.url, key).get("/me")["email"] == "a@example.com"
    assert stranger.refused("POST", "/invites/accept", token=token)["code"] == "used"
    with tenant_scope(acme.id):
        assert Member.objects.get(pk=member["id"]).check_password("a long passphrase")


def test_an_admin_cannot_get_a_key_in_another_persons_name(acme):
    for person in (acme.reviewer, acme.founder):
        assert acme.admin.refused("POST", "/api-keys", name="k", member=person.id)["code"] == "another_person"
        assert acme.admin.refused("POST", f"/members/{person.id}/invite")["code"] == "already_joined"


def test_a_key_is_shown_once_and_stored_only_as_a_digest(acme):
    key = acme.reviewer.post("/api-keys", name="Laptop")
    assert Caller(acme.url, key["secret"]).get("/me")["id"] == acme.reviewer.id
    with tenant_scope(acme.id):
        stored = str(list(ApiKey.objects.values()))
    seen = stored + str(acme.admin.list("/api-keys")) + str(acme.auditor.list("/audit-events"))
    assert key["id"] in stored
    assert key["secret"][-40:] not in seen


def test_a_key_for_oneself_never_exceeds_the_calling_key(acme):
    acme.agent(name="one"), acme.agent(name="two")
    limits = {"roles": ["integrator"], "agents": ["one"], "expires_at": in_days(1)}
    parent = acme.founder.post("/api-keys", name="narrow", **limits)
    narrow = Caller(acme.url, parent["secret"])
    for field, wider in {"roles": ["admin"], "agents": ["two"], "expires_at": in_days(2)}.items():
        assert narrow.refused("POST", "/api-keys", name="k", **{field: wider})["attr"] == field
    child = narrow.post("/api-keys", name="k", roles=None, agents=None, expires_at=None)
    assert [child[field] for field in limits] == [parent[field] for field in limits]


def test_a_key_that_is_limited_to_an_agent_sees_nothing_of_another(acme, support, model, worker):
    acme.agent(name="other")
    limited = acme.service("integrator", "reviewer", "auditor", agents=["other"])
    model.will(refund())
    run = acme.start()
    worker.drain()
    assert limited.list("/runs") == limited.list("/approvals") == limited.list("/tool-calls") == []
    assert limited.refused("POST", f"{run.path}/cancel")["status"] == 404
    assert limited.refused("POST", "/runs", agent="support", input="Hi")["code"] == "does_not_exist"
    assert limited.refused("GET", "/audit-events")["status"] == 403
    assert acme.start(agent="other", by=limited)["status"] == "queued"


def test_nobody_but_an_admin_sees_anothers_keys(acme):
    founders_key = acme.founder.list("/api-keys", member=acme.founder.id)[0]["id"]
    assert [key["member"] for key in acme.reviewer.list("/api-keys")] == [acme.reviewer.id]
    assert acme.reviewer.refused("DELETE", f"/api-keys/{founders_key}")["status"] == 404


def test_removals_and_changes_of_role_count_at_once(acme):
    revoked, removed, demoted, expired = (acme.service("auditor") for _ in range(4))
    for caller in (revoked, removed, demoted, expired):
        assert caller.list("/audit-events")
    acme.admin.delete(f"/api-keys/{revoked.list('/api-keys')[0]['id']}")
    acme.admin.delete(f"/members/{removed.id}")
    acme.admin.patch(f"/members/{demoted.id}", roles=["reviewer"])
    with tenant_scope(acme.id):
        ApiKey.objects.filter(member_id=expired.id).update(expires_at=database_now())
    statuses = [caller.refused("GET", "/audit-events")["status"] for caller in (revoked, removed, demoted, expired)]
    assert statuses == [401, 401, 403, 401]
    assert acme.admin.get(f"/members/{removed.id}")["archived_at"]
    assert [member["id"] for member in acme.admin.list("/members", archived=True)] == [removed.id]


def test_a_key_cannot_be_moved_to_another_tenant(acme, globex):
    moved = acme.founder.key.replace(acme.id.removeprefix("ten_"), globex.id.removeprefix("ten_"))
    assert Caller(acme.url, moved).refused("GET", "/me")["status"] == 401


def test_a_tenant_keeps_an_admin(operator):
    founder = Company(operator).founder
    assert founder.refused("DELETE", f"/members/{founder.id}")["code"] == "last_admin"
    assert founder.refused("PATCH", f"/members/{founder.id}", roles=["reviewer"])["code"] == "last_admin"


def test_an_agents_identity_is_no_member_to_manage(acme):
    acme.agent()
    with tenant_scope(acme.id):
        identity = Member.objects.get(kind="agent").id
    assert acme.admin.refused("PATCH", f"/members/{identity}", roles=["reviewer"])["status"] == 404
    assert acme.admin.refused("POST", "/api-keys", name="k", member=identity)["code"] == "does_not_exist"


@pytest.mark.parametrize("limit", [{"roles": ["auditor"]}, {"expires_at": in_days(1)}])
def test_a_limited_key_cannot_revoke_a_wider_one(acme, limit):
    person = acme.person("auditor", "reviewer")
    [wider] = person.list("/api-keys")
    narrow = person.post("/api-keys", name="narrow", **limit)
    assert Caller(acme.url, narrow["secret"]).refused("DELETE", f"/api-keys/{wider['id']}")["status"] == 404
    person.delete(f"/api-keys/{narrow['id']}")


def test_a_tenant_cannot_lock_itself_out(acme):
    [only] = acme.founder.list("/api-keys")
    acme.founder.post("/api-keys", name="brief", expires_at=in_days(1))
    acme.founder.post("/members", kind="person", email="never-joins@example.com", roles=["admin"])
    for path in (f"/api-keys/{only['id']}", f"/members/{acme.founder.id}"):
        assert acme.founder.refused("DELETE", path)["code"] == "last_admin"
    acme.founder.post("/api-keys", name="lasting")
    acme.founder.delete(f"/api-keys/{only['id']}")


def test_an_invite_to_oneself_is_no_way_to_a_wider_key(acme):
    narrow = Caller(acme.url, acme.founder.post("/api-keys", name="narrow", roles=["admin"])["secret"])
    assert narrow.refused("POST", f"/members/{acme.founder.id}/invite")["code"] == "already_joined"
