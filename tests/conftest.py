"""Every test talks HTTP to a real ASGI server, on a real PostgreSQL and a real broker.

Tests commit for real and nothing is truncated between them: each makes tenants of its own.
"""

import gc
import json
import os
import ssl
import threading
from contextlib import ExitStack
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

import jsonschema_rs
import pytest
import uvicorn
from django.db import connection
from hypothesis import settings as hypothesis_settings

from docgen import DOCS
from docgen.pages.statuses import STOP_REASONS
from retinue.audit.event_types import EVENT_FIELDS
from retinue.audit.services import query_events
from retinue.core import jsontext, outbound, postgres
from retinue.core.scope import system_scope
from retinue.demo.shop import Shop
from retinue.server.local import embedded
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Supervisor
from retinue.server.ports import find_free_port
from retinue.server.startup import GC_THRESHOLD
from tests.support.cast import Caller, Company
from tests.support.data_folders import copy_migrated
from tests.support.fakes import ScriptedModel, Service
from tests.support.mail import MailServer
from tests.support.proxy import Proxy, tls_for
from tests.support.servers import use_servers
from tests.support.things import one_of_everything
from tests.support.waiting import eventually
from tests.support.worker import Worker

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "RETINUE_", "DATABASE_URL", "REDIS_URL"))]:
    del os.environ[name]
os.environ["RETINUE_EMBEDDING_MODEL"] = "none"  # Or every server that a test starts would load one.

gc.set_threshold(GC_THRESHOLD)  # As in Retinue's own processes.

ONLY_IN_FULL_RUN = {
    "test_chaos.py",
    "test_demo.py",
    "test_examples.py",
    "test_generated.py",
    "test_gitea.py",
    "test_installed.py",
    "test_managed_servers.py",
    "test_manual.py",
    "test_models_benchmark.py",
    "test_outages.py",
    "test_outside_agents.py",
    "test_pgbouncer.py",
    "test_refund_rule.py",
    "test_scenarios.py",
    "test_tutorials.py",
    "test_typescript.py",
    "test_user_accounts.py",
}

# Started in this order, before all others, so that no test process is left working alone at the end.
SLOWEST_FIRST = [
    "test_long_run.py",
    "test_manual.py",
    "test_tutorials.py",
    "test_serve.py",
    "test_browser.py",
    "test_demo.py",
    "test_scenarios.py",
    "shared_server",
    "retinue_operator",
    "test_restore.py",
    "test_upgrade.py",
    "test_fuzzing.py",
    "test_pages.py",
    "test_replays.py",
    "test_evals.py",
    "test_child_runs.py",
]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """The environment that a process needs to use this session's PostgreSQL and Valkey."""
    folder = DataFolder(copy_migrated(tmp_path_factory.mktemp("servers")))
    with folder.held(), Supervisor() as supervisor:
        env = embedded.start_both(folder, supervisor) | {"RETINUE_EMBEDDING_MODEL": "none"}
        yield env | {"SUPERUSER_URL": embedded.make_superuser_url(folder, env["DATABASE_URL"])}


@pytest.fixture(scope="session")
def django_db_setup(servers, django_db_blocker):
    """In place of pytest-django's test database: ours, under the role that production uses."""
    use_servers(servers)
    with django_db_blocker.unblock():
        yield
        with system_scope():
            events = list(query_events().exclude(type__startswith="test.").values_list("type", "data"))
        connection.close_pool()
    undocumented = find_undocumented(events)  # Outside the transaction, which may be idle for only a few seconds.
    assert not undocumented, f"See audit/event_types.py, event_schemas.py and pages/statuses.py: {sorted(undocumented)}"


def find_undocumented(events):
    """Returns the event types, `data` fields and stop reasons that were recorded but do not fit the reference."""
    found, document = set(), json.loads((DOCS / "openapi.json").read_text())
    typed = document["components"]["schemas"]["TypedEvent"]["discriminator"]["mapping"]

    @cache
    def get_validator(kind):
        schema = {"$ref": f"{typed[kind].removesuffix('Event')}Data", "components": document["components"]}
        return jsonschema_rs.Draft202012Validator(schema, validate_formats=True)

    for kind, data in events:
        if kind not in EVENT_FIELDS:
            found.add(kind)
        if kind not in EVENT_FIELDS or data is None:  # An erased event has no data.
            continue
        errors = get_validator(kind).iter_errors(jsontext.clean(data))
        found |= {f"{kind} with {error.instance_path}: {error.message[-60:]}" for error in errors}
        found |= {f"{kind} with {field}" for field in data.keys() - EVENT_FIELDS[kind]}
        if kind.startswith("run.") and (reason := data.get("stop_reason")) and reason not in STOP_REASONS:
            found.add(f"the stop reason {reason}")
    return found


@pytest.fixture(scope="session")
def api_url(django_db_setup):
    port = find_free_port()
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
def behind_tls(tmp_path, monkeypatch):
    """Gives a server an https URL under a name, with a certificate that the guarded client trusts."""
    trusted = ssl.create_default_context()
    monkeypatch.setattr(outbound, "_get_tls_context", lambda: trusted)
    monkeypatch.setattr(outbound, "_get_pool", cache(outbound._get_pool.__wrapped__))

    def behind_tls(server, name="localhost"):
        front = stack.enter_context(Proxy(f"{server.url}/", tls_for(name, tmp_path / name)))
        trusted.load_verify_locations(tmp_path / name)
        return f"https://{name}:{urlsplit(front.url).port}"

    with ExitStack() as stack:
        yield behind_tls


@pytest.fixture(autouse=True)
def quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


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
    monkeypatch.setattr("retinue.engine.leases.Heartbeat._renew", lambda *frozen: None)


@pytest.fixture
def round_trips(monkeypatch, settings):
    """Counts the waits for PostgreSQL during a function, at the driver, so BEGIN and health checks would count too."""
    settings.RETINUE_LEASE_SECONDS = 600  # Or a slow machine would send deferred writes early.
    waits = []

    def counting(method):
        def counted(*arguments, **options):
            if threading.current_thread().name != "heartbeat":
                waits.append(1)
            return method(*arguments, **options)

        return counted

    def count(function):
        waits.clear()
        function()
        return len(waits)

    for name in ("wait", "exchange"):
        monkeypatch.setattr(postgres.Connection, name, counting(getattr(postgres.Connection, name)))
    return count


@pytest.fixture
def things(acme, model, service, worker):
    return one_of_everything(acme, model, service, worker)


def pytest_addoption(parser):
    parser.addoption("--screenshots", metavar="FOLDER", help="Save each page that the browser tests check.")
    parser.addoption("--full", action="store_true", help="Also run the files that the default run leaves out.")
    parser.addoption("--record-events", action="store_true", help="Rewrite tests/contract/event_sequences.json.")


def pytest_ignore_collect(collection_path, config):
    """pytest does not ask about a file that is named on the command line, so such a file always runs."""
    return True if collection_path.name in ONLY_IN_FULL_RUN and not config.getoption("--full") else None


def group_of(item):
    """Tests of one group run in one process, so that the fixtures that they share are made once."""
    return next((name for name in ("shared_server", "retinue_operator") if name in item.fixturenames), item.path.name)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    places = {group: place for place, group in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(group_of(item), len(places)))
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group_of(item)))


def pytest_collection_finish():
    gc.freeze()  # What was imported stays, and need not be looked through again.


@pytest.fixture
def mail(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT, settings.RETINUE_SENDS_EMAIL = "127.0.0.1", server.port, True
        yield server
