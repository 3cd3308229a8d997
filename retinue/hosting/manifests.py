"""Checks a template's manifest by applying it to a trial tenant, and fills in a tenant's variables."""

import base64
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from retinue.core import bulk, jsontext
from retinue.core.actors import OPERATOR
from retinue.core.errors import DomainError, Invalid
from retinue.core.ids import new_id
from retinue.core.scope import tenant_scope
from retinue.hosting.errors import CannotApply
from retinue.hosting.merge.trees import list_texts
from retinue.hosting.models import TemplateVersion
from retinue.manifest import applying, exporting
from retinue.manifest.exporting import Export
from retinue.platform import credentials
from retinue.platform.models import ModelProvider, Tenant

VARIABLE_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,63}"
DISCONNECT = "disconnect_users"  # An OAuth app's key that is not stored, and so is missing from an export.

_VARIABLE = re.compile(rf"\$\{{\{{ *({VARIABLE_NAME}) *\}}\}}")
# A key named `credential` inside one of these is the author's own data.
_DATA_KEYS = {"arguments", "bind", "cases", "example", "headers", "metadata", "parameters"}
_TRIAL_SECRET = "whsec_" + base64.b64encode(bytes(32)).decode()  # Every kind of trigger accepts this form.


def check(manifest: str) -> dict[str, Any]:
    """Return the fields of a version with this manifest, or raise Invalid."""
    stand_ins: dict[str, str] = {}
    try:
        root = applying.load(manifest)
        defaults = _read_defaults(root.pop("variables", None) if isinstance(root, dict) else None)
        stand_ins = _choose_stand_ins(root)
        if unused := defaults.keys() - stand_ins.keys():
            raise Invalid("variables", f"Nothing uses `{min(unused)[:100]}`. Write ${{{{ name }}}} where it belongs.")
        sections = applying.parse(filled := _fill(root, stand_ins))
        needed = sorted({text.strip() for key, text in _walk(filled) if key == "credential"})
        named = (entry.given.get("provider") for entry in sections.get("agents", ()))
        providers = sorted({name.strip() for name in named if isinstance(name, str)})
        with _trial_tenant(needed, providers), bulk.large_change():
            applying.apply(sections, actor=OPERATOR, dry_run=False, prune=False)
            export = exporting.export()
        disconnecting = {one.name for one in sections.get("oauth_apps", ()) if one.given.get(DISCONNECT) is True}
        for app in export.get("oauth_apps", ()):
            app |= {DISCONNECT: True} if app["name"] in disconnecting else {}
        given, stored = (" ".join(list_texts(side)) for side in (filled, export))
        for name, text in stand_ins.items():
            if stored.count(text) < given.count(text):
                raise Invalid("variables", f"`{name}` is used where a number belongs. A variable must be in a text.")
    except DomainError as error:
        place = f"{error.field}: " if isinstance(error, Invalid) and error.field != "file" else ""
        raise Invalid("manifest", _restore(place + error.detail, stand_ins), code=error.code) from None
    return {
        "manifest": manifest,
        "export": _restore(export, stand_ins),
        "variables": dict.fromkeys(stand_ins) | defaults,
        "credentials": _restore(needed, stand_ins),
        "providers": _restore(providers, stand_ins),
    }


def render(version: TemplateVersion, variables: dict[str, str]) -> tuple[Export, list[str], list[str]]:
    """Return the version's export, credential names and provider names for a tenant with these variables."""
    values = version.variables | variables
    if missing := sorted(name for name, value in values.items() if value is None):
        raise CannotApply("missing_variable", f"The tenant has no value in `variables` for {', '.join(missing)}.")
    return _fill(version.export, values), _fill(version.credentials, values), _fill(version.providers, values)


def _read_defaults(given: Any) -> dict[str, str | None]:
    if given is None:
        return {}
    if not (isinstance(given, dict) and all(isinstance(value, str | None) for value in given.values())):
        raise Invalid("variables", "Give each variable's name with its default, which is a text or null.")
    return given


def _choose_stand_ins(root: Any) -> dict[str, str]:
    """Give each variable a value for the trial, which is valid where the variable is and occurs nowhere else."""
    urls = [text for key, text in _walk(root) if key.endswith("url") or key == "origins"]
    starts_url = {found[1] for url in urls if (found := _VARIABLE.match(url))}
    in_url = {name for url in urls for name in _VARIABLE.findall(url)}
    stand_ins = {}
    for name in sorted(set(_VARIABLE.findall(jsontext.dumps(root)))):
        digits = 10**14 + secrets.randbelow(8 * 10**14)  # Digits also fit a name and an expression.
        stand_ins[name] = f"https://v{digits}.invalid" if name in starts_url else f"{'v' * (name in in_url)}{digits}"
    return stand_ins


def _fill(value: Any, variables: dict[str, str]) -> Any:
    return jsontext.map_strings(value, lambda text: _VARIABLE.sub(lambda found: variables[found[1]], text))


def _restore(value: Any, stand_ins: dict[str, str]) -> Any:
    def restore(text: str) -> str:
        for name, stand_in in stand_ins.items():
            text = text.replace(stand_in, f"${{{{ {name} }}}}")
        return text

    return jsontext.map_strings(value, restore)


def _walk(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield each setting that is a text, with its key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from _walk(item, key)
    elif isinstance(value, dict):
        for name, item in value.items():
            if name not in _DATA_KEYS and not name.endswith("_schema"):
                yield from _walk(item, name)


@contextmanager
def _trial_tenant(credential_names: list[str], provider_names: list[str]) -> Iterator[None]:
    """Enter a tenant that is rolled back afterwards. It may name any address, and never connects to one."""
    with tenant_scope(tenant_id := new_id("ten")), transaction.atomic():
        Tenant.objects.create(id=tenant_id, name="Trial", slug=tenant_id, allowed_networks=["0.0.0.0/0", "::/0"])
        for name in credential_names:
            credentials.create_credential(actor=OPERATOR, name=name, value=_TRIAL_SECRET)
        for name in provider_names:
            key = credentials.create_credential(actor=OPERATOR, name=new_id("key"), value=_TRIAL_SECRET)
            ModelProvider.objects.create(name=name, credential=key, base_url="https://model.invalid")
        yield
        transaction.set_rollback(True)
