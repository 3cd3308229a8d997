"""A strict stand-in for Slack. It checks messages with the SDK's models, and signs its requests with the SDK."""

import json
import re
import secrets
import time
from itertools import count
from urllib.parse import urlencode

import httpx2
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.signature import SignatureVerifier

from retinue.demo.loopback import LoopbackServer, json_response

CHANNELS = {"#refunds": "C0REFUNDS", "#finance": "C0FINANCE"}
TEAM = "T0ACME"
_ARGUMENTS = {
    "chat.postMessage": {"channel", "text", "blocks", "mrkdwn", "unfurl_links", "unfurl_media"},
    "chat.update": {"channel", "text", "blocks", "ts"},
    "chat.postEphemeral": {"channel", "text", "user"},
}


class Slack(LoopbackServer):
    def __init__(self):
        self.bot_token, self.signing_secret = f"xoxb-{secrets.token_hex(12)}", secrets.token_hex(16)
        self.messages, self.whispers, self.refusals, self.calls = [], [], [], []
        self.override = None
        self._numbers = count(1)

    def connect(self, company, channel="#refunds", **fields):
        keys = {"bot_token": self.bot_token, "signing_secret": self.signing_secret}
        hook = company.admin.post(
            "/webhooks", format="slack_app", url=f"{self.url}/api", channel=channel, **keys | fields
        )
        self.request_url = company.url + hook["request_url"].removeprefix(company.url)
        return hook

    def answer(self, request):
        method, body = request.target.removeprefix("/api/"), request.json()
        self.calls.append(method)
        if self.override:
            return self.override
        if error := self._find_mistake(request, method, body):
            self.refusals.append(error)
            return json_response({"ok": False, "error": error})
        if request.headers["Authorization"] != f"Bearer {self.bot_token}":
            return json_response({"ok": False, "error": "invalid_auth"})
        # Only chat.postMessage takes a channel's name.
        channel = CHANNELS.get(body["channel"], body["channel"]) if method == "chat.postMessage" else body["channel"]
        if channel not in CHANNELS.values():
            return json_response({"ok": False, "error": "channel_not_found"})
        if method == "chat.postEphemeral":
            self.whispers.append((body["user"], body["text"]))
            return json_response({"ok": True})
        if method == "chat.postMessage":
            self.messages.append(message := Message(body, channel=channel, ts=f"1700000000.{next(self._numbers):06}"))
        elif message := next(
            (one for one in self.messages if (one["channel"], one["ts"]) == (channel, body["ts"])), None
        ):
            message.update(body)
        else:
            return json_response({"ok": False, "error": "message_not_found"})
        return json_response({"ok": True, "channel": channel, "ts": message["ts"], "message": message})

    def _find_mistake(self, request, method, body):
        if request.method != "POST" or method not in _ARGUMENTS:
            return "unknown_method"
        if request.headers["Content-Type"] != "application/json; charset=utf-8":
            return "missing_charset"
        if not {"channel", "text"} <= body.keys() <= _ARGUMENTS[method]:
            return "invalid_arguments"
        blocks = body.get("blocks", [])
        try:
            is_valid = len(blocks) <= 50 and [Block.parse(block).to_dict() for block in blocks] == blocks
        except (SlackObjectFormationError, AttributeError):
            is_valid = False
        is_empty = any(not block["text"]["text"] for block in blocks if block["type"] == "section")
        return None if is_valid and not is_empty else "invalid_blocks"

    def build_press(self, message, action, user, team=TEAM):
        button = {"type": "button", "action_ts": f"{time.time():.6f}", **message.buttons[action]}
        payload = {
            "type": "block_actions",
            "user": {"id": user, "username": user.lower(), "team_id": team},
            "team": {"id": TEAM, "domain": "acme"},
            "channel": {"id": message["channel"]},
            "trigger_id": secrets.token_hex(8),
            "message": message,
            "actions": [button],
        }
        return self.sign({"payload": json.dumps(payload)})

    def sign(self, fields, *, age=0):
        body, timestamp = urlencode(fields), str(int(time.time()) - age)
        signature = SignatureVerifier(self.signing_secret).generate_signature(timestamp=timestamp, body=body)
        headers = {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
        return {"content": body, "headers": headers | {"Content-Type": "application/x-www-form-urlencoded"}}

    def send(self, signed):
        return httpx2.post(self.request_url, trust_env=False, timeout=60, **signed)

    def press(self, message, action, user, **options):
        assert self.send(self.build_press(message, action, user, **options)).status_code == 200

    def type_command(self, command, user):
        name, _, text = command.partition(" ")
        fields = {"command": name, "text": text, "team_id": TEAM, "user_id": user, "user_name": user.lower()}
        return self.send(self.sign(fields | {"trigger_id": secrets.token_hex(8)})).json()["text"]

    def link(self, person, user):
        assert self.type_command(person.post("/slack-links/code")["command"], user).startswith("Linked.")


class Message(dict):
    @property
    def buttons(self):
        rows = [block for block in self.get("blocks", ()) if block["type"] == "actions"]
        return {button["action_id"]: button for row in rows for button in row["elements"]}

    @property
    def facts(self):
        """Each bold label, with the text under it."""
        found, label = {}, "Summary"
        for block in self["blocks"]:
            if block["type"] == "context":
                label = re.sub(r"^\*|\*$", "", block["elements"][0]["text"])
            elif block["type"] == "section":
                assert (block["text"]["type"], block["text"]["emoji"]) == ("plain_text", False)
                found.setdefault(label, block["text"]["text"])
        return found
