"""The rule that a person must confirm a call whose destination is not trusted."""

from collections.abc import Sequence

from retinue.gate.rules import Gate, Rule
from retinue.gate.terms import GrantTerms
from retinue.origins.kinds import DestinationKind, Origin, OriginKind, Origins

UNTRUSTED_DESTINATION = "untrusted_destination"

_DESTINATIONS: dict[str | None, str] = {
    DestinationKind.EMAIL: "email address",
    DestinationKind.URL: "URL",
    DestinationKind.PHONE: "phone number",
    DestinationKind.BANK_ACCOUNT: "bank account",
    DestinationKind.LISTED: "destination",
}
# A rule outlasts the erasure of its run, so these name no value and no file.
_PLACES: dict[str, str] = {
    OriginKind.RESULT_FIELD: "the result of {tool}",
    OriginKind.RESULT_TEXT: "free text in the result of {tool}",
    OriginKind.FILE: "a file",
    OriginKind.MEMORY: "a memory",
    OriginKind.TRIGGER: "the event that a trigger received",
}


def list_rules(origins: Origins, grants: Sequence[GrantTerms]) -> list[Rule]:
    """Return the rule for an agent that has read something. Every delegating agent's grant must waive the rule."""
    untrusted = [name for name, origin in origins.items() if origin["destination"] and not origin["trusted"]]
    if not untrusted or all(grant.any_destination for grant in grants):
        return []
    name = untrusted[0][:100]
    return [Rule(UNTRUSTED_DESTINATION, Gate.CONFIRM, _explain(name, origins[untrusted[0]]), {"argument": name})]


def _explain(name: str, origin: Origin) -> str:
    what = f'{_DESTINATIONS[origin["destination"]]} in "{name}"'
    if origin["kind"] == OriginKind.NOWHERE:
        subject = f"The host of the {what}" if origin["destination"] == DestinationKind.URL else f"The {what}"
        return (
            f"{subject} is not in the request, the instructions or a trusted result, so the agent may have been misled."
        )
    place = _PLACES[origin["kind"]].format(tool=origin["tool_name"] or "a tool")
    if origin["host_only"]:
        return f"The agent composed the {what}, and its host came from {place}, which a stranger may have written."
    return f"The {what} came from {place}, which a stranger may have written."
