"""Today's processes finish the runs that earlier commits left waiting. tests/releases/dump.py adds a commit."""

import json
import lzma
import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.releases import stock
from tests.support import errands
from tests.support.cast import Caller, RunHandle
from tests.support.exports import as_file, export_of, verify
from tests.support.fakes import Service
from tests.support.installation import installation
from tests.support.waiting import eventually

DUMPS = sorted((Path(__file__).parents[1] / "releases").glob("*.sql.xz"))
assert DUMPS, "With no dump, pytest would only skip."

# As if the dump had been written just now, so that nothing has expired and nothing is due years ahead.
MOVE_TIMERS = """
    SET session_replication_role = replica;
    SELECT now() - :'written_at' AS age \\gset
    UPDATE public.approvals_approval SET expires_at = expires_at + :'age', escalates_at = escalates_at + :'age';
    UPDATE public.runs_run SET due_at = due_at + :'age', question_expires_at = question_expires_at + :'age';
    UPDATE public.runs_toolcall SET settled_at = settled_at + :'age';
    UPDATE public.agents_capshare SET spent_at = spent_at + :'age';
"""

# An upgrade happens in place, so this copy must pass for the original. It is marked before the migrations, which must
# then hold no tenant. A release that had no holds has no mark.
PASS_FOR_THE_ORIGINAL = """
    SET search_path = public;
    SELECT count(*) > 0 AS has_holds FROM information_schema.columns WHERE column_name = 'released_in' \\gset
    \\if :has_holds
        UPDATE platform_tenant SET released_in = concat_ws('-', (pg_control_system()).system_identifier,
            left(pg_walfile_name(pg_current_wal_lsn()), 8), to_regclass('platform_tenant')::oid);
    \\endif
"""


def restore(site, dump, **stand_ins):
    header, _, sql = lzma.decompress(dump.read_bytes()).decode().partition("\n")
    facts = json.loads(header.removeprefix("-- "))
    moved = {url: stand_ins[name].url for name, url in facts["urls"].items()}

    def readdress(table):
        return re.sub(r"http://127\.0\.0\.1:\d+", lambda url: moved[url[0]], table[0])

    # The stand-ins listen on other ports now. The record keeps the old ones, since it is sealed.
    sql = re.sub(r"(?ms)^COPY public\.(?!audit_).*?^\\\.$", readdress, sql)
    options = ["-X", "--set=ON_ERROR_STOP=on", f"--set=written_at={facts['written_at']}"]
    site.as_superuser("psql", *options, input=sql + MOVE_TIMERS + PASS_FOR_THE_ORIGINAL)
    site.env["RETINUE_SECRET_KEY"] = facts["secret_key"]
    for name, content in facts.get("files", {}).items():
        path = Path(site.env["RETINUE_FILE_STORAGE"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes.fromhex(content))
    return facts | {"moved_urls": moved}


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.name)
def test_runs_that_an_earlier_commit_left_waiting_are_finished(tmp_path, model, service, dump):
    with installation(tmp_path) as site, Service() as other:
        facts = restore(site, dump, model=model, service=service, other=other)
        model.key, model.script = facts["keys"]["model"], errands.next_step
        site.migrate()
        url = site.start_api()
        site.wait_for(f"{url}/healthz")
        founder, reviewer = Caller(url, facts["keys"]["founder"]), Caller(url, facts["keys"]["reviewer"])
        acme, found = SimpleNamespace(founder=founder), founder.list("/runs")
        assert {run["input"]: run["status"] for run in found} == facts["runs"]
        runs = {run["input"].partition(":")[0]: RunHandle(founder, run["id"]) for run in found}
        assert runs["unapproved"].id in [run["id"] for run in founder.list("/runs", q="UNAPPROVED")]
        assert all(event["summary"] for event in founder.list("/audit-events", explain="true"))
        assert any(row["provider"] for row in founder.list("/usage", group_by="provider"))
        before = export_of(acme)[:-1]
        assert facts["audit"]["head"] in [event["hash"] for event in before]
        if "stock" in facts:
            stock.check_contents(url, facts["stock"], facts["moved_urls"])

        site.start("worker")
        site.start("sweeper")
        eventually(lambda: runs["cut-off"].state() == ("needs_human", "outcome_unknown"))
        reviewer.post(f"/tool-calls/{runs['cut-off'].calls()[0]['id']}/resolve", happened=True)
        founder.post(f"{runs['unanswered'].path}/messages", input="The usual one.")
        for name in ("unapproved", "unanswered", "cut-off", "queued"):
            assert runs[name].state(wait=60) == ("waiting_for_approval", None), name
            assert errands.effects_at(service)[f"{name}: pay"] == 0
        for approval in reviewer.inbox():
            reviewer.approves(approval)

        for name, run in runs.items():
            assert (run.state(wait=60), run["output"]) == (("completed", None), name)
        assert Counter(facts["effects"]) + errands.effects_at(service) == errands.effects_of(facts["runs"])
        after = export_of(acme)
        assert [event["hash"] for event in after[: len(before)]] == [event["hash"] for event in before]
        status, output = verify(as_file(after), "--public-key", facts["audit"]["public_key"])
        assert status == 0, output
        if "stock" in facts:
            stock.check_behaviour(url, facts["stock"], model)
        assert site.errors() == []
