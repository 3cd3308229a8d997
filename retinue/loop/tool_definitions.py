"""Defines the control tools, and chooses which to offer. They act only on the run itself, so they pass no gate."""

import re
from collections.abc import Collection
from typing import Any

from retinue.agents.models import DEFAULT_CONTEXT_MANAGEMENT, AgentVersion, Builtin, ContextMode
from retinue.loop import plans
from retinue.runs.models import Run
from retinue.tools.models import (
    ASK_USER,
    BRIEFING,
    ESCALATE,
    FINISH,
    HAND_OFF,
    PROPOSE_CONTRACT,
    READ_RESULT,
    UPDATE_PLAN,
)
from retinue.tools.schema_builders import make_array, make_object, make_string
from retinue.workspace import excerpts

OUTCOMES = ["success", "partial", "failed"]
# These steer the run, and are left out of its list of calls.
CONTROL = (FINISH, ESCALATE, ASK_USER, UPDATE_PLAN, HAND_OFF, PROPOSE_CONTRACT)
# These are offered only if the agent is set up to need them, or once something in the prompt names them.
FOR_LONG_WORK = (UPDATE_PLAN, READ_RESULT, BRIEFING, HAND_OFF)

_FACT = make_object(
    "fact", fact={"type": "string"}, reference=make_string("The file path or call id that is its source.")
)
_HAND_OFF_SCHEMAS: dict[str, dict[str, Any]] = {
    ContextMode.COMPACTION: make_object(
        "summary", summary=make_string("What was asked, done and learned, with paths and call ids, and what is left.")
    ),
    ContextMode.RESET: make_object(
        "goal done facts next",
        goal=make_string("The goal, including everything the user has said about it."),
        done=make_array("Finished work, which must not be repeated."),
        facts=make_array("What you will need to know.", _FACT),
        next=make_array("What is left, in order."),
    ),
}
# The model is shown shorter schemas than these, because every request pays for them.
_STRICTER_SCHEMAS = {
    ESCALATE: make_object("reason", reason=make_string(""), missing_access={"type": "string"})
    | {"additionalProperties": True},
    ASK_USER: make_object("question", question=make_string("", maxLength=4000) | {"pattern": r"\S"}),
}
_DEFINITIONS = {
    ESCALATE: (
        "Hands the work to a person, if you cannot continue.",
        {
            "type": "object",
            "properties": {
                "reason": {"type": "string"},
                "missing_access": {"type": "string", "description": "A tool that you lack."},
            },
            "required": ["reason"],
        },
    ),
    ASK_USER: (
        "Asks the user for a fact that you lack. Not for approval.",
        {"type": "object", "properties": {"question": {"type": "string"}}, "required": ["question"]},
    ),
    UPDATE_PLAN: (
        "Saves your task list for long work, so people can follow it. Each call replaces the list.",
        plans.SCHEMA,
    ),
    READ_RESULT: (
        "Reads an earlier result, more of a long result, or a file that came with the request. "
        "With no `reference` it lists your calls.",
        make_object(
            "", reference=make_string("A call's id, or a path under run/.", maxLength=1100), **excerpts.RANGE_SCHEMA
        ),
    ),
    PROPOSE_CONTRACT: (
        "Proposes acceptance criteria for your next work to the evaluator. Call it only when told to.",
        make_object(
            "criteria",
            criteria={
                **make_array("Each must be testable.", make_string("", maxLength=500)),
                "minItems": 1,
                "maxItems": 30,
            },
        ),
    ),
    BRIEFING: ("Gives a fresh briefing: the time, your limits, files, memories and progress.", make_object("")),
}


def get_schema(name: str, version: AgentVersion) -> dict[str, Any]:
    """Return the schema that a control tool's arguments must fit. That of `finish` depends on the run."""
    if name == HAND_OFF:
        return _HAND_OFF_SCHEMAS[version.context_terms["mode"]]
    return _STRICTER_SCHEMAS.get(name) or _DEFINITIONS[name][1]


def find_named(text: bytes) -> set[str]:
    """Return the tools for long work that a part of the prompt names."""
    named = (name for name in FOR_LONG_WORK if name.encode() in text)
    return {name for name in named if re.search(rb"(?:(?<=\\n)|\b)%s\b" % name.encode(), text)}


def list_expected(run: Run) -> set[str]:
    """Return the tools for long work that every run of this agent is offered from its start."""
    builtins, version = set(run.agent.builtins), run.agent_version
    has_files = builtins & {Builtin.FILES, Builtin.SHELL}
    if version.context_terms != DEFAULT_CONTEXT_MANAGEMENT:
        return set(FOR_LONG_WORK)
    is_expected = {
        UPDATE_PLAN: run.agent.stages or run.loop.has_roles or has_files,
        READ_RESULT: builtins or run.loop.has_roles or run.loop.role,
        BRIEFING: has_files or Builtin.MEMORY in builtins,
    }
    return set(filter(is_expected.get, is_expected)) | find_named(version.instructions.encode())


def list_definitions(run: Run, wanted: Collection[str]) -> list[dict[str, Any]]:
    """Define the control tools that this run is offered, including the `wanted` tools for long work."""
    version, (_, converted) = run.agent_version, run.loop.output_schemas
    output = dict(converted.schema if converted else {"description": "The result."})
    shared = {"$defs": output.pop("$defs")} if "$defs" in output else {}
    finish_schema = {
        "type": "object",
        "properties": {"outcome": {"type": "string", "enum": OUTCOMES}, "output": output},
        "required": ["outcome", "output"],
        **shared,
    }
    every = {
        FINISH: ("Ends the work and gives your answer. Report `success` only if everything was done.", finish_schema),
        **_DEFINITIONS,
        HAND_OFF: (
            "Replaces this conversation with a short one that starts from what you write here. Call it by itself: "
            "when you are told to, or after you complete a long stretch of work.",
            get_schema(HAND_OFF, version),
        ),
    }
    left_out = set(FOR_LONG_WORK) - list_expected(run) - set(wanted)
    if run.loop.role:
        left_out.add(ASK_USER)
    if run.loop.role or not (version.evaluator or {}).get("contract_rounds"):
        left_out.add(PROPOSE_CONTRACT)
    offered = ((name, *definition) for name, definition in every.items() if name not in left_out)
    return [{"name": name, "description": text, "input_schema": schema} for name, text, schema in offered]
