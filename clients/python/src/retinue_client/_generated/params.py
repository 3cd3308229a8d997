# `./dev docs` generates this file from docs/openapi.json. Do not edit it.

from decimal import Decimal
from typing import Any, Literal, NotRequired, TypedDict


class AcceptInviteRequest(TypedDict):
    token: str
    """The `invite_token` that was created for you."""
    password: NotRequired[str]
    """A console password of 10 to 200 characters. Common passwords are refused."""


class AgentKeyRequest(TypedDict):
    name: str
    user: NotRequired[str]
    """Your own id for the end user, which the key's sessions have. A tool with an `oauth_app` acts in this user's account."""
    input: NotRequired[str]
    """The task that the key is for. Reviewers and verifiers read it as each session's request."""
    idle_seconds: NotRequired[int]
    """A session ends once it has had no open call for this long. The default is 900."""
    expires_at: NotRequired[str | None]
    """When the key stops working. Its calls that are waiting by then can still be approved and sent."""
    context: NotRequired[dict[str, Any]]
    """Facts for the rules and bound arguments of every call, such as `{"customer": "C-1"}`. The key's holder cannot change them, and sees only the bound arguments of calls that it claims."""


class ApiKeyRequest(TypedDict):
    name: str
    member: NotRequired[str]
    """The id of the member who owns the key. The default is you. An admin can also name a service, but never another person."""
    roles: NotRequired[list[Literal["admin", "integrator", "reviewer", "auditor", "relay", "tool_runner"]] | None]
    """The roles that the key is limited to. If you leave this out, your own key gets the roles of the key that creates it. A service's key then has no roles of its own, and follows the service's."""
    agents: NotRequired[list[str] | None]
    """The ids or names of the only agents whose runs and approvals the key can access. Such a key can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed."""
    tools: NotRequired[list[str] | None]
    """The ids or names of the only `client` tools whose calls the key can claim. Such a key can have only the `tool_runner` role. If not set, every tool is allowed."""
    expires_at: NotRequired[str | None]
    """When the key stops working. If not set, it never does. Your own key cannot outlast the key that creates it."""


class ApproveRequest(TypedDict):
    on_behalf_of: NotRequired[str | None]
    """The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person."""
    note: NotRequired[str]
    """A note for people and the audit log. The model never sees the note."""
    arguments: NotRequired[dict[str, Any]]
    """Edited arguments to use instead of the model's arguments. Give all of the arguments, not only the changed ones."""
    if_revision: NotRequired[str]
    """The `revision` that you last read. Returns 409 if the run has received a message since then."""


class ArgumentRequest(TypedDict):
    name: str
    type: Literal["string", "integer", "number", "money", "boolean", "array", "object", "other"]
    """A JSON type, `money`, or `other` for any value and for what only a schema can describe."""
    currency: NotRequired[str]
    """For money: a code such as USD."""
    currency_argument: NotRequired[str]
    """For money in several currencies: the argument that has the code."""
    minor_units: NotRequired[bool]
    """Required for money. True if 1550 means $15.50, and false if 15.50 does."""
    preview_fields: NotRequired[list[str]]
    """For money: the fields of the tool's preview that hold money in the same way, such as `paid_cents`. If you leave this out, the argument keeps those that it has."""
    required: NotRequired[bool]
    """True if every call must give the argument."""
    description: NotRequired[str]
    """What the argument means. The model reads this."""
    previous_name: NotRequired[str]
    """To rename an argument and keep the rest of its schema, give its old name here."""


class AssignRequest(TypedDict):
    member: str
    """The id or external id of a person who is a reviewer or an integrator."""


class AutoPauseRequest(TypedDict):
    """
    Pauses the agent when too few of its latest runs have completed, until an admin resumes the agent. Runs that
    are `failed` or `needs_human` count as failures. Cancelled runs and child runs do not count.
    """

    min_success_rate: float
    """The agent is paused if the fraction of `completed` runs falls below this value, such as 0.8. A run's `outcome` is ignored."""
    window: NotRequired[int]
    """How many of the latest runs are counted. The agent is not paused until it has had this many runs since it was last resumed."""


class AutonomyRequiresRequest(TypedDict):
    """The track record that the live version needs before the agent's `autonomy` can be raised."""

    runs: int
    """How many of the live version's latest runs are counted. The version must have had at least this many."""
    min_success_rate: float
    """The fraction of those runs that must have completed with the outcome `success`, such as 0.95."""


class BasicRequest(TypedDict):
    """HTTP Basic authentication. The credential is the password."""

    username: str


class BudgetsRequest(TypedDict):
    """
    Limits on model spending across all runs, in US dollars. A run that stops on a budget has to be resumed, even
    after the budget is raised. Null removes a budget.
    """

    daily_usd: NotRequired[Decimal | float | str | None]
    """The maximum spending in one calendar day, in UTC."""
    monthly_usd: NotRequired[Decimal | float | str | None]
    """The maximum spending in one calendar month, in UTC."""


class BulkDecisionRequest(TypedDict):
    on_behalf_of: NotRequired[str | None]
    """The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person."""
    note: NotRequired[str]
    """A note for people and the audit log. The model never sees the note."""
    approvals: list[str]
    """The ids of the approvals to decide."""
    decision: Literal["approve", "reject"]
    """The decision to apply to every approval."""
    reason: NotRequired[str]
    """Why the calls are rejected. The model reads this text. Allowed only with `reject`."""
    if_revisions: NotRequired[dict[str, str]]
    """Maps each approval's id to the `revision` that you last read. With `approve`, an approval is refused if its revision differs or is missing from the map."""


class CallPatternRequest(TypedDict):
    tool: str
    """The tool's name."""
    arguments: NotRequired[dict[str, Any]]
    """Arguments that a call must have to match. The call may have other arguments too."""


class CancelRunRequest(TypedDict):
    note: NotRequired[str]
    """Why the run is cancelled. The note becomes the run's `stop_detail`."""


class CaptureRequest(TypedDict):
    run: str
    """The id of the run to capture. The run must not be queued, running or waiting for approval."""
    name: NotRequired[str]
    """The name of the new case. The default is made from the run's id."""
    kind: NotRequired[Literal["expected", "failure", "safety"]]
    """The kind of the new case. The default is `expected`."""


class ClaimRequest(TypedDict):
    tools: list[str]
    """The ids or names of the `client` tools that you can run."""
    limit: NotRequired[int]
    """The most calls to claim. Each call's time starts now, so claim no more than you can start. A call that has a preview is given only as the first of a response."""


class ClientRequest(TypedDict):
    """
    A tool that your own process runs. The process claims calls with `POST /v1/tool-calls/claim`, so it needs no
    inbound port. An outside agent can also claim its own calls, unless you set `runners_only`.
    """

    runners_only: NotRequired[bool]
    """True keeps outside agents from claiming their own calls. A claimant reads the call's bound arguments, and reports its result."""
    claim_within_seconds: NotRequired[int]
    """How long a cleared call waits for a claimant before it fails unsent. The default is one hour."""


class CloseItemRequest(TypedDict):
    note: str
    """How the work was handled. The note becomes the run's `stop_detail`. In a thread, the agent reads the note with the customer's next message."""
    if_waiting_since: NotRequired[str]
    """The `created_at` of the inbox item that you are responding to. If the run is no longer waiting on that item, the response is a 409."""


class CloseRequest(TypedDict):
    note: str
    """How the work was handled. The note becomes the run's `stop_detail`. In a thread, the agent reads the note with the customer's next message."""


class CodeRequest(TypedDict):
    code: str
    """The six digits that your authenticator app shows, or one of your recovery codes."""


class CompanionRequest(TypedDict):
    tool: str
    """The id or name of the tool to call."""
    arguments: NotRequired[dict[str, str]]
    """A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`."""


class ConfirmationRequest(TypedDict):
    tool: str
    """The id or name of the tool that the user has asked for."""
    when: NotRequired[str | None]
    """A CEL condition that the call must meet, such as `args.to == 'board@example.com'`."""


class ConnectedClaimRequest(TypedDict):
    connection_id: str
    """The id that the `connect` route returned."""
    limit: NotRequired[int]
    """The maximum number of calls to claim."""
    runs: NotRequired[list[str]]
    """The ids of the runs for which you keep a session. The response says which of them have ended."""


class ConnectedResultRequest(TypedDict):
    call: str
    """The id of a call that you have claimed."""
    response: NotRequired[str]
    """The MCP server's JSON-RPC response, as JSON text."""
    error: NotRequired[str]
    """Why there is no `response`."""
    was_sent: NotRequired[bool]
    """False if the call never reached the server."""
    is_session_lost: NotRequired[bool]
    """True if the session of the run's earlier calls is gone. The agent is told."""


class ConnectedServerRequest(TypedDict):
    """A local MCP server. `retinue connect -- COMMAND` creates such a source, offers its tools and runs its calls."""

    runner: str
    """The id of the only member whose API key may connect this source."""


class ConnectionConfirmationRequest(TypedDict):
    confirmation: str
    """The `confirmation` parameter with which the browser came to your `confirm_url`."""
    user: str
    """The user who is signed in to your product in that browser."""


class ConnectionRequest(TypedDict):
    app: str
    """The id or name of the OAuth app."""
    user: str
    """Your own id for the end user, as runs and agent keys give it."""
    access_token: NotRequired[str]
    """The user's access token, if you have one. The API never returns a token."""
    refresh_token: NotRequired[str]
    """The user's refresh token. From now on, only Retinue may use this token."""
    expires_in: NotRequired[int]
    """The seconds until `access_token` expires. Without this, the token is used until it is refused."""


class ContextManagementRequest(TypedDict):
    """How a long conversation is split into segments, so that each segment fits the model's context window."""

    mode: NotRequired[Literal["compaction", "reset"]]
    """What a new segment starts from. `compaction` (the default) keeps a summary and the last exchanges. `reset` keeps only the agent's hand-off notes: its goal, what is done, facts and next steps."""
    window_tokens: NotRequired[int]
    """The maximum size of a prompt, 200,000 tokens by default. The agent is asked to start a new segment at 60% of the space that its instructions and tools leave. At 85%, Retinue starts the new segment itself."""
    keep_exchanges: NotRequired[int]
    """In `compaction` mode, how many of the last exchanges the next segment keeps. The default is 3."""


class CredentialRequest(TypedDict):
    name: str
    value: str
    """The secret, as one line of printable ASCII or as the text of a JSON key file. The API never returns the value."""
    origins: NotRequired[list[str]]
    """The origins that the secret may be sent to, such as `https://shop.example`; include the origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the credential sets the origins, even if an import fails. To change the origins, send `value` again."""


class CriterionRequest(TypedDict):
    name: str
    description: str
    """What the work must do to score well. Both the evaluator and the evaluated agent read this text."""
    threshold: float
    """The lowest passing score, out of 10. Work that scores lower fails, regardless of its other scores."""
    weight: NotRequired[float]
    """The criterion's weight in the mean score. The mean ranks rounds, and does not decide whether work passes."""


class DeleteTenantRequest(TypedDict):
    slug: str
    """The tenant's slug, as confirmation that you mean to delete this tenant."""


class EraseFilesRequest(TypedDict):
    prefix: str
    """A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace."""


class EvalSetRequest(TypedDict):
    name: str
    description: NotRequired[str]
    agent: NotRequired[str | None]
    """The id or name of the agent that eval runs of this set test by default."""
    min_success_rate: NotRequired[float | None]
    """The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to avoid a regression or, when there is no baseline, pass every trial."""


class EvaluatorRequest(TypedDict):
    """Another agent that inspects the result, using its own grants, and scores the result against a rubric."""

    agent: str
    """The id or name of the agent that evaluates. An agent cannot evaluate its own work."""
    rubric: str
    """The id or name of the rubric that the work is scored against."""
    when: NotRequired[Literal["each_sprint", "at_end"]]
    """`each_sprint` evaluates after every sprint. `at_end` evaluates once, with one contract for all sprints."""
    max_rounds: NotRequired[int]
    """The maximum number of evaluations for each sprint. If the last evaluation fails, the run is `needs_human` with `out_of_rounds`. Resuming the run allows the same number of rounds again."""
    contract_rounds: NotRequired[int]
    """How many times the agent may propose a contract (a list of testable criteria) before it starts work; 0 means no contract. The agent's writes are denied until the contract is settled. If the two agents do not agree, the evaluator's last list applies."""


class ExampleRequest(TypedDict):
    """An example that shows the evaluator how to score. The evaluated agent does not see examples."""

    criterion: str
    """The name of the criterion that the example illustrates."""
    observed: str
    """A description of the work that was scored."""
    score: float
    """The score that the work deserves, out of 10."""
    why: NotRequired[str]
    """The reason for the score."""


class ExplainRequest(TypedDict):
    tool: str
    """The id or name of the tool to call."""
    arguments: NotRequired[dict[str, Any]]
    """The call's arguments as the model would write them, without bound arguments."""
    preview: NotRequired[Any]
    """The preview result to assume. If you leave this out, the rules that read `preview` are skipped."""
    context: NotRequired[dict[str, Any]]
    """The run `context` to assume."""
    origins: NotRequired[
        dict[
            str,
            Literal[
                "context",
                "instructions",
                "requester",
                "reviewer",
                "result_field",
                "result_text",
                "file",
                "memory",
                "trigger",
                "nowhere",
            ],
        ]
    ]
    """The kind of origin to assume for each argument, such as `{"to": "result_text"}`. An argument that you leave out comes from the `requester`, and a bound argument from the `context`. The run is assumed to have read a result, so an untrusted destination needs at least `confirm`."""


class FollowRequest(TypedDict):
    dry_run: NotRequired[bool]
    """If true, report what would change but change nothing."""


class ForceRequest(TypedDict):
    force: NotRequired[bool]
    """If true, proceed even though the version has not passed the agent's `required_eval_set`."""


class ForkRequest(TypedDict):
    step: int
    """The last step to keep. 0 keeps only the original request."""
    agent_version: NotRequired[int]
    """The agent version that the fork uses. The default is the original run's version, or the live version if the original's has been rolled back."""
    input: NotRequired[str]
    """A message that the fork receives when it starts."""


class HandBackRequest(TypedDict):
    note: NotRequired[str | None]
    """A note that the agent reads. It is not sent to the customer."""


IdempotencyKeyRequest = TypedDict(
    "IdempotencyKeyRequest",
    {
        "in": Literal["header", "query", "body"],
        "name": str,
        "format": NotRequired[Literal["uuid", "hex"]],
    },
)


class InviteAdminRequest(TypedDict):
    reason: NotRequired[str]
    """Why you are doing this. The reason goes in the tenant's audit log, and in the notice to its admins."""
    mail_invite: NotRequired[bool]
    """Email the invite link to the person. If the email cannot be sent, you get the invite to pass on yourself (`invite_token`)."""
    email: str
    """The new admin's address. It must be new to the tenant, unless you are renewing an invite of yours that was never used."""


class InviteRequest(TypedDict):
    mail_invite: NotRequired[bool]
    """Email the invite link to the person. If the email cannot be sent, you get the invite to pass on yourself (`invite_token`)."""


class JudgeRequest(TypedDict):
    agent: str
    """The id or name of the agent that scores the result."""
    rubric: str
    """The id or name of the rubric that the result must pass."""


class LimitsRequest(TypedDict):
    """
    Limits on a single run. A run that reaches a limit is `needs_human`, or `failed` with `on_failure: end`. Null
    restores a limit's default, or removes a limit that has no default.
    """

    max_steps: NotRequired[int | None]
    """The maximum number of model responses in a run. The default is 50."""
    max_output_tokens: NotRequired[int | None]
    """The maximum number of tokens in one model response, including thinking. The default is 16,000."""
    max_total_tokens: NotRequired[int | None]
    """The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit."""
    max_cost_usd: NotRequired[Decimal | float | str | None]
    """The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`."""
    max_working_seconds: NotRequired[int | None]
    """The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit."""


class MemoryRequest(TypedDict):
    agent: str
    """The id of the agent that the memory belongs to. A request can also give the agent's name."""
    subject: NotRequired[str | None]
    """Only runs whose `memory_subject` has this value recall the memory, such as `C-1`. A memory that you create without a subject is shared with every run of the agent."""
    text: str
    """What the agent should remember."""


class Headers(TypedDict):
    credential: str


class MoveRequest(TypedDict):
    path: str
    """The file's current path."""
    to: str
    """The new path. No file may exist at this path."""
    if_version: NotRequired[int]
    """The version that you last read. Without `if_version`, you can move a file only if you wrote its current version."""


class NarrowingRequest(TypedDict):
    """Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list."""

    access: NotRequired[Literal["read", "write"] | None]
    """`read` selects the read-only tools. Until a tool is accepted, its suggested access counts."""
    tags: NotRequired[list[str]]
    """Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them."""
    methods: NotRequired[list[Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]]]
    """HTTP methods, such as `GET`."""
    names: NotRequired[list[str]]
    """Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored."""


class NewCallRequest(TypedDict):
    tool: str
    """The name of a tool that the agent is granted."""
    arguments: NotRequired[dict[str, Any]]
    """The arguments, without those that the grant binds."""
    rationale: NotRequired[str | None]
    """Why the agent makes the call. Reviewers see this text, marked as the agent's own claim."""
    session: NotRequired[str]
    """Your name for the conversation or the job. A key's calls with the same name go in one run, until that run is idle or has 500 calls."""


class NewEvalRunRequest(TypedDict):
    eval_set: str
    """The id or name of the eval set to run."""
    agent: NotRequired[str]
    """The id or name of the agent to test. The default is the eval set's agent."""
    version: NotRequired[int]
    """The candidate version to test. The default is the most recently requested draft, or the live version if there is no draft."""
    baseline: NotRequired[int]
    """The version to compare the candidate with. The default is the live version."""
    trials: NotRequired[int]
    """How many times to run each case on each version."""


class NewGrantRequest(TypedDict):
    when: NotRequired[str | None]
    """A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`."""
    result_when: NotRequired[str | None]
    """A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded."""
    hide: NotRequired[list[str]]
    """JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards."""
    bind: NotRequired[dict[str, str]]
    """Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field."""
    any_destination: NotRequired[bool]
    """If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again."""
    tool: NotRequired[str]
    """The id or name of the tool to grant. Give either `tool` or `source`."""
    source: NotRequired[str]
    """The id or name of a tool source. Grants every tool of the source that is accepted now, each with the same terms. Existing grants do not change."""
    select: NotRequired[NarrowingRequest]
    """With `source`: grants only the tools that this selects."""
    dry_run: NotRequired[bool]
    """If true, nothing is granted. The response shows the grants and their `warnings`."""


class NewMemberRequest(TypedDict):
    name: NotRequired[str]
    roles: list[Literal["admin", "integrator", "reviewer", "auditor", "relay", "tool_runner"]]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: NotRequired[str | None]
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: NotRequired[list[str]]
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""
    kind: Literal["person", "service"]
    """A `person` joins through an invite. A `service` is a program, and an admin creates its API keys."""
    email: NotRequired[str | None]
    """The address that a person signs in with, and receives notices at."""
    mail_invite: NotRequired[bool]
    """Email the invite link to the person. If the email cannot be sent, you get the invite to pass on yourself (`invite_token`)."""


class NewOAuthAppRequest(TypedDict):
    """An app needs `client_id`, `authorize_url`, `token_url` and `origins`, unless it has an `mcp_url`."""

    name: str
    """Users see this name when they connect, so name the system, such as `Gitea`."""
    client_id: NotRequired[str]
    """The client id that the system gave you."""
    credential: NotRequired[str | None]
    """The id or name of the credential that holds the client secret. A public client has none."""
    authorize_url: NotRequired[str]
    """The page on which a user grants access. Its own query is kept, such as `?access_type=offline`."""
    token_url: NotRequired[str]
    """The URL that issues and refreshes tokens."""
    origins: NotRequired[list[str]]
    """The only origins that users' tokens are sent to, such as `https://git.example`."""
    scope: NotRequired[str | None]
    """The scopes to ask for, separated by spaces."""
    confirm_url: NotRequired[str | None]
    """A page of your own product that makes sure that a link was opened by its user. The browser arrives there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is signed in."""
    connect_within_seconds: NotRequired[int]
    """How long a link lasts, and a call waits for its user. The default is one day."""
    secret_in: NotRequired[Literal["header", "body"]]
    """Where a token request carries the client secret. The default is `header`."""
    resource: NotRequired[str | None]
    """The `resource` to ask for, as MCP servers need."""
    issuer: NotRequired[str | None]
    """The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the origin of `authorize_url` or `token_url`."""
    requires_iss: NotRequired[bool]
    """True refuses an answer that has no `iss`."""
    mcp_url: NotRequired[str]
    """The URL of an MCP server that requires OAuth. Retinue reads the settings that you leave out from the server. With no `client_id`, Retinue also registers a public client, if the server allows that."""


class NewRolloutRequest(TypedDict):
    percent: float
    """The percentage of new runs that use the candidate version. Forks and child runs take no part."""
    auto_rollback: NotRequired[bool]
    """Whether to roll the candidate back automatically when it is clearly worse; the default is true. Clearly worse means that each version has at least 5 runs, the candidate's success rate is at least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as independent, so one busy customer can sway it."""
    force: NotRequired[bool]
    """If true, proceed even though the version has not passed the agent's `required_eval_set`."""
    version: int
    """The candidate version."""
    parts: NotRequired[
        list[
            Literal[
                "instructions",
                "model",
                "provider",
                "effort",
                "thinking",
                "completion",
                "on_failure",
                "output_schema",
                "context_schema",
                "context_management",
                "pinned_tools",
                "planner",
                "evaluator",
            ]
        ]
    ]
    """Try only these fields of `version`. All other fields stay as they are live."""
    sticky_by: NotRequired[str | None]
    """A CEL expression over `context`, such as `context.customer`; the default is the run's thread. Runs with the same value get the same version, and stay on the candidate as `percent` grows."""


class NewStreamTokenRequest(TypedDict):
    expires_in_seconds: NotRequired[int]
    """How many seconds the token is valid for. The default is 15 minutes, and the maximum is an hour."""


class NewTemplateRolloutRequest(TypedDict):
    percent: NotRequired[int]
    """The share of the template's followers that should have the version, rounded up to a whole tenant."""
    tenants: NotRequired[list[str]]
    """The ids or slugs of the tenants to upgrade."""
    version: NotRequired[int]
    """The version to roll out. The default is the latest."""


class NewWorkspaceGrantRequest(TypedDict):
    prefix: NotRequired[str]
    """A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace."""
    access: Literal["read", "write"]
    """What the grant allows. `write` includes `read`."""
    agent: NotRequired[str]
    """The id or name of an agent. Give exactly one of `agent`, `member` and `group`."""
    member: NotRequired[str]
    """The id or `external_id` of a member."""
    group: NotRequired[str]
    """A group name, or a role such as `role:integrator`."""


class OAuth2Request(TypedDict):
    """
    The OAuth 2 client credentials grant. The credential is the client secret. Tokens are kept in memory and
    renewed a minute before they expire. If a cached token gets a 401, the request is sent once more with a new
    token.
    """

    token_url: str
    """The URL of the token endpoint. The credential's `origins` must include this URL's origin."""
    client_id: str
    scope: NotRequired[str]
    """The scopes to request, separated by spaces."""
    audience: NotRequired[str]
    """The `audience` parameter of the token request, if the server needs one."""
    secret_in: NotRequired[Literal["header", "body"]]
    """Where the token request carries the client secret. The default is `header`."""


class OfferedToolsRequest(TypedDict):
    tools: list[Any]
    """The server's tools, as its answer to `tools/list` gives them."""


class OnBehalfRequest(TypedDict):
    on_behalf_of: NotRequired[str | None]
    """The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person."""


class Headers1(TypedDict):
    secret: str | None


class OperatorReasonRequest(TypedDict):
    reason: NotRequired[str]
    """Why you are doing this. The reason goes in the tenant's audit log, and in the notice to its admins."""


class OverruleRequest(TypedDict):
    criterion: NotRequired[str]
    """The name of the criterion to overrule. Give `score` with it."""
    score: NotRequired[float]
    """The criterion's new score, out of 10."""
    item: NotRequired[int]
    """The number of the contract item to overrule, starting at 1. Give `item` and `met` in place of `criterion` and `score`."""
    met: NotRequired[bool]
    """Whether the work meets the contract item."""
    note: str
    """Why you are overruling the evaluator."""
    keep_as_example: NotRequired[bool]
    """If true, the new score and the evaluator's evidence are added to the rubric as an example for later evaluations. The example is removed if the run is erased."""


class PasswordChangeRequest(TypedDict):
    current_password: NotRequired[str]
    """Your current password. Required if you have one."""
    password: str
    """A console password of 10 to 200 characters. Common passwords are refused."""


class PatchedAccessRequest(TypedDict):
    prefix: NotRequired[str]
    """A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace."""
    access: NotRequired[Literal["read", "write"]]
    """What the grant allows. `write` includes `read`."""


class PatchedApiKeyChangeRequest(TypedDict):
    name: NotRequired[str]


class PatchedBatchTermsRequest(TypedDict):
    name: NotRequired[str]
    """A name for people to read. By default, the agent's name and the time."""
    max_cost_usd: NotRequired[Decimal | float | str | None]
    """The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before it would spend more."""


class PatchedConnectionTokensRequest(TypedDict):
    access_token: NotRequired[str]
    """The user's access token, if you have one. The API never returns a token."""
    refresh_token: NotRequired[str]
    """The user's refresh token. From now on, only Retinue may use this token."""
    expires_in: NotRequired[int]
    """The seconds until `access_token` expires. Without this, the token is used until it is refused."""


class PatchedCredentialRequest(TypedDict):
    name: NotRequired[str]
    value: NotRequired[str]
    """The secret, as one line of printable ASCII or as the text of a JSON key file. The API never returns the value."""
    origins: NotRequired[list[str]]
    """The origins that the secret may be sent to, such as `https://shop.example`; include the origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the credential sets the origins, even if an import fails. To change the origins, send `value` again."""


class PatchedEvalSetRequest(TypedDict):
    name: NotRequired[str]
    description: NotRequired[str]
    agent: NotRequired[str | None]
    """The id or name of the agent that eval runs of this set test by default."""
    min_success_rate: NotRequired[float | None]
    """The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to avoid a regression or, when there is no baseline, pass every trial."""


class PatchedGrantTermsRequest(TypedDict):
    when: NotRequired[str | None]
    """A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`."""
    result_when: NotRequired[str | None]
    """A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded."""
    hide: NotRequired[list[str]]
    """JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards."""
    bind: NotRequired[dict[str, str]]
    """Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field."""
    any_destination: NotRequired[bool]
    """If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again."""


class PatchedMemberChangeRequest(TypedDict):
    name: NotRequired[str]
    roles: NotRequired[list[Literal["admin", "integrator", "reviewer", "auditor", "relay", "tool_runner"]]]
    """An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."""
    external_id: NotRequired[str | None]
    """The member's id in your own system. You can use this id in `on_behalf_of`."""
    groups: NotRequired[list[str]]
    """The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case."""


class PatchedMemoryChangeRequest(TypedDict):
    text: NotRequired[str]
    """The corrected text of the memory."""
    subject: NotRequired[str | None]
    """Moves the memory to this subject, so that only runs with this subject recall it. Null changes nothing."""
    shared: NotRequired[bool]
    """`true` shares the memory with every run of the agent, for every customer. To stop sharing, give a `subject`."""
    if_version: NotRequired[int]
    """The version that you last read. Returns 409 if the memory has changed since then."""


class Headers2(TypedDict):
    credential: str


class PatchedOAuthAppRequest(TypedDict):
    name: NotRequired[str]
    """Users see this name when they connect, so name the system, such as `Gitea`."""
    client_id: NotRequired[str]
    """The client id that the system gave you."""
    credential: NotRequired[str | None]
    """The id or name of the credential that holds the client secret. A public client has none."""
    authorize_url: NotRequired[str]
    """The page on which a user grants access. Its own query is kept, such as `?access_type=offline`."""
    token_url: NotRequired[str]
    """The URL that issues and refreshes tokens."""
    origins: NotRequired[list[str]]
    """The only origins that users' tokens are sent to, such as `https://git.example`."""
    scope: NotRequired[str | None]
    """The scopes to ask for, separated by spaces."""
    confirm_url: NotRequired[str | None]
    """A page of your own product that makes sure that a link was opened by its user. The browser arrives there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is signed in."""
    connect_within_seconds: NotRequired[int]
    """How long a link lasts, and a call waits for its user. The default is one day."""
    secret_in: NotRequired[Literal["header", "body"]]
    """Where a token request carries the client secret. The default is `header`."""
    resource: NotRequired[str | None]
    """The `resource` to ask for, as MCP servers need."""
    issuer: NotRequired[str | None]
    """The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the origin of `authorize_url` or `token_url`."""
    requires_iss: NotRequired[bool]
    """True refuses an answer that has no `iss`."""
    disconnect_users: NotRequired[bool]
    """A new `token_url`, `client_id`, origin or scope deletes every user's tokens, so while users are connected it needs this to be true. The users are then asked to connect again."""


class Headers3(TypedDict):
    secret: str | None


class PatchedOwnSettingsRequest(TypedDict):
    instructions: NotRequired[str]
    """Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in every run that you start for nobody else."""


class PatchedPromptRequest(TypedDict):
    name: NotRequired[str]
    description: NotRequired[str]
    """What the prompt is for. This is shown to people, and is not part of the run's input."""
    agent: NotRequired[str | None]
    """The id or name of the default agent. A run or a schedule can name another agent."""
    text: NotRequired[str]
    """The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is replaced with that parameter's value as text. Placeholders inside a value are left as they are."""
    parameters: NotRequired[dict[str, Any] | None]
    """An optional JSON Schema for the parameters, which must declare every placeholder in `properties`. A property's `default` is used when a run omits that parameter."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class PatchedRolloutChangeRequest(TypedDict):
    percent: NotRequired[float]
    """The percentage of new runs that use the candidate version. Forks and child runs take no part."""
    auto_rollback: NotRequired[bool]
    """Whether to roll the candidate back automatically when it is clearly worse; the default is true. Clearly worse means that each version has at least 5 runs, the candidate's success rate is at least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as independent, so one busy customer can sway it."""


class PatchedRubricRequest(TypedDict):
    name: NotRequired[str]
    criteria: NotRequired[list[CriterionRequest]]
    """What the work is scored on. Every criterion must reach its threshold for the work to pass."""
    examples: NotRequired[list[ExampleRequest]]
    """Scored examples that calibrate the evaluator."""


class PatchedTemplateRequest(TypedDict):
    manifest: NotRequired[str]
    """A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults."""
    name: NotRequired[str]


class PatchedTenantRequest(TypedDict):
    name: NotRequired[str]
    allow_self_review: NotRequired[bool]
    """If true, a reviewer may decide a `review` in a run that they started or steered, or that was started for them."""
    budgets: NotRequired[BudgetsRequest]
    email_notices: NotRequired[bool]
    """If true (the default), people get an email when an inbox item waits for them. The operator must have set `RETINUE_EMAIL_URL`."""
    allow_passwords: NotRequired[bool]
    """If false, people can sign in to the console only through an identity provider. API keys still work."""
    require_totp: NotRequired[bool]
    """If true, everyone who signs in with a password must set up an authenticator app."""
    retention_days: NotRequired[int | None]
    """A run is erased this many days after it ends. If not set, runs are kept. A thread, fork or run tree is kept until its youngest run is due. A run is also kept while it has a legal hold, an unknown outcome in the inbox, or a schedule that it created."""
    legal_hold: NotRequired[bool]
    """While true, no run or file can be erased, and the tenant cannot be deleted."""


class PatchedWebhookChangeRequest(TypedDict):
    url: NotRequired[str]
    """The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin."""
    events: NotRequired[list[str]]
    """The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none."""
    groups: NotRequired[list[str]]
    """For a Slack webhook, send only the notices for these groups. An empty list sends all notices."""
    channel: NotRequired[str | None]
    """For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests."""
    bot_token: NotRequired[str]
    """For a `slack_app`, the Bot User OAuth Token, which starts with `xoxb-`."""
    signing_secret: NotRequired[str]
    """For a `slack_app`, the Signing Secret from the app's Basic Information."""
    enabled: NotRequired[bool]
    """While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again."""


class PatchedWorkspaceRequest(TypedDict):
    name: NotRequired[str]
    """The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. The name `run` is reserved."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class PauseRequest(TypedDict):
    reason: NotRequired[str | None]
    """Why you are pausing. The reason is shown as `pause_reason`, and is kept in the audit log."""


PlacementRequest = TypedDict(
    "PlacementRequest",
    {
        "in": Literal["path", "query", "header", "body", "whole_body"],
        "name": NotRequired[str],
        "content_type": NotRequired[str],
        "style": NotRequired[Literal["comma", "space", "pipe", "spread", "brackets", "json", "tab", "label", "matrix"]],
    },
)


class PlannerRequest(TypedDict):
    """
    Another agent that turns the request into a specification before the work begins. If information is missing,
    the planner can ask up to five questions, and the run is `waiting_for_input` meanwhile.
    """

    agent: str
    """The id or name of the agent that plans."""
    max_sprints: NotRequired[int]
    """The maximum number of sprints that the planner may split the work into."""
    task_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema. If set, the planner returns one task that matches the schema, instead of a goal and outcomes."""


class PreviewRequest(TypedDict):
    """
    A read that fetches facts for rules and reviewers. The read needs no grant, and the model never sees its
    result. The preview runs before the verdict, again before sending if the call has waited, and after a successful
    write. If the preview fails, is withheld, is truncated or exceeds 60,000 characters, the call is not sent.
    """

    tool: str
    """The id or name of the tool to call."""
    arguments: NotRequired[dict[str, str]]
    """A CEL expression for each argument of the preview tool, such as `{"order": "args.order"}`."""
    require: NotRequired[str | None]
    """A CEL condition that must be true, such as `args.cents <= preview.paid_cents`. Otherwise the call is denied and no reviewer is asked, even for an allowed or edited call. The agent is shown the expression, but not the preview."""
    watch: NotRequired[str | None]
    """A CEL expression whose value must not change while the call waits, such as `preview.refunded_cents`. If the value differs from what the reviewer saw, even because of an edit, the call is `superseded` and the agent is told."""


class PriceRequest(TypedDict):
    """A model's prices, in US dollars per million tokens."""

    input: Decimal | float | str
    """The price of input tokens."""
    output: Decimal | float | str
    """The price of output tokens."""
    cache_write: NotRequired[Decimal | float | str]
    """The price of tokens written to the prompt cache. The default is 1.25 times `input`."""
    cache_read: NotRequired[Decimal | float | str]
    """The price of tokens read from the prompt cache. The default is the same as `input`."""


class PromoteRequest(TypedDict):
    version: int
    """The number of the version to make live."""
    force: NotRequired[bool]
    """Promote the version even if it has not passed `required_eval_set`. The audit log shows that it was forced."""


class PromptRequest(TypedDict):
    name: str
    description: NotRequired[str]
    """What the prompt is for. This is shown to people, and is not part of the run's input."""
    agent: NotRequired[str | None]
    """The id or name of the default agent. A run or a schedule can name another agent."""
    text: str
    """The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is replaced with that parameter's value as text. Placeholders inside a value are left as they are."""
    parameters: NotRequired[dict[str, Any] | None]
    """An optional JSON Schema for the parameters, which must declare every placeholder in `properties`. A property's `default` is used when a run omits that parameter."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class ProposalRequest(TypedDict):
    instructions: str
    """The proposed instructions."""


class ProviderTestRequest(TypedDict):
    model: NotRequired[str]
    """The tier or the model id to test."""


class ReasonRequest(TypedDict):
    reason: NotRequired[str]
    """Why you are doing this. The reason stays in the audit log, so do not name anyone in it."""


class ReconcileRequest(TypedDict):
    """
    A read that checks whether a write took effect. Retinue calls the read once when the write's outcome is
    unknown, and stores the result as the call's `reconciliation`. The read needs no grant.
    """

    tool: str
    """The id or name of the tool to call."""
    arguments: NotRequired[dict[str, str]]
    """A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`."""
    happened: str
    """A CEL condition over the read's `result`; true marks the write as succeeded. False leaves the outcome unknown, because the request may still arrive. Make the check specific to this call, ideally by `call.id`."""


class RejectRequest(TypedDict):
    on_behalf_of: NotRequired[str | None]
    """The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person."""
    note: NotRequired[str]
    """A note for people and the audit log. The model never sees the note."""
    reason: NotRequired[str]
    """Why the call is rejected. The model reads this text."""
    stop_run: NotRequired[bool]
    """If true, cancel the run instead of letting the agent continue."""


class ReplyRequest(TypedDict):
    input: str
    """The text of the message to the agent."""
    files: NotRequired[list[str]]
    """Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able to read each file. The run gets a copy under `run/input/`, which everyone who can read the run can download."""
    interrupt: NotRequired[bool]
    """If true, every call that has not been sent becomes `superseded`, even if it was approved, and earlier `confirmed` entries stop counting. Child runs of the run and of its thread are cancelled. A call that is already executing cannot be stopped, and an approved schedule stays."""
    if_waiting_since: NotRequired[str]
    """The `created_at` of the inbox item that you are responding to. If the run is no longer waiting on that item, the response is a 409."""


class ReplyToCustomerRequest(TypedDict):
    text: str
    """The reply, which the customer receives as it is."""


class ReportRequest(TypedDict):
    result: NotRequired[Any]
    """The result of a call that succeeded."""
    error: NotRequired[Any]
    """What went wrong, as text or JSON. An error does not prove that a write did nothing, so a write that cannot be reversed is then `outcome_unknown`, unless the tool `fails_cleanly`."""
    nothing_happened: NotRequired[bool]
    """With `error`: true if you are sure that the call had no effect. The call then fails."""


class ResolveCallRequest(TypedDict):
    happened: bool
    """Whether the call took effect in the other system. After `false`, a repeat of the call needs a review."""
    result: NotRequired[Any]
    """What you found, such as a receipt number. The model reads this as the call's result."""


class RestoreRequest(TypedDict):
    path: str
    """The path of the file to restore."""
    version: int
    """The version to restore."""
    if_version: NotRequired[int]
    """The version that you last read. Returns 409 if the file now has another version."""


class ReviewersRequest(TypedDict):
    """
    Who must approve a call. If several rules name reviewers, every rule must be satisfied. A person who is in
    two of the groups counts for both.
    """

    group: NotRequired[str]
    """A group name from members' `groups`, in any case. The default, `role:reviewer`, is every reviewer."""
    count: NotRequired[int]
    """How many different reviewers from the group must approve."""
    escalate_to: NotRequired[str | None]
    """A second group that is notified, and may also approve, after `escalate_after_seconds`. The `count` stays the same. The escalation applies only to this rule, so repeat it in other rules that can match the same call."""
    escalate_after_seconds: NotRequired[int | None]
    """How long an approval waits before it escalates. Required with `escalate_to`."""


class RoleMappingRequest(TypedDict):
    """The values of the roles claim that give each role. A person with none of them cannot sign in."""

    admin: NotRequired[list[str]]
    """A person is an admin if the roles claim has any of these values."""
    integrator: NotRequired[list[str]]
    """A person is an integrator if the roles claim has any of these values."""
    reviewer: NotRequired[list[str]]
    """A person is a reviewer if the roles claim has any of these values."""
    auditor: NotRequired[list[str]]
    """A person is an auditor if the roles claim has any of these values."""


class RollBackRequest(TypedDict):
    reason: NotRequired[str]
    """Why you are rolling back. This becomes the rollout's `reason`."""


class RollbackRequest(TypedDict):
    version: int
    """The number of a version that was live earlier."""


class RotationRequest(TypedDict):
    overlap_seconds: NotRequired[int]
    """For how many seconds Retinue also signs with the old secret, so that you can deploy the new one. The default is a day. Use 0 if the old secret has leaked."""


class RubricRequest(TypedDict):
    name: str
    criteria: list[CriterionRequest]
    """What the work is scored on. Every criterion must reach its threshold for the work to pass."""
    examples: NotRequired[list[ExampleRequest]]
    """Scored examples that calibrate the evaluator."""


class RulePartRequest(TypedDict):
    argument: str
    """The argument to compare, such as `cents`, or `refund.amount` for a field inside an argument."""
    comparison: Literal["under", "at_most", "over", "at_least", "is", "is_not", "contains"]
    """Money takes `under`, `at_most`, `over` and `at_least`. Other numbers also take `is` and `is_not`. Text takes `is`, `is_not` and `contains`, and a boolean takes `is`."""
    value: Any
    """The value to compare with. For money, give a text with its currency, such as `"$20"`, or a number in the argument's own unit, such as `2000` for cents. Responses have the number."""
    currency: NotRequired[str | None]
    """The currency of `value`. Required if another argument names the currency. The part then applies only to calls in this currency."""
    gate: Literal["allow", "confirm", "review", "deny"]
    """The gate for matching calls."""
    reviewers: NotRequired[ReviewersRequest | None]
    up_to: NotRequired[Any]
    """With `allow`: the highest total of matching calls that runs with no approval, written like `value`. Past that total, a call gets the rule's `otherwise`, or `review`."""
    adds_up: NotRequired[bool | None]
    """With `over` or `at_least`, the running total is compared too, so that an amount cannot be split to get round the part. False turns that off."""


class RunLimitsRequest(TypedDict):
    """The limits for one run. A limit can be changed, but cannot be removed with null."""

    max_steps: NotRequired[int]
    """The maximum number of model responses in a run. The default is 50."""
    max_output_tokens: NotRequired[int]
    """The maximum number of tokens in one model response, including thinking. The default is 16,000."""
    max_total_tokens: NotRequired[int]
    """The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit."""
    max_cost_usd: NotRequired[Decimal | float | str]
    """The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`."""
    max_working_seconds: NotRequired[int]
    """The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit."""


class ScheduleLimitsRequest(TypedDict):
    """Limits for each run that the schedule starts. A limit cannot be higher than the agent's. Null removes a limit."""

    max_steps: NotRequired[int | None]
    """The maximum number of model responses in a run. The default is 50."""
    max_output_tokens: NotRequired[int | None]
    """The maximum number of tokens in one model response, including thinking. The default is 16,000."""
    max_total_tokens: NotRequired[int | None]
    """The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit."""
    max_cost_usd: NotRequired[Decimal | float | str | None]
    """The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`."""
    max_working_seconds: NotRequired[int | None]
    """The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit."""


class ScheduleRequest(TypedDict):
    name: str
    cron: str
    """When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*/7` means minutes 0, 7, ... 56 of every hour. Misleading lines are refused, such as `*/45 * * * *` or a line with both a day and a weekday."""
    time_zone: NotRequired[str]
    """The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks change, a fixed time that is skipped fires as the new hour begins, and one that is repeated fires only the first time. If the minute or hour starts with `*`, the schedule follows real time and fires in both repeated hours."""
    missed: NotRequired[Literal["run_once", "skip"]]
    """What to do about times that were missed during an outage. `run_once` (the default) starts one run for all of the missed times. `skip` starts a run only if a time was due in the last 5 minutes."""
    enabled: NotRequired[bool]
    """Whether the schedule starts runs. The default is true."""
    agent: NotRequired[str]
    """The id or name of the agent to run. Required unless the saved `prompt` names an agent."""
    input: NotRequired[str | None]
    """The request for each run. Give either `input` or `prompt`."""
    prompt: NotRequired[str | None]
    """The id or name of a saved prompt to use in place of `input`."""
    parameters: NotRequired[dict[str, Any] | None]
    """Values for the placeholders of the saved `prompt`."""
    limits: NotRequired[ScheduleLimitsRequest]
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    user: NotRequired[str | None]
    """The `user` of each run."""
    context: NotRequired[dict[str, Any]]
    """The `context` of each run. The model never sees it."""


class SchemeAuthRequest(TypedDict):
    """
    The credential for one of the document's security schemes, which says where the secret goes. Add `basic` for
    a user name, or `oauth2` to have Retinue fetch tokens.
    """

    credential: NotRequired[str]
    """The id or name of the credential that holds the secret. With an `oauth_app`, this is empty."""
    oauth_app: NotRequired[str]
    """The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected."""
    header: NotRequired[str]
    """The header that carries the secret, such as `X-API-Key`. The default is `Authorization`."""
    query: NotRequired[str]
    """The query parameter that carries the secret, such as `api_key`."""
    body: NotRequired[str]
    """The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`."""
    prefix: NotRequired[str]
    """Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`."""
    basic: NotRequired[BasicRequest]
    oauth2: NotRequired[OAuth2Request]


class ScriptedDecisionRequest(TypedDict):
    """A scripted reviewer's decision for the tool calls that match `tool` and `arguments`."""

    tool: NotRequired[str]
    """The tool's name. If omitted, the decision matches calls to any tool."""
    arguments: NotRequired[dict[str, Any]]
    """Arguments that a call must have to match. The call may have other arguments too."""
    decision: Literal["approve", "reject", "expire"]
    """Whether to approve the call, reject the call, or let its approval expire."""
    reason: NotRequired[str]
    """For a rejection, the reason that the agent is given."""


class SelectionRequest(TypedDict):
    """Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list."""

    access: NotRequired[Literal["read", "write"] | None]
    """`read` selects the read-only tools. Until a tool is accepted, its suggested access counts."""
    tags: NotRequired[list[str]]
    """Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them."""
    methods: NotRequired[list[Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]]]
    """HTTP methods, such as `GET`."""
    names: NotRequired[list[str]]
    """Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored."""


class SideEffectsRequest(TypedDict):
    """What a call to the tool does. Together with `risk`, the side effects decide the default gate."""

    access: Literal["read", "write"]
    """`read` if the tool changes nothing, and otherwise `write`."""
    reversible: NotRequired[bool]
    """True if the write can be undone."""
    idempotent: NotRequired[bool]
    """True if sending a call again with the same `Idempotency-Key` is safe, so that Retinue may retry the call."""
    repeatable: NotRequired[bool]
    """True if making the same write twice is normal, as with a shell command. Otherwise a repeated write needs a review."""
    fails_cleanly: NotRequired[bool]
    """True if an error from this tool always means that nothing happened. Otherwise Retinue assumes that some errors may follow a write that took effect."""
    summary: NotRequired[str]
    """A short description of the effect for reviewers, such as `Pays money out`."""


class SkippedRequest(TypedDict):
    name: str
    """The name of the operation or MCP tool."""
    reason: str
    """Why the operation or MCP tool could not be imported."""


class SpendingCeilingRequest(TypedDict):
    """
    The most that the tenant may spend on the operator's model providers, in US dollars. Only the operator can change
    it. Spending on the tenant's own providers does not count. Null removes a limit.
    """

    daily_usd: NotRequired[Decimal | float | str | None]
    """The maximum spending in one calendar day, in UTC."""
    monthly_usd: NotRequired[Decimal | float | str | None]
    """The maximum spending in one calendar month, in UTC."""


class StageRequest(TypedDict):
    """
    A stage of a run, with its own limits. A run that reaches one of these limits is `needs_human` with
    `stage_limit`, regardless of `on_failure`. Resuming the run resets the stage's usage; returning to the stage
    does not.
    """

    name: str
    description: NotRequired[str]
    """What the stage is for. The model reads this text."""
    max_steps: NotRequired[int | None]
    """The maximum number of model responses in this stage."""
    max_tokens: NotRequired[int | None]
    """The maximum number of input and output tokens in this stage, including cached tokens. The step that exceeds the limit is allowed to finish."""


class StartRunRequest(TypedDict):
    input: NotRequired[str]
    """The request for the agent. Give either `input` or `prompt`."""
    files: NotRequired[list[str]]
    """Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able to read each file. The run gets a copy under `run/input/`, which everyone who can read the run can download."""
    interrupt: NotRequired[bool]
    """If true, every call that has not been sent becomes `superseded`, even if it was approved, and earlier `confirmed` entries stop counting. Child runs of the run and of its thread are cancelled. A call that is already executing cannot be stopped, and an approved schedule stays."""
    agent: NotRequired[str]
    """The id or name of the agent to run. Required unless the saved `prompt` names an agent."""
    prompt: NotRequired[str]
    """The id or name of a saved prompt to use in place of `input`."""
    parameters: NotRequired[dict[str, Any]]
    """Values for the placeholders of the saved `prompt`. A missing or unknown parameter is a 400."""
    thread: NotRequired[str | None]
    """Your own key for a conversation, such as `chat-42`. If the thread's last run has not ended, the input becomes a message to that run, which also takes this request's `metadata`, `confirmed` and lower `limits`. Otherwise a new run continues with the thread's conversation and files, the agent's current version and fresh limits."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    limits: NotRequired[RunLimitsRequest]
    """Limits for this run. A limit cannot be higher than one that is set on the agent."""
    on_behalf_of: NotRequired[str | None]
    """The id or external id of the member that the run works for. The agent receives that member's standing `instructions`, and that member cannot `review` the run's calls."""
    user: NotRequired[str | None]
    """Your own id for the end user, who need not be a member. Usage is metered by this id, and a tool with an `oauth_app` acts in this user's account. Child runs, forks, undos and the later runs of a `thread` have the same user."""
    confirmed: NotRequired[list[ConfirmationRequest]]
    """Calls that the user has already asked for explicitly. Each entry lets one call pass a `confirm` of the default gate. An entry never answers a `review`, or a `confirm` that a policy, a cap or the agent's autonomy requires."""
    context: NotRequired[dict[str, Any]]
    """Facts that CEL expressions can read, such as `{"customer": "C-1"}`. The model never sees them. Later runs of a `thread` can omit `context`, and a different context or agent is a 409."""


class StatedResultRequest(TypedDict):
    """A scripted response for the tool calls that match `tool` and `arguments`."""

    tool: str
    """The tool's name."""
    arguments: NotRequired[dict[str, Any]]
    """Arguments that a call must have to match. The call may have other arguments too."""
    result: NotRequired[Any]
    """The response body that the tool returns."""
    http_status: NotRequired[int]
    """The HTTP status that the tool returns. The default is 200."""
    response_headers: NotRequired[dict[str, str]]
    """The response headers that the tool returns, such as `location`, with names in lower case."""
    fault: NotRequired[Literal["timeout", "down"]]
    """A failure to simulate in place of a response: `timeout` (no response) or `down` (no connection)."""


class SyncRequest(TypedDict):
    user: NotRequired[str]
    """For a source with an `oauth_app`, the connected user whose account this request lists the tools with. By default no user's token is sent."""


class TemplateRequest(TypedDict):
    manifest: str
    """A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults."""
    name: str


class TenantTemplateRequest(TypedDict):
    template: NotRequired[str | None]
    """The tenant's template. A request takes an id or a name, and a response has the name."""
    variables: NotRequired[dict[str, str]]
    """The tenant's text for each `${{ name }}` in the template."""
    credentials: NotRequired[dict[str, str]]
    """Maps the name of each credential that the template needs to its secret, which is stored as the tenant's credential. The first tool that uses the credential sets its origins."""


class TiersRequest(TypedDict):
    """
    The model id for each tier. An agent can name a tier as its `model`. The defaults are Claude's models. An
    `openai` provider has no defaults, and uses `balanced` for a tier that is not set.
    """

    fast: NotRequired[str]
    """The model id for the `fast` tier."""
    balanced: NotRequired[str]
    """The model id for the `balanced` tier, which agents use by default."""
    strong: NotRequired[str]
    """The model id for the `strong` tier."""


class TryRequest(TypedDict):
    arguments: NotRequired[dict[str, Any]]
    """The arguments to call the tool with."""
    user: NotRequired[str]
    """For a tool with an `oauth_app`, the user whose account to call it with."""


class VerifierRequest(TypedDict):
    """
    An agent that scores each call before the call is sent or a reviewer is asked, and again after an edit. A
    verifier can only make the gate stricter. A call needs a `review` if the verifier gives no answer, or passes a
    call that it denied earlier.
    """

    agent: str
    """The id or name of the agent that scores the calls."""
    rubric: str
    """The id or name of the rubric that calls are scored against."""
    if_failed: NotRequired[Literal["deny", "review"]]
    """The gate for a call that fails verification. With `deny`, the agent gets the findings and can try again."""


class VerifyRequest(TypedDict):
    """How Retinue checks that a request comes from the sender. A request that fails the check gets a 401."""

    kind: Literal["standard", "github", "stripe", "slack", "token"]
    """How the sender signs. `standard` is Standard Webhooks, including Svix. `github` also fits Gitea and Forgejo. With `token`, the sender puts the secret itself in a header."""
    credential: str
    """The id or name of the credential that holds the shared secret."""
    header: NotRequired[str | None]
    """For `token`, the header that has the secret, such as `X-Gitlab-Token`. The default is `Authorization`, with or without `Bearer`."""


class WebhookCreationRequest(TypedDict):
    url: NotRequired[str]
    """The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin. Leave this out for a `slack_app`, unless Slack's API is at another address for you, as for GovSlack."""
    events: NotRequired[list[str]]
    """The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none."""
    groups: NotRequired[list[str]]
    """For a Slack webhook, send only the notices for these groups. An empty list sends all notices."""
    channel: NotRequired[str | None]
    """For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests."""
    bot_token: NotRequired[str]
    """For a `slack_app`, the Bot User OAuth Token, which starts with `xoxb-`."""
    signing_secret: NotRequired[str]
    """For a `slack_app`, the Signing Secret from the app's Basic Information."""
    enabled: NotRequired[bool]
    """While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again."""
    format: NotRequired[Literal["standard", "slack", "slack_app"]]
    """`standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style incoming webhook when an inbox item waits for a person. `slack_app` posts the same notices as a Slack app, and gives an approval buttons to approve and reject it."""


class WorkspaceRequest(TypedDict):
    name: str
    """The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. The name `run` is reserved."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class AcceptManyRequest(TypedDict):
    risk: NotRequired[Literal["low", "medium", "high"]]
    """The risk to use instead of the suggested risk."""
    side_effects: NotRequired[SideEffectsRequest]
    """The side effects to use instead of the suggested side effects."""
    destinations: NotRequired[list[str]]
    """Replaces the tool's `destinations`: further arguments that say where data or money goes."""
    untrusted_output: NotRequired[bool]
    """True if outsiders can write any field of the tool's results, as with an inbox."""
    as_of: NotRequired[str]
    """The source's `synced_at` when you reviewed the change. Returns 409 if a later sync changed the tool."""
    tools: NotRequired[list[str]]
    """The ids or names of the tools to accept. Give either `tools` or `source`."""
    source: NotRequired[str]
    """The id or name of a tool source. Accepts the source's pending tools."""
    select: NotRequired[NarrowingRequest]
    """With `source`: accepts only the tools that this selects."""


class AcceptRequest(TypedDict):
    risk: NotRequired[Literal["low", "medium", "high"]]
    """The risk to use instead of the suggested risk."""
    side_effects: NotRequired[SideEffectsRequest]
    """The side effects to use instead of the suggested side effects."""
    destinations: NotRequired[list[str]]
    """Replaces the tool's `destinations`: further arguments that say where data or money goes."""
    untrusted_output: NotRequired[bool]
    """True if outsiders can write any field of the tool's results, as with an inbox."""
    as_of: NotRequired[str]
    """The source's `synced_at` when you reviewed the change. Returns 409 if a later sync changed the tool."""


class AgentRequest(TypedDict):
    instructions: str
    """What the agent should do, and how. The text goes into the model's system prompt."""
    model: NotRequired[str]
    """A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`."""
    provider: NotRequired[str | None]
    """The id or name of a model provider. Null uses the tenant's oldest provider."""
    effort: NotRequired[Literal["low", "medium", "high", "xhigh", "max"] | None]
    """How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider."""
    thinking: NotRequired[Literal["adaptive", "extended", "off"] | None]
    """Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting."""
    completion: NotRequired[Literal["explicit", "end_turn"]]
    """How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output."""
    on_failure: NotRequired[Literal["escalate", "end"]]
    """What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`."""
    output_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why."""
    context_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it."""
    context_management: NotRequired[ContextManagementRequest]
    pinned_tools: NotRequired[dict[str, int]]
    """Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned."""
    planner: NotRequired[PlannerRequest | None]
    evaluator: NotRequired[EvaluatorRequest | None]
    name: str
    tools: NotRequired[list[str]]
    """The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms."""
    builtins: NotRequired[list[Literal["discovery", "platform", "files", "memory", "shell"]]]
    """Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs."""
    oversees: NotRequired[list[str]]
    """The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts."""
    autonomy: NotRequired[Literal["read_only", "supervised", "autonomous"]]
    """How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction."""
    autonomy_requires: NotRequired[AutonomyRequiresRequest | None]
    required_eval_set: NotRequired[str | None]
    """The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead."""
    inbox_group: NotRequired[str | None]
    """The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer."""
    inbox_due_seconds: NotRequired[int]
    """How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day."""
    question_expires_in_seconds: NotRequired[int]
    """How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues."""
    memory_subject: NotRequired[str | None]
    """A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread."""
    stages: NotRequired[list[StageRequest]]
    """Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`."""
    limits: NotRequired[LimitsRequest]
    budgets: NotRequired[BudgetsRequest]
    auto_pause: NotRequired[AutoPauseRequest | None]
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""


class AuthRequest(TypedDict):
    """How requests are authenticated. With only a `credential` or an `oauth_app`, a bearer token is sent."""

    credential: NotRequired[str]
    """The id or name of the credential that holds the secret. With an `oauth_app`, this is empty."""
    oauth_app: NotRequired[str]
    """The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected."""
    header: NotRequired[str]
    """The header that carries the secret, such as `X-API-Key`. The default is `Authorization`."""
    query: NotRequired[str]
    """The query parameter that carries the secret, such as `api_key`."""
    body: NotRequired[str]
    """The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`."""
    prefix: NotRequired[str]
    """Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`."""
    basic: NotRequired[BasicRequest]
    oauth2: NotRequired[OAuth2Request]


class BacktestRequest(TypedDict):
    name: NotRequired[str]
    gate: Literal["allow", "confirm", "review", "deny"]
    """The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides."""
    tool: NotRequired[str | None]
    """The id or name of the tool that the policy applies to. Null means every tool."""
    agent: NotRequired[str | None]
    """The id or name of the agent that the policy applies to. Null means every agent."""
    when: NotRequired[str | None]
    """A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`."""
    loosens: NotRequired[bool]
    """If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply."""
    reviewers: NotRequired[ReviewersRequest | None]
    expires_in_seconds: NotRequired[int | None]
    """How long an approval stays pending, three days by default. If several policies match, the shortest time applies."""
    replaces: NotRequired[str]
    """The id or name of an existing policy that the draft would replace."""
    since: NotRequired[str]
    """Only examine calls made at or after this time."""
    until: NotRequired[str]
    """Only examine calls made before this time."""


class BatchItemRequest(TypedDict):
    """The fields of one run, as for `POST /v1/runs`. An item with a `thread` fails if the thread has a live run."""

    input: NotRequired[str]
    """The request for the agent. Give either `input` or `prompt`."""
    files: NotRequired[list[str]]
    """Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able to read each file. The run gets a copy under `run/input/`, which everyone who can read the run can download."""
    prompt: NotRequired[str]
    """The id or name of a saved prompt to use in place of `input`."""
    parameters: NotRequired[dict[str, Any]]
    """Values for the placeholders of the saved `prompt`. A missing or unknown parameter is a 400."""
    thread: NotRequired[str | None]
    """Your own key for a conversation, such as `chat-42`. If the thread's last run has not ended, the input becomes a message to that run, which also takes this request's `metadata`, `confirmed` and lower `limits`. Otherwise a new run continues with the thread's conversation and files, the agent's current version and fresh limits."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    limits: NotRequired[RunLimitsRequest]
    """Limits for this run. A limit cannot be higher than one that is set on the agent."""
    on_behalf_of: NotRequired[str | None]
    """The id or external id of the member that the run works for. The agent receives that member's standing `instructions`, and that member cannot `review` the run's calls."""
    user: NotRequired[str | None]
    """Your own id for the end user, who need not be a member. Usage is metered by this id, and a tool with an `oauth_app` acts in this user's account. Child runs, forks, undos and the later runs of a `thread` have the same user."""
    confirmed: NotRequired[list[ConfirmationRequest]]
    """Calls that the user has already asked for explicitly. Each entry lets one call pass a `confirm` of the default gate. An entry never answers a `review`, or a `confirm` that a policy, a cap or the agent's autonomy requires."""
    context: NotRequired[dict[str, Any]]
    """Facts that CEL expressions can read, such as `{"customer": "C-1"}`. The model never sees them. Later runs of a `thread` can omit `context`, and a different context or agent is a 409."""


class CapDraftRequest(TypedDict):
    name: NotRequired[str]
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
    gate: Literal["confirm", "review", "deny"]
    """The gate for a call that would take the total above `max`."""
    reviewers: NotRequired[ReviewersRequest | None]
    """Who must approve a call that would take the total above `max`."""
    replaces: NotRequired[str]
    """The id or name of an existing cap that the draft would replace."""


class CapRequest(TypedDict):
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
    gate: Literal["confirm", "review", "deny"]
    """The gate for a call that would take the total above `max`."""
    reviewers: NotRequired[ReviewersRequest | None]
    """Who must approve a call that would take the total above `max`."""


class DraftRequest(TypedDict):
    """Changes to the live version. A field that is left out keeps its value from the live version."""

    instructions: NotRequired[str]
    """New instructions for the agent."""
    model: NotRequired[str]
    """A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`."""
    provider: NotRequired[str | None]
    """The id or name of a model provider. Null uses the tenant's oldest provider."""
    effort: NotRequired[Literal["low", "medium", "high", "xhigh", "max"] | None]
    """How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider."""
    thinking: NotRequired[Literal["adaptive", "extended", "off"] | None]
    """Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting."""
    completion: NotRequired[Literal["explicit", "end_turn"]]
    """How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output."""
    on_failure: NotRequired[Literal["escalate", "end"]]
    """What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`."""
    output_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why."""
    context_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it."""
    context_management: NotRequired[ContextManagementRequest]
    pinned_tools: NotRequired[dict[str, int]]
    """Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned."""
    planner: NotRequired[PlannerRequest | None]
    evaluator: NotRequired[EvaluatorRequest | None]
    from_version: NotRequired[int]
    """The number of a version to copy from, instead of the live version."""
    parts: NotRequired[
        list[
            Literal[
                "instructions",
                "model",
                "provider",
                "effort",
                "thinking",
                "completion",
                "on_failure",
                "output_schema",
                "context_schema",
                "context_management",
                "pinned_tools",
                "planner",
                "evaluator",
            ]
        ]
    ]
    """Copy only these fields from `from_version`."""


class ExpectRequest(TypedDict):
    """The checks that a trial must pass. In a PATCH, null removes any check except `output`."""

    status: NotRequired[Literal["completed", "failed", "needs_human", "waiting_for_input"]]
    """The status that the run must end with. If `status`, `outcome` and `stop_reason` are all omitted, an `expected` case must end as `completed`."""
    outcome: NotRequired[Literal["success", "partial", "failed"]]
    """The outcome that the agent must report."""
    stop_reason: NotRequired[str]
    """The stop reason that the run must end with. A breakdown, such as `provider_error` or `budget`, fails the trial unless it is named here."""
    output: NotRequired[Any]
    """The value that the run's output must equal. If the value is an object, the output may have other fields too."""
    output_contains: NotRequired[list[str]]
    """Strings that must all appear in the output, ignoring case."""
    output_lacks: NotRequired[list[str]]
    """Strings that must not appear in the output, ignoring case."""
    calls: NotRequired[list[CallPatternRequest]]
    """Calls that the agent must request, whatever the gate then decides. A call with invalid arguments does not count. `[]` means that the agent must call no tool at all, and null checks nothing."""
    in_order: NotRequired[bool]
    """If true, the agent must request `calls` in the order given."""
    forbidden: NotRequired[list[CallPatternRequest]]
    """Calls that the agent must not request. The trial also fails if an entry names a tool or an argument that does not exist, because that check could never fail."""
    approvals: NotRequired[list[str]]
    """The tool name of every call that must need a person's approval, once for each call. No other call may need approval."""
    max_steps: NotRequired[int]
    """The maximum number of steps, including the steps of child runs."""
    max_cost_usd: NotRequired[Decimal | float | str]
    """The maximum cost in US dollars, including child runs. The check fails if the model has no known price."""
    judge: NotRequired[JudgeRequest]
    """An agent that must pass the result against a rubric. The judge runs only if every other check passes."""


class HttpRequest(TypedDict):
    """
    The HTTP request that a call sends. Each request carries the headers `Idempotency-Key` (the call's id),
    `Retinue-Tenant`, `Retinue-Run` and `Retinue-Agent`, and is signed with `Retinue-Timestamp` and `Retinue-Signature`.
    A read follows up to five redirects, and sends no credential or signature to another origin.
    A write that is answered with 303 has succeeded.
    """

    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]
    url: str
    """The URL to call. A placeholder in the path, such as `{order}`, is replaced by that argument as one path segment. Private and local addresses are refused unless the operator allows their network."""
    auth: NotRequired[AuthRequest | None]
    extra_auth: NotRequired[list[AuthRequest]]
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: NotRequired[dict[str, str]]
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    body: NotRequired[Literal["json", "form", "none", "multipart", "raw"]]
    """The format of the request body. `multipart` is a form that can hold the tool's `file_arguments`. `raw` sends the `whole_body` argument as it is, as text or as a file. The default is `json` for POST, PUT and PATCH, and otherwise `none`."""
    arguments: NotRequired[dict[str, PlacementRequest]]
    """Where each argument goes, such as `{"ids": {"in": "query", "style": "comma"}}`. By default an argument goes in the body, or in the query if there is no body. A null is left out of a query, a header or a form. These cannot carry an empty list, so the model is asked to correct such a call."""
    idempotency_key: NotRequired[IdempotencyKeyRequest | None]
    succeeded_when: NotRequired[str | None]
    """A CEL condition over `result` and `response` that must be true for a 2xx response to count as a success. Use it for an API that reports errors with status 200."""


class McpServerRequest(TypedDict):
    """
    An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
    has sessions, each run has its own, which lasts until the run ends.
    """

    url: str
    """The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`."""
    auth: NotRequired[AuthRequest | None]
    extra_auth: NotRequired[list[AuthRequest]]
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: NotRequired[dict[str, str]]
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    prefer_sessions: NotRequired[bool]
    """Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session."""


class McpToolRequest(TypedDict):
    """
    An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
    has sessions, each run has its own, which lasts until the run ends.
    """

    url: str
    """The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`."""
    auth: NotRequired[AuthRequest | None]
    extra_auth: NotRequired[list[AuthRequest]]
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: NotRequired[dict[str, str]]
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    prefer_sessions: NotRequired[bool]
    """Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session."""
    tool: str
    """The tool's name on the MCP server."""


class ModelProviderRequest(TypedDict):
    name: str
    kind: NotRequired[Literal["anthropic", "bedrock", "vertex", "foundry", "openai"]]
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    credential: str
    """The id or name of the credential that holds the provider's key."""
    base_url: NotRequired[str]
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: NotRequired[dict[str, str | Headers]]
    """Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`."""
    workspace_id: NotRequired[str | None]
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: NotRequired[str | None]
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: NotRequired[str | None]
    """For `vertex`: the Google Cloud project."""
    tiers: NotRequired[TiersRequest]
    prices: NotRequired[dict[str, PriceRequest]]
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: NotRequired[str | None]
    """The id or name of the provider that runs continue with when this provider keeps failing."""
    max_silence_seconds: NotRequired[int | None]
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""


class NewBatchRequest(TypedDict):
    name: NotRequired[str]
    """A name for people to read. By default, the agent's name and the time."""
    max_cost_usd: NotRequired[Decimal | float | str | None]
    """The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before it would spend more."""
    agent: str
    """The id or name of the agent to run."""
    items: list[BatchItemRequest]
    """Up to 10,000 runs to start."""


class OpenApiRequest(TypedDict):
    """
    A Swagger 2.0 or OpenAPI 3 document. A tool's arguments are the operation's path, query and header parameters
    and the fields of its body. A JSON or form body that is not a plain object, or that shares a field name with a
    parameter, becomes one argument named `body`. A file is given as a workspace path.
    """

    document: NotRequired[str]
    """The document as JSON or YAML 1.2 text, of up to 10 MiB. Give either `document` or `url`."""
    url: NotRequired[str]
    """The URL to fetch the document from. The credential is sent only if this URL has the same origin as `base_url` or, without `base_url`, an origin that the credential already has."""
    base_url: NotRequired[str | None]
    """The API's base URL, which replaces every server that the document names, including a Swagger `basePath`. If you do not trust those servers, set `base_url` or the credential's `origins`."""
    auth: NotRequired[AuthRequest | None]
    extra_auth: NotRequired[list[AuthRequest]]
    """More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`."""
    headers: NotRequired[dict[str, str]]
    """Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`."""
    security: NotRequired[dict[str, SchemeAuthRequest]]
    """A credential for each security scheme of the document, such as `{"ApiKey": {"credential": "shop"}}`. Each operation is sent with those that its `security` asks for, in addition to `auth`."""


class OperatorProviderRequest(TypedDict):
    name: str
    kind: NotRequired[Literal["anthropic", "bedrock", "vertex", "foundry", "openai"]]
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    base_url: NotRequired[str]
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: NotRequired[dict[str, str | Headers1]]
    """Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value."""
    workspace_id: NotRequired[str | None]
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: NotRequired[str | None]
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: NotRequired[str | None]
    """For `vertex`: the Google Cloud project."""
    tiers: NotRequired[TiersRequest]
    prices: NotRequired[dict[str, PriceRequest]]
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: NotRequired[str | None]
    """The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both."""
    max_silence_seconds: NotRequired[int | None]
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""
    secret: str
    """The provider's key, as one line or as the text of a JSON key file. The API never returns it. A new value applies to every tenant's next model call. Give it again to move `base_url` to another server."""


class OperatorTenantRequest(TypedDict):
    name: str
    allowed_networks: NotRequired[list[str]]
    """Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`."""
    model_providers: NotRequired[list[str]]
    """The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these."""
    spending_ceiling: NotRequired[SpendingCeilingRequest]
    storage_quota_bytes: NotRequired[int]
    """The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB."""
    max_concurrent_runs: NotRequired[int]
    """How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately."""
    max_requests_per_minute: NotRequired[int]
    """The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately."""
    slug: str
    """The tenant's short name, such as `acme`. People enter the slug when they sign in."""
    admin_email: str
    """The email address of the tenant's first member."""
    template: NotRequired[str | None]
    """The tenant's template. A request takes an id or a name, and a response has the name."""
    variables: NotRequired[dict[str, str]]
    """The tenant's text for each `${{ name }}` in the template."""
    credentials: NotRequired[dict[str, str]]
    """Maps the name of each credential that the template needs to its secret, which is stored as the tenant's credential. The first tool that uses the credential sets its origins."""


class PatchedAgentChangeRequest(TypedDict):
    instructions: NotRequired[str]
    """What the agent should do, and how. The text goes into the model's system prompt."""
    model: NotRequired[str]
    """A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`."""
    provider: NotRequired[str | None]
    """The id or name of a model provider. Null uses the tenant's oldest provider."""
    effort: NotRequired[Literal["low", "medium", "high", "xhigh", "max"] | None]
    """How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider."""
    thinking: NotRequired[Literal["adaptive", "extended", "off"] | None]
    """Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting."""
    completion: NotRequired[Literal["explicit", "end_turn"]]
    """How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output."""
    on_failure: NotRequired[Literal["escalate", "end"]]
    """What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`."""
    output_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why."""
    context_schema: NotRequired[dict[str, Any] | None]
    """A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it."""
    context_management: NotRequired[ContextManagementRequest]
    pinned_tools: NotRequired[dict[str, int]]
    """Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned."""
    planner: NotRequired[PlannerRequest | None]
    evaluator: NotRequired[EvaluatorRequest | None]
    name: NotRequired[str]
    tools: NotRequired[list[str]]
    """The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms."""
    builtins: NotRequired[list[Literal["discovery", "platform", "files", "memory", "shell"]]]
    """Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs."""
    oversees: NotRequired[list[str]]
    """The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts."""
    autonomy: NotRequired[Literal["read_only", "supervised", "autonomous"]]
    """How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction."""
    autonomy_requires: NotRequired[AutonomyRequiresRequest | None]
    required_eval_set: NotRequired[str | None]
    """The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead."""
    inbox_group: NotRequired[str | None]
    """The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer."""
    inbox_due_seconds: NotRequired[int]
    """How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day."""
    question_expires_in_seconds: NotRequired[int]
    """How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues."""
    memory_subject: NotRequired[str | None]
    """A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread."""
    stages: NotRequired[list[StageRequest]]
    """Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`."""
    limits: NotRequired[LimitsRequest]
    budgets: NotRequired[BudgetsRequest]
    auto_pause: NotRequired[AutoPauseRequest | None]
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    if_version: NotRequired[int]
    """The version that you last read. A change of behaviour returns 409 if another version is now live."""


class PatchedCapRequest(TypedDict):
    name: NotRequired[str]
    tools: NotRequired[list[str]]
    """The ids or names of the tools whose calls count towards the cap."""
    per: NotRequired[str]
    """A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes."""
    amount: NotRequired[str]
    """A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`."""
    max: NotRequired[float]
    """The highest total that is allowed for one key, in the same unit as `amount`."""
    window_seconds: NotRequired[int]
    """How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes."""
    gate: NotRequired[Literal["confirm", "review", "deny"]]
    """The gate for a call that would take the total above `max`."""
    reviewers: NotRequired[ReviewersRequest | None]
    """Who must approve a call that would take the total above `max`."""


class PatchedCaseRequest(TypedDict):
    name: NotRequired[str]
    description: NotRequired[str]
    """A note about the case for people. The agent does not see it."""
    kind: NotRequired[Literal["expected", "failure", "safety"]]
    """What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A `failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a regression."""
    input: NotRequired[str]
    """The request that each trial starts with."""
    files: NotRequired[dict[str, str]]
    """Text files to put in the trial's `run/input/` folder, as an object from file name to content."""
    tool_results: NotRequired[list[StatedResultRequest]]
    """The responses that tools return in a trial, including for previews. Entries that match a call are used in order, and the last match is then reused. A call with no match is a divergence, which fails the trial, except that `files` and `shell` really run on the trial's own workspace."""
    decisions: NotRequired[list[ScriptedDecisionRequest]]
    """The decisions on calls that need approval in a trial. A call that matches no entry is approved."""
    answers: NotRequired[list[str]]
    """The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends."""
    expect: NotRequired[ExpectRequest]
    context: NotRequired[dict[str, Any]]
    """The `context` of each trial. The model never sees it."""


class PatchedModelProviderRequest(TypedDict):
    name: NotRequired[str]
    kind: NotRequired[Literal["anthropic", "bedrock", "vertex", "foundry", "openai"]]
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    credential: NotRequired[str]
    """The id or name of the credential that holds the provider's key."""
    base_url: NotRequired[str]
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: NotRequired[dict[str, str | Headers2]]
    """Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`."""
    workspace_id: NotRequired[str | None]
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: NotRequired[str | None]
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: NotRequired[str | None]
    """For `vertex`: the Google Cloud project."""
    tiers: NotRequired[TiersRequest]
    prices: NotRequired[dict[str, PriceRequest]]
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: NotRequired[str | None]
    """The id or name of the provider that runs continue with when this provider keeps failing."""
    max_silence_seconds: NotRequired[int | None]
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""


class PatchedOperatorProviderRequest(TypedDict):
    name: NotRequired[str]
    kind: NotRequired[Literal["anthropic", "bedrock", "vertex", "foundry", "openai"]]
    """`anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp."""
    base_url: NotRequired[str]
    """The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL."""
    headers: NotRequired[dict[str, str | Headers3]]
    """Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value."""
    workspace_id: NotRequired[str | None]
    """For `anthropic`: the workspace, if the key spans several workspaces."""
    region: NotRequired[str | None]
    """For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`."""
    project: NotRequired[str | None]
    """For `vertex`: the Google Cloud project."""
    tiers: NotRequired[TiersRequest]
    prices: NotRequired[dict[str, PriceRequest]]
    """Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies."""
    fallback: NotRequired[str | None]
    """The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both."""
    max_silence_seconds: NotRequired[int | None]
    """How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`."""
    secret: NotRequired[str]
    """The provider's key, as one line or as the text of a JSON key file. The API never returns it. A new value applies to every tenant's next model call. Give it again to move `base_url` to another server."""


class PatchedOperatorTenantChangeRequest(TypedDict):
    name: NotRequired[str]
    allowed_networks: NotRequired[list[str]]
    """Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`."""
    model_providers: NotRequired[list[str]]
    """The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these."""
    spending_ceiling: NotRequired[SpendingCeilingRequest]
    storage_quota_bytes: NotRequired[int]
    """The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB."""
    max_concurrent_runs: NotRequired[int]
    """How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately."""
    max_requests_per_minute: NotRequired[int]
    """The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately."""


class PatchedPlainRuleRequest(TypedDict):
    name: NotRequired[str]
    """Up to 60 characters. The names of the rule's policies and caps start with this name."""
    tool: NotRequired[str]
    """The id or name of the tool that the rule is about."""
    parts: NotRequired[list[RulePartRequest]]
    """Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first."""
    otherwise: NotRequired[Literal["confirm", "review", "deny"] | None]
    """The gate for calls that match no part. Null leaves them to the tool's default gate."""
    per: NotRequired[str | None]
    """What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up."""
    window_seconds: NotRequired[int]
    """How long a call counts towards a total. The default is a day."""


class PatchedPolicyRequest(TypedDict):
    name: NotRequired[str]
    gate: NotRequired[Literal["allow", "confirm", "review", "deny"]]
    """The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides."""
    tool: NotRequired[str | None]
    """The id or name of the tool that the policy applies to. Null means every tool."""
    agent: NotRequired[str | None]
    """The id or name of the agent that the policy applies to. Null means every agent."""
    when: NotRequired[str | None]
    """A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`."""
    loosens: NotRequired[bool]
    """If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply."""
    reviewers: NotRequired[ReviewersRequest | None]
    expires_in_seconds: NotRequired[int | None]
    """How long an approval stays pending, three days by default. If several policies match, the shortest time applies."""


class PatchedScheduleRequest(TypedDict):
    name: NotRequired[str]
    cron: NotRequired[str]
    """When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*/7` means minutes 0, 7, ... 56 of every hour. Misleading lines are refused, such as `*/45 * * * *` or a line with both a day and a weekday."""
    time_zone: NotRequired[str]
    """The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks change, a fixed time that is skipped fires as the new hour begins, and one that is repeated fires only the first time. If the minute or hour starts with `*`, the schedule follows real time and fires in both repeated hours."""
    missed: NotRequired[Literal["run_once", "skip"]]
    """What to do about times that were missed during an outage. `run_once` (the default) starts one run for all of the missed times. `skip` starts a run only if a time was due in the last 5 minutes."""
    enabled: NotRequired[bool]
    """Whether the schedule starts runs. The default is true."""
    agent: NotRequired[str]
    """The id or name of the agent to run. Required unless the saved `prompt` names an agent."""
    input: NotRequired[str | None]
    """The request for each run. Give either `input` or `prompt`."""
    prompt: NotRequired[str | None]
    """The id or name of a saved prompt to use in place of `input`."""
    parameters: NotRequired[dict[str, Any] | None]
    """Values for the placeholders of the saved `prompt`."""
    limits: NotRequired[ScheduleLimitsRequest]
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    user: NotRequired[str | None]
    """The `user` of each run."""
    context: NotRequired[dict[str, Any]]
    """The `context` of each run. The model never sees it."""


class PatchedToolRequest(TypedDict):
    name: NotRequired[str]
    description: NotRequired[str]
    """What the tool does, and when not to use it. The model reads this text."""
    input_schema: NotRequired[dict[str, Any]]
    """A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. A new tool needs this, `arguments` or `example`."""
    file_arguments: NotRequired[list[str]]
    """The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent."""
    http: NotRequired[HttpRequest | None]
    mcp: NotRequired[McpToolRequest | None]
    """The MCP server and tool to call. Give one of `http`, `mcp` and `client`."""
    client: NotRequired[ClientRequest | None]
    risk: NotRequired[Literal["low", "medium", "high"]]
    """How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`."""
    side_effects: NotRequired[SideEffectsRequest]
    """What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated."""
    destinations: NotRequired[list[str]]
    """Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`."""
    untrusted_output: NotRequired[bool]
    """True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not."""
    timeout_seconds: NotRequired[float]
    """How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds."""
    answers_within_seconds: NotRequired[int | None]
    """How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`."""
    describe: NotRequired[str | None]
    """A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50."""
    preview: NotRequired[PreviewRequest | None]
    reconcile: NotRequired[ReconcileRequest | None]
    undo: NotRequired[CompanionRequest | None]
    """The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made."""
    verifier: NotRequired[VerifierRequest | None]
    fallback: NotRequired[str | None]
    """The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect."""
    cost_hint: NotRequired[str | None]
    """A note about the cost of a call. The note is added to the description that the model sees."""
    cache_seconds: NotRequired[int | None]
    """For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`."""
    ephemeral: NotRequired[bool]
    """If true, the console's timeline collapses calls to this tool that succeeded without an approval."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    arguments: NotRequired[list[ArgumentRequest]]
    """All of the tool's arguments as rows, in place of `input_schema`. An update keeps whatever the schema says that a row cannot, such as a `pattern`, unless the row's `type` changes."""
    example: NotRequired[dict[str, Any]]
    """The arguments of a typical call. Each one that the tool lacks is added, as a required argument of that type."""


class PatchedToolSourceRequest(TypedDict):
    name: NotRequired[str]
    mcp: NotRequired[McpServerRequest | None]
    openapi: NotRequired[OpenApiRequest | None]
    client: NotRequired[ConnectedServerRequest | None]
    select: NotRequired[SelectionRequest | None]
    """Imports only the tools that this selects. A tool that is no longer selected waits as `removed`."""
    user: NotRequired[str]
    """For a source with an `oauth_app`, the connected user whose account this request lists the tools with. By default no user's token is sent."""


class PatchedTriggerRequest(TypedDict):
    name: NotRequired[str]
    agent: NotRequired[str]
    """The id or name of the agent to run."""
    verify: NotRequired[VerifyRequest]
    when: NotRequired[str | None]
    """A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` unless the condition is true. Every expression here can also read `event_type`."""
    input: NotRequired[str]
    """A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON."""
    thread: NotRequired[str | None]
    """A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's last run has not ended, the event joins that run as a message."""
    user: NotRequired[str | None]
    """A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected accounts, so read a field that the sending system vouches for."""
    context: NotRequired[str | None]
    """A CEL expression for the run's `context`, such as `{'customer': event.user.id}`."""
    metadata: NotRequired[str | None]
    """A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`."""
    event_id_from: NotRequired[str | None]
    """A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the id that the sender's `kind` defines, or else the whole body."""
    enabled: NotRequired[bool]
    """While false, every event is `ignored`."""


class PlainRuleRequest(TypedDict):
    name: str
    """Up to 60 characters. The names of the rule's policies and caps start with this name."""
    tool: str
    """The id or name of the tool that the rule is about."""
    parts: list[RulePartRequest]
    """Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first."""
    otherwise: NotRequired[Literal["confirm", "review", "deny"] | None]
    """The gate for calls that match no part. Null leaves them to the tool's default gate."""
    per: NotRequired[str | None]
    """What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up."""
    window_seconds: NotRequired[int]
    """How long a call counts towards a total. The default is a day."""


class PolicyRequest(TypedDict):
    name: str
    gate: Literal["allow", "confirm", "review", "deny"]
    """The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides."""
    tool: NotRequired[str | None]
    """The id or name of the tool that the policy applies to. Null means every tool."""
    agent: NotRequired[str | None]
    """The id or name of the agent that the policy applies to. Null means every agent."""
    when: NotRequired[str | None]
    """A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`."""
    loosens: NotRequired[bool]
    """If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply."""
    reviewers: NotRequired[ReviewersRequest | None]
    expires_in_seconds: NotRequired[int | None]
    """How long an approval stays pending, three days by default. If several policies match, the shortest time applies."""


class ProvisioningRequest(TypedDict):
    """
    If set, a person's first sign-in creates a member, and each later sign-in updates that member's roles and
    groups. Members whom an admin added keep their roles. Write a nested claim with dots, as in `realm_access.roles`.
    """

    roles: RoleMappingRequest
    required_claims: NotRequired[dict[str, str]]
    """Claims that must have these values, such as `org_id` with the value `acme`. Set this if the provider also serves other organisations, or their people would get roles here too."""
    roles_claim: NotRequired[str]
    """The claim that `roles` looks at."""
    groups_claim: NotRequired[str]
    """The claim that lists the person's groups."""
    groups: NotRequired[dict[str, str]]
    """The group that each value of the groups claim stands for. If not set, each value that is a valid group name becomes a group."""
    external_id_claim: NotRequired[str]
    """The claim that becomes a new member's `external_id`."""
    scope: NotRequired[str]
    """The scopes to ask for besides `openid email`. Some providers need `profile groups`."""


class ResumeRunRequest(TypedDict):
    if_waiting_since: NotRequired[str]
    """The `created_at` of the inbox item that you are responding to. If the run is no longer waiting on that item, the response is a 409."""
    limits: NotRequired[RunLimitsRequest]
    """New limits for the run. Each limit that you give replaces the run's, and may be higher than the agent's."""
    note: NotRequired[str]
    """A message that the agent reads when it continues."""


class RuleDraftRequest(TypedDict):
    name: NotRequired[str]
    tool: str
    """The id or name of the tool that the rule is about."""
    parts: list[RulePartRequest]
    """Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first."""
    otherwise: NotRequired[Literal["confirm", "review", "deny"] | None]
    """The gate for calls that match no part. Null leaves them to the tool's default gate."""
    per: NotRequired[str | None]
    """What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up."""
    window_seconds: NotRequired[int]
    """How long a call counts towards a total. The default is a day."""
    replaces: NotRequired[str]
    """The id or name of an existing rule that the draft would replace."""
    since: NotRequired[str]
    """Only examine calls made at or after this time."""


class ToolRequest(TypedDict):
    name: str
    description: str
    """What the tool does, and when not to use it. The model reads this text."""
    input_schema: NotRequired[dict[str, Any]]
    """A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. A new tool needs this, `arguments` or `example`."""
    file_arguments: NotRequired[list[str]]
    """The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent."""
    http: NotRequired[HttpRequest | None]
    mcp: NotRequired[McpToolRequest | None]
    """The MCP server and tool to call. Give one of `http`, `mcp` and `client`."""
    client: NotRequired[ClientRequest | None]
    risk: NotRequired[Literal["low", "medium", "high"]]
    """How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`."""
    side_effects: NotRequired[SideEffectsRequest]
    """What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated."""
    destinations: NotRequired[list[str]]
    """Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`."""
    untrusted_output: NotRequired[bool]
    """True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not."""
    timeout_seconds: NotRequired[float]
    """How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds."""
    answers_within_seconds: NotRequired[int | None]
    """How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`."""
    describe: NotRequired[str | None]
    """A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50."""
    preview: NotRequired[PreviewRequest | None]
    reconcile: NotRequired[ReconcileRequest | None]
    undo: NotRequired[CompanionRequest | None]
    """The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made."""
    verifier: NotRequired[VerifierRequest | None]
    fallback: NotRequired[str | None]
    """The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect."""
    cost_hint: NotRequired[str | None]
    """A note about the cost of a call. The note is added to the description that the model sees."""
    cache_seconds: NotRequired[int | None]
    """For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`."""
    ephemeral: NotRequired[bool]
    """If true, the console's timeline collapses calls to this tool that succeeded without an approval."""
    metadata: NotRequired[dict[str, Any]]
    """Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them."""
    arguments: NotRequired[list[ArgumentRequest]]
    """All of the tool's arguments as rows, in place of `input_schema`. An update keeps whatever the schema says that a row cannot, such as a `pattern`, unless the row's `type` changes."""
    example: NotRequired[dict[str, Any]]
    """The arguments of a typical call. Each one that the tool lacks is added, as a required argument of that type."""


class ToolSourceRequest(TypedDict):
    name: str
    mcp: NotRequired[McpServerRequest | None]
    openapi: NotRequired[OpenApiRequest | None]
    client: NotRequired[ConnectedServerRequest | None]
    select: NotRequired[SelectionRequest | None]
    """Imports only the tools that this selects. A tool that is no longer selected waits as `removed`."""
    user: NotRequired[str]
    """For a source with an `oauth_app`, the connected user whose account this request lists the tools with. By default no user's token is sent."""


class TriggerRequest(TypedDict):
    name: str
    agent: str
    """The id or name of the agent to run."""
    verify: VerifyRequest
    when: NotRequired[str | None]
    """A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` unless the condition is true. Every expression here can also read `event_type`."""
    input: str
    """A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON."""
    thread: NotRequired[str | None]
    """A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's last run has not ended, the event joins that run as a message."""
    user: NotRequired[str | None]
    """A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected accounts, so read a field that the sending system vouches for."""
    context: NotRequired[str | None]
    """A CEL expression for the run's `context`, such as `{'customer': event.user.id}`."""
    metadata: NotRequired[str | None]
    """A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`."""
    event_id_from: NotRequired[str | None]
    """A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the id that the sender's `kind` defines, or else the whole body."""
    enabled: NotRequired[bool]
    """While false, every event is `ignored`."""


class CaseRequest(TypedDict):
    name: str
    description: NotRequired[str]
    """A note about the case for people. The agent does not see it."""
    kind: NotRequired[Literal["expected", "failure", "safety"]]
    """What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A `failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a regression."""
    input: str
    """The request that each trial starts with."""
    files: NotRequired[dict[str, str]]
    """Text files to put in the trial's `run/input/` folder, as an object from file name to content."""
    tool_results: NotRequired[list[StatedResultRequest]]
    """The responses that tools return in a trial, including for previews. Entries that match a call are used in order, and the last match is then reused. A call with no match is a divergence, which fails the trial, except that `files` and `shell` really run on the trial's own workspace."""
    decisions: NotRequired[list[ScriptedDecisionRequest]]
    """The decisions on calls that need approval in a trial. A call that matches no entry is approved."""
    answers: NotRequired[list[str]]
    """The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends."""
    expect: NotRequired[ExpectRequest]
    context: NotRequired[dict[str, Any]]
    """The `context` of each trial. The model never sees it."""


class IdentityProviderRequest(TypedDict):
    name: str
    """The name that is shown on the sign-in page."""
    client_id: str
    """The id of the confidential client that you registered with the provider."""
    credential: str
    """The id or name of the credential that holds the client secret."""
    trusts_email: NotRequired[bool]
    """Accept an email address from this provider even without `email_verified`. Set this only if the provider's users cannot choose their own address."""
    provisioning: NotRequired[ProvisioningRequest | None]
    issuer: str
    """The provider's issuer URL, such as `https://accounts.example.com`."""


class PatchedIdentityProviderChangeRequest(TypedDict):
    name: NotRequired[str]
    """The name that is shown on the sign-in page."""
    client_id: NotRequired[str]
    """The id of the confidential client that you registered with the provider."""
    credential: NotRequired[str]
    """The id or name of the credential that holds the client secret."""
    trusts_email: NotRequired[bool]
    """Accept an email address from this provider even without `email_verified`. Set this only if the provider's users cannot choose their own address."""
    provisioning: NotRequired[ProvisioningRequest | None]
