"""Suggests an operation's risk and side effects. The method decides, unless a GET says that it acts.

A read that is taken for a write costs an approval, and the reverse costs an effect. So doubt counts as a write.
"""

import re
from itertools import takewhile
from typing import Any

from retinue.gate.effects import Effects, Risk
from retinue.tools.advice import split_words
from retinue.tools.requests import SAFE_METHODS


def _as_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_DESTROYS = _as_set(
    "delete remove destroy revoke purge erase wipe terminate invalidate uninstall deactivate disable cancel kill"
)
_ACTS = _DESTROYS | _as_set(
    "create add send set update reset restart reboot stop pause resume enable activate approve reject accept decline "
    "confirm submit publish unpublish subscribe unsubscribe logout signout signin execute kick unban rename assign "
    "clear flush rotate regenerate generate renew refresh close reopen unlock resend retry shutdown toggle modify "
    "edit insert save unregister disconnect withdraw void suspend restore indicate join leave unfollow unstar apply "
    "attach detach unlink unblock unmute unpin buy sell finish"
)
# These verbs are also the names of things that a GET returns, as in /merge or "Refund details".
_ACTS_OR_THINGS = _as_set(
    "charge refund transfer run trigger invite merge grant exchange lock upload change start capture login move mark "
    "ban pay register open push request post archive deploy build place install notify share follow star like vote "
    "copy import sync claim book purchase link complete mute block pin forward reply schedule"
)
_READS = _as_set(
    "get list search find fetch read retrieve show view check download lookup query count describe return export "
    "preview status history detail details info"
)
_AFTER_A_NOUN = _as_set("for of by in that")
_BEFORE_AN_OBJECT = _as_set("a an the as to from with")
_OPENING = re.compile(
    r"\W*((this|the) (api )?(endpoint|method|operation|call|api|route|request)|use (this|it)( \w+)? to|used to)?\s*"
    r"(will|(allows?|enables?) (you|an?( \w+){1,4}?) to|lets you|is used to|can be used to)?\s*"
    r"(permanently|immediately)?\s*",
)
_SIGNS_OUT = re.compile(r"(log|sign)s? (\w+ ){0,3}(out|off|in)\b")


def suggest_effects(method: str, path: str, operation: dict[str, Any], *, has_idempotency_key: bool) -> Effects:
    summary = str(operation.get("summary") or "").strip()[:500]
    verbs = _find_actions(path, operation) if method in SAFE_METHODS else {method.lower()}
    if not verbs:
        return Effects(Risk.LOW, "read", reversible=False, idempotent=True, summary=summary)
    risk = Risk.HIGH if verbs & _DESTROYS else Risk.MEDIUM
    idempotent = method in ("PUT", "DELETE") or has_idempotency_key
    return Effects(risk, "write", reversible=False, idempotent=idempotent, summary=summary)


def _find_actions(path: str, operation: dict[str, Any]) -> set[str]:
    """Return the verbs with which a GET's description, name or path says that it changes something."""
    texts = [
        _OPENING.sub("", str(operation.get(key) or "")[:200].lower(), count=1) for key in ("summary", "description")
    ]
    if any(map(_SIGNS_OUT.match, texts)):
        return {"logout"}
    phrases = [re.findall("[a-z]+", text)[:3] for text in texts]
    name = split_words(re.sub(r"(UsingGET(_?\d+)?|_get)$", "", str(operation.get("operationId") or "")[:200]))
    verbs = {verb for phrase in (*phrases, name[:3]) for verb in _find_leading_verbs(phrase)}
    if says_that_it_reads := any(_READS & _list_stems(phrase[0]) for phrase in phrases if phrase):
        verbs &= _ACTS
    elif not _READS & {*name}:
        verbs |= _ACTS & {*name}
    steps = [split_words(step) for step in re.split("[/.:?=&]", re.sub(r"\{[^{}]*\}", "", path[:1000]))]
    *earlier, last = [*filter(None, steps)] or [[""]]
    if not _READS & {*last}:
        names_a_thing = says_that_it_reads or _READS & {*name} or path.rstrip("/").endswith("}")
        of_last, of_earlier = (_ACTS, _DESTROYS) if names_a_thing else (_ACTS | _ACTS_OR_THINGS, _ACTS)
        verbs |= (of_last & {last[0]}) | (of_earlier & {step[0] for step in earlier if len(step) == 1})
    return verbs


def _find_leading_verbs(words: list[str]) -> frozenset[str]:
    first, *following = words or [""]
    is_before_preposition = bool(following) and following[0] in _AFTER_A_NOUN
    if first not in _ACTS | _ACTS_OR_THINGS and (is_before_preposition or not following):  # A plural, such as "Runs".
        return frozenset()
    is_a_thing = is_before_preposition or _READS & {*takewhile(lambda word: word not in _BEFORE_AN_OBJECT, following)}
    return _list_stems(first) & (_ACTS if is_a_thing else _ACTS | _ACTS_OR_THINGS)


def _list_stems(word: str) -> frozenset[str]:
    return frozenset({word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)})
