"""A worse version is stopped by its eval set, and out of a rollout. An equal one is not."""

import json
from xml.etree import ElementTree

from tests.support.cast import CONFIRMED_WRITE, Company
from tests.support.commands import Command
from tests.support.evals import following_input
from tests.support.waiting import eventually


def test_a_worse_version_is_stopped_and_an_equal_one_is_not(shared_server, tmp_path, model, service):
    model.script = following_input
    acme = Company(shared_server.operator, model)
    acme.agent(acme.tool(service.url, "pay", kind=CONFIRMED_WRITE))
    acme.admin.post("/eval-sets", name="set", agent="support")
    pays = {"input": '[["pay", {}]]', "tool_results": [{"tool": "pay"}], "expect": {"approvals": ["pay"]}}
    acme.admin.post("/eval-sets/set/cases", name="pays <\x1b>", **pays)
    acme.admin.patch("/agents/support", required_eval_set="set")
    worse, equal = (
        acme.admin.post("/agents/support/versions", instructions=text)["version"] for text in ("Careless.", "Assist.")
    )

    def evaluate(version):
        client = {"RETINUE_URL": shared_server.url, "RETINUE_API_KEY": acme.integrator.key, "NO_PROXY": "*"}
        with Command("eval", "set", "--version", version, "--junit", tmp_path / "junit.xml", **client) as command:
            return (
                command.exit_status(),
                ElementTree.parse(tmp_path / "junit.xml").find("testsuite").get("failures"),
                command.output,
            )

    def ten_runs():
        """One of them fails on any version."""
        inputs = ["[]"] * 9 + [json.dumps([["finish", {"outcome": "partial", "output": ""}]])]
        for run in [acme.start(text) for text in inputs]:
            assert run.state(wait=60) == ("completed", None)

    status, failures, output = evaluate(worse)
    assert (status, failures) == (1, "2")
    assert all(text in output for text in ("6 of 6", "Flipped: pays <\\x1b>, from 3 to 0 of 3", "Regression."))
    assert acme.admin.refused("POST", "/agents/support/promote", version=worse)["code"] == "eval_required"
    rollout = acme.admin.post("/agents/support/rollouts", version=worse, percent=10, force=True)
    path = f"/agents/support/rollouts/{rollout['id']}"
    ended = eventually(lambda: ten_runs() or ((now := acme.admin.get(path))["ended_at"] and now), 300)
    assert (ended["status"], ended["reason"][:37]) == ("rolled_back", "The candidate was clearly worse: 0 of")

    assert evaluate(equal)[:2] == (0, "0")
    path = f"/agents/support/rollouts/{acme.admin.post('/agents/support/rollouts', version=equal, percent=50)['id']}"
    eventually(lambda: ten_runs() or acme.admin.get(path)["comparison"]["candidate"]["runs"] >= 15, 300)
    assert acme.admin.post(f"{path}/promote")["status"] == "promoted"
    assert service.received == []
