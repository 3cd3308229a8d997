"""The script that plays all three agents. The tester's scores follow from what the running app really answers."""

import json
from typing import Any

from retinue.demo.fake_model import Answer, calls
from retinue.demo.fake_model_rules import Block, Body

_APP = """\
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        page = '<form><input name="cents"> between <input name="people"><button>Split</button></form>'
        if query := parse_qs(urlsplit(self.path).query):
            cents, people = int(query["cents"][0]), int(query["people"][0])
            shares = [cents // people for place in range(people)]
            page += "".join(f"<li>{share}</li>" for share in shares)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(page.encode())


HTTPServer(("127.0.0.1", int(sys.argv[1])), Page).serve_forever()
"""
_TRY_IT = """
python3 run/app.py 8000 2>/dev/null &
python3 - <<'END'
import json, re, time, urllib.request

def page(query=""):
    for attempt in range(100):
        try:
            return urllib.request.urlopen("http://127.0.0.1:8000/" + query).read().decode()
        except OSError:
            time.sleep(0.1)
    return ""

shares = [int(share) for share in re.findall(r"<li>(\\d+)", page("?cents=1000&people=3"))]
print(json.dumps({"has_form": "<form>" in page(), "shares": shares}))
END
"""
_SPECIFICATION = {
    "goal": "Friends can split a bill.",
    "outcomes": ["A form takes an amount and a number of people.", "The page shows what each of them pays."],
}


def everyone(body: Body) -> Answer:
    brief, messages = body["messages"][0]["content"][0]["text"], body["messages"]
    if brief.startswith("You are the planner"):
        return Answer([_finish({"task": _SPECIFICATION})])
    if brief.startswith("You will evaluate"):
        return Answer([_finish({"agreed": True})])
    if brief.startswith("You evaluate"):
        return Answer([calls("retinue_shell", command=_TRY_IT) if len(messages) == 1 else _scores(messages[-1])])
    return Answer([_next_of_builder(str(messages[-1]))])


def _next_of_builder(last: str) -> Block:
    if "retinue_propose_contract" in last:
        return calls("retinue_propose_contract", criteria=["The shares add up to the bill, to the cent."])
    if "The evaluator agrees" in last:
        return calls("retinue_files_write", path="run/app.py", content=_APP)
    if "has not passed" in last:
        mended = "cents // people + (place < cents % people)"
        return calls("retinue_files_edit", path="run/app.py", old="cents // people", new=mended)
    return _finish("The app is in run/app.py, and it works perfectly.")


def _scores(result: Block) -> Block:
    seen = json.loads(result["content"][0]["content"][-1]["text"])
    adds_up = sum(seen["shares"]) == 1000
    split = f"1000 cents between 3 gave {seen['shares']}, which is {sum(seen['shares'])} in all."
    return _finish(
        {
            "scores": [
                {"criterion": "correct", "score": 9 if adds_up else 3, "evidence": split},
                {
                    "criterion": "starts",
                    "score": 10 * seen["has_form"],
                    "evidence": f"GET / has a form: {seen['has_form']}.",
                },
            ],
            "contract": [{"item": 1, "met": adds_up, "evidence": split}],
            "findings": "Nothing found." if adds_up else "The remainder of the division is lost.",
        }
    )


def _finish(output: Any) -> Block:
    return calls("finish", outcome="success", output=output)
