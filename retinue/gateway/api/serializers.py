"""The bodies of the gateway's routes."""

import base64
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.calls.context import MAX_RATIONALE_CHARACTERS
from retinue.core.api.serializers import JSONObject, StrictSerializer, Text, as_id_field
from retinue.core.jsontext import as_value
from retinue.gate.effects import Risk
from retinue.gateway import sessions
from retinue.gateway.replies import File, Reply
from retinue.runs.models import CallStatus
from retinue.tools.api.definitions import SideEffectsSerializer

MAX_CLAIMED = 50


class GatewayWaitQuery(serializers.Serializer[Any]):
    wait = serializers.FloatField(
        min_value=0, max_value=60, default=0, help_text="The maximum number of seconds to wait before responding."
    )


class GrantedToolSerializer(StrictSerializer):
    name = serializers.CharField(help_text="The tool's name, in a form that model APIs accept.")
    description = serializers.CharField()
    input_schema = JSONObject(help_text="A JSON Schema for the arguments, without those that the grant binds.")
    risk = serializers.ChoiceField(Risk.values)
    side_effects = SideEffectsSerializer()
    is_client = serializers.BooleanField(help_text="Whether a call must be claimed by the process that runs the tool.")


class GrantedToolsSerializer(StrictSerializer):
    data: Any = GrantedToolSerializer(many=True)


class NewCallSerializer(StrictSerializer):
    tool = serializers.CharField(max_length=200, help_text="The name of a tool that the agent is granted.")
    arguments = JSONObject(default=dict, help_text="The arguments, without those that the grant binds.")
    rationale = Text(
        max_length=MAX_RATIONALE_CHARACTERS,
        required=False,
        allow_null=True,
        allow_blank=True,
        help_text="Why the agent makes the call. Reviewers see this text, marked as the agent's own claim.",
    )
    session = serializers.CharField(
        max_length=sessions.MAX_NAME_CHARACTERS,
        default=sessions.DEFAULT_NAME,
        help_text="Your name for the conversation or the job. A key's calls with the same name go in one run, until "
        f"that run is idle or has {sessions.MAX_CALLS} calls.",
    )


class ResultFileSerializer(StrictSerializer):
    path = serializers.CharField(help_text="The file's path in the run's workspace.")
    media_type = serializers.CharField()
    content_base64 = serializers.SerializerMethodField()

    def get_content_base64(self, file: File) -> str:
        return base64.b64encode(file.data).decode()


class GatewayCallSerializer(StrictSerializer):
    """A tool call, without what a model may not see: its bound arguments, rules and previews."""

    id = as_id_field("call.id")
    run = as_id_field("call.run_id", help_text="The id of the session's run.")
    step = serializers.IntegerField(source="call.step", help_text="The call's number in its run.")
    tool = as_id_field("call.tool_id", allow_null=True, help_text="The tool's id. Null if the agent has no such tool.")
    tool_name = as_id_field("call.tool_name")
    tool_version = serializers.IntegerField(source="call.tool_version.version", allow_null=True)
    arguments = JSONObject(source="call.unbound_arguments", help_text="The arguments, after any reviewer's edit.")
    original_arguments = serializers.SerializerMethodField(
        help_text="The arguments as they were before a reviewer edited them. Null if there was no edit."
    )
    status = serializers.ChoiceField(CallStatus.values, source="call.status")
    gate = as_id_field("call.gate", allow_null=True, help_text="The gate's verdict, such as `allow` or `review`.")
    approval = as_id_field("call.approval_id", allow_null=True, help_text="The id of the call's latest approval.")
    is_claimable = serializers.BooleanField(
        source="call.is_offered", help_text="True if the gate has cleared this call to a `client` tool."
    )
    is_joined = serializers.BooleanField(help_text="True if this request repeated an earlier call, which is this call.")
    attempts = serializers.IntegerField(source="call.attempts")
    may_have_executed = serializers.BooleanField(
        source="call.may_have_executed",
        help_text="True if the call failed with an error that does not rule out that the call took effect.",
    )
    result = serializers.SerializerMethodField(
        help_text="The tool's whole response after the grant's filters, as JSON if it is JSON and otherwise as text."
    )
    result_files = ResultFileSerializer(
        source="files", many=True, help_text="The parts of the result that are not text."
    )
    http_status = serializers.IntegerField(source="call.http_status", allow_null=True)
    response_headers = serializers.DictField(
        source="call.response_headers",
        child=serializers.CharField(),
        help_text="The response headers that you may need in order to go on, such as `location` and `link`.",
    )
    note = serializers.CharField(source="call.note", allow_blank=True, help_text="Why the call did not succeed.")
    message = serializers.SerializerMethodField(
        help_text="The text to give your model as the tool's result: what happened to the call, and then `result`."
    )
    url = serializers.CharField(help_text="The console's page for the call. Opening it decides nothing.")
    connect_url = serializers.CharField(
        allow_null=True, help_text="The link that the key's `user` must open, if the call waits for their account."
    )
    created_at = serializers.DateTimeField(source="call.created_at")
    settled_at = serializers.DateTimeField(source="call.settled_at", allow_null=True)

    @extend_schema_field(JSONObject(allow_null=True))
    def get_original_arguments(self, reply: Reply) -> dict[str, Any] | None:
        original = reply.call.original_arguments
        return original and {name: value for name, value in original.items() if name not in reply.call.bound}

    @extend_schema_field(OpenApiTypes.ANY)
    def get_result(self, reply: Reply) -> Any:
        return as_value(reply.text)

    def get_message(self, reply: Reply) -> str:
        notes = " ".join(reply.list_notes("wait for it by its id"))
        return "\n\n".join(filter(None, [notes, reply.text, reply.headers_text]))


class ClaimSerializer(StrictSerializer):
    tools = serializers.ListField(
        child=serializers.CharField(),
        min_length=1,
        max_length=100,
        help_text="The ids or names of the `client` tools that you can run.",
    )
    limit = serializers.IntegerField(
        min_value=1,
        max_value=MAX_CLAIMED,
        default=1,
        help_text="The most calls to claim. Each call's time starts now, so claim no more than you can start. "
        "A call that has a preview is given only as the first of a response.",
    )


class ClaimedCallSerializer(StrictSerializer):
    """A call that is yours to run, once."""

    id = serializers.CharField(help_text="The call's id. Use it as the idempotency key of whatever the call does.")
    run = as_id_field("run_id")
    tool = as_id_field("tool_id")
    tool_name = serializers.CharField()
    tool_version = serializers.IntegerField(source="tool_version.version")
    arguments = JSONObject(help_text="The arguments to run the call with, including bound arguments and any edit.")
    status = serializers.ChoiceField(CallStatus.values)
    attempts = serializers.IntegerField(help_text="1, unless an earlier claimant of this read did not report.")
    deadline_at = serializers.DateTimeField(help_text="When a write with no result becomes `outcome_unknown`.")


class ClaimedCallsSerializer(StrictSerializer):
    data: Any = ClaimedCallSerializer(many=True)


class ReportSerializer(StrictSerializer):
    result = serializers.JSONField(required=False, allow_null=True, help_text="The result of a call that succeeded.")
    error = serializers.JSONField(
        required=False,
        help_text="What went wrong, as text or JSON. An error does not prove that a write did nothing, so a write "
        "that cannot be reversed is then `outcome_unknown`, unless the tool `fails_cleanly`.",
    )
    nothing_happened = serializers.BooleanField(
        required=False, help_text="With `error`: true if you are sure that the call had no effect. The call then fails."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("result" in attrs) == ("error" in attrs):
            raise serializers.ValidationError({"result": "Give either `result` or `error`."}, code="required")
        if "result" in attrs and attrs.get("nothing_happened"):
            raise serializers.ValidationError({"nothing_happened": "This goes only with `error`."})
        return attrs


class ReceiptSerializer(StrictSerializer):
    id = as_id_field("call.id")
    status = serializers.ChoiceField(CallStatus.values, source="call.status")
    is_late = serializers.BooleanField(
        help_text="True if the call was no longer waiting for a result. A late result is recorded. It settles a call "
        "that is `outcome_unknown`, and never changes any other outcome."
    )
