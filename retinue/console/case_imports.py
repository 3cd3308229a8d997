"""Importing eval cases asks before it overwrites any, and says afterwards what it did."""

import hashlib
from typing import Any

from django.core import signing
from django.http import HttpRequest

from retinue.core import jsontext

OPERATION = "eval_sets.import_cases"

_MAX_CARRIED_CHARACTERS = 500_000  # A form's fields may have 1 MiB in all.
_MAX_NAMED = 20


def carried_file(request: HttpRequest) -> bytes | None:
    """Return the file that the question's page carried along, since a browser does not send an upload twice."""
    try:
        return str(signing.loads(request.POST.get("same_file", ""), salt=OPERATION)).encode("latin-1")
    except signing.BadSignature:
        return None


def question_about(request: HttpRequest, file: bytes, dry_run: dict[str, Any]) -> dict[str, Any] | None:
    """Return what the page has to ask, unless this very file and these very cases have been confirmed."""
    names = dry_run.get("overwritten", [])
    digest = hashlib.sha256(jsontext.encode(names) + file).hexdigest()
    if not names or request.POST.get("confirmed") == digest:
        return None
    carried = signing.dumps(file.decode("latin-1"), salt=OPERATION, compress=True)
    return {"names": names, "confirmed": digest, "file": carried if len(carried) <= _MAX_CARRIED_CHARACTERS else ""}


def summary_of(reply: dict[str, Any]) -> str:
    names = reply.get("overwritten", [])
    counts = f"{reply['created']} added, {reply['replaced'] - len(names)} unchanged, {len(names)} replaced"
    more = f", and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return f"Imported. {counts}{': ' if names else ''}{', '.join(names[:_MAX_NAMED])}{more}."
