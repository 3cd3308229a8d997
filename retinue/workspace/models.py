from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from django.utils import timezone

from retinue.core.fields import IdField, TenantKey
from retinue.core.models import Resource, TenantModel, unique_while_live

# What agents call their run's own workspace.
OWN = "run"


class Access(models.TextChoices):
    READ = "read"
    WRITE = "write"


class Workspace(Resource):
    """Either a shared one, which has a name, or the one that a run and its thread have to themselves."""

    recorded = ("name", "metadata")

    id = IdField("ws", primary_key=True)
    name = models.TextField(null=True)
    metadata = models.JSONField(default=dict)
    run_id = IdField[str | None]("run", null=True)
    agent_ids = ArrayField(models.TextField(), default=list)  # That run's, for keys that reach only some.

    class Meta:
        constraints = [
            unique_while_live("name", name="one_workspace_a_name", message="A workspace has this name already.")
        ]


class WorkspaceGrant(TenantModel):
    recorded = ("workspace_id", "holder", "prefix", "access")

    id = IdField("wsg", primary_key=True)
    workspace = TenantKey(Workspace, related_name="grants")
    holder = models.TextField()  # An agent's id, a member's id, or a group.
    holder_kind = models.TextField()  # `agent`, `member` or `group`.
    prefix = models.TextField(default="")
    access = models.TextField(choices=Access)
    created_at = models.DateTimeField(default=timezone.now)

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
    """Bytes in the storage, which never change. A move, a restore and a copy share them."""

    id = IdField("cont", primary_key=True)
    size = models.PositiveBigIntegerField()
    sha256 = models.TextField()
    media_type = models.TextField()
    encoding = models.TextField(null=True)  # None unless it is text.
    pages = models.PositiveIntegerField(null=True)  # None unless it is a PDF that can be read.
    is_encrypted = models.BooleanField(default=False)  # The model API takes no such PDF.
    pixels = models.PositiveBigIntegerField(null=True)  # None unless it is an image that a model can see.
    is_indexed = models.BooleanField(default=False)
    is_indexed_in_part = models.BooleanField(default=False)
    check_at = models.DateTimeField(null=True)  # When to see whether it is needed, and needs its passages.

    class Meta:
        indexes = [
            models.Index(fields=["check_at"], condition=models.Q(check_at__isnull=False), name="contents_to_check")
        ]


class FileVersion(TenantModel):
    id = IdField("filev", primary_key=True)
    workspace = TenantKey(Workspace)
    path = models.TextField(db_collation="C")
    version = models.PositiveIntegerField()
    is_current = models.BooleanField(default=True)
    content = TenantKey(Content, null=True, db_index=True)  # None says that the file was deleted.
    author = models.TextField()  # A member's id, or an agent's.
    run_id = IdField[str | None]("run", null=True)
    step = models.PositiveIntegerField(default=0)  # Of that run, so that a fork gets its files as they were.
    tool_call_id = IdField[str | None]("call", null=True)
    restored_from = models.PositiveIntegerField(null=True)
    moved_from = models.TextField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "file"
        indexes = [models.Index(fields=["run_id"], name="file_versions_of_a_run")]
        constraints = [
            models.UniqueConstraint(fields=["workspace", "path", "version"], name="one_file_version_a_number"),
            models.UniqueConstraint(
                fields=["workspace", "path"], condition=models.Q(is_current=True), name="one_current_file_version"
            ),
        ]


PRESENT = models.Q(is_current=True, content__isnull=False)


class Memory(TenantModel):
    id = IdField("memo", primary_key=True)
    agent_id = IdField("agt")
    subject = models.TextField(null=True)  # What the agent's `memory_subject` gave.
    # With neither a subject nor a scope, a memory is shared by all of the agent's runs.
    scope = models.TextField(null=True)  # With no subject: the context, conversation or schedule that it is for.
    text = models.TextField()
    version = models.PositiveIntegerField(default=1)
    run_id = IdField[str | None]("run", null=True)  # The last one that wrote or changed it.
    earlier_run_ids = ArrayField(models.TextField(), default=list)  # Whose words may still be in it.
    created_by = models.TextField()
    updated_by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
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
    """That a run was told a memory which a run wrote. Erasing the writer finds the copies by this."""

    keyed_by_tenant = False

    id = IdField("rcl", primary_key=True)
    memory_id = IdField("memo")
    version = models.PositiveIntegerField()
    run_id = IdField("run")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["memory_id", "version", "run_id"], name="one_recall_a_version")]


class Passage(TenantModel):
    """What a search finds: a piece of a file's text, or of a memory."""

    keyed_by_tenant = False

    id = IdField("pass", primary_key=True)
    content = TenantKey(Content, null=True, db_index=True)
    memory = TenantKey(Memory, null=True, db_index=True)
    page = models.PositiveIntegerField(null=True)
    line = models.PositiveIntegerField()
    text = models.TextField()
    # No GIN index: under row-level security PostgreSQL would not use it.
    words = SearchVectorField()
    # Cast to pgvector's type when it is searched, so that the tables are the same without that extension.
    embedding = ArrayField(models.FloatField(), null=True)
    embedded_by = models.TextField(null=True)  # The model that has looked at it.

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(embedded_by=None), name="passages_to_embed")]
