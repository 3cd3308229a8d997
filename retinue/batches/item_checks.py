"""Checks every item of a new batch as its run would be checked, so that nothing starts if one item is bad."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from rest_framework.exceptions import ValidationError

from retinue.agents.models import Agent, AgentVersion
from retinue.core.actors import Actor
from retinue.core.api.errors import get_first_error
from retinue.core.errors import DomainError, Invalid
from retinue.core.models import find
from retinue.loop import launching, starting
from retinue.platform import members
from retinue.run_api import saved_prompts
from retinue.run_api.request_serializers import StartRunSerializer
from retinue.runs.models import Prompt
from retinue.runs.run_files import find_readable_content
from retinue.tools.models import Tool


class BatchItemSerializer(StartRunSerializer):
    """The fields of one run, as for `POST /v1/runs`. An item with a `thread` fails if the thread has a live run."""

    agent = interrupt = None  # type: ignore[assignment]


class BadItem(Invalid):
    def __init__(self, index: int, field: str, detail: str, code: str) -> None:
        super().__init__(f"items.{index}.{field}".rstrip("."), detail, code=code)
        self.index, self.item_field = index, field


def check_items(items: Sequence[Any], agent: Agent, version: AgentVersion, actor: Actor) -> list[dict[str, Any]]:
    """Return each item's validated fields. Raises BadItem."""
    serializer, checked = BatchItemSerializer(), []
    threads: set[str] = set()
    find_prompt, find_tool = cache(partial(find, Prompt, field="prompt")), cache(partial(find, Tool, field="confirmed"))
    find_member = cache(partial(members.find_member, field="on_behalf_of"))
    find_file = cache(partial(find_readable_content, actor=actor, field="files"))
    for index, item in enumerate(items):
        with _naming_item(index):
            fields = dict(serializer.run_validation(item))
            saved_prompts.check_source(fields.get("input"), fields.get("prompt"), fields.get("parameters"))
            if "prompt" in fields:
                saved_prompts.render_prompt(find_prompt(fields["prompt"]), fields.get("parameters", {}))
            if "context" in fields or not fields.get("thread"):  # A thread's run may inherit its context.
                launching.check_context(version, fields.get("context", {}))
            starting.check_limits(agent, fields.get("limits", {}))
            if fields.get("on_behalf_of"):
                find_member(fields["on_behalf_of"])
            for confirmation in fields.get("confirmed", ()):
                find_tool(confirmation["tool"])
            for path in fields.get("files", ()):
                find_file(path)
            if (thread := fields.get("thread")) in threads:
                raise Invalid("thread", "An earlier item has the same thread, and a thread has one run at a time.")
            threads |= {thread} if thread else set()
        checked.append(fields)
    return checked


@contextmanager
def _naming_item(index: int) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise BadItem(index, *get_first_error(error.detail), "invalid") from None
    except DomainError as error:
        raise BadItem(index, getattr(error, "field", ""), error.detail, error.code) from None
