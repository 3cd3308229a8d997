"""Routes for an agent's tool grants."""

from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents import grants, warnings
from retinue.agents.models import Agent, Grant
from retinue.core import bulk
from retinue.core.actors import Role
from retinue.core.api.serializers import Expression, Parsed, StrictSerializer, as_id_field
from retinue.core.api.views import RecordView, make_roles
from retinue.core.cel import AFTER_CALL_VARIABLES, ALL_BUT_CONTEXT, GATE_VARIABLES
from retinue.core.errors import Invalid
from retinue.core.models import by_id_or_name, get_or_not_found
from retinue.tools import response_filters
from retinue.tools.api.selections import NarrowingSerializer


def query_grants() -> QuerySet[Grant]:
    agent = Agent.objects.filter(identity=OuterRef("user")).values("id")
    return Grant.objects.select_related("content_object").annotate(agent_id=Subquery(agent))


class HiddenPath(Parsed):
    def parse(self, text: str) -> str:
        response_filters.check_path(text)
        return text


class GrantTermsSerializer(StrictSerializer):
    when = Expression(
        bool,
        variables=GATE_VARIABLES,
        without=("preview", *AFTER_CALL_VARIABLES),
        help_text="A CEL condition that must be true, or the call is denied and the agent is shown the "
        "expression. The condition can read `origins`, but not `preview`.",
    )
    result_when = Expression(
        bool,
        # The condition may read only what the cache key covers, or a cached result could bypass it.
        without=("tool", "agent", "call", "preview", "reconciliation"),
        help_text="A CEL condition over `result`, `response`, `args` and `context` that must be true, or the "
        "tool's response is withheld. The response is also withheld if the condition cannot be evaluated, "
        "as for most errors. The agent is still told whether the call succeeded.",
    )
    hide = serializers.ListField(
        child=HiddenPath(max_length=500),
        max_length=100,
        required=False,
        help_text="JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. "
        "Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is "
        "limited to three uses of `..` and 100 names, indexes and wildcards.",
    )
    bind: Any = serializers.DictField(
        child=Expression(None, required=True, without=ALL_BUT_CONTEXT),
        required=False,
        help_text="Arguments that Retinue sets and the model never sees, each as a CEL expression over "
        '`context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, '
        "or if the model or a reviewer gives another value. If the tool's response repeats a bound value that "
        "the model must not read, `hide` that field.",
    )
    any_destination = serializers.BooleanField(
        required=False,
        help_text="If true, a call needs no confirmation for a destination that has no trusted origin, so text that "
        "the agent reads can decide where this tool sends data or money. In a child run, the grants of the "
        "delegating agents need it too. It does not return when a revoked grant is made again.",
    )


class GrantSerializer(GrantTermsSerializer):
    id = serializers.CharField(read_only=True)
    agent = as_id_field("agent_id", help_text="The agent's id.")
    tool = serializers.CharField(source="content_object_id", help_text="The tool's id.")
    tool_name = as_id_field("content_object.name")
    version = serializers.IntegerField(read_only=True, help_text="Starts at 1, and increases with each change.")
    created_at = serializers.DateTimeField(read_only=True)


class NewGrantSerializer(GrantTermsSerializer):
    tool = serializers.CharField(
        required=False, help_text="The id or name of the tool to grant. Give either `tool` or `source`."
    )
    source: Any = serializers.CharField(
        required=False,
        help_text="The id or name of a tool source. Grants every tool of the source that is accepted now, each "
        "with the same terms. Existing grants do not change.",
    )
    select = NarrowingSerializer(required=False, help_text="With `source`: grants only the tools that this selects.")
    dry_run = serializers.BooleanField(
        required=False, help_text="If true, nothing is granted. The response shows the grants and their `warnings`."
    )


class WarningsSerializer(StrictSerializer):
    warnings = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="What may keep the agent from working: a list of tools that is too long to use without "
        "`discovery`, or a source that is not connected.",
    )


class NewSingleGrantSerializer(GrantSerializer, WarningsSerializer):
    pass


class NewGrantsSerializer(WarningsSerializer):
    granted = serializers.IntegerField(help_text="The number of grants that were created.")
    data: Any = GrantSerializer(many=True, help_text="The grants that were created.")


_GRANT_OR_GRANTS = PolymorphicProxySerializer("GrantOrGrants", [NewSingleGrantSerializer, NewGrantsSerializer], None)


class GrantView(RecordView[Grant]):
    """A grant lets an agent call one tool, optionally with conditions and response filters."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR})
    queryset = Grant.objects.none()
    serializer_class = GrantSerializer
    patch_serializer_class = GrantTermsSerializer

    def get_queryset(self) -> QuerySet[Grant]:
        return query_grants() & grants.find_grants(self.agent)

    @extend_schema(request=NewGrantSerializer, responses={200: _GRANT_OR_GRANTS, 201: _GRANT_OR_GRANTS})
    def create(self, request: Request, agent: str) -> Response:
        """Grant an agent a tool, or the accepted tools of a source, or those of them that `select` selects.

        If the agent had a grant for a tool of the same name before, any term that you leave out is copied from that
        grant. To drop such a term, send an empty value, such as `"hide": []`. `any_destination` is never copied.

        With `hide` or `result_when`, a response is withheld if it is not a complete JSON object or list, or if
        filtering would take more than about two million steps. Both filters also apply to the call's preview and
        reconcile reads, and `hide` applies to a `result` that a reviewer gives for an unknown outcome. An
        expression that reads `preview` and names a hidden field cannot be evaluated, and so never loosens the gate.
        """
        owner, fields = self.agent, self.body(NewGrantSerializer)
        if ("tool" in fields) == ("source" in fields):
            raise Invalid("tool", "Give either a `tool` or a `source`.", code="required")
        if "select" in fields and "tool" in fields:
            raise Invalid("select", "`select` goes with `source`, and not with `tool`.")
        is_dry_run = fields.pop("dry_run", False)
        if "source" in fields:
            with self.outside_scope():
                self.wait_for_bulk_slot()
        with transaction.atomic():
            if "source" in fields:
                made = bulk.run_restartable(lambda: grants.grant_source(owner, actor=self.actor, **fields))
                rows = query_grants().filter(pk__in=[grant.pk for grant in made]).order_by("id")
                body = NewGrantsSerializer({"granted": len(made), "data": rows}).data
            else:
                grant = grants.grant_tool(owner, actor=self.actor, **fields)
                body = GrantSerializer(query_grants().get(pk=grant.pk)).data
            body = {**body, "warnings": warnings.list_warnings(owner)}
            transaction.set_rollback(is_dry_run)
        return Response(body, status=200 if is_dry_run else 201)

    def partial_update(self, request: Request, agent: str, id: str) -> Response:
        """Change a grant's terms. The change applies at once, including to runs in progress."""
        grant = self.get_object()
        grants.change_grant(self.agent, grant, actor=self.actor, **self.body(GrantTermsSerializer, patching=grant))
        return self.reply(grant)

    def destroy(self, request: Request, agent: str, id: str) -> Response:
        """Revoke a grant at once, including for runs in progress. Granting the tool again restores its limits."""
        grant = self.get_object()
        grants.revoke_grant(self.agent, grant, actor=self.actor)
        return Response(status=204)

    @cached_property
    def agent(self) -> Agent:
        return get_or_not_found(Agent.objects.filter(by_id_or_name(self.kwargs["agent"])))
