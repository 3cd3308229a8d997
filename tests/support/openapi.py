"""Builds small OpenAPI documents."""

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
LIST, MAP = {"type": "array", "items": TEXT}, {"type": "object"}
FORM = "application/x-www-form-urlencoded"


def document(paths, version="3.1.0", **schemas):
    return {"openapi": version, "paths": paths, "components": {"schemas": schemas}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def parameter(name, place="query", schema=TEXT, **fields):
    return {"name": name, "in": place, "schema": schema, **fields}


def body(schema, media_type="application/json", **fields):
    return {"requestBody": {"content": {media_type: {"schema": schema, **fields}}}}


def fields(**properties):
    return {"type": "object", "properties": properties}
