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
        super().__init__(
            min_length=10,
            max_length=200,
            help_text="A console password of 10 to 200 characters. Common passwords are refused.",
            **options,
        )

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
    roles = Roles(
        help_text="An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask "
        "to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which "
        "passes on people's decisions, or a `tool_runner`, which runs tools on your own machines."
    )
    external_id = serializers.CharField(
        max_length=200,
        required=False,
        allow_null=True,
        help_text="The member's id in your own system. You can use this id in `on_behalf_of`.",
    )
    groups = serializers.ListField(
        child=Name(),
        max_length=100,
        required=False,
        help_text="The groups that the member belongs to, such as `finance`. Policies and caps can require "
        "reviewers from a group. Names are stored in lower case.",
    )

    def validate_groups(self, groups: list[str]) -> list[str]:
        return list(dict.fromkeys(map(str.lower, groups)))


class MemberSerializer(MemberChangeSerializer):
    kind = serializers.ChoiceField(
        ["person", "service"],
        help_text="A `person` joins through an invite. A `service` is a program, and an admin creates its API keys.",
    )
    email = Email(
        required=False, allow_null=True, help_text="The address that a person signs in with, and receives notices at."
    )
    identity_provider = serializers.CharField(
        source="identity_provider_id",
        read_only=True,
        allow_null=True,
        help_text="The id of the identity provider that created this member at a first sign-in, or null.",
    )
    joined_at = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="When the person accepted the invite or first signed in."
    )
    totp_enabled_at = serializers.DateTimeField(
        read_only=True,
        allow_null=True,
        help_text="When the person set up an authenticator app, or null if there is none.",
    )


class InviteSerializer(StrictSerializer):
    mail_invite = serializers.BooleanField(
        required=False,
        write_only=True,
        help_text="Email the invite link to the person. If the email cannot be sent, you get the invite to pass on "
        "yourself (`invite_token`).",
    )


class NewMemberSerializer(MemberSerializer, InviteSerializer):
    pass


class InvitedMemberSerializer(MemberSerializer):
    invite_token = serializers.CharField(
        required=False,
        help_text="The token that a person joins with. It is shown only once, and is valid for 7 days. Absent "
        "for a service, or if the invite was emailed.",
    )


class MemberFilters(ResourceFilters):
    kind = django_filters.ChoiceFilter(
        choices=[(kind, kind) for kind in ("person", "service")], help_text="Only members of this kind."
    )
    email = django_filters.CharFilter(
        lookup_expr="iexact", help_text="Only the member with this email address, in any case."
    )
    external_id = django_filters.CharFilter(help_text="Only the member with this `external_id`.")


class MemberView(ResourceView[Member]):
    """A member is a person or a service in the tenant."""

    roles = {
        **make_roles(write={Role.ADMIN}, read={Role.AUDITOR}),
        "invite": {Role.ADMIN},
        "reset_totp": {Role.ADMIN},
    }
    descriptions = {
        "partial_update": """Update a member. A change of roles applies at once, including to open streams. Returns
            409 if the change would leave the tenant with no admin key without an expiry.""",
        "destroy": """Remove a member, and end all of the member's API keys, sessions and streams at once. Returns
            409 if that would leave the tenant with no admin key without an expiry.""",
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
        """Add a person or a service to the tenant. A person gets an invite. For a service, create an API key next."""
        fields = self.body(NewMemberSerializer)
        mail_invite = fields.pop("mail_invite", False)
        member = members.create_member(actor=self.actor, **fields)
        return self.reply(member, 201, **self._invite(member, mail_invite) if member.kind == Member.Kind.PERSON else {})

    @post_action(InviteSerializer, responses=InvitedMemberSerializer)
    def invite(self, request: Request, id: str) -> Response:
        """Create a new invite for a person who has not joined yet. The previous invite stops working."""
        member = self.get_object()
        return self.reply(member, **self._invite(member, **self.body(InviteSerializer)))

    @post_action(None, url_path="reset-totp")
    def reset_totp(self, request: Request, id: str) -> Response:
        """Remove the authenticator of a person who has lost it, and end their sessions, API keys and reset links."""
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
    token = serializers.CharField(help_text="The `invite_token` that was created for you.")
    password = Password(required=False)


class JoinedMemberSerializer(MemberSerializer):
    api_key = serializers.CharField(required=False, help_text="Your first API key. It is shown only once.")


class InviteView(ApiView[Member]):
    authentication_classes = [InviteAuthentication]
    roles = {"accept": {INVITEE}}
    secret_fields = ["api_key"]
    serializer_class = MemberSerializer

    @extend_schema(request=AcceptInviteSerializer, responses=JoinedMemberSerializer, auth=[])
    @action(detail=False, methods=["post"])
    def accept(self, request: Request) -> Response:
        """Accept an invite to join a tenant, and get a first API key. This request needs no API key."""
        password = self.body(AcceptInviteSerializer).get("password")
        member = members.accept_invite(cast(Invite, request.user), actor=self.actor, password=password)
        return self.reply(member, api_key=keys.issue_key(member, actor=self.actor, name="First key")[1])
