"""A saved prompt is a run's input with {{gaps}}, so that a new feature is a new prompt."""

import re
from typing import Any

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Invalid, TooLarge, as_field_error
from retinue.core.models import find, find_id
from retinue.loop.starting import Request
from retinue.runs.models import Prompt
from retinue.tools import model_schemas, schemas

MAX_INPUT_CHARACTERS = 2**20

_GAP = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")


def create_prompt(*, actor: Actor, **fields: Any) -> Prompt:
    prompt = Prompt.objects.create(**_with_agent_id(fields))
    _check(prompt)
    audit.record_created("prompt", prompt, actor=actor)
    return prompt


def update_prompt(prompt: Prompt, *, actor: Actor, **changes: Any) -> None:
    prompt.lock()
    audit.save_as_new_version("prompt", prompt, _with_agent_id(changes), actor=actor)
    _check(prompt)


def delete_prompt(prompt: Prompt, *, actor: Actor) -> None:
    prompt.lock()
    audit.archive("prompt", prompt, actor=actor)


def filled(prompt: Prompt, parameters: dict[str, Any]) -> str:
    """In one pass, so that a value which looks like a gap stays as it is."""
    declared, gaps = _declared(prompt), _GAP.findall(prompt.text)
    defaults = {name: one["default"] for name, one in declared.items() if isinstance(one, dict) and "default" in one}
    values = defaults | parameters
    if unknown := sorted(values.keys() - {*gaps, *declared}):
        takes = ", ".join(dict.fromkeys([*gaps, *declared])) or "none"
        raise Invalid("parameters", f"This prompt has no parameter {unknown[0][:100]!r}. It takes: {takes}.")
    if missing := [name for name in dict.fromkeys(gaps) if name not in values]:
        raise Invalid("parameters", f"This prompt needs: {', '.join(missing)}.", code="required")
    if problem := schemas.problem_with(values, prompt.parameters or {}):
        raise Invalid("parameters", f"These do not fit the prompt's schema: {problem}")
    texts = {name: value if isinstance(value, str) else jsontext.dumps(value) for name, value in values.items()}
    if sum(len(texts[name]) for name in gaps) > MAX_INPUT_CHARACTERS:
        raise TooLarge("too_large", f"A prompt's parameters may fill in at most {MAX_INPUT_CHARACTERS:,} characters.")
    if not (text := _GAP.sub(lambda gap: texts[gap[1]], prompt.text)).strip():
        raise Invalid("parameters", "With these, the prompt is empty.")
    return text


def _declared(prompt: Prompt) -> dict[str, Any]:
    return dict((prompt.parameters or {}).get("properties", {}))


def _with_agent_id(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | (
        {"agent_id": find_id("agents.Agent", fields["agent_id"], "agent")} if fields.get("agent_id") else {}
    )


def _check(prompt: Prompt) -> None:
    if prompt.parameters is None:
        return
    with as_field_error("parameters"):
        model_schemas.for_value(prompt.parameters)
    if undeclared := [name for name in _GAP.findall(prompt.text) if name not in _declared(prompt)]:
        raise Invalid("text", f"It uses {{{{{undeclared[0][:100]}}}}}, which `parameters.properties` does not have.")


def request_of(
    actor: Actor,
    *,
    agent: str | None = None,
    input: str | None = None,
    prompt: str | None = None,
    parameters: dict[str, Any] | None = None,
) -> Request:
    if (input is None) == (prompt is None):
        raise Invalid("input", "Either `input` or a saved `prompt` is required, and not both.", code="required")
    if parameters and not prompt:
        raise Invalid("parameters", "These go with a saved `prompt`.")
    saved = find(Prompt, prompt, field="prompt") if prompt else None
    if not (agent := agent or (saved.agent_id if saved else None)):
        raise Invalid("agent", "This field is required, unless a `prompt` names one.", code="required")
    found = find(Agent, agent, field="agent", within=actor.agents_within_reach())
    return Request(found, filled(saved, parameters or {}) if saved else str(input), saved)
