"""Works out which of a source's credentials an operation needs, and which parameters only carry a credential."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from retinue.core.errors import Invalid, as_field_error
from retinue.core.headers import check_header_name
from retinue.tools.auth import Auth
from retinue.tools.openapi.documents import Document
from retinue.tools.requests import list_auths, locate_credential

Place = tuple[str, str]  # The part of the request, and a name in lower case.

_AUTHORIZATION = ("header", "authorization")
_ALWAYS_A_SECRET = re.compile(r"(x.)?(api.?(key|token)|(access|o?auth|private).?token|authorization)")
_OFTEN_A_SECRET = re.compile(r".*(token|key|secret|client.?id|authorization)")
_SAYS_THAT_IT_AUTHENTICATES = re.compile(
    r"(authentication|authorization) (token|key)\b|api key\."
    r"|your (\w+ ){0,2}(api|access|auth\w*) \W?(key|token|secret|client.id)\b"
)
# "The key to verify" is what the call is about. "Used to verify your identity" is not.
_IS_THE_SUBJECT = re.compile(
    r"\bto (be )?(revoke|delete|remove|rotate|inspect|check|look|validate|verif|disable)(?!\w* (your?|the|that|who)\b)"
)


@dataclass(frozen=True)
class Credentials:
    """What one operation is sent with."""

    auths: list[Auth]
    places: set[Place]  # Where those credentials and the source's fixed headers go.
    missing: str | None  # What the operation's `security` asks for, if the source does not give it.
    is_declared: bool


class Security:
    def __init__(self, document: Document, source: Mapping[str, Any]) -> None:
        """Raises Invalid if the source's `security` does not fit the document."""
        self._root, self._schemes = document.root, _read_schemes(document)
        self._common = list_auths(source)
        self._fixed = {("header", name.lower()) for name in source.get("headers") or ()}
        self._given = {name: self._complete(name, auth) for name, auth in (source.get("security") or {}).items()}
        self.key_places = {_locate(one) for one in self._schemes.values() if one.get("type") == "apiKey"}

    def choose(self, operation: Mapping[str, Any]) -> Credentials:
        """Return the credentials for the first of the operation's alternatives that the source can meet."""
        listed = operation.get("security", self._root.get("security"))
        alternatives = [list(one) for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
        if not isinstance(listed, list):  # Many documents define schemes and never say where they apply.
            return self._gather(list(self._given), None, is_declared=False)
        met = [names for names in alternatives if not self._list_unmet(names)]
        if met or not alternatives:
            best = max(met, key=lambda names: bool(self._given.keys() & names), default=[])
            return self._gather(best, None, is_declared=any(alternatives))
        nearest = max(alternatives, key=lambda names: len(names) - len(self._list_unmet(names)))
        is_begun = len(self._list_unmet(nearest)) < len(nearest)
        wanted = [self._list_unmet(nearest)] if is_begun else alternatives[:8]
        missing = ", or ".join(" and ".join(map(self._describe, names)) for names in wanted)
        return self._gather(nearest, missing, is_declared=True)

    def carries_credential(self, place: str, name: str, description: str, *, is_required: bool) -> bool:
        """Say whether a parameter or a field is a credential, which a model neither has nor should make up."""
        name, description = name.lower()[:200], description[:500].lower().strip()
        if (place, name) in self.key_places:
            return True
        if not _OFTEN_A_SECRET.fullmatch(name) or (place != "header" and _IS_THE_SUBJECT.search(description)):
            return False
        if place != "body" and _ALWAYS_A_SECRET.fullmatch(name):
            return True
        headers = (header for part, header in self.key_places if part == "header" and "-" in header)
        has_other_way = not is_required and any(header in description for header in headers)
        return has_other_way or bool(_SAYS_THAT_IT_AUTHENTICATES.match(description))

    def _gather(self, names: list[str], missing: str | None, *, is_declared: bool) -> Credentials:
        auths = [*self._common, *(self._given[name] for name in names if name in self._given)]
        by_place = {locate_credential(auth): auth for auth in auths}
        return Credentials(list(by_place.values()), {*by_place, *self._fixed}, missing, is_declared)

    def _list_unmet(self, names: list[str]) -> list[str]:
        places = {*map(locate_credential, self._common), *self._fixed}
        unmet = [name for name in names if name not in self._given]
        return [name for name in unmet if _locate(self._schemes.get(name, {})) not in places]

    def _describe(self, name: str) -> str:
        scheme = self._schemes.get(name, {})
        if scheme.get("type") == "apiKey":
            return f"`{name[:100]}` (the {scheme.get('in')} {str(scheme.get('name'))[:100]})"
        return f"`{name[:100]}` ({str(scheme.get('scheme') or scheme.get('type') or 'not defined')[:40]})"

    def _complete(self, name: str, auth: Auth) -> Auth:
        """Return a credential's settings, with the place and the prefix that its scheme gives."""
        field = f"openapi.security.{name}"
        if (scheme := self._schemes.get(name)) is None:
            known = ", ".join(self._schemes)[:500] or "none"
            raise Invalid(field, f"The document has no security scheme of this name. Its schemes are: {known}.")
        if auth.keys() & {"header", "query", "body"}:
            return auth
        kind, key = str(scheme.get("scheme") or scheme.get("type")).lower(), str(scheme.get("name"))
        if kind in ("digest", "mutualtls", "negotiate", "oauth"):
            raise Invalid(field, f"Retinue does not support {kind} authentication.")
        if kind == "basic" and "basic" not in auth:
            raise Invalid(f"{field}.basic", 'This scheme needs a user name. Add "basic": {"username": NAME}.')
        if scheme.get("type") != "apiKey":
            return {"header": "Authorization", "prefix": "Basic " if "basic" in auth else "Bearer ", **auth}
        if scheme.get("in") == "cookie":
            return {"header": "Cookie", "prefix": f"{key}=", **auth}
        if scheme.get("in") == "query":
            return {"query": key, **auth}
        with as_field_error(field):
            check_header_name(key)
        return {"header": key, **auth}


def _read_schemes(document: Document) -> dict[str, dict[str, Any]]:
    components = document.root.get("components")
    listed = components.get("securitySchemes") if isinstance(components, dict) else None
    listed = listed or document.root.get("securityDefinitions")
    schemes = {}
    for name, scheme in listed.items() if isinstance(listed, dict) else ():
        with suppress(ValueError):  # An operation that needs this scheme gets a warning.
            schemes[name] = document.resolve(scheme, "A security scheme")
    return schemes


def _locate(scheme: Mapping[str, Any]) -> Place:
    if scheme.get("type") != "apiKey":
        return ("connection", "") if scheme.get("type") == "mutualTLS" else _AUTHORIZATION
    return (
        ("header", "cookie")
        if scheme.get("in") == "cookie"
        else (str(scheme.get("in")), str(scheme.get("name")).lower())
    )
