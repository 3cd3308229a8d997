"""A tenant's requests a minute, counted in Redis. While that is away they are not, since runs must be accepted."""

from time import time as now

from retinue.core import pubsub
from retinue.core.errors import Throttled


def count(whose: str, limit: int) -> None:
    """Raises Throttled. Call it only for a caller who is known, or a stranger could use up a tenant's requests."""
    minute, second = divmod(int(now()), 60)
    key = f"retinue:requests:{whose}:{minute}"
    counting = pubsub.redis_client().pipeline(transaction=False)
    counting.incr(key)
    counting.expire(key, 120)
    counted = pubsub.if_redis_answers(lambda _: counting.execute())
    if counted and counted[0] > limit:
        raise Throttled(60 - second, f"This tenant may make {limit:,} requests a minute. The operator can raise that.")
