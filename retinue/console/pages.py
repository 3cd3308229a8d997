"""What all pages share: authentication, security headers, rendering and error pages."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.contrib.messages.middleware import MessageMiddleware
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.shortcuts import render as render_template
from django.template.defaultfilters import filesizeformat
from django.utils.decorators import decorator_from_middleware
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from retinue.console import help_texts, operator_sessions, wording
from retinue.console.client import ApiClient, ApiError
from retinue.core.actors import OPERATOR, Role
from retinue.core.context_vars import override
from retinue.core.errors import Forbidden, Throttled
from retinue.core.outages import is_outage
from retinue.core.scope import tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import admission, recovery, tokens
from retinue.platform.authentication import find_actor_by_token
from retinue.platform.models import Member, Tenant
from retinue.platform.tenants import current_tenant, refuse_if_suspended
from retinue.workspace.contents import MAX_FILE_BYTES

logger = logging.getLogger(__name__)

HOME = "/console"
SESSION_COOKIE = "retinue_session"
SIGN_IN = f"{HOME}/sign-in"
OPERATOR_HOME = f"{HOME}/operator"

_SIGN_IN_FORMS = [
    f"{HOME}/{name}" for name in ("sign-in", "sign-in/code", "join", "forgot", "reset", "operator/sign-in")
]
# What one of those forms keeps when it has expired. An invite's or a reset's token was in the link already.
_SIGN_IN_FIELDS = ("tenant", "email", "next", "token")

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
}

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request from a signed-in member. On the operator's pages, a request has only `api`."""

    api: ApiClient
    member: Member
    tenant: Tenant
    awaits_release: bool
    invited_by_operator: list[Member]


def public(*methods: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        checked_view = require_http_methods(list(methods))(decorator_from_middleware(MessageMiddleware)(view))

        @wraps(view)
        def page(request: HttpRequest, **parameters: str) -> HttpResponseBase:
            if request.method == "GET" and "GET" not in methods:
                # A form's address is opened after a reload or a sign-in. The form itself is one level up.
                return redirect(request.path_info.rpartition("/")[0])
            try:
                with override(help_texts.is_for_operator, is_operators_page(request)):
                    response = checked_view(request, **parameters)
            except ApiError as error:
                response = render_error(request, error.status, wording.describe_error(error))
            except Forbidden as refusal:
                response = render_error(request, refusal.status, refusal.detail)
            except Throttled as throttled:
                response = render_error(request, throttled.status, throttled.detail)
                response["Retry-After"] = throttled.seconds
            except Http404:
                response = render_error(request, 404, "There is no such page.")
            except Exception as error:
                if not is_outage(error):
                    logger.exception("A page failed")
                response = render_error(request, 503 if is_outage(error) else 500, "The server could not answer.")
            return _add_headers(response)

        return page

    return decorate


def signed_in(*methods: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @public(*methods)
        @wraps(view)
        def page(request: Request, **parameters: str) -> HttpResponseBase:
            return view(request, **parameters) if authenticate(request) else _send_to_sign_in(request)

        return page

    return decorate


def authenticate(request: Request) -> bool:
    """Say whether the request has a live session, and if so give the request its member and its API client."""
    if is_operators_page(request):
        if is_live := operator_sessions.is_live(request):
            request.api = ApiClient(None, OPERATOR)
        return is_live
    token = request.COOKIES.get(SESSION_COOKIE, "")
    if not (tenant_id := tokens.parse_tenant_id(token, tokens.SESSION)):
        return False
    with tenant_scope(tenant_id):
        if (actor := find_actor_by_token(token)) is None:
            return False
        request.member, request.tenant = Member.objects.get(pk=actor.id), current_tenant()
        refuse_if_suspended(request.tenant, with_reason=True)
        request.awaits_release = request.tenant.awaits_release
        if Role.ADMIN in actor.roles:
            request.invited_by_operator = recovery.list_recently_invited()
    logs.add_context(tenant_id=tenant_id)
    admission.admit(request.tenant, "console")
    request.api = ApiClient(tenant_id, actor)
    return True


def is_operators_page(request: HttpRequest) -> bool:
    return f"{request.path_info}/".startswith(f"{OPERATOR_HOME}/")


def get_home(request: HttpRequest) -> str:
    return OPERATOR_HOME if is_operators_page(request) else HOME


def render(request: HttpRequest, template: str, /, status: int = 200, **context: Any) -> HttpResponse:
    context |= {"max_file_bytes": MAX_FILE_BYTES, "home": get_home(request)}
    return render_template(request, f"console/{template}.html", context, status=status)


def render_error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return render(request, "problem", status, detail=detail, code=status)


@public("POST", "PUT", "PATCH", "DELETE")
def csrf_failed(request: Request, reason: str = "") -> HttpResponseBase:
    """Send the person back to a fresh copy of the form, unless the form is another site's."""
    if not (page := _find_sending_page(request)):
        return render_error(request, 403, "Nothing was done, because this form has expired or came from another site.")
    if request.path_info in _SIGN_IN_FORMS:
        kept = {name: request.POST[name] for name in _SIGN_IN_FIELDS if request.POST.get(name)}
        page = f"{request.path}?{urlencode(kept)}"
    elif not authenticate(request):
        return _send_to_sign_in(request)
    messages.error(request, "Nothing was done, because the page had expired. Please try again.", extra_tags="unsent")
    return HttpResponseClientRefresh() if is_htmx(request) else redirect(page)


def refuse_large_body(request: HttpRequest, limit: int) -> HttpResponseBase:
    """Render the page for a request that is over `limit` bytes. This reads neither the body nor the database."""
    if limit >= MAX_FILE_BYTES:
        advice = f"A file can be up to {filesizeformat(MAX_FILE_BYTES)}. Choose a smaller file."
    else:
        advice = f"This form can hold up to {filesizeformat(limit)}. Shorten what you entered."
    detail = f"Nothing was saved. {advice}".replace(".0\xa0", "\xa0")
    return _add_headers(render(request, "problem", 413, detail=detail, code=413, back=_find_sending_page(request)))


def is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers


def accept_console_url(url: str | None) -> str | None:
    return url if url and url.startswith(f"{HOME}/") and url.isprintable() and "\\" not in url else None


def get_origin(request: HttpRequest) -> str:
    """Return the origin for links in a response. Never use it in mail, because the client sets the Host header."""
    return settings.RETINUE_PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def get_cookie_options(request: HttpRequest) -> dict[str, Any]:
    secure = settings.CSRF_COOKIE_SECURE or request.is_secure()
    return {"path": HOME, "httponly": True, "samesite": "Lax", "secure": secure}


def _find_sending_page(request: HttpRequest) -> str | None:
    """Return the address of the console page that the request came from, or None if it came from anywhere else."""
    sender = request.headers.get("HX-Current-URL") or request.headers.get("Referer", "")
    origins = (get_origin(request), f"{request.scheme}://{request.get_host()}")
    return next(filter(None, (accept_console_url(sender.removeprefix(origin)) for origin in origins)), None)


def _send_to_sign_in(request: HttpRequest) -> HttpResponse:
    is_action = request.method == "POST"
    query = {"next": (_find_sending_page(request) or "") if is_action or is_htmx(request) else request.get_full_path()}
    if is_action or is_htmx(request) or (SESSION_COOKIE in request.COOKIES and not is_operators_page(request)):
        query["ended"] = "action" if is_action else "page"
    url = f"{get_home(request)}/sign-in?{urlencode(query)}"
    return HttpResponseClientRedirect(url) if is_htmx(request) else redirect(url)


def _add_headers(response: HttpResponseBase) -> HttpResponseBase:
    for name, value in _HEADERS.items():
        response.setdefault(name, value)
    return response
