"""Shows how two texts differ."""

import difflib

# Beyond this many lines, finding the smallest diff could take minutes.
MAX_LINES_COMPARED = 2000


def make_diff(before: str, after: str, old_name: str = "now", new_name: str = "proposed") -> str:
    """Return a unified diff, which is empty only if the two texts are equal."""
    old, new = before.split("\n"), after.split("\n")
    if old != new and max(len(old), len(new)) > MAX_LINES_COMPARED:
        whole = [f"@@ -1,{len(old)} +1,{len(new)} @@", *(f"-{line}" for line in old), *(f"+{line}" for line in new)]
        return "\n".join([f"--- {old_name}", f"+++ {new_name}", *whole])
    return "\n".join(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))
