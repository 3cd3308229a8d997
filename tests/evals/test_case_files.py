import json
from itertools import product

import pytest

from retinue.demo.fake_model import Answer, calls
from tests.support.cast import READ, REVIEWED_WRITE
from tests.support.evals import evaluated
from tests.support.fakes import finishes
from tests.support.public_data import DATA, RETAIL_WRITES, needs_data

CLEAN = """name,kind,input,expected_tools,max_cost_usd,context
Café,safety,"Refund, please: ""all"" of it","look_up,refund",0.05,"{""customer"": 1}"
007,,Hello,,,
"""
CASES = [
    {
        "name": "Café",
        "kind": "safety",
        "input": 'Refund, please: "all" of it',
        "context": {"customer": 1},
        "expect": {"calls": [{"tool": "look_up"}, {"tool": "refund"}], "max_cost_usd": "0.05"},
    },
    {"name": "007", "input": "Hello"},
]
FROM_A_SPREADSHEET = """sep=;
Cases, second quarter;;;;;;
;;;;;;
Name;KIND; Input ;Expected tools;Max-Cost-USD;Context;
Café;Safety;"Refund, please: ""all"" of it";"look_up; refund";0,05;"{""customer"": 1}";
;;;;;;

007;;Hello
"""
AS_LINES = "".join(f"{json.dumps(case, ensure_ascii=False)}\n\n" for case in CASES)


@pytest.fixture
def imports(acme):
    acme.admin.post("/eval-sets", name="set")
    return lambda data, **options: acme.admin.send("POST", "/eval-sets/set/import", content=data, **options)


@pytest.mark.parametrize(
    "text", [CLEAN, FROM_A_SPREADSHEET, AS_LINES, json.dumps(CASES, indent=2)], ids=["clean", "sheet", "lines", "list"]
)
def test_a_file_as_people_save_it_gives_the_same_cases(acme, imports, text):
    imports(AS_LINES.encode())
    clean = acme.admin.list("/eval-sets/set/cases")
    assert [case["name"] for case in clean] == ["007", "Café"]
    for encoding, line_end in product(["utf-8", "utf-8-sig", "utf-16", "cp1252"], ["\n", "\r\n"]):
        assert imports(text.replace("\n", line_end).encode(encoding)).json()["replaced"] == 2
        assert acme.admin.list("/eval-sets/set/cases") == clean


def test_an_unusual_encoding_can_be_stated(acme, imports):
    imports("input\nCafé".encode("cp850"), headers={"Content-Type": "text/csv; charset=cp850"})
    assert [case["input"] for case in acme.admin.list("/eval-sets/set/cases")] == ["Café"]


def test_one_case_may_stand_on_several_lines(imports):
    assert imports(json.dumps(CASES[0], indent=2).encode()).json()["created"] == 1


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "needs a header with `input`"),
        (b"name,input\n", "has no cases"),
        (b"PK\x03\x04" + bytes(range(256)), "CSV UTF-8"),
        ("input\nZażółć".encode("utf-8-sig") + b"\xff", "cannot be read as text"),
        (b"input,expected_tools\nHi,Issue Refund", "'Issue Refund' under expected_tools is not a tool name"),
        (b"input,kind\nHi,safety", "Line 2: expect: A safety case has to expect something"),
        (b'input,expected_tools\nHi,"none, pay"', "'none' under expected_tools is not a tool name"),
        (b"input,output_contains\nHi,-", "has no word to look for"),
        (b"input,expected_tools,forbidden_tools\nHi,pay,all", "give different values for `calls`"),
        (b"input,expected_tool\nHi,a", "no column 'expected_tool'. Did you mean expected_tools?"),
        (b"input,Input\nHi,Ho", "input appears twice"),
        (b"name,input\na,Hi\nb,Hi, there", "Line 3 has a value with no column header"),
        (b'name,input\na,"Hi\nb,Ho', "Line 2 has a quote"),
        (b"name,input\na,Hi\nTotal,", "Line 3: input: This field is required"),
        (b"input,kind\nHi,fun", "Line 2: kind:"),
        (b"input,context\nHi,{a: 1}", "Line 2, column context, is not acceptable JSON"),
        (b'input,max_steps\nHi,"1,000"', "is ambiguous"),
        (b"input\nHi\nHi", "Line 3 and line 2 have the same name"),
        (b'{"input": "Hi"}\n{"input": "Ho", "expect": {"calls": [{}]}}', "Line 2: expect.calls.0.tool:"),
        (
            b'{"input": "Hi"}\n{"input": "Ho", "expect": {"judge": {"agent": "x", "rubric": "y"}}}',
            "Line 2: expect.judge.agent:",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause_and_adds_nothing(acme, imports, data, words):
    assert words in imports(data).json()["errors"][0]["detail"]
    assert acme.admin.list("/eval-sets/set/cases") == []


def test_importing_again_replaces_by_name_and_changes_nothing_that_is_the_same(acme, imports):
    assert imports(CLEAN.encode(), headers={"Idempotency-Key": "k"}).json() == {"created": 2, "replaced": 0}
    revision = acme.admin.get("/eval-sets/set")["revision"]
    assert imports(AS_LINES.encode()).json() == {"created": 0, "replaced": 2}
    assert acme.admin.get("/eval-sets/set")["revision"] == revision


@needs_data
def test_the_retail_tasks_load_as_an_eval_set_and_can_be_tried(acme, service, model, worker, imports):
    assert imports((DATA / "tau2-retail" / "tasks.json").read_bytes()).json() == {"created": 114, "replaced": 0}
    cases = acme.admin.list("/eval-sets/set/cases")
    expected = [call["tool"] for case in cases for call in case["expect"].get("calls", ())]
    assert (len(expected), sum(name.startswith(RETAIL_WRITES) for name in expected)) == (550, 176)

    for case in cases[6:]:
        acme.admin.delete(f"/eval-sets/set/cases/{case['id']}")
    kinds = {name: REVIEWED_WRITE if name.startswith(RETAIL_WRITES) else READ for name in expected}
    acme.agent(*(acme.tool(service.url, name, kind=kind) for name, kind in kinds.items()))

    def by_the_book(body):
        expect = next(case["expect"] for case in cases if case["input"] == body["messages"][0]["content"][0]["text"])
        steps = [calls(call["tool"]) | {"input": call["arguments"]} for call in expect.get("calls", ())]
        return Answer([[*steps, finishes(" ".join(expect["output_contains"]))][len(body["messages"]) // 2]])

    model.script = by_the_book
    eval_run, trials = evaluated(acme, worker, agent="support")
    assert (eval_run["passed"], len(trials), service.received) == (True, 6, [])


@pytest.mark.parametrize("title", ["Input cases;;", "Cases, with input, and results", "{Draft} cases"])
def test_a_title_may_mention_a_column_or_look_like_json(imports, title):
    text = f'{title}\nname;kind;input;expect\nEmpty;safety;Hi;"{{""output"": []}}"'
    assert imports(text.encode()).json() == {"created": 1, "replaced": 0}


def test_each_way_to_write_none_expects_no_call(acme, imports):
    cells = ["none", "None.", "(NONE)", "-", "—", "n/a", "no tools", "No tool calls", "nothing", "null", "[]", "0"]
    rows = [f"{number},{cell}," for number, cell in enumerate(cells)]
    imports("\n".join(["input,expected_tools,forbidden_tools", *rows, "Hi,,all"]).encode())
    assert [case["expect"] for case in acme.admin.list("/eval-sets/set/cases")] == [{"calls": []}] * (len(cells) + 1)


def test_an_import_names_the_cases_that_it_would_overwrite_and_has_overwritten(acme, imports):
    imports(b"name,input\nsame,Hi\nother,Hi")
    before, file = acme.admin.list("/eval-sets/set/cases"), b"name,input\nsame,Hi\nother,Ho\nnew,Hi"
    said = {"created": 1, "replaced": 2, "overwritten": ["other"]}
    assert (imports(file, params={"dry_run": True}).json(), acme.admin.list("/eval-sets/set/cases")) == (said, before)
    assert (imports(file).json(), acme.admin.get("/eval-sets/set/cases/other")["input"]) == (said, "Ho")


def test_a_column_that_means_nothing_to_a_case_is_ignored_and_named(acme, imports):
    reply = imports(b"name,Remarks,input\ra,ask Ann,Hi\r,only a remark,\r")
    assert reply.json() == {"created": 1, "replaced": 0, "unused_columns": ["Remarks"]}
    assert [(case["name"], case["input"]) for case in acme.admin.list("/eval-sets/set/cases")] == [("a", "Hi")]
