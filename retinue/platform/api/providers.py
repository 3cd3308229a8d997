"""Routes for a tenant's model providers, and the fields that the operator's share with them."""

import re
from decimal import Decimal
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.audit import services as audit
from retinue.core.actors import Role
from retinue.core.api.serializers import Dollars, ResourceSerializer, Section, StrictSerializer, Title, as_dollars
from retinue.core.api.views import NamedResourceView, make_roles, post_action
from retinue.core.headers import SECRET_HEADERS, check_header_name
from retinue.llm import diagnosis
from retinue.llm.exchange import MAX_SILENCE_SECONDS, ModelError
from retinue.llm.kinds import KINDS
from retinue.platform import endpoints, providers
from retinue.platform.models import ModelProvider, ProviderSettings
from retinue.platform.tenants import current_tenant, require_released

MAX_HEADERS = 20


class ModelName(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        message = "Give a model id or a tier, without spaces."
        super().__init__(r"^[!-~]{1,200}$", error_messages={"invalid": message}, **options)


class TiersSerializer(Section):
    """The model id for each tier. An agent can name a tier as its `model`. The defaults are Claude's models. An
    `openai` provider has no defaults, and uses `balanced` for a tier that is not set.
    """

    fast = ModelName(required=False, help_text="The model id for the `fast` tier.")
    balanced = ModelName(required=False, help_text="The model id for the `balanced` tier, which agents use by default.")
    strong = ModelName(required=False, help_text="The model id for the `strong` tier.")

    def get_attribute(self, instance: ProviderSettings) -> dict[str, str]:
        return endpoints.list_tiers(instance)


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


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string"},
            {"type": "object", "properties": {"credential": {"type": "string"}}, "required": ["credential"]},
        ]
    }
)
class HeaderValue(serializers.Field[Any, Any, Any, Any]):
    """A text, or an object whose one field stands for a secret."""

    secret_key, example = "credential", '{"credential": NAME}'
    secret_field: serializers.CharField = serializers.CharField(max_length=128)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and data.keys() == {self.secret_key}:
            return {self.secret_key: self.secret_field.run_validation(data[self.secret_key])}
        if isinstance(data, str) and re.fullmatch(r"[ -~]{0,2000}", data):
            return data.strip()
        raise serializers.ValidationError(f"Give up to 2,000 characters of printable ASCII, or {self.example}.")

    def to_representation(self, value: Any) -> Any:
        return value


def _make_id_field(pattern: str, example: str, help_text: str) -> serializers.RegexField:
    message = f"Give an id such as `{example}`."
    return serializers.RegexField(
        pattern, required=False, allow_null=True, error_messages={"invalid": message}, help_text=help_text
    )


class ProviderFieldsSerializer(ResourceSerializer):
    name = Title()
    kind = serializers.ChoiceField(
        list(KINDS),
        required=False,
        help_text="`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for "
        "any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp.",
    )
    credential = serializers.CharField(
        source="credential_id", help_text="The id or name of the credential that holds the provider's key."
    )
    base_url = serializers.CharField(
        max_length=2000,
        required=False,
        help_text="The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if "
        "there is one. A `foundry` provider needs its resource's URL.",
    )
    headers = serializers.DictField(
        child=HeaderValue(),
        required=False,
        help_text="Extra headers for every request, such as those that a company's proxy needs. Every member can read "
        'these, so give a secret as `{"credential": NAME}`.',
    )
    workspace_id = _make_id_field(
        r"^[A-Za-z0-9_-]{1,200}$", "wrkspc_01", "For `anthropic`: the workspace, if the key spans several workspaces."
    )
    region = _make_id_field(
        r"^[a-z][a-z0-9-]{0,38}[a-z0-9]$",
        "eu-central-1",
        "For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`.",
    )
    project = _make_id_field(r"^[a-z0-9][a-z0-9.:-]{0,99}$", "my-project", "For `vertex`: the Google Cloud project.")
    tiers = TiersSerializer(required=False)
    prices = serializers.DictField(
        child=PriceSerializer(),
        required=False,
        help_text="Prices by model id, which override Claude's list prices of December 2026. A run on a model "
        "with no known price has no cost on record, and is refused if a dollar limit or a budget applies.",
    )
    fallback = serializers.CharField(
        source="fallback_id",
        required=False,
        allow_null=True,
        help_text="The id or name of the provider that runs continue with when this provider keeps failing.",
    )
    max_silence_seconds = serializers.IntegerField(
        min_value=1,
        max_value=3600,
        required=False,
        allow_null=True,
        help_text=f"How long the provider may send nothing before a request fails. If not set, "
        f"{MAX_SILENCE_SECONDS} seconds, or {endpoints.MAX_SILENCE_WITH_FALLBACK} if there is a `fallback`.",
    )
    is_failing = serializers.SerializerMethodField(
        help_text="True from when a run has met repeated failures until the provider next replies."
    )
    warnings = serializers.SerializerMethodField(help_text="Reasons why runs may be unable to use the `fallback`.")

    def validate_headers(self, headers: dict[str, Any]) -> dict[str, Any]:
        if len(headers) > MAX_HEADERS:
            raise serializers.ValidationError(f"A provider has at most {MAX_HEADERS} headers.")
        for name, value in headers.items():
            try:
                check_header_name(name)
            except ValueError as error:
                raise serializers.ValidationError(str(error)) from error
            if isinstance(value, str) and SECRET_HEADERS.fullmatch(name):
                field: Any = self.fields["headers"]
                raise serializers.ValidationError(
                    f"{name} would be stored in the clear. Give {field.child.example} as its value."
                )
        return headers


class ModelProviderSerializer(ProviderFieldsSerializer):
    from_operator = serializers.SerializerMethodField(
        help_text="True if the operator provides it. Such a provider cannot be changed, tested or deleted, and its "
        "`credential`, `base_url` and `headers` are empty."
    )

    def get_from_operator(self, provider: ModelProvider) -> bool:
        return provider.operator_provider_id is not None

    def get_warnings(self, provider: ModelProvider) -> list[str]:
        return list(endpoints.explain_unusable_fallback(provider.fallback)) if provider.fallback else []

    def get_is_failing(self, provider: ModelProvider) -> bool:
        return provider.next_try_at is not None

    def to_representation(self, provider: ModelProvider) -> dict[str, Any]:
        hidden = {"credential": "", "base_url": ""} if provider.operator_provider_id else {}
        return super().to_representation(provider) | hidden


class ProviderTestSerializer(StrictSerializer):
    model = ModelName(default="balanced", help_text="The tier or the model id to test.")


class TestResultSerializer(StrictSerializer):
    ok = serializers.BooleanField(help_text="True if the model called a tool correctly, and accepted its result.")
    model = serializers.CharField(help_text="The id of the model that was tested.")
    error = serializers.CharField(
        allow_null=True, help_text="What went wrong, which URL was asked, and what to change. Null if `ok` is true."
    )


class TestedModelProviderSerializer(ModelProviderSerializer, TestResultSerializer):
    pass


class ModelProviderView(NamedResourceView[ModelProvider]):
    """A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
    provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
    The list includes the providers that the operator has given the tenant.
    """

    roles = {**make_roles(write={Role.ADMIN}), "test": {Role.ADMIN}}
    descriptions = {
        "destroy": """Delete a model provider. Returns 409 `in_use` while an agent uses the provider, or another
            provider has it as its `fallback`. The oldest provider is used by every agent that names no provider.""",
    }
    queryset = ModelProvider.objects.prefetch_related("fallback")
    serializer_class = ModelProviderSerializer
    create_service = providers.create_provider
    update_service = providers.update_provider
    delete_service = providers.delete_provider

    @post_action(ProviderTestSerializer, responses=TestedModelProviderSerializer)
    def test(self, request: Request, id: str) -> Response:
        """Test a model provider by having a model call a made-up tool. Check `ok` in the response."""
        provider, error = self.get_object(), None
        providers.require_own(provider)  # A test belongs to no run, so no ceiling or bill would count it.
        model = self.body(ProviderTestSerializer)["model"]
        require_released(tenant := current_tenant())
        try:
            model, endpoint = endpoints.resolve_model(provider, model), endpoints.build_endpoint(provider, tenant)
            with self.outside_scope():
                diagnosis.try_tool_call(endpoint, model)
        except ModelError as failure:
            error = failure.explanation
        else:
            endpoints.record_recovery(provider.id)
            provider.next_try_at = None
        result = {"ok": error is None, "model": model, "error": error}
        audit.record("model_provider.tested", {"model_provider": provider.id, **result}, actor=self.actor)
        return Response({**self.get_serializer(provider).data, **result})
