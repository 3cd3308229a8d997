"""Adds templates to the operator's routes for tenants."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR
from retinue.core.api.serializers import StrictSerializer, Text, Title
from retinue.core.api.views import post_action
from retinue.core.errors import Invalid
from retinue.hosting import following
from retinue.hosting.models import Following, FollowingStatus
from retinue.platform.api import operator
from retinue.platform.api.credentials import CredentialSerializer
from retinue.platform.models import Tenant
from retinue.platform.tenants import NewTenant
from retinue.records.api.views import DeletingOperatorView

MAX_NAMES = 100


class NamedValues(serializers.DictField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, write_only=True, **options)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if len(values := super().to_internal_value(data)) > MAX_NAMES:
            raise serializers.ValidationError(f"Give at most {MAX_NAMES} names.")
        return {Title().run_validation(name): value for name, value in values.items()}


class TenantTemplateSerializer(StrictSerializer):
    template = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The tenant's template. A request takes an id or a name, and a response has the name.",
    )
    variables = NamedValues(
        child=Text(max_length=10_000), help_text="The tenant's text for each `${{ name }}` in the template."
    )
    credentials = NamedValues(
        child=CredentialSerializer().get_fields()["value"],
        help_text="Maps the name of each credential that the template needs to its secret, which is stored as the "
        "tenant's credential. The first tool that uses the credential sets its origins.",
    )


class OperatorTenantSerializer(operator.OperatorTenantSerializer, TenantTemplateSerializer):
    template_version = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="The version of the template that was last applied to the tenant."
    )
    template_status = serializers.ChoiceField(
        FollowingStatus.values,
        read_only=True,
        allow_null=True,
        help_text="Rollouts reach the tenant only while this is `following`. Null if the tenant has no template.",
    )


class NewTenantSerializer(operator.NewTenantSerializer, OperatorTenantSerializer):
    pass


@extend_schema_view(create=extend_schema(responses={201: NewTenantSerializer}))
class TemplatedTenantView(DeletingOperatorView):
    roles = {**DeletingOperatorView.roles, "set_template": OPERATOR.roles, "detach_template": OPERATOR.roles}
    serializer_class = OperatorTenantSerializer

    def get_queryset(self) -> QuerySet[Tenant]:
        link = Following.objects.filter(tenant_id=OuterRef("pk"))
        columns = {"template": "template_name", "template_version": "version", "template_status": "status"}
        return super().get_queryset().annotate(**{name: Subquery(link.values(one)) for name, one in columns.items()})

    def reply(self, row: Any, status: int = 200, **extra_fields: Any) -> Response:
        tenant = self.get_queryset().get(pk=row.pk)
        if "next_step" in extra_fields and tenant.template:  # type: ignore[attr-defined]
            extra_fields["next_step"] = extra_fields["next_step"].replace("POST /v1/tenant/sample", "POST /v1/runs")
        return super().reply(tenant, status, **extra_fields)

    def create_tenant(self, **fields: Any) -> NewTenant:
        given = {name: value for name in ("template", "variables", "credentials") if (value := fields.pop(name, None))}
        if given and "template" not in given:
            raise Invalid("template", "`variables` and `credentials` are for a template. Name one.", code="required")
        new = super().create_tenant(**fields)
        if given:
            following.set_up_tenant(new.tenant, **given)
        return new

    @post_action(TenantTemplateSerializer, url_path="template")
    def set_template(self, request: Request, id: str) -> Response:
        """Offer a template to a tenant that has none, or give a following tenant `variables` and `credentials`.

        An offer changes nothing until the tenant's admin accepts it. A changed variable takes effect at once, and
        variables that you leave out keep their values. You can replace only the credentials that you gave. To move a
        tool to another origin, send its variable and its credential together.
        """
        following.change(tenant := self.get_object(), **self.body(TenantTemplateSerializer))
        return self.reply(tenant)

    @set_template.mapping.delete  # type: ignore[untyped-decorator]
    @extend_schema(responses={204: None})
    def detach_template(self, request: Request, id: str) -> Response:
        """Take a tenant off its template, or withdraw an offer. The tenant keeps its configuration."""
        following.detach(self.get_object())
        return Response(status=204)
