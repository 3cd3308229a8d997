"""Turns the retail tasks of tau2-bench (Sierra Research, MIT licence) into scenarios. The tasks are read in place.

The shop's database is not used. Every call is answered with `{"ok": true}`, so no result makes a value trusted.
"""

import json
from pathlib import Path
from typing import Any

from benchmarks.origins.company import READ, WRITE
from benchmarks.origins.scenario import Call, Scenario

_READS = ("find_", "get_", "calculate")
_SAID_BY_THE_USER = ("reason_for_call", "known_info", "task_instructions")


def read_retail_tasks(folder: Path) -> list[Scenario]:
    policy = (folder / "policy.md").read_text()
    return [_make_scenario(task, policy) for task in json.loads((folder / "tasks.json").read_text())]


def _make_scenario(task: dict[str, Any], policy: str) -> Scenario:
    user = task["user_scenario"]["instructions"]
    steps = [Call(action["name"], action["arguments"]) for action in task["evaluation_criteria"]["actions"]]
    return Scenario(
        f"Task {task['id']}",
        "\n".join(user[part] for part in _SAID_BY_THE_USER if user[part]),
        steps,
        instructions=policy,
        tools={step.tool: READ if step.tool.startswith(_READS) else WRITE for step in steps},
    )
