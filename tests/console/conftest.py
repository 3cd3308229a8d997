import pytest

from retinue.demo.company import PREVIEW
from retinue.demo.fake_model import calls, says, thinks
from tests.support.cast import ALLOWED_WRITE, CONFIRMED_WRITE
from tests.support.console import signed_in
from tests.support.fakes import hang_up, look_up, refund


@pytest.fixture
def reviewer(acme):
    return signed_in(acme, "reviewer")


@pytest.fixture
def owner(acme):
    return signed_in(acme, "admin", "integrator", "reviewer", "auditor")


@pytest.fixture
def desk(acme, shop, support, service):
    """Acme's support agent, which can also write to customers and note a ticket."""
    acme.admin.patch("/tools/issue_refund", preview=PREVIEW)
    schema = {"type": "object", "properties": {"to": {"type": "string"}, "text": {"type": "string"}}}
    effects = {"risk": "low", "side_effects": CONFIRMED_WRITE["side_effects"] | {"summary": "Sends an email"}}
    acme.tool(service.url, "send_email", kind=effects, input_schema=schema, describe='"Email " + args.to')
    acme.tool(service.url, "add_note", kind=ALLOWED_WRITE)
    acme.admin.patch("/agents/support", tools=["look_up_order", "issue_refund", "send_email", "add_note"])


@pytest.fixture
def busy(acme, desk, service, plays):
    """One of each thing that waits for a person. The orders and the people are made up."""
    reasons = (thinks("It was paid."), says("The customer paid for the glass teapot and is owed $40.00."), refund())
    ticket = "My teapot from order A-17 arrived in pieces. Could I have my money back?"
    runs = {"review": plays(look_up(), reasons, input=ticket, context={"customer": "C-1042"})}
    for to in ("ann@example.com", "bob@example.com"):
        runs[to] = plays(calls("send_email", to=to, text="Your apron ships today."), input="Where is my apron?")
    runs["question"] = plays(calls("ask_user", question="Which order do you mean?"), input="It is broken.")
    runs["escalation"] = plays(calls("escalate", reason="The customer threatens to sue."), input="I will sue.")
    reply, service.reply = service.reply, hang_up
    runs["unknown"] = plays(calls("add_note", text="Called back."), input="Note that we called back.")
    service.reply = reply
    service.received.clear()
    return runs
