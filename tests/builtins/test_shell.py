"""The `shell` built-in. The sandbox itself has tests of its own."""

from dataclasses import replace
from pathlib import Path

import pytest

from retinue.builtins import shell
from tests.support.fakes import uses
from tests.support.sandboxes import needs_sandbox
from tests.support.waiting import eventually


@pytest.fixture
def sandbox(acme, settings):
    needs_sandbox()
    settings.RETINUE_SANDBOX_TOOLCHAIN = Path("/")
    acme.agent(builtins=["shell"])
    acme.workspace(
        "shared", {"agent": "support", "prefix": "out"}, {"agent": "support", "prefix": "in", "access": "read"}
    )
    for path in ("in/a.txt", "out/b.txt", "out/c.txt", "private/pay.txt"):
        acme.admin.put_file(f"shared/{path}", path)


def sh(command, **options):
    return uses("shell", command=command, **options)


def test_it_is_off_until_the_operator_turns_it_on(acme):
    assert (
        acme.admin.refused("POST", "/agents", name="a", instructions="i", builtins=["shell"])["code"] == "shell_is_off"
    )


@pytest.mark.parametrize("toolchain", [None, Path("/nowhere")])
def test_it_never_runs_unconfined(plays, sandbox, settings, tmp_path, toolchain):
    settings.RETINUE_SANDBOX_TOOLCHAIN = toolchain
    [call] = plays(sh(f"touch {tmp_path}/escaped")).calls()
    assert (call["status"], call["note"][:7], list(tmp_path.iterdir())) == ("failed", "Not run", [])


def test_a_command_sees_its_grants_and_its_changes_return_as_versions(acme, globex, plays, sandbox):
    globex.workspace("shared")
    globex.founder.put_file("shared/in/theirs.txt", "Another tenant's")
    run = plays(
        sh("find . -type f | sort; cat shared/in/a.txt >> shared/out/b.txt; rm shared/out/c.txt; echo n >run/n;exit 3"),
        sh("echo x > shared/in/a.txt; echo x > stray; ln -s /etc/passwd run/link; cat run/n"),
        sh("find . -type f", paths=["shared/in"]),
    )
    first, second, third = run.calls()
    assert first["result"].split() == ["./shared/in/a.txt", "./shared/out/b.txt", "./shared/out/c.txt"]
    assert all(
        text in first["note"] for text in ("exited with 3", "shared/out/b.txt (version 2)", "Deleted: shared/out/c.txt")
    )
    assert all(text in second["note"] for text in ("shared/in/a.txt (read-only", "stray (", "run/link ("))
    assert (second["result"], third["result"].split()) == ("n\n", ["./shared/in/a.txt"])
    changes = acme.admin.list("/workspaces/shared/versions", run=run.id)
    assert {(one["path"], one["deleted"], one["tool_call"]) for one in changes} == {
        ("out/b.txt", False, first["id"]),
        ("out/c.txt", True, first["id"]),
    }
    assert acme.admin.file("shared/out/b.txt") == b"out/b.txtin/a.txt"


def test_a_change_made_meanwhile_is_kept_and_so_is_the_commands(acme, plays, sandbox, monkeypatch):
    run_command = shell.commands.run

    def while_a_person_writes(*arguments, **options):
        acme.admin.put_file("shared/out/b.txt", "Hers")
        return run_command(*arguments, **options)

    monkeypatch.setattr(shell.commands, "run", while_a_person_writes)
    run = plays(sh("printf Its > shared/out/b.txt"))
    assert "yours is kept as run/conflicts/b.txt" in run.calls()[0]["note"]
    assert (acme.admin.file("shared/out/b.txt"), acme.admin.file(f"{run['workspace']}/conflicts/b.txt")) == (
        b"Hers",
        b"Its",
    )


def test_the_model_is_told_of_each_limit(acme, operator, plays, sandbox, settings):
    slow, loud = plays(sh("echo so far; sleep 60", seconds=1), sh("yes")).calls()
    assert (slow["result"], slow["note"]) == ("so far\n", "The command was stopped at its limit on time.")
    assert ("limit on output" in loud["note"], loud["result_files"][0]["size"]) == (True, 2**20)
    operator.patch(f"/tenants/{acme.id}", storage_quota_bytes=0)
    [moving] = plays(sh("mv shared/out/b.txt shared/out/d.txt; echo Moved")).calls()
    assert ("None of the command's changes was saved" in moving["note"], moving["result"]) == (True, "Moved\n")
    assert acme.admin.file("shared/out/b.txt")
    settings.RETINUE_SANDBOX_LIMITS = replace(settings.RETINUE_SANDBOX_LIMITS, disk_bytes=10)
    assert "in `paths`" in plays(sh("true")).calls()[0]["note"]


def test_cancelling_a_run_stops_its_command(acme, model, worker, sandbox):
    model.will(sh("echo x > shared/out/new; sleep 100"))
    run = acme.start()
    with worker.in_background():
        eventually(lambda: run.call_statuses() == ["executing"])
        acme.integrator.post(f"{run.path}/cancel")
    assert (
        "its run has ended" in run.calls()[0]["note"],
        acme.admin.list("/workspaces/shared/versions", run=run.id),
    ) == (True, [])


def test_a_file_that_is_moved_to_where_it_cannot_be_saved_is_not_deleted(acme, plays, sandbox):
    [call] = plays(sh("mv shared/out/b.txt b.txt", paths=["shared/out", "shared/in/typo.txt"])).calls()
    assert "Not deleted, since other files were not saved: shared/out/b.txt" in call["note"]
    assert "No file is at or under shared/in/typo.txt" in call["note"]
    assert acme.admin.file("shared/out/b.txt") == b"out/b.txt"
