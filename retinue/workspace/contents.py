"""Stores, reads and removes the bytes of files, within the tenant's quota.

A row is committed before its bytes are stored, so whatever a crash leaves behind is found and removed.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import F

from retinue.core.errors import DomainError, TooLarge
from retinue.core.scope import database_now, tenant_scope
from retinue.platform.models import Tenant
from retinue.workspace import formats
from retinue.workspace.models import Content, FileVersion, Passage

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 25 * 2**20
# New content is kept this long without a file version, which is enough to outlast a database outage.
UNCLAIMED_FOR = timedelta(days=1)


class StorageFailed(DomainError):
    status = 503


def store(tenant_id: str, files: Sequence[tuple[str, bytes]], *, encoding: str | None = None) -> list[Content]:
    """Store all of these (name, bytes) pairs or none of them. Hold no transaction. Raises TooLarge."""
    if any(len(data) > MAX_FILE_BYTES for _, data in files):
        raise TooLarge("too_large", f"A file is limited to {MAX_FILE_BYTES // 2**20} MiB.")
    if not (contents := [formats.describe(name, data, encoding) for name, data in files]):
        return []
    with tenant_scope(tenant_id):
        _take_from_quota(sum(content.size for content in contents))
        for content in contents:
            content.tenant_id, content.check_at = tenant_id, database_now() + UNCLAIMED_FOR
        Content.objects.bulk_create(contents)
    try:
        with _storage_errors():
            for content, (_, data) in zip(contents, files, strict=True):
                default_storage.save(_get_storage_name(content), ContentFile(data))
    except StorageFailed:
        with tenant_scope(tenant_id):
            schedule_check(content.id for content in contents)
        raise
    return contents


def read(content: Content) -> bytes:
    with _storage_errors(), default_storage.open(_get_storage_name(content)) as stream:
        return bytes(stream.read())


def schedule_check(content_ids: Iterable[str | None]) -> None:
    """Ask the sweeper to index or remove these contents, because their use has changed or they were never used."""
    Content.objects.filter(pk__in=[id_ for id_ in content_ids if id_]).update(check_at=database_now())


def remove_if_unused(content: Content) -> bool:
    """Delete content that no version uses. The caller must hold its row lock, which blocks new versions."""
    if FileVersion.objects.filter(content=content).exists():
        return False
    remove_bytes(content)
    Passage.objects.filter(content=content).delete()
    Tenant.objects.update(stored_bytes=F("stored_bytes") - content.size)
    Content.objects.filter(pk=content.pk).delete()
    return True


def remove_bytes(content: Content) -> None:
    with _storage_errors():
        default_storage.delete(_get_storage_name(content))


@contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each backend has errors of its own.
        logger.error("The file storage failed: %r", error)
        raise StorageFailed("storage_unavailable", "The file storage failed. The operator's log says why.") from None


def _take_from_quota(size: int) -> None:
    within = Tenant.objects.filter(stored_bytes__lte=F("storage_quota_bytes") - size, deleted_at=None)
    if not within.update(stored_bytes=F("stored_bytes") + size):
        tenant = Tenant.objects.get()
        raise TooLarge(
            "quota_exceeded",
            f"This needs {size:,} bytes, and the tenant has used {tenant.stored_bytes:,} of its "
            f"{tenant.storage_quota_bytes:,} bytes. An admin can erase files or runs, and the operator can raise "
            "`storage_quota_bytes`.",
        )


def _get_storage_name(content: Content) -> str:
    return f"{content.tenant_id}/{content.id[-2:]}/{content.id}"
