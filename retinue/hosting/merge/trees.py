"""Turns a manifest's entry into a tree that can be merged key by key, and back.

In a tree, a list of grants or names is a mapping, so that one side can add an item while the other side changes
another item. A key that is not set has the value `ABSENT` when it is read with `get`.
"""

from collections.abc import Iterable
from typing import Any, Final

from retinue.agents.models import Builtin
from retinue.core import jsontext
from retinue.gate.rules import Gate
from retinue.tools import hooks

Tree = dict[str, Any]

ABSENT: Final = ...

_SETS = {"agents": ("builtins", "oversees"), "caps": ("tools",)}
_NAMED_LISTS = {"agents": ("stages",), "rubrics": ("criteria",), "eval_sets": ("cases",)}
_MAPPINGS = {"agents": ("limits", "budgets", "pinned_tools", "metadata"), "tools": ("metadata",)}
_SECTIONS = ("preview", "reconcile", "reviewers", "planner")  # A null in one of these is the same as no key.


def get(tree: Any, key: str) -> Any:
    return tree.get(key, ABSENT) if isinstance(tree, dict) else ABSENT


def drop_absent(tree: Tree) -> Tree:
    return {key: value for key, value in tree.items() if value is not ABSENT}


def list_texts(value: Any) -> list[str]:
    """Return every key and every text in a value, among which are the names that the value refers to."""
    texts: list[str] = []
    jsontext.map_strings(value, texts.append)  # type: ignore[arg-type]
    return texts


def list_changed_texts(old: Any, new: Any, path: list[str], texts: list[str]) -> None:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() | new.keys():
            list_changed_texts(get(old, key), get(new, key), [*path, key], texts)
    elif old != new:
        texts += list_texts([path, old, new])


def exempts(key: tuple[str, str], tree: Tree) -> bool:
    """Say whether a resource can let a call pass with less than its tool's default gate."""
    if key[0] == "rules":
        gates = {tree.get("otherwise"), *(part["gate"] for part in tree["parts"])}
        return not gates.isdisjoint([Gate.ALLOW, Gate.CONFIRM])  # Either can be below the tool's default gate.
    return key[0] == "policies" and bool(tree.get("loosens"))


def make_tree(section: str, entry: Any) -> Any:
    if entry is ABSENT:
        return ABSENT
    tree = {key: _drop_nulls(value) if key in _SECTIONS else value for key, value in entry.items()}
    tree |= {key: dict.fromkeys(entry.get(key, ()), True) for key in _SETS.get(section, ())}
    tree |= {key: {one["name"]: one for one in entry.get(key, ())} for key in _NAMED_LISTS.get(section, ())}
    tree |= {key: entry.get(key, {}) for key in _MAPPINGS.get(section, ())}
    if section == "agents":
        implied = list_builtin_tools(tree["builtins"]) - set(tree.pop("without", ()))
        listed = [one if isinstance(one, dict) else {"tool": one} for one in (*sorted(implied), *tree.get("tools", ()))]
        tree["tools"] = {one["tool"]: _make_grant_tree(one) for one in listed}
    if section == "workspaces":
        tree["grants"] = {_name_access(one): one for one in entry.get("grants", ())}
    return tree


def make_entry(section: str, tree: Tree) -> dict[str, Any]:
    """Return the entry for a tree. The entry spells out every grant's terms, so that it can remove a term."""
    entry = tree | {key: sorted(tree.get(key, ())) for key in _SETS.get(section, ())}
    entry |= {key: list(tree.get(key, {}).values()) for key in _NAMED_LISTS.get(section, ())}
    if section == "agents":
        entry["without"] = sorted(list_builtin_tools(tree["builtins"]) - tree["tools"].keys())
        entry["tools"] = [
            {"tool": name, "when": None, "result_when": None} | terms | {"hide": list(terms["hide"])}
            for name, terms in sorted(tree["tools"].items())
        ]
    if section == "workspaces":
        entry["grants"] = [one for _, one in sorted(tree["grants"].items())]
    return entry


def list_builtin_tools(builtins: Iterable[str]) -> set[str]:
    with_tools = set(builtins) - {Builtin.DISCOVERY}
    return {definition["name"] for name in with_tools for definition in hooks.list_builtin_definitions(name)}


def _make_grant_tree(grant: dict[str, Any]) -> Tree:
    terms = {key: value for key, value in grant.items() if key != "tool"}
    return terms | {"bind": grant.get("bind", {}), "hide": dict.fromkeys(grant.get("hide", ()), True)}


def _name_access(grant: dict[str, Any]) -> str:
    holder = f"agent {grant['agent']}" if "agent" in grant else f"group {grant['group']}"
    return f"{holder} {grant['prefix']}".strip()


def _drop_nulls(value: Any) -> Any:
    return {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value
