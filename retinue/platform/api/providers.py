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
    """The model id for each tier. An agent can name a tier as its `model`."""

    fast = ModelName(required=False, help_text="The model id for the `fast` tier.")
    balanced = ModelName(required=False, help_text="The model id for the `balanced` tier, which agents use by default.")
    strong = ModelName(required=False, help_text="The model id for the `strong` tier.")

    def to_representation(self, instance: Any) -> dict[str, str]:
        return {**DEFAULT_TIERS, **instance}


class PriceSerializer(Section):
    """A model's prices, in US dollars per million tokens."""

    input = Dollars(max_value=Decimal(100_000), help_text="The price of input tokens.")
    output = Dollars(max_value=Decimal(100_000), help_text="The price of output tokens.")
    cache_write = Dollars(
        max_value=Decimal(100_000),
        required=False,
        help_text="The price of tokens written to the prompt cache. The default is 1.25 times `input`.",
    )
    cache_read = Dollars(
        max_value=Decimal(100_000),
        required=False,
        help_text="The price of tokens read from the prompt cache. The default is the same as `input`.",
    )

    def validate(self, attrs: dict[str, Decimal]) -> dict[str, str]:
        defaults = {"cache_write": round(attrs["input"] * Decimal("1.25"), 9), "cache_read": attrs["input"]}
        return {kind: as_dollars(figure) for kind, figure in (defaults | attrs).items()}


class ModelProviderSerializer(ResourceSerializer):
    name = Title()
    credential = serializers.CharField(
        source="credential_id", help_text="The id or name of the credential that holds the provider's API key."
    )
    base_url = serializers.CharField(
        max_length=2000,
        required=False,
        help_text=f"The base URL of an Anthropic-compatible API. The default is {providers.ANTHROPIC_URL}.",
    )
    tiers = TiersSerializer(required=False)
    prices = serializers.DictField(
        child=PriceSerializer(),
        required=False,
        help_text="Prices by model id, which override Anthropic's list prices of December 2026. A run on a model "
        "with no known price has a null `cost_usd`, and is refused if a dollar limit or a budget applies.",
    )


class TestedModelProviderSerializer(ModelProviderSerializer):
    ok = serializers.BooleanField(help_text="True if the model responded.")
    model = serializers.CharField(help_text="The id of the model that was tested.")
    error = serializers.CharField(allow_null=True, help_text="Why the test failed, or null if it succeeded.")


class ModelProviderView(NamedResourceView[ModelProvider]):
    """A model provider holds the endpoint and the API key that agents use to call models. An agent that names no
    provider uses the oldest provider. A key in the server's own environment is never used.
    """

    roles = {**make_roles(write={Role.ADMIN}), "test": {Role.ADMIN}}
    descriptions = {
        "destroy": """Delete a model provider. Returns 409 `in_use` while an agent uses the provider. The oldest
            provider is also used by every agent that names no provider.""",
    }
    queryset = ModelProvider.objects.all()
    serializer_class = ModelProviderSerializer
    create_service = providers.create_provider
    update_service = providers.update_provider
    delete_service = providers.delete_provider

    @post_action(None, responses=TestedModelProviderSerializer)
    def test(self, request: Request, id: str) -> Response:
        """Test a model provider by asking its `balanced` model for a few tokens. Check `ok` in the response."""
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
