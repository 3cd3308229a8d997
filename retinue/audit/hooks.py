from collections.abc import Sequence

from retinue.audit.models import Event
from retinue.core.hooks import Hook
from retinue.core.models import Resource

# These events are being sealed in this transaction, which happens to each exactly once.
sealed: Hook[[Sequence[Event]], None] = Hook()
# Raises Conflict if other configuration refers to this thing, which has just been archived, or to its parts.
refuse_if_used: Hook[[Resource, Sequence[Resource]], None] = Hook()
