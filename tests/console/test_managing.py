"""Forms made from the API's schemas, and the routes that only the console's pages read."""

import re

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import calls
from retinue.runs.models.driver_state import LoopState
from tests.support.cast import REPEATABLE_WRITE, Caller
from tests.support.fakes import finishes, look_up, refund


def test_a_form_that_is_saved_untouched_changes_nothing(acme, things, owner):
    kinds = {"agents": "agent", "tools": "tool", "policies": "policy", "caps": "cap", "webhooks": "webhook"}
    kinds |= {"members": "member", "rubrics": "rubric", "credentials": "credential"}
    before = acme.founder.get("/audit-events", limit=1)
    for name, thing in kinds.items():
        assert "Saved." in owner.do(f"{name}.update", {"id": things[thing]}).text, name
    assert "Saved." in owner.do("tenant.update").text
    assert acme.founder.get("/audit-events", limit=1) == before


def test_a_form_sends_what_was_changed_or_emptied_and_keeps_what_others_changed(acme, desk, owner):
    agent = acme.admin.patch("/agents/support", limits={"max_steps": 9, "max_cost_usd": "1"}, inbox_group="desk")
    page = owner.open("/do/agents.update", id=agent["id"])
    acme.admin.patch("/agents/support", autonomy="read_only")
    owner.submit(page, limits__max_cost_usd="", inbox_group="", tools=[], instructions="One.\r\nTwo.")
    changed = acme.admin.get("/agents/support")
    assert [changed[name] for name in ("autonomy", "inbox_group", "tools", "instructions")] == [
        "read_only",
        None,
        [],
        "One.\nTwo.",
    ]
    assert (changed["limits"]["max_steps"], changed["limits"].get("max_cost_usd")) == (9, None)
    conflict = owner.submit(page, instructions="From an old page.")
    assert ("has changed since" in conflict.text, "Saved." in owner.submit(conflict).text) == (True, True)


def test_a_refusal_marks_its_field_and_keeps_what_was_typed(acme, service, owner):
    typed = {"name": "t", "description": "Kept.", "http__method": "GET", "input_schema": "{}"}
    typed |= {
        "http__auth__credential": acme.admin.post("/credentials", name="c", value="secret")["id"],
        "http__auth__prefix": "Token ",
    }
    page = owner.do("tools.create", **typed, http__url="nowhere")
    assert [given["name"] for _, given in page.tags if "aria-invalid" in given] == ["f.http.url"]
    assert "cannot be read" in owner.submit(page, input_schema="{", http__url=service.url).text
    for _ in range(2):  # A double click.
        made = owner.submit(page, http__url=service.url)
    assert [(tool["description"], f"/console/tools/{tool['id']}") for tool in acme.admin.list("/tools")] == [
        ("Kept.", made.path)
    ]


def test_a_secret_is_shown_once_and_a_typed_one_never(acme, owner):
    key = re.search(r"rtk_\w+", owner.do("api_keys.create", name="For curl").text)[0]
    assert Caller(acme.url, key).get("/api-keys", name="For curl")["data"][0]["expires_at"] is None
    assert key not in owner.open("/api-keys").text
    refused = owner.do("credentials.create", name="model", value="a-typed-secret")
    assert (refused.status, "a-typed-secret" in refused.response.text) == (400, False)


def test_files_are_uploaded_replaced_downloaded_and_restored(acme, owner):
    place = {"id": acme.workspace()["id"]}
    here = place | {"back": f"/console/workspaces/{place['id']}"}
    large = b"<script>" * 300_000
    page = owner.do("files.upload", here, files={"file": ("a b.html", large)})
    [download] = {link for link in page.links if "files.download" in link}
    response = owner.http.get(download)
    assert (response.content, response.headers["Content-Disposition"][:10]) == (large, "attachment")
    assert owner.do("files.upload", here, files={"file": ("a b.html", b"2")}).status == 400
    page = owner.do("files.upload", here, files={"file": ("a b.html", b"2")}, _replace="on")
    page = owner.submit(owner.open(next(link for link in page.links if "files.delete" in link)))
    owner.submit(owner.open(next(link for link in page.links if "files.restore" in link)))
    assert acme.admin.file("shared/a b.html") == b"2"


def test_a_document_and_cases_are_imported_from_files(acme, service, owner):
    document = b"\xef\xbb\xbfopenapi: 3.1.0\r\npaths: {/pets: {get: {}}}"
    files = {"f.openapi.document": ("pets.yaml", document)}
    page = owner.do("tool_sources.create", name="pets", openapi__base_url=service.url, files=files)
    owner.submit(owner.open(next(link for link in page.links if "accept_many" in link)))
    assert [tool["pending"] for tool in acme.admin.list("/tools")] == [None]
    place = {"id": acme.admin.post("/eval-sets", name="set")["id"]}
    assert "Line 2" in owner.do("eval_sets.import_cases", place, files={"file": ("a.csv", b"input,kind\nHi,fun")}).text
    assert "Imported." in owner.do("eval_sets.import_cases", place, files={"file": ("a.csv", b"input\nHi")}).text


def test_talking_resumes_a_stopped_run_and_goes_on_from_an_ended_one(acme, desk, model, worker, plays, owner):
    run = plays(calls("escalate", reason="Stuck."))
    for text in ("Go on.", "And then?"):
        page = owner.submit(owner.open(run.path), "say", input=text)
        worker.drain()
        assert text in model.prompt()
    assert "Forked from step 2" in page.text
    assert "Goes on from" in owner.submit(owner.open(plays(thread="t").path), "say", input="More.").text


def test_a_long_run_is_shown_a_stretch_at_a_time_and_an_erased_one_too(acme, desk, plays, owner):
    acme.admin.patch("/agents/support", limits={"max_steps": 100})
    run = plays(*(calls("add_note", text=f"Note {number}.") for number in range(60)), finishes("All noted."))
    latest = owner.open(run.path)
    earlier = owner.open(run.path + next(link for link in latest.links if link.startswith("?cursor")))
    assert [[f"Note {n}." in page.text for n in (0, 59)] for page in (earlier, latest)] == [
        [True, False],
        [False, True],
    ]
    acme.admin.post(f"{run.path}/erase")
    assert "Its content was erased" in owner.open(run.path).text


def test_activity_counts_real_work_by_day(acme, desk, worker, plays, owner):
    plays(look_up(), calls("not_granted"))
    plays(refund())
    acme.reviewer.rejects(acme.reviewer.inbox()[0], stop_run=True)
    days = acme.auditor.get("/activity", days=2)["days"]
    totals = [
        sum(day[name] for day in days) for name in ("succeeded", "unsuccessful", "approved", "rejected", "denied")
    ]
    assert (totals, len([day for day in days if day["median_wait_seconds"]])) == ([1, 1, 0, 1, 1], 1)
    assert "1 denied, 1 rejected" in owner.open("/overview").text


def test_tool_access_gives_what_the_gate_would(acme, desk):
    acme.admin.post("/policies", name="never", gate="deny", tool="send_email")
    acme.admin.post("/policies", name="some", gate="review", tool="add_note", when="has(args.big)")
    acme.admin.patch("/agents/support", autonomy="supervised")
    holders = {row["tool_name"]: row["holders"][0] for row in acme.auditor.list("/tool-access", builtin="false")}
    assert {name: (one["gate"], one["is_conditional"]) for name, one in holders.items()} == {
        "look_up_order": ("allow", False),
        "issue_refund": ("review", False),
        "send_email": ("deny", False),
        "add_note": ("confirm", True),
    }


def test_a_cap_is_backtested_on_the_calls_that_happened(acme, service, plays, owner):
    tool = acme.tool(service.url, kind=REPEATABLE_WRITE)
    acme.agent(tool)
    plays(
        *(calls("act", who=who, cents=cents) for who, cents in [("a", 6), ("b", 6), ("a", 6), ("a", 3)]), calls("act")
    )
    draft = {"tools": [tool["id"]], "per": "args.who", "amount": "args.cents", "max": 10, "window_seconds": 999}
    for gate, totals in [("deny", [12]), ("review", [15, 12])]:
        found = acme.auditor.post("/caps/backtest", **draft, gate=gate)
        assert ([one["total"] for one in found["changes"]], found["unreadable"]) == (totals, 1)
    draft["window_seconds"] = "999 seconds"
    assert "1 of 5 past actions" in owner.do("caps.create", name="cap", gate="deny", _backtest="yes", **draft).text
    assert acme.admin.list("/caps") == []


def test_a_damaged_form_is_refused(support, owner):
    assert {owner.do("agents.update", {"id": support["id"]}, _initial=text).status for text in ("x", "[1]")} == {400}
    assert owner.do("agents.create", {"model": "9" * 5000}, _backtest="yes").status == 400


def test_a_wish_to_drop_calls_never_resumes_a_stopped_run(acme, plays, owner):
    acme.agent()
    run = plays(calls("escalate", reason="Stuck."))
    page = owner.submit(owner.open(run.path), "say", input="Do not pay.", interrupt="on")
    assert ("to drop its actions, cancel it" in page.text, run["status"]) == (True, "needs_human")


def test_a_run_with_no_known_price_is_not_shown_as_free(acme, plays, owner):
    acme.agent()
    run = plays()
    with tenant_scope(acme.id):
        LoopState.objects.filter(pk=run.id).update(unpriced_steps=1)
    assert "cost unknown" in owner.open("/runs").text


def test_erasing_says_beforehand_what_goes_with_a_run_and_what_stays(acme, plays, owner):
    acme.agent(builtins=["files"])
    acme.workspace("shared", {"agent": "support"})
    first = plays(calls("retinue_files_write", path="shared/report.md", content="Report"), thread="hers")
    later = plays(thread="hers")
    page = owner.open("/do/runs.erase", id=first.id)
    assert (f"/console{later.path}" in page.links, "report.md" in page.text, later["erased_at"]) == (True, True, None)
    assert ("report.md" in owner.submit(page).text, bool(later["erased_at"])) == (True, True)


def test_a_stale_form_is_refused_with_what_changed_and_saving_again_keeps_both_changes(acme, desk, owner):
    tools = {tool["name"]: tool["id"] for tool in acme.admin.list("/tools")}
    acme.admin.patch("/agents/support", tools=["issue_refund", "add_note"])
    page, other_page = (owner.open("/do/agents.update", id="support") for _ in range(2))
    acme.admin.patch("/agents/support", tools=["add_note"])
    assert "Saved." in owner.submit(other_page, autonomy="supervised").text
    refused = owner.submit(page, tools=[tools[name] for name in ("issue_refund", "add_note", "send_email")])
    assert (refused.status, "Someone else has removed issue_refund." in refused.text) == (409, True)
    assert acme.admin.get("/agents/support")["tools"] == [tools["add_note"]]
    assert "Saved." in owner.submit(refused).text
    agent = acme.admin.get("/agents/support")
    assert (agent["tools"], agent["autonomy"]) == ([tools["add_note"], tools["send_email"]], "supervised")


def test_every_kind_of_field_is_guarded_against_a_stale_form(acme, support, owner):
    member = acme.person("admin", "auditor", groups=["a"]).id
    memory = acme.founder.post("/memories", agent="support", text="First.")["id"]
    grant = acme.admin.list("/agents/support/grants")[0]["id"]
    for path, theirs, mine, said in [
        (f"/members/{member}", {"roles": ["auditor"]}, {"roles": ["admin"]}, "removed Admin"),
        (f"/members/{member}", {"groups": ["b"]}, {"groups": "a\nc"}, "added b and removed a"),
        (f"/memories/{memory}", {"text": "Theirs."}, {"text": "Mine."}, "changed this to: Theirs."),
        ("/agents/support", {"limits": {"max_steps": 3}}, {"limits__max_steps": "9"}, "changed this to: 3"),
        (f"/agents/support/grants/{grant}", {"hide": ["$.a"]}, {"hide": "$.b"}, "added $.a"),
    ]:
        *_, things, id = path.split("/")
        page = owner.open(f"/do/{things}.update", id=id, **{"agent": "support"} if things == "grants" else {})
        changed = acme.founder.patch(path, **theirs)
        assert said in owner.submit(page, **mine).text
        assert acme.founder.get(path) == changed


def test_a_form_leaves_alone_the_rest_of_a_section_that_it_changes(acme, support, owner):
    page = owner.open("/do/agents.update", id="support")
    acme.admin.patch("/agents/support", limits={"max_steps": 3})
    owner.submit(page, limits__max_cost_usd="2")
    limits = acme.admin.get("/agents/support")["limits"]
    assert (limits["max_steps"], limits["max_cost_usd"]) == (3, "2")


def test_an_import_says_which_cases_it_will_replace_and_has_replaced(acme, owner):
    place = {"id": acme.admin.post("/eval-sets", name="set")["id"]}
    acme.admin.post("/eval-sets/set/cases", name="Café", input="Old")
    file = ("a.csv", "name,input\nCafé,New\nb,Hi".encode())
    question = owner.do("eval_sets.import_cases", place, files={"file": file})
    assert "would replace 1 case that the set has already: Café" in question.text
    assert [case["input"] for case in acme.admin.list("/eval-sets/set/cases")] == ["Old"]
    assert "1 added, 0 unchanged, 1 replaced: Café." in owner.submit(question).text
    assert [case["input"] for case in acme.admin.list("/eval-sets/set/cases")] == ["Hi", "New"]


def test_the_console_shows_a_rules_warning_and_what_stands_in_the_way_of_a_delete(acme, support, owner):
    tool = acme.admin.get("/tools/issue_refund")["id"]
    page = owner.do("policies.create", name="Large", gate="review", tool=tool, reviewers__group="finanse")
    assert page.text.count("finanse has no reviewers") == 1
    assert 'is used by the policy "Large"' in owner.do("tools.delete", {"id": tool}).text
