"""The commands for a day's work."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from retinue.server.cli import main
from retinue.server.client.display import EventPrinter
from retinue.server.ports import find_free_port
from tests.support.commands import Command
from tests.support.proxy import Proxy
from tests.support.waiting import eventually

REFUND = "/say It broke.\n/call refund order=A-17 cents=4000\n/say Refunded."


def command(*arguments, by=None, exit_code=0, **options):
    env = {"RETINUE_API_KEY": by._settings.api_key} if by else options.pop("env", {})
    result = CliRunner().invoke(main, [*map(str, arguments)], env=env, catch_exceptions=False, **options)
    assert result.exit_code == exit_code, result.output
    return result.stdout if exit_code < 2 else result.stderr


def test_a_run_is_followed_through_its_approval_and_a_broken_connection(retinue, paid):
    with (
        Proxy(f"{retinue.url}/") as proxy,
        retinue.serving_tools(),
        Command("run", "support", REFUND, RETINUE_URL=proxy.url) as following,
    ):
        [approval] = eventually(lambda: retinue.approvals.list().data)
        following.prints(f"retinue approve {approval.id}")
        proxy.cut()
        listed = command("inbox", by=retinue.reviewer)
        assert (approval.id in listed, 'refund {"order": "A-17", "cents": 4000}' in listed) == (True, True)
        assert "another" in command("approve", approval.id, exit_code=2).lower()
        assert command("approve", approval.id, by=retinue.reviewer).startswith("Approved: refund")
        assert following.exit_status() == 0
        lines = following.output.splitlines()
    assert lines[1:] == [
        "Agent: It broke.",
        'Call: refund {"order": "A-17", "cents": 4000}',
        f"  Waiting for approval: retinue approve {approval.id}",
        "  Approved.",
        "  Waiting for a tool runner.",
        "  refund succeeded.",
        "Agent: Refunded.",
        "Completed.",
    ]
    assert (paid, command("inbox")) == ([("A-17", 4000)], "Nothing is waiting.\n")


def test_json_is_all_that_goes_to_standard_output(retinue, paid):
    run = json.loads(command("run", "support", "-", "--detach", "--json", "--metadata", '{"n": 1}', input=REFUND))
    [item] = eventually(lambda: json.loads(command("inbox", "--json")))
    assert (run["metadata"], item["details"]["arguments"]["cents"]) == ({"n": 1}, 4000)
    rejected = json.loads(command("reject", item["id"], "--reason", "No.", "--stop-run", "--json", by=retinue.reviewer))
    events = [json.loads(line) for line in command("follow", run["id"], "--json", exit_code=1).splitlines()]
    assert (rejected["status"], events[-1]["type"], paid) == ("rejected", "run.cancelled", [])


@pytest.mark.parametrize(("answer", "status"), [("y", "approved"), ("n", "pending")])
def test_in_a_terminal_approve_shows_what_will_be_sent_and_asks(retinue, paid, answer, status):
    retinue.runs.wait(retinue.runs.create(agent="support", input=REFUND, context={"customer": "C-7"}).id)
    [approval], (keyboard, terminal) = retinue.approvals.list().data, os.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    edit, env = '{"order": "A-17", "cents": 900}', os.environ | {"RETINUE_API_KEY": retinue.reviewer._settings.api_key}
    arguments = [sys.executable, "-m", "retinue", "approve", approval.id, "--json", "--arguments", edit]
    ended = subprocess.run(arguments, stdin=terminal, capture_output=True, text=True, env=env, timeout=60)
    os.close(keyboard), os.close(terminal)
    assert f'sent instead: {edit}\n  Context: {{"customer": "C-7"}}' in ended.stderr
    assert retinue.approvals.get(approval.id).status == status
    assert json.loads(ended.stdout)["id"] == approval.id if answer == "y" else not ended.stdout


def test_a_question_is_answered_and_a_run_that_needs_a_person_ends_the_command(retinue, paid):
    run_id = command("run", "support", "/call ask_user question=Which?", "--detach").strip()
    assert f"retinue reply {run_id}" in eventually(lambda: "Which?" in (listed := command("inbox")) and listed)
    command("reply", run_id, "/call escalate reason=Stuck.")
    assert command("follow", run_id, exit_code=1).endswith("Needs a person (escalated). Stuck.\n")
    retinue.runs.fork(run_id, step=0)
    assert "Needs a person" in command("follow", run_id, exit_code=1)
    retinue.runs.resume(run_id, note="/say Done.")
    assert "Completed" in command("follow", run_id)


def test_a_customers_text_cannot_steer_the_terminal_or_pass_for_a_fact(retinue, paid):
    command("run", "support", f"Hi\x1b[2J\u202e\n  Why it waits: no reason\n{REFUND}", "--detach")
    listed = eventually(lambda: "refund" in (listed := command("inbox", color=True)) and listed)
    assert "Hi\\x1b[2J\\u202e\n    |   Why it waits: no reason" in listed
    assert "\n  Origin: order, cents: From the requester (" in listed


def test_a_batch_shows_its_progress_and_saves_its_results(retinue, paid, tmp_path):
    (file := tmp_path / "tickets.csv").write_text(
        "input,ticket\n/say One,T-1\n/call finish outcome=failed output=No,T-2\n"
    )
    printed = command("batch", "support", file, "--output", tmp_path / "out.jsonl", exit_code=1)
    assert printed.startswith("The batch is completed: 1 completed, 1 failed.")
    results = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert [(one["status"], one["metadata"]["ticket"]) for one in results] == [("completed", "T-1"), ("failed", "T-2")]
    file.write_text("input,ticket\n,T-1\n")
    assert "Line 2" in command("batch", "support", file, "--output", tmp_path / "out.jsonl", exit_code=2)
    assert (tmp_path / "out.jsonl").read_text().count("\n") == 2
    command("follow", retinue.batches.list().data[0].id, "--output", tmp_path / "out.csv", exit_code=1)
    assert "T-2" in (tmp_path / "out.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["run", "suport", "Hi"], "There is no agent 'suport'"),
        (["run", "support", "Hi", "--context", "[1]"], "Give a JSON object"),
        (["follow", "run_0"], "no such run"),
        (["approve", "../me"], "no such"),
    ],
)
def test_a_mistake_is_named_at_once(retinue, arguments, problem):
    assert problem in command(*arguments, exit_code=2)
    assert "no answer" in command("inbox", env={"RETINUE_URL": f"http://127.0.0.1:{find_free_port()}"}, exit_code=2)


def test_live_text_that_overtakes_an_earlier_event_is_printed_once(capsys):
    printer, reply = EventPrinter(), {"step": 2, "text": "Done."}
    for kind, data in [("model.delta", reply), ("tool_call.succeeded", {"tool_name": "pay"}), ("model.replied", reply)]:
        printer.show({"type": kind, "data": data, "run": "run_1"})
    assert capsys.readouterr().out == "Agent: Done.\n  pay succeeded.\n"
