"""The route that downloads everything that a tenant has stored."""

import base64
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from retinue.agents.api.agents import AgentSerializer, query_agents
from retinue.agents.api.behaviour import AgentVersionSerializer
from retinue.agents.api.grants import GrantSerializer, query_grants
from retinue.agents.api.plain_rules import PlainRuleSerializer
from retinue.agents.api.policies import CapSerializer, PolicySerializer
from retinue.agents.api.rubrics import RubricSerializer
from retinue.agents.models import AgentVersion, Cap, PlainRule, Policy, Rollout, Rubric
from retinue.approvals.access import find_approvals_in_full
from retinue.approvals.api.approval_serializers import ApprovalSerializer
from retinue.audit import services as audit
from retinue.audit.api import AuditKeySerializer, EventSerializer
from retinue.audit.models import SigningKey
from retinue.batches.api import query_results
from retinue.batches.serializers import BatchResultSerializer, BatchSerializer
from retinue.connections.api import ConnectionSerializer, OAuthAppSerializer
from retinue.connections.models import Connection, OAuthApp
from retinue.core.actors import Actor, Role
from retinue.core.api.downloads import JSON_LINES, Piece, download, encode_json_lines, iterate_pages
from retinue.core.api.filters import refuse_unknown_parameters
from retinue.core.api.serializers import Dollars, StrictSerializer, as_id_field
from retinue.core.api.views import ApiView
from retinue.evals.api.cases import CaseSerializer
from retinue.evals.api.eval_runs import EvalRunSerializer, TrialSerializer
from retinue.evals.api.rollouts import RolloutSerializer
from retinue.evals.api.sets import EvalSetSerializer
from retinue.evals.models import EvalCase, EvalRun, EvalSet, Trial
from retinue.loop.context import transcript
from retinue.notices.api import DeliverySerializer, WebhookSerializer
from retinue.notices.models import Delivery, Webhook
from retinue.notices.slack.api import SlackLinkSerializer
from retinue.notices.slack.links import find_links
from retinue.platform.api.credentials import CredentialSerializer
from retinue.platform.api.identity_providers import IdentityProviderSerializer
from retinue.platform.api.keys import ApiKeySerializer
from retinue.platform.api.me import MeSerializer
from retinue.platform.api.providers import ModelProviderSerializer
from retinue.platform.api.tenants import TenantSerializer
from retinue.platform.members import PEOPLE_AND_SERVICES
from retinue.platform.models import ApiKey, Credential, IdentityProvider, Member, ModelProvider, Tenant
from retinue.run_api.access import query_calls
from retinue.run_api.serializers import MessageSerializer, RunSerializer, TurnSerializer
from retinue.run_api.views.calls import ToolCallSerializer
from retinue.run_api.views.evaluations import EvaluationSerializer
from retinue.run_api.views.prompts import PromptSerializer
from retinue.run_api.views.schedules import ScheduleSerializer
from retinue.runs.models import Batch, Evaluation, Message, Prompt, Run, Schedule, Spend, Turn
from retinue.tools.api.sources import ToolSourceSerializer
from retinue.tools.api.tools import ToolSerializer, ToolVersionSerializer
from retinue.tools.models import Tool, ToolSource, ToolVersion
from retinue.triggers.api import TriggerEventWithBodySerializer, TriggerSerializer
from retinue.triggers.models import Trigger, TriggerEvent
from retinue.workspace import contents
from retinue.workspace.api.file_serializers import FileSerializer
from retinue.workspace.api.memories import MemorySerializer
from retinue.workspace.api.workspaces import WorkspaceGrantSerializer, WorkspaceSerializer
from retinue.workspace.models import Content, FileVersion, Memory, Workspace, WorkspaceGrant


class _TurnOfRun(TurnSerializer):
    run = as_id_field("run_id")


class _SourceWithDocument(ToolSourceSerializer):
    document = serializers.CharField()


class _ItemWithRequest(BatchResultSerializer):
    request = serializers.JSONField()


class _ModelCall(StrictSerializer):
    run = as_id_field("run_id")
    provider = as_id_field("provider_id")
    user_key = serializers.CharField()
    model = serializers.CharField()
    input_tokens = serializers.IntegerField()
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    cost_usd = Dollars()
    is_estimate = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class _FileContent(StrictSerializer):
    sha256 = serializers.CharField()
    content_base64 = serializers.SerializerMethodField()

    def get_content_base64(self, content: Content) -> str | None:
        """Return None if the storage has lost the file, so that one lost file does not fail the whole export."""
        with suppress(contents.StorageFailed):
            return base64.b64encode(contents.read(content)).decode()
        return None


def list_tenant_contents(actor: Actor) -> dict[str, tuple[QuerySet[Any], type[BaseSerializer[Any]]]]:
    """Return the rows and serializer for each kind of object. These are the API's serializers, so no secret leaks."""
    return {
        "tenant": (Tenant.objects.all(), TenantSerializer),
        "member": (Member.objects.filter(PEOPLE_AND_SERVICES), MeSerializer),
        "api_key": (ApiKey.objects.all(), ApiKeySerializer),
        "credential": (Credential.objects.all(), CredentialSerializer),
        "oauth_app": (OAuthApp.objects.all(), OAuthAppSerializer),
        "connection": (Connection.objects.select_related("app"), ConnectionSerializer),
        "model_provider": (ModelProvider.objects.all(), ModelProviderSerializer),
        "identity_provider": (IdentityProvider.objects.all(), IdentityProviderSerializer),
        "webhook": (Webhook.objects.all(), WebhookSerializer),
        "slack_link": (find_links().select_related("api_key"), SlackLinkSerializer),
        "tool_source": (ToolSource.objects.all(), _SourceWithDocument),
        "tool": (Tool.objects.all(), ToolSerializer),
        "tool_version": (ToolVersion.objects.all(), ToolVersionSerializer),
        "agent": (query_agents(), AgentSerializer),
        "agent_version": (AgentVersion.objects.select_related("agent"), AgentVersionSerializer),
        "grant": (query_grants(), GrantSerializer),
        "rule": (PlainRule.objects.select_related("tool"), PlainRuleSerializer),
        "policy": (Policy.objects.all(), PolicySerializer),
        "cap": (Cap.objects.all(), CapSerializer),
        "rubric": (Rubric.objects.all(), RubricSerializer),
        "rollout": (Rollout.objects.all(), RolloutSerializer),
        "eval_set": (EvalSet.objects.all(), EvalSetSerializer),
        "eval_case": (EvalCase.objects.all(), CaseSerializer),
        "eval_run": (EvalRun.objects.all(), EvalRunSerializer),
        "trial": (Trial.objects.all(), TrialSerializer),
        "evaluation": (Evaluation.objects.all(), EvaluationSerializer),
        "prompt": (Prompt.objects.all(), PromptSerializer),
        "schedule": (Schedule.objects.all(), ScheduleSerializer),
        "trigger": (Trigger.objects.all(), TriggerSerializer),
        "trigger_event": (TriggerEvent.objects.all(), TriggerEventWithBodySerializer),
        "batch": (Batch.objects.all(), BatchSerializer),
        "batch_item": (query_results(), _ItemWithRequest),
        "workspace": (Workspace.objects.all(), WorkspaceSerializer),
        "workspace_grant": (WorkspaceGrant.objects.all(), WorkspaceGrantSerializer),
        "file": (FileVersion.objects.select_related("content"), FileSerializer),
        "file_content": (Content.objects.filter(pk__in=FileVersion.objects.values("content")), _FileContent),
        "memory": (Memory.objects.all(), MemorySerializer),
        "run": (Run.objects.select_related(*RunSerializer.related), RunSerializer),
        "message": (Message.objects.all(), MessageSerializer),
        "turn": (Turn.objects.all(), _TurnOfRun),
        "tool_call": (query_calls(actor), ToolCallSerializer),
        "approval": (find_approvals_in_full(actor), ApprovalSerializer),
        "model_call": (Spend.objects.filter(is_reserved=False), _ModelCall),
        "delivery": (Delivery.objects.select_related("event"), DeliverySerializer),
        "audit_key": (SigningKey.objects.all(), AuditKeySerializer),
        "event": (audit.query_events(), EventSerializer),
    }


class TenantExportView(ApiView[Tenant]):
    roles = {"export": {Role.ADMIN}}

    @extend_schema(responses={(200, JSON_LINES): str})
    def export(self, request: Request) -> HttpResponseBase:
        """Download everything that the tenant has stored, except secrets, as JSON Lines.

        Each line has a `kind`, and `data` in the format of that object's own route. A file's bytes are in a
        `file_content` line, identified by SHA-256. The last line has the kind `end` and the count of each kind.

        The export is read a page at a time, so pause the tenant first if you need a consistent snapshot. The events
        in this export carry no seal, so have an auditor export the audit log too.
        """
        refuse_unknown_parameters(request, [])
        audit.record("tenant.exported", {}, actor=self.actor)
        return download(self._stream_lines(), content_type=JSON_LINES, filename="tenant.jsonl")

    def _stream_lines(self) -> Iterator[Piece]:
        counts: Counter[str] = Counter()
        for kind, (rows, serializer_class) in list_tenant_contents(self.actor).items():
            for page in iterate_pages(rows, size=1 if kind == "file_content" else 100):
                counts[kind] += len(page)
                objects = transcript.inline_results(page) if kind == "turn" else page
                serializer = serializer_class(objects, many=True, context={"view": self})
                yield (
                    partial(_encode_lines, kind, serializer)
                    if kind == "file_content"
                    else _encode_lines(kind, serializer)
                )
        yield encode_json_lines([{"kind": "end", "data": counts}])


def _encode_lines(kind: str, serializer: BaseSerializer[Any]) -> bytes:
    return encode_json_lines([{"kind": kind, "data": data} for data in serializer.data])
