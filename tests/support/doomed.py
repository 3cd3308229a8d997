"""A worker process that is killed with SIGKILL on one side of one of its commits."""

import importlib
import multiprocessing
import os
import signal
import threading

from tests.support.servers import use_servers

_PRELOADED = "tests.support.preloaded"
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload([_PRELOADED])


def drive(servers, tenant_id, *, dies_at, boundaries_passed):
    """True if it was killed. Each commit has two boundaries, which `boundaries_passed` counts across processes."""
    process = _processes.Process(target=_drive, args=[servers, tenant_id, dies_at, boundaries_passed])
    process.start()
    process.join(60)
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def counter():
    return _processes.Value("i", 0, lock=False)


def _drive(servers, tenant_id, dies_at, boundaries_passed):
    importlib.import_module(_PRELOADED)  # In case the fork server could not.
    use_servers(servers)
    from django.db.backends.base.base import BaseDatabaseWrapper

    from retinue.engine import runner
    from tests.support.worker import take_next

    def pass_boundary():
        if threading.current_thread() is threading.main_thread():  # The heartbeat commits too.
            boundaries_passed.value += 1
            if boundaries_passed.value == dies_at:
                os.kill(os.getpid(), signal.SIGKILL)

    def commit(connection, commit=BaseDatabaseWrapper._commit):
        pass_boundary()
        commit(connection)
        pass_boundary()

    BaseDatabaseWrapper._commit = commit
    runner.drive(take_next(tenant_id))
