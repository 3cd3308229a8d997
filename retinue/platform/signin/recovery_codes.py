"""Recovery codes. Each stands in once for a code from an authenticator app, such as when the phone is lost."""

import textwrap

from django.utils.crypto import get_random_string

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.platform import tokens
from retinue.platform.models import Authenticator, Member

COUNT = 10

# A code has 79 random bits, which is enough for a fast hash. The alphabet omits characters that look alike.
_ALPHABET, _LENGTH = "abcdefghjkmnpqrstuvwxyz23456789", 16


def renew(member: Member, *, actor: Actor) -> list[str]:
    """Replace the member's codes, and return the new codes. The caller must hold the member's row lock."""
    codes = ["-".join(textwrap.wrap(get_random_string(_LENGTH, _ALPHABET), 4)) for _ in range(COUNT)]
    Authenticator.objects.filter(member=member).update(recovery_digests=[_hash(member, code) for code in codes])
    audit.record("member.recovery_codes_created", {"member": member.id}, actor=actor)
    return codes


def spend(member: Member, authenticator: Authenticator, code: str, *, actor: Actor) -> bool:
    """Use up `code`, and say whether it was an unused recovery code. The caller must hold the member's row lock."""
    if (digest := _hash(member, code)) not in authenticator.recovery_digests:
        return False
    authenticator.update(recovery_digests=(left := [one for one in authenticator.recovery_digests if one != digest]))
    audit.record("member.recovery_code_used", {"member": member.id, "codes_left": len(left)}, actor=actor)
    return True


def count_unused(member: Member) -> int:
    authenticator = Authenticator.objects.filter(member=member).first() if member.totp_enabled_at else None
    return len(authenticator.recovery_digests) if authenticator else 0


def _hash(member: Member, code: str) -> str:
    return tokens.hash_token(f"{member.id}:{''.join(filter(str.isalnum, code.lower()))}")
