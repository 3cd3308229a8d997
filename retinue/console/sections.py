"""Describes the resources that share the generic list and detail pages, and the tables on each detail page."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Table:
    title: str
    operation: str
    columns: str
    empty: str
    parameter: str = "id"  # The parameter that takes the id of the page's object.
    add_action: str = ""
    row_actions: str = ""
    query: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    resource: str
    title: str
    about: str
    columns: str
    actions: str = ""  # The actions besides editing and deleting.
    tables: tuple[Table, ...] = ()
    search: str | None = "name"  # The filter that the search box uses.
    add_action: str = ""  # By default the resource's `create`, if the console offers that.

    @property
    def slug(self) -> str:
        return self.resource.replace("_", "-")


_EVAL_RUN_COLUMNS = "id agent status verdict created_at"

_ALL = [
    Section(
        "agents",
        "Agents",
        "Each agent has its own identity, and only the tools that it is granted.",
        "name model autonomy version paused_at",
        "agents.draft agents.explain agents.pause agents.resume",
        (
            Table(
                "Grants",
                "grants.list",
                "tool when bind hide any_destination",
                "It has no tool yet, so it can only talk.",
                "agent",
                add_action="grants.create",
                row_actions="grants.update grants.delete",
            ),
            Table(
                "Keys for outside agents",
                "api_keys.list",
                "name user last_four expires_at",
                "No agent outside Retinue can call this agent's tools.",
                "agent",
                add_action="agents.create_key",
                row_actions="api_keys.delete",
            ),
            Table(
                "Versions",
                "agents.versions",
                "version status model created_at changes",
                "",
                row_actions="rollouts.create agents.promote agents.rollback",
            ),
        ),
    ),
    Section(
        "tools",
        "Tools",
        "What agents can do in your systems. A tool's risk and your rules decide what waits for a person.",
        "name risk side_effects.access pending.kind paused_at",
        "tools.accept tools.try_out tools.pause tools.resume",
        (
            Table("Rules", "rules.list", "name sentences", "None yet.", "tool", add_action="rules.create"),
            Table("Versions", "tools.versions", "version description risk created_at", ""),
        ),
    ),
    Section(
        "tool_sources",
        "Imports",
        "An OpenAPI document or an MCP server, whose tools agents can use once you accept and grant them. To add an "
        "MCP server that runs on your own machine, run “retinue connect” there.",
        "name imported connection synced_at",
        "tool_sources.sync tools.accept_many",
        (
            Table(
                "Waiting for you",
                "tools.list",
                "name tags pending.kind suggestion.risk suggestion.side_effects.access",
                "Nothing waits.",
                "source",
                query={"pending": "true"},
            ),
            Table(
                "Accepted",
                "tools.list",
                "name tags risk side_effects.access",
                "None yet.",
                "source",
                query={"pending": "false"},
            ),
        ),
    ),
    Section(
        "rules",
        "Rules",
        "What runs by itself and what waits for whom, such as “refunds over $500 take two people from finance”.",
        "name sentences warnings",
    ),
    Section(
        "policies",
        "Policies",
        "Formulas that decide what happens to one action. Each rule writes some of these.",
        "name gate tool agent when",
    ),
    Section(
        "caps",
        "Caps",
        "Limits on totals across runs. An action over a cap needs approval, or is not allowed.",
        "name tools max window_seconds gate",
    ),
    Section(
        "eval_sets",
        "Eval sets",
        "Test cases for new agent versions. You can save a run as a case.",
        "name agent description",
        "eval_runs.create eval_sets.import_cases",
        (
            Table(
                "Comparisons",
                "eval_runs.list",
                _EVAL_RUN_COLUMNS,
                "None yet. Draft a version, then run an eval.",
                "eval_set",
            ),
            Table(
                "Cases",
                "eval_cases.list",
                "name kind input",
                "None yet. Add or import some, or save a run as one.",
                "eval_set",
                add_action="eval_cases.create",
                row_actions="eval_cases.update eval_cases.delete",
            ),
        ),
    ),
    Section(
        "eval_runs",
        "Comparisons",
        "An agent version tested on an eval set, and compared with another version.",
        _EVAL_RUN_COLUMNS,
        "eval_runs.cancel",
        (
            Table(
                "Failed trials",
                "eval_runs.trials",
                "case_name version failures run",
                "None.",
                query={"passed": "false"},
            ),
        ),
        search=None,
    ),
    Section(
        "rubrics", "Rubrics", "The criteria by which evaluators and verifiers score work.", "name version created_at"
    ),
    Section("prompts", "Prompts", "Saved requests, with blanks to fill in.", "name agent description"),
    Section("schedules", "Schedules", "Runs that start at set times.", "name agent cron enabled next_at last_error"),
    Section(
        "triggers",
        "Triggers",
        "Signed events from your other systems, such as a new ticket, that start runs.",
        "name agent verify.kind enabled",
        tables=(
            Table(
                "Events",
                "trigger_events.list",
                "id status run reason created_at",
                "No event has arrived. Give the sender the URL below, and the credential's secret.",
                "trigger",
                row_actions="trigger_events.retry",
            ),
        ),
    ),
    Section(
        "trigger_events",
        "Trigger events",
        "What the triggers have received, and what came of each event.",
        "id trigger status reason created_at",
        "trigger_events.retry",
        search=None,
    ),
    Section(
        "batches",
        "Batches",
        "Up to 10,000 runs from one CSV file. A batch gives way to live runs.",
        "name agent status total counts.completed counts.failed created_at",
        "batches.resume batches.retry batches.cancel",
        (
            Table("Failed items", "batches.items", "number run error", "None.", query={"status": "failed"}),
            Table("Items", "batches.items", "number status input run", ""),
        ),
        add_action="batches.import_items",
    ),
    Section(
        "workspaces",
        "Files",
        "Workspaces of versioned files, which people and agents share.",
        "name created_at",
        tables=(
            Table(
                "Files",
                "files.files",
                "path size author created_at",
                "None yet.",
                add_action="files.upload",
                row_actions="files.delete",
            ),
            Table(
                "History",
                "files.versions",
                "path version deleted author created_at",
                "None yet.",
                row_actions="files.restore",
            ),
            Table(
                "Access",
                "workspace_grants.list",
                "agent member group prefix access",
                "Only admins can open it.",
                "workspace",
                add_action="workspace_grants.create",
                row_actions="workspace_grants.delete",
            ),
        ),
    ),
    Section(
        "memories", "Memory", "What agents have kept for later runs.", "text agent subject updated_at", search="query"
    ),
    Section(
        "members",
        "Members",
        "People and services. No role implies another.",
        "name kind roles groups joined_at",
        "members.invite members.reset_totp",
        search="email",
    ),
    Section(
        "api_keys",
        "API keys",
        "Keys for programs. A key never has more access than its member.",
        "name member agent roles last_four expires_at",
    ),
    Section(
        "identity_providers", "Single sign-on", "Your own OpenID Connect provider, for signing in here.", "name issuer"
    ),
    Section(
        "oauth_apps",
        "OAuth apps",
        "Systems in which each of your users has their own account. A tool that names an app acts as the run's user.",
        "name origins created_at",
        tables=(
            Table(
                "Connections",
                "connections.list",
                "id status connected_at",
                "Nobody has connected yet. Register the redirect URI below with the other system first.",
                "app",
                add_action="connections.create",
                row_actions="connections.delete",
            ),
        ),
    ),
    Section(
        "connections",
        "Connections",
        "The accounts that your users have connected. Nobody can read their tokens.",
        "id app status connected_at",
        search="user",
    ),
    Section(
        "credentials",
        "Credentials",
        "Secrets for your systems, each sent only to its own sites.",
        "name origins created_at",
    ),
    Section(
        "model_providers",
        "Model providers",
        "Where agents get their model. An agent that names no provider uses the oldest.",
        "name kind base_url from_operator fallback is_failing",
        "model_providers.test",
    ),
    Section(
        "webhooks",
        "Webhooks",
        "Signed events for your systems, or notices for a chat channel.",
        "url format events enabled last_error",
        "webhooks.rotate_secret",
        (
            Table(
                "Deliveries",
                "deliveries.list",
                "event_type status last_error next_attempt_at created_at",
                "Nothing has been sent yet.",
                "webhook",
                row_actions="deliveries.redeliver",
            ),
        ),
        search=None,
    ),
]
SECTIONS = {section.slug: section for section in _ALL}

# The other pages, each with its title, its description and the operation that it needs.
_OTHERS = {
    "setup": ("First steps", "From nothing to a first run.", "sample.create"),
    "access": ("Who may do what", "Every agent against every tool.", "tool_access.list"),
    "pauses": ("Pause switches", "Hold the actions of one agent, one tool, or all of them.", "tenant.pause"),
    "tenant": ("Settings", "Budgets, retention, sign-in and exports.", "tenant.update"),
}
PAGES = _OTHERS | {one.slug: (one.title, one.about, f"{one.resource}.list") for one in _ALL}
MENU = {
    "Agents": "setup agents access tools tool-sources",
    "Safety": "rules policies caps pauses",
    "Quality": "eval-sets eval-runs rubrics",
    "Work": "workspaces memories prompts schedules triggers batches",
    "People": "members api-keys identity-providers",
    "System": "credentials oauth-apps connections model-providers webhooks tenant",
}
