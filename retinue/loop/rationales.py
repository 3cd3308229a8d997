"""Finds the model's reason for each of its tool calls, which a reviewer will read."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from retinue.llm.exchange import Block
from retinue.loop.context.transcript import join_text

MAX_CHARACTERS = 4000
_MAX_TERM_CHARACTERS = 80
_MAX_TERMS = 50
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])|\n+")


def describe_step(blocks: list[Block]) -> str | None:
    """Return all that the model said in a reply: its text, or else its thinking."""
    return _shorten(join_text(blocks, "text") or join_text(blocks, "thinking"))


def find_rationales(blocks: list[Block]) -> dict[str, str | None]:
    """Return a reason for each call's id, taken only from the words between the earlier calls and that call."""
    found: dict[str, str | None] = {}
    for words, calls in _group_calls(blocks):
        text, thinking = join_text(words, "text"), join_text(words, "thinking")
        # Thinking wanders over the whole task, and ends with what the model is about to do.
        lead_in = text or thinking.strip().rpartition("\n\n")[2]
        if len(calls) == 1:
            found[calls[0]["id"]] = _shorten(lead_in)
        else:
            found |= _divide((text or thinking)[-4 * MAX_CHARACTERS :], lead_in, calls)
    return found


def _group_calls(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Yield each series of calls, with the blocks that lead up to it."""
    words: list[Block] = []
    for is_call, group in groupby(blocks, key=lambda block: block["type"] == "tool_use"):
        if is_call:
            yield words, list(group)
        else:
            words = list(group)


def _divide(words: str, lead_in: str, calls: list[Block]) -> dict[str, str | None]:
    """Give each call the sentences that name it. The first call otherwise gets the lead-in, less the others' part."""
    terms = [_list_terms(call) for call in calls]
    uses = Counter(term for own in terms for term in own)
    patterns = [_compile_terms({term for term in own if uses[term] == 1}) for own in terms]
    sentences = list(filter(None, _SENTENCE_END.split(words)))
    named = [list(filter(pattern.search, sentences)) for pattern in patterns]
    if not named[0]:
        taken = {sentence for own in named for sentence in own}
        named[0] = [sentence for sentence in _SENTENCE_END.split(lead_in) if sentence and sentence not in taken]
    return {call["id"]: _shorten(" ".join(own)) for call, own in zip(calls, named, strict=True)}


def _list_terms(call: Block) -> set[str]:
    """Return what a sentence could name the call by: the words of its tool's name, and its short arguments."""
    values = (value.lower() for value in _walk_values(call["input"]) if 0 < len(value) <= _MAX_TERM_CHARACTERS)
    return {*re.findall(r"[a-z]{4,}", call["name"][:200].lower()), *islice(values, _MAX_TERMS)}


def _walk_values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk_values(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value).strip()


def _compile_terms(terms: set[str]) -> re.Pattern[str]:
    # A word may have an ending, as in "refunding". An id or a number must stand alone, so that A-1 is not in A-17.
    choices = (re.escape(term) + ("" if term.isalpha() and len(term) > 3 else r"(?![\w-])") for term in sorted(terms))
    return re.compile(rf"(?<![\w-])(?:{'|'.join(choices) or '(?!)'})", re.IGNORECASE | re.ASCII)


def _shorten(words: str) -> str | None:
    return (words if len(words) <= MAX_CHARACTERS else "..." + words[-MAX_CHARACTERS:]) or None
