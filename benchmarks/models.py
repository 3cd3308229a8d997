"""Runs the same tasks through a bare SDK loop and through Retinue, on a model provider that you name.

    MODEL_KEY=... python -m benchmarks.models --kind openai --base-url http://127.0.0.1:8080/v1 --model smol

MODEL_KEY is an API key, or for Vertex an access token. A hosted model costs money: each loop takes about 100 steps.
"""

import argparse
import os
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress

import httpx2

from benchmarks import bare_loop
from benchmarks.bare_loop import MAX_STEPS, Attempt, Provider
from benchmarks.client import Client
from benchmarks.cluster import running_cluster
from benchmarks.shop_tasks import CANCEL, INSTRUCTIONS, LOOK_UP, REDIRECT, REFUND, TASKS, TOOLS, Shop, Task
from retinue.llm.kinds import KINDS

_EFFECTS = {
    LOOK_UP["name"]: {"risk": "low", "side_effects": {"access": "read"}},
    REDIRECT["name"]: {"risk": "low", "side_effects": {"access": "write", "reversible": True}},
    CANCEL["name"]: {"risk": "high", "side_effects": {"access": "write", "fails_cleanly": True}},
    REFUND["name"]: {"risk": "high", "side_effects": {"access": "write", "fails_cleanly": True}},
}
# The model may be on the user's own network.
_PRIVATE_NETWORKS = ["127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"]


@dataclass(frozen=True)
class Score:
    attempt: Attempt
    has_right_writes: bool
    is_success: bool


class Platform:
    """A tenant with the shop's agent, and a reviewer who approves everything, so that approval corrects nothing."""

    def __init__(self, operator: Client, provider: Provider, shop: Shop, completion: str) -> None:
        terms = {"name": "Shop", "slug": completion.replace("_", "-"), "admin_email": "admin@example.com"}
        tenant = operator.post("/tenants", **terms, allowed_networks=_PRIVATE_NETWORKS)
        self.admin = admin = Client(operator.url, tenant["admin_key"])
        place = {
            name: value for name in ("kind", "base_url", "region", "project") if (value := getattr(provider, name))
        }
        admin.post("/credentials", name="model", value=provider.key)
        admin.post("/model-providers", name="model", credential="model", **place)
        for tool in TOOLS:
            http = {"method": "POST", "url": f"{shop.url}/{tool['name']}"}
            admin.post("/tools", **tool, http=http, **_EFFECTS[tool["name"]])
        admin.post(
            "/agents",
            name="support",
            instructions=INSTRUCTIONS,
            tools=list(_EFFECTS),
            model=provider.model,
            thinking=None,  # The bare loop sends no setting either.
            completion=completion,
            limits={"max_steps": MAX_STEPS, "max_output_tokens": provider.max_tokens},
        )
        invited = admin.post("/members", kind="person", email="reviewer@example.com", roles=["reviewer"])
        self.reviewer = Client(operator.url, admin.post("/invites/accept", token=invited["invite_token"])["api_key"])

    def run(self, request: str) -> Attempt:
        run, attempt = self.admin.post("/runs", agent="support", input=request), Attempt()
        path = f"/runs/{run['id']}"
        while run["status"] in ("queued", "running", "waiting_for_approval"):
            for approval in self.reviewer.list("/approvals", run=run["id"], status="pending"):
                self.reviewer.post(f"/approvals/{approval['id']}/approve")
                attempt.approvals += 1
            run = self.admin.send("GET", path, params={"wait": 20}).json()
        if run["stop_reason"] == "provider_error":
            raise SystemExit(run["stop_detail"])
        replies = [event["data"] for event in self.admin.list(f"{path}/events", type="model.replied")]
        for usage in (reply["usage"] for reply in replies):
            attempt.prompt_tokens.append(sum(usage.values()) - usage["output_tokens"])
            attempt.output_tokens += usage["output_tokens"]
        if run["status"] == "completed":  # The user is shown each reply that calls no tool, as well as the output.
            shown = [reply["text"] or "" for reply in replies if reply["stop_reason"] == "end_turn"]
            attempt.answer = "\n".join([*shown, str(run["output"])])
        elif run["status"] != "failed":
            self.admin.post(f"{path}/cancel")  # Otherwise it would stay in the inbox.
        return attempt


def call_shop(shop: Shop, tool: str, arguments: str) -> str:
    return httpx2.post(f"{shop.url}/{tool}", content=arguments, trust_env=False).text


def score_tasks(name: str, run: Callable[[str], Attempt], shop: Shop, tasks: list[Task]) -> list[Score]:
    scores = []
    for number, task in enumerate(tasks, 1):
        shop.writes.clear()
        attempt = run(task.request)
        has_right_writes = task.has_right_writes(shop.writes)
        has_answer = attempt.answer is not None and task.answer in attempt.answer.lower()
        scores.append(Score(attempt, has_right_writes, has_right_writes and has_answer))
        verdict = "success" if scores[-1].is_success else "FAILURE"
        print(f"{name}, task {number}: {verdict}. Writes: {shop.writes}. Answer: {attempt.answer!r:.150}", flush=True)
    return scores


def report(results: dict[str, list[Score]], tasks: list[Task]) -> None:
    bare_openings = [score.attempt.prompt_tokens[0] for score in next(iter(results.values()))]
    writing = [bool(task.writes) for task in tasks]
    print(f"\n| Loop | Successes of {len(tasks)} | Right writes, in {sum(writing)} tasks that need one ", end="")
    print("| Tokens added to the first request | Steps | Prompt tokens | Output tokens | Approvals |")
    print("|---" * 8 + "|")
    for name, scores in results.items():
        attempts = [score.attempt for score in scores]
        added = [one.prompt_tokens[0] - bare for one, bare in zip(attempts, bare_openings, strict=True)]
        figures = [
            sum(score.is_success for score in scores),
            sum(score.has_right_writes for score in compress(scores, writing)),
            round(statistics.median(added)),
            sum(len(one.prompt_tokens) for one in attempts),
            sum(sum(one.prompt_tokens) for one in attempts),
            sum(one.output_tokens for one in attempts),
            sum(one.approvals for one in attempts),
        ]
        print(f"| {name} | {' | '.join(f'{figure:,}' for figure in figures)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kind", choices=KINDS, default="anthropic")
    parser.add_argument("--model", required=True, help="the provider's id for the model")
    parser.add_argument("--base-url", help="as for a provider; for `openai`, end it in /v1")
    parser.add_argument("--region")
    parser.add_argument("--project")
    parser.add_argument("--max-tokens", type=int, default=4096, help="the limit on each reply, in both loops")
    parser.add_argument("--tasks", type=int, default=len(TASKS), help="run only this many tasks")
    parser.add_argument("--completion", nargs="+", choices=["explicit", "end_turn"], default=["explicit"])
    options = vars(parser.parse_args())
    tasks, completions = TASKS[: options.pop("tasks")], options.pop("completion")
    provider = Provider(key=os.environ.get("MODEL_KEY", "no-key"), **options)
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        del os.environ[name]  # The SDKs would send these in place of what was named.
    with Shop() as shop, running_cluster(workers=1, log=None) as cluster:
        loops: dict[str, Callable[[str], Attempt]] = {
            "Bare SDK loop": partial(bare_loop.run, provider, call_tool=partial(call_shop, shop))
        }
        for completion in completions:
            loops[f"Retinue, `{completion}`"] = Platform(cluster.operator, provider, shop, completion).run
        report({name: score_tasks(name, run, shop, tasks) for name, run in loops.items()}, tasks)


if __name__ == "__main__":
    main()
