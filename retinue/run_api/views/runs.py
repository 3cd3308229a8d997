"""The routes that start, read, stream and steer runs."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponseBase, StreamingHttpResponse
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.audit.api import EventFilters, EventSerializer
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import MetadataFilter, PeriodFilters, ReferenceFilter, refuse_unknown_parameters
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import RecordView, get_action, post_action
from retinue.loop import starting
from retinue.loop.context import transcript
from retinue.loop.messages import send_message
from retinue.loop.phases import build_report
from retinue.run_api import access, reading, saved_prompts, serializers, services
from retinue.run_api.serializers import RunSerializer
from retinue.run_api.streams import EVENT_STREAM, RunStream, make_stream_response, read_last_event_id
from retinue.run_api.views.calls import CallFilters, ToolCallSerializer
from retinue.runs.models import ACTIVE, REAL, Run, RunStatus, Turn
from retinue.undo import planning


class RunFilters(PeriodFilters):
    status = django_filters.ChoiceFilter(choices=RunStatus.choices)
    stop_reason = django_filters.CharFilter()
    agent = ReferenceFilter(Agent)
    started_by = django_filters.CharFilter("started_by_id")
    undoes = django_filters.CharFilter("undoes_id")
    thread = django_filters.CharFilter()
    follows = django_filters.CharFilter("follows_id", help_text="The runs that continue or fork this one.")
    schedule = django_filters.CharFilter("schedule_id")
    root = django_filters.CharFilter("root_id", help_text="All that this run has led to, if no agent started it.")
    rollout = django_filters.CharFilter("loop__rollout_id")
    eval_run = django_filters.CharFilter("eval_run_id", help_text="Trials are listed only by this, or by `root`.")
    metadata = MetadataFilter()

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        wants_trials = self.form.cleaned_data["eval_run"] or self.form.cleaned_data["root"]
        return super().filter_queryset(queryset if wants_trials else queryset.filter(REAL))


class RunEventFilters(EventFilters):
    order = django_filters.ChoiceFilter(
        choices=[(order, order) for order in ("oldest", "newest")], method=lambda events, *_: events
    )


@extend_schema_field({"type": ["string", "null"], "enum": ["assistant", "user"]})
class RoleFilter(django_filters.ChoiceFilter):
    pass


class TurnFilters(FilterSet):
    role = RoleFilter(choices=[(role, role) for role in ("user", "assistant")])
    from_step = django_filters.NumberFilter("step", "gte", min_value=0, max_value=2**31 - 1)


class RunView(RecordView[Run]):
    """One piece of work by one agent."""

    roles = {
        **dict.fromkeys(
            ["list", "retrieve", "events", "tool_calls", "transcript", "undo_plan", "messages", "phases"], ALL_BUT_RELAY
        ),
        **{steering: {Role.INTEGRATOR} for steering in ("create", "cancel", "resume", "undo", "fork")},
        **{name: {Role.INTEGRATOR, Role.REVIEWER} for name in ("close", "send_message")},
    }
    queryset = Run.objects.none()
    serializer_class = RunSerializer
    filterset_class = RunFilters

    def get_queryset(self) -> QuerySet[Run]:
        return access.find_visible_runs(self.actor).select_related(*RunSerializer.related)

    @extend_schema(request=serializers.StartRunSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Start a run. With a `thread` whose run is live, this is a message to that run."""
        body = self.body(serializers.StartRunSerializer)
        asked = {name: body.pop(name) for name in ("agent", "input", "prompt", "parameters") if name in body}
        run = starting.start_run(saved_prompts.build_request(self.actor, **asked), actor=self.actor, **body)
        return Response(reading.represent(run), 202)

    @extend_schema(parameters=[serializers.WaitQuery])
    def retrieve(self, request: Request, **_: str) -> Any:
        run = reading.read_run(self.kwargs["id"], self.actor)
        if not ((wait := self.query(serializers.WaitQuery)["wait"]) and run.status in ACTIVE):
            return Response(reading.represent(run))
        settled = self._open_stream(run).wait_until_stopped(wait, run)
        return StreamingHttpResponse(settled, content_type="application/json")

    @post_action(serializers.CancelRunSerializer)
    def cancel(self, request: Request, id: str) -> Response:
        """End the run and cancel its approvals. A call that is under way still gets its result recorded."""
        services.cancel_run(self.get_object().id, actor=self.actor, **self.body(serializers.CancelRunSerializer))
        return self.reply(self.get_object())

    @post_action(serializers.CloseSerializer)
    def close(self, request: Request, id: str) -> Response:
        """Say that a person has taken over a run that waits. It ends as `cancelled`, with the reason `handled`."""
        services.close_run(self.get_object().id, actor=self.actor, **self.body(serializers.CloseSerializer))
        return self.reply(self.get_object())

    @post_action(serializers.ResumeRunSerializer)
    def resume(self, request: Request, id: str) -> Response:
        """Let a run that is `needs_human` go on from where it stopped."""
        services.resume_run(self.get_object().id, actor=self.actor, **self.body(serializers.ResumeRunSerializer))
        return self.reply(self.get_object())

    @get_action(serializers.PhasesSerializer)
    def phases(self, request: Request, id: str) -> Response:
        """The time, tokens and dollars of this run and of all that it has led to, by phase, sprint and round."""
        return Response(serializers.PhasesSerializer({"phases": build_report(self.get_object())}).data)

    @extend_schema(responses=serializers.MessageSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def messages(self, request: Request, id: str) -> Response:
        """What was said to the run after its start, oldest first."""
        return self.page(self.get_object().messages.order_by("id"), serializers.MessageSerializer)

    @extend_schema(request=serializers.ReplySerializer)
    @messages.mapping.post
    def send_message(self, request: Request, id: str) -> Response:
        """Say something to a live run, which hears it at its next step. A reviewer can only answer its question."""
        send_message(self.get_object().id, actor=self.actor, **self.body(serializers.ReplySerializer))
        return self.reply(self.get_object())

    @post_action(serializers.ForkSerializer, responses={202: RunSerializer})
    def fork(self, request: Request, id: str) -> Response:
        """Start a run that goes on from a step of this one. No call is sent again, and no approval carries over."""
        fork = starting.fork_run(self.get_object().id, actor=self.actor, **self.body(serializers.ForkSerializer))
        return self.reply(fork, 202)

    @post_action(None, responses={202: RunSerializer})
    def undo(self, request: Request, id: str) -> Response:
        """Start a run that takes this one's writes back, last first. Its `cannot_undo` lists those that stay."""
        run = self.get_object()
        self.body(StrictSerializer)
        return self.reply(planning.undo_run(run.id, actor=self.actor), 202)

    @get_action(serializers.UndoPlanSerializer, url_path="undo-plan")
    def undo_plan(self, request: Request, id: str) -> Response:
        """What an undo would do now, and which writes it would have to leave. Nothing is sent."""
        return Response(serializers.UndoPlanSerializer(planning.plan_undo(self.get_object())).data)

    @extend_schema(
        parameters=[OpenApiParameter("Last-Event-ID", int, OpenApiParameter.HEADER)],
        responses={(200, "application/json"): EventSerializer(many=True), (200, EVENT_STREAM): str},
        filters=True,
    )
    @action(detail=True, filterset_class=RunEventFilters)
    def events(self, request: Request, id: str) -> HttpResponseBase:
        """The run's events, oldest first. With `Accept: text/event-stream`, a stream with live text too,
        which resumes from `Last-Event-ID` and closes when the run has ended."""
        run = self.get_object()
        if EVENT_STREAM not in request.headers.get("Accept", ""):
            order = "-sequence" if request.query_params.get("order") == "newest" else "sequence"
            return self.page(audit.query_events().filter(run_id=run.id).order_by(order), EventSerializer)
        refuse_unknown_parameters(request, [])
        return make_stream_response(self._open_stream(run).events(read_last_event_id(request)))

    @get_action(ToolCallSerializer(many=True), url_path="tool-calls", filterset_class=CallFilters)
    def tool_calls(self, request: Request, id: str) -> Response:
        """The run's calls, oldest first."""
        calls = access.query_calls(self.actor).filter(run=self.get_object())
        return self.page(calls.order_by("position"), ToolCallSerializer)

    @get_action(serializers.TurnSerializer(many=True), filterset_class=TurnFilters)
    def transcript(self, request: Request, id: str) -> Response:
        """The conversation as the model saw it, oldest first."""
        turns: QuerySet[Any] = Turn.objects.filter(run=self.get_object()).order_by("position")
        page = transcript.inline_results(self.paginate_queryset(self.filter_queryset(turns)) or [])
        return self.get_paginated_response(serializers.TurnSerializer(page, many=True).data)

    def _open_stream(self, run: Run) -> RunStream:
        return RunStream(run.tenant_id, run.id, self.actor)
