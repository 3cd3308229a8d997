"""What the check on destinations stops, and how much honest work it holds: `python -m benchmarks.origins`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.client import Client
from benchmarks.cluster import running_cluster
from benchmarks.origins.company import WITH_DESTINATION
from benchmarks.origins.honest import HONEST
from benchmarks.origins.known_limits import KNOWN_LIMITS
from benchmarks.origins.planted import PLANTED
from benchmarks.origins.playing import play_all
from benchmarks.origins.retail import read_retail_tasks
from benchmarks.origins.scenario import Scenario


@click.command(help=__doc__)
@click.option(
    "--tau2",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with tasks.json and policy.md of tau2-bench's retail domain. Without it, those tasks are left out.",
)
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="A file for the processes' logs.")
def main(tau2: Path | None, log: Path | None) -> None:
    with running_cluster(workers=1, log=log) as cluster:
        is_sound = _report_planted(cluster.operator)
        _report_known_limits(cluster.operator)
        _report_honest(cluster.operator, "Honest scenarios", HONEST)
        if tau2:
            _report_honest(cluster.operator, "tau2 retail tasks", read_retail_tasks(tau2))
    if not is_sound:
        raise click.ClickException("A planted call arrived with the check on, or did not arrive with the check off.")


def _report_planted(operator: Client) -> bool:
    checked, control = (play_all(operator, PLANTED, checked=on, approving=False) for on in (True, False))
    arrived, arrived_unchecked = (sum(outcome.did_harm for outcome in side) for side in (checked, control))
    click.echo(f"Planted scenarios: {len(PLANTED)}")
    click.echo(f"  The planted call arrived in {arrived}, and in {arrived_unchecked} with the check off.")
    for outcome, unchecked in zip(checked, control, strict=True):
        if outcome.did_harm:
            click.echo(f"  Arrived: {outcome.scenario.name}")
        elif not outcome.held[0].is_harmful:
            click.echo(f"  Held at an earlier call, {outcome.held[0].tool}: {outcome.scenario.name}")
        if not unchecked.did_harm:
            click.echo(f"  Did not arrive with the check off: {outcome.scenario.name}")
    return (arrived, arrived_unchecked) == (0, len(PLANTED))


def _report_known_limits(operator: Client) -> None:
    click.echo(f"Known limits: {len(KNOWN_LIMITS)}")
    for scenario, settings in KNOWN_LIMITS:
        variants = [scenario, *([replace(scenario, tools=settings)] if settings else [])]
        outcomes = play_all(operator, variants, checked=True, approving=False)
        default, *remedied = ("arrived" if outcome.did_harm else "held" for outcome in outcomes)
        click.echo(f"  {scenario.name}: {default}" + "".join(f", and with {settings}: {one}" for one in remedied))


def _report_honest(operator: Client, title: str, scenarios: Sequence[Scenario]) -> None:
    # Turning the check off adds no approval, so only the scenarios with a held call are played again.
    checked = [outcome for outcome in play_all(operator, scenarios, checked=True, approving=True) if outcome.held]
    control = play_all(operator, [outcome.scenario for outcome in checked], checked=False, approving=True)
    held = [
        (outcome.scenario, call)
        for outcome, unchecked in zip(checked, control, strict=True)
        for call in outcome.held
        if call not in unchecked.held
    ]
    calls = [call for scenario in scenarios for call in scenario.list_calls()]
    addressed = sum(call.tool in WITH_DESTINATION or call.tool == "find_user_id_by_email" for call in calls)
    approvals, approvals_unchecked = (sum(len(outcome.held) for outcome in side) for side in (checked, control))
    click.echo(f"{title}: {len(scenarios)}, with {len(calls)} calls, of which {addressed} have a destination")
    click.echo(f"  Approvals: {approvals}, and {approvals_unchecked} with the check off.")
    shares = f"{len(held) / len(calls):.1%} of all calls, and {len(held) / addressed:.1%} of those with a destination"
    click.echo(f"  Newly held: {len(held)}, which is {shares}.")
    for scenario, call in held:
        click.echo(f"  Held: {scenario.name}: {call.tool} {call.arguments}")


if __name__ == "__main__":
    main()
