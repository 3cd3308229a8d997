"""A tool's verifier is another agent that scores a call before any person is asked. Its answer becomes a rule."""

from retinue.agents.models import Rubric
from retinue.calls import ledger
from retinue.calls.context import Check
from retinue.core.errors import DomainError
from retinue.core.models import find
from retinue.gate.effects import Effects
from retinue.gate.rules import Gate, Rule
from retinue.loop import role_prompts
from retinue.loop.roles import role_runs, scoring
from retinue.runs import run_tree
from retinue.runs.models import ENDED, CallStatus, Evaluation, Phase, Run, RunStatus, ToolCall
from retinue.tools.models import Tool


class Verifier(Check):
    def list_rules(self, run: Run, call: ToolCall, effects: Effects) -> list[Rule]:
        return [Rule.from_json(call.verification["rule"])] if _is_verified(call) else []

    def start(self, run: Run, call: ToolCall, tool: Tool) -> bool:
        """Start the verifier's run. An edited call is verified again, but a retry is not. Raises LockTimeout."""
        if not tool.verifier or _is_verified(call) or call.attempts:
            return False
        try:
            rubric = find(Rubric, tool.verifier["rubric"], field="rubric")
            request, described = role_runs.quote_user_input(run), f"{tool.name}. {tool.description}"
            prompt = role_prompts.write_verifier_prompt(request, described, call.unbound_arguments, rubric)
            if sent := [f"The call would send run/{one['path']} as {one['source']}." for one in call.sent_files]:
                prompt += "\n\n" + "\n".join(sent)
            agent, schema = tool.verifier["agent"], role_prompts.SCORES_SCHEMA
            verifier = role_runs.start(run, Phase.VERIFICATION, agent, prompt, schema, rubric=rubric)
        except DomainError:
            _store_rule(call, Gate.REVIEW, "The verifier could not be started, so a person must check the call.")
        else:
            ledger.save(call, awaits_run_id=verifier.id, verification={"if_failed": tool.verifier["if_failed"]})
        return True

    def is_pending(self, run: Run, call: ToolCall) -> bool:
        if not (call.awaits_run_id and "if_failed" in (call.verification or {})):
            return False
        if (verifier := Run.objects.get(pk=call.awaits_run_id)).status not in ENDED:
            return True
        if verifier.status != RunStatus.COMPLETED:
            _store_rule(
                call, Gate.REVIEW, "The verifier gave no answer, so a person must check the call.", run=verifier.id
            )
            return False
        evaluation = scoring.add(run, verifier, Evaluation.Kind.VERIFICATION, tool_call_id=call.id)
        same = run_tree.find_calls_in_tree(run).filter(fingerprint=call.fingerprint).exclude(pk=call.pk)
        if not evaluation.passed:
            gate, reason = Gate(call.verification["if_failed"]), "The call did not pass the tool's verifier."
        elif same.filter(status=CallStatus.DENIED, rule__kind="verifier").exists():
            # Otherwise the agent could repeat the call until a verifier happens to pass it.
            gate, reason = Gate.REVIEW, "The verifier passed a call that it failed earlier, so a person must check it."
        else:
            gate, reason = Gate.ALLOW, "The call passed the tool's verifier."
        _store_rule(call, gate, reason, run=verifier.id, evaluation=evaluation.id)
        return False

    def advise(self, call: ToolCall) -> str | None:
        if call.rule["kind"] != "verifier":
            return None
        findings = role_prompts.format_findings(Evaluation.objects.get(pk=call.rule["evaluation"]))
        return f"Fix the call before you try again. {findings}"


def _is_verified(call: ToolCall) -> bool:
    return bool((call.verification or {}).get("of") == call.fingerprint)


def _store_rule(call: ToolCall, gate: Gate, reason: str, **details: str) -> None:
    rule = {"kind": "verifier", "gate": gate, "reason": reason, **details}
    # A reviewer who approved an edit had not seen this failure.
    unapproved = {} if gate == Gate.ALLOW else {"approved_gate": Gate.ALLOW, "approved_votes": {}}
    ledger.save(call, awaits_run_id=None, verification={"of": call.fingerprint, "rule": rule}, **unapproved)
