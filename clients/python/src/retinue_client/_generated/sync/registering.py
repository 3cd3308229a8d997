# `./dev docs` generates this file from _async/registering.py. Do not edit it.
"""Registers decorated functions as tools. Code can make a registered tool stricter, and never looser."""

import logging
from typing import Any

from retinue_client._generated.models import AdvisedTool
from retinue_client._generated.sync.resources import ToolsResource
from retinue_client.errors import BadRequestError, NotFoundError, RetinueError
from retinue_client.functions import FunctionTool

logger = logging.getLogger("retinue_client")

_RISKS = ["low", "medium", "high"]
_PERMISSIVE_FLAGS = ("reversible", "idempotent", "repeatable", "fails_cleanly")


def register(tools: ToolsResource, function: FunctionTool) -> AdvisedTool:
    definition: Any = function.definition
    try:
        stored = tools.get(function.name)
    except NotFoundError:
        try:
            return tools.create(**{"client": {}, **definition})
        except BadRequestError as error:
            if error.code != "unique":  # Otherwise another process has just registered the tool.
                raise
            stored = tools.get(function.name)
    if stored.client is None or stored.source:
        raise RetinueError(f"The tool {function.name} exists, and is not a `client` tool. Choose another name.")
    strictest = _choose_strictest(stored, definition)
    if any(definition[field] != value for field, value in strictest.items()):
        logger.warning(
            "%s keeps its registered settings where they are stricter than its decorator's. "
            "To loosen them, an admin edits the tool.",
            function.name,
        )
    return tools.update(stored.id, **{**definition, **strictest})


def _choose_strictest(stored: AdvisedTool, definition: dict[str, Any]) -> dict[str, Any]:
    before, wanted = stored.side_effects, definition["side_effects"]
    assert before
    if before.access == wanted["access"]:
        effects = wanted | {flag: wanted[flag] and getattr(before, flag) for flag in _PERMISSIVE_FLAGS}
    else:
        effects = before.model_dump(include={"access", *_PERMISSIVE_FLAGS}) if before.access == "write" else wanted
    strictest = {"risk": max(stored.risk or "high", definition["risk"], key=_RISKS.index), "side_effects": effects}
    if (listed := definition.get("destinations")) is not None:
        strictest["destinations"] = [*listed, *(path for path in stored.destinations or () if path not in listed)]
    if "untrusted_output" in definition:
        strictest["untrusted_output"] = definition["untrusted_output"] or bool(stored.untrusted_output)
    return strictest
