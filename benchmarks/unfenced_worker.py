"""A worker that believes it holds every lease that it ever had. It shows that the chaos run can fail."""

from retinue.server import startup

if __name__ == "__main__":
    startup.check()
    from retinue.engine.leases import Lease
    from retinue.server.worker import work

    Lease.holds = lambda self, run: True  # type: ignore[method-assign]
    work()
