"""Finds the model's reason for each of its tool calls, which a reviewer will read."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from typing import Any

from retinue.calls.context import MAX_RATIONALE_CHARACTERS
from retinue.llm.exchange import Block
from retinue.loop.context.transcript import join_text

_MAX_TERM_CHARACTERS = 80
_MAX_TERMS = 50
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])(?=.)|\n+")


def describe_step(blocks: list[Block]) -> str | None:
    """Return all that the model said in a reply: its text, or else its thinking."""
    return _shorten(join_text(blocks, "text") or join_text(blocks, "thinking"))


def find_rationales(blocks: list[Block]) -> dict[str, str | None]:
    """Return a reason for each call's id, taken only from the words between the earlier calls and that call."""
    found: dict[str, str | None] = {}
    for words, calls in _group_calls(blocks):
        text, thinking = join_text(words, "text"), join_text(words, "thinking")
        if len(calls) == 1:  # Thinking wanders over the whole task, and ends with what the model is about to do.
            found[calls[0]["id"]] = _shorten(text or thinking.strip().rpartition("\n\n")[2])
        else:
            found |= _divide((text or thinking)[-4 * MAX_RATIONALE_CHARACTERS :], calls)
    return found


def _group_calls(blocks: list[Block]) -> Iterator[tuple[list[Block], list[Block]]]:
    """Yield each series of calls, with the blocks that lead up to it."""
    words: list[Block] = []
    for is_call, group in groupby(blocks, key=lambda block: block["type"] == "tool_use"):
        if is_call:
            yield words, list(group)
        else:
            words = list(group)


def _divide(words: str, calls: list[Block]) -> dict[str, str | None]:
    """Give each call the sentences that name it, by an argument or else by its tool. No reason beats a wrong one."""
    by_argument = _compile_own_terms([_list_arguments(call) for call in calls])
    by_tool = _compile_own_terms([set(re.findall(r"[a-z]{4,}", call["name"][:200].lower())) for call in calls])

    def find_named(sentence: str) -> list[int]:
        folded = sentence.casefold()
        matches = ([n for n, pattern in enumerate(some) if pattern.search(folded)] for some in (by_argument, by_tool))
        return next(filter(None, matches), [])

    reasons: list[list[str]] = [[] for _ in calls]
    for paragraph in words.split("\n\n"):
        sentences = list(filter(None, _SENTENCE_END.split(paragraph)))
        naming = [(place, named) for place, sentence in enumerate(sentences) if (named := find_named(sentence))]
        for place, named in naming:
            start = 0 if place == naming[0][0] else place  # A paragraph's opening leads up to its first call.
            for number in named:
                reasons[number] += sentences[start : place + 1]
    if not any(reasons) and not _SENTENCE_END.search(words.strip()):
        reasons[0] = [words.strip()]  # One sentence stands right before the first call.
    return {call["id"]: _shorten(" ".join(own)) for call, own in zip(calls, reasons, strict=True)}


def _list_arguments(call: Block) -> set[str]:
    values = (value.casefold() for value in _walk_values(call["input"]) if 0 < len(value) <= _MAX_TERM_CHARACTERS)
    return set(islice(values, _MAX_TERMS))


def _compile_own_terms(terms_by_call: list[set[str]]) -> list[re.Pattern[str]]:
    """Return a pattern for each call that matches the terms which no other call has."""
    uses = Counter(term for terms in terms_by_call for term in terms)
    return [_compile_terms({term for term in terms if uses[term] == 1}) for terms in terms_by_call]


def _walk_values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _walk_values(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield str(value).strip()


def _compile_terms(terms: set[str]) -> re.Pattern[str]:
    # A word may have an ending, as in "refunding". An id or a number must stand alone, so that A-1 is not in A-17.
    choices = (re.escape(term) + ("" if term.isalpha() and len(term) > 3 else r"(?![\w-])") for term in sorted(terms))
    return re.compile(rf"(?<![\w-])(?:{'|'.join(choices) or '(?!)'})", re.ASCII)


def _shorten(words: str) -> str | None:
    return (words if len(words) <= MAX_RATIONALE_CHARACTERS else "..." + words[-MAX_RATIONALE_CHARACTERS:]) or None
