"""The operator's routes for tenants."""

from ipaddress import ip_network
from typing import Any

import django_filters
from django.conf import settings
from django.db.models import Q, QuerySet
from django.urls import reverse
from django_filters.rest_framework import FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core.actors import OPERATOR
from retinue.core.api.filters import FlagFilter, IdsFilter
from retinue.core.api.serializers import StrictSerializer, Text
from retinue.core.api.views import RecordView, post_action
from retinue.core.scope import tenant_scope
from retinue.platform import providers, recovery, tenants
from retinue.platform.api.members import Email, InviteSerializer
from retinue.platform.api.operator_providers import GivenProviders, SpendingCeilingSerializer
from retinue.platform.models import Tenant
from retinue.platform.signin import mail

AWAITS_RELEASE = "True after a database restore. Nothing is sent until the operator releases the tenant."


class Network(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        try:
            return str(ip_network(super().to_internal_value(data)))
        except ValueError as error:
            raise serializers.ValidationError(f"Give a network such as 10.0.0.0/8: {error}.") from error


class OperatorTenantChangeSerializer(StrictSerializer):
    name = serializers.CharField(max_length=200)
    allowed_networks = serializers.ListField(
        child=Network(),
        max_length=100,
        required=False,
        help_text="Private networks that the tenant's tools, providers and webhooks may connect to, such as "
        "`10.0.0.0/8`.",
    )
    model_providers = GivenProviders()
    spending_ceiling = SpendingCeilingSerializer(required=False)
    storage_quota_bytes = serializers.IntegerField(
        min_value=0,
        max_value=2**60,
        required=False,
        help_text="The maximum size of the tenant's files, including every version and runs' own files. The "
        "default is 5 GiB.",
    )
    max_concurrent_runs = serializers.IntegerField(
        min_value=1,
        max_value=10**6,
        required=False,
        help_text="How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs "
        "that are waiting do not count, and eval trials are counted separately.",
    )
    max_requests_per_minute = serializers.IntegerField(
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="The request limit for all of the tenant's keys together, 6,000 by default. Further requests "
        "get 429 until the next clock minute. The console and customers' streams are each counted separately.",
    )


class OperatorTenantSerializer(OperatorTenantChangeSerializer):
    id = serializers.CharField(read_only=True)
    slug = serializers.RegexField(
        r"^[a-z0-9][a-z0-9-]{0,62}$",
        error_messages={"invalid": "Use up to 63 lower-case letters, digits or '-'."},
        help_text="The tenant's short name, such as `acme`. People enter the slug when they sign in.",
    )
    admin_email = Email(write_only=True, help_text="The email address of the tenant's first member.")
    awaits_release = serializers.BooleanField(read_only=True, help_text=AWAITS_RELEASE)
    suspended_at = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="When the current suspension began. Null if not suspended."
    )
    suspension_reason = serializers.CharField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)


class NewTenantSerializer(OperatorTenantSerializer):
    admin = serializers.CharField(
        help_text="The id of the first member, a person with the admin, integrator, reviewer and auditor roles."
    )
    admin_key = serializers.CharField(required=False, help_text="The first member's API key. It is shown only once.")
    invite_token = serializers.CharField(
        required=False,
        help_text="The token with which the first member sets a console password. It is shown only once.",
    )
    signing_secret = serializers.CharField(
        required=False, help_text="The secret that signs the tenant's requests to HTTP tools. It is shown only once."
    )
    next_step = serializers.CharField(help_text="What to do next, for a person to read.")


class OperatorReasonSerializer(StrictSerializer):
    reason = Text(
        max_length=1000,
        required=False,
        help_text="Why you are doing this. The reason goes in the tenant's audit log, and in the notice to its admins.",
    )


class InviteAdminSerializer(OperatorReasonSerializer, InviteSerializer):
    email = Email(
        help_text="The new admin's address. It must be new to the tenant, unless you are renewing an invite of yours "
        "that was never used."
    )


class InvitedAdminSerializer(StrictSerializer):
    member = serializers.CharField(help_text="The member's id. A new member has only the admin role.")
    email = serializers.CharField()
    invite_token = serializers.CharField(
        required=False,
        help_text="The token that the person joins with. It is shown only once, and is valid for 7 days. Absent if "
        "the invite was emailed.",
    )


class TenantFilters(FilterSet):
    ids = IdsFilter()
    slug = django_filters.CharFilter(lookup_expr="iexact", help_text="Only the tenant with this slug.")
    q = django_filters.CharFilter(
        method=lambda rows, _, text: rows.filter(Q(slug__icontains=text) | Q(name__icontains=text)),
        help_text="Only tenants whose slug or name contains this text, in any case.",
    )
    suspended = FlagFilter("suspended_at", "isnull", exclude=True, help_text="`true` lists only suspended tenants.")


class OperatorTenantView(RecordView[Tenant]):
    """The operator sees a tenant's name and limits, but none of the tenant's data. A URL takes an id or a slug."""

    roles = dict.fromkeys(["list", "retrieve", "create", "partial_update", "release", "invite_admin"], OPERATOR.roles)
    secret_fields = ["admin_key", "invite_token", "signing_secret"]
    queryset = Tenant.objects.filter(deleted_at=None)
    serializer_class = OperatorTenantSerializer
    patch_serializer_class = OperatorTenantChangeSerializer
    filterset_class = TenantFilters

    def matching(self, rows: QuerySet[Tenant], reference: str) -> QuerySet[Tenant]:
        return rows.filter(Q(pk=reference) | Q(slug=reference))

    @extend_schema(responses={201: NewTenantSerializer})
    def create(self, request: Request) -> Response:
        """Create a tenant and its first member. The response contains that member's API key and invite token."""
        new = self.create_tenant(**self.body(self.serializer_class))
        add_provider = (
            "POST /v1/credentials {name, value: your model's key}, then POST /v1/model-providers {name, credential}"
        )
        has_model = settings.RETINUE_FAKE_MODEL or dict(request.data).get("model_providers")
        next_step = (
            f"Open {settings.RETINUE_PUBLIC_URL}/console/join and enter `invite_token`. Or use `admin_key` as your API "
            f"key, and {'' if has_model else add_provider + ', then '}POST /v1/tenant/sample. "
            f"Every route is described at {reverse('docs')}."
        )
        secrets = {name: getattr(new, name) for name in self.secret_fields}
        return self.reply(new.tenant, 201, admin=new.admin.id, **secrets, next_step=next_step)

    def create_tenant(self, **fields: Any) -> tenants.NewTenant:
        given = fields.pop("model_providers", None)
        new = tenants.create_tenant(actor=self.actor, **fields)
        if given:
            providers.give_providers(new.tenant.id, given, actor=self.actor)
        return new

    def partial_update(self, request: Request, id: str) -> Response:
        """Update a tenant's name, limits, allowed networks, model providers or spending ceiling."""
        tenant = self.get_object()
        changes = self.body(self.patch_serializer_class, patching=tenant)
        if "model_providers" in changes:
            providers.give_providers(tenant.id, changes.pop("model_providers"), actor=self.actor)
        return self.reply(tenants.update_tenant(tenant.id, actor=self.actor, **changes))

    @post_action(None)
    def release(self, request: Request, id: str) -> Response:
        """Let a tenant send calls again after a database restore.

        Check first: a call that was unsent when the backup was taken may have been sent after the backup.
        """
        self.body(StrictSerializer)
        return self.reply(tenants.release_tenant(self.get_object().id, actor=self.actor))

    @post_action(InviteAdminSerializer, responses={201: InvitedAdminSerializer}, url_path="invite-admin")
    def invite_admin(self, request: Request, id: str) -> Response:
        """Invite a new admin to a tenant that is locked out.

        The invite is in the tenant's audit log. The tenant's admins get a notice by email and in chat, and see a
        banner in the console. Whoever accepts the invite can do everything that an admin can.
        """
        tenant, fields = self.get_object(), self.body(InviteAdminSerializer)
        mail_invite = fields.pop("mail_invite", False)
        with tenant_scope(tenant.id):
            member, token = recovery.invite_admin(actor=self.actor, **fields)
        invited = {"member": member.id, "email": member.email}
        if mail_invite:
            with self.outside_scope(only_reply_follows=True):
                if mail.send_invite(member, tenant, token):
                    return Response(invited, 201)
        return Response(invited | {"invite_token": token}, 201)
