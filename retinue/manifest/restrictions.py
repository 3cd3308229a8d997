"""Keeps the restrictions that a manifest leaves out. Any other key that is left out goes back to its default."""

from copy import deepcopy
from fnmatch import fnmatchcase
from typing import Any

from retinue.agents.limits import DEFAULT_LIMITS
from retinue.gate.rules import EXPIRES_AFTER, Gate
from retinue.manifest.kinds import Kind

Kept = dict[str, Any]  # The value that is kept for each dotted path.

_REVIEWERS = "reviewers reviewers.group reviewers.count"
_CHECKS = ("forbidden", "output_lacks", "max_steps", "max_cost_usd", "approvals", "judge")
# These are patterns for dotted paths. In a path, a list item is identified by its name.
_RESTRICTIONS = {
    "agents": "autonomy autonomy_requires required_eval_set inbox_group memory_subject provider thinking "
    "output_schema context_schema limits.* budgets.* auto_pause auto_pause.window pinned_tools.* "
    "stages stages.*.max_steps stages.*.max_tokens planner planner.task_schema "
    "evaluator evaluator.max_rounds evaluator.contract_rounds",
    "tools": "preview preview.require preview.watch reconcile undo verifier describe http.succeeded_when "
    "destinations untrusted_output",
    "rules": "otherwise",
    "policies": f"{_REVIEWERS} expires_in_seconds",
    "caps": _REVIEWERS,
    "rubrics": "examples",
    "prompts": "parameters",
    "triggers": "when context user event_id_from enabled",
    "eval_sets": "min_success_rate cases cases.*.kind cases.*.expect "
    + " ".join(f"cases.*.expect.{check}" for check in _CHECKS),
}
# Without these a policy matches more calls, which is looser only if the policy loosens.
_LOOSENING_POLICY_KEYS = "tool agent when"
# A stored value above one of these is looser than the default.
_DEFAULTS = {f"limits.{name}": limit for name, limit in DEFAULT_LIMITS.items()}
_DEFAULTS["expires_in_seconds"] = EXPIRES_AFTER.total_seconds()


def add_stored(kind: Kind, given: dict[str, Any], stored: dict[str, Any]) -> tuple[dict[str, Any], Kept]:
    """Return the file's entry with the stored restrictions that it leaves out, and list those.

    `stored` is the entry as it is exported, so it holds no defaults.
    """
    patterns, given = _RESTRICTIONS.get(kind.section, "").split(), deepcopy(given)
    if kind.section == "policies" and given.get("loosens"):
        patterns += _LOOSENING_POLICY_KEYS.split()
    if given.get("gate") in (Gate.ALLOW, Gate.DENY):  # Nobody is asked, so no term of an approval applies.
        stored = {key: value for key, value in stored.items() if key not in ("reviewers", "expires_in_seconds")}
    if "examples" in stored and isinstance(criteria := given.get("criteria"), list):
        names = [criterion.get("name") for criterion in criteria if isinstance(criterion, dict)]
        stored = stored | {"examples": [one for one in stored["examples"] if one["criterion"] in names]}
    kept = _fill(given, stored, patterns, "")
    for key, column in kind.columns.items():
        if key in given and given[key] is None and isinstance(empty := kind.get_default(column), dict | list):
            given[key] = empty
    if isinstance(pins := given.get("pinned_tools"), dict):
        given["pinned_tools"] = {name: number for name, number in pins.items() if number is not None}
    return given, {path: value for path, value in kept.items() if value != kind.nested_defaults.get(path)}


def _fill(given: dict[str, Any], stored: dict[str, Any], patterns: list[str], within: str) -> Kept:
    kept: Kept = {}
    for key, value in stored.items():
        path, written = f"{within}{key}", given.get(key)
        if key not in given and f"{path}.*" in patterns:
            kept |= _fill(given.setdefault(key, {}), value, patterns, f"{path}.")
        elif key not in given and _is_restriction(path, value, patterns):
            given[key] = kept[path] = value
        elif not _holds_restrictions(path, patterns):
            continue
        elif written and isinstance(written, dict) and isinstance(value, dict):  # `{}` removes all of them.
            kept |= _fill(written, value, patterns, f"{path}.")
        elif isinstance(written, list) and isinstance(value, list):
            items = {item["name"]: item for item in value}
            for item in written:
                if isinstance(item, dict) and (name := str(item.get("name"))) in items:
                    kept |= _fill(item, items[name], patterns, f"{path}.{name}.")
    return kept


def _holds_restrictions(path: str, patterns: list[str]) -> bool:
    spellings = [path, *(pattern for pattern in patterns if fnmatchcase(path, pattern))]
    return any(pattern.startswith(f"{spelling}.") for pattern in patterns for spelling in spellings)


def _is_restriction(path: str, value: Any, patterns: list[str]) -> bool:
    if path in _DEFAULTS and value >= _DEFAULTS[path]:
        return False
    if path == "thinking":  # The default would make a model think, and so cost more, that did not before.
        return True
    if value == [] and path.endswith(".expect.approvals"):  # It means that no call may go to a person.
        return True
    return value not in (None, []) and any(fnmatchcase(path, pattern) for pattern in patterns)
