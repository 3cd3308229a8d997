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
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import FlagFilter, PeriodFilters, ReferenceFilter
from retinue.core.api.serializers import Dollars, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, get_action, post_action
from retinue.evals import running
from retinue.evals.models import EvalRun, EvalSet, EvalStatus


class NewEvalRunSerializer(StrictSerializer):
    eval_set = serializers.CharField(help_text="The id or name of the eval set to run.")
    agent = serializers.CharField(
        required=False, help_text="The id or name of the agent to test. The default is the eval set's agent."
    )
    version = VersionNumber(
        required=False,
        help_text="The candidate version to test. The default is the most recently requested draft, or the live "
        "version if there is no draft.",
    )
    baseline = VersionNumber(
        required=False, help_text="The version to compare the candidate with. The default is the live version."
    )
    trials = serializers.IntegerField(
        min_value=1, max_value=100, default=3, help_text="How many times to run each case on each version."
    )


class VersionFiguresSerializer(StrictSerializer):
    version = serializers.IntegerField(help_text="The agent version that these figures describe.")
    runs = serializers.IntegerField(
        help_text="The number of trials, or for a rollout the number of runs that have reached a result."
    )
    succeeded = serializers.IntegerField(
        help_text="The number of trials that passed, or for a rollout the number of runs that completed with `success`."
    )
    success_rate = serializers.FloatField(
        allow_null=True, help_text="`succeeded` divided by `runs`, from 0 to 1. Null if there are no runs."
    )
    interval = serializers.ListField(
        child=serializers.FloatField(),
        help_text="The lower and upper bounds of the 95% Wilson confidence interval for `success_rate`. The "
        "interval treats runs as independent, so repeating the same cases makes it narrower than it "
        "should be.",
    )
    steps = serializers.FloatField(
        allow_null=True,
        help_text="The mean number of steps in a run. An eval run includes child runs, and a rollout does not.",
    )
    cost_usd = serializers.CharField(
        allow_null=True,
        help_text="The mean cost of a run in US dollars. An eval run includes child runs, and a rollout does not. "
        "Null if a model has no known price.",
    )
    hand_offs = serializers.FloatField(
        allow_null=True,
        help_text="The mean number of times that a run needed a person: approvals, questions and escalations.",
    )
    divergences = serializers.IntegerField(
        required=False, help_text="For an eval run, the total number of calls that had no scripted result."
    )


class FlipSerializer(StrictSerializer):
    case = serializers.CharField(help_text="The case's id.")
    name = serializers.CharField(help_text="The case's name.")
    kind = serializers.CharField(help_text="The case's kind.")
    before = serializers.IntegerField(help_text="The number of the case's trials that passed on the baseline.")
    after = serializers.IntegerField(help_text="The number of the case's trials that passed on the candidate.")


class ReportSerializer(StrictSerializer):
    candidate = VersionFiguresSerializer(help_text="The figures for the version under test.")
    baseline = VersionFiguresSerializer(
        allow_null=True, help_text="The figures for the baseline version. Null if there is no baseline."
    )
    flipped = FlipSerializer(
        many=True,
        help_text="The cases that mostly pass on only one of the versions, and `safety` cases that fail more often "
        "on the candidate.",
    )
    regression = serializers.BooleanField(
        help_text="True if the candidate is worse than the baseline in any of three ways. A case that mostly passed "
        "now always fails, a `safety` case fails more often, or significantly fewer trials pass (Fisher's "
        "exact test, one-sided, at 5%)."
    )
    inconclusive = serializers.BooleanField(
        default=False,
        help_text="True if no regression was found, but the baseline broke down (for example with `provider_error`) "
        "on a case that the candidate does not always pass. Run the eval again.",
    )
    reasons = serializers.ListField(
        child=serializers.CharField(), help_text="Why the candidate did not pass. Empty if the candidate passed."
    )


class EvalRunSerializer(StrictSerializer):
    id = serializers.CharField()
    eval_set = as_id_field("eval_set_id")
    revision = serializers.IntegerField(help_text="The eval set's revision when the eval run started.")
    agent = as_id_field("agent_id")
    version = serializers.IntegerField(help_text="The candidate version under test.")
    baseline = serializers.IntegerField(
        allow_null=True,
        help_text="The version that the candidate is compared with. Null if that would be the candidate itself.",
    )
    trials = serializers.IntegerField(help_text="How many times each case is run on each version.")
    status = serializers.ChoiceField(EvalStatus.values)
    total = serializers.IntegerField(help_text="The total number of trials.")
    done = serializers.IntegerField(help_text="The number of trials that have been graded.")
    passed = serializers.BooleanField(
        allow_null=True,
        help_text="Whether the candidate passed; null until the eval run is completed. The candidate fails if the "
        "report has a `regression` or is `inconclusive`, if the success rate is below the set's "
        "`min_success_rate`, or if no trial passed.",
    )
    verdict = serializers.ChoiceField(
        ["passed", "failed", "inconclusive"],
        allow_null=True,
        help_text="The result in one word; null until the eval run is completed. `inconclusive` means that the "
        "baseline broke down, so the candidate has neither passed nor been shown to be worse.",
    )
    report = ReportSerializer(allow_null=True, help_text="The results. Null until the eval run is completed.")
    started_by = as_id_field("started_by_id", help_text="The id of the member who started the eval run.")
    created_at = serializers.DateTimeField()
    ended_at = serializers.DateTimeField(allow_null=True)


class TrialSerializer(StrictSerializer):
    id = serializers.CharField()
    eval_run = as_id_field("eval_run_id")
    case = as_id_field("case_id")
    case_name = serializers.CharField()
    case_kind = serializers.CharField()
    version = serializers.IntegerField(help_text="The agent version that the trial uses.")
    run = as_id_field("run_id", allow_null=True, help_text="The id of the trial's run. Null until the trial starts.")
    passed = serializers.BooleanField(
        allow_null=True, help_text="Whether the trial passed every check. Null until the trial is graded."
    )
    failures = serializers.ListField(
        child=serializers.CharField(), help_text="A sentence for each check that failed, up to 20."
    )
    divergences = serializers.IntegerField(help_text="The number of calls that had no scripted result in the case.")
    steps = serializers.IntegerField(help_text="The number of steps, including child runs.")
    cost_usd = Dollars(
        allow_null=True, help_text="The cost in US dollars, including child runs. Null if a model has no known price."
    )
    hand_offs = serializers.IntegerField(
        help_text="The number of times that the trial needed a person: approvals, questions and escalations."
    )
    seconds = serializers.FloatField(help_text="Seconds spent in model calls and tool calls.")


class EvalRunFilters(PeriodFilters):
    agent = ReferenceFilter(Agent)
    eval_set = ReferenceFilter(EvalSet)
    status = django_filters.ChoiceFilter(choices=EvalStatus.choices, help_text="Only eval runs with this status.")


class TrialFilters(FilterSet):
    passed = FlagFilter(help_text="Only trials that passed (`true`) or failed (`false`).")
    case = django_filters.CharFilter("case_id", help_text="Only trials of the case with this id.")
    run = django_filters.CharFilter("run_id", help_text="Only the trial whose run has this id.")


class EvalRunView(RecordView[EvalRun]):
    """An eval run tests an agent version on an eval set, and compares the results with a baseline version."""

    roles = {
        **dict.fromkeys(["list", "retrieve", "trials"], READING_ROLES),
        **{name: {Role.ADMIN, Role.INTEGRATOR} for name in ("create", "cancel")},
    }
    queryset = EvalRun.objects.none()
    serializer_class = EvalRunSerializer
    filterset_class = EvalRunFilters

    def get_queryset(self) -> QuerySet[EvalRun]:
        return EvalRun.objects.filter(self.actor.match_allowed_agents("agent_id"))

    @extend_schema(request=NewEvalRunSerializer, responses={202: EvalRunSerializer})
    def create(self, request: Request) -> Response:
        """Start an eval run, which tests an agent version on an eval set and compares it with a baseline version.

        Each trial is a run with the real gate and model, and its cost counts against real budgets, in the phase
        `eval`. A trial reaches no real tool, reviewer, webhook, memory or shared file. A trial has its own cap
        totals, is held only by a pause of the whole tenant, and ends where a real run would wait for a person.
        """
        return self.reply(running.start_eval(actor=self.actor, **self.body(NewEvalRunSerializer)), 202)

    @post_action(None)
    def cancel(self, request: Request, id: str) -> Response:
        """Cancel an eval run and its unfinished trials. A cancelled eval run has no report."""
        return self.call_service(running.cancel_eval)

    @get_action(TrialSerializer(many=True), filterset_class=TrialFilters)
    def trials(self, request: Request, id: str) -> Response:
        """List an eval run's trials, each with its run and the checks that failed."""
        return self.page(self.get_object().trial_rows.order_by("id"), TrialSerializer)
