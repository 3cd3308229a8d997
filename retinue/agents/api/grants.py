"""Routes for an agent's tool grants."""

from functools import cached_property
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import grants
from retinue.agents.models import Agent, Grant
from retinue.core import bulk
from retinue.core.actors import Role
from retinue.core.api.serializers import Expression, Parsed, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, make_roles
from retinue.core.cel import AFTER_CALL_VARIABLES, ALL_BUT_CONTEXT
from retinue.core.errors import Invalid
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.tools import response_filters


def query_grants() -> QuerySet[Grant]:
    agent = Agent.objects.filter(identity=OuterRef("user")).values("id")
    return Grant.objects.select_related("content_object").annotate(agent_id=Subquery(agent))


class HiddenPath(Parsed):
    def parse(self, text: str) -> str:
        response_filters.check_path(text)
        return text


class GrantTermsSerializer(StrictSerializer):
    when = Expression(
        bool, without=("preview", *AFTER_CALL_VARIABLES), help_text="CEL that must hold, or the call is denied."
    )
    result_when = Expression(
        bool,
        # The condition may read only what the cache key covers, or a cached result could bypass it.
        without=("tool", "agent", "call", "preview", "reconciliation"),
        help_text="CEL over `result`, `args` and `context` that must hold, or the result is withheld.",
    )
    hide = serializers.ListField(
        child=HiddenPath(max_length=500),
        max_length=100,
        required=False,
        help_text="JSONPaths that are removed from results and errors before they are stored.",
    )
    bind: Any = serializers.DictField(
        child=Expression(None, required=True, without=ALL_BUT_CONTEXT),
        required=False,
        help_text="For each argument that Retinue sets and the model never sees, CEL over `context`.",
    )


class GrantSerializer(GrantTermsSerializer):
    id = serializers.CharField(read_only=True)
    agent = as_id_field("agent_id")
    tool = serializers.CharField(source="content_object_id")
    tool_name = as_id_field("content_object.name")
    version = serializers.IntegerField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewGrantSerializer(GrantTermsSerializer):
    tool = serializers.CharField(required=False)
    source: Any = serializers.CharField(
        required=False, help_text="In place of `tool`: its tools that are accepted now."
    )


class NewGrantsSerializer(StrictSerializer):
    granted = serializers.IntegerField()
    data: Any = GrantSerializer(many=True)


_GRANT_OR_GRANTS = PolymorphicProxySerializer("GrantOrGrants", [GrantSerializer, NewGrantsSerializer], None)


class GrantView(RecordView[Grant]):
    """The tools that an agent may call. A change counts at once, in live runs too."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = Grant.objects.none()
    serializer_class = GrantSerializer
    patch_serializer_class = GrantTermsSerializer

    def get_queryset(self) -> QuerySet[Grant]:
        return query_grants() & grants.find_grants(self.agent)

    @extend_schema(request=NewGrantSerializer, responses={201: _GRANT_OR_GRANTS})
    def create(self, request: Request, agent: str) -> Response:
        """Grant a tool. A term that is left out comes from the agent's last grant for that tool, if it had one.
        For a source, the reply lists the new grants in `data`."""
        owner, fields = self.agent, self.body(NewGrantSerializer)
        if ("tool" in fields) == ("source" in fields):
            raise Invalid("tool", "Give either a `tool` or a `source`.", code="required")
        if "source" in fields:
            with self.outside_scope():
                self.wait_for_bulk_slot()
            ids = [
                grant.pk
                for grant in bulk.run_restartable(lambda: grants.grant_source(owner, actor=self.actor, **fields))
            ]
            made = {"granted": len(ids), "data": query_grants().filter(pk__in=ids).order_by("id")}
            return Response(NewGrantsSerializer(made).data, status=201)
        grant = grants.grant_tool(owner, actor=self.actor, **fields)
        return self.reply(query_grants().get(pk=grant.pk), 201)

    def partial_update(self, request: Request, agent: str, id: str) -> Response:
        grant = self.get_object()
        grants.change_grant(self.agent, grant, actor=self.actor, **self.body(GrantTermsSerializer, patching=grant))
        return self.reply(grant)

    def destroy(self, request: Request, agent: str, id: str) -> Response:
        grant = self.get_object()
        grants.revoke_grant(self.agent, grant, actor=self.actor)
        return Response(status=204)

    @cached_property
    def agent(self) -> Agent:
        return get_or_not_found(Agent.objects.filter(by_id_or_name(self.kwargs["agent"])))
