"""The serializer for one argument of a tool, which stands in for a part of a JSON Schema."""

from typing import Any

from babel import numbers
from rest_framework import serializers

from retinue.core.api.serializers import StrictSerializer, Text
from retinue.tools.argument_rows import MONEY_TERMS, TYPES


class ArgumentSerializer(StrictSerializer):
    name = Text(max_length=200)
    type = serializers.ChoiceField(
        TYPES, help_text="A JSON type, `money`, or `other` for any value and for what only a schema can describe."
    )
    currency = serializers.CharField(max_length=3, required=False, help_text="For money: a code such as USD.")
    currency_argument = serializers.CharField(
        max_length=200, required=False, help_text="For money in several currencies: the argument that has the code."
    )
    minor_units = serializers.BooleanField(
        required=False, help_text="Required for money. True if 1550 means $15.50, and false if 15.50 does."
    )
    preview_fields = serializers.ListField(
        child=Text(max_length=200),
        max_length=100,
        required=False,
        help_text="For money: the fields of the tool's preview that hold money in the same way, such as `paid_cents`. "
        "If you leave this out, the argument keeps those that it has.",
    )
    required: Any = serializers.BooleanField(default=False, help_text="True if every call must give the argument.")
    description = Text(allow_blank=True, default="", help_text="What the argument means. The model reads this.")
    previous_name = Text(
        max_length=200,
        required=False,
        write_only=True,
        help_text="To rename an argument and keep the rest of its schema, give its old name here.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["type"] != "money":
            return {key: attrs[key] for key in attrs if key not in MONEY_TERMS}
        if ("currency" in attrs) == ("currency_argument" in attrs):
            problem = "Give either a currency, such as USD, or the argument that names the currency."
            raise serializers.ValidationError({"currency": problem})
        if "currency" in attrs and not numbers.is_currency(attrs["currency"].upper()):
            raise serializers.ValidationError({"currency": "Give a three-letter code, such as USD."})
        if "minor_units" not in attrs:
            raise serializers.ValidationError({"minor_units": "Say whether your system counts in cents."})
        return attrs
