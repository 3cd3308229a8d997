from retinue.demo.fake_model import calls
from tests.support.cast import CONFIRMED_WRITE
from tests.support.fakes import finishes


def test_real_runs_say_what_to_build_take_away_and_loosen(acme, service, model, worker, plays):
    strict = {"type": "object", "properties": {"cents": {"type": "integer"}}}
    tools = [acme.tool(service.url, name) for name in ("find", "fetch", "spare")]
    acme.agent(
        *tools, *(acme.tool(service.url, name, kind=CONFIRMED_WRITE, input_schema=strict) for name in ("pay", "wipe"))
    )
    for number in range(5):
        plays(
            calls("find"),
            calls("fetch"),
            calls("pay", cents="x"),
            (calls("pay", cents=1), calls("wipe")),
            input=f"Please refund order {number}.",
        )
        pay, wipe = acme.reviewer.inbox()
        acme.reviewer.approves(pay)
        (acme.reviewer.approves if number else acme.reviewer.rejects)(wipe)
        worker.drain()
    for text in ("Where is my parcel?", "Please track these parcels", "The parcel is late"):
        lost = plays(
            calls("track"), calls("escalate", reason="No tool.", missing_access="carrier tracking"), input=text
        )
    plays(finishes(outcome="partial"), input="Hello")

    [found] = acme.auditor.list("/insights", agent="support")
    assert [(one["topic"], one["runs"], one["failed"]) for one in found["requests"]] == [
        ("order, refund", 5, 0),
        ("parcel", 3, 3),
        ("(others)", 1, 1),
    ]
    assert found["failures"] == [{"reason": "escalated", "runs": 3}, {"reason": "partial", "runs": 1}]
    assert [(one["wanted"], one["runs"], one["example_run"]) for one in found["lacked"]] == [
        ("track", 3, lost.id),
        ("carrier tracking", 3, lost.id),
    ]
    assert [one["tool_name"] for one in found["unused_grants"]] == ["spare"]
    assert [(one["tool_name"], one["calls"], one["invalid"]) for one in found["troubled_tools"]] == [("pay", 10, 5)]
    assert found["sequences"] == [
        {"tool_names": ["find", "fetch", "pay", "wipe"], "runs": 4},
        {"tool_names": ["find", "fetch", "pay"], "runs": 5},
    ]
    assert found["always_approved"] == [{"tool_name": "pay", "approvals": 5}]
    assert acme.admin.list("/insights", since="2999-01-01T00:00:00Z")[0]["runs"] == 0
