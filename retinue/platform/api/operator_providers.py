"""Routes for the operator's model providers, and the fields that give them to a tenant."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR
from retinue.core.api.serializers import Bounds, Dollars, StrictSerializer
from retinue.core.api.views import NamedResourceView, make_roles, post_action
from retinue.llm import diagnosis
from retinue.llm.exchange import ModelError
from retinue.platform import endpoints, operator_providers, providers
from retinue.platform.api.credentials import Secret
from retinue.platform.api.providers import (
    HeaderValue,
    ProviderFieldsSerializer,
    ProviderTestSerializer,
    TestResultSerializer,
)
from retinue.platform.models import OperatorProvider, Tenant


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string"},
            {"type": "object", "properties": {"secret": {"type": ["string", "null"]}}, "required": ["secret"]},
        ]
    }
)
class OperatorHeaderValue(HeaderValue):
    secret_key, example = "secret", '{"secret": VALUE}'
    secret_field = Secret(allow_null=True)


class OperatorProviderSerializer(ProviderFieldsSerializer):
    credential: Any = None
    secret = Secret(
        write_only=True,
        help_text="The provider's key, as one line or as the text of a JSON key file. The API never returns it. A new "
        "value applies to every tenant's next model call. Give it again to move `base_url` to another server.",
    )
    headers = serializers.DictField(
        child=OperatorHeaderValue(),
        required=False,
        help_text='Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. '
        'It is shown as `{"secret": null}`, and sending that back keeps the value.',
    )
    fallback = serializers.CharField(
        source="fallback_id",
        required=False,
        allow_null=True,
        help_text="The id or name of another of the operator's providers, which runs continue with when this provider "
        "keeps failing. It applies to the tenants that have both.",
    )
    is_failing = serializers.SerializerMethodField(
        help_text="True if a tenant's run has met repeated failures or a refused key in the last ten minutes, and "
        "that tenant has had no reply since. Test the provider to see the error."
    )
    warnings = serializers.SerializerMethodField(
        help_text="Models with no price, and reasons why runs may be unable to use the `fallback`."
    )
    tenant_count = serializers.SerializerMethodField(help_text="The number of tenants that can use the provider.")

    def get_is_failing(self, provider: OperatorProvider) -> bool:
        return operator_providers.is_failing(provider)

    def get_warnings(self, provider: OperatorProvider) -> list[str]:
        return operator_providers.list_warnings(provider)

    def get_tenant_count(self, provider: OperatorProvider) -> int:
        return operator_providers.find_copies(provider.id).count()


class TestedOperatorProviderSerializer(OperatorProviderSerializer, TestResultSerializer):
    pass


class GivenProviders(serializers.ListField):
    """A tenant's `model_providers`. One query reads them for a whole page of tenants."""

    def __init__(self, **options: Any) -> None:
        super().__init__(
            child=serializers.CharField(max_length=128),
            max_length=100,
            required=False,
            help_text="The names or ids of the operator's model providers that the tenant can use. The list replaces "
            "the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the "
            "first of these.",
        )

    def get_attribute(self, tenant: Tenant) -> list[str]:
        if not hasattr(self, "_names"):
            page = self.root.instance if isinstance(self.root.instance, list) else [tenant]
            self._names = operator_providers.list_given_names([one.id for one in page])
        return self._names[tenant.id]


class SpendingCeilingSerializer(Bounds):
    """The most that the tenant may spend on the operator's model providers, in US dollars. Only the operator can change
    it. Spending on the tenant's own providers does not count. Null removes a limit.
    """

    daily_usd = Dollars(required=False, allow_null=True, help_text="The maximum spending in one calendar day, in UTC.")
    monthly_usd = Dollars(
        required=False, allow_null=True, help_text="The maximum spending in one calendar month, in UTC."
    )


class DeletionQuery(StrictSerializer):
    force = serializers.BooleanField(default=False, help_text="`true` takes the provider away from every tenant.")


class OperatorProviderView(NamedResourceView[OperatorProvider]):
    """The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
    or change them. They may be on private networks.
    """

    roles = {**make_roles(write=OPERATOR.roles), "test": OPERATOR.roles}
    queryset = OperatorProvider.objects.prefetch_related("fallback")
    serializer_class = OperatorProviderSerializer
    create_service = operator_providers.create_provider
    update_service = operator_providers.update_provider

    def partial_update(self, request: Request, **_: str) -> Response:
        providers.lock_operator_providers()  # The base class locks the row, which must come second.
        return super().partial_update(request)

    @extend_schema(parameters=[DeletionQuery])
    def destroy(self, request: Request, **_: str) -> Response:
        """Delete one of the operator's model providers, and its key.

        Returns 409 `in_use` if another provider has it as its `fallback`, or, without `force`, if any tenant has it.
        """
        operator_providers.delete_provider(self.get_object(), actor=self.actor, **self.query(DeletionQuery))
        return Response(status=204)

    @post_action(ProviderTestSerializer, responses=TestedOperatorProviderSerializer)
    def test(self, request: Request, id: str) -> Response:
        """Test one of the operator's providers by having a model call a made-up tool. Check `ok` in the response."""
        provider, error = self.get_object(), None
        model = self.body(ProviderTestSerializer)["model"]
        try:
            model, endpoint = endpoints.resolve_model(provider, model), endpoints.build_operator_endpoint(provider)
            with self.outside_scope():
                diagnosis.try_tool_call(endpoint, model)
        except ModelError as failure:
            error = failure.explanation
        else:
            operator_providers.clear_failures(provider)
        return self.reply(provider, ok=error is None, model=model, error=error)
