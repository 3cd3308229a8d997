"""What all pages share: authentication, security headers, rendering and error pages."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.messages.middleware import MessageMiddleware
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.shortcuts import render as render_template
from django.utils.decorators import decorator_from_middleware
from django.views.decorators.http import require_http_methods
from django_htmx.http import HttpResponseClientRedirect

from retinue.console import wording
from retinue.console.client import ApiClient, ApiError
from retinue.core.errors import Throttled
from retinue.core.outages import is_outage
from retinue.core.scope import tenant_scope
from retinue.core.telemetry import logs
from retinue.platform import request_limit, tokens
from retinue.platform.authentication import find_actor_by_token
from retinue.platform.models import Member, Tenant
from retinue.platform.tenants import current_tenant

logger = logging.getLogger(__name__)

HOME = "/console"
SESSION_COOKIE = "retinue_session"

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
}

View = Callable[..., HttpResponseBase]


class Request(HttpRequest):
    """A request from a signed-in member."""

    api: ApiClient
    member: Member
    tenant: Tenant
    awaits_release: bool


def public(*methods: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        checked_view = require_http_methods(list(methods))(decorator_from_middleware(MessageMiddleware)(view))

        @wraps(view)
        def page(request: HttpRequest, **parameters: str) -> HttpResponseBase:
            try:
                response = checked_view(request, **parameters)
            except ApiError as error:
                response = render_error(request, error.status, wording.describe_error(error))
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
            if _authenticate(request):
                return view(request, **parameters)
            if is_htmx(request):
                return HttpResponseClientRedirect(f"{HOME}/sign-in")
            query = {"next": request.get_full_path()} if request.method == "GET" else {}
            return redirect(f"{HOME}/sign-in?{urlencode(query)}")

        return page

    return decorate


def render(request: HttpRequest, template: str, /, status: int = 200, **context: Any) -> HttpResponse:
    return render_template(request, f"console/{template}.html", context, status=status)


def render_error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return render(request, "problem", status, detail=detail, code=status)


def csrf_failed(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    advice = "This form has expired or came from another site. Go back, reload it and try again."
    return _add_headers(render_error(request, 403, advice))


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


def _add_headers(response: HttpResponseBase) -> HttpResponseBase:
    for name, value in _HEADERS.items():
        response.setdefault(name, value)
    return response


def _authenticate(request: Request) -> bool:
    token = request.COOKIES.get(SESSION_COOKIE, "")
    if not (tenant_id := tokens.parse_tenant_id(token, tokens.SESSION)):
        return False
    with tenant_scope(tenant_id):
        if (actor := find_actor_by_token(token)) is None:
            return False
        request.member, request.tenant = Member.objects.get(pk=actor.id), current_tenant()
        request.awaits_release = request.tenant.awaits_release
    logs.add_context(tenant_id=tenant_id)
    request_limit.count(request.tenant, "console")
    request.api = ApiClient(tenant_id, actor)
    return True
