from contextlib import suppress

import psycopg
import pytest
from django.db import DatabaseError, connection, transaction

from retinue.audit import services as audit
from retinue.audit.models import Event
from retinue.core import broker, hot_path, postgres
from retinue.core.actors import SYSTEM
from retinue.core.ids import new_id
from retinue.core.scope import send_after_commit, system_scope, tenant_scope
from retinue.platform.models import Tenant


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


def test_a_scope_replaces_a_connection_that_the_server_closed_while_it_was_idle(acme, servers):
    with tenant_scope(acme.id):
        closed = connection.connection.info.backend_pid
    with psycopg.connect(servers["SUPERUSER_URL"]) as superuser:
        assert superuser.execute("SELECT pg_terminate_backend(%s, 5000)", [closed]).fetchone() == (True,)
    for _ in range(connection.pool.max_size):  # The pool hands its connections out in turn.
        with tenant_scope(acme.id):
            assert Tenant.objects.count() == 1
