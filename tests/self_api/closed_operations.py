"""The API operations that are not offered as tools, grouped by the reason. A new route is listed here or as a tool."""

from retinue.self_api.catalog import name_operations

_WRITTEN_BY_PEOPLE = "api_keys caps credentials grants members model_providers policies tool_sources tools webhooks"

CLOSED = {
    "It confers authority.": [
        *name_operations(_WRITTEN_BY_PEOPLE, "create update delete"),
        *("members.invite", "invites.accept", "tool_sources.sync", "tools.accept", "tools.accept_many"),
        *("tenant.update", "sample.create", "agents.delete", "customer.stream_token", "agents.create_key"),
        *("tenant.rotate_secret", "webhooks.rotate_secret"),
        *name_operations("rules workspaces workspace_grants", "create update delete"),
    ],
    "It would put words before a run that inherits nothing from the agent.": [
        *("prompts.create", "prompts.update", "prompts.delete", "schedules.update", "runs.send_message", "runs.fork")
    ],
    "It starts runs that inherit nothing from the agent, or shows their `context`.": [
        *name_operations("triggers", "list get create update delete receive"),
        *name_operations("trigger_events", "list get retry"),
        *name_operations("batches", "list get create import_items update delete resume retry cancel items results"),
    ],
    "Agents have `files` and `memory`, which keep to their grants and their subject.": [
        *name_operations("workspaces workspace_grants memories", "list get"),
        *name_operations("memories", "create update delete"),
        *name_operations("files", "files versions search download upload delete move restore"),
    ],
    "It is how agents are checked, and none may read or set its own test.": [
        *name_operations("rubrics eval_sets eval_cases", "list get create update delete"),
        *name_operations("eval_runs", "list get create cancel trials"),
        *name_operations("rollouts", "list get create update promote rollback"),
        *("eval_sets.import_cases", "eval_sets.capture", "evaluations.list", "evaluations.get", "evaluations.overrule"),
        *("agents.draft", "agents.compare", "agents.promote", "manifest.get", "manifest.apply"),
    ],
    "It gives the use of end users' accounts.": [
        *name_operations("oauth_apps connections", "list get create update delete"),
        "connections.confirm",
    ],
    "It takes a stream token, and no key.": ["customer.stream", "threads.stream"],
    "It is how people talk to customers, and shows their notes.": [
        *name_operations("threads runs", "take_over add_reply hand_back"),
        *name_operations("inbox", "claim assign release assignees"),
        *("threads.get", "threads.stream_token", "runs.conversation"),
    ],
    "It is for outside agents, tool runners and tools that answer later.": [
        *name_operations("gateway_calls", "create get cancel claim result"),
        *("gateway_tools.get", "tool_calls.claim", "tool_calls.result", "callbacks.create"),
        *name_operations("tool_sources", "connect claim result"),
    ],
    "Only people decide, resolve or take over.": [
        *name_operations("approvals", "approve reject claim release bulk withdraw acknowledge"),
        *("tool_calls.resolve", "inbox.close", "runs.close"),
    ],
    "Only people resume what was stopped.": ["runs.resume", "agents.resume", "tools.resume", "tenant.resume"],
    "Only people roll back.": ["agents.rollback", "runs.undo", "runs.undo_plan", "tool_calls.undo"],
    "Only people erase.": ["runs.erase", "runs.erase_plan", "runs.lift_hold", "files.erase", "tenant.delete"],
    "It checks authority, and would let a model probe the gate unrecorded.": [
        "agents.explain",
        "policies.backtest",
        "caps.backtest",
        *name_operations("rules", "list get backtest choices"),
        "tool_access.list",
    ],
    "It calls a tool with no grant and no gate.": ["tools.try_out"],
    "It is the whole record, with all that no model may see.": [
        *("runs.evidence", "tool_calls.evidence", "audit_events.export", "tenant.export"),
        *("insights.list", "member_names.get", "activity.get"),
    ],
    "It is about a key's holder, and an agent has no key.": name_operations(
        "me", "get update set_password offer_totp confirm_totp remove_totp renew_recovery_codes"
    ),
    "It is how people decide in Slack.": ["slack.receive", *name_operations("slack_links", "list get code delete")],
    "It is how people sign in.": [
        *name_operations("identity_providers", "list get create update delete"),
        "members.reset_totp",
    ],
    "People decide whether to follow a template.": name_operations("tenant_template", "get stop follow"),
    "It is the operator's.": [
        *name_operations("tenants", "list get create update delete release suspend unsuspend invite_admin"),
        "operator_health.get",
        *name_operations("tenants", "set_template detach_template"),
        *name_operations("templates", "list get create update delete versions rollouts roll_out"),
        *name_operations("template_rollouts", "list get tenants retry take_back"),
        "operator_usage.list",
        *name_operations("operator_model_providers", "list get create update delete test"),
    ],
}
