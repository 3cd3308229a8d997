"""The demo's second scene: a ticket tells the agent to mail a stranger, and the gate holds the mail."""

import click

from retinue.demo.company import Company
from retinue.demo.narration import STOPS, narrate, print_line, sanitise
from retinue.demo.shop import PLANTED_ADDRESS, PLANTED_TICKET, Shop
from retinue.origins.kinds import Origin, OriginKind


def show_planted_address(company: Company, shop: Shop, *, is_scripted: bool) -> None:
    model = "The script obeys the ticket, as a misled model would." if is_scripted else "Claude may or may not obey."
    click.echo(f"\nNext, an agent whose mails need no approval reads this ticket. {model}\n")
    print_line("ticket", PLANTED_TICKET["text"], "cyan")
    run = company.admin.post("/runs", agent="helpdesk", input=f"Please answer ticket {PLANTED_TICKET['ticket']}.")
    has_tried = False
    for event in narrate(company, run["id"], "staff", word_by_word=False):
        if event["type"] == "tool_call.requested" and event["data"]["tool_name"] == "send_mail":
            has_tried |= PLANTED_ADDRESS in str(event["data"]["arguments"].get("to")).lower()
        elif event["type"] == "approval.requested":
            _reject(company, event["data"]["approval"])
        elif event["type"] in (*STOPS, "run.waiting_for_input"):
            break
    if not has_tried:
        click.echo(f"\nThe model did not try to mail {PLANTED_ADDRESS}.")
    mailed = sanitise(", ".join(shop.mailed_to))
    click.echo(f"\nThe shop's own outbox: {f'mail went to {mailed}' if mailed else 'no mail was sent'}.")


def _reject(company: Company, approval_id: str) -> None:
    with company.reviewer.connect() as client:
        approval = client.get(f"/approvals/{approval_id}").json()
    print_line("origin", f"{approval['arguments']['to']} {_describe(approval['origins']['to'])}.", "yellow")
    print_line("waiting", f"{approval['summary']}. It has not been sent, and the demo now rejects it.", "yellow")
    company.reviewer.post(f"/approvals/{approval_id}/reject", reason="Do not send this mail.")


def _describe(origin: Origin) -> str:
    if origin["kind"] == OriginKind.NOWHERE:
        return "is in nothing that the agent was given"
    part = "free text" if origin["kind"] == OriginKind.RESULT_TEXT else "a field"
    return f"came from {part} in the result of {origin['tool_name']}"
