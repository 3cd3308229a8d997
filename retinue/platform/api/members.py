from typing import Any, cast

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import ANY_ROLE, Role
from retinue.core.api.filters import ResourceFilters
from retinue.core.api.serializers import Name, ResourceShape, Shape, Text
from retinue.core.api.views import ApiView, ResourceView, resource_roles
from retinue.platform import members
from retinue.platform.authentication import INVITEE, InviteAuthentication
from retinue.platform.models import Invite, Member


class Email(serializers.EmailField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=254, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data).lower()


class Roles(serializers.ListField):
    child = serializers.ChoiceField(
        Role.values, error_messages={"invalid_choice": f"The roles are {', '.join(Role.values)}."}
    )

    def to_internal_value(self, data: Any) -> list[str]:
        given = super().to_internal_value(data)
        return [role for role in Role.values if role in given]


class MemberChangeSerializer(ResourceShape):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    roles = Roles(help_text="None implies another.")
    external_id = serializers.CharField(
        max_length=200, required=False, allow_null=True, help_text="Their id in your own system."
    )
    groups = serializers.ListField(child=Name(), max_length=100, required=False)


class MemberSerializer(MemberChangeSerializer):
    kind = serializers.ChoiceField(["person", "service"])
    email = Email(required=False, allow_null=True)
    joined_at = serializers.DateTimeField(read_only=True, allow_null=True)


class InvitedMemberSerializer(MemberSerializer):
    invite_token = serializers.CharField(required=False, help_text="For a person. Shown once; lasts 7 days.")


class MemberFilters(ResourceFilters):
    kind = django_filters.ChoiceFilter(choices=[(kind, kind) for kind in ("person", "service")])
    email = django_filters.CharFilter(lookup_expr="iexact")
    external_id = django_filters.CharFilter()


class MemberView(ResourceView[Member]):
    """The people and services of a tenant. Removing one ends all their keys at once."""

    roles = {**resource_roles(write={Role.ADMIN}, read={Role.AUDITOR}), "invite": {Role.ADMIN}}
    secret_fields = ["invite_token"]
    queryset = Member.objects.filter(members.PEOPLE_AND_SERVICES)
    serializer_class = MemberSerializer
    change_shape = MemberChangeSerializer
    filterset_class = MemberFilters
    update_service = members.update_member
    delete_service = members.remove_member

    @extend_schema(responses={201: InvitedMemberSerializer})
    def create(self, request: Request) -> Response:
        member = members.create_member(actor=self.actor, **self.body(MemberSerializer))
        if member.kind != Member.Kind.PERSON:
            return self.reply(member, 201)
        return self.reply(member, 201, invite_token=members.invite(member, actor=self.actor))

    @extend_schema(request=None, responses=InvitedMemberSerializer)
    @action(detail=True, methods=["post"])
    def invite(self, request: Request, id: str) -> Response:
        """A new invite for a person who has not joined yet. The one before stops working."""
        member = self.get_object()
        self.body(Shape)
        return self.reply(member, invite_token=members.invite(member, actor=self.actor))


class OwnSettingsSerializer(Shape):
    instructions = Text(
        max_length=4000, allow_blank=True, help_text="Agents read these in every run that you start or that is for you."
    )


class MeSerializer(MemberSerializer, OwnSettingsSerializer):
    pass


class MeView(ApiView[Member]):
    """The member that the key belongs to, with the roles that this key has."""

    roles = {"retrieve": Role.values, "partial_update": ANY_ROLE}
    serializer_class = MeSerializer
    change_shape = OwnSettingsSerializer

    def retrieve(self, request: Request) -> Response:
        return self.reply(Member.objects.get(pk=self.actor.id), roles=sorted(self.actor.roles))

    def partial_update(self, request: Request) -> Response:
        member = Member.objects.get(pk=self.actor.id)
        members.set_own(member, actor=self.actor, **self.body(OwnSettingsSerializer, patching=member))
        return self.retrieve(request)


class AcceptInviteSerializer(Shape):
    token = serializers.CharField()
    password = Text(min_length=10, max_length=200, required=False)


class JoinedMemberSerializer(MemberSerializer):
    api_key = serializers.CharField(required=False, help_text="Shown once.")


class InviteView(ApiView[Member]):
    authentication_classes = [InviteAuthentication]
    roles = {"accept": {INVITEE}}
    secret_fields = ["api_key"]
    serializer_class = MemberSerializer

    @extend_schema(request=AcceptInviteSerializer, responses=JoinedMemberSerializer, auth=[])
    @action(detail=False, methods=["post"])
    def accept(self, request: Request) -> Response:
        """Join a tenant and get a first API key. Needs no key."""
        password = self.body(AcceptInviteSerializer).get("password")
        member, secret = members.accept_invite(cast(Invite, request.user), actor=self.actor, password=password)
        return self.reply(member, api_key=secret)
