import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from benchmarks.findings import violations
from benchmarks.office import Effect


def test_a_short_chaos_run_loses_and_repeats_nothing(tmp_path):
    command = [sys.executable, "-m", "benchmarks.chaos", "--runs=60", f"--log={tmp_path / 'log'}"]
    chaos = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=600)
    assert chaos.returncode == 0, chaos.stdout + chaos.stderr + (tmp_path / "log").read_text()[-5000:]
    assert "Result of 60 runs" in chaos.stdout


def payment(key="call_1", hour=12, **arguments):
    return Effect("pay", {"ticket": "T-1", **arguments}, key, datetime(2030, 1, 1, hour, tzinfo=UTC))


RUN = {"kind": "agent", "input": "T-1", "status": "completed"}
CALL = {"id": "call_1", "tool_name": "pay", "status": "succeeded", "may_have_executed": False, "resolved_by": None}
SOUND = {
    "tickets": ["T-1"],
    "settled_outside": [],
    "runs": [RUN],
    "calls": [CALL],
    "approvals": [
        {"tool_call": "call_1", "status": "approved", "arguments": {"ticket": "T-1"}, "closed_at": "2030-01-01T11:00Z"}
    ],
    "effects": [payment()],
    "decided": ["apr_1"],
}


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"runs": []}, "lost or stuck runs and callers"),
        ({"runs": [RUN | {"status": "running"}]}, "lost or stuck runs and callers"),
        ({"tickets": ["T-1", "G-1"]}, "lost or stuck runs and callers"),
        ({"runs": [RUN, RUN | {"kind": "external", "status": "running"}]}, "sessions that did not end"),
        ({"runs": [RUN, RUN]}, "runs started twice"),
        ({"effects": [payment(), payment()]}, "repeated non-idempotent effects"),
        ({"approvals": []}, "gated effects without an approval"),
        ({"effects": [payment(hour=10)]}, "gated effects without an approval"),
        ({"effects": [payment(cents=1)]}, "gated effects without an approval"),
        ({"effects": []}, "calls on which ledger and bank disagree"),
        ({"effects": [], "calls": [CALL | {"status": "failed"}]}, "approvals used up by an outage"),
        ({"decided": ["apr_1"] * 2}, "approvals decided twice"),
    ],
)
def test_the_chaos_run_would_notice(change, finding):
    assert [name for name, count in violations(**SOUND | change).items() if count] == [finding]
