"""The routes that list evaluations, and let a reviewer overrule a score."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.rubrics import Score
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import FlagFilter, PeriodFilters
from retinue.core.api.serializers import StrictSerializer, Text, as_id_field
from retinue.core.api.views import RecordView, post_action
from retinue.loop.roles import scoring
from retinue.run_api.serializers import FileReferenceSerializer
from retinue.runs.models import Evaluation


class OverruledSerializer(StrictSerializer):
    by = serializers.CharField(help_text="The id of the reviewer who overruled the evaluator.")
    score_was = serializers.FloatField(
        allow_null=True, help_text="The evaluator's original score. Null for a contract item."
    )
    note = serializers.CharField(help_text="The reviewer's reason.")


class CriterionScoreSerializer(StrictSerializer):
    criterion = serializers.CharField(help_text="The name of the rubric's criterion.")
    weight = serializers.FloatField(
        help_text="The criterion's weight in the mean score. Weights do not affect passing."
    )
    threshold = serializers.FloatField(help_text="The minimum score that passes.")
    score = serializers.FloatField(
        allow_null=True,
        help_text="The score out of 10. Null if the evaluator gave no score or no evidence, in which case the "
        "criterion fails.",
    )
    passed = serializers.BooleanField()
    evidence = serializers.CharField(
        allow_blank=True, help_text="What the evaluator did and observed to justify the score."
    )
    overruled = OverruledSerializer(allow_null=True, help_text="Set if a reviewer has replaced the evaluator's score.")


class ContractItemSerializer(StrictSerializer):
    criterion = serializers.CharField(help_text="The text of the contract item.")
    met = serializers.BooleanField(help_text="Whether the work meets the contract item.")
    evidence = serializers.CharField(
        allow_blank=True, help_text="What the evaluator did and observed to check the item."
    )
    overruled = OverruledSerializer(
        allow_null=True, help_text="Set if a reviewer has replaced the evaluator's finding."
    )


class EvaluationSerializer(StrictSerializer):
    id = serializers.CharField()
    kind = serializers.ChoiceField(
        Evaluation.Kind.values,
        help_text="What was scored: a `round` of an agent's work, a tool call (`verification`), or an eval trial "
        "(`eval_check`).",
    )
    run = as_id_field("run_id", help_text="The id of the run whose work was scored.")
    evaluator_run = as_id_field("evaluator_run_id", help_text="The id of the run that gave the scores.")
    rubric = as_id_field("rubric_id")
    sprint = serializers.IntegerField(
        allow_null=True, help_text="The number of the sprint that was scored, if the work has sprints."
    )
    round = serializers.IntegerField(allow_null=True, help_text="The number of the round within the sprint.")
    tool_call = as_id_field(
        "tool_call_id", allow_null=True, help_text="For a verification, the id of the call that was checked."
    )
    passed = serializers.BooleanField(
        help_text="True if every criterion reached its threshold and every contract item is met."
    )
    score = serializers.FloatField(
        help_text="The weighted mean of the scores, out of 10. The mean is used only to rank rounds."
    )
    is_best = serializers.BooleanField(
        help_text="Whether this is the best round of its sprint. The best round may not be the last."
    )
    scores = CriterionScoreSerializer(many=True, help_text="The score for each criterion of the rubric.")
    contract = ContractItemSerializer(
        many=True, help_text="The finding for each item that the agent and its evaluator agreed on before the work."
    )
    findings = serializers.CharField(allow_blank=True, help_text="The evaluator's feedback to the agent.")
    output = serializers.JSONField(allow_null=True, help_text="The output that the agent delivered in this round.")
    files = FileReferenceSerializer(many=True, help_text="The agent's files as they were in this round.")
    created_at = serializers.DateTimeField()


class OverruleSerializer(StrictSerializer):
    criterion = serializers.CharField(
        max_length=100, required=False, help_text="The name of the criterion to overrule. Give `score` with it."
    )
    score = Score(required=False, help_text="The criterion's new score, out of 10.")
    item = serializers.IntegerField(
        min_value=1,
        required=False,
        help_text="The number of the contract item to overrule, starting at 1. Give `item` and `met` in place of "
        "`criterion` and `score`.",
    )
    met = serializers.BooleanField(required=False, help_text="Whether the work meets the contract item.")
    note = Text(max_length=2000, help_text="Why you are overruling the evaluator.")
    keep_as_example = serializers.BooleanField(
        required=False,
        help_text="If true, the new score and the evaluator's evidence are added to the rubric as an example for "
        "later evaluations. The example is removed if the run is erased.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in attrs.items() if name != "keep_as_example" or value}
        is_score = given.keys() - {"keep_as_example"} == {"criterion", "score", "note"}
        if not (is_score or given.keys() == {"item", "met", "note"}):
            raise serializers.ValidationError("Give a `criterion` with its `score`, or an `item` with `met`.")
        return given


class EvaluationFilters(PeriodFilters):
    run = django_filters.CharFilter("run_id", help_text="Only evaluations of the run with this id.")
    kind = django_filters.ChoiceFilter(choices=Evaluation.Kind.choices, help_text="Only evaluations of this kind.")
    passed = FlagFilter(help_text="Only evaluations that passed (`true`) or failed (`false`).")


class EvaluationView(RecordView[Evaluation]):
    """An evaluation holds the scores that an evaluator, a verifier or an eval case's judge gave against a rubric."""

    roles = {"list": READING_ROLES, "retrieve": READING_ROLES, "overrule": {Role.REVIEWER}}
    queryset = Evaluation.objects.none()
    serializer_class = EvaluationSerializer
    filterset_class = EvaluationFilters

    def get_queryset(self) -> QuerySet[Evaluation]:
        return Evaluation.objects.filter(self.actor.match_allowed_runs("run__"))

    @post_action(OverruleSerializer)
    def overrule(self, request: Request, id: str) -> Response:
        """Replace the evaluator's score for one criterion, or its finding for one contract item.

        If the last round now passes, a run that stopped with `out_of_rounds` continues from that round when it is
        resumed. Only a person can overrule, and that person may be the one who started the run.
        """
        return self.call_service(scoring.overrule, OverruleSerializer)
