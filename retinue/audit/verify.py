"""Checks an export with no server, a line at a time, and names the first thing that is wrong."""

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
    "No export: no line of this file is a whole event. "
    "Save GET /v1/audit-events/export as it comes, in JSON Lines and UTF-8, as `curl --fail -o` does."
)

# A line's number, and its object. That is empty if the line is no JSON object.
_Line = tuple[int, dict[str, Any]]


class Broken(Exception):
    pass


@dataclass
class Verified:
    tenant: str | None = None
    events: int = 0
    erased: int = 0
    exported_at: str = ""
    keys: set[str] = field(default_factory=set)
    longest_wait: timedelta = timedelta(0)  # From an event to the signature that covers it.
    longest_waiter: int = 0


def verify(
    text_lines: Iterable[str], trusted_keys: Collection[str] = (), kept_hashes: Collection[str] = ()
) -> Verified:
    """Raises Broken. With no `trusted_keys`, any signer passes. The chain must hold each of `kept_hashes`."""
    reader = _Reader(text_lines, trusted_keys, kept_hashes)
    found = reader.read()
    if reader.hashes_to_come:
        raise Broken(
            f"Rewritten: no event has the hash {min(reader.hashes_to_come)}. This is not the history it is from."
        )
    return found


class _Reader:
    def __init__(self, text_lines: Iterable[str], trusted_keys: Collection[str], kept_hashes: Collection[str]) -> None:
        self.lines: Iterator[_Line] = ((n, _parse(text)) for n, text in enumerate(text_lines, 1) if text.strip())
        self.trusted_keys = trusted_keys
        self.found = Verified()
        self.head = chain.START
        self.signed_through = 0
        self.oldest_unsigned: tuple[str, int] | None = None
        self.hashes_to_come = set(kept_hashes) - {chain.START}

    def read(self) -> Verified:
        for number, line in self.lines:
            if "trailer" in line:
                self._check_trailer(number, line)
                if extra := next(self.lines, None):
                    raise Broken(f"Added: {_name(*extra)} comes after the trailer.")
                return self.found
            if not self._comes_next(line):
                raise self._diagnose(number, line)
            try:
                self._accept(number, line)
            except _MALFORMED:
                raise Broken(f"Changed: {_name(number, line)} has a malformed field.") from None
        raise self._cut_off()

    def _comes_next(self, line: dict[str, Any]) -> bool:
        try:
            return bool(line["position"] == self.found.events + 1 and chain.next_hash(self.head, line) == line["hash"])
        except _MALFORMED:
            return False

    def _accept(self, number: int, event: dict[str, Any]) -> None:
        if event.keys() - {"checkpoint", "erasure"} != _FIELDS:
            raise Broken(f"Changed: {_name(number, event)} has gained or lost a field.")
        self._check_content(number, event)
        self.head, self.found.events, self.found.tenant = event["hash"], event["position"], event["tenant"]
        self.hashes_to_come.discard(self.head)
        made = (event["created_at"], event["position"])
        self.oldest_unsigned = min(made, self.oldest_unsigned or made)
        if "checkpoint" in event:
            if not self._is_signed(
                event["checkpoint"], chain.CHECKPOINT, event["tenant"], event["position"], self.head
            ):
                raise self._rewritten(f"the checkpoint on line {number}")
            self.signed_through = event["position"]
            self._note_wait(event["checkpoint"])

    def _note_wait(self, seal: dict[str, Any]) -> None:
        """Whoever can write to the database can have old events sealed anew, but cannot date the signature back."""
        if self.oldest_unsigned:
            (created_at, position), self.oldest_unsigned = self.oldest_unsigned, None
            wait = datetime.fromisoformat(seal["signed_at"]) - datetime.fromisoformat(created_at)
            if wait > self.found.longest_wait:
                self.found.longest_wait, self.found.longest_waiter = wait, position

    def _check_content(self, number: int, event: dict[str, Any]) -> None:
        if "erasure" in event:
            if not (event["salt"] is None and event["data"] is None and self._is_covered_by_erasure(event)):
                raise Broken(f"Changed: {_name(number, event)} does not match the erasure that it claims.")
            self.found.erased += 1
        elif event["salt"] is None:
            raise Broken(f"Changed: the content of {_name(number, event)} is gone, and no signed erasure covers it.")
        elif (
            chain.content_digest(bytes.fromhex(event["salt"]), jsontext.encode(event["data"])).hex() != event["digest"]
        ):
            raise Broken(f"Changed: the content of {_name(number, event)} is not what was sealed.")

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
                raise Broken(f"The trailer on line {number} names a format that this version of Retinue cannot read.")
            seal, statement = (
                {name: trailer[name] for name in _SEAL},
                [trailer[n] for n in ("tenant", "events", "hash")],
            )
            is_signed = (
                len(line) == 1 and trailer.keys() == _TRAILER and self._is_signed(seal, chain.EXPORT, *statement)
            )
        except _MALFORMED:
            is_signed = False
        if not is_signed:
            raise Broken(f"Changed: the trailer on line {number} does not match its signature.")
        if trailer["events"] > found.events:
            if any(self._comes_next(later) for _, later in self.lines):
                raise Broken(f"Reordered: event {found.events + 1} comes after the trailer on line {number}.")
            missing = _span(found.events + 1, trailer["events"])
            raise Broken(f"Removed: the end is cut off. The trailer counts {trailer['events']}; missing is {missing}.")
        if trailer["events"] < found.events:
            raise Broken(f"Added: the trailer does not cover {_span(trailer['events'] + 1, found.events)}.")
        if trailer["hash"] != self.head:
            raise self._rewritten("the trailer")
        self._note_wait(trailer)
        found.tenant, found.exported_at = trailer["tenant"], trailer["signed_at"]

    def _is_signed(self, seal: dict[str, Any], *statement: Any) -> bool:
        if seal.keys() != _SEAL or not chain.is_signed(seal, *statement):
            return False
        if self.trusted_keys and seal["key"] not in self.trusted_keys:
            raise Broken(f"Wrong signer: it is signed with {seal['key']}, which is not a key that you gave.")
        self.found.keys.add(seal["key"])
        return True

    def _diagnose(self, number: int, suspect: dict[str, Any]) -> Broken:
        """The suspect is not the event that was due. The rest of the file says what became of that."""
        due, claimed, name = self.found.events + 1, _position(suspect), _name(number, suspect)
        if self._comes_next({**suspect, "position": due}):
            return Broken(f"Changed: {name} was sealed as event {due}.")
        due_line, has_twin, sealed, is_last_line = None, False, None, True
        is_export = due > 1 or bool(suspect.keys() & {"position", "hash"})
        for later_number, later in self.lines:
            due_line = due_line or (_name(later_number, later) if self._comes_next(later) else None)
            has_twin |= _position(later) == claimed
            is_export |= bool(later.keys() & {"hash", "trailer"})
            sealed, is_last_line = _count_in(later) or sealed, False
        if not is_export:
            return Broken(_NO_EXPORT)
        is_early = due < claimed <= (sealed or claimed) and not has_twin
        if due_line and is_early:
            return Broken(f"Reordered: {due_line} belongs before {name}.")
        if due_line or sealed == self.found.events:
            return Broken(f"Added: {name} is not part of the chain.")
        if is_early:
            return Broken(f"Removed: missing is {_span(due, claimed - 1)}, before {name}.")
        if is_last_line and not suspect:
            return self._cut_off()
        return Broken(f"Changed: {name} is not what was sealed as event {due}.")

    def _rewritten(self, signed_by: str) -> Broken:
        suspects = _span(min(self.signed_through + 1, self.found.events), self.found.events)
        return Broken(f"Changed: the hashes of {suspects} agree with each other, but not with {signed_by}.")

    def _cut_off(self) -> Broken:
        return Broken(f"Cut off: the file ends after event {self.found.events}, with no signed trailer.")


def _parse(text: str) -> dict[str, Any]:
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _without_twins(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a key given twice, a reader could be shown one value while the other is checked."""
    if len(value := dict(pairs)) < len(pairs):
        raise ValueError
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_without_twins)


def _position(line: dict[str, Any]) -> int:
    return position if isinstance(position := line.get("position"), int) else 0


def _count_in(line: dict[str, Any]) -> int | None:
    trailer = line.get("trailer")
    return count if isinstance(trailer, dict) and isinstance(count := trailer.get("events"), int) else None


def _name(number: int, line: dict[str, Any]) -> str:
    if not line:
        return f"line {number} (no JSON object)"
    # Escaped, since the file is not trusted and this goes to a terminal.
    position, id_, kind = (json.dumps(line.get(name))[:80].strip('"') for name in ("position", "id", "type"))
    return f"event {position} ({id_}, {kind}) on line {number}"


def _span(first: int, last: int) -> str:
    return f"event {first}" if first >= last else f"events {first} to {last}"
