"""A tenant's own routes for the template that it follows."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.errors import Forbidden
from retinue.hosting import following
from retinue.hosting.models import Following, FollowingStatus, TemplateUpgrade, UpgradeStatus
from retinue.manifest.api import ManifestChangeSerializer

NONE = "none"


class FollowingSerializer(StrictSerializer):
    status = serializers.ChoiceField(
        [NONE, *FollowingStatus.values],
        help_text="The operator's rollouts change this tenant only while the status is `following`.",
    )
    name = serializers.CharField(source="template_name", allow_null=True, help_text="The template's name.")
    version = serializers.IntegerField(allow_null=True, help_text="The version that was last applied to this tenant.")
    problem = serializers.CharField(
        allow_null=True,
        help_text="Why the operator's latest rollout could not change this tenant, and what an admin can do about "
        "it. Null if it could, and for roles that cannot read the configuration.",
    )


class FollowSerializer(StrictSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="If true, report what would change but change nothing.")


class FollowedSerializer(FollowingSerializer):
    changes = ManifestChangeSerializer(many=True, help_text="The resources that were changed, or would be.")


class FollowingView(ApiView[Following]):
    roles = {"retrieve": READING_ROLES, "stop": {Role.ADMIN}, "follow": {Role.ADMIN}}
    serializer_class = FollowingSerializer

    def retrieve(self, request: Request) -> Response:
        """Get the template that this tenant follows, has stopped following or has been offered."""
        return self._reply()

    @extend_schema(request=None)
    def stop(self, request: Request) -> Response:
        """Stop following the template, or decline an offer. The configuration stays, and rollouts leave it alone."""
        self._require_all_agents()
        self.body(StrictSerializer)
        following.stop(actor=self.actor)
        return self._reply()

    @extend_schema(request=FollowSerializer, responses=FollowedSerializer)
    def follow(self, request: Request) -> Response:
        """Accept the template that the operator has offered, or follow a template again.

        The version for new tenants is applied at once. From then on, the operator can change this tenant's agents,
        tools and rules. When you accept an offer, your resources that have the template's names become the template's.
        """
        self._require_all_agents()
        return self._reply(changes=following.follow(actor=self.actor, **self.body(FollowSerializer)))

    def _reply(self, **extra_fields: Any) -> Response:
        found = Following.objects.values("status", "template_name", "version").first()
        problem = self._find_problem() if found and found["status"] == FollowingStatus.FOLLOWING else None
        return self.reply({**(found or {"status": NONE}), "problem": problem}, **extra_fields)

    def _find_problem(self) -> str | None:
        if self.actor.roles.isdisjoint({Role.ADMIN, Role.AUDITOR}):
            return None
        latest = TemplateUpgrade.objects.exclude(ended_at=None).order_by("ended_at").last()
        return latest.reason if latest and latest.status == UpgradeStatus.FAILED else None

    def _require_all_agents(self) -> None:
        if self.actor.agent_ids is not None:
            raise Forbidden("key_too_narrow", "A template covers every agent, and this API key is limited to some.")
