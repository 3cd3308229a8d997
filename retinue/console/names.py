"""Finds the display name and the console page of the object that an id refers to."""

import re
from collections import defaultdict
from typing import Any

from django.utils.text import Truncator

from retinue.console.client import ApiClient
from retinue.console.pages import HOME, OPERATOR_HOME
from retinue.core import jsontext

# The API resource for each id prefix.
_RESOURCES = {
    "agt": "agents",
    "batch": "batches",
    "cap": "caps",
    "conn": "connections",
    "cred": "credentials",
    "oapp": "oauth_apps",
    "evals": "eval_sets",
    "evrun": "eval_runs",
    "idp": "identity_providers",
    "key": "api_keys",
    "mem": "members",
    "pol": "policies",
    "prompt": "prompts",
    "prov": "model_providers",
    "rub": "rubrics",
    "rule": "rules",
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
_OPERATORS = {"ten": "tenants", "tpl": "templates", "troll": "template_rollouts", "oprov": "operator_model_providers"}
_RESOURCES |= _OPERATORS
_NAMELESS = (
    "connections",
    "eval_runs",
    "runs",
    "webhooks",
    "memories",
    "api_keys",
    "trigger_events",
    "template_rollouts",
)
_NOUNS = {
    "batches": "batch",
    "policies": "policy",
    "tool_sources": "import",
    "eval_runs": "comparison",
    "oauth_apps": "OAuth app",
    "memories": "memory",
    "tenants": "organisation",
    "operator_model_providers": "model provider",
}
_ID = re.compile(r"([a-z]+)_[0-9a-f]{32}")


def get_resource(text: str) -> str | None:
    return _RESOURCES.get(found[1]) if (found := _ID.fullmatch(text)) else None


def get_page_url(object_id: str) -> str | None:
    if not (kind := get_resource(object_id)):
        return None
    return f"{OPERATOR_HOME if kind in _OPERATORS.values() else HOME}/{kind.replace('_', '-')}/{object_id}"


def get_name(row: dict[str, Any]) -> str:
    if get_resource(row["id"]) == "eval_runs":
        return f"Version {row['version']}" + (f" against {row['baseline']}" if row["baseline"] else "")
    if get_resource(row["id"]) == "runs":
        return (
            f"“{Truncator(request).chars(60)}”" if (request := " ".join((row["input"] or "").split())) else "this run"
        )
    if get_resource(row["id"]) == "template_rollouts":
        return f"{row['template_name']}, version {row['version']}"
    if get_resource(row["id"]) == "connections":
        return f"{row['user']} at {row['app_name']}"
    if get_resource(row["id"]) == "trigger_events":
        return f"Event of {row['created_at'][:19].replace('T', ' ')} UTC"
    if get_resource(row["id"]) == "workspaces" and row.get("name") in (None, row["id"]):
        return "Files of a run"
    named = row.get("name") or row.get("email") or row.get("channel") or row.get("url") or row.get("event_type")
    return str(named or Truncator(row.get("text", "")).chars(60) or shorten_id(row["id"]))


def shorten_id(object_id: str) -> str:
    """Return what to call an object whose name is not known, or not the viewer's to see."""
    if (kind := get_resource(object_id)) and kind != "api_keys":  # An auditor has to tell keys apart.
        noun = _NOUNS.get(kind) or kind.removesuffix("s").replace("_", " ")
        return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
    return f"{object_id.partition('_')[0]}…{object_id[-6:]}"


def fetch_names(api: ApiClient, data: Any) -> dict[str, str]:
    """Return the name for each id in `data`, with one request for each kind of resource."""
    wanted = defaultdict(list)
    for object_id in dict.fromkeys(found[0] for found in _ID.finditer(jsontext.dumps(data))):
        wanted[get_resource(object_id)].append(object_id)
    members = [*wanted.pop("members", []), *wanted.pop("agents", [])][:200]
    names = api("member_names.get", ids=",".join(members))["names"] if members and api.may("member_names.get") else {}
    for kind, ids in wanted.items():
        if kind and kind not in _NAMELESS and api.may(f"{kind}.list"):
            rows = api.fetch_by_id(f"{kind}.list", ids)
            if kind != "tenants":  # A deleted tenant is gone, and not archived.
                rows |= api.fetch_by_id(f"{kind}.list", [one for one in ids if one not in rows], archived="true")
            names |= {row["id"]: get_name(row) for row in rows.values()}
    return dict(names)


def replace_ids(api: ApiClient, text: str) -> str:
    known = fetch_names(api, text)
    return _ID.sub(lambda found: known.get(found[0]) or shorten_id(found[0]), text)


def list_choices(api: ApiClient, resource: str) -> list[tuple[Any, str]] | None:
    """Return a resource's objects as choices. Return None if they are too many or hidden, so that a name is typed."""
    if not api.may(f"{resource}.list"):
        return None
    page = api(f"{resource}.list", limit=200)
    choices = sorted(((row["id"], get_name(row)) for row in page["data"]), key=lambda pair: pair[1])
    return None if page["next_cursor"] else choices
