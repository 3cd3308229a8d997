"""Each example, run as its reader would run it."""

import csv
import re
import signal
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import httpx2

from examples.sales_report.standins import sales_csv
from tests.support.sandboxes import needs_sandbox
from tests.support.waiting import eventually


def output_of(example, *arguments):
    command = [sys.executable, "-m", f"examples.{example}", *arguments]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_sales_report_is_totalled_charted_and_mailed_once_approved(tmp_path):
    needs_sandbox("awk")
    output = output_of("sales_report", tmp_path / "chart.svg")
    month, totals = f"{datetime.now(UTC).replace(day=1) - timedelta(days=1):%Y-%m}", Counter()
    for row in csv.DictReader(sales_csv().decode("utf-8-sig").splitlines()):
        totals[row["region"]] += Decimal(row["amount"]) * row["date"].startswith(month)

    assert "The reviewer reads: Mail team/reports/sales.svg to manager@example.com" in output
    assert "Mails sent so far: 0\n\nThe run is completed. manager@example.com received:" in output
    assert all(f"{region}: {total}\n" in output for region, total in totals.items())
    seen, sent = re.findall(r"SHA-256 (\w+)", output)
    assert seen == sent
    assert {text.text for text in ElementTree.parse(tmp_path / "chart.svg").iter()} >= {
        *totals,
        *map(str, totals.values()),
    }


def test_the_evaluator_finds_a_real_defect_in_the_running_app_and_the_second_round_mends_it():
    needs_sandbox("python3")
    output = output_of("checked_app")
    assert "Round 1: 4.75, failed\n  correct 3: 1000 cents between 3 gave [333, 333, 333], which is 999" in output
    assert "Round 2: 9.25, passed, the best\n  correct 9: 1000 cents between 3 gave [334, 333, 333]" in output
    assert "The run is completed." in output
    assert re.findall(r"(?m)^(\w+) +\d", output)[-6:] == ["planning", "contract", *["work", "evaluation"] * 2]


def test_the_after_sales_agent_asks_searches_is_verified_and_writes_only_with_approval():
    output = output_of("after_sales")
    advice = "Unplug the kettle and let it dry, then tighten the three screws under the base."
    for expected in (
        "$ retinue apply -\n6 changed.",
        "$ retinue eval after_sales\nPassed.",
        "Agent, in classify: Which model number",
        "write_to_ticket: denied. The call did not pass the tool's verifier.",
        "write_to_ticket: waiting_for_approval. The call passed the tool's verifier.",
        f"In advise, the reviewer reads: Reply on T-42: {advice}\nReplies so far: 0",
        f'completed. The helpdesk got POST /tickets/T-42/replies {{"fault":"leak","advice":"{advice}"}}',
    ):
        assert expected in output


def test_the_vendor_hosts_three_customers_from_one_template_and_one_key():
    output = output_of("vendor")
    assert output.count("the first run is completed.") == 3
    assert "The manager may decide: Cancel the Friday review" in output
    assert "The calendar cancelled the Friday review, as user-7." in output
    assert re.findall(r"version 2, at most (\d+) steps", output) == ["30", "5", "30"]
    assert re.findall(r"runs (\d), model calls (\d), \$0\.\d*[1-9]", output) == [("2", "3"), ("1", "1"), ("1", "1")]


def test_the_after_sales_chat_page_is_served_and_answered():
    command = [sys.executable, "-m", "examples.after_sales.chat"]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True) as example:
        try:
            url = next(found[1] for line in example.stdout if (found := re.search(r"customer at (\S+)\.", line)))
            sign_ins = "".join(next(example.stdout) for _ in range(4))
            assert re.findall(r"\S+(?=@example.com)", sign_ins) == ["reviewer", "second.reviewer"]
            with httpx2.Client(base_url=url, trust_env=False, timeout=60) as customer:
                assert "Kettle support" in customer.get("/").text
                customer.post("/messages", json={"text": "Hello."})
                eventually(lambda: "I can refund a broken kettle" in customer.get("/conversation").text)
        finally:
            example.send_signal(signal.SIGINT)
    assert example.returncode == 0
