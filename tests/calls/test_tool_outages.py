"""A short outage of a tool costs neither a run nor an approval."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from retinue.core.scope import database_now, tenant_scope
from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from retinue.tools.models import Tool
from tests.support.cast import ALLOWED_WRITE, IDEMPOTENT_WRITE, READ, REVIEWED_WRITE
from tests.support.fakes import hang_up


def waits_of(run):
    """The seconds from each postponement to its retry."""
    times = [(event["created_at"], event["data"]["retry_at"]) for event in run.events("tool_call.postponed")]
    return [(datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds() for start, end in times]


@pytest.mark.parametrize("outage", ["no connection", "429", "resting"])
def test_an_approved_write_outlasts_an_outage_and_is_sent_once(acme, plays, service, worker, outage):
    acme.agent(acme.tool(service.url, kind=REVIEWED_WRITE))
    run = plays(calls("act"))
    acme.reviewer.approves(*acme.reviewer.inbox())

    def rest_for(time):
        with tenant_scope(acme.id):
            Tool.objects.update(rested_until=database_now() + time)

    working = service.reply
    begin, end = {
        "no connection": (service.__exit__, service.__enter__),
        "429": (lambda: setattr(service, "reply", lambda request: json_response({}, 429)), lambda: None),
        "resting": (lambda: rest_for(timedelta(hours=1)), lambda: rest_for(timedelta(0))),
    }[outage]
    begin()
    for _ in range(9):
        worker.drain()
        assert (run["status"], run["waiting_on"][0]["kind"]) == ("queued", "retry")
        worker.skip_ahead()
    end()
    service.reply = working
    service.received.clear()
    worker.drain()
    assert (run["status"], run.call_statuses(), len(service.received)) == ("completed", ["succeeded"], 1)
    assert (len(run.events("approval.requested")), sum(waits_of(run)) > 120) == (1, True)


def test_a_read_is_tried_for_minutes_and_then_fails(acme, plays, service, worker):
    acme.agent(acme.tool(service.url, kind=READ))
    service.reply = lambda request: json_response({}, 503)
    run = plays(calls("act"))
    worker.drain_through_retries()
    assert (run["status"], run.call_statuses(), round(sum(waits_of(run)) / 60)) == ("completed", ["failed"], 5)


def test_a_later_write_does_not_overtake_one_that_waits(acme, plays, service, worker):
    acme.agent(*(acme.tool(f"{service.url}/{name}", name, kind=ALLOWED_WRITE) for name in ("first", "second")))
    with tenant_scope(acme.id):
        Tool.objects.filter(name="first").update(rested_until=database_now() + timedelta(hours=1))
    plays((calls("first"), calls("second")))
    assert service.received == []


def test_retry_after_may_be_a_date(acme, plays, service):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=200), usegmt=True)
    service.reply = lambda request: json_response({}, 429, {"Retry-After": later})
    assert 100 < waits_of(plays(calls("act")))[0] <= 200


@pytest.mark.parametrize(
    ("first", "conflict"),
    [(hang_up, {}), (None, {"error": "A request with this Idempotency-Key is still in progress."})],
)
def test_a_409_for_a_key_in_flight_is_retried(acme, plays, service, worker, first, conflict):
    acme.agent(acme.tool(service.url, kind=IDEMPOTENT_WRITE))
    answers = [first, None, None, None, lambda request: json_response({})]
    service.reply = lambda request: (answers.pop(0) or (lambda request: json_response(conflict, 409)))(request)
    run = plays(calls("act"))
    worker.drain_through_retries()
    assert (run.call_statuses(), len({one.headers["Idempotency-Key"] for one in service.received})) == (
        ["succeeded"],
        1,
    )


def test_any_other_409_is_a_refusal(acme, plays, service):
    acme.agent(acme.tool(service.url, kind=IDEMPOTENT_WRITE))
    service.reply = lambda request: json_response({"error": "The order is closed."}, 409)
    assert (plays(calls("act")).call_statuses(), len(service.received)) == (["failed"], 1)


def test_a_revocation_during_an_outage_stops_the_retry(acme, plays, service, worker):
    acme.agent(acme.tool(service.url, kind=ALLOWED_WRITE))
    service.reply = lambda request: json_response({}, 429)
    run = plays(calls("act"))
    acme.admin.patch("/agents/support", tools=[])
    worker.drain_through_retries()
    assert (run.call_statuses(), len(service.received)) == (["denied"], 1)
