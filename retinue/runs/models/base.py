"""Parts that several of the run models share."""

from itertools import compress
from operator import is_not
from typing import Any, Self

from django.db import models

from retinue.core.models import TenantModel


class ChangeTrackingModel(TenantModel):
    """Remembers the values that a row was read with, so that only the changed fields are saved."""

    class Meta(TenantModel.Meta):
        abstract = True

    @classmethod
    def from_db(cls, db: Any, field_names: Any, values: Any, **options: Any) -> Self:
        row = super().from_db(db, field_names, values, **options)
        return row.track_changes()

    def track_changes(self) -> Self:
        vars(self)["_saved"] = dict(vars(self))
        return self

    def take_changes(self) -> list[str]:
        """Return the names of the fields that were set since the row was read, or since the last call."""
        now, saved = vars(self), vars(self).get("_saved", {})
        replaced = compress(saved, map(is_not, map(now.get, saved), saved.values()))
        # Strings are compared by value, because loading a related row or a deferred field sets an id again.
        changed = [name for name in replaced if type(saved[name]) is not str or now[name] != saved[name]]
        saved.update({name: now[name] for name in changed})
        return changed


class TokenCounts(models.Model):
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    cache_read_tokens = models.PositiveBigIntegerField(default=0)
    cache_write_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens
