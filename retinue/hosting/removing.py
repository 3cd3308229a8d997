"""Deletes the resources that a new version no longer has, except those that the tenant has come to depend on."""

from typing import Any

from django.db import transaction

from retinue.agents.models import Grant
from retinue.agents.plain_rules import readings
from retinue.connections.models import Connection
from retinue.core import deferred
from retinue.core.actors import OPERATOR
from retinue.core.errors import DomainError
from retinue.core.models import LIVE
from retinue.hosting.merge.plans import Key, Plan
from retinue.manifest import applying
from retinue.manifest.applying import Entry
from retinue.manifest.kinds import AGENTS, EVAL_SETS, KINDS, OAUTH_APPS, RULES, TOOLS, WORKSPACES
from retinue.platform.models import ApiKey
from retinue.runs.models import Run
from retinue.workspace.models import FileVersion


class _StillUsed(Exception):
    pass


def remove(plan: Plan) -> list[Key]:
    """Delete what the plan removes, and return the resources that had to stay."""
    staying: set[Key] = set()
    while True:
        try:
            with transaction.atomic():
                _remove_together(removals := plan.list_removals(staying))
            return [key for key in plan.list_dropped() if key not in removals]
        except _StillUsed as error:
            staying.add(error.args[0])


def _remove_together(keys: list[Key]) -> None:
    """The checks come last, because the resources may refer to each other."""
    checks: list[tuple[Key, deferred.Check]] = []
    try:
        for kind, key in ((kind, key) for kind in reversed(KINDS) for key in keys if key[0] == kind.section):
            if _holds_tenants_work(entry := Entry(kind, key[1], {}), row := entry.load_row()):
                raise _StillUsed(key)
            with deferred.collecting() as collected:
                applying.delete(kind, row, OPERATOR)
            checks += [(key, check) for check in collected]
        for key, check in checks:  # noqa: B007 - the handler reads `key`
            check()
    except DomainError:
        raise _StillUsed(key) from None


def _holds_tenants_work(entry: Entry, row: Any) -> bool:
    """Say whether deleting the row would lose something of the tenant's that does not refuse a deletion itself."""
    if getattr(row, "paused_at", None):  # A later version could bring the resource back without its pause.
        return True
    if entry.kind is AGENTS:
        return (
            Run.objects.filter(agent=row, ended_at=None).exists()
            or ApiKey.objects.filter(LIVE, agent_id=row.id).exists()
        )
    if entry.kind is OAUTH_APPS:
        return Connection.objects.filter(app=row).exists()
    if entry.kind is TOOLS:
        return Grant.objects.filter(content_object=row, user__archived_at=None).exists()
    if entry.kind is WORKSPACES:
        return FileVersion.objects.filter(workspace=row).exists() or row.grants.filter(holder_kind="member").exists()
    if entry.kind is EVAL_SETS:
        return bool(row.cases.exclude(from_run_id=None).exists())
    return entry.kind is RULES and not readings.is_as_written(row)
