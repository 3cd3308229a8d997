"""Every test talks HTTP to a real ASGI server, on a real PostgreSQL and a real broker.

Tests commit for real and nothing is truncated between them: each makes tenants of its own.
"""

import os
import subprocess
import threading
from ipaddress import ip_address

import environ
import pytest
import uvicorn
from django.conf import settings
from django.db import connection
from hypothesis import settings as hypothesis_settings

from retinue.audit.models import Event
from retinue.audit.vocabulary import EVENT_TYPES
from retinue.core import outbound
from retinue.core.scope import system_scope
from retinue.server.demo.loopback import json_response
from retinue.server.demo.shop import Shop
from retinue.server.demo.standin import calls
from retinue.server.local import embedded
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Supervisor
from retinue.server.local.stack import RETINUE
from retinue.server.ports import free_port
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, Caller, Company
from tests.support.mail import MailServer
from tests.support.standins import ScriptedModel, Service, discovery_of, finishes, hang_up, scores
from tests.support.waiting import eventually
from tests.support.worker import Worker

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "RETINUE_", "DATABASE_URL", "REDIS_URL"))]:
    del os.environ[name]
os.environ["RETINUE_EMBEDDING_MODEL"] = "none"  # Or every server that a test starts would load one.

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """The environment that a process needs to use this session's PostgreSQL and Valkey."""
    folder = DataFolder(tmp_path_factory.mktemp("servers"))
    with folder.held(), Supervisor() as supervisor:
        env = embedded.start_both(folder, supervisor) | {"RETINUE_EMBEDDING_MODEL": "none"}
        subprocess.run([*RETINUE, "migrate"], env=env, check=True)
        yield env | {"SUPERUSER_URL": embedded.superuser_url(folder, env["DATABASE_URL"])}


@pytest.fixture(scope="session")
def django_db_setup(servers, django_db_blocker):
    """In place of pytest-django's test database: ours, under the role that production uses."""
    settings.DATABASES["default"].update(environ.Env.db_url_config(servers["DATABASE_URL"]))
    settings.REDIS_URL = servers["REDIS_URL"]
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = servers["RETINUE_SECRET_KEY"], []
    settings.RETINUE_OPERATOR_KEY = servers["RETINUE_OPERATOR_KEY"]
    settings.RETINUE_ALLOWED_NETWORKS = []
    settings.STORAGES["default"].update(
        BACKEND="retinue.workspace.storage.Folder", OPTIONS={"location": servers["RETINUE_FILE_STORAGE"]}
    )
    settings.RETINUE_EMBEDDING_MODEL = settings.RETINUE_SANDBOX_TOOLCHAIN = None
    with django_db_blocker.unblock():
        yield
        with system_scope():
            recorded = set(Event.objects.exclude(type__startswith="test.").values_list("type", flat=True).distinct())
        connection.close_pool()
    assert recorded - EVENT_TYPES == set(), "Add these to audit/vocabulary.py, or no webhook can ask for them."


@pytest.fixture(scope="session")
def api_url(django_db_setup):
    port = free_port()
    config = uvicorn.Config(
        "retinue.server.asgi:application", port=port, lifespan="off", log_config=None, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    eventually(lambda: server.started)
    yield f"http://127.0.0.1:{port}"
    server.should_exit = True
    thread.join()


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Whatever address a test or a fuzzer registers, no look-up or connection leaves this machine."""
    connect = outbound.connect

    def resolve(host, port):
        try:
            return [str(ip_address("127.0.0.1" if host == "localhost" else host))]
        except ValueError:
            raise OSError("tests resolve no names") from None

    def connect_to_loopback(address, port, timeout):
        assert address == "127.0.0.1"
        return connect(address, port, timeout)

    monkeypatch.setattr(outbound, "resolve", resolve)
    monkeypatch.setattr(outbound, "connect", connect_to_loopback)


@pytest.fixture
def operator(api_url, servers):
    return Caller(api_url, servers["RETINUE_OPERATOR_KEY"])


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model
    assert model.refusals == [], "The model API would have refused a request."


@pytest.fixture
def shop():
    with Shop() as shop:
        yield shop


@pytest.fixture
def service():
    with Service() as service:
        yield service


@pytest.fixture
def acme(operator, model):
    return Company(operator, model)


@pytest.fixture
def globex(operator, model):
    return Company(operator, model)


@pytest.fixture
def support(acme, shop):
    """Acme's agent named support, with a look-up that runs by itself and a refund that waits."""
    return acme.open_shop(shop)


@pytest.fixture
def worker(acme):
    return Worker(acme.id)


@pytest.fixture
def plays(acme, model, worker):
    """Starts a run in which the model makes these calls, one a step or a tuple together, and drives it."""

    def plays(*steps, **fields):
        for step in steps:
            model.will(*(step if isinstance(step, tuple) else [step]))
        run = acme.start(**fields)
        worker.drain()
        return run

    return plays


class Killed(BaseException):
    pass


@pytest.fixture
def die_in(worker, monkeypatch):
    """Runs the worker until it reaches this method."""

    def kill(*_):
        raise Killed

    def die(target, name):
        with monkeypatch.context() as patch:
            patch.setattr(target, name, kill)
            with pytest.raises(Killed):
                worker.drain()

    return die


@pytest.fixture
def frozen_heartbeat(monkeypatch):
    monkeypatch.setattr("retinue.runs.leases.Heartbeat._renew", lambda *frozen: None)


@pytest.fixture
def things(acme, model, service, worker):
    """One of everything, in Acme."""
    tool = acme.tool(service.url, kind=REVIEWED_WRITE)
    agent = acme.agent(tool, acme.tool(service.url, "flaky", kind=ALLOWED_WRITE))
    service.reply = lambda request: json_response(discovery_of(service.url))
    acme.founder.post("/credentials", name="client", value="the-clients-secret")
    sso = acme.founder.post("/identity-providers", name="sso", issuer=service.url, client_id="id", credential="client")
    service.received.clear()
    service.reply = hang_up
    model.will(calls("act"), calls("flaky"))
    run = acme.start(by=acme.founder)
    worker.drain()
    webhook = acme.founder.post("/webhooks", url=service.url, events=["policy.created"])
    policy = acme.founder.post("/policies", name="policy", gate="review", tool="act")
    cap = acme.founder.post(
        "/caps", name="cap", tools=["act"], per="1", amount="1", max=9, window_seconds=9, gate="deny"
    )
    document = "openapi: 3.1.0\npaths: {/pets: {get: {}}}"
    source = acme.founder.post("/tool-sources", name="source", openapi={"document": document, "base_url": service.url})
    workspace = acme.workspace("shared", *({"group": f"role:{role}"} for role in ("integrator", "reviewer", "auditor")))
    acme.founder.put_file("shared/notes.txt", "Notes")
    memories = [acme.founder.post("/memories", agent="support", text="A lesson.") for _ in range(2)]
    schedules = [acme.founder.post("/schedules", name=n, cron="0 0 1 1 *", agent="support", input="Hi") for n in "ab"]
    rubric = acme.rubric()
    acme.agent(name="checked", evaluator={"agent": "support", "rubric": rubric["id"]})
    model.will(finishes())
    model.will(scores(works=9, tidy=9))
    acme.start(agent="checked", by=acme.founder)
    worker.drain()
    eval_set = acme.founder.post("/eval-sets", name="set", agent="support")
    case = acme.founder.post("/eval-sets/set/cases", name="case", input="Hi")
    draft = acme.founder.post("/agents/support/versions", instructions="Help more.")
    rollout = acme.founder.post("/agents/support/rollouts", version=draft["version"], percent=0)
    acme.seal()
    return {
        "identity_provider": sso["id"],
        "rubric": rubric["id"],
        "evaluation": acme.founder.list("/evaluations")[0]["id"],
        "eval_set": eval_set["id"],
        "case": case["id"],
        "eval_run": acme.founder.post("/eval-runs", eval_set="set")["id"],
        "rollout": rollout["id"],
        "workspace": workspace["id"],
        "workspace_grant": acme.founder.list("/workspaces/shared/grants")[0]["id"],
        "file": "notes.txt",
        "memory": memories[0]["id"],
        "other_memory": memories[1]["id"],
        "schedule": schedules[0]["id"],
        "other_schedule": schedules[1]["id"],
        "prompt": acme.founder.post("/prompts", name="prompt", text="Hello, {{name}}.")["id"],
        "source": source["id"],
        "policy": policy["id"],
        "cap": cap["id"],
        "webhook": webhook["id"],
        "delivery": acme.founder.list("/deliveries")[0]["id"],
        "tenant": acme.id,
        "member": acme.founder.post("/members", kind="person", email="new@example.com", roles=[])["id"],
        "key": acme.founder.list("/api-keys", member=acme.service().id)[0]["id"],
        "credential": acme.provider["credential"],
        "provider": acme.provider["id"],
        "tool": tool["id"],
        "agent": agent["id"],
        "grant": acme.founder.list("/agents/support/grants")[0]["id"],
        "run": run.id,
        "call": run.calls()[1]["id"],
        "approval": acme.founder.inbox()[0]["id"],
        "event": run.events()[0]["id"],
    }


def pytest_addoption(parser):
    parser.addoption("--screenshots", metavar="FOLDER", help="Save each page that the browser tests check.")


@pytest.fixture
def mail(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.RETINUE_SENDS_EMAIL = "127.0.0.1", server.port, True
        yield server
