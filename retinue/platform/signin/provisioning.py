"""Creates members at their first single sign-on, and keeps their roles and groups in step with the provider."""

import re
from functools import reduce
from typing import Any

from django.db.models import Q

from retinue.audit import services as audit
from retinue.core import jsontext, pubsub
from retinue.core.actors import SYSTEM, Role
from retinue.core.errors import Forbidden
from retinue.core.models import LIVE
from retinue.platform import members
from retinue.platform.models import IdentityProvider, Member

Claims = dict[str, Any]

_GROUP_NAME = re.compile(r"[a-z0-9_-][a-z0-9_.-]{0,63}")
_MAX_TEXT = 200


def lacks_claims(provider: IdentityProvider, claims: Claims) -> bool:
    """Say whether a claim that the provider's `provisioning` names is missing, so that UserInfo should be asked."""
    rules = provider.provisioning or {}
    names = [*rules.get("required_claims", ()), *(name for key, name in rules.items() if key.endswith("_claim"))]
    return any(_read(claims, name) is None for name in names)


def create_member(provider: IdentityProvider, claims: Claims, email: str, identity: dict[str, str]) -> Member:
    """Create the member that the claims describe. Raises Forbidden if the claims give no role here."""
    access = _read_access(provider, claims)
    if not access["roles"]:
        raise make_no_role_error(provider)
    if Member.objects.filter(Q(subjects__contains=identity) | Q(email=email)).exists():
        raise Forbidden("removed", "An admin has removed you from this organisation. Ask an admin to add you again.")
    [external_id, *_] = [*_list_values(claims, provider.provisioning["external_id_claim"]), None]
    if external_id and (len(external_id) > _MAX_TEXT or Member.objects.filter(LIVE, external_id=external_id).exists()):
        raise Forbidden("id_unusable", "Your account's id is too long, or another member has it. Tell an admin.")
    name = "".join(_list_values(claims, "name"))[:_MAX_TEXT]
    fields = {"name": name, "email": email, "external_id": external_id, "subjects": identity, **access}
    return members.create_member(actor=SYSTEM, kind=Member.Kind.PERSON, identity_provider_id=provider.id, **fields)


def update_member(member: Member, provider: IdentityProvider, claims: Claims) -> None:
    """Give a member whom this provider created the roles and groups that the claims give now."""
    if audit.save_changes("member", member, _read_access(provider, claims), actor=SYSTEM):
        pubsub.wake_after_commit(member.id)  # The member's open streams check their key again.


def is_managed(member: Member, provider: IdentityProvider) -> bool:
    return bool(provider.provisioning) and member.identity_provider_id == provider.id


def make_no_role_error(provider: IdentityProvider) -> Forbidden:
    return Forbidden("no_role", f"{provider.name} gives you no role in this organisation. Ask an admin for access.")


def _read_access(provider: IdentityProvider, claims: Claims) -> dict[str, list[str]]:
    rules = provider.provisioning
    if any(value not in _list_values(claims, name) for name, value in rules.get("required_claims", {}).items()):
        return {"roles": [], "groups": []}
    held = set(_list_values(claims, rules["roles_claim"]))
    roles = [role for role in Role.values if held.intersection(rules["roles"].get(role, ()))]
    names = _list_values(claims, rules["groups_claim"])
    if renamed := rules.get("groups"):
        names = [renamed[name] for name in names if name in renamed]
    return {"roles": roles, "groups": sorted(set(filter(_GROUP_NAME.fullmatch, map(str.lower, names))))}


def _list_values(claims: Claims, name: str) -> list[str]:
    """Return a claim's texts, numbers and booleans as text. A claim may be one value or a list."""
    values = found if isinstance(found := _read(claims, name), list) else [found]
    texts = (one if isinstance(one, str) else jsontext.dumps(one) for one in values if isinstance(one, str | int))
    return [text for text in texts if text and text == jsontext.clean_text(text)]


def _read(claims: Claims, name: str) -> Any:
    """Return the claim with this name, which may be a URL, or else the nested claim at this dotted path."""
    if name in claims:
        return claims[name]
    return reduce(lambda part, key: part.get(key) if isinstance(part, dict) else None, name.split("."), claims)  # type: ignore[arg-type, return-value]
