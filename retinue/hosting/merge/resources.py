"""Merges one resource that the tenant and the new version both have."""

from dataclasses import dataclass, field
from typing import Any

from retinue.core import jsontext
from retinue.hosting.errors import CannotApply
from retinue.hosting.merge import strictness
from retinue.hosting.merge.strictness import Path, Sides, Undecided
from retinue.hosting.merge.trees import ABSENT, drop_absent, get


@dataclass(frozen=True)
class Merged:
    """The result, and the two sides to remember for the next merge."""

    result: Any
    base: Any
    own: Any


@dataclass
class ResourceMerge:
    section: str
    name: str
    sides: Sides
    kept: list[str] = field(default_factory=list)  # The settings at which the template did not get its way.

    def run(self, *, only_tighten: bool = False) -> Merged:
        """Raise CannotApply if both sides have changed a setting, and neither value is known to be the stricter."""
        watched, linked = (keys.split() for keys in strictness.LINKED_KEYS.get(self.section, ("", "")))
        is_changed = any(self.sides.at(key).own != self.sides.at(key).base for key in watched)
        return _join(
            {
                key: self._merge((key,), self.sides.at(key), only_tighten or (is_changed and key in linked))
                for key in _list_keys(self.sides)
            }
        )

    def _merge(self, path: Path, sides: Sides, only_tighten: bool) -> Merged:
        if sides.own == sides.base and (sides.new == sides.base or not only_tighten):
            return Merged(sides.new, sides.new, sides.new)
        if sides.new == sides.base:
            return Merged(sides.own, sides.base, sides.own)
        if isinstance(sides.own, dict) and isinstance(sides.new, dict):
            parts = _join({key: self._merge((*path, key), sides.at(key), only_tighten) for key in _list_keys(sides)})
            # What the tenant had added stays the tenant's, even while the template has it too.
            return Merged(parts.result, ABSENT, sides.own) if sides.base is ABSENT else parts
        if sides.own == sides.new:
            # A tenant settles a conflict by taking the template's value. A restriction stays the tenant's own.
            is_own = sides.own is ABSENT or isinstance(sides.own, bool)
            is_own = is_own or self._can_choose(path, Sides(ABSENT, sides.own, sides.base))
            return Merged(sides.new, sides.base if is_own else sides.new, sides.own)
        place = f"{self.section}[{self.name}].{'.'.join(path)}"
        try:
            result = strictness.choose((self.section, *path), sides, self.sides)
        except Undecided:
            raise CannotApply(
                "conflict",
                f"{place}: This version and the tenant's own changes conflict, and neither is plainly the stricter.",
                f"The tenant has {_show(sides.own)}, and the template has {_show(sides.new)}. To get the version, "
                "set the template's value, and then make your own change again.",
            ) from None
        if result != sides.new:
            self.kept.append(place)
        return Merged(result, sides.base, sides.own)

    def _can_choose(self, path: Path, sides: Sides) -> bool:
        try:
            strictness.choose((self.section, *path), sides, self.sides)
        except Undecided:
            return False
        return True


def replay(base: Any, own: Any, *, shown: Any, current: Any, applied: Any) -> tuple[Any, Any]:
    """Return `base` and `own` with the tenant's changes since the last merge, which left the resource as `shown`.

    `applied` is the template at that merge, and so the base of each new change.
    """
    if current == shown:
        return base, own
    if not all(isinstance(one, dict) for one in (own, shown, current)):
        return applied, current
    pairs = {
        key: replay(
            get(base, key), get(own, key), shown=get(shown, key), current=get(current, key), applied=get(applied, key)
        )
        for key in {**current, **shown, **own, **(base if isinstance(base, dict) else {})}
    }
    bases, owns = (drop_absent({key: pair[side] for key, pair in pairs.items()}) for side in (0, 1))
    return bases, owns


def find_common(own: Any, new: Any) -> Any:
    """Return what both sides agree on, as the base for a resource that a tenant had before it followed the template."""
    if isinstance(own, dict) and isinstance(new, dict):
        return drop_absent({key: find_common(value, get(new, key)) for key, value in own.items()})
    return own if own == new else ABSENT


def _list_keys(sides: Sides) -> list[str]:
    """Keep the template's order, unless only the tenant has changed which keys there are or their order."""
    base = list(sides.base) if isinstance(sides.base, dict) else []
    first, second = (sides.own, sides.new) if list(sides.new) == base else (sides.new, sides.own)
    return list(dict.fromkeys([*first, *second, *base]))


def _join(parts: dict[str, Merged]) -> Merged:
    sides = ("result", "base", "own")
    return Merged(*(drop_absent({key: getattr(part, side) for key, part in parts.items()}) for side in sides))


def _show(value: Any) -> str:
    return "no value" if value is ABSENT else jsontext.dumps(value)[:300]
