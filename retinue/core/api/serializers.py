"""Base serializers and fields that all routes share."""

import copy
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.core.validators import RegexValidator
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ErrorDetail
from rest_framework.fields import empty

from retinue.core import cel, jsontext
from retinue.core.actors import READING_ROLES, get_role_group
from retinue.core.ids import looks_like_id

MAX_METADATA_BYTES = 16_384
MAX_SECONDS = 366 * 86_400

_HOLDS_FIELDS = (serializers.BaseSerializer, serializers.ListField, serializers.DictField, serializers.ManyRelatedField)


class StrictSerializer(serializers.Serializer[Any]):
    # Refuses unknown fields. There is no docstring, because every schema in the API document would inherit it.

    # A field may have the name of one of DRF's attributes, such as `context` or `data`, because DRF takes declared
    # fields off the class. Annotate such a field as `Any`, or the type checker reports a clash.

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # DRF builds every field again for each serializer. Only a field that holds other fields needs that.
        # The other copies share their validators and choices with every request: replace those, never change them.
        return {
            name: copy.deepcopy(field) if isinstance(field, _HOLDS_FIELDS) else copy.copy(field)
            for name, field in self._declared_fields.items()
        }

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            writable = [name for name, field in self.fields.items() if not field.read_only]
            hint = f"The fields here are: {', '.join(writable)}." if writable else "This request takes no fields."
            unknown = {
                name: [ErrorDetail(f"{'Read-only' if name in self.fields else 'Unknown'} field. {hint}", "unknown")]
                for name in list(data)[:100]
                if name not in writable
            }
            if unknown:
                raise serializers.ValidationError(unknown)
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError as error:
            add_choices(error, self.fields)
            raise


def add_choices(error: serializers.ValidationError, fields: Any) -> None:
    """List the valid values in each error about a choice. The libraries' own messages omit them."""

    def add(details: Any, field: Any) -> None:
        if hasattr(field, "child") and isinstance(details, dict):
            for item in details.values():
                add(item, field.child)
        elif hasattr(field, "choices") and details[0].code == "invalid_choice":
            choices = ", ".join(str(value) for value in dict(field.choices) if value != "")
            details[0] = ErrorDetail(f"{details[0]} Use one of: {choices}.", "invalid_choice")

    for name, details in error.detail.items() if isinstance(error.detail, dict) else ():
        add(details, fields.get(name))


class Section(StrictSerializer):
    # An object inside a resource. A PATCH changes only the fields that it names, and the result is validated.

    def run_validation(self, data: Any = empty) -> Any:
        if not (isinstance(data, Mapping) and self.root is not self and self.root.partial):
            return super().run_validation(data)
        stored = getattr(self.root.instance, str(self.field_name), None) or {}
        whole = type(self)(data={**stored, **data}, context=self.context)
        whole.is_valid(raise_exception=True)
        return whole.validated_data


class Items(serializers.ListField):
    """A list of objects that a PATCH replaces as a whole. Each object is validated as it would be in a POST."""

    def __init__(self, serializer_class: type[StrictSerializer], **options: Any) -> None:
        self.serializer_class = serializer_class
        super().__init__(child=serializer_class(), **options)

    def run_child_validation(self, data: Any) -> list[Any]:
        checked = [self.serializer_class(data=item) for item in data]
        if errors := {index: one.errors for index, one in enumerate(checked) if not one.is_valid()}:
            raise serializers.ValidationError(errors)
        return [one.validated_data for one in checked]


class ResourceSerializer(StrictSerializer):
    id = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    archived_at = serializers.DateTimeField(
        read_only=True,
        allow_null=True,
        help_text="When the resource was deleted, or null. A deleted resource can still be read by its id.",
    )


class PausableSerializer(StrictSerializer):
    paused_at = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="When the current pause began. Null if not paused."
    )
    pause_reason = serializers.CharField(
        read_only=True, allow_null=True, help_text="The reason that was given for the current pause."
    )


class Bounds(Section):
    """A section of numeric limits. Null removes a limit."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {name: bound for name, bound in attrs.items() if bound is not None}
        return {name: as_dollars(bound) if isinstance(bound, Decimal) else bound for name, bound in given.items()}


class Parsed(serializers.CharField):
    """Text that `parse` checks and puts in its standard form. A ValueError from `parse` becomes the field's error."""

    def parse(self, text: str) -> str:
        return text

    def to_internal_value(self, data: Any) -> str:
        try:
            return self.parse(super().to_internal_value(data))
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from error


class Text(Parsed):
    """Free text, kept exactly as it was written."""

    def __init__(self, **options: Any) -> None:
        super().__init__(trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if not data.strip() and not self.allow_blank:
            self.fail("blank")
        return super().to_internal_value(data)


class Title(serializers.CharField):
    """A resource's name, which can be used in place of its id."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=128, **options)

    def to_internal_value(self, data: Any) -> str:
        if looks_like_id(name := super().to_internal_value(data)):
            raise serializers.ValidationError("A name must not look like an id.")
        return name


class Name(Title):
    """A `Title` that is also safe in a URL path or a header."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        message = "Use letters, digits, '_', '-' or '.', and do not start with a dot."
        self.validators = [*self.validators, RegexValidator(r"^[A-Za-z0-9_-][A-Za-z0-9_.-]*$", message)]


class Group(serializers.RegexField):
    """A group's name, or a role such as `role:reviewer`. Case is ignored."""

    def __init__(self, **options: Any) -> None:
        pattern = rf"^([A-Za-z0-9_-][A-Za-z0-9_.-]*|{'|'.join(sorted(map(get_role_group, READING_ROLES)))})$"
        message = "Give a name from members' `groups`, or a role such as `role:reviewer`."
        super().__init__(pattern, max_length=128, error_messages={"invalid": message}, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data).lower()


class Moment(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        # Closer to the calendar's ends, converting the time zone overflows.
        if not 1970 <= (moment := super().to_internal_value(value)).year <= 9000:
            raise serializers.ValidationError("The year must be between 1970 and 9000.")
        return moment


class Seconds(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_SECONDS, **options)


class Expression(Parsed):
    def __init__(
        self,
        result_type: type[bool] | type[str] | None,
        *,
        variables: tuple[str, ...] = cel.CALL_VARIABLES,
        without: tuple[str, ...] = (),
        **options: Any,
    ) -> None:
        self.result_type, self.variables, self.without = result_type, variables, without
        optional = not options.setdefault("required", False)
        super().__init__(max_length=2000, allow_null=optional, **options)

    def parse(self, text: str) -> str:
        cel.check(text[:2001], self.result_type, variables=self.variables, without=self.without)
        return text


@extend_schema_field(OpenApiTypes.OBJECT)
class JSONObject(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, dict):
            raise serializers.ValidationError("Expected a JSON object.")
        return data

    def to_representation(self, value: Any) -> Any:
        return value


class Metadata(JSONObject):
    def __init__(self, **options: Any) -> None:
        super().__init__(
            required=False,
            help_text="Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them.",
            **options,
        )

    def to_internal_value(self, data: Any) -> Any:
        if len(jsontext.encode(data)) > MAX_METADATA_BYTES:
            raise serializers.ValidationError(f"Metadata is limited to {MAX_METADATA_BYTES:,} bytes.")
        return super().to_internal_value(data)


class Dollars(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=18, decimal_places=9, min_value=Decimal(0), **options)

    def to_representation(self, value: Any) -> str:
        return as_dollars(Decimal(value))


def as_dollars(amount: Decimal) -> str:
    return f"{amount.normalize():f}"


def as_id_field(source: str, **options: Any) -> serializers.CharField:
    """Return a read-only field for the id of another object."""
    return serializers.CharField(source=source, read_only=True, **options)
