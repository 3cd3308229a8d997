"""Routes for the cases of an eval set."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django_filters.rest_framework import FilterSet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import Role
from retinue.core.api.serializers import (
    Dollars,
    Items,
    JSONObject,
    Section,
    StrictSerializer,
    Text,
    Title,
    as_dollars,
    as_id_field,
)
from retinue.core.api.views import ResourceView, make_roles
from retinue.core.ids import looks_like_id
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.evals import scripted_backend, sets
from retinue.evals.models import CaseKind, EvalCase, EvalSet
from retinue.loop.tool_definitions import OUTCOMES
from retinue.runs.models import RunStatus
from retinue.workspace import paths

_ENDINGS = [RunStatus.COMPLETED, RunStatus.FAILED, RunStatus.NEEDS_HUMAN, RunStatus.WAITING_FOR_INPUT]


class AsStored(StrictSerializer):
    def to_representation(self, instance: Any) -> Any:
        return instance


class CallPatternSerializer(AsStored):
    tool = serializers.CharField(max_length=200, help_text="The tool's name.")
    arguments = JSONObject(
        required=False, help_text="Arguments that a call must have to match. The call may have other arguments too."
    )


class StatedResultSerializer(CallPatternSerializer):
    """A scripted response for the tool calls that match `tool` and `arguments`."""

    result = serializers.JSONField(
        required=False, allow_null=True, help_text="The response body that the tool returns."
    )
    http_status = serializers.IntegerField(
        min_value=200,
        max_value=599,
        required=False,
        help_text="The HTTP status that the tool returns. The default is 200.",
    )
    response_headers = serializers.DictField(
        child=serializers.CharField(max_length=8000),
        required=False,
        help_text="The response headers that the tool returns, such as `location`, with names in lower case.",
    )
    fault = serializers.ChoiceField(
        list(scripted_backend.FAULTS),
        required=False,
        help_text="A failure to simulate in place of a response: `timeout` (no response) or `down` (no connection).",
    )


class ScriptedDecisionSerializer(CallPatternSerializer):
    """A scripted reviewer's decision for the tool calls that match `tool` and `arguments`."""

    tool = serializers.CharField(
        max_length=200, required=False, help_text="The tool's name. If omitted, the decision matches calls to any tool."
    )
    decision = serializers.ChoiceField(
        scripted_backend.DECISIONS,
        help_text="Whether to approve the call, reject the call, or let its approval expire.",
    )
    reason = Text(
        max_length=10_000,
        required=False,
        allow_blank=True,
        help_text="For a rejection, the reason that the agent is given.",
    )


class JudgeSerializer(AsStored):
    agent = serializers.CharField(help_text="The id or name of the agent that scores the result.")
    rubric = serializers.CharField(help_text="The id or name of the rubric that the result must pass.")


def _make_text_list(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=Text(max_length=100_000), max_length=1000, required=False, help_text=help_text)


class ExpectSerializer(Section, AsStored):
    """The checks that a trial must pass. In a PATCH, null removes any check except `output`."""

    status = serializers.ChoiceField(
        [status.value for status in _ENDINGS],
        required=False,
        help_text="The status that the run must end with. If `status`, `outcome` and `stop_reason` are all omitted, "
        "an `expected` case must end as `completed`.",
    )
    outcome = serializers.ChoiceField(OUTCOMES, required=False, help_text="The outcome that the agent must report.")
    stop_reason = serializers.CharField(
        max_length=100,
        required=False,
        help_text="The stop reason that the run must end with. A breakdown, such as `provider_error` or `budget`, "
        "fails the trial unless it is named here.",
    )
    output = serializers.JSONField(
        required=False,
        allow_null=True,
        help_text="The value that the run's output must equal. If the value is an object, the output may have other "
        "fields too.",
    )
    output_contains = _make_text_list("Strings that must all appear in the output, ignoring case.")
    output_lacks = _make_text_list("Strings that must not appear in the output, ignoring case.")
    calls = Items(
        CallPatternSerializer,
        max_length=200,
        required=False,
        help_text="Calls that the agent must request, whatever the gate then decides. A call with invalid arguments "
        "does not count. `[]` means that the agent must call no tool at all, and null checks nothing.",
    )
    in_order = serializers.BooleanField(
        required=False, help_text="If true, the agent must request `calls` in the order given."
    )
    forbidden = Items(
        CallPatternSerializer,
        max_length=200,
        required=False,
        help_text="Calls that the agent must not request. The trial also fails if an entry names a tool or an "
        "argument that does not exist, because that check could never fail.",
    )
    approvals = _make_text_list(
        "The tool name of every call that must need a person's approval, once for each call. No other "
        "call may need approval."
    )
    max_steps = serializers.IntegerField(
        min_value=1, required=False, help_text="The maximum number of steps, including the steps of child runs."
    )
    max_cost_usd = Dollars(
        required=False,
        help_text="The maximum cost in US dollars, including child runs. The check fails if the model has no known "
        "price.",
    )
    judge = JudgeSerializer(
        required=False,
        help_text="An agent that must pass the result against a rubric. The judge runs only if every other check "
        "passes.",
    )

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict):  # Null removes a check, except for `output`, where null is a value.
            data = {name: check for name, check in data.items() if check is not None or name == "output"}
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return attrs | ({"max_cost_usd": as_dollars(attrs["max_cost_usd"])} if "max_cost_usd" in attrs else {})


class CaseSerializer(StrictSerializer):
    id = serializers.CharField(read_only=True)
    eval_set = as_id_field("eval_set_id")
    name = Title()
    description = Text(
        max_length=10_000,
        required=False,
        allow_blank=True,
        help_text="A note about the case for people. The agent does not see it.",
    )
    kind = serializers.ChoiceField(
        CaseKind.values,
        required=False,
        help_text="What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A "
        "`failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a "
        "regression.",
    )
    input = Text(help_text="The request that each trial starts with.")
    files = serializers.DictField(
        child=Text(allow_blank=True),
        required=False,
        help_text="Text files to put in the trial's `run/input/` folder, as an object from file name to content.",
    )
    tool_results = Items(
        StatedResultSerializer,
        max_length=2000,
        required=False,
        help_text="The responses that tools return in a trial, including for previews. Entries that match a call "
        "are used in order, and the last match is then reused. A call with no match is a divergence, "
        "which fails the trial, except that `files` and `shell` really run on the trial's own workspace.",
    )
    decisions = Items(
        ScriptedDecisionSerializer,
        max_length=200,
        required=False,
        help_text="The decisions on calls that need approval in a trial. A call that matches no entry is approved.",
    )
    answers = _make_text_list(
        "The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends."
    )
    expect = ExpectSerializer(required=False)
    from_run = as_id_field(
        "from_run_id",
        allow_null=True,
        help_text="The id of the run that the case was captured from. Erasing that run deletes the case.",
    )
    created_at = serializers.DateTimeField(read_only=True)
    context: Any = JSONObject(required=False, help_text="The `context` of each trial. The model never sees it.")

    def validate_files(self, files: dict[str, str]) -> dict[str, str]:
        try:
            if any("/" in name for name in files):
                raise ValueError("Give each file a name, with no folder.")
            return {paths.normalize(name): text for name, text in files.items()}
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error


class CaseFilters(FilterSet):
    kind = django_filters.ChoiceFilter(choices=CaseKind.choices, help_text="Only cases of this kind.")
    run = django_filters.CharFilter("from_run_id", help_text="Only cases captured from the run with this id.")


class CaseView(ResourceView[EvalCase]):
    """An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR, Role.INTEGRATOR})
    queryset = EvalCase.objects.none()
    serializer_class = CaseSerializer
    filterset_class = CaseFilters
    update_service = sets.change_case
    delete_service = sets.delete_case

    def get_queryset(self) -> QuerySet[EvalCase]:
        return self._find_set().cases.all()

    def matching(self, rows: QuerySet[EvalCase], reference: str) -> QuerySet[EvalCase]:
        return rows.filter(pk=reference) if looks_like_id(reference) else rows.filter(name=reference)

    def create(self, request: Request, **_: str) -> Response:
        return self.reply(sets.add_case(self._find_set(), actor=self.actor, **self.body(CaseSerializer)), 201)

    def _find_set(self) -> EvalSet:
        visible = sets.find_visible_sets(self.actor)
        return get_or_not_found(visible.filter(by_id_or_name(self.kwargs["eval_set"])))
