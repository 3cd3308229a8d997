from contextlib import suppress

from django.db import transaction

from retinue.core.scope import once_after_commit, system_scope, tenant_scope


def test_the_first_hook_of_each_key_that_was_not_rolled_back_runs_after_the_commit(acme):
    ran = []
    with system_scope():
        with suppress(KeyError), transaction.atomic():
            once_after_commit("a", lambda: ran.append("rolled back"))
            raise KeyError
        once_after_commit("a", lambda: ran.append("first"))
        with tenant_scope(acme.id):
            once_after_commit("a", lambda: ran.append("second"))
            once_after_commit("b", lambda: ran.append("another key"))
        assert ran == []
    with system_scope():
        once_after_commit("a", lambda: ran.append("next transaction"))
    assert ran == ["first", "another key", "next transaction"]
