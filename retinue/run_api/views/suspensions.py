"""The operator's routes that suspend a tenant. They are here because a suspension acts on runs."""

from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import post_action
from retinue.engine import pausing
from retinue.platform import tenants
from retinue.platform.api.operator import OperatorReasonSerializer, OperatorTenantView


class SuspendingOperatorView(OperatorTenantView):
    roles = {**OperatorTenantView.roles, "suspend": OPERATOR.roles, "unsuspend": OPERATOR.roles}

    @post_action(OperatorReasonSerializer)
    def suspend(self, request: Request, id: str) -> Response:
        """Suspend a tenant. Its runs pause, and its keys, sign-ins and triggers get 403 `suspended`.

        No call to a tool or a model starts after the response. A call that was already sent can still report its
        result. Nothing is deleted, but approvals still expire. The tenant's admins get a notice, and cannot end the
        suspension.
        """
        tenant = self.get_object()
        tenants.suspend_tenant(tenant.id, actor=self.actor, **self.body(OperatorReasonSerializer))
        with self.outside_scope(only_reply_follows=True):
            pausing.wait_for_workers(tenant.id)
        return self.reply(self.get_object())

    @post_action(None)
    def unsuspend(self, request: Request, id: str) -> Response:
        """End a tenant's suspension. Its keys work again, and its runs continue unless the tenant has paused them."""
        self.body(StrictSerializer)
        tenants.unsuspend_tenant(self.get_object().id, actor=self.actor)
        return self.reply(self.get_object())
