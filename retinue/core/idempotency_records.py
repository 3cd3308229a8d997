"""Takes deleted content out of the answers that are stored for `Idempotency-Key`."""

from django.db.models import TextField
from django.db.models.functions import Cast

from retinue.core.models import IdempotencyRecord
from retinue.core.scope import database_now


def empty_answers_about(thing_id: str) -> None:
    """Empty each stored answer that names this id. The rows stay, or a retry would do its work again."""
    for answer in IdempotencyRecord.objects.alias(text=Cast("body", TextField())).filter(text__contains=thing_id):
        answer.body = {"id": answer.body.get("id"), "erased_at": database_now()}
        answer.save(update_fields=["body"])
