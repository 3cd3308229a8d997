"""Locks a run, and holds the SQL of the reads and writes that every step makes.

The SQL is written out because Django takes longer to compile a query than PostgreSQL takes to run it. Rare paths use
the ORM. Nothing is cached between transactions, so a revocation or a pause counts at once.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from django.contrib.postgres.fields import ArrayField
from django.db import DatabaseError, connection

from retinue.agents.models import Agent, Cap, Grant
from retinue.core import postgres, pubsub
from retinue.core.ids import strip_prefix
from retinue.core.models import TenantModel
from retinue.core.scope import current_tenant_id, database_now
from retinue.core.telemetry import logs
from retinue.gate.terms import AgentTerms, GrantTerms, PolicyTerms
from retinue.platform.models import Tenant
from retinue.runs.models import ACTIVE, Run, RunKind, ToolCall, Turn
from retinue.runs.models.driver_state import LoopState
from retinue.runs.models.runs import IN_QUEUE_SQL
from retinue.tools.models import Tool, ToolVersion

_Row = TypeVar("_Row", bound=TenantModel)

_LOCK_RUN = "SELECT {columns} FROM runs_run WHERE tenant_id = %(tenant)s AND id = %(run)s FOR NO KEY UPDATE"
_LOCK_FIRST_IN_QUEUE = f"""
    SELECT id FROM runs_run WHERE tenant_id = %(tenant)s AND {IN_QUEUE_SQL} AND priority = %(priority)s
    AND due_at <= %(now)s ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
"""
_CALLS_OF_STEP = """
    SELECT {columns} FROM runs_toolcall
    WHERE tenant_id = %(tenant)s AND run_id = %(run)s AND step = %(step)s ORDER BY position
"""
_RESULTS = "SELECT id, result FROM runs_toolcall WHERE tenant_id = %(tenant)s AND id = ANY(%(ids)s::uuid[])"
_TURNS_AFTER = """
    SELECT {columns} FROM runs_turn
    WHERE tenant_id = %(tenant)s AND run_id = %(run)s AND position > %(after)s ORDER BY position
"""
_IDENTICAL_IN_RUN = """
    SELECT id FROM runs_toolcall WHERE tenant_id = %(tenant)s AND run_id = %(run)s AND fingerprint = %(same)s LIMIT 2
"""
_UNKNOWN_OUTCOMES = """
    SELECT call.id FROM runs_toolcall call JOIN runs_run run ON run.id = call.run_id
    WHERE call.tenant_id = %(tenant)s AND call.status = 'outcome_unknown' AND call.fingerprint = %(same)s
        AND run.eval_run_id IS NULL ORDER BY call.id
"""
# Grants are read straight from guardian's table, because guardian's checker has a cache that outlives a revocation.
_TOOL_WITH_RULES = """
    SELECT {columns}, (
        SELECT json_build_object('id', 'grant_' || replace(g.id::text, '-', ''), 'version', g.version,
            'when', g.when, 'bind', g.bind, 'result_when', g.result_when, 'hide', g.hide)
        FROM agents_grant g JOIN platform_member identity ON identity.id = g.user_id AND identity.archived_at IS NULL
        WHERE g.user_id = %(identity)s AND g.content_object_id = tool.id AND tool.archived_at IS NULL
    ), (
        SELECT json_agg(json_build_object('id', 'pol_' || replace(p.id::text, '-', ''), 'version', p.version,
            'name', p.name, 'gate', p.gate, 'when', p.when, 'loosens', p.loosens, 'reviewers', p.reviewers,
            'expires_in_seconds', p.expires_in_seconds) ORDER BY p.id)
        FROM agents_policy p WHERE p.tenant_id = %(tenant)s AND p.archived_at IS NULL
            AND (p.tool_id IS NULL OR p.tool_id = tool.id) AND (p.agent_id IS NULL OR p.agent_id = %(agent)s)
    )
    FROM tools_tool tool WHERE tool.tenant_id = %(tenant)s AND tool.id = %(tool)s
"""
_BINDING_GRANTS = """
    SELECT {columns} FROM agents_grant
    WHERE tenant_id = %(tenant)s AND user_id = ANY(%(identities)s::uuid[]) AND bind <> '{{}}' ORDER BY id
"""
# Ordered by id, which is the order in which their totals are locked.
_CAPS_ON_TOOL = """
    SELECT {columns} FROM agents_cap
    WHERE tenant_id = %(tenant)s AND archived_at IS NULL AND %(tool)s = ANY(tools) ORDER BY id
"""


@contextmanager
def lock_run(run_id: str) -> Iterator[Run]:
    """Lock a run, and save its changed fields on exit. Every change to a run, its calls or its approvals needs this.

    Replace a list or a dict to change it. A change in place is not noticed.
    """
    if not (found := _select(Run, _LOCK_RUN, run=Run._meta.pk.get_prep_value(run_id))):
        raise Run.DoesNotExist
    [run] = found
    logs.add_context(run_id=run_id)
    try:
        yield run
    except Exception as error:
        logs.attach_context(error, run_id=run_id)
        raise
    if "status" in (changed := run.take_changes()) and run.status not in ACTIVE:
        pubsub.wake_after_commit(get_stop_topic(run_id))
    update(run, changed)
    if loop := vars(run).get("loop"):
        update(loop, loop.take_changes())


def get_stop_topic(run_id: str) -> str:
    """Return the pub/sub topic that signals only when the run stops. The run's id is the topic for every event."""
    return f"{run_id}:stops"


def load_related(run: Run) -> None:
    """Read the rows that every step of a locked run needs."""
    run.agent, run.tenant = read(Agent, run.agent_id), read(Tenant, run.tenant_id)
    if run.kind == RunKind.AGENT:
        run.loop = read(LoopState, run.id)
        run.loop.run = run


def lock_first_in_queue(priority: int) -> str | None:
    """Return the id of the tenant's longest-waiting run of this priority, skipping runs that are locked."""
    return next(
        (f"run_{key.hex}" for (key,) in _fetch(_LOCK_FIRST_IN_QUEUE, priority=priority, now=database_now())), None
    )


def read(model: type[_Row], row_id: str) -> _Row:
    return read_many(model, [row_id])[row_id]


def read_many(model: type[_Row], ids: Iterable[str | None]) -> dict[str, _Row]:
    table, key = model._meta.db_table, model._meta.pk.column
    sql = f"SELECT {{columns}} FROM {table} WHERE tenant_id = %(tenant)s AND {key} = ANY(%(ids)s::uuid[])"
    wanted = list({strip_prefix(row_id) for row_id in ids if row_id})
    return {row.pk: row for row in _select(model, sql, ids=wanted)} if wanted else {}


def read_calls_of_step(run: Run) -> list[ToolCall]:
    """Return the calls of the run's latest step in order, each with its `tool_version` and its `companions`."""
    rows = _select(ToolCall, _CALLS_OF_STEP, run=strip_prefix(run.id), step=run.steps)
    versions = read_many(ToolVersion, (row.tool_version_id for row in rows))
    calls: dict[str, ToolCall] = {}
    for row in rows:
        row.tool_version = versions.get(row.tool_version_id or "")
        if row.companion_of_id:
            row.companion_of = calls[row.companion_of_id]
            row.companion_of.companions.append(row)
        else:
            calls[row.id], row.companions = row, []
    return list(calls.values())


def read_results(call_ids: Iterable[str]) -> dict[str, str | None]:
    ids = [strip_prefix(call_id) for call_id in call_ids]
    return {f"call_{key.hex}": result for key, result in _fetch(_RESULTS, ids=ids)} if ids else {}


def read_turns_after(run: Run, position: int) -> list[Turn]:
    return _select(Turn, _TURNS_AFTER, run=strip_prefix(run.id), after=position)


def is_repeated_in_run(call: ToolCall) -> bool:
    return len(_fetch(_IDENTICAL_IN_RUN, run=strip_prefix(call.run_id), same=call.fingerprint)) > 1


def read_unknown_outcomes(fingerprint: str) -> list[str]:
    """Return the ids of the tenant's real calls with this fingerprint whose outcome is unknown."""
    return [f"call_{key.hex}" for (key,) in _fetch(_UNKNOWN_OUTCOMES, same=fingerprint)]


def read_rules(agent: Agent, tool_id: str) -> tuple[Tool, AgentTerms]:
    """Return a tool as it is now, and the agent's grant and policies for it."""
    ids = {"agent": strip_prefix(agent.id), "identity": strip_prefix(agent.identity_id), "tool": strip_prefix(tool_id)}
    [(*tool, grant, policies)] = _fetch(_TOOL_WITH_RULES.format(columns=_list_columns(Tool)), **ids)
    terms = [PolicyTerms(**policy) for policy in policies or ()]
    return _make_row(Tool, tool), AgentTerms(agent.id, agent.name, agent.autonomy, grant and GrantTerms(**grant), terms)


def read_bindings(agents: Iterable[Agent]) -> dict[str, dict[str, str]]:
    """Return the `bind` terms of these agents' grants by tool id. If two grants disagree, the gate denies the call."""
    bindings: dict[str, dict[str, str]] = {}
    for grant in _select(Grant, _BINDING_GRANTS, identities=[strip_prefix(agent.identity_id) for agent in agents]):
        bindings[grant.content_object_id] = bindings.get(grant.content_object_id, {}) | grant.bind
    return bindings


def read_caps(tool_id: str) -> list[Cap]:
    return _select(Cap, _CAPS_ON_TOOL, tool=tool_id)


def insert(row: _Row) -> _Row:
    fields = row._meta.concrete_fields
    columns, places = ", ".join(f'"{field.column}"' for field in fields), ", ".join(map(_get_placeholder, fields))
    _write(f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({places})", row, fields)
    row._state.adding, row._state.db = False, connection.alias
    return row


def update(row: TenantModel, names: Collection[str]) -> None:
    if fields := [field for field in row._meta.concrete_fields if field.name in names or field.attname in names]:
        changes = ", ".join(f'"{field.column}" = {_get_placeholder(field)}' for field in fields)
        sql = f"UPDATE {row._meta.db_table} SET {changes} WHERE {row._meta.pk.column} = %s AND tenant_id = %s"
        _write(sql, row, fields, strip_prefix(row.pk), strip_prefix(current_tenant_id()))


def _select(model: type[_Row], sql: str, **parameters: Any) -> list[_Row]:
    """Run a query whose `{columns}` are those of the model, and return the model's instances."""
    return [_make_row(model, values) for values in _fetch(sql.format(columns=_list_columns(model)), **parameters)]


def _fetch(sql: str, **parameters: Any) -> list[Any]:
    return postgres.execute(sql, {"tenant": strip_prefix(current_tenant_id()), **parameters})


def _make_row(model: type[_Row], values: Sequence[Any]) -> _Row:
    # `objects.raw` would do this, but takes longer to set up than these queries take to run.
    readers = _get_readers(model)
    converted = [
        read(value, None, connection) if read else value for read, value in zip(readers.values(), values, strict=True)
    ]
    return model.from_db(connection.alias, readers, converted)


def _list_columns(model: type[TenantModel]) -> str:
    return '"' + '", "'.join(_get_readers(model)) + '"'


@cache
def _get_readers(model: Any) -> dict[str, Any]:
    """Return the `from_db_value` of each column to be read. A run's input and metadata are read on demand."""
    fields = [one for one in model._meta.concrete_fields if model is not Run or one.name not in ("input", "metadata")]
    return {one.column: getattr(one.target_field if one.is_relation else one, "from_db_value", None) for one in fields}


def _write(sql: str, row: TenantModel, fields: Iterable[Any], *keys: str) -> None:
    values = [field.get_db_prep_save(field.pre_save(row, not keys), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(sql, [*values, *keys])
        if not cursor.rowcount:
            raise DatabaseError(f"There is no {row._meta.verbose_name} {row.pk} to save.")


def _get_placeholder(field: Any) -> str:
    return f"%s::{field.db_type(connection)}" if isinstance(field, ArrayField) else "%s"
