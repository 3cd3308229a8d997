"""The serializer and the list filters that select some of a source's tools."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from django_filters.rest_framework import FilterSet
from rest_framework import serializers

from retinue.core.api.serializers import Section
from retinue.tools import selections
from retinue.tools.requests import METHODS

_ACCESS = ("read", "write")


class Method(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data.upper() if isinstance(data, str) else data)


class SelectionSerializer(Section):
    """Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list."""

    access = serializers.ChoiceField(
        _ACCESS,
        required=False,
        allow_null=True,
        help_text="`read` selects the read-only tools. Until a tool is accepted, its suggested access counts.",
    )
    tags = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=100,
        required=False,
        help_text="Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them.",
    )
    methods = serializers.ListField(
        child=Method(METHODS), max_length=10, required=False, help_text="HTTP methods, such as `GET`."
    )
    names = serializers.ListField(
        child=serializers.CharField(max_length=200),
        max_length=100,
        required=False,
        help_text="Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored.",
    )


class NarrowingSerializer(SelectionSerializer):
    """Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list."""

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if empty := [name for name, value in attrs.items() if value == []]:  # "None" must not turn into "all".
            raise serializers.ValidationError({empty[0]: "Give at least one item, or leave this field out."})
        return attrs


class SelectionFilters(FilterSet):
    tag = django_filters.CharFilter(method="keep_all", help_text="Only imported tools with this tag.")
    method = django_filters.ChoiceFilter(
        method="keep_all", choices=[(one, one) for one in METHODS], help_text="Only tools with this HTTP method."
    )
    name_pattern = django_filters.CharFilter(
        method="keep_all", max_length=200, help_text="Only tools whose name fits this pattern, such as `issue*`."
    )
    access = django_filters.ChoiceFilter(
        method="keep_all",
        choices=[(one, one) for one in _ACCESS],
        help_text="Only reads, or only writes. Until a tool is accepted, its suggested access counts.",
    )

    def keep_all(self, queryset: QuerySet[Any], *_: Any) -> QuerySet[Any]:
        return queryset  # `filter_queryset` applies the four together, with the code that `select` uses.

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        queryset, given = super().filter_queryset(queryset), self.form.cleaned_data
        tags, methods, names = ((given[name],) if given[name] else () for name in ("tag", "method", "name_pattern"))
        if (selection := selections.Selection(tags, methods, names, given["access"] or None)) == selections.Selection():
            return queryset
        return queryset.filter(pk__in=[one.pk for one in queryset.only(*selections.FIELDS) if selection.includes(one)])
