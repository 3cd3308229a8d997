"""Creates, changes and deletes a tenant's model providers."""

from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Invalid
from retinue.core.models import resolve_references
from retinue.llm.exchange import ModelError
from retinue.llm.kinds import KINDS
from retinue.platform import credentials, tenants
from retinue.platform.models import ModelProvider

_FIELDS_OF_SOME_KINDS = ("workspace_id", "region", "project")
_CONNECTION = ("kind", "credential_id", "base_url", "headers", *_FIELDS_OF_SOME_KINDS)


def create_provider(*, actor: Actor, **fields: Any) -> ModelProvider:
    connection = _check_connection(ModelProvider(), fields, actor)
    provider = ModelProvider(**resolve_references(fields, fallback_id=ModelProvider) | connection)
    return audit.create("model_provider", provider, actor=actor)


def update_provider(provider: ModelProvider, *, actor: Actor, **changes: Any) -> None:
    provider.lock()
    changes = resolve_references(changes, fallback_id=ModelProvider)
    if changes.get("fallback_id") == provider.id:
        raise Invalid("fallback", "A provider cannot be its own fallback.")
    if changes.keys() & _CONNECTION:
        changes |= _check_connection(provider, changes, actor)
        provider.rate_limited_until = provider.next_try_at = None  # Another key or server has its own troubles.
    audit.save_changes("model_provider", provider, changes, actor=actor)


def delete_provider(provider: ModelProvider, *, actor: Actor) -> None:
    audit.archive("model_provider", provider, actor=actor)


def _check_connection(stored: ModelProvider, changes: dict[str, Any], actor: Actor) -> dict[str, Any]:
    """Return the fields that say how to reach the provider, with the default URL and the credentials' ids."""
    fields = {name: changes.get(name, getattr(stored, name)) for name in _CONNECTION}
    kind, kind_name = KINDS[fields["kind"]], fields["kind"]
    for name in _FIELDS_OF_SOME_KINDS:
        if name in kind.required_fields and not fields[name]:
            raise Invalid(name, f"A provider of kind `{kind_name}` needs this field.", code="required")
        if fields[name] and name not in (*kind.required_fields, *kind.optional_fields):
            raise Invalid(name, f"A provider of kind `{kind_name}` has no `{name}`. Leave it empty.")
    had_default_url = stored.base_url in ("", KINDS[stored.kind].get_default_url(stored.region or ""))
    if had_default_url and changes.get("base_url", stored.base_url) == stored.base_url:
        fields["base_url"] = kind.get_default_url(fields["region"] or "")
    if not (url := fields["base_url"]):
        raise Invalid("base_url", "Give the resource's URL: https://RESOURCE.services.ai.azure.com", code="required")
    tenants.check_reachable(url, field="base_url")
    if "?" in url:
        raise Invalid("base_url", "The base URL must not have a query.")
    credential = credentials.bind(fields["credential_id"], url, actor=actor, field="credential")
    fields["credential_id"] = credential.id
    try:
        kind.check_secret(credentials.reveal(credential))
    except ModelError as error:
        raise Invalid("credential", error.explanation) from None
    except credentials.CredentialUnusable as error:
        raise Invalid("credential", str(error)) from None
    fields["headers"] = {name: _bind_header(name, value, url, actor) for name, value in fields["headers"].items()}
    return fields


def _bind_header(name: str, value: str | dict[str, str], url: str, actor: Actor) -> str | dict[str, str]:
    if isinstance(value, str):
        return value
    return {"credential": credentials.bind(value["credential"], url, actor=actor, field=f"headers.{name}").id}
