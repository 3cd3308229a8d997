"""Decides what a new version changes in a tenant.

A merge compares three sides of each resource: the template as the tenant knew it (`base`), what the tenant made of it
(`own`), and the new version. The stored resource does not always show `own`. If a tenant lowers a limit from 20 to 10
and a version lowers it to 5, the limit is 5, and it must return to 10 when that version is taken back. So for each
resource that differs from the template, a **deviation** remembers `base`, `own`, and how the merge left the resource
(`shown`). Any difference from `shown` is a further change by the tenant.
"""

from dataclasses import dataclass, field
from typing import Any

from retinue.gate.rules import Gate
from retinue.hosting.errors import CannotApply
from retinue.hosting.merge import trees
from retinue.hosting.merge.resources import Merged, ResourceMerge, find_common, replay
from retinue.hosting.merge.strictness import Sides
from retinue.hosting.merge.trees import ABSENT, Tree, drop_absent, exempts, get, list_changed_texts
from retinue.manifest.exporting import Export

Key = tuple[str, str]  # A section, and a resource's name.
Deviations = dict[str, dict[str, dict[str, Tree]]]  # By section, then by name.

GUARDS = ("policies", "caps", "rules")


@dataclass
class Plan:
    applied: dict[Key, Tree]
    current: dict[Key, Tree]
    new: dict[Key, Tree]
    sides: dict[Key, Sides] = field(default_factory=dict)
    merged: dict[Key, Merged] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)

    def list_writes(self) -> dict[Key, dict[str, Any]]:
        """Return the entry of each resource to create or change."""
        writes = {}
        for key, merged in self.merged.items():
            if merged.result is not ABSENT:
                entry, current = trees.make_entry(key[0], merged.result), self.current.get(key)
                if current is None or entry != trees.make_entry(key[0], current):
                    writes[key] = _clear_removed_binds(entry, current) if key[0] == "agents" and current else entry
        return writes

    def list_removals(self, staying: set[Key]) -> list[Key]:
        """List what to delete if `staying` cannot be deleted. A tool or agent that stays keeps what guards it."""
        dropped = self.list_dropped()
        left_behind = staying | {key for key in self.merged if key not in self.new and key not in dropped}

        def is_needed(key: Key) -> bool:
            tree = self.current[key]
            guarded = {
                ("agents", tree.get("agent")),
                *(("tools", one) for one in tree.get("tools", [tree.get("tool")])),
            }
            return key[0] in GUARDS and not tree.get("loosens") and not guarded.isdisjoint(left_behind)

        return [key for key in dropped if key not in staying and not is_needed(key)]

    def list_dropped(self) -> list[Key]:
        return [key for key, merged in self.merged.items() if merged.result is ABSENT and key in self.current]

    def list_deviations(self, after: Export) -> Deviations:
        deviations: Deviations = {}
        stored = _index(after)
        for key, merged in self.merged.items():
            shown = stored.get(key, ABSENT)
            # A resource that could not be removed stays the template's, so that a later version can try again.
            sides = self.sides[key] if merged.result is ABSENT and shown is not ABSENT else merged
            if not sides.base == sides.own == shown == self.new.get(key, ABSENT):
                deviation = drop_absent({"base": sides.base, "own": sides.own, "shown": shown})
                deviations.setdefault(key[0], {})[key[1]] = deviation
        return deviations


def make_plan(
    applied: Export, deviations: Deviations, current: Export, new: Export, *, renamed: set[Key], adopts: bool
) -> Plan:
    """Plan the change from `applied` to `new`, or raise CannotApply.

    If the plan `adopts`, a resource that has a name from the template becomes the template's.
    """
    plan = Plan(_index(applied), _index(current), _index(new))
    _refuse_renamed(plan, renamed)
    remembered = {(section, name): one for section, some in deviations.items() for name, one in some.items()}
    for key in {**plan.new, **plan.applied, **remembered}:
        base, own, wanted = (side.get(key, ABSENT) for side in (plan.applied, plan.current, plan.new))
        if (one := remembered.get(key)) is not None:
            last = get(one, "base") if base is ABSENT and "shown" in one else base
            base, own = replay(get(one, "base"), get(one, "own"), shown=get(one, "shown"), current=own, applied=last)
        elif adopts and own is not ABSENT:
            base = find_common(own, wanted)
        plan.sides[key] = Sides(base, own, wanted)
    deleted = {key for key, one in plan.sides.items() if one.own is ABSENT and one.base is not ABSENT} - renamed
    for key, sides in plan.sides.items():
        plan.merged[key] = merged = _merge(plan, key, sides, deleted)
        if merged.result is not ABSENT:
            result = _make_consistent(plan, key, merged.result, deleted)
            plan.merged[key] = Merged(result, merged.base, merged.own)
    return plan


def get_place(key: Key) -> str:
    return f"{key[0]}[{key[1]}]"


def _merge(plan: Plan, key: Key, sides: Sides, deleted: set[Key]) -> Merged:
    base, own, new = sides.base, sides.own, sides.new
    if own == base:
        return Merged(new, new, new)
    if base is ABSENT and new is ABSENT:
        return Merged(own, ABSENT, own)
    if base is ABSENT:
        raise CannotApply(
            "name_taken", f"{get_place(key)}: The tenant has a resource of its own with this name, and must rename it."
        )
    if own is ABSENT:
        if new is not ABSENT and new != plan.applied.get(key):
            _refuse_lost_tightening(plan, key, sides, deleted)
            plan.kept.append(get_place(key))
        return Merged(ABSENT, base, ABSENT)
    if new is ABSENT:
        return Merged(_remove_changed(plan, key, own), base, own)
    merge = ResourceMerge(*key, sides)
    merged = merge.run()
    plan.kept += merge.kept
    return merged


def _remove_changed(plan: Plan, key: Key, own: Tree) -> Any:
    """The tenant keeps a removed resource that it has changed, except a tool or an exemption, which permit things."""
    if key[0] == "rules" and exempts(key, own):
        raise CannotApply(
            "conflict",
            f"{get_place(key)}: This version removes a rule that can loosen a gate, but the tenant edited it.",
        )
    if key[0] == "tools" or exempts(key, own):
        return ABSENT
    plan.kept.append(get_place(key))
    return plan.current.get(key, ABSENT)


def _refuse_lost_tightening(plan: Plan, key: Key, sides: Sides, deleted: set[Key]) -> None:
    """Refuse a version that tightens a policy, a cap or a rule that the tenant has deleted."""
    section, new = key[0], sides.new
    if section not in GUARDS or new.get("loosens") or _make_consistent(plan, key, new, deleted) is ABSENT:
        return
    if section == "rules" and all(part["gate"] == Gate.ALLOW for part in new["parts"]) and "otherwise" not in new:
        return
    try:
        if ResourceMerge(*key, Sides(sides.base, sides.base, new)).run(only_tighten=True).result == sides.base:
            return
    except CannotApply:
        pass  # The change may or may not tighten.
    raise CannotApply(
        "conflict",
        f"{get_place(key)}: This version tightens a resource that the tenant has deleted.",
        "To get the version, create the resource again with the same name.",
    )


def _refuse_renamed(plan: Plan, renamed: set[Key]) -> None:
    """Refuse a version that changes a resource that the tenant has renamed, or changes what refers to it."""
    texts: list[str] = []
    for key in plan.applied.keys() | plan.new.keys() if renamed else ():
        list_changed_texts(plan.applied.get(key, ABSENT), plan.new.get(key, ABSENT), [key[1]], texts)
    for key in sorted(renamed):
        if key[1] in texts:
            detail = f"{get_place(key)}: The tenant has renamed this resource, and must give it its name back."
            raise CannotApply("renamed", detail)


def _make_consistent(plan: Plan, key: Key, tree: Tree, deleted: set[Key]) -> Any:
    """Drop what refers to a resource that the tenant has deleted, and keys that the merged values rule out."""
    section, tree = key[0], dict(tree)
    if ("tools", tree.get("tool")) in deleted or ("agents", tree.get("agent")) in deleted:
        return ABSENT
    if section in ("agents", "caps"):
        gone = {name for kind, name in deleted if kind == "tools"}
        if section == "agents":
            refused = plan.new.get(key, tree)["builtins"].keys() - tree["builtins"].keys()
            gone |= trees.list_builtin_tools(refused) - plan.current.get(key, tree)["tools"].keys()
        tree["tools"] = {name: value for name, value in tree["tools"].items() if name not in gone}
        if section == "caps" and not tree["tools"]:
            return ABSENT
    if section == "workspaces":
        grants = tree["grants"].items()
        tree["grants"] = {name: one for name, one in grants if ("agents", one.get("agent")) not in deleted}
    if tree.get("gate") in (Gate.ALLOW, Gate.DENY):
        ruled_out = ("reviewers", "expires_in_seconds", *(["loosens"] if tree["gate"] == Gate.DENY else []))
        return {name: value for name, value in tree.items() if name not in ruled_out}
    return tree


def _clear_removed_binds(entry: dict[str, Any], current: Tree) -> dict[str, Any]:
    """A manifest keeps a bound argument unless it sets the argument to null."""
    bound = {name: dict.fromkeys(terms["bind"]) for name, terms in current["tools"].items()}
    return entry | {"tools": [one | {"bind": bound.get(one["tool"], {}) | one["bind"]} for one in entry["tools"]]}


def _index(export: Export) -> dict[Key, Tree]:
    return {(section, one["name"]): trees.make_tree(section, one) for section, some in export.items() for one in some}
