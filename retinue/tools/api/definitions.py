"""Serializers for a tool's definition."""

from typing import Any

from rest_framework import serializers

from retinue.core.api.serializers import Expression, JSONObject, Name, Section, StrictSerializer, Text
from retinue.core.cel import AFTER_CALL_VARIABLES
from retinue.gate.effects import Risk
from retinue.tools.api.destinations import HttpSerializer, McpToolSerializer
from retinue.tools.models import MAX_DESCRIPTION_CHARACTERS


class SideEffectsSerializer(Section):
    access = serializers.ChoiceField(["read", "write"])
    reversible = serializers.BooleanField(default=False)
    idempotent = serializers.BooleanField(default=False, help_text="Sending the same key again is safe.")
    repeatable = serializers.BooleanField(
        default=False, help_text="Making the same write twice is normal, so a repeat needs no review."
    )
    fails_cleanly = serializers.BooleanField(
        default=False, help_text="Any error from this tool means that nothing happened."
    )
    summary = serializers.CharField(max_length=500, default="", allow_blank=True)


class CompanionSerializer(Section):
    tool = serializers.CharField(help_text="Another tool's id or name.")
    arguments = serializers.DictField(
        child=Expression(None, required=True), default=dict, help_text="For each of that tool's arguments, CEL."
    )


class PreviewSerializer(CompanionSerializer):
    """A read that shows the reviewer facts from the real system. If it fails, the call is not sent."""

    arguments = serializers.DictField(
        child=Expression(None, required=True, without=("preview", *AFTER_CALL_VARIABLES)),
        default=dict,
        help_text="For each of that tool's arguments, CEL.",
    )
    require = Expression(bool, without=AFTER_CALL_VARIABLES, help_text="CEL over `preview` that must hold.")
    watch = Expression(
        None, without=AFTER_CALL_VARIABLES, help_text="CEL over `preview`. A change supersedes the approval."
    )


class ReconcileSerializer(CompanionSerializer):
    """A read that can confirm a write whose outcome is unknown."""

    happened = Expression(bool, required=True, help_text="CEL over that read's `result`. Only true settles the call.")


class VerifierSerializer(Section):
    """An agent that scores each call before it goes out. It can only make the gate stricter."""

    agent = serializers.CharField()
    rubric = serializers.CharField()
    if_failed = serializers.ChoiceField(
        ["deny", "review"], default="deny", help_text="With `deny` the agent gets the findings, and can try again."
    )


class ToolDefinitionSerializer(StrictSerializer):
    name = Name()
    description = Text(
        max_length=MAX_DESCRIPTION_CHARACTERS, help_text="For the model: what it does, and when not to use it."
    )
    input_schema = JSONObject(help_text="A JSON Schema for the arguments.")
    file_arguments = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=20,
        required=False,
        help_text="Arguments that the model gives as a workspace path, or a list of them. "
        "For each path the tool gets `filename`, `media_type` and `content_base64`.",
    )
    http = HttpSerializer(required=False, allow_null=True)
    mcp = McpToolSerializer(required=False, allow_null=True, help_text="In place of `http`.")
    builtin = serializers.CharField(source="builtin.name", read_only=True, allow_null=True, help_text="Whose it is.")
    risk = serializers.ChoiceField(Risk.values, required=False, help_text="By default `high`.")
    side_effects = SideEffectsSerializer(
        required=False, help_text="Without them, it is a high-risk write that cannot be reversed or repeated."
    )
    timeout_seconds = serializers.FloatField(min_value=0.1, max_value=600, required=False)
    describe = Expression(
        str, without=AFTER_CALL_VARIABLES, help_text="CEL for the sentence that a reviewer reads first."
    )
    preview = PreviewSerializer(required=False, allow_null=True)
    reconcile = ReconcileSerializer(required=False, allow_null=True)
    undo = CompanionSerializer(required=False, allow_null=True, help_text="The call that takes this one back.")
    verifier = VerifierSerializer(required=False, allow_null=True)
    fallback = serializers.CharField(
        required=False, allow_null=True, help_text="A tool to suggest when this one fails, or `escalate`."
    )
    cost_hint = serializers.CharField(max_length=500, required=False, allow_null=True, help_text="Shown to the model.")
    cache_seconds = serializers.IntegerField(
        min_value=0, max_value=86_400, required=False, allow_null=True, help_text="How long a read's result is reused."
    )
    ephemeral = serializers.BooleanField(required=False, help_text="A hint to fold its calls away in timelines.")
    version = serializers.IntegerField(read_only=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = [attrs.get(kind, getattr(self.instance, kind, None)) for kind in ("http", "mcp")]
        if (attrs.keys() & {"http", "mcp"} or not self.instance) and sum(map(bool, given)) != 1:
            raise serializers.ValidationError({"http": "A tool has either `http` or `mcp`."}, code="required")
        return attrs
