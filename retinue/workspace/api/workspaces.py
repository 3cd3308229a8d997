"""Routes for workspaces and their grants."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Role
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
        help_text = (
            "A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover "
            "`reports-secret`. An empty prefix covers the whole workspace."
        )
        super().__init__(allow_blank=True, help_text=help_text, **options)

    def parse(self, text: str) -> str:
        return paths.normalize_prefix(text)


class WorkspaceSerializer(ResourceSerializer):
    name = Name(
        help_text="The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. "
        "The name `run` is reserved."
    )
    run = as_id_field(
        "run_id",
        allow_null=True,
        help_text="For a run's own workspace, the id of the run. Such a workspace has its own id as its name.",
    )
    metadata = Metadata()

    def to_representation(self, instance: Workspace) -> dict[str, Any]:
        return {**super().to_representation(instance), "name": instance.name or instance.id}


class WorkspaceView(NamedResourceView[Workspace]):
    """A workspace holds files that people and agents share. An admin sees every workspace, and other members see
    the workspaces in which they have a grant. Runs' own workspaces are read-only, and are not listed.
    """

    roles = make_roles(write={Role.ADMIN}, read=READING_ROLES)
    descriptions = {
        "create": """Create a workspace for files that people and agents share. Everyone except admins needs a grant
            to use it.""",
        "partial_update": "Update a workspace's name or metadata. Renaming changes the paths that agents use.",
        "destroy": """Delete a workspace. Its files stay in storage until you erase them. Returns 409 `in_use` while
            an agent has a grant in the workspace.""",
    }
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
    access = serializers.ChoiceField(Access.values, help_text="What the grant allows. `write` includes `read`.")


class NewWorkspaceGrantSerializer(AccessSerializer):
    agent = serializers.CharField(
        required=False, help_text="The id or name of an agent. Give exactly one of `agent`, `member` and `group`."
    )
    member = serializers.CharField(required=False, help_text="The id or `external_id` of a member.")
    group = Group(required=False, help_text="A group name, or a role such as `role:integrator`.")


class WorkspaceGrantSerializer(AccessSerializer):
    id = serializers.CharField()
    workspace = as_id_field("workspace_id")
    agent = serializers.CharField(
        default=None, allow_null=True, help_text="The agent's id, if the grant is for an agent."
    )
    member = serializers.CharField(
        default=None, allow_null=True, help_text="The member's id, if the grant is for a member."
    )
    group = serializers.CharField(
        default=None, allow_null=True, help_text="The group or role, if the grant is for a group."
    )
    created_at = serializers.DateTimeField()

    def to_representation(self, instance: WorkspaceGrant) -> dict[str, Any]:
        return {**super().to_representation(instance), instance.holder_kind: instance.holder}


class WorkspaceGrantView(ResourceView[WorkspaceGrant]):
    """A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
    once, including to runs in progress.
    """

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
        """Let an agent, a member or a group read or write the files under a prefix.

        Admins need no grant. A run that another agent started has only the access that both agents have.
        """
        found = self._find_workspace()
        return self.reply(services.grant_access(found, actor=self.actor, **self.body(NewWorkspaceGrantSerializer)), 201)

    def _find_workspace(self) -> Workspace:
        return get_or_not_found(Workspace.objects.filter(by_id_or_name(self.kwargs["workspace"])))
