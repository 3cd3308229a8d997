"""Mails invites and password resets. Links start with RETINUE_PUBLIC_URL, and never with a request's Host header."""

import logging

from django.conf import settings
from django.core.mail import EmailMessage

from retinue.platform.models import Member, Tenant
from retinue.platform.signin.passwords import make_reset_token

logger = logging.getLogger(__name__)


def is_configured() -> bool:
    return bool(settings.RETINUE_SENDS_EMAIL and settings.RETINUE_PUBLIC_URL)


def send_invite(member: Member, tenant: Tenant, token: str) -> bool:
    link = f"{settings.RETINUE_PUBLIC_URL}/console/join?token={token}"
    return _send(member, f"Join {tenant.slug}", f"Choose a password to join {tenant.slug}, within 7 days:\n\n{link}\n")


def send_reset(member: Member, tenant: Tenant) -> bool:
    link = f"{settings.RETINUE_PUBLIC_URL}/console/reset?token={make_reset_token(member)}"
    body = f"Choose a new password for {tenant.slug}, within an hour:\n\n{link}\n\nIf you did not ask, do nothing.\n"
    return _send(member, "Reset your password", body)


def _send(member: Member, subject: str, body: str) -> bool:
    if not (is_configured() and member.email):
        return False
    headers = {"Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(f"[Retinue] {subject}", body, to=[member.email], headers=headers).send()
    except (OSError, ValueError) as error:
        logger.warning("Could not mail %s: %s", member.id, type(error).__name__)
        return False
    return True
