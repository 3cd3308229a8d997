"""Routes for the caller's own settings, password and authenticator."""

from functools import cached_property

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.serializers import StrictSerializer, Text
from retinue.core.api.views import ApiView
from retinue.platform import members
from retinue.platform.api.members import MemberSerializer, Password
from retinue.platform.models import Member
from retinue.platform.signin import passwords, recovery_codes, totp


class OwnSettingsSerializer(StrictSerializer):
    instructions = Text(
        max_length=4000,
        allow_blank=True,
        help_text="Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in "
        "every run that you start for nobody else.",
    )


class MeSerializer(MemberSerializer, OwnSettingsSerializer):
    recovery_codes_left = serializers.SerializerMethodField(help_text="How many of your recovery codes are unused.")

    def get_recovery_codes_left(self, member: Member) -> int:
        return recovery_codes.count_unused(member)


class MeWithCodesSerializer(MeSerializer):
    recovery_codes = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Your new recovery codes. Each works once in place of a code from your authenticator app. They "
        "are shown only once.",
    )


class PasswordChangeSerializer(StrictSerializer):
    current_password = Text(
        max_length=200, required=False, help_text="Your current password. Required if you have one."
    )
    password = Password()


class TotpOfferSerializer(StrictSerializer):
    secret = serializers.CharField(
        required=False, help_text="The secret to enter in an authenticator app. It is never shown after you confirm it."
    )
    uri = serializers.CharField(required=False, help_text="The secret as an `otpauth://` URI, for a QR code.")


class CodeSerializer(StrictSerializer):
    code = serializers.CharField(
        max_length=40, help_text="The six digits that your authenticator app shows, or one of your recovery codes."
    )


class MeView(ApiView[Member]):
    """The member that the key belongs to, with the roles that this key has."""

    roles = {
        "retrieve": Role.values,
        **dict.fromkeys(["partial_update", "set_password", "offer_totp", "confirm_totp", "remove_totp"], READING_ROLES),
        "renew_recovery_codes": READING_ROLES,
    }
    secret_fields = ["secret", "uri", "recovery_codes"]
    serializer_class = MeSerializer
    patch_serializer_class = OwnSettingsSerializer

    @cached_property
    def member(self) -> Member:
        return Member.objects.get(pk=self.actor.id)

    def retrieve(self, request: Request) -> Response:
        """Get the member who owns the API key. `roles` lists the roles of this key, which may be fewer."""
        return self._describe_member()

    def partial_update(self, request: Request) -> Response:
        """Update your personal instructions for agents. A key that is limited to some agents cannot do this."""
        members.update_self(self.member, actor=self.actor, **self.body(OwnSettingsSerializer, patching=self.member))
        return self.retrieve(request)

    @extend_schema(request=PasswordChangeSerializer)
    def set_password(self, request: Request) -> Response:
        """Set or change your console password. Requires a key with all of your roles, every agent and no expiry.

        Changing a password ends all of your other sessions and API keys, and any reset links. Setting a first
        password ends only your other sessions.
        """
        passwords.change(self.member, actor=self.actor, **self.body(PasswordChangeSerializer))
        return self.retrieve(request)

    @extend_schema(request=None, responses=TotpOfferSerializer)
    def offer_totp(self, request: Request) -> Response:
        """Start setting up an authenticator app (TOTP). The secret has no effect until you confirm it with a code.

        Until then, the same API key gets the same secret again. A request with another key replaces the secret.
        """
        passwords.require_own_account(self.actor)
        self.body(StrictSerializer)
        return Response(totp.offer(self.member, to=str(self.actor.api_key_id)))

    @extend_schema(request=CodeSerializer, responses=MeWithCodesSerializer)
    def confirm_totp(self, request: Request) -> Response:
        """Finish setting up an authenticator app, and end your other sessions.

        Every sign-in then requires a code, including after a password reset. The response has your recovery codes.
        """
        passwords.require_own_account(self.actor)
        codes = totp.confirm(self.member, actor=self.actor, **self.body(CodeSerializer))
        return self._describe_member(recovery_codes=codes) if codes else self._describe_member()

    @extend_schema(request=CodeSerializer, responses=MeWithCodesSerializer)
    def renew_recovery_codes(self, request: Request) -> Response:
        """Get ten new recovery codes. Your earlier recovery codes stop working."""
        passwords.require_own_account(self.actor)
        codes = totp.renew_recovery_codes(self.member, actor=self.actor, **self.body(CodeSerializer))
        return self._describe_member(recovery_codes=codes)

    @extend_schema(request=CodeSerializer)
    def remove_totp(self, request: Request) -> Response:
        """Remove your authenticator app and your recovery codes, and end your other sessions."""
        passwords.require_own_account(self.actor)
        totp.check(self.member, actor=self.actor, **self.body(CodeSerializer))
        totp.remove(self.member, actor=self.actor)
        return self.retrieve(request)

    def _describe_member(self, **more: list[str]) -> Response:
        return self.reply(self.member, 200, roles=sorted(self.actor.roles), **more)
