"""Routes for credentials."""

from rest_framework import serializers

from retinue.core.actors import Role
from retinue.core.addresses import get_origin, parse_url
from retinue.core.api.serializers import Parsed, ResourceSerializer, Title
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.platform import credentials
from retinue.platform.models import Credential


class Origin(Parsed):
    def parse(self, text: str) -> str:
        if (url := parse_url(text)).raw_path != b"/":
            raise ValueError(f"An origin has no path or query. Give {get_origin(url)}.")
        return get_origin(url)


class CredentialSerializer(ResourceSerializer):
    name = Title()
    value = serializers.RegexField(
        r"^[ -~]+$",
        max_length=8192,
        write_only=True,
        error_messages={"invalid": "The value must be one line of printable ASCII, to go in a header."},
    )
    origins = serializers.ListField(
        child=Origin(max_length=300),
        max_length=20,
        required=False,
        help_text="Where it may be sent. By default, the origin of the first tool or provider to name it.",
    )


class CredentialView(NamedResourceView[Credential]):
    """Secrets for tools and model providers. A value is encrypted at rest and never returned."""

    roles = make_roles(write={Role.ADMIN})
    queryset = Credential.objects.all()
    serializer_class = CredentialSerializer
    create_service = credentials.create_credential
    update_service = credentials.update_credential
    delete_service = credentials.delete_credential
