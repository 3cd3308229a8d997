"""The benchmark of models scores what reached the shop."""

import os
import subprocess
import sys

from retinue.demo.fake_model import calls, says
from tests.support.fakes import finishes
from tests.support.providers import Provider


def test_both_loops_are_scored_by_their_writes():
    with Provider() as model:
        model.will(calls("issue_refund", order="A-17", cents=400))  # The bare loop gets the amount wrong.
        model.will(says("Refunded."))
        model.will(calls("issue_refund", order="A-17", cents=4000))
        model.will(finishes())
        options = ["--base-url", model.url, "--model", "claude-sonnet-5-6", "--tasks", "1"]
        command = [sys.executable, "-m", "benchmarks.models", *options]
        done = subprocess.run(command, env=os.environ | {"MODEL_KEY": model.key}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    bare, retinue = ([cell.strip() for cell in row.split("|")] for row in done.stdout.splitlines()[-2:])
    assert ((bare[2], bare[-2]), (retinue[2], retinue[-2])) == (("0", "0"), ("1", "1"))
    assert int(retinue[4]) > 0
