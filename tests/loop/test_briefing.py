"""What a briefing records for finding origins, and how it treats a policy that reads them."""

from retinue.core.scope import tenant_scope
from retinue.runs.models import Run
from retinue.workspace.models import FileVersion
from tests.support.fakes import uses


def test_a_briefing_records_what_it_quotes_once(acme, plays):
    acme.agent(builtins=["files", "memory"], memory_subject="'ann'")
    acme.workspace("shared", {"agent": "support", "access": "read"})
    acme.admin.put_file("shared/prices.csv", "a,1")
    memory = acme.admin.post("/memories", agent="support", subject="ann", text="Elm Street")
    run = plays(uses("briefing"))
    with tenant_scope(acme.id):
        assert Run.objects.get(pk=run.id).loop.quoted == [FileVersion.objects.get(path="prices.csv").id, memory["id"]]


def test_a_policy_about_origins_hides_memories_only_if_it_would_hold_the_search(acme, plays, model):
    acme.agent(builtins=["memory"], memory_subject="'ann'")
    acme.admin.post("/memories", agent="support", subject="ann", text="Elm Street")
    acme.admin.post("/policies", name="p", gate="review", when="origins.exists(n, origins[n].kind == 'trigger')")
    plays()
    assert "Elm" in model.prompt()
    acme.admin.patch("/policies/p", when="origins.exists(n, origins[n].kind == 'requester')")
    plays()
    assert "Elm" not in model.prompt()
