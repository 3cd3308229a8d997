"""Converts errors from every layer into the API's one error format."""

import logging
from typing import Any

from django.apps import apps
from django.core.exceptions import SuspiciousOperation
from django.db import IntegrityError
from django.db.models import UniqueConstraint
from django.http import HttpRequest, JsonResponse
from drf_standardized_errors.handler import ExceptionHandler
from rest_framework import exceptions

from retinue.core.errors import DomainError, Invalid, Throttled
from retinue.core.locks import LockTimeout
from retinue.core.outages import is_outage

logger = logging.getLogger(__name__)


class DatabaseUnavailable(exceptions.APIException):
    status_code = 503
    default_code = "database_unavailable"
    default_detail = "The database cannot be reached. Try again, with the same Idempotency-Key."
    wait = 2


class TooBusy(exceptions.APIException):
    status_code = 503
    default_code = "busy"
    default_detail = "The request timed out while waiting for a lock. Try again."
    wait = 1


class DomainErrorHandler(ExceptionHandler):
    def convert_known_exceptions(self, exc: Exception) -> Exception:
        if isinstance(exc, IntegrityError):
            exc = _explain_unique_violation(exc) or exc
        if isinstance(exc, Invalid):
            return exceptions.ValidationError({exc.field: [exc.detail]}, code=exc.code)
        if isinstance(exc, Throttled):
            throttled = exceptions.Throttled(detail=exc.detail)
            throttled.wait = exc.seconds  # type: ignore[attr-defined]
            return throttled
        if isinstance(exc, DomainError):
            error = exceptions.APIException(exc.detail, exc.code)
            error.status_code = exc.status
            return error
        if isinstance(exc, LockTimeout):
            return TooBusy()
        if isinstance(exc, SuspiciousOperation):
            return exceptions.ParseError(str(exc))
        if is_outage(exc):
            logger.warning("The database failed a request: %s", exc)
            return DatabaseUnavailable()
        return super().convert_known_exceptions(exc)


def get_first_error(errors: Any) -> tuple[str, str]:
    """Return the dotted field path and the message of a serializer's first error."""
    path = []
    while not isinstance(errors, str):
        pairs = errors.items() if isinstance(errors, dict) else enumerate(errors)
        key, errors = next(pair for pair in pairs if pair[1])
        path += [] if key == "non_field_errors" or isinstance(errors, str) else [str(key)]
    return ".".join(path), str(errors)


def make_error_body(code: str, detail: str, *, kind: str = "client_error") -> dict[str, Any]:
    return {"type": kind, "errors": [{"code": code, "detail": detail, "attr": None}]}


def bad_request(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse(make_error_body("bad_request", "The request is malformed."), status=400)


def no_such_route(request: HttpRequest, exception: Exception) -> JsonResponse:
    return JsonResponse(make_error_body("not_found", "There is no such route. /docs lists them all."), status=404)


def server_error(request: HttpRequest) -> JsonResponse:
    return JsonResponse(make_error_body("error", "Server Error (500)", kind="server_error"), status=500)


def _explain_unique_violation(error: IntegrityError) -> Invalid | None:
    """Return the field error for a violated unique constraint. Only the database can check it without a race."""
    name = getattr(getattr(error.__cause__, "diag", None), "constraint_name", None)
    for model in apps.get_models():
        for rule in model._meta.constraints:
            has_message = rule.violation_error_message != rule.default_violation_error_message
            if rule.name == name and isinstance(rule, UniqueConstraint) and has_message:
                return Invalid(rule.fields[-1], str(rule.violation_error_message), code="unique")
    return None
