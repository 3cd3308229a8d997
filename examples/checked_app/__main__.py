from examples.checked_app.standins import everyone
from examples.stage import stage

REQUEST = "Make a web page that splits a bill between friends."
CRITERIA = [
    {"name": "correct", "description": "Its answers are right, for awkward input too.", "threshold": 8, "weight": 3},
    {"name": "starts", "description": "It starts with `python3 app.py PORT` and serves a form.", "threshold": 8},
]

with stage(everyone) as on:
    on.admin.post("/rubrics", name="web_app", criteria=CRITERIA)
    on.admin.post("/agents", name="planner", instructions="Say what the product has to do, and not how.")
    on.admin.post(
        "/agents", name="tester", instructions="Run what you are given, and try to break it.", builtins=["shell"]
    )
    on.admin.post(
        "/agents",
        name="builder",
        instructions="Build small web apps with Python's standard library, in run/app.py.",
        builtins=["files"],
        planner={"agent": "planner"},
        evaluator={"agent": "tester", "rubric": "web_app", "contract_rounds": 2},
    )

    print(f"Request: {REQUEST}")
    run = on.admin.settled(on.admin.post("/runs", agent="builder", input=REQUEST))
    for one in reversed(on.admin.get("/evaluations", run=run["id"])["data"]):
        verdict = ("passed" if one["passed"] else "failed") + ", the best" * one["is_best"]
        print(f"\nRound {one['round']}: {one['score']:g}, {verdict}")
        for score in one["scores"]:
            print(f"  {score['criterion']} {score['score']:g}: {score['evidence']}")

    print(f"\nThe run is {run['status']}.\n\n{'phase':12}{'round':>6}{'steps':>6}{'seconds':>9}{'dollars':>9}")
    for row in on.admin.get(f"/runs/{run['id']}/phases")["phases"]:
        figures = f"{row['steps']:6}{row['working_seconds']:9.2f}{float(row['cost_usd']):9.4f}"
        print(f"{row['phase']:12}{row['round'] or '':>6}{figures}")
