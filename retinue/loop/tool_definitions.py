"""Defines the control tools, which every agent has. They act only on the run itself, so they pass no gate."""

from typing import Any

from retinue.agents.models import AgentVersion, ContextMode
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
_DEFINITIONS = {
    ESCALATE: (
        "Stops the run and hands it to a person, when you cannot or should not continue.",
        {
            "type": "object",
            "properties": {
                "reason": make_string("What a person needs to know and do."),
                "missing_access": {
                    "type": "string",
                    "description": "A tool or permission that you lack. If an admin grants it, the run resumes.",
                },
            },
            "required": ["reason"],
        },
    ),
    ASK_USER: (
        "Asks the user something you cannot find out, and waits for the answer. Never use it to ask for approval.",
        make_object(
            "question", question=make_string("Must make sense without context.", maxLength=4000) | {"pattern": r"\S"}
        ),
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
    """Return the input schema of any control tool except `finish`, whose schema depends on the run."""
    return _HAND_OFF_SCHEMAS[version.context_terms["mode"]] if name == HAND_OFF else _DEFINITIONS[name][1]


def list_definitions(run: Run) -> list[dict[str, Any]]:
    version, (_, converted) = run.agent_version, run.loop.output_schemas
    output = dict(converted.schema if converted else {"description": "The result, for whoever asked for the work."})
    shared = {"$defs": output.pop("$defs")} if "$defs" in output else {}
    finish_schema = {
        "type": "object",
        "properties": {"outcome": {"type": "string", "enum": OUTCOMES}, "output": output},
        "required": ["outcome", "output"],
        **shared,
    }
    every = {
        FINISH: (
            "Ends the run with its result. Give the true outcome: `success` only if everything was done.",
            finish_schema,
        ),
        **_DEFINITIONS,
        HAND_OFF: (
            "Replaces this conversation with a short one that starts from what you write here. Call it by itself: "
            "when you are told to, or after you complete a long stretch of work.",
            get_schema(HAND_OFF, version),
        ),
    }
    if run.loop.role:
        del every[ASK_USER]
    if run.loop.role or not (version.evaluator or {}).get("contract_rounds"):
        del every[PROPOSE_CONTRACT]
    return [{"name": name, "description": text, "input_schema": schema} for name, (text, schema) in every.items()]
