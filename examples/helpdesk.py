"""Each new issue in Gitea starts a run that can refund an order. A webhook announces the run, and we follow it."""

from concurrent.futures import ThreadPoolExecutor

from flask import Flask, request

from retinue_client import Retinue, params, verify_webhook

client, app, threads = Retinue(), Flask(__name__), ThreadPoolExecutor(50)


@client.tool(risk="high", access="write")
def refund(order: str, cents: int) -> dict[str, object]:
    """Refund a paid order."""
    return {"order": order, "refunded_cents": cents}


@app.post("/")
def receive() -> str:
    event = verify_webhook(request.data, request.headers, webhook.secret)
    threads.submit(lambda: [print(step.type, flush=True) for step in client.runs.stream(str(event.run))])
    return "OK"


with client.serving_tools():
    client.agents.create(name="desk", instructions="Refund damaged goods.", tools=["refund"])
    verify, when = params.VerifyRequest(kind="github", credential="gitea"), "event.action == 'opened'"
    trigger = client.triggers.create(name="issues", agent="desk", verify=verify, when=when, input="event.issue.body")
    webhook = client.webhooks.create(url="http://127.0.0.1:8002", events=["run.created"])
    print("Give Gitea this URL:", trigger.url, flush=True)
    app.run(port=8002)
