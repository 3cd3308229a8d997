"""How each cloud's credential is stored and used, and that the host's own is never used."""

import json
import sys

import pytest

from retinue.demo.loopback import json_response
from tests.support.providers import Bedrock, Foundry, OpenAI, Provider, Vertex


def try_provider(acme):
    return acme.admin.post("/model-providers/cloud/test")["error"]


@pytest.fixture
def hosts_credentials(monkeypatch, tmp_path, service, serve):
    """Everything that the makers' SDKs would take from the host. Whatever they would contact is `service`."""
    (tmp_path / "aws").write_text("[default]\naws_access_key_id = HOSTS\naws_secret_access_key = HOSTS\n")
    (tmp_path / "google.json").write_text(json.dumps(serve(Vertex).key_file | {"token_uri": service.url}))
    names = "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK AWS_REGION AWS_PROFILE "
    names += "ANTHROPIC_API_KEY ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_VERTEX_PROJECT_ID CLOUD_ML_REGION OPENAI_API_KEY "
    names += "GOOGLE_CLOUD_QUOTA_PROJECT AZURE_CLIENT_ID AZURE_CLIENT_SECRET MSAL_FORCE_REGION"
    for name in names.split():
        monkeypatch.setenv(name, "HOSTS")
    for name in ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_ENDPOINT_URL", "AZURE_AUTHORITY_HOST", "HTTPS_PROXY"):
        monkeypatch.setenv(name, service.url)
    monkeypatch.setenv("GCE_METADATA_HOST", service.url.removeprefix("http://"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws"))
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "google.json"))


@pytest.mark.parametrize("kind", [Provider, Bedrock, Vertex, Foundry, OpenAI])
def test_a_tenant_never_gets_the_hosts_credentials(acme, serve, service, hosts_credentials, behind_tls, kind):
    (cloud := serve(kind)).register(acme)
    if kind is Foundry:
        cloud.entra_url = behind_tls(cloud)
        acme.admin.patch("/credentials/cloud", value=cloud.principal())
    assert try_provider(acme) is None
    acme.admin.patch("/credentials/cloud", value="a-wrong-key")
    assert "Check the provider's `credential`" in try_provider(acme)
    assert acme.admin.refused("PATCH", "/model-providers/cloud", credential=None)["attr"] == "credential"
    assert cloud.take_refusals()
    assert ("HOSTS" in str([(dict(one.headers), one.body) for one in cloud.received]), service.received) == (False, [])


@pytest.mark.parametrize("form", ["api key", "session", "create-access-key", "export-credentials"])
def test_bedrock_takes_each_form_of_aws_credential(acme, serve, form):
    (cloud := serve(Bedrock)).register(acme)
    cloud.session_token = "a-session-token/with+signs==" if form in ("session", "export-credentials") else None
    key = {"AccessKeyId": cloud.key_id, "SecretAccessKey": cloud.secret}
    values = {
        "api key": cloud.key,
        "session": cloud.credential,
        "create-access-key": json.dumps({"AccessKey": key}, indent=4),
        "export-credentials": json.dumps({"Version": 1, **key, "SessionToken": cloud.session_token}, indent=2),
    }
    acme.admin.patch("/credentials/cloud", value=values[form])
    assert try_provider(acme) is None
    cloud.will_answer(403, f"The canonical request should have been {cloud.received[-1].headers}")
    error = try_provider(acme)
    assert ("canonical request" in error, (cloud.session_token or cloud.key) in error) == (True, False)


def test_bedrock_signs_an_arn_and_takes_betas_in_the_body(acme, serve):
    arn = "arn:aws:bedrock:eu-central-1:123456789012:application-inference-profile/a1"
    (cloud := serve(Bedrock)).register(acme, tiers={"balanced": arn}, headers={"Anthropic-Beta": "one, two"})
    assert (try_provider(acme), cloud.requests[0]["model"]) == (None, arn)
    assert cloud.received[0].json()["anthropic_beta"] == ["one", "two"]


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_google_key_file_is_taken_as_it_was_saved_and_its_token_is_reused(acme, serve, save):
    (cloud := serve(Vertex)).register(acme)
    acme.admin.patch("/credentials/cloud", value=save(cloud.credential))
    assert (try_provider(acme), try_provider(acme), len(cloud.issued)) == (None, None, 1)


def test_a_revoked_token_is_replaced(acme, connect, worker):
    cloud = connect(Vertex)
    assert try_provider(acme) is None
    cloud.issued.clear()
    run = acme.start()
    worker.drain_through_retries()
    assert (run["status"], len(cloud.issued), len(cloud.take_refusals())) == ("completed", 1, 1)


def test_a_token_request_passes_the_address_guard_and_its_failure_is_explained(acme, connect, service, worker):
    cloud = connect(Vertex)

    def error_with(**changes):
        acme.admin.patch("/credentials/cloud", value=json.dumps(cloud.key_file | changes))
        return try_provider(acme)

    assert "127.0.0.2 is a private or local address" in error_with(token_uri="http://127.0.0.2/token")
    assert f"{cloud.url}/token answered 400 invalid_grant: Account not found" in error_with(
        client_email="x@example.com"
    )
    assert "gave no usable token" in error_with(token_uri=service.url)
    service.reply = lambda request: json_response({"access_token": "token", "expires_in": 10**15})
    assert "gave no usable token" in try_provider(acme)
    service.reply = lambda request: json_response({}, 503)
    run = acme.start()
    worker.drain()
    assert (run["status"], len(service.received)) == ("queued", 3)


def test_foundry_gets_a_token_for_a_service_principal(acme, serve, behind_tls):
    (cloud := serve(Foundry)).register(acme)
    cloud.entra_url = behind_tls(cloud)
    acme.admin.patch("/credentials/cloud", value=cloud.principal())
    assert (try_provider(acme), len(cloud.issued), cloud.received[-1].headers["x-api-key"]) == (None, 1, None)
    acme.admin.patch("/credentials/cloud", value=cloud.principal(clientSecret="an-expired-secret"))
    assert "invalid_client: AADSTS7000215: [redacted] is invalid" in try_provider(acme)
    acme.admin.patch("/credentials/cloud", value=cloud.principal(activeDirectoryEndpointUrl="https://127.0.0.2"))
    assert "127.0.0.2 is a private or local address" in try_provider(acme)


@pytest.mark.parametrize(
    ("kind", "value", "named"),
    [
        (Bedrock, Bedrock.key_id, "not a whole AWS access key"),
        (Bedrock, '{"AccessKeyId": 7}', "not a whole AWS access key"),
        (Vertex, '{"type": "external_account", "credential_source": {"file": "/etc/hostname"}}', "service account"),
        (Vertex, '{"type": "service_account", "client_email": "a", "private_key": "b", "token_uri": "c"}', "JSON file"),
        (Provider, '{"type": "service_account", "private_key": "b"}', "`kind`"),
        (OpenAI, f"{Bedrock.key_id}:{Bedrock.secret}", "`kind`"),
        (Foundry, '{"appId": "app-1"}', "service principal"),
    ],
)
def test_a_credential_of_the_wrong_form_is_refused_when_saved_and_when_used(acme, serve, kind, value, named):
    (cloud := serve(kind)).register(acme)
    acme.admin.patch("/credentials/cloud", value=value)
    assert (named in try_provider(acme), cloud.received) == (True, [])
    assert named in acme.admin.refused("PATCH", "/model-providers/cloud", credential="cloud")["detail"]


@pytest.mark.parametrize(("kind", "module"), [(Bedrock, "botocore.auth"), (Vertex, "google.oauth2.service_account")])
def test_a_missing_extra_is_named(acme, serve, monkeypatch, kind, module):
    serve(kind).register(acme)
    monkeypatch.setitem(sys.modules, module, None)
    command = f"pip install '.[{kind.kind}]'"
    assert command in try_provider(acme)
    assert command in acme.admin.refused("PATCH", "/model-providers/cloud", credential="cloud")["detail"]
