"""The `retinue demo` command: starts a whole stack, narrates a refund, and then a planted address."""

import os
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

from retinue.core.listing import format_values
from retinue.core.money import insert_amounts
from retinue.demo.company import ADMIN, REVIEWER, ApiClient, Company, set_up
from retinue.demo.fake_model import FakeModel
from retinue.demo.narration import STOPS, narrate, print_line, sanitise
from retinue.demo.planted_address import show_planted_address
from retinue.demo.script import play_demo_agents
from retinue.demo.shop import Shop

TICKET = "My teapot from order A-17 arrived in pieces. Could I have my money back?"


def run_demo(
    running_stack: Callable[..., Any], *, approve_unasked: bool, use_claude: bool, port: int, data: Path | None
) -> None:
    with ExitStack() as cleanup:
        model_url, model_key = _get_claude_settings() if use_claude else _start_fake_model(cleanup)
        data = data or Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="retinue-demo-")))
        # The demo never writes into a real installation that the shell happens to be set up for.
        ours = ("DATABASE_URL", "REDIS_URL", "RETINUE_")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        stack = cleanup.enter_context(running_stack(data, "127.0.0.1", port, environment=environment))
        shop = cleanup.enter_context(Shop())
        company = set_up(ApiClient(stack.url, stack.operator_key), shop, model_url=model_url, model_key=model_key)

        if use_claude:
            click.echo(f"The model is Claude, at {model_url or 'Anthropic'}, with your ANTHROPIC_API_KEY.\n")
        else:
            click.echo("The model is a scripted stand-in, not Claude. Add --claude to use Claude.\n")
        run = company.admin.post("/runs", agent="support", input=TICKET, context={"customer": "C-1042"})
        ending = _run_in_background(lambda: _follow(company, run["id"], approve_unasked))
        stack.supervisor.watch(until=ending.done)
        completed = ending.result() == "run.completed"
        paid = ", ".join(f"${cents / 100:.2f} on order {order}" for order, cents in shop.refunds)
        click.echo(f"\nThe shop's own books: {f'refunded {paid}' if paid else 'nothing was refunded'}.")
        scene = _run_in_background(lambda: show_planted_address(company, shop, is_scripted=not use_claude))
        stack.supervisor.watch(until=scene.done)
        scene.result()
        if not approve_unasked:
            _show_where_to_look(company, run["id"])
            stack.supervisor.watch()
        elif not completed:
            raise click.ClickException("The run did not complete.")


def _get_claude_settings() -> tuple[str | None, str]:
    if not (key := os.environ.get("ANTHROPIC_API_KEY")):
        raise click.ClickException("--claude needs ANTHROPIC_API_KEY. Without --claude, a stand-in plays the model.")
    return os.environ.get("ANTHROPIC_BASE_URL"), key


def _start_fake_model(cleanup: ExitStack) -> tuple[str | None, str]:
    model = cleanup.enter_context(FakeModel(play_demo_agents))
    return model.url, model.key


def _follow(company: Company, run_id: str, approve_unasked: bool) -> str:
    """Narrate the run, and return the type of the event that stopped it."""
    held, asked = {}, set()
    for event in narrate(company, run_id, "customer", word_by_word=True):
        if event["type"] == "approval.requested":
            held[event["data"]["approval"]] = event["data"]
        elif event["type"] == "run.waiting_for_approval":
            # Ask one question at a time. After each answer, the run reports what it still waits on.
            if (approval_id := event["data"]["waiting_on"][0]["id"]) not in asked:
                asked.add(approval_id)
                _ask_reviewer(company, held[approval_id], approve_unasked)
        elif event["type"] in STOPS:
            return str(event["type"])
    raise click.ClickException("The run's stream closed early.")


def _ask_reviewer(company: Company, approval: dict[str, Any], approve_unasked: bool) -> None:
    reviewer, path = company.reviewer, f"/approvals/{approval['approval']}"
    with reviewer.connect() as client:
        shown = client.get(path).json()
    facts = format_values(insert_amounts(shown["preview"], shown["preview_amounts"]), " ", 200)
    print_line("facts", f"From the shop itself: {facts}")
    print_line("waiting", f"{approval['summary']}. It has not been sent.", "yellow")
    click.echo(f"\n  Decide in the console:\n\n{_format_sign_in(company, REVIEWER)}\n\n  Or approve it with curl:")
    click.echo(
        f"\n    curl -X POST {reviewer.url}/v1{path}/approve \\\n      -H 'Authorization: Bearer {reviewer.key}'\n"
    )
    if approve_unasked:
        reviewer.post(f"{path}/approve")
        return
    click.echo(f"  Or answer here. {sanitise(approval['summary'])}? [y/n]")
    _run_in_background(lambda: _read_answer(reviewer, path))  # The stream goes on, in case curl is quicker.


def _read_answer(reviewer: ApiClient, path: str) -> None:
    # Read unbuffered, because a thread that is blocked in `sys.stdin` would abort the interpreter as it exits.
    with suppress(click.ClickException), open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keyboard:
        for typed in iter(keyboard.readline, b""):
            match typed.strip().lower():
                case b"y" | b"yes":
                    reviewer.post(f"{path}/approve")
                case b"n" | b"no":
                    reviewer.post(f"{path}/reject", reason="We need a photo of the damage first.")
                case _:
                    click.echo("  Type y or n.")
                    continue
            return


def _format_sign_in(company: Company, email: str) -> str:
    link = f"{company.admin.url}/console/sign-in?tenant={company.slug}"
    return f"    {link}\n    Email: {email}\n    Password: {company.password}"


def _show_where_to_look(company: Company, run_id: str) -> None:
    admin = company.admin
    click.echo(
        f"\nStill serving; Ctrl-C stops it. To see the whole console, sign in as its admin:\n\n"
        f"{_format_sign_in(company, ADMIN)}\n\n"
        f"The API reference is at {admin.url}/docs. To list the refund's events:\n\n"
        f"    curl {admin.url}/v1/runs/{run_id}/events \\\n      -H 'Authorization: Bearer {admin.key}'\n"
    )


def _run_in_background(work: Callable[[], Any]) -> Future[Any]:
    """Run `work` on a daemon thread, so that Ctrl-C need not wait for it."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
