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
    path = serializers.CharField()
    version = serializers.IntegerField()
    deleted = serializers.SerializerMethodField(help_text="This version is the file's deletion.")
    size = serializers.IntegerField(source="content.size", allow_null=True)
    media_type = serializers.CharField(source="content.media_type", allow_null=True)
    sha256 = serializers.CharField(source="content.sha256", allow_null=True)
    author = serializers.CharField(help_text="A member's id, or an agent's.")
    run = as_id_field("run_id", allow_null=True)
    tool_call = as_id_field("tool_call_id", allow_null=True)
    restored_from = serializers.IntegerField(allow_null=True)
    moved_from = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()

    def get_deleted(self, version: FileVersion) -> bool:
        return version.content_id is None


class DownloadQuery(StrictSerializer):
    version = _make_number("By default the present one.")


class ChangeQuery(StrictSerializer):
    if_version = _make_number(
        "The version that you have seen, or 0 for a new file. `If-Match` says the same. "
        "Without either, you can replace only what you wrote last.",
        lowest=0,
    )


class RestoreSerializer(StrictSerializer):
    path = FilePath()
    version = _make_number("The one to bring back, as a new version.", required=True)
    if_version = _make_number("Refuses unless this is still the present one.")


class MoveSerializer(StrictSerializer):
    path = FilePath()
    to = FilePath(help_text="No file may be there.")
    if_version = _make_number("The version that you have seen. Without it, you can move only what you wrote last.")


class EraseFilesSerializer(StrictSerializer):
    prefix = Prefix()


class ErasedFilesSerializer(StrictSerializer):
    versions = serializers.IntegerField(help_text="How many were erased.")
    copies_in_runs = serializers.ListField(
        child=serializers.CharField(), help_text="Erase these runs to be rid of those."
    )


class SearchQuery(StrictSerializer):
    query = Text(max_length=1000)
    prefix = Prefix(default="")
    limit = serializers.IntegerField(min_value=1, max_value=50, default=10)


class HitSerializer(StrictSerializer):
    path = as_id_field("file.path")
    version = serializers.IntegerField(source="file.version")
    page = serializers.IntegerField(allow_null=True, help_text="In a PDF.")
    line = serializers.IntegerField(help_text="Where the passage starts, in the file or on its page.")
    text = serializers.CharField()


class HitsSerializer(StrictSerializer):
    data: Any = HitSerializer(source="hits", many=True)
    unsearched = serializers.IntegerField(help_text="New files that there was no time to read. Search again for them.")
    partly_searched = serializers.IntegerField(help_text="Files that are so long that only their start is searched.")
