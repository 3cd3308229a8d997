"""Lists which API operations are offered as tools. Every other operation needs a reason in `CLOSED`: a test checks."""

from dataclasses import dataclass

from retinue.gate.effects import Effects, Risk


@dataclass(frozen=True)
class Listing:
    """How one operation is offered as a tool."""

    effects: Effects
    takes: tuple[str, ...] = ()  # The body fields that a tool may set. Any other is refused.
    keys_also_take: tuple[str, ...] = ()  # More body fields, which only an API key at /mcp may set.
    hidden: tuple[str, ...] = ()  # Fields of the reply that an agent does not get.
    requires: tuple[str, ...] = ()  # Fields of `takes` that a tool must set, although the route need not.
    changes_its_agent: bool = False


def _read(*hidden: str, takes: tuple[str, ...] = ()) -> Listing:
    return Listing(Effects(Risk.LOW, "read", False, True, ""), takes, hidden=hidden)


def _write(risk: Risk, summary: str, *, reversible: bool = True) -> Effects:
    # A write is idempotent, because it carries the call's id as its Idempotency-Key or only sets a value.
    return Effects(risk, "write", reversible, True, summary)


def _name_operations(resources: str, verbs: str) -> list[str]:
    return [f"{resource}.{verb}" for resource in resources.split() for verb in verbs.split()]


# No model sees a run's context, a bound argument, a preview or a reviewer's note, nor what may quote them.
_HIDDEN_IN_RUN = ("context", "confirmed")
_HIDDEN_IN_CALL = ("arguments", "original_arguments", "before", "after", "reconciliation", "rule", "rules")
_HIDDEN_IN_APPROVAL = (
    "arguments",
    "summary",
    "preview",
    "run_context",
    "decisions",
    "rule",
    "rules",
    "started_by_name",
    "on_behalf_of_name",
)

# With a `context_schema`, an agent could learn its context by which runs are refused.
_BEHAVIOUR = ("instructions", "model", "completion", "on_failure", "output_schema")
_CONFIGURATION = (
    "agents api_keys caps credentials deliveries grants members model_providers policies prompts "
    "tool_sources tools webhooks"
)

LISTED: dict[str, Listing] = {
    **dict.fromkeys(_name_operations(_CONFIGURATION, "list get"), _read()),
    **dict.fromkeys(["agents.versions", "tools.versions", "tenant.get", "usage.list"], _read()),
    **dict.fromkeys(["audit_keys.list", "audit_seal.get", "runs.transcript", "runs.messages", "runs.phases"], _read()),
    **dict.fromkeys(["runs.list", "runs.get"], _read(*_HIDDEN_IN_RUN)),
    **dict.fromkeys(["runs.tool_calls", "tool_calls.list", "tool_calls.get"], _read(*_HIDDEN_IN_CALL)),
    **dict.fromkeys(["approvals.list", "approvals.get"], _read(*_HIDDEN_IN_APPROVAL)),
    **dict.fromkeys(["runs.events", "audit_events.list", "audit_events.get"], _read("data")),
    "inbox.list": _read("summary", "run_context"),
    "digest.get": _read("latest"),
    "agents.diff": _read(takes=("instructions",)),
    "runs.create": Listing(
        _write(Risk.LOW, "Starts a run"),
        takes=("agent", "input", "metadata", "limits"),
        keys_also_take=("context", "on_behalf_of"),
        hidden=_HIDDEN_IN_RUN,
        requires=("agent", "input"),
    ),
    "schedules.create": Listing(
        _write(Risk.MEDIUM, "Starts runs at set times, until it is deleted"),
        takes=("name", "cron", "time_zone", "missed", "agent", "input", "metadata", "limits"),
        keys_also_take=("context",),
        hidden=("context",),
        requires=("agent", "input"),
    ),
    "schedules.delete": Listing(_write(Risk.LOW, "Ends a schedule")),
    **dict.fromkeys(["schedules.list", "schedules.get"], _read("context")),
    "runs.cancel": Listing(_write(Risk.LOW, "Ends a run", reversible=False), ("note",), hidden=_HIDDEN_IN_RUN),
    "runs.hold": Listing(_write(Risk.MEDIUM, "Keeps a run from being erased"), ("reason",), hidden=_HIDDEN_IN_RUN),
    "agents.create": Listing(_write(Risk.MEDIUM, "Adds an agent with no grants"), ("name", "metadata", *_BEHAVIOUR)),
    "agents.update": Listing(
        _write(Risk.HIGH, "Changes how the agent behaves in later runs"),
        ("instructions",),
        requires=("instructions",),
        changes_its_agent=True,
    ),
    "agents.pause": Listing(_write(Risk.MEDIUM, "Holds an agent's calls until a person resumes it"), ("reason",)),
    "tools.pause": Listing(_write(Risk.MEDIUM, "Holds a tool's calls until a person resumes it"), ("reason",)),
    "tenant.pause": Listing(_write(Risk.HIGH, "Holds every call until a person resumes the tenant"), ("reason",)),
    "deliveries.redeliver": Listing(_write(Risk.MEDIUM, "Sends a webhook or a notice again", reversible=False)),
    "model_providers.test": Listing(_write(Risk.LOW, "Spends a few tokens", reversible=False)),
}

_WRITTEN_BY_PEOPLE = "api_keys caps credentials grants members model_providers policies tool_sources tools webhooks"

# The operations that are not offered as tools, grouped by the reason.
CLOSED: dict[str, list[str]] = {
    "It confers authority.": [
        *_name_operations(_WRITTEN_BY_PEOPLE, "create update delete"),
        *("members.invite", "invites.accept", "tool_sources.sync", "tools.accept", "tools.accept_many"),
        *("tenant.update", "sample.create", "agents.delete", "customer.stream_token"),
        *_name_operations("workspaces workspace_grants", "create update delete"),
    ],
    "It would put words before a run that inherits nothing from the agent.": [
        *("prompts.create", "prompts.update", "prompts.delete", "schedules.update", "runs.send_message", "runs.fork")
    ],
    "Agents have `files` and `memory`, which keep to their grants and their subject.": [
        *_name_operations("workspaces workspace_grants memories", "list get"),
        *_name_operations("memories", "create update delete"),
        *_name_operations("files", "files versions search download upload delete move restore"),
    ],
    "It is how agents are checked, and none may read or set its own test.": [
        *_name_operations("rubrics eval_sets eval_cases", "list get create update delete"),
        *_name_operations("eval_runs", "list get create cancel trials"),
        *_name_operations("rollouts", "list get create update promote rollback"),
        *("eval_sets.import_cases", "eval_sets.capture", "evaluations.list", "evaluations.get", "evaluations.overrule"),
        *("agents.draft", "agents.compare", "agents.promote", "manifest.get", "manifest.apply"),
    ],
    "It takes a stream token, and no key.": ["customer.stream"],
    "Only people decide, resolve or take over.": [
        *_name_operations("approvals", "approve reject claim release bulk"),
        *("tool_calls.resolve", "inbox.close", "runs.close"),
    ],
    "Only people resume what was stopped.": ["runs.resume", "agents.resume", "tools.resume", "tenant.resume"],
    "Only people roll back.": ["agents.rollback", "runs.undo", "runs.undo_plan", "tool_calls.undo"],
    "Only people erase.": ["runs.erase", "runs.erase_plan", "runs.lift_hold", "files.erase", "tenant.delete"],
    "It checks authority, and would let a model probe the gate unrecorded.": [
        "agents.explain",
        "policies.backtest",
        "caps.backtest",
        "tool_access.list",
    ],
    "It calls a tool with no grant and no gate.": ["tools.try_out"],
    "It is the whole record, with all that no model may see.": [
        *("runs.evidence", "tool_calls.evidence", "audit_events.export", "tenant.export"),
        *("insights.list", "activity.get"),
    ],
    "It is about a key's holder, and an agent has no key.": _name_operations(
        "me", "get update set_password offer_totp confirm_totp remove_totp"
    ),
    "It is how people sign in.": [
        *_name_operations("identity_providers", "list get create update delete"),
        "members.reset_totp",
    ],
    "It is the operator's.": _name_operations("tenants", "list get create update delete release"),
}
