import re
import time

import httpx2

from benchmarks.client import Client

PASSWORD = "the benchmark's password"


def signed_in(admin: Client) -> httpx2.Client:
    """At the console of the tenant named office."""
    admin.post("/me/password", password=PASSWORD)
    browser = httpx2.Client(base_url=f"{admin.url}/console/", trust_env=False, timeout=120)
    token = re.findall(r'csrfmiddlewaretoken" value="(\w+)', browser.get("sign-in?tenant=office").text)[0]
    typed = {"tenant": "office", "email": "admin@example.com", "password": PASSWORD}
    browser.post("sign-in", data=typed | {"csrfmiddlewaretoken": token})
    return browser


def seconds_for(browser: httpx2.Client, page: str) -> float:
    began = time.monotonic()
    browser.get(page).raise_for_status()
    return time.monotonic() - began
