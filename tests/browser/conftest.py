from tests.console.conftest import busy, desk, owner, reviewer  # noqa: F401
