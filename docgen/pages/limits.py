"""The limits reference. Every number is read from the code that enforces it."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from rest_framework.serializers import Serializer

from docgen.markup import format_table, join_blocks
from retinue.agents import warnings
from retinue.agents.api.grants import GrantTermsSerializer
from retinue.agents.limits import DEFAULT_LIMITS, get_default_spending_limit
from retinue.agents.models import DEFAULT_CONTEXT_MANAGEMENT
from retinue.approvals import backtests
from retinue.approvals.api.approval_serializers import BulkDecisionSerializer
from retinue.approvals.services import CLAIM_LASTS
from retinue.batches import advancing
from retinue.batches import files as batch_files
from retinue.batches import services as batches
from retinue.builtins import shell
from retinue.calls import attachments, breakers, retries
from retinue.calls.context import MAX_RATIONALE_CHARACTERS
from retinue.calls.live_backend import CLAIM_WITHIN_SECONDS
from retinue.core import bulk, cel, csvtext, json_size, jsontext, yamltext
from retinue.core.api import idempotency, pagination, rotation
from retinue.core.api.serializers import MAX_METADATA_BYTES, MAX_SECONDS
from retinue.engine.scheduler import get_tenant_limit
from retinue.evals import case_files, insights, running, sets
from retinue.gate.cap_rules import MAX_AMOUNT
from retinue.gate.rules import EXPIRES_AFTER
from retinue.gateway import history, mcp_server
from retinue.gateway import sessions as gateway_sessions
from retinue.gateway.api.connections import MAX_SOURCES_OF_A_RUNNER
from retinue.gateway.api.serializers import MAX_CLAIMED
from retinue.llm.exchange import MAX_SILENCE_SECONDS
from retinue.loop import child_runs, inputs, messages, model_choice, model_failures
from retinue.loop.context import window
from retinue.loop.roles import flow, role_runs
from retinue.notices import outbox, posting, webhooks
from retinue.platform import endpoints
from retinue.platform.api.members import Password
from retinue.platform.members import INVITE_LIFETIME
from retinue.platform.models import Tenant
from retinue.platform.signin import sessions, throttle
from retinue.records.api import evidence
from retinue.run_api import schedules
from retinue.run_api.views.customers import NewStreamTokenSerializer
from retinue.runs.models import Message, RunRole
from retinue.sandbox.datatypes import Limits as SandboxLimits
from retinue.tools import (
    arguments,
    dispatch,
    health,
    offers,
    redirects,
    response_filters,
    response_headers,
    schemas,
    validation_effort,
)
from retinue.tools.api.definitions import ToolDefinitionSerializer
from retinue.tools.api.destinations import MAX_EXTRA_CREDENTIALS
from retinue.tools.mcp import event_streams
from retinue.tools.models import Tool
from retinue.tools.openapi.schemas import MAX_HOPS
from retinue.triggers import events as trigger_events
from retinue.triggers import services as triggers
from retinue.triggers import signatures
from retinue.workspace import contents, excerpts, formats, indexing, memories, office_reader, paths
from retinue.workspace.api.file_serializers import SearchQuery

_Rows = dict[str, int | str]

_SIZE_UNITS = (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10), ("bytes", 1))
_TIME_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))

_INTRODUCTION = """
# Limits

A limit is fixed unless it is marked as a default. [Settings](settings.md) has the limits on workers and on the
sandbox's time, memory and disk.
"""


def render() -> str:
    return join_blocks(
        _INTRODUCTION,
        _describe("Requests", _list_request_limits()),
        _describe("Tenants", _list_tenant_limits(), "The operator can change the defaults for each tenant."),
        _describe(
            "Runs", _list_run_limits(), "[Limit spending](../guides/limit-spending.md) shows how to set `limits`."
        ),
        _describe("Tools and sources", _list_tool_limits()),
        _describe("Outside agents and tool runners", _list_gateway_limits()),
        _describe("Rules and approvals", _list_rule_limits()),
        _describe("Files, memory and sandbox", _list_file_limits()),
        _describe("Evals", _list_eval_limits()),
        _describe("Triggers and batches", _list_trigger_and_batch_limits()),
        _describe("Webhooks and audit", _list_webhook_limits()),
        _describe("Sign-in", _list_sign_in_limits()),
    )


def _list_request_limits() -> _Rows:
    return {
        "Request body, except files, documents and imports": _format_size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
        "JSON or YAML": f"{json_size.MAX_VALUES:,} keys and values, {jsontext.MAX_DEPTH} levels deep",
        "A decimal number": "A double's precision. A longer number is refused, or is text in a tool's response",
        "YAML with aliases expanded": f"{yamltext.MAX_CHARACTERS:,} characters",
        "Items per page": f"{pagination.MAX_LIMIT} (default {pagination.DEFAULT_LIMIT})",
        "`metadata`": _format_size(MAX_METADATA_BYTES),
        "`Idempotency-Key`": f"{idempotency.MAX_KEY_LENGTH} characters, kept for {_format_time(idempotency.KEPT_FOR)}",
        "Bulk requests (imports, syncs, bulk grants, manifests) at once": f"{bulk.SLOTS} per API process",
        "A bulk request returns 429 after": f"{_format_time(bulk.MAX_WAIT_SECONDS)} of waiting, or {bulk.MAX_STARTS} "
        "restarts to let pauses and other changes through",
    }


def _list_tenant_limits() -> _Rows:
    tenant = Tenant()
    return {
        "`max_requests_per_minute`": f"Default {tenant.max_requests_per_minute:,}. Further requests get 429",
        "`max_concurrent_runs`": f"Default {tenant.max_concurrent_runs:,}. Further runs stay `queued`",
        "`storage_quota_bytes`, counting all file versions": f"Default {_format_size(tenant.storage_quota_bytes)}",
        "One tenant's share of a worker's threads or sandboxes": f"{get_tenant_limit(100)}%",
        "Schedules": schedules.MAX_SCHEDULES,
        "Lateness at which `missed: skip` skips a scheduled time": _format_time(schedules.MISSED_AFTER),
        "Webhooks": webhooks.MAX_WEBHOOKS,
    }


def _list_run_limits() -> _Rows:
    dollars = get_default_spending_limit(is_priced=True)["max_cost_usd"]
    tokens = get_default_spending_limit(is_priced=False)["max_total_tokens"]
    token_life = _get_field(NewStreamTokenSerializer, "expires_in_seconds")
    return {
        "`limits.max_steps` (model replies)": f"Default {DEFAULT_LIMITS['max_steps']:,}",
        "`limits.max_output_tokens` (per reply)": f"Default {DEFAULT_LIMITS['max_output_tokens']:,}",
        "`limits.max_cost_usd`": f"Default ${dollars}, if the model has a known price",
        "`limits.max_total_tokens`": f"Default {tokens:,}, if the model has no known price",
        "`context_management.window_tokens`": f"Default {DEFAULT_CONTEXT_MANAGEMENT['window_tokens']:,}",
        "Retrying an unavailable model provider": _format_time(model_failures.MAX_OUTAGE_SECONDS),
        "Failed tries before a run moves to a fallback": f"{model_failures.TRIES_BEFORE_FALLBACK}, or "
        f"{_format_time(model_choice.PATIENCE)} of them",
        "A provider's `max_silence_seconds`": f"Default {MAX_SILENCE_SECONDS}, or "
        f"{endpoints.MAX_SILENCE_WITH_FALLBACK} with a `fallback`",
        "Messages per run": messages.MAX_MESSAGES,
        "Messages delivered per step": Message.MAX_PER_STEP,
        "Run tree": f"{child_runs.MAX_RUNS[None]:,} delegated runs, {child_runs.MAX_GENERATIONS} levels deep, and "
        f"{child_runs.MAX_RUNS[RunRole.VERIFIER]:,} verifier runs",
        "Questions from a planner": flow.MAX_QUESTIONS,
        "Files copied to an evaluator": role_runs.MAX_FILES,
        "Stream token lifetime": f"{_format_time(token_life.max_value)} (default {_format_time(token_life.default)})",
    }


def _list_tool_limits() -> _Rows:
    timeout = _get_field(ToolDefinitionSerializer, "timeout_seconds")
    return {
        "JSON Schema": _format_size(schemas.MAX_SCHEMA_BYTES),
        "Schema validation": f"{validation_effort.MAX_EFFORT:,} comparisons",
        "A call's arguments": _format_size(arguments.MAX_ARGUMENT_BYTES),
        "`timeout_seconds`": f"{timeout.max_value:g} (default {Tool().timeout_seconds:g})",
        "Tool response that is read": _format_size(dispatch.MAX_REPLY_BYTES),
        "Result shown to the model": f"{window.MAX_RESULT_CHARACTERS:,} characters. A longer result goes to a file",
        "Preview result": f"{dispatch.MAX_RESULT_CHARACTERS:,} characters",
        "Retries during a tool outage": retries.MAX_RETRIES[retries.OUTAGE],
        "Failures before a tool is withdrawn from a run": breakers.MAX_FAILURES,
        "Outages before a tool's circuit breaker opens": f"{health.OUTAGES_BEFORE_REST}, then one call every "
        f"{_format_time(health.REST)}",
        "Response headers that are kept": f"{response_headers.MAX_CHARACTERS:,} characters",
        "Redirects that a read follows": redirects.MAX_REDIRECTS,
        "Credentials of a tool": f"`auth`, and {MAX_EXTRA_CREDENTIALS} in `extra_auth`",
        "Tools of an agent without `discovery`": f"A warning past {warnings.MAX_LISTED_TOOLS} tools or "
        f"{warnings.MAX_LISTED_BYTES // 1000} KB",
        "Open sessions on MCP's SSE transport": f"{event_streams.MAX_STREAMS} per tenant and process. The longest idle "
        "then ends",
        "OpenAPI document, or an MCP server's list of tools": _format_size(offers.MAX_DOCUMENT_BYTES),
        "Fetching a source": _format_time(offers.FETCH_SECONDS),
        "Tools per source, after `select`": offers.MAX_TOOLS,
        "A source's schemas": f"{_format_size(offers.MAX_TOTAL_SCHEMA_BYTES)}, {MAX_HOPS} references deep, and "
        f"{_format_time(offers.MAX_WORKING_SECONDS)} of CPU time to convert",
    }


def _list_gateway_limits() -> _Rows:
    return {
        "Idle time that ends a session": f"Default {_format_time(gateway_sessions.DEFAULT_IDLE_SECONDS)}",
        "Calls in one run of a session": f"{gateway_sessions.MAX_CALLS}. The session then goes on in a new run",
        "An MCP call is answered within": f"Default {mcp_server.ANSWER_SECONDS:g} seconds, and with `/mcp?wait=` up to "
        f"{mcp_server.MAX_WAIT_SECONDS}",
        "A rejection or an uncollected result is remembered for": _format_time(history.REMEMBERED_FOR),
        "Repeating a session's write needs a review for": _format_time(history.REPEATS_REVIEWED_FOR),
        "`rationale`": f"{MAX_RATIONALE_CHARACTERS:,} characters",
        "A cleared call waits for a claimant for": f"Default {_format_time(CLAIM_WITHIN_SECONDS)}",
        "Sources that a `tool_runner` can create with `retinue connect`": MAX_SOURCES_OF_A_RUNNER,
        "Calls in one claim": f"{MAX_CLAIMED} (default 1)",
        "`answers_within_seconds`": _format_time(MAX_SECONDS),
    }


def _list_rule_limits() -> _Rows:
    return {
        "Estimated cost of a CEL expression": f"{cel.MAX_COST:,} units, each about a byte or a nanosecond",
        "The same cost on small data, checked on saving": f"{cel.MAX_TYPICAL_COST:,} units",
        "Cost of one call's policies, or of its caps": f"{cel.MAX_SHARED_COST:,} units",
        "CEL loop iterations": cel.MAX_ITERATIONS,
        "`hide` paths per grant": _get_field(GrantTermsSerializer, "hide").max_length,
        "One `hide` path": f"{response_filters.MAX_SELECTORS} selectors, {response_filters.MAX_DESCENTS} uses of `..`",
        "Applying `hide` to a response": f"{response_filters.MAX_STEPS:,} steps, or the response is withheld",
        "A cap's amount": MAX_AMOUNT,
        "Calls in a backtest": backtests.MAX_CALLS,
        "Approval lifetime": f"Default {_format_time(EXPIRES_AFTER)}",
        "Claim on an approval": _format_time(CLAIM_LASTS),
        "Approvals per bulk decision": _get_field(BulkDecisionSerializer, "approvals").max_length,
    }


def _list_file_limits() -> _Rows:
    hits = _get_field(SearchQuery, "limit")
    return {
        "File": _format_size(contents.MAX_FILE_BYTES),
        "Path": f"{paths.MAX_PATH_BYTES:,} bytes, and {paths.MAX_NAME_BYTES} per name",
        "Files per run request or message": inputs.MAX_FILES,
        "Files per tool call": f"{attachments.MAX_FILES}, totalling {_format_size(attachments.MAX_BYTES)}",
        "PDF shown to the model": f"{excerpts.MAX_PDF_PAGES} pages, {_format_size(excerpts.MAX_PDF_BYTES)}",
        "One read of an `.xlsx` or `.docx` file": f"{formats.MAX_OFFICE_CHARACTERS:,} characters, "
        f"{_format_time(formats.READING_SECONDS)} and {_format_size(office_reader.MEMORY_BYTES)} of memory. A read can "
        "start at any sheet",
        "Searchable part of a file": f"{indexing.MAX_PASSAGES:,} passages of {indexing.PASSAGE_CHARACTERS:,} "
        f"characters, from {indexing.MAX_PAGES} PDF pages",
        "Results per file search": f"{hits.max_value} (default {hits.default})",
        "Memory": f"{memories.MAX_CHARACTERS:,} characters",
        "Memories per agent and subject": memories.MAX_PER_SCOPE,
        "Files given to a shell command": shell.MAX_FILES,
        "A command's output": f"{_format_size(SandboxLimits.output_bytes)}, then the command is stopped",
        "Changed files saved from a command": f"{SandboxLimits.changed_files}, of "
        f"{_format_size(SandboxLimits.file_bytes)} each",
    }


def _list_eval_limits() -> _Rows:
    return {
        "Cases per eval set": f"{sets.MAX_CASES:,}, of {_format_size(sets.MAX_CASE_BYTES)} each",
        "Imported file of cases": _format_size(case_files.MAX_FILE_BYTES),
        "Trials per eval run": f"{running.MAX_TRIALS:,}, {running.TRIALS_AT_ONCE} at a time",
        "Eval runs in progress per tenant": running.MAX_UNDER_WAY,
        "Runs per agent in insights": insights.MAX_RUNS,
    }


def _list_trigger_and_batch_limits() -> _Rows:
    return {
        "Triggers of a tenant": triggers.MAX_TRIGGERS,
        "A trigger's event": _format_size(settings.DATA_UPLOAD_MAX_MEMORY_SIZE),
        "Age of a signature that has a time": _format_time(signatures.TOLERANCE_SECONDS),
        "An event that reached no run is kept for": _format_time(timedelta(days=trigger_events.KEPT_DAYS)),
        "Items in a batch": batches.MAX_ITEMS,
        "A batch's request or CSV file": _format_size(batch_files.MAX_FILE_BYTES),
        "Unfinished batches of a tenant": batches.MAX_UNFINISHED,
        "Runs of one batch that are under way at once": advancing.RUNS_AT_ONCE,
        "Metadata columns in a batch's CSV results": batch_files.MAX_METADATA_COLUMNS,
    }


def _list_webhook_limits() -> _Rows:
    return {
        "Overlap of a rotated signing secret": _format_time(rotation.MAX_OVERLAP_SECONDS),
        "Time for a webhook's response": _format_time(posting.TIMEOUT_SECONDS),
        "Delivery attempts": f"{len(outbox.BACKOFF) + 1}, over about {sum(outbox.BACKOFF) / 3600:.0f} hours",
        "A receiver's `Retry-After`": _format_time(outbox.MAX_RETRY_AFTER_SECONDS),
        "Delivery history": _format_time(outbox.LOG_KEPT_FOR),
        "Calls in a run's evidence": evidence.MAX_CALLS,
        "A cell in a CSV export": f"{csvtext.MAX_CELL:,} characters",
    }


def _list_sign_in_limits() -> _Rows:
    password = Password()
    return {
        "Password": f"{password.min_length} to {password.max_length} characters",
        "Password attempts per account and IP address": _format_rate(throttle.ACCOUNT_FROM_ADDRESS),
        "Password attempts per account": _format_rate(throttle.ACCOUNT),
        "Attempts per IP address and tenant": _format_rate(throttle.ADDRESS),
        "Two-factor code attempts per person": _format_rate(throttle.ACCOUNT_FROM_ADDRESS),
        "Password reset emails per person": _format_rate(throttle.MAIL),
        "Session": _format_time(sessions.LIFETIME),
        "Invite": _format_time(INVITE_LIFETIME),
    }


def _describe(title: str, rows: _Rows, note: str = "") -> str:
    cells = ([what, limit if isinstance(limit, str) else f"{limit:,}"] for what, limit in rows.items())
    return join_blocks(f"## {title}", note, format_table(["What", "Limit"], cells))


def _get_field(serializer: type[Serializer[Any]], name: str) -> Any:
    return serializer().fields[name]


def _format_size(size: int) -> str:
    unit, scale = next(pair for pair in _SIZE_UNITS if size % pair[1] == 0)
    return f"{size // scale:,} {unit}"


def _format_time(duration: timedelta | float) -> str:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    unit, scale = next((pair for pair in _TIME_UNITS if seconds % pair[1] == 0), ("second", 1))
    return f"{seconds / scale:g} {unit}{'' if seconds == scale else 's'}"


def _format_rate(limit: throttle.Limit) -> str:
    return f"{limit.tries} in {_format_time(limit.window)}"
