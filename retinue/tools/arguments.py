"""Validates a call's arguments against a version of a tool."""

from collections.abc import Collection
from typing import Any

from retinue.core import jsontext
from retinue.tools import model_schemas, schemas
from retinue.tools.models import ToolVersion
from retinue.tools.requests import build_request

MAX_ARGUMENT_BYTES = 2**20


def check_arguments(version: ToolVersion, arguments: dict[str, Any], *, unseen: Collection[str] = ()) -> None:
    """Raise ValueError with the reason unless `arguments` can be sent to this version as they are.

    The reason quotes no value of the `unseen` arguments, which are hidden from the model.
    """
    if len(jsontext.encode(arguments)) > MAX_ARGUMENT_BYTES:
        raise ValueError(f"they are larger than {MAX_ARGUMENT_BYTES:,} bytes")
    if problem := schemas.find_problem(arguments, version.input_schema):
        raise ValueError(_find_visible_problem(version, arguments, unseen) if unseen else problem)
    if undeclared := schemas.find_undeclared(arguments, version.model_schema, version.aliases):
        raise ValueError(f"the tool has no argument named {', '.join(undeclared)[:300]}")
    if version.http:
        build_request(version.http, arguments)
        if version.http.get("body") == "raw" and any(
            isinstance(arguments.get(n), list) for n in version.file_arguments
        ):
            raise ValueError("the request's body is one file, and not a list of files")


def _find_visible_problem(version: ToolVersion, arguments: dict[str, Any], unseen: Collection[str]) -> str:
    aliases = {real: alias for alias, real in version.aliases.items()}
    rest = model_schemas.restore_keys({name: value for name, value in arguments.items() if name not in unseen}, aliases)
    problem = schemas.find_problem(rest, model_schemas.omit_arguments(version.model_schema, version.aliases, unseen))
    return problem or "they do not fit the tool's schema, together with those that are set from the run's context"
