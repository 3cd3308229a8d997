"""What a client that was written for one OpenAPI 3.1 document would trip over in the next."""

from math import inf

UPPER_LIMITS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
LOWER_LIMITS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
NOTES = ("description", "title", "example", "examples", "deprecated", "readOnly", "writeOnly")
UNDERSTOOD = {"type", "enum", "default", "properties", "required", "items", "additionalProperties"}
UNDERSTOOD |= {*UPPER_LIMITS, *LOWER_LIMITS, *NOTES}


def breaking_changes(old, new):
    comparison = Comparison(old, new)
    return [
        problem
        for path, methods in old["paths"].items()
        for method, before in methods.items()
        for problem in comparison.operation(f"{method.upper()} {path}", before, new["paths"].get(path, {}).get(method))
    ]


class Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new
        self._open = set()

    def operation(self, where, old, new):
        if new is None:
            yield f"{where}: removed"
            return
        if old.get("operationId") != new.get("operationId"):  # Generated clients name a method after it.
            yield f"{where}: operationId changed"
        if any(way not in (new.get("security") or [{}]) for way in old.get("security") or [{}]):
            yield f"{where}: authentication changed"
        yield from self.input(f"{where} parameters", _parameters_of(old), _parameters_of(new))
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield f"{where} body: newly required"
        yield from _content(f"{where} body", old_body, new_body, self.input)
        for status, reply in old["responses"].items():
            if status in new["responses"]:
                yield from _content(f"{where} {status}", reply, new["responses"][status], self.reply)
            elif status.startswith(("2", "3")):
                yield f"{where} {status}: removed"

    def input(self, where, old, new):
        """All that could be sent must still be accepted."""
        for before in _forms_of(old, self.old):
            fitting = [after for after in _forms_of(new, self.new) if _is_within(before, after)]
            found = [self._once(self._input_form, where, before, after) for after in fitting]
            yield from min(found, key=len, default=[f"{where}: no longer takes {before.get('type', 'any type')}"])

    def reply(self, where, old, new):
        """All that can come back must have been expected."""
        for after in _forms_of(new, self.new):
            fitting = [before for before in _forms_of(old, self.old) if _is_within(after, before)]
            found = [self._once(self._reply_form, where, before, after) for before in fitting]
            yield from min(found, key=len, default=[f"{where}: may now be {after.get('type', 'any type')}"])

    def _once(self, compare, where, old, new):
        """A schema may hold itself."""
        if (pair := (repr(old), repr(new))) in self._open:
            return []
        self._open.add(pair)
        found = list(compare(where, old, new))
        self._open.remove(pair)
        return found

    def _input_form(self, where, old, new):
        if "enum" in new and ("enum" not in old or any(value not in new["enum"] for value in old["enum"])):
            yield f"{where}: enum narrowed"
        yield from (f"{where}: {name} lowered" for name in UPPER_LIMITS if new.get(name, inf) < old.get(name, inf))
        yield from (f"{where}: {name} raised" for name in LOWER_LIMITS if new.get(name, -inf) > old.get(name, -inf))
        if "default" in old and old["default"] != new.get("default"):
            yield f"{where}: default changed"
        # Such as a pattern or a format. Nothing here can tell that the new one is wider.
        for name in sorted(new.keys() - UNDERSTOOD):
            if not name.startswith("x-") and new[name] != old.get(name):
                yield f"{where}: {name} changed"
        for name in new.get("required", ()):
            if name not in old.get("required", ()):
                yield f"{where}.{name}: newly required"
        if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
            yield f"{where}: no longer takes other fields"
        yield from _parts(where, old, new, self.input)

    def _reply_form(self, where, old, new):
        if "format" in old and old["format"] != new.get("format"):
            yield f"{where}: format changed"
        for name in old.get("required", ()):
            if name in new.get("properties", {}) and name not in new.get("required", ()):
                yield f"{where}.{name}: may now be absent"
        yield from _parts(where, old, new, self.reply)


def _parts(where, old, new, compare):
    for name, field in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from compare(f"{where}.{name}", field, new["properties"][name])
        else:
            yield f"{where}.{name}: removed"
    for keyword, mark in (("items", "[]"), ("additionalProperties", ".*")):
        before, after = ({} if part is True else part for part in (old.get(keyword, {}), new.get(keyword, {})))
        if (before or after) and False not in (before, after):
            yield from compare(where + mark, before, after)


def _content(where, old, new, compare):
    for media_type, before in old.get("content", {}).items():
        if (after := new.get("content", {}).get(media_type)) is None:
            yield f"{where} {media_type}: removed"
        else:
            yield from compare(where, before.get("schema", {}), after.get("schema", {}))


def _parameters_of(operation):
    """As the fields of one object."""
    named = {f"{one['in']}.{one['name']}": one for one in operation.get("parameters", ())}
    return {
        "properties": {name: one["schema"] for name, one in named.items()},
        "required": [name for name, one in named.items() if one.get("required")],
    }


def _forms_of(schema, document):
    """Its alternatives, each with one type at most and no reference at its top."""
    rest = dict(schema)
    if reference := rest.pop("$ref", None):
        parts = [document["components"]["schemas"][reference.removeprefix("#/components/schemas/")]]
    elif parts := rest.pop("allOf", None):
        assert len(parts) == 1, "Only an allOf that wraps one schema can be compared."
    elif isinstance(rest.get("type"), list):
        parts = [{"type": name} for name in rest.pop("type")]
    elif not (parts := rest.pop("oneOf", None) or rest.pop("anyOf", None)):
        return [{"type": "null"} if rest.get("type") == "null" else rest]  # No limit applies to null.
    return [form for part in parts for form in _forms_of(part | rest, document)]


def _is_within(narrow, wide):
    types = narrow.get("type"), wide.get("type")
    return types[1] in (None, types[0]) or types == ("integer", "number")
