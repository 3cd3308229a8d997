"""Maps every URL to its view."""

from django.urls import include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularSwaggerView
from rest_framework.routers import SimpleRouter

from retinue.agents.api.access import ToolAccessView
from retinue.agents.api.grants import GrantView
from retinue.agents.api.member_names import MemberNamesView
from retinue.agents.api.rubrics import RubricView
from retinue.agents.api.sample import SampleView
from retinue.approvals.api.activity import ActivityView
from retinue.approvals.api.approvals import ApprovalView
from retinue.approvals.api.dry_run import BacktestingCapView, BacktestingPolicyView, ExplainingAgentView
from retinue.approvals.api.inbox import InboxView
from retinue.approvals.api.rule_drafts import BacktestingRuleView
from retinue.audit.api import AuditKeyView, SealView
from retinue.batches.api import BatchView
from retinue.core.api import errors
from retinue.core.api.views import ApiView
from retinue.evals.api.cases import CaseView
from retinue.evals.api.eval_runs import EvalRunView
from retinue.evals.api.insights import InsightView
from retinue.evals.api.rollouts import RolloutView
from retinue.evals.api.sets import EvalSetView
from retinue.gateway.api.calls import GatewayCallView, GatewayToolView
from retinue.gateway.api.connections import ConnectionView
from retinue.gateway.api.keys import AgentKeyView
from retinue.gateway.api.tool_runners import CallbackView, ToolRunnerView
from retinue.hosting.api.tenants import TemplatedTenantView
from retinue.manifest.api import ManifestView
from retinue.notices.api import DeliveryView, WebhookView
from retinue.notices.slack.api import SlackLinkView, SlackRequestView
from retinue.platform.api.credentials import CredentialView
from retinue.platform.api.identity_providers import IdentityProviderView
from retinue.platform.api.keys import ApiKeyView
from retinue.platform.api.me import MeView
from retinue.platform.api.members import InviteView, MemberView
from retinue.platform.api.providers import ModelProviderView
from retinue.records.api.audit_export import ExportingAuditView
from retinue.records.api.tenant_export import TenantExportView
from retinue.records.api.views import CallRecordView, RunRecordView, TenantDeletionView
from retinue.run_api.views.conversations import RunConversationView
from retinue.run_api.views.customers import CustomerStreamView
from retinue.run_api.views.digest import DigestView
from retinue.run_api.views.evaluations import EvaluationView
from retinue.run_api.views.pauses import PausableTenantView, PausableToolView
from retinue.run_api.views.prompts import PromptView
from retinue.run_api.views.schedules import ScheduleView
from retinue.server import health, installation, metrics_endpoint, openapi
from retinue.tools.api.sources import ToolSourceView
from retinue.triggers.api import InboundView, TriggerEventView, TriggerView
from retinue.workspace.api.files import FilesView, FileView
from retinue.workspace.api.memories import MemoryView
from retinue.workspace.api.workspaces import WorkspaceGrantView, WorkspaceView

_ID = ApiView.lookup_value_regex

# Django tries the routes in order, so these come first.
busiest = SimpleRouter(trailing_slash=False)
busiest.register("runs", RunRecordView, "runs")
busiest.register("approvals", ApprovalView, "approvals")
busiest.register("gateway/calls", GatewayCallView, "gateway_calls")

router = SimpleRouter(trailing_slash=False)
router.register("runs", CustomerStreamView, "customer")
router.register("runs", RunConversationView, "runs")
router.register("tool-calls", CallRecordView, "tool_calls")
router.register("tenants", TemplatedTenantView, "tenants")
router.register("tenant/sample", SampleView, "sample")
router.register("members", MemberView, "members")
router.register("invites", InviteView, "invites")
router.register("api-keys", ApiKeyView, "api_keys")
router.register("credentials", CredentialView, "credentials")
router.register("model-providers", ModelProviderView, "model_providers")
router.register("identity-providers", IdentityProviderView, "identity_providers")
router.register("tool-access", ToolAccessView, "tool_access")
router.register("tools", PausableToolView, "tools")
router.register("tool-sources", ToolSourceView, "tool_sources")
router.register("agents", ExplainingAgentView, "agents")
router.register(rf"agents/(?P<agent>{_ID})/grants", GrantView, "grants")
router.register(rf"agents/(?P<agent>{_ID})/rollouts", RolloutView, "rollouts")
router.register("rubrics", RubricView, "rubrics")
router.register("evaluations", EvaluationView, "evaluations")
router.register("eval-sets", EvalSetView, "eval_sets")
router.register(rf"eval-sets/(?P<eval_set>{_ID})/cases", CaseView, "eval_cases")
router.register("eval-runs", EvalRunView, "eval_runs")
router.register("insights", InsightView, "insights")
router.register("workspaces", WorkspaceView, "workspaces")
router.register("workspaces", FilesView, "files")
router.register(rf"workspaces/(?P<workspace>{_ID})/grants", WorkspaceGrantView, "workspace_grants")
router.register("memories", MemoryView, "memories")
router.register("prompts", PromptView, "prompts")
router.register("schedules", ScheduleView, "schedules")
router.register("triggers", TriggerView, "triggers")
router.register("trigger-events", TriggerEventView, "trigger_events")
router.register("batches", BatchView, "batches")
router.register("rules", BacktestingRuleView, "rules")
router.register("policies", BacktestingPolicyView, "policies")
router.register("caps", BacktestingCapView, "caps")
router.register("inbox", InboxView, "inbox")
router.register("audit-events", ExportingAuditView, "audit_events")
router.register("audit-keys", AuditKeyView, "audit_keys")
router.register("webhooks", WebhookView, "webhooks")
router.register("deliveries", DeliveryView, "deliveries")
router.register("slack-links", SlackLinkView, "slack_links")

urlpatterns = [
    path("v1/", include(busiest.urls)),
    path("", RedirectView.as_view(url="/console")),
    path("", include("retinue.console.urls")),
    path("healthz", health.alive),
    path("readyz", health.ready),
    path("metrics", metrics_endpoint.serve),
    path("docs", SpectacularSwaggerView.as_view(url_name="openapi"), name="docs"),
    path("v1/openapi.json", openapi.serve, name="openapi"),
    path("v1/tenant", PausableTenantView.as_view({"get": "retrieve", "patch": "partial_update"}, basename="tenant")),
    path("v1/tenant/pause", PausableTenantView.as_view({"post": "pause"}, basename="tenant")),
    path("v1/tenant/resume", PausableTenantView.as_view({"post": "resume"}, basename="tenant")),
    path("v1/tenant/rotate-secret", PausableTenantView.as_view({"post": "rotate_secret"}, basename="tenant")),
    path("v1/tenant/export", TenantExportView.as_view({"get": "export"}, basename="tenant")),
    path("v1/tenant/delete", TenantDeletionView.as_view({"post": "destroy"}, basename="tenant")),
    path("v1/operator/health", installation.HealthView.as_view({"get": "retrieve"}, basename="operator_health")),
    path("v1/audit-seal", SealView.as_view({"get": "retrieve"}, basename="audit_seal")),
    path("v1/me", MeView.as_view({"get": "retrieve", "patch": "partial_update"}, basename="me")),
    path("v1/me/password", MeView.as_view({"post": "set_password"}, basename="me")),
    path("v1/me/totp", MeView.as_view({"post": "offer_totp"}, basename="me")),
    path("v1/me/totp/confirm", MeView.as_view({"post": "confirm_totp"}, basename="me")),
    path("v1/me/totp/recovery-codes", MeView.as_view({"post": "renew_recovery_codes"}, basename="me")),
    path("v1/me/totp/remove", MeView.as_view({"post": "remove_totp"}, basename="me")),
    path("v1/activity", ActivityView.as_view({"get": "retrieve"}, basename="activity")),
    path("v1/manifest", ManifestView.as_view({"get": "retrieve", "post": "apply"}, basename="manifest")),
    path("v1/member-names", MemberNamesView.as_view({"get": "retrieve"}, basename="member_names")),
    path("v1/digest", DigestView.as_view({"get": "retrieve"}, basename="digest")),
    re_path(rf"^v1/agents/(?P<agent>{_ID})/keys$", AgentKeyView.as_view({"post": "create_key"}, basename="agents")),
    path("v1/gateway/tools", GatewayToolView.as_view({"get": "retrieve"}, basename="gateway_tools")),
    path("v1/tool-calls/claim", ToolRunnerView.as_view({"post": "claim"}, basename="tool_calls")),
    re_path(
        rf"^v1/tool-calls/(?P<id>{_ID})/result$", ToolRunnerView.as_view({"post": "result"}, basename="tool_calls")
    ),
    *(
        re_path(
            rf"^v1/tool-sources/(?P<id>{_ID})/{name}$", ConnectionView.as_view({"post": name}, basename="tool_sources")
        )
        for name in ("connect", "claim", "result")
    ),
    re_path(rf"^v1/inbound/(?P<address>{_ID})$", InboundView.as_view({"post": "receive"}, basename="triggers")),
    re_path(rf"^v1/slack/(?P<address>{_ID})$", SlackRequestView.as_view({"post": "receive"}, basename="slack")),
    re_path(rf"^v1/callbacks/(?P<token>{_ID})$", CallbackView.as_view({"post": "create"}, basename="callbacks")),
    re_path(
        rf"^v1/workspaces/(?P<id>{_ID})/files/(?P<path>[\s\S]+)$",
        FileView.as_view({"get": "download", "put": "upload", "delete": "destroy"}, basename="files"),
    ),
    path("v1/", include("retinue.run_api.thread_urls")),
    path("v1/", include("retinue.connections.urls")),
    path("v1/", include("retinue.hosting.urls")),
    path("v1/", include("retinue.metering.urls")),
    path("v1/", include(router.urls)),
]

handler400 = errors.bad_request
handler404 = errors.no_such_route
handler500 = errors.server_error
