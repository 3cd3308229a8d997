"""Refuses a template's version that would let calls get round one of the tenant's restrictions.

A merge looks at one resource at a time. These checks look at how the merged resources work together.
"""

from collections.abc import Iterator
from typing import Any

from retinue.gate.effects import Effects
from retinue.gate.evaluation import get_default_rule
from retinue.gate.rules import is_stricter
from retinue.hosting.errors import CannotApply
from retinue.hosting.merge.plans import GUARDS, Key, Plan, get_place
from retinue.hosting.merge.resources import ResourceMerge
from retinue.hosting.merge.strictness import Sides
from retinue.hosting.merge.trees import ABSENT, Tree, drop_absent, exempts, get, list_changed_texts, list_texts
from retinue.tools.services import UNDECLARED

# The sections in which a new resource can do what a restricted resource of another name may not.
_RENAMEABLE = ("tools", "agents", "triggers", "workspaces")


def refuse_bypasses(plan: Plan, paused: set[Key]) -> None:
    _refuse_replacement(plan, paused)
    for key, merged in plan.merged.items():
        if key[0] == "agents" and merged.result is not ABSENT:
            _refuse_any_destination(plan, key, merged.result["tools"])
        if merged.result is not ABSENT and (tool := _find_loosened_tool(plan, key, merged.result)):
            if key[0] != "tools" and _has_raised_risk(plan, tool):
                detail = f"{get_place(key)}: This version loosens the gate of a tool whose risk the tenant has raised."
                raise CannotApply("conflict", detail, "To get the version, use a policy in place of the higher risk.")
            if narrowed := _find_changed_exemption(plan, tool, besides=key):
                raise CannotApply(
                    "conflict",
                    f"{get_place(key)}: This version loosens the gate of a tool, and the tenant has changed or "
                    f"deleted {get_place(narrowed)}, which is about the same tool.",
                    "To get the version, restore the template's values there, and add a policy of your own instead.",
                )


def _refuse_replacement(plan: Plan, paused: set[Key]) -> None:
    """A version that removes one resource and adds another may have renamed it. Restrictions would not follow."""
    added = {key[0]: key for key in plan.new.keys() - plan.applied.keys() - plan.current.keys()}
    for key in sorted(plan.applied.keys() - plan.new.keys()):
        if key[0] in _RENAMEABLE and key[0] in added and (key in paused or _is_restricted(plan, key)):
            raise CannotApply(
                "replaced",
                f"{get_place(key)}: This version removes a resource that the tenant has changed or restricted, and "
                f"adds {get_place(added[key[0]])}, which would not have those restrictions.",
                "To get the version, undo your changes to the old resource, and then make them to the new one.",
            )


def _refuse_any_destination(plan: Plan, key: Key, grants: Tree) -> None:
    """`any_destination` turns off the check that a tenant tightens with `destinations` and `untrusted_output`."""
    held = get(plan.current.get(key), "tools")
    for tool, terms in grants.items():
        is_turned_on = terms.get("any_destination") and get(get(held, tool), "any_destination") is not True
        if is_turned_on and (setting := next(_find_tightened_checks(plan, tool, grants), None)):
            raise CannotApply(
                "conflict",
                f"{get_place(key)}.tools.{tool}: This version turns on `any_destination`, and the tenant has made the "
                f"check of destinations stricter at {setting}.",
                "To get the version, undo that change, and add a policy of your own that reads `origins` instead.",
            )


def _find_tightened_checks(plan: Plan, tool: str, grants: Tree) -> Iterator[str]:
    """Name the tenant's settings that would no longer hold back the calls to `tool` by an agent with these grants."""
    for key, current in plan.current.items():
        sides = plan.sides.get(key, Sides(ABSENT, current, ABSENT))
        if key[0] == "agents":
            term = sides.at("tools").at(tool).at("any_destination")
            if term.base is True and term.own is not True:
                yield f"{get_place(key)}.tools.{tool}"
        elif key[0] == "tools" and key[1] in grants:
            base, own = (tree if isinstance(tree, dict) else {} for tree in (sides.base, sides.own))
            if key[1] == tool and set(own.get("destinations", ())) - set(base.get("destinations", ())):
                yield f"{get_place(key)}.destinations"
            if own.get("untrusted_output") and not base.get("untrusted_output"):
                yield f"{get_place(key)}.untrusted_output"


def _is_restricted(plan: Plan, key: Key) -> bool:
    texts: list[str] = []
    for other, sides in plan.sides.items():
        list_changed_texts(sides.base, sides.own, [other[1]] if other == key else [], texts)
    texts += list_texts(
        [tree for other, tree in plan.current.items() if other[0] in GUARDS and other not in plan.sides]
    )
    return any(text == key[1] or f'"{key[1]}"' in text.replace("'", '"') for text in texts)


def _find_loosened_tool(plan: Plan, key: Key, result: Tree) -> str | None:
    """Return the name of the tool whose gate this change may loosen."""
    current = plan.current.get(key)
    if key[0] == "tools":
        old, new = (get_default_rule(_read_effects(tree)).gate for tree in (current or result, result))
        return key[1] if is_stricter(old, new) else None
    if not exempts(key, result) or (current and exempts(key, current) and _is_no_looser(key, current, result)):
        return None
    return result.get("tool")


def _has_raised_risk(plan: Plan, name: str) -> bool:
    """An exemption replaces a tool's default gate, which is what a tenant sets when it changes the tool's risk."""
    if not (tool := plan.sides.get(("tools", name))) or ABSENT in (tool.base, tool.own):
        return False
    base, own = _read_effects(tool.new, tool.base), _read_effects(tool.own)
    return base.merge_cautiously(own) != base.merge_cautiously(base)


def _find_changed_exemption(plan: Plan, tool: str, *, besides: Key) -> Key | None:
    """Find an exemption of the template's for this tool that the tenant has deleted, or may have narrowed."""
    for key, sides in plan.sides.items():
        if key != besides and key in plan.applied and exempts(key, known := plan.applied[key]):
            is_narrowed = sides.own is ABSENT or (sides.own != sides.base and not _is_no_looser(key, sides.own, known))
            if known.get("tool") == tool and is_narrowed:
                return key
    return None


def _is_no_looser(key: Key, old: Tree, new: Tree) -> bool:
    try:
        return bool(ResourceMerge(*key, Sides(old, old, new)).run(only_tighten=True).result == new)
    except CannotApply:
        return False


def _read_effects(*tools: Any) -> Effects:
    """Take each property from the last of the trees that has it. The base of an adopted tool may lack some."""
    properties: Tree = {}
    tool: Any
    for tool in (UNDECLARED, *(one for one in tools if one is not ABSENT)):
        properties |= drop_absent({"risk": get(tool, "risk")}) | tool.get("side_effects", {})
    return Effects(**properties)
