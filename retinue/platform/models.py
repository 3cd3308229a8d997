"""Tenants, members, keys, credentials and providers, and the tables for sign-in limits and restore detection."""

from hashlib import sha256
from uuid import uuid4

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.core import signing
from retinue.core.actors import Actor
from retinue.core.addresses import Networks, list_allowed_networks
from retinue.core.constraints import make_name_constraint, unique_while_live
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Pausable, Resource, TenantModel, Timestamped
from retinue.core.scope import current_scope


class Tenant(Pausable, Timestamped):
    keyed_by_tenant = False

    recorded = (
        "name",
        "slug",
        "allowed_networks",
        "storage_quota_bytes",
        "max_concurrent_runs",
        "max_requests_per_minute",
        "spending_ceiling",
    )
    read_on_demand = (
        *("name", "slug", "created_at", "email_notices", "allow_passwords", "require_totp", "retention_days"),
        *("legal_hold", "storage_quota_bytes", "stored_bytes", "released_at", "resumed_at", "deleted_at"),
        "suspension_reason",
    )

    id = IdField("ten", primary_key=True)
    name = models.TextField()
    slug = models.TextField()
    allow_self_review = models.BooleanField(default=False)
    allowed_networks = ArrayField(models.TextField(), default=list)
    budgets = models.JSONField(default=dict)
    spending_ceiling = models.JSONField(default=dict)  # Like `budgets`, but set by the operator, for its own providers.
    user_salt = models.UUIDField(default=uuid4)  # Never shown, so that nobody can guess whose a user key is.
    email_notices = models.BooleanField(default=True)
    allow_passwords = models.BooleanField(default=True)
    require_totp = models.BooleanField(default=False)
    retention_days = models.PositiveIntegerField(null=True)
    legal_hold = models.BooleanField(default=False)
    storage_quota_bytes = models.PositiveBigIntegerField(default=5 * 2**30)
    stored_bytes = models.PositiveBigIntegerField(default=0)
    max_concurrent_runs = models.PositiveIntegerField(default=200)
    max_requests_per_minute = models.PositiveIntegerField(default=6000)
    ciphertext = models.TextField(default="")  # The secrets that sign requests to tools. See `core/signing.py`.
    released_in = models.TextField(default="")  # The identity of the database in which the tenant may act.
    released_at = models.DateTimeField(null=True)  # The time of the release after the latest restore.
    suspended_at = models.DateTimeField(null=True)  # Set by the operator. The tenant cannot clear it.
    suspension_reason = models.TextField(null=True)
    deleted_at = models.DateTimeField(null=True)  # The time of deletion. The sweeper then removes all data.

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(id=models.F("tenant_id")), name="a_tenant_owns_itself"),
            models.UniqueConstraint(
                fields=["slug"], name="one_tenant_a_slug", violation_error_message="This slug is taken."
            ),
        ]

    @property
    def awaits_release(self) -> bool:
        return self.released_in != current_scope().database

    @property
    def stops_calls(self) -> bool:
        return self.awaits_release or self.suspended_at is not None or super().stops_calls

    @property
    def networks(self) -> Networks:
        return list_allowed_networks(self.allowed_networks)

    @property
    def request_signer(self) -> signing.RequestSigner:
        return signing.RequestSigner(self.id, signing.list_secrets(self.ciphertext, owner_id=self.id))

    def make_user_key(self, user: str) -> str:
        """Return the pseudonym under which an end user's usage is counted. It outlasts the erasure of the user's id."""
        return sha256(f"{self.user_salt}{user}".encode()).hexdigest()[:32]


class Member(Resource, AbstractBaseUser):
    """An account in one tenant: a person, a service, or the agent identity that grants are given to."""

    class Kind(models.TextChoices):
        PERSON = "person"
        SERVICE = "service"
        AGENT = "agent"

    USERNAME_FIELD = "id"  # An email names an account only within a tenant.
    is_superuser = False  # django-guardian reads this. Nobody holds a permission that was not granted.

    recorded = ("kind", "name", "email", "external_id", "roles", "groups")
    read_on_demand = ("password", "instructions", "subjects")

    id = IdField("mem", primary_key=True)
    kind = models.TextField(choices=Kind)
    name = models.TextField(default="")
    email = models.TextField(null=True)
    external_id = models.TextField(null=True)
    roles = ArrayField(models.TextField(), default=list)
    groups = ArrayField(models.TextField(), default=list)
    joined_at = models.DateTimeField(null=True)
    instructions = models.TextField(default="")  # The member's own instructions for all of their runs.
    subjects = models.JSONField(default=dict)  # The member's OpenID Connect subject at each issuer.
    identity_provider_id = IdField[str | None]("idp", null=True)  # The provider that created it, and sets its roles.
    totp_enabled_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            unique_while_live("email", name="one_member_an_email", message="A member has this email already."),
            unique_while_live("external_id", name="one_member_an_external_id", message="A member has this id already."),
        ]

    @property
    def is_active(self) -> bool:  # type: ignore[override]
        return self.archived_at is None

    @property
    def label(self) -> str:
        return self.name or self.email or self.id

    def as_actor(self) -> Actor:
        is_person = self.kind == Member.Kind.PERSON
        return Actor(self.id, frozenset(self.roles), is_person, named_groups=frozenset(self.groups))


class Invite(TenantModel):
    keyed_by_tenant = False

    id = IdField("inv", primary_key=True)
    member = TenantKey(Member, db_index=True)
    token_digest = models.TextField(unique=True)
    expires_at = models.DateTimeField()


class ApiKey(Resource):
    recorded = ("name", "member_id", "roles", "agents", "tools", "agent_id", "expires_at")
    read_on_demand = ()

    id = IdField("key", primary_key=True)
    member = TenantKey(Member, db_index=True)
    name = models.TextField()
    token_digest = models.TextField(unique=True)
    last_four = models.TextField()
    roles = ArrayField(models.TextField(), null=True)  # None follows the member's roles.
    agents = ArrayField(models.TextField(), null=True)  # None allows every agent.
    tools = ArrayField(models.TextField(), null=True)  # The tools whose calls it may claim. None allows every tool.
    expires_at = models.DateTimeField(null=True)
    is_session = models.BooleanField(default=False)  # True if the token is a console cookie.
    # An agent key acts as this agent, and has none of its member's roles.
    agent_id = IdField[str | None]("agt", null=True)
    session_settings = JSONTextField(null=True)  # An agent key's `context`, `user`, `input` and `idle_seconds`.

    class Meta:
        verbose_name = "API key"


class Authenticator(TenantModel):
    """A person's TOTP secret and recovery codes. They apply once the member's `totp_enabled_at` is set."""

    keyed_by_tenant = False

    id = IdField("totp", primary_key=True)
    member = TenantKey(Member, unique=True)
    ciphertext = models.TextField()
    last_step = models.PositiveBigIntegerField(default=0)  # The time step of the last code, to prevent its reuse.
    offered_to = models.TextField(default="")  # The key or the sign-in that may see the secret until it is confirmed.
    recovery_digests = ArrayField(models.TextField(), default=list)  # One for each unused recovery code.


class Credential(Resource):
    recorded = ("name", "origins")
    read_on_demand = ()

    id = IdField("cred", primary_key=True)
    name = models.TextField()
    ciphertext = models.TextField()
    origins = ArrayField(models.TextField(), default=list)
    is_from_operator = models.BooleanField(default=False)  # The operator gave the current value.

    class Meta:
        constraints = [make_name_constraint("A credential", name="one_credential_a_name")]


class ProviderSettings(Resource):
    """The fields that a tenant's model providers and the operator's have in common."""

    name = models.TextField()
    kind = models.TextField(default="anthropic")
    base_url = models.TextField()
    headers = models.JSONField(default=dict)  # Each value is a text, or an object that stands for a secret.
    workspace_id = models.TextField(null=True)
    region = models.TextField(null=True)
    project = models.TextField(null=True)
    tiers = models.JSONField(default=dict)
    prices = models.JSONField(default=dict)
    fallback = TenantKey("self", null=True)
    fallback_id: str | None
    max_silence_seconds = models.PositiveIntegerField(null=True)

    class Meta:
        abstract = True


class ModelProvider(ProviderSettings):
    """A tenant's own provider, or the tenant's copy of an `OperatorProvider`. A copy has no credential or headers."""

    recorded = (
        *("name", "kind", "credential_id", "base_url", "headers", "workspace_id", "region", "project"),
        *("tiers", "prices", "fallback_id", "max_silence_seconds"),
    )
    read_on_demand = ()

    id = IdField("prov", primary_key=True)
    credential = TenantKey(Credential, null=True)
    operator_provider_id = IdField[str | None]("oprov", null=True)
    rate_limited_until = models.DateTimeField(null=True)  # The time until which runs wait after a 429.
    # Set while the provider is failing, to the time when a new run may next try it. Any reply clears it.
    next_try_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            make_name_constraint("A provider", name="one_provider_a_name"),
            models.UniqueConstraint(
                fields=["operator_provider_id", "tenant_id"], name="one_copy_of_an_operators_provider"
            ),
            models.CheckConstraint(
                condition=models.Q(credential=None) ^ models.Q(operator_provider_id=None), name="one_key_a_provider"
            ),
        ]


class OperatorProvider(ProviderSettings):
    """One of the operator's model providers, with the only copy of its key. The row belongs to `NO_TENANT`."""

    read_on_demand = ()

    id = IdField("oprov", primary_key=True)
    ciphertext = models.TextField()  # A JSON object: the key as `secret`, and the secret `headers` by name.

    class Meta:
        verbose_name = "model provider"
        constraints = [make_name_constraint("A provider", name="one_operator_provider_a_name")]


class IdentityProvider(Resource):
    recorded = ("name", "issuer", "client_id", "credential_id", "trusts_email", "provisioning", "endpoints")

    id = IdField("idp", primary_key=True)
    name = models.TextField()
    issuer = models.TextField()
    client_id = models.TextField()
    credential = TenantKey(Credential)
    trusts_email = models.BooleanField(default=False)
    provisioning = models.JSONField(null=True)  # How claims become members. None if the provider creates no members.
    endpoints = models.JSONField()  # The endpoints from the provider's discovery document.

    class Meta:
        constraints = [make_name_constraint("A provider", name="one_identity_provider_a_name")]


class SignInCount(TenantModel):
    """A count of recent attempts at a password, a code or a reset mail."""

    keyed_by_tenant = False

    key = models.TextField(primary_key=True)  # A keyed digest of the account, the address or both.
    tries = models.PositiveIntegerField()
    expires_at = models.DateTimeField(db_index=True)


class CheckedServer(TenantModel):
    """One row: the database server as it was when a process last checked it for lost data."""

    keyed_by_tenant = False

    id = IdField("srv", primary_key=True)
    started_at = models.DateTimeField()
    timeline = models.TextField()  # PostgreSQL's timeline, or empty if the server withholds it.
    marker = models.TextField()
    known_loss_until = models.TextField(default="")  # An event id. Earlier losses have led to a hold already.


class RecoveryMarker(TenantModel):
    """One row in an unlogged table, which PostgreSQL empties in any recovery and does not copy to a replica."""

    keyed_by_tenant = False

    id = IdField("mark", primary_key=True)
