"""Removes deleted content from the responses that are stored for `Idempotency-Key`."""

from django.db.models import TextField
from django.db.models.functions import Cast

from retinue.core.models import IdempotencyRecord
from retinue.core.scope import database_now


def erase_responses(object_id: str) -> None:
    """Empty each stored response that mentions this id. The rows stay, or a retry would repeat its work."""
    for record in IdempotencyRecord.objects.alias(text=Cast("body", TextField())).filter(text__contains=object_id):
        record.update(body={"id": record.body.get("id"), "erased_at": database_now()})
