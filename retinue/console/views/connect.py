"""The pages on which an end user, who need not be a member, connects an account."""

from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from retinue.connections import code_flow, links
from retinue.console import pages
from retinue.core.errors import DomainError


@pages.public("GET")
def begin(request: HttpRequest) -> HttpResponseBase:
    try:
        opening = code_flow.open_link(request.GET.get("token", ""), pages.get_origin(request) + links.CALLBACK_PATH)
    except DomainError as error:
        return _refuse(request, error)
    response = pages.render(request, "connect/begin", opening=opening, app=opening.connection.app)
    options: dict[str, Any] = pages.get_cookie_options(request) | {"path": links.CALLBACK_PATH}
    response.set_cookie(_name_cookie(opening.state), opening.cookie, code_flow.VISIT_SECONDS, **options)
    return response


@pages.public("GET")
def callback(request: HttpRequest) -> HttpResponseBase:
    name = _name_cookie(request.GET.get("state", ""))
    try:
        ending = code_flow.finish(request.COOKIES.get(name, ""), request.GET.dict())
    except DomainError as error:
        return _refuse(request, error)
    response = (
        redirect(ending.confirm_url) if ending.confirm_url else pages.render(request, "connect/end", ending=ending)
    )
    response.delete_cookie(name, path=links.CALLBACK_PATH)
    return response


def _name_cookie(state: str) -> str:
    """Give each visit its own cookie, so that a user can connect two accounts at once."""
    return f"retinue_connect_{state[:8]}"


def _refuse(request: HttpRequest, error: DomainError) -> HttpResponseBase:
    return pages.render(request, "connect/problem", 400, detail=error.detail)
