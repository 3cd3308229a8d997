"""Middleware that makes a trailing slash optional on every route."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

View = Callable[[HttpRequest], HttpResponseBase]


def ignore_trailing_slash(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        request.path_info = request.path_info.removesuffix("/") or "/"
        return get_response(request)

    return middleware
