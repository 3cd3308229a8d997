"""What PostgreSQL itself enforces, whatever the code above it forgets."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.apps import apps
from django.db import DatabaseError, IntegrityError, connection
from guardian.shortcuts import assign_perm, get_user_perms

from retinue.agents.models import Agent
from retinue.core import hot_path
from retinue.core.isolation import find_isolation_problem
from retinue.core.models import TenantModel
from retinue.core.scope import NoScopeError, system_scope, tenant_scope
from retinue.platform.models import Member
from retinue.server.local.stack import RETINUE
from retinue.server.ports import find_free_port
from retinue.tools.models import Tool, ToolVersion
from tests.support.fakes import refund

TABLES = [model._meta.db_table for model in apps.get_models() if issubclass(model, TenantModel)]


def rows(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()


def tenants_seen_in(table):
    return {f"ten_{tenant_id.hex}" for (tenant_id,) in rows(f"SELECT tenant_id FROM {table}")}


@pytest.fixture
def history(acme, support, model, worker):
    model.will(refund())
    acme.start()
    worker.drain()
    acme.reviewer.approves(acme.reviewer.inbox()[0])
    worker.drain()


def test_every_table_of_ours_is_a_tenant_table():
    ours = [model for model in apps.get_models() if model.__module__.startswith("retinue.")]
    assert [model._meta.db_table for model in ours] == TABLES
    for field in (field for model in ours for field in model._meta.local_fields if field.is_relation):
        rules = [rule.name for rule in field.model._meta.constraints]
        assert field.name == "permission" or f"{field.model._meta.db_table}_{field.name}_same_tenant" in rules


def test_sql_with_no_filter_sees_only_the_tenant_in_scope(acme, globex, history):
    with tenant_scope(globex.id):
        assert set().union(*map(tenants_seen_in, TABLES)) == {globex.id}
    with system_scope():
        assert tenants_seen_in("platform_member") >= {acme.id, globex.id}
    assert not set().union(*map(tenants_seen_in, TABLES))
    connection.close()


def test_querysets_share_no_rows_between_scopes(acme, service):
    tool_id = acme.tool(service.url)["id"]
    with tenant_scope(acme.id):
        assert len(ToolVersion.objects.filter(version=1) | Tool.objects.get(pk=tool_id).versions.all()) == 1
    acme.founder.patch(f"/tools/{tool_id}", description="Changed.")
    with tenant_scope(acme.id):
        assert ToolVersion.objects.get(version=1).tool.description == "Changed."
    connection.close()


def test_a_query_outside_a_scope_raises(acme, support):
    with tenant_scope(acme.id):
        agent = Agent.objects.get()
    for touch in (Tool.objects.count, lambda: agent.identity, agent.save, Member(kind="service").save):
        with pytest.raises(NoScopeError):
            touch()
    connection.close()


def test_a_nested_scope_gives_the_outer_one_back(acme, globex):
    with tenant_scope(acme.id):
        with tenant_scope(globex.id):
            assert tenants_seen_in("platform_member") == {globex.id}
        assert tenants_seen_in("platform_member") == {acme.id}
        with pytest.raises(ZeroDivisionError), system_scope():
            divmod(1, 0)
        assert tenants_seen_in("platform_member") == {acme.id}


def test_nothing_leaks_through_the_pool(acme, globex):
    def look(tenant_id):
        with tenant_scope(tenant_id):
            return tenants_seen_in("platform_member") == {tenant_id}

    with ThreadPoolExecutor(20) as threads:
        assert all(threads.map(look, [acme.id, globex.id] * 200))


def test_a_row_cannot_be_written_into_another_tenant(acme, globex):
    with pytest.raises(DatabaseError, match="row-level security"), tenant_scope(acme.id):
        Member.objects.create(tenant_id=globex.id, kind="service")


def test_guardian_holds_the_grants_and_cannot_reach_across_tenants(acme, globex, support, service):
    globex.tool(service.url)
    with tenant_scope(globex.id):
        foreign_tool = Tool.objects.get()
    with tenant_scope(acme.id):
        identity = Agent.objects.get().identity
        assert list(get_user_perms(identity, Tool.objects.get(name="issue_refund"))) == ["call_tool"]
    with pytest.raises(IntegrityError, match="same_tenant"), tenant_scope(acme.id):
        assign_perm("call_tool", identity, foreign_tool)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_event SET actor = 'nobody'",
        "DELETE FROM audit_event",
        "TRUNCATE audit_event CASCADE",
        "UPDATE audit_eventcontent SET data = '{}'",
        "DELETE FROM audit_eventcontent",
        "UPDATE runs_turn SET content = '[]'",
        "UPDATE runs_segment SET tools = '[]'",
        "UPDATE runs_run SET context = '{}'",
        "UPDATE tools_toolversion SET http = '{}'",
        "UPDATE agents_agentversion SET instructions = ''",
        "UPDATE approvals_approval SET arguments = '{}'",
        "DELETE FROM approvals_decision",
        "DELETE FROM audit_chainlink",
        "UPDATE audit_checkpoint SET seal = '{}'",
        "DELETE FROM audit_erasure",
        "UPDATE audit_signingkey SET public_key = ''",
    ],
)
def test_not_even_the_tables_owner_can_rewrite_the_record(servers, statement):
    with psycopg.connect(servers["RETINUE_OWNER_DATABASE_URL"]) as owner:
        owner.execute("SET retinue.scope = 'system'")
        with pytest.raises(psycopg.errors.IntegrityConstraintViolation, match="refused"):
            owner.execute(statement)


@pytest.mark.parametrize(
    "statement",
    ["DROP TRIGGER events_are_append_only ON audit_event", "ALTER TABLE runs_run DISABLE ROW LEVEL SECURITY"],
)
def test_the_serving_role_cannot_lift_the_guards(servers, statement):
    with psycopg.connect(servers["DATABASE_URL"]) as app, pytest.raises(psycopg.errors.InsufficientPrivilege):
        app.execute(statement)


@pytest.mark.parametrize(
    ("tamper", "mend"),
    [
        ("ALTER TABLE runs_run NO FORCE ROW LEVEL SECURITY", "ALTER TABLE runs_run FORCE ROW LEVEL SECURITY"),
        ("CREATE POLICY open ON runs_run USING (true)", "DROP POLICY open ON runs_run"),
    ],
)
def test_a_table_that_has_lost_its_isolation_is_named(django_db_setup, servers, tamper, mend):
    with psycopg.connect(servers["RETINUE_OWNER_DATABASE_URL"], autocommit=True) as owner:
        owner.execute(tamper)
        problem = find_isolation_problem()
        owner.execute(mend)
    assert problem.endswith(": runs_run.")
    assert find_isolation_problem() is None
    connection.close()


@pytest.mark.parametrize("role", ["api", "worker", "sweeper"])
def test_no_process_serves_as_a_superuser(servers, role):
    env = servers | {"DATABASE_URL": servers["SUPERUSER_URL"]}
    port = ["--port", str(find_free_port())] if role == "api" else []
    refused = subprocess.run([*RETINUE, role, *port], env=env, capture_output=True, text=True, timeout=60)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "superuser" in refused.stderr


def test_the_policy_does_not_mislead_the_planner(servers, history):
    plan = "EXPLAIN (FORMAT JSON) SELECT * FROM runs_toolcall"
    with psycopg.connect(servers["SUPERUSER_URL"]) as superuser, system_scope():
        plans = [superuser.execute(plan).fetchone()[0], rows(plan)[0][0]]
    without, under = ((json.loads(one) if isinstance(one, str) else one)[0]["Plan"]["Plan Rows"] for one in plans)
    assert under > 0.9 * without


def test_the_stores_sql_reads_afresh_and_only_in_its_callers_scope(acme, globex, support):
    ids = [support["id"], globex.agent()["id"]]
    for name in ("first", "changed"):
        with tenant_scope(acme.id):
            Agent.objects.update(name=name)
        with tenant_scope(acme.id):
            assert [agent.name for agent in hot_path.read_many(Agent, ids).values()] == [name]
    with pytest.raises(NoScopeError):
        hot_path.read_many(Agent, ids)
