"""Two worker processes share one user's grant, at a provider whose refresh tokens are each good for one use."""

import threading

from retinue.server.ports import find_free_port
from tests.support.cast import REPEATABLE_WRITE, Caller, Company
from tests.support.data_folders import copy_migrated
from tests.support.installation import installation
from tests.support.oauth import EndUser, Provider, link_of
from tests.support.waiting import eventually


def test_twenty_calls_on_two_workers_cause_one_refresh_and_a_wait_survives_a_restart(tmp_path):
    def start_processes():
        site.env |= {"RETINUE_FAKE_MODEL": "true", "RETINUE_WORKER_THREADS": "15", "RETINUE_PUBLIC_URL": url}
        site.start("api", "--port", str(port))
        for name in ("sweeper", "worker", "worker"):
            site.start(name)
        site.wait_for(f"{url}/readyz")

    url = f"http://127.0.0.1:{(port := find_free_port())}"
    with installation(copy_migrated(tmp_path)) as site, Provider() as provider:
        start_processes()
        acme = Company(Caller(url, site.env["RETINUE_OPERATOR_KEY"]))
        provider.add_to(acme)
        acme.agent(acme.tool(f"{provider.url}/api", kind=REPEATABLE_WRITE, http={"auth": {"oauth_app": "Mail"}}))
        first = acme.start("/call act", user="ada")
        assert first.state(wait=60) == ("waiting_for_connection", None)
        link = link_of(first)
        site.stop_processes()
        start_processes()
        EndUser("ada").connects(link)
        eventually(lambda: first.call_statuses() == ["succeeded"])

        # A worker has fewer than twenty threads, so twenty calls at once prove that both workers hold the stale token.
        stale, find_account, all_arrived = provider.issued[0], provider.find_account, threading.Barrier(20, timeout=25)

        def refuse_stale_token(headers):
            if stale in headers["Authorization"]:
                all_arrived.wait()
                return None
            return find_account(headers)

        provider.find_account = refuse_stale_token
        runs = [acme.start("/call act", user="ada") for _ in range(20)]
        eventually(lambda: all(run["ended_at"] for run in runs))
        assert [(call["status"], call["attempts"]) for run in runs for call in run.calls()] == [("succeeded", 1)] * 20
        assert (provider.count_refreshes(), len(provider.acted_as), site.errors()) == (1, 21, [])
        assert not [token for token in provider.issued if token in site.log.read_text()]
