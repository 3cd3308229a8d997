"""The action that writes Retinue's own files to a run's workspace, such as a specification for the next role."""

from dataclasses import dataclass, field

from django.db import transaction

from retinue.core.actors import SYSTEM
from retinue.core.errors import DomainError
from retinue.core.outages import is_outage
from retinue.engine import lifecycle
from retinue.engine.driver import Action
from retinue.engine.leases import Lease
from retinue.runs import run_files
from retinue.runs.models import Run, RunStatus
from retinue.workspace import contents, files
from retinue.workspace.models import Content


@dataclass
class WriteArtifacts(Action):
    tenant_id: str
    texts: dict[str, str]
    stored: list[Content] | DomainError = field(init=False)
    may_yield_after = False

    def perform(self, lease: Lease) -> None:
        try:
            given = [(path, text.encode(errors="replace")) for path, text in self.texts.items()]
            self.stored = contents.store(self.tenant_id, given, encoding="utf-8")
        except DomainError as error:
            self.stored = error
        except Exception as error:
            if not is_outage(error):
                raise
            self.stored = []  # The next pass tries again.

    def record(self, run: Run, lease: Lease) -> None:
        if not (lease.holds(run) and run.status == RunStatus.RUNNING and self.stored):
            return
        try:
            if isinstance(self.stored, DomainError):
                raise self.stored
            workspace, author = run_files.ensure_workspace(run), run_files.make_author(run, SYSTEM)
            with transaction.atomic():
                for path, content in zip(self.texts, self.stored, strict=True):
                    files.delete_clashes(workspace, path, author)
                    files.write(workspace, path, content, author)
        except DomainError as error:
            lifecycle.fail(run, "files_unwritable", f"Could not write {', '.join(self.texts)}. {error.detail}")
        else:
            run.loop.pending_files = None
