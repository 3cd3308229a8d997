from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.platform.models import Credential
from retinue.server.key_rotation import reencrypt_all
from tests.support.cast import Company
from tests.support.worker import Worker


def test_a_value_is_encrypted_and_never_read_back(acme):
    created = acme.admin.post("/credentials", name="crm", value="hunter2-hunter2\n")
    acme.admin.patch("/credentials/crm", value="hunter2-again")
    with tenant_scope(acme.id):
        stored = list(Credential.objects.values())
    assert "hunter2" not in str([created, stored, acme.admin.list("/credentials"), acme.auditor.list("/audit-events")])
    error = acme.admin.refused("POST", "/credentials", name="bad", value="hunter2\r\nX-Injected: 1")
    assert (error["attr"], "hunter2" in error["detail"]) == ("value", False)


def test_a_credential_goes_only_to_its_origins(acme, model, service, worker):
    acme.admin.post("/credentials", name="crm", value="the-secret")
    acme.agent(acme.tool(f"{service.url}/a", http={"auth": {"credential": "crm"}}))
    assert acme.admin.get("/credentials/crm")["origins"] == [service.url]

    elsewhere = "https://elsewhere.example"
    assert acme.admin.refused("PATCH", "/tools/act", http={"url": elsewhere})["attr"] == "http.auth.credential"
    assert acme.admin.refused("PATCH", "/model-providers/model", base_url=service.url)["attr"] == "credential"
    for origins in ([elsewhere], []):
        assert acme.admin.refused("PATCH", "/credentials/crm", origins=origins)["attr"] == "value"

    for origins in ([service.url], [elsewhere]):
        acme.admin.patch("/credentials/crm", origins=origins, value="the-new-secret")
        model.will(calls("act"))
        acme.start()
        worker.drain()
    assert [request.headers["Authorization"] for request in service.received] == ["Bearer the-new-secret"]
    assert "may not be sent to" in model.told()


def test_a_ciphertext_is_useless_in_another_row(acme):
    acme.admin.post("/credentials", name="crm", value="the-secret")
    with tenant_scope(acme.id):
        Credential.objects.filter(name="model").update(ciphertext=Credential.objects.get(name="crm").ciphertext)
    assert "cannot be decrypted" in acme.admin.post("/model-providers/model/test")["error"]


def test_the_secret_key_can_be_rotated(acme, settings):
    def provider_works():
        return acme.admin.post("/model-providers/model/test")["ok"]

    old, new = settings.SECRET_KEY, "a-new-secret-key-for-rotation"
    settings.SECRET_KEY = new
    assert not provider_works()
    assert acme.provider["credential"] in reencrypt_all()[1]
    settings.SECRET_KEY_FALLBACKS = [old]
    assert provider_works()
    assert acme.provider["credential"] not in reencrypt_all()[1]
    settings.SECRET_KEY_FALLBACKS = []
    assert provider_works()

    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = old, [new]
    reencrypt_all()


def test_trying_a_provider_says_what_is_wrong(acme, model):
    assert acme.admin.post("/model-providers/model/test")["error"] is None
    acme.admin.patch("/credentials/model", value="a-wrong-key")
    tried = acme.admin.post("/model-providers/model/test")
    assert (tried["ok"], "401 authentication_error" in tried["error"]) == (False, True)
    assert model.take_refusals() == ["invalid API key"]


def test_a_newcomer_is_led_to_a_first_approval(operator, model):
    company = Company(operator)
    you, worker = company.founder, Worker(company.id)
    assert "POST /v1/tenant/sample" in company.created["next_step"]
    assert you.post("/tenant/sample") == you.post("/tenant/sample")
    assert "no model provider" in you.refused("POST", "/runs", agent="sample", input="Greet the team")["detail"]

    you.post("/credentials", name="anthropic", value=model.key)
    you.post("/model-providers", name="anthropic", credential="anthropic", base_url=model.url)
    model.will(calls("send_greeting", to="the team", message="Hello!"))
    run = company.start("Greet the team", agent="sample", by=you)
    worker.drain()
    [approval] = you.inbox()
    assert approval["summary"] == "Send the team this greeting: Hello!"
    you.approves(approval)
    worker.drain()
    assert (run["status"], run.call_statuses()) == ("completed", ["succeeded"])
