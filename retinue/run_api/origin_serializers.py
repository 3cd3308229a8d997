"""How the API shows where the arguments of a call or an approval came from."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from retinue.core.api.serializers import StrictSerializer
from retinue.origins.kinds import DestinationKind, OriginKind
from retinue.run_api.origin_wording import describe_origins


class PlaceSerializer(StrictSerializer):
    kind = serializers.ChoiceField(
        OriginKind.values,
        help_text="Where the value was found. `instructions` includes an `enum` or a `default` of the tool's schema. "
        "`result_field` is a whole field of a tool's result, and `result_text` is free text in a result. `nowhere` "
        "means that the model composed the value or read it in an image. True, false and null are always `nowhere`.",
    )
    trusted = serializers.BooleanField(
        help_text="True for `context`, `instructions`, `requester` and `reviewer`, and for a `result_field` unless "
        "that tool has `untrusted_output`."
    )
    destination = serializers.ChoiceField(
        DestinationKind.values,
        allow_null=True,
        help_text="The kind of destination that the value is, or null if it is not one. `listed` means that the tool "
        "lists the argument in `destinations`.",
    )
    host_only = serializers.BooleanField(
        help_text="True if the model composed this URL, and the other fields say where the URL's host came from."
    )
    run = serializers.CharField(
        allow_null=True,
        help_text="The id of the run that holds the place. This can be a parent, a child, an earlier run of the thread "
        "or the original of a fork.",
    )
    tool_call = serializers.CharField(allow_null=True, help_text="The id of the call in which the value was found.")
    tool_name = serializers.CharField(allow_null=True, help_text="The name of that call's tool.")
    file = serializers.CharField(
        allow_null=True, help_text="The file's path as the agent names it, such as `run/input/invoice.pdf`."
    )
    message = serializers.CharField(allow_null=True, help_text="The id of the message that holds the value.")
    memory = serializers.CharField(allow_null=True, help_text="The id of the memory that holds the value.")
    description = serializers.CharField(
        required=False, help_text="The origin in a few words, such as `From the requester`. Events leave this out."
    )
    url = serializers.CharField(
        required=False,
        allow_null=True,
        help_text="The place's page in the console, which needs its own permission. Null for `nowhere`. Events leave "
        "this out.",
    )


class OriginPartSerializer(PlaceSerializer):
    path = serializers.CharField(help_text="Where the part is in the arguments, such as `cc[1]` or `payee.iban`.")


class OriginSerializer(PlaceSerializer):
    """Where an argument's value came from. A value with `parts` has the origin of its least trusted part."""

    parts = OriginPartSerializer(
        many=True,
        help_text="The origins of the values in a list or an object, or of the addresses in a text. At most 50 are "
        "given, and untrusted destinations are kept first. Empty for a plain value.",
    )


class OriginsField(serializers.DictField):
    """The origins of a call or an approval. An origin names a place, and never quotes what the place holds."""

    def __init__(self, help_text: str) -> None:
        super().__init__(child=OriginSerializer(), source="*", allow_null=True, help_text=help_text)

    def to_representation(self, row: Any) -> Any:
        return row.origins and describe_origins(row.arguments, row.origins, settings.RETINUE_PUBLIC_URL)
