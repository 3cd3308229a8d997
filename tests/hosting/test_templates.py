"""Templates, the tenants that are made from them, and a tenant's say in following one."""

from pathlib import Path

import pytest

from retinue.core import yamltext
from retinue.demo.fake_model import calls
from tests.hosting.conftest import Customer, make_tool
from tests.support.worker import Worker


def test_one_request_makes_a_tenant_that_can_run(vendor, operator, model, service):
    operator.post("/operator/model-providers", name=vendor.name, secret=model.key, base_url=model.url)
    vendor.agent["provider"] = vendor.name
    verify = {"kind": "token", "credential": "hook"}
    vendor.manifest["triggers"] = [{"name": "tickets", "agent": "support", "verify": verify, "input": "event.text"}]
    vendor.manifest["triggers"][0]["user"] = "event.sender"
    template = vendor.publish()
    assert (sorted(template["variables"]), template["credentials"]) == (["company", "shop_url"], ["hook", "shop"])
    customer = vendor.sign_up(
        model_providers=[vendor.name],
        variables={"shop_url": service.url, "company": "Tea: & {more}"},
        credentials={"shop": "the-shop-key", "hook": "the-hook-key"},
    )
    assert [customer.created[f"template{key}"] for key in ("", "_version", "_status")] == [vendor.name, 2, "following"]
    assert "the-shop-key" not in str(customer.created)
    assert customer.founder.get("/tenant/template") == {
        "status": "following",
        "name": vendor.name,
        "version": 2,
        "problem": None,
    }

    model.will(calls("refund", order="A-17", cents=100))
    path = customer.founder.get("/triggers/tickets")["url"].partition("/v1")[2]
    event = customer.founder.send(
        "POST", path, {"text": "Hi", "sender": 7}, headers={"Authorization": "the-hook-key"}
    ).json()
    assert customer.founder.get(f"/runs/{event['run']}")["user"] == "7"
    Worker(customer.id).drain()
    [request] = service.received
    assert (request.target, request.headers["Authorization"]) == ("/refund", "Bearer the-shop-key")
    assert "Help the customers of Tea: & {more}." in str(model.requests[0])


@pytest.mark.parametrize(
    ("fields", "attr", "said"),
    [
        ({"template": "nothing"}, "template", "no template"),
        ({"template": None}, "template", "are for a template"),
        ({"variables": {}}, "variables", "shop_url"),
        ({"variables": {"shop_uri": "x"}}, "variables", "company, shop_url"),
        ({"variables": {"shop_url": "nonsense"}}, "template", "tools[look_up].http.url"),
        ({"credentials": {}}, "credentials", "lack shop"),
    ],
)
def test_a_tenant_is_made_whole_or_not_at_all(vendor, operator, fields, attr, said):
    error = operator.refused("POST", "/tenants", **(body := vendor.describe_customer(**fields)))
    assert (error["attr"], said in error["detail"]) == (attr, True), error
    assert operator.list("/tenants", slug=body["slug"]) == []


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        ("agents: [", "not acceptable YAML"),
        ("agnets: []", "no section 'agnets'"),
        ("agents: [{name: a, instructions: Hi, tools: [lost]}]", "agents[a].tools: There is no tool 'lost'"),
        ("variables: {a: b}", "Nothing uses `a`"),
        ("variables: [a]", "name with its default"),
        ("agents: [{name: a, instructions: Hi, autonomy: '${{ how }}'}]", '"${{ how }}" is not a valid choice'),
    ],
)
def test_a_bad_manifest_is_refused_when_it_is_saved(operator, manifest, said):
    error = operator.refused("POST", "/templates", name="bad", manifest=manifest)
    assert (error["attr"], said in error["detail"]) == ("manifest", True), error


def test_the_examples_manifest_works_as_a_template(vendor, operator):
    operator.patch(vendor.path, manifest=Path("examples/after_sales/retinue.yaml").read_text())
    customer = vendor.sign_up(variables={}, credentials={"helpdesk": "key"})
    assert customer.export()["agents"]["after_sales"]["required_eval_set"] == "after_sales"
    operator.patch(vendor.path, manifest="agents: []")
    assert vendor.roll_out()["counts"] == {"upgraded": 1}
    assert customer.export() == {}


def test_versions_renaming_and_deleting(vendor, operator):
    customer, first = vendor.sign_up(), operator.get(vendor.path)["manifest"]
    assert vendor.publish()["version"] == 1
    vendor.agent["limits"] = {}
    template = vendor.publish()
    assert [template[key] for key in ("version", "default_version", "followers")] == [2, 1, 1]
    assert [one["manifest"] for one in operator.list(f"{vendor.path}/versions")] == [template["manifest"], first]
    assert operator.refused("POST", "/templates", name=vendor.name, manifest=first)["code"] == "unique"
    operator.patch(vendor.path, name=f"{vendor.name}-2")
    assert customer.founder.get("/tenant/template")["name"] == f"{vendor.name}-2"
    assert operator.refused("DELETE", f"/templates/{template['id']}")["code"] == "in_use"
    operator.delete(f"/tenants/{customer.slug}/template")
    operator.delete(f"/templates/{template['id']}")
    assert customer.founder.get("/tenant/template") == {
        "status": "none",
        "name": None,
        "version": None,
        "problem": None,
    }
    assert "support" in customer.export()["agents"]
    assert len(customer.events("template.detached")) == 1


def test_a_tenant_that_has_stopped_is_left_alone_until_its_admin_follows_again(vendor, operator):
    customer = vendor.sign_up()
    vendor.agent["limits"] = {"max_steps": 7}
    vendor.publish()
    rollout = operator.post(f"{vendor.path}/rollouts", percent=100)
    assert customer.founder.post("/tenant/template/stop")["status"] == "stopped"
    assert vendor.sweep(rollout)["counts"] == {"skipped": 1}
    assert operator.refused("POST", f"{vendor.path}/rollouts", tenants=[customer.slug])["attr"] == "tenants"
    path = f"/tenants/{customer.id}/template"
    assert operator.refused("POST", path, variables={"company": "Ours"})["code"] == "stopped_following"
    assert customer.events("template.stopped")[0]["actor"] == customer.founder.id

    assert "max_steps: 7" in customer.founder.post("/tenant/template/follow", dry_run=True)["changes"][0]["diff"]
    assert customer.founder.get("/tenant/template") == {
        "status": "stopped",
        "name": vendor.name,
        "version": 1,
        "problem": None,
    }
    assert customer.founder.post("/tenant/template/follow")["version"] == 2


def test_an_existing_tenant_follows_a_template_only_when_its_admin_accepts(vendor, operator, acme, service):
    customer, path = Customer(operator, acme.created), f"/tenants/{acme.id}/template"
    acme.founder.post("/credentials", name="shop", value="key", origins=[service.url])
    acme.founder.post("/agents", name="support", instructions="Help the customers of our shop.", autonomy="supervised")
    before, offer = customer.export(), {"template": vendor.name, "variables": {"shop_url": service.url}}
    assert acme.founder.refused("POST", "/tenant/template/follow")["code"] == "no_template"
    assert operator.refused("POST", path, **offer, credentials={"other": "key"})["attr"] == "credentials"
    assert operator.post(path, **offer)["template_status"] == "offered"
    assert (vendor.roll_out()["counts"], customer.export()) == ({}, before)

    acme.founder.post("/tenant/template/follow")
    vendor.agent["instructions"] = "Serve ${{ company }}."
    assert vendor.release()["counts"] == {"upgraded": 1}
    agent = customer.export()["agents"]["support"]
    assert [agent[key] for key in ("instructions", "autonomy")] == ["Serve our shop.", "supervised"]
    assert operator.refused("POST", path, credentials={"shop": "ours"})["code"] == "unique"


def test_the_operator_supplies_what_a_new_version_needs(vendor, operator):
    customer = vendor.sign_up()
    path, http = f"/tenants/{customer.slug}/template", {"url": "https://${{ crm }}.example", "method": "POST"}
    vendor.manifest["tools"].append(make_tool("note", http=http | {"auth": {"credential": "crm"}}))
    rollout = vendor.release()
    assert rollout["failures"][0]["code"] == "missing_variable"
    operator.post(path, variables={"crm": "tea", "company": "Tea"})
    assert customer.export()["agents"]["support"]["instructions"] == "Help the customers of Tea."
    assert vendor.retry(rollout)["failures"][0]["code"] == "missing_credential"
    operator.post(path, credentials={"crm": "key", "shop": "a-new-key"})
    assert vendor.retry(rollout)["counts"] == {"upgraded": 1}
    assert customer.founder.get("/credentials/crm")["origins"] == ["https://tea.example"]
    assert len(customer.events("credential.replaced")) == 1
    operator.post(path, variables={"crm": "coffee"})
    assert customer.founder.get("/credentials/crm")["origins"] == ["https://tea.example", "https://coffee.example"]
    customer.founder.patch("/credentials/crm", value="the-tenants-own")
    error = operator.refused("POST", path, variables={"crm": "cocoa"})
    assert error["detail"].startswith("tools[note].http.auth.credential: ")


def test_a_variable_cannot_stand_for_a_number(vendor, operator):
    cap = {"name": "c", "tools": ["refund"], "per": "'a'", "amount": "1", "window_seconds": 9, "gate": "deny"}
    manifest = yamltext.dumps(vendor.manifest | {"caps": [cap | {"max": "${{ most }}"}]})
    assert (
        "`most` is used where a number belongs" in operator.refused("PATCH", vendor.path, manifest=manifest)["detail"]
    )


def test_a_template_can_have_an_oauth_app_which_stays_while_users_are_connected(vendor):
    urls = {"authorize_url": "${{ shop_url }}/authorize", "token_url": "${{ shop_url }}/token"}
    app = {"name": "shop", "client_id": "${{ company }}", "credential": "shop", "origins": ["${{ shop_url }}"]}
    vendor.manifest["oauth_apps"] = [app | urls]
    vendor.manifest["tools"][0]["http"]["auth"] = {"oauth_app": "shop"}
    vendor.publish()
    customer = vendor.sign_up()
    customer.founder.post("/connections", app="shop", user="ann", access_token="her-token")
    vendor.manifest["tools"][0] = make_tool("look_up")
    vendor.manifest["oauth_apps"] = []
    assert vendor.release()["counts"] == {"upgraded": 1}
    assert customer.export()["oauth_apps"]["shop"]["client_id"] == "our shop"
