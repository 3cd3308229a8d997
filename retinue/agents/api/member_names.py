"""The route that gives the name for a member's id."""

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.core.actors import READING_ROLES
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.platform.models import Member


class MemberNamesQuerySerializer(StrictSerializer):
    ids = serializers.CharField(
        required=False, max_length=10_000, help_text="The ids of members or agents, separated by commas."
    )


class MemberNamesSerializer(StrictSerializer):
    names = serializers.DictField(child=serializers.CharField(), help_text="The name for each id that is known.")


class MemberNamesView(ApiView[Member]):
    roles = {"retrieve": READING_ROLES}

    @extend_schema(parameters=[MemberNamesQuerySerializer], responses=MemberNamesSerializer)
    def retrieve(self, request: Request) -> Response:
        """Get the names of the people, services and agents that other objects refer to, such as a file's `author`.

        A person with no name is named by email address. Members who were removed are included.
        """
        ids = self.query(MemberNamesQuerySerializer).get("ids", "").split(",")
        members = Member.objects.filter(pk__in=ids).exclude(kind=Member.Kind.AGENT)
        agents = Agent.objects.filter(self.actor.match_allowed_agents(), Q(pk__in=ids) | Q(identity__in=ids))
        names = {
            key: name for *keys, name in agents.values_list("id", "identity", "name") for key in keys if key in ids
        }
        return Response({"names": names | {one.id: one.label for one in members}})
