"""Adapts a schema for model servers that compile it into a grammar, as llama.cpp does.

Such a server refuses the whole request for one `pattern` that is not anchored or that uses a class such as \\d, and for
one length in the thousands. Those keywords move into the description, where any model can still read them.
"""

import re
from typing import Any

from retinue.core import jsontext
from retinue.tools.model_schemas import Schema, rewrite

# llama.cpp fails from about 2,000 repetitions.
MAX_REPETITIONS = 1500

_COUNTS = {
    "minLength": "At least {:,} characters.",
    "maxLength": "At most {:,} characters.",
    "minItems": "At least {:,} items.",
    "maxItems": "At most {:,} items.",
}
# Anchored, and made only of literals and character ranges, each with at most one small quantifier.
_SIMPLE_PATTERN = re.compile(r"\^(?:(?:[\w :/@#-]|\[[\w .:/@#-]+\])(?:[*+?]|\{\d{1,2}(?:,\d{0,2})?\})?)+\$", re.ASCII)
_KEYWORD = re.compile("|".join(["pattern", *_COUNTS]).encode())


def adapt(schema: Schema) -> Schema:
    """Return the schema to show the model. Arguments are still validated against the original."""
    if not _KEYWORD.search(jsontext.encode(schema)):
        return schema
    adapted: Schema = rewrite(schema, _move_to_description)
    return adapted


def _move_to_description(schema: Schema) -> Schema:
    sentences = {keyword: text for keyword, value in schema.items() if (text := _describe_if_refused(keyword, value))}
    kept = {keyword: value for keyword, value in schema.items() if keyword not in sentences}
    if sentences:
        kept["description"] = " ".join([schema.get("description", ""), *sentences.values()]).strip()
    return kept


def _describe_if_refused(keyword: str, value: Any) -> str | None:
    if keyword == "pattern" and not _SIMPLE_PATTERN.fullmatch(value):
        return f"Must match the regular expression /{value}/."
    if keyword in _COUNTS and value > MAX_REPETITIONS:
        return _COUNTS[keyword].format(value)
    return None
