"""Models for workspaces, their grants and files, and for memories and search passages."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.utils import timezone

from retinue.core.constraints import make_name_constraint
from retinue.core.fields import IdField, TenantKey
from retinue.core.models import Resource, TenantModel, Timestamped, make_partial_index

# What agents call their run's own workspace.
RUN_WORKSPACE = "run"


class Access(models.TextChoices):
    READ = "read"
    WRITE = "write"


class Workspace(Resource):
    """A set of files. A shared workspace has a name. A run's workspace has none, and belongs to the run's thread."""

    recorded = ("name", "metadata")

    id = IdField("ws", primary_key=True)
    name = models.TextField(null=True)
    metadata = models.JSONField(default=dict)
    run_id = IdField[str | None]("run", null=True)
    agent_ids = ArrayField(models.TextField(), default=list)  # The run's agents, for keys limited to some.

    class Meta:
        constraints = [make_name_constraint("A workspace", name="one_workspace_a_name")]


class WorkspaceGrant(Timestamped):
    recorded = ("workspace_id", "holder", "prefix", "access")

    id = IdField("wsg", primary_key=True)
    workspace = TenantKey(Workspace, related_name="grants")
    holder = models.TextField()  # An agent's id, a member's id, or a group.
    holder_kind = models.TextField()  # `agent`, `member` or `group`.
    prefix = models.TextField(default="")
    access = models.TextField(choices=Access)

    class Meta:
        indexes = [models.Index(fields=["tenant_id", "holder"], name="workspace_grants_held")]
        constraints = [
            models.UniqueConstraint(
                fields=["workspace", "holder_kind", "holder", "prefix"],
                name="one_workspace_grant_a_prefix",
                violation_error_message="They have a grant for this prefix already. Change it with PATCH.",
            )
        ]


class Content(TenantModel):
    """Stored bytes, which never change. A moved, restored or copied file shares them with the original."""

    id = IdField("cont", primary_key=True)
    size = models.PositiveBigIntegerField()
    sha256 = models.TextField()
    media_type = models.TextField()
    encoding = models.TextField(null=True)  # The text encoding, if it is text.
    pages = models.PositiveIntegerField(null=True)  # The page count, if it is a readable PDF.
    is_encrypted = models.BooleanField(default=False)  # Whether it is an encrypted PDF, which models refuse.
    pixels = models.PositiveBigIntegerField(null=True)  # The pixel count, if it is a readable image.
    is_indexed = models.BooleanField(default=False)
    is_indexed_in_part = models.BooleanField(default=False)
    check_at = models.DateTimeField(null=True)  # The time for the sweeper to index or remove it.

    class Meta:
        indexes = [make_partial_index("contents_to_check", where_set="check_at")]


class FileVersion(Timestamped):
    id = IdField("filev", primary_key=True)
    workspace = TenantKey(Workspace)
    path = models.TextField(db_collation="C")
    version = models.PositiveIntegerField()
    is_current = models.BooleanField(default=True)
    content = TenantKey(Content, null=True, db_index=True)  # The bytes, or None for a deletion.
    author = models.TextField()  # A member's id, or an agent's.
    run_id = IdField[str | None]("run", null=True)
    step = models.PositiveIntegerField(default=0)  # The run's step, so that a fork gets the files as they were.
    tool_call_id = IdField[str | None]("call", null=True)
    restored_from = models.PositiveIntegerField(null=True)
    moved_from = models.TextField(null=True)

    class Meta:
        verbose_name = "file"
        indexes = [models.Index(fields=["run_id"], name="file_versions_of_a_run")]
        constraints = [
            models.UniqueConstraint(fields=["workspace", "path", "version"], name="one_file_version_a_number"),
            models.UniqueConstraint(
                fields=["workspace", "path"], condition=models.Q(is_current=True), name="one_current_file_version"
            ),
        ]


EXISTING_FILE = models.Q(is_current=True, content__isnull=False)


class Memory(Timestamped):
    id = IdField("memo", primary_key=True)
    agent_id = IdField("agt")
    subject = models.TextField(null=True)  # The value of the agent's `memory_subject`.
    # With neither a subject nor a scope, a memory is shared by all of the agent's runs.
    scope = models.TextField(null=True)  # The context, conversation or schedule, if there is no subject.
    text = models.TextField()
    version = models.PositiveIntegerField(default=1)
    run_id = IdField[str | None]("run", null=True)  # The last run that wrote or changed it.
    earlier_run_ids = ArrayField(models.TextField(), default=list)  # Runs whose words may still be in it.
    created_by = models.TextField()
    updated_by = models.TextField()
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["agent_id", "subject"], name="memories_of_a_subject"),
            models.Index(fields=["agent_id", "scope"], name="memories_of_a_scope"),
        ]

    @property
    def is_shared(self) -> bool:
        return self.subject is None and self.scope is None

    @property
    def recalled_for(self) -> str:
        if self.scope:
            return self.scope.partition(":")[0]
        return "all_runs" if self.is_shared else "subject"


class Recall(TenantModel):
    """A record that a run was shown a memory that a run wrote. Erasing the writer uses it to find the copies."""

    keyed_by_tenant = False

    id = IdField("rcl", primary_key=True)
    memory_id = IdField("memo")
    version = models.PositiveIntegerField()
    run_id = IdField("run")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory_id", "version", "run_id"], name="one_recall_a_version")]


class Passage(TenantModel):
    """A searchable piece of a file's text, or of a memory."""

    keyed_by_tenant = False

    id = IdField("pass", primary_key=True)
    content = TenantKey(Content, null=True, db_index=True)
    memory = TenantKey(Memory, null=True, db_index=True)
    page = models.PositiveIntegerField(null=True)
    line = models.PositiveIntegerField()
    text = models.TextField()
    # There is no GIN index, because PostgreSQL would not use it under row-level security.
    words = SearchVectorField()
    # A plain array, cast to pgvector's type in searches, so that the tables do not depend on that extension.
    embedding = ArrayField(models.FloatField(), null=True)
    embedded_by = models.TextField(null=True)  # The embedding model that has processed it.

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(embedded_by=None), name="passages_to_embed")]
