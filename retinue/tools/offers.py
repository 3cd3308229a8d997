"""Collects and validates the tools that a source offers, before any of them is stored."""

import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from retinue.core import jsontext
from retinue.core.errors import TooLarge
from retinue.gate.effects import Effects
from retinue.tools import model_schemas
from retinue.tools.models import MAX_DESCRIPTION_CHARACTERS
from retinue.tools.selections import Selection

FETCH_SECONDS = 30
MAX_DOCUMENT_BYTES = 10 * 2**20
MAX_TOOLS = 2000
MAX_WORKING_SECONDS = 20
MAX_TOTAL_SCHEMA_BYTES = 40 * 2**20
MAX_WARNINGS = 30

_IN_PARTS = "Import a part of it, with `select`."


@dataclass(frozen=True)
class Offer:
    """One tool as its source describes it."""

    key: str  # The identifier that stays the same from one sync to the next.
    name: str
    description: str
    input_schema: dict[str, Any]
    suggestion: Effects
    http: dict[str, Any] | None = None
    mcp: dict[str, Any] | None = None
    client: dict[str, Any] | None = None
    file_arguments: Sequence[str] = ()
    tags: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @cached_property
    def definition(self) -> dict[str, Any]:
        description = self.description.strip()[:MAX_DESCRIPTION_CHARACTERS] or self.name
        fields = {"description": description, "input_schema": self.input_schema, "http": self.http, "mcp": self.mcp}
        optional = {"client": self.client, "file_arguments": list(self.file_arguments)}
        return fields | {name: value for name, value in optional.items() if value}

    @cached_property
    def converted(self) -> model_schemas.ModelSchema:
        return model_schemas.convert_arguments(self.input_schema)


def as_tool_name(name: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", unaccented).strip("._")[:100] or "tool"


@dataclass
class Catalogue:
    selection: Selection
    offers: dict[str, Offer] = field(default_factory=dict)
    skipped: list[dict[str, str]] = field(default_factory=list)
    skipped_keys: set[str] = field(default_factory=set)
    tags: Counter[str] = field(default_factory=Counter)  # Of every tool, whether or not it is selected.
    not_selected: int = 0
    _schema_bytes: int = 0
    _began: float = field(default_factory=time.thread_time)

    @contextmanager
    def skipping(self, name: str, *keys: str) -> Iterator[None]:
        """Skip this one tool if the block raises ValueError. Raises TooLarge if the source is over a limit."""
        self.check_time()
        try:
            yield
        except ValueError as error:
            self.skip(name, keys, str(error))
        self.check_count()

    def check_count(self, coming: int = 0) -> None:
        if len(self.offers) + len(self.skipped) + coming > MAX_TOOLS:
            raise TooLarge("too_large", f"A source is limited to {MAX_TOOLS:,} tools. {_IN_PARTS}")

    def check_time(self) -> None:
        if time.thread_time() - self._began > MAX_WORKING_SECONDS:
            raise TooLarge("too_large", f"This source takes more than {MAX_WORKING_SECONDS} s to read. {_IN_PARTS}")

    def selects(self, name: str, tags: Sequence[str], method: str | None, access: str) -> bool:
        """Count a tool that the source offers, and say whether it is to be imported."""
        self.tags.update(tags)
        self.not_selected += not (is_selected := self.selection.matches(name, tags, method, access))
        return is_selected

    def list_warnings(self) -> list[str]:
        """Return each different warning once, with the tools that it is about."""
        names = defaultdict(list)
        for offer in self.offers.values():
            for warning in dict.fromkeys(offer.warnings):
                names[warning].append(offer.name[:100])
        warnings = list(filter(None, [self.selection.describe_unknown_tags(self.tags)]))
        if not (self.offers or self.skipped):
            warnings.append("The source offers no tools.")
        for warning, some in sorted(names.items(), key=lambda item: -len(item[1]))[:MAX_WARNINGS]:
            others = f" and {len(some) - 3:,} more" if len(some) > 3 else ""
            warnings.append(f"{warning} This affects {', '.join(some[:3])}{others}.")
        if len(names) > MAX_WARNINGS:
            warnings.append(f"There are {len(names) - MAX_WARNINGS:,} more warnings.")
        return warnings

    def skip(self, name: str, keys: Iterable[str], reason: str) -> None:
        self.skipped_keys.update(keys)
        self.skipped.append(jsontext.clean({"name": name[:200], "reason": reason[:1000]}))

    def add(self, offer: Offer) -> None:
        """Validate and add an offer. Raises ValueError with the reason."""
        if offer.key in self.offers:
            raise ValueError("It is listed twice.")
        if len(offer.key) > 1000:
            raise ValueError("Its name or path is longer than 1,000 characters.")
        self.count(len(jsontext.encode(offer.input_schema)))
        _ = offer.converted
        self.offers[offer.key] = offer

    def count(self, schema_bytes: int) -> None:
        self._schema_bytes += schema_bytes
        if self._schema_bytes > MAX_TOTAL_SCHEMA_BYTES:
            limit = f"{MAX_TOTAL_SCHEMA_BYTES // 2**20} MiB"
            raise TooLarge("too_large", f"This source's schemas expand to more than {limit}. {_IN_PARTS}")
