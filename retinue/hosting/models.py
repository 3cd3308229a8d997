"""The operator's templates and rollouts, and each tenant's link to its template.

The operator's rows belong to `NO_TENANT`. A tenant's rows refer to them by plain ids, because a foreign key cannot
cross tenants.
"""

from django.contrib.postgres.fields import ArrayField
from django.db import models

from retinue.core.constraints import make_name_constraint
from retinue.core.fields import IdField, JSONTextField, TenantKey
from retinue.core.models import Resource, Timestamped


class Template(Resource):
    id = IdField("tpl", primary_key=True)
    name = models.TextField()
    version = models.PositiveIntegerField(default=1)  # The latest version.
    default_version = models.PositiveIntegerField(default=1)  # The version that a new tenant gets.

    class Meta:
        constraints = [make_name_constraint("A template", name="one_template_a_name")]


class TemplateVersion(Timestamped):
    id = IdField("tplv", primary_key=True)
    template = TenantKey(Template, related_name="versions")
    version = models.PositiveIntegerField()
    manifest = models.TextField()  # As the operator wrote it.
    export = JSONTextField()  # As a tenant would export it, with the variables still in place.
    variables = models.JSONField()  # Each variable's default, or None.
    credentials = ArrayField(models.TextField())  # The names of the credentials that a tenant needs.
    providers = ArrayField(models.TextField())

    class Meta:
        constraints = [models.UniqueConstraint(fields=["template", "version"], name="one_template_version_a_number")]


class FollowingStatus(models.TextChoices):
    OFFERED = "offered"
    FOLLOWING = "following"
    STOPPED = "stopped"


class Following(Timestamped):
    id = IdField("fol", primary_key=True)
    template_id = IdField("tpl", db_index=True)
    template_name = models.TextField()  # A copy, because the tenant's scope cannot read the template.
    status = models.TextField(choices=FollowingStatus)
    version = models.PositiveIntegerField(null=True)  # None until the template has been applied.
    variables = models.JSONField(default=dict)
    applied = JSONTextField(default=dict)  # The version's export, with this tenant's variables.
    deviations = JSONTextField(default=dict)  # See `merge/plans.py`.
    resource_ids = JSONTextField(default=dict)  # The id of each of the template's resources, to notice a renaming.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["tenant_id"], name="one_template_a_tenant")]


class TemplateRollout(Timestamped):
    id = IdField("troll", primary_key=True)
    template = TenantKey(Template, related_name="rollouts")
    version = models.PositiveIntegerField()
    percent = models.PositiveSmallIntegerField(null=True)
    replaced_default = models.PositiveIntegerField(null=True)  # Set when this rollout makes its version the default.
    taken_back_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["template", "version"], condition=models.Q(taken_back_at=None), name="one_rollout_a_version"
            )
        ]


class UpgradeStatus(models.TextChoices):
    PENDING = "pending"
    UPGRADED = "upgraded"
    FAILED = "failed"
    SKIPPED = "skipped"
    TAKEN_BACK = "taken_back"


PENDING = models.Q(status=UpgradeStatus.PENDING)


class TemplateUpgrade(Timestamped):
    """One tenant's part in a rollout. Once the rollout is taken back, a pending row means the way back."""

    id = IdField("tupg", primary_key=True)
    rollout_id = IdField("troll")
    status = models.TextField(choices=UpgradeStatus, default=UpgradeStatus.PENDING)
    from_version = models.PositiveIntegerField(null=True)
    code = models.TextField(null=True)
    detail = models.TextField(null=True)  # The operator reads this, so it must hold none of the tenant's content.
    reason = models.TextField(null=True)  # The whole reason for a failure, which only the tenant reads.
    queued_at = models.DateTimeField()
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rollout_id", "tenant_id"], name="one_upgrade_a_tenant")]
        indexes = [models.Index(fields=["queued_at", "id"], condition=PENDING, name="pending_upgrades")]
