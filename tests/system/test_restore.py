"""A backup is put back after its approved call has been paid."""

import shutil
import subprocess

from tests.support import errands
from tests.support.cast import Caller, Company
from tests.support.commands import Command, Serving
from tests.support.data_folders import copy_migrated
from tests.support.installation import installation
from tests.support.waiting import eventually


def test_after_a_dump_is_restored_nothing_is_sent_until_the_operator_releases_it(tmp_path, model, service):
    model.script = errands.next_step
    with installation(copy_migrated(tmp_path)) as site:
        url, worker = site.start_api(), site.start("worker")
        site.wait_for(f"{url}/healthz")
        operator = Caller(url, site.env["RETINUE_OPERATOR_KEY"])
        acme, globex = Company(operator, model), Company(operator, model)
        for company in (acme, globex):
            errands.open_desk(company, service)
        paid = acme.start("paid: pay")
        eventually(lambda: paid["status"] == "waiting_for_approval")
        worker.terminate()
        worker.wait()
        acme.founder.post("/webhooks", url=f"{service.url}/hook", events=["approval.approved"])
        acme.reviewer.approves(*acme.reviewer.inbox())
        unpaid, other = acme.start("unpaid: note"), globex.start("other: note")

        site.as_superuser("pg_dump", "--format=custom", "--file", tmp_path / "backup")
        site.start("worker")
        site.start("sweeper")
        eventually(lambda: len(service.received) == 4)
        site.stop_processes()
        site.as_superuser("pg_restore", "--clean", "--create", tmp_path / "backup", database="postgres")
        service.received.clear()

        site.start("api", "--port", url.rpartition(":")[2])
        site.start("worker")
        site.start("sweeper")
        site.wait_for(f"{url}/readyz")
        eventually(lambda: {run["status"] for run in (paid, unpaid, other)} == {"paused"})
        eventually(lambda: acme.founder.list("/deliveries"))
        assert "restored" in paid.events("run.paused")[0]["data"]["reason"]
        assert acme.founder.post("/tenant/resume")["awaits_release"]
        assert f"{acme.created['slug']}: held. Unfinished runs: 2." in site.run("release")
        assert "Tenants held: 2" in site.log.read_text()

        operator.post(f"/tenants/{globex.id}/release")
        eventually(lambda: other["status"] == "completed")
        assert [request.target for request in service.received] == ["/note"]

        acme.founder.post(f"{paid.path}/cancel")  # The bank's books show that it was paid.
        assert "released" in site.run("release", acme.created["slug"])
        eventually(lambda: unpaid["status"] == "completed" and len(service.received) == 3)
        assert sorted(request.target for request in service.received) == ["/hook", "/note", "/note"]

        assert "Tenants held: 2" in site.run("hold")
        later = globex.start("later: note")
        eventually(lambda: later["status"] == "paused")
        site.run("release", "--all")
        eventually(lambda: later["status"] == "completed")
        assert site.errors() == []


def test_a_copy_of_the_data_folder_is_held_too(tmp_path, model, service):
    model.script, data = errands.next_step, tmp_path / "data"
    with Serving(data) as first:
        acme = Company(first.operator, model)
        errands.open_desk(acme, service)
        run = acme.start("rent: pay")
        assert run.state(wait=60) == ("waiting_for_approval", None)
    subprocess.run(["cp", "-a", data, tmp_path / "backup"], check=True)
    shutil.rmtree(data)
    (tmp_path / "backup").rename(data)

    with Serving(data, first.port) as restored:
        restored.prints("retinue release")
        acme.reviewer.approves(*acme.reviewer.inbox())
        assert (run.state(wait=60), service.received) == (("paused", None), [])
        with Command("release", "--all", "--data", data) as release:
            assert release.exit_status() == 0
        eventually(lambda: run["status"] == "completed")
    assert errands.effects_at(service) == {"rent: pay": 1}
