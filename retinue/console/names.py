"""From ids to the names and the pages of what they stand for."""

import re
from collections import defaultdict
from typing import Any

from django.utils.text import Truncator

from retinue.console.client import Api
from retinue.console.pages import HOME
from retinue.core import jsontext

# By an id's prefix, the operations of its kind.
_KINDS = {
    "agt": "agents",
    "cap": "caps",
    "cred": "credentials",
    "evals": "eval_sets",
    "evrun": "eval_runs",
    "idp": "identity_providers",
    "key": "api_keys",
    "mem": "members",
    "pol": "policies",
    "prompt": "prompts",
    "prov": "model_providers",
    "rub": "rubrics",
    "run": "runs",
    "sched": "schedules",
    "src": "tool_sources",
    "tool": "tools",
    "hook": "webhooks",
    "ws": "workspaces",
    "memo": "memories",
}
_NAMELESS = ("eval_runs", "runs", "webhooks", "memories", "api_keys")
_ID = re.compile(r"([a-z]+)_[0-9a-f]{32}")


def kind_of(text: str) -> str | None:
    return _KINDS.get(found[1]) if (found := _ID.fullmatch(text)) else None


def is_id(text: str) -> bool:
    return bool(_ID.fullmatch(text))


def page_of(thing_id: str) -> str | None:
    return f"{HOME}/{kind.replace('_', '-')}/{thing_id}" if (kind := kind_of(thing_id)) else None


def name_of(row: dict[str, Any]) -> str:
    if kind_of(row["id"]) == "eval_runs":
        return f"Version {row['version']}" + (f" against {row['baseline']}" if row["baseline"] else "")
    named = row.get("name") or row.get("email") or row.get("url")
    return str(named or Truncator(row.get("text", "")).chars(60) or short(row["id"]))


def short(thing_id: str) -> str:
    return f"{thing_id.partition('_')[0]}…{thing_id[-6:]}"


def names_in(api: Api, data: Any) -> dict[str, str]:
    """With one request for each kind of thing that the data refers to."""
    wanted = defaultdict(list)
    for thing_id in dict.fromkeys(found[0] for found in _ID.finditer(jsontext.dumps(data))):
        if (kind := kind_of(thing_id)) and kind not in _NAMELESS and api.may(f"{kind}.list"):
            wanted[kind].append(thing_id)
    found = (row for kind, ids in wanted.items() for row in api.by_id(f"{kind}.list", ids).values())
    return {row["id"]: name_of(row) for row in found}
