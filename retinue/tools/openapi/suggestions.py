"""Suggests an operation's risk and side effects. The method decides, unless a GET says that it acts."""

import re
from typing import Any

from retinue.gate.effects import Effects, Risk
from retinue.tools.advice import split_words
from retinue.tools.requests import SAFE_METHODS

_DESTROYS = "delete remove destroy revoke purge erase wipe terminate invalidate uninstall deactivate disable cancel"
_ACTS = (
    "create add send set update reset restart reboot start stop pause resume enable activate approve reject accept "
    "decline confirm submit publish unpublish subscribe unsubscribe logout login signout signin pay charge refund "
    "transfer execute run trigger invite kick ban unban move rename merge assign grant clear flush rotate regenerate "
    "generate renew refresh exchange mark close reopen lock unlock install upload resend retry shutdown toggle modify "
    "edit change insert save register unregister disconnect withdraw void capture suspend restore open push notify "
    "indicate request post"
)
# These are also the names of things that a GET returns, as in /merge or "Refund details".
_ALSO_NOUNS = (
    "set update charge refund transfer run trigger invite merge grant exchange lock upload change start capture "
    "login move mark ban pay register open push request post"
)
_READS = (
    "get list search find fetch read retrieve show view check download lookup query count describe return export "
    "preview status history detail details info"
)
_OPENING = re.compile(
    r"\W*((this|the) (api )?(endpoint|method|operation|call|api|route|request)|use (this|it)( \w+)? to|used to)?\s*"
    r"(will|(allows?|enables?) (you|an? \w+) to|lets you|is used to|can be used to)?\s*(permanently|immediately)?\s*",
)
_SIGNS_OUT = re.compile(r"(log|sign)s? (\w+ ){0,3}(out|off|in)\b")


def suggest_effects(method: str, path: str, operation: dict[str, Any], *, has_idempotency_key: bool) -> Effects:
    summary = str(operation.get("summary") or "").strip()[:500]
    verb = _find_action(path, operation) if method in SAFE_METHODS else method.lower()
    if not verb:
        return Effects(Risk.LOW, "read", reversible=False, idempotent=True, summary=summary)
    risk = Risk.HIGH if verb in _DESTROYS.split() else Risk.MEDIUM
    idempotent = method in ("PUT", "DELETE") or has_idempotency_key
    return Effects(risk, "write", reversible=False, idempotent=idempotent, summary=summary)


def _find_action(path: str, operation: dict[str, Any]) -> str | None:
    """Return the verb with which a GET's description or name says that it changes something."""
    acts, nouns, reads = {*_ACTS.split(), *_DESTROYS.split()}, set(_ALSO_NOUNS.split()), set(_READS.split())
    for key in ("summary", "description"):
        text = _OPENING.sub("", str(operation.get(key) or "")[:200].lower(), count=1)
        if _SIGNS_OUT.match(text):
            return "logout"
        first, *following = re.findall(r"[a-z]+", text)[:3] or [""]
        stems = {first, first.removesuffix("s"), first.removesuffix("es")}
        if stems & reads:
            return None
        has_object = following[:1] and following[0] in (
            "a",
            "an",
            "the",
            "all",
            "this",
            "your",
            "one",
            "money",
            "funds",
        )
        if verbs := stems & (acts if has_object else acts - nouns):
            return str(min(verbs))
    name = split_words(str(operation.get("operationId") or ""))
    ending = split_words(re.split("[/.:]", re.sub(r"/?\{[^}]*\}", "", path).rstrip("/"))[-1])
    if ending[:1] and ending[0] in acts - nouns and not reads & {*ending, *name[1:]}:
        return ending[0]
    if reads & set(name):
        return None
    return next((word for index, word in enumerate(name) if word in acts and (word not in nouns or not index)), None)
