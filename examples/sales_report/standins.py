"""Made-up sales, and the script that plays the model."""

import random
import re
from datetime import UTC, date, datetime, timedelta

from retinue.demo.fake_model import Answer, calls, says
from retinue.demo.fake_model_rules import Body

_TOTAL = """
tr -d '\\r' < run/input/sales.csv |
  awk -F, 'index($1, "%s") == 1 { sum[$2] += $3 } END { for (r in sum) printf "%%s,%%.2f\\n", r, sum[r] }' |
  sort | tee run/totals.csv
"""
_CHART = """
mkdir -p team/reports
awk -F, -v month=%s '
  { name[NR] = $1; sum[NR] = $2; if ($2 > most) most = $2 }
  END {
    printf "<svg xmlns=\\"http://www.w3.org/2000/svg\\" width=\\"520\\" height=\\"%%d\\">", 50 + 34 * NR
    printf "<text x=\\"10\\" y=\\"24\\" font-weight=\\"bold\\">Sales by region, %%s</text>", month
    for (i = 1; i <= NR; i++) {
      y = 6 + 34 * i; w = 330 * sum[i] / most
      printf "<text x=\\"10\\" y=\\"%%d\\">%%s</text>", y + 18, name[i]
      printf "<rect x=\\"80\\" y=\\"%%d\\" width=\\"%%d\\" height=\\"26\\" fill=\\"teal\\"/>", y, w
      printf "<text x=\\"%%d\\" y=\\"%%d\\">%%s</text>", 88 + w, y + 18, sum[i]
    }
    print "</svg>"
  }' run/totals.csv > team/reports/sales.svg
"""


def sales_csv() -> bytes:
    """The last 90 days, as a spreadsheet saves them."""
    chance, today = random.Random(1), datetime.now(UTC).date()
    rows = [
        f"{today - timedelta(days=ago)},{region},{chance.randrange(1000, 20_000 * size) / 100:.2f}"
        for ago in range(90)
        for size, region in enumerate(("West", "North", "South", "East"), 1)
    ]
    return "\r\n".join(["date,region,amount", *rows, ""]).encode("utf-8-sig")


def analyst(body: Body) -> Answer:
    """It takes the date from its briefing, and the totals from what the shell printed."""
    messages = body["messages"]
    today = date.fromisoformat(re.findall(r"It is \w+, (\S+)", str(messages[0]))[0])
    month = f"{today.replace(day=1) - timedelta(days=1):%Y-%m}"
    match len(messages) // 2:
        case 0:
            return Answer([calls("retinue_files_read", path="run/input/sales.csv", lines=3)])
        case 1:
            return Answer([calls("retinue_shell", command=_TOTAL % month)])
        case 2:
            return Answer([calls("retinue_shell", command=_CHART % month)])
        case 3:
            totals = messages[4]["content"][0]["content"][-1]["text"]
            mail = {"to": "manager@example.com", "subject": f"Sales in {month}", "text": totals.replace(",", ": ")}
            why = says("The chart is ready, so I am sending it to the manager.")
            return Answer([why, calls("send_mail", **mail, attachment="team/reports/sales.svg")])
    return Answer([calls("finish", outcome="success", output="The manager has the chart.")])
