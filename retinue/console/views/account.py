"""The pages on which members see their own account, set up an authenticator and renew their recovery codes."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from retinue.console import wording
from retinue.console.client import ApiError
from retinue.console.pages import HOME, Request, render, signed_in
from retinue.console.views.signin import add_qr_code
from retinue.core.actors import Role

_ACCOUNT = f"{HOME}/account"
# Only services have the other roles, and a service cannot sign in.
_ROLES = {
    Role.ADMIN: "You set up agents, their tools and the rules, and decide who is a member.",
    Role.INTEGRATOR: "You give agents work: you start and stop runs, write to agents, and schedule work for later.",
    Role.REVIEWER: "You approve or reject what agents ask to do, answer their questions, and step in for them.",
    Role.AUDITOR: "You can read the runs, the audit log and the settings. This role changes none of them.",
}


@signed_in("GET")
def account(request: Request) -> HttpResponse:
    roles = [(role.label, about) for role, about in _ROLES.items() if role in request.api.actor.roles]
    return render(request, "account", me=request.api("me.get") if roles else None, roles=roles)


@signed_in("GET", "POST")
def authenticator(request: Request) -> HttpResponse:
    if request.member.totp_enabled_at:
        messages.info(request, "Your authenticator is set up. If you did not save your recovery codes, get new ones.")
        return redirect(_ACCOUNT)
    return _trade_code(request, "me.confirm_totp", "signin/second_step", add_qr_code(request.api("me.offer_totp")))


@signed_in("GET", "POST")
def recovery_codes(request: Request) -> HttpResponse:
    if not request.member.totp_enabled_at:
        return redirect(_ACCOUNT)
    return _trade_code(request, "me.renew_recovery_codes", "signin/renew_codes", {})


def _trade_code(request: Request, operation: str, template: str, page: dict[str, Any]) -> HttpResponse:
    """Show a form that asks for a code, and then the recovery codes that `operation` gives for that code."""
    if request.method == "POST":
        try:
            codes = request.api(operation, {"code": request.POST.get("code", "")}).get("recovery_codes")
            return (
                render(request, "signin/recovery_codes", codes=codes, onward=_ACCOUNT) if codes else redirect(_ACCOUNT)
            )
        except ApiError as error:
            page |= {"error": wording.describe_error_item(error.errors[0] | {"attr": None}), "status": error.status}
    return render(request, template, **page)
