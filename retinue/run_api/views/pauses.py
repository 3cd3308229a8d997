"""The routes that pause and resume a tenant, an agent or a tool. They are here because a pause acts on runs."""

from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.agents import AgentView
from retinue.agents.models import Agent
from retinue.core.actors import Role
from retinue.core.api.serializers import StrictSerializer, Text
from retinue.core.api.views import ApiView, post_action
from retinue.engine import pausing
from retinue.platform.api.tenants import TenantView
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.tools.api.tools import ToolView
from retinue.tools.models import Tool

_ROLES = {"pause": {Role.ADMIN}, "resume": {Role.ADMIN}}


class PauseSerializer(StrictSerializer):
    reason = Text(
        max_length=1000,
        required=False,
        allow_null=True,
        allow_blank=True,
        help_text="Why you are pausing. The reason is shown as `pause_reason`, and is kept in the audit log.",
    )


class PauseSwitch(ApiView[Any]):
    def lock_target(self) -> Tenant | Agent | Tool:
        target = self.get_object()
        target.lock()
        return target  # type: ignore[no-any-return]

    @post_action(PauseSerializer)
    def pause(self, request: Request, **_: str) -> Response:
        """Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
        retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
        New runs and decisions are still accepted, and approvals still expire.
        """
        target = self.lock_target()
        pausing.pause(target, actor=self.actor, **self.body(PauseSerializer))
        with self.outside_scope(only_reply_follows=True):
            pausing.wait_for_workers(target.tenant_id)
        return self.reply(self.get_object())

    @post_action(None)
    def resume(self, request: Request, **_: str) -> Response:
        """End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically."""
        target = self.lock_target()
        self.body(StrictSerializer)
        pausing.resume(target, actor=self.actor)
        with self.outside_scope(only_reply_follows=True):
            pausing.enqueue_unpaused_runs(target)
        return self.reply(self.get_object())


class PausableAgentView(AgentView, PauseSwitch):
    roles = {**AgentView.roles, **_ROLES}


class PausableToolView(ToolView, PauseSwitch):
    roles = {**ToolView.roles, **_ROLES}


class PausableTenantView(TenantView, PauseSwitch):
    roles = {**TenantView.roles, **_ROLES}

    def get_object(self) -> Tenant:
        return current_tenant()

    def lock_target(self) -> Tenant:
        return Tenant.objects.select_for_update(no_key=True).get()
