"""Runs a second, of ten steps each, with one worker process and with two. The peer benchmark's Python runs this."""

import argparse
import importlib
import os
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path
from statistics import median
from typing import Any

harness = importlib.import_module("rig")

CLIENTS, RUNS, STEPS, ROUNDS = 16, 96, 10, 3


def runs_a_second(rig: Any, peers: list[Any]) -> float:
    jobs = [rig.job(STEPS) for _ in range(RUNS)]
    began = time.monotonic()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(lambda number: peers[number % len(peers)].start(jobs[number]), range(RUNS)))
    seconds = time.monotonic() - began
    if any(len(rig.record(job)["hits"]) != STEPS for job in jobs):
        raise RuntimeError(f"A run did not take {STEPS} steps.")
    return RUNS / seconds


def measure(rig: Any, name: str) -> None:
    def another_server() -> Any:
        os.environ["BENCH_PORT"] = str(next(rig.ports))
        return importlib.import_module(f"peer_{name}").Impl("")

    rig.admin.execute(f"CREATE DATABASE throughput_{name}")
    os.environ["BENCH_PG"] = rig.database_url(f"throughput_{name}")
    peers = [another_server()]
    try:
        for workers in (1, 2):
            if workers == 2:  # Aegra's worker is part of its server.
                peers[0].add_worker() if name == "retinue" else peers.append(another_server())
            runs_a_second(rig, peers)  # To warm up.
            rates = [runs_a_second(rig, peers) for _ in range(ROUNDS)]
            print(f"{name}, workers: {workers}: {median(rates):.1f} runs a second ({min(rates):.1f}-{max(rates):.1f})")
    finally:
        for pid in (pid for peer in peers for pid in peer.pids()):
            os.kill(pid, signal.SIGKILL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pg", required=True)
    parser.add_argument("--redis", required=True)
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(harness.DROPPED_ENV)]:
        del os.environ[name]
    with (
        tempfile.TemporaryDirectory() as scratch,
        chdir(scratch),
        harness.Rig(given.pg, given.redis, 22100, 0, Path(scratch)) as rig,
    ):
        os.environ.update(harness.NO_TELEMETRY, BENCH_STANDIN=rig.url, BENCH_REDIS=given.redis, BENCH_WORKER_ID="a")
        for name in ("aegra", "retinue"):
            measure(rig, name)


if __name__ == "__main__":
    main()
