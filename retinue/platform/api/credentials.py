"""Routes for credentials."""

import json
import re
from contextlib import suppress
from typing import Any

from rest_framework import serializers

from retinue.core.actors import Role
from retinue.core.addresses import get_origin, parse_url
from retinue.core.api.serializers import Parsed, ResourceSerializer, Title
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.platform import credentials
from retinue.platform.models import Credential

_ONE_LINE = r"^[ -~]+$"


class Origin(Parsed):
    def parse(self, text: str) -> str:
        if (url := parse_url(text)).raw_path != b"/":
            raise ValueError(f"An origin has no path or query. Give {get_origin(url)}.")
        return get_origin(url)


class Secret(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        message = "The value must be one line of printable ASCII, or a JSON object."
        super().__init__(_ONE_LINE, max_length=8192, error_messages={"invalid": message}, **options)

    def to_internal_value(self, data: Any) -> str:
        """Put a JSON file, such as the key of a Google service account, on one line."""
        text = super().to_internal_value(data)
        if not re.fullmatch(_ONE_LINE, text):
            with suppress(ValueError, RecursionError):
                if isinstance(document := json.loads(text.encode()), dict):
                    return json.dumps(document)
        return text


class CredentialSerializer(ResourceSerializer):
    name = Title()
    value = Secret(
        write_only=True,
        help_text="The secret, as one line of printable ASCII or as the text of a JSON key file. The API never "
        "returns the value.",
    )
    origins = serializers.ListField(
        child=Origin(max_length=300),
        max_length=20,
        required=False,
        help_text="The origins that the secret may be sent to, such as `https://shop.example`; include the "
        "origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the "
        "credential sets the origins, even if an import fails. To change the origins, send `value` again.",
    )


class CredentialView(NamedResourceView[Credential]):
    """A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
    never returned, and is redacted if a tool's response contains it.
    """

    roles = make_roles(write={Role.ADMIN})
    descriptions = {
        "partial_update": "Update a credential. To replace a leaked secret, send a new `value`.",
        "destroy": """Delete a credential and its secret. Returns 409 `in_use` while a tool, a source, a trigger, a
            model provider or an identity provider uses the credential.""",
    }
    queryset = Credential.objects.all()
    serializer_class = CredentialSerializer
    create_service = credentials.create_credential
    update_service = credentials.update_credential
    delete_service = credentials.delete_credential
