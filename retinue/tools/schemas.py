"""Checks the JSON Schemas that tenants write, and validates values against them."""

import json
import re
from functools import lru_cache
from itertools import islice
from typing import Any

import jsonschema_rs

from retinue.core import jsontext
from retinue.tools.validation_effort import BACKTRACK_LIMIT, is_surely_cheap, is_too_expensive

MAX_SCHEMA_BYTES = 200_000

_DRAFTS = (jsonschema_rs.Draft202012Validator, jsonschema_rs.Draft7Validator, jsonschema_rs.Draft4Validator)
_PATTERNS = jsonschema_rs.FancyRegexOptions(backtrack_limit=BACKTRACK_LIMIT)


def check(schema: dict[str, Any]) -> None:
    """Raise ValueError, naming the place, unless `schema` is a valid JSON Schema with no external references."""
    if len(encoded := jsontext.dumps(schema)) > MAX_SCHEMA_BYTES:
        raise ValueError(f"A schema is limited to {MAX_SCHEMA_BYTES:,} bytes.")
    try:
        _compile(encoded)
    except jsonschema_rs.ValidationError as error:
        raise ValueError(f"This is not a valid JSON Schema: {_describe(error)}") from error
    except jsonschema_rs.ReferencingError as error:
        raise ValueError(f"This is not a valid JSON Schema: {error}") from error


@lru_cache(maxsize=1024)
def is_usable_pattern(pattern: str) -> bool:
    """Say whether the validator accepts a regular expression. Browsers and other languages accept more."""
    try:
        jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=_PATTERNS)
    except ValueError:
        return False
    return True


def find_problem(value: Any, schema: dict[str, Any]) -> str | None:
    """Return the reason why `value` does not fit `schema`, or None if it fits."""
    try:
        size, encoded = len(json.dumps(value, ensure_ascii=False).encode()), jsontext.dumps(schema)
        if not is_surely_cheap(size, encoded) and is_too_expensive(value, schema):
            return "it is too large or too deeply nested to be checked against its schema"
        errors = list(islice(_compile(encoded).iter_errors(value), 5))
    except UnicodeError:
        return "a string in it is not valid Unicode"
    except ValueError as error:
        return f"its schema cannot be applied: {error}"
    return "; ".join(map(_describe, errors)) or None


def find_undeclared(arguments: dict[str, Any], root: dict[str, Any], aliases: dict[str, str]) -> list[str]:
    """Return the arguments that the model schema `root` does not declare. Unlike JSON Schema, we refuse those."""
    if root.get("additionalProperties", False) is not False:
        return []
    declared = {aliases.get(name, name) for name in root["properties"]}
    by_pattern = {"patternProperties": dict.fromkeys(root.get("patternProperties", ()), True)}
    by_pattern_only = {**by_pattern, "additionalProperties": False}
    return [name for name in arguments if name not in declared and find_problem({name: 0}, by_pattern_only)]


@lru_cache(maxsize=512)
def _compile(encoded: str) -> jsonschema_rs.Validator:
    schema = json.loads(encoded)
    if "$schema" in schema:
        return jsonschema_rs.validator_for(schema, offline=True, pattern_options=_PATTERNS)
    # Most schemas do not say which draft they follow. The newest one that they fit is taken.
    errors = []
    for draft in _DRAFTS:
        try:
            return draft(schema, offline=True, pattern_options=_PATTERNS)
        except jsonschema_rs.ValidationError as error:
            errors.append(error)
    raise errors[0]


def _describe(error: jsonschema_rs.ValidationError) -> str:
    place = ".".join(map(str, error.instance_path))
    message = re.sub(r"(?s)^(.{150}).{20,}(.{150})$", r"\1 ... \2", error.message)
    return jsontext.clean_text(f"{place}: {message}" if place else message)
