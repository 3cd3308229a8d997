"""`retinue apply` and `retinue export`."""

import pytest
import yaml
from click.testing import CliRunner

from retinue.server.cli import main
from tests.support.cast import Company
from tests.support.evals import evaluated, following_input
from tests.support.worker import Worker

MANIFEST = """\
agents:
  - name: support
    instructions: |
      Help, in the café's own voice.
      Be brief.
    builtins: [files]
    without: [retinue_files_delete]
    evaluator: {agent: qa, rubric: quality}
    required_eval_set: set
    pinned_tools: {look_up: 1}
    limits: {max_cost_usd: 0.5}
    tools:
      - look_up
      - {tool: freeze, bind: {card: context.card}}
  - {name: qa, instructions: "007", oversees: [support]}
tools:
  - name: freeze
    description: no
    input_schema: &card {type: object, properties: {card: {type: string}}}
    http: {method: POST, url: "https://bank.example/freeze", auth: {credential: bank}}
    risk: medium
    side_effects: {access: write, reversible: true}
    undo: {tool: thaw, arguments: {card: args.card}}
    verifier: {agent: qa, rubric: quality}
  - {name: thaw, description: Thaws., input_schema: *card,
     http: {method: POST, url: "https://bank.example/thaw"}, undo: {tool: freeze}}
  - {name: look_up, description: Looks., input_schema: *card,
     http: {method: GET, url: "https://bank.example/"}, risk: low, side_effects: {access: read}}
rubrics:
  - {name: quality, criteria: [{name: works, description: It works., threshold: 7}]}
workspaces:
  - {name: shared, grants: [{agent: support, prefix: out, access: write}, {group: "role:reviewer", access: read}]}
policies:
  - {name: No thaw, tool: thaw, gate: deny}
caps:
  - {name: daily, tools: [freeze], per: "1", amount: "1", max: 2.5, window_seconds: 86400, gate: review}
prompts:
  - {name: hello, agent: support, text: "Hello, {{name}}."}
eval_sets:
  - name: set
    agent: support
    cases:
      - {name: idle, input: "[]", expect: {outcome: success, max_cost_usd: "1"}}
"""


def retinue(company, *arguments, file=None):
    env = {"RETINUE_URL": company.url, "RETINUE_API_KEY": company.admin.key, "NO_PROXY": "*"}
    result = CliRunner().invoke(
        main, [*arguments, *(["-"] if file is not None else [])], input=file, env=env, catch_exceptions=False
    )
    return result.exit_code, result.output


@pytest.fixture
def company(operator, model):
    def company():
        (made := Company(operator, model)).admin.post("/credentials", name="bank", value="the-banks-secret")
        return made

    return company


@pytest.fixture
def applied(company):
    code, output = retinue(acme := company(), "apply", file=MANIFEST)
    assert (code, output.splitlines()[-1]) == (0, "11 changed.")
    return acme


def changes_of(company):
    return len(company.founder.list("/audit-events", limit=200))


def test_an_export_has_no_secret_or_id_and_makes_the_same_tenant_again(applied, company):
    _, exported = retinue(applied, "export")
    assert not [text for text in ("the-banks-secret", "cred_", "agt_", "tool_0", "rub_") if text in exported]
    [qa, support] = yaml.safe_load(exported)["agents"]
    assert qa == {"name": "qa", "instructions": "007", "oversees": ["support"]}
    assert (support["tools"], support["without"]) == (
        [{"tool": "freeze", "bind": {"card": "context.card"}}, "look_up"],
        ["retinue_files_delete"],
    )
    assert "instructions: |\n    Help, in the café's own voice.\n" in exported

    retinue(other := company(), "apply", file=exported)
    assert retinue(other, "export") == (0, exported)
    before = changes_of(applied)
    assert [retinue(applied, "apply", file=file) for file in (exported, MANIFEST)] == [(0, "0 changed.\n")] * 2
    assert changes_of(applied) == before


def test_an_id_in_a_case_is_exported_as_it_is_but_its_judge_by_name(applied):
    qa = applied.admin.get("/agents/qa")["id"]
    judge = {"agent": "qa", "rubric": "quality"}
    applied.admin.post("/eval-sets/set/cases", name="quoting", input=qa, context={"who": qa}, expect={"judge": judge})
    cases = yaml.safe_load(retinue(applied, "export")[1])["eval_sets"][0]["cases"]
    [case] = [one for one in cases if one["name"] == "quoting"]
    assert (case["input"], case["context"], case["expect"]["judge"]) == (qa, {"who": qa}, judge)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_as_windows_saves_it_is_the_same_manifest(applied, encoding):
    assert retinue(applied, "apply", file=f"---\n{MANIFEST}\n\n".replace("\n", "\r\n").encode(encoding)) == (
        0,
        "0 changed.\n",
    )


def test_a_dry_run_shows_the_difference_and_changes_nothing(applied):
    changed = (
        MANIFEST.replace("    risk: medium\n", "")
        .replace("      - look_up\n", "")
        .replace("name: No thaw", "name: Never")
    )
    before, (code, output) = changes_of(applied), retinue(applied, "apply", "--dry-run", "--prune", file=changed)
    assert all(
        f"\n{line}\n" in output
        for line in ("-risk: medium", "+risk: high", "-- look_up", "policies: No thaw (deleted)")
    )
    assert (code, output.splitlines()[-1], changes_of(applied)) == (0, "4 to change. This was a dry run.", before)
    retinue(applied, "apply", file=changed)
    assert (applied.admin.get("/tools/freeze")["risk"], len(applied.admin.list("/policies"))) == ("high", 2)


def test_new_behaviour_is_a_draft_until_it_has_passed(acme, model, worker):
    model.script = following_input
    first = "agents: [{name: support, instructions: Help., required_eval_set: set}]\n"
    first += "eval_sets: [{name: set, agent: support, cases: [{name: a, input: '[]'}]}]"
    retinue(acme, "apply", file=first)
    second = first.replace("Help.", "Be kind.")
    for _ in range(2):
        assert "draft version 2, which is not live" in retinue(acme, "apply", file=second)[1]
    assert evaluated(acme, worker)[0]["passed"]
    assert "+instructions: Be kind." in retinue(acme, "apply", file=second)[1]
    assert acme.admin.get("/agents/support")["version"] == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("policies:", "Policies:", "no section 'Policies'"),
        ("policies:", "caps:", "the key caps is given twice, at line"),
        ("    builtins", "\tbuiltins", "at line 6"),
        ("max_cost_usd: 0.5", "max_cost: 0.5", "agents[support].limits.max_cost: Unknown field"),
        ("      - look_up", "      - look_down", "agents[support].tools: There is no tool 'look_down'"),
        ("credential: bank", "credential: vault", "tools[freeze].http.auth.credential: There is no credential 'vault'"),
        ("{name: qa,", "{name: support,", "support appears twice"),
        ("threshold: 7", "threshold: 1e999", "not acceptable YAML"),
        ("outcome: success", "outcome: good", "eval_sets[set].cases.0.expect.outcome:"),
    ],
)
def test_a_mistake_names_its_place_and_nothing_is_changed(company, old, new, words):
    code, output = retinue(acme := company(), "apply", file=MANIFEST.replace(old, new))
    assert (code, words in output) == (2, True), output
    assert retinue(acme, "export") == (0, "{}\n")


def test_a_client_says_what_it_needs():
    result = CliRunner().invoke(main, ["export"])
    assert (result.exit_code, "Set RETINUE_URL" in result.output) == (2, True)


def test_new_behaviour_is_held_to_the_eval_set_in_the_same_file(acme, model, worker):
    model.script = following_input
    retinue(acme, "apply", file="agents: [{name: support, instructions: Help.}]")
    file = "agents: [{name: support, instructions: Be kind., required_eval_set: set}]\n"
    file += "eval_sets: [{name: set, agent: support, cases: [{name: a, input: '[]'}]}]"
    assert "not live" in retinue(acme, "apply", file=file)[1]
    assert evaluated(acme, worker)[0]["passed"]
    assert "not live" in retinue(acme, "apply", file=file.replace("cases: [", "cases: [{name: b, input: x}, "))[1]
    assert acme.admin.get("/agents/support")["version"] == 1


def test_a_section_that_is_no_list_prunes_nothing(acme):
    acme.agent()
    assert retinue(acme, "apply", "--prune", file="agents: false")[0] == 2
    assert len(acme.admin.list("/agents")) == 1


def test_a_check_in_use_cannot_be_deleted_but_can_be_pruned_with_its_users(applied):
    for path in ("/agents/qa", "/rubrics/quality", "/eval-sets/set"):
        assert applied.admin.refused("DELETE", path)["code"] == "in_use"
    code, output = retinue(applied, "apply", "--prune", file="eval_sets: []")
    assert (code, 'eval_sets[set]: The eval set "set" is used by the agent "support"' in output) == (2, True)
    code, output = retinue(applied, "apply", "--prune", file="{eval_sets: [], agents: [], tools: [], rubrics: []}")
    assert (code, 'the prompt "hello"' in output) == (2, True)
    assert retinue(applied, "apply", "--prune", file=yaml.dump(dict.fromkeys(yaml.safe_load(MANIFEST))))[0] == 0
    assert applied.admin.list("/agents") == []


def test_a_captured_case_is_not_overwritten(applied, model):
    applied.agent(name="plain")
    run = applied.start(agent="plain")
    Worker(applied.id).drain()
    applied.admin.post("/eval-sets/set/capture", run=run.id, name="real")
    code, output = retinue(applied, "apply", file="eval_sets: [{name: set, cases: [{name: real, input: Hi}]}]")
    assert (code, "A captured case has this name" in output) == (2, True)


def test_agents_that_check_each_other_are_pruned_together(company):
    checked = "{{name: {}, instructions: Help., evaluator: {{agent: {}, rubric: r}}}}".format
    rubrics = "rubrics: [{name: r, criteria: [{name: works, description: It works., threshold: 7}]}]"
    assert retinue(acme := company(), "apply", file=f"{rubrics}\nagents: [{checked(*'pq')}, {checked(*'qp')}]")[0] == 0
    assert retinue(acme, "apply", "--prune", file="{agents: [], rubrics: []}")[1].endswith("3 changed.\n")


def test_a_key_that_is_left_out_is_shown_going_back_to_a_stricter_default(company):
    retinue(acme := company(), "apply", file="agents: [{name: a, instructions: Help., limits: {max_steps: 99}}]")
    output = retinue(acme, "apply", "--dry-run", file="agents: [{name: a, instructions: Help.}]")[1]
    assert "-limits:\n-  max_steps: 99\n+limits: {}\n" in output


def test_a_key_that_is_left_out_keeps_a_restriction_and_writing_it_loosens(acme):
    file = "agents: [{name: a, instructions: Help.}]"
    retinue(acme, "apply", file=file)
    acme.admin.patch("/agents/a", autonomy="read_only", budgets={"daily_usd": "5"})
    for options in (["--dry-run"], ["--prune"]):
        output = retinue(acme, "apply", *options, file=file.replace("Help.", "Be kind."))[1]
        assert 'Kept agents[a].autonomy: "read_only"\nKept agents[a].budgets.daily_usd: "5"\n' in output
    agent = acme.admin.get("/agents/a")
    assert (agent["instructions"], agent["autonomy"], agent["budgets"]["daily_usd"]) == ("Be kind.", "read_only", "5")
    assert "Kept" not in retinue(acme, "apply", file=file.replace("}", ", autonomy: autonomous, budgets: null}"))[1]
    assert retinue(acme, "export")[1] == "agents:\n- name: a\n  instructions: Help.\n"


def test_no_kind_of_restriction_is_lost_by_applying_the_same_file_again(applied):
    admin, file = applied.admin, yaml.safe_load(retinue(applied, "export")[1])
    (qa, support), (freeze, *_) = file["agents"], file["tools"]
    file["policies"] += [{"name": "Small", "tool": "freeze", "gate": "confirm", "loosens": True}]
    qa["stages"] = [{"name": "work"}]
    retinue(applied, "apply", file=yaml.dump(file))
    grants = {one["tool_name"]: f"/agents/support/grants/{one['id']}" for one in admin.list("/agents/support/grants")}
    admin.patch(grants["look_up"], when="has(args.card)", result_when="has(result.ok)", hide=["$.pin"])
    admin.patch("/agents/support", limits={"max_steps": 5}, memory_subject="context.who", inbox_group="desk")
    admin.patch("/agents/qa", stages=[{"name": "work", "max_steps": 2}], context_schema={"required": ["who"]})
    admin.patch(
        "/agents/qa", auto_pause={"min_success_rate": 0.5}, autonomy_requires={"runs": 9, "min_success_rate": 1}
    )
    admin.patch(
        "/tools/thaw", preview={"tool": "look_up", "require": "preview.ok"}, http={"succeeded_when": "result.ok"}
    )
    admin.patch("/policies/Small", when="args.card == 'a'", agent="qa", reviewers={"count": 2}, expires_in_seconds=60)
    admin.patch("/caps/daily", reviewers={"group": "finance"})
    admin.patch("/prompts/hello", parameters={"type": "object", "properties": {"name": {"type": "string"}}})
    admin.patch("/rubrics/quality", examples=[{"criterion": "works", "observed": "Fine.", "score": 9}])
    admin.patch("/eval-sets/set", min_success_rate=1)
    admin.post("/tools/look_up/pause")
    for key in ("without", "evaluator", "required_eval_set", "pinned_tools"):
        del support[key]
    support["tools"] = ["look_up", "freeze"]
    del freeze["undo"], freeze["verifier"]
    del file["workspaces"][0]["grants"][0]["prefix"], file["eval_sets"][0]["cases"][0]["expect"]

    before, reply = (
        retinue(applied, "export"),
        admin.send("POST", "/manifest?prune=true", content=yaml.dump(file)).json(),
    )
    assert (reply["changes"], reply["notes"], retinue(applied, "export")) == ([], [], before)
    kept = {one["key"]: one["value"] for one in reply["kept"]}
    assert [kept[key] for key in ("tools.freeze.bind", "grants.support.prefix", "without")] == [
        {"card": "context.card"},
        "out",
        ["retinue_files_delete"],
    ]
    assert admin.get("/tools/look_up")["paused_at"]
    assert "caps[daily]: The group `finance` has no" in str(reply["warnings"])

    support |= {"tools": [{"tool": "freeze", "bind": {"card": None}}], "limits": {"max_steps": None}}
    retinue(applied, "apply", file=yaml.dump(file))
    support = yaml.safe_load(retinue(applied, "export")[1])["agents"][1]
    assert (support["tools"], support["limits"]) == (["freeze"], {"max_cost_usd": "0.5"})


def test_an_argument_is_renamed_together_with_the_rules_that_read_it(acme):
    file = """
        tools: [{name: pay, description: Pays., input_schema: {type: object, properties: {cents: {type: integer}}},
                 http: {method: POST, url: "https://bank.example/"}}]
        policies: [{name: big, tool: pay, gate: deny, when: has(args.cents) && args.cents > 5}]
    """.rstrip()
    retinue(acme, "apply", file=file)
    code, output = retinue(acme, "apply", file=file.replace("args.cents", "args.amount"))
    assert (code, "policies[big].when: The rule reads `args.amount`" in output) == (2, True)
    assert retinue(acme, "apply", file=file.replace("cents", "amount"))[1].endswith("2 changed.\n")


def test_a_case_keeps_the_checks_that_the_file_leaves_out(acme):
    def apply(expect):
        cases = [{"name": "a", "input": "Hi", "expect": {"outcome": "success", **expect}}]
        file = {"eval_sets": [{"name": "set", "agent": "support", "cases": cases}]}
        reply = acme.admin.send("POST", "/manifest", content=yaml.dump(file)).json()
        return {one["key"] for one in reply["kept"]}, acme.admin.list("/eval-sets/set/cases")[0]["expect"]

    acme.agent(acme.tool("https://bank.example/"))
    checks = {"forbidden": [{"tool": "act"}], "output_lacks": ["secret"], "max_steps": 3, "approvals": []}
    _, stored = apply(checks)
    assert apply({}) == ({f"cases.a.expect.{name}" for name in checks}, stored)
    assert apply(dict.fromkeys(checks)) == (set(), {"outcome": "success"})


def test_an_omitted_setting_about_destinations_is_never_looser(applied):
    strict = MANIFEST.replace(
        "    risk: medium\n", "    risk: medium\n    destinations: [card]\n    untrusted_output: true\n"
    )
    retinue(applied, "apply", file=strict.replace("- look_up\n", "- {tool: look_up, any_destination: true}\n"))

    def read_settings():
        exported = yaml.safe_load(retinue(applied, "export")[1])
        tool = exported["tools"][0]
        return tool.get("destinations"), tool.get("untrusted_output"), exported["agents"][1]["tools"][1]

    assert read_settings() == (["card"], True, {"tool": "look_up", "any_destination": True})
    assert "-  any_destination: true" in retinue(applied, "apply", file=MANIFEST)[1]
    assert read_settings() == (["card"], True, "look_up")
    retinue(
        applied, "apply", file=strict.replace("destinations: [card]", "destinations: []").replace("t: true", "t: false")
    )
    assert read_settings() == (None, None, "look_up")
