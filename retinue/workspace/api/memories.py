"""Routes for agents' memories."""

from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django_filters.rest_framework import FilterSet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.filters import FlagFilter
from retinue.core.api.pagination import read_limit_and_cursor
from retinue.core.api.serializers import StrictSerializer, Text, as_id_field
from retinue.core.api.views import ResourceView, make_roles
from retinue.core.errors import Invalid
from retinue.core.models import find_id
from retinue.workspace import memories
from retinue.workspace.models import Memory


class MemoryChangeSerializer(StrictSerializer):
    text = Text(max_length=memories.MAX_CHARACTERS)
    subject = Text(
        max_length=memories.MAX_SUBJECT_CHARACTERS,
        required=False,
        allow_null=True,
        help_text="From now on, only the runs about this subject recall it. Null changes nothing.",
    )
    shared = serializers.BooleanField(
        source="is_shared",
        required=False,
        help_text="From now on, every run of the agent recalls it, for any customer.",
    )
    if_version = serializers.IntegerField(required=False, help_text="Refuses unless this is still the present one.")


class MemorySerializer(StrictSerializer):
    id = serializers.CharField(read_only=True)
    agent = serializers.CharField(source="agent_id")
    subject = Text(
        max_length=memories.MAX_SUBJECT_CHARACTERS,
        required=False,
        allow_null=True,
        help_text="What the agent's `memory_subject` gives for the runs that may recall it. "
        "A memory that you add with no subject is shared.",
    )
    shared = serializers.BooleanField(
        source="is_shared", read_only=True, help_text="Every run of the agent recalls it."
    )
    recalled_for = serializers.ChoiceField(
        ["all_runs", "subject", "context", "conversation", "schedule", "no_run"],
        read_only=True,
        help_text="`context`, `conversation` and `schedule` are those of the run that wrote it.",
    )
    text = Text(max_length=memories.MAX_CHARACTERS)
    version = serializers.IntegerField(read_only=True)
    run = as_id_field("run_id", allow_null=True, help_text="The last run that wrote or changed it.")
    earlier_runs = serializers.ListField(source="earlier_run_ids", child=serializers.CharField(), read_only=True)
    created_by = serializers.CharField(read_only=True, help_text="A member's id, or the agent's.")
    updated_by = serializers.CharField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)


class MemoryFilters(FilterSet):
    agent = django_filters.CharFilter(method="filter_by_agent", help_text="The agent's id or name.")
    subject = django_filters.CharFilter(strip=False)
    shared = FlagFilter("audience", "isnull", help_text="`true` lists those that every run of the agent recalls.")
    run = django_filters.CharFilter(
        method=lambda rows, _, run: rows.filter(Q(run_id=run) | Q(earlier_run_ids__contains=[run])),
        help_text="Those that this run wrote or changed.",
    )
    query = django_filters.CharFilter(
        method=lambda rows, *_: rows, max_length=1000, help_text="Gives one page of matches, the best first."
    )

    def filter_by_agent(self, rows: QuerySet[Memory], _: str, agent: str) -> QuerySet[Memory]:
        # An id is not looked up, so that a deleted agent's memories can still be found and deleted.
        return rows.filter(agent_id=agent if agent.startswith("agt_") else find_id("agents.Agent", agent, "agent"))


class MemoryView(ResourceView[Memory]):
    """What agents have noted for later runs. A deleted one cannot be restored."""

    roles = make_roles(write={Role.ADMIN, Role.INTEGRATOR}, read=ALL_BUT_RELAY)
    queryset = Memory.objects.none()
    serializer_class = MemorySerializer
    patch_serializer_class = MemoryChangeSerializer
    filterset_class = MemoryFilters
    update_service = memories.update_memory
    delete_service = memories.delete_memory

    def get_queryset(self) -> QuerySet[Memory]:
        visible = Memory.objects.filter(self.actor.match_allowed_agents("agent_id"))
        return visible.alias(audience=Coalesce("subject", "scope"))

    def list(self, request: Request, **_: str) -> Response:
        if not (query := request.query_params.get("query")):
            return super().list(request)
        found = memories.find_best(self.filter_queryset(self.get_queryset()), query, read_limit_and_cursor(request)[0])
        return Response({"data": MemorySerializer(found, many=True).data, "next_cursor": None})

    def create(self, request: Request, **_: str) -> Response:
        fields: dict[str, Any] = self.body(MemorySerializer)
        agent_id = find_id("agents.Agent", given := fields.pop("agent_id"), "agent")
        if self.actor.agent_ids is not None and agent_id not in self.actor.agent_ids:
            raise Invalid("agent", f"There is no agent {given[:130]!r}.", code="does_not_exist")
        return self.reply(memories.create_memory(actor=self.actor, agent_id=agent_id, **fields), 201)
