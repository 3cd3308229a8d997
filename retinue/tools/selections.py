"""Chooses some of a source's tools to import, accept, grant or list."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from retinue.core.errors import Invalid
from retinue.gate.effects import Effects
from retinue.tools.models import Tool

# What `includes` reads of a tool.
FIELDS = ("tenant_id", "name", "tags", "http", "risk", "side_effects", "declares_effects", "suggestion", "offer")


@dataclass(frozen=True)
class Selection:
    """A tool is selected if it meets every condition that is given. In a list, any one item is enough."""

    tags: Sequence[str] = ()
    methods: Sequence[str] = ()
    names: Sequence[str] = ()  # Patterns, in which `*` stands for any text.
    access: str | None = None

    def matches(self, name: str, tags: Collection[str], method: str | None, access: str) -> bool:
        return (
            (not self.tags or not {*map(str.casefold, tags)}.isdisjoint(map(str.casefold, self.tags)))
            and (not self.methods or method in self.methods)
            and (not self.names or any(fnmatchcase(name.casefold(), one.casefold()) for one in self.names))
            and self.access in (None, access)
        )

    def includes(self, tool: Tool) -> bool:
        """Say whether a stored tool is selected. A tool counts as a write if a waiting change would make it one."""
        suggested = (tool.offer or {}).get("parts", {}).get("suggestion") or (
            None if tool.declares_effects else tool.suggestion
        )
        writes = Effects(**suggested).writes if suggested else False
        writes |= tool.effects.writes and (tool.declares_effects or not suggested)
        return self.matches(tool.name, tool.tags, (tool.http or {}).get("method"), "write" if writes else "read")

    def apply(self, tools: Sequence[Tool]) -> list[Tool]:
        """Return the selected tools. Raises Invalid for a tag that none of `tools` has, or if none is selected."""
        if not (self.tags or self.methods or self.names or self.access):
            return list(tools)
        if problem := self.describe_unknown_tags({tag for tool in tools for tag in tool.tags}):
            raise Invalid("select.tags", problem, code="nothing_selected")
        if not (selected := list(filter(self.includes, tools))):
            raise Invalid("select", f"This selects none of the source's {len(tools):,} tools.", code="nothing_selected")
        return selected

    def describe_unknown_tags(self, known: Collection[str]) -> str | None:
        if unknown := [tag for tag in self.tags if tag.casefold() not in map(str.casefold, known)]:
            return f"No tool has the tag {unknown[0]!r}. The tags are: {', '.join(sorted(known))[:2000] or 'none'}."
        return None
