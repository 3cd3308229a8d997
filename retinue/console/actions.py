"""The actions that the console offers. Each action is one API operation, whose schema defines the action's form."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Action:
    label: str
    success_message: str = "Saved."
    intro: str = ""
    main_fields: str | None = None  # The fields shown at first. The rest are folded. None shows all.
    exclude: str = "on_behalf_of"
    hidden: str = ""  # The fields that come from the link's query string, and have no input.
    is_immediate: bool = False  # Whether the action is a button with no form.
    is_destructive: bool = False
    reply_template: str | None = None  # The template for a reply that the user must read.
    own_page: str = ""  # The page of an action that has no generated form.
    plan: str | None = None  # The operation that previews the effects of this action.
    applies: Callable[[Row], Any] = lambda row: True
    parameters: Callable[[Row], Row] = lambda row: {}  # The parameters to take from a row, besides those in the path.
    defaults: Callable[[], Row] = dict


def _is_live(run: Row) -> bool:
    return not run["ended_at"]


def _make_crud_actions(
    resource: str, noun: str, main_fields: str | None = None, on_deleting: str = "This cannot be undone.", **more: Any
) -> dict[str, Action]:
    return {
        f"{resource}.create": Action(f"Add {noun}", "Added.", main_fields=main_fields, **more),
        f"{resource}.update": Action("Edit", main_fields=main_fields, exclude=more.get("exclude", "")),
        f"{resource}.delete": Action("Delete", "Deleted.", on_deleting, is_destructive=True),
    }


def _make_pause_actions(resource: str) -> dict[str, Action]:
    paused = "Paused. Its actions are held until it is resumed."
    return {
        f"{resource}.pause": Action("Pause", paused, is_immediate=True, applies=lambda row: not row["paused_at"]),
        f"{resource}.resume": Action("Resume", "Resumed.", is_immediate=True, applies=lambda row: row["paused_at"]),
    }


def _get_version_parameters(row: Row) -> Row:
    return {"id": row["agent"], "version": row["version"]}


def _is_active(rollout: Row) -> bool:
    return bool(rollout["status"] == "active")


_AGENT_FIELDS = "name instructions model tools builtins autonomy"

ACTIONS: dict[str, Action] = {
    "runs.create": Action(
        "Start a run",
        "Started.",
        main_fields="agent input context",
        exclude="interrupt",
        defaults=lambda: {"thread": f"console-{secrets.token_hex(6)}"},  # A thread lets the conversation continue.
    ),
    "runs.cancel": Action(
        "Cancel run",
        "Cancelled.",
        "Waiting actions will not be sent. Actions that were already sent are not undone.",
        is_destructive=True,
        applies=_is_live,
    ),
    "runs.resume": Action(
        "Resume",
        "Resumed.",
        main_fields="note",
        hidden="if_waiting_since",
        applies=lambda run: run["status"] == "needs_human",
    ),
    "runs.fork": Action(
        "Fork",
        "Forked.",
        "A new run continues from the end of this step. No action is sent again, and no approval carries over.",
        applies=lambda run: run["kind"] == "agent" and not (run["parent_run"] or run["eval_run"] or run["erased_at"]),
        parameters=lambda run: {"step": run["usage"]["steps"]},
    ),
    "runs.undo": Action(
        "Undo these", "The undo has started. The rules apply to its actions like any others.", is_immediate=True
    ),
    "runs.hold": Action("Place a legal hold", applies=lambda run: not run["legal_hold"]),
    "runs.lift_hold": Action("Lift the legal hold", applies=lambda run: run["legal_hold"]),
    "runs.erase": Action(
        "Erase",
        "Erased.",
        "The run's content is erased permanently. The audit log still shows that the run happened.",
        is_destructive=True,
        plan="runs.erase_plan",
        reply_template="erased",
        applies=lambda run: run["ended_at"] and not run["erased_at"],
    ),
    "evaluations.overrule": Action("Overrule", main_fields="criterion score note keep_as_example"),
    **_make_crud_actions(
        "agents",
        "an agent",
        _AGENT_FIELDS,
        "The agent's active runs fail, and its grants are revoked.",
        exclude="if_version",
    ),
    "agents.draft": Action(
        "Draft a version",
        "Drafted. No run uses this version until it is promoted or rolled out.",
        main_fields="instructions model",
        exclude="from_version parts",
    ),
    "agents.promote": Action(
        "Promote",
        "The version is live.",
        "New runs will use this version.",
        applies=lambda row: row["status"] == "draft",
        parameters=_get_version_parameters,
    ),
    "agents.rollback": Action(
        "Roll back",
        "Rolled back.",
        "This version's behaviour comes back, as a new version. Grants and limits stay as they are.",
        applies=lambda row: row["status"] == "retired",
        parameters=_get_version_parameters,
    ),
    "agents.create_key": Action(
        "Create a key",
        intro="With this key, an agent that runs elsewhere can call this agent's tools. You cannot review its actions.",
        main_fields="name context",
        reply_template="secret",
    ),
    "agents.explain": Action(
        "Try the rules", intro="See what the rules would say to an action. Nothing is sent.", reply_template="reply"
    ),
    "rollouts.create": Action(
        "Roll out",
        "The rollout has begun.",
        "A percentage of new runs will use this version.",
        main_fields="version percent sticky_by",
        applies=lambda row: row["status"] == "draft",
        parameters=lambda row: {"version": row["version"]},
    ),
    "rollouts.update": Action("Change share", applies=_is_active),
    "rollouts.promote": Action(
        "Promote", "The candidate is live.", "Every new run will use the candidate.", applies=_is_active
    ),
    "rollouts.rollback": Action("Roll back", "Rolled back.", is_immediate=True, applies=_is_active),
    "grants.create": Action(
        "Grant a tool",
        "Granted.",
        "Choose one tool, or a source and which of its tools. This applies at once, even to active runs.",
        main_fields="tool source select",
        exclude="dry_run",
    ),
    "grants.update": Action("Terms"),
    "grants.delete": Action("Revoke", "Revoked.", "This applies at once, even to active runs.", is_destructive=True),
    **_make_crud_actions(
        "tools",
        "a tool",
        "name description arguments example http.method http.url http.auth.credential http.auth.oauth_app "
        "http.auth.header risk side_effects.access side_effects.reversible side_effects.summary",
        "No agent can call it any more.",
        intro="A tool is one thing that an agent can do in your systems, such as refunding an order.",
        exclude="arguments.previous_name",
    ),
    "tools.accept": Action(
        "Accept",
        "Accepted.",
        "Agents with a grant will use the tool as shown here. Leave a field empty to use the suggested value.",
        hidden="as_of",
        applies=lambda tool: tool["pending"],
        parameters=lambda tool: {"as_of": tool["pending"]["since"]},
    ),
    "tools.try_out": Action(
        "Try it",
        intro="This sends a real request, and no rule is checked.",
        reply_template="reply",
        applies=lambda tool: tool["side_effects"]["access"] == "read" and tool["client"] is None,
    ),
    "tools.accept_many": Action(
        "Accept tools",
        "Accepted.",
        "Each tool below is accepted as suggested. To accept only some, fill in Select. To give one tool another "
        "risk, open that tool.",
        main_fields="select",
        exclude="tools",
        hidden="as_of source",
        parameters=lambda source: {"source": source["id"], "as_of": source["synced_at"]},
    ),
    **_make_crud_actions("tool_sources", "an import"),
    "tool_sources.create": Action(
        "Add an import",
        "Added.",
        "Give an MCP server or an OpenAPI document, and not both. To import only some tools, fill in Select. For an "
        "MCP server on your own machine, run `retinue connect` there instead.",
        exclude="client",
    ),
    "tool_sources.sync": Action(
        "Look for changes",
        "Read again. Any change waits for you.",
        is_immediate=True,
        applies=lambda source: not source["client"],  # `retinue connect` offers its tools each time it starts.
    ),
    "rules.create": Action("Add a rule", own_page="rules/new"),
    "rules.update": Action("Edit", own_page="rules/{id}/edit"),
    "rules.delete": Action(
        "Delete",
        "The rule is deleted.",
        "The rule stops applying at once, with its limits. Whatever waits for approval still needs a decision.",
        is_destructive=True,
    ),
    **_make_crud_actions(
        "policies", "a policy", intro="A policy decides what happens to the actions that match a formula."
    ),
    **_make_crud_actions(
        "caps",
        "a cap",
        intro="For $100 a customer a day: a total for each `context.customer`, amount `args.cents`, highest total "
        "10000, period 24 hours.",
    ),
    **_make_crud_actions(
        "members",
        "a member",
        "kind email name roles groups mail_invite",
        "Their keys, their sessions and any link to Slack end at once.",
        reply_template="secret",
        defaults=lambda: {"kind": "person"},
    ),
    "members.invite": Action(
        "Invite again",
        reply_template="secret",
        applies=lambda member: member["kind"] == "person" and not member["joined_at"],
    ),
    "members.reset_totp": Action(
        "Reset authenticator",
        "Reset.",
        "This also ends their sessions and API keys, and unlinks their Slack user. Do it only once you are sure who is "
        "asking.",
        is_destructive=True,
        applies=lambda member: member["totp_enabled_at"],
    ),
    **_make_crud_actions("api_keys", "a key", on_deleting="It stops working at once.", reply_template="secret"),
    **_make_crud_actions(
        "oauth_apps",
        "an OAuth app",
        "name client_id credential authorize_url token_url origins scope mcp_url",
        "Every user's connection to it is deleted too. It can be deleted only once no tool or import uses it.",
        intro="Register Retinue with the other system, and store the client secret as a credential. For an MCP "
        "server, a name and the server's URL may be enough.",
    ),
    "connections.create": Action(
        "Connect a user",
        "Added.",
        "You get a link to send to the user, unless you give tokens that you already have.",
        main_fields="app user",
    ),
    "connections.update": Action("Replace the tokens"),
    "connections.delete": Action(
        "Delete", "Deleted.", "The tokens are deleted, and the user is asked again when needed.", is_destructive=True
    ),
    **_make_crud_actions(
        "credentials",
        "a credential",
        "name value",
        "It can be deleted only once no tool, import or provider uses it.",
        intro="It is encrypted, and nobody can read it back.",
    ),
    **_make_crud_actions(
        "model_providers",
        "a model provider",
        "name kind credential base_url region project tiers fallback",
        "It can be deleted only once no agent needs it.",
    ),
    "model_providers.test": Action("Test", is_immediate=True, reply_template="reply"),
    **_make_crud_actions("identity_providers", "an identity provider"),
    **_make_crud_actions(
        "webhooks",
        "a webhook",
        "format url events channel bot_token signing_secret groups",
        reply_template="secret",
        defaults=lambda: {"format": "standard"},
    ),
    "webhooks.rotate_secret": Action(
        "Rotate the secret",
        intro="The webhook gets a new signing secret. The old secret keeps working until the overlap ends.",
        reply_template="secret",
        applies=lambda webhook: webhook["format"] == "standard",
    ),
    "deliveries.redeliver": Action("Send again", "It is queued.", is_immediate=True),
    **_make_crud_actions("schedules", "a schedule", "name cron time_zone agent input enabled"),
    **_make_crud_actions(
        "triggers",
        "a trigger",
        "name agent verify when input thread",
        "Its URL stops working at once. Its runs stay.",
        intro="Store the secret that you share with the sender as a credential first.",
    ),
    "trigger_events.retry": Action(
        "Try again",
        "Tried again. The event's status shows what came of it.",
        is_immediate=True,
        applies=lambda event: not event["run"],
    ),
    "batches.import_items": Action(
        "Start a batch",
        "The batch has started.",
        "Choose a CSV file with a header row and an `input` column. Each row starts a run. A column such as "
        "`context.customer` fills the run's context, and any other column comes back with the results.",
        main_fields="agent name max_cost_usd",
    ),
    "batches.update": Action("Edit", applies=lambda batch: batch["status"] != "cancelled"),
    "batches.resume": Action(
        "Resume", "Resumed.", is_immediate=True, applies=lambda batch: batch["status"] == "paused"
    ),
    "batches.retry": Action(
        "Retry the failed",
        "The failed items are starting again.",
        "Each failed item starts again, with the agent's live version. Repeating an earlier change needs a review.",
        applies=lambda batch: batch["counts"]["failed"] and batch["status"] != "cancelled",
    ),
    "batches.cancel": Action(
        "Cancel batch",
        "Cancelled.",
        "No further item starts, and the runs that have not ended are cancelled. What was sent is not undone.",
        is_destructive=True,
        applies=lambda batch: batch["status"] != "cancelled" and (not batch["ended_at"] or batch["counts"]["waiting"]),
    ),
    "batches.delete": Action(
        "Delete", "Deleted.", "The batch's runs stay.", is_destructive=True, applies=lambda batch: batch["ended_at"]
    ),
    **_make_crud_actions("prompts", "a prompt", "name description agent text"),
    **_make_crud_actions("rubrics", "a rubric"),
    **_make_crud_actions("memories", "a memory"),
    **_make_crud_actions("workspaces", "a workspace", "name"),
    "workspace_grants.create": Action("Give access", intro="To one agent, one member or one group."),
    "workspace_grants.delete": Action("Revoke", "Revoked.", "This applies at once.", is_destructive=True),
    "files.upload": Action("Upload a file", "Uploaded.", exclude="if_version"),
    "files.delete": Action(
        "Delete",
        "Deleted.",
        "Its versions stay, and can be restored.",
        is_destructive=True,
        parameters=lambda file: {"id": file["workspace"], "if_version": file["version"]},
    ),
    "files.restore": Action(
        "Restore",
        "Restored.",
        exclude="if_version",
        applies=lambda file: not file["deleted"],
        parameters=lambda file: {"id": file["workspace"], "path": file["path"], "version": file["version"]},
    ),
    **_make_crud_actions("eval_sets", "an eval set", on_deleting="The set's cases are deleted permanently."),
    **_make_crud_actions("eval_cases", "a case", "name kind input expect"),
    "eval_sets.import_cases": Action(
        "Import cases", "Imported.", "JSON Lines or CSV, saved as UTF-8.", exclude="dry_run"
    ),
    "eval_sets.capture": Action("Save as a case", "Saved as a case.", hidden="run"),
    "eval_runs.create": Action("Run an eval", "The trials have begun.", parameters=lambda row: {"eval_set": row["id"]}),
    "eval_runs.cancel": Action(
        "Cancel", "Cancelled.", is_immediate=True, applies=lambda row: row["status"] == "running"
    ),
    **_make_pause_actions("agents"),
    **_make_pause_actions("tools"),
    **_make_pause_actions("tenant"),
    "tenant.update": Action("Edit"),
    "tenant.rotate_secret": Action(
        "New signing secret",
        intro="Your HTTP tools use this secret to check that a request came from Retinue. The old secret keeps "
        "working until the overlap ends.",
        reply_template="secret",
    ),
    "tenant_template.stop": Action(
        "Stop following",
        "The operator can no longer change your configuration.",
        "Your agents, tools and rules stay as they are, and get no more updates. You can follow the template again.",
    ),
    "tenant_template.follow": Action(
        "Follow the template",
        "You now follow the template.",
        "The operator can then add and change your agents, tools and rules. Your own restrictions and additions stay.",
        exclude="dry_run",
    ),
    "sample.create": Action("Install the sample", "The sample tool and agent are installed.", is_immediate=True),
    "me.update": Action("Edit instructions"),
    "me.set_password": Action(
        "Change password",
        "Your password is changed. You are signed out on your other devices, and your API keys no longer work. If you "
        "had linked Slack, link it again from your account.",
        "Changing your password signs you out on your other devices, and your API keys stop working. It also unlinks "
        "your Slack user, which you can then link again.",
    ),
    "me.remove_totp": Action(
        "Remove authenticator",
        "Your authenticator is removed, and your recovery codes no longer work.",
        "Your recovery codes stop working, and you are signed out on your other devices.",
        is_destructive=True,
    ),
}

# The operations that respond with a file.
DOWNLOADS = (
    "files.download",
    "batches.results",
    "audit_events.export",
    "runs.evidence",
    "manifest.get",
    "tenant.export",
)
