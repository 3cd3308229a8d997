"""Serializers for the file routes."""

from typing import Any

from rest_framework import serializers

from retinue.core.api.serializers import StrictSerializer, Text, as_id_field
from retinue.workspace.api.workspaces import FilePath, Prefix
from retinue.workspace.models import FileVersion


def _make_number(help_text: str, *, lowest: int = 1, required: bool = False) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=lowest, max_value=2**31 - 1, required=required, help_text=help_text)


class FileSerializer(StrictSerializer):
    workspace = as_id_field("workspace_id")
    path = serializers.CharField(help_text="The file's path in the workspace, such as `reports/may.csv`.")
    version = serializers.IntegerField(help_text="The version number, starting at 1 for each path.")
    deleted = serializers.SerializerMethodField(help_text="True if this version records the deletion of the file.")
    size = serializers.IntegerField(
        source="content.size", allow_null=True, help_text="The size in bytes. Null for a deletion."
    )
    media_type = serializers.CharField(source="content.media_type", allow_null=True)
    sha256 = serializers.CharField(source="content.sha256", allow_null=True)
    author = serializers.CharField(help_text="The id of the member or the agent that wrote this version.")
    run = as_id_field("run_id", allow_null=True, help_text="The id of the run that wrote this version, if any.")
    tool_call = as_id_field(
        "tool_call_id", allow_null=True, help_text="The id of the tool call that wrote this version, if any."
    )
    restored_from = serializers.IntegerField(
        allow_null=True, help_text="The number of the earlier version that this version restored, if any."
    )
    moved_from = serializers.CharField(
        allow_null=True, help_text="The file's previous path, if this version was created by a move."
    )
    created_at = serializers.DateTimeField()

    def get_deleted(self, version: FileVersion) -> bool:
        return version.content_id is None


class DownloadQuery(StrictSerializer):
    version = _make_number("The version to download. The default is the current version.")


class ChangeQuery(StrictSerializer):
    if_version = _make_number(
        "The version that you last read, or 0 for a new file; the `If-Match` header works too. Returns "
        "409 if the file has another version. Without either, you can replace or delete a file only if you wrote "
        "its current version.",
        lowest=0,
    )


class RestoreSerializer(StrictSerializer):
    path = FilePath(help_text="The path of the file to restore.")
    version = _make_number("The version to restore.", required=True)
    if_version = _make_number("The version that you last read. Returns 409 if the file now has another version.")


class MoveSerializer(StrictSerializer):
    path = FilePath(help_text="The file's current path.")
    to = FilePath(help_text="The new path. No file may exist at this path.")
    if_version = _make_number(
        "The version that you last read. Without `if_version`, you can move a file only if you wrote "
        "its current version."
    )


class EraseFilesSerializer(StrictSerializer):
    prefix = Prefix()


class ErasedFilesSerializer(StrictSerializer):
    versions = serializers.IntegerField(help_text="The number of file versions that were erased.")
    copies_in_runs = serializers.ListField(
        child=serializers.CharField(),
        help_text="The ids of the runs that still have a copy of an erased file. Erase these runs to remove the "
        "copies.",
    )


class SearchQuery(StrictSerializer):
    query = Text(
        max_length=1000, help_text="The words to search for. Case, accents and English word endings are ignored."
    )
    prefix = Prefix(default="")
    limit = serializers.IntegerField(
        min_value=1, max_value=50, default=10, help_text="The maximum number of passages to return."
    )


class HitSerializer(StrictSerializer):
    path = as_id_field("file.path")
    version = serializers.IntegerField(source="file.version")
    page = serializers.IntegerField(allow_null=True, help_text="The page number in a PDF. Null for a text file.")
    line = serializers.IntegerField(help_text="The line where the passage starts, in the file or on the PDF page.")
    text = serializers.CharField(help_text="The matching passage.")


class HitsSerializer(StrictSerializer):
    data: Any = HitSerializer(source="hits", many=True)
    unsearched = serializers.IntegerField(
        help_text="The number of new files that were not indexed in time. Search again to include these files."
    )
    partly_searched = serializers.IntegerField(
        help_text="The number of files that are so long that only their beginning was searched."
    )
