"""Middleware that makes a trailing slash optional, and lets pages of any origin call the API."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase

View = Callable[[HttpRequest], HttpResponseBase]

_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, PATCH, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type, Idempotency-Key, Last-Event-ID",
    "Access-Control-Max-Age": "7200",
}


def ignore_trailing_slash(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.path_info = request.path_info.removesuffix("/") or "/"
        return get_response(request)

    return middleware


def allow_any_origin(get_response: View) -> View:
    """No route under /v1 reads a cookie, so a page can do there only what its own key allows."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/v1/"):
            return get_response(request)
        is_preflight = request.method == "OPTIONS" and "HTTP_ACCESS_CONTROL_REQUEST_METHOD" in request.META
        response = HttpResponse(status=204, headers=_PREFLIGHT) if is_preflight else get_response(request)
        response["Access-Control-Allow-Origin"] = "*"
        response["Access-Control-Expose-Headers"] = "Retry-After, Idempotent-Replayed"
        return response

    return middleware
