"""The routes that start, read, stream and steer runs."""

from typing import Any

import django_filters
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.http import HttpResponseBase, StreamingHttpResponse
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.audit import services as audit
from retinue.audit.api import EventFilters, EventSerializer
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import MetadataFilter, PeriodFilters, ReferenceFilter, refuse_unknown_parameters
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import RecordView, get_action, post_action
from retinue.core.errors import Invalid
from retinue.core.ids import parse_id
from retinue.loop import starting
from retinue.loop.context import transcript
from retinue.loop.phases import build_report
from retinue.origins.tracing import fill_in_origins
from retinue.run_api import access, reading, request_serializers, saved_prompts, serializers, services
from retinue.run_api.serializers import RunSerializer
from retinue.run_api.streams import EVENT_STREAM, LAST_EVENT_ID, RunStream, make_stream_response, read_last_event_id
from retinue.run_api.views.calls import CallFilters, ToolCallSerializer
from retinue.runs.models import ACTIVE, REAL, Message, Run, RunKind, RunStatus, Turn
from retinue.search.api import SearchFilter, SearchPagination
from retinue.undo import forecast, planning


class RunFilters(PeriodFilters):
    q = SearchFilter("the input, messages, output, metadata, context or thread, or in a call's arguments or result")
    status = django_filters.ChoiceFilter(choices=RunStatus.choices, help_text="Only runs with this status.")
    stop_reason = django_filters.CharFilter(help_text="Only runs with this stop reason, such as `max_steps`.")
    agent = ReferenceFilter(Agent)
    started_by = django_filters.CharFilter("started_by_id", help_text="Only runs started by the member with this id.")
    undoes = django_filters.CharFilter("undoes_id", help_text="Only the undo runs of the run with this id.")
    thread = django_filters.CharFilter(help_text="Only runs in this thread.")
    user = django_filters.CharFilter(help_text="Only the runs of this end user.")
    kind = django_filters.ChoiceFilter(choices=RunKind.choices, help_text="Only runs of this kind.")
    session = django_filters.CharFilter(help_text="Only the sessions of outside agents that have this name.")
    follows = django_filters.CharFilter("follows_id", help_text="Only runs that continue or fork the run with this id.")
    schedule = django_filters.CharFilter("schedule_id", help_text="Only runs started by the schedule with this id.")
    trigger = django_filters.CharFilter("trigger_id", help_text="Only runs started by the trigger with this id.")
    batch = django_filters.CharFilter(
        method=lambda runs, _, batch_id: runs.filter(batch_id=batch_id, root=None),
        help_text="Only the runs that the batch with this id has started so far, including retries.",
    )
    root = django_filters.CharFilter("root_id", help_text="Only the descendants of the top-level run with this id.")
    rollout = django_filters.CharFilter("loop__rollout_id", help_text="Only runs counted in the rollout with this id.")
    eval_run = django_filters.CharFilter(
        "eval_run_id",
        help_text="Only the trials of the eval run with this id. Trials are hidden unless you give `eval_run` or "
        "`root`.",
    )
    metadata = MetadataFilter()

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        wants_trials = self.form.cleaned_data["eval_run"] or self.form.cleaned_data["root"]
        return super().filter_queryset(queryset if wants_trials else queryset.filter(REAL))


class RunEventFilters(EventFilters):
    order = django_filters.ChoiceFilter(
        choices=[(order, order) for order in ("oldest", "newest")],
        method=lambda events, *_: events,
        help_text="`oldest` (the default) or `newest` first.",
    )
    about = django_filters.CharFilter(
        method="filter_by_subject", help_text="Only events about the call or the message with this id."
    )

    def filter_by_subject(self, events: QuerySet[Any], _: str, subject: str) -> QuerySet[Any]:
        if not (parse_id(subject, "call") or parse_id(subject, "msg")):
            raise Invalid("about", "Give the id of a call or a message.")
        field = "tool_call" if subject.startswith("call_") else "message"
        events = events.alias(text=Cast("data", TextField()))
        return events.filter(text__contains=f'"{field}":"{subject}"')


@extend_schema_field(
    {"type": ["string", "null"], "enum": ["assistant", "user"], "description": "Only turns with this role."}
)
class RoleFilter(django_filters.ChoiceFilter):
    pass


class TurnFilters(FilterSet):
    role = RoleFilter(choices=[(role, role) for role in ("user", "assistant")])
    from_step = django_filters.NumberFilter(
        "step", "gte", min_value=0, max_value=2**31 - 1, help_text="Only turns from this step onwards."
    )


class RunView(RecordView[Run]):
    """A run is one piece of work by one agent."""

    roles = {
        **dict.fromkeys(
            ["list", "retrieve", "events", "tool_calls", "transcript", "undo_plan", "messages", "phases"], READING_ROLES
        ),
        **{steering: {Role.INTEGRATOR} for steering in ("create", "cancel", "undo", "fork")},
        **{name: {Role.INTEGRATOR, Role.REVIEWER} for name in ("close", "resume", "send_message")},
    }
    queryset = Run.objects.none()
    serializer_class = RunSerializer
    filterset_class = RunFilters
    pagination_class = SearchPagination

    def get_queryset(self) -> QuerySet[Run]:
        return access.find_visible_runs(self.actor).select_related(*RunSerializer.related)

    @extend_schema(request=request_serializers.StartRunSerializer, responses={202: RunSerializer})
    def create(self, request: Request) -> Response:
        """Start a run. The response returns at once, and the run continues in the background."""
        body = self.body(request_serializers.StartRunSerializer)
        asked = {name: body.pop(name) for name in ("agent", "input", "prompt", "parameters") if name in body}
        run, _ = starting.start_or_join(saved_prompts.build_request(self.actor, **asked), actor=self.actor, **body)
        return Response(reading.represent(run), 202)

    @extend_schema(parameters=[request_serializers.WaitQuery])
    def retrieve(self, request: Request, **_: str) -> Any:
        """Get a run, with its status and output."""
        run = reading.read_run(self.kwargs["id"], self.actor)
        if not ((wait := self.query(request_serializers.WaitQuery)["wait"]) and run.status in ACTIVE):
            return Response(reading.represent(run, self.actor))
        settled = self._open_stream(run).wait_until_stopped(wait, run)
        return StreamingHttpResponse(settled, content_type="application/json")

    @post_action(request_serializers.CancelRunSerializer)
    def cancel(self, request: Request, id: str) -> Response:
        """Cancel a run, its pending approvals and its child runs. A call that is already executing still finishes, and
        its result is recorded. If the run has ended, only its remaining child runs are cancelled.
        """
        services.cancel_run(
            self.get_object().id, actor=self.actor, **self.body(request_serializers.CancelRunSerializer)
        )
        return self.reply(self.get_object())

    @post_action(request_serializers.CloseSerializer)
    def close(self, request: Request, id: str) -> Response:
        """Close a waiting run because a person has taken over the work.

        The run ends as `cancelled`, with the stop reason `handled`. In a thread, the agent reads the note with the
        customer's next message. A run that is queued, running or ended can be closed only if a person has taken its
        conversation over.
        """
        services.close_run(self.get_object().id, actor=self.actor, **self.body(request_serializers.CloseSerializer))
        return self.reply(self.get_object())

    @post_action(request_serializers.ResumeRunSerializer)
    def resume(self, request: Request, id: str) -> Response:
        """Resume a run that is `needs_human`, from the point where it stopped.

        If the run reached a limit, give higher `limits`. If it reached a budget, an admin must raise the budget
        first, and any call with an unknown outcome must be resolved first. Resuming renews a stage's limits and an
        evaluator's rounds, starts a failed planner or evaluator again, and restores tools that were withdrawn after
        repeated failures. Only an integrator can give `limits`. A conversation that was taken over is handed back.
        """
        services.resume_run(
            self.get_object().id, actor=self.actor, **self.body(request_serializers.ResumeRunSerializer)
        )
        return self.reply(self.get_object())

    @get_action(serializers.PhasesSerializer)
    def phases(self, request: Request, id: str) -> Response:
        """Get the time, tokens and cost of a run and its descendants, by phase, sprint and round."""
        return Response(serializers.PhasesSerializer({"phases": build_report(self.get_object())}).data)

    @extend_schema(responses=serializers.MessageSerializer(many=True))
    @action(detail=True, filterset_class=None)
    def messages(self, request: Request, id: str) -> Response:
        """List the messages that were sent to a run after it started, oldest first."""
        sent = self.get_object().messages.filter(kind=Message.Kind.MESSAGE)
        return self.page(sent.order_by("id"), serializers.MessageSerializer)

    @extend_schema(request=request_serializers.ReplySerializer)
    @messages.mapping.post
    def send_message(self, request: Request, id: str) -> Response:
        """Send a message to a run that has not ended, or answer the run's question.

        The agent receives up to 20 messages at its next step, and cannot finish before it has read them. Until then,
        a message also appears in the `messages` of the approvals of the run and its child runs. A message does not
        resume a run that is `needs_human`. In a thread, the agent answers even while a call waits for approval.

        A reviewer can only answer a question, or send a run that is `needs_human` a note for its agent.
        Whoever sends a message can no longer `review` the run's calls.
        """
        run = self.get_object()
        services.send_message(run.id, actor=self.actor, **self.body(request_serializers.ReplySerializer))
        return self.reply(self.get_object())

    @post_action(request_serializers.ForkSerializer, responses={202: RunSerializer})
    def fork(self, request: Request, id: str) -> Response:
        """Start a new run that continues from the end of one of this run's steps.

        The fork has the conversation, plan and run files as they were after that step, the same `context`, and the
        agent's current grants. Shared files, memories and other systems are not rolled back. No call is sent again,
        and no approval or `confirmed` entry carries over. Whoever forks a run cannot `review` the fork's calls.

        The model is told about the writes made after that step, and repeating one needs a `review`. If both runs are
        waiting with the same call, the call that is approved second is denied. You cannot fork a child run, or a run
        that has a call with an unknown outcome.
        """
        fork = starting.fork_run(
            self.get_object().id, actor=self.actor, **self.body(request_serializers.ForkSerializer)
        )
        return self.reply(fork, 202)

    @post_action(None, responses={202: RunSerializer})
    def undo(self, request: Request, id: str) -> Response:
        """Undo the writes of a run that has ended or is `needs_human`, newest first.

        The response is a new run with no model, whose `cannot_undo` lists the writes that stay in effect. The
        response is a 409 if nothing can be undone, or while one of the writes or an earlier undo is unsettled.
        Changes to workspace files are not undone: restore the files instead.

        Each undo call passes the gate as the same agent, so it needs a grant and may wait for approval. The calls
        are sent one at a time, and the first that does not succeed fails the run with `undo_failed`. Send this
        request again to continue from that call, or undo single calls to skip it.
        """
        run = self.get_object()
        self.body(StrictSerializer)
        return self.reply(planning.undo_run(run.id, actor=self.actor), 202)

    @get_action(serializers.UndoPlanSerializer, url_path="undo-plan")
    def undo_plan(self, request: Request, id: str) -> Response:
        """Preview an undo: list the writes that can be undone, and why the others cannot. Nothing is sent.

        A write cannot be undone if the agent has no grant for its undo tool, or if a policy forbids that call.
        """
        return Response(serializers.UndoPlanSerializer(forecast.forecast_undo(self.get_object())).data)

    @extend_schema(
        parameters=[LAST_EVENT_ID],
        responses={(200, "application/json"): EventSerializer(many=True), (200, EVENT_STREAM): str},
        filters=True,
    )
    @action(detail=True, filterset_class=RunEventFilters)
    def events(self, request: Request, id: str) -> HttpResponseBase:
        """List a run's events, oldest first.

        With `Accept: text/event-stream`, the response is a stream of server-sent events that closes when the run is
        completed, failed or cancelled. Each event's `id` is its `sequence`: send it as `Last-Event-ID` to resume
        after that event. Each event's data is a `TypedEvent`. The stream also carries the model's live text as
        `ModelDeltaEvent`, which has no id and is never stored.
        """
        run = self.get_object()
        if EVENT_STREAM not in request.headers.get("Accept", ""):
            order = "-sequence" if request.query_params.get("order") == "newest" else "sequence"
            return self.page(audit.query_events().filter(run_id=run.id).order_by(order), EventSerializer)
        refuse_unknown_parameters(request, [])
        return make_stream_response(self._open_stream(run).events(read_last_event_id(request)))

    @get_action(ToolCallSerializer(many=True), url_path="tool-calls", filterset_class=CallFilters)
    def tool_calls(self, request: Request, id: str) -> Response:
        """List a run's tool calls, oldest first."""
        calls: QuerySet[Any] = access.query_calls(self.actor).filter(run=self.get_object())
        page: Any = self.paginate_queryset(self.filter_queryset(calls.order_by("position")))
        fill_in_origins(page)
        return self.get_paginated_response(
            ToolCallSerializer(page, many=True, context=self.get_serializer_context()).data
        )

    @get_action(serializers.TurnSerializer(many=True), filterset_class=TurnFilters)
    def transcript(self, request: Request, id: str) -> Response:
        """List the turns of a run's conversation as the model saw them, in all segments, oldest first."""
        turns: QuerySet[Any] = Turn.objects.filter(run=self.get_object()).order_by("position")
        page = transcript.inline_results(self.paginate_queryset(self.filter_queryset(turns)) or [])
        return self.get_paginated_response(serializers.TurnSerializer(page, many=True).data)

    def _open_stream(self, run: Run) -> RunStream:
        return RunStream(run.tenant_id, run.id, self.actor)
