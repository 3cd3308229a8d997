from tests.console.conftest import busy, desk, owner, reviewer  # noqa: F401
from tests.support.browser import browser, tab, worker  # noqa: F401
