"""What the chaos run does to the cluster."""

import json
import random
import signal
import threading
import time
import uuid
from collections import Counter
from contextlib import suppress

import redis

from benchmarks.cluster import Cluster, family_of, send_signal
from benchmarks.flaky_bank import FlakyBank
from retinue.core.broker import WORK_QUEUE

# Workers come up most often, since they are what holds a call that is half done.
DECK = [
    *["kill worker", "freeze worker"] * 2,
    *("stop worker", "kill api", "kill sweeper"),
    *("kill Valkey", "empty Valkey", "freeze Valkey", "kill PostgreSQL", "freeze PostgreSQL"),
    *("close bank", "throttle bank"),
]

# Longer than the default lease.
FREEZE_SECONDS = (7, 10)


class Saboteur:
    def __init__(self, cluster: Cluster, bank: FlakyBank, seed: int) -> None:
        self.done: Counter[str] = Counter()
        self.doubled = 0
        self._cluster, self._bank = cluster, bank
        self._random = random.Random(seed)
        self._deck: list[str] = []

    def strike(self) -> None:
        """The whole deck is dealt before it is shuffled again."""
        self._deck = self._deck or self._random.sample(DECK, len(DECK))
        verb, name = (fault := self._deck.pop()).split()
        seconds = self._random.uniform(*FREEZE_SECONDS)
        if name == "bank":
            outage = self._bank.throttle if verb == "throttle" else self._bank.refuse_connections
            threading.Thread(target=outage, args=[seconds]).start()
            self.done[fault] += 1
            return
        victims = family_of(self._random.choice(self._cluster.named(name)))
        self.done[fault] += bool(victims)
        if verb == "empty":
            with suppress(redis.RedisError), self._redis() as client:
                client.flushall()
        elif verb == "freeze":
            send_signal(victims, signal.SIGSTOP)
            threading.Timer(seconds, send_signal, [victims, signal.SIGCONT]).start()
        else:
            send_signal(victims, signal.SIGKILL if verb == "kill" else signal.SIGTERM)

    def double_messages(self, until: threading.Event) -> None:
        """Watches the broker, and queues a copy of each message."""
        copies: set[str] = set()
        while not until.is_set():
            with suppress(redis.RedisError), self._redis() as client, client.monitor() as commands:
                while not until.is_set():
                    verb, _, body = commands.next_command()["command"].partition(f" {WORK_QUEUE} ")
                    if verb == "LPUSH" and (message := json.loads(body))["properties"]["delivery_tag"] not in copies:
                        copies.add(tag := str(uuid.uuid4()))
                        message["properties"]["delivery_tag"] = tag
                        client.lpush(WORK_QUEUE, json.dumps(message))
                        self.doubled += 1
            time.sleep(0.1)

    def _redis(self) -> redis.Redis:
        return redis.Redis.from_url(self._cluster.redis_url, socket_timeout=5)
