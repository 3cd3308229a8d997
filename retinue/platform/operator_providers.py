"""Creates, changes and deletes the operator's model providers, and keeps the tenants' copies up to date.

These run in the system scope. The operator has no audit log, so a change is logged, and is recorded for each tenant.
"""

import logging
from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from retinue.audit import services as audit
from retinue.core import encryption, jsontext
from retinue.core.actors import Actor
from retinue.core.addresses import check_destination, get_origin, parse_url
from retinue.core.errors import Conflict, Invalid, as_field_error
from retinue.core.models import LIVE, NO_TENANT
from retinue.core.scope import database_now, tenant_scope
from retinue.llm.exchange import ModelError
from retinue.llm.kinds import KINDS
from retinue.platform import endpoints, providers
from retinue.platform.models import ModelProvider, OperatorProvider, Tenant

logger = logging.getLogger(__name__)

FAILURE_SHOWN_FOR = timedelta(minutes=10)  # A tenant that has gone quiet gets no reply that would clear its failure.
HIDDEN = {"secret": None}  # Stands for a secret header's value.

_CONNECTION = (*providers.ADDRESS, "secret", "headers")


def create_provider(*, actor: Actor, **fields: Any) -> OperatorProvider:
    providers.lock_operator_providers()
    provider = OperatorProvider(tenant_id=NO_TENANT)
    for name, value in _check_changes(provider, fields).items():
        setattr(provider, name, value)
    provider.save(force_insert=True)
    logger.info("%s added the model provider %s.", actor.id, provider.id)
    return provider


def update_provider(provider: OperatorProvider, *, actor: Actor, **given: Any) -> None:
    providers.lock_operator_providers()
    provider.lock()
    changes = audit.find_differences(provider, _check_changes(provider, given))
    if "name" in changes:
        _check_name_is_free(provider, changes["name"])
    provider.update(**changes)
    if changes.keys() & {*providers.SHOWN_IN_COPY, "base_url", "fallback_id"}:
        _update_copies(provider, actor, has_moved="base_url" in changes)
    if "ciphertext" in changes:
        clear_failures(provider)  # Another key or server has its own troubles.
    logger.info("%s changed the model provider %s: %s.", actor.id, provider.id, ", ".join(given))


def delete_provider(provider: OperatorProvider, *, actor: Actor, force: bool) -> None:
    providers.lock_operator_providers()
    provider.lock()
    if user := OperatorProvider.objects.filter(LIVE, fallback=provider).first():
        raise Conflict(
            "in_use", f"The model provider {user.name} has this provider as its `fallback`. Change that first."
        )
    if (count := find_copies(provider.id).count()) and not force:
        raise Conflict(
            "in_use",
            f"{count:,} of the tenants can use this provider. Take it out of their `model_providers` first, or delete "
            "it with `force`. If its key has leaked, give it a new `secret`.",
        )
    for copy in find_copies(provider.id):
        with tenant_scope(copy.tenant_id):
            providers.take_away(copy, actor=actor)
    provider.update(archived_at=database_now(), ciphertext="")
    logger.info("%s deleted the model provider %s.", actor.id, provider.id)


def find_copies(provider_id: str | None) -> QuerySet[ModelProvider]:
    """Return the live tenants' live copies of one of the operator's providers."""
    tenant = Tenant.objects.filter(pk=OuterRef("tenant_id"), deleted_at=None)
    return ModelProvider.objects.filter(LIVE, Exists(tenant), operator_provider_id__in=[provider_id])


def list_given_names(tenant_ids: Collection[str]) -> dict[str, list[str]]:
    """Return the names of the operator's providers that each of these tenants has, oldest first."""
    names: dict[str, list[str]] = {tenant_id: [] for tenant_id in tenant_ids}
    copies = ModelProvider.objects.filter(LIVE, tenant_id__in=tenant_ids).exclude(operator_provider_id=None)
    for tenant_id, name in copies.order_by("created_at", "id").values_list("tenant_id", "name"):
        names[tenant_id].append(name)
    return names


def is_failing(provider: OperatorProvider) -> bool:
    return find_copies(provider.id).filter(next_try_at__gt=database_now() - FAILURE_SHOWN_FOR).exists()


def clear_failures(provider: OperatorProvider) -> None:
    providers.lock_operator_providers()
    troubled = find_copies(provider.id).exclude(next_try_at=None, rate_limited_until=None)
    troubled.update(next_try_at=None, rate_limited_until=None)


def list_warnings(provider: OperatorProvider) -> list[str]:
    warnings = []
    if unpriced := endpoints.list_unpriced_tiers(provider):
        warnings.append(
            f"There is no price for {', '.join(unpriced)}. Such calls are counted at no cost, and a tenant with a "
            "spending ceiling cannot make them. Set `prices`, which can be 0."
        )
    if provider.fallback:
        warnings += endpoints.explain_unusable_fallback(provider.fallback)
        with_fallback = find_copies(provider.fallback_id).values("tenant_id")
        if count := find_copies(provider.id).exclude(tenant_id__in=with_fallback).count():
            warnings.append(
                f"{count:,} of the tenants cannot use the fallback. Add {provider.fallback.name} to their "
                "`model_providers`."
            )
    return warnings


def _check_changes(provider: OperatorProvider, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values to store, with the secrets encrypted."""
    changes = providers.resolve_fallback(provider, given)
    if not changes.keys() & _CONNECTION:
        return changes
    changes |= providers.check_address(provider, changes)
    with as_field_error("base_url"):
        check_destination(url := parse_url(changes["base_url"]), endpoints.list_operator_networks())
    # A secret stays with its server. Otherwise someone who never saw it could have it sent to a server of their own.
    is_same_server = bool(provider.base_url) and get_origin(url) == get_origin(parse_url(provider.base_url))
    kept = (endpoints.decrypt_secrets(provider) if is_same_server else None) or {"secret": None, "headers": {}}
    if not (secret := changes.pop("secret", kept["secret"])):
        raise Invalid("secret", "To change the provider's server, give the secret again.", code="required")
    try:
        KINDS[changes["kind"]].check_secret(secret)
    except ModelError as error:
        raise Invalid("secret", error.explanation) from None
    headers = changes.get("headers", provider.headers)
    hidden = {
        name: one["secret"] or kept["headers"].get(name) for name, one in headers.items() if isinstance(one, dict)
    }
    if missing := [name for name, value in hidden.items() if not value]:
        raise Invalid(f"headers.{missing[0]}", 'Give the header\'s value, as {"secret": VALUE}.', code="required")
    ciphertext = encryption.encrypt(jsontext.dumps({"secret": secret, "headers": hidden}), owner_id=provider.id)
    return changes | {"headers": headers | dict.fromkeys(hidden, HIDDEN), "ciphertext": ciphertext}


def _check_name_is_free(provider: OperatorProvider, name: str) -> None:
    own = ModelProvider.objects.filter(LIVE, name=name, operator_provider_id=None)
    if own.filter(tenant_id__in=find_copies(provider.id).values("tenant_id")).exists():
        raise Invalid("name", "A tenant that uses this provider has a provider of its own with this name.")


def _update_copies(provider: OperatorProvider, actor: Actor, *, has_moved: bool) -> None:
    fallbacks = dict(find_copies(provider.fallback_id).values_list("tenant_id", "id"))
    shown = {name: getattr(provider, name) for name in providers.SHOWN_IN_COPY}
    for copy in find_copies(provider.id):
        with tenant_scope(copy.tenant_id):
            changes = shown | {"fallback_id": fallbacks.get(copy.tenant_id)}
            changed = audit.apply_changes("model_provider", copy, changes, actor=actor)
            if has_moved:  # The tenant's prompts now go elsewhere, so its log says that, though not where.
                moved = {"before": {"base_url": "(hidden)"}, "after": {"base_url": "(hidden, changed)"}}
                audit.record("model_provider.updated", {"model_provider": copy.id, **moved}, actor=actor)
            copy.base_url = provider.base_url
            copy.save(update_fields=[*changed, "base_url"])
