"""Routes for the files in a workspace."""

import re
from functools import cached_property
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django_filters.rest_framework import FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import FlagFilter, ParsedFilter
from retinue.core.api.views import ApiView, get_action, post_action
from retinue.core.errors import Invalid, as_field_error
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.workspace import access, contents, files, indexing, paths
from retinue.workspace.api import file_serializers
from retinue.workspace.api.file_serializers import ChangeQuery, DownloadQuery, EraseFilesSerializer, FileSerializer
from retinue.workspace.api.workspaces import FilePath, Prefix
from retinue.workspace.files import Author
from retinue.workspace.models import FileVersion, Workspace

BYTES = "application/octet-stream"


class PrefixFilter(ParsedFilter):
    parser = Prefix()

    def narrow(self, versions: QuerySet[Any], prefix: Any) -> QuerySet[Any]:
        return versions.filter(paths.match_prefix(prefix))


class PathFilter(ParsedFilter):
    parser = FilePath()


class FileFilters(FilterSet):
    prefix = PrefixFilter(strip=False, help_text="Only this file, or the files in this folder.")
    deleted = FlagFilter("content", "isnull", help_text="`true` lists deleted files instead of existing files.")

    def __init__(self, data: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__({**data.dict(), "deleted": data.get("deleted") or "false"}, *args, **kwargs)


class VersionFilters(FilterSet):
    path = PathFilter(strip=False, help_text="Only versions of the file with this path.")
    prefix = PrefixFilter(strip=False, help_text="Only versions of this file, or of the files in this folder.")
    run = django_filters.CharFilter("run_id", help_text="Only versions that the run with this id wrote.")


class InWorkspace(ApiView[FileVersion]):
    queryset = FileVersion.objects.none()
    serializer_class = FileSerializer

    @cached_property
    def workspace(self) -> Workspace:
        visible = access.find_visible_workspaces(self.actor)
        return get_or_not_found(visible.filter(by_id_or_name(self.kwargs["id"])))

    @property
    def permissions(self) -> access.PathPermissions:
        return access.load_permissions(self.workspace, self.actor)

    def check_path(self, path: str, *, writing: bool = False) -> str:
        permissions = self.permissions
        with as_field_error("path"):
            path = paths.normalize(path)
        permissions.require(self.workspace.id, path, writing=writing)
        return path

    def get_if_version(self, fields: dict[str, Any]) -> int | None:
        if "If-Match" not in (headers := self.request.headers):
            return 0 if headers.get("If-None-Match") == "*" else fields.get("if_version")
        if not (tag := re.fullmatch(r'(?:W/)?"?([0-9]{1,9})"?', headers["If-Match"])):
            raise Invalid("If-Match", 'Give the `ETag` of the version that you have seen, such as "3".')
        return int(tag[1])


class FilesView(InWorkspace):
    """Routes for a workspace's files. Callers see only the files that their grants cover."""

    roles = {**dict.fromkeys(["files", "versions", "search", "restore", "move"], READING_ROLES), "erase": {Role.ADMIN}}

    @get_action(FileSerializer(many=True), filterset_class=FileFilters)
    def files(self, request: Request, id: str) -> Response:
        """List the current version of each file that you may read, most recently changed first."""
        return self.page(self.permissions.versions().filter(is_current=True).select_related("content"))

    @get_action(FileSerializer(many=True), filterset_class=VersionFilters)
    def versions(self, request: Request, id: str) -> Response:
        """List every version of the files that you may read, with its author, newest first."""
        return self.page(self.permissions.versions().select_related("content"))

    @get_action(file_serializers.HitsSerializer, query=file_serializers.SearchQuery)
    def search(self, request: Request, id: str) -> Response:
        """Search the text and PDF files that you may read, and return the best matching passages first.

        The search matches words, and also meaning if the server has embeddings installed. It covers the first 3,000
        passages of a file, each of up to 1,000 characters, and the first 500 pages of a PDF. A scanned PDF has no
        text to search.
        """
        readable, wanted = self.permissions.versions(), self.query(file_serializers.SearchQuery)
        searched = readable.filter(paths.match_prefix(wanted["prefix"]))
        with self.outside_scope():
            found = indexing.search_files(self.workspace.tenant_id, searched, wanted["query"], wanted["limit"])
        return Response(file_serializers.HitsSerializer(found).data)

    @post_action(file_serializers.RestoreSerializer)
    def restore(self, request: Request, id: str) -> Response:
        """Restore an earlier version of a file as a new version. This also works for a deleted file."""
        workspace, fields = self.workspace, self.body(file_serializers.RestoreSerializer)
        path, author = self.check_path(fields["path"], writing=True), Author(self.actor)
        restored = files.restore(workspace, path, fields["version"], author, if_version=self.get_if_version(fields))
        return self.reply(restored)

    @post_action(file_serializers.MoveSerializer)
    def move(self, request: Request, id: str) -> Response:
        """Move or rename a file. A move never replaces another file. Earlier versions stay under the old path."""
        workspace, fields = self.workspace, self.body(file_serializers.MoveSerializer)
        path, to = (self.check_path(fields[name], writing=True) for name in ("path", "to"))
        moved = files.move(workspace, path, workspace, to, Author(self.actor), if_version=self.get_if_version(fields))
        return self.reply(moved)

    @post_action(EraseFilesSerializer, responses=file_serializers.ErasedFilesSerializer)
    def erase(self, request: Request, id: str) -> Response:
        """Permanently erase every version of the files under a prefix, even in a deleted workspace.

        Runs keep the copies that they were given. `copies_in_runs` lists those runs.
        """
        versions, holders = files.erase(self.workspace, actor=self.actor, **self.body(EraseFilesSerializer))
        return Response({"versions": versions, "copies_in_runs": holders})


class FileView(InWorkspace):
    roles = dict.fromkeys(["download", "upload", "destroy"], READING_ROLES)
    http_method_names = ["get", "head", "put", "delete"]

    @extend_schema(parameters=[DownloadQuery], responses={(200, BYTES): OpenApiTypes.BINARY})
    def download(self, request: Request, id: str, path: str) -> HttpResponse:
        """Download a file, always as an `application/octet-stream` attachment. The `ETag` header is the version."""
        found = files.find(self.workspace.id, self.check_path(path), self.query(DownloadQuery).get("version"))
        assert found.content
        with self.outside_scope():
            data = contents.read(found.content)
        headers = {
            "Content-Disposition": content_disposition_header(True, paths.get_name(found.path)),
            "Content-Security-Policy": "sandbox; default-src 'none'",
            "ETag": f'"{found.version}"',
        }
        return HttpResponse(data, content_type=BYTES, headers=headers)

    @extend_schema(
        parameters=[ChangeQuery],
        request={BYTES: OpenApiTypes.BINARY},
        responses={200: FileSerializer, 201: FileSerializer},
    )
    def upload(self, request: Request, id: str, path: str) -> Response:
        """Upload a file of up to 25 MiB as a new version. Send the raw bytes as the body, as `curl -T FILE` does.

        To state a text file's encoding, add a `charset` to `Content-Type`, such as `windows-1250`. Otherwise
        Retinue uses the byte order mark, then an HTML or XML declaration, then UTF-8, and finally guesses from the
        bytes. A file that contains a NUL character is binary. When an agent edits a text file, the file keeps its
        encoding if that encoding can represent the new text.
        """
        path, author = self.check_path(path, writing=True), Author(self.actor)
        if_version = self.get_if_version(self.query(ChangeQuery))
        data, encoding = self.sent_bytes, self.stated_encoding
        earlier = files.check_writable(self.workspace, path, author, if_version)  # This fails before quota is used.
        with self.outside_scope():
            [content] = contents.store(self.workspace.tenant_id, [(path, data)], encoding=encoding)
        path = self.check_path(path, writing=True)  # The grant may have been revoked meanwhile.
        written = files.write(self.workspace, path, content, author, if_version=if_version)
        response = self.reply(written, 200 if earlier and earlier.content else 201)
        response["ETag"] = f'"{written.version}"'
        return response

    @extend_schema(parameters=[ChangeQuery])
    def destroy(self, request: Request, id: str, path: str) -> Response:
        """Delete a file. The deletion is recorded as a new version, so the file can be restored."""
        path = self.check_path(path, writing=True)
        files.delete(self.workspace, path, Author(self.actor), if_version=self.get_if_version(self.query(ChangeQuery)))
        return Response(status=204)
