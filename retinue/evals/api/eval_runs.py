"""Routes that start, cancel and show eval runs and their trials."""

import django_filters
from django.db.models import QuerySet
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.api.behaviour import VersionNumber
from retinue.agents.models import Agent
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import FlagFilter, PeriodFilters, ReferenceFilter
from retinue.core.api.serializers import Dollars, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, get_action, post_action
from retinue.evals import running
from retinue.evals.models import EvalRun, EvalSet, EvalStatus


class NewEvalRunSerializer(StrictSerializer):
    eval_set = serializers.CharField()
    agent = serializers.CharField(required=False, help_text="By default the set's.")
    version = VersionNumber(
        required=False, help_text="The candidate. By default the newest draft, or else the live one."
    )
    baseline = VersionNumber(required=False, help_text="To compare it with. By default the live one.")
    trials = serializers.IntegerField(min_value=1, max_value=100, default=3, help_text="Of each case, on each version.")


class VersionFiguresSerializer(StrictSerializer):
    version = serializers.IntegerField()
    runs = serializers.IntegerField()
    succeeded = serializers.IntegerField()
    success_rate = serializers.FloatField(allow_null=True)
    interval = serializers.ListField(child=serializers.FloatField(), help_text="Of that rate, at 95%.")
    steps = serializers.FloatField(
        allow_null=True, help_text="The mean, as are the next two. Only an eval run adds those of child runs."
    )
    cost_usd = serializers.CharField(allow_null=True)
    hand_offs = serializers.FloatField(allow_null=True, help_text="To people: approvals, questions and escalations.")
    divergences = serializers.IntegerField(required=False, help_text="In an eval run, calls that had no recording.")


class FlipSerializer(StrictSerializer):
    case = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.CharField()
    before = serializers.IntegerField(help_text="Trials that passed on the baseline.")
    after = serializers.IntegerField()


class ReportSerializer(StrictSerializer):
    candidate = VersionFiguresSerializer()
    baseline = VersionFiguresSerializer(allow_null=True)
    flipped = FlipSerializer(many=True)
    regression = serializers.BooleanField()
    inconclusive = serializers.BooleanField(default=False, help_text="The baseline broke down, so try again.")
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Why it has not passed.")


class EvalRunSerializer(StrictSerializer):
    id = serializers.CharField()
    eval_set = as_id_field("eval_set_id")
    revision = serializers.IntegerField(help_text="Of the set.")
    agent = as_id_field("agent_id")
    version = serializers.IntegerField()
    baseline = serializers.IntegerField(allow_null=True)
    trials = serializers.IntegerField()
    status = serializers.ChoiceField(EvalStatus.values)
    total = serializers.IntegerField(help_text="Trials in all.")
    done = serializers.IntegerField()
    passed = serializers.BooleanField(allow_null=True)
    report = ReportSerializer(allow_null=True, help_text="Once it is completed.")
    started_by = as_id_field("started_by_id")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class TrialSerializer(StrictSerializer):
    id = serializers.CharField()
    eval_run = as_id_field("eval_run_id")
    case = as_id_field("case_id")
    case_name = serializers.CharField()
    case_kind = serializers.CharField()
    version = serializers.IntegerField()
    run = as_id_field("run_id", allow_null=True)
    passed = serializers.BooleanField(allow_null=True, help_text="Null until it is graded.")
    failures = serializers.ListField(child=serializers.CharField())
    divergences = serializers.IntegerField()
    steps = serializers.IntegerField()
    cost_usd = Dollars(allow_null=True)
    hand_offs = serializers.IntegerField()
    seconds = serializers.FloatField()


class EvalRunFilters(PeriodFilters):
    agent = ReferenceFilter(Agent)
    eval_set = ReferenceFilter(EvalSet)
    status = django_filters.ChoiceFilter(choices=EvalStatus.choices)


class TrialFilters(FilterSet):
    passed = FlagFilter()
    case = django_filters.CharFilter("case_id")


class EvalRunView(RecordView[EvalRun]):
    """A version tried on an eval set, beside another. It uses the real model, and no real tool or person."""

    roles = {
        **dict.fromkeys(["list", "retrieve", "trials"], ALL_BUT_RELAY),
        **{name: {Role.ADMIN, Role.INTEGRATOR} for name in ("create", "cancel")},
    }
    queryset = EvalRun.objects.none()
    serializer_class = EvalRunSerializer
    filterset_class = EvalRunFilters

    def get_queryset(self) -> QuerySet[EvalRun]:
        return EvalRun.objects.filter(self.actor.match_allowed_agents("agent_id"))

    @extend_schema(request=NewEvalRunSerializer, responses={202: EvalRunSerializer})
    def create(self, request: Request) -> Response:
        return self.reply(running.start_eval(actor=self.actor, **self.body(NewEvalRunSerializer)), 202)

    @post_action(None)
    def cancel(self, request: Request, id: str) -> Response:
        """Stop its trials. It gets no report."""
        return self.call_service(running.cancel_eval)

    @get_action(TrialSerializer(many=True), filterset_class=TrialFilters)
    def trials(self, request: Request, id: str) -> Response:
        """Each with its run, and why it failed."""
        return self.page(self.get_object().trial_rows.order_by("id"), TrialSerializer)
