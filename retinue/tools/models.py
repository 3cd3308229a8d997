from dataclasses import asdict, dataclass
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from retinue.core.constraints import Immutable
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Pausable, Resource, TenantModel, unique_while_live

# Retinue's own tools. `runs/own_tools.py` says which of them a run gets.
FINISH = "finish"
ESCALATE = "escalate"
ASK_USER = "ask_user"
UPDATE_PLAN = "update_plan"
HAND_OFF = "retinue_hand_off"
READ_RESULT = "retinue_read_result"
PROPOSE_CONTRACT = "retinue_propose_contract"
BRIEFING = "retinue_briefing"
# An agent with `discovery` has these, in place of those that it is granted.
SEARCH_TOOLS = "search_tools"
CALL_TOOL = "call_tool"
BUILTIN_PREFIX = "retinue_"

MAX_DESCRIPTION_CHARACTERS = 10_000


class Risk(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True)
class Effects:
    """What a call may do to the world."""

    risk: str
    access: str
    reversible: bool
    idempotent: bool
    summary: str
    repeatable: bool = False
    fails_cleanly: bool = False

    @property
    def writes(self) -> bool:
        return self.access != "read"

    @property
    def safe_to_repeat(self) -> bool:
        return self.idempotent or not self.writes

    def or_worse(self, other: "Effects") -> "Effects":
        both = (self, other)
        return Effects(
            risk=max(self.risk, other.risk, key=Risk.values.index),
            access="write" if self.writes or other.writes else "read",
            reversible=all(effects.reversible or not effects.writes for effects in both),
            idempotent=all(effects.safe_to_repeat for effects in both),
            summary=self.summary,
            repeatable=all(effects.repeatable for effects in both),
            fails_cleanly=all(effects.fails_cleanly for effects in both),
        )

    def as_json(self) -> dict[str, Any]:
        """The effects as a tool's `side_effects`."""
        return {name: value for name, value in asdict(self).items() if name != "risk"}


class ToolDefinition(models.Model):
    """What an admin says about a tool. `Tool` holds the present one, and `ToolVersion` each there has been."""

    name = models.TextField()
    description = models.TextField()
    input_schema = JSONTextField()
    # A tool has one of these three. The sample has none, and sends nothing.
    http = JSONTextField(null=True)
    mcp = JSONTextField(null=True)
    builtin = models.JSONField(null=True, help_text="Its built-in's `name`, and which `operation` of that it is.")
    file_arguments = ArrayField(
        models.TextField(), default=list, help_text="A path for the model, a file for the tool."
    )
    timeout_seconds = models.FloatField(default=30)
    describe = models.TextField(null=True)
    ephemeral = models.BooleanField(default=False)
    cost_hint = models.TextField(null=True)
    fallback = models.TextField(null=True, help_text="A tool's id, or `escalate`.")
    cache_seconds = models.PositiveIntegerField(null=True)
    preview = JSONTextField(null=True)
    reconcile = JSONTextField(null=True)
    undo = JSONTextField(null=True)
    verifier = models.JSONField(null=True, help_text="Read live, like `risk`.")
    risk = models.TextField(choices=Risk)
    side_effects = models.JSONField()
    version = models.PositiveIntegerField(default=1)

    class Meta:
        abstract = True

    @property
    def effects(self) -> Effects:
        return Effects(risk=self.risk, **self.side_effects)


class ToolSource(Resource):
    """An MCP server or an OpenAPI document."""

    recorded = ("name", "mcp", "openapi", "document_sha256")

    id = IdField("src", primary_key=True)
    name = models.TextField()
    mcp = JSONTextField(null=True)
    openapi = JSONTextField(null=True)
    document = models.TextField(null=True, help_text="Unless it is fetched from a URL.")
    document_sha256 = models.TextField(null=True)
    last_sync = models.JSONField(default=dict)
    synced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [unique_while_live("name", name="one_source_a_name", message="A source has this name already.")]


WAITS_FOR_AN_ADMIN = models.Q(source__isnull=False) & (models.Q(declares_effects=False) | models.Q(offer__isnull=False))


class Tool(Resource, ToolDefinition, Pausable):
    recorded = (*(field.name for field in ToolDefinition._meta.fields), "source_id", "metadata")

    id = IdField("tool", primary_key=True)
    declares_effects = models.BooleanField(default=True, help_text="False until an admin has given `side_effects`.")
    metadata = models.JSONField(default=dict)
    source = TenantKey(ToolSource, null=True, db_index=True)
    source_key = models.TextField(null=True, help_text="How its source knows it.")
    suggestion = models.JSONField(null=True, help_text="The effects that its source suggests.")
    taken_digests = models.JSONField(default=dict, help_text="Of each part, as it was last taken from its source.")
    offer = JSONTextField(null=True, help_text="The `parts` that its source has changed since, or `removed`.")
    offered_at = models.DateTimeField(null=True)
    outages = models.PositiveIntegerField(default=0, help_text="Calls in a row that found it down.")
    first_outage_run_id = IdField[str | None]("run", null=True)
    rested_until = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        permissions = [("call_tool", "Can call the tool")]
        constraints = [unique_while_live("name", name="one_tool_a_name", message="A tool has this name already.")]

    def current_version(self) -> "ToolVersion":
        return self.versions.get(version=self.version)

    def effects_of(self, version: "ToolVersion") -> Effects:
        """Effects are read live. But once a tool does something else, they may flatter an old version."""
        is_same = (version.http, version.mcp) == (self.http, self.mcp)
        return self.effects if is_same else version.effects.or_worse(self.effects)


class ToolVersion(TenantModel, ToolDefinition):
    id = IdField("toolv", primary_key=True)
    tool = TenantKey(Tool, related_name="versions")
    model_name = models.TextField(help_text="The name as the model API accepts it.")
    model_schema = JSONTextField(help_text="The schema as the model API accepts it.")
    aliases = JSONTextField(help_text="From keys that only `model_schema` has to the real ones.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            Immutable(name="tool_versions_never_change"),
            models.UniqueConstraint(fields=["tool", "version"], name="one_tool_version_a_number"),
        ]
