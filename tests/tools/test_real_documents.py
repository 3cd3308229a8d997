"""Descriptions as real APIs publish them: Swagger 2.0, files, loose schemas, several credentials."""

import json
from email import message_from_bytes
from urllib.parse import unquote
from uuid import UUID

import pytest

from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.tools.openapi.suggestions import suggest_effects
from tests.support.openapi import FORM, LIST, MAP, NUMBER, TEXT, body, document, fields, parameter, ref

FILE, MULTIPART = {"type": "string", "format": "binary"}, "multipart/form-data"
BYTES = bytes(range(256))


def parts_of(request):
    message = message_from_bytes(f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode() + request.body)
    return [
        (part.get_param("name", header="content-disposition"), part.get_filename(), part["Content-Type"], data)
        for part in message.get_payload()
        for data in [part.get_payload(decode=True)]
    ]


def swagger(*parameters, path="/x", **more):
    return {"swagger": "2.0", "paths": {path: {"post": {"operationId": "act", "parameters": parameters}}}, **more}


def secured(schemes, **operation):
    described = document({"/x": {"post": {"operationId": "act", **operation}}})
    return described | {"components": {"securitySchemes": schemes}}


def api_key(name, place="header"):
    return {"type": "apiKey", "in": place, "name": name}


def test_swagger_is_fetched_from_its_api_and_sent_to_its_base_path(acme, service, calls_act):
    lists = [
        {"name": name, "in": "query", **LIST, **({"collectionFormat": name} if name != "usual" else {})}
        for name in ("usual", "multi", "pipes", "tsv")
    ]
    pet = {"name": "pet", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
    token = {"name": "token", "in": "query", "type": "string", "required": True, "description": "Authentication token."}
    definitions = {"Pet": fields(tag={"type": "string", "x-nullable": True})}
    described = swagger({"name": "id", "in": "path", "type": "integer"}, *lists, pet, token, path="/pets/{id}")
    service.reply = lambda request: json_response(described | {"basePath": "/api/v1", "definitions": definitions})
    acme.admin.post("/tool-sources", name="api", openapi={"url": f"{service.url}/swagger.json"})
    service.received.clear()
    request = calls_act({"id": 7, "tag": None} | {one["name"]: ["a", "b"] for one in lists})
    assert unquote(request.target) == "/api/v1/pets/7?usual=a,b&multi=a&multi=b&pipes=a|b&tsv=a\tb"
    assert request.json() == {"tag": None}


def test_a_reviewer_opens_the_file_of_a_swagger_form_and_the_api_gets_it(acme, imports, plays, service, worker):
    form = [{"name": "attachment", "in": "formData", "type": "file"}, {"name": "n", "in": "formData", **NUMBER}]
    imports(swagger(*form))
    acme.agent(acme.admin.post("/tools/act/accept", risk="high"))
    acme.workspace("shared", {"agent": "support"})
    acme.admin.put_file("shared/a b.zip", BYTES)
    run = plays(calls("act", attachment="shared/a b.zip", n=2))
    [approval] = acme.reviewer.inbox()
    assert acme.reviewer.file("{workspace}/{path}".format(**approval["files"][0])) == BYTES
    acme.reviewer.approves(approval)
    worker.drain()
    assert parts_of(service.received[0]) == [
        ("n", None, None, b"2"),
        ("attachment", "a b.zip", "application/zip", BYTES),
    ]
    [exchange] = acme.auditor.get(f"/tool-calls/{run.calls()[0]['id']}/evidence")["calls"]
    assert "shared/a b.zip" in exchange["sent"]["body"]


def test_a_multipart_body_has_json_parts_several_files_and_a_field_named_like_a_parameter(sends):
    schema = {
        "allOf": [
            fields(files={"type": "array", "items": FILE}),
            fields(id=TEXT, meta=MAP, none=TEXT | {"nullable": True}),
        ]
    }
    arguments = {"id": "1", "body_id": "2", "meta": {"a": 1}, "none": None, "files": ["shared/a.txt", "shared/b"]}
    request = sends(body(schema, MULTIPART), arguments, path="/{id}", files={"a.txt": b"A", "b": BYTES})
    assert parts_of(request) == [
        ("id", None, None, b"2"),
        ("meta", None, "application/json", b'{"a":1}'),
        ("files", "a.txt", "text/plain", b"A"),
        ("files", "b", "application/octet-stream", BYTES),
    ]


@pytest.mark.parametrize(
    ("content", "arguments", "sent_type", "sent"),
    [
        ({"application/octet-stream": {"schema": FILE}}, {"file": "shared/a.png"}, "application/octet-stream", BYTES),
        ({"image/jpeg": {}, "image/png": {}}, {"file": "shared/a.png"}, "image/png", BYTES),
        ({"*/*": {"schema": FILE}}, {"file": "shared/a.png"}, "image/png", BYTES),
        ({"*/*": {}}, {"file": "shared/a.png"}, "image/png", BYTES),
        ({"text/markdown": {"schema": TEXT}}, {"body": "# Zoë"}, "text/markdown", "# Zoë".encode()),
        ({"application/xml": {"schema": MAP}}, {"body": "<a/>"}, "application/xml", b"<a/>"),
        (
            {f"application/{kind}-patch+json": {"schema": MAP} for kind in ("json", "merge", "strategic-merge")},
            {"body": {"a": 1}},
            "application/merge-patch+json",
            b'{"a":1}',
        ),
        (
            {f"application/{kind}-patch+json": {"schema": LIST} for kind in ("merge", "json")},
            {"body": ["a"]},
            "application/json-patch+json",
            b'["a"]',
        ),
        ({"application/json; version=2": {"schema": fields(a=TEXT)}}, {}, "application/json; version=2", b"{}"),
    ],
)
def test_a_body_goes_in_a_media_type_that_fits_it(sends, content, arguments, sent_type, sent):
    request = sends({"requestBody": {"content": content}}, arguments, files={"a.png": BYTES})
    assert (request.headers["Content-Type"], request.body) == (sent_type, sent)


def test_a_put_is_not_sent_without_its_file(sends):
    assert '"file" is a required' in sends(body(FILE, "application/octet-stream"), {}, method="put").replace("\\", "")


CLOSED = {"additionalProperties": False}
SHARED = {
    "User": fields(id=TEXT) | CLOSED,
    "Pet": {"oneOf": [ref("Cat")], "discriminator": {"propertyName": "kind"}, **fields(kind=TEXT)},
    "Cat": {"allOf": [ref("Pet"), fields(lives=NUMBER)]},
}


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"oneOf": [{"required": ["name"]}, {"required": ["name", "companies"]}]}, {"name": 1, "companies": 2}, {}),
        ({"nullable": True, "allOf": [ref("User")]}, None, 1),
        ({"nullable": True, **ref("User")}, None, 1),
        ({"type": "string", "nullable": True, "enum": ["a"]}, None, "b"),
        ({"allOf": [ref("User"), fields(age=NUMBER)]}, {"id": "1", "age": 2}, {"id": 1}),
        (ref("User"), {"id": "1"}, {"other": 1}),
        (ref("Pet"), {"kind": "cat", "lives": 9}, {"lives": "9"}),
        ({"type": "string", "enum": [1, 2]}, "1", "3"),
        ({"type": "integer", "enum": ["1"]}, 1, 3),
        ({"type": "array", "items": TEXT, "enum": ["a", "b"]}, ["b"], ["c"]),
        ({"type": "Long", "minimum": "1", "maxLength": -1, "required": True}, 1, 0),
        ({"type": "string", "pattern": "/^[a-z]+$/i"}, "Abc", 1),
        (fields(deep=ref("Absent")), {"deep": 1}, 1),
    ],
)
def test_a_loose_schema_takes_what_the_api_takes(acme, imports, schema, valid, invalid, service):
    imports(document({"/x": {"post": {"operationId": "act", **body(fields(a=schema))}}}, "3.0.3", **SHARED))
    acme.admin.post("/tools/act/accept", side_effects={"access": "read"})
    acme.admin.post("/tools/act/try", arguments={"a": valid})
    assert acme.admin.refused("POST", "/tools/act/try", arguments={"a": invalid})["attr"] == "arguments"
    assert [request.json() for request in service.received] == [{"a": valid}]


def test_a_field_that_only_an_example_shows_can_be_sent(sends):
    assert sends(body(fields(a=TEXT), example={"a": "1", "b": 2}), {"b": 3}).json() == {"b": 3}


def test_a_null_is_left_out_of_the_query_and_rules_do_not_take_it_for_a_value(acme, sends, plays):
    optional = parameter("owner", schema={"anyOf": [TEXT, {"type": "null"}]})
    assert sends({"parameters": [optional]}, {"owner": None}).target == "/x"
    acme.admin.post("/policies", name="only one", tool="act", when="!has(args.owner)", gate="deny")
    assert plays(calls("act", owner=None), calls("act", owner="ann")).call_statuses() == ["denied", "succeeded"]


@pytest.mark.parametrize(
    ("path", "parameters", "arguments", "target"),
    [
        ("/files/{id}#trash", [], {"id": "1"}, "/files/1"),
        ("/files?mode=raw&q={q}", [parameter("mode", required=True)], {"q": "a"}, "/files?mode=raw&q=a"),
        ("/a{id}", [parameter("id", "path", LIST, style="matrix")], {"id": ["1", "2 /"]}, "/a;id=1,2%20%2F"),
        ("/a{id}", [parameter("id", "path", style="label")], {"id": "1"}, "/a.1"),
    ],
)
def test_a_path_is_sent_without_what_only_tells_operations_apart(sends, path, parameters, arguments, target):
    assert sends({"parameters": parameters}, arguments, path=path).target == target


@pytest.mark.parametrize(
    ("types", "accept"),
    [
        (["application/pdf"], "application/pdf"),
        (["text/csv", "application/vnd.shop+json"], "application/vnd.shop+json"),
        (["application/xml", "application/json"], "application/json, */*;q=0.5"),
    ],
)
def test_a_request_asks_for_what_the_operation_answers(sends, types, accept):
    responses = {"200": {"content": {one: {} for one in types}}, "404": {"content": {"application/json": {}}}}
    assert sends({"responses": responses}, {}).headers["Accept"] == accept


@pytest.mark.parametrize(
    ("operation", "arguments", "find_key"),
    [
        (
            {"parameters": [parameter("PayPal-Request-Id", "header", required=True)]},
            {},
            lambda r: r.headers["PayPal-Request-Id"],
        ),
        (
            body(fields(idempotency_key=TEXT) | {"required": ["idempotency_key"]}),
            {},
            lambda r: r.json()["idempotency_key"],
        ),
        (body(fields(clientIdempotencyKey=TEXT)), {}, lambda r: r.json()["clientIdempotencyKey"]),
        (
            body(fields(idempotencyKey=TEXT, a=TEXT), FORM),
            {},
            lambda r: r.body.decode().removeprefix("idempotencyKey="),
        ),
        (
            body({"anyOf": [fields(idempotency_key=TEXT) | {"required": ["idempotency_key"]}]}),
            {"body": {}},
            lambda r: r.json()["idempotency_key"],
        ),
        (
            {"parameters": [parameter("Idempotency-Key", "header", TEXT | {"format": "uuid"})]},
            {},
            lambda r: "call_" + UUID(r.headers["Idempotency-Key"]).hex,
        ),
        (
            body(fields(request_id=TEXT | {"maxLength": 32, "description": "For idempotency."})),
            {},
            lambda r: "call_" + r.json()["request_id"],
        ),
    ],
)
def test_an_idempotency_key_is_the_calls_id(acme, sends, operation, arguments, find_key):
    assert find_key(sends(operation, arguments)) == acme.admin.list("/tool-calls")[0]["id"]
    # A description alone is too little to let a payment be sent again.
    is_named = "request_id" not in json.dumps(operation)
    assert acme.admin.get("/tools/act")["suggestion"]["side_effects"]["idempotent"] == is_named


@pytest.mark.parametrize(
    "key",
    [
        parameter("X-Request-Id", "header", description="For tracing. It is not an idempotency key."),
        parameter("Idempotency-Key", "header", deprecated=True),
        parameter("idempotency_key", description="Deprecated and ignored."),
        parameter("original_idempotency_key"),
    ],
)
def test_a_key_that_may_do_nothing_does_not_suggest_that_a_retry_is_safe(acme, imports, key):
    imports(secured({}, parameters=[key]))
    assert not acme.admin.get("/tools/act")["suggestion"]["side_effects"]["idempotent"]


def test_only_what_authenticates_the_call_is_taken_for_a_credential(acme, imports):
    described = {
        "public_key": "SSH public key used for authentication.",
        "secret": "Shared secret to authenticate the request.",
        "author_key": "The author key.",
        "token": "Authentication token. Requires scope: chat.",
    }
    schema = fields(**{name: TEXT | {"description": text} for name, text in described.items()})
    parameters = [
        parameter("api_key", description="The key to revoke."),
        parameter("X-Api-Key", "header", required=True),
    ]
    acme.admin.post("/credentials", name="key", value="a-long-enough-key")
    operation = {"security": [{"B": []}], "parameters": parameters, **body(schema | {"required": [*described]})}
    source = imports(secured({"B": {"type": "http", "scheme": "bearer"}}, **operation), auth={"credential": "key"})
    assert list(acme.admin.get("/tools/act")["input_schema"]["properties"]) == ["api_key", *list(described)[:3]]
    assert ["header X-Api-Key" in warning for warning in source["warnings"]] == [True]


@pytest.mark.parametrize(
    ("name", "description"), [("api_key", "Your API key, used to verify your identity."), ("token", "Your auth token")]
)
def test_the_callers_own_key_is_not_left_for_the_model(acme, imports, name, description):
    [warning] = imports(secured({}, parameters=[parameter(name, required=True, description=description)]))["warnings"]
    assert (f"query {name}" in warning, acme.admin.get("/tools/act")["input_schema"]["properties"]) == (True, {})


def test_a_required_accept_header_is_sent_whatever_its_type(sends):
    accept = parameter("Accept", "header", {"default": "application/vnd.acme.v2"}, required=True)
    assert sends({"parameters": [accept]}, {}).headers["Accept"] == "application/vnd.acme.v2"


def test_headers_that_choose_the_apis_version_are_sent(sends):
    kind = "application/vnd.api+json"
    parameters = [
        parameter("Content-Type", "header", {"enum": [kind]}),
        parameter("Accept", "header", {"default": kind}),
    ]
    request = sends({"parameters": parameters, **body(fields(a=TEXT))}, {})
    assert (request.headers["Content-Type"], request.headers["Accept"]) == (kind, kind)


def test_a_body_that_may_be_json_or_hold_files_takes_files_unless_it_would_lose_structure(acme, imports):
    def either(**more):
        file = {"type": "string", "contentEncoding": "binary"}
        content = {"application/json": {"schema": fields(**more)}, MULTIPART: {"schema": fields(f=file, **more)}}
        return {"post": {"requestBody": {"content": content}}}

    [warning] = imports(document({"/flat": either(a=TEXT), "/nested": either(a=MAP)}))["warnings"]
    assert (acme.admin.get("/tools/post_flat")["file_arguments"], "affects post /nested" in warning) == (["f"], True)


def test_the_key_of_an_earlier_request_stays_an_argument(acme, imports):
    cancel = {"operationId": "cancelByIdempotencyKey", **body(fields(idempotency_key=TEXT))}
    imports(document({"/x": {"get": {"parameters": [parameter("idempotency_key")]}, "post": cancel}}))
    assert [list(tool["input_schema"]["properties"]) for tool in acme.admin.list("/tools")] == [["idempotency_key"]] * 2


def test_creating_a_list_is_not_taken_for_a_search_by_key(acme, imports):
    imports(secured({}, operationId="createList", **body(fields(idempotency_key=TEXT))))
    assert acme.admin.get("/tools/createList")["http"]["idempotency_key"]["name"] == "idempotency_key"


def test_security_that_needs_two_keys_is_named_until_both_are_given(acme, imports, calls_act):
    for name in ("id", "secret", "unused"):
        acme.admin.post("/credentials", name=name, value=f"the-{name}-value")
    schemes = {
        "Id": api_key("X-Id"),
        "Secret": api_key("secret", "query"),
        "Other": {"type": "http", "scheme": "bearer"},
    }
    parameters = [parameter("X-Id", "header"), parameter("Api-Version", "header", required=True)]
    described = secured(schemes, security=[{"Id": [], "Secret": []}], parameters=parameters)
    [warning] = imports(described, security={"Id": {"credential": "id"}})["warnings"]
    assert ("`Secret` (the query secret)" in warning, "`Id`" in warning, "act" in warning) == (True, False, True)
    security = {"Id": {"credential": "id"}, "Secret": {"credential": "secret"}, "Other": {"credential": "unused"}}
    settings = {"security": security, "headers": {"Api-Version": "2"}}
    assert acme.admin.patch("/tool-sources/api", openapi=settings)["warnings"] == []
    request = calls_act({})
    assert (request.target, request.headers["X-Id"]) == ("/x?secret=the-secret-value", "the-id-value")
    assert (request.headers["Api-Version"], request.headers["Authorization"]) == ("2", None)
    evidence = acme.auditor.get(f"/tool-calls/{acme.admin.list('/tool-calls')[0]['id']}/evidence")
    assert "-value" not in json.dumps(evidence)
    error = acme.admin.refused("PATCH", "/tool-sources/api", openapi={"security": {"id": {"credential": "id"}}})
    assert (error["attr"], "Id, Secret, Other" in error["detail"]) == ("openapi.security.id", True)


def test_a_credential_that_the_source_drops_leaves_its_tools(acme, imports):
    acme.admin.post("/credentials", name="key", value="a-long-enough-key")
    both = {"auth": {"credential": "key"}, "extra_auth": [{"credential": "key", "header": "X-Key"}]}
    imports(secured({}), **both)
    acme.admin.post("/tools/act/accept")
    assert acme.admin.patch("/tool-sources/api", openapi={"extra_auth": []})["changed"] == 1
    assert "extra_auth" not in acme.admin.post("/tools/act/accept")["http"]
    assert acme.admin.post("/tool-sources/api/sync")["changed"] == 0
    twice = {"extra_auth": [{"credential": "key"}]}
    assert "Two credentials" in acme.admin.refused("PATCH", "/tool-sources/api", openapi=twice)["detail"]


def test_a_credential_can_go_in_the_body(acme, imports, calls_act):
    acme.admin.post("/credentials", name="key", value="a-long-enough-key")
    imports(
        secured({}, **body(fields(key=TEXT, a=TEXT) | {"required": ["key"]})), auth={"credential": "key", "body": "key"}
    )
    assert calls_act({"a": "1"}).json() == {"a": "1", "key": "a-long-enough-key"}


def test_what_is_left_out_is_said(imports):
    parameters = [parameter("api_key", required=True), parameter("theme", "cookie")]
    warnings = imports(secured({}, parameters=parameters, **body(fields(a=ref("Absent")))))["warnings"]
    for said, warning in zip(["query api_key", "cookie parameter theme", "Absent points at"], warnings, strict=True):
        assert said in warning


@pytest.mark.parametrize(
    ("path", "operation", "risk"),
    [
        ("/auth.revoke", {"description": "Revokes a token."}, "high"),
        ("/auth.revoke", {}, "high"),
        ("/x", {"operationId": "userDeleteAccount"}, "high"),
        ("/x", {"summary": "This endpoint sends a message"}, "medium"),
        ("/x", {"summary": "Refund a payment"}, "medium"),
        ("/x", {"summary": "Logs out the current user"}, "medium"),
        ("/orders/{id}/cancel", {"operationId": "get_orders_id_cancel"}, "high"),
        ("/x", {"operationId": "deleteOrderUsingGET"}, "high"),
        ("/x", {"operationId": "clearHistory"}, "medium"),
        ("/x", {"summary": "Charge customer"}, "medium"),
        ("/x", {"summary": "Modifies a user"}, "medium"),
        ("/orders/{id}/cancel", {"summary": "Returns the cancelled order"}, "high"),
        ("/api?action=delete", {}, "high"),
        ("/files.remote.share", {"description": "Share a remote file into a channel."}, "medium"),
        ("/x", {"summary": "Transfer from one account to another"}, "medium"),
        ("/x", {"summary": "Pay with the saved card"}, "medium"),
        ("/x", {"summary": "Marks as read"}, "medium"),
        ("/x", {"summary": "Deploy"}, "medium"),
        ("/x", {"operationId": "trigger"}, "medium"),
        ("/job/{name}/build", {}, "medium"),
        ("/send/sms", {}, "medium"),
        ("/transfer/{id}", {}, "low"),
        ("/x", {"summary": "Run of a workflow"}, "low"),
        ("/x", {"operationId": "notifyGetList"}, "low"),
        ("/delete/user", {}, "high"),
        ("/updates", {"summary": "Updates for a project"}, "low"),
        ("/refunds/{id}", {"summary": "Refund details"}, "low"),
        ("/pulls/{id}/merge", {"summary": "Check if a pull request has been merged"}, "low"),
        ("/x", {"operationId": "getDeleteStatus"}, "low"),
        ("/deleted-items", {}, "low"),
    ],
)
def test_a_get_that_says_that_it_acts_is_suggested_as_a_write(path, operation, risk):
    effects = suggest_effects("GET", path, operation, has_idempotency_key=False)
    assert (effects.risk, effects.writes, effects.safe_to_retry) == (risk, risk != "low", risk == "low")
