"""The routes that list evaluations, and let a reviewer overrule a score."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.rubrics import Score
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import FlagFilter, PeriodFilters
from retinue.core.api.serializers import StrictSerializer, Text, as_id_field
from retinue.core.api.views import RecordView, post_action
from retinue.loop.roles import scoring
from retinue.run_api.serializers import FileReferenceSerializer
from retinue.runs.models import Evaluation


class OverruledSerializer(StrictSerializer):
    by = serializers.CharField()
    score_was = serializers.FloatField(allow_null=True, help_text="The evaluator's.")
    note = serializers.CharField()


class CriterionScoreSerializer(StrictSerializer):
    criterion = serializers.CharField()
    weight = serializers.FloatField()
    threshold = serializers.FloatField()
    score = serializers.FloatField(allow_null=True, help_text="Null if it gave none, or none with evidence.")
    passed = serializers.BooleanField()
    evidence = serializers.CharField(allow_blank=True)
    overruled = OverruledSerializer(allow_null=True)


class ContractItemSerializer(StrictSerializer):
    criterion = serializers.CharField()
    met = serializers.BooleanField()
    evidence = serializers.CharField(allow_blank=True)
    overruled = OverruledSerializer(allow_null=True)


class EvaluationSerializer(StrictSerializer):
    id = serializers.CharField()
    kind = serializers.ChoiceField(Evaluation.Kind.values)
    run = as_id_field("run_id")
    evaluator_run = as_id_field("evaluator_run_id")
    rubric = as_id_field("rubric_id")
    sprint = serializers.IntegerField(allow_null=True)
    round = serializers.IntegerField(allow_null=True)
    tool_call = as_id_field("tool_call_id", allow_null=True, help_text="That a verifier checked.")
    passed = serializers.BooleanField(help_text="Every criterion has reached its threshold, and the contract is met.")
    score = serializers.FloatField(help_text="The weighted mean, out of 10.")
    is_best = serializers.BooleanField(help_text="Of its sprint's rounds.")
    scores = CriterionScoreSerializer(many=True)
    contract = ContractItemSerializer(many=True)
    findings = serializers.CharField(allow_blank=True)
    output = serializers.JSONField(allow_null=True, help_text="What the worker delivered in this round.")
    files = FileReferenceSerializer(many=True, help_text="The worker's, as they were in this round.")
    created_at = serializers.DateTimeField()


class OverruleSerializer(StrictSerializer):
    criterion = serializers.CharField(max_length=100, required=False)
    score = Score(required=False)
    item = serializers.IntegerField(min_value=1, required=False, help_text="Of the contract, in place of a criterion.")
    met = serializers.BooleanField(required=False)
    note = Text(max_length=2000, help_text="Why.")
    keep_as_example = serializers.BooleanField(required=False, help_text="Adds it to the rubric, with the evidence.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in attrs.items() if name != "keep_as_example" or value}
        is_score = given.keys() - {"keep_as_example"} == {"criterion", "score", "note"}
        if not (is_score or given.keys() == {"item", "met", "note"}):
            raise serializers.ValidationError("Give a `criterion` with its `score`, or an `item` with `met`.")
        return given


class EvaluationFilters(PeriodFilters):
    run = django_filters.CharFilter("run_id")
    kind = django_filters.ChoiceFilter(choices=Evaluation.Kind.choices)
    passed = FlagFilter()


class EvaluationView(RecordView[Evaluation]):
    """What evaluators and verifiers have scored."""

    roles = {"list": ALL_BUT_RELAY, "retrieve": ALL_BUT_RELAY, "overrule": {Role.REVIEWER}}
    queryset = Evaluation.objects.none()
    serializer_class = EvaluationSerializer
    filterset_class = EvaluationFilters

    def get_queryset(self) -> QuerySet[Evaluation]:
        return Evaluation.objects.filter(self.actor.match_allowed_runs("run__"))

    @post_action(OverruleSerializer)
    def overrule(self, request: Request, id: str) -> Response:
        """Put your score in place of the evaluator's. A run that is out of rounds goes by it once it is resumed."""
        return self.call_service(scoring.overrule, OverruleSerializer)
