"""An operator looks round the console and rolls a version out, in a browser."""

import secrets

from tests.console.test_operator_console import MANIFEST, advance
from tests.support.browser import apart


def test_a_version_is_rolled_out(operator, tab):
    name = f"desk{secrets.token_hex(4)}"
    operator.post("/templates", name=name, manifest=MANIFEST.replace("${{ company }}", "ours"))
    operator.post("/tenants", name=name, slug=name, admin_email="it@example.com", template=name)
    tab.page.goto(f"{tab.url}/console/operator")
    tab.page.get_by_label("Operator's key").fill(operator.key)
    tab.check("operator-sign-in")
    tab.press("Sign in")
    tab.check("operator-health")
    for page in ("Spending", "Tenants"):
        tab.press(page)
        tab.check(f"operator-{page.lower()}")
    tab.press("Add a tenant")
    tab.check("operator-add-tenant")

    tab.press("Templates")
    tab.press(name)
    tab.press("Edit")
    tab.fill(Manifest=MANIFEST.replace("${{ company }}", "theirs"))
    tab.press("Save")
    tab.press("Roll out")
    tab.fill(Percent="100")
    tab.press("Roll out")
    tab.sees("0 of 1 tenants have this version")
    apart(advance)
    tab.sees("1 of 1 tenants have this version")  # The page follows the rollout by itself.
    tab.check("operator-rollout")
