"""Calls from the audit package to higher packages."""

from collections.abc import Sequence

from retinue.audit.models import Event
from retinue.core.hooks import Hook
from retinue.core.models import Resource

# Called once for each event, in the transaction that seals the event.
sealed: Hook[[Sequence[Event]], None] = Hook()
# Raises Conflict if other configuration refers to this newly archived resource, or to its parts.
refuse_if_used: Hook[[Resource, Sequence[Resource]], None] = Hook()
