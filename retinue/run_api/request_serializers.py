"""The request bodies and query parameters of the run routes."""

from typing import Any

from rest_framework import serializers

from retinue.agents.api.agents import LimitsSerializer
from retinue.connections.api import UserId
from retinue.core.api.serializers import (
    Expression,
    JSONObject,
    Metadata,
    Moment,
    StrictSerializer,
    Text,
)
from retinue.core.cel import AFTER_CALL_VARIABLES
from retinue.loop import inputs


class RunLimitsSerializer(LimitsSerializer):
    """The limits for one run. A limit can be changed, but cannot be removed with null."""

    def get_fields(self) -> Any:
        fields = super().get_fields()
        for field in fields.values():
            field.allow_null = False
        return fields


class ConfirmationSerializer(StrictSerializer):
    tool = serializers.CharField(help_text="The id or name of the tool that the user has asked for.")
    when = Expression(
        bool,
        without=AFTER_CALL_VARIABLES,
        help_text="A CEL condition that the call must meet, such as `args.to == 'board@example.com'`.",
    )


class NewMessageSerializer(StrictSerializer):
    input = Text(help_text="The text of the message to the agent.")
    files = serializers.ListField(
        child=Text(max_length=1200),
        max_length=inputs.MAX_FILES,
        required=False,
        help_text="Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able "
        "to read each file. The run gets a copy under `run/input/`, which everyone who can read the run "
        "can download.",
    )
    interrupt = serializers.BooleanField(
        required=False,
        help_text="If true, every call that has not been sent becomes `superseded`, even if it was approved, and "
        "earlier `confirmed` entries stop counting. Child runs of the run and of its thread are "
        "cancelled. A call that is already executing cannot be stopped, and an approved schedule stays.",
    )


class ForkSerializer(StrictSerializer):
    step = serializers.IntegerField(min_value=0, help_text="The last step to keep. 0 keeps only the original request.")
    agent_version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        required=False,
        help_text="The agent version that the fork uses. The default is the original run's version, or the live "
        "version if the original's has been rolled back.",
    )
    input = Text(required=False, help_text="A message that the fork receives when it starts.")


class AsSeenSerializer(StrictSerializer):
    if_waiting_since = Moment(
        required=False,
        help_text="The `created_at` of the inbox item that you are responding to. If the run is no longer waiting "
        "on that item, the response is a 409.",
    )


class ReplySerializer(NewMessageSerializer, AsSeenSerializer):
    pass


class StartRunSerializer(NewMessageSerializer):
    agent = serializers.CharField(
        required=False,
        help_text="The id or name of the agent to run. Required unless the saved `prompt` names an agent.",
    )
    input = Text(required=False, help_text="The request for the agent. Give either `input` or `prompt`.")
    prompt = serializers.CharField(
        required=False, help_text="The id or name of a saved prompt to use in place of `input`."
    )
    parameters = JSONObject(
        required=False,
        help_text="Values for the placeholders of the saved `prompt`. A missing or unknown parameter is a 400.",
    )
    thread = Text(
        max_length=200,
        required=False,
        allow_null=True,
        help_text="Your own key for a conversation, such as `chat-42`. If the thread's last run has not ended, the "
        "input becomes a message to that run, which also takes this request's `metadata`, `confirmed` and "
        "lower `limits`. Otherwise a new run continues with the thread's conversation and files, the "
        "agent's current version and fresh limits.",
    )
    metadata = Metadata()
    limits = RunLimitsSerializer(
        required=False, help_text="Limits for this run. A limit cannot be higher than one that is set on the agent."
    )
    on_behalf_of = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The id or external id of the member that the run works for. The agent receives that member's "
        "standing `instructions`, and that member cannot `review` the run's calls.",
    )
    user = UserId(
        required=False,
        allow_null=True,
        help_text="Your own id for the end user, who need not be a member. Usage is metered by this id, and a tool "
        "with an `oauth_app` acts in this user's account. Child runs, forks, undos and the later runs of a `thread` "
        "have the same user.",
    )
    confirmed = serializers.ListField(
        child=ConfirmationSerializer(),
        max_length=100,
        required=False,
        help_text="Calls that the user has already asked for explicitly. Each entry lets one call pass a `confirm` "
        "of the default gate. An entry never answers a `review`, or a `confirm` that a policy, a cap or "
        "the agent's autonomy requires.",
    )
    context: Any = JSONObject(
        required=False,
        help_text='Facts that CEL expressions can read, such as `{"customer": "C-1"}`. The model never sees them. '
        "Later runs of a `thread` can omit `context`, and a different context or agent is a 409.",
    )


class WaitQuery(serializers.Serializer[Any]):
    wait = serializers.FloatField(
        min_value=0,
        max_value=60,
        default=0,
        help_text="The maximum number of seconds to wait for the run to leave `queued` or `running` before responding.",
    )


class CancelRunSerializer(StrictSerializer):
    note = Text(
        max_length=10_000,
        required=False,
        allow_blank=True,
        help_text="Why the run is cancelled. The note becomes the run's `stop_detail`.",
    )


class CloseSerializer(StrictSerializer):
    note = Text(
        max_length=10_000,
        help_text="How the work was handled. The note becomes the run's `stop_detail`. In a thread, the agent reads "
        "the note with the customer's next message.",
    )


class ResumeRunSerializer(AsSeenSerializer):
    limits = RunLimitsSerializer(
        required=False,
        help_text="New limits for the run. Each limit that you give replaces the run's, and may be higher than the "
        "agent's.",
    )
    note = Text(
        max_length=100_000,
        required=False,
        allow_blank=True,
        help_text="A message that the agent reads when it continues.",
    )
