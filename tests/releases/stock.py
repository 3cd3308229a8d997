"""A tenant with one of everything, which a release stores and every later release must read back whole."""

import json
from types import SimpleNamespace

from retinue.demo.fake_model import Answer, calls
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE, Caller, Company
from tests.support.exports import export_of
from tests.support.fakes import finishes, uses
from tests.support.things import one_of_everything
from tests.support.waiting import eventually

CAP = {"name": "daily", "tools": ["pay"], "per": "args.to", "amount": "args.cents", "max": 100, "gate": "deny"}
# The test moves these forward, so that the dump never grows old. It also uses the key.
MOVED_TIMES = {"expires_at", "escalates_at", "settled_at", "last_used_at"}
NOTE = "Ann wants invoices by post."


def fill(operator, model, service):
    """Needs a running worker. Gives the facts that the checks below need."""
    company = Company(operator, model)
    admin, company.seal = company.founder, lambda: export_of(company)

    def drain():
        eventually(lambda: not any(run["status"] in ("queued", "running") for run in admin.list("/runs")))

    one_of_everything(company, model, service, SimpleNamespace(drain=drain))
    service.reply = lambda request: json_response({})
    company.agent(company.tool(service.url, "pay", kind=ALLOWED_WRITE), name="payer", builtins=["memory"])
    admin.post("/caps", **CAP, window_seconds=86400)
    steps = [calls("pay", to="Ann", cents=60), calls("pay", to="Bob", cents=60), uses("memory_create", text=NOTE)]
    runs = []
    for step in steps:
        model.will(step)
        runs.append(company.start(agent="payer", context={"customer": "C-1"}))
        drain()
        assert runs[-1].call_statuses() == ["succeeded"]
    admin.post(f"{runs[1].path}/erase")

    release, undo = company.tool(service.url, "release", kind=CONFIRMED_WRITE), {"tool": "release", "arguments": {}}
    book, mail = (company.tool(service.url, name, kind=ALLOWED_WRITE) for name in ("book", "mail"))
    admin.patch("/tools/book", undo=undo)
    company.agent(release, book, mail, name="booker")
    model.will(calls("book"), calls("mail"))
    booking = company.start(agent="booker")
    drain()
    waiting_undo = admin.post(f"{booking.path}/undo")["id"]
    drain()
    return {"key": admin.key, "export": _export(admin), "waiting_undo": waiting_undo}


def check_contents(url, facts, moved_urls):
    """Each thing is still there, with every field that it had."""
    now = _export(Caller(url, facts["key"]))
    # An upgrade gives the built-in tools new versions, and that is all that it may change.
    kept = [
        line
        for line in facts["export"]
        if line["kind"] != "end" and not (line["kind"] == "tool" and line["data"]["builtin"])
    ]
    for line in kept:
        text = json.dumps(line["data"])
        for old, new in moved_urls.items() if line["kind"] != "event" else ():
            text = text.replace(old, new)
        stored = json.loads(text)
        alike = [one["data"] for one in now if one["kind"] == line["kind"]]
        lost = min((list(_lost(stored, one)) for one in alike), key=len, default=["everything"])
        assert lost == [], (line["kind"], stored)


def check_behaviour(url, facts, model):
    """Needs a running worker and sweeper."""
    admin = Caller(url, facts["key"])

    def script(body):
        text = body["messages"][0]["content"][0]["text"]
        is_first = len(body["messages"]) == 1 and text.startswith("{")
        return Answer([calls("pay", **json.loads(text)) if is_first else finishes(str(NOTE in json.dumps(body)))])

    def run(customer="C-1", **payment):
        started = admin.post("/runs", agent="payer", input=json.dumps(payment), context={"customer": customer})
        path = f"/runs/{started['id']}"
        return admin.get(path, wait=60)["output"], admin.list(f"{path}/tool-calls")[0]["status"]

    admin.approves(*admin.list("/approvals", run=facts["waiting_undo"], status="pending"))
    undo = admin.get(f"/runs/{facts['waiting_undo']}", wait=60)
    assert (undo["outcome"], [call["tool_name"] for call in undo["output"]["cannot_undo"]]) == ("partial", ["mail"])

    model.script = script
    assert run(to="Bob", cents=50) == ("True", "denied")  # The total outlives the run that was erased.
    assert run(to="ANN", cents=50) == ("True", "denied")
    assert run("C-2", to="Ann", cents=40) == ("False", "succeeded")


def _export(admin):
    response = admin.send("GET", "/tenant/export")
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.splitlines()]


def _lost(old, new, path=""):
    """The places in `old` that `new` lacks, or has another value for."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old.keys() - MOVED_TIMES:
            yield from _lost(old[name], new.get(name, ...), f"{path}.{name}")
    elif old != new and not path.endswith(".cannot_decide_reason.detail"):  # That is worded afresh, not stored.
        yield f"{path}: {old!r} is now {new!r}"
