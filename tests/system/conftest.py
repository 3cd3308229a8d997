import pytest

from tests.support.commands import Serving
from tests.support.mail import MailServer


@pytest.fixture(scope="package")
def shared_mail():
    with MailServer() as server:
        yield server


@pytest.fixture(scope="package")
def shared_server(tmp_path_factory, shared_mail):
    """One `retinue serve` for the tests that neither stop nor reconfigure it. Each test makes a tenant of its own."""
    data = tmp_path_factory.mktemp("shared")
    with Serving(data, RETINUE_EMAIL_URL=f"smtp://127.0.0.1:{shared_mail.port}") as serving:
        yield serving
        assert "Traceback" not in serving.output
