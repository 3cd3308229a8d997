"""Lists which API operations are offered as tools. Every other operation is closed to agents and to /mcp."""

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


def name_operations(resources: str, verbs: str) -> list[str]:
    return [f"{resource}.{verb}" for resource in resources.split() for verb in verbs.split()]


# No model sees a run's context, a bound argument, a preview or a reviewer's note, nor what may quote them.
_HIDDEN_IN_RUN = ("context", "confirmed")
_HIDDEN_IN_CALL = (
    *("arguments", "amounts", "original_arguments", "original_amounts", "origins"),
    *("before", "after", "reconciliation", "rule", "rules"),
)
_HIDDEN_IN_APPROVAL = (
    *("amounts", "preview_amounts", "edits", "reasons", "call_summary", "outcome", "claimed_by_name"),
    "arguments",
    "origins",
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
_BEHAVIOUR = ("instructions", "model", "effort", "thinking", "completion", "on_failure", "output_schema")
_CONFIGURATION = (
    "agents caps credentials deliveries grants members model_providers policies prompts tool_sources tools webhooks"
)

LISTED: dict[str, Listing] = {
    **dict.fromkeys(name_operations(_CONFIGURATION, "list get"), _read()),
    **dict.fromkeys(["api_keys.list", "api_keys.get"], _read("context", "user", "input")),
    **dict.fromkeys(["agents.versions", "tools.versions", "tenant.get"], _read()),
    "usage.list": _read("user"),
    **dict.fromkeys(["audit_keys.list", "audit_seal.get", "runs.transcript", "runs.messages", "runs.phases"], _read()),
    **dict.fromkeys(["runs.list", "runs.get"], _read(*_HIDDEN_IN_RUN)),
    **dict.fromkeys(["runs.tool_calls", "tool_calls.list", "tool_calls.get"], _read(*_HIDDEN_IN_CALL)),
    **dict.fromkeys(["approvals.list", "approvals.get"], _read(*_HIDDEN_IN_APPROVAL)),
    **dict.fromkeys(
        ["runs.events", "audit_events.list", "audit_events.get"], _read("data", "summary", "names", "amounts")
    ),
    "inbox.list": _read("summary", "run_context", "started_by_name", "on_behalf_of_name", "claimed_by_name"),
    "digest.get": _read("latest"),
    "agents.diff": _read(takes=("instructions",)),
    "runs.create": Listing(
        _write(Risk.LOW, "Starts a run"),
        takes=("agent", "input", "metadata", "limits"),
        keys_also_take=("context", "on_behalf_of", "user"),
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
    "schedules.delete": Listing(_write(Risk.LOW, "Deletes a schedule")),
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
