"""Prometheus metrics. Every process adds its counts to one Redis hash, so a scrape of any API process shows all."""

import json
import threading
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric

from retinue.core import broker

SEND_EVERY_SECONDS = 2
BOUNDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, float("inf"))

_HASH = "retinue:metrics"
_SUM = -1  # The index of a series' sum. The buckets' indexes start at 0.

_unsent: defaultdict[tuple[str, tuple[str, ...], int], float] = defaultdict(float)
_lock = threading.Lock()


@dataclass(frozen=True)
class Counter:
    name: str
    help: str
    labels: tuple[str, ...]

    def add(self, amount: float, *labels: str) -> None:
        with _lock:
            _unsent[self.name, labels, _SUM] += amount

    def as_family(self, series: dict[tuple[str, ...], dict[int, float]]) -> Metric:
        family = CounterMetricFamily(self.name, self.help, labels=self.labels)
        for labels, values in series.items():
            family.add_metric(labels, values[_SUM])
        return family


@dataclass(frozen=True)
class Histogram:
    name: str
    help: str
    labels: tuple[str, ...]

    def observe(self, seconds: float, *labels: str) -> None:
        with _lock:
            _unsent[self.name, labels, _SUM] += seconds
            _unsent[self.name, labels, bisect_left(BOUNDS, seconds)] += 1

    def as_family(self, series: dict[tuple[str, ...], dict[int, float]]) -> Metric:
        family = HistogramMetricFamily(self.name, self.help, labels=self.labels)
        edges = [*map(str, map(float, BOUNDS[:-1])), "+Inf"]
        for labels, values in series.items():
            counts = accumulate(values.get(bucket, 0) for bucket in range(len(BOUNDS)))
            family.add_metric(labels, list(zip(edges, counts, strict=True)), values[_SUM])
        return family


# No label may take a value that a tenant or a caller chooses, or they could create unlimited series.
REQUESTS = Histogram("retinue_request_seconds", "Time until the HTTP response begins.", ("method", "route", "status"))
WAITS = Histogram("retinue_run_wait_seconds", "Time from when a run is due until a worker takes it.", ())
MODEL_CALLS = Histogram("retinue_model_call_seconds", "Duration of model calls, including failures.", ("outcome",))
TOOL_CALLS = Histogram("retinue_tool_call_seconds", "Duration of each attempt at a tool call.", ("outcome",))
TOKENS = Counter("retinue_tokens", "Tokens used, as reported by the model providers.", ("kind",))


def send() -> None:
    """Add this process's counts to Redis. If Redis is unavailable, drop them: it has probably lost the others too."""
    with _lock:
        taken = dict(_unsent)
        _unsent.clear()
    if taken:
        additions = broker.get_redis().pipeline()
        for field, amount in taken.items():
            additions.hincrbyfloat(_HASH, json.dumps(field), amount)
        broker.try_redis(lambda _: additions.execute())


def start_sending() -> None:
    def repeat() -> None:
        while not threading.Event().wait(SEND_EVERY_SECONDS):
            send()

    threading.Thread(target=repeat, name="metrics", daemon=True).start()


def collect_all() -> Iterator[Metric]:
    send()
    found: dict[str, dict[tuple[str, ...], dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    stored: Any = broker.try_redis(lambda redis: redis.hgetall(_HASH)) or {}
    for field, amount in sorted(stored.items()):
        name, labels, index = json.loads(field)
        found[name][tuple(labels)][index] = float(amount)
    return (metric.as_family(found[metric.name]) for metric in (REQUESTS, WAITS, MODEL_CALLS, TOOL_CALLS, TOKENS))
