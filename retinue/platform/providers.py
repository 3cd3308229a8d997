"""Creates, changes and deletes a tenant's model providers, and gives a tenant the operator's."""

from collections.abc import Collection, Mapping
from typing import Any

from django.utils import timezone

from retinue.audit import services as audit
from retinue.core import locks
from retinue.core.actors import Actor
from retinue.core.errors import Forbidden, Invalid
from retinue.core.models import LIVE, NO_TENANT, find, resolve_references
from retinue.core.scope import database_now, tenant_scope
from retinue.llm.exchange import ModelError
from retinue.llm.kinds import KINDS
from retinue.platform import credentials, tenants
from retinue.platform.models import ModelProvider, OperatorProvider, ProviderSettings

_FIELDS_OF_SOME_KINDS = ("workspace_id", "region", "project")
ADDRESS = ("kind", "base_url", *_FIELDS_OF_SOME_KINDS)
# What a tenant's copy shows of the operator's provider, besides its fallback.
SHOWN_IN_COPY = ("name", "kind", "region", "tiers", "prices", "max_silence_seconds")

_CONNECTION = (*ADDRESS, "credential_id", "headers")
_LOCK = "the operator's model providers"


def create_provider(*, actor: Actor, **fields: Any) -> ModelProvider:
    connection = _check_connection(ModelProvider(), fields, actor)
    provider = ModelProvider(**resolve_references(fields, fallback_id=ModelProvider) | connection)
    return audit.create("model_provider", provider, actor=actor)


def update_provider(provider: ModelProvider, *, actor: Actor, **changes: Any) -> None:
    require_own(provider)
    provider.lock()
    changes = resolve_fallback(provider, changes)
    if changes.keys() & _CONNECTION:
        changes |= _check_connection(provider, changes, actor)
        provider.rate_limited_until = provider.next_try_at = None  # Another key or server has its own troubles.
    audit.save_changes("model_provider", provider, changes, actor=actor)


def delete_provider(provider: ModelProvider, *, actor: Actor) -> None:
    require_own(provider)
    audit.archive("model_provider", provider, actor=actor)


def require_own(provider: ModelProvider) -> None:
    if provider.operator_provider_id:
        detail = (
            f"The model provider {provider.name} is the operator's. Only the operator can change, test or delete it."
        )
        raise Forbidden("operator_provider", detail)


def give_providers(tenant_id: str, references: Collection[str], *, actor: Actor) -> None:
    """Let the tenant use these providers of the operator's, by name or id, and take the operator's others away."""
    with tenant_scope(NO_TENANT):
        # The lock is shared, so that many tenants can be created at once.
        locks.lock_name(_LOCK, shared=True)
        wanted = {one.id: one for one in (find(OperatorProvider, name, field="model_providers") for name in references)}
    with tenant_scope(tenant_id):
        locks.lock_name(f"{_LOCK} of {tenant_id}")
        copies = ModelProvider.objects.exclude(operator_provider_id=None).select_for_update(no_key=True)
        earlier = {copy.operator_provider_id: copy for copy in copies}
        for original_id, copy in earlier.items():
            if original_id not in wanted and not copy.archived_at:
                take_away(copy, actor=actor)
        # A provider that is given again keeps its id, so the agents that name it work again.
        given = {key: earlier.get(key) or ModelProvider(operator_provider_id=key) for key in wanted}
        added = [key for key, copy in given.items() if copy.archived_at or key not in earlier]
        for key in added:
            _add_copy(given[key], wanted[key])
        for key, copy in given.items():
            fallback = given.get(wanted[key].fallback_id or "")
            if key in added:
                copy.update(fallback=fallback)
                audit.record("model_provider.created", {"model_provider": copy.id, "after": _show(copy)}, actor=actor)
            else:
                audit.save_changes("model_provider", copy, {"fallback_id": fallback and fallback.id}, actor=actor)


def take_away(copy: ModelProvider, *, actor: Actor) -> None:
    """Archive a tenant's copy, even if agents use it."""
    copy.update(archived_at=database_now())
    audit.record("model_provider.deleted", {"model_provider": copy.id, "before": _show(copy)}, actor=actor)


def lock_operator_providers() -> None:
    """Keep a copy from being made of a provider that is changing. Hold this before locking any provider's row."""
    locks.lock_name(_LOCK)


def resolve_fallback(provider: ProviderSettings, changes: Mapping[str, Any]) -> dict[str, Any]:
    changes = resolve_references(changes, fallback_id=type(provider))
    if changes.get("fallback_id") == provider.pk:
        raise Invalid("fallback", "A provider cannot be its own fallback.")
    return changes


def check_address(stored: ProviderSettings, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that say where the provider is, with the default URL filled in."""
    fields = {name: changes.get(name, getattr(stored, name)) for name in ADDRESS}
    kind, kind_name = KINDS[fields["kind"]], fields["kind"]
    for name in _FIELDS_OF_SOME_KINDS:
        if name in kind.required_fields and not fields[name]:
            raise Invalid(name, f"A provider of kind `{kind_name}` needs this field.", code="required")
        if fields[name] and name not in (*kind.required_fields, *kind.optional_fields):
            raise Invalid(name, f"A provider of kind `{kind_name}` has no `{name}`. Leave it empty.")
    had_default_url = stored.base_url in ("", KINDS[stored.kind].get_default_url(stored.region or ""))
    if had_default_url and changes.get("base_url", stored.base_url) == stored.base_url:
        fields["base_url"] = kind.get_default_url(fields["region"] or "")
    if not fields["base_url"]:
        raise Invalid("base_url", "Give the resource's URL: https://RESOURCE.services.ai.azure.com", code="required")
    if "?" in fields["base_url"]:
        raise Invalid("base_url", "The base URL must not have a query.")
    return fields


def _add_copy(copy: ModelProvider, original: OperatorProvider) -> None:
    if ModelProvider.objects.filter(LIVE, name=original.name).exists():
        detail = f"The tenant has a model provider of its own named {original.name}. One of the two must be renamed."
        raise Invalid("model_providers", detail)
    for name in (*SHOWN_IN_COPY, "base_url"):  # The URL is never shown, but some clouds' model ids depend on it.
        setattr(copy, name, getattr(original, name))
    copy.archived_at = copy.rate_limited_until = copy.next_try_at = None
    copy.created_at = timezone.now()  # Or a provider that is given again could displace the tenant's default.
    copy.save()


def _show(copy: ModelProvider) -> dict[str, Any]:
    return {name: getattr(copy, name) for name in SHOWN_IN_COPY} | {"fallback": copy.fallback_id, "from_operator": True}


def _check_connection(stored: ModelProvider, changes: dict[str, Any], actor: Actor) -> dict[str, Any]:
    """Return the fields that say how to reach the provider, with the default URL and the credentials' ids."""
    fields = check_address(stored, changes)
    tenants.check_reachable(url := fields["base_url"], field="base_url")
    credential = credentials.bind(
        str(changes.get("credential_id", stored.credential_id)), url, actor=actor, field="credential"
    )
    try:
        KINDS[fields["kind"]].check_secret(credentials.reveal(credential))
    except ModelError as error:
        raise Invalid("credential", error.explanation) from None
    except credentials.CredentialUnusable as error:
        raise Invalid("credential", str(error)) from None
    headers = changes.get("headers", stored.headers)
    fields["headers"] = {name: _bind_header(name, value, url, actor) for name, value in headers.items()}
    return fields | {"credential_id": credential.id}


def _bind_header(name: str, value: str | dict[str, str], url: str, actor: Actor) -> str | dict[str, str]:
    if isinstance(value, str):
        return value
    return {"credential": credentials.bind(value["credential"], url, actor=actor, field=f"headers.{name}").id}
