"""Routes for members and invites."""

from typing import Any, cast

import django_filters
from django.contrib.auth.password_validation import validate_password
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import Role
from retinue.core.api.filters import ResourceFilters
from retinue.core.api.serializers import Name, ResourceSerializer, StrictSerializer, Text
from retinue.core.api.views import ApiView, ResourceView, make_roles, post_action
from retinue.platform import keys, members
from retinue.platform.authentication import INVITEE, InviteAuthentication
from retinue.platform.models import Invite, Member
from retinue.platform.signin import mail, totp
from retinue.platform.tenants import current_tenant


class Email(serializers.EmailField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=254, **options)

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(data).lower()


class Password(Text):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_length=10, max_length=200, help_text="Ten characters or more.", **options)

    def to_internal_value(self, data: Any) -> str:
        validate_password(password := super().to_internal_value(data))
        return password


class Roles(serializers.ListField):
    child = serializers.ChoiceField(
        Role.values, error_messages={"invalid_choice": f"The roles are {', '.join(Role.values)}."}
    )

    def to_internal_value(self, data: Any) -> list[str]:
        given = super().to_internal_value(data)
        return [role for role in Role.values if role in given]


class MemberChangeSerializer(ResourceSerializer):
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    roles = Roles(help_text="No role includes another.")
    external_id = serializers.CharField(
        max_length=200, required=False, allow_null=True, help_text="Their id in your own system."
    )
    groups = serializers.ListField(child=Name(), max_length=100, required=False, help_text="Kept in lower case.")

    def validate_groups(self, groups: list[str]) -> list[str]:
        return list(dict.fromkeys(map(str.lower, groups)))


class MemberSerializer(MemberChangeSerializer):
    kind = serializers.ChoiceField(["person", "service"])
    email = Email(required=False, allow_null=True)
    joined_at = serializers.DateTimeField(read_only=True, allow_null=True)
    totp_enabled_at = serializers.DateTimeField(read_only=True, allow_null=True)


class InviteSerializer(StrictSerializer):
    mail_invite = serializers.BooleanField(
        required=False, write_only=True, help_text="Mail them the link. If that is not possible, you get it instead."
    )


class NewMemberSerializer(MemberSerializer, InviteSerializer):
    pass


class InvitedMemberSerializer(MemberSerializer):
    invite_token = serializers.CharField(
        required=False, help_text="For a person, unless it was mailed. Shown once; lasts 7 days."
    )


class MemberFilters(ResourceFilters):
    kind = django_filters.ChoiceFilter(choices=[(kind, kind) for kind in ("person", "service")])
    email = django_filters.CharFilter(lookup_expr="iexact")
    external_id = django_filters.CharFilter()


class MemberView(ResourceView[Member]):
    """The people and services of a tenant. Removing one ends all their keys at once."""

    roles = {
        **make_roles(write={Role.ADMIN}, read={Role.AUDITOR}),
        "invite": {Role.ADMIN},
        "reset_totp": {Role.ADMIN},
    }
    secret_fields = ["invite_token"]
    queryset = Member.objects.filter(members.PEOPLE_AND_SERVICES)
    serializer_class = MemberSerializer
    patch_serializer_class = MemberChangeSerializer
    filterset_class = MemberFilters
    update_service = members.update_member
    delete_service = members.remove_member

    @extend_schema(request=NewMemberSerializer, responses={201: InvitedMemberSerializer})
    def create(self, request: Request, **_: str) -> Response:
        fields = self.body(NewMemberSerializer)
        mail_invite = fields.pop("mail_invite", False)
        member = members.create_member(actor=self.actor, **fields)
        return self.reply(member, 201, **self._invite(member, mail_invite) if member.kind == Member.Kind.PERSON else {})

    @post_action(InviteSerializer, responses=InvitedMemberSerializer)
    def invite(self, request: Request, id: str) -> Response:
        """A new invite for a person who has not joined yet. The one before stops working."""
        member = self.get_object()
        return self.reply(member, **self._invite(member, **self.body(InviteSerializer)))

    @post_action(None, url_path="reset-totp")
    def reset_totp(self, request: Request, id: str) -> Response:
        """For someone who has lost their authenticator. It ends their sessions and API keys."""
        return self.call_service(totp.reset)

    def _invite(self, member: Member, mail_invite: bool = False) -> dict[str, Any]:
        token = members.invite(member, actor=self.actor)
        if mail_invite:
            tenant = current_tenant()
            with self.outside_scope(only_reply_follows=True):
                if mail.send_invite(member, tenant, token):
                    return {}
        return {"invite_token": token}


class AcceptInviteSerializer(StrictSerializer):
    token = serializers.CharField()
    password = Password(required=False)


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
        member = members.accept_invite(cast(Invite, request.user), actor=self.actor, password=password)
        return self.reply(member, api_key=keys.issue_key(member, actor=self.actor, name="First key")[1])
