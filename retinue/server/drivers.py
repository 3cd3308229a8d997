"""Chooses each run's driver by its kind, and its backend by whether it is a trial. Add a driver or a transport here."""

from retinue.approvals import queue
from retinue.builtins.transport import BuiltinTransport
from retinue.calls.live_backend import LiveBackend
from retinue.calls.transports import ClientTransport, RemoteTransport
from retinue.engine.driver import Driver
from retinue.evals.scripted_backend import ScriptedBackend
from retinue.gateway.driver import SessionDriver
from retinue.loop.driver import LoopDriver
from retinue.loop.roles.verifier import Verifier
from retinue.runs.models import Run, RunKind
from retinue.self_api.builtin import SelfApiTransport
from retinue.undo.driver import UndoDriver

DRIVERS: dict[str, type[Driver]] = {
    RunKind.AGENT: LoopDriver,
    RunKind.UNDO: UndoDriver,
    RunKind.EXTERNAL: SessionDriver,
}
# A call goes by the first transport that serves its tool. `RemoteTransport` serves any tool, so it comes last.
TRANSPORTS = (BuiltinTransport(), SelfApiTransport(), ClientTransport(), RemoteTransport())
CHECKS = (Verifier(),)  # These apply to the calls of every kind of run.


def make_driver(run: Run) -> Driver:
    return DRIVERS[run.kind](ScriptedBackend() if run.eval_run_id else LiveBackend(TRANSPORTS, queue), CHECKS)
