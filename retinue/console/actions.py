"""What the console offers to do. Each is one operation of the API, whose schema makes the form."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Action:
    label: str
    done: str = "Saved."
    intro: str = ""
    first: str | None = None  # The fields that show at once. The others are folded. None shows all.
    leave_out: str = "on_behalf_of"
    hidden: str = ""  # Fields that the link gives, and the form carries unseen.
    is_at_once: bool = False  # A button, with no form.
    is_grave: bool = False
    shows: str | None = None  # The template for a reply that has to be read.
    plan: str | None = None  # The operation that says beforehand what this one would do.
    applies: Callable[[Row], Any] = lambda row: True
    takes: Callable[[Row], Row] = lambda row: {}  # From a row, besides the fields that are named as the path's are.
    defaults: Callable[[], Row] = dict


def _is_live(run: Row) -> bool:
    return not run["ended_at"]


def _of_resource(
    things: str, noun: str, first: str | None = None, on_deleting: str = "", **more: Any
) -> dict[str, Action]:
    return {
        f"{things}.create": Action(f"Add {noun}", "Added.", first=first, **more),
        f"{things}.update": Action("Edit", first=first, leave_out=more.get("leave_out", "")),
        f"{things}.delete": Action("Delete", "Deleted.", on_deleting or "This cannot be undone.", is_grave=True),
    }


def _switches(things: str) -> dict[str, Action]:
    paused = "Paused. Its calls are held until it is resumed."
    return {
        f"{things}.pause": Action("Pause", paused, is_at_once=True, applies=lambda row: not row["paused_at"]),
        f"{things}.resume": Action("Resume", "Resumed.", is_at_once=True, applies=lambda row: row["paused_at"]),
    }


def _of_version(row: Row) -> Row:
    return {"id": row["agent"], "version": row["version"]}


def _is_active(rollout: Row) -> bool:
    return bool(rollout["status"] == "active")


_AGENT = "name instructions model tools builtins autonomy"

ACTIONS: dict[str, Action] = {
    "runs.create": Action(
        "Start a run",
        "Started.",
        first="agent input context",
        leave_out="interrupt",
        defaults=lambda: {"thread": f"console-{secrets.token_hex(6)}"},  # So that the talk can go on after it ends.
    ),
    "runs.cancel": Action(
        "Cancel run", "Cancelled.", "What waits is never sent. What was sent stays.", is_grave=True, applies=_is_live
    ),
    "runs.resume": Action(
        "Resume",
        "Resumed.",
        first="note",
        hidden="if_waiting_since",
        applies=lambda run: run["status"] == "needs_human",
    ),
    "runs.fork": Action(
        "Fork",
        "Forked.",
        "A new run goes on from the end of this step. No call is sent again, and no approval carries over.",
        applies=lambda run: not (run["parent_run"] or run["undoes"] or run["eval_run"] or run["erased_at"]),
        takes=lambda run: {"step": run["usage"]["steps"]},
    ),
    "runs.undo": Action("Undo these", "The undo has started. Its calls pass the gate like any other.", is_at_once=True),
    "runs.hold": Action("Place a legal hold", applies=lambda run: not run["legal_hold"]),
    "runs.lift_hold": Action("Lift the legal hold", applies=lambda run: run["legal_hold"]),
    "runs.erase": Action(
        "Erase",
        "Erased.",
        "Its content goes for good. The record still shows that it happened.",
        is_grave=True,
        plan="runs.erase_plan",
        shows="erased",
        applies=lambda run: run["ended_at"] and not run["erased_at"],
    ),
    "evaluations.overrule": Action("Overrule", first="criterion score note keep_as_example"),
    **_of_resource("agents", "an agent", _AGENT, "Its live runs fail, and its grants end.", leave_out="if_version"),
    "agents.draft": Action(
        "Draft a version",
        "Drafted. No run takes it until it is promoted or rolled out.",
        first="instructions model",
        leave_out="from_version parts",
    ),
    "agents.promote": Action(
        "Promote",
        "It is live.",
        "New runs take this version.",
        applies=lambda row: row["status"] == "draft",
        takes=_of_version,
    ),
    "agents.rollback": Action(
        "Roll back",
        "Rolled back.",
        "This version's behaviour comes back, as a new version. Grants and limits stay as they are.",
        applies=lambda row: row["status"] == "retired",
        takes=_of_version,
    ),
    "agents.explain": Action(
        "Try the gate", intro="See what the gate would say to a call. Nothing is sent.", shows="reply"
    ),
    "rollouts.create": Action(
        "Roll out",
        "The rollout has begun.",
        "A share of new runs takes this version.",
        first="version percent sticky_by",
        applies=lambda row: row["status"] == "draft",
        takes=lambda row: {"version": row["version"]},
    ),
    "rollouts.update": Action("Change share", applies=_is_active),
    "rollouts.promote": Action(
        "Promote", "The candidate is live.", "Every new run takes the candidate.", applies=_is_active
    ),
    "rollouts.rollback": Action("Roll back", "Rolled back.", is_at_once=True, applies=_is_active),
    "grants.create": Action("Grant a tool", "Granted.", "It counts at once, in live runs too.", first="tool"),
    "grants.update": Action("Terms"),
    "grants.delete": Action("Revoke", "Revoked.", "It counts at once, in live runs too.", is_grave=True),
    **_of_resource(
        "tools",
        "a tool",
        "name description input_schema http risk side_effects describe",
        "No agent can call it any more.",
    ),
    "tools.accept": Action(
        "Accept",
        "Accepted.",
        "Agents that are granted it then take it as it stands here. Leave a field empty to take what is suggested.",
        hidden="as_of",
        applies=lambda tool: tool["pending"],
        takes=lambda tool: {"as_of": tool["pending"]["since"]},
    ),
    "tools.try_out": Action(
        "Try it",
        intro="This sends a real request, with no gate.",
        shows="reply",
        applies=lambda tool: tool["side_effects"]["access"] == "read",
    ),
    "tools.accept_many": Action(
        "Accept all that wait",
        "Accepted.",
        "Leave a field empty to take what the source suggests for each tool.",
        leave_out="tools",
        hidden="as_of source",
        takes=lambda source: {"source": source["id"], "as_of": source["synced_at"]},
    ),
    **_of_resource("tool_sources", "an import", intro="Give an MCP server or an OpenAPI document, and not both."),
    "tool_sources.sync": Action("Look for changes", "Read again. Any change waits for you.", is_at_once=True),
    **_of_resource(
        "policies", "a policy", intro="It sets a gate for the calls that fit, such as when `args.cents > 50000`."
    ),
    **_of_resource(
        "caps",
        "a cap",
        intro="For $100 a customer a day: per `context.customer`, amount `args.cents`, max 10000, window 86400.",
    ),
    **_of_resource(
        "members",
        "a member",
        "kind email name roles groups mail_invite",
        "Their keys and sessions end at once.",
        shows="secret",
        defaults=lambda: {"kind": "person"},
    ),
    "members.invite": Action(
        "Invite again", shows="secret", applies=lambda member: member["kind"] == "person" and not member["joined_at"]
    ),
    "members.reset_totp": Action(
        "Reset authenticator",
        "Reset.",
        "This also ends their sessions and API keys. Do it only once you are sure who is asking.",
        is_grave=True,
        applies=lambda member: member["totp_enabled_at"],
    ),
    **_of_resource("api_keys", "a key", on_deleting="It stops working at once.", shows="secret"),
    **_of_resource(
        "credentials",
        "a credential",
        "name value",
        "It can be deleted only once no tool, import or provider uses it.",
        intro="It is encrypted, and nobody can read it back.",
    ),
    **_of_resource(
        "model_providers",
        "a model provider",
        "name credential base_url",
        "It can be deleted only once no agent needs it.",
    ),
    "model_providers.test": Action("Test", is_at_once=True, shows="reply"),
    **_of_resource("identity_providers", "an identity provider"),
    **_of_resource("webhooks", "a webhook", shows="secret"),
    "deliveries.redeliver": Action("Send again", "It is queued.", is_at_once=True),
    **_of_resource("schedules", "a schedule", "name cron time_zone agent input enabled"),
    **_of_resource("prompts", "a prompt", "name description agent text"),
    **_of_resource("rubrics", "a rubric"),
    **_of_resource("memories", "a memory"),
    **_of_resource("workspaces", "a workspace", "name"),
    "workspace_grants.create": Action("Give access", intro="To one agent, one member or one group."),
    "workspace_grants.delete": Action("Revoke", "Revoked.", "It counts at once.", is_grave=True),
    "files.upload": Action("Upload a file", "Uploaded."),
    "files.delete": Action(
        "Delete",
        "Deleted.",
        "Its versions stay, and can be restored.",
        is_grave=True,
        takes=lambda file: {"id": file["workspace"], "if_version": file["version"]},
    ),
    "files.restore": Action(
        "Restore",
        "Restored.",
        leave_out="if_version",
        applies=lambda file: not file["deleted"],
        takes=lambda file: {"id": file["workspace"], "path": file["path"], "version": file["version"]},
    ),
    **_of_resource("eval_sets", "an eval set", on_deleting="Its cases go for good."),
    **_of_resource("eval_cases", "a case", "name kind input expect"),
    "eval_sets.import_cases": Action("Import cases", "Imported.", "JSON Lines or CSV, saved as UTF-8."),
    "eval_sets.capture": Action("Save as a case", "Saved as a case.", hidden="run"),
    "eval_runs.create": Action("Run an eval", "The trials have begun.", takes=lambda row: {"eval_set": row["id"]}),
    "eval_runs.cancel": Action("Cancel", "Cancelled.", is_at_once=True, applies=lambda row: row["status"] == "running"),
    **{name: action for things in ("agents", "tools", "tenant") for name, action in _switches(things).items()},
    "tenant.update": Action("Edit"),
    "sample.create": Action("Install the sample", "The sample tool and agent are installed.", is_at_once=True),
    "me.update": Action("Edit instructions"),
    "me.set_password": Action(
        "Change password",
        "Your password is changed, and your other sessions have ended.",
        "Changing your password ends your other sessions and your API keys.",
    ),
    "me.remove_totp": Action("Remove authenticator", "Removed.", is_grave=True),
}

# Whose replies are files.
DOWNLOADS = ("files.download", "audit_events.export", "runs.evidence", "manifest.get", "tenant.export")
