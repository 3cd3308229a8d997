"""The request and response bodies of the run routes."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents.api.agents import LimitsSerializer
from retinue.core.api.serializers import (
    Dollars,
    Expression,
    JSONObject,
    Metadata,
    Moment,
    StrictSerializer,
    Text,
    as_dollars,
    as_id_field,
)
from retinue.core.cel import AFTER_CALL_VARIABLES
from retinue.loop import inputs, plans
from retinue.runs.models import Run, RunStatus


class RunLimitsSerializer(LimitsSerializer):
    """What bounds this run. A limit can be changed, but not taken away."""

    def get_fields(self) -> Any:
        fields = super().get_fields()
        for field in fields.values():
            field.allow_null = False
        return fields


class ConfirmationSerializer(StrictSerializer):
    tool = serializers.CharField(help_text="A tool's id or name.")
    when = Expression(bool, without=AFTER_CALL_VARIABLES, help_text="CEL that the call must meet.")


class NewMessageSerializer(StrictSerializer):
    input = Text()
    files = serializers.ListField(
        child=Text(max_length=1200),
        max_length=inputs.MAX_FILES,
        required=False,
        help_text="Each is a workspace's name or id, a /, and a path that you may read. The run gets a copy.",
    )
    interrupt = serializers.BooleanField(required=False, help_text="Supersedes every call that is not yet sent.")


class FileReferenceSerializer(StrictSerializer):
    """A version in the run's own workspace: GET /v1/workspaces/{workspace}/files/{path}?version=."""

    workspace = serializers.CharField()
    path = serializers.CharField()
    version = serializers.IntegerField()
    size = serializers.IntegerField()
    media_type = serializers.CharField()
    sha256 = serializers.CharField()
    copy_of = serializers.CharField(source="source", default=None, allow_null=True, help_text="The path that named it.")


class MessageSerializer(StrictSerializer):
    id = serializers.CharField()
    run = as_id_field("run_id")
    author = as_id_field("author_id")
    input = serializers.CharField()
    files = FileReferenceSerializer(many=True)
    interrupt = serializers.BooleanField()
    delivered_at_step = serializers.IntegerField(allow_null=True, help_text="Null until the agent has been given it.")
    created_at = serializers.DateTimeField()


class ForkSerializer(StrictSerializer):
    step = serializers.IntegerField(min_value=0, help_text="The last one to keep. 0 keeps only the request.")
    agent_version = serializers.IntegerField(
        min_value=1, max_value=2**31 - 1, required=False, help_text="By default that of this run."
    )
    input = Text(required=False, help_text="Said to the fork as it starts.")


class AsSeenSerializer(StrictSerializer):
    if_waiting_since = Moment(
        required=False,
        help_text="The `created_at` of the inbox item that you read. If it waits no longer, that is a 409.",
    )


class ReplySerializer(NewMessageSerializer, AsSeenSerializer):
    pass


class StartRunSerializer(NewMessageSerializer):
    agent = serializers.CharField(required=False, help_text="An agent's id or name. A `prompt` may name one.")
    input = Text(required=False)
    prompt = serializers.CharField(required=False, help_text="In place of `input`: a saved prompt's id or name.")
    parameters = JSONObject(required=False, help_text="For that prompt.")
    thread = Text(
        max_length=200,
        required=False,
        allow_null=True,
        help_text="Your key for a conversation. This joins its live run, or continues from its last.",
    )
    metadata = Metadata()
    limits = RunLimitsSerializer(required=False, help_text="These can only lower the agent's.")
    on_behalf_of = serializers.CharField(required=False, allow_null=True, help_text="A member's id or external id.")
    confirmed = serializers.ListField(
        child=ConfirmationSerializer(),
        max_length=100,
        required=False,
        help_text="What the user has explicitly asked for. Each answers one `confirm` of the default gate.",
    )
    context: Any = JSONObject(required=False, help_text="Facts for expressions to use. The model never sees them.")


class WaitQuery(serializers.Serializer[Any]):
    wait = serializers.FloatField(
        min_value=0, max_value=60, default=0, help_text="Seconds to hold the answer while it is queued or running."
    )


class CancelRunSerializer(StrictSerializer):
    note = Text(max_length=10_000, required=False, allow_blank=True)


class CloseSerializer(StrictSerializer):
    note = Text(max_length=10_000, help_text="What was done instead.")


class ResumeRunSerializer(AsSeenSerializer):
    limits = RunLimitsSerializer(required=False, help_text="Those given replace the run's, and may pass the agent's.")
    note = Text(max_length=100_000, required=False, allow_blank=True, help_text="The model reads this.")


class TokensSerializer(StrictSerializer):
    input_tokens = serializers.IntegerField(help_text="Apart from those read from or written to the cache.")
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField()
    cache_write_tokens = serializers.IntegerField()
    unpriced_steps = serializers.IntegerField(help_text="Steps on a model that had no known price.")
    estimated_steps = serializers.IntegerField(help_text="Model calls whose usage was lost, charged as reserved.")


class RunUsageSerializer(TokensSerializer):
    steps = serializers.IntegerField()
    working_seconds = serializers.FloatField(help_text="Spent in model calls and tool calls.")


class PhaseSerializer(RunUsageSerializer):
    phase = serializers.CharField()
    sprint = serializers.IntegerField(allow_null=True)
    round = serializers.IntegerField(allow_null=True)
    cost_usd = Dollars(help_text="Of the steps that had a price.")


class PhasesSerializer(StrictSerializer):
    phases = PhaseSerializer(many=True)


class TaskSerializer(StrictSerializer):
    title = serializers.CharField()
    status = serializers.ChoiceField(plans.STATUSES)
    note = serializers.CharField(required=False, allow_blank=True)


class PlanSerializer(StrictSerializer):
    """The agent's own list of tasks, and how many have each status."""

    tasks = TaskSerializer(many=True)
    total = serializers.IntegerField()

    def get_fields(self) -> Any:
        return super().get_fields() | {status: serializers.IntegerField() for status in plans.STATUSES}


class WaitingOnSerializer(StrictSerializer):
    kind = serializers.CharField(
        help_text="With an `id`: `approval`, `tool_call`, a `run` that it has led to, "
        "or a paused `tool`, `agent` or `tenant`. "
        "With `at`: `retry`, `budget`, `cap`, or a `question` and when it expires."
    )
    id = serializers.CharField(required=False)
    at = serializers.DateTimeField(required=False)


class IrreversibleCallSerializer(StrictSerializer):
    tool_call = serializers.CharField()
    tool_name = serializers.CharField()
    reason = serializers.CharField()


class ReversalSerializer(StrictSerializer):
    tool_call = as_id_field("tool_call.id")
    tool_name = as_id_field("tool_call.tool_name")
    undo_tool_name = as_id_field("version.name")
    arguments = JSONObject()


class UndoPlanSerializer(StrictSerializer):
    can_undo = ReversalSerializer(many=True, help_text="In the order in which they would be undone.")
    cannot_undo = IrreversibleCallSerializer(many=True)


def _make_loop_field(name: str, help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(source=f"loop.{name}", allow_null=True, help_text=help_text)


class RunSerializer(StrictSerializer):
    related = ("agent", "agent_version", "loop", "undo")  # For `select_related`.

    id = serializers.CharField()
    agent = as_id_field("agent_id")
    agent_name = as_id_field("agent.name")
    agent_version = serializers.IntegerField(source="agent_version.version")
    model = _make_loop_field("model", "Null for an undo.")
    undoes = as_id_field("undoes_id", allow_null=True, help_text="The run whose calls this one takes back.")
    parent_run = as_id_field("parent_id", allow_null=True, help_text="The run whose agent started this one.")
    role = _make_loop_field("role", "`planner`, `evaluator` or `verifier`, for its parent.")
    phase = _make_loop_field("phase", "Where a planner, an evaluator or a verifier has a part.")
    sprint = serializers.IntegerField(source="loop.sprint", allow_null=True)
    round = serializers.IntegerField(source="loop.round", allow_null=True)
    rollout = as_id_field("loop.rollout_id", allow_null=True, help_text="That it counts in, on either side.")
    eval_run = as_id_field("eval_run_id", allow_null=True, help_text="Set on a trial, which reaches nothing real.")
    thread = serializers.CharField(allow_null=True)
    follows = as_id_field("follows_id", allow_null=True, help_text="The run that it continues in its thread, or forks.")
    fork_step = serializers.IntegerField(
        source="loop.fork_step", allow_null=True, help_text="For a fork, the last step that it kept."
    )
    prompt = as_id_field("loop.prompt_id", allow_null=True)
    schedule = as_id_field("schedule_id", allow_null=True)
    workspace = as_id_field("workspace_id", allow_null=True, help_text="Its own, once it has needed one.")
    cannot_undo = IrreversibleCallSerializer(many=True, help_text="For an undo, the writes that it leaves in place.")
    status = serializers.ChoiceField(RunStatus.values)
    waiting_on = WaitingOnSerializer(many=True)
    stop_reason = serializers.CharField(allow_null=True)
    stop_detail = serializers.CharField(allow_null=True, help_text="The reason, for a person to read.")
    missing_access = _make_loop_field("missing_access", "What the agent asks an admin to grant.")
    question = _make_loop_field("question", "While it is `waiting_for_input`.")
    plan = serializers.SerializerMethodField()
    stage = _make_loop_field("stage")
    outcome = serializers.CharField(allow_null=True, help_text="`success`, `partial` or `failed`.")
    output = serializers.JSONField(allow_null=True)
    input = serializers.CharField()
    files = FileReferenceSerializer(source="loop.files", many=True)
    metadata = JSONObject()
    confirmed = ConfirmationSerializer(many=True)
    limits = LimitsSerializer(source="loop.limits")
    usage = RunUsageSerializer(source="loop.usage")
    cost_usd = serializers.SerializerMethodField(help_text="Null if a step's model had no known price.")
    started_by = as_id_field("started_by_id")
    on_behalf_of = as_id_field("on_behalf_of_id", allow_null=True)
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    legal_hold = serializers.BooleanField()
    erased_at = serializers.DateTimeField(allow_null=True, help_text="Since then, its content is empty.")
    context: Any = JSONObject()

    @extend_schema_field(PlanSerializer(allow_null=True))
    def get_plan(self, run: Run) -> dict[str, Any] | None:
        return plans.summarise_progress(run)

    def get_cost_usd(self, run: Run) -> str | None:
        return None if run.loop.unpriced_steps else as_dollars(run.loop.cost_usd)


class TurnSerializer(StrictSerializer):
    position = serializers.IntegerField()
    segment = serializers.IntegerField()
    step = serializers.IntegerField()
    role = serializers.CharField()
    content = serializers.ListField(
        child=JSONObject(), help_text="Blocks of the Messages API. A `file` block stands for an image or a PDF."
    )
    created_at = serializers.DateTimeField()
