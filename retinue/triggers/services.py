"""Creates, changes and deletes triggers."""

from typing import Any

from django.db.models import QuerySet

from retinue.audit import services as audit
from retinue.core import signing
from retinue.core.actors import OPERATOR, Actor, Role
from retinue.core.errors import Invalid, TooLarge
from retinue.core.models import LIVE, find
from retinue.loop import starting
from retinue.platform import credentials, members
from retinue.platform.models import Credential, Member
from retinue.platform.tenants import refuse_under_legal_hold
from retinue.triggers.models import Trigger, TriggerEvent

MAX_TRIGGERS = 200
TEMPLATE_OWNER = "Template triggers"
OWNER_ROLES = frozenset({Role.ADMIN, Role.INTEGRATOR})


def find_visible_triggers(actor: Actor) -> QuerySet[Trigger]:
    return Trigger.objects.filter(actor.match_allowed_agents("agent_id"))


def create_trigger(*, actor: Actor, **fields: Any) -> Trigger:
    if Trigger.objects.filter(LIVE).count() >= MAX_TRIGGERS:
        raise TooLarge("too_many", f"A tenant is limited to {MAX_TRIGGERS:,} triggers.")
    trigger = Trigger(owner_id=(owner_id := _choose_owner(actor)), involved=[owner_id], **_resolve_ids(fields, actor))
    return audit.create("trigger", trigger, actor=actor)


def update_trigger(trigger: Trigger, *, actor: Actor, **changes: Any) -> None:
    """Change the trigger, and make the actor its owner. Disabling a trigger leaves its owner as it is."""
    trigger.lock()
    changes = audit.find_differences(trigger, _resolve_ids(changes, actor))
    if changes != {"enabled": False} and (changes or not has_owner(trigger)):
        owner_id = _choose_owner(actor)
        changes |= {"owner_id": owner_id, "involved": sorted({*trigger.involved, owner_id})}
    audit.save_changes("trigger", trigger, changes, actor=actor)


def delete_trigger(trigger: Trigger, *, actor: Actor) -> None:
    if (kept := TriggerEvent.objects.filter(trigger=trigger, run=None)).exists():
        refuse_under_legal_hold()
    audit.archive("trigger", trigger, actor=actor)
    kept.delete()


def has_owner(trigger: Trigger) -> bool:
    return not (trigger.owner.archived_at or OWNER_ROLES.isdisjoint(trigger.owner.roles))


def _choose_owner(actor: Actor) -> str:
    """The operator is not a member, so a template's triggers belong to a service member that has no key."""
    if actor != OPERATOR:
        return actor.id
    service = {"kind": Member.Kind.SERVICE, "name": TEMPLATE_OWNER, "roles": [Role.INTEGRATOR.value]}
    return (Member.objects.filter(LIVE, **service).first() or members.create_member(actor=actor, **service)).id


def _resolve_ids(fields: dict[str, Any], actor: Actor) -> dict[str, Any]:
    if "agent_id" in fields:
        fields["agent_id"] = starting.find_agent(fields["agent_id"], actor)[0].id
    if verify := fields.get("verify"):
        credential = find(Credential, verify["credential"], field="verify.credential")
        # The trigger's URL tells a right secret from a wrong one, which would let an integrator test guesses.
        if credential.origins and Role.ADMIN not in actor.roles:
            detail = "This credential is for calling another system. Ask an admin to store the sender's secret."
            raise Invalid("verify.credential", detail)
        if verify["kind"] == "standard":
            try:
                signing.decode_secret(credentials.reveal(credential))
            except (ValueError, credentials.CredentialUnusable):
                detail = "A `standard` trigger needs the sender's secret, which is `whsec_` followed by base64."
                raise Invalid("verify.credential", detail) from None
        fields["verify"] = {**verify, "credential": credential.id}
    return fields
