"""Finds where a tool's description could mislead a model. The findings are only advice, and block nothing."""

import re
from collections.abc import Iterator
from typing import Any

from retinue.core.models import LIVE
from retinue.tools.models import Tool

MIN_SIMILARITY = 0.75

_SETS_A_LIMIT = re.compile(
    r"\b(not|never|only|instead|unless|except|avoid|rather|cannot)\b|n['\u2019]t\b", re.IGNORECASE
)


def list_advice(tool: Tool) -> list[dict[str, str]]:
    return [{"code": code, "detail": detail} for code, detail in _find_problems(tool)]


def split_words(text: str) -> list[str]:
    """Split text into lower-case words, including the words inside names such as `getPetById` or `list_orders`."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", text).lower())


def _find_problems(tool: Tool) -> Iterator[tuple[str, str]]:
    if not _SETS_A_LIMIT.search(tool.description):
        yield "no_limits", 'Say when not to use the tool, such as "Not for unpaid orders: use cancel_order instead."'
    version = tool.current_version()
    schema = version.model_schema
    undescribed = [key for key, part in schema["properties"].items() if not _is_described(part, schema)]
    if bare := [version.aliases.get(key, key) for key in undescribed]:
        yield "undescribed_parameters", f"Give a `description`, with its unit or format, to: {', '.join(bare)[:500]}."
    name, words = sorted(split_words(tool.name)), set(split_words(tool.description))
    others = Tool.objects.filter(LIVE, builtin__isnull=True).exclude(pk=tool.pk).order_by("id")
    similar = [
        other
        for other, description in others.values_list("name", "description")
        if sorted(split_words(other)) == name
        or _compute_similarity(words, set(split_words(description))) >= MIN_SIMILARITY
    ]
    if similar:
        yield "near_twin", f"A model could mistake this tool for {', '.join(similar[:5])}. Describe how they differ."


def _is_described(part: Any, root: dict[str, Any]) -> bool:
    if not isinstance(part, dict):
        return False
    referred = root.get("$defs", {}).get(part.get("$ref", "").rpartition("/")[2])
    return bool(part.get("description") or (isinstance(referred, dict) and referred.get("description")))


def _compute_similarity(words: set[str], others: set[str]) -> float:
    return len(words & others) / (len(words | others) or 1)
