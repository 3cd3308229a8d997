"""Chooses a run's provider and model: the agent's own, or a fallback while that is failing. Needs the run's lock."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings

from retinue.agents.models import AgentVersion
from retinue.core.errors import Invalid
from retinue.core.scope import database_now
from retinue.llm import fake_client
from retinue.llm.exchange import ModelError
from retinue.loop.budgets import reservations
from retinue.platform import endpoints
from retinue.platform.models import ModelProvider
from retinue.runs.models import Run

# A run loses at most this much time to a failing provider, plus one call, before it tries a fallback.
PATIENCE = timedelta(seconds=15)


@dataclass(frozen=True)
class Choice:
    provider: ModelProvider
    model: str


def choose_model(run: Run) -> None:
    """Give a new or a resumed run its agent's own provider. Raises Invalid."""
    # A resumed run stays fake or real, whatever the setting is now.
    if uses_fake_model(run) if run.loop.model else settings.RETINUE_FAKE_MODEL:
        provider_id, model, prices = None, fake_client.MODEL, fake_client.PRICES
    else:
        provider = _require_provider(run.agent_version)
        provider_id, prices = provider.id, endpoints.get_prices(provider)
        try:
            model = endpoints.resolve_model(provider, run.agent_version.model)
        except ModelError as error:
            raise Invalid("agent", error.message, code="no_provider") from None
    if run.stop_reason and provider_id != run.loop.provider_id:
        _record_switch(run, provider_id, model, "resumed")
    _set_model(run, provider_id, model)
    if problem := reservations.check_price(run, prices):
        raise Invalid("agent", problem, code="unpriced_model")


def uses_fake_model(run: Run) -> bool:
    return run.loop.provider_id is None and run.loop.model == fake_client.MODEL


def list_alternatives(run: Run) -> list[Choice]:
    """Return what the run could use instead, healthy providers first, and otherwise in turn after its own."""
    if run.eval_run_id or uses_fake_model(run):  # A trial's score must be that of its agent's own model.
        return []
    choices = list(_walk_fallbacks(run))
    ids = [choice.provider.id for choice in choices]
    if run.loop.provider_id in ids:
        place = ids.index(run.loop.provider_id)
        choices = [*choices[place + 1 :], *choices[:place]]
    affordable = [choice for choice in choices if _is_affordable(run, choice)]
    return sorted(affordable, key=lambda choice: (is_held_back(choice.provider), bool(choice.provider.next_try_at)))


def is_on_fallback(run: Run) -> bool:
    own = None if uses_fake_model(run) else endpoints.find_provider(run.agent_version.provider_id)
    return bool(own and own.id != run.loop.provider_id)


def is_held_back(provider: ModelProvider) -> bool:
    """Say whether a rate limit would make a run wait longer than it should when there is a fallback."""
    return bool(provider.rate_limited_until and provider.rate_limited_until > database_now() + PATIENCE)


def switch(run: Run, choice: Choice, reason: str) -> None:
    _record_switch(run, choice.provider.id, choice.model, reason)
    _set_model(run, choice.provider.id, choice.model)


def _record_switch(run: Run, provider_id: str | None, model: str, reason: str) -> None:
    before = {"provider": run.loop.provider_id, "model": run.loop.model}
    after = {"provider": provider_id, "model": model}
    run.record_event("provider.switched", {"step": run.steps + 1, "before": before, "after": after, "reason": reason})


def _walk_fallbacks(run: Run) -> Iterator[Choice]:
    primary = provider = endpoints.find_provider(run.agent_version.provider_id)
    wanted, seen = run.agent_version.model, set()
    while primary and provider and provider.id not in seen:  # Two providers may be each other's fallback.
        seen.add(provider.id)
        with suppress(ModelError):  # The provider has no model for the agent's tier.
            if provider is primary:
                yield Choice(provider, endpoints.resolve_model(provider, wanted))
            else:
                yield Choice(provider, endpoints.resolve_fallback_model(primary, provider, wanted))
        provider = endpoints.find_provider(provider.fallback_id) if provider.fallback_id else None


def _is_affordable(run: Run, choice: Choice) -> bool:
    return not reservations.explain_refused_model(run, choice.model, endpoints.get_prices(choice.provider))


def _set_model(run: Run, provider_id: str | None, model: str) -> None:
    loop = run.loop
    if (provider_id, model) != (loop.provider_id, loop.model):
        loop.counted_tokens = loop.counted_bytes = 0  # Each model counts tokens differently.
        loop.window_tokens = run.agent_version.context_terms["window_tokens"]  # The last model may have lowered this.
        loop.has_new_model, loop.lacks_adaptive_thinking, loop.cannot_see_files = run.steps > 0, False, False
    loop.provider_id, loop.model = provider_id, model


def _require_provider(version: AgentVersion) -> ModelProvider:
    if provider := endpoints.find_provider(version.provider_id):
        return provider
    raise Invalid(
        "agent",
        "This agent's model provider was deleted, or taken away by the operator. An admin can give the agent another "
        "`provider`."
        if version.provider_id
        else "This tenant has no model provider. An admin adds one: first a credential that holds your model's "
        "key, then a model provider that uses the credential. Or the operator can give the tenant one of its own. "
        "To try Retinue with no key, start it with `retinue serve --fake-model`.",
        code="no_provider",
    )
