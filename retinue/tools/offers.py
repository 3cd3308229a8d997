"""Collects and validates the tools that a source offers, before any of them is stored."""

import re
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from retinue.core import jsontext
from retinue.core.errors import TooLarge
from retinue.gate.effects import Effects
from retinue.tools import model_schemas
from retinue.tools.models import MAX_DESCRIPTION_CHARACTERS

FETCH_SECONDS = 30
MAX_DOCUMENT_BYTES = 10 * 2**20
MAX_TOOLS = 2000
MAX_WORKING_SECONDS = 20
MAX_TOTAL_SCHEMA_BYTES = 40 * 2**20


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

    @property
    def url(self) -> str:
        return str((self.http or self.mcp or {})["url"])

    @property
    def tool_name(self) -> str:
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", self.name))
        return re.sub(r"[^A-Za-z0-9_.-]+", "_", unaccented).strip("._")[:100] or "tool"

    @cached_property
    def definition(self) -> dict[str, Any]:
        description = self.description.strip()[:MAX_DESCRIPTION_CHARACTERS] or self.name
        return {"description": description, "input_schema": self.input_schema, "http": self.http, "mcp": self.mcp}

    @cached_property
    def converted(self) -> model_schemas.ModelSchema:
        return model_schemas.convert_arguments(self.input_schema)


@dataclass
class Catalogue:
    offers: dict[str, Offer] = field(default_factory=dict)
    skipped: list[dict[str, str]] = field(default_factory=list)
    skipped_keys: set[str] = field(default_factory=set)
    _schema_bytes: int = 0
    _began: float = field(default_factory=time.thread_time)

    @contextmanager
    def skipping(self, name: str, *keys: str) -> Iterator[None]:
        """Skip this one tool if the block raises ValueError. Raises TooLarge if the source is over a limit."""
        if len(self.offers) + len(self.skipped) >= MAX_TOOLS:
            raise TooLarge("too_large", f"A source is limited to {MAX_TOOLS:,} tools.")
        if time.thread_time() - self._began > MAX_WORKING_SECONDS:
            detail = f"This source takes more than {MAX_WORKING_SECONDS} s to read. Import it in parts."
            raise TooLarge("too_large", detail)
        try:
            yield
        except ValueError as error:
            self.skip(name, keys, str(error))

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
            raise TooLarge("too_large", f"This source's schemas expand to more than {limit}. Import it in parts.")
