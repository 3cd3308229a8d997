"""Verifies an audit export without a server, line by line, and reports the first problem."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from retinue.audit import chain
from retinue.core import jsontext

USUAL_WAIT_SECONDS = 5

_FIELDS = {*chain.HEADER, "hash", "salt", "data"}
_SEAL = {"signed_at", "key", "signature"}
_TRAILER = {"format", "tenant", "events", "hash", *_SEAL}
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, RecursionError)
_NO_EXPORT = (
    "No export: no line of this file is a complete event. "
    "Save GET /v1/audit-events/export as it comes, in JSON Lines and UTF-8, as `curl --fail -o` does."
)

# A line's number and its JSON object, which is empty if the line holds no object.
_Line = tuple[int, dict[str, Any]]


class BadExport(Exception):
    pass


@dataclass
class Summary:
    tenant: str | None = None
    events: int = 0
    erased: int = 0
    exported_at: str = ""
    keys: set[str] = field(default_factory=set)
    longest_wait: timedelta = timedelta(0)  # The longest time from an event to its signature.
    slowest_event: int = 0


def verify(text_lines: Iterable[str], trusted_keys: Collection[str] = (), kept_hashes: Collection[str] = ()) -> Summary:
    """Verify an export, or raise BadExport.

    If `trusted_keys` is empty, any signer passes. The chain must contain each of `kept_hashes`.
    """
    reader = _Reader(text_lines, trusted_keys, kept_hashes)
    found = reader.read()
    if reader.unseen_hashes:
        raise BadExport(
            f"Rewritten: no event has the hash {min(reader.unseen_hashes)}. That hash comes from a different history."
        )
    return found


class _Reader:
    def __init__(self, text_lines: Iterable[str], trusted_keys: Collection[str], kept_hashes: Collection[str]) -> None:
        self.lines: Iterator[_Line] = ((n, _parse(text)) for n, text in enumerate(text_lines, 1) if text.strip())
        self.trusted_keys = trusted_keys
        self.found = Summary()
        self.head = chain.START
        self.signed_through = 0
        self.oldest_unsigned: tuple[str, int] | None = None
        self.unseen_hashes = set(kept_hashes) - {chain.START}

    def read(self) -> Summary:
        for number, line in self.lines:
            if "trailer" in line:
                self._check_trailer(number, line)
                if extra := next(self.lines, None):
                    raise BadExport(f"Added: {_cite_line(*extra)} comes after the trailer.")
                return self.found
            if not self._is_next(line):
                raise self._diagnose(number, line)
            try:
                self._accept(number, line)
            except _MALFORMED:
                raise BadExport(f"Changed: {_cite_line(number, line)} has a malformed field.") from None
        raise self._make_cut_off_error()

    def _is_next(self, line: dict[str, Any]) -> bool:
        try:
            return bool(line["position"] == self.found.events + 1 and chain.hash_link(self.head, line) == line["hash"])
        except _MALFORMED:
            return False

    def _accept(self, number: int, event: dict[str, Any]) -> None:
        if event.keys() - {"checkpoint", "erasure"} != _FIELDS:
            raise BadExport(f"Changed: {_cite_line(number, event)} has gained or lost a field.")
        self._check_content(number, event)
        self.head, self.found.events, self.found.tenant = event["hash"], event["position"], event["tenant"]
        self.unseen_hashes.discard(self.head)
        made = (event["created_at"], event["position"])
        self.oldest_unsigned = min(made, self.oldest_unsigned or made)
        if "checkpoint" in event:
            statement = [chain.CHECKPOINT, event["tenant"], event["position"], self.head]
            if not self._is_signed(event["checkpoint"], *statement):
                raise self._make_rewritten_error(f"the checkpoint on line {number}")
            self.signed_through = event["position"]
            self._track_wait(event["checkpoint"])

    def _track_wait(self, seal: dict[str, Any]) -> None:
        """Track the longest wait for a signature. A forger can have events resealed, but cannot backdate the seal."""
        if self.oldest_unsigned:
            (created_at, position), self.oldest_unsigned = self.oldest_unsigned, None
            wait = datetime.fromisoformat(seal["signed_at"]) - datetime.fromisoformat(created_at)
            if wait > self.found.longest_wait:
                self.found.longest_wait, self.found.slowest_event = wait, position

    def _check_content(self, number: int, event: dict[str, Any]) -> None:
        if "erasure" in event:
            if not (event["salt"] is None and event["data"] is None and self._is_covered_by_erasure(event)):
                raise BadExport(f"Changed: {_cite_line(number, event)} does not match the erasure that it claims.")
            self.found.erased += 1
        elif event["salt"] is None:
            raise BadExport(
                f"Changed: the content of {_cite_line(number, event)} is gone, and no signed erasure covers it."
            )
        elif chain.hash_content(bytes.fromhex(event["salt"]), jsontext.encode(event["data"])).hex() != event["digest"]:
            raise BadExport(f"Changed: the content of {_cite_line(number, event)} is not what was sealed.")

    def _is_covered_by_erasure(self, event: dict[str, Any]) -> bool:
        seal = dict(event["erasure"])
        if "with_run" in seal:
            run = seal.pop("with_run")
            return self._is_signed(seal, chain.EVENT_ERASURE, event["tenant"], run, event["id"])
        through = seal.pop("through")
        is_signed = self._is_signed(seal, chain.ERASURE, event["tenant"], event["run"], through)
        return is_signed and bool(event["sequence"] <= through)

    def _check_trailer(self, number: int, line: dict[str, Any]) -> None:
        trailer, found = line["trailer"], self.found
        try:
            if trailer["format"] != chain.FORMAT:
                raise BadExport(
                    f"The trailer on line {number} names a format that this version of Retinue cannot read."
                )
            seal = {name: trailer[name] for name in _SEAL}
            statement = [chain.EXPORT, trailer["tenant"], trailer["events"], trailer["hash"]]
            is_signed = len(line) == 1 and trailer.keys() == _TRAILER and self._is_signed(seal, *statement)
        except _MALFORMED:
            is_signed = False
        if not is_signed:
            raise BadExport(f"Changed: the trailer on line {number} does not match its signature.")
        if trailer["events"] > found.events:
            if any(self._is_next(later) for _, later in self.lines):
                raise BadExport(f"Reordered: event {found.events + 1} comes after the trailer on line {number}.")
            missing = _cite_range(found.events + 1, trailer["events"])
            raise BadExport(
                f"Removed: the end is cut off. The trailer counts {trailer['events']} events, "
                f"so the export is missing {missing}."
            )
        if trailer["events"] < found.events:
            raise BadExport(f"Added: the trailer does not cover {_cite_range(trailer['events'] + 1, found.events)}.")
        if trailer["hash"] != self.head:
            raise self._make_rewritten_error("the trailer")
        self._track_wait(trailer)
        found.tenant, found.exported_at = trailer["tenant"], trailer["signed_at"]

    def _is_signed(self, seal: dict[str, Any], *statement: Any) -> bool:
        if seal.keys() != _SEAL or not chain.is_signed(seal, *statement):
            return False
        if self.trusted_keys and seal["key"] not in self.trusted_keys:
            raise BadExport(f"Wrong signer: the export is signed with {seal['key']}, which is not a key that you gave.")
        self.found.keys.add(seal["key"])
        return True

    def _diagnose(self, number: int, suspect: dict[str, Any]) -> BadExport:
        """Explain why `suspect` is not the expected event, by looking for that event in the rest of the file."""
        due, claimed, name = self.found.events + 1, _get_position(suspect), _cite_line(number, suspect)
        if self._is_next({**suspect, "position": due}):
            return BadExport(f"Changed: {name} was sealed as event {due}.")
        due_line, has_duplicate, sealed, is_last_line = None, False, None, True
        is_export = due > 1 or bool(suspect.keys() & {"position", "hash"})
        for later_number, later in self.lines:
            due_line = due_line or (_cite_line(later_number, later) if self._is_next(later) else None)
            has_duplicate |= _get_position(later) == claimed
            is_export |= bool(later.keys() & {"hash", "trailer"})
            sealed, is_last_line = _get_trailer_count(later) or sealed, False
        if not is_export:
            return BadExport(_NO_EXPORT)
        is_early = due < claimed <= (sealed or claimed) and not has_duplicate
        if due_line and is_early:
            return BadExport(f"Reordered: {due_line} belongs before {name}.")
        if due_line or sealed == self.found.events:
            return BadExport(f"Added: {name} is not part of the chain.")
        if is_early:
            return BadExport(f"Removed: the export is missing {_cite_range(due, claimed - 1)}, before {name}.")
        if is_last_line and not suspect:
            return self._make_cut_off_error()
        return BadExport(f"Changed: {name} is not what was sealed as event {due}.")

    def _make_rewritten_error(self, signed_by: str) -> BadExport:
        suspects = _cite_range(min(self.signed_through + 1, self.found.events), self.found.events)
        return BadExport(f"Changed: the hashes of {suspects} agree with each other, but not with {signed_by}.")

    def _make_cut_off_error(self) -> BadExport:
        return BadExport(f"Cut off: the file ends after event {self.found.events}, with no signed trailer.")


def _parse(text: str) -> dict[str, Any]:
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _refuse_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a duplicate key, which could show a reader one value while another value is checked."""
    if len(value := dict(pairs)) < len(pairs):
        raise ValueError
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_refuse_duplicate_keys)


def _get_position(line: dict[str, Any]) -> int:
    return position if isinstance(position := line.get("position"), int) else 0


def _get_trailer_count(line: dict[str, Any]) -> int | None:
    trailer = line.get("trailer")
    return count if isinstance(trailer, dict) and isinstance(count := trailer.get("events"), int) else None


def _cite_line(number: int, line: dict[str, Any]) -> str:
    if not line:
        return f"line {number} (no JSON object)"
    # The values are escaped, because the file is not trusted and this text goes to a terminal.
    position, id_, kind = (json.dumps(line.get(name))[:80].strip('"') for name in ("position", "id", "type"))
    return f"event {position} ({id_}, {kind}) on line {number}"


def _cite_range(first: int, last: int) -> str:
    return f"event {first}" if first >= last else f"events {first} to {last}"
