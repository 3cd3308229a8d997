"""The response bodies of the run routes."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.agents.api.agents import LimitsSerializer
from retinue.connections import links
from retinue.core.api.serializers import (
    Dollars,
    JSONObject,
    StrictSerializer,
    as_dollars,
    as_id_field,
)
from retinue.loop import plans
from retinue.run_api.request_serializers import ConfirmationSerializer
from retinue.runs.models import Run, RunKind, RunStatus


class FileReferenceSerializer(StrictSerializer):
    """A file version in the run's workspace. Download: `GET /v1/workspaces/{workspace}/files/{path}?version=`."""

    workspace = serializers.CharField(help_text="The id of the workspace that holds the file.")
    path = serializers.CharField()
    version = serializers.IntegerField()
    size = serializers.IntegerField(help_text="The file's size in bytes.")
    media_type = serializers.CharField()
    sha256 = serializers.CharField()
    copy_of = serializers.CharField(
        source="source",
        default=None,
        allow_null=True,
        help_text="The path of the original file, if this file is a copy.",
    )


class MessageSerializer(StrictSerializer):
    id = serializers.CharField()
    run = as_id_field("run_id")
    kind = serializers.CharField(
        help_text="`message` is from the customer. `reply` is a person's reply to the customer, `note` is a person's "
        "note for the agent, and `answer` is what the agent told the customer while a call waited."
    )
    author = as_id_field("author_id", help_text="The id of the member who sent the message.")
    trigger = as_id_field(
        "trigger_id", allow_null=True, help_text="The id of the trigger, if the message is one of its events."
    )
    input = serializers.CharField(help_text="The text of the message.")
    files = FileReferenceSerializer(many=True, help_text="The run's copies of the files that came with the message.")
    interrupt = serializers.BooleanField(help_text="Whether the message interrupted the run.")
    delivered_at_step = serializers.IntegerField(
        allow_null=True, help_text="The step at which the agent was given the message. Null until then."
    )
    created_at = serializers.DateTimeField()


class TokensSerializer(StrictSerializer):
    input_tokens = serializers.IntegerField(
        help_text="Input tokens, excluding tokens read from or written to the prompt cache."
    )
    output_tokens = serializers.IntegerField()
    cache_read_tokens = serializers.IntegerField(help_text="Input tokens read from the prompt cache.")
    cache_write_tokens = serializers.IntegerField(help_text="Input tokens written to the prompt cache.")
    unpriced_steps = serializers.IntegerField(help_text="The number of steps on a model with no known price.")
    estimated_steps = serializers.IntegerField(
        help_text="The number of model calls whose charge is an estimate, because the call was cut short or its "
        "worker crashed."
    )


class RunUsageSerializer(TokensSerializer):
    steps = serializers.IntegerField(
        help_text="The number of steps. A step is one model reply, with the tool calls in that reply."
    )
    working_seconds = serializers.FloatField(
        help_text="Seconds spent in model calls and tool calls. Time spent waiting does not count."
    )


class PhaseSerializer(RunUsageSerializer):
    phase = serializers.CharField(
        help_text="The phase: `planning`, `contract`, `contract_review`, `work`, `evaluation`, `verification`, "
        "`hand_off` or `eval`."
    )
    sprint = serializers.IntegerField(allow_null=True, help_text="The sprint's number, if the work has sprints.")
    round = serializers.IntegerField(
        allow_null=True, help_text="The round's number, if the work is evaluated in rounds."
    )
    cost_usd = Dollars(help_text="The cost in US dollars, excluding steps on a model with no known price.")


class PhasesSerializer(StrictSerializer):
    phases = PhaseSerializer(
        many=True, help_text="One entry for each phase, sprint and round, in the order in which they began."
    )


class TaskSerializer(StrictSerializer):
    title = serializers.CharField()
    status = serializers.ChoiceField(plans.STATUSES)
    note = serializers.CharField(
        required=False, allow_blank=True, help_text="The agent's comment on the task, such as why it was skipped."
    )


class PlanSerializer(StrictSerializer):
    """The task list that the agent keeps with `update_plan`, and the number of tasks in each status."""

    tasks = TaskSerializer(many=True)
    total = serializers.IntegerField(help_text="The number of tasks.")

    def get_fields(self) -> Any:
        return super().get_fields() | {status: serializers.IntegerField() for status in plans.STATUSES}


class WaitingOnSerializer(StrictSerializer):
    kind = serializers.CharField(
        help_text="What the run is waiting for. These kinds have an `id`: `approval`, `tool_call`, `run` (a child "
        "run), and a paused `tool`, `agent` or `tenant`. These kinds have `at`: `retry`, `budget`, `cap` "
        "and `question`. A `connection` has both."
    )
    id = serializers.CharField(required=False, help_text="The id of the object that the run is waiting for.")
    at = serializers.DateTimeField(
        required=False, help_text="When the run will try again, or when a `question` or a `connection` expires."
    )
    app_name = serializers.CharField(required=False, help_text="For a `connection`, the name of its OAuth app.")
    url = serializers.CharField(
        required=False,
        help_text="For a `connection`, the link that the run's user must open. Only an admin or an integrator who "
        "reads the run gets the link. Events do not have it.",
    )


class IrreversibleCallSerializer(StrictSerializer):
    tool_call = serializers.CharField(help_text="The id of the call that cannot be undone.")
    tool_name = serializers.CharField()
    reason = serializers.CharField(help_text="Why the call cannot be undone.")


class ReversalSerializer(StrictSerializer):
    tool_call = as_id_field("tool_call.id", help_text="The id of the call that would be undone.")
    tool_name = as_id_field("tool_call.tool_name", help_text="The name of the tool that made the write.")
    undo_tool_name = as_id_field(
        "version.name", help_text="The name of the tool that would be called to undo the write."
    )
    arguments = JSONObject(help_text="The arguments that the undo tool would receive.")
    amounts = JSONObject(help_text="The amounts of money among `arguments`, as text.")


class UndoPlanSerializer(StrictSerializer):
    can_undo = ReversalSerializer(
        many=True, help_text="The writes that can be undone, in the order in which they would be undone."
    )
    cannot_undo = IrreversibleCallSerializer(
        many=True, help_text="The writes that cannot be undone, each with the reason."
    )


def _make_loop_field(name: str, help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(source=f"loop.{name}", allow_null=True, help_text=help_text)


class RunSerializer(StrictSerializer):
    related = ("agent", "agent_version", "loop", "undo")  # For `select_related`.

    id = serializers.CharField()
    kind = serializers.ChoiceField(
        RunKind.values,
        help_text="`agent` if Retinue asks the model, `external` for an outside agent's session, or `undo`.",
    )
    agent = as_id_field("agent_id")
    agent_name = as_id_field("agent.name")
    agent_version = serializers.IntegerField(
        source="agent_version.version", help_text="The number of the agent version that the run uses."
    )
    model = _make_loop_field("model", "The model that the run uses. Null for an undo or a session.")
    undoes = as_id_field(
        "undoes_id", allow_null=True, help_text="For an undo run, the id of the run whose calls are undone."
    )
    parent_run = as_id_field(
        "parent_id", allow_null=True, help_text="The id of the run that started this run, if this is a child run."
    )
    role = _make_loop_field(
        "role", "`planner`, `evaluator` or `verifier`, if the run has that role for its parent run."
    )
    phase = _make_loop_field(
        "phase",
        "The current phase, such as `planning` or `evaluation`. Null unless a planner, an evaluator or a "
        "verifier is involved.",
    )
    sprint = serializers.IntegerField(
        source="loop.sprint", allow_null=True, help_text="The current sprint's number, if the work has sprints."
    )
    round = serializers.IntegerField(
        source="loop.round",
        allow_null=True,
        help_text="The current round's number, if the work is evaluated in rounds.",
    )
    rollout = as_id_field(
        "loop.rollout_id",
        allow_null=True,
        help_text="The id of the rollout that counts this run, for either the candidate or the baseline.",
    )
    eval_run = as_id_field(
        "eval_run_id",
        allow_null=True,
        help_text="The id of the eval run, if this run is a trial. A trial calls no real tool.",
    )
    thread = serializers.CharField(allow_null=True, help_text="Your key for the conversation that the run belongs to.")
    session = serializers.CharField(allow_null=True, help_text="For a session, the name that its caller gave it.")
    agent_key = as_id_field("agent_key_id", allow_null=True, help_text="For a session, the id of the key that made it.")
    user = serializers.CharField(allow_null=True, help_text="Your own id for the end user whom the run is for.")
    follows = as_id_field(
        "follows_id",
        allow_null=True,
        help_text="The id of the previous run in the thread or, for a fork, of the original run.",
    )
    fork_step = serializers.IntegerField(
        source="loop.fork_step",
        allow_null=True,
        help_text="For a fork, the last step that was kept from the original run.",
    )
    prompt = as_id_field(
        "loop.prompt_id", allow_null=True, help_text="The id of the saved prompt that `input` was made from."
    )
    schedule = as_id_field("schedule_id", allow_null=True, help_text="The id of the schedule that started the run.")
    trigger = as_id_field("trigger_id", allow_null=True, help_text="The id of the trigger that started the run.")
    batch = as_id_field("batch_id", allow_null=True, help_text="The id of the batch that the run belongs to.")
    workspace = as_id_field(
        "workspace_id",
        allow_null=True,
        help_text="The id of the run's own workspace. Null until the run needs to store a file.",
    )
    cannot_undo = IrreversibleCallSerializer(
        many=True, help_text="For an undo run, the writes that cannot be undone and stay in effect."
    )
    status = serializers.ChoiceField(
        RunStatus.values, help_text="The run's current state. `completed`, `failed` and `cancelled` are final."
    )
    waiting_on = WaitingOnSerializer(
        many=True, help_text="What the run is waiting for, such as an approval, a retry or the end of a pause."
    )
    stop_reason = serializers.CharField(
        allow_null=True, help_text="A code for why the run stopped without completing, such as `max_steps`."
    )
    stop_detail = serializers.CharField(
        allow_null=True, help_text="An explanation of `stop_reason` for a person to read."
    )
    taken_over_at = serializers.DateTimeField(
        allow_null=True, help_text="Since when a person has had the conversation. The agent is silent meanwhile."
    )
    missing_access = _make_loop_field(
        "missing_access", "The tool or permission that the agent asked an admin for when it escalated."
    )
    question = _make_loop_field("question", "The agent's question, while the run is `waiting_for_input`.")
    plan = serializers.SerializerMethodField(
        help_text="The agent's task list. Each change is a `plan.updated` event, and the plan stays if the run "
        "stops early."
    )
    stage = _make_loop_field("stage", "The name of the run's current stage, if the agent has `stages`.")
    outcome = serializers.CharField(
        allow_null=True, help_text="The result that the agent reported: `success`, `partial` or `failed`."
    )
    output = serializers.JSONField(
        allow_null=True,
        help_text="The run's result. If the evaluator's rounds ran out, this is the output of the best round.",
    )
    input = serializers.CharField(help_text="The request that the run started with.")
    files = FileReferenceSerializer(
        source="loop.files", many=True, help_text="The run's copies of the files that came with the request."
    )
    metadata = JSONObject()
    confirmed = ConfirmationSerializer(many=True, help_text="The calls that the user confirmed in advance.")
    limits = LimitsSerializer(source="loop.limits", help_text="The limits that currently apply to the run.")
    usage = RunUsageSerializer(
        source="loop.usage", help_text="The steps, tokens and working time that the run has used."
    )
    cost_usd = serializers.SerializerMethodField(
        help_text="The cost of the run's model calls in US dollars. Null if any step used a model with no known price."
    )
    started_by = as_id_field("started_by_id", help_text="The id of the member who started the run.")
    on_behalf_of = as_id_field(
        "on_behalf_of_id", allow_null=True, help_text="The id of the member that the run works for."
    )
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)
    legal_hold = serializers.BooleanField(help_text="Whether a legal hold on the run prevents its erasure.")
    erased_at = serializers.DateTimeField(
        allow_null=True, help_text="When the run was erased. The content fields of an erased run are empty."
    )
    context: Any = JSONObject(help_text="Facts that CEL expressions can read. The model never sees them.")

    @extend_schema_field(PlanSerializer(allow_null=True))
    def get_plan(self, run: Run) -> dict[str, Any] | None:
        return plans.summarise_progress(run)

    def to_representation(self, run: Run) -> dict[str, Any]:
        shown: dict[str, Any] = super().to_representation(run)
        if run.status == RunStatus.WAITING_FOR_CONNECTION and links.are_shown(self):
            shown["waiting_on"] = links.add_urls(shown["waiting_on"])
        return shown

    def get_cost_usd(self, run: Run) -> str | None:
        return None if run.loop.unpriced_steps else as_dollars(run.loop.cost_usd)


class TurnSerializer(StrictSerializer):
    position = serializers.IntegerField(help_text="The turn's number in the run, starting at 1.")
    segment = serializers.IntegerField(
        help_text="The number of the conversation segment, starting at 1. A new segment begins when the context "
        "window fills."
    )
    step = serializers.IntegerField(help_text="The number of model replies up to and including this turn.")
    role = serializers.CharField(help_text="`user` or `assistant`.")
    content = serializers.ListField(
        child=JSONObject(),
        help_text="Content blocks in the format of Anthropic's Messages API. A `file` block represents an image or "
        "a PDF.",
    )
    created_at = serializers.DateTimeField()
