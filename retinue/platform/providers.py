"""Manages a tenant's model providers, and resolves a provider's models and endpoint."""

from datetime import datetime
from typing import Any

from retinue.audit import services as audit
from retinue.core import hot_path
from retinue.core.actors import Actor
from retinue.core.errors import Invalid
from retinue.core.ids import strip_prefix
from retinue.llm.catalog import DEFAULT_TIERS
from retinue.llm.exchange import Endpoint, ModelError
from retinue.platform import credentials, tenants
from retinue.platform.models import Credential, ModelProvider, Tenant

ANTHROPIC_URL = "https://api.anthropic.com"


def create_provider(*, actor: Actor, credential_id: str, base_url: str = ANTHROPIC_URL, **fields: Any) -> ModelProvider:
    fields |= _check_connection(credential_id, base_url, actor)
    return audit.create("model_provider", ModelProvider(**fields), actor=actor)


def update_provider(provider: ModelProvider, *, actor: Actor, **changes: Any) -> None:
    provider.lock()
    if changes.keys() & {"credential_id", "base_url"}:
        credential_id = changes.get("credential_id", provider.credential_id)
        changes |= _check_connection(credential_id, changes.get("base_url", provider.base_url), actor)
        provider.rate_limited_until = None  # Another key or server has its own rate limit.
    audit.save_changes("model_provider", provider, changes, actor=actor)


def delete_provider(provider: ModelProvider, *, actor: Actor) -> None:
    audit.archive("model_provider", provider, actor=actor)


def find_provider(provider_id: str | None) -> ModelProvider | None:
    values = hot_path.call("find_provider", provider_id and strip_prefix(provider_id))
    return hot_path.make_row(ModelProvider, values) if values else None


def resolve_model(provider: ModelProvider, tier_or_model: str) -> str:
    tiers: dict[str, str] = {**DEFAULT_TIERS, **provider.tiers}
    return tiers.get(tier_or_model, tier_or_model)


def build_endpoint(provider: ModelProvider, tenant: Tenant) -> Endpoint:
    if provider.archived_at:
        raise ModelError(f"The model provider {provider.name} was deleted.")
    try:
        api_key = credentials.reveal(hot_path.read(Credential, provider.credential_id), provider.base_url)
    except credentials.CredentialUnusable as error:
        raise ModelError(str(error)) from error
    return Endpoint(provider.base_url, api_key, tenant.networks, provider.prices, provider.rate_limited_until)


def record_rate_limit(provider_id: str, until: datetime) -> None:
    """Make the provider's runs wait until `until`. Does nothing if the row is locked, as by another run doing this."""
    earlier = ModelProvider.objects.filter(pk=provider_id).exclude(rate_limited_until__gte=until)
    unlocked = earlier.select_for_update(no_key=True, skip_locked=True).values("id")
    ModelProvider.objects.filter(pk__in=unlocked).update(rate_limited_until=until)


def _check_connection(credential: str, base_url: str, actor: Actor) -> dict[str, str]:
    tenants.check_reachable(base_url, field="base_url")
    if "?" in base_url:
        raise Invalid("base_url", "The base URL must not have a query.")
    bound = credentials.bind(credential, base_url, actor=actor, field="credential")
    return {"credential_id": bound.id, "base_url": base_url}
