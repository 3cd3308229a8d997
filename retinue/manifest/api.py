"""Routes that export and apply a manifest."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import yamltext
from retinue.core.actors import Role
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.errors import Forbidden
from retinue.manifest import applying, exporting
from retinue.platform.models import Tenant

YAML = "application/yaml"


class ApplyQuery(StrictSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="Says what would change, and changes nothing.")
    prune = serializers.BooleanField(default=False, help_text="Deletes what the file's sections do not name.")


class ManifestChangeSerializer(StrictSerializer):
    section = serializers.CharField()
    name = serializers.CharField()
    change = serializers.CharField(help_text="`created`, `updated` or `deleted`.")
    diff = serializers.CharField()


class KeptSerializer(StrictSerializer):
    section = serializers.CharField()
    name = serializers.CharField()
    key = serializers.CharField(help_text="With dots, such as `limits.max_cost_usd`.")
    value = serializers.JSONField()


class AppliedSerializer(StrictSerializer):
    changes = ManifestChangeSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField(), help_text="What became a draft, and why.")
    kept = KeptSerializer(many=True, help_text="Restrictions that the file leaves out, and that stay as they are.")
    warnings = serializers.ListField(child=serializers.CharField(), help_text="Such as a group with nobody in it.")


class ManifestView(ApiView[Tenant]):
    roles = {"retrieve": {Role.ADMIN, Role.AUDITOR}, "apply": {Role.ADMIN}}
    takes_bytes = ["apply"]

    @extend_schema(responses={(200, YAML): OpenApiTypes.OBJECT})
    def retrieve(self, request: Request) -> HttpResponse:
        """The tenant's configuration as YAML. Credentials and providers appear only by name."""
        self._require_all_agents()
        self.query(StrictSerializer)
        return HttpResponse(yamltext.dumps(exporting.export()), content_type=f"{YAML}; charset=utf-8")

    @extend_schema(parameters=[ApplyQuery], request={YAML: OpenApiTypes.BINARY}, responses=AppliedSerializer)
    def apply(self, request: Request) -> Response:
        """Make all that this YAML names be as it says, or change nothing."""
        self._require_all_agents()
        options = self.query(ApplyQuery)
        with self.outside_scope():
            self.wait_for_bulk_slot()
            sections = applying.read(self.sent_text)
        return Response(AppliedSerializer(applying.apply(sections, actor=self.actor, **options)).data)

    def _require_all_agents(self) -> None:
        if self.actor.agent_ids is not None:
            raise Forbidden("key_too_narrow", "This is about every agent, and this key reaches only some.")
