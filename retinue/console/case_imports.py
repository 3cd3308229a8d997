"""The confirmation before an import overwrites eval cases, and the summary after the import."""

import hashlib
from typing import Any

from django.core import signing
from django.http import HttpRequest

from retinue.core import jsontext
from retinue.core.listing import join_names

OPERATION = "eval_sets.import_cases"

_MAX_RESENT_CHARACTERS = 500_000  # A form's fields may have 1 MiB in all.
_MAX_NAMES_SHOWN = 20


def read_resent_file(request: HttpRequest) -> bytes | None:
    """Return the file from the confirmation form's hidden field, because a browser does not send an upload twice."""
    try:
        return str(signing.loads(request.POST.get("same_file", ""), salt=OPERATION)).encode("latin-1")
    except signing.BadSignature:
        return None


def build_confirmation(request: HttpRequest, file: bytes, dry_run: dict[str, Any]) -> dict[str, Any] | None:
    """Return the confirmation to show, or None if the import overwrites nothing or is confirmed already."""
    names = dry_run.get("overwritten", [])
    digest = hashlib.sha256(jsontext.encode(names) + file).hexdigest()
    if not names or request.POST.get("confirmed") == digest:
        return None
    signed = signing.dumps(file.decode("latin-1"), salt=OPERATION, compress=True)
    return {"names": names, "confirmed": digest, "file": signed if len(signed) <= _MAX_RESENT_CHARACTERS else ""}


def summarise_import(reply: dict[str, Any]) -> str:
    names = reply.get("overwritten", [])
    counts = f"{reply['created']} added, {reply['replaced'] - len(names)} unchanged, {len(names)} replaced"
    more = f", and {len(names) - _MAX_NAMES_SHOWN} more" if len(names) > _MAX_NAMES_SHOWN else ""
    unused = join_names(reply.get("unused_columns", []))
    ignored = f" These columns were ignored: {unused}." if unused else ""
    return f"Imported. {counts}{': ' if names else ''}{', '.join(names[:_MAX_NAMES_SHOWN])}{more}.{ignored}"
