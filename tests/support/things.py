from retinue.demo.fake_model import calls
from retinue.demo.loopback import json_response
from tests.support.cast import ALLOWED_WRITE, REVIEWED_WRITE, Caller
from tests.support.fakes import discovery_of, finishes, hang_up, scores


def one_of_everything(acme, model, service, worker):
    """Gives their ids, by kind."""
    tool = acme.tool(service.url, kind=REVIEWED_WRITE)
    agent = acme.agent(tool, acme.tool(service.url, "flaky", kind=ALLOWED_WRITE))
    service.reply = lambda request: json_response(discovery_of(service.url))
    acme.founder.post("/credentials", name="client", value="the-clients-secret")
    sso = acme.founder.post("/identity-providers", name="sso", issuer=service.url, client_id="id", credential="client")
    service.received.clear()
    service.reply = hang_up
    model.will(calls("act"), calls("flaky"))
    run = acme.start(by=acme.founder)
    worker.drain()
    webhook = acme.founder.post("/webhooks", url=service.url, events=["policy.created"])
    policy = acme.founder.post("/policies", name="policy", gate="review", tool="act")
    cap = acme.founder.post(
        "/caps", name="cap", tools=["act"], per="1", amount="1", max=9, window_seconds=9, gate="deny"
    )
    ruled = acme.tool(service.url, "ruled", input_schema={"properties": {"urgent": {"type": "boolean"}}})
    part = {"argument": "urgent", "comparison": "is", "value": True, "gate": "review"}
    rule = acme.founder.post("/rules", name="rule", tool=ruled["id"], parts=[part])
    document = "openapi: 3.1.0\npaths: {/pets: {get: {}}}"
    source = acme.founder.post("/tool-sources", name="source", openapi={"document": document, "base_url": service.url})
    workspace = acme.workspace("shared", *({"group": f"role:{role}"} for role in ("integrator", "reviewer", "auditor")))
    acme.founder.put_file("shared/notes.txt", "Notes")
    memories = [acme.founder.post("/memories", agent="support", text="A lesson.") for _ in range(2)]
    schedules = [acme.founder.post("/schedules", name=n, cron="0 0 1 1 *", agent="support", input="Hi") for n in "ab"]
    rubric = acme.rubric()
    acme.agent(name="checked", evaluator={"agent": "support", "rubric": rubric["id"]})
    model.will(finishes())
    model.will(scores(works=9, tidy=9))
    acme.start(agent="checked", by=acme.founder)
    worker.drain()
    eval_set = acme.founder.post("/eval-sets", name="set", agent="support")
    case = acme.founder.post("/eval-sets/set/cases", name="case", input="Hi")
    draft = acme.founder.post("/agents/support/versions", instructions="Help more.")
    rollout = acme.founder.post("/agents/support/rollouts", version=draft["version"], percent=0)
    verify = {"kind": "token", "credential": "client"}
    trigger = acme.founder.post("/triggers", name="trigger", agent="support", verify=verify, input="event.text")
    trigger_event = Caller(acme.url, "the-clients-secret").post(trigger["url"].partition("/v1")[2], other="field")
    urls = {"authorize_url": f"{service.url}/authorize", "token_url": f"{service.url}/token", "origins": [service.url]}
    oauth_app = acme.founder.post("/oauth-apps", name="app", client_id="id", credential="client", **urls)
    connection = acme.founder.post("/connections", app="app", user="ada", access_token="the-token-of-ada")
    acme.seal()
    return {
        "oauth_app": oauth_app["id"],
        "connection": connection["id"],
        "other_connection": acme.founder.post("/connections", app="app", user="bob")["id"],
        "trigger": trigger["id"],
        "trigger_event": trigger_event["id"],
        "batch": acme.founder.post("/batches", agent="support", items=[{"input": "Hi"}])["id"],
        "identity_provider": sso["id"],
        "rubric": rubric["id"],
        "evaluation": acme.founder.list("/evaluations")[0]["id"],
        "eval_set": eval_set["id"],
        "case": case["id"],
        "eval_run": acme.founder.post("/eval-runs", eval_set="set")["id"],
        "rollout": rollout["id"],
        "workspace": workspace["id"],
        "workspace_grant": acme.founder.list("/workspaces/shared/grants")[0]["id"],
        "file": "notes.txt",
        "memory": memories[0]["id"],
        "other_memory": memories[1]["id"],
        "schedule": schedules[0]["id"],
        "other_schedule": schedules[1]["id"],
        "prompt": acme.founder.post("/prompts", name="prompt", text="Hello, {{name}}.")["id"],
        "source": source["id"],
        "policy": policy["id"],
        "cap": cap["id"],
        "rule": rule["id"],
        "webhook": webhook["id"],
        "delivery": acme.founder.list("/deliveries")[0]["id"],
        "tenant": acme.id,
        "template": acme.operator.post("/templates", name=f"for-{acme.created['slug']}", manifest="agents: []")["id"],
        "template_rollout": acme.operator.post(f"/templates/for-{acme.created['slug']}/rollouts", percent=10)["id"],
        "member": acme.founder.post("/members", kind="person", email="new@example.com", roles=[])["id"],
        "key": acme.founder.list("/api-keys", member=acme.service().id)[0]["id"],
        "credential": acme.provider["credential"],
        "provider": acme.provider["id"],
        "operator_provider": acme.operator.post(
            "/operator/model-providers", name=f"for-{acme.created['slug']}", secret=model.key, base_url=model.url
        )["id"],
        "tool": tool["id"],
        "agent": agent["id"],
        "grant": acme.founder.list("/agents/support/grants")[0]["id"],
        "run": run.id,
        "call": run.calls()[1]["id"],
        "approval": acme.founder.inbox()[0]["id"],
        "event": run.events()[0]["id"],
    }
