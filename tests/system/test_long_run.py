"""Many calls with 50 KB results, in a window of 32,000 tokens, in each mode, across a killed worker.

The default run makes 150 calls in each mode, and `--full` makes 1,000.
"""

import json
import re
import secrets
from pathlib import Path

import psycopg

from retinue.demo.fake_model import Answer, FakeModel, calls, thinks
from retinue.demo.loopback import json_response
from tests.support.cast import Company
from tests.support.commands import Serving
from tests.support.fakes import finishes, uses
from tests.support.waiting import eventually

WINDOW, RESULT_BYTES = 32_000, 50_000

ROWS = """
    SELECT sum(size) FILTER (WHERE id < %(middle)s), sum(size) FILTER (WHERE id >= %(middle)s) FROM (
        SELECT id, run_id, length(row::text) FROM runs_turn row
        UNION ALL SELECT id, run_id, length(row::text) FROM runs_segment row
        UNION ALL SELECT id, run_id, length(row::text) FROM runs_toolcall row
        UNION ALL SELECT id, run_id, length(row::text) FROM runs_spend row
        UNION ALL SELECT id, run_id, length(row::text) FROM workspace_fileversion row
        UNION ALL SELECT id, run_id, length(row::text) + length(data) FROM audit_event row
            JOIN audit_eventcontent ON event_id = id
    ) AS stored (id, run_id, size) WHERE run_id = %(run)s
"""


class Reader(FakeModel):
    """It keeps no state, so it gets on only if each segment tells it where it was."""

    def __init__(self, pages):
        super().__init__(self.read_on)
        self.pages = pages
        self.rules.window_tokens, self.refusals = WINDOW, []

    def refuse(self, refusal):
        self.refusals.append(str(refusal))
        return super().refuse(refusal)

    def read_on(self, body):
        done = max(map(int, re.findall(r"page (\d+) is read", str(body["messages"]))), default=0)
        if "nearly full" in str(body["messages"][-1]):
            said = f"page {done} is read"
            is_compaction = "summary" in body["tools"][-1]["input_schema"]["properties"]
            account = {"summary": said} if is_compaction else {"goal": "Read", "done": [said], "facts": [], "next": []}
            return Answer([uses("hand_off", **account)])
        return Answer([thinks("On."), calls("act", page=done + 1) if done < self.pages else finishes(done)])


def test_a_long_run_finishes_in_each_mode_with_storage_linear_in_its_steps(tmp_path, service, pytestconfig):
    pages = 1000 if pytestconfig.getoption("--full") else 150

    def page(request):
        return json_response(
            {"title": f"page {request.json()['page']} is read", "text": secrets.token_hex(RESULT_BYTES // 2)}
        )

    service.reply = page
    with Reader(pages) as model, Serving(tmp_path) as serving:
        acme = Company(serving.operator, model)
        tool, runs = acme.tool(service.url), {}
        for mode in ("compaction", "reset"):
            terms = {"context_management": {"mode": mode, "window_tokens": WINDOW}, "limits": {"max_steps": 2 * pages}}
            runs[mode] = acme.start("Read every page.", agent=acme.agent(tool, name=mode, **terms)["name"])
        eventually(lambda: len(service.received) > pages // 2, 600)
        serving.child("worker").kill()
        for mode, run in runs.items():
            eventually(lambda run=run: run.state(wait=60)[0] not in ("queued", "running"), 900)
            assert (run.state(), run["output"], len(run.events("run.recovered"))) == (("completed", None), pages, 1)
            made = acme.founder.list(f"{run.path}/tool-calls", limit=200)
            assert [call["arguments"]["page"] for call in made] == list(range(1, pages + 1))
            first = json.loads(acme.founder.file(f"{run['workspace']}/{made[0]['result_files'][0]['path']}"))
            assert (first["title"], len(first["text"])) == ("page 1 is read", RESULT_BYTES)

            with psycopg.connect(json.loads((tmp_path / "urls.json").read_text())["DATABASE_URL"]) as database:
                database.execute("SET retinue.scope = 'system'")
                halves = database.execute(ROWS, {"run": run.id[4:], "middle": made[pages // 2]["id"][5:]}).fetchone()
            print(f"{mode}: {run['usage']['steps']} steps, {len(run.events('segment.started'))} hand-offs, {halves}")
            assert 0.9 < halves[1] / halves[0] < 1.1
        stored = sum(file.stat().st_size for file in Path(tmp_path, "files").rglob("cont_*"))
        assert 1 <= stored / (len(runs) * pages * RESULT_BYTES) < 1.01
    assert model.refusals == []
