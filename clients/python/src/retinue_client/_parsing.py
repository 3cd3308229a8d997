"""Turns JSON from the server into typed objects."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError
from typing_extensions import TypeForm

from retinue_client._generated.models import EventEnvelope, ModelDeltaEvent, TypedEvent
from retinue_client.errors import RetinueError

_Parsed = TypeVar("_Parsed")
_get_adapter: Any = cache(TypeAdapter)


def parse(kind: TypeForm[_Parsed], value: Any) -> _Parsed:
    try:
        return cast(_Parsed, _get_adapter(kind).validate_python(value))
    except ValidationError as error:
        if isinstance(value, dict) and value.keys() == {"id", "erased_at"}:
            raise RetinueError(f"This idempotency key has made {value['id']}, which has since been erased.") from None
        problem = error.errors(include_input=False)[0]
        place = ".".join(map(str, problem["loc"]))
        raise RetinueError(f"The response does not fit this client's types at `{place}`: {problem['msg']}") from None


def parse_event(value: Any) -> TypedEvent:
    """Parse an event. An event that this client does not know keeps its `type`, and has its `data` as a dict."""
    try:
        return cast(TypedEvent, _get_adapter(TypedEvent).validate_python(value))
    except ValidationError:
        return cast(TypedEvent, parse(EventEnvelope, value))


def parse_stream_event(value: Any) -> TypedEvent | ModelDeltaEvent:
    return parse(ModelDeltaEvent, value) if value["type"] == "model.delta" else parse_event(value)
