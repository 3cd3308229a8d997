from collections.abc import Sequence

from retinue.audit.models import Event
from retinue.core.hooks import Hook

# These events are being sealed in this transaction, which happens to each exactly once.
sealed: Hook[[Sequence[Event]], None] = Hook()
