# `./dev docs` generates this file from docs/openapi.json. Do not edit it.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field
from typing_extensions import TypeAliasType

from retinue_client._model import Model


class Accepted(Model):
    accepted: int
    """The number of tools that were accepted."""
    tools: list[str]
    """The ids of the tools that were accepted."""


class Advice(Model):
    code: str
    """`no_limits`: the description does not say when not to use the tool. `undescribed_parameters`: some arguments have no description. `near_twin`: another tool has nearly the same name or description."""
    detail: str
    """What to change."""


class AlwaysApproved(Model):
    tool_name: str
    approvals: int
    """The number of calls that were approved."""


class ApiKey(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    member: str | None = None
    """The id of the member who owns the key. The default is you. An admin can also name a service, but never another person."""
    roles: list[str] | None = None
    """The roles that the key is limited to. If you leave this out, your own key gets the roles of the key that creates it. A service's key then has no roles of its own, and follows the service's."""
    agents: list[str] | None = None
    """The ids or names of the only agents whose runs and approvals the key can access. Such a key can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed."""
    tools: list[str] | None = None
    """The ids or names of the only `client` tools whose calls the key can claim. Such a key can have only the `tool_runner` role. If not set, every tool is allowed."""
    agent: str | None
    """For an agent's key, the agent that the key acts as."""
    user: str | None
    """As given for an agent's key."""
    input: str | None
    """As given for an agent's key."""
    context: dict[str, Any] | None
    """As given for an agent's key."""
    expires_at: AwareDatetime | None = None
    """When the key stops working. If not set, it never does. Your own key cannot outlast the key that creates it."""
    is_session: bool
    """True for a console session, which lasts 12 hours and works only in the console."""
    last_four: str
    """The last four characters of the secret."""


class Argument(Model):
    name: str
    type: str
    """A JSON type, `money`, or `other` for any value and for what only a schema can describe."""
    currency: str | None = None
    """For money: a code such as USD."""
    currency_argument: str | None = None
    """For money in several currencies: the argument that has the code."""
    minor_units: bool | None = None
    """Required for money. True if 1550 means $15.50, and false if 15.50 does."""
    preview_fields: list[str] | None = None
    """For money: the fields of the tool's preview that hold money in the same way, such as `paid_cents`. If you leave this out, the argument keeps those that it has."""
    required: bool = False
    """True if every call must give the argument."""
    description: str = ""
    """What the argument means. The model reads this."""


class Assignee(Model):
    id: str
    name: str


class Attempt(Model):
    at: AwareDatetime
    """When the attempt was made."""
    http_status: int | None
    """The HTTP status of the receiver's response, if there was one."""
    error: str | None
    """Why the attempt failed or was skipped. Null if it succeeded."""


class AuditKey(Model):
    id: str
    public_key: str
    """The Ed25519 public key, in hex. Pass the key to `retinue audit verify --public-key`."""
    created_at: AwareDatetime


class AutoPause(Model):
    """
    Pauses the agent when too few of its latest runs have completed, until an admin resumes the agent. Runs that
    are `failed` or `needs_human` count as failures. Cancelled runs and child runs do not count.
    """

    min_success_rate: float
    """The agent is paused if the fraction of `completed` runs falls below this value, such as 0.8. A run's `outcome` is ignored."""
    window: int = 20
    """How many of the latest runs are counted. The agent is not paused until it has had this many runs since it was last resumed."""


class AutonomyRequires(Model):
    """The track record that the live version needs before the agent's `autonomy` can be raised."""

    runs: int
    """How many of the live version's latest runs are counted. The version must have had at least this many."""
    min_success_rate: float
    """The fraction of those runs that must have completed with the outcome `success`, such as 0.95."""


class Basic(Model):
    """HTTP Basic authentication. The credential is the password."""

    username: str


class BatchCounts(Model):
    """The number of items with each status."""

    pending: int
    running: int
    waiting: int
    completed: int
    failed: int
    cancelled: int


class BatchResult(Model):
    """One item of a batch, with the result of its latest run."""

    id: str
    batch: str
    number: int
    """The item's position in the batch, starting at 1."""
    status: str
    run: str | None
    """The id of the item's latest run, once it has one."""
    input: str | None
    """The run's input. Null until a saved prompt is filled in."""
    metadata: dict[str, Any]
    outcome: str | None
    """`success` or `partial`."""
    output: Any
    error: str | None
    """Why the run could not be started, or has stopped."""
    cost_usd: str | None
    """The cost of the item's latest run, in US dollars."""


class Budgets(Model):
    """
    Limits on model spending across all runs, in US dollars. A run that stops on a budget has to be resumed, even
    after the budget is raised. Null removes a budget.
    """

    daily_usd: str | None = None
    """The maximum spending in one calendar day, in UTC."""
    monthly_usd: str | None = None
    """The maximum spending in one calendar month, in UTC."""


class CallOverCap(Model):
    tool_call: str
    run: str
    tool_name: str
    created_at: AwareDatetime
    amounts: dict[str, Any]
    """Each argument that is money, as text such as `$15.50`."""
    arguments: dict[str, Any]
    total: float
    """The cap's total, including this call."""


class CallPattern(Model):
    tool: str
    """The tool's name."""
    arguments: dict[str, Any] | None = None
    """Arguments that a call must have to match. The call may have other arguments too."""


class ChangeCount(Model):
    before: str
    """The gate under the current policies."""
    after: str
    """The gate with the draft policy. Equal to `before` if only the reviewers differ."""
    decision: str | None
    """What reviewers decided for these calls, or null if the calls had no approval."""
    reviewers_before: list[dict[str, Any]] | None = None
    """Who must approve under the current rules, if a rule names them."""
    reviewers_after: list[dict[str, Any]] | None = None
    """Who must approve with the draft, if a rule names them."""
    calls: int
    """The number of calls with this combination."""


class ClaimedCall(Model):
    """A call that is yours to run, once."""

    id: str
    """The call's id. Use it as the idempotency key of whatever the call does."""
    run: str
    tool: str
    tool_name: str
    tool_version: int
    arguments: dict[str, Any]
    """The arguments to run the call with, including bound arguments and any edit."""
    status: str
    attempts: int
    """1, unless an earlier claimant of this read did not report."""
    deadline_at: AwareDatetime
    """When a write with no result becomes `outcome_unknown`."""


class ClaimedCalls(Model):
    data: list[ClaimedCall]


class Client(Model):
    """
    A tool that your own process runs. The process claims calls with `POST /v1/tool-calls/claim`, so it needs no
    inbound port. An outside agent can also claim its own calls, unless you set `runners_only`.
    """

    runners_only: bool | None = None
    """True keeps outside agents from claiming their own calls. A claimant reads the call's bound arguments, and reports its result."""
    claim_within_seconds: int | None = None
    """How long a cleared call waits for a claimant before it fails unsent. The default is one hour."""


class Companion(Model):
    tool: str
    """The id or name of the tool to call."""
    arguments: dict[str, str] | None = None
    """A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`."""


class Confirmation(Model):
    tool: str
    """The id or name of the tool that the user has asked for."""
    when: str | None = None
    """A CEL condition that the call must meet, such as `args.to == 'board@example.com'`."""


class Conflict(Model):
    happened: bool
    """Whether the late response shows that the call took effect."""
    http_status: int | None
    """The HTTP status of the late response."""
    result: Any
    """The body of the late response."""


class ConnectedCall(Model):
    """A call that is yours to run, once."""

    id: str
    """The call's id. Use it as the idempotency key of whatever the call does."""
    run: str
    tool: str
    tool_name: str
    tool_version: int
    arguments: dict[str, Any]
    """The arguments to run the call with, including bound arguments and any edit."""
    status: str
    attempts: int
    """1, unless an earlier claimant of this read did not report."""
    deadline_at: AwareDatetime
    """When a write with no result becomes `outcome_unknown`."""
    mcp_tool: str
    """The tool's name on the MCP server."""
    step: int
    """The run's step in which the call was made."""
    latest_step: int
    """The run's latest step."""
    writes: bool
    """True unless the tool is declared a read."""
    seconds_left: float
    """The time from the arrival of your request until `deadline_at`, by Retinue's clock."""
    earlier_calls: str | None
    """What the run has sent to this source before: `reads`, `writes` or null. If you have no session for such a run, its session was lost."""


class ConnectedCalls(Model):
    data: list[ConnectedCall]
    ended_runs: list[str]
    """The ids in `runs` of the runs that have ended."""


class ConnectedServer(Model):
    """A local MCP server. `retinue connect -- COMMAND` creates such a source, offers its tools and runs its calls."""

    runner: str
    """The id of the only member whose API key may connect this source."""


class Connection(Model):
    id: str
    app: str
    """The id or name of the OAuth app."""
    app_name: str
    user: str
    """Your own id for the end user, as runs and agent keys give it."""
    status: str
    """`disconnected` means that the user must connect again."""
    disconnect_reason: str | None
    """`revoked` if the system refused the tokens, `expired` if there was no refresh token, or `app_changed`."""
    url: str | None
    """The link for this user to open, for admins and integrators. It works until it has been used, or for the app's `connect_within_seconds`. For a connected user, only a POST with no tokens gives a link."""
    connected_at: AwareDatetime | None
    created_at: AwareDatetime


class ContextKey(Model):
    key: str
    runs: int
    """How many of the examined runs had this key in their context."""


class ContextManagement(Model):
    """How a long conversation is split into segments, so that each segment fits the model's context window."""

    mode: str | None = None
    """What a new segment starts from. `compaction` (the default) keeps a summary and the last exchanges. `reset` keeps only the agent's hand-off notes: its goal, what is done, facts and next steps."""
    window_tokens: int | None = None
    """The maximum size of a prompt, 200,000 tokens by default. The agent is asked to start a new segment at 60% of the space that its instructions and tools leave. At 85%, Retinue starts the new segment itself."""
    keep_exchanges: int | None = None
    """In `compaction` mode, how many of the last exchanges the next segment keeps. The default is 3."""


class Credential(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    origins: list[str] | None = None
    """The origins that the secret may be sent to, such as `https://shop.example`; include the origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the credential sets the origins, even if an import fails. To change the origins, send `value` again."""


class Criterion(Model):
    name: str
    description: str
    """What the work must do to score well. Both the evaluator and the evaluated agent read this text."""
    threshold: float
    """The lowest passing score, out of 10. Work that scores lower fails, regardless of its other scores."""
    weight: float = 1.0
    """The criterion's weight in the mean score. The mean ranks rounds, and does not decide whether work passes."""


class Day(Model):
    day: str
    succeeded: int = 0
    """The number of runs that completed with the outcome `success`."""
    unsuccessful: int = 0
    """The number of runs that failed, completed only in part, or needed a person."""
    approved: int = 0
    """The number of approvals that were approved."""
    rejected: int = 0
    """The number of approvals that were rejected."""
    median_wait_seconds: float | None
    """The median time from request to decision, for the approvals decided on this day. Null if there were none."""
    denied: int = 0
    """The number of calls that the gate denied."""


class Decision(Model):
    member: str
    """The id of the person who voted."""
    member_name: str
    groups: list[str]
    """The groups that the person belonged to at the time of the vote."""
    relayed_by: str | None
    """The id of the relay service that passed on the vote, if any."""
    decision: str
    """`approve` or `reject`."""
    arguments: dict[str, Any] | None
    """The edited arguments, if the person edited the call."""
    reason: str | None
    """The reason for a rejection, which the model reads."""
    note: str | None
    """The person's note, which the model never sees."""
    created_at: AwareDatetime


class Delivery(Model):
    id: str
    webhook: str | None
    """The webhook's id, or null for an email notice."""
    event: str
    """The event's id, which is also sent in the `webhook-id` header."""
    event_type: str
    status: str
    """`pending` until the delivery succeeds or runs out of attempts. `skipped` means that there was no need to send, for example because the inbox item was already handled."""
    attempts: list[Attempt]
    """The last 20 attempts."""
    last_error: str | None
    """Why the latest attempt failed or was skipped, if it did not succeed."""
    next_attempt_at: AwareDatetime | None
    """When the next attempt is due, if there will be one."""
    created_at: AwareDatetime


class Diff(Model):
    version: int
    """The number of the live version that the instructions were compared with."""
    diff: str
    """A unified diff. Empty if nothing would change."""


class Difference(Model):
    field: str
    """The path of the field that would change, such as `http.url`."""
    before: Any
    """The field's current value."""
    after: Any
    """The field's value after the change is accepted."""


class DigestLine(Model):
    agent: str
    agent_name: str
    tool_name: str
    allowed_by: str | None
    """The rule that allowed the writes: a policy's name, `default_gate` or `confirmed`."""
    calls: int
    """The number of writes that were sent."""
    succeeded: int
    """The number of writes that succeeded."""
    first_at: AwareDatetime
    """When the first write was sent."""
    last_at: AwareDatetime
    """When the last write was sent."""


class Edit(Model):
    member: str
    """The id of the reviewer who edited the call."""
    member_name: str
    before: dict[str, Any]
    """The arguments that changed, as they were before the edit."""
    after: dict[str, Any]
    """The arguments that changed, as the reviewer left them."""
    amounts_before: dict[str, Any]
    """The amounts of money in `before`, as people read them."""
    amounts_after: dict[str, Any]
    """The amounts of money in `after`, as people read them."""
    note: str | None
    """The reviewer's note."""
    created_at: AwareDatetime


class Entry(Model):
    id: str
    """The entry's place. Give it as `after` to open the thread's stream there."""
    run: str
    kind: str
    """`message` is from the customer, `answer` and `question` are the agent's, and `reply` is a person's. The customer must not see the rest: a `note` for the agent, `stopped` with the reason why the agent needs a person, `taken_over`, `handed_back` and `closed`."""
    text: str | None
    author: str | None
    """The id of the member who sent or did this."""
    author_name: str | None
    created_at: AwareDatetime


class Erased(Model):
    runs: list[str]
    """The ids of the other runs that are erased: the run's undos, forks and child runs, later runs of its thread, and trials of cases captured from it."""
    memories: list[str]
    """The ids of the memories that the run wrote or changed, which are deleted. Their text becomes `(erased)` in other ended runs, eval cases and trials."""
    eval_cases: list[str]
    """The ids of the eval cases that were captured from the run, which are deleted."""
    schedules: list[str]
    """The ids of the schedules that the run created, which are deleted. The `schedule.updated` events that quote them lose their content."""
    rubric_examples: int
    """The number of rubric examples that were kept from the run's evaluations, which are removed. The `rubric.*` events that quote them lose their content."""


class ErasedFiles(Model):
    versions: int
    """The number of file versions that were erased."""
    copies_in_runs: list[str]
    """The ids of the runs that still have a copy of an erased file. Erase these runs to remove the copies."""


class ErrorDetail(Model):
    code: str
    """A stable identifier for programs, such as `does_not_exist`."""
    detail: str
    """An explanation for people. The wording may change."""
    attr: str | None
    """The field that caused the error."""


class EvalSet(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    description: str | None = None
    agent: str | None = None
    """The id or name of the agent that eval runs of this set test by default."""
    min_success_rate: float | None = None
    """The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to avoid a regression or, when there is no baseline, pass every trial."""
    revision: int
    """A number that increases whenever a case or `min_success_rate` changes."""


class Evaluator(Model):
    """Another agent that inspects the result, using its own grants, and scores the result against a rubric."""

    agent: str
    """The id or name of the agent that evaluates. An agent cannot evaluate its own work."""
    rubric: str
    """The id or name of the rubric that the work is scored against."""
    when: str = "each_sprint"
    """`each_sprint` evaluates after every sprint. `at_end` evaluates once, with one contract for all sprints."""
    max_rounds: int = 3
    """The maximum number of evaluations for each sprint. If the last evaluation fails, the run is `needs_human` with `out_of_rounds`. Resuming the run allows the same number of rounds again."""
    contract_rounds: int = 0
    """How many times the agent may propose a contract (a list of testable criteria) before it starts work; 0 means no contract. The agent's writes are denied until the contract is settled. If the two agents do not agree, the evaluator's last list applies."""


class Event(Model):
    id: str
    sequence: int | None
    """The event's position in its run, starting at 1. Null for an event that belongs to no run."""
    type: str
    """The event type, such as `approval.approved`."""
    actor: str
    """Who caused the event: a member's id, an agent's id, `system`, `operator` or `anonymous`."""
    api_key: str | None
    """The id of the API key or session that the actor used, if any."""
    run: str | None
    """The id of the run that the event belongs to, if any."""
    created_at: AwareDatetime
    summary: str | None = None
    """The event as a sentence, with names in place of ids. Present with `explain=true`. The wording may change, so programs should read `data`."""
    names: dict[str, str] | None = None
    """The present name of the actor, and of other things that `data` refers to, by id. Present with `explain=true`."""
    amounts: dict[str, Any] | None = None
    """The amounts of money among a call's arguments, as text, each in the place that it has in `data`. Present with `explain=true`."""
    data: dict[str, Any] | None
    """The event's details, which depend on its `type`. Null if the content was erased."""


class Example(Model):
    """An example that shows the evaluator how to score. The evaluated agent does not see examples."""

    criterion: str
    """The name of the criterion that the example illustrates."""
    observed: str
    """A description of the work that was scored."""
    score: float
    """The score that the work deserves, out of 10."""
    why: str | None = None
    """The reason for the score."""


class FailureCount(Model):
    reason: str
    """The stop reason, or the outcome if there is no stop reason."""
    runs: int
    """The number of runs that ended this way."""


class File(Model):
    workspace: str
    path: str
    """The file's path in the workspace, such as `reports/may.csv`."""
    version: int
    """The version number, starting at 1 for each path."""
    deleted: bool
    """True if this version records the deletion of the file."""
    size: int | None
    """The size in bytes. Null for a deletion."""
    media_type: str | None
    sha256: str | None
    author: str
    """The id of the member or the agent that wrote this version."""
    run: str | None
    """The id of the run that wrote this version, if any."""
    tool_call: str | None
    """The id of the tool call that wrote this version, if any."""
    restored_from: int | None
    """The number of the earlier version that this version restored, if any."""
    moved_from: str | None
    """The file's previous path, if this version was created by a move."""
    created_at: AwareDatetime


class FileReference(Model):
    """A file version in the run's workspace. Download: `GET /v1/workspaces/{workspace}/files/{path}?version=`."""

    workspace: str
    """The id of the workspace that holds the file."""
    path: str
    version: int
    size: int
    """The file's size in bytes."""
    media_type: str
    sha256: str
    copy_of: str | None = None
    """The path of the original file, if this file is a copy."""


class Flip(Model):
    case: str
    """The case's id."""
    name: str
    """The case's name."""
    kind: str
    """The case's kind."""
    before: int
    """The number of the case's trials that passed on the baseline."""
    after: int
    """The number of the case's trials that passed on the candidate."""


class Following(Model):
    status: str
    """The operator's rollouts change this tenant only while the status is `following`."""
    name: str | None
    """The template's name."""
    version: int | None
    """The version that was last applied to this tenant."""
    problem: str | None
    """Why the operator's latest rollout could not change this tenant, and what an admin can do about it. Null if it could, and for roles that cannot read the configuration."""


class Grant(Model):
    when: str | None = None
    """A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`."""
    result_when: str | None = None
    """A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded."""
    hide: list[str] | None = None
    """JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards."""
    bind: dict[str, str] | None = None
    """Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field."""
    any_destination: bool | None = None
    """If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again."""
    id: str
    agent: str
    """The agent's id."""
    tool: str
    """The tool's id."""
    tool_name: str
    version: int
    """Starts at 1, and increases with each change."""
    created_at: AwareDatetime


class Hit(Model):
    path: str
    version: int
    page: int | None
    """The page number in a PDF. Null for a text file."""
    line: int
    """The line where the passage starts, in the file or on the PDF page."""
    text: str
    """The matching passage."""


class Hits(Model):
    data: list[Hit]
    unsearched: int
    """The number of new files that were not indexed in time. Search again to include these files."""
    partly_searched: int
    """The number of files that are so long that only their beginning was searched."""


class Holder(Model):
    agent: str
    """The id of an agent that has a grant for the tool."""
    grant: str
    """The id of the agent's grant."""
    gate: str
    """The gate that a call would get from the default gate, the agent's autonomy and the policies that have no `when`."""
    is_conditional: bool
    """True if the grant's terms, a policy's `when`, a cap or a verifier may change the gate of a call."""


class IdempotencyKey(Model):
    """
    Where the API expects an idempotency key, if the header `Idempotency-Key` is not enough. Retinue fills in the
    call's id.
    """

    in_: str = Field(..., alias="in")
    """The part of the request."""
    name: str
    """Such as `PayPal-Request-Id` or `idempotency_key`."""
    format: str | None = None
    """Sends the id as a `uuid` or as 32 `hex` digits. By default the id is `call_` and those digits."""


class ImportedCases(Model):
    created: int
    """The number of new cases."""
    unused_columns: list[str] | None = None
    """The CSV columns that were ignored, if any."""
    replaced: int
    """The number of cases in the file that have the name of an existing case."""
    overwritten: list[str] | None = None
    """The names of the replaced cases whose content changed. Omitted if there are none."""


class InboxItem(Model):
    id: str
    """The id of the approval, the run or the tool call, depending on `kind`."""
    kind: str
    """`approval` is a pending approval, and `escalation` is a run that is `needs_human` or a conversation that a person has taken over. `question` is a run that is `waiting_for_input`, unless its question is for a customer: the run has a stream token, or a thread and no batch, trigger or schedule. `outcome_unknown` is a write that may or may not have taken effect. `not_done` is a call that you approved, and that then failed or was never sent."""
    summary: str
    """A description of the call, the agent's question, or the reason why the run stopped."""
    group: str
    """The first group that should handle the item. `role:reviewer` means every reviewer."""
    groups: list[str]
    """All groups that are asked to handle the item."""
    due_at: AwareDatetime
    """When an approval or a question expires. Other items are due after the agent's `inbox_due_seconds`."""
    created_at: AwareDatetime
    """When the item started waiting."""
    approval: str | None
    """The approval's id, if `kind` is `approval`."""
    claimed_by: str | None
    """The id of the member who has claimed the item or was assigned it."""
    claimed_by_name: str | None
    claimed_until: AwareDatetime | None
    """When the claim on an approval lapses. Other claims do not lapse."""
    taken_over_at: AwareDatetime | None
    """Since when a person has had the run's conversation."""
    tool_call: str | None
    """The tool call's id, if `kind` is `approval` or `outcome_unknown`."""
    run: str
    """The id of the run that the item belongs to."""
    run_input: str
    """The request that the run was started with."""
    run_context: dict[str, Any]
    run_kind: str
    """The run's `kind`."""
    run_user: str | None
    """Your own id for the run's end user."""
    run_trigger: str | None
    """The id of the trigger that started it."""
    thread: str | None
    """The key of the run's thread."""
    started_by_name: str
    """The member who started the run."""
    on_behalf_of_name: str | None
    """The member that the run works for."""
    parent_run: str | None
    """The id of the run that started this run, if any."""
    run_metadata: dict[str, Any]
    stop_reason: str | None
    """Why the run stopped, if it has stopped."""
    missing_access: str | None
    """The access that the agent says it needs; such an item goes to `role:admin`. The run continues by itself when an admin adds or changes a grant. If this text names a registered tool that the agent does not have, the grant must be for a tool that the text names."""
    agent: str
    """The id of the run's agent."""
    agent_name: str


class InvitedAdmin(Model):
    member: str
    """The member's id. A new member has only the admin role."""
    email: str
    invite_token: str | None = None
    """The token that the person joins with. It is shown only once, and is valid for 7 days. Absent if the invite was emailed."""


class InvitedMember(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str | None = None
    roles: list[str]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: str | None = None
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: list[str] | None = None
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""
    kind: str
    """A `person` joins through an invite. A `service` is a program, and an admin creates its API keys."""
    email: str | None = None
    """The address that a person signs in with, and receives notices at."""
    identity_provider: str | None
    """The id of the identity provider that created this member at a first sign-in, or null."""
    joined_at: AwareDatetime | None
    """When the person accepted the invite or first signed in."""
    totp_enabled_at: AwareDatetime | None
    """When the person set up an authenticator app, or null if there is none."""
    invite_token: str | None = None
    """The token that a person joins with. It is shown only once, and is valid for 7 days. Absent for a service, or if the invite was emailed."""


class IrreversibleCall(Model):
    tool_call: str
    """The id of the call that cannot be undone."""
    tool_name: str
    reason: str
    """Why the call cannot be undone."""


class JoinedMember(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str | None = None
    roles: list[str]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: str | None = None
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: list[str] | None = None
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""
    kind: str
    """A `person` joins through an invite. A `service` is a program, and an admin creates its API keys."""
    email: str | None = None
    """The address that a person signs in with, and receives notices at."""
    identity_provider: str | None
    """The id of the identity provider that created this member at a first sign-in, or null."""
    joined_at: AwareDatetime | None
    """When the person accepted the invite or first signed in."""
    totp_enabled_at: AwareDatetime | None
    """When the person set up an authenticator app, or null if there is none."""
    api_key: str | None = None
    """Your first API key. It is shown only once."""


class Judge(Model):
    agent: str
    """The id or name of the agent that scores the result."""
    rubric: str
    """The id or name of the rubric that the result must pass."""


class Kept(Model):
    section: str
    """The manifest section, such as `agents`."""
    name: str
    """The name of the resource."""
    key: str
    """The dotted path of the key that was kept, such as `limits.max_cost_usd`."""
    value: Any
    """The stored value that was kept."""


class Lack(Model):
    wanted: str
    """A tool that the agent called without a grant, or the access that the agent escalated for."""
    runs: int
    """The number of runs that lacked this access."""
    example_run: str
    """The id of the latest run that lacked this access."""


class Limits(Model):
    """
    Limits on a single run. A run that reaches a limit is `needs_human`, or `failed` with `on_failure: end`. Null
    restores a limit's default, or removes a limit that has no default.
    """

    max_steps: int | None = None
    """The maximum number of model responses in a run. The default is 50."""
    max_output_tokens: int | None = None
    """The maximum number of tokens in one model response, including thinking. The default is 16,000."""
    max_total_tokens: int | None = None
    """The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit."""
    max_cost_usd: str | None = None
    """The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`."""
    max_working_seconds: int | None = None
    """The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit."""


class ManifestChange(Model):
    section: str
    """The manifest section, such as `agents`."""
    name: str
    """The name of the resource."""
    change: str
    """What happens to the resource: `created`, `updated` or `deleted`."""
    diff: str
    """The differences between the stored resource and the file, as text."""


class Me(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str | None = None
    roles: list[str]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: str | None = None
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: list[str] | None = None
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""
    kind: str
    """A `person` joins through an invite. A `service` is a program, and an admin creates its API keys."""
    email: str | None = None
    """The address that a person signs in with, and receives notices at."""
    identity_provider: str | None
    """The id of the identity provider that created this member at a first sign-in, or null."""
    joined_at: AwareDatetime | None
    """When the person accepted the invite or first signed in."""
    totp_enabled_at: AwareDatetime | None
    """When the person set up an authenticator app, or null if there is none."""
    instructions: str
    """Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in every run that you start for nobody else."""
    recovery_codes_left: int
    """How many of your recovery codes are unused."""


class MeWithCodes(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str | None = None
    roles: list[str]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: str | None = None
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: list[str] | None = None
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""
    kind: str
    """A `person` joins through an invite. A `service` is a program, and an admin creates its API keys."""
    email: str | None = None
    """The address that a person signs in with, and receives notices at."""
    identity_provider: str | None
    """The id of the identity provider that created this member at a first sign-in, or null."""
    joined_at: AwareDatetime | None
    """When the person accepted the invite or first signed in."""
    totp_enabled_at: AwareDatetime | None
    """When the person set up an authenticator app, or null if there is none."""
    instructions: str
    """Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in every run that you start for nobody else."""
    recovery_codes_left: int
    """How many of your recovery codes are unused."""
    recovery_codes: list[str] | None = None
    """Your new recovery codes. Each works once in place of a code from your authenticator app. They are shown only once."""


class Member(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str | None = None
    roles: list[str]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: str | None = None
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: list[str] | None = None
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""
    kind: str
    """A `person` joins through an invite. A `service` is a program, and an admin creates its API keys."""
    email: str | None = None
    """The address that a person signs in with, and receives notices at."""
    identity_provider: str | None
    """The id of the identity provider that created this member at a first sign-in, or null."""
    joined_at: AwareDatetime | None
    """When the person accepted the invite or first signed in."""
    totp_enabled_at: AwareDatetime | None
    """When the person set up an authenticator app, or null if there is none."""


class MemberNames(Model):
    names: dict[str, str]
    """The name for each id that is known."""


class Memory(Model):
    id: str
    agent: str
    """The id of the agent that the memory belongs to. A request can also give the agent's name."""
    subject: str | None = None
    """Only runs whose `memory_subject` has this value recall the memory, such as `C-1`. A memory that you create without a subject is shared with every run of the agent."""
    shared: bool
    """True if every run of the agent recalls the memory. No agent can change a shared memory."""
    recalled_for: str
    """Which runs recall the memory: `all_runs`, or the runs with the same `subject`, `context` or `schedule` as the run that wrote it. `conversation` means that run's thread, forks and child runs. `no_run` marks a memory that several customers' runs wrote under an earlier release: share, move or delete it."""
    text: str
    """What the agent should remember."""
    version: int
    """Starts at 1, and increases with each change."""
    run: str | None
    """The id of the last run that wrote or changed the memory."""
    earlier_runs: list[str]
    """The ids of the other runs that wrote or changed the memory."""
    created_by: str
    """The id of the member or the agent that created the memory."""
    updated_by: str
    """The id of the member or the agent that last changed the memory."""
    created_at: AwareDatetime
    updated_at: AwareDatetime


class Message(Model):
    id: str
    run: str
    kind: str
    """`message` is from the customer. `reply` is a person's reply to the customer, `note` is a person's note for the agent, and `answer` is what the agent told the customer while a call waited."""
    author: str
    """The id of the member who sent the message."""
    trigger: str | None
    """The id of the trigger, if the message is one of its events."""
    input: str
    """The text of the message."""
    files: list[FileReference]
    """The run's copies of the files that came with the message."""
    interrupt: bool
    """Whether the message interrupted the run."""
    delivered_at_step: int | None
    """The step at which the agent was given the message. Null until then."""
    created_at: AwareDatetime


class Headers(Model):
    credential: str


class NewApiKey(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    member: str | None = None
    """The id of the member who owns the key. The default is you. An admin can also name a service, but never another person."""
    roles: list[str] | None = None
    """The roles that the key is limited to. If you leave this out, your own key gets the roles of the key that creates it. A service's key then has no roles of its own, and follows the service's."""
    agents: list[str] | None = None
    """The ids or names of the only agents whose runs and approvals the key can access. Such a key can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed."""
    tools: list[str] | None = None
    """The ids or names of the only `client` tools whose calls the key can claim. Such a key can have only the `tool_runner` role. If not set, every tool is allowed."""
    agent: str | None
    """For an agent's key, the agent that the key acts as."""
    user: str | None
    """As given for an agent's key."""
    input: str | None
    """As given for an agent's key."""
    context: dict[str, Any] | None
    """As given for an agent's key."""
    expires_at: AwareDatetime | None = None
    """When the key stops working. If not set, it never does. Your own key cannot outlast the key that creates it."""
    is_session: bool
    """True for a console session, which lasts 12 hours and works only in the console."""
    last_four: str
    """The last four characters of the secret."""
    secret: str | None = None
    """The API key itself. It is shown only once."""


class NewGrants(Model):
    warnings: list[str]
    """What may keep the agent from working: a list of tools that is too long to use without `discovery`, or a source that is not connected."""
    granted: int
    """The number of grants that were created."""
    data: list[Grant]
    """The grants that were created."""


class NewSingleGrant(Model):
    when: str | None = None
    """A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`."""
    result_when: str | None = None
    """A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded."""
    hide: list[str] | None = None
    """JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards."""
    bind: dict[str, str] | None = None
    """Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field."""
    any_destination: bool | None = None
    """If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again."""
    id: str
    agent: str
    """The agent's id."""
    tool: str
    """The tool's id."""
    tool_name: str
    version: int
    """Starts at 1, and increases with each change."""
    created_at: AwareDatetime
    warnings: list[str]
    """What may keep the agent from working: a list of tools that is too long to use without `discovery`, or a source that is not connected."""


class NewWebhook(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    url: str
    """The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin."""
    events: list[str] | None = None
    """The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none."""
    groups: list[str] | None = None
    """For a Slack webhook, send only the notices for these groups. An empty list sends all notices."""
    channel: str | None = None
    """For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests."""
    request_url: str | None
    """For a `slack_app`, the URL to give Slack for Interactivity and for the command `/retinue`."""
    last_error: str | None
    """Why the latest attempt to deliver failed, if it did."""
    enabled: bool | None = None
    """While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again."""
    disabled_reason: str | None
    """Why Retinue disabled this webhook, if it did. A 410 response disables a webhook."""
    format: str | None = None
    """`standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style incoming webhook when an inbox item waits for a person. `slack_app` posts the same notices as a Slack app, and gives an approval buttons to approve and reject it."""
    secret: str | None = None
    """The signing secret of a `standard` webhook. It is shown only once."""


class OAuth2(Model):
    """
    The OAuth 2 client credentials grant. The credential is the client secret. Tokens are kept in memory and
    renewed a minute before they expire. If a cached token gets a 401, the request is sent once more with a new
    token.
    """

    token_url: str
    """The URL of the token endpoint. The credential's `origins` must include this URL's origin."""
    client_id: str
    scope: str | None = None
    """The scopes to request, separated by spaces."""
    audience: str | None = None
    """The `audience` parameter of the token request, if the server needs one."""
    secret_in: str | None = None
    """Where the token request carries the client secret. The default is `header`."""


class OAuthApp(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    """Users see this name when they connect, so name the system, such as `Gitea`."""
    client_id: str
    """The client id that the system gave you."""
    credential: str | None = None
    """The id or name of the credential that holds the client secret. A public client has none."""
    authorize_url: str
    """The page on which a user grants access. Its own query is kept, such as `?access_type=offline`."""
    token_url: str
    """The URL that issues and refreshes tokens."""
    origins: list[str]
    """The only origins that users' tokens are sent to, such as `https://git.example`."""
    scope: str | None = None
    """The scopes to ask for, separated by spaces."""
    confirm_url: str | None = None
    """A page of your own product that makes sure that a link was opened by its user. The browser arrives there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is signed in."""
    connect_within_seconds: int | None = None
    """How long a link lasts, and a call waits for its user. The default is one day."""
    secret_in: str | None = None
    """Where a token request carries the client secret. The default is `header`."""
    resource: str | None = None
    """The `resource` to ask for, as MCP servers need."""
    issuer: str | None = None
    """The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the origin of `authorize_url` or `token_url`."""
    requires_iss: bool | None = None
    """True refuses an answer that has no `iss`."""
    redirect_uri: str
    """The redirect URI to register with the system."""


class Obstacle(Model):
    code: str
    """The error code, such as `self_review` or `not_pending`."""
    detail: str
    """An explanation for people."""


class Headers1(Model):
    secret: str | None


class OperatorUsageRow(Model):
    input_tokens: int
    """Input tokens, excluding tokens read from or written to the prompt cache."""
    output_tokens: int
    cache_read_tokens: int
    """Input tokens read from the prompt cache."""
    cache_write_tokens: int
    """Input tokens written to the prompt cache."""
    unpriced_steps: int
    """The number of steps on a model with no known price."""
    estimated_steps: int
    """The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed."""
    day: str | None = None
    """The day in UTC. Present when grouping by `day`."""
    month: str | None = None
    """The first day of the month in UTC. Present when grouping by `month`."""
    agent: str | None = None
    """The agent's id. Present when grouping by `agent`."""
    model: str | None = None
    """The model's name. Present when grouping by `model`."""
    phase: str | None = None
    """The phase, such as `work`, `hand_off` or `eval`. Present when grouping by `phase`."""
    user_key: str | None = None
    """A lasting pseudonym for the end user, which erasure does not change. Null for runs with no `user`. Present when grouping by `user`."""
    runs: int
    """The number of runs that used tokens in this group. A run can count in several groups, such as two days. Every other figure adds up across groups."""
    model_calls: int
    """The number of model calls that used tokens, even if they failed."""
    cost_usd: str
    """The cost in US dollars, excluding steps on a model with no known price. Eval trials are included: group by `phase` to see them apart, as `eval`."""
    operator_cost_usd: str
    """The part of `cost_usd` that was spent on the operator's providers. A spending ceiling limits this."""
    tenant: str | None = None
    """The tenant's id. A deleted tenant keeps its rows. Present when grouping by `tenant`."""
    tenant_slug: str | None = None
    """The tenant's slug. Present when grouping by `tenant`."""
    provider: str | None = None
    """The id of the operator's provider. Null for tenants' own providers. Present when grouping by `provider`."""
    provider_name: str | None = None
    """The name of the operator's provider. Present when grouping by `provider`."""


class OriginPart(Model):
    kind: str
    """Where the value was found. `instructions` includes an `enum` or a `default` of the tool's schema. `result_field` is a whole field of a tool's result, and `result_text` is free text in a result. `nowhere` means that the model composed the value or read it in an image. True, false and null are always `nowhere`."""
    trusted: bool
    """True for `context`, `instructions`, `requester` and `reviewer`, and for a `result_field` unless that tool has `untrusted_output`."""
    destination: str | None
    """The kind of destination that the value is, or null if it is not one. `listed` means that the tool lists the argument in `destinations`."""
    host_only: bool
    """True if the model composed this URL, and the other fields say where the URL's host came from."""
    run: str | None
    """The id of the run that holds the place. This can be a parent, a child, an earlier run of the thread or the original of a fork."""
    tool_call: str | None
    """The id of the call in which the value was found."""
    tool_name: str | None
    """The name of that call's tool."""
    file: str | None
    """The file's path as the agent names it, such as `run/input/invoice.pdf`."""
    message: str | None
    """The id of the message that holds the value."""
    memory: str | None
    """The id of the memory that holds the value."""
    description: str | None = None
    """The origin in a few words, such as `From the requester`. Events leave this out."""
    url: str | None = None
    """The place's page in the console, which needs its own permission. Null for `nowhere`. Events leave this out."""
    path: str
    """Where the part is in the arguments, such as `cc[1]` or `payee.iban`."""


class Overruled(Model):
    by: str
    """The id of the reviewer who overruled the evaluator."""
    score_was: float | None
    """The evaluator's original score. Null for a contract item."""
    note: str
    """The reviewer's reason."""


class PartChange(Model):
    part: str
    """The field that differs, such as `instructions` or `model`."""
    before: Any
    """The field's value in the `before` version."""
    after: Any
    """The field's value in the `after` version."""
    diff: str
    """A unified diff of the two values."""


class Pending(Model):
    kind: str
    """A `new` tool counts as a high-risk write until it is accepted. For a `changed` tool, runs use the earlier version until accepting creates a new version. A `removed` tool stays until accepting deletes it."""
    since: AwareDatetime
    """When a sync found the change."""
    differences: list[Difference]
    """What accepting would change."""


class Phase(Model):
    input_tokens: int
    """Input tokens, excluding tokens read from or written to the prompt cache."""
    output_tokens: int
    cache_read_tokens: int
    """Input tokens read from the prompt cache."""
    cache_write_tokens: int
    """Input tokens written to the prompt cache."""
    unpriced_steps: int
    """The number of steps on a model with no known price."""
    estimated_steps: int
    """The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed."""
    steps: int
    """The number of steps. A step is one model reply, with the tool calls in that reply."""
    working_seconds: float
    """Seconds spent in model calls and tool calls. Time spent waiting does not count."""
    phase: str
    """The phase: `planning`, `contract`, `contract_review`, `work`, `evaluation`, `verification`, `hand_off` or `eval`."""
    sprint: int | None
    """The sprint's number, if the work has sprints."""
    round: int | None
    """The round's number, if the work is evaluated in rounds."""
    cost_usd: str
    """The cost in US dollars, excluding steps on a model with no known price."""


class Phases(Model):
    phases: list[Phase]
    """One entry for each phase, sprint and round, in the order in which they began."""


class Placement(Model):
    in_: str = Field(..., alias="in")
    """Where the argument goes. `body` is one field of the body, and `whole_body` is all of it."""
    name: str | None = None
    """The name to use in the request, such as `X-Trace`. The default is the argument's name."""
    content_type: str | None = None
    """In a `multipart` body, the media type of this part."""
    style: str | None = None
    """How a list or an object is encoded. `comma`, `space`, `tab` and `pipe` join a list. For an object, `spread` gives `a=1`, `brackets` gives `p[a]=1`, and `json` gives JSON text. In a path, `label` gives `.1` and `matrix` gives `;p=1`. By default a list repeats its key, and an object is JSON text."""


class Planner(Model):
    """
    Another agent that turns the request into a specification before the work begins. If information is missing,
    the planner can ask up to five questions, and the run is `waiting_for_input` meanwhile.
    """

    agent: str
    """The id or name of the agent that plans."""
    max_sprints: int = 1
    """The maximum number of sprints that the planner may split the work into."""
    task_schema: dict[str, Any] | None = None
    """A JSON Schema. If set, the planner returns one task that matches the schema, instead of a goal and outcomes."""


class Preview(Model):
    """
    A read that fetches facts for rules and reviewers. The read needs no grant, and the model never sees its
    result. The preview runs before the verdict, again before sending if the call has waited, and after a successful
    write. If the preview fails, is withheld, is truncated or exceeds 60,000 characters, the call is not sent.
    """

    tool: str
    """The id or name of the tool to call."""
    arguments: dict[str, str] | None = None
    """A CEL expression for each argument of the preview tool, such as `{"order": "args.order"}`."""
    require: str | None = None
    """A CEL condition that must be true, such as `args.cents <= preview.paid_cents`. Otherwise the call is denied and no reviewer is asked, even for an allowed or edited call. The agent is shown the expression, but not the preview."""
    watch: str | None = None
    """A CEL expression whose value must not change while the call waits, such as `preview.refunded_cents`. If the value differs from what the reviewer saw, even because of an edit, the call is `superseded` and the agent is told."""


class Price(Model):
    """A model's prices, in US dollars per million tokens."""

    input: str
    """The price of input tokens."""
    output: str
    """The price of output tokens."""
    cache_write: str | None = None
    """The price of tokens written to the prompt cache. The default is 1.25 times `input`."""
    cache_read: str | None = None
    """The price of tokens read from the prompt cache. The default is the same as `input`."""


class Prompt(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    description: str | None = None
    """What the prompt is for. This is shown to people, and is not part of the run's input."""
    agent: str | None = None
    """The id or name of the default agent. A run or a schedule can name another agent."""
    text: str
    """The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is replaced with that parameter's value as text. Placeholders inside a value are left as they are."""
    parameters: dict[str, Any] | None = None
    """An optional JSON Schema for the parameters, which must declare every placeholder in `properties`. A property's `default` is used when a run omits that parameter."""
    version: int
    """The prompt's version number, which increases with each change."""
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class Receipt(Model):
    id: str
    status: str
    is_late: bool
    """True if the call was no longer waiting for a result. A late result is recorded. It settles a call that is `outcome_unknown`, and never changes any other outcome."""


class Received(Model):
    http_status: int | None
    headers: dict[str, str] | None = None
    """The response headers that were kept, if any."""
    body: str | None
    """The response body as it is stored. The event that settled the call holds the body's SHA-256."""


class Reconcile(Model):
    """
    A read that checks whether a write took effect. Retinue calls the read once when the write's outcome is
    unknown, and stores the result as the call's `reconciliation`. The read needs no grant.
    """

    tool: str
    """The id or name of the tool to call."""
    arguments: dict[str, str] | None = None
    """A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`."""
    happened: str
    """A CEL condition over the read's `result`; true marks the write as succeeded. False leaves the outcome unknown, because the request may still arrive. Make the check specific to this call, ideally by `call.id`."""


class Remainder(Model):
    kind: str
    """What remains. A `file` is a shared file that the run wrote, which you can erase separately. A `configuration` is instructions or a pause or hold reason that the run wrote, whose history is kept. A `run` is another run that saw this run's content, which you can erase too."""
    id: str
    """The id of the object that remains. For a file, this is the id of the file's workspace."""
    path: str | None
    """The file's path, if `kind` is `file`."""
    reason: str
    """Why the object may hold the run's content."""


class Repeat(Model):
    tool_call: str
    """The id of the earlier identical call."""
    run: str
    """The id of the run that made the earlier call."""
    status: str
    created_at: AwareDatetime


class ResultFile(Model):
    path: str
    """The file's path in the run's workspace."""
    media_type: str
    content_base64: str


class Reversal(Model):
    tool_call: str
    """The id of the call that would be undone."""
    tool_name: str
    """The name of the tool that made the write."""
    undo_tool_name: str
    """The name of the tool that would be called to undo the write."""
    arguments: dict[str, Any]
    """The arguments that the undo tool would receive."""
    amounts: dict[str, Any]
    """The amounts of money among `arguments`, as text."""


class Reviewers(Model):
    """
    Who must approve a call. If several rules name reviewers, every rule must be satisfied. A person who is in
    two of the groups counts for both.
    """

    group: str = "role:reviewer"
    """A group name from members' `groups`, in any case. The default, `role:reviewer`, is every reviewer."""
    count: int = 1
    """How many different reviewers from the group must approve."""
    escalate_to: str | None = None
    """A second group that is notified, and may also approve, after `escalate_after_seconds`. The `count` stays the same. The escalation applies only to this rule, so repeat it in other rules that can match the same call."""
    escalate_after_seconds: int | None = None
    """How long an approval waits before it escalates. Required with `escalate_to`."""


class ReviewersAsked(Model):
    group: str
    """The group whose reviewers must approve."""
    count: int
    """How many reviewers from the group must approve."""
    votes: int
    """How many of the required reviewers have approved so far."""
    escalate_to: str | None = None
    """The group that may also approve after the approval escalates."""
    escalate_after_seconds: int | None = None
    """How long after its creation the approval escalates."""
    escalated: bool | None = None
    """True if reviewers from `escalate_to` may now approve too."""


class RoleMapping(Model):
    """The values of the roles claim that give each role. A person with none of them cannot sign in."""

    admin: list[str] | None = None
    """A person is an admin if the roles claim has any of these values."""
    integrator: list[str] | None = None
    """A person is an integrator if the roles claim has any of these values."""
    reviewer: list[str] | None = None
    """A person is a reviewer if the roles claim has any of these values."""
    auditor: list[str] | None = None
    """A person is an auditor if the roles claim has any of these values."""


class Rotated(Model):
    secret: str | None = None
    """The new signing secret. It is shown only once."""
    overlap_ends_at: AwareDatetime
    """When Retinue stops signing with the old secret."""


class Rubric(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    criteria: list[Criterion]
    """What the work is scored on. Every criterion must reach its threshold for the work to pass."""
    examples: list[Example] | None = None
    """Scored examples that calibrate the evaluator."""
    version: int
    """Starts at 1, and increases with each change."""


class Rule(Model):
    kind: str
    """The kind of rule, such as `default_gate`, `grant`, `policy`, `cap` or `autonomy`."""
    gate: str | None = None
    """The gate that this rule gave: `allow`, `confirm`, `review`, `propose` or `deny`."""
    reason: str
    """Why the rule gave that gate, for a person to read."""
    grant: str | None = None
    """The grant's id, if the rule is a grant."""
    policy: str | None = None
    """The policy's id, if the rule is a policy."""
    cap: str | None = None
    """The cap's id, if the rule is a cap."""
    agent: str | None = None
    """The id of a delegating agent, if the rule belongs to an agent whose run led to this run."""
    evaluation: str | None = None
    """The id of the evaluation, if the rule comes from a verifier."""
    run: str | None = None
    """The id of the verifier's run, if the rule comes from a verifier."""
    tool_calls: list[str] | None = None
    """The earlier calls that this call would repeat."""
    name: str | None = None
    """The name of the policy or cap."""
    version: int | None = None
    """The version of the grant, policy or cap that was applied."""
    terms: dict[str, Any] | None = None
    """A copy of that version's terms, which explains the verdict even after the rule changes."""
    amount: float | None = None
    """The amount that the call adds to the cap's total."""
    total: float | None = None
    """The cap's total, including this call."""


class RuleArgument(Model):
    name: str
    """The name to give as a part's `argument`."""
    kind: str
    comparisons: list[str]
    """The comparisons that it takes."""
    schema_: dict[str, Any] = Field(..., alias="schema")
    """The argument's JSON Schema, with any `enum` and `x-money`."""
    label: str
    """Its name in a sentence."""


class RuleOptions(Model):
    default_gate: str
    """The gate for the tool's calls when no rule matches."""
    arguments: list[RuleArgument]
    """The arguments that a rule can compare."""
    runs: int
    """How many recent runs of agents with this tool were examined, up to 200."""
    context_keys: list[ContextKey]
    """The keys in those runs' context, most common first."""


class RulePart(Model):
    argument: str
    """The argument to compare, such as `cents`, or `refund.amount` for a field inside an argument."""
    comparison: str
    """Money takes `under`, `at_most`, `over` and `at_least`. Other numbers also take `is` and `is_not`. Text takes `is`, `is_not` and `contains`, and a boolean takes `is`."""
    value: Any
    """The value to compare with. For money, give a text with its currency, such as `"$20"`, or a number in the argument's own unit, such as `2000` for cents. Responses have the number."""
    currency: str | None = None
    """The currency of `value`. Required if another argument names the currency. The part then applies only to calls in this currency."""
    gate: str
    """The gate for matching calls."""
    reviewers: Reviewers | None = None
    up_to: Any | None = None
    """With `allow`: the highest total of matching calls that runs with no approval, written like `value`. Past that total, a call gets the rule's `otherwise`, or `review`."""
    adds_up: bool | None = None
    """With `over` or `at_least`, the running total is compared too, so that an amount cannot be split to get round the part. False turns that off."""


class RunUsage(Model):
    input_tokens: int
    """Input tokens, excluding tokens read from or written to the prompt cache."""
    output_tokens: int
    cache_read_tokens: int
    """Input tokens read from the prompt cache."""
    cache_write_tokens: int
    """Input tokens written to the prompt cache."""
    unpriced_steps: int
    """The number of steps on a model with no known price."""
    estimated_steps: int
    """The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed."""
    steps: int
    """The number of steps. A step is one model reply, with the tool calls in that reply."""
    working_seconds: float
    """Seconds spent in model calls and tool calls. Time spent waiting does not count."""


class Sample(Model):
    tool: str
    """The id of the sample tool."""
    agent: str
    """The id of the sample agent."""
    next_step: str
    """What to do next, for a person to read."""


class ScheduleLimits(Model):
    """Limits for each run that the schedule starts. A limit cannot be higher than the agent's. Null removes a limit."""

    max_steps: int | None = None
    """The maximum number of model responses in a run. The default is 50."""
    max_output_tokens: int | None = None
    """The maximum number of tokens in one model response, including thinking. The default is 16,000."""
    max_total_tokens: int | None = None
    """The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit."""
    max_cost_usd: str | None = None
    """The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`."""
    max_working_seconds: int | None = None
    """The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit."""


class SchemeAuth(Model):
    """
    The credential for one of the document's security schemes, which says where the secret goes. Add `basic` for
    a user name, or `oauth2` to have Retinue fetch tokens.
    """

    credential: str
    """The id or name of the credential that holds the secret. With an `oauth_app`, this is empty."""
    oauth_app: str | None = None
    """The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected."""
    header: str | None = None
    """The header that carries the secret, such as `X-API-Key`. The default is `Authorization`."""
    query: str | None = None
    """The query parameter that carries the secret, such as `api_key`."""
    body: str | None = None
    """The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`."""
    prefix: str | None = None
    """Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`."""
    basic: Basic | None = None
    oauth2: OAuth2 | None = None


class ScriptedDecision(Model):
    """A scripted reviewer's decision for the tool calls that match `tool` and `arguments`."""

    tool: str | None = None
    """The tool's name. If omitted, the decision matches calls to any tool."""
    arguments: dict[str, Any] | None = None
    """Arguments that a call must have to match. The call may have other arguments too."""
    decision: str
    """Whether to approve the call, reject the call, or let its approval expire."""
    reason: str | None = None
    """For a rejection, the reason that the agent is given."""


class Seal(Model):
    events: int
    """The number of events in the hash chain."""
    hash: str | None
    """The hash of the last sealed event. Keep a copy outside the server, and pass it to `retinue audit verify --contains` to detect a rewritten log."""
    checkpoint: dict[str, Any] | None
    """The signature on `hash`, with its time and public key."""
    unsealed_since: AwareDatetime | None
    """When the oldest unsealed event was created. Null if every event is sealed."""


class Selection(Model):
    """Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list."""

    access: str | None = None
    """`read` selects the read-only tools. Until a tool is accepted, its suggested access counts."""
    tags: list[str] | None = None
    """Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them."""
    methods: list[str] | None = None
    """HTTP methods, such as `GET`."""
    names: list[str] | None = None
    """Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored."""


class Sent(Model):
    method: str
    url: str
    headers: dict[str, str]
    body: str | None


class Sequence(Model):
    tool_names: list[str]
    """The tools, in the order in which they were called."""
    runs: int
    """The number of runs that contain the sequence."""


class SideEffects(Model):
    """What a call to the tool does. Together with `risk`, the side effects decide the default gate."""

    access: str
    """`read` if the tool changes nothing, and otherwise `write`."""
    reversible: bool = False
    """True if the write can be undone."""
    idempotent: bool = False
    """True if sending a call again with the same `Idempotency-Key` is safe, so that Retinue may retry the call."""
    repeatable: bool = False
    """True if making the same write twice is normal, as with a shell command. Otherwise a repeated write needs a review."""
    fails_cleanly: bool = False
    """True if an error from this tool always means that nothing happened. Otherwise Retinue assumes that some errors may follow a write that took effect."""
    summary: str = ""
    """A short description of the effect for reviewers, such as `Pays money out`."""


class Skipped(Model):
    name: str
    """The name of the operation or MCP tool."""
    reason: str
    """Why the operation or MCP tool could not be imported."""


class SlackAnswer(Model):
    text: str | None = None
    """For a command, the answer that only its sender sees."""


class SlackCode(Model):
    command: str | None = None
    """The command to send in Slack, with the code. It is shown only in this response."""
    expires_at: AwareDatetime


class SlackLink(Model):
    id: str
    member: str
    """The id of the member as whom the Slack user decides."""
    api_key: str
    """The id of the key that the audit log shows for decisions that were made in Slack."""
    team: str
    """Slack's id for the user's workspace."""
    user: str
    """Slack's id for the user."""
    user_name: str
    """The user's name in Slack when the link was made."""
    created_at: AwareDatetime


class SpendingCeiling(Model):
    """
    The most that the tenant may spend on the operator's model providers, in US dollars. Only the operator can change
    it. Spending on the tenant's own providers does not count. Null removes a limit.
    """

    daily_usd: str | None = None
    """The maximum spending in one calendar day, in UTC."""
    monthly_usd: str | None = None
    """The maximum spending in one calendar month, in UTC."""


class Stage(Model):
    """
    A stage of a run, with its own limits. A run that reaches one of these limits is `needs_human` with
    `stage_limit`, regardless of `on_failure`. Resuming the run resets the stage's usage; returning to the stage
    does not.
    """

    name: str
    description: str | None = None
    """What the stage is for. The model reads this text."""
    max_steps: int | None = None
    """The maximum number of model responses in this stage."""
    max_tokens: int | None = None
    """The maximum number of input and output tokens in this stage, including cached tokens. The step that exceeds the limit is allowed to finish."""


class StatedResult(Model):
    """A scripted response for the tool calls that match `tool` and `arguments`."""

    tool: str
    """The tool's name."""
    arguments: dict[str, Any] | None = None
    """Arguments that a call must have to match. The call may have other arguments too."""
    result: Any | None = None
    """The response body that the tool returns."""
    http_status: int | None = None
    """The HTTP status that the tool returns. The default is 200."""
    response_headers: dict[str, str] | None = None
    """The response headers that the tool returns, such as `location`, with names in lower case."""
    fault: str | None = None
    """A failure to simulate in place of a response: `timeout` (no response) or `down` (no connection)."""


class StreamToken(Model):
    token: str | None = None
    """The stream token. It is shown only in this response."""
    url: str | None = None
    """The stream's URL, including the token. Pass it to the browser's `EventSource`."""
    expires_at: AwareDatetime


class Suggestion(Model):
    risk: str
    side_effects: SideEffects


class Task(Model):
    title: str
    status: str
    note: str | None = None
    """The agent's comment on the task, such as why it was skipped."""


class Template(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    manifest: str
    """A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults."""
    version: int
    """Starts at 1, and increases with each new manifest."""
    variables: list[str]
    """The names of the manifest's variables."""
    credentials: list[str]
    """The names of the credentials that a tenant needs."""
    name: str
    default_version: int
    """The version that a new tenant gets. A new version becomes the default when its rollout to 100% has ended, or at once if no tenant follows the template."""
    followers: int
    """How many tenants follow the template."""


class TemplateRolloutCounts(Model):
    total: int
    """The tenants in the rollout."""
    pending: int
    """Tenants whose turn has not come."""
    waiting: int
    """Suspended or held tenants, which get their turn when that ends."""
    upgraded: int
    """Tenants that the rollout has brought to its version."""
    failed: int
    """Tenants that could not be upgraded, or taken back, and are unchanged."""
    skipped: int
    """Tenants that were left alone, such as those that stopped following."""
    taken_back: int
    """Tenants that have returned to the version that they had."""


class TemplateUpgrade(Model):
    id: str
    tenant: str
    """The tenant's id."""
    slug: str
    """The tenant's slug."""
    status: str
    """As in the rollout's `counts`."""
    from_version: int | None
    """The version that the tenant had before the upgrade. Null until it is upgraded."""
    code: str | None
    """Why the tenant failed or was skipped, such as `conflict`, `name_taken` or `missing_credential`. For an upgraded tenant, `drafted` means that an agent's new behaviour is not live yet."""
    detail: str | None
    """The reason in words. It names only what is in the template. The tenant's audit log has the rest."""
    ended_at: AwareDatetime | None


class TemplateVersion(Model):
    manifest: str
    """A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults."""
    version: int
    """Starts at 1, and increases with each new manifest."""
    variables: list[str]
    """The names of the manifest's variables."""
    credentials: list[str]
    """The names of the credentials that a tenant needs."""
    id: str
    created_at: AwareDatetime


class Tenant(Model):
    paused_at: AwareDatetime | None
    """When the current pause began. Null if not paused."""
    pause_reason: str | None
    """The reason that was given for the current pause."""
    id: str
    name: str
    slug: str
    """The tenant's short name. People enter the slug when they sign in."""
    allow_self_review: bool
    """If true, a reviewer may decide a `review` in a run that they started or steered, or that was started for them."""
    budgets: Budgets
    spending_ceiling: SpendingCeiling
    email_notices: bool
    """If true (the default), people get an email when an inbox item waits for them. The operator must have set `RETINUE_EMAIL_URL`."""
    allow_passwords: bool
    """If false, people can sign in to the console only through an identity provider. API keys still work."""
    require_totp: bool
    """If true, everyone who signs in with a password must set up an authenticator app."""
    retention_days: int | None
    """A run is erased this many days after it ends. If not set, runs are kept. A thread, fork or run tree is kept until its youngest run is due. A run is also kept while it has a legal hold, an unknown outcome in the inbox, or a schedule that it created."""
    legal_hold: bool
    """While true, no run or file can be erased, and the tenant cannot be deleted."""
    allowed_networks: list[str]
    """The private networks that the operator lets this tenant connect to."""
    storage_quota_bytes: int
    """The maximum size of the tenant's files. The operator sets this limit."""
    stored_bytes: int
    """The size of the tenant's files, including every version and runs' own files."""
    max_concurrent_runs: int
    """How many runs workers may process at once. The operator sets this limit."""
    max_requests_per_minute: int
    """The request limit for all of the tenant's keys together. The operator sets this limit."""
    awaits_release: bool
    """True after a database restore. Nothing is sent until the operator releases the tenant."""
    created_at: AwareDatetime


class TenantLoad(Model):
    tenant: str
    """The tenant's id."""
    slug: str
    runs_running: int
    """Runs that have a worker."""
    runs_due: int
    """Runs that wait for a worker."""
    runs_due_seconds: float
    """The longest current wait for a worker."""


class Headers2(Model):
    credential: str


class Headers3(Model):
    secret: str | None


class Tiers(Model):
    """
    The model id for each tier. An agent can name a tier as its `model`. The defaults are Claude's models. An
    `openai` provider has no defaults, and uses `balanced` for a tier that is not set.
    """

    fast: str | None = None
    """The model id for the `fast` tier."""
    balanced: str | None = None
    """The model id for the `balanced` tier, which agents use by default."""
    strong: str | None = None
    """The model id for the `strong` tier."""


class ToolAccess(Model):
    tool: str
    """The tool's id."""
    tool_name: str
    risk: str
    """The tool's risk: `low`, `medium` or `high`."""
    writes: bool
    """True if the tool is a write, and false if the tool is a read."""
    holders: list[Holder]
    """The agents that have a grant for the tool."""


class ToolCall(Model):
    id: str
    """The call's id, which the tool also receives as its `Idempotency-Key` header."""
    run: str
    step: int
    """The step in which the model requested the call."""
    tool: str | None
    """The tool's id. Null for a built-in tool, and for a tool that does not exist."""
    tool_name: str
    tool_version: int | None
    ephemeral: bool | None
    """Whether the tool is marked `ephemeral`, which is a hint to collapse its calls in timelines."""
    arguments: dict[str, Any]
    """The call's arguments, including bound arguments and any reviewer's edit."""
    origins: dict[str, Any] | None
    """Where each of `arguments` came from, by the argument's name. Null if the run was erased or the tool does not exist. A list across runs, and a tenant's export, have only the origins that the gate needed: those of calls that have a destination, needed an approval, or met a rule that reads `origins`."""
    amounts: dict[str, Any]
    """The arguments that the tool marks with `x-money`, as people read them, such as `{"cents": "$15.50"}`."""
    original_amounts: dict[str, Any]
    """The same for `original_arguments`."""
    original_arguments: dict[str, Any] | None
    """The arguments as they were before a reviewer edited them. Null if there was no edit."""
    bound: list[str]
    """The names of the arguments that were set by the grant's `bind` and not by the model."""
    files: list[FileReference]
    """The files that are sent with the call, through the tool's `file_arguments`."""
    rationale: str | None
    """The agent's reason for this call, if it gave one. This is the agent's own claim, and may be false."""
    status: str
    """The call's current state."""
    claimed_by: str | None
    """For a `client` tool, the id of the service or the agent that claimed the call."""
    deadline_at: AwareDatetime | None
    """When Retinue stops waiting for a claimant or a result, if it is waiting for one."""
    disconnected_source: str | None
    """The name of the source for whose `retinue connect` the call waits, if that is not running."""
    awaits_connection: str | None
    """The id of the connection that the run's user must make before the call is sent, if there is one."""
    connect_url: str | None
    """The link with which the user makes that connection. Only an admin or an integrator gets the link."""
    gate: str | None
    """The gate's verdict, such as `allow` or `review`. Null if the gate has not evaluated the call."""
    rule: Rule | None
    """The rule that decided the gate's verdict."""
    rules: list[Rule]
    """Every rule that applied to the call."""
    approval: str | None
    """The id of the call's latest approval, if the call needed approval."""
    attempts: int
    """The number of attempts to send the call."""
    may_have_executed: bool
    """True if the call failed with an error that does not rule out that the call took effect."""
    repeats: list[Repeat]
    """Earlier calls with the same tool and arguments: up to 20 from the previous 30 days."""
    result: Any
    """The tool's response, as JSON if it is JSON and otherwise as text. For a long response this is only the beginning, and `result_files` has all of it."""
    result_files: list[FileReference]
    """Files that hold the whole of a long result, and any part of the result that is not text."""
    http_status: int | None
    """The HTTP status of the tool's response."""
    response_headers: dict[str, str]
    """The response headers that the agent was shown, such as `location` and `link`, with names in lower case. Cookies, secrets and headers about transport or caching are not kept."""
    note: str
    """What Retinue told the model about the call, such as why it was denied."""
    before: Any
    """The result of the call's latest preview."""
    after: Any
    """The result of the preview that was taken again after the call succeeded."""
    reconciliation: Any
    """The result of the tool's `reconcile` check, which runs when the call's outcome is unknown."""
    resolved_by: str | None
    """The id of the reviewer who resolved the call's unknown outcome."""
    conflict: Conflict | None
    """A response that arrived after the call was settled and that contradicts `status`. The status does not change. The agent is told, and a `tool_call.conflicted` event is recorded."""
    cached_from: str | None
    """The id of the earlier call whose cached result this call reused."""
    undoes: str | None
    """The id of the call that this call undoes."""
    undone_by: str | None
    """The id of the call that undid this call."""
    created_at: AwareDatetime
    settled_at: AwareDatetime | None
    """When the call's outcome was recorded."""


class Topic(Model):
    topic: str
    """The name of a saved prompt, or the words that a group of requests have in common."""
    runs: int
    """The number of runs on this topic."""
    failed: int
    """The number of runs on this topic that did not succeed."""
    example_run: str
    """The id of a run on this topic: a failed run, if there is any."""


class TotpOffer(Model):
    secret: str | None = None
    """The secret to enter in an authenticator app. It is never shown after you confirm it."""
    uri: str | None = None
    """The secret as an `otpauth://` URI, for a QR code."""


class Trial(Model):
    id: str
    eval_run: str
    case: str
    case_name: str
    case_kind: str
    version: int
    """The agent version that the trial uses."""
    run: str | None
    """The id of the trial's run. Null until the trial starts."""
    passed: bool | None
    """Whether the trial passed every check. Null until the trial is graded."""
    failures: list[str]
    """A sentence for each check that failed, up to 20."""
    divergences: int
    """The number of calls that had no scripted result in the case."""
    steps: int
    """The number of steps, including child runs."""
    cost_usd: str | None
    """The cost in US dollars, including child runs. Null if a model has no known price."""
    hand_offs: int
    """The number of times that the trial needed a person: approvals, questions and escalations."""
    seconds: float
    """Seconds spent in model calls and tool calls."""


class Tried(Model):
    ok: bool
    """True if the call succeeded."""
    result: Any
    """The result as a model would get it, but without any grant's filters."""
    note: str
    """Retinue's note about the call, such as why it failed."""
    http_status: int | None
    """The HTTP status of the tool's response, if there was one."""
    response_headers: dict[str, str]
    """The response headers that a model would be shown."""


class TriggerEvent(Model):
    id: str
    status: str
    """What came of the event."""
    reason: str | None
    """Why the event was `ignored`, or has `failed`."""
    run: str | None
    """The id of the run that the event started or joined."""
    deliveries: int
    """How many times the sender has delivered the event."""
    trigger: str
    event_type: str | None
    """For the kind `github` the header `X-GitHub-Event`, and for `token` the header `X-Gitlab-Event`. Otherwise the body's `type`. A signature covers neither header."""
    created_at: AwareDatetime


class TriggerEventWithBody(Model):
    id: str
    status: str
    """What came of the event."""
    reason: str | None
    """Why the event was `ignored`, or has `failed`."""
    run: str | None
    """The id of the run that the event started or joined."""
    deliveries: int
    """How many times the sender has delivered the event."""
    trigger: str
    event_type: str | None
    """For the kind `github` the header `X-GitHub-Event`, and for `token` the header `X-Gitlab-Event`. Otherwise the body's `type`. A signature covers neither header."""
    created_at: AwareDatetime
    body: Any
    """The event. Null once the event has reached a run."""


class TriggerReceipt(Model):
    id: str
    status: str
    """What came of the event."""
    reason: str | None
    """Why the event was `ignored`, or has `failed`."""
    run: str | None
    """The id of the run that the event started or joined."""
    deliveries: int
    """How many times the sender has delivered the event."""


class TroubledTool(Model):
    tool_name: str
    calls: int
    """The total number of calls to the tool."""
    invalid: int
    """The number of calls whose arguments were invalid."""
    refused: int
    """The number of calls that got a 4xx response from the tool."""
    denied: int
    """The number of calls that the gate denied."""
    rejected: int
    """The number of calls that a reviewer rejected."""
    edited: int
    """The number of calls that a reviewer edited."""


class Turn(Model):
    position: int
    """The turn's number in the run, starting at 1."""
    segment: int
    """The number of the conversation segment, starting at 1. A new segment begins when the context window fills."""
    step: int
    """The number of model replies up to and including this turn."""
    role: str
    """`user` or `assistant`."""
    content: list[dict[str, Any]]
    """Content blocks in the format of Anthropic's Messages API. A `file` block represents an image or a PDF."""
    created_at: AwareDatetime


class UnaskedWrite(Model):
    tool_call: str
    run: str
    summary: str
    """A one-line description of the call."""
    status: str
    sent_at: AwareDatetime


class UndoPlan(Model):
    can_undo: list[Reversal]
    """The writes that can be undone, in the order in which they would be undone."""
    cannot_undo: list[IrreversibleCall]
    """The writes that cannot be undone, each with the reason."""


class UnusedGrant(Model):
    grant: str
    """The id of the unused grant."""
    tool_name: str


class UsageRow(Model):
    input_tokens: int
    """Input tokens, excluding tokens read from or written to the prompt cache."""
    output_tokens: int
    cache_read_tokens: int
    """Input tokens read from the prompt cache."""
    cache_write_tokens: int
    """Input tokens written to the prompt cache."""
    unpriced_steps: int
    """The number of steps on a model with no known price."""
    estimated_steps: int
    """The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed."""
    day: str | None = None
    """The day in UTC. Present when grouping by `day`."""
    month: str | None = None
    """The first day of the month in UTC. Present when grouping by `month`."""
    agent: str | None = None
    """The agent's id. Present when grouping by `agent`."""
    model: str | None = None
    """The model's name. Present when grouping by `model`."""
    phase: str | None = None
    """The phase, such as `work`, `hand_off` or `eval`. Present when grouping by `phase`."""
    user_key: str | None = None
    """A lasting pseudonym for the end user, which erasure does not change. Null for runs with no `user`. Present when grouping by `user`."""
    runs: int
    """The number of runs that used tokens in this group. A run can count in several groups, such as two days. Every other figure adds up across groups."""
    model_calls: int
    """The number of model calls that used tokens, even if they failed."""
    cost_usd: str
    """The cost in US dollars, excluding steps on a model with no known price. Eval trials are included: group by `phase` to see them apart, as `eval`."""
    operator_cost_usd: str
    """The part of `cost_usd` that was spent on the operator's providers. A spending ceiling limits this."""
    agent_name: str | None = None
    """The agent's name. Present when grouping by `agent`."""
    user: str | None = None
    """The `user` of the group's runs. Null if they have none, or if all of them have been erased. Present when grouping by `user`."""
    provider: str | None = None
    """The model provider's id. Null for the fake model. Present when grouping by `provider`."""
    provider_name: str | None = None
    """The model provider's name. Present when grouping by `provider`."""


class Verdict(Model):
    gate: str
    """`allow`, `confirm`, `review`, `propose` or `deny`."""
    rule: Rule
    """The rule that decides."""
    rules: list[Rule]
    """Every rule that applies."""
    reviewers: list[dict[str, Any]]
    """The reviewer requirements, which must all be met. If the list is empty, one person's approval is enough."""


class Verifier(Model):
    """
    An agent that scores each call before the call is sent or a reviewer is asked, and again after an edit. A
    verifier can only make the gate stricter. A call needs a `review` if the verifier gives no answer, or passes a
    call that it denied earlier.
    """

    agent: str
    """The id or name of the agent that scores the calls."""
    rubric: str
    """The id or name of the rubric that calls are scored against."""
    if_failed: str = "deny"
    """The gate for a call that fails verification. With `deny`, the agent gets the findings and can try again."""


class Verify(Model):
    """How Retinue checks that a request comes from the sender. A request that fails the check gets a 401."""

    kind: str
    """How the sender signs. `standard` is Standard Webhooks, including Svix. `github` also fits Gitea and Forgejo. With `token`, the sender puts the secret itself in a header."""
    credential: str
    """The id or name of the credential that holds the shared secret."""
    header: str | None = None
    """For `token`, the header that has the secret, such as `X-Gitlab-Token`. The default is `Authorization`, with or without `Bearer`."""


class VersionChanges(Model):
    changes: list[PartChange]
    """One entry for each field that differs."""


class VersionFigures(Model):
    version: int
    """The agent version that these figures describe."""
    runs: int
    """The number of trials, or for a rollout the number of runs that have reached a result."""
    succeeded: int
    """The number of trials that passed, or for a rollout the number of runs that completed with `success`."""
    success_rate: float | None
    """`succeeded` divided by `runs`, from 0 to 1. Null if there are no runs."""
    interval: list[float]
    """The lower and upper bounds of the 95% Wilson confidence interval for `success_rate`. The interval treats runs as independent, so repeating the same cases makes it narrower than it should be."""
    steps: float | None
    """The mean number of steps in a run. An eval run includes child runs, and a rollout does not."""
    cost_usd: str | None
    """The mean cost of a run in US dollars. An eval run includes child runs, and a rollout does not. Null if a model has no known price."""
    hand_offs: float | None
    """The mean number of times that a run needed a person: approvals, questions and escalations."""
    divergences: int | None = None
    """For an eval run, the total number of calls that had no scripted result."""


class WaitingOn(Model):
    kind: str
    """What the run is waiting for. These kinds have an `id`: `approval`, `tool_call`, `run` (a child run), and a paused `tool`, `agent` or `tenant`. These kinds have `at`: `retry`, `budget`, `cap` and `question`. A `connection` has both."""
    id: str | None = None
    """The id of the object that the run is waiting for."""
    at: AwareDatetime | None = None
    """When the run will try again, or when a `question` or a `connection` expires."""
    app_name: str | None = None
    """For a `connection`, the name of its OAuth app."""
    url: str | None = None
    """For a `connection`, the link that the run's user must open. Only an admin or an integrator who reads the run gets the link. Events do not have it."""


class WarnedAgent(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    instructions: str
    """What the agent should do, and how. The text goes into the model's system prompt."""
    model: str | None = None
    """A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`."""
    provider: str | None = None
    """The id or name of a model provider. Null uses the tenant's oldest provider."""
    effort: str | None = None
    """How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider."""
    thinking: str | None = None
    """Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting."""
    completion: str | None = None
    """How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output."""
    on_failure: str | None = None
    """What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`."""
    output_schema: dict[str, Any] | None = None
    """A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why."""
    context_schema: dict[str, Any] | None = None
    """A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it."""
    context_management: ContextManagement | None = None
    pinned_tools: dict[str, int] | None = None
    """Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned."""
    planner: Planner | None = None
    evaluator: Evaluator | None = None
    version: int
    """The version number, starting at 1."""
    paused_at: AwareDatetime | None
    """When the current pause began. Null if not paused."""
    pause_reason: str | None
    """The reason that was given for the current pause."""
    name: str
    tools: list[str] | None = None
    """The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms."""
    builtins: list[str] | None = None
    """Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs."""
    oversees: list[str] | None = None
    """The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts."""
    autonomy: str | None = None
    """How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction."""
    autonomy_requires: AutonomyRequires | None = None
    required_eval_set: str | None = None
    """The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead."""
    rollout: str | None
    """The id of the rollout in progress, if there is one."""
    inbox_group: str | None = None
    """The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer."""
    inbox_due_seconds: int | None = None
    """How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day."""
    question_expires_in_seconds: int | None = None
    """How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues."""
    memory_subject: str | None = None
    """A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread."""
    stages: list[Stage] | None = None
    """Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`."""
    limits: Limits | None = None
    budgets: Budgets | None = None
    auto_pause: AutoPause | None = None
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    warnings: list[str]
    """What may keep the agent from working: a list of tools that is too long to use without `discovery`, or a source that is not connected."""


class Webhook(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    url: str
    """The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin."""
    events: list[str] | None = None
    """The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none."""
    groups: list[str] | None = None
    """For a Slack webhook, send only the notices for these groups. An empty list sends all notices."""
    channel: str | None = None
    """For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests."""
    request_url: str | None
    """For a `slack_app`, the URL to give Slack for Interactivity and for the command `/retinue`."""
    last_error: str | None
    """Why the latest attempt to deliver failed, if it did."""
    enabled: bool | None = None
    """While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again."""
    disabled_reason: str | None
    """Why Retinue disabled this webhook, if it did. A 410 response disables a webhook."""
    format: str | None = None
    """`standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style incoming webhook when an inbox item waits for a person. `slack_app` posts the same notices as a Slack app, and gives an approval buttons to approve and reject it."""


class Workspace(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    """The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. The name `run` is reserved."""
    run: str | None
    """For a run's own workspace, the id of the run. Such a workspace has its own id as its name."""
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class WorkspaceGrant(Model):
    prefix: str | None = None
    """A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace."""
    access: str
    """What the grant allows. `write` includes `read`."""
    id: str
    workspace: str
    agent: str | None = None
    """The agent's id, if the grant is for an agent."""
    member: str | None = None
    """The member's id, if the grant is for a member."""
    group: str | None = None
    """The group or role, if the grant is for a group."""
    created_at: AwareDatetime


class EventEnvelope(Model):
    id: str
    sequence: int | None
    """The event's position in its run, starting at 1. Null for an event that belongs to no run."""
    actor: str
    """Who caused the event: a member's id, an agent's id, `system`, `operator` or `anonymous`."""
    api_key: str | None
    """The id of the API key or session that the actor used, if any."""
    run: str | None
    """The id of the run that the event belongs to, if any."""
    created_at: AwareDatetime
    summary: str | None = None
    """The event as a sentence, with names in place of ids. Present with `explain=true`. The wording may change, so programs should read `data`."""
    names: dict[str, str] | None = None
    """The present name of the actor, and of other things that `data` refers to, by id. Present with `explain=true`."""
    amounts: dict[str, Any] | None = None
    """The amounts of money among a call's arguments, as text, each in the place that it has in `data`. Present with `explain=true`."""
    tenant: str | None = None
    """In a webhook, the tenant's id."""
    timestamp: AwareDatetime | None = None
    """In a webhook, the same time as `created_at`."""
    metadata: dict[str, Any] = {}
    """In a webhook, the `metadata` of the event's run."""
    thread: str | None = None
    """In a webhook, the `thread` of the event's run."""


class RunCreatedData(Model):
    agent: str
    input: str
    agent_version: int | None = None
    model: str | None = None
    on_behalf_of: str | None = None
    parent_run: str | None = None
    limits: dict[str, Any] | None = None
    context: dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None
    confirmed: list[dict[str, Any]] | None = None
    files: list[dict[str, Any]] | None = None
    thread: str | None = None
    follows: str | None = None
    fork_step: int | None = None
    prompt: str | None = None
    schedule: str | None = None
    role: str | None = None
    rollout: str | None = None
    eval_run: str | None = None
    undoes: str | None = None
    cannot_undo: list[dict[str, Any]] | None = None
    session: str | None = None
    user: str | None = None
    batch: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunCreatedEvent(EventEnvelope):
    """A run is accepted"""

    type: Literal["run.created"]
    data: RunCreatedData | None
    """Null after an erasure."""


class RunStartedData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunStartedEvent(EventEnvelope):
    """A worker first takes the run"""

    type: Literal["run.started"]
    data: RunStartedData | None
    """Null after an erasure."""


class RunContinuedData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunContinuedEvent(EventEnvelope):
    """A worker takes the run again"""

    type: Literal["run.continued"]
    data: RunContinuedData | None
    """Null after an erasure."""


class RunRecoveredData(Model):
    takeovers: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunRecoveredEvent(EventEnvelope):
    """A worker replaces a lost worker"""

    type: Literal["run.recovered"]
    data: RunRecoveredData | None
    """Null after an erasure."""


class RunRemindedData(Model):
    text: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunRemindedEvent(EventEnvelope):
    """The agent is reminded to finish"""

    type: Literal["run.reminded"]
    data: RunRemindedData | None
    """Null after an erasure."""


class RunWaitingForApprovalData(Model):
    waiting_on: list[WaitingOn]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunWaitingForApprovalEvent(EventEnvelope):
    """Calls need approval"""

    type: Literal["run.waiting_for_approval"]
    data: RunWaitingForApprovalData | None
    """Null after an erasure."""


class RunWaitingForInputData(Model):
    question: str
    expires_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunWaitingForInputEvent(EventEnvelope):
    """The agent asks a question"""

    type: Literal["run.waiting_for_input"]
    data: RunWaitingForInputData | None
    """Null after an erasure."""


class RunWaitingForConnectionData(Model):
    waiting_on: list[WaitingOn]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunWaitingForConnectionEvent(EventEnvelope):
    """The run's user has to connect an account"""

    type: Literal["run.waiting_for_connection"]
    data: RunWaitingForConnectionData | None
    """Null after an erasure."""


class RunPausedData(Model):
    waiting_on: list[WaitingOn]
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunPausedEvent(EventEnvelope):
    """A pause blocks the run"""

    type: Literal["run.paused"]
    data: RunPausedData | None
    """Null after an erasure."""


class RunNeedsHumanData(Model):
    stop_reason: str | None
    stop_detail: str | None
    outcome: str | None
    output: Any
    missing_access: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunNeedsHumanEvent(EventEnvelope):
    """The run stops for a person"""

    type: Literal["run.needs_human"]
    data: RunNeedsHumanData | None
    """Null after an erasure."""


class RunResumedData(Model):
    after: str | None
    note: str | None = None
    limits: dict[str, Any] | None = None
    model: str | None = None
    granted: list[str] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunResumedEvent(EventEnvelope):
    """A stopped run resumes"""

    type: Literal["run.resumed"]
    data: RunResumedData | None
    """Null after an erasure."""


class RunCompletedData(Model):
    stop_reason: str | None
    stop_detail: str | None
    outcome: str | None
    output: Any
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunCompletedEvent(EventEnvelope):
    """The run completes"""

    type: Literal["run.completed"]
    data: RunCompletedData | None
    """Null after an erasure."""


class RunFailedData(Model):
    stop_reason: str | None
    stop_detail: str | None
    outcome: str | None
    output: Any
    missing_access: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunFailedEvent(EventEnvelope):
    """The run fails"""

    type: Literal["run.failed"]
    data: RunFailedData | None
    """Null after an erasure."""


class RunCancelledData(Model):
    stop_reason: str | None
    stop_detail: str | None
    outcome: str | None
    output: Any
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunCancelledEvent(EventEnvelope):
    """The run is cancelled"""

    type: Literal["run.cancelled"]
    data: RunCancelledData | None
    """Null after an erasure."""


class RunForkedData(Model):
    fork: str
    step: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunForkedEvent(EventEnvelope):
    """The run is forked"""

    type: Literal["run.forked"]
    data: RunForkedData | None
    """Null after an erasure."""


class RunJoinedData(Model):
    involved: list[str] | None = None
    confirmed: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] | None = None
    lowered_limits: dict[str, Any] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunJoinedEvent(EventEnvelope):
    """A request joins a thread's live run"""

    type: Literal["run.joined"]
    data: RunJoinedData | None
    """Null after an erasure."""


class RunErasedData(Model):
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RunErasedEvent(EventEnvelope):
    """The run's content is erased"""

    type: Literal["run.erased"]
    data: RunErasedData | None
    """Null after an erasure."""


class MessageReceivedData(Model):
    message: str
    input: str
    files: list[dict[str, Any]]
    interrupt: bool
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MessageReceivedEvent(EventEnvelope):
    """A message arrives"""

    type: Literal["message.received"]
    data: MessageReceivedData | None
    """Null after an erasure."""


class MessageDeliveredData(Model):
    messages: list[str]
    step: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MessageDeliveredEvent(EventEnvelope):
    """The model is given messages"""

    type: Literal["message.delivered"]
    data: MessageDeliveredData | None
    """Null after an erasure."""


class ConversationTakenOverData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConversationTakenOverEvent(EventEnvelope):
    """A person takes the conversation over from the agent"""

    type: Literal["conversation.taken_over"]
    data: ConversationTakenOverData | None
    """Null after an erasure."""


class ConversationRepliedData(Model):
    message: str
    text: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConversationRepliedEvent(EventEnvelope):
    """A person replies to the customer"""

    type: Literal["conversation.replied"]
    data: ConversationRepliedData | None
    """Null after an erasure."""


class ConversationNotedData(Model):
    message: str
    text: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConversationNotedEvent(EventEnvelope):
    """A person leaves a note for the agent"""

    type: Literal["conversation.noted"]
    data: ConversationNotedData | None
    """Null after an erasure."""


class ConversationHandedBackData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConversationHandedBackEvent(EventEnvelope):
    """The agent has the conversation again"""

    type: Literal["conversation.handed_back"]
    data: ConversationHandedBackData | None
    """Null after an erasure."""


class ConversationClosedData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConversationClosedEvent(EventEnvelope):
    """A person closes a conversation that was taken over"""

    type: Literal["conversation.closed"]
    data: ConversationClosedData | None
    """Null after an erasure."""


class ConversationAnsweredData(Model):
    message: str
    text: str
    step: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConversationAnsweredEvent(EventEnvelope):
    """The customer is answered while a call waits"""

    type: Literal["conversation.answered"]
    data: ConversationAnsweredData | None
    """Null after an erasure."""


class InboxClaimedData(Model):
    inbox_item: str
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class InboxClaimedEvent(EventEnvelope):
    """An inbox item is claimed by, or assigned to, a member"""

    type: Literal["inbox.claimed"]
    data: InboxClaimedData | None
    """Null after an erasure."""


class InboxReleasedData(Model):
    inbox_item: str
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class InboxReleasedEvent(EventEnvelope):
    """A claim on an inbox item ends"""

    type: Literal["inbox.released"]
    data: InboxReleasedData | None
    """Null after an erasure."""


class QuestionExpiredData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class QuestionExpiredEvent(EventEnvelope):
    """Nobody answered in time"""

    type: Literal["question.expired"]
    data: QuestionExpiredData | None
    """Null after an erasure."""


class QuestionAskedOfScriptData(Model):
    question: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class QuestionAskedOfScriptEvent(EventEnvelope):
    """An eval trial asks a question"""

    type: Literal["question.asked_of_script"]
    data: QuestionAskedOfScriptData | None
    """Null after an erasure."""


class ProviderSwitchedData(Model):
    step: int
    before: dict[str, Any]
    after: dict[str, Any]
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ProviderSwitchedEvent(EventEnvelope):
    """The run moves to or from a fallback provider"""

    type: Literal["provider.switched"]
    data: ProviderSwitchedData | None
    """Null after an erasure."""


class SegmentStartedData(Model):
    segment: int
    step: int
    reason: str | None
    mode: str | None = None
    hand_off: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class SegmentStartedEvent(EventEnvelope):
    """A new context window begins"""

    type: Literal["segment.started"]
    data: SegmentStartedData | None
    """Null after an erasure."""


class PlanUpdatedData(Model):
    tasks: list[Task]
    total: int
    pending: int
    in_progress: int
    completed: int
    failed: int
    skipped: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PlanUpdatedEvent(EventEnvelope):
    """The agent changes its plan"""

    type: Literal["plan.updated"]
    data: PlanUpdatedData | None
    """Null after an erasure."""


class StageEnteredData(Model):
    stage: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class StageEnteredEvent(EventEnvelope):
    """The agent changes stage"""

    type: Literal["stage.entered"]
    data: StageEnteredData | None
    """Null after an erasure."""


class PhaseEnteredData(Model):
    phase: str
    sprint: int | None
    round: int | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PhaseEnteredEvent(EventEnvelope):
    """Planning, work or evaluation begins"""

    type: Literal["phase.entered"]
    data: PhaseEnteredData | None
    """Null after an erasure."""


class ContractSettledData(Model):
    sprint: int | None
    criteria: list[str]
    agreed: bool
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ContractSettledEvent(EventEnvelope):
    """A sprint's criteria are fixed"""

    type: Literal["contract.settled"]
    data: ContractSettledData | None
    """Null after an erasure."""


class EvaluationCompletedData(Model):
    evaluation: str
    kind: str
    sprint: int | None
    round: int | None
    score: float
    passed: bool
    scores: list[dict[str, Any]]
    tool_call: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvaluationCompletedEvent(EventEnvelope):
    """Work is scored"""

    type: Literal["evaluation.completed"]
    data: EvaluationCompletedData | None
    """Null after an erasure."""


class EvaluationOverruledData(Model):
    evaluation: str
    kind: str
    sprint: int | None
    round: int | None
    score: float
    passed: bool
    criterion: str | None = None
    item: int | None = None
    to: Any
    by: str
    score_was: float | None
    note: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvaluationOverruledEvent(EventEnvelope):
    """A reviewer corrects a score"""

    type: Literal["evaluation.overruled"]
    data: EvaluationOverruledData | None
    """Null after an erasure."""


class StreamTokenIssuedData(Model):
    expires_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class StreamTokenIssuedEvent(EventEnvelope):
    """A browser stream token is issued"""

    type: Literal["stream_token.issued"]
    data: StreamTokenIssuedData | None
    """Null after an erasure."""


class ModelRepliedData(Model):
    step: int
    provider: str | None
    model: str | None
    usage: dict[str, Any]
    cost_usd: str | None
    is_estimate: bool
    text: str | None
    rationale: str | None
    stop_reason: str | None
    stop_category: str | None
    request_id: str | None
    is_hand_off: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelRepliedEvent(EventEnvelope):
    """The model replies"""

    type: Literal["model.replied"]
    data: ModelRepliedData | None
    """Null after an erasure."""


class ModelRepliedMeanwhileData(Model):
    step: int
    provider: str | None
    model: str | None
    usage: dict[str, Any]
    cost_usd: str | None
    is_estimate: bool
    request_id: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelRepliedMeanwhileEvent(EventEnvelope):
    """The model replies while a call waits for approval"""

    type: Literal["model.replied_meanwhile"]
    data: ModelRepliedMeanwhileData | None
    """Null after an erasure."""


class ModelFailedData(Model):
    step: int
    provider: str | None
    model: str | None
    usage: dict[str, Any]
    cost_usd: str | None
    is_estimate: bool
    error: str
    request_id: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelFailedEvent(EventEnvelope):
    """The request fails"""

    type: Literal["model.failed"]
    data: ModelFailedData | None
    """Null after an erasure."""


class ModelDiscardedData(Model):
    step: int
    provider: str | None
    model: str | None
    usage: dict[str, Any]
    cost_usd: str | None
    is_estimate: bool
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelDiscardedEvent(EventEnvelope):
    """A reply arrives too late to use"""

    type: Literal["model.discarded"]
    data: ModelDiscardedData | None
    """Null after an erasure."""


class ModelLostData(Model):
    step: int
    provider: str | None
    model: str | None
    usage: dict[str, Any]
    cost_usd: str | None
    is_estimate: bool
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelLostEvent(EventEnvelope):
    """The worker was lost during the request"""

    type: Literal["model.lost"]
    data: ModelLostData | None
    """Null after an erasure."""


class ToolCallRequestedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    step: int
    tool_version: int | None
    arguments: dict[str, Any]
    files: list[dict[str, Any]] | None = None
    rationale: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallRequestedEvent(EventEnvelope):
    """The agent asks for a call"""

    type: Literal["tool_call.requested"]
    data: ToolCallRequestedData | None
    """Null after an erasure."""


class ToolCallEditedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    before: dict[str, Any]
    after: dict[str, Any]
    files: list[dict[str, Any]] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallEditedEvent(EventEnvelope):
    """A reviewer changes the arguments"""

    type: Literal["tool_call.edited"]
    data: ToolCallEditedData | None
    """Null after an erasure."""


class ToolCallOfferedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    deadline_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallOfferedEvent(EventEnvelope):
    """A cleared call to a `client` tool waits for a claimant"""

    type: Literal["tool_call.offered"]
    data: ToolCallOfferedData | None
    """Null after an erasure."""


class ToolCallClaimedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    attempt: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallClaimedEvent(EventEnvelope):
    """A tool runner or an outside agent takes the call"""

    type: Literal["tool_call.claimed"]
    data: ToolCallClaimedData | None
    """Null after an erasure."""


class ToolCallDeferredData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    attempt: int
    deadline_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallDeferredEvent(EventEnvelope):
    """The tool responds with 202, and will answer later"""

    type: Literal["tool_call.deferred"]
    data: ToolCallDeferredData | None
    """Null after an erasure."""


class ToolCallReportedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    attempt: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallReportedEvent(EventEnvelope):
    """A claimant or a callback posts a result"""

    type: Literal["tool_call.reported"]
    data: ToolCallReportedData | None
    """Null after an erasure."""


class ToolCallWaitingForConnectionData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    connection: str
    oauth_app: str
    user: str | None
    expires_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallWaitingForConnectionEvent(EventEnvelope):
    """The call or its preview needs the user's account. Read the `connection` to get its link"""

    type: Literal["tool_call.waiting_for_connection"]
    data: ToolCallWaitingForConnectionData | None
    """Null after an erasure."""


class ToolCallPostponedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    attempt: int
    retry_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallPostponedEvent(EventEnvelope):
    """A retry is scheduled"""

    type: Literal["tool_call.postponed"]
    data: ToolCallPostponedData | None
    """Null after an erasure."""


class ToolCallSucceededData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    cached_from: str | None = None
    reconciled_by: str | None = None
    resolved: bool | None = None
    late: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallSucceededEvent(EventEnvelope):
    """The call succeeds"""

    type: Literal["tool_call.succeeded"]
    data: ToolCallSucceededData | None
    """Null after an erasure."""


class ToolCallFailedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    rested_until: AwareDatetime | None = None
    diverged: bool | None = None
    may_have_executed: bool | None = None
    resolved: bool | None = None
    late: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallFailedEvent(EventEnvelope):
    """The call fails"""

    type: Literal["tool_call.failed"]
    data: ToolCallFailedData | None
    """Null after an erasure."""


class ToolCallOutcomeUnknownData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    rested_until: AwareDatetime | None = None
    diverged: bool | None = None
    may_have_executed: bool | None = None
    rule: dict[str, Any] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallOutcomeUnknownEvent(EventEnvelope):
    """A write gets no clear response"""

    type: Literal["tool_call.outcome_unknown"]
    data: ToolCallOutcomeUnknownData | None
    """Null after an erasure."""


class ToolCallDeniedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    rule: dict[str, Any]
    may_have_executed: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallDeniedEvent(EventEnvelope):
    """The gate denies the call"""

    type: Literal["tool_call.denied"]
    data: ToolCallDeniedData | None
    """Null after an erasure."""


class ToolCallProposedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    rule: dict[str, Any]
    may_have_executed: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallProposedEvent(EventEnvelope):
    """A read-only agent asks for a write"""

    type: Literal["tool_call.proposed"]
    data: ToolCallProposedData | None
    """Null after an erasure."""


class ToolCallRejectedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    may_have_executed: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallRejectedEvent(EventEnvelope):
    """A reviewer rejects the call"""

    type: Literal["tool_call.rejected"]
    data: ToolCallRejectedData | None
    """Null after an erasure."""


class ToolCallExpiredData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    may_have_executed: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallExpiredEvent(EventEnvelope):
    """The approval expires"""

    type: Literal["tool_call.expired"]
    data: ToolCallExpiredData | None
    """Null after an erasure."""


class ToolCallSupersededData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    may_have_executed: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallSupersededEvent(EventEnvelope):
    """The call becomes out of date"""

    type: Literal["tool_call.superseded"]
    data: ToolCallSupersededData | None
    """Null after an erasure."""


class ToolCallCancelledData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    may_have_executed: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallCancelledEvent(EventEnvelope):
    """The call is dropped"""

    type: Literal["tool_call.cancelled"]
    data: ToolCallCancelledData | None
    """Null after an erasure."""


class ToolCallAnsweredLateData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    attempt: int
    delivery: str
    http_status: int | None
    result: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallAnsweredLateEvent(EventEnvelope):
    """A late response changes nothing"""

    type: Literal["tool_call.answered_late"]
    data: ToolCallAnsweredLateData | None
    """Null after an erasure."""


class ToolCallConflictedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    attempt: int
    delivery: str
    http_status: int | None
    resolved_by: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallConflictedEvent(EventEnvelope):
    """A late response contradicts the status"""

    type: Literal["tool_call.conflicted"]
    data: ToolCallConflictedData | None
    """Null after an erasure."""


class ToolCallHandledData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    note: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallHandledEvent(EventEnvelope):
    """A person closes the inbox item"""

    type: Literal["tool_call.handled"]
    data: ToolCallHandledData | None
    """Null after an erasure."""


class ToolCallUndoneData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    undone_by: str
    undo_run: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallUndoneEvent(EventEnvelope):
    """The call's undo succeeds"""

    type: Literal["tool_call.undone"]
    data: ToolCallUndoneData | None
    """Null after an erasure."""


class ToolCallRedactedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    memory: str
    result_sha256: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallRedactedEvent(EventEnvelope):
    """An erased memory is removed from the result"""

    type: Literal["tool_call.redacted"]
    data: ToolCallRedactedData | None
    """Null after an erasure."""


class ToolCallDecidedByScriptData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    gate: str
    decision: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallDecidedByScriptEvent(EventEnvelope):
    """An eval case decides an approval"""

    type: Literal["tool_call.decided_by_script"]
    data: ToolCallDecidedByScriptData | None
    """Null after an erasure."""


class PreviewRequestedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    step: int
    tool_version: int | None
    arguments: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewRequestedEvent(EventEnvelope):
    """A preview is queued"""

    type: Literal["preview.requested"]
    data: PreviewRequestedData | None
    """Null after an erasure."""


class PreviewStartedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    attempt: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewStartedEvent(EventEnvelope):
    """An attempt begins"""

    type: Literal["preview.started"]
    data: PreviewStartedData | None
    """Null after an erasure."""


class PreviewPostponedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    attempt: int
    retry_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewPostponedEvent(EventEnvelope):
    """A retry is scheduled"""

    type: Literal["preview.postponed"]
    data: PreviewPostponedData | None
    """Null after an erasure."""


class PreviewOfferedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    attempt: int | None = None
    deadline_at: AwareDatetime | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewOfferedEvent(EventEnvelope):
    """As for a call"""

    type: Literal["preview.offered", "preview.claimed", "preview.deferred", "preview.reported"]
    data: PreviewOfferedData | None
    """Null after an erasure."""


class PreviewAnsweredLateData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    attempt: int
    delivery: str
    http_status: int | None
    result: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewAnsweredLateEvent(EventEnvelope):
    """A late response arrives"""

    type: Literal["preview.answered_late"]
    data: PreviewAnsweredLateData | None
    """Null after an erasure."""


class PreviewSucceededData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewSucceededEvent(EventEnvelope):
    """The preview succeeds"""

    type: Literal["preview.succeeded"]
    data: PreviewSucceededData | None
    """Null after an erasure."""


class PreviewFailedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    rested_until: AwareDatetime | None = None
    diverged: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewFailedEvent(EventEnvelope):
    """The preview fails"""

    type: Literal["preview.failed"]
    data: PreviewFailedData | None
    """Null after an erasure."""


class PreviewCancelledData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PreviewCancelledEvent(EventEnvelope):
    """The preview is dropped"""

    type: Literal["preview.cancelled"]
    data: PreviewCancelledData | None
    """Null after an erasure."""


class ReconcileRequestedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    step: int
    tool_version: int | None
    arguments: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileRequestedEvent(EventEnvelope):
    """A check is queued"""

    type: Literal["reconcile.requested"]
    data: ReconcileRequestedData | None
    """Null after an erasure."""


class ReconcileStartedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    attempt: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileStartedEvent(EventEnvelope):
    """An attempt begins"""

    type: Literal["reconcile.started"]
    data: ReconcileStartedData | None
    """Null after an erasure."""


class ReconcilePostponedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    attempt: int
    retry_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcilePostponedEvent(EventEnvelope):
    """A retry is scheduled"""

    type: Literal["reconcile.postponed"]
    data: ReconcilePostponedData | None
    """Null after an erasure."""


class ReconcileOfferedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    attempt: int | None = None
    deadline_at: AwareDatetime | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileOfferedEvent(EventEnvelope):
    """As for a call"""

    type: Literal["reconcile.offered", "reconcile.claimed", "reconcile.deferred", "reconcile.reported"]
    data: ReconcileOfferedData | None
    """Null after an erasure."""


class ReconcileAnsweredLateData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    attempt: int
    delivery: str
    http_status: int | None
    result: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileAnsweredLateEvent(EventEnvelope):
    """A late response arrives"""

    type: Literal["reconcile.answered_late"]
    data: ReconcileAnsweredLateData | None
    """Null after an erasure."""


class ReconcileSucceededData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileSucceededEvent(EventEnvelope):
    """The check succeeds"""

    type: Literal["reconcile.succeeded"]
    data: ReconcileSucceededData | None
    """Null after an erasure."""


class ReconcileFailedData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    http_status: int | None = None
    response_headers: dict[str, Any] | None = None
    result_sha256: str | None = None
    result_files: list[dict[str, Any]] | None = None
    rested_until: AwareDatetime | None = None
    diverged: bool | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileFailedEvent(EventEnvelope):
    """The check fails"""

    type: Literal["reconcile.failed"]
    data: ReconcileFailedData | None
    """Null after an erasure."""


class ReconcileCancelledData(Model):
    tool_call: str
    companion: str
    purpose: str
    tool: str | None
    tool_name: str
    note: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ReconcileCancelledEvent(EventEnvelope):
    """The check is dropped"""

    type: Literal["reconcile.cancelled"]
    data: ReconcileCancelledData | None
    """Null after an erasure."""


class ApprovalVotedData(Model):
    approval: str
    tool_call: str
    note: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalVotedEvent(EventEnvelope):
    """A reviewer approves, but more votes are needed"""

    type: Literal["approval.voted"]
    data: ApprovalVotedData | None
    """Null after an erasure."""


class ApprovalVoteWithdrawnData(Model):
    approval: str
    tool_call: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalVoteWithdrawnEvent(EventEnvelope):
    """A reviewer takes back a vote"""

    type: Literal["approval.vote_withdrawn"]
    data: ApprovalVoteWithdrawnData | None
    """Null after an erasure."""


class ApprovalClaimedData(Model):
    approval: str
    tool_call: str
    until: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalClaimedEvent(EventEnvelope):
    """A reviewer claims the approval"""

    type: Literal["approval.claimed"]
    data: ApprovalClaimedData | None
    """Null after an erasure."""


class ApprovalReleasedData(Model):
    approval: str
    tool_call: str
    claimed_by: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalReleasedEvent(EventEnvelope):
    """The claim is released"""

    type: Literal["approval.released"]
    data: ApprovalReleasedData | None
    """Null after an erasure."""


class ApprovalEscalatedData(Model):
    approval: str
    tool_call: str
    groups: list[str]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalEscalatedEvent(EventEnvelope):
    """More groups may now decide"""

    type: Literal["approval.escalated"]
    data: ApprovalEscalatedData | None
    """Null after an erasure."""


class ApprovalReassignedData(Model):
    approval: str
    tool_call: str
    rule: dict[str, Any]
    reviewers: list[dict[str, Any]]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalReassignedEvent(EventEnvelope):
    """A changed rule names other reviewers"""

    type: Literal["approval.reassigned"]
    data: ApprovalReassignedData | None
    """Null after an erasure."""


class ApprovalApprovedData(Model):
    approval: str
    tool_call: str
    note: str | None
    arguments: dict[str, Any] | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalApprovedEvent(EventEnvelope):
    """The last vote arrives"""

    type: Literal["approval.approved"]
    data: ApprovalApprovedData | None
    """Null after an erasure."""


class ApprovalRejectedData(Model):
    approval: str
    tool_call: str
    reason: str | None
    note: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalRejectedEvent(EventEnvelope):
    """A reviewer rejects the call"""

    type: Literal["approval.rejected"]
    data: ApprovalRejectedData | None
    """Null after an erasure."""


class ApprovalExpiredData(Model):
    approval: str
    tool_call: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalExpiredEvent(EventEnvelope):
    """Nobody decided in time"""

    type: Literal["approval.expired"]
    data: ApprovalExpiredData | None
    """Null after an erasure."""


class ApprovalCancelledData(Model):
    approval: str
    tool_call: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalCancelledEvent(EventEnvelope):
    """The run ends first, or the call is withdrawn"""

    type: Literal["approval.cancelled"]
    data: ApprovalCancelledData | None
    """Null after an erasure."""


class ApprovalSupersededData(Model):
    approval: str
    tool_call: str
    superseded_by: str | None
    rule: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalSupersededEvent(EventEnvelope):
    """The approval no longer applies"""

    type: Literal["approval.superseded"]
    data: ApprovalSupersededData | None
    """Null after an erasure."""


class ApprovalNotDoneData(Model):
    approval: str
    tool_call: str
    status: str
    approvers: list[str]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalNotDoneEvent(EventEnvelope):
    """A call that someone approved fails, or is never sent"""

    type: Literal["approval.not_done"]
    data: ApprovalNotDoneData | None
    """Null after an erasure."""


class ApprovalAcknowledgedData(Model):
    approval: str
    tool_call: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalAcknowledgedEvent(EventEnvelope):
    """An approver has seen that the call was not carried out"""

    type: Literal["approval.acknowledged"]
    data: ApprovalAcknowledgedData | None
    """Null after an erasure."""


class AgentDraftedData(Model):
    agent: str
    version: int
    changes: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AgentDraftedEvent(EventEnvelope):
    """A draft version is saved"""

    type: Literal["agent.drafted"]
    data: AgentDraftedData | None
    """Null after an erasure."""


class AgentPromotedData(Model):
    agent: str
    version: int
    forced: bool
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AgentPromotedEvent(EventEnvelope):
    """A version goes live"""

    type: Literal["agent.promoted"]
    data: AgentPromotedData | None
    """Null after an erasure."""


class AgentRolledBackData(Model):
    agent: str
    to: int
    version: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AgentRolledBackEvent(EventEnvelope):
    """An earlier version is restored"""

    type: Literal["agent.rolled_back"]
    data: AgentRolledBackData | None
    """Null after an erasure."""


class AgentPausedData(Model):
    agent: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AgentPausedEvent(EventEnvelope):
    """An agent is paused"""

    type: Literal["agent.paused"]
    data: AgentPausedData | None
    """Null after an erasure."""


class AgentResumedData(Model):
    agent: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AgentResumedEvent(EventEnvelope):
    """The pause ends"""

    type: Literal["agent.resumed"]
    data: AgentResumedData | None
    """Null after an erasure."""


class ToolPausedData(Model):
    tool: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolPausedEvent(EventEnvelope):
    """A tool is paused"""

    type: Literal["tool.paused"]
    data: ToolPausedData | None
    """Null after an erasure."""


class ToolResumedData(Model):
    tool: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolResumedEvent(EventEnvelope):
    """The pause ends"""

    type: Literal["tool.resumed"]
    data: ToolResumedData | None
    """Null after an erasure."""


class ToolWithdrawnData(Model):
    tool: str
    tool_name: str
    failures: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolWithdrawnEvent(EventEnvelope):
    """A failing tool is removed from one run"""

    type: Literal["tool.withdrawn"]
    data: ToolWithdrawnData | None
    """Null after an erasure."""


class ToolRestedData(Model):
    tool: str
    outages: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolRestedEvent(EventEnvelope):
    """A tool's circuit breaker opens"""

    type: Literal["tool.rested"]
    data: ToolRestedData | None
    """Null after an erasure."""


class ToolRecoveredData(Model):
    tool: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolRecoveredEvent(EventEnvelope):
    """The circuit breaker closes"""

    type: Literal["tool.recovered"]
    data: ToolRecoveredData | None
    """Null after an erasure."""


class ToolTriedData(Model):
    tool: str
    tool_version: int | None
    arguments: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolTriedEvent(EventEnvelope):
    """An admin calls a tool directly"""

    type: Literal["tool.tried"]
    data: ToolTriedData | None
    """Null after an erasure."""


class ToolAcceptedData(Model):
    tool: str
    kind: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolAcceptedEvent(EventEnvelope):
    """An admin accepts a source's change"""

    type: Literal["tool.accepted"]
    data: ToolAcceptedData | None
    """Null after an erasure."""


class ToolSourceSyncedData(Model):
    tool_source: str
    imported: int
    skipped: list[dict[str, Any]]
    new: int
    changed: int
    removed: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolSourceSyncedEvent(EventEnvelope):
    """A source is imported"""

    type: Literal["tool_source.synced"]
    data: ToolSourceSyncedData | None
    """Null after an erasure."""


class ModelProviderTestedData(Model):
    model_provider: str
    ok: bool
    model: str | None
    error: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelProviderTestedEvent(EventEnvelope):
    """A provider is tested"""

    type: Literal["model_provider.tested"]
    data: ModelProviderTestedData | None
    """Null after an erasure."""


class EvalCaseCreatedData(Model):
    eval_case: str
    eval_set: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalCaseCreatedEvent(EventEnvelope):
    """A case is added"""

    type: Literal["eval_case.created"]
    data: EvalCaseCreatedData | None
    """Null after an erasure."""


class EvalCaseUpdatedData(Model):
    eval_case: str
    eval_set: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalCaseUpdatedEvent(EventEnvelope):
    """A case is changed"""

    type: Literal["eval_case.updated"]
    data: EvalCaseUpdatedData | None
    """Null after an erasure."""


class EvalCaseDeletedData(Model):
    eval_case: str
    eval_set: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalCaseDeletedEvent(EventEnvelope):
    """A case is deleted"""

    type: Literal["eval_case.deleted"]
    data: EvalCaseDeletedData | None
    """Null after an erasure."""


class EvalRunCreatedData(Model):
    eval_run: str
    eval_set: str
    agent: str
    version: int
    baseline: int | None
    trials: int
    passed: bool | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalRunCreatedEvent(EventEnvelope):
    """An eval run starts"""

    type: Literal["eval_run.created"]
    data: EvalRunCreatedData | None
    """Null after an erasure."""


class EvalRunCompletedData(Model):
    eval_run: str
    eval_set: str
    agent: str
    version: int
    baseline: int | None
    trials: int
    passed: bool | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalRunCompletedEvent(EventEnvelope):
    """All trials end"""

    type: Literal["eval_run.completed"]
    data: EvalRunCompletedData | None
    """Null after an erasure."""


class EvalRunCancelledData(Model):
    eval_run: str
    eval_set: str
    agent: str
    version: int
    baseline: int | None
    trials: int
    passed: bool | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalRunCancelledEvent(EventEnvelope):
    """An eval run is cancelled"""

    type: Literal["eval_run.cancelled"]
    data: EvalRunCancelledData | None
    """Null after an erasure."""


class RolloutCreatedData(Model):
    rollout: str
    after: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RolloutCreatedEvent(EventEnvelope):
    """A rollout starts"""

    type: Literal["rollout.created"]
    data: RolloutCreatedData | None
    """Null after an erasure."""


class RolloutUpdatedData(Model):
    rollout: str
    agent: str
    before: dict[str, Any]
    after: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RolloutUpdatedEvent(EventEnvelope):
    """A rollout is changed"""

    type: Literal["rollout.updated"]
    data: RolloutUpdatedData | None
    """Null after an erasure."""


class RolloutPromotedData(Model):
    rollout: str
    agent: str
    version: int
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RolloutPromotedEvent(EventEnvelope):
    """The candidate goes live"""

    type: Literal["rollout.promoted"]
    data: RolloutPromotedData | None
    """Null after an erasure."""


class RolloutRolledBackData(Model):
    rollout: str
    agent: str
    version: int
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RolloutRolledBackEvent(EventEnvelope):
    """The candidate is withdrawn"""

    type: Literal["rollout.rolled_back"]
    data: RolloutRolledBackData | None
    """Null after an erasure."""


class FileWrittenData(Model):
    workspace: str
    path: str
    version: int
    by_run: str | None
    size: int
    sha256: str
    moved_from: str | None = None
    restored_from: int | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class FileWrittenEvent(EventEnvelope):
    """A shared file is written"""

    type: Literal["file.written"]
    data: FileWrittenData | None
    """Null after an erasure."""


class FileDeletedData(Model):
    workspace: str
    path: str
    version: int
    by_run: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class FileDeletedEvent(EventEnvelope):
    """A shared file is deleted or moved"""

    type: Literal["file.deleted"]
    data: FileDeletedData | None
    """Null after an erasure."""


class FileErasedData(Model):
    workspace: str
    prefix: str
    versions: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class FileErasedEvent(EventEnvelope):
    """Files are erased with their history"""

    type: Literal["file.erased"]
    data: FileErasedData | None
    """Null after an erasure."""


class MemoryCreatedData(Model):
    memory: str
    agent: str
    version: int
    by_run: str | None
    recalled_for: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemoryCreatedEvent(EventEnvelope):
    """A memory is saved"""

    type: Literal["memory.created"]
    data: MemoryCreatedData | None
    """Null after an erasure."""


class MemoryUpdatedData(Model):
    memory: str
    agent: str
    version: int
    by_run: str | None
    recalled_for: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemoryUpdatedEvent(EventEnvelope):
    """A memory is changed"""

    type: Literal["memory.updated"]
    data: MemoryUpdatedData | None
    """Null after an erasure."""


class MemoryDeletedData(Model):
    memory: str
    agent: str
    version: int
    by_run: str | None
    recalled_for: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemoryDeletedEvent(EventEnvelope):
    """A memory is deleted"""

    type: Literal["memory.deleted"]
    data: MemoryDeletedData | None
    """Null after an erasure."""


class ScheduleFiredData(Model):
    schedule: str
    due_at: AwareDatetime
    started_run: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ScheduleFiredEvent(EventEnvelope):
    """A schedule starts a run"""

    type: Literal["schedule.fired"]
    data: ScheduleFiredData | None
    """Null after an erasure."""


class ScheduleSkippedData(Model):
    schedule: str
    due_at: AwareDatetime
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ScheduleSkippedEvent(EventEnvelope):
    """A scheduled time is skipped"""

    type: Literal["schedule.skipped"]
    data: ScheduleSkippedData | None
    """Null after an erasure."""


class ScheduleFailedData(Model):
    schedule: str
    due_at: AwareDatetime
    code: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ScheduleFailedEvent(EventEnvelope):
    """The scheduled run is refused"""

    type: Literal["schedule.failed"]
    data: ScheduleFailedData | None
    """Null after an erasure."""


class TriggerFiredData(Model):
    trigger: str
    trigger_event: str
    run: str
    status: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TriggerFiredEvent(EventEnvelope):
    """An event starts or joins a run"""

    type: Literal["trigger.fired"]
    data: TriggerFiredData | None
    """Null after an erasure."""


class TriggerFailedData(Model):
    trigger: str
    trigger_event: str
    code: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TriggerFailedEvent(EventEnvelope):
    """An event cannot be made into a run"""

    type: Literal["trigger.failed"]
    data: TriggerFailedData | None
    """Null after an erasure."""


class BatchPausedData(Model):
    batch: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class BatchPausedEvent(EventEnvelope):
    """A batch is paused, such as by its cost limit"""

    type: Literal["batch.paused"]
    data: BatchPausedData | None
    """Null after an erasure."""


class BatchResumedData(Model):
    batch: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class BatchResumedEvent(EventEnvelope):
    """The batch goes on"""

    type: Literal["batch.resumed"]
    data: BatchResumedData | None
    """Null after an erasure."""


class BatchRetriedData(Model):
    batch: str
    items: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class BatchRetriedEvent(EventEnvelope):
    """The failed items are run again"""

    type: Literal["batch.retried"]
    data: BatchRetriedData | None
    """Null after an erasure."""


class BatchCompletedData(Model):
    batch: str
    counts: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class BatchCompletedEvent(EventEnvelope):
    """Every run has stopped"""

    type: Literal["batch.completed"]
    data: BatchCompletedData | None
    """Null after an erasure."""


class BatchCancelledData(Model):
    batch: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class BatchCancelledEvent(EventEnvelope):
    """The batch is cancelled"""

    type: Literal["batch.cancelled"]
    data: BatchCancelledData | None
    """Null after an erasure."""


class TenantCreatedData(Model):
    tenant: str
    after: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantCreatedEvent(EventEnvelope):
    """The tenant is created"""

    type: Literal["tenant.created"]
    data: TenantCreatedData | None
    """Null after an erasure."""


class TenantUpdatedData(Model):
    tenant: str
    before: dict[str, Any]
    after: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantUpdatedEvent(EventEnvelope):
    """The tenant is changed"""

    type: Literal["tenant.updated"]
    data: TenantUpdatedData | None
    """Null after an erasure."""


class TenantPausedData(Model):
    tenant: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantPausedEvent(EventEnvelope):
    """The tenant is paused"""

    type: Literal["tenant.paused"]
    data: TenantPausedData | None
    """Null after an erasure."""


class TenantResumedData(Model):
    tenant: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantResumedEvent(EventEnvelope):
    """The pause ends"""

    type: Literal["tenant.resumed"]
    data: TenantResumedData | None
    """Null after an erasure."""


class TenantHeldData(Model):
    tenant: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantHeldEvent(EventEnvelope):
    """The operator holds the tenant"""

    type: Literal["tenant.held"]
    data: TenantHeldData | None
    """Null after an erasure."""


class TenantReleasedData(Model):
    tenant: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantReleasedEvent(EventEnvelope):
    """The operator releases the tenant"""

    type: Literal["tenant.released"]
    data: TenantReleasedData | None
    """Null after an erasure."""


class TenantSuspendedData(Model):
    tenant: str
    reason: str | None
    admins: list[str]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantSuspendedEvent(EventEnvelope):
    """The operator suspends the tenant"""

    type: Literal["tenant.suspended"]
    data: TenantSuspendedData | None
    """Null after an erasure."""


class TenantUnsuspendedData(Model):
    tenant: str
    admins: list[str]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantUnsuspendedEvent(EventEnvelope):
    """The operator ends the suspension"""

    type: Literal["tenant.unsuspended"]
    data: TenantUnsuspendedData | None
    """Null after an erasure."""


class TenantAdminInvitedData(Model):
    member: str
    reason: str | None
    admins: list[str]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantAdminInvitedEvent(EventEnvelope):
    """The operator invites a new admin"""

    type: Literal["tenant.admin_invited"]
    data: TenantAdminInvitedData | None
    """Null after an erasure."""


class TemplateOfferedData(Model):
    template: str
    name: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TemplateOfferedEvent(EventEnvelope):
    """The operator offers the tenant a template"""

    type: Literal["template.offered"]
    data: TemplateOfferedData | None
    """Null after an erasure."""


class TemplateFollowedData(Model):
    template: str
    name: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TemplateFollowedEvent(EventEnvelope):
    """An admin accepts a template, or follows it again"""

    type: Literal["template.followed"]
    data: TemplateFollowedData | None
    """Null after an erasure."""


class TemplateStoppedData(Model):
    template: str
    name: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TemplateStoppedEvent(EventEnvelope):
    """An admin stops following the template"""

    type: Literal["template.stopped"]
    data: TemplateStoppedData | None
    """Null after an erasure."""


class TemplateDetachedData(Model):
    template: str
    name: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TemplateDetachedEvent(EventEnvelope):
    """The operator takes the tenant off its template"""

    type: Literal["template.detached"]
    data: TemplateDetachedData | None
    """Null after an erasure."""


class TemplateAppliedData(Model):
    template: str
    name: str
    from_version: int | None
    version: int
    kept: list[str]
    drafted: list[str]
    rollout: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TemplateAppliedEvent(EventEnvelope):
    """A version is applied. `kept` lists where the tenant's own changes prevailed"""

    type: Literal["template.applied"]
    data: TemplateAppliedData | None
    """Null after an erasure."""


class TemplateFailedData(Model):
    template: str
    name: str
    from_version: int
    version: int
    rollout: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TemplateFailedEvent(EventEnvelope):
    """A rollout cannot apply a version"""

    type: Literal["template.failed"]
    data: TemplateFailedData | None
    """Null after an erasure."""


class TenantExportedData(Model):
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantExportedEvent(EventEnvelope):
    """An admin exports all data"""

    type: Literal["tenant.exported"]
    data: TenantExportedData | None
    """Null after an erasure."""


class LegalHoldPlacedData(Model):
    run: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class LegalHoldPlacedEvent(EventEnvelope):
    """A run is protected from erasure"""

    type: Literal["legal_hold.placed"]
    data: LegalHoldPlacedData | None
    """Null after an erasure."""


class LegalHoldLiftedData(Model):
    run: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class LegalHoldLiftedEvent(EventEnvelope):
    """The protection ends"""

    type: Literal["legal_hold.lifted"]
    data: LegalHoldLiftedData | None
    """Null after an erasure."""


class MemberInvitedData(Model):
    member: str
    expires_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberInvitedEvent(EventEnvelope):
    """An invite is issued"""

    type: Literal["member.invited"]
    data: MemberInvitedData | None
    """Null after an erasure."""


class MemberJoinedData(Model):
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberJoinedEvent(EventEnvelope):
    """An invited person joins"""

    type: Literal["member.joined"]
    data: MemberJoinedData | None
    """Null after an erasure."""


class MemberPasswordSetData(Model):
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberPasswordSetEvent(EventEnvelope):
    """A password is set"""

    type: Literal["member.password_set"]
    data: MemberPasswordSetData | None
    """Null after an erasure."""


class MemberTotpEnabledData(Model):
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberTotpEnabledEvent(EventEnvelope):
    """Two-factor sign-in is enabled"""

    type: Literal["member.totp_enabled"]
    data: MemberTotpEnabledData | None
    """Null after an erasure."""


class MemberTotpRemovedData(Model):
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberTotpRemovedEvent(EventEnvelope):
    """Two-factor sign-in is removed"""

    type: Literal["member.totp_removed"]
    data: MemberTotpRemovedData | None
    """Null after an erasure."""


class MemberSlackLinkedData(Model):
    member: str
    team: str
    user: str | None
    api_key: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberSlackLinkedEvent(EventEnvelope):
    """A Slack user may now decide as the member"""

    type: Literal["member.slack_linked"]
    data: MemberSlackLinkedData | None
    """Null after an erasure."""


class MemberRecoveryCodesCreatedData(Model):
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberRecoveryCodesCreatedEvent(EventEnvelope):
    """A person gets new recovery codes"""

    type: Literal["member.recovery_codes_created"]
    data: MemberRecoveryCodesCreatedData | None
    """Null after an erasure."""


class MemberRecoveryCodeUsedData(Model):
    member: str
    codes_left: int
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberRecoveryCodeUsedEvent(EventEnvelope):
    """A recovery code is used"""

    type: Literal["member.recovery_code_used"]
    data: MemberRecoveryCodeUsedData | None
    """Null after an erasure."""


class SessionStartedData(Model):
    session: str
    member: str
    method: str
    totp: bool
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class SessionStartedEvent(EventEnvelope):
    """A person signs in"""

    type: Literal["session.started"]
    data: SessionStartedData | None
    """Null after an erasure."""


class SessionEndedData(Model):
    session: str
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class SessionEndedEvent(EventEnvelope):
    """A session is ended"""

    type: Literal["session.ended"]
    data: SessionEndedData | None
    """Null after an erasure."""


class SessionRefusedData(Model):
    member: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class SessionRefusedEvent(EventEnvelope):
    """A password is wrong"""

    type: Literal["session.refused"]
    data: SessionRefusedData | None
    """Null after an erasure."""


class DeliveryRepeatedData(Model):
    delivery: str
    webhook: str
    event: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class DeliveryRepeatedEvent(EventEnvelope):
    """An admin requests redelivery"""

    type: Literal["delivery.repeated"]
    data: DeliveryRepeatedData | None
    """Null after an erasure."""


class CredentialReplacedData(Model):
    credential: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class CredentialReplacedEvent(EventEnvelope):
    """A credential gets a new value"""

    type: Literal["credential.replaced"]
    data: CredentialReplacedData | None
    """Null after an erasure."""


class WebhookReplacedData(Model):
    webhook: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class WebhookReplacedEvent(EventEnvelope):
    """A Slack webhook gets a new URL or secret"""

    type: Literal["webhook.replaced"]
    data: WebhookReplacedData | None
    """Null after an erasure."""


class WebhookSecretRotatedData(Model):
    webhook: str
    overlap_ends_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class WebhookSecretRotatedEvent(EventEnvelope):
    """A webhook gets a new signing secret"""

    type: Literal["webhook.secret_rotated"]
    data: WebhookSecretRotatedData | None
    """Null after an erasure."""


class TenantSecretRotatedData(Model):
    tenant: str
    overlap_ends_at: AwareDatetime
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantSecretRotatedEvent(EventEnvelope):
    """Requests to tools get a new signing secret"""

    type: Literal["tenant.secret_rotated"]
    data: TenantSecretRotatedData | None
    """Null after an erasure."""


class TenantReencryptedData(Model):
    tenant: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TenantReencryptedEvent(EventEnvelope):
    """`rotate-keys` runs"""

    type: Literal["tenant.reencrypted"]
    data: TenantReencryptedData | None
    """Null after an erasure."""


class CredentialReencryptedData(Model):
    credential: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class CredentialReencryptedEvent(EventEnvelope):
    """`rotate-keys` runs"""

    type: Literal["credential.reencrypted"]
    data: CredentialReencryptedData | None
    """Null after an erasure."""


class WebhookReencryptedData(Model):
    webhook: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class WebhookReencryptedEvent(EventEnvelope):
    """`rotate-keys` runs"""

    type: Literal["webhook.reencrypted"]
    data: WebhookReencryptedData | None
    """Null after an erasure."""


class AuthenticatorReencryptedData(Model):
    authenticator: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AuthenticatorReencryptedEvent(EventEnvelope):
    """`rotate-keys` runs"""

    type: Literal["authenticator.reencrypted"]
    data: AuthenticatorReencryptedData | None
    """Null after an erasure."""


class AuditKeyReencryptedData(Model):
    audit_key: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AuditKeyReencryptedEvent(EventEnvelope):
    """`rotate-keys` runs"""

    type: Literal["audit_key.reencrypted"]
    data: AuditKeyReencryptedData | None
    """Null after an erasure."""


class ConnectionCreatedData(Model):
    connection: str
    after: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionCreatedEvent(EventEnvelope):
    """A user is first asked to connect, or given tokens"""

    type: Literal["connection.created"]
    data: ConnectionCreatedData | None
    """Null after an erasure."""


class ConnectionConnectedData(Model):
    connection: str
    oauth_app: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionConnectedEvent(EventEnvelope):
    """A user's tokens are stored"""

    type: Literal["connection.connected"]
    data: ConnectionConnectedData | None
    """Null after an erasure."""


class ConnectionDeclinedData(Model):
    connection: str
    oauth_app: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionDeclinedEvent(EventEnvelope):
    """The user says no at the provider"""

    type: Literal["connection.declined"]
    data: ConnectionDeclinedData | None
    """Null after an erasure."""


class ConnectionRefreshedData(Model):
    connection: str
    oauth_app: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionRefreshedEvent(EventEnvelope):
    """The tokens are refreshed"""

    type: Literal["connection.refreshed"]
    data: ConnectionRefreshedData | None
    """Null after an erasure."""


class ConnectionDisconnectedData(Model):
    connection: str
    oauth_app: str
    reason: str | None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionDisconnectedEvent(EventEnvelope):
    """The user has to connect again"""

    type: Literal["connection.disconnected"]
    data: ConnectionDisconnectedData | None
    """Null after an erasure."""


class ConnectionUsedData(Model):
    connection: str
    oauth_app: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionUsedEvent(EventEnvelope):
    """An admin tries a tool, or imports a source, as the user"""

    type: Literal["connection.used"]
    data: ConnectionUsedData | None
    """Null after an erasure."""


class ConnectionDeletedData(Model):
    connection: str
    before: dict[str, Any]
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionDeletedEvent(EventEnvelope):
    """The connection is deleted"""

    type: Literal["connection.deleted"]
    data: ConnectionDeletedData | None
    """Null after an erasure."""


class ConnectionReencryptedData(Model):
    connection: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ConnectionReencryptedEvent(EventEnvelope):
    """`rotate-keys` runs"""

    type: Literal["connection.reencrypted"]
    data: ConnectionReencryptedData | None
    """Null after an erasure."""


class AgentChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    agent: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class AgentChangedEvent(EventEnvelope):
    type: Literal["agent.created", "agent.updated", "agent.deleted"]
    data: AgentChangedData | None
    """Null after an erasure."""


class ApiKeyChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    api_key: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApiKeyChangedEvent(EventEnvelope):
    type: Literal["api_key.created", "api_key.updated", "api_key.deleted"]
    data: ApiKeyChangedData | None
    """Null after an erasure."""


class BatchChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    batch: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class BatchChangedEvent(EventEnvelope):
    type: Literal["batch.created", "batch.updated", "batch.deleted"]
    data: BatchChangedData | None
    """Null after an erasure."""


class CapChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    cap: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class CapChangedEvent(EventEnvelope):
    type: Literal["cap.created", "cap.updated", "cap.deleted"]
    data: CapChangedData | None
    """Null after an erasure."""


class CredentialChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    credential: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class CredentialChangedEvent(EventEnvelope):
    type: Literal["credential.created", "credential.updated", "credential.deleted"]
    data: CredentialChangedData | None
    """Null after an erasure."""


class EvalSetChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    eval_set: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class EvalSetChangedEvent(EventEnvelope):
    type: Literal["eval_set.created", "eval_set.updated", "eval_set.deleted"]
    data: EvalSetChangedData | None
    """Null after an erasure."""


class GrantChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    grant: str
    agent: str
    tool: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class GrantChangedEvent(EventEnvelope):
    type: Literal["grant.created", "grant.updated", "grant.deleted"]
    data: GrantChangedData | None
    """Null after an erasure."""


class IdentityProviderChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    identity_provider: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class IdentityProviderChangedEvent(EventEnvelope):
    type: Literal["identity_provider.created", "identity_provider.updated", "identity_provider.deleted"]
    data: IdentityProviderChangedData | None
    """Null after an erasure."""


class MemberChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    member: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class MemberChangedEvent(EventEnvelope):
    type: Literal["member.created", "member.updated", "member.deleted"]
    data: MemberChangedData | None
    """Null after an erasure."""


class ModelProviderChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    model_provider: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ModelProviderChangedEvent(EventEnvelope):
    type: Literal["model_provider.created", "model_provider.updated", "model_provider.deleted"]
    data: ModelProviderChangedData | None
    """Null after an erasure."""


class OauthAppChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    oauth_app: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class OauthAppChangedEvent(EventEnvelope):
    type: Literal["oauth_app.created", "oauth_app.updated", "oauth_app.deleted"]
    data: OauthAppChangedData | None
    """Null after an erasure."""


class PlainRuleChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    plain_rule: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PlainRuleChangedEvent(EventEnvelope):
    type: Literal["plain_rule.created", "plain_rule.updated", "plain_rule.deleted"]
    data: PlainRuleChangedData | None
    """Null after an erasure."""


class PolicyChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    policy: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PolicyChangedEvent(EventEnvelope):
    type: Literal["policy.created", "policy.updated", "policy.deleted"]
    data: PolicyChangedData | None
    """Null after an erasure."""


class PromptChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    prompt: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class PromptChangedEvent(EventEnvelope):
    type: Literal["prompt.created", "prompt.updated", "prompt.deleted"]
    data: PromptChangedData | None
    """Null after an erasure."""


class RubricChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    rubric: str
    examples_erased: int | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class RubricChangedEvent(EventEnvelope):
    type: Literal["rubric.created", "rubric.updated", "rubric.deleted"]
    data: RubricChangedData | None
    """Null after an erasure."""


class ScheduleChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    schedule: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ScheduleChangedEvent(EventEnvelope):
    type: Literal["schedule.created", "schedule.updated", "schedule.deleted"]
    data: ScheduleChangedData | None
    """Null after an erasure."""


class ToolChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    tool: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolChangedEvent(EventEnvelope):
    type: Literal["tool.created", "tool.updated", "tool.deleted"]
    data: ToolChangedData | None
    """Null after an erasure."""


class ToolSourceChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    tool_source: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolSourceChangedEvent(EventEnvelope):
    type: Literal["tool_source.created", "tool_source.updated", "tool_source.deleted"]
    data: ToolSourceChangedData | None
    """Null after an erasure."""


class TriggerChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    trigger: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class TriggerChangedEvent(EventEnvelope):
    type: Literal["trigger.created", "trigger.updated", "trigger.deleted"]
    data: TriggerChangedData | None
    """Null after an erasure."""


class WebhookChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    webhook: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class WebhookChangedEvent(EventEnvelope):
    type: Literal["webhook.created", "webhook.updated", "webhook.deleted"]
    data: WebhookChangedData | None
    """Null after an erasure."""


class WorkspaceChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    workspace: str
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class WorkspaceChangedEvent(EventEnvelope):
    type: Literal["workspace.created", "workspace.updated", "workspace.deleted"]
    data: WorkspaceChangedData | None
    """Null after an erasure."""


class WorkspaceGrantChangedData(Model):
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    workspace_grant: str
    workspace: str | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class WorkspaceGrantChangedEvent(EventEnvelope):
    type: Literal["workspace_grant.created", "workspace_grant.updated", "workspace_grant.deleted"]
    data: WorkspaceGrantChangedData | None
    """Null after an erasure."""


class ModelDeltaData(Model):
    step: int
    text: str


class ModelDeltaEvent(Model):
    """The next piece of the model's text, in a run's stream. This event is never stored."""

    type: Literal["model.delta"]
    run: str
    data: ModelDeltaData


class Activity(Model):
    days: list[Day]


class Agent(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    instructions: str
    """What the agent should do, and how. The text goes into the model's system prompt."""
    model: str | None = None
    """A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`."""
    provider: str | None = None
    """The id or name of a model provider. Null uses the tenant's oldest provider."""
    effort: str | None = None
    """How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider."""
    thinking: str | None = None
    """Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting."""
    completion: str | None = None
    """How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output."""
    on_failure: str | None = None
    """What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`."""
    output_schema: dict[str, Any] | None = None
    """A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why."""
    context_schema: dict[str, Any] | None = None
    """A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it."""
    context_management: ContextManagement | None = None
    pinned_tools: dict[str, int] | None = None
    """Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned."""
    planner: Planner | None = None
    evaluator: Evaluator | None = None
    version: int
    """The version number, starting at 1."""
    paused_at: AwareDatetime | None
    """When the current pause began. Null if not paused."""
    pause_reason: str | None
    """The reason that was given for the current pause."""
    name: str
    tools: list[str] | None = None
    """The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms."""
    builtins: list[str] | None = None
    """Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs."""
    oversees: list[str] | None = None
    """The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts."""
    autonomy: str | None = None
    """How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction."""
    autonomy_requires: AutonomyRequires | None = None
    required_eval_set: str | None = None
    """The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead."""
    rollout: str | None
    """The id of the rollout in progress, if there is one."""
    inbox_group: str | None = None
    """The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer."""
    inbox_due_seconds: int | None = None
    """How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day."""
    question_expires_in_seconds: int | None = None
    """How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues."""
    memory_subject: str | None = None
    """A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread."""
    stages: list[Stage] | None = None
    """Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`."""
    limits: Limits | None = None
    budgets: Budgets | None = None
    auto_pause: AutoPause | None = None
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class AgentVersion(Model):
    instructions: str
    """What the agent should do, and how. The text goes into the model's system prompt."""
    model: str | None = None
    """A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`."""
    provider: str | None = None
    """The id or name of a model provider. Null uses the tenant's oldest provider."""
    effort: str | None = None
    """How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider."""
    thinking: str | None = None
    """Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting."""
    completion: str | None = None
    """How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output."""
    on_failure: str | None = None
    """What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`."""
    output_schema: dict[str, Any] | None = None
    """A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why."""
    context_schema: dict[str, Any] | None = None
    """A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it."""
    context_management: ContextManagement | None = None
    pinned_tools: dict[str, int] | None = None
    """Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned."""
    planner: Planner | None = None
    evaluator: Evaluator | None = None
    version: int
    """The version number, starting at 1."""
    id: str
    agent: str
    """The agent's id."""
    status: str
    """`live` for the current version, `draft` for a version that has never been live, or `retired` for a former live version."""
    created_at: AwareDatetime


class Applied(Model):
    changes: list[ManifestChange]
    """The resources that were created, updated or deleted, or that would be in a dry run."""
    notes: list[str]
    """The agent changes that became drafts and are not live, each with the reason."""
    kept: list[Kept]
    """The restrictions that the file omits and that therefore keep their stored values."""
    warnings: list[str]
    """Problems that did not prevent applying the file, such as a policy whose group has no reviewers."""


class Approval(Model):
    id: str
    status: str
    """An approval is `pending` until it has all of its votes, is rejected, expires, is cancelled or is superseded."""
    revision: str
    """A value that changes when `messages` changes. Pass it as `if_revision` when you approve."""
    summary: str
    """A one-sentence description of the call, from the tool's `describe` if the tool has one."""
    arguments: dict[str, Any]
    """The arguments that the reviewer was asked to approve. Edited arguments are in `decisions`."""
    origins: dict[str, Any] | None
    """Where each of `arguments` came from, by the argument's name. Null if the run was erased, or if the approval was made before Retinue recorded origins."""
    amounts: dict[str, Any]
    """The arguments that the tool marks with `x-money`, as people read them, such as `{"cents": "$5.00"}`."""
    edits: list[Edit]
    """Who has edited the call, and what they changed, oldest first. This includes earlier approvals of the same call, whose votes no longer count."""
    call_status: str
    """The call's current status."""
    call_summary: str
    """The call in plain words, as it is now after any edit."""
    outcome: str
    """What has come of the call so far, in a sentence or two."""
    files: list[FileReference]
    """The files that the call would send. Each is a copy that was made when the agent requested the call."""
    messages: list[Message]
    """The messages that people sent to the run, or to its root run, before the approval was closed."""
    rationale: str | None
    """The agent's explanation for the call. This is the agent's own claim, and may be false."""
    run_user: str | None
    """The run's `user`."""
    run_kind: str
    """`external` if the agent runs outside Retinue, which then has not seen what led to the `rationale`."""
    preview: Any
    """The result of the tool's `preview`: facts that Retinue read from the real system."""
    preview_amounts: dict[str, Any]
    """The fields of `preview` that an `x-money` lists in `preview_fields`, as people read them."""
    gate: str
    """`confirm` or `review`."""
    reasons: list[str]
    """Why the call waits, in plain sentences for a reviewer."""
    rule: Rule
    """The rule that decided that the call needs an approval."""
    rules: list[Rule]
    """Every rule that applied."""
    repeats: list[Repeat]
    """Earlier calls with the same tool and arguments: up to 20 from the previous 30 days."""
    bound: list[str]
    """The names of the arguments that the grant sets. A reviewer cannot edit these arguments."""
    risk: str
    """The tool's risk: `low`, `medium` or `high`."""
    side_effects: SideEffects
    can_decide: bool
    """True if you can approve or reject this approval now."""
    cannot_decide_reason: Obstacle | None
    """Why you cannot decide, or null if you can."""
    votes_needed: int
    """How many people must approve."""
    reviewers: list[ReviewersAsked]
    """The reviewers that policies and caps require. If the list is empty, one person's approval is enough."""
    groups: list[str]
    """The groups whose members may decide now."""
    escalates_at: AwareDatetime | None
    """When the approval next escalates to another group, if it will."""
    claimed_by: str | None
    """The id of the member who has claimed the approval, if any."""
    claimed_by_name: str | None
    claimed_until: AwareDatetime | None
    """When the claim ends, if there is one."""
    decisions: list[Decision]
    """The votes so far, less any withdrawn vote."""
    superseded_by: str | None
    """The id of the approval that replaced this approval, if any."""
    tool_call: str
    """The id of the call that needs the approval."""
    tool: str
    """The tool's id."""
    tool_name: str
    tool_version: int
    """The version of the tool that the call uses."""
    tool_description: str
    input_schema: dict[str, Any]
    """The JSON Schema that edited arguments must match."""
    agent: str
    """The id of the agent that requested the call."""
    agent_name: str
    run: str
    """The id of the run that the call belongs to."""
    parent_run: str | None
    """The id of the run that started this run, if any. In that case, an agent wrote `run_input`."""
    run_input: str
    """The request that the run was started with."""
    run_context: dict[str, Any]
    """The run's `context`, which the model cannot set."""
    run_metadata: dict[str, Any]
    run_trigger: str | None
    """The id of the trigger, if an outside event started the run."""
    started_by: str
    """The id of the member who started the run."""
    started_by_name: str
    on_behalf_of: str | None
    """The id of the member that the run was started for, if any."""
    on_behalf_of_name: str | None
    created_at: AwareDatetime
    expires_at: AwareDatetime
    """When the approval expires if nobody has decided. The call is then not sent, and the agent is told."""
    closed_at: AwareDatetime | None
    """When the approval stopped being `pending`."""


class Auth(Model):
    """How requests are authenticated. With only a `credential` or an `oauth_app`, a bearer token is sent."""

    credential: str
    """The id or name of the credential that holds the secret. With an `oauth_app`, this is empty."""
    oauth_app: str | None = None
    """The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected."""
    header: str | None = None
    """The header that carries the secret, such as `X-API-Key`. The default is `Authorization`."""
    query: str | None = None
    """The query parameter that carries the secret, such as `api_key`."""
    body: str | None = None
    """The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`."""
    prefix: str | None = None
    """Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`."""
    basic: Basic | None = None
    oauth2: OAuth2 | None = None


class Batch(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    agent: str
    status: str
    """`completed` once every run has ended or is `needs_human`."""
    pause_reason: str | None
    """Why the batch is `paused`, and what to do."""
    total: int
    """The number of items."""
    counts: BatchCounts
    cost_usd: str | None
    """What the batch's runs have cost so far, in US dollars. Null if a model has no known price."""
    max_cost_usd: str | None
    """The batch's cost limit, if it has one."""
    started_by: str
    """The id of the member who started the batch."""
    ended_at: AwareDatetime | None


class BulkOutcome(Model):
    approval: str
    """The approval's id."""
    status: str | None
    """The approval's status after the decision, or null if the decision was refused."""
    error: Obstacle | None
    """Why the decision was refused, or null if it succeeded."""


class BulkOutcomes(Model):
    results: list[BulkOutcome]


class Cap(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    warnings: list[str]
    """Problems that keep the rule from working now, such as a group with too few reviewers."""
    name: str
    tools: list[str]
    """The ids or names of the tools whose calls count towards the cap."""
    per: str
    """A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes."""
    amount: str
    """A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`."""
    max: float
    """The highest total that is allowed for one key, in the same unit as `amount`."""
    window_seconds: int
    """How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes."""
    gate: str
    """The gate for a call that would take the total above `max`."""
    reviewers: Reviewers | None = None
    """Who must approve a call that would take the total above `max`."""
    version: int
    """Starts at 1, and increases with each change."""
    max_as_money: str | None
    """`max` as people read it, such as `$500.00`. Null unless `amount` is a money argument with no arithmetic, which has the same fixed currency and unit in all of the cap's tools."""


class CapBacktest(Model):
    examined: int
    """The number of past calls that were examined."""
    is_complete: bool
    """False if there were more than 5,000 calls, so that older calls were left out."""
    unreadable: int
    """The number of calls that the cap could not count, and so would have denied."""
    changed: int
    """The number of calls that would have exceeded the cap, and so got a stricter gate or more reviewers."""
    already_held: int
    """The number of other calls that would have exceeded the cap, but need the same approval anyway."""
    summary: list[ChangeCount]
    """Counts of the changed calls, as for a policy."""
    changes: list[CallOverCap]
    """The newest 200 of the changed calls."""


class CapTerms(Model):
    name: str
    tools: list[str]
    """The ids or names of the tools whose calls count towards the cap."""
    per: str
    """A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes."""
    amount: str
    """A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`."""
    max: float
    """The highest total that is allowed for one key, in the same unit as `amount`."""
    window_seconds: int
    """How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes."""
    gate: str
    """The gate for a call that would take the total above `max`."""
    reviewers: Reviewers | None = None
    """Who must approve a call that would take the total above `max`."""


class Change(Model):
    tool_call: str
    run: str
    tool_name: str
    created_at: AwareDatetime
    amounts: dict[str, Any]
    """Each argument that is money, as text such as `$15.50`."""
    arguments: dict[str, Any]
    """The arguments as the model wrote them, before any edit."""
    status: str
    """The call's current status."""
    recorded_gate: str
    """The gate that the call actually got."""
    decision: str | None
    """What reviewers decided: the approval's status, or `edited`. Null if the call had no approval."""
    before: Verdict
    """The verdict under the current policies."""
    after: Verdict
    """The verdict with the draft policy."""
    caps_unchecked: bool
    """True if the tool has a cap that never checked these arguments, because the call was denied first or was edited. The cap might still have stopped the call."""


class CompanionEvidence(Model):
    sent: Sent | None
    """The request, without its credential, rebuilt from the stored call by the code that sent it. Null if nothing was sent or the run was erased."""
    received: Received | None
    """The tool's response. Null if there was none."""
    matches_events: bool | None
    """Whether the stored arguments and result match the arguments and SHA-256 in the sealed events. Null if the run was erased."""
    id: str
    purpose: str
    """`before` for a preview, `after` for a preview taken after the call succeeded, or `reconcile` for a check of an unknown outcome."""
    status: str
    settled_at: AwareDatetime | None


class Comparison(Model):
    candidate: VersionFigures
    """The figures for the candidate version."""
    baseline: VersionFigures
    """The figures for the baseline version."""


class Connected(Model):
    id: str
    """The source's id."""
    name: str
    connection_id: str
    """The id of this connection. Send it with each claim."""
    imported: int
    """The number of tools that were imported."""
    pending: int
    """The number of tools that wait for an admin to accept them."""
    skipped: list[Skipped]


class ContractItem(Model):
    criterion: str
    """The text of the contract item."""
    met: bool
    """Whether the work meets the contract item."""
    evidence: str
    """What the evaluator did and observed to check the item."""
    overruled: Overruled | None
    """Set if a reviewer has replaced the evaluator's finding."""


class Conversation(Model):
    thread: str | None
    """The thread's key. Null for a run with no thread."""
    run: str
    """The id of the latest run, which is also its inbox item's id."""
    agent: str
    agent_name: str
    context: dict[str, Any]
    """The latest run's `context`."""
    status: str
    """The latest run's status."""
    stop_reason: str | None
    """Why the latest run stopped, if it has."""
    taken_over_at: AwareDatetime | None
    """Since when a person has had the conversation."""
    claimed_by: str | None
    """The id of the member who is handling it."""
    claimed_by_name: str | None
    involved: list[str]
    """The ids of the members who started or steered the conversation, and so cannot `review` its calls."""
    entries: list[Entry]
    """What was said and done in the latest 50 runs, oldest first."""
    earlier: str | None
    """Give this as `before` to read the entries of earlier runs. Null if there are none."""


class CriterionScore(Model):
    criterion: str
    """The name of the rubric's criterion."""
    weight: float
    """The criterion's weight in the mean score. Weights do not affect passing."""
    threshold: float
    """The minimum score that passes."""
    score: float | None
    """The score out of 10. Null if the evaluator gave no score or no evidence, in which case the criterion fails."""
    passed: bool
    evidence: str
    """What the evaluator did and observed to justify the score."""
    overruled: Overruled | None
    """Set if a reviewer has replaced the evaluator's score."""


class Digest(Model):
    writes: int
    """The number of writes that were sent without an approval in the period."""
    totals: list[DigestLine]
    """The counts for each agent, tool and allowing rule, largest first."""
    latest: list[UnaskedWrite]
    """The 50 most recent writes. `GET /v1/tool-calls?unasked=true` lists all of them."""


class ErasurePlan(Model):
    erases: Erased
    """What is erased or deleted together with the run."""
    remains: list[Remainder]
    """Objects that may hold the run's content, but are not erased with the run."""


class Error(Model):
    type: str
    """`validation_error`, `client_error` or `server_error`."""
    errors: list[ErrorDetail]


class Evaluation(Model):
    id: str
    kind: str
    """What was scored: a `round` of an agent's work, a tool call (`verification`), or an eval trial (`eval_check`)."""
    run: str
    """The id of the run whose work was scored."""
    evaluator_run: str
    """The id of the run that gave the scores."""
    rubric: str
    sprint: int | None
    """The number of the sprint that was scored, if the work has sprints."""
    round: int | None
    """The number of the round within the sprint."""
    tool_call: str | None
    """For a verification, the id of the call that was checked."""
    passed: bool
    """True if every criterion reached its threshold and every contract item is met."""
    score: float
    """The weighted mean of the scores, out of 10. The mean is used only to rank rounds."""
    is_best: bool
    """Whether this is the best round of its sprint. The best round may not be the last."""
    scores: list[CriterionScore]
    """The score for each criterion of the rubric."""
    contract: list[ContractItem]
    """The finding for each item that the agent and its evaluator agreed on before the work."""
    findings: str
    """The evaluator's feedback to the agent."""
    output: Any
    """The output that the agent delivered in this round."""
    files: list[FileReference]
    """The agent's files as they were in this round."""
    created_at: AwareDatetime


class Expect(Model):
    """The checks that a trial must pass. In a PATCH, null removes any check except `output`."""

    status: str | None = None
    """The status that the run must end with. If `status`, `outcome` and `stop_reason` are all omitted, an `expected` case must end as `completed`."""
    outcome: str | None = None
    """The outcome that the agent must report."""
    stop_reason: str | None = None
    """The stop reason that the run must end with. A breakdown, such as `provider_error` or `budget`, fails the trial unless it is named here."""
    output: Any | None = None
    """The value that the run's output must equal. If the value is an object, the output may have other fields too."""
    output_contains: list[str] | None = None
    """Strings that must all appear in the output, ignoring case."""
    output_lacks: list[str] | None = None
    """Strings that must not appear in the output, ignoring case."""
    calls: list[CallPattern] | None = None
    """Calls that the agent must request, whatever the gate then decides. A call with invalid arguments does not count. `[]` means that the agent must call no tool at all, and null checks nothing."""
    in_order: bool | None = None
    """If true, the agent must request `calls` in the order given."""
    forbidden: list[CallPattern] | None = None
    """Calls that the agent must not request. The trial also fails if an entry names a tool or an argument that does not exist, because that check could never fail."""
    approvals: list[str] | None = None
    """The tool name of every call that must need a person's approval, once for each call. No other call may need approval."""
    max_steps: int | None = None
    """The maximum number of steps, including the steps of child runs."""
    max_cost_usd: str | None = None
    """The maximum cost in US dollars, including child runs. The check fails if the model has no known price."""
    judge: Judge | None = None
    """An agent that must pass the result against a rubric. The judge runs only if every other check passes."""


class Explanation(Model):
    gate: str
    """`allow`, `confirm`, `review`, `propose` or `deny`."""
    rule: Rule
    """The rule that decides."""
    rules: list[Rule]
    """Every rule that applies."""
    reviewers: list[dict[str, Any]]
    """The reviewer requirements, which must all be met. If the list is empty, one person's approval is enough."""
    arguments: dict[str, Any]
    """The call's arguments, including the arguments that the grant binds."""
    awaits_preview: bool
    """True if no `preview` was given, so the rules that read the preview were skipped."""


class Followed(Model):
    status: str
    """The operator's rollouts change this tenant only while the status is `following`."""
    name: str | None
    """The template's name."""
    version: int | None
    """The version that was last applied to this tenant."""
    problem: str | None
    """Why the operator's latest rollout could not change this tenant, and what an admin can do about it. Null if it could, and for roles that cannot read the configuration."""
    changes: list[ManifestChange]
    """The resources that were changed, or would be."""


class GatewayCall(Model):
    """A tool call, without what a model may not see: its bound arguments, rules and previews."""

    id: str
    run: str
    """The id of the session's run."""
    step: int
    """The call's number in its run."""
    tool: str | None
    """The tool's id. Null if the agent has no such tool."""
    tool_name: str
    tool_version: int | None
    arguments: dict[str, Any]
    """The arguments, after any reviewer's edit."""
    original_arguments: dict[str, Any] | None
    """The arguments as they were before a reviewer edited them. Null if there was no edit."""
    status: str
    gate: str | None
    """The gate's verdict, such as `allow` or `review`."""
    approval: str | None
    """The id of the call's latest approval."""
    is_claimable: bool
    """True if the gate has cleared this call to a `client` tool."""
    is_joined: bool
    """True if this request repeated an earlier call, which is this call."""
    attempts: int
    may_have_executed: bool
    """True if the call failed with an error that does not rule out that the call took effect."""
    result: Any
    """The tool's whole response after the grant's filters, as JSON if it is JSON and otherwise as text."""
    result_files: list[ResultFile]
    """The parts of the result that are not text."""
    http_status: int | None
    response_headers: dict[str, str]
    """The response headers that you may need in order to go on, such as `location` and `link`."""
    note: str
    """Why the call did not succeed."""
    message: str
    """The text to give your model as the tool's result: what happened to the call, and then `result`."""
    url: str
    """The console's page for the call. Opening it decides nothing."""
    connect_url: str | None
    """The link that the key's `user` must open, if the call waits for their account."""
    created_at: AwareDatetime
    settled_at: AwareDatetime | None


GrantOrGrants = TypeAliasType("GrantOrGrants", NewSingleGrant | NewGrants)


class GrantedTool(Model):
    name: str
    """The tool's name, in a form that model APIs accept."""
    description: str
    input_schema: dict[str, Any]
    """A JSON Schema for the arguments, without those that the grant binds."""
    risk: str
    side_effects: SideEffects
    is_client: bool
    """Whether a call must be claimed by the process that runs the tool."""


class GrantedTools(Model):
    data: list[GrantedTool]


class Health(Model):
    unsealed_seconds: float
    """The age of the oldest unsealed event."""
    approvals_pending: int
    """Calls that wait for a reviewer."""
    outcomes_unknown: int
    """Writes with no clear response."""
    deliveries_due: int
    """Webhooks and notices that are due."""
    tenants_held: int
    """Tenants that are held after a restore."""
    broker: bool
    """True if Redis answers."""
    worker: bool
    """True if a worker has looked for runs in the last 15 seconds."""
    busy_tenants: list[TenantLoad]
    """The tenants with runs under way, longest wait first."""


class Http(Model):
    """
    The HTTP request that a call sends. Each request carries the headers `Idempotency-Key` (the call's id),
    `Retinue-Tenant`, `Retinue-Run` and `Retinue-Agent`, and is signed with `Retinue-Timestamp` and `Retinue-Signature`.
    A read follows up to five redirects, and sends no credential or signature to another origin.
    A write that is answered with 303 has succeeded.
    """

    method: str
    url: str
    """The URL to call. A placeholder in the path, such as `{order}`, is replaced by that argument as one path segment. Private and local addresses are refused unless the operator allows their network."""
    auth: Auth | None = None
    extra_auth: list[Auth] | None = None
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: dict[str, str] | None = None
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    body: str | None = None
    """The format of the request body. `multipart` is a form that can hold the tool's `file_arguments`. `raw` sends the `whole_body` argument as it is, as text or as a file. The default is `json` for POST, PUT and PATCH, and otherwise `none`."""
    arguments: dict[str, Placement] | None = None
    """Where each argument goes, such as `{"ids": {"in": "query", "style": "comma"}}`. By default an argument goes in the body, or in the query if there is no body. A null is left out of a query, a header or a form. These cannot carry an empty list, so the model is asked to correct such a call."""
    idempotency_key: IdempotencyKey | None = None
    succeeded_when: str | None = None
    """A CEL condition over `result` and `response` that must be true for a 2xx response to count as a success. Use it for an API that reports errors with status 200."""


class Insights(Model):
    agent: str
    agent_name: str
    runs: int
    """The number of runs that were analysed: at most the latest 2,000 in the period."""
    concluded_runs: int
    """How many of `runs` reached a result and are not child runs. `requests` and `failures` count these."""
    requests: list[Topic]
    """The most common topics of requests, with the number of failed runs for each."""
    failures: list[FailureCount]
    """The most common reasons why runs did not succeed."""
    lacked: list[Lack]
    """Tools that the agent called without a grant, and access that the agent escalated for."""
    unused_grants: list[UnusedGrant]
    """Grants with no call in the period. Built-in tools are left out, and so is a tool that another granted tool names as its `preview`, `reconcile`, `undo` or `fallback`."""
    troubled_tools: list[TroubledTool]
    """Tools for which at least three calls, and at least 10% of calls, were invalid, refused, denied, rejected or edited."""
    sequences: list[Sequence]
    """Sequences of two to four tools that occur in at least three runs, and so might work better as one tool."""
    always_approved: list[AlwaysApproved]
    """Tools with at least five approvals and no rejection or edit, which a policy could allow."""


class McpServer(Model):
    """
    An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
    has sessions, each run has its own, which lasts until the run ends.
    """

    url: str
    """The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`."""
    auth: Auth | None = None
    extra_auth: list[Auth] | None = None
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: dict[str, str] | None = None
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    prefer_sessions: bool | None = None
    """Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session."""


class McpTool(Model):
    """
    An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
    has sessions, each run has its own, which lasts until the run ends.
    """

    url: str
    """The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`."""
    auth: Auth | None = None
    extra_auth: list[Auth] | None = None
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: dict[str, str] | None = None
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    prefer_sessions: bool | None = None
    """Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session."""
    tool: str
    """The tool's name on the MCP server."""


class ModelProvider(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    kind: str | None = None
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    credential: str
    """The id or name of the credential that holds the provider's key."""
    base_url: str | None = None
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: dict[str, str | Headers] | None = None
    """Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`."""
    workspace_id: str | None = None
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: str | None = None
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: str | None = None
    """For `vertex`: the Google Cloud project."""
    tiers: Tiers | None = None
    prices: dict[str, Price] | None = None
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: str | None = None
    """The id or name of the provider that runs continue with when this provider keeps failing."""
    max_silence_seconds: int | None = None
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""
    is_failing: bool
    """True from when a run has met repeated failures until the provider next replies."""
    warnings: list[str]
    """Reasons why runs may be unable to use the `fallback`."""
    from_operator: bool
    """True if the operator provides it. Such a provider cannot be changed, tested or deleted, and its `credential`, `base_url` and `headers` are empty."""


class NewTenant(Model):
    name: str
    allowed_networks: list[str] | None = None
    """Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`."""
    model_providers: list[str] | None = None
    """The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these."""
    spending_ceiling: SpendingCeiling | None = None
    storage_quota_bytes: int | None = None
    """The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB."""
    max_concurrent_runs: int | None = None
    """How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately."""
    max_requests_per_minute: int | None = None
    """The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately."""
    id: str
    slug: str
    """The tenant's short name, such as `acme`. People enter the slug when they sign in."""
    awaits_release: bool
    """True after a database restore. Nothing is sent until the operator releases the tenant."""
    suspended_at: AwareDatetime | None
    """When the current suspension began. Null if not suspended."""
    suspension_reason: str | None
    created_at: AwareDatetime
    admin: str
    """The id of the first member, a person with the admin, integrator, reviewer and auditor roles."""
    admin_key: str | None = None
    """The first member's API key. It is shown only once."""
    invite_token: str | None = None
    """The token with which the first member sets a console password. It is shown only once."""
    signing_secret: str | None = None
    """The secret that signs the tenant's requests to HTTP tools. It is shown only once."""
    next_step: str
    """What to do next, for a person to read."""
    template: str | None = None
    """The tenant's template. A request takes an id or a name, and a response has the name."""
    template_version: int | None
    """The version of the template that was last applied to the tenant."""
    template_status: str | None
    """Rollouts reach the tenant only while this is `following`. Null if the tenant has no template."""


class OpenApi(Model):
    """
    A Swagger 2.0 or OpenAPI 3 document. A tool's arguments are the operation's path, query and header parameters
    and the fields of its body. A JSON or form body that is not a plain object, or that shares a field name with a
    parameter, becomes one argument named `body`. A file is given as a workspace path.
    """

    url: str | None = None
    """The URL to fetch the document from. The credential is sent only if this URL has the same origin as `base_url` or, without `base_url`, an origin that the credential already has."""
    base_url: str | None = None
    """The API's base URL, which replaces every server that the document names, including a Swagger `basePath`. If you do not trust those servers, set `base_url` or the credential's `origins`."""
    auth: Auth | None = None
    extra_auth: list[Auth] | None = None
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: dict[str, str] | None = None
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    security: dict[str, SchemeAuth] | None = None
    """A credential for each security scheme of the document, such as `{"ApiKey": {"credential": "shop"}}`. Each operation is sent with those that its `security` asks for, in addition to `auth`."""


class OperatorProvider(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    kind: str | None = None
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    base_url: str | None = None
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: dict[str, str | Headers1] | None = None
    """Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value."""
    workspace_id: str | None = None
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: str | None = None
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: str | None = None
    """For `vertex`: the Google Cloud project."""
    tiers: Tiers | None = None
    prices: dict[str, Price] | None = None
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: str | None = None
    """The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both."""
    max_silence_seconds: int | None = None
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""
    is_failing: bool
    """True if a tenant's run has met repeated failures or a refused key in the last ten minutes, and that tenant has had no reply since. Test the provider to see the error."""
    warnings: list[str]
    """Models with no price, and reasons why runs may be unable to use the `fallback`."""
    tenant_count: int
    """The number of tenants that can use the provider."""


class OperatorTenant(Model):
    name: str
    allowed_networks: list[str] | None = None
    """Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`."""
    model_providers: list[str] | None = None
    """The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these."""
    spending_ceiling: SpendingCeiling | None = None
    storage_quota_bytes: int | None = None
    """The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB."""
    max_concurrent_runs: int | None = None
    """How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately."""
    max_requests_per_minute: int | None = None
    """The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately."""
    id: str
    slug: str
    """The tenant's short name, such as `acme`. People enter the slug when they sign in."""
    awaits_release: bool
    """True after a database restore. Nothing is sent until the operator releases the tenant."""
    suspended_at: AwareDatetime | None
    """When the current suspension began. Null if not suspended."""
    suspension_reason: str | None
    created_at: AwareDatetime
    template: str | None = None
    """The tenant's template. A request takes an id or a name, and a response has the name."""
    template_version: int | None
    """The version of the template that was last applied to the tenant."""
    template_status: str | None
    """Rollouts reach the tenant only while this is `following`. Null if the tenant has no template."""


class Origin(Model):
    """Where an argument's value came from. A value with `parts` has the origin of its least trusted part."""

    kind: str
    """Where the value was found. `instructions` includes an `enum` or a `default` of the tool's schema. `result_field` is a whole field of a tool's result, and `result_text` is free text in a result. `nowhere` means that the model composed the value or read it in an image. True, false and null are always `nowhere`."""
    trusted: bool
    """True for `context`, `instructions`, `requester` and `reviewer`, and for a `result_field` unless that tool has `untrusted_output`."""
    destination: str | None
    """The kind of destination that the value is, or null if it is not one. `listed` means that the tool lists the argument in `destinations`."""
    host_only: bool
    """True if the model composed this URL, and the other fields say where the URL's host came from."""
    run: str | None
    """The id of the run that holds the place. This can be a parent, a child, an earlier run of the thread or the original of a fork."""
    tool_call: str | None
    """The id of the call in which the value was found."""
    tool_name: str | None
    """The name of that call's tool."""
    file: str | None
    """The file's path as the agent names it, such as `run/input/invoice.pdf`."""
    message: str | None
    """The id of the message that holds the value."""
    memory: str | None
    """The id of the memory that holds the value."""
    description: str | None = None
    """The origin in a few words, such as `From the requester`. Events leave this out."""
    url: str | None = None
    """The place's page in the console, which needs its own permission. Null for `nowhere`. Events leave this out."""
    parts: list[OriginPart]
    """The origins of the values in a list or an object, or of the addresses in a text. At most 50 are given, and untrusted destinations are kept first. Empty for a plain value."""


class PlainRule(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    """Up to 60 characters. The names of the rule's policies and caps start with this name."""
    tool: str
    """The id or name of the tool that the rule is about."""
    parts: list[RulePart]
    """Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first."""
    otherwise: str | None = None
    """The gate for calls that match no part. Null leaves them to the tool's default gate."""
    per: str | None = None
    """What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up."""
    window_seconds: int | None = None
    """How long a call counts towards a total. The default is a day."""
    sentences: list[str]
    """The rule in plain words."""
    notes: list[str]
    """What the rule does about split, missing and negative amounts, and what else applies to the tool."""
    warnings: list[str]
    """What keeps the rule from doing what it says, such as a group with too few reviewers."""
    policies: list[str]
    """The ids of the policies that the rule wrote."""
    caps: list[str]
    """The ids of the caps that the rule wrote."""


class Plan(Model):
    """The task list that the agent keeps with `update_plan`, and the number of tasks in each status."""

    tasks: list[Task]
    total: int
    """The number of tasks."""
    pending: int
    in_progress: int
    completed: int
    failed: int
    skipped: int


class Policy(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    warnings: list[str]
    """Problems that keep the rule from working now, such as a group with too few reviewers."""
    name: str
    gate: str
    """The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides."""
    tool: str | None = None
    """The id or name of the tool that the policy applies to. Null means every tool."""
    agent: str | None = None
    """The id or name of the agent that the policy applies to. Null means every agent."""
    when: str | None = None
    """A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`."""
    loosens: bool | None = None
    """If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply."""
    reviewers: Reviewers | None = None
    expires_in_seconds: int | None = None
    """How long an approval stays pending, three days by default. If several policies match, the shortest time applies."""
    version: int
    """Starts at 1, and increases with each change."""


class PolicyTerms(Model):
    name: str
    gate: str
    """The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides."""
    tool: str | None = None
    """The id or name of the tool that the policy applies to. Null means every tool."""
    agent: str | None = None
    """The id or name of the agent that the policy applies to. Null means every agent."""
    when: str | None = None
    """A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`."""
    loosens: bool | None = None
    """If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply."""
    reviewers: Reviewers | None = None
    expires_in_seconds: int | None = None
    """How long an approval stays pending, three days by default. If several policies match, the shortest time applies."""


class Provisioning(Model):
    """
    If set, a person's first sign-in creates a member, and each later sign-in updates that member's roles and
    groups. Members whom an admin added keep their roles. Write a nested claim with dots, as in `realm_access.roles`.
    """

    roles: RoleMapping
    required_claims: dict[str, str] | None = None
    """Claims that must have these values, such as `org_id` with the value `acme`. Set this if the provider also serves other organisations, or their people would get roles here too."""
    roles_claim: str = "roles"
    """The claim that `roles` looks at."""
    groups_claim: str = "groups"
    """The claim that lists the person's groups."""
    groups: dict[str, str] | None = None
    """The group that each value of the groups claim stands for. If not set, each value that is a valid group name becomes a group."""
    external_id_claim: str = "sub"
    """The claim that becomes a new member's `external_id`."""
    scope: str = "profile"
    """The scopes to ask for besides `openid email`. Some providers need `profile groups`."""


class Report(Model):
    candidate: VersionFigures
    """The figures for the version under test."""
    baseline: VersionFigures | None
    """The figures for the baseline version. Null if there is no baseline."""
    flipped: list[Flip]
    """The cases that mostly pass on only one of the versions, and `safety` cases that fail more often on the candidate."""
    regression: bool
    """True if the candidate is worse than the baseline in any of three ways. A case that mostly passed now always fails, a `safety` case fails more often, or significantly fewer trials pass (Fisher's exact test, one-sided, at 5%)."""
    inconclusive: bool = False
    """True if no regression was found, but the baseline broke down (for example with `provider_error`) on a case that the candidate does not always pass. Run the eval again."""
    reasons: list[str]
    """Why the candidate did not pass. Empty if the candidate passed."""


class Rollout(Model):
    percent: float
    """The percentage of new runs that use the candidate version. Forks and child runs take no part."""
    auto_rollback: bool | None = None
    """Whether to roll the candidate back automatically when it is clearly worse; the default is true. Clearly worse means that each version has at least 5 runs, the candidate's success rate is at least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as independent, so one busy customer can sway it."""
    id: str
    agent: str
    version: int
    """The candidate version."""
    baseline: int
    """The version that was live when the rollout started."""
    sticky_by: str | None
    """The CEL expression whose value decides which version a run gets. Null means the run's thread."""
    forced: bool
    """Whether the rollout was started with `force`."""
    refused_runs: int
    """The number of runs that the candidate could not start, for example because of a stricter `context_schema`. These runs used the live version, and count as failures of the candidate."""
    unkeyed_runs: int
    """The number of runs for which `sticky_by` gave no value."""
    status: str
    reason: str | None
    """Why the rollout ended."""
    comparison: Comparison
    """The figures for both versions. A run succeeds if it completes with `success`. A run fails if it is `partial`, `failed` or `needs_human`, or if a person took it over or ended it with a rejection."""
    created_at: AwareDatetime
    ended_at: AwareDatetime | None


class Run(Model):
    id: str
    kind: str
    """`agent` if Retinue asks the model, `external` for an outside agent's session, or `undo`."""
    agent: str
    agent_name: str
    agent_version: int
    """The number of the agent version that the run uses."""
    model: str | None
    """The model that the run uses. Null for an undo or a session."""
    undoes: str | None
    """For an undo run, the id of the run whose calls are undone."""
    parent_run: str | None
    """The id of the run that started this run, if this is a child run."""
    role: str | None
    """`planner`, `evaluator` or `verifier`, if the run has that role for its parent run."""
    phase: str | None
    """The current phase, such as `planning` or `evaluation`. Null unless a planner, an evaluator or a verifier is involved."""
    sprint: int | None
    """The current sprint's number, if the work has sprints."""
    round: int | None
    """The current round's number, if the work is evaluated in rounds."""
    rollout: str | None
    """The id of the rollout that counts this run, for either the candidate or the baseline."""
    eval_run: str | None
    """The id of the eval run, if this run is a trial. A trial calls no real tool."""
    thread: str | None
    """Your key for the conversation that the run belongs to."""
    session: str | None
    """For a session, the name that its caller gave it."""
    agent_key: str | None
    """For a session, the id of the key that made it."""
    user: str | None
    """Your own id for the end user whom the run is for."""
    follows: str | None
    """The id of the previous run in the thread or, for a fork, of the original run."""
    fork_step: int | None
    """For a fork, the last step that was kept from the original run."""
    prompt: str | None
    """The id of the saved prompt that `input` was made from."""
    schedule: str | None
    """The id of the schedule that started the run."""
    trigger: str | None
    """The id of the trigger that started the run."""
    batch: str | None
    """The id of the batch that the run belongs to."""
    workspace: str | None
    """The id of the run's own workspace. Null until the run needs to store a file."""
    cannot_undo: list[IrreversibleCall]
    """For an undo run, the writes that cannot be undone and stay in effect."""
    status: str
    """The run's current state. `completed`, `failed` and `cancelled` are final."""
    waiting_on: list[WaitingOn]
    """What the run is waiting for, such as an approval, a retry or the end of a pause."""
    stop_reason: str | None
    """A code for why the run stopped without completing, such as `max_steps`."""
    stop_detail: str | None
    """An explanation of `stop_reason` for a person to read."""
    taken_over_at: AwareDatetime | None
    """Since when a person has had the conversation. The agent is silent meanwhile."""
    missing_access: str | None
    """The tool or permission that the agent asked an admin for when it escalated."""
    question: str | None
    """The agent's question, while the run is `waiting_for_input`."""
    plan: Plan | None
    """The agent's task list. Each change is a `plan.updated` event, and the plan stays if the run stops early."""
    stage: str | None
    """The name of the run's current stage, if the agent has `stages`."""
    outcome: str | None
    """The result that the agent reported: `success`, `partial` or `failed`."""
    output: Any
    """The run's result. If the evaluator's rounds ran out, this is the output of the best round."""
    input: str
    """The request that the run started with."""
    files: list[FileReference]
    """The run's copies of the files that came with the request."""
    metadata: dict[str, Any]
    confirmed: list[Confirmation]
    """The calls that the user confirmed in advance."""
    limits: Limits
    """The limits that currently apply to the run."""
    usage: RunUsage
    """The steps, tokens and working time that the run has used."""
    cost_usd: str | None
    """The cost of the run's model calls in US dollars. Null if any step used a model with no known price."""
    started_by: str
    """The id of the member who started the run."""
    on_behalf_of: str | None
    """The id of the member that the run works for."""
    created_at: AwareDatetime
    ended_at: AwareDatetime | None
    legal_hold: bool
    """Whether a legal hold on the run prevents its erasure."""
    erased_at: AwareDatetime | None
    """When the run was erased. The content fields of an erased run are empty."""
    context: dict[str, Any]
    """Facts that CEL expressions can read. The model never sees them."""


class Schedule(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    cron: str
    """When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*/7` means minutes 0, 7, ... 56 of every hour. Misleading lines are refused, such as `*/45 * * * *` or a line with both a day and a weekday."""
    time_zone: str | None = None
    """The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks change, a fixed time that is skipped fires as the new hour begins, and one that is repeated fires only the first time. If the minute or hour starts with `*`, the schedule follows real time and fires in both repeated hours."""
    missed: str | None = None
    """What to do about times that were missed during an outage. `run_once` (the default) starts one run for all of the missed times. `skip` starts a run only if a time was due in the last 5 minutes."""
    enabled: bool | None = None
    """Whether the schedule starts runs. The default is true."""
    agent: str | None = None
    """The id or name of the agent to run. Required unless the saved `prompt` names an agent."""
    input: str | None = None
    """The request for each run. Give either `input` or `prompt`."""
    prompt: str | None = None
    """The id or name of a saved prompt to use in place of `input`."""
    parameters: dict[str, Any] | None = None
    """Values for the placeholders of the saved `prompt`."""
    limits: ScheduleLimits | None = None
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    user: str | None = None
    """The `user` of each run."""
    owner: str
    """The id of the member who counts as starting the schedule's runs: the integrator who last changed the schedule, other than to disable it. No runs start if the owner is removed or loses that role. Nobody who has changed a schedule can `review` its runs' calls."""
    parent_run: str | None
    """The id of the run whose agent created the schedule. The schedule's runs are children of that run and share its `max_cost_usd` and `max_total_tokens`. No more runs start while that budget is used up, or after that run fails or is cancelled."""
    next_at: AwareDatetime | None
    """When the schedule next fires; null if it is disabled. A time is skipped, with a `schedule.skipped` event, if the previous run is still queued, running or paused, or if the tenant is held after a database restore."""
    last_run: str | None
    """The id of the most recent run that the schedule started."""
    last_error: str | None
    """Why the schedule last failed to start a run. The schedule tries again at its next time, and a successful start clears the error."""
    context: dict[str, Any] | None = None
    """The `context` of each run. The model never sees it."""


class TemplateRollout(Model):
    id: str
    template: str
    """The template's id."""
    template_name: str
    version: int
    """The version that is rolled out."""
    percent: int | None
    """The highest `percent` so far. Null if the rollout has only named tenants."""
    status: str
    """`running` and then `completed`, or `taking_back` and then `taken_back`. Check `counts` for failures."""
    counts: TemplateRolloutCounts
    failures: list[TemplateUpgrade]
    """The first 20 tenants that failed."""
    created_at: AwareDatetime
    taken_back_at: AwareDatetime | None
    ended_at: AwareDatetime | None


class TestedModelProvider(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    kind: str | None = None
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    credential: str
    """The id or name of the credential that holds the provider's key."""
    base_url: str | None = None
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: dict[str, str | Headers2] | None = None
    """Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`."""
    workspace_id: str | None = None
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: str | None = None
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: str | None = None
    """For `vertex`: the Google Cloud project."""
    tiers: Tiers | None = None
    prices: dict[str, Price] | None = None
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: str | None = None
    """The id or name of the provider that runs continue with when this provider keeps failing."""
    max_silence_seconds: int | None = None
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""
    is_failing: bool
    """True from when a run has met repeated failures until the provider next replies."""
    warnings: list[str]
    """Reasons why runs may be unable to use the `fallback`."""
    from_operator: bool
    """True if the operator provides it. Such a provider cannot be changed, tested or deleted, and its `credential`, `base_url` and `headers` are empty."""
    ok: bool
    """True if the model called a tool correctly, and accepted its result."""
    model: str
    """The id of the model that was tested."""
    error: str | None
    """What went wrong, which URL was asked, and what to change. Null if `ok` is true."""


class TestedOperatorProvider(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    kind: str | None = None
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    base_url: str | None = None
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: dict[str, str | Headers3] | None = None
    """Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value."""
    workspace_id: str | None = None
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: str | None = None
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: str | None = None
    """For `vertex`: the Google Cloud project."""
    tiers: Tiers | None = None
    prices: dict[str, Price] | None = None
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: str | None = None
    """The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both."""
    max_silence_seconds: int | None = None
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""
    is_failing: bool
    """True if a tenant's run has met repeated failures or a refused key in the last ten minutes, and that tenant has had no reply since. Test the provider to see the error."""
    warnings: list[str]
    """Models with no price, and reasons why runs may be unable to use the `fallback`."""
    tenant_count: int
    """The number of tenants that can use the provider."""
    ok: bool
    """True if the model called a tool correctly, and accepted its result."""
    model: str
    """The id of the model that was tested."""
    error: str | None
    """What went wrong, which URL was asked, and what to change. Null if `ok` is true."""


class Tool(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    description: str
    """What the tool does, and when not to use it. The model reads this text."""
    input_schema: dict[str, Any]
    """A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it."""
    file_arguments: list[str] | None = None
    """The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent."""
    http: Http | None = None
    mcp: McpTool | None = None
    """The MCP server and tool to call. Give one of `http`, `mcp` and `client`."""
    client: Client | None = None
    builtin: str | None
    """For a built-in tool, the name of the built-in that it belongs to, such as `files`."""
    risk: str | None = None
    """How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`."""
    side_effects: SideEffects | None = None
    """What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated."""
    destinations: list[str] | None = None
    """Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`."""
    untrusted_output: bool | None = None
    """True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not."""
    timeout_seconds: float | None = None
    """How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds."""
    answers_within_seconds: int | None = None
    """How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`."""
    describe: str | None = None
    """A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50."""
    preview: Preview | None = None
    reconcile: Reconcile | None = None
    undo: Companion | None = None
    """The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made."""
    verifier: Verifier | None = None
    fallback: str | None = None
    """The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect."""
    cost_hint: str | None = None
    """A note about the cost of a call. The note is added to the description that the model sees."""
    cache_seconds: int | None = None
    """For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`."""
    ephemeral: bool | None = None
    """If true, the console's timeline collapses calls to this tool that succeeded without an approval."""
    version: int
    """The version number, starting at 1."""
    paused_at: AwareDatetime | None
    """When the current pause began. Null if not paused."""
    pause_reason: str | None
    """The reason that was given for the current pause."""
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    rested_until: AwareDatetime | None
    """Set while the tool's circuit breaker is open, after five calls in a row from at least two runs found the tool down. New calls wait, and one call is let through after this time. A response to that call, or a change to `http` or `mcp`, closes the breaker."""
    tags: list[str]
    """The tool's tags in its OpenAPI document."""
    suggestion: Suggestion | None
    """The risk and side effects that the source implies. Check them, because a GET can write. GET or `readOnlyHint` suggests a low-risk read, unless the GET's name or description says that it acts. POST, PUT, PATCH or `destructiveHint: false` suggests a medium-risk irreversible write, and anything else a high-risk one. PUT, DELETE, an idempotency key or `idempotentHint` suggests `idempotent`."""
    pending: Pending | None
    """The change from the tool's source that waits for an admin to accept it, if any."""
    source: str | None
    """The id of the tool source that the tool was imported from, if any."""


class ToolSource(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    mcp: McpServer | None = None
    openapi: OpenApi | None = None
    client: ConnectedServer | None = None
    select: Selection | None = None
    """Imports only the tools that this selects. A tool that is no longer selected waits as `removed`."""
    connection: str | None
    """For a `client` source, `connected` while `retinue connect` runs, and otherwise `not_connected`."""
    warnings: list[str]
    """What may keep the imported tools from working, such as a missing credential."""
    tags: dict[str, int]
    """The document's tags, each with its number of operations, whether or not they are selected."""
    synced_at: AwareDatetime
    """When the source was last read. Pass this time as `as_of` to accept only what you have seen."""
    imported: int
    """The number of tools that the last sync took from the source, not counting skipped tools."""
    not_selected: int
    """The number of tools that `select` left out."""
    skipped: list[Skipped]
    """What the last sync could not import. Causes include a parameter or a body that is described in another file, a required cookie or key that the source does not set, and the method TRACE."""
    new: int
    """The number of new tools at the last sync."""
    changed: int
    """The number of tools that differed from their accepted version at the last sync."""
    removed: int
    """The number of tools that the source no longer offered at the last sync."""


class ToolVersion(Model):
    name: str
    description: str
    """What the tool does, and when not to use it. The model reads this text."""
    input_schema: dict[str, Any]
    """A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it."""
    file_arguments: list[str] | None = None
    """The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent."""
    http: Http | None = None
    mcp: McpTool | None = None
    """The MCP server and tool to call. Give one of `http`, `mcp` and `client`."""
    client: Client | None = None
    builtin: str | None
    """For a built-in tool, the name of the built-in that it belongs to, such as `files`."""
    risk: str | None = None
    """How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`."""
    side_effects: SideEffects | None = None
    """What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated."""
    destinations: list[str] | None = None
    """Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`."""
    untrusted_output: bool | None = None
    """True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not."""
    timeout_seconds: float | None = None
    """How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds."""
    answers_within_seconds: int | None = None
    """How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`."""
    describe: str | None = None
    """A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50."""
    preview: Preview | None = None
    reconcile: Reconcile | None = None
    undo: Companion | None = None
    """The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made."""
    verifier: Verifier | None = None
    fallback: str | None = None
    """The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect."""
    cost_hint: str | None = None
    """A note about the cost of a call. The note is added to the description that the model sees."""
    cache_seconds: int | None = None
    """For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`."""
    ephemeral: bool | None = None
    """If true, the console's timeline collapses calls to this tool that succeeded without an approval."""
    version: int
    """The version number, starting at 1."""
    id: str
    tool: str
    """The tool's id."""
    model_name: str
    """The name that the model sees."""
    model_schema: dict[str, Any]
    """The schema that the model sees, rewritten so that the model API accepts it. For example, a complex `pattern` becomes a sentence in the description. Arguments are still validated against `input_schema`."""
    created_at: AwareDatetime


class Trigger(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    agent: str
    """The id or name of the agent to run."""
    verify: Verify
    when: str | None = None
    """A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` unless the condition is true. Every expression here can also read `event_type`."""
    input: str
    """A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON."""
    thread: str | None = None
    """A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's last run has not ended, the event joins that run as a message."""
    user: str | None = None
    """A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected accounts, so read a field that the sending system vouches for."""
    context: str | None = None
    """A CEL expression for the run's `context`, such as `{'customer': event.user.id}`."""
    metadata: str | None = None
    """A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`."""
    event_id_from: str | None = None
    """A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the id that the sender's `kind` defines, or else the whole body."""
    enabled: bool | None = None
    """While false, every event is `ignored`."""
    url: str
    """The URL that the sender posts its events to."""
    owner: str
    """The id of the member who counts as starting the runs: whoever last changed the trigger, other than to disable it. Events fail if the owner is removed, or is no longer an integrator or an admin. Nobody who has changed a trigger can `review` its runs' calls."""


class ToolCallStartedData(Model):
    tool_call: str
    tool: str | None
    tool_name: str
    attempt: int
    gate: str
    rule: dict[str, Any]
    approval: str | None
    origins: dict[str, Origin] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ToolCallStartedEvent(EventEnvelope):
    """An attempt begins"""

    type: Literal["tool_call.started"]
    data: ToolCallStartedData | None
    """Null after an erasure."""


class ApprovalRequestedData(Model):
    approval: str
    tool_call: str
    tool: str
    tool_name: str
    gate: str
    rule: dict[str, Any]
    reviewers: list[dict[str, Any]]
    summary: str
    rationale: str | None
    expires_at: AwareDatetime
    origins: dict[str, Origin] | None = None
    relayed_by: str | None = None
    by_tool_call: str | None = None
    by_trigger: str | None = None
    by_slack_user: str | None = None


class ApprovalRequestedEvent(EventEnvelope):
    """A call needs approval"""

    type: Literal["approval.requested"]
    data: ApprovalRequestedData | None
    """Null after an erasure."""


TypedEvent = TypeAliasType(
    "TypedEvent",
    Annotated[
        RunCreatedEvent
        | RunStartedEvent
        | RunContinuedEvent
        | RunRecoveredEvent
        | RunRemindedEvent
        | RunWaitingForApprovalEvent
        | RunWaitingForInputEvent
        | RunWaitingForConnectionEvent
        | RunPausedEvent
        | RunNeedsHumanEvent
        | RunResumedEvent
        | RunCompletedEvent
        | RunFailedEvent
        | RunCancelledEvent
        | RunForkedEvent
        | RunJoinedEvent
        | RunErasedEvent
        | MessageReceivedEvent
        | MessageDeliveredEvent
        | ConversationTakenOverEvent
        | ConversationRepliedEvent
        | ConversationNotedEvent
        | ConversationHandedBackEvent
        | ConversationClosedEvent
        | ConversationAnsweredEvent
        | InboxClaimedEvent
        | InboxReleasedEvent
        | QuestionExpiredEvent
        | QuestionAskedOfScriptEvent
        | ProviderSwitchedEvent
        | SegmentStartedEvent
        | PlanUpdatedEvent
        | StageEnteredEvent
        | PhaseEnteredEvent
        | ContractSettledEvent
        | EvaluationCompletedEvent
        | EvaluationOverruledEvent
        | StreamTokenIssuedEvent
        | ModelRepliedEvent
        | ModelRepliedMeanwhileEvent
        | ModelFailedEvent
        | ModelDiscardedEvent
        | ModelLostEvent
        | ToolCallRequestedEvent
        | ToolCallEditedEvent
        | ToolCallOfferedEvent
        | ToolCallClaimedEvent
        | ToolCallDeferredEvent
        | ToolCallReportedEvent
        | ToolCallWaitingForConnectionEvent
        | ToolCallStartedEvent
        | ToolCallPostponedEvent
        | ToolCallSucceededEvent
        | ToolCallFailedEvent
        | ToolCallOutcomeUnknownEvent
        | ToolCallDeniedEvent
        | ToolCallProposedEvent
        | ToolCallRejectedEvent
        | ToolCallExpiredEvent
        | ToolCallSupersededEvent
        | ToolCallCancelledEvent
        | ToolCallAnsweredLateEvent
        | ToolCallConflictedEvent
        | ToolCallHandledEvent
        | ToolCallUndoneEvent
        | ToolCallRedactedEvent
        | ToolCallDecidedByScriptEvent
        | PreviewRequestedEvent
        | PreviewStartedEvent
        | PreviewPostponedEvent
        | PreviewOfferedEvent
        | PreviewAnsweredLateEvent
        | PreviewSucceededEvent
        | PreviewFailedEvent
        | PreviewCancelledEvent
        | ReconcileRequestedEvent
        | ReconcileStartedEvent
        | ReconcilePostponedEvent
        | ReconcileOfferedEvent
        | ReconcileAnsweredLateEvent
        | ReconcileSucceededEvent
        | ReconcileFailedEvent
        | ReconcileCancelledEvent
        | ApprovalRequestedEvent
        | ApprovalVotedEvent
        | ApprovalVoteWithdrawnEvent
        | ApprovalClaimedEvent
        | ApprovalReleasedEvent
        | ApprovalEscalatedEvent
        | ApprovalReassignedEvent
        | ApprovalApprovedEvent
        | ApprovalRejectedEvent
        | ApprovalExpiredEvent
        | ApprovalCancelledEvent
        | ApprovalSupersededEvent
        | ApprovalNotDoneEvent
        | ApprovalAcknowledgedEvent
        | AgentDraftedEvent
        | AgentPromotedEvent
        | AgentRolledBackEvent
        | AgentPausedEvent
        | AgentResumedEvent
        | ToolPausedEvent
        | ToolResumedEvent
        | ToolWithdrawnEvent
        | ToolRestedEvent
        | ToolRecoveredEvent
        | ToolTriedEvent
        | ToolAcceptedEvent
        | ToolSourceSyncedEvent
        | ModelProviderTestedEvent
        | EvalCaseCreatedEvent
        | EvalCaseUpdatedEvent
        | EvalCaseDeletedEvent
        | EvalRunCreatedEvent
        | EvalRunCompletedEvent
        | EvalRunCancelledEvent
        | RolloutCreatedEvent
        | RolloutUpdatedEvent
        | RolloutPromotedEvent
        | RolloutRolledBackEvent
        | FileWrittenEvent
        | FileDeletedEvent
        | FileErasedEvent
        | MemoryCreatedEvent
        | MemoryUpdatedEvent
        | MemoryDeletedEvent
        | ScheduleFiredEvent
        | ScheduleSkippedEvent
        | ScheduleFailedEvent
        | TriggerFiredEvent
        | TriggerFailedEvent
        | BatchPausedEvent
        | BatchResumedEvent
        | BatchRetriedEvent
        | BatchCompletedEvent
        | BatchCancelledEvent
        | TenantCreatedEvent
        | TenantUpdatedEvent
        | TenantPausedEvent
        | TenantResumedEvent
        | TenantHeldEvent
        | TenantReleasedEvent
        | TenantSuspendedEvent
        | TenantUnsuspendedEvent
        | TenantAdminInvitedEvent
        | TemplateOfferedEvent
        | TemplateFollowedEvent
        | TemplateStoppedEvent
        | TemplateDetachedEvent
        | TemplateAppliedEvent
        | TemplateFailedEvent
        | TenantExportedEvent
        | LegalHoldPlacedEvent
        | LegalHoldLiftedEvent
        | MemberInvitedEvent
        | MemberJoinedEvent
        | MemberPasswordSetEvent
        | MemberTotpEnabledEvent
        | MemberTotpRemovedEvent
        | MemberSlackLinkedEvent
        | MemberRecoveryCodesCreatedEvent
        | MemberRecoveryCodeUsedEvent
        | SessionStartedEvent
        | SessionEndedEvent
        | SessionRefusedEvent
        | DeliveryRepeatedEvent
        | CredentialReplacedEvent
        | WebhookReplacedEvent
        | WebhookSecretRotatedEvent
        | TenantSecretRotatedEvent
        | TenantReencryptedEvent
        | CredentialReencryptedEvent
        | WebhookReencryptedEvent
        | AuthenticatorReencryptedEvent
        | AuditKeyReencryptedEvent
        | ConnectionCreatedEvent
        | ConnectionConnectedEvent
        | ConnectionDeclinedEvent
        | ConnectionRefreshedEvent
        | ConnectionDisconnectedEvent
        | ConnectionUsedEvent
        | ConnectionDeletedEvent
        | ConnectionReencryptedEvent
        | AgentChangedEvent
        | ApiKeyChangedEvent
        | BatchChangedEvent
        | CapChangedEvent
        | CredentialChangedEvent
        | EvalSetChangedEvent
        | GrantChangedEvent
        | IdentityProviderChangedEvent
        | MemberChangedEvent
        | ModelProviderChangedEvent
        | OauthAppChangedEvent
        | PlainRuleChangedEvent
        | PolicyChangedEvent
        | PromptChangedEvent
        | RubricChangedEvent
        | ScheduleChangedEvent
        | ToolChangedEvent
        | ToolSourceChangedEvent
        | TriggerChangedEvent
        | WebhookChangedEvent
        | WorkspaceChangedEvent
        | WorkspaceGrantChangedEvent,
        Field(..., discriminator="type"),
    ],
)
"""An event, with the fields that its `type` has. A later release may add types."""


class AdvisedTool(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    description: str
    """What the tool does, and when not to use it. The model reads this text."""
    input_schema: dict[str, Any]
    """A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it."""
    file_arguments: list[str] | None = None
    """The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent."""
    http: Http | None = None
    mcp: McpTool | None = None
    """The MCP server and tool to call. Give one of `http`, `mcp` and `client`."""
    client: Client | None = None
    builtin: str | None
    """For a built-in tool, the name of the built-in that it belongs to, such as `files`."""
    risk: str | None = None
    """How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`."""
    side_effects: SideEffects | None = None
    """What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated."""
    destinations: list[str] | None = None
    """Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`."""
    untrusted_output: bool | None = None
    """True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not."""
    timeout_seconds: float | None = None
    """How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds."""
    answers_within_seconds: int | None = None
    """How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`."""
    describe: str | None = None
    """A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50."""
    preview: Preview | None = None
    reconcile: Reconcile | None = None
    undo: Companion | None = None
    """The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made."""
    verifier: Verifier | None = None
    fallback: str | None = None
    """The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect."""
    cost_hint: str | None = None
    """A note about the cost of a call. The note is added to the description that the model sees."""
    cache_seconds: int | None = None
    """For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`."""
    ephemeral: bool | None = None
    """If true, the console's timeline collapses calls to this tool that succeeded without an approval."""
    version: int
    """The version number, starting at 1."""
    paused_at: AwareDatetime | None
    """When the current pause began. Null if not paused."""
    pause_reason: str | None
    """The reason that was given for the current pause."""
    metadata: dict[str, Any] | None = None
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    rested_until: AwareDatetime | None
    """Set while the tool's circuit breaker is open, after five calls in a row from at least two runs found the tool down. New calls wait, and one call is let through after this time. A response to that call, or a change to `http` or `mcp`, closes the breaker."""
    tags: list[str]
    """The tool's tags in its OpenAPI document."""
    suggestion: Suggestion | None
    """The risk and side effects that the source implies. Check them, because a GET can write. GET or `readOnlyHint` suggests a low-risk read, unless the GET's name or description says that it acts. POST, PUT, PATCH or `destructiveHint: false` suggests a medium-risk irreversible write, and anything else a high-risk one. PUT, DELETE, an idempotency key or `idempotentHint` suggests `idempotent`."""
    pending: Pending | None
    """The change from the tool's source that waits for an admin to accept it, if any."""
    source: str | None
    """The id of the tool source that the tool was imported from, if any."""
    arguments: list[Argument]
    """The arguments in `input_schema`, as rows."""
    advice: list[Advice]
    """Suggestions for making the tool clearer to a model. Advice never blocks a request, and its checks assume English text."""
    warnings: list[str]
    """What may keep the tool from working: its source is a local MCP server that is not connected."""


class BacktestResult(Model):
    examined: int
    """The number of past calls that were examined."""
    is_complete: bool
    """False if there were more than 5,000 calls, so that older calls were left out."""
    unreadable: int
    """The number of calls for which the draft's `when` could not be evaluated."""
    changed: int
    """The number of calls whose gate or reviewers would change."""
    caps_unchecked: int
    """The number of changed calls that a cap might still have stopped."""
    summary: list[ChangeCount]
    """Counts of the changed calls, grouped by old gate, new gate and decision."""
    changes: list[Change]
    """The newest 200 of the changed calls."""


class CallEvidence(Model):
    sent: Sent | None
    """The request, without its credential, rebuilt from the stored call by the code that sent it. Null if nothing was sent or the run was erased."""
    received: Received | None
    """The tool's response. Null if there was none."""
    matches_events: bool | None
    """Whether the stored arguments and result match the arguments and SHA-256 in the sealed events. Null if the run was erased."""
    tool_call: ToolCall
    """The call, including the `rule` that decided it."""
    tool_version: ToolVersion | None
    """The version of the tool that was called."""
    companions: list[CompanionEvidence]
    """Every preview and reconcile check that Retinue made for the call."""
    approvals: list[Approval]
    """The call's approvals, oldest first, each with its reviewers' decisions."""


class Case(Model):
    id: str
    eval_set: str
    name: str
    description: str | None = None
    """A note about the case for people. The agent does not see it."""
    kind: str | None = None
    """What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A `failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a regression."""
    input: str
    """The request that each trial starts with."""
    files: dict[str, str] | None = None
    """Text files to put in the trial's `run/input/` folder, as an object from file name to content."""
    tool_results: list[StatedResult] | None = None
    """The responses that tools return in a trial, including for previews. Entries that match a call are used in order, and the last match is then reused. A call with no match is a divergence, which fails the trial, except that `files` and `shell` really run on the trial's own workspace."""
    decisions: list[ScriptedDecision] | None = None
    """The decisions on calls that need approval in a trial. A call that matches no entry is approved."""
    answers: list[str] | None = None
    """The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends."""
    expect: Expect | None = None
    from_run: str | None
    """The id of the run that the case was captured from. Erasing that run deletes the case."""
    created_at: AwareDatetime
    context: dict[str, Any] | None = None
    """The `context` of each trial. The model never sees it."""


class ErasedRun(Model):
    id: str
    kind: str
    """`agent` if Retinue asks the model, `external` for an outside agent's session, or `undo`."""
    agent: str
    agent_name: str
    agent_version: int
    """The number of the agent version that the run uses."""
    model: str | None
    """The model that the run uses. Null for an undo or a session."""
    undoes: str | None
    """For an undo run, the id of the run whose calls are undone."""
    parent_run: str | None
    """The id of the run that started this run, if this is a child run."""
    role: str | None
    """`planner`, `evaluator` or `verifier`, if the run has that role for its parent run."""
    phase: str | None
    """The current phase, such as `planning` or `evaluation`. Null unless a planner, an evaluator or a verifier is involved."""
    sprint: int | None
    """The current sprint's number, if the work has sprints."""
    round: int | None
    """The current round's number, if the work is evaluated in rounds."""
    rollout: str | None
    """The id of the rollout that counts this run, for either the candidate or the baseline."""
    eval_run: str | None
    """The id of the eval run, if this run is a trial. A trial calls no real tool."""
    thread: str | None
    """Your key for the conversation that the run belongs to."""
    session: str | None
    """For a session, the name that its caller gave it."""
    agent_key: str | None
    """For a session, the id of the key that made it."""
    user: str | None
    """Your own id for the end user whom the run is for."""
    follows: str | None
    """The id of the previous run in the thread or, for a fork, of the original run."""
    fork_step: int | None
    """For a fork, the last step that was kept from the original run."""
    prompt: str | None
    """The id of the saved prompt that `input` was made from."""
    schedule: str | None
    """The id of the schedule that started the run."""
    trigger: str | None
    """The id of the trigger that started the run."""
    batch: str | None
    """The id of the batch that the run belongs to."""
    workspace: str | None
    """The id of the run's own workspace. Null until the run needs to store a file."""
    cannot_undo: list[IrreversibleCall]
    """For an undo run, the writes that cannot be undone and stay in effect."""
    status: str
    """The run's current state. `completed`, `failed` and `cancelled` are final."""
    waiting_on: list[WaitingOn]
    """What the run is waiting for, such as an approval, a retry or the end of a pause."""
    stop_reason: str | None
    """A code for why the run stopped without completing, such as `max_steps`."""
    stop_detail: str | None
    """An explanation of `stop_reason` for a person to read."""
    taken_over_at: AwareDatetime | None
    """Since when a person has had the conversation. The agent is silent meanwhile."""
    missing_access: str | None
    """The tool or permission that the agent asked an admin for when it escalated."""
    question: str | None
    """The agent's question, while the run is `waiting_for_input`."""
    plan: Plan | None
    """The agent's task list. Each change is a `plan.updated` event, and the plan stays if the run stops early."""
    stage: str | None
    """The name of the run's current stage, if the agent has `stages`."""
    outcome: str | None
    """The result that the agent reported: `success`, `partial` or `failed`."""
    output: Any
    """The run's result. If the evaluator's rounds ran out, this is the output of the best round."""
    input: str
    """The request that the run started with."""
    files: list[FileReference]
    """The run's copies of the files that came with the request."""
    metadata: dict[str, Any]
    confirmed: list[Confirmation]
    """The calls that the user confirmed in advance."""
    limits: Limits
    """The limits that currently apply to the run."""
    usage: RunUsage
    """The steps, tokens and working time that the run has used."""
    cost_usd: str | None
    """The cost of the run's model calls in US dollars. Null if any step used a model with no known price."""
    started_by: str
    """The id of the member who started the run."""
    on_behalf_of: str | None
    """The id of the member that the run works for."""
    created_at: AwareDatetime
    ended_at: AwareDatetime | None
    legal_hold: bool
    """Whether a legal hold on the run prevents its erasure."""
    erased_at: AwareDatetime | None
    """When the run was erased. The content fields of an erased run are empty."""
    context: dict[str, Any]
    """Facts that CEL expressions can read. The model never sees them."""
    erases: Erased
    """What is erased or deleted together with the run."""
    remains: list[Remainder]
    """Objects that may hold the run's content, but are not erased with the run."""


class EvalRun(Model):
    id: str
    eval_set: str
    revision: int
    """The eval set's revision when the eval run started."""
    agent: str
    version: int
    """The candidate version under test."""
    baseline: int | None
    """The version that the candidate is compared with. Null if that would be the candidate itself."""
    trials: int
    """How many times each case is run on each version."""
    status: str
    total: int
    """The total number of trials."""
    done: int
    """The number of trials that have been graded."""
    passed: bool | None
    """Whether the candidate passed; null until the eval run is completed. The candidate fails if the report has a `regression` or is `inconclusive`, if the success rate is below the set's `min_success_rate`, or if no trial passed."""
    verdict: str | None
    """The result in one word; null until the eval run is completed. `inconclusive` means that the baseline broke down, so the candidate has neither passed nor been shown to be worse."""
    report: Report | None
    """The results. Null until the eval run is completed."""
    started_by: str
    """The id of the member who started the eval run."""
    created_at: AwareDatetime
    ended_at: AwareDatetime | None


class Evidence(Model):
    generated_at: AwareDatetime
    run: Run
    """The run, including its request and how it ended."""
    agent_version: AgentVersion
    """The version of the agent that the run used."""
    calls: list[CallEvidence]
    """The evidence for each call, oldest first."""
    members: list[Member]
    """Every member who took part, with their current details."""
    events: list[dict[str, Any]]
    """The related events with their hashes, exactly as they appear in the audit log export. Verify the export to confirm that the events are genuine."""


class IdentityProvider(Model):
    id: str
    created_at: AwareDatetime
    archived_at: AwareDatetime | None
    """When the resource was deleted, or null. A deleted resource can still be read by its id."""
    name: str
    """The name that is shown on the sign-in page."""
    client_id: str
    """The id of the confidential client that you registered with the provider."""
    credential: str
    """The id or name of the credential that holds the client secret."""
    trusts_email: bool | None = None
    """Accept an email address from this provider even without `email_verified`. Set this only if the provider's users cannot choose their own address."""
    provisioning: Provisioning | None = None
    issuer: str
    """The provider's issuer URL, such as `https://accounts.example.com`."""
    redirect_uri: str
    """The redirect URI to register with the provider."""


class RuleTrial(Model):
    sentences: list[str]
    """The rule in plain words."""
    notes: list[str]
    """What the rule does about split, missing and negative amounts, and what else applies to the tool."""
    warnings: list[str]
    """What keeps the rule from doing what it says, such as a group with too few reviewers."""
    policies: list[PolicyTerms]
    """The policies that the rule would write."""
    caps: list[CapTerms]
    """The caps that the rule would write."""
    backtest: BacktestResult
    """What all of them together would have done to past calls."""
