"""Admits a tenant's requests, unless the tenant is suspended or has reached its limit of requests for this minute.

The requests are counted in Redis. While Redis is unavailable, each process counts its own.
"""

from collections import Counter
from functools import lru_cache
from time import time as now

from retinue.core import broker
from retinue.core.errors import Throttled
from retinue.platform.models import Tenant
from retinue.platform.tenants import refuse_if_suspended


def admit(tenant: Tenant, entry_point: str = "api", *, is_result: bool = False) -> None:
    """Count a request, or raise Forbidden or Throttled. Authenticate first, or strangers could use up the limit.

    Each entry point has its own count, so that people can still use the console to revoke a key that floods the API.
    """
    if not is_result:  # Refusing the result of a call that was already sent would leave its outcome unknown.
        refuse_if_suspended(tenant)
    (minute, second), limit = divmod(int(now()), 60), tenant.max_requests_per_minute
    key = f"retinue:requests:{tenant.id}:{entry_point}:{minute}"
    counted = broker.execute([("INCR", key), ("EXPIRE", key, 120)])
    local_counts = _get_local_counts(minute)
    local_counts[key] += 1
    if (counted[0] if counted else local_counts[key]) > limit:
        raise Throttled(60 - second, f"This tenant may make {limit:,} requests a minute. The operator can raise that.")


@lru_cache(maxsize=2)
def _get_local_counts(minute: int) -> Counter[str]:
    return Counter()
