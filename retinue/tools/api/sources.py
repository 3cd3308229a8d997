"""Routes for tool sources: MCP servers and OpenAPI documents."""

from copy import deepcopy
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.connections.api import UserId
from retinue.core import bulk
from retinue.core.actors import Role
from retinue.core.api.serializers import ResourceSerializer, Section, StrictSerializer, Text, Title
from retinue.core.api.views import ApiView, NamedResourceView, make_roles, post_action
from retinue.tools import source_reading, sources
from retinue.tools.api.destinations import AuthSerializer, McpServerSerializer, RemoteSerializer
from retinue.tools.api.selections import NarrowingSerializer, SelectionSerializer
from retinue.tools.models import ToolSource

MAX_SCHEMES = 20


class SchemeAuthSerializer(AuthSerializer):
    """The credential for one of the document's security schemes, which says where the secret goes. Add `basic` for
    a user name, or `oauth2` to have Retinue fetch tokens.
    """

    def add_defaults(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return super().add_defaults(attrs) if "oauth_app" in attrs else attrs


class ByScheme(serializers.DictField):
    def run_child_validation(self, data: Any) -> dict[str, Any]:
        checked = {name: SchemeAuthSerializer(data=item) for name, item in list(data.items())[:MAX_SCHEMES]}
        if errors := {name: one.errors for name, one in checked.items() if not one.is_valid()}:
            raise serializers.ValidationError(errors)
        if len(data) > MAX_SCHEMES:
            raise serializers.ValidationError(f"Give at most {MAX_SCHEMES} schemes.")
        return {name: one.validated_data for name, one in checked.items()}


class OpenApiSerializer(RemoteSerializer):
    """A Swagger 2.0 or OpenAPI 3 document. A tool's arguments are the operation's path, query and header parameters
    and the fields of its body. A JSON or form body that is not a plain object, or that shares a field name with a
    parameter, becomes one argument named `body`. A file is given as a workspace path.
    """

    section = "openapi"
    document = Text(
        required=False,
        write_only=True,
        help_text="The document as JSON or YAML 1.2 text, of up to 10 MiB. Give either `document` or `url`.",
    )
    url = serializers.CharField(
        max_length=2000,
        required=False,
        help_text="The URL to fetch the document from. The credential is sent only if this URL has the same "
        "origin as `base_url` or, without `base_url`, an origin that the credential already has.",
    )
    base_url = serializers.RegexField(
        r"^[^?{}]*$",
        max_length=1000,
        required=False,
        allow_null=True,
        error_messages={"invalid": "A base URL has no query and no {name}."},
        help_text="The API's base URL, which replaces every server that the document names, including a Swagger "
        "`basePath`. If you do not trust those servers, set `base_url` or the credential's `origins`.",
    )
    security = ByScheme(
        child=SchemeAuthSerializer(),
        required=False,
        help_text='A credential for each security scheme of the document, such as `{"ApiKey": {"credential": '
        '"shop"}}`. Each operation is sent with those that its `security` asks for, in addition to `auth`.',
    )


class ConnectedServerSerializer(Section):
    """A local MCP server. `retinue connect -- COMMAND` creates such a source, offers its tools and runs its calls."""

    runner = serializers.CharField(help_text="The id of the only member whose API key may connect this source.")


class SkippedSerializer(StrictSerializer):
    name = serializers.CharField(help_text="The name of the operation or MCP tool.")
    reason = serializers.CharField(help_text="Why the operation or MCP tool could not be imported.")


def _make_sync_count(name: str, help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(source=f"last_sync.{name}", read_only=True, help_text=help_text)


def _make_user_field() -> UserId:
    return UserId(
        required=False,
        write_only=True,
        help_text="For a source with an `oauth_app`, the connected user whose account this request lists the tools "
        "with. By default no user's token is sent.",
    )


class SyncSerializer(StrictSerializer):
    user = _make_user_field()


class ToolSourceSerializer(ResourceSerializer):
    name = Title()
    mcp = McpServerSerializer(required=False, allow_null=True)
    openapi = OpenApiSerializer(required=False, allow_null=True)
    client = ConnectedServerSerializer(required=False, allow_null=True)
    select = SelectionSerializer(
        required=False,
        allow_null=True,
        help_text="Imports only the tools that this selects. A tool that is no longer selected waits as `removed`.",
    )
    user = _make_user_field()
    connection = serializers.SerializerMethodField(
        help_text="For a `client` source, `connected` while `retinue connect` runs, and otherwise `not_connected`."
    )
    warnings = serializers.SerializerMethodField(
        help_text="What may keep the imported tools from working, such as a missing credential."
    )
    tags = serializers.DictField(
        source="last_sync.tags",
        child=serializers.IntegerField(),
        read_only=True,
        default=dict,
        help_text="The document's tags, each with its number of operations, whether or not they are selected.",
    )
    synced_at = serializers.DateTimeField(
        read_only=True,
        help_text="When the source was last read. Pass this time as `as_of` to accept only what you have seen.",
    )
    imported = _make_sync_count(
        "imported", "The number of tools that the last sync took from the source, not counting skipped tools."
    )
    not_selected = serializers.IntegerField(
        source="last_sync.not_selected",
        read_only=True,
        default=0,
        help_text="The number of tools that `select` left out.",
    )
    skipped = SkippedSerializer(
        source="last_sync.skipped",
        many=True,
        read_only=True,
        help_text="What the last sync could not import. Causes include a parameter or a body that is described in "
        "another file, a required cookie or key that the source does not set, and the method TRACE.",
    )
    new = _make_sync_count("new", "The number of new tools at the last sync.")
    changed = _make_sync_count(
        "changed", "The number of tools that differed from their accepted version at the last sync."
    )
    removed = _make_sync_count("removed", "The number of tools that the source no longer offered at the last sync.")

    def validate_select(self, select: dict[str, Any] | None) -> dict[str, Any] | None:
        # In a PATCH, an empty list is how one condition is taken away.
        return NarrowingSerializer().validate(select) if select and not self.partial else select

    def get_connection(self, source: ToolSource) -> str | None:
        return {True: "connected", False: "not_connected", None: None}[source.is_connected]

    def get_warnings(self, source: ToolSource) -> list[str]:
        return [*filter(None, [source.describe_disconnection()]), *source.last_sync.get("warnings", ())]


class ToolSourceView(NamedResourceView[ToolSource]):
    """A tool source is an MCP server or an OpenAPI document that tools are imported from."""

    roles = {**make_roles(write={Role.ADMIN}, read={Role.AUDITOR}), "sync": {Role.ADMIN}}
    descriptions = {
        "destroy": """Delete a tool source and all of its tools. Returns 409 `in_use` if any of those tools is in
            use, under the same rules as for deleting a tool.""",
    }
    queryset = ToolSource.objects.none()
    serializer_class = ToolSourceSerializer
    delete_service = sources.delete_source

    def get_queryset(self) -> QuerySet[ToolSource]:
        return ToolSource.objects.defer("document")

    def create(self, request: Request, **_: str) -> Response:
        """Add an MCP server or an OpenAPI document, and import its tools.

        No agent has a grant for an imported tool, and the tool counts as a high-risk write until an admin accepts
        it. A tool keeps the name that the source gives it. If that name is taken or reserved, the source's name is
        added as a prefix. A secret of 12 characters or more is redacted from the imported definitions.

        An OpenAPI import leaves out `readOnly` fields, parameters that carry a credential, and headers that could
        redirect a request. Retinue fills in an idempotency key itself, and reads `oneOf` as `anyOf`.

        References may be circular, but a reference to another document is never followed. A tool includes the
        schemas up to six references away from its arguments. If those schemas are too large, their descriptions are
        dropped, and then the most distant schemas. Retinue does not validate against a dropped schema, or against a
        keyword that it cannot read.
        """
        return self._sync(ToolSource(), self.body(ToolSourceSerializer), 201)

    def partial_update(self, request: Request, **_: str) -> Response:
        """Update a tool source, for example with a new `document`, and sync it. Changes wait to be accepted."""
        source = self.get_object()
        source.lock()
        return self._sync(source, self.body(ToolSourceSerializer, patching=source))

    @post_action(SyncSerializer)
    def sync(self, request: Request, id: str) -> Response:
        """Read a tool source again. New, changed and removed tools wait for an admin to accept them.

        `GET /v1/tools?pending=true` lists those tools. Your own edits to a tool stay until the source changes the
        same part, such as the description. A tool whose operation is skipped does not change. A tool that you
        deleted comes back as `new`.
        """
        source = self.get_object()
        source.lock()
        return self._sync(source, self.body(SyncSerializer))

    def _sync(self, source: ToolSource, changes: dict[str, Any], status: int = 200) -> Response:
        return self.reply(sync_source(self, source, changes), status)


def sync_source(view: ApiView[Any], source: ToolSource, changes: dict[str, Any]) -> ToolSource:
    """Save these changes to a new or locked source, import its tools, and return the source."""
    given = {name: value for name, value in changes.items() if value is not None or name == "select"}
    settings = sources.merge_settings(source, given)
    fetch = source_reading.make_fetcher(settings, actor=view.actor, user=changes.get("user"))
    with view.outside_scope():
        read = fetch()  # This comes before the bulk turn, so that a slow server does not block others.
        view.wait_for_bulk_slot()
        catalogue = read()

    def take_in() -> ToolSource:
        sources.import_tools(attempt := deepcopy(source), settings, catalogue, actor=view.actor)
        return attempt

    return bulk.run_restartable(take_in)
