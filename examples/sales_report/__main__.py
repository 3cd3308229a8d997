import base64
import hashlib
import sys
from pathlib import Path

from examples.sales_report.standins import analyst, sales_csv
from examples.stage import Recorder, stage

REQUEST = "Total last month's sales by region from this CSV, chart it, and mail it to the manager."
INSTRUCTIONS = (
    "You are the sales team's analyst. The manager is manager@example.com. Keep what you make in team/reports."
)

with Recorder() as mail, stage(analyst) as on:
    on.admin.post(
        "/tools",
        name="send_mail",
        description="Sends an email with one attachment.",
        input_schema={
            "type": "object",
            "properties": {name: {"type": "string"} for name in ("to", "subject", "text", "attachment")},
            "required": ["to", "subject", "text"],
        },
        file_arguments=["attachment"],
        describe='"Mail " + args.attachment + " to " + args.to',
        http={"method": "POST", "url": mail.url},
        risk="medium",
        side_effects={"access": "write", "summary": "Sends an email"},
    )
    on.admin.post(
        "/agents", name="analyst", instructions=INSTRUCTIONS, tools=["send_mail"], builtins=["files", "shell"]
    )
    on.admin.post("/workspaces", name="team")
    on.admin.post("/workspaces/team/grants", agent="analyst", prefix="reports", access="write")
    on.admin.send("PUT", "/workspaces/team/files/sales.csv", content=sales_csv())

    print(f"Request: {REQUEST}")
    run = on.admin.settled(on.admin.post("/runs", agent="analyst", input=REQUEST, files=["team/sales.csv"]))
    for call in on.admin.get(f"/runs/{run['id']}/tool-calls")["data"]:
        print(f"  {call['tool_name']}: {call['status']}. {call['note']}")

    [approval] = on.reviewer.get("/approvals", status="pending")["data"]
    [file] = approval["files"]
    seen = on.reviewer.send("GET", f"/workspaces/{file['workspace']}/files/{file['path']}?version={file['version']}")
    print(f"\nThe reviewer reads: {approval['summary']}")
    print(
        f"  Attachment: {file['media_type']}, {file['size']} bytes, SHA-256 {hashlib.sha256(seen.content).hexdigest()}"
    )
    print(f"  Mails sent so far: {len(mail.received)}")
    on.reviewer.post(f"/approvals/{approval['id']}/approve")

    run = on.admin.settled(run)
    [sent] = [request.json() for request in mail.received]
    chart = base64.b64decode(sent["attachment"]["content_base64"])
    print(f"\nThe run is {run['status']}. {sent['to']} received:\n{sent['text']}")
    print(f"  Attachment: {sent['attachment']['filename']}, SHA-256 {hashlib.sha256(chart).hexdigest()}")
    if sys.argv[1:]:
        Path(sys.argv[1]).write_bytes(chart)
