"""schemathesis sends each operation good and bad requests, made from the OpenAPI document.

The default run sends up to 6 requests to each operation, and `--full` sends up to 12.
"""

import json
from contextlib import closing
from itertools import pairwise

import pytest
import schemathesis
from django.test import override_settings
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from retinue.audit import recent_commits
from retinue.core.api.schema import render_document
from retinue.core.scope import system_scope
from retinue.demo.loopback import json_response
from tests.support.cast import READ, Caller, Company
from tests.support.fakes import ScriptedModel, Service
from tests.support.outside_agents import OutsideAgent, ToolRunner, client_tool
from tests.support.slack import Slack
from tests.support.snapshots import TenantSnapshot
from tests.support.things import one_of_everything
from tests.support.worker import Worker

SCHEMA = schemathesis.openapi.from_dict(json.loads(render_document()))
OPERATIONS = [result.ok() for result in SCHEMA.get_all_operations()]

# Which of `things` a path parameter stands for, by the collection before it.
THING_IN = {
    "tenants": "tenant",
    "templates": "template",
    "template-rollouts": "template_rollout",
    "members": "member",
    "api-keys": "key",
    "credentials": "credential",
    "oauth-apps": "oauth_app",
    "connections": "connection",
    "model-providers": "provider",
    "identity-providers": "identity_provider",
    "tools": "tool",
    "tool-sources": "source",
    "agents": "agent",
    "grants": "grant",
    "runs": "run",
    "tool-calls": "call",
    "approvals": "approval",
    "audit-events": "event",
    "policies": "policy",
    "caps": "cap",
    "rules": "rule",
    "inbox": "approval",
    "webhooks": "webhook",
    "deliveries": "delivery",
    "workspaces": "workspace",
    "files": "file",
    "memories": "memory",
    "prompts": "prompt",
    "schedules": "schedule",
    "triggers": "trigger",
    "inbound": "trigger",
    "trigger-events": "trigger_event",
    "batches": "batch",
    "rubrics": "rubric",
    "evaluations": "evaluation",
    "eval-sets": "eval_set",
    "cases": "case",
    "eval-runs": "eval_run",
    "rollouts": "rollout",
    "calls": "claimed_call",
    "callbacks": "callback",
    "slack": "tenant",
    "slack-links": "slack_link",
    "threads": "thread",
}


def furnish_gateway(acme, service):
    later = acme.tool(service.url, "later", answers_within_seconds=3600)
    acme.agent(later, client_tool(acme, "own", kind=READ), name="outside")
    acme.outside_agent, acme.tool_runner = OutsideAgent(acme, "outside"), ToolRunner(acme)
    service.reply = lambda request: json_response({}, 202)
    with override_settings(RETINUE_PUBLIC_URL=acme.url):
        acme.outside_agent.calls("later"), acme.outside_agent.calls("own")
    token = service.received[-1].headers["Retinue-Callback"].rpartition("/")[2]
    return {"callback": token, "claimed_call": acme.tool_runner.claims("own")[0]["id"]}


@pytest.fixture(scope="module")
def furnished(api_url, servers):
    with ScriptedModel() as model, Service() as service:
        acme = Company(Caller(api_url, servers["RETINUE_OPERATOR_KEY"]), model)
        things = one_of_everything(acme, model, service, Worker(acme.id))
        things |= furnish_gateway(acme, service)
        with Slack() as slack:
            slack.connect(acme), slack.link(acme.founder, "U1")
        things["slack_link"] = acme.founder.list("/slack-links")[0]["id"]
        things["thread"] = acme.start(thread="a-thread")["thread"]
        with closing(TenantSnapshot(servers["SUPERUSER_URL"], acme.id)) as snapshot:
            yield acme, things, snapshot
    assert model.refusals == [], "The model API would have refused a request."


@pytest.fixture
def restored(furnished):
    """One tenant serves every operation. Whatever the last operation changed or deleted is put back first."""
    acme, things, snapshot = furnished
    snapshot.restore()
    return acme, things


def test_each_operation_meets_things_that_no_other_has_changed(operator, furnished):
    acme, things, snapshot = furnished
    snapshot.restore()
    paths = ["/agents", "/members", "/runs", "/approvals", "/memories", "/audit-events", "/workspaces/shared/grants"]
    before = [acme.founder.list(path) for path in paths]
    acme.founder.post(f"/runs/{things['run']}/cancel")
    acme.founder.delete(f"/memories/{things['memory']}")
    acme.founder.delete(f"/workspaces/shared/grants/{things['workspace_grant']}")
    operator.delete(f"/tenants/{acme.id}")
    snapshot.restore()
    assert [acme.founder.list(path) for path in paths] == before


def test_putting_things_back_does_not_look_like_lost_data_to_later_tests(furnished):
    acme, _, snapshot = furnished
    acme.founder.post("/workspaces", name="another")
    snapshot.restore()
    with system_scope():
        comparison = recent_commits.compare(after_event="", live_tenants={acme.id})
    assert comparison != recent_commits.Comparison.COMMITS_LOST


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_gets_a_500_or_an_undocumented_reply(restored, operator, api_url, pytestconfig, operation):
    acme, things = restored
    segments = operation.path.split("/")
    real_ids = {
        name.strip("{}"): things[THING_IN[collection]]
        for collection, name in pairwise(segments)
        if name.startswith("{")
    }
    if operation.path == "/v1/workspaces/{workspace}/grants/{id}":
        real_ids["id"] = things["workspace_grant"]
    if operation.path.startswith("/v1/operator/model-providers/"):
        real_ids["id"] = things["operator_provider"]
    caller = operator if operation.path.startswith(("/v1/tenants", "/v1/template", "/v1/operator")) else acme.founder
    if operation.path.startswith("/v1/gateway"):
        caller = acme.outside_agent
    elif operation.path in ("/v1/tool-calls/claim", "/v1/tool-calls/{id}/result"):
        caller, real_ids = acme.tool_runner, dict.fromkeys(real_ids, things["claimed_call"])
    examples = 12 if pytestconfig.getoption("--full") else 6
    cases = strategies.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @given(cases, strategies.integers(0, 4))
    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    def send(case, roll):
        if roll != 4:  # Made-up ids would only ever find the 404.
            case.path_parameters = dict(real_ids)
        if isinstance(case.query, dict):
            case.query.pop("wait", None)
        case.call_and_validate(
            base_url=api_url,
            headers=caller.headers,
            checks=[not_a_server_error, status_code_conformance, response_schema_conformance],
        )

    send()
