"""The `/healthz` and `/readyz` endpoints."""

import time
from contextlib import suppress

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, JsonResponse
from redis import RedisError

from retinue.core.broker import execute, get_redis
from retinue.core.scope import system_scope

# A worker counts as present only while it looks for runs or has every thread busy: a live process proves nothing.
_WORKER_SEEN = "retinue:worker-seen"
_WORKER_SEEN_SECONDS = 15
REPORT_EVERY_SECONDS = 3

_report_again_at = 0.0


def record_worker_seen() -> None:
    global _report_again_at
    if time.monotonic() >= _report_again_at and execute([("SET", _WORKER_SEEN, 1, "EX", _WORKER_SEEN_SECONDS)]):
        _report_again_at = time.monotonic() + 1


def alive(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"status": "alive"})


def check_parts() -> dict[str, bool]:
    found = {"database": False, "broker": False, "worker": False}
    with suppress(DatabaseError, InterfaceError), system_scope():
        found["database"] = True
    with suppress(RedisError):
        found |= {"worker": bool(get_redis().exists(_WORKER_SEEN)), "broker": True}
    return found


def ready(request: HttpRequest) -> JsonResponse:
    found = check_parts()
    is_ready = all(found.values())
    return JsonResponse({"status": "ready" if is_ready else "not_ready", **found}, status=200 if is_ready else 503)
