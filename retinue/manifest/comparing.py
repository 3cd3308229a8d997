"""Compares two exports of a tenant's configuration."""

import json
from collections.abc import Iterator

from retinue.agents.diffs import make_diff
from retinue.core import bulk, jsontext, yamltext
from retinue.core.errors import Conflict
from retinue.manifest.exporting import Export
from retinue.manifest.kinds import KINDS


def find_differences(before: Export, after: Export) -> Iterator[dict[str, str]]:
    for kind in KINDS:
        old, new = ({one["name"]: one for one in side.get(kind.section, ())} for side in (before, after))
        for name in sorted(old.keys() | new.keys()):
            if jsontext.encode(old.get(name)) == jsontext.encode(new.get(name)):
                continue
            bulk.check_interrupt()
            # A key that changes to or from its default is shown with that default.
            keys = [key for key in kind.columns if name in old and name in new and key in old[name] | new[name]]
            defaults = json.loads(jsontext.encode({key: kind.get_default(kind.columns[key]) for key in keys}))
            texts = (yamltext.dumps(defaults | side[name]) if name in side else "" for side in (old, new))
            if diff := make_diff(next(texts), next(texts), "server", "file"):
                change = "created" if name not in old else "deleted" if name not in new else "updated"
                yield {"section": kind.section, "name": name, "change": change, "diff": diff}


def refuse_undoing(at_first: Export, before: Export, after: Export) -> None:
    """Refuse a manifest that would undo what another request changed between `at_first` and `before`."""
    if at_first == before:
        return
    first, now, result = map(_flatten, (at_first, before, after))
    if undone := sorted({place for place, _ in ((first - now) & result) | (now - first - result)}):
        raise Conflict(
            "changed_since",
            f"Another request changed {', '.join(undone[:20])} while this file was being applied, and the file would "
            "undo that. Nothing was applied. Check with a dry run, and apply it again.",
        )


def _flatten(export: Export) -> set[tuple[str, bytes]]:
    """Return each setting as a pair of its path and its value. Each item of a list is a separate setting."""
    return {
        (f"{section}[{entry['name']}].{key}".removesuffix(".name"), jsontext.encode(item, sort_keys=True))
        for section, entries in export.items()
        for entry in entries
        for key, value in entry.items()
        for item in (value if isinstance(value, list) else [value])
    }
