"""Tenants use the operator's model providers, and can neither read the key nor send it elsewhere."""

import json
import secrets

import pytest

from retinue.core import hot_path
from retinue.core.ids import strip_prefix
from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.engine import runner
from retinue.platform.models import OperatorProvider
from retinue.server.key_rotation import reencrypt_all
from tests.support.cast import REVIEWED_WRITE, Caller, Company
from tests.support.fakes import ScriptedModel
from tests.support.worker import Worker


def everything_shown_to(company):
    paths = ("/tenant/export", "/audit-events?limit=200", "/model-providers", "/credentials", "/manifest")
    return "".join(company.founder.send("GET", path).text for path in paths)


def test_one_request_gives_a_tenant_a_model_on_a_network_that_its_tools_may_not_reach(operator, house, model):
    fields = {"name": "Initech", "slug": f"t-{secrets.token_hex(6)}", "admin_email": "bill@example.com"}
    assert operator.refused("POST", "/tenants", **fields, model_providers=["nothing"])["attr"] == "model_providers"
    tenant = operator.post("/tenants", **fields, model_providers=[house["id"]])
    admin = Caller(operator.url, tenant["admin_key"])
    admin.post("/agents", name="support", instructions="Help.")
    run = admin.post("/runs", agent="support", input="Hello")
    Worker(tenant["id"]).drain()
    assert (admin.get(f"/runs/{run['id']}")["status"], len(model.requests)) == ("completed", 1)
    admin.post("/credentials", name="own", value="a-key")
    assert (
        "private"
        in admin.refused("POST", "/model-providers", name="own", credential="own", base_url=model.url)["detail"]
    )
    [listed] = operator.list("/tenants", slug=fields["slug"])
    assert (tenant["model_providers"], listed["model_providers"]) == ([house["name"]],) * 2
    assert operator.get(house["path"])["tenant_count"] == 1


def test_a_tenant_reads_its_own_prompts_from_the_cache_and_nobody_elses(acme, operator, house):
    other = Company(operator)
    operator.patch(f"/tenants/{other.id}", model_providers=[house["name"]])
    for company in (acme, other):
        company.founder.post("/agents", name="support", instructions="Help. " * 3000)
    cached = []
    for company in (acme, acme, other):
        run = company.start()
        Worker(company.id).drain()
        cached.append(run["usage"]["cache_read_tokens"] > 0)
    assert cached == [False, True, False]


def test_a_tenant_can_neither_read_nor_change_nor_test_it(acme, operator, house, model, service, worker):
    operator.patch(house["path"], headers={"X-Team": "operators-team", "X-Proxy-Key": {"secret": "the-proxy-secret"}})
    acme.agent()
    acme.start()
    worker.drain()
    assert (model.headers[0]["X-Team"], model.headers[0]["X-Proxy-Key"]) == ("operators-team", "the-proxy-secret")
    [seen] = acme.admin.list("/model-providers")
    path = f"/model-providers/{seen['id']}"
    assert (seen["from_operator"], seen["prices"], acme.admin.list("/credentials")) == (True, house["prices"], [])
    for change in (
        {"base_url": service.url},
        {"prices": {}},
        {"tiers": {"fast": "x"}},
        {"headers": {}},
        {"fallback": None},
    ):
        assert acme.admin.refused("PATCH", path, **change)["code"] == "operator_provider"
    assert {acme.admin.refused(*one)["code"] for one in (("DELETE", path), ("POST", f"{path}/test"))} == {
        "operator_provider"
    }
    for reference in (house["id"], house["name"], seen["id"]):
        own = {"name": "own", "credential": reference, "base_url": service.url}
        assert acme.admin.refused("POST", "/model-providers", **own)["code"] == "does_not_exist"
    shown = everything_shown_to(acme)
    assert [one for one in (model.key, model.url, "operators-team", "the-proxy-secret") if one in shown] == []
    assert [one for one in (model.key, "the-proxy-secret") if one in json.dumps(operator.get(house["path"]))] == []


def test_only_a_tenants_own_live_copy_leads_to_the_key(acme, globex, operator):
    copy = strip_prefix(acme.admin.list("/model-providers")[0]["id"])

    def can_read(company):
        with tenant_scope(company.id):
            found = hot_path.call("read_operator_provider", copy)
            assert hot_path.call("find_provider", None) or not found  # The tenant's own scope is back.
            assert not OperatorProvider.objects.exists()
            return bool(found)

    assert (can_read(acme), can_read(globex)) == (True, False)
    operator.patch(f"/tenants/{acme.id}", model_providers=[])
    assert not can_read(acme)


def test_a_refused_key_shows_to_the_operator_and_one_request_replaces_it(acme, operator, house, model, worker):
    acme.agent()
    model.key = "the-next-key-of-the-operator"
    run = acme.start()
    worker.drain()
    assert (run.state(), operator.get(house["path"])["is_failing"]) == (("needs_human", "provider_error"), True)
    assert "Ask the operator" in run["stop_detail"]
    assert "401" in operator.post(f"{house['path']}/test")["error"]
    assert len(model.take_refusals()) == 2
    assert not operator.patch(house["path"], secret=model.key)["is_failing"]
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert (run["status"], operator.post(f"{house['path']}/test")["ok"]) == ("completed", True)


def test_secrets_stay_with_their_server_and_survive_a_new_secret_key(operator, add_provider, model, service, settings):
    provider = add_provider(headers={"X-Proxy-Key": {"secret": "the-proxy-secret"}})
    path = provider["path"]
    assert operator.refused("PATCH", path, base_url=service.url)["attr"] == "secret"
    assert operator.refused("PATCH", path, base_url=service.url, secret="new")["attr"] == "headers.X-Proxy-Key"
    assert operator.refused("PATCH", path, headers={"Authorization": "in the clear"})["attr"] == "headers"
    operator.patch(path, headers=provider["headers"] | {"X-Team": "a"})
    old = settings.SECRET_KEY
    for key, fallbacks in (("another-key" * 5, [old]), (old, ["another-key" * 5])):
        settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = key, fallbacks
        reencrypt_all()
        settings.SECRET_KEY_FALLBACKS = []
        assert operator.post(f"{path}/test")["ok"]
    assert model.headers[-1]["X-Proxy-Key"] == "the-proxy-secret"


@pytest.mark.parametrize(
    ("status", "message", "keeps"),
    [(429, "org-4711 has used 29,000 tokens", None), (400, "tools.0: bad schema at {url}", "bad schema")],
)
def test_an_error_says_nothing_of_the_operators_account(acme, model, worker, status, message, keeps):
    acme.agent()
    model.will_fail(status, "error", message=message.format(url=model.url))
    run = acme.start()
    worker.drain()
    error = run.events("model.failed")[0]["data"]["error"]
    assert (keeps or "rate limit") in error
    assert [one for one in ("org-4711", model.url) if one in everything_shown_to(acme)] == []


def test_one_tenants_rate_limit_holds_up_no_other(acme, globex, operator, house, model, worker):
    operator.patch(f"/tenants/{globex.id}", model_providers=[house["name"]])
    acme.agent(), globex.agent(provider=house["name"])
    model.will_fail(429, "rate_limit_error", headers={"Retry-After": "600"})
    first = acme.start()
    worker.drain()
    second = globex.start()
    Worker(globex.id).drain()
    assert (first["status"], second["status"]) == ("queued", "completed")


def test_taking_it_away_stops_the_next_step_and_giving_it_back_mends_the_agent(
    acme, operator, house, model, service, worker
):
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE), provider=house["name"])
    model.will(calls("act"))
    run = acme.start()
    worker.drain()
    assert operator.refused("DELETE", house["path"])["code"] == "in_use"
    assert operator.patch(f"/tenants/{acme.id}", model_providers=[])["model_providers"] == []
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    assert (run.state(), len(model.requests)) == (("needs_human", "provider_error"), 1)
    assert f"The operator has taken the model provider {house['name']} away" in run["stop_detail"]
    assert "taken away" in acme.integrator.refused("POST", "/runs", agent="support", input="Hi")["detail"]
    operator.patch(f"/tenants/{acme.id}", model_providers=[house["name"]])
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    assert run["status"] == "completed"
    operator.delete(f"{house['path']}?force=true")
    events = [one for one in acme.auditor.list("/audit-events") if one["type"].startswith("model_provider.")]
    assert [(one["type"].partition(".")[2], one["actor"]) for one in events] == [
        ("deleted", "operator"),
        ("created", "operator"),
    ] * 2


def test_a_change_reaches_each_tenant_and_its_audit_log(acme, operator, house, own_provider, add_provider):
    assert operator.refused("PATCH", house["path"], name="own")["attr"] == "name"
    operator.patch(house["path"], name=f"{house['name']}-2", tiers={"balanced": "priced"})
    assert acme.admin.get(f"/model-providers/{house['name']}-2")["tiers"]["balanced"] == "priced"
    [event] = acme.auditor.list("/audit-events", type="model_provider.updated")
    assert event["data"]["after"] == {"name": f"{house['name']}-2", "tiers": {"balanced": "priced"}}
    acme.admin.patch("/model-providers/own", name=(taken := add_provider()["name"]))
    assert "renamed" in operator.refused("PATCH", f"/tenants/{acme.id}", model_providers=[taken])["detail"]


def test_the_operators_fallback_serves_the_tenants_that_have_both(acme, operator, house, add_provider, model, worker):
    with ScriptedModel() as other:
        spare = add_provider(other)
        assert "cannot use the fallback" in operator.patch(house["path"], fallback=spare["name"])["warnings"][0]
        operator.patch(f"/tenants/{acme.id}", model_providers=[house["name"], spare["name"]])
        assert operator.get(house["path"])["warnings"] == []
        acme.agent()
        model.will_fail(403, "permission_error")
        run = acme.start()
        worker.drain_through_retries()
    [row] = operator.list("/operator/usage", tenant=acme.id, group_by="provider")
    assert (run["status"], row["provider_name"]) == ("completed", spare["name"])


@pytest.mark.parametrize("name", ["unlisted", "arn:aws:other/anthropic.claude-haiku-5-5", "claude-haiku-5-5-20990101"])
def test_a_model_that_the_operator_does_not_offer_is_refused(acme, name):
    acme.agent(model=name)
    assert "does not offer" in acme.integrator.refused("POST", "/runs", agent="support", input="Hi")["detail"]


def test_a_step_takes_four_round_trips_and_a_ceiling_adds_one(acme, operator, model, service, worker, round_trips):
    acme.agent(acme.tool(service.url))

    def cost_of_run(steps):
        for step in range(steps):
            model.will(calls("act", number=step))
        run, lease = acme.start(), worker.take_next()
        count = round_trips(lambda: runner.drive(lease))
        assert run.call_statuses() == ["succeeded"] * steps
        return count

    assert cost_of_run(3) - cost_of_run(1) == 2 * 4
    operator.patch(f"/tenants/{acme.id}", spending_ceiling={"daily_usd": "50", "monthly_usd": "500"})
    assert cost_of_run(3) - cost_of_run(1) == 2 * 5


def test_a_provider_that_is_given_again_does_not_displace_the_tenants_own(acme, operator, house, own_provider, worker):
    acme.agent()
    acme.admin.patch("/model-providers/own", fallback=house["name"])
    operator.patch(f"/tenants/{acme.id}", model_providers=[])
    assert "taken the fallback" in acme.admin.get("/model-providers/own")["warnings"][0]
    operator.patch(f"/tenants/{acme.id}", model_providers=[house["name"]])
    acme.start()
    worker.drain()
    assert [row["provider_name"] for row in acme.admin.list("/usage", group_by="provider")] == ["own"]
