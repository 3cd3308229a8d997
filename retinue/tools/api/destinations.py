"""Serializers for where a tool's calls go, and with which credential."""

from typing import Any

from rest_framework import serializers

from retinue.core.api.serializers import Expression, Section
from retinue.tools.requests import PLACES, SECRET_HEADERS, STYLES, check_header_name, find_placeholders, get_body_format


def _check_header_name(name: str) -> None:
    try:
        check_header_name(name)
    except ValueError as error:
        raise serializers.ValidationError(str(error)) from error


def _make_header_field(pattern: str, **options: Any) -> serializers.RegexField:
    messages = {"invalid": "Use printable ASCII on one line, and do not start with a space."}
    return serializers.RegexField(pattern, max_length=2000, error_messages=messages, **options)


class BasicSerializer(Section):
    """The credential is the password."""

    username = serializers.RegexField(
        r"^[^:]*$", max_length=500, allow_blank=True, error_messages={"invalid": "A user name cannot hold a colon."}
    )


class OAuth2Serializer(Section):
    """The client credentials grant. The credential is the client's secret."""

    token_url = serializers.CharField(max_length=2000)
    client_id = serializers.CharField(max_length=500)
    scope = serializers.CharField(max_length=2000, required=False, help_text="With spaces between several.")
    audience = serializers.CharField(max_length=2000, required=False)
    secret_in = serializers.ChoiceField(["header", "body"], required=False, help_text="By default `header`.")


class AuthSerializer(Section):
    credential = serializers.CharField()
    header = serializers.CharField(
        required=False, validators=[_check_header_name], help_text="By default `Authorization`."
    )
    query = serializers.CharField(max_length=100, required=False, help_text="A query parameter, in place of `header`.")
    prefix = _make_header_field(
        r"^[!-~][ -~]*$(?!\n)",
        required=False,
        allow_blank=True,
        trim_whitespace=False,
        help_text="Goes before the value. By default `Bearer ` or `Basic ` when neither `header` nor `query` is given.",
    )
    basic = BasicSerializer(required=False)
    oauth2 = OAuth2Serializer(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        for one, other in (("header", "query"), ("basic", "oauth2")):
            if one in attrs and other in attrs:
                raise serializers.ValidationError({other: f"Give `{one}` or `{other}`, not both."})
        if "header" in attrs or "query" in attrs:
            return attrs
        whole = {"header": "Authorization", "prefix": "Basic " if "basic" in attrs else "Bearer ", **attrs}
        return {name: whole[name] for name in self.get_fields() if name in whole}  # This keeps the fields in order.


class PlacementSerializer(Section):
    name = serializers.CharField(max_length=200, required=False, help_text="In the request, if not the argument's own.")

    def get_fields(self) -> Any:
        # These are declared here because `in` is a keyword, and DRF's fields have an attribute named `style`.
        style = serializers.ChoiceField(STYLES, required=False, help_text="How a list or an object is written.")
        return {"in": serializers.ChoiceField(PLACES), **super().get_fields(), "style": style}


class HttpSerializer(Section):
    method = serializers.ChoiceField(["GET", "POST", "PUT", "PATCH", "DELETE"])
    url = serializers.CharField(max_length=2000, help_text="`{name}` in the path takes that argument.")
    headers = serializers.DictField(child=_make_header_field(r"^[ -~]*$"), required=False)
    auth = AuthSerializer(required=False, allow_null=True)
    body = serializers.ChoiceField(
        ["json", "form", "none"], required=False, help_text="By default `none` for GET and DELETE, and else `json`."
    )
    arguments = serializers.DictField(
        child=PlacementSerializer(),
        required=False,
        help_text="Where an argument goes. By default that is the body, or the query if there is none.",
    )
    succeeded_when = Expression(bool, help_text="CEL over `result`, for APIs that fail with a 200.")

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            _check_header_name(name)
            if SECRET_HEADERS.fullmatch(name):
                raise serializers.ValidationError(
                    f"{name} would be stored in the clear. Put its value in a credential and use `http.auth`."
                )
        return headers

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["method"] == "GET" and get_body_format(attrs) != "none":
            raise serializers.ValidationError({"body": "A GET has no body."})
        try:
            _check_placements(attrs)
        except ValueError as error:
            raise serializers.ValidationError({"arguments": str(error)}) from error
        return attrs


def _check_placements(http: dict[str, Any]) -> None:
    placements = http.get("arguments", {})
    in_body = [placement["in"] for placement in placements.values() if placement["in"].endswith("body")]
    if in_body and get_body_format(http) == "none":
        raise ValueError("This request has no body. Set `body` to `json` or `form`.")
    if "whole_body" in in_body and len(in_body) > 1:
        raise ValueError("With a `whole_body`, no other argument can go in the body.")
    fixed = {name.lower() for name in (*http.get("headers", ()), (http.get("auth") or {}).get("header", ""))}
    for name, placement in placements.items():
        if (placement["in"] == "path") != (name in find_placeholders(http["url"])):
            raise ValueError(f"{name[:100]} is `in` the path if, and only if, the URL has it in braces.")
        if placement["in"] == "header":
            check_header_name(header := placement.get("name", name), from_argument=True)
            if header.lower() in fixed:
                raise ValueError(f"The header {header} is set twice.")
            fixed.add(header.lower())


class McpServerSerializer(Section):
    url = serializers.RegexField(
        r"^[^{}]*$",
        max_length=2000,
        error_messages={"invalid": "An MCP server's URL takes no {name}."},
        help_text="Of a server that speaks streamable HTTP.",
    )
    auth = AuthSerializer(required=False, allow_null=True)


class McpToolSerializer(McpServerSerializer):
    tool = serializers.CharField(max_length=1000, help_text="The server's name for it.")
