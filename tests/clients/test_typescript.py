"""Runs the TypeScript client's own tests against a real server, and uses the client in a browser."""

import os
import subprocess

import pytest

from clientgen.typescript import PACKAGE, TOOLS
from retinue.demo.loopback import Response
from tests.support.browser import browser  # noqa: F401

pytestmark = pytest.mark.skipif(
    not (TOOLS.exists() or os.environ.get("CI_REQUIRES_CLIENTS")), reason="`.ci/run` installs the client's tools."
)

IN_A_PAGE = """async ([url, apiKey]) => {
    const { Retinue } = await import("/client.js");
    const client = new Retinue({ url, apiKey });
    const run = await client.runs.create({ agent: "support", input: "/say Hello" });
    const { token } = await client.customer.streamToken(run.id);
    const seen = [];
    for await (const event of new Retinue({ url }).customer.stream(run.id, { token })) seen.push(event.type);
    for await (const event of client.runs.stream(run.id)) if (event.data.output) seen.push(event.data.output);
    const say = () => client.runs.create({ agent: "support", input: "/say Hi", thread: "t" });
    await say();
    const [ended, forThread] = [[], { token: (await client.threads.streamToken("t")).token }];
    for await (const event of new Retinue({ url }).threads.stream("t", forThread)) {
        if (event.type !== "run.completed") continue;
        if (ended.push(event.run) === 2) break;
        await say();
    }
    const refusal = await client.runs.get("run_0").catch((error) => error.code);
    return [new Set(ended).size, seen.includes("run.completed"), seen.at(-1), refusal];
}"""


def test_the_clients_own_tests_pass(retinue_operator):
    env = {"RETINUE_URL": retinue_operator.url, "RETINUE_API_KEY": retinue_operator._settings.api_key}
    ran = subprocess.run(
        ["npm", "test"], cwd=PACKAGE, env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert ran.stdout.count("a guarded function") > 0


def test_the_client_works_in_a_page_of_another_origin(retinue, paid, service, browser):  # noqa: F811
    bundling = [TOOLS / "esbuild", "src/index.ts", "--bundle", "--format=esm", "--platform=browser"]
    script = Response(200, subprocess.check_output(bundling, cwd=PACKAGE), {"Content-Type": "text/javascript"})
    service.reply = lambda request: script if request.target == "/client.js" else Response(200, b"<!doctype html>")
    page = browser.new_page()
    page.goto(service.url)
    assert page.evaluate(IN_A_PAGE, [retinue.url, retinue.api_key]) == [2, True, "Hello", "not_found"]
