"""Routes for agents' memories."""

from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django_filters.rest_framework import FilterSet
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.filters import FlagFilter
from retinue.core.api.pagination import read_limit_and_cursor
from retinue.core.api.serializers import StrictSerializer, Text, as_id_field
from retinue.core.api.views import ResourceView, make_roles
from retinue.core.errors import Invalid
from retinue.core.models import find_id
from retinue.workspace import memories
from retinue.workspace.models import Memory


class MemoryChangeSerializer(StrictSerializer):
    text = Text(max_length=memories.MAX_CHARACTERS, help_text="The corrected text of the memory.")
    subject = Text(
        max_length=memories.MAX_SUBJECT_CHARACTERS,
        required=False,
        allow_null=True,
        help_text="Moves the memory to this subject, so that only runs with this subject recall it. Null changes "
        "nothing.",
    )
    shared = serializers.BooleanField(
        source="is_shared",
        required=False,
        help_text="`true` shares the memory with every run of the agent, for every customer. To stop sharing, "
        "give a `subject`.",
    )
    if_version = serializers.IntegerField(
        required=False, help_text="The version that you last read. Returns 409 if the memory has changed since then."
    )


class MemorySerializer(StrictSerializer):
    id = serializers.CharField(read_only=True)
    agent = serializers.CharField(
        source="agent_id",
        help_text="The id of the agent that the memory belongs to. A request can also give the agent's name.",
    )
    subject = Text(
        max_length=memories.MAX_SUBJECT_CHARACTERS,
        required=False,
        allow_null=True,
        help_text="Only runs whose `memory_subject` has this value recall the memory, such as `C-1`. A memory "
        "that you create without a subject is shared with every run of the agent.",
    )
    shared = serializers.BooleanField(
        source="is_shared",
        read_only=True,
        help_text="True if every run of the agent recalls the memory. No agent can change a shared memory.",
    )
    recalled_for = serializers.ChoiceField(
        ["all_runs", "subject", "context", "conversation", "schedule", "no_run"],
        read_only=True,
        help_text="Which runs recall the memory: `all_runs`, or the runs with the same `subject`, `context` or "
        "`schedule` as the run that wrote it. `conversation` means that run's thread, forks and child runs. "
        "`no_run` marks a memory that several customers' runs wrote under an earlier release: share, move or "
        "delete it.",
    )
    text = Text(max_length=memories.MAX_CHARACTERS, help_text="What the agent should remember.")
    version = serializers.IntegerField(read_only=True, help_text="Starts at 1, and increases with each change.")
    run = as_id_field("run_id", allow_null=True, help_text="The id of the last run that wrote or changed the memory.")
    earlier_runs = serializers.ListField(
        source="earlier_run_ids",
        child=serializers.CharField(),
        read_only=True,
        help_text="The ids of the other runs that wrote or changed the memory.",
    )
    created_by = serializers.CharField(
        read_only=True, help_text="The id of the member or the agent that created the memory."
    )
    updated_by = serializers.CharField(
        read_only=True, help_text="The id of the member or the agent that last changed the memory."
    )
    created_at = serializers.DateTimeField(read_only=True)
    updated_at = serializers.DateTimeField(read_only=True)


class MemoryFilters(FilterSet):
    agent = django_filters.CharFilter(
        method="filter_by_agent",
        help_text="Only memories of the agent with this id or name. For a deleted agent, use the id.",
    )
    subject = django_filters.CharFilter(strip=False, help_text="Only memories with this subject.")
    shared = FlagFilter(
        "audience", "isnull", help_text="`true` lists the memories that every run of the agent recalls."
    )
    run = django_filters.CharFilter(
        method=lambda rows, _, run: rows.filter(Q(run_id=run) | Q(earlier_run_ids__contains=[run])),
        help_text="Only memories that the run with this id wrote or changed.",
    )
    query = django_filters.CharFilter(
        method=lambda rows, *_: rows,
        max_length=1000,
        help_text="A customer, or words to search for. Returns a single page: first the memories with this subject, or "
        "whose run had this value in its `context`, and then the best matches in the text.",
    )

    def filter_by_agent(self, rows: QuerySet[Memory], _: str, agent: str) -> QuerySet[Memory]:
        # An id is not looked up, so that a deleted agent's memories can still be found and deleted.
        return rows.filter(agent_id=agent if agent.startswith("agt_") else find_id("agents.Agent", agent, "agent"))


class MemoryView(ResourceView[Memory]):
    """A memory is a note that an agent recalls in later runs."""

    roles = make_roles(write={Role.ADMIN, Role.INTEGRATOR}, read=READING_ROLES)
    descriptions = {
        "partial_update": """Correct a memory, share it with all runs, or move it to another subject. A run must
            read the new version before it can change the memory again.""",
        "destroy": """Delete a memory permanently. The transcripts of the runs that wrote or read the memory do not
            change.""",
    }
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
        rows, limit = self.filter_queryset(self.get_queryset()), read_limit_and_cursor(request)[0]
        found = [*memories.find_about(rows, query.strip(), limit), *memories.find_best(rows, query, limit)]
        found = list(dict.fromkeys(found))[:limit]
        return Response({"data": MemorySerializer(found, many=True).data, "next_cursor": None})

    def create(self, request: Request, **_: str) -> Response:
        """Create a memory for an agent. Without a `subject`, every run of the agent recalls the memory.

        One subject can have up to 5,000 memories.
        """
        fields: dict[str, Any] = self.body(MemorySerializer)
        agent_id = find_id("agents.Agent", given := fields.pop("agent_id"), "agent")
        if self.actor.agent_ids is not None and agent_id not in self.actor.agent_ids:
            raise Invalid("agent", f"There is no agent {given[:130]!r}.", code="does_not_exist")
        return self.reply(memories.create_memory(actor=self.actor, agent_id=agent_id, **fields), 201)
