"""A tenant's requests a minute, counted in Redis. While Redis is away, each process counts for itself."""

from collections import Counter
from functools import lru_cache
from time import time as now

from retinue.core import broker
from retinue.core.errors import Throttled
from retinue.platform.models import Tenant


def count(tenant: Tenant, door: str = "api") -> None:
    """Raises Throttled. Call it only for a caller who is known, or a stranger could use up a tenant's requests.

    Each door has a count of its own, so that people can still revoke a key that floods the API.
    """
    (minute, second), limit = divmod(int(now()), 60), tenant.max_requests_per_minute
    key = f"retinue:requests:{tenant.id}:{door}:{minute}"
    counting = broker.redis_client().pipeline(transaction=False)
    counting.incr(key)
    counting.expire(key, 120)
    counted = broker.if_redis_answers(lambda _: counting.execute())
    own_counts = _own_counts(minute)
    own_counts[key] += 1
    if (counted[0] if counted else own_counts[key]) > limit:
        raise Throttled(60 - second, f"This tenant may make {limit:,} requests a minute. The operator can raise that.")


@lru_cache(maxsize=2)
def _own_counts(minute: int) -> Counter[str]:
    return Counter()
