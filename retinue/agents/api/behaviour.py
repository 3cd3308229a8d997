"""Serializers for an agent's behaviour (its instructions, model and so on), and for its versions."""

from typing import Any

from rest_framework import serializers

from retinue.agents import versions
from retinue.agents.models import DEFAULT_CONTEXT_MANAGEMENT, AgentVersion, Completion, ContextMode, OnFailure
from retinue.core.api.serializers import JSONObject, Section, StrictSerializer, Text, as_id_field
from retinue.llm.exchange import EFFORTS, Thinking
from retinue.platform.api.providers import ModelName


class ContextManagementSerializer(Section):
    """How a long conversation is split into segments, so that each segment fits the model's context window."""

    mode = serializers.ChoiceField(
        ContextMode.values,
        required=False,
        help_text="What a new segment starts from. `compaction` (the default) keeps a summary and the last "
        "exchanges. `reset` keeps only the agent's hand-off notes: its goal, what is done, facts and next steps.",
    )
    window_tokens = serializers.IntegerField(
        min_value=8000,
        max_value=10**7,
        required=False,
        help_text="The maximum size of a prompt, 200,000 tokens by default. The agent is asked to start a new "
        "segment at 60% of the space that its instructions and tools leave. At 85%, Retinue starts the new "
        "segment itself.",
    )
    keep_exchanges = serializers.IntegerField(
        min_value=0,
        max_value=50,
        required=False,
        help_text="In `compaction` mode, how many of the last exchanges the next segment keeps. The default is 3.",
    )

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {**DEFAULT_CONTEXT_MANAGEMENT, **instance}


class PlannerSerializer(Section):
    """Another agent that turns the request into a specification before the work begins. If information is missing,
    the planner can ask up to five questions, and the run is `waiting_for_input` meanwhile.
    """

    agent = serializers.CharField(help_text="The id or name of the agent that plans.")
    max_sprints = serializers.IntegerField(
        min_value=1,
        max_value=20,
        default=1,
        help_text="The maximum number of sprints that the planner may split the work into.",
    )
    task_schema = JSONObject(
        required=False,
        allow_null=True,
        help_text="A JSON Schema. If set, the planner returns one task that matches the schema, instead of a "
        "goal and outcomes.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("task_schema") and attrs["max_sprints"] > 1:
            raise serializers.ValidationError({"max_sprints": "With a `task_schema`, `max_sprints` must be 1."})
        return attrs


class EvaluatorSerializer(Section):
    """Another agent that inspects the result, using its own grants, and scores the result against a rubric."""

    agent = serializers.CharField(
        help_text="The id or name of the agent that evaluates. An agent cannot evaluate its own work."
    )
    rubric = serializers.CharField(help_text="The id or name of the rubric that the work is scored against.")
    when = serializers.ChoiceField(
        ["each_sprint", "at_end"],
        default="each_sprint",
        help_text="`each_sprint` evaluates after every sprint. `at_end` evaluates once, with one contract for "
        "all sprints.",
    )
    max_rounds = serializers.IntegerField(
        min_value=1,
        max_value=20,
        default=3,
        help_text="The maximum number of evaluations for each sprint. If the last evaluation fails, the run is "
        "`needs_human` with `out_of_rounds`. Resuming the run allows the same number of rounds again.",
    )
    contract_rounds = serializers.IntegerField(
        min_value=0,
        max_value=5,
        default=0,
        help_text="How many times the agent may propose a contract (a list of testable criteria) before it "
        "starts work; 0 means no contract. The agent's writes are denied until the contract is settled. If the "
        "two agents do not agree, the evaluator's last list applies.",
    )


class BehaviourSerializer(StrictSerializer):
    instructions = Text(
        max_length=200_000, help_text="What the agent should do, and how. The text goes into the model's system prompt."
    )
    model = ModelName(
        required=False,
        help_text="A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`.",
    )
    provider = serializers.CharField(
        source="provider_id",
        required=False,
        allow_null=True,
        help_text="The id or name of a model provider. Null uses the tenant's oldest provider.",
    )
    effort = serializers.ChoiceField(
        EFFORTS,
        required=False,
        allow_null=True,
        help_text="How much work the model puts into each reply. More effort costs more tokens. Null (the default) "
        "leaves the choice to the provider.",
    )
    thinking = serializers.ChoiceField(
        [mode.value for mode in Thinking],
        required=False,
        allow_null=True,
        help_text="Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a "
        "model that lacks this mode is asked without it. `extended` gives an older Claude model half of "
        "`limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting.",
    )
    completion = serializers.ChoiceField(
        Completion.values,
        required=False,
        help_text="How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends "
        "without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is "
        "the output.",
    )
    on_failure = serializers.ChoiceField(
        OnFailure.values,
        required=False,
        help_text="What happens to a run that cannot finish its work. `escalate` (the default) makes the run "
        "`needs_human`, so that it can be resumed. `end` makes the run `failed`.",
    )
    output_schema = JSONObject(
        required=False,
        allow_null=True,
        help_text="A JSON Schema that a successful run's `output` must match. If the output does not match, the "
        "agent is told why.",
    )
    context_schema = JSONObject(
        required=False,
        allow_null=True,
        help_text="A JSON Schema that a run's `context` must match. Expressions can read the context, but the "
        "model never sees it.",
    )
    context_management = ContextManagementSerializer(required=False)
    pinned_tools = serializers.DictField(
        child=serializers.IntegerField(min_value=1),
        required=False,
        help_text='Maps a tool\'s id or name to the tool version that runs use, such as `{"issue_refund": 3}`. '
        "Other tools use the version that is current when the run starts. Built-in tools cannot be pinned.",
    )
    planner = PlannerSerializer(required=False, allow_null=True)
    evaluator = EvaluatorSerializer(required=False, allow_null=True)
    version = serializers.IntegerField(read_only=True, help_text="The version number, starting at 1.")


class AgentVersionSerializer(BehaviourSerializer):
    id = serializers.CharField()
    agent = as_id_field("agent_id", help_text="The agent's id.")
    status = serializers.SerializerMethodField(
        help_text="`live` for the current version, `draft` for a version that has never been live, or `retired` "
        "for a former live version."
    )
    created_at = serializers.DateTimeField()

    def get_status(self, version: AgentVersion) -> str:
        agent = version.agent
        return "live" if version.version == agent.version else "draft" if version.version in agent.drafts else "retired"


class VersionNumber(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**31 - 1, **options)


class Parts(serializers.ListField):
    child = serializers.ChoiceField(versions.PARTS)

    def __init__(self, **options: Any) -> None:
        super().__init__(
            required=False, min_length=1, help_text="Copy only these fields from `from_version`.", **options
        )


class DraftSerializer(BehaviourSerializer):
    """Changes to the live version. A field that is left out keeps its value from the live version."""

    instructions = Text(max_length=200_000, required=False, help_text="New instructions for the agent.")
    from_version = VersionNumber(
        required=False, help_text="The number of a version to copy from, instead of the live version."
    )
    parts = Parts()


class PromoteSerializer(StrictSerializer):
    version = VersionNumber(help_text="The number of the version to make live.")
    force = serializers.BooleanField(
        required=False,
        help_text="Promote the version even if it has not passed `required_eval_set`. The audit log shows that "
        "it was forced.",
    )


class CompareQuery(StrictSerializer):
    before = VersionNumber(
        required=False, help_text="The number of the version to compare from. The default is the live version."
    )
    after = VersionNumber(help_text="The number of the version to compare to.")


class PartChangeSerializer(StrictSerializer):
    part = serializers.CharField(help_text="The field that differs, such as `instructions` or `model`.")
    before = serializers.JSONField(allow_null=True, help_text="The field's value in the `before` version.")
    after = serializers.JSONField(allow_null=True, help_text="The field's value in the `after` version.")
    diff = serializers.CharField(allow_blank=True, help_text="A unified diff of the two values.")


class VersionChangesSerializer(StrictSerializer):
    changes = PartChangeSerializer(many=True, help_text="One entry for each field that differs.")
