"""Puts each audit event into one sentence, with names in place of ids. The sentences are not stored."""

import re
from collections.abc import Sequence
from typing import Any

from django.utils.text import Truncator, get_text_list

from retinue.audit.event_types import SECTIONS
from retinue.core import jsontext, money
from retinue.core.ids import looks_like_id
from retinue.records.event_facts import EventFacts

MAX_QUOTED = 160
MAX_LISTED = 4

# A name in braces is a method of `_Words`, or else a field of the event. A part in brackets is left out unless all of
# its names have a value. A type with no sentence here gets a general one: see `_choose_template`.
_SENTENCES = {
    "run.created": "{who} started a run of {run_agent}[ for {on_behalf_of}][: {input}]",
    "run.started": "{run_agent} began to work",
    "run.continued": "{run_agent} went on working",
    "run.recovered": "Retinue restarted the work of {run_agent} after an interruption",
    "run.reminded": "Retinue reminded {run_agent} to finish",
    "run.waiting_for_approval": "{run_agent} began to wait for an approval",
    "run.waiting_for_connection": "{run_agent} began to wait for its user to connect an account",
    "tool_call.waiting_for_connection": "The action {action} began to wait for the {oauth_app} account of {user}",
    "connection.connected": "A user's {oauth_app} account was connected[ by {person}]",
    "connection.used": "{who} used a user's {oauth_app} account outside a run",
    "connection.declined": "A user declined to connect their {oauth_app} account",
    "connection.refreshed": "Retinue renewed its access to a user's {oauth_app} account",
    "connection.disconnected": "A user has to connect their {oauth_app} account again",
    "run.waiting_for_input": "{run_agent} asked a question[: {question}]",
    "run.paused": "The run of {run_agent} was paused[: {reason}]",
    "run.needs_human": "{run_agent} stopped and asked for a person[: {stop_detail}]",
    "run.resumed": "{who} resumed the run of {run_agent}[, with the note {note}]",
    "run.completed": "{run_agent} finished[ {partly}][: {output}]",
    "run.failed": "The run of {run_agent} failed[: {stop_detail}]",
    "run.cancelled": "{who} {closed_or_cancelled} the run of {run_agent}[: {stop_detail}]",
    "run.forked": "{who} started a copy of the run of {run_agent}[ from step {step}]",
    "run.joined": "{who} added a request to the run of {run_agent}",
    "run.erased": "{who} erased the content of a run of {run_agent}[: {reason}]",
    "message.received": "{who} sent a message to {run_agent}[: {input}]",
    "message.delivered": "{run_agent} read the new messages",
    "question.expired": "Nobody answered the question of {run_agent} in time",
    "question.asked_of_script": "{run_agent} asked a question in a test[: {question}]",
    "conversation.taken_over": "{who} took the conversation over from {run_agent}",
    "conversation.replied": "{who} replied to the customer[: {text}]",
    "conversation.noted": "{who} left a note for {run_agent}[: {text}]",
    "conversation.answered": "{run_agent} answered the customer[: {text}]",
    "conversation.handed_back": "{who} handed the conversation back to {run_agent}",
    "conversation.closed": "{who} closed the conversation",
    "inbox.claimed": "{who} {claimed_or_assigned}",
    "inbox.released": "{who} put an item back in the inbox[, which {member} had]",
    "provider.switched": "The run of {run_agent} moved to another model provider",
    "segment.started": "{run_agent} went on from a summary of the conversation so far",
    "plan.updated": "{run_agent} updated its plan[: {completed} of {total} tasks are done]",
    "stage.entered": "{run_agent} began the stage[ {stage}]",
    "phase.entered": "{run_agent} began the next phase[: {phase}]",
    "contract.settled": "The criteria for the work of {run_agent} were settled",
    "evaluation.completed": "The work of {run_agent} was scored[ {score}]",
    "evaluation.overruled": "{who} corrected a score for the work of {run_agent}[ to {to}][: {note}]",
    "stream_token.issued": "{who} let a browser follow the run of {run_agent}",
    "model.replied": "{run_agent} chose its next step[, and said {text}]",
    "model.replied_meanwhile": "{run_agent} wrote an answer while it waited",
    "model.failed": "The model of {run_agent} did not answer[: {error}]",
    "model.discarded": "An answer from the model of {run_agent} came too late to be used",
    "model.lost": "An answer from the model of {run_agent} was lost in an interruption",
    "tool_call.requested": "{who} asked to use {action}",
    "tool_call.edited": "{who} edited {tool_name}[: {changes}]",
    "tool_call.offered": "The action {action} began to wait for the program that carries it out",
    "tool_call.claimed": "{who} picked up {action}",
    "tool_call.deferred": "Your system accepted {action}, and will answer later",
    "tool_call.reported": "{who} reported the result of {action}",
    "tool_call.started": "Retinue sent {action}[, approved by {approvers}]",
    "tool_call.postponed": "Retinue will try {action} again",
    "tool_call.succeeded": "The action {action} succeeded[, according to {person}]",
    "tool_call.failed": "The action {action} failed[, according to {person}][, with the error {error_status}][{doubt}]",
    "tool_call.outcome_unknown": "No clear answer came for {action}, so it may or may not have happened",
    "tool_call.denied": "The rules did not allow {action}[: {rule_reason}]",
    "tool_call.proposed": "{run_agent} proposed {action}, which was not sent",
    "tool_call.rejected": "The action {action} was not sent, because it was rejected[ by {person}]",
    "tool_call.expired": "The action {action} was not sent, because nobody decided in time",
    "tool_call.superseded": "The action {action} was not sent, because it had become out of date",
    "tool_call.cancelled": "The action {action} was dropped[{doubt}]",
    "tool_call.answered_late": "A late answer came for {action}, and changed nothing",
    "tool_call.conflicted": "A late answer for {action} contradicts what was recorded",
    "tool_call.handled": "{who} took {action} off the inbox[, with the note {note}]",
    "tool_call.undone": "The action {action} was undone",
    "tool_call.redacted": "An erased memory was removed from the result of {tool_name}",
    "tool_call.decided_by_script": "A test case decided on {action}",
    "approval.requested": "{run_agent} needed approval for {action}",
    "approval.voted": "{who} approved {action}, which still needed someone else[, with the note {note}]",
    "approval.vote_withdrawn": "{who} withdrew their approval of {action}",
    "approval.claimed": "{who} claimed the decision on {action}",
    "approval.released": "{who} released the claim on {action}",
    "approval.escalated": "The decision on {action} was opened to more reviewers[: {groups}]",
    "approval.reassigned": "A changed rule named other reviewers for {action}",
    "approval.approved": "{approvers_or_who} approved {action}[ {edited}][, with the note {note}]",
    "approval.rejected": "{who} rejected {action}[: {reason}][, with the note {note}]",
    "approval.expired": "Nobody decided on {action} in time",
    "approval.cancelled": "The request for approval of {action} was withdrawn",
    "approval.superseded": "The request for approval of {action} no longer applied",
    "approval.not_done": "The action {action} was not carried out[, although {approvers} had approved it]",
    "approval.acknowledged": "{who} saw that {action} was not carried out",
    "agent.drafted": "{who} saved version {version} of the agent {agent} as a draft",
    "agent.promoted": "{who} made version {version} of the agent {agent} live",
    "agent.rolled_back": "{who} put the agent {agent} back to version {to}",
    "tool.withdrawn": "Retinue took {tool_name} away from a run of {run_agent}, because the tool kept failing",
    "tool.rested": "Retinue stopped using the tool {tool} for a while, because it was not answering",
    "tool.recovered": "The tool {tool} is answering again",
    "grant.created": "{who} let the agent {agent} use the tool {tool}",
    "grant.updated": "{who} changed how the agent {agent} may use the tool {tool}[: {changes}]",
    "grant.deleted": "{who} took the tool {tool} away from the agent {agent}",
    "workspace_grant.created": "{who} gave access to a workspace[: {workspace}]",
    "workspace_grant.deleted": "{who} ended access to a workspace[: {workspace}]",
    "plain_rule.created": "{who} added the rule[ “{subject}”][: {rule_after}]",
    "plain_rule.updated": "{who} changed the rule[ “{subject}”][ from {rule_before} to {rule_after}]",
    "plain_rule.deleted": "{who} deleted the rule[ “{subject}”][: {rule_before}]",
    "model_provider.tested": "{who} tested the model provider {model_provider}[, which failed: {error}]",
    "eval_run.created": "{who} started to test version {version} of {agent} on {eval_set}",
    "eval_run.completed": "The test of version {version} of {agent} on {eval_set} ended",
    "eval_run.cancelled": "{who} cancelled the test of version {version} of {agent} on {eval_set}",
    "rollout.promoted": "{who} made version {version} of {agent} live after its rollout",
    "rollout.rolled_back": "{who} ended the rollout of version {version} of {agent}[: {reason}]",
    "file.written": "{who} saved the file {path} in {workspace}",
    "file.deleted": "{who} deleted the file {path} from {workspace}",
    "file.erased": "{who} erased files and their history from {workspace}",
    "memory.created": "{who} saved a memory for {agent}",
    "memory.updated": "{who} changed a memory of {agent}",
    "memory.deleted": "{who} deleted a memory of {agent}",
    "schedule.fired": "The schedule {schedule} started a run",
    "schedule.skipped": "The schedule {schedule} skipped a run[: {reason}]",
    "schedule.failed": "The schedule {schedule} could not start a run",
    "trigger.fired": "The trigger {trigger} passed an event to its agent",
    "trigger.failed": "The trigger {trigger} could not start a run",
    "batch.completed": "Every run of the batch[ {batch}] has stopped",
    "tenant.held": "{who} put all work on hold",
    "tenant.suspended": "{who} suspended the organisation[: {reason}]",
    "tenant.unsuspended": "{who} ended the organisation's suspension",
    "tenant.admin_invited": "{who} invited {member} as a new admin[: {reason}]",
    "template.offered": "{who} offered a template[: {name}]",
    "template.followed": "{who} chose to follow the template[ {name}]",
    "template.stopped": "{who} stopped following the template[ {name}]",
    "template.detached": "{who} ended the updates from the template[ {name}]",
    "template.applied": "{who} applied[ version {version} of] the template[ {name}][, after version {from_version}]",
    "template.failed": "{who} could not apply[ version {version} of] the template[ {name}][: {reason}]",
    "tenant.exported": "{who} downloaded all of the data",
    "legal_hold.placed": "{who} protected a run of {run} from erasure[: {reason}]",
    "legal_hold.lifted": "{who} ended the protection of a run of {run} from erasure[: {reason}]",
    "member.invited": "{who} invited {member}",
    "member.joined": "{member} accepted an invitation",
    "member.password_set": "A new password was set for {member}",
    "member.totp_enabled": "{member} set up an authenticator app",
    "member.totp_removed": "{who} removed the authenticator app of {member}",
    "member.recovery_codes_created": "{member} got new recovery codes",
    "member.recovery_code_used": "{member} used a recovery code[, and has {codes_left} left]",
    "member.slack_linked": "{member} linked a Slack account",
    "session.started": "{member} signed in",
    "session.ended": "{member} was signed out",
    "session.refused": "An attempt to sign in as {member} was refused",
    "delivery.repeated": "{who} had a notice sent again",
}
_COMPANION_STEPS = {
    "requested": "Retinue prepared {}",
    "started": "Retinue began {}",
    "succeeded": "Retinue got the answer to {}",
    "failed": "Retinue got no usable answer to {}",
    "postponed": "Retinue will retry {}",
    "cancelled": "Retinue dropped {}",
}
_COMPANIONS = {"preview": "a look-up of the facts for {action}", "reconcile": "a check of whether {action} happened"}
_VERBS = {
    "created": "added",
    "updated": "changed",
    "replaced": "replaced the secret of",
    "secret_rotated": "replaced the signing secret of",
    "reencrypted": "re-encrypted the secrets of",
    "accepted": "accepted a change to",
    "synced": "imported",
}
_NOUNS = {
    "api_key": "API key",
    "oauth_app": "OAuth app",
    "plain_rule": "rule",
    "cap": "limit",
    "tenant": "organisation",
    "eval_case": "test case",
}
_ACTORS = {"system": "Retinue", "operator": "The operator", "anonymous": "Someone who was not signed in"}
_DESCRIPTIONS = {name: entry.when for part in SECTIONS for entry in part.entries for name in entry.types.split()}
_WRITTEN_BY_ANYONE = {"input", "output", "text", "note", "reason", "question", "stop_detail", "error", "path"}
_PART = re.compile(r"\[([^\]]*)\]|\{(\w+)\}")


def add_summaries(events: Sequence[Any]) -> None:
    """Give each event its `summary`, `names` and `amounts`. The events must come from `query_events`."""
    facts = EventFacts(events)
    for event in events:
        event.names, event.amounts = facts.get_names(event), facts.find_amounts(event)
        sentence = _Words(event, facts).fill(_choose_template(event.type, event.data or {}))
        sentence += "" if sentence.endswith((".”", "?”", "!”", ".")) else "."
        sentence += " This was decided in Slack." if (event.data or {}).get("by_slack_user") else ""
        event.summary = jsontext.clean_text(sentence) + (" The details were erased." if event.data is None else "")


def _choose_template(event_type: str, data: dict[str, Any]) -> str:
    kind, _, verb = event_type.partition(".")
    if event_type in _SENTENCES:
        return _SENTENCES[event_type]
    if kind in _COMPANIONS:
        return _COMPANION_STEPS.get(verb, "Retinue waited on {}").format(_COMPANIONS[kind])
    if verb in _VERBS or verb == "deleted" or (kind in data and verb.endswith("ed") and "_" not in verb):
        noun = _NOUNS.get(kind, kind.replace("_", " "))
        return f"{{who}} {_VERBS.get(verb, verb)} the {noun}[ “{{subject}}”][: {{changes}}][: {{reason}}]"
    description = _DESCRIPTIONS.get(event_type) or event_type.replace(".", " ").replace("_", " ").capitalize()
    return f"{description}[, by {{person}}]"


class _Words:
    """The words for one event."""

    def __init__(self, event: Any, facts: EventFacts) -> None:
        self._event, self._facts, self._data = event, facts, event.data or {}

    def fill(self, template: str) -> str:
        def fill_part(part: re.Match[str]) -> str:
            if part[2]:
                return self._find(part[2]) or "(unknown)"
            return self.fill(part[1]) if all(map(self._find, re.findall(r"\{(\w+)\}", part[1]))) else ""

        return _PART.sub(fill_part, template)

    def who(self) -> str:
        actor, relay = self._event.actor, self._facts.get_name(self._data.get("relayed_by"))
        name = _ACTORS.get(actor) or self._facts.get_name(actor) or "Someone"
        return f"{name}, through {relay}," if relay else name

    def person(self) -> str | None:
        return self._facts.get_name(self._event.actor) if self._event.actor.startswith("mem_") else None

    def run_agent(self) -> str:
        return self._facts.get_name(self._event.run_id) or "an agent"

    def subject(self) -> str | None:
        """The name of the resource that changed, as the event has it or else as it is now."""
        then = [part.get("name") for side in ("before", "after") if isinstance(part := self._data.get(side), dict)]
        name = next(filter(None, then), None) or self._facts.get_name(self._data.get(self._event.type.split(".")[0]))
        return name and _shorten(str(name))

    def tool_name(self) -> str:
        return _shorten(self._data.get("tool_name") or "an action")

    def action(self) -> str:
        """The tool and its main arguments, as they were at the time of the event if that is known."""
        data, is_of_approval = self._data, self._event.type.startswith("approval.")
        source = data.get("approval" if is_of_approval else "tool_call")
        arguments, schema = self._facts.get_arguments(source)
        if "companion" not in data and isinstance(data.get("arguments"), dict):
            arguments = data["arguments"]
        if not (name := self._facts.get_name(source)):
            return "(erased)"
        shown = money.format_amounts(arguments, schema) if isinstance(arguments, dict) else {}
        values = [self._label(key, value) for key, value in shown.items() if value not in (None, "", [], {})]
        return f"{_shorten(name)} ({_abridge(values)})" if values else _shorten(name)

    def approvers(self) -> str:
        return str(get_text_list([*self._facts.list_approvers(self._data.get("approval"))], "and"))

    def approvers_or_who(self) -> str:
        return self.approvers() if len(self._facts.list_approvers(self._data.get("approval"))) > 1 else self.who()

    def changes(self) -> str | None:
        before, after = self._data.get("before"), self._data.get("after")
        if not (isinstance(before, dict) and isinstance(after, dict)):
            return None
        schema = self._facts.get_arguments(self._data.get("tool_call"))[1]
        before, after = (money.format_amounts(side, schema) for side in (before, after))
        changed = [key for key in after | before if before.get(key) != after.get(key) and key != "version"]
        return _abridge([self._describe_change(key, before.get(key), after.get(key)) for key in changed])

    def edited(self) -> str | None:
        return "after editing it" if self._data.get("arguments") is not None else None

    def partly(self) -> str | None:
        return "only part of the work" if self._data.get("outcome") == "partial" else None

    def closed_or_cancelled(self) -> str:
        return "dealt with the case and closed" if self._data.get("stop_reason") == "handled" else "cancelled"

    def claimed_or_assigned(self) -> str:
        is_own = self._data.get("member") in (None, self._event.actor)
        return "claimed an item in the inbox" if is_own else f"assigned an item in the inbox to {self._find('member')}"

    def doubt(self) -> str | None:
        return ", but may have taken effect" if self._data.get("may_have_executed") else None

    def error_status(self) -> str | None:
        return str(status) if (status := self._data.get("http_status") or 0) >= 400 else None

    def rule_reason(self) -> str | None:
        rule = self._data.get("rule") or {}
        return f"see the rule “{_shorten(rule['name'])}”" if rule.get("name") else _shorten(rule.get("reason") or "")

    def rule_before(self) -> str | None:
        return _quote_rule(self._data.get("before"))

    def rule_after(self) -> str | None:
        return _quote_rule(self._data.get("after"))

    def _find(self, name: str) -> str | None:
        if method := getattr(self, name, None):
            return method()  # type: ignore[no-any-return]
        if (value := self._data.get(name)) in (None, "", [], {}):
            return None
        if name in _WRITTEN_BY_ANYONE:
            return f"“{_shorten(value)}”" if isinstance(value, str) else None
        return self._facts.get_name(value) if isinstance(value, str) and looks_like_id(value) else self._show(value)

    def _describe_change(self, key: str, before: Any, after: Any) -> str:
        old, new = self._show(before), self._show(after)
        is_short = old and new and "…" not in old + new
        return f"{_name_field(key)} from {old} to {new}" if is_short else _name_field(key)

    def _label(self, key: str, value: Any) -> str:
        return f"{_name_field(key)} {self._show(value) or '…'}"

    def _show(self, value: Any) -> str | None:
        """Return a short value in words, and None for one that has parts of its own."""
        if value is None or value in ("", []):
            return "nothing"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
            return _shorten(" and ".join(self._show(item) or "" for item in value[:20]), 60)
        if isinstance(value, dict | list):
            return None
        text = self._facts.get_name(value) or _shorten(str(value), 60)
        # Quotes keep a model's text from passing for Retinue's own words, or for an amount that Retinue formatted.
        is_plain = isinstance(value, money.Amount) or re.fullmatch(r"[\w#@.+/:-]+", text)
        return text if is_plain else f"“{text}”"


def _quote_rule(values: Any) -> str | None:
    sentences = (values or {}).get("sentences")
    return f"“{_shorten(' '.join(sentences), 3 * MAX_QUOTED)}”" if sentences else None


def _name_field(key: str) -> str:
    return _shorten(key.replace("_", " "), 40)


def _abridge(parts: list[str]) -> str:
    more = [f"and {len(parts) - MAX_LISTED} more"] if len(parts) > MAX_LISTED else []
    return ", ".join([*parts[:MAX_LISTED], *more])


def _shorten(text: str, length: int = MAX_QUOTED) -> str:
    one_line = " ".join(text[: 4 * length].split())
    return Truncator(re.sub("[“”]", '"', one_line)).chars(length, "…")
