"""The operator's console, and what a tenant's console shows of hosting."""

import re
import secrets
import threading

import pytest

from retinue.console.operator_pages import OPERATOR_ACTIONS
from retinue.hosting.advancing import advance_rollouts
from tests.console.test_pages import NASTY, find_jargon
from tests.support.cast import Caller, Company
from tests.support.console import Visitor, signed_in
from tests.support.fakes import finishes
from tests.support.waiting import eventually

MANIFEST = "agents:\n  - name: support\n    instructions: Help the customers of ${{ company }}.\n"


def advance():
    advance_rollouts(threading.Event())


def sign_in(operator, key=None):
    visitor = Visitor(operator.url)
    visitor.page = visitor.submit(visitor.open("/operator/tenants"), "sign-in", key=key or operator.key)
    return visitor


def do(visitor, operation, id=None, /, **typed):
    page = visitor.submit(visitor.open(f"/operator/do/{operation}", **{"id": id} if id else {}), **typed)
    assert page.status == 200, page.text
    return page


@pytest.fixture
def console(operator):
    return sign_in(operator)


def test_only_the_operators_key_opens_it_and_it_opens_no_tenants_page(acme, operator, console, settings):
    assert console.page.path == "/console/operator/tenants"
    refused, admin = sign_in(operator, acme.founder.key), signed_in(acme, "admin")
    assert (refused.page.status, "not the operator's key" in refused.page.text) == (403, True)
    for path in ("", "/tenants", f"/tenants/{acme.id}", "/do/tenants.create", "/download/operator_usage.list"):
        assert {one.open(f"/operator{path}").path for one in (refused, admin)} == {"/console/operator/sign-in"}
    assert {admin.open(path).status for path in ("/tenants", "/templates", "/do/tenants.suspend")} == {404}
    assert console.open("/runs").path == "/console/sign-in"
    assert {console.open(f"/operator{path}").status for path in ("/agents", "/do/runs.create")} == {404}

    settings.RETINUE_OPERATOR_KEY = "a-new-key"
    assert console.open("/operator").path == "/console/operator/sign-in"


def test_a_customer_is_added_upgraded_billed_and_suspended_in_the_console(operator, console, model, worker):
    name = f"desk{secrets.token_hex(4)}"
    do(console, "operator_model_providers.create", name=name, secret=model.key, base_url=model.url)
    do(console, "templates.create", name=name, manifest=MANIFEST)
    typed = {"variables__0__name": "company", "variables__0__value": "Acme", "spending_ceiling__monthly_usd": "50"}
    typed |= {"slug": name, "admin_email": "it@example.com", "template": name, "model_providers": name}
    [invite] = re.findall(r"rti_\w+", do(console, "tenants.create", name=NASTY, **typed).text)
    admin = Caller(operator.url, Caller(operator.url).post("/invites/accept", token=invite)["api_key"])
    tenant = operator.get(f"/tenants/{name}")
    assert "your organisation" not in console.open("/operator/do/tenants.create").text
    do(console, "tenants.update", tenant["id"], max_concurrent_runs="7")
    assert operator.get(f"/tenants/{name}") == tenant | {"max_concurrent_runs": 7}
    model.will(finishes("A secret answer."))
    admin.post("/runs", agent="support", input="A secret question.")
    type(worker)(tenant["id"]).drain()

    do(console, "templates.update", name, manifest=MANIFEST.replace("Help", "Serve"))
    rollout = do(console, "templates.roll_out", name, percent="100")
    eventually(lambda: advance() or "Completed" in console.open(rollout.path).text)
    assert admin.get("/agents/support")["instructions"] == "Serve the customers of Acme."
    assert re.search(
        rf"{name}\s*{name}\s*2\s*\$0\.\d*[1-9]\d*\s*\$50\.00", console.open("/operator/tenants", q=name).text
    )
    [download] = [link for link in console.open("/operator/spending").links if "/download/" in link]
    assert name in console.http.get(download).text
    assert "Suspended" in do(console, "tenants.suspend", tenant["id"], reason=NASTY).text

    waiting, pages = ["/console/operator", f"/console/operator/tenants/{tenant['id']}", rollout.path], {}
    while waiting:
        kind = re.sub(r"_[0-9a-f]{32}|[?&](back|cursor)=.*", "", link := waiting.pop())
        if kind not in pages and link.startswith("/console") and "/download/" not in link:
            pages[kind] = console.open(link)
            waiting += pages[kind].links
    assert len({kind for kind in pages if "/do/" in kind}) >= len(OPERATOR_ACTIONS) - 5
    for page in pages.values():
        assert (page.status, find_jargon(page), "A secret" in page.text) == (200, [], False), page.path
        assert "x-nasty" not in [tag for tag, _ in page.tags]


def test_a_tenant_sees_its_template_and_the_operators_provider(operator, model):
    name, company = f"desk{secrets.token_hex(4)}", Company(operator)
    operator.post("/operator/model-providers", name=name, secret=model.key, base_url=model.url)
    operator.post("/templates", name=name, manifest=MANIFEST)
    operator.patch(f"/tenants/{company.id}", model_providers=[name])
    operator.post(f"/tenants/{company.id}/template", template=name, variables={"company": "Acme"})
    admin = signed_in(company, "admin")
    page = admin.open(f"/model-providers/{company.admin.list('/model-providers')[0]['id']}")
    assert ("Provided by the operator" in page.text, [link for link in page.links if "/do/" in link]) == (True, [])

    assert "The operator offers you" in admin.open("/tenant").text
    warned = admin.do("tenant_template.follow")
    assert ("These agents will be created: support." in warned.text, company.admin.list("/agents")) == (True, [])
    admin.submit(warned)
    assert f"You follow the template {name}, and have version 1." in admin.open("/tenant").text
    admin.do("tenant_template.stop")
    assert company.admin.get("/tenant/template")["status"] == "stopped"
