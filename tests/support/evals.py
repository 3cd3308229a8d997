import json

from retinue.demo.fake_model import Answer, calls
from retinue.evals.running import advance_eval_runs
from tests.support.fakes import finishes


def following_input(body):
    """A case's input is its script: for each step, a tool's name and arguments. Careless instructions skip it all."""
    if "Careless" in body["system"][0]["text"]:
        return Answer([finishes("Whatever.", "partial")])
    steps = json.loads(body["messages"][0]["content"][0]["text"])
    done = sum(message["role"] == "assistant" for message in body["messages"])
    return Answer([calls(steps[done][0]) | {"input": steps[done][1]} if done < len(steps) else finishes()])


def evaluated(company, worker, eval_set="set", trials=1, **fields):
    """The eval run, once it has ended, and its trials."""
    path = f"/eval-runs/{company.admin.post('/eval-runs', eval_set=eval_set, trials=trials, **fields)['id']}"
    while (eval_run := company.admin.get(path))["status"] == "running":
        advance_eval_runs()
        worker.drain_through_retries()
    return eval_run, company.admin.list(f"{path}/trials")
