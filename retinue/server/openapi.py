"""Serves the OpenAPI document, and describes API-key authentication in it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension

from retinue.core.api.schema import render_document


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "retinue.platform.authentication.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An API key, or for /tenants the operator key."}


@require_safe
def serve(request: HttpRequest) -> HttpResponse:
    return HttpResponse(render_document(), content_type="application/json")
