import os
import subprocess
from pathlib import Path

from examples.after_sales.standins import PAST_REPAIRS, everyone
from examples.stage import Api, Recorder, stage
from retinue.server.local.stack import RETINUE

REPORT = "My kettle drips from the bottom. It is the K2 or the K20, I think."


def retinue(api: Api, *arguments: str, given: str = "") -> None:
    env = os.environ | {"RETINUE_URL": api.url, "RETINUE_API_KEY": api.key}
    done = subprocess.run([*RETINUE, *arguments], input=given, env=env, text=True, stdout=subprocess.PIPE, check=True)
    print(f"$ retinue {' '.join(arguments)}\n{done.stdout.splitlines()[-1]}\n")


with Recorder() as helpdesk, stage(everyone, shell=False) as on:
    on.admin.post("/credentials", name="helpdesk", value="the-helpdesk-key")
    manifest = Path(__file__).with_name("retinue.yaml").read_text()
    retinue(on.admin, "apply", "-", given=manifest.replace("https://helpdesk.example", helpdesk.url))
    retinue(on.admin, "eval", "after_sales")
    for name, text in PAST_REPAIRS.items():
        on.admin.send("PUT", f"/workspaces/repairs/files/{name}", content=text)

    print(f"Customer: {REPORT}")
    run = on.admin.settled(on.admin.post("/runs", agent="after_sales", input=REPORT, context={"ticket": "T-42"}))
    print(f"Agent, in {run['stage']}: {run['question']}\nCustomer: It says K20.")
    run = on.admin.settled(on.admin.post(f"/runs/{run['id']}/messages", input="It says K20."))
    for call in on.admin.get(f"/runs/{run['id']}/tool-calls")["data"]:
        print(f"  {call['tool_name']}: {call['status']}. {call['rules'][-1]['reason']}")

    [approval] = on.reviewer.get("/approvals", status="pending")["data"]
    print(f"\nIn {run['stage']}, the reviewer reads: {approval['summary']}\nReplies so far: {len(helpdesk.received)}")
    on.reviewer.post(f"/approvals/{approval['id']}/approve")
    run = on.admin.settled(run)
    [reply] = helpdesk.received
    print(f"The run is {run['status']}. The helpdesk got POST {reply.target} {reply.body.decode()}")
