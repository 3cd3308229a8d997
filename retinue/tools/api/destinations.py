"""Serializers for where a tool's calls go, and with which credential."""

from typing import Any

from drf_spectacular.extensions import OpenApiSerializerExtension
from rest_framework import serializers

from retinue.core.api.serializers import Expression, Items, Seconds, Section
from retinue.core.headers import SECRET_HEADERS, check_header_name
from retinue.tools.parameter_styles import STYLES
from retinue.tools.request_bodies import FORMATS
from retinue.tools.requests import METHODS, PLACES, find_placeholders, get_body_format, list_auths, locate_credential

MAX_EXTRA_CREDENTIALS = 5
MAX_HEADERS = 50

_EXCLUSIVE = [
    *(("header", "query"), ("header", "body"), ("query", "body"), ("basic", "oauth2")),
    # A user's token goes only in a header. In a field, the other system could store it where an admin can read it.
    *(("oauth_app", other) for other in ("credential", "query", "body", "basic", "oauth2")),
]


def _check_header_name(name: str) -> None:
    try:
        check_header_name(name)
    except ValueError as error:
        raise serializers.ValidationError(str(error)) from error


def _make_header_field(pattern: str, **options: Any) -> serializers.RegexField:
    messages = {"invalid": "Use printable ASCII on one line, and do not start with a space."}
    return serializers.RegexField(pattern, max_length=2000, error_messages=messages, **options)


class BasicSerializer(Section):
    """HTTP Basic authentication. The credential is the password."""

    username = serializers.RegexField(
        r"^[^:]*$", max_length=500, allow_blank=True, error_messages={"invalid": "A user name cannot hold a colon."}
    )


class OAuth2Serializer(Section):
    """The OAuth 2 client credentials grant. The credential is the client secret. Tokens are kept in memory and
    renewed a minute before they expire. If a cached token gets a 401, the request is sent once more with a new
    token.
    """

    token_url = serializers.CharField(
        max_length=2000,
        help_text="The URL of the token endpoint. The credential's `origins` must include this URL's origin.",
    )
    client_id = serializers.CharField(max_length=500)
    scope = serializers.CharField(
        max_length=2000, required=False, help_text="The scopes to request, separated by spaces."
    )
    audience = serializers.CharField(
        max_length=2000,
        required=False,
        help_text="The `audience` parameter of the token request, if the server needs one.",
    )
    secret_in = serializers.ChoiceField(
        ["header", "body"],
        required=False,
        help_text="Where the token request carries the client secret. The default is `header`.",
    )


class AuthSerializer(Section):
    """How requests are authenticated. With only a `credential` or an `oauth_app`, a bearer token is sent."""

    credential = serializers.CharField(
        required=False,
        allow_blank=True,
        help_text="The id or name of the credential that holds the secret. With an `oauth_app`, this is empty.",
    )
    oauth_app = serializers.CharField(
        required=False,
        help_text="The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of "
        "its run's `user`, and waits if that user has not connected.",
    )
    header = serializers.CharField(
        required=False,
        validators=[_check_header_name],
        help_text="The header that carries the secret, such as `X-API-Key`. The default is `Authorization`.",
    )
    query = serializers.CharField(
        max_length=100,
        required=False,
        help_text="The query parameter that carries the secret, such as `api_key`.",
    )
    body = serializers.CharField(
        max_length=100,
        required=False,
        help_text="The field of the request's body that carries the secret. A request with no fields has it in the "
        "query. Give at most one of `header`, `query` and `body`.",
    )
    prefix = _make_header_field(
        r"^[!-~][ -~]*$(?!\n)",
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="Text to put before the secret. With no `header`, `query` or `body`, the default is "
        "`Bearer `, or `Basic ` with `basic`.",
    )
    basic = BasicSerializer(required=False)
    oauth2 = OAuth2Serializer(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs.get("credential"):
            attrs.pop("credential", None)
        if not attrs.keys() & {"credential", "oauth_app"}:
            raise serializers.ValidationError({"credential": "Give a `credential` or an `oauth_app`."}, "required")
        for one, other in _EXCLUSIVE:
            if one in attrs and other in attrs:
                raise serializers.ValidationError({other: f"Give `{one}` or `{other}`, not both."})
        return attrs if attrs.keys() & {"header", "query", "body"} else self.add_defaults(attrs)

    def add_defaults(self, attrs: dict[str, Any]) -> dict[str, Any]:
        whole = {"header": "Authorization", "prefix": "Basic " if "basic" in attrs else "Bearer ", **attrs}
        return {name: whole[name] for name in self.get_fields() if name in whole}  # This keeps the fields in order.

    def to_representation(self, auth: Any) -> dict[str, Any]:
        return {"credential": "", **super().to_representation(auth)}


class _AuthSchema(OpenApiSerializerExtension):
    """A response always has `credential`, because typed clients require it."""

    target_class, match_subclasses = AuthSerializer, True

    def map_serializer(self, auto_schema: Any, direction: Any) -> Any:
        schema = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        return schema | {"required": ["credential"]} if direction == "response" else schema


class RemoteSerializer(Section):
    # The credentials and fixed headers that every kind of destination has.

    auth = AuthSerializer(required=False, allow_null=True)
    extra_auth = Items(
        AuthSerializer,
        max_length=MAX_EXTRA_CREDENTIALS,
        required=False,
        help_text="More credentials to send together with `auth`, each written like `auth`, such as "
        '`[{"credential": "app-key", "header": "X-App-Key"}]`.',
    )
    headers = serializers.DictField(
        child=_make_header_field(r"^[ -~]*$"),
        required=False,
        help_text='Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in '
        "a credential, and use `auth` or `extra_auth`.",
    )

    section = "http"  # The field that holds this object, for error messages.

    def get_fields(self) -> Any:
        fields = super().get_fields()  # The address goes first in forms and documents.
        return dict(sorted(fields.items(), key=lambda field: field[0] not in ("method", "url", "document", "base_url")))

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        if len(headers) > MAX_HEADERS:
            raise serializers.ValidationError(f"Give at most {MAX_HEADERS} headers.")
        for name in headers:
            _check_header_name(name)
            if SECRET_HEADERS.fullmatch(name):
                raise serializers.ValidationError(
                    f"{name} would be stored in the clear. Put its value in a credential, and use "
                    f"`{self.section}.auth` or `{self.section}.extra_auth`."
                )
        return headers

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        places = list(map(locate_credential, list_auths(attrs)))
        if twice := [place for place in places if places.count(place) > 1]:
            problem = "Two credentials go in the {} {}. Give each its own `header`, `query` or `body`."
            raise serializers.ValidationError({"extra_auth": problem.format(*twice[0])})
        return attrs


class IdempotencyKeySerializer(Section):
    """Where the API expects an idempotency key, if the header `Idempotency-Key` is not enough. Retinue fills in the
    call's id.
    """

    name = serializers.CharField(max_length=100, help_text="Such as `PayPal-Request-Id` or `idempotency_key`.")
    format = serializers.ChoiceField(
        ["uuid", "hex"],
        required=False,
        help_text="Sends the id as a `uuid` or as 32 `hex` digits. By default the id is `call_` and those digits.",
    )

    def get_fields(self) -> Any:
        place = serializers.ChoiceField(["header", "query", "body"], help_text="The part of the request.")
        return {"in": place, **super().get_fields()}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["in"] == "header" and attrs["name"].lower() != "idempotency-key":
            _check_header_name(attrs["name"])
        return attrs


class PlacementSerializer(Section):
    name = serializers.CharField(
        max_length=200,
        required=False,
        help_text="The name to use in the request, such as `X-Trace`. The default is the argument's name.",
    )
    content_type = _make_header_field(
        r"^[!-~][ -~]*$(?!\n)", required=False, help_text="In a `multipart` body, the media type of this part."
    )

    def get_fields(self) -> Any:
        # These are declared here because `in` is a keyword, and DRF's fields have an attribute named `style`.
        style = serializers.ChoiceField(
            STYLES,
            required=False,
            help_text="How a list or an object is encoded. `comma`, `space`, `tab` and `pipe` join a list. For an "
            "object, `spread` gives `a=1`, `brackets` gives `p[a]=1`, and `json` gives JSON text. In a path, `label` "
            "gives `.1` and `matrix` gives `;p=1`. "
            "By default a list repeats its key, and an object is JSON text.",
        )
        place = serializers.ChoiceField(
            PLACES, help_text="Where the argument goes. `body` is one field of the body, and `whole_body` is all of it."
        )
        return {"in": place, **super().get_fields(), "style": style}


class HttpSerializer(RemoteSerializer):
    """The HTTP request that a call sends. Each request carries the headers `Idempotency-Key` (the call's id),
    `Retinue-Tenant`, `Retinue-Run` and `Retinue-Agent`, and is signed with `Retinue-Timestamp` and `Retinue-Signature`.
    A read follows up to five redirects, and sends no credential or signature to another origin.
    A write that is answered with 303 has succeeded.
    """

    method = serializers.ChoiceField(METHODS)
    url = serializers.CharField(
        max_length=2000,
        help_text="The URL to call. A placeholder in the path, such as `{order}`, is replaced by that argument "
        "as one path segment. Private and local addresses are refused unless the operator allows their network.",
    )
    body = serializers.ChoiceField(
        FORMATS,
        required=False,
        help_text="The format of the request body. `multipart` is a form that can hold the tool's `file_arguments`. "
        "`raw` sends the `whole_body` argument as it is, as text or as a file. The default is `json` for POST, PUT "
        "and PATCH, and otherwise `none`.",
    )
    arguments = serializers.DictField(
        child=PlacementSerializer(),
        required=False,
        help_text='Where each argument goes, such as `{"ids": {"in": "query", "style": "comma"}}`. By default an '
        "argument goes in the body, or in the query if there is no body. A null is left out of a query, a header "
        "or a form. These cannot carry an empty list, so the model is asked to correct such a call.",
    )
    idempotency_key = IdempotencyKeySerializer(required=False, allow_null=True)
    succeeded_when = Expression(
        bool,
        help_text="A CEL condition over `result` and `response` that must be true for a 2xx response to count as a "
        "success. Use it for an API that reports errors with status 200.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        body_format = get_body_format(super().validate(attrs))
        if (attrs.get("idempotency_key") or {}).get("in") == "body" and body_format in ("none", "raw"):
            raise serializers.ValidationError({"idempotency_key": "This request's body has no fields."})
        try:
            _check_placements(attrs)
        except ValueError as error:
            raise serializers.ValidationError({"arguments": str(error)}) from error
        return attrs


def _check_placements(http: dict[str, Any]) -> None:
    placements = http.get("arguments", {})
    in_body = [placement["in"] for placement in placements.values() if placement["in"].endswith("body")]
    if in_body and get_body_format(http) == "none":
        raise ValueError("This request has no body. Set `body`, for example to `json`.")
    if get_body_format(http) == "raw" and in_body != ["whole_body"]:
        raise ValueError("A `raw` body is one argument. Give that argument `in: whole_body`.")
    if "whole_body" in in_body and len(in_body) > 1:
        raise ValueError("With a `whole_body`, no other argument can go in the body.")
    fixed = {
        name.lower() for name in (*http.get("headers", ()), *(auth.get("header", "") for auth in list_auths(http)))
    }
    for name, placement in placements.items():
        if (placement["in"] == "path") != (name in find_placeholders(http["url"])):
            raise ValueError(f"{name[:100]} must either have `in: path` and be in braces in the URL, or neither.")
        if placement["in"] == "header":
            check_header_name(header := placement.get("name", name), from_argument=True)
            if header.lower() in fixed:
                raise ValueError(f"The header {header} is set twice.")
            fixed.add(header.lower())


class ClientSerializer(Section):
    """A tool that your own process runs. The process claims calls with `POST /v1/tool-calls/claim`, so it needs no
    inbound port. An outside agent can also claim its own calls, unless you set `runners_only`.
    """

    runners_only = serializers.BooleanField(
        required=False,
        help_text="True keeps outside agents from claiming their own calls. A claimant reads the call's bound "
        "arguments, and reports its result.",
    )
    claim_within_seconds = Seconds(
        required=False,
        help_text="How long a cleared call waits for a claimant before it fails unsent. The default is one hour.",
    )


class McpServerSerializer(RemoteSerializer):
    """An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
    has sessions, each run has its own, which lasts until the run ends.
    """

    section = "mcp"
    url = serializers.RegexField(
        r"^[^{}]*$",
        max_length=2000,
        error_messages={"invalid": "An MCP server's URL takes no {name}."},
        help_text="The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, "
        "use `retinue connect`.",
    )

    prefer_sessions = serializers.BooleanField(
        required=False,
        help_text="Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses "
        "an earlier revision, for a server that keeps state by session.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if any("body" in auth for auth in list_auths(attrs)):
            raise serializers.ValidationError(
                {"auth": "An MCP server takes a credential in a `header` or the `query`."}
            )
        return super().validate(attrs)


class McpToolSerializer(McpServerSerializer):
    tool = serializers.CharField(max_length=1000, help_text="The tool's name on the MCP server.")
