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
    tool = serializers.CharField(max_length=200, help_text="Its name.")
    arguments = JSONObject(required=False, help_text="The call has these, and may have more.")


class StatedResultSerializer(CallPatternSerializer):
    """Those that fit a call are used in turn, and the last of them from then on."""

    result = serializers.JSONField(required=False, allow_null=True)
    http_status = serializers.IntegerField(min_value=200, max_value=599, required=False, help_text="By default 200.")
    fault = serializers.ChoiceField(
        list(scripted_backend.FAULTS), required=False, help_text="In place of a result: no answer, or no connection."
    )


class ScriptedDecisionSerializer(CallPatternSerializer):
    """A call that none of them fits is approved."""

    tool = serializers.CharField(max_length=200, required=False, help_text="By default any.")
    decision = serializers.ChoiceField(scripted_backend.DECISIONS)
    reason = Text(max_length=10_000, required=False, allow_blank=True)


class JudgeSerializer(AsStored):
    agent = serializers.CharField()
    rubric = serializers.CharField()


def _make_text_list(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=Text(max_length=100_000), max_length=1000, required=False, help_text=help_text)


class ExpectSerializer(Section, AsStored):
    status = serializers.ChoiceField(
        [status.value for status in _ENDINGS],
        required=False,
        help_text="For an `expected` case, `completed` by default.",
    )
    outcome = serializers.ChoiceField(OUTCOMES, required=False)
    stop_reason = serializers.CharField(max_length=100, required=False)
    output = serializers.JSONField(required=False, allow_null=True, help_text="An object may have more fields.")
    output_contains = _make_text_list("In any letter case.")
    output_lacks = _make_text_list("In any letter case.")
    calls = Items(
        CallPatternSerializer,
        max_length=200,
        required=False,
        help_text="The agent asks for each of these. `[]` means no tool at all, and `null` checks nothing.",
    )
    in_order = serializers.BooleanField(required=False, help_text="And in this order.")
    forbidden = Items(CallPatternSerializer, max_length=200, required=False, help_text="It asks for none of these.")
    approvals = _make_text_list("Exactly the tools whose calls go to a person.")
    max_steps = serializers.IntegerField(min_value=1, required=False)
    max_cost_usd = Dollars(required=False)
    judge = JudgeSerializer(required=False, help_text="An agent that scores the result, once all else has passed.")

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
    description = Text(max_length=10_000, required=False, allow_blank=True)
    kind = serializers.ChoiceField(CaseKind.values, required=False, help_text="By default `expected`.")
    input = Text()
    files = serializers.DictField(child=Text(allow_blank=True), required=False, help_text="Text files, by name.")
    tool_results = Items(StatedResultSerializer, max_length=2000, required=False)
    decisions = Items(ScriptedDecisionSerializer, max_length=200, required=False)
    answers = _make_text_list("To the agent's questions, in turn.")
    expect = ExpectSerializer(required=False)
    from_run = as_id_field("from_run_id", allow_null=True, help_text="That it was captured from.")
    created_at = serializers.DateTimeField(read_only=True)
    context: Any = JSONObject(required=False)

    def validate_files(self, files: dict[str, str]) -> dict[str, str]:
        try:
            if any("/" in name for name in files):
                raise ValueError("Give each file a name, with no folder.")
            return {paths.normalize(name): text for name, text in files.items()}
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error


class CaseFilters(FilterSet):
    kind = django_filters.ChoiceFilter(choices=CaseKind.choices)
    run = django_filters.CharFilter("from_run_id", help_text="That it was captured from.")


class CaseView(ResourceView[EvalCase]):
    """A request, a script for its tools and people, and what is expected. Deleting one removes it for good."""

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
