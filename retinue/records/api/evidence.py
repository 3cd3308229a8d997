"""Collects the evidence for one run or one call: the request, rules, approvals, HTTP exchanges and sealed events."""

from collections import defaultdict
from typing import Any

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from rest_framework import serializers

from retinue.agents.api.behaviour import AgentVersionSerializer
from retinue.approvals.access import find_approvals_in_full
from retinue.approvals.api.approval_serializers import ApprovalSerializer
from retinue.audit import sealed_log, sealer
from retinue.calls.attempts import make_headers
from retinue.calls.ledger import compute_result_digest
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.api.serializers import JSONObject, StrictSerializer
from retinue.core.errors import TooLarge
from retinue.core.scope import database_now
from retinue.origins.tracing import fill_in_origins
from retinue.platform.api.members import MemberSerializer
from retinue.platform.models import Member
from retinue.run_api.access import query_calls
from retinue.run_api.serializers import RunSerializer
from retinue.run_api.views.calls import ToolCallSerializer
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.tools.api.tools import ToolVersionSerializer
from retinue.tools.executor import describe_request

MAX_CALLS = 500


class SentSerializer(StrictSerializer):
    method = serializers.CharField()
    url = serializers.CharField()
    headers = serializers.DictField(child=serializers.CharField())
    body = serializers.CharField(allow_null=True)


class ReceivedSerializer(StrictSerializer):
    http_status = serializers.IntegerField(allow_null=True)
    headers = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="The response headers that were kept, if any."
    )
    body = serializers.CharField(
        allow_null=True,
        help_text="The response body as it is stored. The event that settled the call holds the body's SHA-256.",
    )


class ExchangeSerializer(StrictSerializer):
    sent = SentSerializer(
        allow_null=True,
        help_text="The request, without its credential, rebuilt from the stored call by the code that sent it. Null "
        "if nothing was sent or the run was erased.",
    )
    received = ReceivedSerializer(allow_null=True, help_text="The tool's response. Null if there was none.")
    matches_events = serializers.BooleanField(
        allow_null=True,
        help_text="Whether the stored arguments and result match the arguments and SHA-256 in the sealed events. "
        "Null if the run was erased.",
    )


class CompanionEvidenceSerializer(ExchangeSerializer):
    id = serializers.CharField()
    purpose = serializers.CharField(
        help_text="`before` for a preview, `after` for a preview taken after the call succeeded, or `reconcile` for "
        "a check of an unknown outcome."
    )
    status = serializers.CharField()
    settled_at = serializers.DateTimeField(allow_null=True)


class CallEvidenceSerializer(ExchangeSerializer):
    tool_call = ToolCallSerializer(help_text="The call, including the `rule` that decided it.")
    tool_version = ToolVersionSerializer(allow_null=True, help_text="The version of the tool that was called.")
    companions = CompanionEvidenceSerializer(
        many=True, help_text="Every preview and reconcile check that Retinue made for the call."
    )
    approvals = ApprovalSerializer(
        many=True, help_text="The call's approvals, oldest first, each with its reviewers' decisions."
    )


class EvidenceSerializer(StrictSerializer):
    generated_at = serializers.DateTimeField()
    run = RunSerializer(help_text="The run, including its request and how it ended.")
    agent_version = AgentVersionSerializer(help_text="The version of the agent that the run used.")
    calls = CallEvidenceSerializer(many=True, help_text="The evidence for each call, oldest first.")
    members = MemberSerializer(many=True, help_text="Every member who took part, with their current details.")
    events = serializers.ListField(
        child=JSONObject(),
        help_text="The related events with their hashes, exactly as they appear in the audit log export. Verify the "
        "export to confirm that the events are genuine.",
    )


def collect_evidence(run: Run, actor: Actor, *, only: ToolCall | None = None) -> dict[str, Any]:
    calls = query_calls(actor).filter(Q(pk=only.pk) if only else Q(), run=run).order_by("position")
    if calls.count() > MAX_CALLS:
        raise TooLarge("too_large", f"This run has more than {MAX_CALLS} calls. Ask for each call's evidence.")
    approvals = defaultdict(list)
    for approval in find_approvals_in_full(actor).filter(tool_call__in=calls.values("pk")).order_by("id"):
        approvals[approval.tool_call_id].append(approval)
    sealer.seal_now()
    events = sealed_log.query_sealed_events().filter(run_id=run.id).order_by("sequence")
    lines = sealed_log.build_lines(list(_filter_events_of_call(only, events) if only and not run.erased_at else events))
    involved = {*run.involved, *(line["actor"] for line in lines)}
    involved |= {(line["data"] or {}).get("relayed_by", "") for line in lines}
    sealed = _read_sealed_exchanges(lines)
    found = list(calls.prefetch_related("companion_rows__tool_version"))
    fill_in_origins(found)
    return {
        "generated_at": database_now(),
        "run": run,
        "agent_version": run.agent_version,
        "calls": [
            {
                "tool_call": call,
                "tool_version": call.tool_version,
                "companions": [
                    vars(companion) | _build_exchange(run, companion, sealed) for companion in call.companions
                ],
                "approvals": approvals[call.id],
                **_build_exchange(run, call, sealed),
            }
            for call in found
        ],
        "members": Member.objects.filter(pk__in=involved).order_by("id"),
        "events": lines,
    }


def _filter_events_of_call(call: ToolCall, events: QuerySet[Any]) -> QuerySet[Any]:
    """Narrow a run's events to its request, the model reply that asked for the call, and the call's own events."""
    reply = Q(type="model.replied", text__startswith=f'{{"step":{call.step},')
    own = Q(text__contains=f'"tool_call":"{call.id}"')
    events = events.alias(text=Cast("data", TextField()))
    return events.filter(Q(type__in=["run.created", "run.erased"]) | reply | own)


def _read_sealed_exchanges(lines: list[dict[str, Any]]) -> dict[str, list[Any]]:
    """Return each call's last arguments and result digest, as the sealed events record them."""
    found: dict[str, list[Any]] = defaultdict(lambda: [None, None])
    for line in lines:
        data, (subject, _, verb) = line["data"], line["type"].partition(".")
        if data and subject in ("tool_call", "preview", "reconcile"):
            exchange = found[data.get("companion") or data["tool_call"]]
            if verb in ("requested", "edited"):
                exchange[0] = data["arguments" if verb == "requested" else "after"]
            elif verb in (*CallStatus.values, "redacted"):
                exchange[1] = data.get("result_sha256")
    return found


def _build_exchange(run: Run, call: ToolCall, sealed: dict[str, list[Any]]) -> dict[str, Any]:
    # The request is not stored. The code that sent it rebuilds it from a version and arguments that cannot change.
    version = call.tool_version
    was_sent = call.attempts and version and not run.erased_at
    sent = describe_request(version, call.arguments, make_headers(run, call)) if version and was_sent else None
    received = {"http_status": call.http_status, "body": call.result} if call.http_status or call.result else None
    if received and call.response_headers:
        received["headers"] = call.response_headers
    stored = [call.arguments, compute_result_digest(call.result)]
    matches = None if run.erased_at else jsontext.encode(stored) == jsontext.encode(sealed[call.id])
    return {"sent": sent, "received": received, "matches_events": matches}
