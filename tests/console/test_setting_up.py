"""Setting up with no JSON and no CEL, and the words on those screens."""

import re

import pytest

from retinue.console import wording
from retinue.console.actions import ACTIONS
from retinue.console.client import get_operations
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from tests.agents.test_plain_rules import CENTS, FINANCE, LARGE, RULE
from tests.notices.test_notices import deliver
from tests.support.cast import REVIEWED_WRITE
from tests.support.console import signed_in

JARGON = re.compile(
    r"/v1/|(with|a|use) PATCH|\b[Nn]ull\b|\b[Tt]he gate\b|[a-z] seconds Such as|id or name|Idempotency key"
)


@pytest.fixture
def tool(acme, service):
    schema = {"properties": {"order": {"type": "string", "pattern": "^A-"}}}
    acme.tool(service.url, "refund", kind=REVIEWED_WRITE, input_schema=schema)
    return acme.admin.patch("/tools/refund", arguments=[{"name": "order", "type": "string"}, CENTS])


def test_no_form_shows_a_route_or_a_programmers_word(things, owner):
    pages = [owner.open(f"/do/{name}") for name in ACTIONS if not get_operations()[name].parameters]
    pages += [owner.open("/do/grants.create", agent="support"), owner.open("/do/eval_cases.create", eval_set="set")]
    assert [
        page.text[max(found.start() - 60, 0) : found.end() + 30]
        for page in pages
        for found in JARGON.finditer(page.text)
    ] == []


@pytest.mark.parametrize(
    ("detail", "shown"),
    [
        ("It is held. Lift it with POST /v1/runs/run_1/lift-hold.", "It is held. Lift it."),
        ("This set has no cases. POST /v1/eval-sets/x/cases adds one.", "This set has no cases."),
        ("They have one. Change it with PATCH.", "They have one. Change it with Edit."),
        ("Its files go with it: POST /v1/runs/{id}/erase.", "Its files go with it."),
        ("Set `expires_in_seconds`, and not `cents`.", "Set “Expires after”, and not `cents`."),
        ('https://shop.example/v1/runs refused "the call".', 'https://shop.example/v1/runs refused "the call".'),
    ],
)
def test_an_error_names_no_route(detail, shown):
    assert wording.describe_error_item({"code": "invalid", "detail": detail}) == shown


def test_a_rule_is_checked_changed_and_guarded_against_a_stale_form(acme, tool, owner):
    reviewers = FINANCE | {"escalate_to": "boss", "escalate_after_seconds": 60}
    rule = acme.admin.post("/rules", **RULE | {"parts": [LARGE | {"reviewers": reviewers}]})
    page = owner.open("/do/rules.update", id=rule["id"])
    wrong = owner.submit(page, parts__0__value="five", parts__3__gate="deny", window_seconds="24")
    marked = [given["name"].removeprefix("f.") for _, given in wrong.tags if "aria-invalid" in given]
    assert marked == ["parts.0.value", "parts.3.argument", "parts.3.comparison", "parts.3.value", "window_seconds"]
    acme.admin.patch("/rules/Refunds", window_seconds=3600)
    stale = owner.submit(page, parts__0__value="600", window_seconds="7 days")
    assert "someone has changed this rule" in stale.text
    assert "over $600.00, refund needs a review by 2 people from finance (or from boss" in owner.submit(stale).text
    assert acme.admin.get("/rules/Refunds")["window_seconds"] == 7 * 86_400


def test_editing_a_tool_keeps_its_schema_and_drops_the_bearer_prefix_and_the_preview(acme, service, tool, owner):
    acme.admin.post("/credentials", name="key", value="a-long-secret")
    acme.tool(service.url, "look")
    acme.admin.patch("/tools/refund", http={"auth": {"credential": "key"}}, preview={"tool": "look"})
    typed = {"arguments__0__name": "id", "http__auth__header": "X-API-Key", "_f.preview-remove": "yes"}
    assert "Money in USD, counted in cents" in owner.do("tools.update", {"id": tool["id"]}, **typed).text
    changed = acme.admin.get("/tools/refund")
    assert changed["input_schema"]["properties"]["id"] == {"type": "string", "pattern": "^A-"}
    assert (changed["http"]["auth"]["header"], changed["http"]["auth"].get("prefix")) == ("X-API-Key", None)
    assert changed["preview"] is None


def test_backtests_say_what_really_changes_and_reviewers_can_be_removed(acme, tool, plays, worker, owner):
    acme.agent(tool)
    plays(calls("refund", cents=900))
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()
    cap = {"name": "cap", "tools": [tool["id"]], "per": "1", "amount": "1", "max": 0, "gate": "review"}
    tried = owner.do("caps.create", **cap, window_seconds="1 day", _backtest="yes").text
    assert ("0 of 1 past action" in tried, "needed the same approval anyway" in tried) == (True, True)
    policy = {"name": "policy", "gate": "review", "reviewers__group": "finance", "reviewers__count": "2"}
    tried = owner.do("policies.create", **policy, _backtest="yes")
    assert "from Needs a review to Needs a review by 2 from finance" in tried.text
    owner.submit(tried)
    owner.do("policies.update", {"id": "policy"}, **{"_f.reviewers-remove": "yes"})
    assert acme.admin.get("/policies/policy")["reviewers"] is None


def test_accepting_many_lists_the_tools_and_asks_before_it_lowers_a_risk(acme, service, owner):
    document = "openapi: 3.1.0\npaths: {/pets: {get: {operationId: list}, delete: {operationId: purge}}}"
    source = acme.admin.post("/tool-sources", name="pets", openapi={"document": document, "base_url": service.url})
    asked = owner.do("tools.accept_many", {"source": source["id"]}, risk="low")
    assert ("purge DELETE" in asked.text, "will count as low risk too: purge." in asked.text) == (True, True)
    assert acme.admin.list("/tools", pending="false") == []


def test_an_old_version_is_compared_with_the_one_before_it_word_by_word(acme, owner):
    agent = acme.agent()
    for word in ("kind", "brief", "curt"):
        acme.admin.patch("/agents/support", instructions=f"Always be {word} to people.")
    page = owner.open(next(link for link in owner.open(f"/agents/{agent['id']}").links if link.endswith("after=3")))
    assert re.findall(r"<(ins|del)><bdi>(.*?)<", page.response.text) == [("del", "kind"), ("ins", "brief")]


def test_a_webhook_offers_its_events_and_says_why_it_fails(acme, service, owner):
    service.reply = lambda request: json_response({}, 500)
    page = owner.open("/do/webhooks.create")
    [event] = [given["value"] for _, given in page.tags if "workspace.*" in given.get("value", "")]
    owner.submit(page, url=service.url, events=[event])
    acme.workspace()
    deliver(acme)
    text = owner.open(f"/webhooks/{acme.admin.list('/webhooks')[0]['id']}").text
    assert re.search(r"The latest delivery failed.*Retrying.*500.*(in \d+ seconds?|just now) ?just now", text), text[
        -900:
    ]


def test_files_show_people_agents_and_sizes_to_someone_who_cannot_list_members(acme, plays):
    acme.agent(builtins=["files"], name="scribe")
    workspace = acme.workspace("shared", {"agent": "scribe"}, {"group": "role:integrator"})
    acme.founder.put_file("shared/big.txt", "x" * 20_480)
    plays(calls("retinue_files_write", path="shared/note.md", content="Note"), agent="scribe")
    text = signed_in(acme, "integrator").open(f"/workspaces/{workspace['id']}").text
    assert [part in text for part in ("20.0 KB", "founder@example.com", "scribe", "mem…")] == [True] * 3 + [False]


def test_memory_can_be_searched_by_customer(acme, support, owner):
    for subject in ("C-1", "C-2"):
        acme.founder.post("/memories", agent="support", text=f"Likes tea number {subject[-1]}.", subject=subject)
    assert "Likes tea number 2." in owner.open("/memories", q="C-2").text


def test_a_low_risk_is_not_silently_ignored(acme, service, owner):
    typed = {"name": "t", "description": "Reads.", "http__method": "GET", "http__url": service.url, "risk": "low"}
    refused = owner.do("tools.create", **typed)
    assert "Otherwise it counts as high risk" in refused.text
    owner.submit(refused, side_effects__access="read")
    assert acme.admin.get("/tools/t")["risk"] == "low"


def test_rows_of_names_and_values_keep_each_type(acme, owner):
    acme.agent(metadata={"count": 7, "code": "7", "deep": {"a": [1]}, "live": True, "old": "x"})
    page = owner.open("/do/agents.update", id="support")
    row = next(given["name"] for _, given in page.tags if given.get("value") == "old").removesuffix("name")
    page = owner.submit(page, metadata__9__name="count", **{f"_{row}name": "", f"_{row}value": ""})
    assert "This name is used twice." in page.text
    owner.submit(page, metadata__9__name="share", metadata__9__value="0.5", metadata__9__type="number")
    kept = {"count": 7, "code": "7", "deep": {"a": [1]}, "live": True, "share": 0.5}
    assert acme.admin.get("/agents/support")["metadata"] == kept
