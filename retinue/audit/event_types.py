"""The catalogue of audit events, from which docs/reference/events.md and the events' OpenAPI schemas are generated.

`event_schemas.py` has the type of each field. The tests fail if they record an event that does not fit its schema.
"""

import difflib
from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    """Names are separated by spaces. A field that ends in `?` is present only sometimes."""

    types: str
    when: str
    fields: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    entries: list[Entry]
    shared_fields: str = ""
    note: str = ""


def _list_changes(resource: str, fields: str = "") -> Entry:
    return Entry(f"{resource}.created {resource}.updated {resource}.deleted", "", f"{resource} {fields}")


def _list_companion_events(kind: str, noun: str) -> list[Entry]:
    return [
        Entry(f"{kind}.requested", f"A {noun} is queued", "step tool_version arguments"),
        Entry(f"{kind}.started", "An attempt begins", "attempt"),
        Entry(f"{kind}.postponed", "A retry is scheduled", "note attempt retry_at"),
        Entry(
            f"{kind}.offered {kind}.claimed {kind}.deferred {kind}.reported", "As for a call", "attempt? deadline_at?"
        ),
        Entry(f"{kind}.answered_late", "A late response arrives", "attempt delivery http_status result"),
        Entry(f"{kind}.succeeded", f"The {noun} succeeds", f"note {_RESULT}"),
        Entry(f"{kind}.failed", f"The {noun} fails", f"note {_RESULT} {_UNREACHABLE}"),
        Entry(f"{kind}.cancelled", f"The {noun} is dropped", "note"),
    ]


_ENDING = "stop_reason stop_detail outcome output"
_RESULT = "http_status? response_headers? result_sha256? result_files?"
_UNREACHABLE = "rested_until? diverged?"

ACTOR_FIELDS = {
    "relayed_by": "the service that passed on a person's decision",
    "by_tool_call": "the tool call through which an agent acted",
    "by_trigger": "the trigger that acted in its owner's name",
    "by_slack_user": "Slack's id for the user who pressed a button",
}

SECTIONS = [
    Section(
        "Runs",
        [
            Entry(
                "run.created",
                "A run is accepted",
                "agent input agent_version? model? on_behalf_of? parent_run? limits? context? metadata? confirmed? "
                "files? thread? follows? fork_step? prompt? schedule? role? rollout? eval_run? undoes? cannot_undo? "
                "session? user? batch?",
            ),
            Entry("run.started", "A worker first takes the run"),
            Entry("run.continued", "A worker takes the run again"),
            Entry("run.recovered", "A worker replaces a lost worker", "takeovers"),
            Entry("run.reminded", "The agent is reminded to finish", "text"),
            Entry("run.waiting_for_approval", "Calls need approval", "waiting_on"),
            Entry("run.waiting_for_input", "The agent asks a question", "question expires_at"),
            Entry("run.waiting_for_connection", "The run's user has to connect an account", "waiting_on"),
            Entry("run.paused", "A pause blocks the run", "waiting_on reason"),
            Entry("run.needs_human", "The run stops for a person", f"{_ENDING} missing_access?"),
            Entry("run.resumed", "A stopped run resumes", "after note? limits? model? granted?"),
            Entry("run.completed", "The run completes", _ENDING),
            Entry("run.failed", "The run fails", f"{_ENDING} missing_access?"),
            Entry("run.cancelled", "The run is cancelled", _ENDING),
            Entry("run.forked", "The run is forked", "fork step"),
            Entry(
                "run.joined", "A request joins a thread's live run", "involved? confirmed? metadata? lowered_limits?"
            ),
            Entry("run.erased", "The run's content is erased", "reason"),
            Entry("message.received", "A message arrives", "message input files interrupt"),
            Entry("message.delivered", "The model is given messages", "messages step"),
            Entry("conversation.taken_over", "A person takes the conversation over from the agent"),
            Entry("conversation.replied", "A person replies to the customer", "message text"),
            Entry("conversation.noted", "A person leaves a note for the agent", "message text"),
            Entry("conversation.handed_back", "The agent has the conversation again"),
            Entry("conversation.closed", "A person closes a conversation that was taken over"),
            Entry("conversation.answered", "The customer is answered while a call waits", "message text step"),
            Entry("inbox.claimed", "An inbox item is claimed by, or assigned to, a member", "inbox_item member"),
            Entry("inbox.released", "A claim on an inbox item ends", "inbox_item member"),
            Entry("question.expired", "Nobody answered in time"),
            Entry("question.asked_of_script", "An eval trial asks a question", "question"),
            Entry("provider.switched", "The run moves to or from a fallback provider", "step before after reason"),
            Entry("segment.started", "A new context window begins", "segment step reason mode? hand_off?"),
            Entry(
                "plan.updated", "The agent changes its plan", "tasks total pending in_progress completed failed skipped"
            ),
            Entry("stage.entered", "The agent changes stage", "stage"),
            Entry("phase.entered", "Planning, work or evaluation begins", "phase sprint round"),
            Entry("contract.settled", "A sprint's criteria are fixed", "sprint criteria agreed"),
            Entry(
                "evaluation.completed", "Work is scored", "evaluation kind sprint round score passed scores tool_call"
            ),
            Entry(
                "evaluation.overruled",
                "A reviewer corrects a score",
                "evaluation kind sprint round score passed criterion? item? to by score_was note",
            ),
            Entry("stream_token.issued", "A browser stream token is issued", "expires_at"),
        ],
        note="In `run.resumed`, `after` is the earlier stop reason. In `provider.switched`, `reason` is `failing`, "
        "`rate_limited`, `unusable` or `resumed`.",
    ),
    Section(
        "Model calls",
        [
            Entry(
                "model.replied", "The model replies", "text rationale stop_reason stop_category request_id is_hand_off?"
            ),
            Entry("model.replied_meanwhile", "The model replies while a call waits for approval", "request_id"),
            Entry("model.failed", "The request fails", "error request_id"),
            Entry("model.discarded", "A reply arrives too late to use"),
            Entry("model.lost", "The worker was lost during the request"),
        ],
        "step provider model usage cost_usd is_estimate",
        "Here `stop_reason` and `request_id` are the provider's. `is_estimate` means that Retinue estimated the usage.",
    ),
    Section(
        "Tool calls",
        [
            Entry("tool_call.requested", "The agent asks for a call", "step tool_version arguments files? rationale?"),
            Entry("tool_call.edited", "A reviewer changes the arguments", "before after files?"),
            Entry("tool_call.offered", "A cleared call to a `client` tool waits for a claimant", "deadline_at"),
            Entry("tool_call.claimed", "A tool runner or an outside agent takes the call", "attempt"),
            Entry("tool_call.deferred", "The tool responds with 202, and will answer later", "attempt deadline_at"),
            Entry("tool_call.reported", "A claimant or a callback posts a result", "attempt"),
            Entry(
                "tool_call.waiting_for_connection",
                "The call or its preview needs the user's account. Read the `connection` to get its link",
                "connection oauth_app user expires_at",
            ),
            Entry("tool_call.started", "An attempt begins", "attempt gate rule approval origins?"),
            Entry("tool_call.postponed", "A retry is scheduled", "note attempt retry_at"),
            Entry(
                "tool_call.succeeded",
                "The call succeeds",
                f"note {_RESULT} cached_from? reconciled_by? resolved? late?",
            ),
            Entry(
                "tool_call.failed",
                "The call fails",
                f"note {_RESULT} {_UNREACHABLE} may_have_executed? resolved? late?",
            ),
            Entry(
                "tool_call.outcome_unknown",
                "A write gets no clear response",
                f"note {_RESULT} {_UNREACHABLE} may_have_executed? rule?",
            ),
            Entry("tool_call.denied", "The gate denies the call", "note rule may_have_executed?"),
            Entry("tool_call.proposed", "A read-only agent asks for a write", "note rule may_have_executed?"),
            Entry("tool_call.rejected", "A reviewer rejects the call", "note may_have_executed?"),
            Entry("tool_call.expired", "The approval expires", "note may_have_executed?"),
            Entry("tool_call.superseded", "The call becomes out of date", "note may_have_executed?"),
            Entry("tool_call.cancelled", "The call is dropped", "note may_have_executed?"),
            Entry("tool_call.answered_late", "A late response changes nothing", "attempt delivery http_status result"),
            Entry(
                "tool_call.conflicted",
                "A late response contradicts the status",
                "attempt delivery http_status resolved_by",
            ),
            Entry("tool_call.handled", "A person closes the inbox item", "note"),
            Entry("tool_call.undone", "The call's undo succeeds", "undone_by undo_run"),
            Entry("tool_call.redacted", "An erased memory is removed from the result", "memory result_sha256"),
            Entry("tool_call.decided_by_script", "An eval case decides an approval", "gate decision"),
        ],
        "tool_call tool tool_name",
        "`gate` is the verdict and `rule` is the deciding rule. `delivery` says how an attempt ended. `resolved`, "
        "`reconciled_by` and `late` mean that a person, a reconcile check or a late response settled an unknown "
        "outcome. `diverged` means that an eval case had no result for the call.",
    ),
    Section(
        "Previews and reconcile checks",
        [*_list_companion_events("preview", "preview"), *_list_companion_events("reconcile", "check")],
        "tool_call companion purpose tool tool_name",
        "`companion` is the id of the preview or check, and `tool_call` is the call that it serves.",
    ),
    Section(
        "Approvals",
        [
            Entry(
                "approval.requested",
                "A call needs approval",
                "tool tool_name gate rule reviewers summary rationale expires_at origins?",
            ),
            Entry("approval.voted", "A reviewer approves, but more votes are needed", "note"),
            Entry("approval.vote_withdrawn", "A reviewer takes back a vote"),
            Entry("approval.claimed", "A reviewer claims the approval", "until"),
            Entry("approval.released", "The claim is released", "claimed_by"),
            Entry("approval.escalated", "More groups may now decide", "groups"),
            Entry("approval.reassigned", "A changed rule names other reviewers", "rule reviewers"),
            Entry("approval.approved", "The last vote arrives", "note arguments"),
            Entry("approval.rejected", "A reviewer rejects the call", "reason note"),
            Entry("approval.expired", "Nobody decided in time"),
            Entry("approval.cancelled", "The run ends first, or the call is withdrawn"),
            Entry("approval.superseded", "The approval no longer applies", "superseded_by rule"),
            Entry("approval.not_done", "A call that someone approved fails, or is never sent", "status approvers"),
            Entry("approval.acknowledged", "An approver has seen that the call was not carried out"),
        ],
        "approval tool_call",
    ),
    Section(
        "Agents, tools and evals",
        [
            Entry("agent.drafted", "A draft version is saved", "agent version changes"),
            Entry("agent.promoted", "A version goes live", "agent version forced"),
            Entry("agent.rolled_back", "An earlier version is restored", "agent to version"),
            Entry("agent.paused", "An agent is paused", "agent reason"),
            Entry("agent.resumed", "The pause ends", "agent"),
            Entry("tool.paused", "A tool is paused", "tool reason"),
            Entry("tool.resumed", "The pause ends", "tool"),
            Entry("tool.withdrawn", "A failing tool is removed from one run", "tool tool_name failures"),
            Entry("tool.rested", "A tool's circuit breaker opens", "tool outages"),
            Entry("tool.recovered", "The circuit breaker closes", "tool"),
            Entry("tool.tried", "An admin calls a tool directly", "tool tool_version arguments"),
            Entry("tool.accepted", "An admin accepts a source's change", "tool kind"),
            Entry("tool_source.synced", "A source is imported", "tool_source imported skipped new changed removed"),
            Entry("model_provider.tested", "A provider is tested", "model_provider ok model error"),
            Entry("eval_case.created", "A case is added", "eval_case eval_set"),
            Entry("eval_case.updated", "A case is changed", "eval_case eval_set"),
            Entry("eval_case.deleted", "A case is deleted", "eval_case eval_set"),
            Entry("eval_run.created", "An eval run starts", "eval_run eval_set agent version baseline trials passed"),
            Entry("eval_run.completed", "All trials end", "eval_run eval_set agent version baseline trials passed"),
            Entry(
                "eval_run.cancelled",
                "An eval run is cancelled",
                "eval_run eval_set agent version baseline trials passed",
            ),
            Entry("rollout.created", "A rollout starts", "rollout after"),
            Entry("rollout.updated", "A rollout is changed", "rollout agent before after"),
            Entry("rollout.promoted", "The candidate goes live", "rollout agent version reason"),
            Entry("rollout.rolled_back", "The candidate is withdrawn", "rollout agent version reason"),
        ],
    ),
    Section(
        "Files, memories and schedules",
        [
            Entry(
                "file.written",
                "A shared file is written",
                "workspace path version by_run size sha256 moved_from? restored_from?",
            ),
            Entry("file.deleted", "A shared file is deleted or moved", "workspace path version by_run"),
            Entry("file.erased", "Files are erased with their history", "workspace prefix versions"),
            Entry("memory.created", "A memory is saved", "memory agent version by_run recalled_for"),
            Entry("memory.updated", "A memory is changed", "memory agent version by_run recalled_for"),
            Entry("memory.deleted", "A memory is deleted", "memory agent version by_run recalled_for"),
            Entry("schedule.fired", "A schedule starts a run", "schedule due_at started_run"),
            Entry("schedule.skipped", "A scheduled time is skipped", "schedule due_at reason"),
            Entry("schedule.failed", "The scheduled run is refused", "schedule due_at code"),
        ],
    ),
    Section(
        "Triggers and batches",
        [
            Entry("trigger.fired", "An event starts or joins a run", "trigger trigger_event run status"),
            Entry("trigger.failed", "An event cannot be made into a run", "trigger trigger_event code"),
            Entry("batch.paused", "A batch is paused, such as by its cost limit", "batch reason"),
            Entry("batch.resumed", "The batch goes on", "batch"),
            Entry("batch.retried", "The failed items are run again", "batch items"),
            Entry("batch.completed", "Every run has stopped", "batch counts"),
            Entry("batch.cancelled", "The batch is cancelled", "batch"),
        ],
    ),
    Section(
        "Tenants, members and secrets",
        [
            Entry("tenant.created", "The tenant is created", "tenant after"),
            Entry("tenant.updated", "The tenant is changed", "tenant before after"),
            Entry("tenant.paused", "The tenant is paused", "tenant reason"),
            Entry("tenant.resumed", "The pause ends", "tenant"),
            Entry("tenant.held", "The operator holds the tenant", "tenant"),
            Entry("tenant.released", "The operator releases the tenant", "tenant"),
            Entry("tenant.suspended", "The operator suspends the tenant", "tenant reason admins"),
            Entry("tenant.unsuspended", "The operator ends the suspension", "tenant admins"),
            Entry("tenant.admin_invited", "The operator invites a new admin", "member reason admins"),
            Entry("template.offered", "The operator offers the tenant a template", "template name"),
            Entry("template.followed", "An admin accepts a template, or follows it again", "template name"),
            Entry("template.stopped", "An admin stops following the template", "template name"),
            Entry("template.detached", "The operator takes the tenant off its template", "template name"),
            Entry(
                "template.applied",
                "A version is applied. `kept` lists where the tenant's own changes prevailed",
                "template name from_version version kept drafted rollout?",
            ),
            Entry(
                "template.failed",
                "A rollout cannot apply a version",
                "template name from_version version rollout reason",
            ),
            Entry("tenant.exported", "An admin exports all data"),
            Entry("legal_hold.placed", "A run is protected from erasure", "run reason"),
            Entry("legal_hold.lifted", "The protection ends", "run reason"),
            Entry("member.invited", "An invite is issued", "member expires_at"),
            Entry("member.joined", "An invited person joins", "member"),
            Entry("member.password_set", "A password is set", "member"),
            Entry("member.totp_enabled", "Two-factor sign-in is enabled", "member"),
            Entry("member.totp_removed", "Two-factor sign-in is removed", "member"),
            Entry("member.slack_linked", "A Slack user may now decide as the member", "member team user api_key"),
            Entry("member.recovery_codes_created", "A person gets new recovery codes", "member"),
            Entry("member.recovery_code_used", "A recovery code is used", "member codes_left"),
            Entry("session.started", "A person signs in", "session member method totp"),
            Entry("session.ended", "A session is ended", "session member"),
            Entry("session.refused", "A password is wrong", "member reason"),
            Entry("delivery.repeated", "An admin requests redelivery", "delivery webhook event"),
            Entry("credential.replaced", "A credential gets a new value", "credential"),
            Entry("webhook.replaced", "A Slack webhook gets a new URL or secret", "webhook"),
            Entry("webhook.secret_rotated", "A webhook gets a new signing secret", "webhook overlap_ends_at"),
            Entry("tenant.secret_rotated", "Requests to tools get a new signing secret", "tenant overlap_ends_at"),
            Entry("tenant.reencrypted", "`rotate-keys` runs", "tenant"),
            Entry("credential.reencrypted", "`rotate-keys` runs", "credential"),
            Entry("webhook.reencrypted", "`rotate-keys` runs", "webhook"),
            Entry("authenticator.reencrypted", "`rotate-keys` runs", "authenticator"),
            Entry("audit_key.reencrypted", "`rotate-keys` runs", "audit_key"),
        ],
    ),
    Section(
        "Connections",
        [
            Entry("connection.created", "A user is first asked to connect, or given tokens", "after"),
            Entry("connection.connected", "A user's tokens are stored", "oauth_app"),
            Entry("connection.declined", "The user says no at the provider", "oauth_app"),
            Entry("connection.refreshed", "The tokens are refreshed", "oauth_app"),
            Entry("connection.disconnected", "The user has to connect again", "oauth_app reason"),
            Entry("connection.used", "An admin tries a tool, or imports a source, as the user", "oauth_app"),
            Entry("connection.deleted", "The connection is deleted", "before"),
            Entry("connection.reencrypted", "`rotate-keys` runs"),
        ],
        "connection",
        "These events cannot be erased, so they leave out the user's id. Read the `connection` to get it.",
    ),
    Section(
        "Configuration",
        [
            _list_changes("agent"),
            _list_changes("api_key"),
            _list_changes("batch"),
            _list_changes("cap"),
            _list_changes("credential"),
            _list_changes("eval_set"),
            _list_changes("grant", "agent tool"),
            _list_changes("identity_provider"),
            _list_changes("member"),
            _list_changes("model_provider"),
            _list_changes("oauth_app"),
            _list_changes("plain_rule"),
            _list_changes("policy"),
            _list_changes("prompt"),
            _list_changes("rubric", "examples_erased?"),
            _list_changes("schedule"),
            _list_changes("tool"),
            _list_changes("tool_source"),
            _list_changes("trigger"),
            _list_changes("webhook"),
            _list_changes("workspace"),
            _list_changes("workspace_grant", "workspace?"),
        ],
        "before? after?",
        "A creation has the new values in `after`, a deletion has the old values in `before`, and an update has the "
        "changed values in both. Secrets are left out.",
    ),
]

EVENT_FIELDS = {
    name: frozenset(f"{section.shared_fields} {entry.fields}".replace("?", "").split()).union(ACTOR_FIELDS)
    for section in SECTIONS
    for entry in section.entries
    for name in entry.types.split()
}
EVENT_TYPES = frozenset(EVENT_FIELDS)


def find_problem(pattern: str) -> str | None:
    """Return an error message if no event can match this type, or this prefix followed by `*`."""
    if pattern in EVENT_TYPES or (pattern.endswith("*") and any(name.startswith(pattern[:-1]) for name in EVENT_TYPES)):
        return None
    nearest = " or ".join(difflib.get_close_matches(pattern[:100], EVENT_TYPES, n=2, cutoff=0))
    return f"No event has such a type. The nearest are {nearest}."
