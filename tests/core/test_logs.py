import httpx2
import pytest
from django.db import connection

from retinue.core.telemetry.logs import JsonFormatter, TextFormatter
from retinue.platform.api.me import MeView

PRIVATE = "card 4242"


def fail_in_python():
    int(PRIVATE)


def fail_in_postgres():
    with connection.cursor() as cursor:
        cursor.execute("SELECT %s::int", [PRIVATE])


def fail_in_a_group():
    raise RuntimeError from ExceptionGroup(PRIVATE, [KeyError(PRIVATE)])


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()], ids=["json", "text"])
@pytest.mark.parametrize(
    ("fail", "named"),
    [(fail_in_python, "ValueError"), (fail_in_postgres, "SQLSTATE 22P02"), (fail_in_a_group, "KeyError")],
)
def test_an_unexpected_error_is_logged_with_its_place_and_not_its_message(
    acme, caplog, monkeypatch, settings, formatter, fail, named
):
    monkeypatch.setattr(MeView, "retrieve", lambda *_: fail())
    assert acme.founder.send("GET", "/me").status_code == 500
    [record] = [record for record in caplog.records if record.exc_info]
    line = formatter.format(record)
    assert (PRIVATE in line, named in line, fail.__name__ in line) == (False, True, True)
    settings.RETINUE_LOG_CONTENT = True
    assert PRIVATE in formatter.format(record)


def test_a_server_that_is_not_ready_logs_no_error(acme, caplog, monkeypatch):
    monkeypatch.setattr("retinue.server.health.check_parts", lambda: {"worker": False})
    assert httpx2.get(httpx2.URL(acme.url).join("/readyz"), trust_env=False).status_code == 503
    assert [record for record in caplog.records if record.name == "django.request"] == []
