"""Serializers for an agent's behaviour (its instructions, model and so on), and for its versions."""

from typing import Any

from rest_framework import serializers

from retinue.agents import versions
from retinue.agents.models import DEFAULT_CONTEXT_MANAGEMENT, AgentVersion, Completion, ContextMode, OnFailure
from retinue.core.api.serializers import JSONObject, Section, StrictSerializer, Text, as_id_field
from retinue.platform.api.providers import ModelName


class ContextManagementSerializer(Section):
    """What happens when a conversation nears its window."""

    mode = serializers.ChoiceField(
        ContextMode.values,
        required=False,
        help_text="`compaction` (the default) goes on from a summary and the last exchanges, `reset` from a hand-off.",
    )
    window_tokens = serializers.IntegerField(
        min_value=8000, max_value=10**7, required=False, help_text="No prompt grows past this; 200,000 by default."
    )
    keep_exchanges = serializers.IntegerField(min_value=0, max_value=50, required=False, help_text="3 by default.")

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {**DEFAULT_CONTEXT_MANAGEMENT, **instance}


class PlannerSerializer(Section):
    """Another agent, which turns the request into a specification before the work begins, or asks what is missing."""

    agent = serializers.CharField()
    max_sprints = serializers.IntegerField(min_value=1, max_value=20, default=1, help_text="That it may split it into.")
    task_schema = JSONObject(required=False, allow_null=True, help_text="It gives a task that fits this instead.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("task_schema") and attrs["max_sprints"] > 1:
            raise serializers.ValidationError({"max_sprints": "A task that fits a `task_schema` is one sprint."})
        return attrs


class EvaluatorSerializer(Section):
    """Another agent, which inspects the result with its own grants and scores it."""

    agent = serializers.CharField()
    rubric = serializers.CharField()
    when = serializers.ChoiceField(["each_sprint", "at_end"], default="each_sprint")
    max_rounds = serializers.IntegerField(min_value=1, max_value=20, default=3, help_text="For each evaluated sprint.")
    contract_rounds = serializers.IntegerField(
        min_value=0,
        max_value=5,
        default=0,
        help_text="To agree testable criteria in first. With 0 there is no contract.",
    )


class BehaviourSerializer(StrictSerializer):
    instructions = Text(max_length=200_000)
    model = ModelName(required=False, help_text="`fast`, `balanced` (the default), `strong`, or a model id.")
    provider = serializers.CharField(
        source="provider_id", required=False, allow_null=True, help_text="Null takes the tenant's default."
    )
    completion = serializers.ChoiceField(
        Completion.values, required=False, help_text="`explicit` (the default) ends a run only by `finish`."
    )
    on_failure = serializers.ChoiceField(
        OnFailure.values, required=False, help_text="`escalate` (the default) gives `needs_human`; `end`, `failed`."
    )
    output_schema = JSONObject(required=False, allow_null=True, help_text="What a successful run's output fits.")
    context_schema = JSONObject(required=False, allow_null=True, help_text="What a run's `context` must fit.")
    context_management = ContextManagementSerializer(required=False)
    pinned_tools = serializers.DictField(
        child=serializers.IntegerField(min_value=1), required=False, help_text="For a tool, the version that runs take."
    )
    planner = PlannerSerializer(required=False, allow_null=True)
    evaluator = EvaluatorSerializer(required=False, allow_null=True)
    version = serializers.IntegerField(read_only=True)


class AgentVersionSerializer(BehaviourSerializer):
    id = serializers.CharField()
    agent = as_id_field("agent_id")
    status = serializers.SerializerMethodField(help_text="`live`, `draft`, or `retired` once it has been live.")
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
        super().__init__(required=False, min_length=1, help_text="Takes only these parts of it.", **options)


class DraftSerializer(BehaviourSerializer):
    """The live version, with what is given here."""

    instructions = Text(max_length=200_000, required=False)
    from_version = VersionNumber(required=False, help_text="Another version to start from.")
    parts = Parts()


class PromoteSerializer(StrictSerializer):
    version = VersionNumber()
    force = serializers.BooleanField(required=False, help_text="Although it has not passed `required_eval_set`.")


class CompareQuery(StrictSerializer):
    before = VersionNumber(required=False, help_text="By default the live version.")
    after = VersionNumber()


class PartChangeSerializer(StrictSerializer):
    part = serializers.CharField()
    before = serializers.JSONField(allow_null=True)
    after = serializers.JSONField(allow_null=True)
    diff = serializers.CharField(allow_blank=True)


class VersionChangesSerializer(StrictSerializer):
    changes = PartChangeSerializer(many=True)
