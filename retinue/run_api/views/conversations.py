"""The routes with which a person reads a conversation, takes it over, replies, and hands it back."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Actor
from retinue.core.api.serializers import JSONObject, StrictSerializer, Text, as_id_field
from retinue.core.api.views import ApiView, get_action, post_action
from retinue.core.errors import NotFound
from retinue.core.models import get_or_not_found
from retinue.loop import continuations
from retinue.run_api import access, conversations, handling
from retinue.run_api.claims import HANDLING_ROLES
from retinue.runs.models import Run, RunStatus


class EntrySerializer(StrictSerializer):
    id = serializers.CharField(help_text="The entry's place. Give it as `after` to open the thread's stream there.")
    run = as_id_field("run_id")
    kind = serializers.ChoiceField(
        conversations.KINDS,
        help_text="`message` is from the customer, `answer` and `question` are the agent's, and `reply` is a "
        "person's. The customer must not see the rest: a `note` for the agent, `stopped` with the reason why the "
        "agent needs a person, `taken_over`, `handed_back` and `closed`.",
    )
    text = serializers.CharField(allow_null=True)
    author = as_id_field("author.id", allow_null=True, help_text="The id of the member who sent or did this.")
    author_name = as_id_field("author.label", allow_null=True)
    created_at = serializers.DateTimeField()


class ConversationSerializer(StrictSerializer):
    thread = as_id_field("run.thread", allow_null=True, help_text="The thread's key. Null for a run with no thread.")
    run = as_id_field("run.id", help_text="The id of the latest run, which is also its inbox item's id.")
    agent = as_id_field("run.agent_id")
    agent_name = as_id_field("run.agent.name")
    context: Any = JSONObject(source="run.context", help_text="The latest run's `context`.")
    status = serializers.ChoiceField(RunStatus.values, source="run.status", help_text="The latest run's status.")
    stop_reason = as_id_field("run.stop_reason", allow_null=True, help_text="Why the latest run stopped, if it has.")
    taken_over_at = serializers.DateTimeField(
        source="run.taken_over_at", allow_null=True, help_text="Since when a person has had the conversation."
    )
    claimed_by = as_id_field("claimant.id", allow_null=True, help_text="The id of the member who is handling it.")
    claimed_by_name = as_id_field("claimant.label", allow_null=True)
    involved = serializers.ListField(
        source="run.involved",
        child=serializers.CharField(),
        help_text="The ids of the members who started or steered the conversation, and so cannot `review` its calls.",
    )
    entries = EntrySerializer(many=True, help_text="What was said and done in the latest 50 runs, oldest first.")
    earlier = serializers.CharField(
        allow_null=True, help_text="Give this as `before` to read the entries of earlier runs. Null if there are none."
    )


class ConversationQuery(serializers.Serializer[Any]):
    before = serializers.CharField(required=False, help_text="The `earlier` of the page that you have read.")


class ReplyToCustomerSerializer(StrictSerializer):
    text = Text(max_length=20_000, help_text="The reply, which the customer receives as it is.")


class HandBackSerializer(StrictSerializer):
    note = Text(
        max_length=20_000,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="A note that the agent reads. It is not sent to the customer.",
    )


def find_thread(key: str, actor: Actor) -> Run:
    """Return the thread's last run. Raises NotFound unless the actor may see it."""
    last_id = None if "\0" in key else continuations.find_last_in_thread(key)
    if not (run := last_id and access.find_visible_runs(actor).filter(pk=last_id).first()):
        raise NotFound("thread")
    return run


class _ConversationView(ApiView[Run]):
    queryset = Run.objects.none()
    serializer_class = ConversationSerializer

    def _show(self) -> Response:
        return self.reply(conversations.read(self.get_object(), **self.query(ConversationQuery)))

    def _act(self, service: Callable[..., None], body: type[StrictSerializer], status: int = 200) -> Response:
        service(run := self.get_object(), actor=self.actor, **self.body(body))
        return self.reply(conversations.read(run), status)


class ThreadView(_ConversationView):
    roles = {"retrieve": READING_ROLES, **dict.fromkeys(["take_over", "add_reply", "hand_back"], HANDLING_ROLES)}

    def get_object(self) -> Run:
        return find_thread(self.kwargs["key"], self.actor)

    @extend_schema(parameters=[ConversationQuery])
    def retrieve(self, request: Request, key: str) -> Response:
        """Get a thread's conversation over all its runs, and who has it now."""
        return self._show()

    @extend_schema(request=None)
    def take_over(self, request: Request, key: str) -> Response:
        """Take a conversation over from the agent, until you hand it back or close its inbox item.

        Meanwhile the model is not asked, and a reply that it was writing is discarded. The customer's messages are
        accepted and kept. Calls that the agent has already made go on: an approval stays open, and an approved call
        is sent. The response is a 409 if someone else has the conversation.
        """
        return self._act(handling.take_over, StrictSerializer)

    @extend_schema(request=ReplyToCustomerSerializer, responses={201: ConversationSerializer})
    def add_reply(self, request: Request, key: str) -> Response:
        """Reply to the customer, in a conversation that you have taken over.

        If the run is `needs_human`, replying takes the conversation over. Whoever replies can no longer `review` the
        thread's calls.
        """
        return self._act(handling.reply, ReplyToCustomerSerializer, 201)

    @extend_schema(request=HandBackSerializer)
    def hand_back(self, request: Request, key: str) -> Response:
        """Hand a conversation back to the agent, which reads the customer's messages, the replies and the note.

        A stopped run resumes. If the thread's last run has ended, the agent waits for the customer's next message.
        Whoever hands back can no longer `review` the thread's calls.
        """
        return self._act(handling.hand_back, HandBackSerializer)


class RunConversationView(_ConversationView):
    roles = {"conversation": READING_ROLES, **dict.fromkeys(["take_over", "add_reply", "hand_back"], HANDLING_ROLES)}

    def get_queryset(self) -> QuerySet[Run]:
        return access.find_visible_runs(self.actor)

    def get_object(self) -> Run:
        run = super().get_object()
        return get_or_not_found(self.get_queryset().filter(pk=run.root_id)) if run.root_id else run

    @get_action(ConversationSerializer, query=ConversationQuery)
    def conversation(self, request: Request, id: str) -> Response:
        """Get the conversation that a run belongs to: its thread's, its top-level run's, or else its own."""
        return self._show()

    @post_action(None, url_path="take-over")
    def take_over(self, request: Request, id: str) -> Response:
        """Take over a run's conversation, as `POST /v1/threads/{key}/take-over` does. The run needs no thread."""
        return self._act(handling.take_over, StrictSerializer)

    @post_action(ReplyToCustomerSerializer, responses={201: ConversationSerializer}, url_path="replies")
    def add_reply(self, request: Request, id: str) -> Response:
        """Reply to a run's customer, as `POST /v1/threads/{key}/replies` does. The run needs no thread."""
        return self._act(handling.reply, ReplyToCustomerSerializer, 201)

    @post_action(HandBackSerializer, url_path="hand-back")
    def hand_back(self, request: Request, id: str) -> Response:
        """Hand a run's conversation back, as `POST /v1/threads/{key}/hand-back` does. The run needs no thread."""
        return self._act(handling.hand_back, HandBackSerializer)
