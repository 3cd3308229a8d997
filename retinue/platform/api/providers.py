"""Routes for model providers."""

from decimal import Decimal
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Role
from retinue.core.api.serializers import Dollars, ResourceSerializer, Section, StrictSerializer, Title, as_dollars
from retinue.core.api.views import NamedResourceView, make_roles, post_action
from retinue.llm.catalog import DEFAULT_TIERS
from retinue.llm.clients import get_client
from retinue.llm.exchange import ModelError, ModelRequest
from retinue.platform import providers
from retinue.platform.models import ModelProvider, Tenant
from retinue.platform.tenants import current_tenant, require_released

TEST_SECONDS = 30


class ModelName(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        message = "Give a model id or a tier, without spaces."
        super().__init__(r"^[!-~]{1,200}$", error_messages={"invalid": message}, **options)


class TiersSerializer(Section):
    fast = ModelName(required=False)
    balanced = ModelName(required=False)
    strong = ModelName(required=False)

    def to_representation(self, instance: Any) -> dict[str, str]:
        return {**DEFAULT_TIERS, **instance}


class PriceSerializer(Section):
    """US dollars for a million tokens."""

    input = Dollars(max_value=Decimal(100_000))
    output = Dollars(max_value=Decimal(100_000))
    cache_write = Dollars(max_value=Decimal(100_000), required=False, help_text="By default 1.25 times `input`.")
    cache_read = Dollars(max_value=Decimal(100_000), required=False, help_text="By default the same as `input`.")

    def validate(self, attrs: dict[str, Decimal]) -> dict[str, str]:
        defaults = {"cache_write": round(attrs["input"] * Decimal("1.25"), 9), "cache_read": attrs["input"]}
        return {kind: as_dollars(figure) for kind, figure in (defaults | attrs).items()}


class ModelProviderSerializer(ResourceSerializer):
    name = Title()
    credential = serializers.CharField(source="credential_id", help_text="The credential that holds the API key.")
    base_url = serializers.CharField(
        max_length=2000, required=False, help_text=f"By default {providers.ANTHROPIC_URL}."
    )
    tiers = TiersSerializer(required=False)
    prices = serializers.DictField(
        child=PriceSerializer(), required=False, help_text="By model id; these come before the list prices."
    )


class TestedModelProviderSerializer(ModelProviderSerializer):
    ok = serializers.BooleanField()
    model = serializers.CharField(help_text="The model that was asked.")
    error = serializers.CharField(allow_null=True)


class ModelProviderView(NamedResourceView[ModelProvider]):
    """Where a tenant's agents reach a model, and with which key. The oldest is the default."""

    roles = {**make_roles(write={Role.ADMIN}), "test": {Role.ADMIN}}
    queryset = ModelProvider.objects.all()
    serializer_class = ModelProviderSerializer
    create_service = providers.create_provider
    update_service = providers.update_provider
    delete_service = providers.delete_provider

    @post_action(None, responses=TestedModelProviderSerializer)
    def test(self, request: Request, id: str) -> Response:
        """Ask the `balanced` model for a few tokens, and say whether that worked."""
        provider = self.get_object()
        self.body(StrictSerializer)
        require_released(tenant := current_tenant())
        model = providers.resolve_model(provider, "balanced")
        error = self._find_error(provider, model, tenant)
        result = {"ok": error is None, "model": model, "error": error}
        audit.record("model_provider.tested", {"model_provider": provider.id, **result}, actor=self.actor)
        return Response({**self.get_serializer(provider).data, **result})

    def _find_error(self, provider: ModelProvider, model: str, tenant: Tenant) -> str | None:
        request = ModelRequest(model, 16, [jsontext.encode({"role": "user", "content": "Say OK."})])
        try:
            endpoint = providers.build_endpoint(provider, tenant)
            with self.outside_scope():
                get_client(endpoint).ask(endpoint, request, seconds=TEST_SECONDS)
        except ModelError as error:
            return error.message
        return None
