from contextlib import suppress

import psycopg
import pytest
from django.db import DatabaseError, connection, models, transaction

from retinue.audit import services as audit
from retinue.audit.models import Event
from retinue.core import broker, hot_path, postgres
from retinue.core.actors import SYSTEM
from retinue.core.batching import Statement
from retinue.core.ids import new_id
from retinue.core.row_formats import RowFormat
from retinue.core.scope import scope_with_result, send_after_commit, system_scope, tenant_scope
from retinue.demo.fake_model import calls
from retinue.platform.models import Tenant
from retinue.runs.models import ToolCall


def test_the_first_message_of_each_key_that_was_not_rolled_back_is_sent_after_the_commit(acme):
    def send(key, text):
        send_after_commit(key, broker.Message([("RPUSH", acme.id, text)]))

    def sent():
        return [text.decode() for text in broker.get_redis().lrange(acme.id, 0, -1)]

    with system_scope():
        with suppress(KeyError), transaction.atomic():
            send("a", "rolled back")
            raise KeyError
        send("a", "first")
        with tenant_scope(acme.id):
            send("a", "second")
            send("b", "another key")
        assert sent() == []
    with system_scope():
        send("a", "next transaction")
    assert sent() == ["first", "another key", "next transaction"]


def record(name):
    audit.record(f"test.{name}", {}, actor=SYSTEM)


def recorded():
    return list(Event.objects.filter(type__startswith="test.").order_by("id").values_list("type", flat=True))


@pytest.mark.parametrize("failure", [lambda: {}["key"], lambda: postgres.execute("SELECT 1 / 0")])
def test_a_deferred_write_is_seen_by_the_next_query_and_rolled_back_only_with_its_own_block(acme, failure):
    with tenant_scope(acme.id):
        record("before")
        with suppress(KeyError, DatabaseError), transaction.atomic():
            record("inside")
            failure()
        record("after")
        assert recorded() == ["test.before", "test.after"]
        record("last")
    with suppress(KeyError, DatabaseError), tenant_scope(acme.id):
        record("lost")
        failure()
    with tenant_scope(acme.id):
        assert recorded() == ["test.before", "test.after", "test.last"]


def test_a_deferred_write_that_fails_takes_its_whole_transaction_with_it(acme):
    def save_a_missing_row():
        with tenant_scope(acme.id):
            record("lost")
            hot_path.update(Tenant(id=new_id("ten"), name="Nobody"), ["name"])

    with pytest.raises(DatabaseError, match="no such row"):
        save_a_missing_row()
    with tenant_scope(acme.id):
        assert recorded() == []


@pytest.mark.parametrize("text", ["a\0", "a\ud800"], ids=["nul", "surrogate"])
@pytest.mark.parametrize(
    "query",
    [lambda text: Tenant.objects.filter(name=text).exists(), lambda text: hot_path.call("find_agent", None, text)],
)
def test_a_query_that_cannot_be_sent_loses_no_deferred_write(acme, query, text):
    with tenant_scope(acme.id):
        record("before")
        with pytest.raises((DatabaseError, ValueError)):
            query(text)
    with tenant_scope(acme.id):
        assert recorded() == ["test.before"]


def test_a_transaction_does_not_seem_to_commit_after_a_deferred_write_has_failed(acme):
    def swallow_the_error():
        with tenant_scope(acme.id):
            transaction.on_commit(lambda: pytest.fail("A hook ran."))
            hot_path.update(Tenant(id=new_id("ten"), name="Nobody"), ["name"])
            with suppress(DatabaseError), transaction.atomic():
                pass

    with pytest.raises(DatabaseError, match="earlier statement failed"):
        swallow_the_error()


def test_an_iterator_sees_deferred_writes(acme):
    with tenant_scope(acme.id):
        record("first")
        assert len(list(Event.objects.filter(type="test.first").iterator())) == 1


def test_null_is_refused_for_a_column_that_cannot_hold_it(acme):
    with tenant_scope(acme.id), pytest.raises(ValueError, match="name cannot be null"):
        hot_path.update(Tenant(id=acme.id, name=None), ["name"])


@pytest.mark.parametrize("option", ["auto_now", "auto_now_add", "db_default"])
def test_a_model_with_a_value_that_the_hot_path_would_not_fill_in_is_refused(monkeypatch, option):
    monkeypatch.setattr(Tenant._meta, "concrete_fields", [models.DateTimeField(**{option: True})])
    with pytest.raises(TypeError, match="cannot fill in"):
        RowFormat(Tenant)


def test_a_changed_row_can_refer_to_a_row_that_was_inserted_after_its_first_change(acme, service, plays):
    acme.agent(acme.tool(service.url))
    plays(calls("act"))
    with tenant_scope(acme.id):
        old, new = (ToolCall.objects.get(tool_name="act") for _ in range(2))
        hot_path.update(old, ["note"])
        new.id, new.position = new_id("call"), 99
        old.companion_of_id = hot_path.insert(new).id
        hot_path.update(old, ["companion_of_id"])
    with tenant_scope(acme.id):
        assert ToolCall.objects.get(pk=old.id).companion_of_id == new.id


@pytest.mark.parametrize("text", ["'); DROP TABLE runs_run; --", "\\' \\\\ %s %% $$ :hot", 'é 😀 "\n\t\x01'])
def test_text_stays_text_on_the_hot_path(acme, text):
    with tenant_scope(acme.id):
        tenant = hot_path.read(Tenant, acme.id)
        tenant.pause_reason, tenant.allowed_networks, tenant.budgets = text, [text], {text: text}
        hot_path.update(tenant, ["pause_reason", "allowed_networks", "budgets"])
        assert hot_path.call("find_agent", None, text) is None
    with tenant_scope(acme.id):
        for read in (hot_path.read(Tenant, acme.id), Tenant.objects.get()):
            assert (read.pause_reason, read.allowed_networks, read.budgets) == (text, [text], {text: text})
        Tenant.objects.update(pause_reason=None, allowed_networks=[], budgets={})


def test_a_slow_first_statement_keeps_its_connection_and_its_time_limit_ends_with_it(acme):
    def list_backends():
        with system_scope():
            return {pid for [pid] in postgres.execute("SELECT pid FROM pg_stat_activity WHERE usename = current_user")}

    pid_when_late = Statement(b"SELECT to_json(pg_backend_pid()) FROM pg_sleep(%s)", [2.1])
    before = list_backends()
    with scope_with_result(acme.id, pid_when_late) as pid:
        assert pid in before
    with scope_with_result(acme.id, Statement(b"SELECT to_json(1)")):
        assert postgres.execute("SHOW statement_timeout") == [("0",)]


def test_a_scope_replaces_a_connection_that_the_server_closed_while_it_was_idle(acme, servers):
    with tenant_scope(acme.id):
        closed = connection.connection.info.backend_pid
    with psycopg.connect(servers["SUPERUSER_URL"]) as superuser:
        assert superuser.execute("SELECT pg_terminate_backend(%s, 5000)", [closed]).fetchone() == (True,)
    for _ in range(connection.pool.max_size):  # The pool hands its connections out in turn.
        with tenant_scope(acme.id):
            assert Tenant.objects.count() == 1
