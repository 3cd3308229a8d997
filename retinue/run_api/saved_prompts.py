"""Saved prompts: templates for a run's input, with {{placeholders}} that parameters fill in."""

import re
from typing import Any

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.errors import Invalid, TooLarge, as_field_error
from retinue.core.models import find, resolve_references
from retinue.loop.starting import Request, find_agent
from retinue.runs.models import Prompt
from retinue.tools import model_schemas, schemas

MAX_INPUT_CHARACTERS = 2**20

_PLACEHOLDER = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")


def create_prompt(*, actor: Actor, **fields: Any) -> Prompt:
    _check(prompt := Prompt(**resolve_references(fields, agent_id=Agent)))
    return audit.create("prompt", prompt, actor=actor)


def update_prompt(prompt: Prompt, *, actor: Actor, **changes: Any) -> None:
    prompt.lock()
    audit.save_as_new_version("prompt", prompt, resolve_references(changes, agent_id=Agent), actor=actor)
    _check(prompt)


def delete_prompt(prompt: Prompt, *, actor: Actor) -> None:
    audit.archive("prompt", prompt, actor=actor)


def render_prompt(prompt: Prompt, parameters: dict[str, Any]) -> str:
    """Fill in the placeholders in one pass, so that a value which looks like a placeholder stays as it is."""
    declared, placeholders = _get_parameters(prompt), _PLACEHOLDER.findall(prompt.text)
    defaults = {name: one["default"] for name, one in declared.items() if isinstance(one, dict) and "default" in one}
    values = defaults | parameters
    if unknown := sorted(values.keys() - {*placeholders, *declared}):
        takes = ", ".join(list_parameters(prompt)) or "none"
        raise Invalid("parameters", f"This prompt has no parameter {unknown[0][:100]!r}. It takes: {takes}.")
    if missing := [name for name in dict.fromkeys(placeholders) if name not in values]:
        raise Invalid("parameters", f"This prompt needs: {', '.join(missing)}.", code="required")
    if problem := schemas.find_problem(values, prompt.parameters or {}):
        raise Invalid("parameters", f"The parameters do not fit the prompt's schema: {problem}")
    texts = {name: value if isinstance(value, str) else jsontext.dumps(value) for name, value in values.items()}
    if sum(len(texts[name]) for name in placeholders) > MAX_INPUT_CHARACTERS:
        raise TooLarge("too_large", f"A prompt's parameters may fill in at most {MAX_INPUT_CHARACTERS:,} characters.")
    if not (text := _PLACEHOLDER.sub(lambda match: texts[match[1]], prompt.text)).strip():
        raise Invalid("parameters", "With these parameters, the prompt's text is empty.")
    return text


def list_parameters(prompt: Prompt) -> list[str]:
    return list(dict.fromkeys([*_PLACEHOLDER.findall(prompt.text), *_get_parameters(prompt)]))


def _get_parameters(prompt: Prompt) -> dict[str, Any]:
    return dict((prompt.parameters or {}).get("properties", {}))


def _check(prompt: Prompt) -> None:
    if prompt.parameters is None:
        return
    with as_field_error("parameters"):
        model_schemas.convert_value(prompt.parameters)
    if undeclared := [name for name in _PLACEHOLDER.findall(prompt.text) if name not in _get_parameters(prompt)]:
        raise Invalid("text", f"The text uses {{{{{undeclared[0][:100]}}}}}, which is not in `parameters.properties`.")


def check_source(input: str | None, prompt: str | None, parameters: dict[str, Any] | None) -> None:
    if (input is None) == (prompt is None):
        raise Invalid("input", "Either `input` or a saved `prompt` is required, and not both.", code="required")
    if parameters and not prompt:
        raise Invalid("parameters", "`parameters` can be given only with a saved `prompt`.")


def build_request(
    actor: Actor,
    *,
    agent: str | None = None,
    input: str | None = None,
    prompt: str | None = None,
    parameters: dict[str, Any] | None = None,
) -> Request:
    """Return the request for a new run, from either `input` or a saved `prompt`."""
    check_source(input, prompt, parameters)
    saved = find(Prompt, prompt, field="prompt") if prompt else None
    if not (agent := agent or (saved.agent_id if saved else None)):
        raise Invalid("agent", "This field is required, unless the `prompt` names an agent.", code="required")
    found, version = find_agent(agent, actor)
    return Request(found, render_prompt(saved, parameters or {}) if saved else str(input), saved, version)
