from datetime import UTC, datetime, timedelta

import pytest

from retinue.core.retry_after import parse_retry_after


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        *(("30", 30), (" 0 ", 0), ("1.5", 1.5), ("Sun, 06 Nov 1994 08:49:37 GMT", 0)),
        *((None, None), ("", None), ("soon", None), ("-1", None), ("inf", None), ("nan", None)),
        ("Sun, 66 Nov 1994 08:49:37 GMT", None),
    ],
)
def test_seconds_past_dates_and_nonsense(header, seconds):
    assert parse_retry_after(header) == seconds


@pytest.mark.parametrize("form", ["%a, %d %b %Y %H:%M:%S GMT", "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y"])
def test_each_of_the_three_http_date_formats(form):
    in_an_hour = datetime.now(UTC) + timedelta(hours=1)
    assert parse_retry_after(in_an_hour.strftime(form)) == pytest.approx(3600, abs=60)
