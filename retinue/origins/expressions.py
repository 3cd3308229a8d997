"""Finds a misspelt key or kind in an expression that reads `origins`. Such a rule would never match."""

from retinue.core import cel
from retinue.origins.kinds import DestinationKind, Origin, OriginKind, Part

_CHOICES = {"kind": OriginKind.values, "destination": DestinationKind.values}


def find_mistake(expression: str) -> str | None:
    for access in cel.list_accesses(expression, "origins"):
        path, keys = access.path[1:], list(Origin.__annotations__)
        if path[:2] == ("parts", None):
            path, keys = path[2:], list(Part.__annotations__)
        is_whole_origin = len(access.path) == 1 and access.path[0] is not None
        if (is_whole_origin or path in (("trusted",), ("host_only",))) and set(access.compared_with) - {*keys}:
            return (
                "An origin is never equal to a text, and neither is its `trusted`. Write, for example, "
                "`origins.to.kind == 'nowhere'` or `!origins.to.trusted`."
            )
        if not path or (key := path[0]) is None:
            continue
        if key not in keys:
            return (
                f"An origin has no key named `{key[:100]}`. Its keys are: {', '.join(keys)}. The origins of an "
                "argument's fields and items are in its `parts`."
            )
        if len(path) > 1 and (path[1] or key != "parts"):
            return f"An origin's `{key}` {'is a list' if key == 'parts' else 'has no fields'}."
        for text in access.compared_with if key in _CHOICES else ():
            if text not in _CHOICES[key]:
                return f'An origin\'s `{key}` is never "{text[:100]}". It is one of: {", ".join(_CHOICES[key])}.'
    return None
