"""Each example of an outside agent, with its real client, makes a refund that waits and is paid once."""

import os
import subprocess

import pytest

from docgen import ROOT
from tests.support.cast import Company
from tests.support.outside_agents import OutsideAgent

FOLDER = ROOT / "examples/outside_agents"
PYTHON, TSX = FOLDER / ".venv/bin/python", FOLDER / "node_modules/.bin/tsx"


@pytest.mark.parametrize("example", sorted(path.name for path in FOLDER.glob("with_*")))
def test_a_refund_waits_and_is_paid_once(shared_server, shop, example):
    if not ((PYTHON.exists() and TSX.exists()) or os.environ.get("CI_REQUIRES_CLIENTS")):
        pytest.skip("`.ci/run` installs the examples' clients.")
    acme = Company(shared_server.operator)
    acme.open_shop(shop)
    env = {"PATH": os.environ["PATH"], "RETINUE_URL": acme.url, "AGENT_KEY": OutsideAgent(acme).key}
    command = [TSX if example.endswith(".ts") else PYTHON, example]

    with subprocess.Popen(command, cwd=FOLDER, env=env, stdout=subprocess.PIPE, text=True) as agent:
        try:
            # The call, its repeat and two waits take longer than the least patient client's timeout.
            waits = {next(line for line in agent.stdout if "is waiting" in line) for _ in range(4)}
            [approval] = acme.reviewer.inbox()
            assert (waits, shop.refunds) == ({f"{approval['tool_call']} is waiting.\n"}, [])
            acme.reviewer.approves(approval)
            output = agent.communicate(timeout=120)[0]
        finally:
            agent.kill()

    [call] = acme.auditor.list("/tool-calls")
    assert (agent.returncode, len(shop.refunds), approval["rationale"]) == (0, 1, "The apron came late.")
    assert (call["status"], call["result"]["refund"] in output) == ("succeeded", True)
