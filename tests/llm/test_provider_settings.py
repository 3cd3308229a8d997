"""A provider's fields and its test, and an agent's `effort` and `thinking`."""

from importlib import import_module

import psycopg
import pytest

from retinue.demo.fake_model import calls, says, thinks
from retinue.demo.loopback import Response
from retinue.server.ports import find_free_port
from tests.support.providers import Bedrock, OpenAI, Provider, Vertex

ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.mark.parametrize(
    ("fields", "url", "balanced"),
    [
        ({}, "https://api.anthropic.com", "claude-sonnet-5-6"),
        ({"kind": "openai"}, "https://api.openai.com/v1", None),
        *(
            ({"kind": "bedrock", "region": region}, f"https://bedrock-runtime.{region}.amazonaws.com", model)
            for region, model in [
                ("us-east-1", "us.anthropic.claude-sonnet-5-6"),
                ("sa-east-1", "anthropic.claude-sonnet-5-6"),
            ]
        ),
        *(
            (
                {"kind": "vertex", "region": region, "project": "p"},
                f"https://{host}.googleapis.com",
                "claude-sonnet-5-6",
            )
            for region, host in [
                ("global", "aiplatform"),
                ("eu", "aiplatform.eu.rep"),
                ("us-east5", "us-east5-aiplatform"),
            ]
        ),
    ],
)
def test_each_kind_has_its_own_url_and_models(acme, fields, url, balanced):
    acme.admin.post("/credentials", name="key", value="a-key")
    provider = acme.admin.post("/model-providers", name="new", credential="key", **fields)
    assert (provider["base_url"], provider["tiers"].get("balanced")) == (url, balanced)


def test_a_new_region_moves_the_url_but_not_the_credential(acme):
    acme.admin.post("/credentials", name="key", value="a-key")
    acme.admin.post("/model-providers", name="new", kind="bedrock", credential="key", region="us-east-1")
    url = "https://bedrock-runtime.us-west-2.amazonaws.com"
    assert f"To allow {url}" in acme.admin.refused("PATCH", "/model-providers/new", region="us-west-2")["detail"]
    acme.admin.patch("/credentials/key", value="a-key", origins=[url])
    assert acme.admin.patch("/model-providers/new", region="us-west-2")["base_url"] == url


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"kind": "bedrock"}, "region"),
        ({"kind": "bedrock", "region": "evil.example/"}, "region"),
        ({"kind": "vertex", "region": "global"}, "project"),
        ({"kind": "vertex", "region": "global", "project": "../other"}, "project"),
        ({"kind": "foundry"}, "base_url"),
        ({"region": "us-east-1"}, "region"),
        ({"kind": "openai", "workspace_id": "wrkspc_1"}, "workspace_id"),
        ({"headers": {"Authorization": "Bearer in-the-clear"}}, "headers"),
        ({"headers": {"Host": "elsewhere"}}, "headers"),
        ({"headers": {"X-Team": "one\r\nX-Other: two"}}, "headers.X-Team"),
        ({"headers": {"X-Key": {"credential": "model"}}}, "headers.X-Key"),  # It is bound to another origin.
        ({"fallback": "nothing"}, "fallback"),
    ],
)
def test_a_wrong_field_is_named(acme, fields, field):
    acme.admin.post("/credentials", name="key", value="a-key")
    assert acme.admin.refused("POST", "/model-providers", name="new", credential="key", **fields)["attr"] == field


def test_a_key_that_spans_workspaces_gets_its_header(acme, serve):
    (cloud := serve(Provider)).register(acme)
    cloud.will_answer(400, "The anthropic-workspace-id header is required for this key.")
    assert "Set the provider's `workspace_id`" in acme.admin.post("/model-providers/cloud/test")["error"]
    acme.admin.patch("/model-providers/cloud", workspace_id="wrkspc_01")
    assert acme.admin.post("/model-providers/cloud/test")["ok"]
    assert cloud.received[-1].headers["anthropic-workspace-id"] == "wrkspc_01"


def test_a_failed_test_says_which_url_was_asked_and_what_to_change(acme, serve):
    (cloud := serve(OpenAI)).register(acme)
    cloud.will(says("I have no tools."))
    cloud.will(calls("look_up_order", order="12345"))
    cloud.will_answer(404, "The model does not exist.")
    cloud.will_answer(400, "registry/model does not support tools")
    cloud.answers.append(Response(200, b"<html>Welcome</html>", {"Content-Type": "text/html"}))
    cloud.answers.append(Response(301, headers={"Location": "/elsewhere"}))
    for advice in ("lists the tools", "message on", "`tiers`", "turn tool calls on", "`base_url`", "no redirects"):
        tested = acme.admin.post("/model-providers/cloud/test")
        _, _, after_url = tested["error"].partition(f"{cloud.url}/v1/chat/completions")
        assert (tested["ok"], advice in after_url) == (False, True), tested["error"]
    nobody = f"http://127.0.0.1:{find_free_port()}"
    acme.admin.patch("/credentials/cloud", value="a-key", origins=[nobody])
    acme.admin.patch("/model-providers/cloud", base_url=nobody)
    assert f"{nobody}/v1/chat/completions. Check the address" in acme.admin.post("/model-providers/cloud/test")["error"]


@pytest.mark.parametrize(
    ("kind", "agent", "sent"),
    [
        (Provider, {}, {"thinking": ADAPTIVE}),
        (Provider, {"model": "any-name"}, {"thinking": ADAPTIVE}),
        (Provider, {"thinking": None}, {}),
        (Provider, {"thinking": "off", "model": "fast"}, {"thinking": {"type": "disabled"}}),
        (
            Vertex,
            {"thinking": "extended", "model": "claude-haiku-4-5@20251001"},
            {"thinking": {"type": "enabled", "budget_tokens": 8000}},
        ),
        (Bedrock, {"effort": "max"}, {"thinking": ADAPTIVE, "output_config": {"effort": "max"}}),
        (Bedrock, {"thinking": None, "model": "eu.anthropic.claude-opus-4-6-v1"}, {}),
        (OpenAI, {}, {}),
        (OpenAI, {"effort": "low"}, {"reasoning_effort": "low"}),
        (OpenAI, {"thinking": "off"}, {"reasoning_effort": "none"}),
    ],
)
def test_effort_and_thinking_are_sent_as_the_agent_says(acme, connect, worker, kind, agent, sent):
    cloud = connect(kind, agent=agent)
    acme.start()
    worker.drain()
    body = cloud.received[-1].json()
    assert {name: body[name] for name in ("thinking", "output_config", "reasoning_effort") if name in body} == sent


def test_effort_and_thinking_belong_to_the_version(acme, model, worker):
    acme.agent()
    earlier = acme.start()
    assert acme.admin.patch("/agents/support", effort="high", thinking=None)["version"] == 2
    worker.drain()
    assert (earlier["status"], model.requests[0]["thinking"]) == ("completed", ADAPTIVE)
    assert "output_config" not in model.requests[0]
    changes = acme.admin.get("/agents/support/compare", before=1, after=2)["changes"]
    assert [change["part"] for change in changes] == ["effort", "thinking"]


def test_a_model_without_adaptive_thinking_is_asked_without_it_but_another_mode_is_not_dropped(acme, connect, worker):
    cloud = connect(Provider, agent={"model": "claude-haiku-4-5"})
    cloud.will(calls("act"))
    run = acme.start()
    worker.drain()
    assert (run["status"], len(cloud.take_refusals()), len(cloud.requests)) == ("completed", 1, 2)
    acme.admin.patch("/agents/support", model="balanced", thinking="off")
    run = acme.start()
    worker.drain()
    assert ("Change the agent's `thinking`" in run["stop_detail"], len(cloud.take_refusals())) == (True, 1)


@pytest.mark.parametrize("kind", [Provider, OpenAI])
def test_a_reply_cut_off_while_thinking_is_asked_for_once_more_at_low_effort(acme, connect, worker, kind):
    def efforts():
        bodies = (request.json() for request in cloud.received)
        return [body.get("reasoning_effort") or body["output_config"]["effort"] for body in bodies]

    cloud = connect(kind, agent={"effort": "max"})
    cloud.will(thinks("On the one hand"), stop_reason="max_tokens")
    cloud.will(calls("act"))
    for _ in range(3):
        cloud.will(thinks("On the other hand"), stop_reason="max_tokens")
    run = acme.start()
    worker.drain()
    assert (efforts(), "Think briefly" in cloud.last_words()) == (["max", "low", "max", "low"], True)
    assert run.state() == ("needs_human", "max_tokens")
    assert "on thinking. Raise `limits.max_output_tokens`" in run["stop_detail"]


def test_stored_agents_keep_the_thinking_that_they_had(acme, servers):
    acme.admin.patch("/model-providers/model", tiers={"strong": "claude-opus-4-8"})
    had = {"balanced": "adaptive", "claude-opus-5-5": "adaptive", "strong": None, "fast": None, "smol": None}
    for name in had:
        acme.agent(name=name, model=name)
    with psycopg.connect(servers["RETINUE_OWNER_DATABASE_URL"]) as owner:  # Only the owner may change a version.
        owner.execute(import_module("retinue.agents.migrations.0013_thinking_as_before").KEEP_THINKING)
    assert {agent["name"]: agent["thinking"] for agent in acme.admin.list("/agents")} == had
    assert {name: acme.admin.list(f"/agents/{name}/versions")[0]["thinking"] for name in had} == had


def test_an_admins_header_replaces_ours_and_its_token_is_redacted(acme, serve):
    acme.admin.post("/credentials", name="proxy", value="Bearer the-proxys-token")
    cloud = serve(Provider)
    cloud.register(acme, headers={"authorization": {"credential": "proxy"}, "user-agent": "Acme"})
    cloud.key = "the-proxys-token"
    cloud.will_answer(403, "Invalid token: the-proxys-token")
    assert "Invalid token: [redacted]" in acme.admin.post("/model-providers/cloud/test")["error"]
    assert cloud.received[0].headers.get_all("User-Agent") == ["Acme"]


def test_a_manifest_without_thinking_leaves_it_as_it_is(acme):
    acme.agent(thinking=None)
    assert acme.admin.send("POST", "/manifest", content="agents:\n- name: support\n  instructions: Hi.\n").is_success
    assert acme.admin.get("/agents/support")["thinking"] is None


def test_another_model_behind_the_messages_api_gets_plain_text_as_a_string(acme, connect, worker):
    cloud = connect(Provider, tiers={"balanced": "smol"})
    cloud.will(calls("act"))
    run = acme.start("Refund A-17.")
    worker.drain()
    request, _, results = cloud.requests[-1]["messages"]
    assert request["content"].startswith("Refund A-17.\n\n(It is ")
    assert (run["status"], results["content"][0]["type"]) == ("completed", "tool_result")
