"""schemathesis sends each operation good and bad requests, made from the OpenAPI document."""

import json
from itertools import pairwise

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from retinue.server.openapi import document

EXAMPLES = 12
SCHEMA = schemathesis.openapi.from_dict(json.loads(document()))
OPERATIONS = [result.ok() for result in SCHEMA.get_all_operations()]

# Which of `things` a path parameter stands for, by the collection before it.
THING_IN = {
    "tenants": "tenant",
    "members": "member",
    "api-keys": "key",
    "credentials": "credential",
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
    "inbox": "approval",
    "webhooks": "webhook",
    "deliveries": "delivery",
    "workspaces": "workspace",
    "files": "file",
    "memories": "memory",
    "prompts": "prompt",
    "schedules": "schedule",
    "rubrics": "rubric",
    "evaluations": "evaluation",
    "eval-sets": "eval_set",
    "cases": "case",
    "eval-runs": "eval_run",
    "rollouts": "rollout",
}


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_gets_a_500_or_an_undocumented_reply(acme, operator, api_url, things, operation):
    segments = operation.path.split("/")
    real_ids = {
        name.strip("{}"): things[THING_IN[collection]]
        for collection, name in pairwise(segments)
        if name.startswith("{")
    }
    if operation.path == "/v1/workspaces/{workspace}/grants/{id}":
        real_ids["id"] = things["workspace_grant"]
    caller = operator if operation.path.startswith("/v1/tenants") else acme.founder
    cases = strategies.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)

    @given(cases, strategies.integers(0, 4))
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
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
