"""Real Gitea, as the source of webhooks for `examples/helpdesk.py`, and as the OAuth provider of two users."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx2
import pytest
import rattler

from docgen import ROOT
from retinue.server.local.binaries import install_binaries
from retinue.server.local.embedded import NOBODY
from retinue.server.local.processes import Child, Supervisor
from retinue.server.ports import find_free_port
from tests.support.cast import ALLOWED_WRITE, Company
from tests.support.commands import Serving
from tests.support.oauth import EndUser, link_of
from tests.support.waiting import eventually

PASSWORD, SECRET = "a long enough phrase", "shared with Gitea"
SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[webhook]
ALLOWED_HOST_LIST = loopback
[oauth2]
ACCESS_TOKEN_EXPIRATION_TIME = 6
INVALIDATE_REFRESH_TOKENS = true
"""


def install_gitea():
    prefix = install_binaries().parents[1] / "gitea-1.25"

    async def install():
        records = await rattler.solve(["conda-forge"], ["gitea=1.25"], virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, cache_dir=prefix.with_name("downloads"), show_progress=False)

    if not (prefix / "installed").exists():
        asyncio.run(install())
        (prefix / "installed").touch()
    return prefix / "bin"


@pytest.fixture
def gitea():
    """A client that is signed in to a new Gitea as `ada`, both for its API and for its pages. `bob` exists too."""
    binaries, port = install_gitea(), find_free_port()
    with tempfile.TemporaryDirectory() as folder, Supervisor() as supervisor:
        (settings := Path(folder, "app.ini")).write_text(SETTINGS.format(port=port))
        options = {"env": {"HOME": folder, "USER": "gitea", "PATH": f"{binaries}:{os.environ['PATH']}"}, "cwd": folder}
        if os.geteuid() == 0:  # Gitea refuses to run as root.
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (folder, settings):
                os.chown(path, NOBODY, NOBODY)
        command = [binaries / "gitea", "--work-path", folder, "--config", settings]
        add_user = ["admin", "user", "create", f"--password={PASSWORD}", "--must-change-password=false"]
        users = [[*add_user, f"--username={name}", f"--email={name}@example.com"] for name in ("ada", "bob")]
        for arguments in (["migrate"], *users):
            subprocess.run([*command, *arguments], check=True, stdout=subprocess.DEVNULL, **options)
        supervisor.start(Child("gitea", [*command, "web"], options))
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http:

            def sign_in():
                with suppress(httpx2.TransportError):
                    return submit(http, "/user/login", "/user/login", user_name="ada", password=PASSWORD)

            eventually(sign_in)
            yield http


def submit(http, page, action, **fields):
    token = re.search(r"csrfToken: '([^']*)'", http.get(page).text)[1]
    assert http.post(action, data={"_csrf": token, **fields}).status_code == 303
    return True


def test_a_new_issue_starts_one_run_which_refunds_once(gitea, tmp_path):
    def ask_gitea(method, path, **body):
        return gitea.request(method, f"/api/v1{path}", json=body, auth=("ada", PASSWORD)).raise_for_status().json()

    uv, source = Path(sys.executable).with_name("uv"), (ROOT / "examples/helpdesk.py").read_text()
    assert len([line for line in source.splitlines()[1:] if line]) <= 20
    (tmp_path / "helpdesk.py").write_text(source.replace("8002", str(find_free_port())))
    for arguments in (
        ["build", "--wheel", "--out-dir=.", ROOT / "clients/python"],
        ["venv", "--python", sys.executable, "venv"],
        ["pip", "install", "--python=venv", "--find-links=.", "--no-index", "--no-deps", "retinue-client"],
        ["pip", "install", "--python=venv", "--constraints", ROOT / "requirements.txt", "flask", "httpx2", "pydantic"],
    ):
        subprocess.run([uv, "--quiet", *arguments], cwd=tmp_path, check=True)

    with Serving(tmp_path / "data", RETINUE_FAKE_MODEL="true") as serving, Supervisor() as supervisor:
        acme, log = Company(serving.operator), tmp_path / "helpdesk.log"
        acme.admin.post("/credentials", name="gitea", value=SECRET)
        options = {"cwd": tmp_path, "env": {"RETINUE_URL": acme.url, "RETINUE_API_KEY": acme.admin.key}}
        supervisor.start(Child("helpdesk", [tmp_path / "venv/bin/python", "helpdesk.py"], options, log))
        eventually(lambda: "Running on" in log.read_text())
        config = {"url": re.search("this URL: (.*)", log.read_text())[1], "content_type": "json", "secret": SECRET}
        ask_gitea("POST", "/user/repos", name="shop")
        hook = ask_gitea("POST", "/repos/ada/shop/hooks", type="gitea", config=config, events=["issues"], active=True)

        text = "My théière arrived in pieces.\n/call refund order=A-17 cents=4000"
        ask_gitea("POST", "/repos/ada/shop/issues", title="Broken", body=text)
        [approval] = eventually(acme.reviewer.inbox)
        page = f"/ada/shop/settings/hooks/{hook['id']}"
        submit(gitea, page, eventually(lambda: re.search(f'{page}/replay/[^"]+', gitea.get(page).text))[0])
        eventually(lambda: acme.admin.list("/trigger-events")[0]["deliveries"] == 2)
        acme.reviewer.approves(approval)
        eventually(lambda: "run.completed" in log.read_text())

        ask_gitea("PATCH", "/repos/ada/shop/issues/1", state="closed")
        eventually(lambda: len(acme.admin.list("/trigger-events")) == 2)
        ask_gitea("POST", "/repos/ada/shop/issues", title="No body")
        events = eventually(lambda: len(found := acme.admin.list("/trigger-events")) == 3 and found)
        [run], [call] = acme.admin.list("/runs"), acme.admin.list("/tool-calls")

    assert [(one["event_type"], one["status"]) for one in events[::-1]] == [
        ("issues", "started"),
        ("issues", "ignored"),
        ("issues", "failed"),
    ]
    assert (run["input"], call["result"], call["attempts"]) == (text, {"order": "A-17", "refunded_cents": 4000}, 1)
    assert log.read_text().count("tool_call.succeeded") == 1


class GiteaUser(EndUser):
    def __init__(self, name, url):
        super().__init__(name)
        self.browser.base_url = url
        submit(self.browser, "/user/login", "/user/login", user_name=name, password=PASSWORD)

    def answers(self, link):
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.browser.get(self.opens(link)).text)
        return self.browser.post("/login/oauth/grant", data=dict(fields, granted="true")).headers["Location"]

    def revokes(self):
        page = self.browser.get("/user/settings/applications").text
        action, token = (
            re.search(r'data-url="([^"]*/revoke/[^"]*)"', page)[1],
            re.search(r"csrfToken: '([^']*)'", page)[1],
        )
        self.browser.post(action, data={"_csrf": token}).raise_for_status()


def test_each_user_acts_in_their_own_account_through_a_refresh_and_a_revocation(gitea, tmp_path):
    url = str(gitea.base_url).rstrip("/")

    def start(user, repository):
        return acme.start(f"/call create_repository name={repository}", user=user)

    def find_owner(run):
        eventually(lambda: run["ended_at"])
        [call] = run.calls()
        assert call["status"] == "succeeded", call["note"]
        return call["result"]["owner"]["login"]

    def connects(person, run):
        assert run.state(wait=60) == ("waiting_for_connection", None)
        assert "is connected" in person.connects(link_of(run)).text

    with Serving(tmp_path / "data", RETINUE_FAKE_MODEL="true") as serving:
        acme, ada, bob = Company(serving.operator), GiteaUser("ada", url), GiteaUser("bob", url)
        wanted = {"name": "Retinue", "confidential_client": True, "redirect_uris": [f"{acme.url}/connect/callback"]}
        client = gitea.post("/api/v1/user/applications/oauth2", json=wanted, auth=("ada", PASSWORD)).json()
        acme.admin.post("/credentials", name="gitea", value=client["client_secret"])
        urls = {"authorize_url": f"{url}/login/oauth/authorize", "token_url": f"{url}/login/oauth/access_token"}
        acme.admin.post(
            "/oauth-apps", name="Gitea", client_id=client["client_id"], credential="gitea", origins=[url], **urls
        )
        http, schema = {"auth": {"oauth_app": "Gitea"}}, {"properties": {"name": {"type": "string"}}}
        acme.agent(
            acme.tool(
                f"{url}/api/v1/user/repos", "create_repository", http=http, kind=ALLOWED_WRITE, input_schema=schema
            )
        )

        first = [start("u-1", "notes"), start("u-2", "notes")]
        connects(ada, first[0]), connects(bob, first[1])
        assert [find_owner(run) for run in first] == ["ada", "bob"]

        numbers = count()

        def has_refreshed_twice():  # The second refresh shows that the first one's new refresh token was kept.
            assert find_owner(start("u-1", f"more-{next(numbers)}")) == "ada"
            return len(acme.auditor.list("/audit-events", type="connection.refreshed")) >= 2

        eventually(has_refreshed_twice)
        bob.revokes()
        after = start("u-2", "after")
        connects(bob, after)
        assert (find_owner(after), find_owner(start("u-1", "after"))) == ("bob", "ada")
        assert len(acme.auditor.list("/audit-events", type="connection.disconnected")) == 1
        assert (
            "eyJhbGci" not in acme.admin.send("GET", "/tenant/export").text + serving.output
        )  # Gitea's tokens are JWTs.
