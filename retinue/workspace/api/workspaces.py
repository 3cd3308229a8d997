"""Routes for workspaces and their grants."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import LabelledResourceFilters
from retinue.core.api.serializers import Group, Metadata, Name, ResourceSerializer, StrictSerializer, Text, as_id_field
from retinue.core.api.views import NamedResourceView, ResourceView, make_roles
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.workspace import access, paths, services
from retinue.workspace.models import Access, Workspace, WorkspaceGrant


class FilePath(Text):
    def parse(self, text: str) -> str:
        return paths.normalize(text)


class Prefix(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, help_text="A folder or a file. Empty is the whole workspace.", **options)

    def parse(self, text: str) -> str:
        return paths.normalize_prefix(text)


class WorkspaceSerializer(ResourceSerializer):
    name = Name(help_text="The first part of the paths that agents use.")
    run = as_id_field("run_id", allow_null=True, help_text="Set on a run's own workspace, which is named by its id.")
    metadata = Metadata()

    def to_representation(self, instance: Workspace) -> dict[str, Any]:
        return {**super().to_representation(instance), "name": instance.name or instance.id}


class WorkspaceView(NamedResourceView[Workspace]):
    """Files that people and agents share. An admin sees all, and others those in which they have a grant."""

    roles = make_roles(write={Role.ADMIN}, read=ALL_BUT_RELAY)
    queryset = Workspace.objects.none()
    serializer_class = WorkspaceSerializer
    filterset_class = LabelledResourceFilters
    create_service = services.create_workspace
    update_service = services.update_workspace
    delete_service = services.delete_workspace

    def get_queryset(self) -> QuerySet[Workspace]:
        visible = access.find_visible_workspaces(self.actor)
        return visible.filter(run_id=None) if self.action == "list" else visible


class AccessSerializer(StrictSerializer):
    prefix = Prefix(required=False)
    access = serializers.ChoiceField(Access.values, help_text="`write` includes `read`.")


class NewWorkspaceGrantSerializer(AccessSerializer):
    agent = serializers.CharField(required=False, help_text="Its id or name.")
    member = serializers.CharField(required=False, help_text="In place of `agent`: an id or external id.")
    group = Group(required=False, help_text="In place of `agent`: a group, or a role such as `role:integrator`.")


class WorkspaceGrantSerializer(AccessSerializer):
    id = serializers.CharField()
    workspace = as_id_field("workspace_id")
    agent = serializers.CharField(default=None, allow_null=True)
    member = serializers.CharField(default=None, allow_null=True)
    group = serializers.CharField(default=None, allow_null=True)
    created_at = serializers.DateTimeField()

    def to_representation(self, instance: WorkspaceGrant) -> dict[str, Any]:
        return {**super().to_representation(instance), instance.holder_kind: instance.holder}


class WorkspaceGrantView(ResourceView[WorkspaceGrant]):
    """Who may read or write under which prefix. A change counts at once, in live runs too."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = WorkspaceGrant.objects.none()
    serializer_class = WorkspaceGrantSerializer
    patch_serializer_class = AccessSerializer
    update_service = services.change_access
    delete_service = services.revoke_access

    def get_queryset(self) -> QuerySet[WorkspaceGrant]:
        return self._find_workspace().grants.all()

    @extend_schema(request=NewWorkspaceGrantSerializer, responses={201: WorkspaceGrantSerializer})
    def create(self, request: Request, **_: str) -> Response:
        found = self._find_workspace()
        return self.reply(services.grant_access(found, actor=self.actor, **self.body(NewWorkspaceGrantSerializer)), 201)

    def _find_workspace(self) -> Workspace:
        return get_or_not_found(Workspace.objects.filter(by_id_or_name(self.kwargs["workspace"])))
