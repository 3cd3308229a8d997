"""Real processes, while a server or a connection fails under them."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import redis
from django.db.models import F

from retinue.core import pubsub
from retinue.core.models import IdempotencyRecord
from retinue.core.scope import tenant_scope
from retinue.server.ports import find_free_port
from tests.support import errands
from tests.support.cast import Caller, Company
from tests.support.commands import Command
from tests.support.console import Visitor, account
from tests.support.data_folders import copy_migrated
from tests.support.installation import answers, installation
from tests.support.proxy import Proxy
from tests.support.waiting import eventually


def test_a_full_worker_is_ready_and_outlasts_connections_that_go_silent(tmp_path, model, service):
    model.script = errands.next_step
    with installation(copy_migrated(tmp_path)) as site, Proxy(site.env["DATABASE_URL"]) as database:
        url, direct = site.start_api(), dict(site.env)
        site.start("sweeper")
        with Proxy(site.env["REDIS_URL"]) as broker:
            site.env |= {"DATABASE_URL": database.url, "REDIS_URL": broker.url, "RETINUE_WORKER_THREADS": "2"}
            site.start("worker")
            site.wait_for(f"{url}/readyz")
            operator = Caller(url, site.env["RETINUE_OPERATOR_KEY"])
            companies, release = [Company(operator, model) for _ in range(2)], service.hold()
            for company in companies:
                errands.open_desk(company, service)
            runs = [company.start("slow: note") for company in companies]
            eventually(lambda: len(service.received) == 2)

            redis.Redis.from_url(direct["REDIS_URL"]).delete("retinue:worker-seen")  # As after 15 seconds.
            eventually(lambda: answers(f"{url}/readyz"), 20)

            def sql(text):
                return site.as_superuser("psql", "-XAtc", text).strip()

            database.go_silent(), broker.go_silent()
            silent_since = sql("SELECT now()")
            renewed = f"SELECT bool_and(due_at > '{silent_since}'::timestamptz + '7s') FROM runs_run"
            eventually(lambda: sql(renewed) == "t", 30)
            release.set()
            for run in runs:
                assert (run.state(wait=60), run.events("run.recovered")) == (("completed", None), [])
            assert companies[0].start("later: note").state(wait=60) == ("completed", None)
            assert len(service.received) == 3
            site.stop_processes()


def test_with_redis_down_people_sign_in_and_every_api_process_counts_their_guesses(tmp_path):
    with installation(copy_migrated(tmp_path)) as site:
        site.env["REDIS_URL"] = f"redis://127.0.0.1:{find_free_port()}/0"
        urls = [site.start_api() for _ in range(2)]
        for url in urls:
            site.wait_for(f"{url}/healthz")
        person = account(Company(Caller(urls[0], site.env["RETINUE_OPERATOR_KEY"])), "reviewer")
        assert Visitor(urls[0]).sign_in(person).path == "/console/inbox"
        assert [Visitor(url).sign_in(person, "a wrong guess").status for url in urls * 3] == [403] * 5 + [429]


def test_an_idempotency_key_is_freed_when_its_api_process_dies(servers, acme, service):
    acme.tool(service.url)
    release, port = service.hold(), find_free_port()

    def try_tool(caller):
        return caller.send("POST", "/tools/act/try", {"arguments": {}}, headers={"Idempotency-Key": "k"})

    with Command("api", "--port", port, **servers) as api, ThreadPoolExecutor() as threads:
        eventually(lambda: answers(f"http://127.0.0.1:{port}/healthz"))
        threads.submit(try_tool, Caller(f"http://127.0.0.1:{port}", acme.founder.key))
        eventually(lambda: service.received)
        api.process.kill()
    release.set()
    assert try_tool(acme.founder).status_code == 409
    with tenant_scope(acme.id):
        IdempotencyRecord.objects.update(expires_at=F("expires_at") - timedelta(seconds=25))
    assert try_tool(acme.founder).status_code == 200


def test_a_subscription_that_goes_silent_is_replaced(servers, django_db_setup, settings, monkeypatch):
    async def follow(proxy):
        async with pubsub.Listeners().listen("topic") as signals, asyncio.timeout(30):
            await signals.get()  # It has subscribed.
            proxy.go_silent()
            while not (signal := await signals.get()):
                direct.publish("retinue:topic", '{"text": "Hi"}')
            return signal

    monkeypatch.setattr(pubsub, "_PING_SECONDS", 0.5)
    direct = redis.Redis.from_url(servers["REDIS_URL"])
    with Proxy(servers["REDIS_URL"]) as proxy:
        settings.REDIS_URL = proxy.url
        assert asyncio.run(follow(proxy)) == {"text": "Hi"}
