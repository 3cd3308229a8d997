"""The operator's routes for rollouts of templates."""

from typing import Any

import django_filters
from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.behaviour import VersionNumber
from retinue.core.actors import OPERATOR
from retinue.core.api.filters import ReferenceFilter
from retinue.core.api.serializers import StrictSerializer, as_id_field
from retinue.core.api.views import ApiView, RecordView, get_action, post_action
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.hosting import rollouts
from retinue.hosting.models import PENDING, Template, TemplateRollout, TemplateUpgrade, UpgradeStatus
from retinue.platform.models import Tenant

MAX_FAILURES_SHOWN = 20
WAITING = "waiting"
STATUSES = [*UpgradeStatus.values, WAITING]


def query_upgrades(rollout: TemplateRollout) -> QuerySet[Any]:
    deleted = Tenant.objects.filter(deleted_at__isnull=False).values("id")
    is_waiting = PENDING & Q(tenant_id__in=rollouts.find_frozen_tenants())
    upgrades = rollouts.find_upgrades(rollout).exclude(tenant_id__in=deleted)
    return upgrades.annotate(
        shown_status=Case(When(is_waiting, then=Value(WAITING)), default=F("status"), output_field=TextField()),
        slug=Subquery(Tenant.objects.filter(pk=OuterRef("tenant_id")).values("slug")),
    )


class TemplateUpgradeSerializer(StrictSerializer):
    id = serializers.CharField()
    tenant = as_id_field("tenant_id", help_text="The tenant's id.")
    slug = serializers.CharField(help_text="The tenant's slug.")
    status = serializers.ChoiceField(STATUSES, source="shown_status", help_text="As in the rollout's `counts`.")
    from_version = serializers.IntegerField(
        allow_null=True, help_text="The version that the tenant had before the upgrade. Null until it is upgraded."
    )
    code = serializers.CharField(
        allow_null=True,
        help_text="Why the tenant failed or was skipped, such as `conflict`, `name_taken` or `missing_credential`. "
        "For an upgraded tenant, `drafted` means that an agent's new behaviour is not live yet.",
    )
    detail = serializers.CharField(
        allow_null=True,
        help_text="The reason in words. It names only what is in the template. The tenant's audit log has the rest.",
    )
    ended_at = serializers.DateTimeField(allow_null=True)


class TemplateRolloutCountsSerializer(StrictSerializer):
    total = serializers.IntegerField(help_text="The tenants in the rollout.")
    pending = serializers.IntegerField(help_text="Tenants whose turn has not come.")
    waiting = serializers.IntegerField(help_text="Suspended or held tenants, which get their turn when that ends.")
    upgraded = serializers.IntegerField(help_text="Tenants that the rollout has brought to its version.")
    failed = serializers.IntegerField(help_text="Tenants that could not be upgraded, or taken back, and are unchanged.")
    skipped = serializers.IntegerField(help_text="Tenants that were left alone, such as those that stopped following.")
    taken_back = serializers.IntegerField(help_text="Tenants that have returned to the version that they had.")


class TemplateRolloutSerializer(StrictSerializer):
    id = serializers.CharField()
    template = as_id_field("template_id", help_text="The template's id.")
    template_name = serializers.CharField(source="template.name")
    version = serializers.IntegerField(help_text="The version that is rolled out.")
    percent = serializers.IntegerField(
        allow_null=True, help_text="The highest `percent` so far. Null if the rollout has only named tenants."
    )
    status = serializers.SerializerMethodField(
        help_text="`running` and then `completed`, or `taking_back` and then `taken_back`. Check `counts` for failures."
    )
    counts = serializers.SerializerMethodField()
    failures = serializers.SerializerMethodField(help_text=f"The first {MAX_FAILURES_SHOWN} tenants that failed.")
    created_at = serializers.DateTimeField()
    taken_back_at = serializers.DateTimeField(allow_null=True)
    ended_at = serializers.DateTimeField(allow_null=True)

    def get_status(self, rollout: TemplateRollout) -> str:
        if rollout.taken_back_at:
            return "taken_back" if rollout.ended_at else "taking_back"
        return "completed" if rollout.ended_at else "running"

    @extend_schema_field(TemplateRolloutCountsSerializer)
    def get_counts(self, rollout: TemplateRollout) -> dict[str, int]:
        counts = dict(query_upgrades(rollout).values_list("shown_status").annotate(count=Count("id")))
        return {"total": sum(counts.values())} | dict.fromkeys(STATUSES, 0) | counts

    @extend_schema_field(TemplateUpgradeSerializer(many=True))
    def get_failures(self, rollout: TemplateRollout) -> Any:
        failed = query_upgrades(rollout).filter(status=UpgradeStatus.FAILED).order_by("id")
        return TemplateUpgradeSerializer(failed[:MAX_FAILURES_SHOWN], many=True).data


class NewTemplateRolloutSerializer(StrictSerializer):
    percent = serializers.IntegerField(
        min_value=1,
        max_value=100,
        required=False,
        help_text="The share of the template's followers that should have the version, rounded up to a whole tenant.",
    )
    tenants = serializers.ListField(
        child=serializers.CharField(max_length=100),
        min_length=1,
        max_length=10_000,
        required=False,
        help_text="The ids or slugs of the tenants to upgrade.",
    )
    version = VersionNumber(required=False, help_text="The version to roll out. The default is the latest.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("percent" in attrs) == ("tenants" in attrs):
            raise serializers.ValidationError({"percent": "Give either `percent` or `tenants`."})
        return attrs


class TemplateRolloutFilters(FilterSet):
    template = ReferenceFilter(Template)


class TemplateUpgradeFilters(FilterSet):
    status = django_filters.ChoiceFilter(
        "shown_status", choices=[(one, one) for one in STATUSES], help_text="Only tenants with this status."
    )


class RolloutsOfTemplateView(ApiView[TemplateRollout]):
    roles = dict.fromkeys(["rollouts", "roll_out"], OPERATOR.roles)
    queryset = TemplateRollout.objects.select_related("template")
    serializer_class = TemplateRolloutSerializer

    @extend_schema(responses=TemplateRolloutSerializer(many=True))
    def rollouts(self, request: Request, id: str) -> Response:
        """List a template's rollouts."""
        return self.page(self.get_queryset().filter(template=self._get_template()))

    @extend_schema(request=NewTemplateRolloutSerializer, responses={201: TemplateRolloutSerializer})
    def roll_out(self, request: Request, id: str) -> Response:
        """Upgrade some or all of the tenants that follow a template, in the background.

        Each tenant is upgraded completely or not at all, and keeps its own restrictions and additions. A second
        request for the same version widens the same rollout. A rollout never lowers a tenant's version.
        """
        return self.reply(rollouts.roll_out(self._get_template(), **self.body(NewTemplateRolloutSerializer)), 201)

    def _get_template(self) -> Template:
        return get_or_not_found(Template.objects.filter(by_id_or_name(self.kwargs["id"])))


class TemplateRolloutView(RecordView[TemplateRollout]):
    """A template rollout brings one version of a template to the tenants that follow the template."""

    roles = dict.fromkeys(["list", "retrieve", "tenants", "retry", "take_back"], OPERATOR.roles)
    queryset = TemplateRollout.objects.select_related("template")
    serializer_class = TemplateRolloutSerializer
    filterset_class = TemplateRolloutFilters

    @get_action(
        TemplateUpgradeSerializer(many=True),
        filterset_class=TemplateUpgradeFilters,
        queryset=TemplateUpgrade.objects.none(),
    )
    def tenants(self, request: Request, id: str) -> Response:
        """List the tenants in a rollout, each with its progress."""
        rollout = get_or_not_found(TemplateRollout.objects.filter(pk=id))
        return self.page(query_upgrades(rollout), TemplateUpgradeSerializer)

    @post_action(None)
    def retry(self, request: Request, id: str) -> Response:
        """Try a rollout's failed tenants again."""
        self.body(StrictSerializer)
        rollouts.retry(rollout := self.get_object())
        return self.reply(rollout)

    @post_action(None, url_path="take-back")
    def take_back(self, request: Request, id: str) -> Response:
        """Stop a rollout, and return each upgraded tenant to the version that it had.

        If the rollout had made its version the default, the earlier default returns, also for the tenants that were
        created meanwhile. Take back the rollouts of later versions first.
        """
        self.body(StrictSerializer)
        rollouts.take_back(rollout := self.get_object())
        return self.reply(rollout)
