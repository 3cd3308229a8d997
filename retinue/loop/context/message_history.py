"""What people have said in a conversation, in their own words, for the opening of a new segment.

A hand-off may have left out a "never mind". Whatever is cut short here can be read back by its reference.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from retinue.runs.models import Message, Run
from retinue.runs.run_files import FileReference, format_reference
from retinue.tools.models import READ_RESULT

EARLIER_SHOWN = 10
EARLIER_BYTES = 4000
REQUEST = "input"  # Its reference.


@dataclass(frozen=True)
class _Said:
    label: str
    reference: str
    text: str
    files: list[FileReference]
    is_new: bool = False  # The model is to hear it with this very step.


def what_was_said(run: Run, *, request_bytes: float, new_bytes: float, earlier_bytes: float) -> list[str]:
    """Oldest first. The run's request and the new messages are always among them."""
    said = list(_newest_first(run))
    new = [one for one in said if one.is_new]
    earlier = [one for one in said if not one.is_new and one.reference != REQUEST][:EARLIER_SHOWN]
    room = {REQUEST: request_bytes}
    for some, total in ((new, new_bytes), (earlier, earlier_bytes)):
        room |= {one.reference: max(total / len(some), 200) for one in some}
    return [
        "\n".join([f"{one.label}:", within(one.text, room[one.reference], one.reference), *_files_of(one)])
        for one in reversed(said)
        if one.reference in room
    ]


def said_before(run: Run) -> list[str]:
    """In the runs that it follows or forks, oldest first."""
    own = {*run.messages.values_list("id", flat=True), REQUEST}
    earlier = [one for one in _newest_first(run) if one.reference not in own][:EARLIER_SHOWN]
    return [f"{one.label}: {within(one.text, EARLIER_BYTES)}" for one in reversed(earlier)]


def within(text: str, room: float, reference: str | None = None) -> str:
    if (shown := text.encode()[: int(room)].decode(errors="ignore")) == text:
        return text
    onward = f" `{READ_RESULT}` gives the rest, with `reference` {reference} and `offset` {len(shown)}."
    return f"{shown}\n[Cut off here.{onward if reference else ''}]"


def _newest_first(run: Run) -> Iterator[_Said]:
    one, messages, has_request = run, run.messages.filter(delivered_at_step__isnull=False), False
    for depth in count():
        if has_request and depth > EARLIER_SHOWN:
            return
        for message in messages.order_by("-id")[: EARLIER_SHOWN + Message.AT_ONCE]:
            is_new = one is run and message.delivered_at_step == run.steps + 1
            yield _Said("A new message" if is_new else "A message", message.id, message.input, message.files, is_new)
        if one.loop.fork_step is None:  # A fork's request is that of the run which it forks.
            label, reference = ("An earlier request", one.id) if has_request else ("The request", REQUEST)
            has_request = True
            yield _Said(label, reference, one.input, one.loop.files)
        if not one.follows:
            return
        # A fork leaves behind what came after its step.
        kept = {} if one.loop.fork_step is None else {"delivered_at_step__lte": one.loop.fork_step + 1}
        one = one.follows
        messages = one.messages.filter(**kept)


def _files_of(said: _Said) -> Iterator[str]:
    if said.files:
        yield f"[With the files {', '.join(map(format_reference, said.files))}. `{READ_RESULT}` reads them.]"
