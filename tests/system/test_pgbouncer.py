"""Two of each process share a few server connections through a real PgBouncer in transaction mode."""

import os
import shutil
import signal
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import psycopg
import pytest

from retinue.server.local.embedded import NOBODY
from retinue.server.local.processes import Child
from retinue.server.ports import find_free_port
from tests.support import errands
from tests.support.cast import Caller, Company
from tests.support.exports import as_file, export_of, verify
from tests.support.installation import installation
from tests.support.waiting import eventually

SERVER_CONNECTIONS = 4

# Taking the server connections in turn makes sure that a client's next transaction gets another one.
CONFIGURATION = """
[databases]
retinue = host=127.0.0.1 port={database_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = {size}
server_round_robin = 1
"""

# PgBouncer itself sets the settings that are left out, anew for each client.
SESSION_STATE = """
    SELECT 'scope ' || scope FROM current_setting('retinue.scope', true) AS scope WHERE scope <> ''
    UNION ALL SELECT 'setting ' || name FROM pg_settings WHERE source = 'session'
        AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')
    UNION ALL SELECT 'prepared ' || statement FROM pg_prepared_statements
    UNION ALL SELECT 'cursor ' || statement FROM pg_cursors WHERE is_holdable
    UNION ALL SELECT 'listening to ' || channel FROM pg_listening_channels() AS channel
    UNION ALL SELECT 'advisory lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
    UNION ALL SELECT 'temporary ' || relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()
"""


@pytest.fixture
def site(tmp_path):
    """Its DATABASE_URL is PgBouncer's."""
    if not (program := shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")):
        (pytest.fail if os.environ.get("CI_REQUIRES_PGBOUNCER") else pytest.skip)("There is no `pgbouncer`.")
    with installation(tmp_path / "data") as site:
        direct, port, home = urlsplit(site.env["DATABASE_URL"]), find_free_port(), tmp_path / "pgbouncer"
        home.mkdir()
        (home / "users.txt").write_text(f'"{direct.username}" "{direct.password}"\n')
        (home / "ini").write_text(CONFIGURATION.format(database_port=direct.port, port=port, size=SERVER_CONNECTIONS))
        options = {"cwd": home}
        if os.geteuid() == 0:  # It refuses to run as root.
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (home, *home.iterdir()):
                os.chown(path, NOBODY, NOBODY)
        site.supervisor.start(Child("PgBouncer", [program, "ini"], options, tmp_path / "pgbouncer.log", signal.SIGQUIT))
        site.env["DATABASE_URL"] = direct.geturl().replace(f":{direct.port}/", f":{port}/")
        site.migrate()
        yield site


def connections(process, url):
    theirs = psutil.Process(process.pid).net_connections()
    return sum(one.status == psutil.CONN_ESTABLISHED and one.raddr.port == urlsplit(url).port for one in theirs)


def state_left_on_server_connections(url):
    """An open transaction keeps its server connection, so together these see every one."""
    with ExitStack() as stack:
        clients = [stack.enter_context(psycopg.connect(url)) for _ in range(SERVER_CONNECTIONS)]
        return [state for client in clients for (state,) in client.execute(SESSION_STATE)]


def test_two_of_each_process_serve_two_tenants_and_outlive_a_worker(site, model, service):
    urls = [site.start_api(), site.start_api()]
    workers = [site.start("worker"), site.start("worker")]
    sweepers = [site.start("sweeper"), site.start("sweeper")]
    for url in urls:
        site.wait_for(f"{url}/readyz")
    eventually(lambda: all(connections(process, site.env["DATABASE_URL"]) for process in workers + sweepers))

    model.script = errands.next_step
    companies = [Company(Caller(url, site.env["RETINUE_OPERATOR_KEY"]), model) for url in urls]
    inputs, runs, reviewers = [], {}, {}
    for company, other_api in zip(companies, reversed(urls), strict=True):
        errands.open_desk(company, service)
        reviewers[company] = Caller(other_api, company.reviewer.key)
        inputs += (own := [f"{company.id}-{number}: note pay" for number in range(4)])
        runs[company] = [company.start(input) for input in own]
    every_run = [run for own in runs.values() for run in own]
    for run in every_run:
        assert run.state(wait=60) == ("waiting_for_approval", None)
    assert {request.target for request in service.received} == {"/note"}

    release = service.hold()
    for company, other in zip(companies, reversed(companies), strict=True):
        inbox = reviewers[company].inbox()
        assert {approval["run"] for approval in inbox} == {run.id for run in runs[company]}
        for approval in inbox:
            assert reviewers[other].refused("POST", f"/approvals/{approval['id']}/approve")["status"] == 404
            reviewers[company].approves(approval)
    eventually(lambda: sum(request.target == "/pay" for request in service.received) >= len(every_run))
    victim = max(workers, key=lambda worker: connections(worker, service.url))
    victim.kill()
    victim.wait()
    release.set()

    has_uncertain_attempt = 0
    for company in companies:
        for run in runs[company]:
            if run.state(wait=60) == ("needs_human", "outcome_unknown"):
                has_uncertain_attempt += 1
                [call] = [call for call in run.calls() if call["status"] == "outcome_unknown"]
                reviewers[company].post(f"/tool-calls/{call['id']}/resolve", happened=True)
    assert has_uncertain_attempt, "The worker was to die with a payment under way."
    assert {run.state(wait=60) for run in every_run} == {("completed", None)}
    assert errands.effects_at(service) == errands.effects_of(inputs)

    for company, other in zip(companies, reversed(companies), strict=True):
        for url in urls:
            founder = Caller(url, company.founder.key)
            assert {run["id"] for run in founder.list("/runs")} == {run.id for run in runs[company]}
            assert founder.refused("GET", runs[other][0].path)["status"] == 404
        check_record(company, other, runs[company])

    assert site.errors() == []
    assert state_left_on_server_connections(site.env["DATABASE_URL"]) == []


def check_record(company, other, runs):
    # Before the export, which would seal what the sweepers had left.
    eventually(lambda: company.founder.get("/audit-seal")["unsealed_since"] is None)
    events = company.founder.list("/audit-events")
    assert company.founder.get("/audit-seal")["events"] == len(events)
    assert {event["run"] for event in events} - {None} == {run.id for run in runs}
    export = as_file(export_of(company))
    status, output = verify(export)
    assert status == 0, output
    assert other.id.encode() not in export
