"""Routes for evidence, erasure, legal holds and deleting a tenant."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR, Role
from retinue.core.api.serializers import StrictSerializer, Text
from retinue.core.api.views import ApiView, get_action, post_action
from retinue.core.errors import Invalid
from retinue.platform.models import Tenant
from retinue.platform.tenants import current_tenant
from retinue.records import erasure, tenant_deletion
from retinue.records.api.evidence import EvidenceSerializer, collect_evidence
from retinue.records.erasure_plan import plan_erasure
from retinue.run_api.serializers import RunSerializer
from retinue.run_api.views.calls import ToolCallView
from retinue.run_api.views.runs import RunView
from retinue.run_api.views.suspensions import SuspendingOperatorView


class ReasonSerializer(StrictSerializer):
    reason = Text(
        max_length=1000,
        required=False,
        help_text="Why you are doing this. The reason stays in the audit log, so do not name anyone in it.",
    )


class RemainderSerializer(StrictSerializer):
    kind = serializers.ChoiceField(
        ["file", "configuration", "run"],
        help_text="What remains. A `file` is a shared file that the run wrote, which you can erase separately. A "
        "`configuration` is instructions or a pause or hold reason that the run wrote, whose history is "
        "kept. A `run` is another run that saw this run's content, which you can erase too.",
    )
    id = serializers.CharField(
        help_text="The id of the object that remains. For a file, this is the id of the file's workspace."
    )
    path = serializers.CharField(allow_null=True, help_text="The file's path, if `kind` is `file`.")
    reason = serializers.CharField(help_text="Why the object may hold the run's content.")


class ErasedSerializer(StrictSerializer):
    runs = serializers.ListField(
        child=serializers.CharField(),
        help_text="The ids of the other runs that are erased: the run's undos, forks and child runs, later runs of "
        "its thread, and trials of cases captured from it.",
    )
    memories = serializers.ListField(
        child=serializers.CharField(),
        help_text="The ids of the memories that the run wrote or changed, which are deleted. Their text becomes "
        "`(erased)` in other ended runs, eval cases and trials.",
    )
    eval_cases = serializers.ListField(
        child=serializers.CharField(),
        help_text="The ids of the eval cases that were captured from the run, which are deleted.",
    )
    schedules = serializers.ListField(
        child=serializers.CharField(),
        help_text="The ids of the schedules that the run created, which are deleted. The `schedule.updated` events "
        "that quote them lose their content.",
    )
    rubric_examples = serializers.IntegerField(
        help_text="The number of rubric examples that were kept from the run's evaluations, which are removed. The "
        "`rubric.*` events that quote them lose their content."
    )


class ErasurePlanSerializer(StrictSerializer):
    erases = ErasedSerializer(source="*", help_text="What is erased or deleted together with the run.")
    remains = RemainderSerializer(
        many=True, help_text="Objects that may hold the run's content, but are not erased with the run."
    )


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
        """Get the evidence for a run: its request, the agent and tool versions, and the sealed events.

        For each call, the evidence has the deciding rule, every preview, who approved what, the request that was
        sent and the response. A run with more than 500 calls is refused: request each call's evidence instead.
        """
        evidence = collect_evidence(self.get_object(), self.actor)
        return Response(EvidenceSerializer(evidence, context=self.get_serializer_context()).data)

    @get_action(ErasurePlanSerializer, url_path="erase-plan")
    def erase_plan(self, request: Request, id: str) -> Response:
        """Preview an erasure: list what would be erased with the run and what would remain. Nothing is erased."""
        return Response(ErasurePlanSerializer(plan_erasure(self.get_object())).data)

    @post_action(ReasonSerializer, responses=ErasedRunSerializer)
    def erase(self, request: Request, id: str) -> Response:
        """Permanently erase an ended run's content, and Retinue's copies of that content.

        Erasure removes the input, context, metadata, output, transcript, messages, plan and run files; calls'
        arguments, results and previews; reviewers' notes and edits; stored responses to idempotent requests; and the
        content of the run's events. Ids, times, statuses, tools, costs, deciding rules and who decided are kept, and
        the audit log still verifies. Amounts counted against caps are kept under a hash of their key.

        The response is the run, with `erases` and `remains`. It is a 409 while the run is under a legal hold, has an
        unknown outcome in the inbox, or has a captured case that an eval run is using. Erasure does not reach
        backups, earlier exports, or anything already sent to tools, model providers, webhooks and notices.
        """
        run, fields = self.get_object(), self.body(ReasonSerializer)
        plan = ErasurePlanSerializer(plan_erasure(run)).data
        erasure.erase_run(run.id, actor=self.actor, **fields)
        return self.reply(self.get_object(), **plan)

    @post_action(ReasonSerializer)
    def hold(self, request: Request, id: str) -> Response:
        """Place a legal hold on a run. The hold prevents erasure of the run and its related runs, including by
        retention, and prevents deletion of the tenant.
        """
        erasure.set_legal_hold(self.get_object().id, True, actor=self.actor, **self.body(ReasonSerializer))
        return self.reply(self.get_object())

    @post_action(ReasonSerializer, url_path="lift-hold")
    def lift_hold(self, request: Request, id: str) -> Response:
        """Lift a run's legal hold, so that the run can be erased again."""
        erasure.set_legal_hold(self.get_object().id, False, actor=self.actor, **self.body(ReasonSerializer))
        return self.reply(self.get_object())


class CallRecordView(ToolCallView):
    roles = {**ToolCallView.roles, "evidence": {Role.AUDITOR}}

    @get_action(EvidenceSerializer)
    def evidence(self, request: Request, id: str) -> Response:
        """Get the evidence for one tool call. The format is that of a run's evidence, limited to this call."""
        call = self.get_object()
        evidence = collect_evidence(call.run, self.actor, only=call)
        return Response(EvidenceSerializer(evidence, context=self.get_serializer_context()).data)


class DeleteTenantSerializer(StrictSerializer):
    slug = serializers.CharField(help_text="The tenant's slug, as confirmation that you mean to delete this tenant.")


class TenantDeletionView(ApiView[Tenant]):
    roles = {"destroy": {Role.ADMIN}}

    @extend_schema(request=DeleteTenantSerializer, responses={204: None})
    def destroy(self, request: Request) -> Response:
        """Permanently delete the tenant and all of its data, including the audit log. Export both first.

        Every API key stops working and every call is held at once. When the calls in progress have finished, all
        files and rows are removed, and only the server's log records who deleted the tenant. The operator keeps the
        figures of each model call, with no content. A legal hold on the tenant or on any run prevents deletion.
        """
        tenant = current_tenant()
        if self.body(DeleteTenantSerializer)["slug"] != tenant.slug:
            raise Invalid("slug", "This is not the slug of the tenant that the key belongs to.")
        tenant_deletion.delete_tenant(tenant.id, actor=self.actor)
        return Response(status=204)


class DeletingOperatorView(SuspendingOperatorView):
    roles = {**SuspendingOperatorView.roles, "destroy": OPERATOR.roles}

    def destroy(self, request: Request, id: str) -> Response:
        """Permanently delete a tenant and all of its data, including the audit log.

        Every API key of the tenant stops working and every call is held at once. When the calls in progress have
        finished, all files and rows are removed. The tenant's figures stay in `GET /v1/operator/usage`. A legal hold on
        the tenant or on any run prevents deletion.
        """
        tenant_deletion.delete_tenant(self.get_object().id, actor=self.actor)
        return Response(status=204)
