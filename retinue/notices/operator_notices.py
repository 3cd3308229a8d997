"""Writes the notices that tell a tenant's admins what the operator has done to the tenant."""

from typing import Any

from retinue.core.actors import Role, get_role_group
from retinue.notices.wording import as_one_line
from retinue.platform.models import Member, Tenant
from retinue.platform.recovery import ADMIN_INVITED

GROUP = get_role_group(Role.ADMIN)

_TEXTS = {
    ADMIN_INVITED: (
        "The operator invited a new admin to {slug}",
        "The operator of this Retinue installation invited {email} to be an admin of {slug}. If nobody in your "
        "organisation asked for this, remove that member and contact the operator.",
    ),
    "tenant.suspended": (
        "{slug} is suspended",
        "The operator of this Retinue installation suspended {slug}. Until the operator ends the suspension, nobody "
        "can sign in, API keys are refused, and runs are paused. No data is deleted.",
    ),
    "tenant.unsuspended": (
        "{slug} is no longer suspended",
        "The operator of this Retinue installation ended the suspension of {slug}. Paused runs now continue.",
    ),
}
EVENTS = _TEXTS.keys()


def write(event: Any, tenant: Tenant) -> tuple[str, str]:
    """Return the subject and the body of the notice for an event."""
    invited = Member.objects.filter(pk=event.data.get("member")).first()
    subject, body = (text.format(slug=tenant.slug, email=invited and invited.email) for text in _TEXTS[event.type])
    reason = f"\n\nThe operator's reason: {as_one_line(why)}" if (why := event.data.get("reason")) else ""
    return f"[Retinue] {subject}", f"{body}{reason}\n"


def list_recipients(event: Any) -> list[str]:
    admins = Member.objects.filter(pk__in=event.data["admins"], email__isnull=False).order_by("id")
    return [str(admin.email) for admin in admins]
