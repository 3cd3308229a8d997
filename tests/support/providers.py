"""Strict stand-ins for each kind of model provider, written from the makers' SDKs and documentation.

Each checks its own URL, credential and body, and then lets the scripted model answer, so one script suits them all.
"""

import base64
import hashlib
import hmac
import json
import re
import secrets
import struct
import zlib
from dataclasses import replace
from email.message import Message
from functools import cache
from urllib.parse import parse_qsl, quote, unquote

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from retinue.demo.fake_model_rules import InvalidRequest
from retinue.demo.loopback import Request, Response, json_response
from tests.support.fakes import ScriptedModel

VERSION = "2026-10-21"


def require(condition, message, status=400):
    if not condition:
        raise InvalidRequest(message, status)


class Provider(ScriptedModel):
    """Anthropic's own API, and the base of the others."""

    kind, fields, model_id = "anthropic", {}, "claude-sonnet-5-6"

    def __init__(self):
        super().__init__()
        self.received, self.issued = [], []  # The requests as they were sent, and the tokens given out.

    @property
    def credential(self):
        return self.key

    def register(self, company, name="cloud", **fields):
        company.founder.post("/credentials", name=name, value=self.credential)
        given = {"name": name, "kind": self.kind, "credential": name, "base_url": self.url}
        return company.founder.post("/model-providers", **given | self.fields | fields)

    def will_answer(self, status, message="Something went wrong.", headers=None):
        error = self.make_error(status, message)
        self.answers.append(replace(error, headers={**error.headers, **(headers or {})}))

    def answer(self, request):
        self.received.append(request)
        try:
            if response := self.answer_token_request(request):
                return response
            body = self.read_request(request)
        except InvalidRequest as refusal:
            return self.refuse(refusal)
        headers = Message()
        headers["Authorization"], headers["anthropic-version"] = f"Bearer {self.key}", VERSION
        response = super().answer(Request("POST", "/v1/messages", headers, json.dumps(body).encode()))
        return response if isinstance(response.body, bytes) else self.write_stream(response)

    def refuse(self, refusal):
        self.refusals.append(str(refusal))
        return self.make_error(refusal.status, str(refusal))

    def issue_token(self):
        self.issued.append(f"token-{secrets.token_hex(12)}")
        return json_response({"access_token": self.issued[-1], "expires_in": 3599, "token_type": "Bearer"})

    def has_token(self, request):
        return request.headers["Authorization"] in [f"Bearer {token}" for token in (self.key, *self.issued)]

    def answer_token_request(self, request):
        return None

    def read_request(self, request, path="/v1/messages"):
        require(request.target == path, "Not found", 404)
        require(self.is_authorized(request), "invalid credential", 401)
        require(request.headers["anthropic-version"] == VERSION, "anthropic-version: header is required")
        return request.json()

    def is_authorized(self, request):
        return self.has_token(request)

    def write_stream(self, response):
        return response

    def make_error(self, status, message):
        return json_response({"type": "error", "error": {"type": f"error_{status}", "message": message}}, status)


def read_frame(frame):
    return json.loads(frame.partition(b"data: ")[2])


class Mantle(Provider):
    kind, fields, model_id = "bedrock", {"region": "eu-central-1"}, "anthropic.claude-sonnet-5-6"
    service = "bedrock-mantle"
    key_id, secret, session_token = "AKIA" + "TENANT0123456789", "tenants/secret+" + "k" * 25, None

    @property
    def credential(self):
        return ":".join(filter(None, [self.key_id, self.secret, self.session_token]))

    def register(self, company, name="cloud", **fields):
        path = "/anthropic" if self.service == "bedrock-mantle" else ""
        return super().register(company, name, **{"base_url": self.url + path} | fields)

    def read_request(self, request):
        return super().read_request(request, "/anthropic/v1/messages")

    def is_authorized(self, request):
        """Accept a Bedrock API key, or check Signature Version 4 as AWS's documentation describes it."""
        pattern = r"AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)"
        if not (parts := re.fullmatch(pattern, request.headers["Authorization"] or "")):
            return self.has_token(request)
        key_id, scope, names, signature = parts.groups()
        stamp = request.headers["X-Amz-Date"]
        headers = "".join(f"{name}:{' '.join(request.headers[name].split())}\n" for name in names.split(";"))
        canonical = ["POST", quote(request.target), "", headers, names, hashlib.sha256(request.body).hexdigest()]
        digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
        key = f"AWS4{self.secret}".encode()
        for part in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{stamp}\n{scope}\n{digest}"]:
            key = hmac.digest(key, part.encode(), "sha256")
        expected = (self.key_id, f"{stamp[:8]}/eu-central-1/{self.service}/aws4_request", key.hex(), self.session_token)
        return "host" in names and (key_id, scope, signature, request.headers["X-Amz-Security-Token"]) == expected


class Bedrock(Mantle):
    service, model_id = "bedrock", "eu.anthropic.claude-sonnet-5-6"

    def read_request(self, request):
        require(path := re.fullmatch(r"/model/([^/]+)/invoke-with-response-stream", request.target), "Not found", 404)
        require(self.is_authorized(request), "The security token included in the request is invalid.", 403)
        require(len(request.body) <= 20_000_000, "Input is too long for requested model.")
        body = request.json()
        version = "bedrock-2023-05-31" if re.search("-4-[56]", path[1]) else VERSION
        require(body.pop("anthropic_version", None) == version, "Invalid API version")
        require(not body.keys() & {"model", "stream", "cache_control"}, "Extra inputs are not permitted")
        body.pop("anthropic_beta", None)
        return body | {"model": unquote(path[1]), "stream": True}

    def write_stream(self, response):
        def encode(event):
            if event["type"] == "error":
                headers = {":message-type": "exception", ":exception-type": "modelStreamErrorException"}
                return aws_frame(headers, {"message": event["error"]["message"]})
            chunk = {"bytes": base64.b64encode(json.dumps(event).encode()).decode(), "p": "abc"}
            return aws_frame({":message-type": "event", ":event-type": "chunk"}, chunk)

        frames = map(encode, map(read_frame, response.body))
        halves = (half for frame in frames for half in (frame[:20], frame[20:]))
        headers = {"Content-Type": "application/vnd.amazon.eventstream", "x-amzn-RequestId": "req_from_aws"}
        return Response(200, halves, headers)

    def make_error(self, status, message):
        return json_response({"message": message}, status, {"x-amzn-ErrorType": f"error_{status}:http://aws.test/"})


def aws_frame(headers, payload):
    head = b"".join(
        struct.pack(f">B{len(name)}sBH{len(text)}s", len(name), name.encode(), 7, len(text), text.encode())
        for name, text in headers.items()
    )
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(head) + len(body), len(head))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + head + body
    return frame + struct.pack(">I", zlib.crc32(frame))


@cache
def rsa_key():
    return rsa.generate_private_key(65537, 2048)


class Vertex(Provider):
    kind, fields = "vertex", {"region": "europe-west1", "project": "acme-agents"}

    @property
    def key_file(self):
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return {
            "type": "service_account",
            "project_id": "acme-agents",
            "private_key_id": self.key,
            "private_key": rsa_key().private_bytes(*form).decode(),
            "client_email": "agents@acme-agents.iam.example",
            "token_uri": f"{self.url}/token",
        }

    @property
    def credential(self):
        return json.dumps(self.key_file, indent=2) + "\n"

    def answer_token_request(self, request):
        if request.target != "/token":
            return None
        form = dict(parse_qsl(request.body.decode()))
        require(form["grant_type"] == "urn:ietf:params:oauth:grant-type:jwt-bearer", "unsupported_grant_type")
        audience = "https://oauth2.googleapis.com/token"
        claims = jwt.decode(form["assertion"], rsa_key().public_key(), ["RS256"], audience=audience)
        require(claims["scope"] == "https://www.googleapis.com/auth/cloud-platform", "invalid_scope")
        if claims["iss"] != self.key_file["client_email"]:
            return json_response({"error": "invalid_grant", "error_description": "Account not found"}, 400)
        return self.issue_token()

    def read_request(self, request):
        pattern = "/v1/projects/acme-agents/locations/[a-z0-9-]+/publishers/anthropic/models/([^/]+):streamRawPredict"
        require(path := re.fullmatch(pattern, request.target), "Not found", 404)
        require(self.has_token(request), "Request had invalid authentication credentials.", 401)
        body = request.json()
        require(body.pop("anthropic_version", None) == VERSION, "anthropic_version: Field required")
        require("model" not in body, "model: Extra inputs are not permitted")
        return body | {"model": unquote(path[1])}

    def make_error(self, status, message):
        return json_response([{"error": {"code": status, "message": message, "status": f"error_{status}"}}], status)


class Foundry(Provider):
    kind = "foundry"
    entra_url = None  # MSAL insists on TLS, so a test that uses a service principal sets this.

    def principal(self, **changes):
        printed = {"clientId": "app-1", "clientSecret": self.key, "tenantId": "contoso"}
        return json.dumps(printed | {"activeDirectoryEndpointUrl": self.entra_url} | changes, indent=2)

    def answer_token_request(self, request):
        oauth = f"{self.entra_url}/contoso/oauth2/v2.0"
        if request.target == "/contoso/v2.0/.well-known/openid-configuration":
            return json_response({"authorization_endpoint": f"{oauth}/authorize", "token_endpoint": f"{oauth}/token"})
        if request.target != "/contoso/oauth2/v2.0/token":
            return None
        form = dict(parse_qsl(request.body.decode()))
        require(form["grant_type"] == "client_credentials", "unsupported_grant_type")
        require(form["scope"] == "https://ai.azure.com/.default", "invalid_scope")
        if (form["client_id"], form["client_secret"]) != ("app-1", self.key):
            why = f"AADSTS7000215: {form['client_secret']} is invalid."
            return json_response({"error": "invalid_client", "error_description": why}, 401)
        return self.issue_token()

    def read_request(self, request):
        return super().read_request(request, "/anthropic/v1/messages")

    def is_authorized(self, request):
        return request.headers["x-api-key"] == self.key or request.headers.get("Authorization", "")[7:] in self.issued

    def make_error(self, status, message):
        return json_response({"error": {"code": f"error_{status}", "message": message}}, status)


class OpenAI(Provider):
    kind, model_id = "openai", "our-model"
    fields = {"tiers": {"balanced": "our-model"}, "prices": {"our-model": {"input": 2, "output": 10, "cache_read": 1}}}
    FINISH_REASONS = {"end_turn": "stop", "tool_use": "tool_calls", "max_tokens": "length", "refusal": "content_filter"}

    def will_stream(self, *deltas, finish_reason="tool_calls", usage=None):
        """Send exactly these deltas, as a look-alike server might."""
        chunks = [chunk_of(delta) for delta in deltas] + [chunk_of({}, finish_reason)] * bool(finish_reason)
        chunks += [{"choices": [], "usage": usage}] if usage else []
        self.answers.append(Response(200, b"".join(map(data_of, chunks)), {"Content-Type": "text/event-stream"}))

    def read_request(self, request):
        require(request.target == "/v1/chat/completions", "Not found", 404)
        require(self.has_token(request), "Incorrect API key provided", 401)
        body = request.json()
        known = {"model", "messages", "tools", "stream", "stream_options", "max_completion_tokens", "reasoning_effort"}
        require(body.keys() <= known, f"Unrecognized request argument supplied: {body.keys() - known}")
        require(body.get("stream_options") == {"include_usage": True}, "This stand-in always streams its usage")
        tools = [tool["function"] for tool in body["tools"] if tool["type"] == "function"]
        require(all("properties" in tool["parameters"] for tool in tools), "object schema missing properties")
        require(not re.search(r'\{"type": "array"(?![^{}]*"items")', json.dumps(tools)), "array schema missing items")
        messages = body["messages"]
        system = {"system": messages.pop(0)["content"]} if messages[0]["role"] == "system" else {}
        return system | {
            "model": body["model"],
            "max_tokens": body["max_completion_tokens"],
            "stream": body["stream"],
            "cache_control": {"type": "ephemeral"},
            "tools": [{"name": tool["name"], "input_schema": tool["parameters"]} for tool in tools],
            "messages": list(map(self.read_message, messages)),
        }

    def read_message(self, message):
        role, content = message["role"], message["content"]
        if role == "tool":
            require(message.keys() == {"role", "content", "tool_call_id"}, "Unknown parameter in a tool message")
            require(isinstance(content, str), "A tool message holds only text")
            result = {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": [text_part(content)]}
            return {"role": "user", "content": [result]}
        parts = [text_part(content)] * bool(content) if isinstance(content, str) else list(map(read_part, content))
        for call in message.get("tool_calls", ()):
            require(len(call["id"]) <= 40 and call["type"] == "function", "Invalid tool call")
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            parts.append({"type": "tool_use", "id": call["id"], "name": name, "input": arguments})
        return {"role": role, "content": parts}

    def write_stream(self, response):
        headers = {"Content-Type": "text/event-stream; charset=utf-8", "x-request-id": "req_from_openai"}
        return Response(200, self.write_chunks(map(read_frame, response.body)), headers)

    def write_chunks(self, events):
        usage, index = {}, -1
        for event in events:
            block, delta = event.get("content_block", {}), event.get("delta", {})
            usage |= event.get("message", event).get("usage", {})
            if block.get("type") == "tool_use":
                index += 1
                call = {"index": index, "id": block["id"], "type": "function", "function": {"name": block["name"]}}
                yield data_of(chunk_of({"role": "assistant", "content": None, "tool_calls": [call]}))
            elif piece := delta.get("partial_json"):
                yield data_of(chunk_of({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}))
            elif delta.keys() & {"text", "thinking"}:
                yield data_of(chunk_of({"content": delta.get("text"), "reasoning_content": delta.get("thinking")}))
            elif event["type"] == "message_delta":
                yield data_of(chunk_of({}, self.FINISH_REASONS[delta["stop_reason"]]))
            elif event["type"] == "error":
                yield data_of({"error": {"type": "server_error", "message": event["error"]["message"]}})
            elif event["type"] == "message_stop":
                cached, output = usage.get("cache_read_input_tokens", 0), usage["output_tokens"]
                prompt = usage["input_tokens"] + cached + usage.get("cache_creation_input_tokens", 0)
                counts = {"prompt_tokens": prompt, "completion_tokens": output, "total_tokens": prompt + output}
                counts["prompt_tokens_details"] = {"cached_tokens": cached}
                yield data_of({**chunk_of({}), "choices": [], "usage": counts}) + b"data: [DONE]\n\n"

    def make_error(self, status, message):
        return json_response({"error": {"message": message, "type": f"error_{status}", "code": None}}, status)


def text_part(text):
    return {"type": "text", "text": text}


def read_part(part):
    if part["type"] == "text":
        return part
    is_image = part["type"] == "image_url"
    url = part["image_url"]["url"] if is_image else part["file"]["filename"] and part["file"]["file_data"]
    media_type, data = re.fullmatch(r"data:([\w/]+);base64,(.+)", url).groups()
    source = {"type": "base64", "media_type": media_type, "data": data}
    return {"type": "image" if is_image else "document", "source": source}


def chunk_of(delta, finish_reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}


def data_of(chunk):
    return f"data: {json.dumps(chunk)}\n\n".encode()


EVERY_KIND = [Provider, Bedrock, Mantle, Vertex, Foundry, OpenAI]
