"""Stores a run's MCP sessions, so that they last across waits and workers."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, cast

from django.db.models import Q

from retinue.core import encryption
from retinue.core.models import one_or_none
from retinue.core.scope import database_now, tenant_scope
from retinue.runs.models import McpSession, Run, ToolCall
from retinue.tools.kept_sessions import Loss
from retinue.tools.mcp.client import identify_server
from retinue.tools.models import ToolVersion

PING_EVERY = timedelta(seconds=60)


class RunSessions:
    """The `KeptSessions` of one attempt. Each method opens a short transaction of its own, if it needs one."""

    def __init__(self, run: Run, call: ToolCall) -> None:
        self._run, self._version, self._step, self._is_companion = run, call.version, call.step, call.companion_of_id
        self._key = {"run_id": run.id, "server": identify_server(call.version.mcp)}
        self._row: McpSession | None = None

    def read(self) -> dict[str, Any] | None:
        with tenant_scope(self._run.tenant_id):
            self._row = one_or_none(McpSession.objects.filter(**self._key))
        if not (self._row and self._row.ciphertext):
            return None
        if session := decrypt_session(self._row):
            return session
        self.forget(None, was_used=True)  # The secret key has changed.
        return decrypt_session(self._row)  # Another call may have begun a new session meanwhile.

    def keep(self, session: dict[str, Any]) -> dict[str, Any]:
        with self._locked() as row:
            if not (stored := decrypt_session(row)):
                row.update(ciphertext=encryption.encrypt(json.dumps(session), owner_id=row.id))
        return stored or session

    def forget(self, session: dict[str, Any] | None, *, was_used: bool) -> None:
        with self._locked() as row:
            if not row.ciphertext or decrypt_session(row) != session:
                return
            if was_used:
                record_loss(row)
            else:
                row.update(ciphertext=None)

    def note_write(self) -> None:
        if self._row and not self._row.has_written:
            with self._locked() as row:
                row.update(has_written=True)

    def take_loss(self) -> Loss | None:
        if not (self._row and self._row.loss) or self._is_companion:
            return None
        if self._row.told_at_step is None:
            with self._locked() as row:
                row.update(told_at_step=row.told_at_step or self._run.steps)
        return cast(Loss, self._row.loss) if self._step <= (self._row.told_at_step or 0) else None

    @contextmanager
    def _locked(self) -> Iterator[McpSession]:
        with tenant_scope(self._run.tenant_id):
            if self._row is None:
                loss = "reads" if has_used_in_earlier_run(self._run, self._version) else None
                fields = {"tool_version": self._version, "ping_at": database_now() + PING_EVERY, "loss": loss}
                McpSession.objects.get_or_create(fields, **self._key)
            self._row = McpSession.objects.select_for_update().get(**self._key)
            yield self._row


def decrypt_session(row: McpSession) -> dict[str, Any] | None:
    text = row.ciphertext and encryption.decrypt(row.ciphertext, owner_id=row.id)
    return json.loads(text) if text else None


def record_loss(row: McpSession) -> None:
    """Drop a locked row's session, and note that the agent has to be told."""
    is_still_untold = row.loss == "writes" and row.told_at_step is None
    loss = "writes" if row.has_written or is_still_untold else "reads"
    row.update(ciphertext=None, has_written=False, loss=loss, told_at_step=None)


def has_used_in_earlier_run(run: Run, version: ToolVersion) -> bool:
    """Say whether the run continues a conversation in which this tool's source was called, in another session."""
    if not run.origin_id:
        return False
    earlier = Run.objects.filter(Q(pk=run.origin_id) | Q(origin_id=run.origin_id), pk__lt=run.id)
    source_id = version.tool.source_id
    same = Q(tool__source_id=source_id) if source_id else Q(tool_id=version.tool_id)
    return ToolCall.objects.filter(same, run__in=earlier, attempts__gt=0).exists()
