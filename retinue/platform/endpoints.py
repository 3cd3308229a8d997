"""Works out a model provider's models, prices and endpoint, and keeps track of whether the provider is failing."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q

from retinue.core import encryption, hot_path
from retinue.core.addresses import Networks, list_allowed_networks
from retinue.core.ids import strip_prefix
from retinue.core.scope import database_now
from retinue.llm.catalog import CLAUDE_MODELS, DEFAULT_TIERS, PriceList, find_claude_name
from retinue.llm.exchange import MAX_SILENCE_SECONDS, Endpoint, ModelError
from retinue.llm.kinds import KINDS
from retinue.platform import credentials
from retinue.platform.models import Credential, ModelProvider, OperatorProvider, ProviderSettings, Tenant

MAX_SILENCE_WITH_FALLBACK = 40
TRY_AGAIN_AFTER = timedelta(seconds=15)

# The operator's providers may be on any of these. Link-local addresses, where clouds keep credentials, stay closed.
_PRIVATE_NETWORKS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "::1/128")


def find_provider(provider_id: str | None) -> ModelProvider | None:
    values = hot_path.call("find_provider", provider_id and strip_prefix(provider_id))
    return hot_path.make_row(ModelProvider, values) if values else None


def list_tiers(provider: ProviderSettings) -> dict[str, str]:
    """Return the model for each tier. A kind with no models of its own uses `balanced` for a tier that is not set."""
    defaults = {tier: _spell(provider, name) or provider.tiers.get("balanced") for tier, name in DEFAULT_TIERS.items()}
    return {tier: model for tier, model in (defaults | provider.tiers).items() if model}


def resolve_model(provider: ProviderSettings, tier_or_model: str) -> str:
    """Return a model's id. Raises ModelError for a tier that the provider does not have."""
    if tier_or_model not in DEFAULT_TIERS:
        return tier_or_model
    if model := list_tiers(provider).get(tier_or_model):
        return model
    raise ModelError(
        f"The model provider {provider.name} has no `{tier_or_model}` model. An admin can set the provider's "
        "`tiers.balanced`, or give a model id as `model`."
    )


def resolve_fallback_model(primary: ModelProvider, fallback: ModelProvider, tier_or_model: str) -> str:
    """Return the fallback's model for an agent: that of the same tier, the same Claude model, or else `balanced`."""
    own, tiers = list_tiers(primary), list_tiers(fallback)
    tier = next((tier for tier in ("balanced", "strong", "fast") if own.get(tier) == tier_or_model), tier_or_model)
    if tier_or_model in DEFAULT_TIERS or tier in tiers:
        return resolve_model(fallback, tier)
    has_claude = find_claude_name(tiers.get("balanced", ""))
    name = find_claude_name(tier_or_model) if has_claude else None
    return (name and _spell(fallback, name)) or tiers.get("balanced", tier_or_model)


def explain_unusable_fallback(fallback: ProviderSettings) -> Iterator[str]:
    if fallback.archived_at:
        yield f"The operator has taken the fallback {fallback.name} away. Choose another."
    if "balanced" not in list_tiers(fallback):
        yield f"The fallback {fallback.name} has no `balanced` model, so most runs cannot use it. Set its `tiers`."
    if unpriced := list_unpriced_tiers(fallback):
        yield (
            f"The fallback {fallback.name} has no price for {', '.join(unpriced)}, so a run with a budget or a "
            "`max_cost_usd` will wait rather than use it. Set its `prices`, which can be 0."
        )


def list_unpriced_tiers(provider: ProviderSettings) -> list[str]:
    return sorted({model for model in list_tiers(provider).values() if not get_prices(provider).get(model)})


def get_prices(provider: ProviderSettings) -> PriceList:
    is_regional = KINDS[provider.kind].is_regional(provider.region or "")
    if not (isinstance(provider, ModelProvider) and provider.operator_provider_id):
        return PriceList(provider.prices, is_regional)
    # Some servers ignore the model's name, so a name that only looks like a cheap model's must not be accepted.
    claude = filter(None, (_spell(provider, name) for name in CLAUDE_MODELS))
    offered = {*list_tiers(provider).values(), *provider.prices, *claude}
    return PriceList(provider.prices, is_regional, provider.operator_provider_id, offered)


def build_endpoint(provider: ModelProvider, tenant: Tenant) -> Endpoint:
    """Decrypt the provider's secrets for one call. Raises ModelError."""

    def reveal(credential_id: str) -> str:
        try:
            return credentials.reveal(hot_path.read(Credential, credential_id), provider.base_url)
        except credentials.CredentialUnusable as error:
            raise ModelError(str(error)) from error

    if not provider.credential_id:
        shared = replace(build_operator_endpoint(_read_original(provider)), silence_seconds=_get_silence(provider))
        # Otherwise a tenant could learn from `cache_read_tokens` that another tenant had sent the same prompt.
        return replace(shared, is_private=True, cache_label=f"[workspace {tenant.id[-12:]}]")
    if provider.archived_at:
        raise ModelError(f"The model provider {provider.name} was deleted.")
    secret_headers = {
        name: reveal(value["credential"]) for name, value in provider.headers.items() if isinstance(value, dict)
    }
    return _make_endpoint(provider, reveal(provider.credential_id), secret_headers, tenant.networks)


def build_operator_endpoint(provider: OperatorProvider) -> Endpoint:
    """Decrypt the operator's secrets for one call. Raises ModelError."""
    if provider.archived_at:
        raise ModelError(f"The model provider {provider.name} was deleted.")
    if (secrets := decrypt_secrets(provider)) is None:
        advice = "The operator must set its `secret` again, or add the earlier key to RETINUE_OLD_SECRET_KEYS."
        raise ModelError(f"The key of the model provider {provider.name} cannot be decrypted.", advice=advice)
    return _make_endpoint(provider, secrets["secret"], secrets["headers"], list_operator_networks())


def decrypt_secrets(provider: OperatorProvider) -> dict[str, Any] | None:
    text = encryption.decrypt(provider.ciphertext, owner_id=provider.id)
    return None if text is None else dict(json.loads(text))


def list_operator_networks() -> Networks:
    return list_allowed_networks(_PRIVATE_NETWORKS)


def record_rate_limit(provider_id: str, until: datetime) -> None:
    """Make the provider's runs wait until `until`."""
    _update_unless_locked(provider_id, ~Q(rate_limited_until__gte=until), rate_limited_until=until)


def record_failing(provider_id: str) -> None:
    _update_unless_locked(provider_id, Q(), next_try_at=database_now() + TRY_AGAIN_AFTER)


def record_recovery(provider_id: str) -> None:
    _update_unless_locked(provider_id, Q(next_try_at__isnull=False), next_try_at=None)


def claim_next_try(provider: ModelProvider) -> bool:
    """Say whether this run is the one to find out if a failing provider has recovered."""
    now = database_now()
    if provider.next_try_at and provider.next_try_at > now:
        return False
    return _update_unless_locked(provider.id, Q(next_try_at__lte=now), next_try_at=now + TRY_AGAIN_AFTER)


def _read_original(copy: ModelProvider) -> OperatorProvider:
    """Return the operator's provider of which this is the tenant's copy. Raises ModelError if it was taken away."""
    original: OperatorProvider | None = hot_path.get_snapshot().get((OperatorProvider, copy.operator_provider_id))
    if not original and (values := hot_path.call("read_operator_provider", strip_prefix(copy.id))):
        original = hot_path.make_row(OperatorProvider, values)
    if copy.archived_at or not original:
        advice = "Ask the operator for it, or give the agent another `provider`."
        raise ModelError(f"The operator has taken the model provider {copy.name} away from this tenant.", advice=advice)
    return original


def _make_endpoint(
    provider: ProviderSettings, secret: str, secret_headers: dict[str, str], networks: Networks
) -> Endpoint:
    return Endpoint(
        provider.kind,
        provider.base_url,
        secret,
        networks,
        headers={name: value for name, value in provider.headers.items() if isinstance(value, str)},
        secret_headers=secret_headers,
        region=provider.region or "",
        project=provider.project or "",
        workspace_id=provider.workspace_id or "",
        silence_seconds=_get_silence(provider),
    )


def _get_silence(provider: ProviderSettings) -> int:
    return provider.max_silence_seconds or (MAX_SILENCE_WITH_FALLBACK if provider.fallback_id else MAX_SILENCE_SECONDS)


def _spell(provider: ProviderSettings, claude_name: str) -> str | None:
    return KINDS[provider.kind].spell_model(claude_name, provider.base_url, provider.region or "")


def _update_unless_locked(provider_id: str, condition: Q, **changes: Any) -> bool:
    """A locked row is skipped, because the run that holds the lock is most likely making the same change."""
    unlocked = ModelProvider.objects.filter(condition, pk=provider_id).select_for_update(no_key=True, skip_locked=True)
    return bool(ModelProvider.objects.filter(pk__in=unlocked.values("id")).update(**changes))
