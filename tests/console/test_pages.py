"""What holds for every page."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

from retinue.console import names, timeline
from retinue.console.actions import ACTIONS, DOWNLOADS
from retinue.console.client import get_operations
from retinue.demo.fake_model import calls, says, thinks
from retinue.demo.loopback import json_response
from tests.support.cast import REVIEWED_WRITE
from tests.support.console import Page, Visitor, signed_in
from tests.support.fakes import finishes, look_up, refund

NASTY = '"><x-nasty onclick=go()>\u202e{{7*7}}'


def crawl(visitor, *starts):
    """One of each kind of page that links lead to."""
    waiting, seen = [f"/console{start}" for start in ("/inbox", "/runs", "/manage", *starts)], {}
    while waiting:
        link = waiting.pop()
        is_by_thing = re.match("/console/(runs|inbox)/", link)
        kind = link if is_by_thing else re.sub(r"_[0-9a-f]{32}|&back=.*|[?]back=.*", "", link)
        if kind not in seen and link.startswith("/console") and "/download/" not in link:
            seen[kind] = page = visitor.open(link)
            waiting += page.links
    return list(seen.values())


def test_no_link_leads_anyone_to_a_refusal_or_to_another_tenant(acme, globex, things):
    for role in ("admin", "integrator", "reviewer", "auditor"):
        pages = crawl(signed_in(acme, role))
        assert [(role, str(page.response.url), page.status) for page in pages if page.status != 200] == []
        assert all("script-src 'self'" in page.response.headers["Content-Security-Policy"] for page in pages)
        if role == "admin":
            addresses = [str(page.response.url) for page in pages if re.search("_[0-9a-f]{32}", page.path)]
    outsider, stranger = signed_in(globex, "admin", "integrator", "reviewer", "auditor"), Visitor(acme.url)
    assert len(addresses) > 15
    assert {outsider.open(address).status for address in addresses} == {404}
    assert {stranger.open(address).path for address in addresses} == {"/console/sign-in"}


def test_every_action_has_a_form_and_is_refused_to_a_role_that_its_route_refuses(acme, things, owner, reviewer):
    token = reviewer.open("/account").form("sign-out")["fields"]
    for name in ACTIONS:
        assert (response := owner.http.get(f"/console/do/{name}")).status_code in (200, 404), (name, response.text)
        if "reviewer" not in get_operations()[name].roles:
            assert reviewer.http.post(f"/console/do/{name}", data=token).status_code == 403, name
    assert {reviewer.open(f"/download/{name}").status for name in DOWNLOADS[2:]} == {403}
    assert {reviewer.open(path).status for path in ("/audit", "/overview", "/members", "/access", "/setup")} == {403}
    assert {owner.open(path).status for path in ("/do/tenants.create", "/download/runs.list", "/a/b/c")} == {404}


# The kinds of object that have a name. A run, for one, has none.
NAMED = "agt|batch|cap|cred|evals|idp|key|mem|pol|prompt|prov|rub|sched|src|ten|tool|trig|ws"
JARGON = re.compile(rf"/v1/|\bPATCH \S|\bPOST (/|it\b|to\b)|\b({NAMED})(_[0-9a-f]{{32}}|…[0-9a-f]{{6}})")


def find_jargon(page):
    """The routes and ids in a page's text. A whole URL is fine, because people copy it into another system."""
    shown = re.sub("(?s)<summary[^>]*>For developers</summary>.*?</details>", "", page.response.text)  # It is folded.
    texts = (re.sub(r"https?://\S+", "", html.unescape(text)) for text in re.split("<[^>]*>", shown))
    return [text[max(found.start() - 40, 0) :][:120].strip() for text in texts if (found := JARGON.search(text))]


def test_no_page_shows_a_route_or_the_id_of_something_that_has_a_name(acme, things, owner):
    pages = [page for who in (owner, signed_in(acme, "reviewer"), signed_in(acme, "integrator")) for page in crawl(who)]
    pages += [owner.open("/search", q="Hi"), owner.open("/audit", type="member.created")]
    for name in ACTIONS:  # Links lead only to the actions that apply at the moment.
        resource = name.partition(".")[0]
        given = things | {
            "path": things["file"],
            "id": next((one for one in things.values() if names.get_resource(one) == resource), ""),
        }
        query = urlencode({key: given.get(key, "") for key in get_operations()[name].parameters})
        pages.append(owner.open(f"/do/{name}?{query}"))
    found = {re.sub("_[0-9a-f]{32}", "", page.path): texts[:3] for page in pages if (texts := find_jargon(page))}
    found |= {page.path: "did not open" for page in pages if page.status >= 500}
    assert not found, "\n".join(f"{path}: {texts}" for path, texts in found.items())


def test_nothing_changes_by_a_link_or_from_another_site(acme, desk, plays, owner):
    plays(refund())
    form = owner.open("/inbox").form("approve")
    assert owner.open("/do/tenant.pause").status == 200
    assert owner.http.post(form["action"], data={"revision": form["fields"]["revision"]}).status_code == 403
    assert (
        owner.http.post(form["action"], data=form["fields"], headers={"Origin": "http://a.invalid"}).status_code == 403
    )
    assert (len(acme.reviewer.inbox()), acme.admin.get("/tenant")["paused_at"]) == (1, None)


def test_the_address_of_a_form_leads_to_the_forms_page(acme, desk, plays, owner):
    run = plays(refund())
    assert owner.open(f"{run.path}/say").path == f"/console{run.path}"


def test_too_large_a_request_gets_a_page_with_the_limit_and_a_way_back(acme, owner):
    for path, megabytes, words in [("/do/files.upload?id=ws", 27, "up to 25 MB"), ("/do/me.update", 2, "up to 1 MB")]:
        here = {"Referer": f"{acme.url}/console{path}"}
        page = Page(owner.http.post(f"/console{path}", content=bytes(megabytes * 2**20), headers=here))
        assert (page.status, words in page.text, page.links) == (413, True, [f"/console{path}"])


def test_text_from_anyone_is_inert(acme, service, worker, plays, owner):
    service.reply = lambda request: json_response({NASTY: NASTY})
    schema = {
        "type": "object",
        "properties": {"a": {"type": "string", "description": NASTY}},
        "additionalProperties": True,
    }
    acme.tool(service.url, "read", description=NASTY)
    acme.tool(service.url, kind=REVIEWED_WRITE, input_schema=schema, describe="args.a", preview={"tool": "read"})
    acme.admin.post("/agents", name=NASTY, instructions=NASTY, tools=["act", "read"], metadata={NASTY: NASTY})
    acme.admin.patch("/tenant", name=NASTY)
    acme.admin.patch(f"/members/{owner.person.id}", name=NASTY)
    acme.admin.post("/policies", name=NASTY, gate="review", tool="act")
    acme.admin.post("/memories", agent=NASTY, text=NASTY)
    given = {"agent": NASTY, "input": NASTY, "context": {NASTY: NASTY}}
    plan = calls("update_plan", tasks=[{"title": NASTY, "status": "pending"}])
    plays((thinks(NASTY), says(NASTY), plan, calls("read")), calls("act", a=NASTY, **{NASTY: [NASTY]}), **given)
    for last in (
        calls("ask_user", question=NASTY),
        calls("escalate", reason=NASTY, missing_access=NASTY),
        finishes(NASTY),
    ):
        plays(last, **given)
    pages = crawl(owner, "/insights")
    assert sum("x-nasty" in page.text for page in pages) > 30
    for page in pages:
        assert page.status == 200, page.path
        assert not [tag for tag, given in page.tags if tag == "x-nasty" or {"onclick", "style"} & given.keys()], (
            page.path
        )
        # Only a control holds it as it is, and says so beside it.
        assert "\u202e" not in re.sub(r"(?s)<(textarea|title)\b.*?</\1>|<[^>]*>", "", page.response.text), page.path


QUERIES = {"/inbox": 25, "/runs": 9, "/audit": 18, "/overview": 14, "run": 37}  # Round trips.
QUERIES |= {"/agents": 10, "/tools": 12, "/access": 17, "/pauses": 16}


def test_a_page_takes_as_many_queries_with_more_data(acme, busy, service, plays, owner, round_trips):
    def queries_of(path):
        pages = []
        count = round_trips(lambda: pages.append(owner.open(path)))
        assert pages[0].status == 200
        return count

    owner.open("/audit")  # Which makes the signing key.
    for more in (1, 4):
        for number in range(more):
            acme.agent(acme.tool(service.url, f"tool{more}{number}"), name=f"agent{more}{number}")
            run = plays(*[(says("Hm."), look_up("B-42")) for _ in range(more)], refund("B-42", more))
        assert {path: queries_of(run.path if path == "run" else path) for path in QUERIES} == QUERIES, more


def test_a_run_that_ends_while_its_page_is_made_is_still_followed(acme, desk, model, worker, monkeypatch):
    run, build_timeline = acme.start("Note the state of order A-17."), timeline.build_timeline
    model.will(finishes("It is noted."))

    def end_after_reading(*given):
        built = build_timeline(*given)
        with ThreadPoolExecutor() as threads:
            threads.submit(worker.drain).result()
        return built

    monkeypatch.setattr(timeline, "build_timeline", end_after_reading)
    page = signed_in(acme, "integrator").open(f"/runs/{run.id}")
    assert (run["status"], "It is noted." in page.text) == ("completed", False)
    assert any("data-stream" in attributes for _, attributes in page.tags)
