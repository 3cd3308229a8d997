"""Shows an eval run's results in a terminal, and as JUnit XML for CI."""

from collections import defaultdict
from typing import Any
from xml.etree import ElementTree

import click

from retinue.server.client.connection import escape

FAILURES_SHOWN = 20


def show(eval_run: Any, trials: list[Any]) -> None:
    report = eval_run["report"]
    click.echo(f"{'':22} {'passed':>9} {'95% interval':>13} {'steps':>7} {'cost $':>10} {'to people':>10}")
    for side in ("baseline", "candidate"):
        if figures := report[side]:
            low, high = figures["interval"]
            cost = "unknown" if figures["cost_usd"] is None else f"{float(figures['cost_usd']):.4f}"
            label, passed = f"{side}, version {figures['version']}", f"{figures['succeeded']}/{figures['runs']}"
            click.echo(
                f"{label:22} {passed:>9} {f'{low:.0%} to {high:.0%}':>13} "
                f"{figures['steps']:7.1f} {cost:>10} {figures['hand_offs']:10.2f}"
            )
    for flip in report["flipped"]:
        click.echo(escape(f"Flipped: {flip['name']}, from {flip['before']} to {flip['after']} of {eval_run['trials']}"))
    cases = _group_by_case(eval_run, trials)
    failing = [(name, failed) for name, of_case in cases.items() if (failed := _select_failed(of_case))]
    for name, failed in failing[:FAILURES_SHOWN]:
        click.echo(escape(f"Fails: {name} ({failed[0]['run']}). {' '.join(failed[0]['failures'][:3])}"))
    if len(failing) > FAILURES_SHOWN:
        click.echo(f"And {len(failing) - FAILURES_SHOWN} more.")
    verdict = "Passed." if eval_run["passed"] else "Regression." if report["regression"] else "Not passed."
    verdict = "Inconclusive." if report["inconclusive"] else verdict
    colour = "green" if eval_run["passed"] else "red"
    click.secho(escape(" ".join([verdict, *report["reasons"][:5]])), fg=colour, bold=True)


def build_junit(name: str, eval_run: Any, trials: list[Any]) -> bytes:
    """Build JUnit XML: a test for each case, which fails if any candidate trial failed, and a test for the verdict."""
    suite = ElementTree.Element("testsuite", name=escape(name))
    for case, of_case in _group_by_case(eval_run, trials).items():
        seconds = f"{sum(trial['seconds'] for trial in of_case):.3f}"
        test = ElementTree.SubElement(
            suite, "testcase", classname=escape(f"{name}.{of_case[0]['case_kind']}"), name=escape(case), time=seconds
        )
        if failed := _select_failed(of_case):
            failure = ElementTree.SubElement(test, "failure", message=f"{len(failed)} of {len(of_case)} trials failed")
            lines = [f"{trial['run']}: {line}" for trial in failed for line in trial["failures"]]
            failure.text = escape("\n".join(lines))
    verdict = ElementTree.SubElement(
        suite, "testcase", classname=escape(name), name=f"version {eval_run['version']} passes"
    )
    if not eval_run["passed"]:
        ElementTree.SubElement(verdict, "failure", message=escape(" ".join(eval_run["report"]["reasons"])))
    suite.attrib |= {"tests": str(len(suite)), "failures": str(len(suite.findall("*/failure"))), "errors": "0"}
    (root := ElementTree.Element("testsuites")).append(suite)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _group_by_case(eval_run: Any, trials: list[Any]) -> dict[str, list[Any]]:
    cases = defaultdict(list)
    for trial in trials:
        if trial["version"] == eval_run["version"]:
            cases[trial["case_name"]].append(trial)
    return cases


def _select_failed(trials: list[Any]) -> list[Any]:
    return [trial for trial in trials if not trial["passed"]]
