"""PostgreSQL and Redis as hosting services offer them: no superuser, failovers, TLS and clusters."""

import asyncio
import shutil
import signal
import subprocess
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlsplit

import pytest
import redis
from celery import Celery
from django.db import connection
from kombu.exceptions import OperationalError

from retinue.core import pubsub
from retinue.core.broker import get_redis
from retinue.core.scope import current_scope, tenant_scope
from retinue.platform.models import Tenant
from retinue.server import celery
from retinue.server.local import embedded
from retinue.server.local.binaries import install_binaries
from retinue.server.local.processes import Child, Supervisor
from retinue.server.ports import find_free_port
from tests.support import errands
from tests.support.cast import Caller, Company
from tests.support.commands import refusal_of
from tests.support.data_folders import copy_migrated
from tests.support.installation import installation
from tests.support.proxy import Proxy, tls_for
from tests.support.waiting import eventually

WITHHOLD = """
    SELECT format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', oid::regprocedure) FROM pg_proc
    WHERE proname ~ '^pg_(control_|walfile_|current_wal_|last_wal_|last_xact_)' \\gexec
"""


class Database:
    """Stops the installation's PostgreSQL, and starts it or a copy of it at the same address."""

    def __init__(self, site):
        self.site, self.data = site, site.folder.path / "postgres"
        [self.child] = [child for child in site.supervisor.children if child.name == "PostgreSQL"]

    def stop(self, how=signal.SIGINT):
        self.child.process.send_signal(how)
        self.child.process.wait()

    def start(self):
        self.child.start()
        url = embedded.make_superuser_url(self.site.folder, self.site.env["DATABASE_URL"])
        eventually(lambda: embedded._is_postgres_up(url))

    def copy(self):
        self.stop()
        subprocess.run(["cp", "-a", self.data, self.data.with_name("copy")], check=True)
        self.start()

    def put_copy_back(self):
        shutil.rmtree(self.data)
        self.data.with_name("copy").rename(self.data)

    def promote(self):
        (self.data / "standby.signal").touch()
        self.start()
        self.site.as_superuser("psql", "-Xc", "SELECT pg_promote()")


def is_reserved(company):
    def answer():
        response = company.founder.send("GET", "/tenant")
        return response.is_success and response.json()

    return eventually(answer)["awaits_release"]


def open_site(site, model=None):
    url = site.start_api()
    site.wait_for(f"{url}/healthz")
    operator = Caller(url, site.env["RETINUE_OPERATOR_KEY"])
    return operator, Company(operator, model)


def test_it_runs_on_a_postgres_that_has_no_superuser_and_withholds_its_wal_functions(tmp_path, model, service):
    model.script = errands.next_step
    with installation(copy_migrated(tmp_path)) as site:
        afresh = """
            DROP DATABASE retinue; DROP ROLE retinue_app, retinue_owner;
            CREATE ROLE master LOGIN CREATEROLE CREATEDB PASSWORD 'master';
        """
        site.as_superuser("psql", "-X", input=afresh, database="postgres")
        site.as_superuser("psql", "-X", input=WITHHOLD, database="template1")
        master = f"postgresql://master:master@{site.env['DATABASE_URL'].partition('@')[2].partition('/')[0]}/postgres"
        script = [install_binaries() / "psql", "-X", f"--file={embedded.ROLES_SCRIPT}", master]
        passwords = {
            f"RETINUE_{role.upper()}_PASSWORD": site.folder.load_secret(f"retinue_{role}") for role in ("owner", "app")
        }
        assert "Set RETINUE_OWNER_PASSWORD" in subprocess.run(script, env={}, capture_output=True, text=True).stderr
        subprocess.run(script, env=passwords, check=True)
        site.migrate()
        subprocess.run(script, env=passwords, check=True)

        site.start("worker")
        _, acme = open_site(site, model)
        errands.open_desk(acme, service)
        assert acme.start("rent: note").state(wait=60) == ("completed", None)
        assert (errands.effects_at(service), site.errors()) == ({"rent: note": 1}, [])


@pytest.mark.parametrize("withholds", [False, True], ids=["all functions", "no WAL functions"])
def test_tenants_are_held_only_when_commits_may_have_been_lost(tmp_path, withholds):
    with installation(copy_migrated(tmp_path)) as site:
        if withholds:
            site.as_superuser("psql", "-X", input=WITHHOLD)
        (operator, acme), database = open_site(site), Database(site)
        broker = redis.Redis.from_url(site.env["REDIS_URL"])

        database.stop()
        database.promote()
        assert not is_reserved(acme), "A planned switchover"

        for how in ("a lagging replica", "a snapshot of the disk"):
            database.copy()
            assert not is_reserved(acme), "A restart"
            acme.founder.patch("/tenant", name=f"Lost with {how}")
            database.stop(signal.SIGQUIT)
            database.put_copy_back()
            database.promote() if "replica" in how else database.start()
            assert is_reserved(acme), how
            operator.post(f"/tenants/{acme.id}/release")

        database.stop(signal.SIGINT if withholds else signal.SIGQUIT)
        broker.flushall()
        database.start()
        assert not is_reserved(acme), "A restart of both servers"

        database.stop()
        database.promote()
        assert is_reserved(acme), "A failover of which Redis knows nothing"


@pytest.mark.parametrize("mark", ["", "1-00000001-{table}"], ids=["held by the operator", "of another cluster"])
def test_a_tenant_that_is_held_stays_held_through_the_upgrade(acme, mark):
    migration = import_module("retinue.platform.migrations.0009_restores_and_sign_in_counts")
    with tenant_scope(acme.id), connection.cursor() as cursor:
        Tenant.objects.update(released_in=mark.format(table=current_scope().database))
        cursor.execute(migration.SHORTEN_RELEASES)
    assert is_reserved(acme)


@pytest.mark.parametrize(
    ("role", "number", "has_slots"), [("worker", 0, True), ("api", 0, False), ("sweeper", 3, True)]
)
def test_redis_in_cluster_mode_is_refused_at_start_up(tmp_path, servers, role, number, has_slots):
    port, bus = find_free_port(), find_free_port()
    options = f"--bind 127.0.0.1 --port {port} --cluster-enabled yes --cluster-port {bus}".split()
    with Supervisor() as supervisor:
        supervisor.start(Child("Valkey", [install_binaries() / "valkey-server", *options], {"cwd": tmp_path}))
        eventually(lambda: embedded.is_redis_up(f"redis://127.0.0.1:{port}"))
        if has_slots:
            redis.Redis("127.0.0.1", port).execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        arguments = [role, "--port", find_free_port()] if role == "api" else [role]
        assert "cluster mode" in refusal_of(*arguments, **servers | {"REDIS_URL": f"redis://127.0.0.1:{port}/{number}"})


@pytest.mark.parametrize(
    ("name", "trust", "connects"),
    [
        ("localhost", "URL", True),
        ("localhost", "system", True),
        ("localhost", None, False),
        ("other.test", "URL", False),
        ("other.test", "system", False),
    ],
)
def test_no_redis_client_talks_to_a_server_whose_certificate_is_wrong(
    tmp_path, servers, settings, monkeypatch, name, trust, connects
):
    async def subscribe():
        with suppress(TimeoutError):
            async with pubsub.Listeners().listen("topic") as signals, asyncio.timeout(30):
                await signals.get()  # Once it has subscribed, or has failed to.

    def connect_as_celery():
        app = Celery(fixups=[], set_as_current=False)
        app.add_defaults(celery._build_configuration())
        with app.connection_for_write() as broker:
            broker.default_channel.client.ping()

    certificate = tmp_path / "server.pem"
    with Proxy(servers["REDIS_URL"], tls_for(name, certificate)) as proxy:
        url = proxy.url.replace("redis://", "rediss://").replace("127.0.0.1", "localhost")
        settings.REDIS_URL = url + (f"?ssl_ca_certs={certificate}" if trust == "URL" else "")
        if trust == "system":
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        for client in (connect_as_celery, lambda: get_redis.__wrapped__().ping(), lambda: asyncio.run(subscribe())):
            proxy.received = b""
            with suppress(redis.RedisError, OperationalError):
                client()
            assert (urlsplit(url).password.encode() in proxy.received) == connects
        if not trust:
            assert "is not trusted" in refusal_of("worker", **servers | {"REDIS_URL": url})


def test_no_mail_goes_to_a_server_whose_certificate_is_wrong(tmp_path, acme, mail, settings, monkeypatch):
    settings.RETINUE_PUBLIC_URL, settings.EMAIL_HOST, settings.EMAIL_USE_SSL = acme.url, "localhost", True
    for name, delivered in [("other.test", 0), ("localhost", 1)]:
        with Proxy(f"smtp://127.0.0.1:{mail.port}/", tls_for(name, tmp_path / name)) as proxy:
            monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
            settings.EMAIL_PORT = urlsplit(proxy.url).port
            acme.founder.post("/members", kind="person", email=f"{name}@example.com", roles=[], mail_invite=True)
        assert len(mail.messages) == delivered
