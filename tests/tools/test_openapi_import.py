"""What a document's operations become, and what is skipped or refused."""

import copy
import itertools
import json
from urllib.parse import unquote

import pytest
import yaml

from retinue.demo.loopback import Response
from retinue.tools.openapi import operations
from retinue.tools.openapi.documents import Document
from tests.support.openapi import FORM, LIST, MAP, NUMBER, TEXT, body, document, fields, parameter, ref


@pytest.fixture
def refusal(acme, service):
    def refusal(text):
        error = acme.admin.refused(
            "POST", "/tool-sources", name="api", openapi={"document": text, "base_url": service.url}
        )
        assert acme.admin.list("/tool-sources") == acme.admin.list("/tools") == []
        return error

    return refusal


def test_path_query_header_and_body_each_get_their_arguments(sends):
    parameters = [parameter("id", "path"), parameter("id", schema=NUMBER), parameter("X-Trace", "header")]
    arguments = {"id": "a/b", "query_id": 7, "X-Trace": "t 1", "cents": 40}
    request = sends({"parameters": parameters, **body(fields(cents=NUMBER))}, arguments, path="/orders/{id}")
    assert (request.target, request.headers["X-Trace"], request.json()) == ("/orders/a%2Fb?id=7", "t 1", {"cents": 40})


@pytest.mark.parametrize(
    ("described", "value", "query"),
    [
        ({"schema": LIST}, ["a", "b"], "p=a&p=b"),
        ({"schema": LIST, "explode": False}, ["a", "b"], "p=a,b"),
        ({"schema": LIST, "style": "pipeDelimited"}, ["a", "b"], "p=a|b"),
        ({"schema": LIST, "style": "spaceDelimited"}, ["a", "b"], "p=a b"),
        ({"schema": MAP}, {"a": 1, "b": True}, "a=1&b=true"),
        ({"schema": MAP, "explode": False}, {"a": 1}, "p=a,1"),
        ({"schema": MAP, "style": "deepObject"}, {"a": {"b": [1]}}, "p[a][b][0]=1"),
        ({"content": {"application/json": {"schema": LIST}}}, ["a"], 'p=["a"]'),
    ],
)
def test_a_query_parameter_is_written_in_its_style(sends, described, value, query):
    request = sends({"parameters": [{"name": "p", "in": "query", **described}]}, {"p": value})
    assert (unquote(request.target), request.body) == (f"/x?{query}", b"")


@pytest.mark.parametrize(
    ("parameters", "arguments", "told"),
    [
        ([parameter("p", schema=MAP), parameter("customer")], {"p": {"customer": "C-2"}}, "cannot be a key"),
        ([parameter("p", schema={"allOf": [MAP]})], {"p": {"Cents": 9}}, "cannot be a key"),
        ([parameter("p", schema=MAP)], {"p": {"_method": "DELETE"}}, "cannot be a key"),
        ([parameter("p", schema=LIST, explode=False)], {"p": ["a,b"]}, "no item can contain it"),
        ([parameter("p", schema=MAP, style="deepObject")], {"p": {"a][b": 1}}, "square bracket"),
        ([parameter("X-Trace", "header")], {"X-Trace": "a\r\nHost: b"}, "printable ASCII"),
        ([parameter("X-HTTP-Method-Override", "header")], {"X-HTTP-Method-Override": "DELETE"}, "no argument named"),
        ([parameter("Idempotency-Key", "header")], {"Idempotency-Key": "mine"}, "no argument named"),
    ],
)
def test_no_argument_poses_as_another_or_steers_the_request(sends, parameters, arguments, told):
    assert told in sends({"parameters": parameters, **body(fields(cents=NUMBER))}, arguments)


def test_a_form_body(sends):
    described = body(fields(to=TEXT, tags=LIST, more=MAP, meta=MAP), FORM, encoding={"meta": {"style": "deepObject"}})
    request = sends(described, {"to": "+1 & \u00e9", "tags": ["a", "b"], "more": {"a": 1}, "meta": {"k": "v"}})
    assert request.headers["Content-Type"] == FORM
    assert request.body == b"to=%2B1%20%26%20%C3%A9&tags=a&tags=b&more=%7B%22a%22%3A1%7D&meta%5Bk%5D=v"


@pytest.mark.parametrize(("schema", "value"), [(LIST, ["a"]), (fields(id=TEXT), {"id": "inner"}), (MAP, {"any": 1})])
def test_a_body_that_cannot_be_flattened_is_one_argument(sends, schema, value):
    described = body(schema, "application/merge-patch+json")
    request = sends(described, {"id": "outer", "body": value}, path="/{id}", method="delete")
    assert (request.target, request.json()) == ("/outer", value)
    assert request.headers["Content-Type"] == "application/merge-patch+json"


def test_circular_references_and_keys_that_the_model_api_refuses(sends, model):
    node = fields(**{"$top": NUMBER, "children": {"type": "array", "items": ref("Node")}, "owner": ref("Owner")})
    tree = {"$top": 1, "children": [{"owner": {"pet": {"$top": 2}}}]}
    request = sends(body(ref("Node")), tree, Node=node, Owner=fields(pet=ref("Node")))
    assert (request.json(), "$top" in json.dumps(model.requests[0]["tools"])) == (tree, False)


def test_schemas_that_all_refer_to_each_other_are_followed_only_so_far(acme, sends):
    chain = {f"S{n}": fields(next={"oneOf": [ref(f"S{(n + 1) % 300}"), TEXT]}) for n in range(300)}
    value = "end"
    for _ in range(7):
        value = {"next": value}
    assert sends(body(ref("S0")), value, **chain).json() == value
    assert len(acme.admin.get("/tools/act")["input_schema"]["$defs"]) == 7


def test_the_keywords_of_3_0_become_json_schema(acme, imports):
    base = fields(
        id={"type": "string", "readOnly": True}, note={"type": "string", "nullable": True, "pattern": "^{a}$"}
    )
    cents = {"type": "integer", "minimum": 0, "exclusiveMinimum": True, "required": True}
    schema = {"allOf": [ref("Base"), fields(cents=cents) | {"required": ["id"]}], "required": ["id", "cents"]}
    imports(document({"/x": {"post": {"operationId": "act", **body(schema)}}}, "3.0.3", Base=base))
    assert acme.admin.get("/tools/act")["input_schema"] == {
        "type": "object",
        "properties": {"note": {"type": ["string", "null"]}, "cents": {"type": "integer", "exclusiveMinimum": 0}},
        "required": ["cents"],
    }


def test_a_key_that_the_credential_does_not_supply_is_a_reason_to_skip(acme, service):
    acme.admin.post("/credentials", name="api", value="admin")
    keys = [parameter(name, required=True) for name in ("key", "token")]
    described = document({"/admin/one": {"get": {"parameters": keys[:1]}}, "/two": {"get": {"parameters": keys}}})
    described["components"]["securitySchemes"] = {one["name"]: one | {"type": "apiKey"} for one in keys}
    service.reply = lambda request: Response(body=json.dumps(described).encode())
    openapi = {"url": service.url, "base_url": service.url, "auth": {"credential": "api", "query": "key"}}
    [skipped] = acme.admin.post("/tool-sources", name="api", openapi=openapi)["skipped"]
    [tool] = acme.admin.list("/tools")
    assert ("token" in skipped["reason"], tool["input_schema"]["properties"]) == (True, {})
    assert tool["http"]["url"] == f"{service.url}/admin/one"  # The password is a word of it.


def test_names_fit_the_model_api_and_never_clash(acme, imports, service):
    acme.tool(service.url, "taken")
    names = [
        "taken",
        "finish",
        "retinue_runs_list",
        "cr\u00e9er / x",
        "twice",
        "twice",
        "twice",
        "\u4e2d",
        "n" * 300,
        None,
    ]
    imports(document({f"/{n}/{{id}}": {"get": {"operationId": name}} for n, name in enumerate(names)}))
    assert [tool["name"] for tool in acme.admin.list("/tools", source="api")][::-1] == [
        *("api_taken", "api_finish", "api_retinue_runs_list", "creer_x", "twice", "api_twice", "t2_twice"),
        *("tool", "n" * 100, "get_9_id"),
    ]


def test_a_bad_operation_is_skipped_with_its_reason_and_nothing_is_fetched(imports, service):
    widening = {f"D{n}": {"allOf": [ref(f"D{n + 1}")] * 30} for n in range(3)} | {"D3": TEXT}
    bad = {
        "outside the document": body({"$ref": f"{service.url}/schema.json"}),
        "outside the document, which": {"parameters": [{"$ref": "file:///nowhere.yaml"}]},
        "points at nothing": body(ref("Absent")),
        "multipart/mixed": body(MAP, "multipart/mixed"),
        "set a cookie": {"parameters": [parameter("session", "cookie", required=True)]},
        "needs a `name`": {"parameters": [{"in": "body"}]},
        "style matrix": {"parameters": [parameter("p", style="matrix", required=True)]},
        "alternatives": body(fields(a=ref("D0"))),
        "circular": body(fields(a=ref("Loop"))),
        "2,000 parameters": {"parameters": [parameter(f"p{n}", required=True) for n in range(2001)]},
        "must be an object": "nonsense",
    }
    paths = {f"/{n}": {"post": operation} for n, operation in enumerate(bad.values())}
    paths |= {"@elsewhere.example/": {"get": {}}, "/trace": {"trace": {}}, "/good": {"get": {}}}
    source = imports(document(paths, Loop=ref("Loop"), **widening))
    assert (source["imported"], service.received) == (1, [])
    source["skipped"].sort(key=lambda one: list(paths).index(one["name"].partition(" ")[2]))
    for reason, skipped in zip([*bad, "slash", "TRACE"], source["skipped"], strict=True):
        assert reason in skipped["reason"], skipped


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("swagger: 2.0", "Swagger 2.0 document has no `paths`"),
        ("swagger: '1.2'", "1.2 is not supported"),
        ("openapi: 4.0.0", "4.0.0 is not supported"),
        ("<html></html>", "no `openapi` field"),
        ('{"openapi": "3.1.0",\n oops}', "line 2"),
        ("openapi: 3.1.0\n\tpaths: {}", "line 2"),
        ("openapi: !!python/object/apply:os.getcwd []", "not acceptable YAML"),
        ("a: &a [*a]", "inside its own anchor"),
        ("? [a]\n: b", "plain keys"),
        ("a: " + "[" * 100_000, "not acceptable YAML"),
        ("a:\n" + "- " * 100_000, "64 levels"),
        ('{"a":' * 100_000, "64 levels"),
        ("\n".join(["a0: &a0 []", *(f"a{n + 1}: &a{n + 1} [*a{n}]" for n in range(99))]), "64 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_a_document_that_cannot_be_read_is_refused_with_the_cause(refusal, text, said):
    error = refusal(text)
    assert (error["attr"], said in error["detail"]) == ("openapi.document", True), error


def test_a_document_that_is_too_large_or_expands_without_bound_is_refused(refusal, monkeypatch):
    def laughs(link):
        return "\n".join(["a0: &a0 {k: v}", *(f"a{n + 1}: &a{n + 1} {link(f'*a{n}')}" for n in range(25))])

    for link in (lambda alias: f"[{', '.join([alias] * 9)}]", lambda alias: f"{{<<: [{alias}, {alias}]}}"):
        assert refusal(laughs(link))["status"] == 413
    assert refusal(f"a: &a {'x' * 10**6}\nb: [{'*a, ' * 100}]")["status"] == 413
    assert refusal("#" * (10 * 2**20 + 1))["status"] == 413
    assert refusal(json.dumps(document({f"/{n}": {"head": {}} for n in range(2001)})))["status"] == 413
    with monkeypatch.context() as patch:
        patch.setattr("retinue.tools.offers.MAX_WORKING_SECONDS", 0)
        assert refusal(json.dumps(document({"/x": {"get": {}}})))["status"] == 413
    monkeypatch.setattr("retinue.tools.offers.MAX_TOTAL_SCHEMA_BYTES", 2**20)
    shared = {f"/{n}": {"post": body(ref("Big"))} for n in range(20)}
    assert refusal(json.dumps(document(shared, Big={"enum": ["x" * 100_000]})))["status"] == 413


CLEAN = """\
openapi: "3.0.0"
paths:
  /caf\u00e9s:
    get:
      operationId: find
      description: |
        Trouve un caf\u00e9.
        Pas un th\u00e9.
      parameters:
        - {name: since, in: query, schema: {type: string, default: "2026-01-31"}}
        - {name: country, in: query, schema: {type: string, enum: ["NO", "on", "12:30", "1_000"]}}
        - {name: codes, in: query, schema: {type: object, properties: {"404": {maximum: 1000.0}, "true": {}}}}
      responses:
        "200": {description: "Fine"}
"""


def test_a_document_as_people_save_it_imports_as_a_clean_one(acme, imports, service):
    as_json, unquoted = json.dumps(yaml.safe_load(CLEAN), indent="\t"), CLEAN.replace('"', "").replace("1000.0", "1e3")
    saved = ["\ufeff" + text.replace("\n", "\r\n") for text in (unquoted, as_json)]
    sources = [imports(text, f"s{n}") for n, text in enumerate([CLEAN, unquoted, as_json, *saved])]
    for encoding in ("utf-8", "utf-16-le"):
        service.reply = lambda request, encoding=encoding: Response(body=saved[0].encode(encoding))
        sources.append(acme.admin.post("/tool-sources", name=encoding, openapi={"url": f"{service.url}/api.yaml"}))
    tools = [acme.admin.list("/tools", source=source["id"])[0] for source in sources]
    [clean, *others] = [(tool["description"], tool["input_schema"], tool["http"]) for tool in tools]
    assert (clean[0], others) == ("Trouve un caf\u00e9.\nPas un th\u00e9.", [clean] * 6)


def places_in(value, way=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, item in items for place in ((*way, key), *places_in(item, (*way, key)))]


RICH = document(
    {
        "/x/{id}": {
            "servers": [{"url": "https://{host}/v1", "variables": {"host": {"default": "a.example"}}}],
            "parameters": [parameter("id", "path", LIST), {"name": "q", "in": "query", "content": {"a/b": {}}}],
            "post": {"summary": "s", **body(ref("A"), FORM, encoding={"m": {"style": "form", "explode": True}})},
            "put": {"parameters": [parameter("h", "header", ref("B"), required=True)], **body(ref("B"))},
        }
    },
    A={"allOf": [fields(m=MAP, r={"readOnly": True}), {"required": ["m"]}], "nullable": True},
    B={"oneOf": [ref("A"), {"type": "array", "items": ref("B"), "enum": [[]], "minimum": 1, "exclusiveMinimum": True}]},
)
RICH["components"]["securitySchemes"] = {"key": {"type": "apiKey", "in": "header", "name": "k"}}
JUNK = [None, True, 7, float("inf"), "", "#", "#/paths", "{", [], [None], [[]], [{}], {}, {"$ref": 1}, {"a": None}]


SWAGGER = {
    **{"swagger": "2.0", "host": "a.example", "basePath": "/v1", "schemes": ["https"], "produces": ["text/csv"]},
    "paths": {
        "/x/{id}?q={q}#a": {
            "post": {
                "consumes": [FORM],
                "tags": ["t"],
                "parameters": [{"name": "f", "in": "formData", "type": "array", "items": {"type": "file"}}],
                "security": [{"key": []}],
            },
            "put": {"parameters": [{"name": "b", "in": "body", "schema": {"$ref": "#/definitions/A"}}]},
            "get": {"parameters": [{"name": "p", "in": "query", "type": "array", "collectionFormat": "tsv"}]},
        }
    },
    "definitions": {"A": fields(idempotency_key=TEXT, n={"type": "integer", "enum": ["1"], "x-nullable": True})},
    "securityDefinitions": {"key": {"type": "apiKey", "in": "header", "name": "k"}},
}
RICH["servers"] = [{"url": "https://a.example"}]
RICH["paths"]["/y"] = {
    "post": {
        "responses": {"200": {"content": {"application/pdf": {}}}},
        "requestBody": {
            "content": {
                "application/json": {"schema": fields(a=TEXT), "examples": {"one": {"value": {"b": 1}}}},
                "multipart/form-data": {
                    "schema": fields(f={"format": "binary", "description": "d"}),
                    "encoding": {"f": {"contentType": "image/png"}},
                },
            }
        },
    }
}


@pytest.mark.parametrize("whole", [RICH, SWAGGER], ids=["OpenAPI 3", "Swagger"])
def test_junk_anywhere_in_a_document_costs_at_most_a_clear_refusal(whole):
    for place, junk in itertools.product(places_in(whole)[1:], JUNK):
        spoiled = part = copy.deepcopy(whole)
        for key in place[:-1]:
            part = part[key]
        part[place[-1]] = junk
        try:
            catalogue = operations.read_offers(Document(spoiled), {})
        except (ValueError, operations.NoServer):
            assert place == ("paths",) or {"servers", "host"} & {*place}
        else:
            assert all(skipped["reason"] for skipped in catalogue.skipped)
