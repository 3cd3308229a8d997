"""The back end of a chat page. It holds the API key, and gives the browser only a stream token.

Run it with `python -m examples.after_sales.chat`.
"""

import secrets
import signal
from contextlib import suppress
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from examples.after_sales.standins import chat_agent
from examples.stage import REVIEWER_PASSWORD, Api, Recorder, add_reviewer, stage
from retinue.demo.loopback import LoopbackServer, Request, Response, json_response

_HERE = Path(__file__).parent
_FILES = {"/": ("chat.html", "text/html"), "/chat.js": ("chat.js", "text/javascript")}
_FOR_THE_CUSTOMER = ("message", "answer", "question", "reply")  # The other entries are notes and reasons.


class ChatServer(LoopbackServer):
    def __init__(self, api: Api) -> None:
        self.api = api
        self.threads: dict[str, str] = {}  # By cookie. A real shop would use its signed-in customer.

    def answer(self, request: Request) -> Response:
        cookie = SimpleCookie(request.headers.get("Cookie", "")).get("chat")
        thread = self.threads.get(cookie.value) if cookie else None
        if request.target in _FILES:
            name, media_type = _FILES[request.target]
            return Response(200, (_HERE / name).read_bytes(), {"Content-Type": f"{media_type}; charset=utf-8"})
        if (request.method, request.target) == ("POST", "/messages"):
            return self.send_message(request.json()["text"], thread)
        if request.target == "/conversation":
            return json_response(self.read_conversation(thread) if thread else None)
        return Response(404)

    def send_message(self, text: str, thread: str | None) -> Response:
        headers = {}
        if not thread:
            thread, session = f"chat-{secrets.token_hex(4)}", secrets.token_urlsafe()
            self.threads[session], headers["Set-Cookie"] = thread, f"chat={session}; HttpOnly; SameSite=Strict"
        self.api.post("/runs", agent="chat", thread=thread, input=text, context={"customer": "C-1042"})
        return json_response({}, headers=headers)

    def read_conversation(self, thread: str) -> dict[str, Any]:
        """Return what was said so far, and the address of a stream that goes on from there."""
        found = self.api.get(f"/threads/{thread}")
        said = [entry for entry in found["entries"] if entry["kind"] in _FOR_THE_CUSTOMER]
        url = urljoin(self.api.url, self.api.post(f"/threads/{thread}/stream-token")["url"])
        return {
            "said": [{"kind": entry["kind"], "text": entry["text"]} for entry in said],
            "status": found["status"],
            "is_taken_over": bool(found["taken_over_at"]),
            "stream": f"{url}&after={said[-1]['id']}",
        }


def load_agent(admin: Api, shop_url: str) -> None:
    manifest = (_HERE / "chat.yaml").read_text().replace("https://shop.example", shop_url)
    admin.send("POST", "/manifest", content=manifest, headers={"Content-Type": "application/yaml"})


def main() -> None:
    with Recorder() as shop, stage(chat_agent, shell=False) as on:
        load_agent(on.admin, shop.url)
        member = on.admin.post("/members", kind="service", name="Chat page", roles=["integrator"])
        key = on.admin.post("/api-keys", name="chat", member=member["id"])["secret"]
        add_reviewer(on.admin, "second.reviewer@example.com")
        with ChatServer(Api(on.admin.url, key)) as chat, suppress(KeyboardInterrupt):
            print(f"Be the customer at {chat.url}. Ask for a refund, write again while it waits, or ask for a person.")
            print(f"Be the reviewer at {on.admin.url}/console/sign-in?tenant=example")
            print(f"as reviewer@example.com, with the password: {REVIEWER_PASSWORD}")
            print("Whoever replies to the customer can no longer approve in that conversation. To approve, sign in")
            print(f"in a private window as second.reviewer@example.com, with the password: {REVIEWER_PASSWORD}")
            print("Ctrl-C stops both.", flush=True)
            signal.pause()


if __name__ == "__main__":
    main()
