"""`.venv/bin/python -m tests.releases.dump COMMIT` keeps a database that COMMIT wrote, for test_upgrade.py.

The first line of a dump is a comment that says, in JSON, what is in it. Its keys open nothing else.
"""

import json
import lzma
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from retinue.server.startup import set_up_django
from tests.support.fakes import ScriptedModel, Service
from tests.support.installation import installation
from tests.support.waiting import eventually

HERE = Path(__file__).parent


def install(commit, tree):
    """That commit's `retinue`, with the dependencies that it pinned."""
    archive = subprocess.run(["git", "archive", commit], cwd=HERE.parents[1], stdout=subprocess.PIPE, check=True)
    tree.mkdir()
    subprocess.run(["tar", "-x", "-C", tree], input=archive.stdout, check=True)
    subprocess.run([sys.executable, tree / "dev", "--version"], check=True)
    return [tree / ".venv/bin/retinue"]


def leave_runs_waiting(site, model, service, other):
    # These import models, so Django has to be set up first.
    from tests.releases import stock
    from tests.support import errands
    from tests.support.cast import Caller, Company
    from tests.support.exports import export_of

    site.migrate()
    url, worker = site.start_api(), site.start("worker")
    site.wait_for(f"{url}/healthz")
    operator = Caller(url, site.env["RETINUE_OPERATOR_KEY"])
    stocked = stock.fill(operator, model, other)
    model.script = errands.next_step
    acme = Company(operator, model)
    errands.open_desk(acme, service)

    def start(input, status):
        run = acme.start(input)
        eventually(lambda: run["status"] == status)
        return run

    start("finished: note", "completed")
    start("unapproved: note pay", "waiting_for_approval")
    start("unanswered: note ask pay", "waiting_for_input")
    approved = start("approved: note pay", "waiting_for_approval")
    head = export_of(acme)[-2]["hash"]  # This seals the log so far. With no sweeper, the rest stays unsealed.

    release, cut_off = service.hold(), acme.start("cut-off: note pay")
    eventually(lambda: errands.effects_at(service)["cut-off: note"])
    worker.kill()
    worker.wait()
    release.set()
    assert cut_off.call_statuses() == ["executing"]
    acme.reviewer.approves(*(one for one in acme.reviewer.inbox() if one["run"] == approved.id))
    start("queued: note pay", "queued")
    return {
        "written_at": datetime.now(UTC).isoformat(),
        "secret_key": site.env["RETINUE_SECRET_KEY"],
        "keys": {"founder": acme.founder.key, "reviewer": acme.reviewer.key, "model": model.key},
        "urls": {"model": model.url, "service": service.url, "other": other.url},
        "stock": stocked,
        "runs": {run["input"]: run["status"] for run in acme.founder.list("/runs")},
        "effects": errands.effects_at(service),
        "audit": {"head": head, "public_key": acme.founder.list("/audit-keys")[0]["public_key"]},
    }


def main(commit):
    set_up_django()
    with tempfile.TemporaryDirectory() as scratch, ScriptedModel() as model, Service() as service, Service() as other:
        with installation(Path(scratch, "data"), install(commit, Path(scratch, "tree"))) as site:
            facts = leave_runs_waiting(site, model, service, other)
            folder = Path(site.env["RETINUE_FILE_STORAGE"])
            facts["files"] = {
                str(path.relative_to(folder)): path.read_bytes().hex() for path in folder.rglob("*") if path.is_file()
            }
            dump = f"-- {json.dumps(facts)}\n{site.as_superuser('pg_dump')}"
        assert scratch not in dump
    (HERE / f"{commit.replace('/', '-')}.sql.xz").write_bytes(lzma.compress(dump.encode()))


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
