"""Kills a real worker process before and after every commit of one gated refund, and reads the shop's books."""

from itertools import count

from retinue.demo.fake_model import Answer
from tests.support import doomed
from tests.support.fakes import finishes, refund


def test_a_kill_at_any_commit_boundary_pays_at_most_once_and_loses_no_run(servers, acme, support, model, shop, worker):
    order = {"tool": "look_up_order", "arguments": {"order": "args.order"}}
    acme.admin.patch("/tools/issue_refund", preview=order | {"watch": "preview.refunded_cents"})
    # Small, so that the shop would pay a repeat rather than refuse it.
    model.script = lambda body: Answer([refund(cents=1) if len(body["messages"]) == 1 else finishes()])
    endings = []

    for boundary in count(1):
        shop.refunds.clear()
        run, passed, was_killed = acme.start(), doomed.counter(), False
        for _ in ("until it waits", "once it is approved"):
            assert shop.refunds == [], boundary
            for approval in acme.reviewer.inbox():
                acme.reviewer.approves(approval)
            if not was_killed:
                was_killed = doomed.drive(servers, acme.id, dies_at=boundary, boundaries_passed=passed)
            worker.drain_through_retries()

        [call] = run.calls()
        if unknown := call["status"] == "outcome_unknown":
            assert run.state() == ("needs_human", "outcome_unknown"), boundary
            acme.reviewer.post(f"/tool-calls/{call['id']}/resolve", happened=bool(shop.refunds))
            worker.drain()
        assert run["status"] == "completed", boundary
        assert len(shop.refunds) == (run.call_statuses() == ["succeeded"]), boundary
        assert len(run.events("approval.requested")) == 1, boundary
        endings.append((unknown, len(shop.refunds)))
        if not was_killed:
            break

    # In doubt only between committing to send and committing the answer: once unsent, and once paid.
    assert [ending for ending in endings if ending != (False, 1)] == [(True, 0), (True, 1)]
    assert len(endings) > 20
