"""`retinue serve`, with real API, worker, sweeper, PostgreSQL and Valkey processes."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest

from retinue.demo.fake_model import calls
from retinue.server.local.folder import DataFolder
from retinue.server.ports import find_free_port
from retinue.server.settings import DEFAULT_LEASE_SECONDS
from tests.support import clients
from tests.support.cast import ALLOWED_WRITE, Company
from tests.support.commands import Command, Serving, is_alive, refusal_of
from tests.support.fakes import finishes, look_up, refund
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def serving(tmp_path_factory):
    with Serving(tmp_path_factory.mktemp("serve") / "my data") as serving:
        yield serving


def readiness(serving):
    try:
        return clients.get(f"{serving.url}/readyz", timeout=30).status_code
    except httpx2.TransportError:
        return None


@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGKILL"])
def test_a_waiting_refund_survives_a_restart_of_everything(tmp_path, model, shop, service, ending):
    hosts_own = {"ANTHROPIC_API_KEY": "the-hosts-key", "ANTHROPIC_BASE_URL": service.url}
    model.will(look_up())
    model.will(refund())
    model.will(finishes("Refunded."))
    with Serving(tmp_path, **hosts_own) as first:
        acme = Company(first.operator, model)
        acme.open_shop(shop)
        run = acme.start()
        assert run.state(wait=60) == ("waiting_for_approval", None)
        processes = first.descendants()
        if ending == "Ctrl-C":
            assert first.press_ctrl_c() == 0
            assert first.output.endswith("\n\nStopped.\n")
            assert not any(map(is_alive, processes))
        else:
            first.process.kill()
            eventually(lambda: not any(map(is_alive, processes)))

    with Serving(tmp_path, first.port, **hosts_own):  # Valkey saves nothing, so it is empty now.
        assert shop.refunds == []
        acme.reviewer.approves(*acme.reviewer.inbox())
        assert (run.state(wait=60), run["output"]) == (("completed", None), "Refunded.")
    assert (shop.refunds, len(model.requests), service.received) == ([("A-17", 4000)], 3, [])


def test_the_command_that_it_prints_makes_a_tenant(serving):
    [command] = re.findall(r"(?s)curl .*'", serving.output)
    reply = subprocess.run(f"{command} --noproxy '*'", shell=True, capture_output=True, check=True).stdout
    assert "POST /v1/credentials" in json.loads(reply)["next_step"]


def test_a_busy_port_or_folder_gets_one_line(serving, tmp_path):
    assert "--port" in refusal_of("serve", "--data", tmp_path, "--port", serving.port)
    assert "--data" in refusal_of("serve", "--data", serving.data, "--port", find_free_port())
    assert readiness(serving) == 200


@pytest.mark.parametrize("name", ["api", "worker", "sweeper", "valkey-server", "postgres"])
def test_a_child_that_dies_is_started_again(serving, model, shop, name):
    acme = Company(serving.operator, model)
    acme.open_shop(shop)
    model.will(refund())
    run = acme.start()
    assert run.state(wait=60) == ("waiting_for_approval", None)

    victim = serving.child(name)
    victim.kill()
    eventually(lambda: serving.child(name) not in (None, victim) and readiness(serving) == 200)

    acme.reviewer.approves(*acme.reviewer.inbox())
    assert (run.state(wait=60), shop.refunds) == (("completed", None), [("A-17", 4000)])


def test_runs_and_decisions_are_accepted_while_the_broker_hangs(serving, model, shop):
    acme = Company(serving.operator, model)
    acme.open_shop(shop)
    model.will(refund())
    waiting = acme.start()
    assert waiting.state(wait=60) == ("waiting_for_approval", None)
    broker = serving.child("valkey-server")
    broker.suspend()
    try:
        acme.reviewer.approves(*acme.reviewer.inbox())
        new = acme.start()
        assert (new["status"], shop.refunds) == ("queued", [])
    finally:
        broker.kill()
    assert (waiting.state(wait=60), new.state(wait=60)) == (("completed", None),) * 2
    assert shop.refunds == [("A-17", 4000)]


@pytest.mark.parametrize("victim", ["worker", "postgres"])
def test_a_write_outlasts_a_stopping_worker_or_a_database_restart(serving, model, service, victim):
    acme = Company(serving.operator, model)
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE, timeout_seconds=120))
    model.will(calls("act"))
    release, run = service.hold(), acme.start()
    eventually(lambda: service.received)
    process = serving.child(victim)
    process.send_signal(signal.SIGTERM if victim == "worker" else signal.SIGQUIT)
    time.sleep(DEFAULT_LEASE_SECONDS + 2)
    release.set()
    eventually(lambda: serving.child(victim) not in (None, process) and readiness(serving) == 200)
    assert (run.state(wait=60), len(service.received)) == (("completed", None), 1)
    assert run.events("run.recovered") == []


def test_manage_py_reaches_the_running_database(serving):
    manage = [sys.executable, Path(__file__).parents[2] / "manage.py", "--data", serving.data]
    listed = subprocess.run([*manage, "showmigrations", "runs"], capture_output=True, text=True, check=True)
    assert "[X] 0001_initial" in listed.stdout


def test_a_command_finds_the_embedded_valkey_beside_a_database_of_ones_own(serving):
    database = DataFolder(serving.data).read_urls()["DATABASE_URL"]
    with Command("rotate-keys", "--data", serving.data, DATABASE_URL=database) as rotation:
        assert rotation.exit_status() == 0


def test_the_secret_key_is_rotated_with_one_command(tmp_path, model):
    with Serving(tmp_path) as first:
        acme = Company(first.operator, model)
    keys = {"RETINUE_SECRET_KEY": "a-new-key-that-is-long-enough"}
    old = (tmp_path / "secret.key").read_text()
    with Command("rotate-keys", "--data", tmp_path, **keys, RETINUE_OLD_SECRET_KEYS=old) as rotation:
        assert rotation.exit_status() == 0
    with Serving(tmp_path, first.port, **keys):
        assert acme.founder.post("/model-providers/model/test")["ok"]


@pytest.mark.parametrize(
    ("setting", "way_out"),
    [
        ({"RETINUE_SECRET_KEY": ""}, "Set RETINUE_SECRET_KEY"),
        ({"RETINUE_OPERATOR_KEY": "short"}, "16 characters"),
        ({"DATABASE_URL": "sqlite:///retinue.db"}, "PostgreSQL"),
        ({"RETINUE_ALLOWED_NETWORKS": "everything"}, "CIDRs"),
        ({"RETINUE_LEASE_SECONDS": "soon"}, "RETINUE_LEASE_SECONDS"),
        ({"RETINUE_WORKER_THREADS": "0"}, "RETINUE_WORKER_THREADS"),
        ({"REDIS_URL": "localhost"}, "REDIS_URL"),
    ],
)
def test_a_bad_setting_gets_one_line(servers, setting, way_out):
    assert way_out in refusal_of("worker", **servers | setting)
