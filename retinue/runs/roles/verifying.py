"""A tool's verifier checks a call before anyone is asked about it. It can only add a rule. Hold the run's lock."""

from retinue.agents.models import Rubric
from retinue.agents.rules import Gate
from retinue.core.errors import Refusal
from retinue.core.models import find
from retinue.runs import family
from retinue.runs.calls import ledger
from retinue.runs.models import ENDED, CallStatus, Evaluation, Phase, Run, RunStatus, ToolCall
from retinue.runs.roles import casting, scoring, terms
from retinue.tools.models import Tool


def is_needed(call: ToolCall, tool: Tool | None) -> bool:
    """Again after a reviewer's edit, and not for the repeat of a call that has gone out."""
    is_done = (call.verification or {}).get("of") == call.fingerprint
    return bool(tool and tool.verifier) and not (is_done or call.attempts)


def begin(run: Run, call: ToolCall, tool: Tool) -> None:
    """Raises Busy."""
    seen = call.unbound_arguments
    try:
        rubric = find(Rubric, tool.verifier["rubric"], field="rubric")
        brief = terms.for_verifier(casting.all_said_to(run), f"{tool.name}. {tool.description}", seen, rubric)
        if call.sent_files:
            brief += "\n\n" + "\n".join(
                f"It would send run/{one['path']} as {one['source']}." for one in call.sent_files
            )
        verifier = casting.start(
            run, Phase.VERIFICATION, tool.verifier["agent"], brief, terms.SCORES_SCHEMA, rubric=rubric
        )
    except Refusal:
        _conclude(call, Gate.REVIEW, "Its verifier could not be started, so a person has to check it.")
    else:
        ledger.save(call, awaits_run_id=verifier.id, verification={"if_failed": tool.verifier["if_failed"]})


def take_answer_or_wait(run: Run, call: ToolCall) -> bool:
    """Whether the call still has to wait for its verifier."""
    if not (call.awaits_run_id and "if_failed" in (call.verification or {})):
        return False
    if (verifier := Run.objects.get(pk=call.awaits_run_id)).status not in ENDED:
        return True
    if verifier.status != RunStatus.COMPLETED:
        _conclude(call, Gate.REVIEW, "Its verifier gave no answer, so a person has to check it.", run=verifier.id)
        return False
    evaluation = scoring.add(run, verifier, Evaluation.Kind.VERIFICATION, tool_call_id=call.id)
    if not evaluation.passed:
        gate, reason = Gate(call.verification["if_failed"]), "It has not passed its verifier."
    elif _has_failed_before(run, call):
        gate, reason = Gate.REVIEW, "Its verifier has both failed and passed it, so a person has to check it."
    else:
        gate, reason = Gate.ALLOW, "Its verifier has passed it."
    _conclude(call, gate, reason, run=verifier.id, evaluation=evaluation.id)
    return False


def advice_on(call: ToolCall) -> str | None:
    """For the model, if it is the verifier that has denied the call."""
    if (call.rule or {}).get("kind") != "verifier":
        return None
    return f"Mend it before you try again. {terms.findings_in(Evaluation.objects.get(pk=call.rule['evaluation']))}"


def _has_failed_before(run: Run, call: ToolCall) -> bool:
    """Or the same call could be made until a judge lets it by."""
    same = ToolCall.objects.filter(family.calls_in(run), fingerprint=call.fingerprint).exclude(pk=call.pk)
    return same.filter(status=CallStatus.DENIED, rule__kind="verifier").exists()


def _conclude(call: ToolCall, gate: Gate, reason: str, **details: str) -> None:
    rule = {"kind": "verifier", "gate": gate, "reason": reason, **details}
    # Whoever approved an edit had not seen a failure.
    unapproved = {} if gate == Gate.ALLOW else {"approved_gate": Gate.ALLOW, "approved_votes": {}}
    ledger.save(call, awaits_run_id=None, verification={"of": call.fingerprint, "rule": rule}, **unapproved)
