"""Signing in, joining and resetting a password. Each flow ends in `_admit`, so none can skip the second factor."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import segno
from django.contrib import messages
from django.core import signing
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect
from django.utils.crypto import constant_time_compare

from retinue.console import pages
from retinue.console.actions import ACTIONS
from retinue.console.pages import HOME, SESSION_COOKIE, SIGN_IN, Request, get_cookie_options, public, render
from retinue.core import jsontext
from retinue.core.actors import Actor
from retinue.core.api.errors import get_first_error
from retinue.core.api.serializers import StrictSerializer
from retinue.core.errors import DomainError, Forbidden, Invalid
from retinue.core.ids import parse_id
from retinue.core.models import LIVE
from retinue.core.scope import system_scope, tenant_scope
from retinue.platform import members, tokens
from retinue.platform.api.members import Password
from retinue.platform.models import IdentityProvider, Member, Tenant
from retinue.platform.signin import mail, oidc, passwords, recovery_codes, sessions, throttle, totp
from retinue.platform.tenants import current_tenant

PASSWORD = "password"
STEP_SECONDS = 600

_TENANT_COOKIE, _PENDING_COOKIE, _OIDC_COOKIE = "retinue_tenant", "retinue_halfway", "retinue_oidc"
_BAD_LINK = "This link has expired, has been used or is incomplete."
_BAD_INVITE = f"{_BAD_LINK} Ask an admin to invite you again."
_AFTER_RECOVERY = "If your phone is lost, remove its authenticator on your account page, and set up a new one."


class _NewPassword(StrictSerializer):
    password = Password()


@public("GET", "POST")
def sign_in(request: HttpRequest) -> HttpResponse:
    slug, tenant = _find_tenant(request)
    page: dict[str, Any] = {"slug": slug} | {name: _read_field(request, name) for name in ("email", "next", "ended")}
    if request.method == "POST":
        with _showing_errors(page):
            tenant_id, typed = tenant.id if tenant else None, _read_field(request, "password")
            if member := passwords.authenticate(tenant_id, page["email"], typed, address=_get_ip(request)):
                return _admit(request, member, PASSWORD, page["next"])
            raise Forbidden("wrong", "The organisation, the email address or the password is wrong.")
    if tenant:
        with tenant_scope(tenant.id):
            page["providers"] = list(IdentityProvider.objects.filter(LIVE).order_by("name"))
    return render(request, "signin/sign_in", takes_password=not tenant or tenant.allow_passwords, **page)


@public("GET", "POST")
def second_step(request: HttpRequest) -> HttpResponse:
    if (pending := _read_signed_cookie(request, _PENDING_COOKIE)) is None:
        return _start_again(request, "That took too long. Sign in again.", next=_read_field(request, "next"))
    page: dict[str, Any] = {"next": pending["next"]}
    with tenant_scope(pending["tenant"]), _showing_errors(page):  # A wrong code does not roll the offer back.
        member = Member.objects.filter(LIVE, pk=pending["member"]).first()
        if not (member and constant_time_compare(member.get_session_auth_hash(), pending["state"])):
            return _start_again(request, "Your account has changed meanwhile. Sign in again.", next=pending["next"])
        if not member.totp_enabled_at:
            page |= add_qr_code(totp.offer(member, to=tokens.hash_token(request.COOKIES[_PENDING_COOKIE])))
        if request.method == "POST":
            had = recovery_codes.count_unused(member)
            new_codes = totp.confirm(member, actor=member.as_actor(), code=_read_field(request, "code"))
            if (left := recovery_codes.count_unused(member)) < had:
                messages.warning(request, f"You used a recovery code, and have {left} left. {_AFTER_RECOVERY}")
            return _start_session(request, member, pending["method"], pending["next"], new_codes)
    return render(request, "signin/second_step", **page)


@public("GET", "POST")
def join(request: HttpRequest) -> HttpResponse:
    page: dict[str, Any] = {"token": (token := _read_field(request, "token").strip()), "is_invite": True}
    if request.method == "POST":
        with _showing_errors(page):
            if not (tenant_id := tokens.parse_tenant_id(token, tokens.INVITE)):
                raise Invalid("token", _BAD_INVITE)
            with tenant_scope(tenant_id):
                if (invite := members.find_invite(token)) is None:
                    raise Invalid("token", _BAD_INVITE)
                actor = Actor(invite.member_id, is_person=True)
                member = members.accept_invite(invite, actor=actor, password=_read_new_password(request))
            return _admit(request, member, PASSWORD, "")
    return render(request, "signin/new_password", **page)


@public("GET", "POST")
def forgot(request: HttpRequest) -> HttpResponse:
    slug, tenant = _find_tenant(request)
    page: dict[str, Any] = {"slug": slug, "email": _read_field(request, "email"), "can_mail": mail.is_configured()}
    if request.method == "POST":
        with _showing_errors(page):
            email = page["email"].strip().lower()
            throttle.count(throttle.ADDRESS, tenant.id if tenant else "", _get_ip(request))
            throttle.count(throttle.MAIL, slug, email)
            if tenant and tenant.allow_passwords:
                with tenant_scope(tenant.id):
                    for member in passwords.PEOPLE.filter(email=email):
                        # Send on a thread, or the response time would reveal who is a member.
                        threading.Thread(target=mail.send_reset, args=(member, tenant), daemon=True).start()
            page["is_sent"] = True
    return render(request, "signin/forgot", **page)


@public("GET", "POST")
def reset(request: HttpRequest) -> HttpResponse:
    page: dict[str, Any] = {"token": _read_field(request, "token").strip()}
    if request.method == "POST":
        with _showing_errors(page):
            tenant_id, member_id, proof = [*page["token"].split(".", 2), "", ""][:3]
            if not parse_id(tenant_id, "ten"):
                raise Invalid("token", _BAD_LINK)
            with tenant_scope(tenant_id):
                if (member := passwords.find_member_to_reset(member_id, proof)) is None:
                    raise Invalid("token", f"{_BAD_LINK} Ask for a new one.")
                passwords.reset(member, _read_new_password(request))
            messages.success(request, ACTIONS["me.set_password"].success_message)
            return _admit(request, member, PASSWORD, "")
    return render(request, "signin/new_password", **page)


@public("GET")
def oidc_start(request: HttpRequest, id: str) -> HttpResponse:
    if tenant := _find_tenant(request)[1]:
        with tenant_scope(tenant.id):
            for provider in IdentityProvider.objects.filter(LIVE, pk=id):
                url, begun = oidc.begin(provider, pages.get_origin(request) + oidc.CALLBACK_PATH)
                return _set_signed_cookie(
                    request, redirect(url), _OIDC_COOKIE, begun | {"next": _read_field(request, "next")}
                )
    return _start_again(request, "This sign-in method is no longer available.", next=_read_field(request, "next"))


@public("GET")
def oidc_callback(request: HttpRequest) -> HttpResponse:
    begun = _read_signed_cookie(request, _OIDC_COOKIE)
    try:
        if not (begun and constant_time_compare(begun["state"], _read_field(request, "state"))):
            raise Forbidden("state", "This sign-in did not begin in this browser, or took too long. Try again.")
        if not (code := _read_field(request, "code")):
            raise Forbidden("declined", "The provider did not sign you in.")
        throttle.count(throttle.ADDRESS, begun["tenant"], _get_ip(request))
        response = _admit(request, oidc.complete_sign_in(code, begun), begun["provider"], begun["next"])
    except DomainError as error:
        response = _start_again(request, error.detail, next=begun["next"] if begun else "")
    response.delete_cookie(_OIDC_COOKIE, path=HOME)
    return response


@public("POST")
def sign_out(request: Request) -> HttpResponse:
    if pages.authenticate(request):
        with tenant_scope(request.tenant.id):
            sessions.end(Q(pk=request.api.actor.api_key_id), actor=request.api.actor)
    response = redirect(SIGN_IN)
    response.delete_cookie(SESSION_COOKIE, path=HOME)
    return response


def add_qr_code(offer: dict[str, str]) -> dict[str, str]:
    return offer | {"qr_code": segno.make(offer["uri"]).svg_data_uri(scale=4, light="#fff")}


def _admit(request: HttpRequest, member: Member, method: str, next_url: str) -> HttpResponse:
    with tenant_scope(member.tenant_id):
        tenant = current_tenant()
        if method == PASSWORD and not tenant.allow_passwords:
            return _start_again(
                request, "Your organisation signs in through its own provider.", tenant=tenant.slug, next=next_url
            )
        if not (member.totp_enabled_at or (method == PASSWORD and tenant.require_totp)):
            return _start_session(request, member, method, next_url)
    state = member.get_session_auth_hash()  # Changing the password voids the first step.
    pending = {"tenant": tenant.id, "member": member.id, "method": method, "next": next_url, "state": state}
    pending["nonce"] = secrets.token_hex(16)  # No two sign-ins have the same cookie, so none sees another's secret.
    return _set_signed_cookie(request, redirect(f"{SIGN_IN}/code"), _PENDING_COOKIE, pending)


def _start_session(
    request: HttpRequest, member: Member, method: str, next_url: str, new_codes: Sequence[str] = ()
) -> HttpResponse:
    onward, options = pages.accept_console_url(next_url) or HOME, get_cookie_options(request)
    response = (
        render(request, "signin/recovery_codes", 200, codes=new_codes, onward=onward) if new_codes else redirect(onward)
    )
    response.set_cookie(SESSION_COOKIE, sessions.start(member, method=method), max_age=sessions.LIFETIME, **options)
    response.set_cookie(_TENANT_COOKIE, current_tenant().slug, max_age=365 * 86_400, **options)
    response.delete_cookie(_PENDING_COOKIE, path=HOME)
    rotate_token(request)
    return response


def _start_again(request: HttpRequest, why: str, **kept: str) -> HttpResponse:
    messages.error(request, why)
    return redirect(f"{SIGN_IN}?{urlencode(kept)}")


def _find_tenant(request: HttpRequest) -> tuple[str, Tenant | None]:
    slug = (
        jsontext.clean_text(_read_field(request, "tenant") or request.COOKIES.get(_TENANT_COOKIE, "")).strip().lower()
    )
    with system_scope():
        return slug, Tenant.objects.filter(slug=slug, deleted_at=None).first()


def _read_new_password(request: HttpRequest) -> str:
    if not (serializer := _NewPassword(data={"password": _read_field(request, "password")})).is_valid():
        raise Invalid("password", get_first_error(serializer.errors)[1])
    return str(serializer.validated_data["password"])


def _read_field(request: HttpRequest, name: str) -> str:
    return jsontext.clean_text((request.POST if request.method == "POST" else request.GET).get(name, ""))


def _get_ip(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))


def _set_signed_cookie(
    request: HttpRequest, response: HttpResponse, cookie: str, value: dict[str, str]
) -> HttpResponse:
    response.set_cookie(cookie, signing.dumps(value, salt=cookie), max_age=STEP_SECONDS, **get_cookie_options(request))
    return response


def _read_signed_cookie(request: HttpRequest, cookie: str) -> Any:
    try:
        return signing.loads(request.COOKIES.get(cookie, ""), salt=cookie, max_age=STEP_SECONDS)
    except signing.BadSignature:
        return None


@contextmanager
def _showing_errors(page: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except DomainError as error:
        page |= {"error": error.detail, "status": error.status}
