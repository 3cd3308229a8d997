"""Routes for tool sources: MCP servers and OpenAPI documents."""

from copy import deepcopy
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import bulk
from retinue.core.actors import Role
from retinue.core.api.serializers import ResourceSerializer, Section, StrictSerializer, Text, Title
from retinue.core.api.views import NamedResourceView, make_roles, post_action
from retinue.tools import source_reading, sources
from retinue.tools.api.destinations import AuthSerializer, McpServerSerializer
from retinue.tools.models import ToolSource


class OpenApiSerializer(Section):
    document = Text(required=False, write_only=True, help_text="JSON or YAML text, up to 10 MiB.")
    url = serializers.CharField(max_length=2000, required=False, help_text="Of the document, in place of its text.")
    base_url = serializers.RegexField(
        r"^[^?{}]*$",
        max_length=1000,
        required=False,
        allow_null=True,
        error_messages={"invalid": "A base URL has no query and no {name}."},
        help_text="In place of every server that the document names.",
    )
    auth = AuthSerializer(required=False, allow_null=True)


class SkippedSerializer(StrictSerializer):
    name = serializers.CharField()
    reason = serializers.CharField()


def _make_sync_count(name: str, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(source=f"last_sync.{name}", read_only=True, help_text=help_text)


class ToolSourceSerializer(ResourceSerializer):
    name = Title()
    mcp = McpServerSerializer(required=False, allow_null=True)
    openapi = OpenApiSerializer(required=False, allow_null=True)
    synced_at = serializers.DateTimeField(read_only=True)
    imported = _make_sync_count("imported", "How many tools it offered at the last sync, apart from those skipped.")
    skipped = SkippedSerializer(source="last_sync.skipped", many=True, read_only=True)
    new = _make_sync_count("new", "How many of them were new to the registry.")
    changed = _make_sync_count("changed", "How many differed from what was last accepted.")
    removed = _make_sync_count("removed", "How many tools it no longer offered.")


class ToolSourceView(NamedResourceView[ToolSource]):
    """MCP servers and OpenAPI documents. Making or changing one syncs it, and deleting one deletes its tools.
    An imported tool is granted to nobody, and counts as a high-risk write until it is accepted."""

    roles = {**make_roles(write={Role.ADMIN}, read={Role.AUDITOR}), "sync": {Role.ADMIN}}
    queryset = ToolSource.objects.none()
    serializer_class = ToolSourceSerializer
    delete_service = sources.delete_source

    def get_queryset(self) -> QuerySet[ToolSource]:
        return ToolSource.objects.defer("document")

    def create(self, request: Request, **_: str) -> Response:
        return self._sync(ToolSource(), self.body(ToolSourceSerializer), 201)

    def partial_update(self, request: Request, **_: str) -> Response:
        source = self.get_object()
        source.lock()
        return self._sync(source, self.body(ToolSourceSerializer, patching=source))

    @post_action(None)
    def sync(self, request: Request, id: str) -> Response:
        """Read it again. What is new, changed or gone waits for an admin: GET /tools?pending=true."""
        source = self.get_object()
        source.lock()
        return self._sync(source, self.body(StrictSerializer))

    def _sync(self, source: ToolSource, changes: dict[str, Any], status: int = 200) -> Response:
        settings = sources.merge_settings(source, {name: value for name, value in changes.items() if value is not None})
        fetch = source_reading.make_fetcher(settings, actor=self.actor)
        with self.outside_scope():
            read = fetch()  # This comes before the bulk turn, so that a slow server does not block others.
            self.wait_for_bulk_slot()
            catalogue = read()

        def take_in() -> ToolSource:
            sources.import_tools(attempt := deepcopy(source), settings, catalogue, actor=self.actor)
            return attempt

        return self.reply(bulk.run_restartable(take_in), status)
