"""Query-string filters for list routes."""

from collections.abc import Callable, Collection
from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from django_filters.rest_framework import DjangoFilterBackend, FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.api.serializers import Moment, add_choices
from retinue.core.errors import Invalid, as_field_error
from retinue.core.models import by_id_or_name


def refuse_unknown_parameters(request: Request, known: Collection[str]) -> None:
    """Refuse unknown and repeated parameters, so that a mistyped filter does not silently return everything."""
    for name in request.query_params:
        if name not in known:
            hint = f"The parameters here are: {', '.join(known)}." if known else "This route takes no parameters."
            raise Invalid(name, f"Unknown query parameter. {hint}", code="unknown")
        if len(request.query_params.getlist(name)) > 1:
            raise Invalid(name, "Give this parameter once.")


class StrictFilters(DjangoFilterBackend):
    def filter_queryset(self, request: Any, queryset: QuerySet[Any], view: Any) -> Any:
        filters = view.filterset_class.base_filters if view.filterset_class else {}
        refuse_unknown_parameters(request, [*filters, "limit", "cursor"])
        try:
            return super().filter_queryset(request, queryset, view)
        except serializers.ValidationError as error:
            add_choices(error, {name: one.field for name, one in filters.items()})
            raise


class MetadataFilter(django_filters.CharFilter):
    def __init__(self, field_name: str = "metadata") -> None:
        super().__init__(
            field_name, help_text='Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.'
        )

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        if not value:
            return queryset
        with as_field_error("metadata"):
            wanted = jsontext.loads(value) if value.startswith("{") else None
        if wanted is None:
            raise Invalid("metadata", 'Give a JSON object, such as metadata={"ticket":"T-7"}.')
        return queryset.filter(**{f"{self.field_name}__contains": jsontext.clean(wanted)})


class ReferenceFilter(django_filters.CharFilter):
    def __init__(self, target: Any, field_name: str | None = None) -> None:
        self.target = target
        super().__init__(field_name, help_text=f"Filter by the {target._meta.verbose_name}'s id or name.")

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        found = self.target.objects.filter(by_id_or_name(value))
        return queryset.filter(**{f"{self.field_name}__in": found}) if value else queryset


class IdsFilter(django_filters.CharFilter):
    def __init__(self) -> None:
        super().__init__(help_text="Only items with these ids, separated by commas.", max_length=10_000)

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        return queryset.filter(pk__in=value.split(",")) if value else queryset


class ParsedFilter(django_filters.CharFilter):
    """A filter that validates its value with a serializer field, and so refuses what a request body would."""

    parser: serializers.Field[Any, Any, Any, Any]
    parent: Any

    def filter(self, queryset: QuerySet[Any], value: str) -> Any:
        try:
            return self.narrow(queryset, self.parser.run_validation(value)) if value else queryset
        except serializers.ValidationError as error:
            name = next(name for name, known in self.parent.filters.items() if known is self)
            raise serializers.ValidationError({name: error.detail}) from error

    def narrow(self, queryset: QuerySet[Any], value: Any) -> Any:
        return super().filter(queryset, value)


class TimeFilter(ParsedFilter):
    parser = Moment()


@extend_schema_field(OpenApiTypes.BOOL)
class FlagFilter(ParsedFilter):
    parser = serializers.BooleanField()


class ConditionFilter(FlagFilter):
    """A flag that lists the rows which meet a condition if `true`, and the other rows if `false`."""

    def __init__(self, build_condition: Callable[[Actor], Q], **options: Any) -> None:
        self.build_condition = build_condition
        super().__init__(**options)

    def narrow(self, queryset: QuerySet[Any], value: bool) -> Any:
        condition = self.build_condition(self.parent.request.auth)
        return queryset.filter(condition if value else ~condition)


class PeriodFilters(FilterSet):
    since = TimeFilter(
        "created_at",
        "gte",
        help_text="Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.",
    )
    until = TimeFilter("created_at", "lt", help_text="Only items created before this RFC 3339 time.")


class ResourceFilters(FilterSet):
    ids = IdsFilter()
    name = django_filters.CharFilter(help_text="Only items with exactly this name.")
    archived = FlagFilter(
        "archived_at", "isnull", exclude=True, help_text="`true` lists deleted items instead of existing items."
    )

    def __init__(self, data: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__({**data.dict(), "archived": data.get("archived") or "false"}, *args, **kwargs)


class LabelledResourceFilters(ResourceFilters):
    metadata = MetadataFilter()
