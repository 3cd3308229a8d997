"""The operator's routes for templates and their versions."""

from django.db.models import Func, IntegerField, OuterRef, QuerySet, Subquery
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR
from retinue.core.api.serializers import Name, ResourceSerializer, StrictSerializer, Text
from retinue.core.api.views import NamedResourceView, get_action, make_roles
from retinue.hosting import templates
from retinue.hosting.models import Template, TemplateVersion


class TemplateContentSerializer(StrictSerializer):
    manifest = Text(
        max_length=1_000_000,
        help_text="A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value "
        "that differs for each tenant. An optional section `variables` maps such names to their defaults.",
    )
    version = serializers.IntegerField(read_only=True, help_text="Starts at 1, and increases with each new manifest.")
    variables = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="The names of the manifest's variables."
    )
    credentials = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="The names of the credentials that a tenant needs."
    )


class TemplateVersionSerializer(TemplateContentSerializer):
    id = serializers.CharField()
    created_at = serializers.DateTimeField()


class TemplateSerializer(ResourceSerializer, TemplateContentSerializer):
    name = Name()
    default_version = serializers.IntegerField(
        read_only=True,
        help_text="The version that a new tenant gets. A new version becomes the default when its rollout to 100% has "
        "ended, or at once if no tenant follows the template.",
    )
    followers = serializers.IntegerField(read_only=True, help_text="How many tenants follow the template.")


class TemplateView(NamedResourceView[Template]):
    """A template is a versioned manifest, from which the operator creates tenants and keeps them up to date."""

    roles = {**make_roles(write=OPERATOR.roles), "versions": OPERATOR.roles}
    descriptions = {
        "create": """Create a template. Retinue checks the manifest by applying it to a trial tenant, which it then
            discards. The manifest may name credentials and model providers, and must hold everything else that it
            refers to.""",
        "partial_update": "Update a template. A new `manifest` makes a version, which no tenant gets until a rollout.",
        "destroy": "Delete a template. Returns 409 `in_use` while a tenant follows it.",
    }
    queryset = Template.objects.none()
    serializer_class = TemplateSerializer
    create_service = templates.create_template
    update_service = templates.update_template
    delete_service = templates.delete_template

    def get_queryset(self) -> QuerySet[Template]:
        latest = TemplateVersion.objects.filter(template=OuterRef("pk"), version=OuterRef("version"))
        content = {name: Subquery(latest.values(name)) for name in ("manifest", "variables", "credentials")}
        count = Func("id", function="COUNT", output_field=IntegerField())
        followers = templates.find_followers(OuterRef("pk")).values(count=count)
        return Template.objects.annotate(**content, followers=Subquery(followers))

    @get_action(TemplateVersionSerializer(many=True), filterset_class=None)
    def versions(self, request: Request, id: str) -> Response:
        """List a template's versions, newest first."""
        return self.page(self.get_object().versions.defer("export").order_by("-version"), TemplateVersionSerializer)
