"""How long a trial waits for its turn, on a clock that moves only when it is told to."""

import threading
from types import SimpleNamespace

import pytest

from retinue.runs import trial_pace


@pytest.fixture
def spent(monkeypatch):
    """Every stretch of time so far. Sleeping adds one, and so does waiting in vain."""
    stretches = []

    class Event(threading.Event):
        def wait(self, timeout):
            if not self.is_set():
                stretches.append(max(0, timeout))
            return self.is_set()

    def sleep(seconds):
        stretches.append(max(seconds, 1e-9))

    turn = trial_pace._Turn
    monkeypatch.setattr(trial_pace, "_Turn", lambda began: turn(began, is_over=Event()))
    monkeypatch.setattr(trial_pace, "time", SimpleNamespace(monotonic=lambda: sum(stretches), sleep=sleep))
    return stretches


@pytest.fixture
def pace(spent):
    return trial_pace.TrialPace(may_rest=lambda: True)


def wait_for_a_turn(pace, spent):
    before = sum(spent)
    with pace.turn():
        return sum(spent) - before


@pytest.mark.parametrize(
    ("worked", "quiet_after", "rest"),
    [
        pytest.param(0.1, 2, 0.9, id="nine tenths of the time"),
        pytest.param(0.5, 2, 2, id="only until live runs are quiet"),
        pytest.param(600, 1e6, 9, id="a stuck turn counts as one second"),
    ],
)
def test_a_trial_rests_after_a_live_commit(pace, spent, monkeypatch, worked, quiet_after, rest):
    monkeypatch.setattr(trial_pace, "QUIET_AFTER_SECONDS", quiet_after)
    with pace.turn():
        spent.append(worked)
    with pace.live_commit():
        pass
    assert wait_for_a_turn(pace, spent) == pytest.approx(rest)


def test_with_no_live_run_trials_do_not_rest(pace, spent):
    with pace.turn():
        spent.append(0.1)
    assert wait_for_a_turn(pace, spent) == 0


def test_a_trial_is_stuck_a_second_after_its_own_turn_began(pace, spent):
    spent.append(30)
    with pace.turn():
        spent.append(0.75)
        assert wait_for_a_turn(pace, spent) == 0.25
