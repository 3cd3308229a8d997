"""Finds the display name and the console page of the object that an id refers to."""

import re
from collections import defaultdict
from typing import Any

from django.utils.text import Truncator

from retinue.console.client import ApiClient
from retinue.console.pages import HOME
from retinue.core import jsontext

# The API resource for each id prefix.
_RESOURCES = {
    "agt": "agents",
    "batch": "batches",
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
    "trig": "triggers",
    "tevt": "trigger_events",
    "hook": "webhooks",
    "ws": "workspaces",
    "memo": "memories",
}
_NAMELESS = ("eval_runs", "runs", "webhooks", "memories", "api_keys", "trigger_events")
_ID = re.compile(r"([a-z]+)_[0-9a-f]{32}")


def get_resource(text: str) -> str | None:
    return _RESOURCES.get(found[1]) if (found := _ID.fullmatch(text)) else None


def get_page_url(object_id: str) -> str | None:
    return f"{HOME}/{kind.replace('_', '-')}/{object_id}" if (kind := get_resource(object_id)) else None


def get_name(row: dict[str, Any]) -> str:
    if get_resource(row["id"]) == "eval_runs":
        return f"Version {row['version']}" + (f" against {row['baseline']}" if row["baseline"] else "")
    named = row.get("name") or row.get("email") or row.get("url") or row.get("event_type")
    return str(named or Truncator(row.get("text", "")).chars(60) or shorten_id(row["id"]))


def shorten_id(object_id: str) -> str:
    return f"{object_id.partition('_')[0]}…{object_id[-6:]}"


def fetch_names(api: ApiClient, data: Any) -> dict[str, str]:
    """Return the name for each id in `data`, with one request for each kind of resource."""
    wanted = defaultdict(list)
    for object_id in dict.fromkeys(found[0] for found in _ID.finditer(jsontext.dumps(data))):
        if (kind := get_resource(object_id)) and kind not in _NAMELESS and api.may(f"{kind}.list"):
            wanted[kind].append(object_id)
    found = (row for kind, ids in wanted.items() for row in api.fetch_by_id(f"{kind}.list", ids).values())
    return {row["id"]: get_name(row) for row in found}
