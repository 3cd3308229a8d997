from typing import Any

from retinue.core import jsontext
from retinue.tools import schemas
from retinue.tools.models import ToolVersion
from retinue.tools.requests import build_request

MAX_ARGUMENT_BYTES = 2**20


def check_arguments(version: ToolVersion, arguments: dict[str, Any]) -> None:
    """Raises ValueError with the reason unless `arguments` can be sent to this version as they are."""
    if len(jsontext.encode(arguments)) > MAX_ARGUMENT_BYTES:
        raise ValueError(f"they are larger than {MAX_ARGUMENT_BYTES:,} bytes")
    if problem := schemas.problem_with(arguments, version.input_schema):
        raise ValueError(problem)
    if undeclared := schemas.undeclared_arguments(arguments, version.model_schema, version.aliases):
        raise ValueError(f"the tool has no argument named {', '.join(undeclared)[:300]}")
    if version.http:
        build_request(version.http, arguments)
