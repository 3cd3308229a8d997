"""Files that come with a run, come back from a tool, or go out with a call."""

import base64
import json
from io import BytesIO

import pytest
from PIL import Image

from retinue.demo.fake_model import calls
from retinue.demo.loopback import Response, json_response
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, route_of
from tests.support.contents import sweep_contents_of
from tests.support.documents import image, pdf
from tests.support.fakes import uses

LONG = {"id": "P-9", "rows": [f"row {n}" for n in range(8000)]}


def download(caller, reference):
    return caller.file(f"{reference['workspace']}/{reference['path']}", version=reference["version"])


def test_a_long_result_goes_to_a_file_and_any_agent_can_read_on(acme, model, service, plays):
    acme.agent(acme.tool(service.url))
    service.reply, asking = lambda request: json_response(LONG), calls("act")
    run = plays(asking, uses("read_result", reference=asking["id"], offset=2000), uses("read_result"))
    long, onward, listed = run.calls()
    whole = download(acme.auditor, *long["result_files"]).decode()
    assert (json.loads(whole), long["result"], onward["result"]) == (LONG, whole[:2000], whole[2000:22_000])
    assert f"`reference` {long['id']} and `offset` 2000" in long["note"]
    assert listed["result"] == f"- {long['id']}: act(), succeeded"
    assert len(model.prompt()) < 30_000

    other = plays(
        uses("read_result", reference=long["id"]),
        uses("read_result", reference=f"run/{long['result_files'][0]['path']}"),
    )
    assert other.call_statuses() == ["failed", "failed"]
    assert (
        acme.service("integrator", agents=[acme.agent(name="other")["id"]]).refused(
            "GET", f"/workspaces/{run['workspace']}/files"
        )["status"]
        == 404
    )
    assert acme.admin.send("PUT", route_of(f"{run['workspace']}/a"), content=b"x").status_code == 403


def test_a_long_result_is_filtered_before_it_is_kept_and_serves_an_undo(acme, service, plays):
    acme.agent(acme.tool(service.url, "refund", kind=ALLOWED_WRITE))
    undo = {"tool": "refund", "arguments": {"id": "result.id"}}
    acme.admin.post(
        "/agents/support/grants", tool=acme.tool(service.url, kind=ALLOWED_WRITE, undo=undo)["id"], hide=["$.card"]
    )
    service.reply = lambda request: json_response({**LONG, "card": "4111"})
    run = plays(calls("act"))
    assert json.loads(download(acme.auditor, *run.calls()[0]["result_files"])) == LONG
    assert acme.integrator.get(f"{run.path}/undo-plan")["can_undo"][0]["arguments"] == {"id": "P-9"}

    service.reply = lambda request: Response(200, image(), {"Content-Type": "image/png"})
    [call] = plays(calls("act")).calls()
    assert (call["status"], call["result_files"], "withheld" in call["note"]) == ("succeeded", [], True)


def test_a_file_that_echoes_the_credential_is_not_kept(acme, service, plays):
    acme.admin.post("/credentials", name="key", value="sekrit-value-123")
    acme.agent(acme.tool(service.url, http={"auth": {"credential": "key"}}))
    service.reply = lambda request: Response(
        200, b"%PDF-" + request.headers["Authorization"].encode(), {"Content-Type": "application/pdf"}
    )
    assert plays(calls("act")).calls()[0]["result_files"] == []


@pytest.mark.parametrize(
    ("data", "kinds"),
    [(image(), ["text", "image"]), (image()[:60], ["text"]), (b"<svg/>", ["text"])],
    ids=["whole", "cut", "svg"],
)
def test_only_a_sound_image_is_shown(acme, model, service, plays, data, kinds):
    acme.agent(acme.tool(service.url))
    service.reply = lambda request: Response(200, data, {"Content-Type": "image/png"})
    run = plays(calls("act"))
    assert [part["type"] for part in model.results()[0]["content"]] == kinds
    assert download(acme.auditor, *run.calls()[0]["result_files"]) == data


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "binary/octet-stream"}])
def test_the_bytes_say_whether_a_result_is_a_file(acme, service, plays, headers):
    acme.agent(acme.tool(service.url))
    replies = iter([pdf("A bill"), image(), b'{"ok": true}'])
    service.reply = lambda request: Response(200, next(replies), headers)
    made = plays(*(calls("act", n=n) for n in range(3))).calls()
    assert [call["result"] or call["result_files"][0]["media_type"] for call in made] == [
        "application/pdf",
        "image/png",
        {"ok": True},
    ]


def test_a_large_image_in_16_bits_of_grey_is_scaled_and_still_grey(acme, model, plays):
    acme.agent()
    acme.workspace("shared", {"member": acme.integrator.id})
    Image.new("I;16", (8200, 600), 30_000).save(scan := BytesIO(), "PNG")
    acme.integrator.put_file("shared/scan.png", scan.getvalue())
    plays(files=["shared/scan.png"])
    seen = Image.open(BytesIO(base64.b64decode(model.requests[0]["messages"][0]["content"][2]["source"]["data"])))
    assert (seen.width, seen.getpixel((5, 5))) == (2000, pytest.approx((116, 116, 116), abs=2))


def test_a_full_quota_costs_the_file_and_not_the_result(acme, operator, model, service, plays):
    operator.patch(f"/tenants/{acme.id}", storage_quota_bytes=10)
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    service.reply = lambda request: json_response(LONG)
    assert plays(calls("act")).call_statuses() == ["succeeded"]
    assert "could not be kept as a file" in model.told()
    assert "Only the first 20,000 characters" in model.told()


def test_runs_take_files_and_images_and_pdfs_reach_the_model_as_such(acme, model, plays):
    acme.agent()
    acme.workspace("shared", {"member": acme.integrator.id, "prefix": "in"})
    given = {
        "photo.jpg": image((4000, 3000), "JPEG"),
        "terms.pdf": pdf("Terms"),
        "a/sales.csv": b"a,1",
        "b/sales.csv": b"b,2",
    }
    for name, data in given.items():
        acme.integrator.put_file(f"shared/in/{name}", data)
    run = plays(uses("read_result", reference="run/input/sales.csv"), files=[f"shared/in/{name}" for name in given])
    _, listing, photo, terms, _ = model.requests[0]["messages"][0]["content"]
    assert "run/input/sales.csv (text/csv, 3 bytes)" in listing["text"]
    assert Image.open(BytesIO(base64.b64decode(photo["source"]["data"]))).size == (2000, 1500)
    assert (terms["type"], base64.b64decode(terms["source"]["data"])) == ("document", given["terms.pdf"])
    assert (run.calls()[0]["result"], [download(acme.reviewer, file) for file in run["files"]]) == (
        "a,1",
        [*given.values()],
    )

    acme.admin.put_file("shared/pay.csv", "Secret")
    for path in ("shared/pay.csv", "shared/in/none", "shared"):
        assert acme.integrator.refused("POST", "/runs", agent="support", input="Hi", files=[path])["attr"] == "files"


def test_erasing_a_run_takes_its_own_files_and_leaves_the_shared_ones(acme, service, plays):
    acme.agent(acme.tool(service.url), builtins=["files"])
    acme.workspace("shared", {"agent": "support"})
    service.reply = lambda request: json_response(LONG)
    run = plays(calls("act"), uses("files_write", path="shared/report.md", content="Kept"))
    acme.admin.post(f"{run.path}/erase")
    sweep_contents_of(acme)
    assert (acme.admin.list(f"/workspaces/{run['workspace']}/versions"), run.calls()[0]["result_files"]) == ([], [])
    assert (acme.admin.file("shared/report.md"), acme.admin.get("/tenant")["stored_bytes"]) == (b"Kept", 4)


@pytest.fixture
def mail(acme, service):
    schema = {"type": "object", "properties": {"to": {"type": "string"}, "attachments": {"type": "array"}}}
    acme.agent(acme.tool(service.url, "mail", kind=REVIEWED_WRITE, input_schema=schema, file_arguments=["attachments"]))
    acme.workspace("shared", {"agent": "support", "prefix": "out", "access": "read"})
    for path in ("out/a.txt", "out/b.txt", "pay.txt"):
        acme.admin.put_file(f"shared/{path}", path)
    return lambda *paths: calls("mail", to="boss@example.com", attachments=list(paths))


def test_the_file_that_a_reviewer_saw_is_the_one_that_is_sent(acme, service, worker, plays, mail):
    run = plays(mail("shared/out/a.txt"))
    [approval] = acme.reviewer.inbox()
    acme.admin.put_file("shared/out/a.txt", "Changed meanwhile")
    assert (approval["files"][0]["copy_of"], download(acme.reviewer, approval["files"][0])) == (
        "shared/out/a.txt",
        b"out/a.txt",
    )
    path = f"/approvals/{approval['id']}/approve"
    assert (
        "may not read" in acme.reviewer.refused("POST", path, arguments={"attachments": ["shared/pay.txt"]})["detail"]
    )
    both = {"attachments": ["shared/out/a.txt", "shared/out/b.txt"]}
    assert "that you may read" in acme.reviewer.refused("POST", path, arguments=both)["detail"]
    acme.admin.post("/workspaces/shared/grants", member=acme.reviewer.id, prefix="out/b.txt", access="read")
    acme.reviewer.approves(approval, arguments=both)
    worker.drain()
    sent = json.loads(service.received[0].body)["attachments"]
    assert [(file["filename"], base64.b64decode(file["content_base64"])) for file in sent] == [
        ("a.txt", b"out/a.txt"),
        ("b.txt", b"out/b.txt"),
    ]
    assert acme.admin.post("/workspaces/shared/erase", prefix="out")["copies_in_runs"] == [run.id]
    assert acme.auditor.get(f"{run.path}/evidence")["calls"][0]["matches_events"]


def test_a_call_cannot_send_what_its_agent_cannot_read(acme, service, plays, mail):
    run = plays((mail("shared/pay.txt"), mail("shared/out/none"), mail({"content_base64": "eA=="})))
    assert (run.call_statuses(), service.received) == (["denied", "failed", "failed"], [])


def test_a_rejected_call_may_come_again_with_a_mended_file(acme, model, worker, plays, mail):
    run = plays(mail("shared/out/a.txt"))
    acme.admin.put_file("shared/out/a.txt", "Mended")
    acme.reviewer.rejects(*acme.reviewer.inbox())
    model.will(mail("shared/out/a.txt"))
    worker.drain()
    assert run.call_statuses() == ["rejected", "waiting_for_approval"]
