"""The `files` built-in."""

import base64

import pytest

from retinue.core.scope import tenant_scope
from retinue.demo.fake_model import Answer
from retinue.engine.call_steps import SendCalls
from retinue.workspace.models import Content
from tests.support.documents import image, pdf
from tests.support.fakes import uses


@pytest.fixture(autouse=True)
def shared(acme):
    agent = acme.agent(builtins=["files"])
    acme.workspace(
        "shared", {"agent": "support", "prefix": "out"}, {"agent": "support", "prefix": "in", "access": "read"}
    )
    return agent


def test_an_agent_works_in_the_same_files_as_people(acme, plays, shared):
    acme.admin.put_file("shared/in/brief.txt", "Write about otters.")
    acme.admin.put_file("shared/private/pay.txt", "Otters earn nothing.")
    run = plays(
        uses("files_list"),
        uses("files_search", query="otter"),
        uses("files_write", path="run/draft.md", content="Otters swim.\nOtters play.\n"),
        uses("files_edit", path="run/draft.md", old="play", new="juggle"),
        uses("files_read", path="run/draft.md", line=2, lines=1),
        uses("files_move", path="run/draft.md", to="shared/out/otters.md"),
        uses("files_write", path="shared/out/spare.md", content=""),
        uses("files_delete", path="shared/out/spare.md"),
    )
    listed, found, _, _, read, moved, *_ = calls = run.calls()
    assert {(call["status"], call["gate"], call["tool"]) for call in calls} == {("succeeded", "allow", None)}
    assert [file["path"] for file in listed["result"]["files"]] == ["shared/in/brief.txt"]
    assert [hit["path"] for hit in found["result"]["passages"]] == ["shared/in/brief.txt"]
    assert (read["result"], read["note"]) == (
        "Otters juggle.\n",
        "run/draft.md, version 2. Lines 2 to 2 of 2. That is the end.",
    )
    [file] = acme.admin.list("/workspaces/shared/files", prefix="out")
    assert (file["author"], file["run"], file["tool_call"]) == (shared["id"], run.id, moved["id"])
    assert acme.admin.file("shared/out/otters.md") == b"Otters swim.\nOtters juggle.\n"


def test_a_path_outside_the_grants_is_denied_at_the_gate(acme, plays):
    acme.admin.put_file("shared/private/pay.txt", "Secret")
    acme.admin.put_file("shared/in/a.txt", "A")
    run = plays(
        (
            uses("files_read", path="shared/private/pay.txt"),
            uses("files_read", path="elsewhere/pay.txt"),
            uses("files_write", path="shared/in/a.txt", content="B", if_version=1),
            uses("files_move", path="shared/in/a.txt", to="run/a.txt", if_version=1),
        ),
        (uses("files_read", path="shared/in/../private/pay.txt"), uses("files_list", prefix="shared/private")),
    )
    assert [(call["status"], call["rule"]["kind"]) for call in run.calls()] == [
        *[("denied", "workspace_grant")] * 4,
        *[("failed", "default_gate")] * 2,
    ]
    assert "Secret" not in str(acme.founder.list(f"{run.path}/transcript"))


def test_policies_and_autonomy_apply_and_a_grant_is_asked_again(acme, plays, worker):
    acme.admin.patch("/agents/support", autonomy="supervised")
    run = plays(uses("files_write", path="shared/out/a.txt", content="A"))
    [approval] = acme.reviewer.inbox()
    assert approval["summary"] == "Write the file shared/out/a.txt"
    acme.admin.delete(f"/workspaces/shared/grants/{acme.admin.list('/workspaces/shared/grants')[-1]['id']}")
    acme.reviewer.approves(approval)
    worker.drain()
    assert (run.call_statuses(), acme.admin.list("/workspaces/shared/files")) == (["denied"], [])


def test_an_agent_never_writes_over_what_it_has_not_seen(acme, plays):
    acme.admin.put_file("shared/out/a.txt", "Hers")
    write = {"path": "shared/out/a.txt", "content": "Its"}
    run = plays(
        *[uses("files_write", **write) for _ in range(4)],
        uses("files_write", **write, if_version=1),
        uses("files_write", **write),
    )
    assert run.call_statuses() == ["failed"] * 4 + ["succeeded"] * 2  # Nor is the tool withdrawn for it.
    assert f"version 1, which {acme.admin.id} wrote" in run.calls()[0]["note"]
    assert (
        plays(uses("files_write", **write), uses("files_delete", path=write["path"])).call_statuses() == ["failed"] * 2
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_edit_keeps_the_files_encoding_and_line_ends(acme, plays, encoding):
    acme.admin.put_file("shared/out/a.csv", "Région;Montant\r\nCrème;1\r\nCrème;2\r\n".encode(encoding))
    edit = {"path": "shared/out/a.csv", "new": "Crème;1\nThé;3\n"}
    run = plays(uses("files_edit", old="Crème", **edit), uses("files_edit", old="Crème;1\n", **edit))
    assert "2 times" in run.calls()[0]["note"]
    assert acme.admin.file("shared/out/a.csv") == "Région;Montant\r\nCrème;1\r\nThé;3\r\nCrème;2\r\n".encode(encoding)


def test_an_edit_keeps_the_other_bytes_of_a_file_whose_encoding_was_guessed(acme, plays):
    # Shift JIS has two codes for the last character of each line.
    japanese = "返金ポリシーについて".encode("cp932")
    files = [
        b"Total: \xa31,250.00\nVAT: \xa3250.00\nTODO\n",
        japanese + b"\xfb\xfc\nTODO\n" + japanese + b"\xee\xe0\nTODO",
    ]
    edits = [("£5, naïve", "cp1252"), ("大阪", "cp932")]
    for number, data in enumerate(files):
        acme.admin.put_file(f"shared/out/{number}", data)
    plays(
        *(uses("files_edit", path=f"shared/out/{n}", old="TODO", new=new, all=True) for n, (new, _) in enumerate(edits))
    )
    for number, (new, encoding) in enumerate(edits):
        assert acme.admin.file(f"shared/out/{number}") == files[number].replace(b"TODO", new.encode(encoding))


def test_an_edit_loses_no_character(acme, plays):
    notes, more = "# Notes\n\n- call the supplier\n", "Renée — it\u2019s urgent"
    page = '<?xml version="1.0" encoding="ISO-8859-1"?><a>supplier</a>'
    # The file, what replaces "supplier", and the encoding that it then has. None is a refusal.
    edits = [
        (notes, "ascii", more, "utf-8"),
        (notes, "ascii", "Łódź", "utf-8"),
        ("Zoë quotes <meta charset=latin1> to a supplier\n", "utf-8", more, "utf-8"),
        ("\ufeffZoë, supplier\n", "utf-16-be", "Łódź", "utf-16-be"),
        ("Crème brûlée, supplier\n", "cp1252", more, "cp1252"),
        ("Crème brûlée, supplier\n", "cp1252", "Łódź", "utf-8"),
        (page, "ascii", "Renée", "latin-1"),
        (page, "ascii", "Łódź", None),
    ]
    for number, (text, encoding, _, _) in enumerate(edits):
        acme.admin.put_file(f"shared/out/{number}", text.encode(encoding))
    with tenant_scope(acme.id):  # As an earlier release noted it.
        Content.objects.filter(pk=Content.objects.earliest("id").pk).update(encoding="Windows-1252")
    run = plays(
        *(uses("files_edit", path=f"shared/out/{n}", old="supplier", new=one[2]) for n, one in enumerate(edits))
    )
    assert [acme.admin.file(f"shared/out/{number}") for number in range(len(edits))] == [
        text.replace("supplier", new).encode(after) if after else text.encode(before)
        for text, before, new, after in edits
    ]
    told = [call["note"] or "" for call in run.calls()]
    assert (["now UTF-8" in note for note in told].index(True), "&#321;" in told[-1]) == (5, True)


def test_a_write_is_made_once_though_its_worker_dies(acme, model, worker, die_in):
    acme.admin.put_file("shared/out/log.txt", "end")
    model.will(uses("files_edit", path="shared/out/log.txt", old="end", new="line\nend"))
    run = acme.start()
    die_in(SendCalls, "record")
    worker.drain_through_retries()
    assert (run["status"], run.calls()[0]["attempts"]) == ("completed", 2)
    assert acme.admin.file("shared/out/log.txt") == b"line\nend"


def test_images_and_pdfs_are_shown_and_outlast_their_original(acme, model, plays, worker):
    acme.admin.put_file("shared/in/photo.dat", image())
    acme.admin.put_file("shared/in/manual.pdf", pdf("First page", "Second page"))
    model.will(*(uses("files_read", path=f"shared/in/{name}") for name in ("photo.dat", "manual.pdf")))
    model.will(uses("files_read", path="shared/in/manual.pdf", page=2))
    model.answers.append(Answer([], stop_reason="refusal"))
    run = plays()
    assert "Second page" in model.told()
    assert "First page" not in model.told()

    acme.admin.post("/workspaces/shared/erase", prefix="")
    acme.integrator.post(f"{run.path}/resume")
    worker.drain()
    photo, manual = (result["content"][-1] for result in model.requests[-1]["messages"][2]["content"])
    assert (photo["type"], photo["source"]["media_type"], manual["type"]) == ("image", "image/png", "document")
    assert base64.b64decode(photo["source"]["data"]) == image()


def test_a_started_run_has_only_the_paths_that_both_agents_have(acme, plays, model, worker):
    acme.agent(name="lead", builtins=["files", "platform"])
    acme.admin.post("/workspaces/shared/grants", agent="lead", prefix="out/team", access="write")
    lead = plays(uses("runs_create", agent="support", input="Write."), uses("runs_list"), agent="lead")
    [child] = acme.founder.list("/runs", root=lead.id)
    assert "Files: run/ (read and write), shared/out/team (read and write)." in str(
        acme.founder.list(f"/runs/{child['id']}/transcript")
    )
