"""Each example, run as its reader would run it."""

import csv
import re
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

from examples.sales_report.standins import sales_csv
from tests.support.sandboxes import needs_sandbox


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
