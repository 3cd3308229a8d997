"""What the operator can do to a tenant: find it, suspend it, and invite a new admin."""

from retinue.demo.fake_model import calls
from retinue.engine import pausing
from tests.notices.test_notices import deliver
from tests.support.cast import ALLOWED_WRITE, Caller
from tests.support.console import Visitor, account, signed_in
from tests.support.fakes import finishes
from tests.support.outside_agents import OutsideAgent, ToolRunner, client_tool
from tests.triggers.test_triggers import Sender


def test_a_tenant_is_found_by_its_slug(acme, globex, operator):
    slug = acme.created["slug"]
    assert operator.get(f"/tenants/{slug}")["id"] == acme.id
    for query in ({"slug": slug.upper()}, {"q": slug[3:]}):
        assert [tenant["id"] for tenant in operator.list("/tenants", **query)] == [acme.id]
    assert (operator.list("/tenants", q="%"), operator.refused("GET", "/tenants/nobody")["status"]) == ([], 404)


def test_a_suspension_holds_every_run_and_loses_none(acme, globex, operator, service, model, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    run = acme.start()
    suspended = operator.post(f"/tenants/{acme.created['slug']}/suspend", reason="Invoice 7 is unpaid.")
    assert suspended["suspension_reason"] == "Invoice 7 is unpaid."
    assert acme.id in [tenant["id"] for tenant in operator.list("/tenants", suspended="true")]
    model.will(calls("act"), finishes("Done."))
    worker.drain(), pausing.enqueue_unpaused_runs(), worker.drain()
    assert (model.requests, service.received, globex.founder.get("/tenant")["id"]) == ([], [], globex.id)

    operator.post(f"/tenants/{acme.id}/unsuspend")
    pausing.enqueue_unpaused_runs(), worker.drain()
    assert (run["output"], len(service.received)) == ("Done.", 1)
    events = [(one["type"], one["actor"]) for one in acme.auditor.list("/audit-events")]
    assert {("tenant.suspended", "operator"), ("tenant.unsuspended", "operator")} <= set(events)
    assert [kind for kind, _ in events].count("run.paused") == 1


def test_a_suspended_tenant_is_refused_everywhere_but_may_report_a_result(acme, operator):
    acme.agent(client_tool(acme, kind=ALLOWED_WRITE))
    agent, runner, sender, inside = OutsideAgent(acme), ToolRunner(acme), Sender(acme), signed_in(acme, "admin")
    person, call = account(acme, "reviewer"), agent.calls("act")
    invite = acme.admin.post("/members", kind="person", email="late@example.com", roles=["admin"])["invite_token"]
    [claimed] = runner.claims()
    operator.post(f"/tenants/{acme.id}/suspend", reason="Unpaid.")

    at_mcp = agent.send("POST", "/../mcp", {})
    members = [acme.admin.send("POST", "/tenant/resume", {}), acme.admin.send("POST", "/../mcp", {})]
    members.append(Caller(acme.url).send("POST", "/invites/accept", {"token": invite}))
    for response in [*members, agent.request("act"), at_mcp, sender.send()]:
        assert (response.status_code, response.json()["errors"][0]["code"]) == (403, "suspended"), response.url
        assert ("Unpaid." in response.text) == (response in members), response.url
    for page in (inside.open("/runs"), Visitor(acme.url).sign_in(person)):
        assert (page.status, "suspended this organisation. The reason is: Unpaid." in page.text) == (403, True)
    runner.reports(claimed, result="Sent.")

    operator.post(f"/tenants/{acme.id}/unsuspend")
    assert (agent.reads(call)["status"], inside.open("/runs").status) == ("succeeded", 200)


def test_a_new_admin_is_invited_on_the_record_and_the_admins_are_told(acme, operator, mail, service):
    old = account(acme, "admin")
    acme.founder.patch("/tenant", email_notices=False)
    acme.founder.post("/webhooks", url=service.url, format="slack")
    watcher = signed_in(acme, "admin")
    invited = operator.post(f"/tenants/{acme.id}/invite-admin", email="New@example.com", reason="Ticket 12.")
    new = Caller(acme.url, Caller(acme.url).post("/invites/accept", token=invited["invite_token"])["api_key"])
    assert new.get("/me")["roles"] == ["admin"]
    new.delete(f"/members/{old.id}")  # Removing an admin before the notice is sent does not silence it.
    deliver(acme)

    [(recipients, message)] = mail.messages
    assert recipients == ["founder@example.com", old.email, watcher.person.email]
    for text in (message.get_content(), service.received[0].body.decode(), watcher.open("/agents").text):
        assert "new@example.com" in text
    assert "Ticket 12." in message.get_content()
    [event] = acme.auditor.list("/audit-events", type="tenant.admin_invited")
    assert (event["actor"], event["data"]["member"]) == ("operator", invited["member"])
    acme.founder.delete(f"/members/{invited['member']}")
    assert "new@example.com" not in watcher.open("/agents").text


def test_the_operator_cannot_take_a_members_place(acme, operator):
    path = f"/tenants/{acme.id}/invite-admin"
    acme.admin.post("/members", kind="person", email="ann@example.com", roles=["admin"])
    assert operator.post(path, email="founder@example.com")["member"] == acme.founder.id
    acme.founder.post("/api-keys", name="Her own")
    for email in ("founder@example.com", "ann@example.com", account(acme, "admin").email):
        assert operator.refused("POST", path, email=email)["code"] == "already_a_member"
    lost, again = (operator.post(path, email="new@example.com") for _ in range(2))
    assert lost["member"] == again["member"]
    assert Caller(acme.url).refused("POST", "/invites/accept", token=lost["invite_token"])["attr"] == "token"


def test_an_invite_that_is_mailed_is_not_shown_to_the_operator(acme, operator, mail, settings):
    settings.RETINUE_PUBLIC_URL = acme.url
    body, key = {"email": "new@example.com", "mail_invite": True}, {"Idempotency-Key": "once"}
    first, second = (operator.send("POST", f"/tenants/{acme.id}/invite-admin", body, headers=key) for _ in range(2))
    assert (first.json().keys(), second.json()) == ({"member", "email"}, first.json())
    [(recipients, message)] = mail.messages
    assert (recipients, "/console/join?token=rti_" in message.get_content()) == (["new@example.com"], True)


def test_health_shows_which_tenants_wait_for_a_worker(acme, operator):
    acme.agent(), acme.start(), acme.start()
    health = operator.get("/operator/health")
    [load] = [one for one in health["busy_tenants"] if one["tenant"] == acme.id]
    assert (health["broker"], load["slug"], load["runs_due"]) == (True, acme.created["slug"], 2)
