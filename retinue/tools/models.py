"""Models for tools, their versions and their sources."""

import shlex

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.core.constraints import Immutable, make_name_constraint
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Pausable, Resource, Timestamped
from retinue.gate.effects import Effects, Risk
from retinue.tools import requests

# These are the control tools. `loop/tool_definitions.py` decides which of them a run gets.
FINISH = "finish"
ESCALATE = "escalate"
ASK_USER = "ask_user"
UPDATE_PLAN = "update_plan"
HAND_OFF = "retinue_hand_off"
READ_RESULT = "retinue_read_result"
PROPOSE_CONTRACT = "retinue_propose_contract"
BRIEFING = "retinue_briefing"
# An agent with `discovery` sees these two tools in place of its granted tools.
SEARCH_TOOLS = "search_tools"
CALL_TOOL = "call_tool"
BUILTIN_PREFIX = "retinue_"
LIST_FILES = "retinue_files_list"
READ_FILE = "retinue_files_read"
SEARCH_FILES = "retinue_files_search"
SEARCH_MEMORY = "retinue_memory_search"
SHELL = "retinue_shell"
RESERVED_NAMES = frozenset({FINISH, ESCALATE, SEARCH_TOOLS, CALL_TOOL, ASK_USER, UPDATE_PLAN})

MAX_DESCRIPTION_CHARACTERS = 10_000


class ToolDefinition(models.Model):
    """The fields that define a tool. `Tool` holds the current definition, and `ToolVersion` holds each version."""

    name = models.TextField()
    description = models.TextField()
    input_schema = JSONTextField()
    # A tool has one of these four. The sample has none, and sends nothing.
    http = JSONTextField(null=True)
    mcp = JSONTextField(null=True)
    client = models.JSONField(null=True)  # The customer's own process claims the calls. This may be `{}`.
    builtin = models.JSONField(null=True)  # The built-in's `name`, and the `operation` within it.
    file_arguments = ArrayField(models.TextField(), default=list)  # Arguments that turn a path into a file.
    timeout_seconds = models.FloatField(default=30)
    answers_within_seconds = models.PositiveIntegerField(null=True)
    describe = models.TextField(null=True)
    ephemeral = models.BooleanField(default=False)
    cost_hint = models.TextField(null=True)
    fallback = models.TextField(null=True)  # A tool's id, or `escalate`.
    cache_seconds = models.PositiveIntegerField(null=True)
    preview = JSONTextField(null=True)
    reconcile = JSONTextField(null=True)
    undo = JSONTextField(null=True)
    verifier = models.JSONField(null=True)  # The verifier's settings, read from the tool and not the version.
    destinations = ArrayField(models.TextField(), default=list)  # Further arguments that say where data or money goes.
    untrusted_output = models.BooleanField(default=False)  # Outsiders can write any field of its results.
    risk = models.TextField(choices=Risk)
    side_effects = models.JSONField()
    version = models.PositiveIntegerField(default=1)

    class Meta:
        abstract = True

    @property
    def commits_with_result(self) -> bool:
        """Say whether the tool changes only Retinue's files or memories, in the commit that records its result."""
        return bool(self.builtin) and self.builtin["name"] != "platform"

    @property
    def is_client(self) -> bool:
        return self.client is not None

    @property
    def acts_as_user(self) -> bool:
        return requests.acts_as_user(self.http or self.mcp)

    @property
    def reports_later(self) -> bool:
        """Say whether a call's result may come in a separate request, from a claimant or to a callback URL."""
        return self.is_client or bool(self.answers_within_seconds)

    @property
    def effects(self) -> Effects:
        return Effects(risk=self.risk, **self.side_effects)


class ToolSource(Resource):
    """An MCP server, an OpenAPI document, or a local MCP server that `retinue connect` runs."""

    recorded = ("name", "mcp", "openapi", "client", "select", "document_sha256")

    id = IdField("src", primary_key=True)
    name = models.TextField()
    mcp = JSONTextField(null=True)
    openapi = JSONTextField(null=True)
    client = models.JSONField(null=True)  # The `runner`: the member whose key may connect the local server.
    select = models.JSONField(default=dict)  # Which of the offered tools are imported.
    document = models.TextField(null=True)  # The document's text, or a local server's list of tools. None for a URL.
    document_sha256 = models.TextField(null=True)
    last_sync = models.JSONField(default=dict)
    synced_at = models.DateTimeField(default=timezone.now)
    connection_id = models.TextField(null=True)  # Names the latest `retinue connect`, which alone may claim calls.
    connected_until = models.DateTimeField(null=True)  # `retinue connect` moves this on with each request.

    class Meta:
        constraints = [make_name_constraint("A source", name="one_source_a_name")]

    @property
    def is_connected(self) -> bool | None:
        """Whether `retinue connect` is running. None for any other kind of source."""
        return None if self.client is None else bool(self.connected_until and self.connected_until > timezone.now())

    def describe_disconnection(self) -> str | None:
        if self.is_connected is not False or self.archived_at:
            return None
        return (
            f"The source {self.name} is not connected, so calls to its tools wait. Start `retinue connect --name "
            f"{shlex.quote(self.name)} -- COMMAND` on the machine that runs its MCP server."
        )


AWAITS_ACCEPTANCE = models.Q(source__isnull=False) & (models.Q(declares_effects=False) | models.Q(offer__isnull=False))


class Tool(Resource, ToolDefinition, Pausable):
    recorded = (*(field.name for field in ToolDefinition._meta.fields), "source_id", "metadata")
    # A call is made as its version says. From the tool, it takes the address, the effects, the verifier,
    # `destinations` and `untrusted_output`.
    read_on_demand = (
        *("description", "input_schema", "file_arguments", "timeout_seconds", "describe", "ephemeral", "cost_hint"),
        *("fallback", "cache_seconds", "preview", "reconcile", "undo", "created_at", "metadata", "declares_effects"),
        *("source", "source_key", "suggestion", "taken_digests", "offer", "offered_at", "resumed_at"),
        *("answers_within_seconds", "tags"),
    )

    id = IdField("tool", primary_key=True)
    declares_effects = models.BooleanField(default=True)  # False until an admin has given `side_effects`.
    metadata = models.JSONField(default=dict)
    source = TenantKey(ToolSource, null=True, db_index=True)
    source_key = models.TextField(null=True)  # The source's identifier for the tool.
    tags = ArrayField(models.TextField(), default=list)  # The source's own groups, by which tools can be selected.
    suggestion = models.JSONField(null=True)  # The effects that its source suggests.
    taken_digests = models.JSONField(default=dict)  # A digest of each part as last accepted from the source.
    offer = JSONTextField(null=True)  # The source's pending change: `parts`, or `removed`.
    offered_at = models.DateTimeField(null=True)
    outages = models.PositiveIntegerField(default=0)  # The number of calls in a row that found it down.
    first_outage_run_id = IdField[str | None]("run", null=True)
    rested_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        permissions = [("call_tool", "Can call the tool")]
        constraints = [make_name_constraint("A tool", name="one_tool_a_name")]

    def current_version(self) -> "ToolVersion":
        return self.versions.get(version=self.version)

    def effects_of(self, version: "ToolVersion") -> Effects:
        """Return the tool's current effects, or the worse of current and old if `version` has another destination."""
        is_same = (version.http, version.mcp, version.is_client) == (self.http, self.mcp, self.is_client)
        return self.effects if is_same else version.effects.merge_cautiously(self.effects)


class ToolVersion(Timestamped, ToolDefinition):
    read_on_demand = ()

    id = IdField("toolv", primary_key=True)
    tool = TenantKey(Tool, related_name="versions")
    model_name = models.TextField()  # The name as the model API accepts it.
    model_schema = JSONTextField()  # The schema as the model API accepts it.
    aliases = JSONTextField()  # The real key for each alias in `model_schema`.

    class Meta:
        constraints = [
            Immutable(name="tool_versions_never_change"),
            models.UniqueConstraint(fields=["tool", "version"], name="one_tool_version_a_number"),
        ]
