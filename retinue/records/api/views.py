"""Routes for evidence, erasure, legal holds and deleting a tenant."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR, Role
from retinue.core.api.serializers import StrictSerializer, Text
from retinue.core.api.views import ApiView, get_action, post_action
from retinue.core.errors import Invalid
from retinue.platform.api.tenants import OperatorTenantView
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.records import erasure, tenant_deletion
from retinue.records.api.evidence import EvidenceSerializer, collect_evidence
from retinue.records.erasure_plan import plan_erasure
from retinue.run_api.serializers import RunSerializer
from retinue.run_api.views.calls import ToolCallView
from retinue.run_api.views.runs import RunView


class ReasonSerializer(StrictSerializer):
    reason = Text(max_length=1000, required=False, help_text="It stays on the record, so name no one in it.")


class RemainderSerializer(StrictSerializer):
    kind = serializers.ChoiceField(["file", "configuration", "run"])
    id = serializers.CharField(help_text="For a file, its workspace's.")
    path = serializers.CharField(allow_null=True, help_text="Of a file.")
    reason = serializers.CharField()


class ErasedSerializer(StrictSerializer):
    runs = serializers.ListField(child=serializers.CharField(), help_text="The other runs that are erased with it.")
    memories = serializers.ListField(child=serializers.CharField())
    eval_cases = serializers.ListField(child=serializers.CharField())
    schedules = serializers.ListField(child=serializers.CharField())
    rubric_examples = serializers.IntegerField()


class ErasurePlanSerializer(StrictSerializer):
    erases = ErasedSerializer(source="*", help_text="What goes with the run.")
    remains = RemainderSerializer(many=True, help_text="What may hold the run's words, and is not erased with it.")


class ErasedRunSerializer(RunSerializer, ErasurePlanSerializer):
    pass


class RunRecordView(RunView):
    roles = {
        **RunView.roles,
        "evidence": {Role.AUDITOR},
        **{name: {Role.ADMIN} for name in ("erase", "erase_plan", "hold", "lift_hold")},
    }

    @get_action(EvidenceSerializer)
    def evidence(self, request: Request, id: str) -> Response:
        """The request, the versions, and for each call the rule, the previews, the votes and the exchange."""
        evidence = collect_evidence(self.get_object(), self.actor)
        return Response(EvidenceSerializer(evidence, context=self.get_serializer_context()).data)

    @get_action(ErasurePlanSerializer, url_path="erase-plan")
    def erase_plan(self, request: Request, id: str) -> Response:
        """What erasing the run would take with it, and what it would leave. Nothing is erased."""
        return Response(ErasurePlanSerializer(plan_erasure(self.get_object())).data)

    @post_action(ReasonSerializer, responses=ErasedRunSerializer)
    def erase(self, request: Request, id: str) -> Response:
        """Erase an ended run's content and Retinue's copies of it, for good. The audit chain still verifies."""
        run, fields = self.get_object(), self.body(ReasonSerializer)
        plan = ErasurePlanSerializer(plan_erasure(run)).data
        erasure.erase_run(run.id, actor=self.actor, **fields)
        return self.reply(self.get_object(), **plan)

    @post_action(ReasonSerializer)
    def hold(self, request: Request, id: str) -> Response:
        """Place a legal hold, under which the run is not erased and its tenant is not deleted."""
        erasure.set_legal_hold(self.get_object().id, True, actor=self.actor, **self.body(ReasonSerializer))
        return self.reply(self.get_object())

    @post_action(ReasonSerializer, url_path="lift-hold")
    def lift_hold(self, request: Request, id: str) -> Response:
        """Lift the run's legal hold."""
        erasure.set_legal_hold(self.get_object().id, False, actor=self.actor, **self.body(ReasonSerializer))
        return self.reply(self.get_object())


class CallRecordView(ToolCallView):
    roles = {**ToolCallView.roles, "evidence": {Role.AUDITOR}}

    @get_action(EvidenceSerializer)
    def evidence(self, request: Request, id: str) -> Response:
        """Its run's evidence, narrowed to this call."""
        call = self.get_object()
        evidence = collect_evidence(call.run, self.actor, only=call)
        return Response(EvidenceSerializer(evidence, context=self.get_serializer_context()).data)


class DeleteTenantSerializer(StrictSerializer):
    slug = serializers.CharField(help_text="The tenant's own, to show that you mean it.")


class TenantDeletionView(ApiView[Tenant]):
    roles = {"destroy": {Role.ADMIN}}

    @extend_schema(request=DeleteTenantSerializer, responses={204: None})
    def destroy(self, request: Request) -> Response:
        """Delete the tenant and all of its data, the audit log included, for good. Export them first."""
        tenant = current_tenant()
        if self.body(DeleteTenantSerializer)["slug"] != tenant.slug:
            raise Invalid("slug", "This is not the slug of the tenant that the key belongs to.")
        tenant_deletion.delete_tenant(tenant.id, actor=self.actor)
        return Response(status=204)


class DeletingOperatorView(OperatorTenantView):
    roles = {**OperatorTenantView.roles, "destroy": OPERATOR.roles}

    def destroy(self, request: Request, id: str) -> Response:
        """Delete a tenant and all of its data, the audit log included, for good."""
        tenant_deletion.delete_tenant(self.get_object().id, actor=self.actor)
        return Response(status=204)
