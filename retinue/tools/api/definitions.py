"""Serializers for a tool's definition."""

from typing import Any

from rest_framework import serializers

from retinue.core.api.serializers import Expression, JSONObject, Name, Seconds, Section, StrictSerializer, Text
from retinue.core.cel import AFTER_CALL_VARIABLES, DESCRIBE_VARIABLES
from retinue.gate.effects import Risk
from retinue.tools.api.destinations import ClientSerializer, HttpSerializer, McpToolSerializer
from retinue.tools.models import MAX_DESCRIPTION_CHARACTERS


class SideEffectsSerializer(Section):
    """What a call to the tool does. Together with `risk`, the side effects decide the default gate."""

    access = serializers.ChoiceField(
        ["read", "write"], help_text="`read` if the tool changes nothing, and otherwise `write`."
    )
    reversible = serializers.BooleanField(default=False, help_text="True if the write can be undone.")
    idempotent = serializers.BooleanField(
        default=False,
        help_text="True if sending a call again with the same `Idempotency-Key` is safe, so that Retinue may "
        "retry the call.",
    )
    repeatable = serializers.BooleanField(
        default=False,
        help_text="True if making the same write twice is normal, as with a shell command. Otherwise a repeated "
        "write needs a review.",
    )
    fails_cleanly = serializers.BooleanField(
        default=False,
        help_text="True if an error from this tool always means that nothing happened. Otherwise Retinue assumes "
        "that some errors may follow a write that took effect.",
    )
    summary = serializers.CharField(
        max_length=500,
        default="",
        allow_blank=True,
        help_text="A short description of the effect for reviewers, such as `Pays money out`.",
    )


class CompanionSerializer(Section):
    tool = serializers.CharField(help_text="The id or name of the tool to call.")
    arguments = serializers.DictField(
        child=Expression(None, required=True),
        default=dict,
        help_text='A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`.',
    )


class PreviewSerializer(CompanionSerializer):
    """A read that fetches facts for rules and reviewers. The read needs no grant, and the model never sees its
    result. The preview runs before the verdict, again before sending if the call has waited, and after a successful
    write. If the preview fails, is withheld, is truncated or exceeds 60,000 characters, the call is not sent.
    """

    arguments = serializers.DictField(
        child=Expression(None, required=True, without=("preview", *AFTER_CALL_VARIABLES)),
        default=dict,
        help_text='A CEL expression for each argument of the preview tool, such as `{"order": "args.order"}`.',
    )
    require = Expression(
        bool,
        without=AFTER_CALL_VARIABLES,
        help_text="A CEL condition that must be true, such as `args.cents <= preview.paid_cents`. Otherwise the "
        "call is denied and no reviewer is asked, even for an allowed or edited call. The agent is shown the "
        "expression, but not the preview.",
    )
    watch = Expression(
        None,
        without=AFTER_CALL_VARIABLES,
        help_text="A CEL expression whose value must not change while the call waits, such as "
        "`preview.refunded_cents`. If the value differs from what the reviewer saw, even because of an edit, the "
        "call is `superseded` and the agent is told.",
    )


class ReconcileSerializer(CompanionSerializer):
    """A read that checks whether a write took effect. Retinue calls the read once when the write's outcome is
    unknown, and stores the result as the call's `reconciliation`. The read needs no grant.
    """

    happened = Expression(
        bool,
        required=True,
        help_text="A CEL condition over the read's `result`; true marks the write as succeeded. False leaves the "
        "outcome unknown, because the request may still arrive. Make the check specific to this call, ideally by "
        "`call.id`.",
    )


class VerifierSerializer(Section):
    """An agent that scores each call before the call is sent or a reviewer is asked, and again after an edit. A
    verifier can only make the gate stricter. A call needs a `review` if the verifier gives no answer, or passes a
    call that it denied earlier.
    """

    agent = serializers.CharField(help_text="The id or name of the agent that scores the calls.")
    rubric = serializers.CharField(help_text="The id or name of the rubric that calls are scored against.")
    if_failed = serializers.ChoiceField(
        ["deny", "review"],
        default="deny",
        help_text="The gate for a call that fails verification. With `deny`, the agent gets the findings and can "
        "try again.",
    )


class ToolDefinitionSerializer(StrictSerializer):
    name = Name()
    description = Text(
        max_length=MAX_DESCRIPTION_CHARACTERS,
        help_text="What the tool does, and when not to use it. The model reads this text.",
    )
    input_schema = JSONObject(
        help_text="A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not "
        "declare is refused, unless `additionalProperties` allows it."
    )
    file_arguments = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=20,
        required=False,
        help_text="The names of the arguments that take a workspace path, or a list of paths. A `multipart` or "
        "`raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, "
        "`media_type` and `content_base64` in place of each path. "
        "The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be "
        "sent.",
    )
    http = HttpSerializer(required=False, allow_null=True)
    mcp = McpToolSerializer(
        required=False,
        allow_null=True,
        help_text="The MCP server and tool to call. Give one of `http`, `mcp` and `client`.",
    )
    client = ClientSerializer(required=False, allow_null=True)
    builtin = serializers.CharField(
        source="builtin.name",
        read_only=True,
        allow_null=True,
        help_text="For a built-in tool, the name of the built-in that it belongs to, such as `files`.",
    )
    risk = serializers.ChoiceField(
        Risk.values,
        required=False,
        help_text="How much harm a call could do. Together with `side_effects`, the risk decides the default "
        "gate. The default is `high`.",
    )
    side_effects = SideEffectsSerializer(
        required=False,
        help_text="What a call does. A tool without `side_effects` counts as a high-risk write that cannot be "
        "reversed or repeated.",
    )
    destinations = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=50,
        required=False,
        help_text="Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path "
        "passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank "
        "accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call "
        "whose destination has no trusted origin needs at least `confirm`.",
    )
    untrusted_output = serializers.BooleanField(
        required=False,
        help_text="True if outsiders can write any field of the tool's results, as with an inbox or a web page. No "
        "value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not.",
    )
    timeout_seconds = serializers.FloatField(
        min_value=0.1,
        max_value=600,
        required=False,
        help_text="How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds.",
    )
    answers_within_seconds = Seconds(
        required=False,
        allow_null=True,
        help_text="How long to wait for a tool that answers later. An `http` tool's request then has a "
        "`Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is "
        "posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is "
        "`outcome_unknown`.",
    )
    describe = Expression(
        str,
        variables=DESCRIBE_VARIABLES,
        help_text='A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + '
        'amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50.',
    )
    preview = PreviewSerializer(required=False, allow_null=True)
    reconcile = ReconcileSerializer(required=False, allow_null=True)
    undo = CompanionSerializer(
        required=False,
        allow_null=True,
        help_text="The call that undoes a call to this tool. Its expressions can read the original call's "
        "`result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can "
        "add an `undo` after the original call was made.",
    )
    verifier = VerifierSerializer(required=False, allow_null=True)
    fallback = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is "
        "suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect.",
    )
    cost_hint = serializers.CharField(
        max_length=500,
        required=False,
        allow_null=True,
        help_text="A note about the cost of a call. The note is added to the description that the model sees.",
    )
    cache_seconds = serializers.IntegerField(
        min_value=0,
        max_value=86_400,
        required=False,
        allow_null=True,
        help_text="For a read, how long a complete, successful result is reused across runs for the same agent, "
        "tool version, grant version and arguments. Set this only if the result depends on nothing but the "
        "arguments. The cache is not used for previews, for a result older than the run's last write or, with "
        "`result_when`, for another `context`.",
    )
    ephemeral = serializers.BooleanField(
        required=False,
        help_text="If true, the console's timeline collapses calls to this tool that succeeded without an approval.",
    )
    version = serializers.IntegerField(read_only=True, help_text="The version number, starting at 1.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        kinds = {"http", "mcp", "client"}
        given = [kind for kind in kinds if attrs.get(kind, getattr(self.instance, kind, None)) is not None]
        if (attrs.keys() & kinds or not self.instance) and len(given) != 1:
            problem = "A tool has exactly one of `http`, `mcp` and `client`. Set the others to null."
            raise serializers.ValidationError({"http": problem}, code="required")
        return attrs
