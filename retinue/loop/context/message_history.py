"""Quotes people's requests and messages at the start of a new segment.

A hand-off may have left out a "never mind". The model can read the rest of a truncated text by its reference.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from retinue.loop.context import speakers
from retinue.runs.models import Message, Run
from retinue.runs.run_files import FileReference, format_reference
from retinue.tools.models import READ_RESULT

MAX_EARLIER_MESSAGES = 10
MAX_EARLIER_BYTES = 4000
REQUEST = "input"  # The `reference` by which the model reads the run's request.


@dataclass(frozen=True)
class _Entry:
    label: str
    reference: str
    text: str
    files: list[FileReference]
    is_new: bool = False  # The message is delivered with this step.
    kind: str = Message.Kind.MESSAGE

    def quote(self, room: float, reference: str | None = None) -> str:
        return speakers.attribute(truncate(self.text, room, reference), self.kind)


def quote_history(run: Run, *, request_bytes: float, new_bytes: float, earlier_bytes: float) -> list[str]:
    """Quote the conversation's messages, oldest first. The run's request and the new messages are always included."""
    entries = list(_walk_newest_first(run))
    new = [one for one in entries if one.is_new]
    earlier = [one for one in entries if not one.is_new and one.reference != REQUEST][:MAX_EARLIER_MESSAGES]
    room = {REQUEST: request_bytes}
    for some, total in ((new, new_bytes), (earlier, earlier_bytes)):
        room |= {one.reference: max(total / len(some), 200) for one in some}
    return [
        "\n".join([f"{one.label}:", one.quote(room[one.reference], one.reference), *_mention_files(one)])
        for one in reversed(entries)
        if one.reference in room
    ]


def quote_earlier_runs(run: Run) -> list[str]:
    """Quote the requests and messages of the runs that this run continues or forks, oldest first."""
    own = {*run.messages.values_list("id", flat=True), REQUEST}
    earlier = [one for one in _walk_newest_first(run) if one.reference not in own][:MAX_EARLIER_MESSAGES]
    return [f"{one.label}: {one.quote(MAX_EARLIER_BYTES)}" for one in reversed(earlier)]


def truncate(text: str, room: float, reference: str | None = None) -> str:
    if (shown := text.encode()[: int(room)].decode(errors="ignore")) == text:
        return text
    onward = f" `{READ_RESULT}` gives the rest, with `reference` {reference} and `offset` {len(shown)}."
    return f"{shown}\n[Cut off here.{onward if reference else ''}]"


def _walk_newest_first(run: Run) -> Iterator[_Entry]:
    one, messages, has_request = run, run.messages.filter(delivered_at_step__isnull=False), False
    for depth in count():
        if has_request and depth > MAX_EARLIER_MESSAGES:
            return
        for message in messages.order_by("-id")[: MAX_EARLIER_MESSAGES + Message.MAX_PER_STEP]:
            is_new = one is run and message.delivered_at_step == run.steps + 1
            label = "A new message" if is_new else "A message"
            yield _Entry(label, message.id, message.input, message.files, is_new, message.kind)
        if one.loop.fork_step is None:  # A fork's request is that of the run which it forks.
            label, reference = ("An earlier request", one.id) if has_request else ("The request", REQUEST)
            has_request = True
            yield _Entry(label, reference, one.input, one.loop.files)
        if not one.follows:
            return
        # A fork leaves behind what came after its step.
        kept = {} if one.loop.fork_step is None else {"delivered_at_step__lte": one.loop.fork_step + 1}
        one = one.follows
        messages = one.messages.filter(**kept)


def _mention_files(entry: _Entry) -> Iterator[str]:
    if entry.files:
        yield f"[With the files {', '.join(map(format_reference, entry.files))}. `{READ_RESULT}` reads them.]"
