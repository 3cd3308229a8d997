"""Recovers a run whose worker was lost, when another worker takes the run over."""

from retinue.calls import pipeline
from retinue.engine import lifecycle
from retinue.engine.driver import make_driver
from retinue.runs.models import Run, RunStatus

MAX_TAKEOVERS = 3


def recover_run(run: Run) -> None:
    run.takeovers += 1
    run.record_event("run.recovered", {"takeovers": run.takeovers})
    driver = make_driver(run)
    pipeline.recover(driver.make_context(run))
    driver.on_takeover(run)
    if run.takeovers >= MAX_TAKEOVERS and run.status == RunStatus.RUNNING:
        detail = f"{run.takeovers} workers in a row were lost on this step. Their logs may say why."
        lifecycle.stop(run, RunStatus.NEEDS_HUMAN, "worker_lost", detail)
