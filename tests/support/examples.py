"""Makes up arguments from the schema that a model sees, as a model would."""

import re
from functools import cache

from hypothesis import Phase, find, settings
from hypothesis import strategies as st

FORMATS = {"date": "2026-01-31", "date-time": "2026-01-31T09:30:00Z", "email": "a@example.com", "byte": "QQ=="}
FORMATS |= {"uuid": "3f0e1c2a-9b7d-4c1e-8a55-0d6f4b2e7c19", "uri": "https://example.com/a?b=c"}


def example_of(schema, root, random, *, fullness, depth=0):
    def inner(part):
        return example_of(part, root, random, fullness=fullness, depth=depth + 1)

    if "$ref" in schema:
        return inner(root["$defs"][schema["$ref"].rpartition("/")[2]])
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return inner(random.choice(choices))
    if parts := schema.get("allOf"):
        values = [inner(part) for part in parts]
        return {key: item for value in values for key, item in value.items()} if len(values) > 1 else values[0]
    if "enum" in schema:
        return random.choice([value for value in schema["enum"] if value is not None])
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            chance = fullness / (1 + depth)
            parts = schema.get("properties", {})
            wanted = [key for key in parts if key in schema.get("required", ()) or random.random() < chance]
            return {key: inner(parts[key]) for key in wanted}
        case "array":
            return [
                inner(schema.get("items", {}))
                for _ in range(max(schema.get("minItems", 0), min(2, schema.get("maxItems", 2))))
            ]
        case "integer" | "number":
            return int(schema.get("minimum", min(7, schema.get("maximum", 7))))
        case "boolean":
            return random.random() < 0.5
    shortest, longest = schema.get("minLength", 1), schema.get("maxLength", 500)
    if "pattern" in schema:
        return _matching(schema["pattern"], shortest, longest)
    return FORMATS.get(schema.get("format")) or "Zo\u00eb & co=1+1".ljust(shortest, "x")[:longest]


@cache
def _matching(pattern, shortest, longest):
    texts = st.from_regex(re.compile(pattern, re.ASCII), fullmatch=True)
    any_will_do = settings(max_examples=2000, phases=[Phase.generate])
    return find(texts, lambda text: shortest <= len(text) <= longest and text.isprintable(), settings=any_will_do)
