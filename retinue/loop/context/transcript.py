"""Stores a run's conversation, and encodes it for the model. It is append-only, so earlier turns never change."""

from collections.abc import Iterable, Mapping, Sequence

from retinue.core import hot_path, jsontext
from retinue.core.ids import strip_prefix
from retinue.llm.exchange import BYTES_PER_TOKEN, Block, ModelRequest
from retinue.loop import tool_definitions
from retinue.loop.context import rendering
from retinue.runs import store
from retinue.runs.models import CallStatus, Run, Segment, ToolCall, Turn
from retinue.tools import response_headers
from retinue.tools.models import READ_RESULT
from retinue.workspace.formats import MAX_IMAGE_BYTES
from retinue.workspace.models import Content

MAX_SHOWN_PAGES = 100  # The most images and pages of PDFs in one request.

RUN_ONLY_TEXT = "aside"  # The type of a text block that is not carried over to a later run.
_THINKING = ("thinking", "redacted_thinking")


def make_text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def append(run: Run, role: str, content: list[Block], *, is_reminder: bool = False) -> Turn:
    run.loop.turns += 1
    fields = {"run_id": run.id, "segment": run.loop.segment, "position": run.loop.turns, "step": run.steps}
    return store.add_turn(hot_path.make_new(Turn, **fields, role=role, content=content, is_reminder=is_reminder))


def append_reply(run: Run, blocks: list[Block]) -> None:
    """Append the model's reply, without the blocks that the API would refuse in a later request."""
    kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    while kept and kept[-1]["type"] in _THINKING:  # Trailing thinking was cut off, or led to nothing.
        kept.pop()
    if kept:
        append(run, "assistant", kept)


def answer_calls(run: Run, calls: Sequence[ToolCall]) -> None:
    append(run, "user", [make_tool_result(call) for call in calls])
    run.has_open_calls = False


def deliver_notices(run: Run) -> None:
    if run.notices:
        append(run, "user", [make_text_block(text) for text in run.notices])
        run.notices = []


def join_text(blocks: list[Block], kind: str) -> str:
    """Join the text of all `text` blocks, or of all `thinking` blocks."""
    pieces = [block[kind] for block in blocks if block["type"] == kind]
    return jsontext.clean_text("\n\n".join(filter(str.strip, pieces)))


def inline_results(turns: Sequence[Turn]) -> Sequence[Turn]:
    """Return the turns as the model sees them, with each reference to a tool's result replaced by the result."""
    references = [
        part
        for turn in turns
        if turn.role == "user"
        for block in turn.content
        for part in block.get("content", ())
        if part["type"] == "result_of"
    ]
    results = store.read_results([part["tool_call"] for part in references])
    for part in references:
        part.update(make_text_block(results[part.pop("tool_call")] or ""))
    for block in (block for turn in turns if turn.role == "user" for block in turn.content):
        if block["type"] == RUN_ONLY_TEXT:
            block["type"] = "text"
        elif block.get("is_error"):  # The model API refuses an error result that holds anything but text.
            block["content"] = [_mention_file(part) if part["type"] == "file" else part for part in block["content"]]
    return turns


def _mention_file(file: Block) -> Block:
    return make_text_block(f"To see {file['path']}, call `{READ_RESULT}` with that `reference`.")


def _hide_file(file: Block) -> None:
    as_text = f" For its text, call `{READ_RESULT}` with `page` 1." if file["media_type"] == "application/pdf" else ""
    notice = make_text_block(f"[You cannot be shown {file['path']}.{as_text}]")
    file.clear()
    file.update(notice)


def find_named_tools(stored: Iterable[list[Block]]) -> set[str]:
    """Return the tools for long work that stored turns tell the model about. Those turns hold no tool's own words."""
    blocks = [block for content in stored for block in content]
    mentions_file = _list_files([block for block in blocks if block.get("is_error")])
    return tool_definitions.find_named(jsontext.encode(blocks)) | ({READ_RESULT} if mentions_file else set())


def read_segment(run_id: str, number: int) -> tuple[Segment, list[Turn]]:
    """Return a segment and its turns: those that it was seeded with, followed by its own."""
    values, rows = hot_path.call("read_segment", strip_prefix(run_id), number)
    segment, own = hot_path.make_row(Segment, values), [hot_path.make_row(Turn, row) for row in rows]
    seeded = hot_path.read_many(Turn, segment.seed)
    return segment, [*(seeded[turn_id] for turn_id in segment.seed), *(turn for turn in own if turn.id not in seeded)]


def encode_prefix(segment: Segment) -> bytes:
    """Encode the system prompt and the tools, which never change within a segment."""
    return jsontext.encode({"system": segment.system, "tools": segment.tools})[1:-1]


def measure_carried_turns(turns: Sequence[Turn]) -> int:
    return sum(_measure(_strip_thinking(turn.content)) for turn in inline_results(turns))


class Conversation:
    """A worker's copy of a run's segment. It reads and encodes each turn once."""

    def __init__(self) -> None:
        self._position, self._hides_files = 0, False
        self.size = 0  # The prompt's size in bytes. A file counts as much as text of the same number of tokens.

    @property
    def prefix_size(self) -> int:
        return len(self._prefix)

    @property
    def has_files(self) -> bool:
        return bool(self._shown)

    def has_too_many_files(self, max_bytes: int) -> bool:
        """Say whether the conversation has more files than one request may carry."""
        weight = sum(min(file.size, MAX_IMAGE_BYTES) if file.pixels else file.size for file in self._shown)
        pages = sum(file.pages or 1 for file in self._shown)
        return weight > max_bytes or pages > MAX_SHOWN_PAGES

    def catch_up(self, run: Run) -> None:
        """Add the turns that were stored since the last call, or start again if the run has a new segment."""
        if self.size and (self.segment.number, self._hides_files) == (run.loop.segment, run.loop.cannot_see_files):
            turns = store.read_turns_after(run, self._position)
        else:
            segment, turns = read_segment(run.id, run.loop.segment)
            self._begin(segment)
            self._hides_files = run.loop.cannot_see_files
        for turn in (turn for turn in turns if turn.run_id != run.id):
            turn.content = [block for block in turn.content if block["type"] != RUN_ONLY_TEXT]
        if self._hides_files:
            for file in _list_files([block for turn in turns for block in turn.content]):
                _hide_file(file)
        self.named_control_tools |= find_named_tools(turn.content for turn in turns if turn.role == "user")
        for turn in inline_results(turns):
            # A thinking block's signature covers all that came before it, so it is invalid in another segment.
            is_own = (turn.run_id, turn.segment) == (run.id, run.loop.segment)
            self._add({"role": turn.role, "content": turn.content if is_own else _strip_thinking(turn.content)})
        self._position = run.loop.turns

    def add_unstored_turn(self, content: list[Block]) -> None:
        """Add a user's turn to this copy alone, which cannot catch up afterwards."""
        for file in _list_files(content) if self._hides_files else ():
            _hide_file(file)
        self._add({"role": "user", "content": inline_results([Turn(role="user", content=content)])[0].content})

    def _begin(self, segment: Segment) -> None:
        self.segment, self._prefix = segment, encode_prefix(segment)
        self.has_replies = self.has_thinking = False
        self.size = len(self._prefix)
        self._messages: list[bytes] = []
        self.named_control_tools: set[str] = set()  # The tools for long work that the model has been told about.
        self._shown: list[Content] = []
        self._unread: dict[int, Block] = {}  # The messages whose files are still to be read, by index.

    def _add(self, message: Block) -> None:
        self.has_replies |= message["role"] == "assistant"
        self.has_thinking |= any(block["type"] in _THINKING for block in message["content"])
        self._messages.append(jsontext.encode(message))
        self.size += len(self._messages[-1])
        if files := _list_files(message["content"]):
            found = Content.objects.in_bulk([file["content_id"] for file in files])
            self._shown += [found[file["content_id"]] for file in files]
            self.size += sum(file["tokens"] for file in files) * BYTES_PER_TOKEN
            self._unread[len(self._messages) - 1] = message

    def _read_files(self) -> None:
        shown = {content.id: content for content in self._shown}
        for index, message in list(self._unread.items()):
            for file in _list_files(message["content"]):
                block = rendering.render_file(shown[file["content_id"]])
                file.clear()
                file.update(block)
            self._messages[index] = jsontext.encode(self._unread.pop(index))

    def build_request(self, model: str, max_tokens: int, options: Mapping[str, str | None]) -> ModelRequest:
        """Build the model request. This may read file storage, so open no transaction. Raises StorageFailed."""
        self._read_files()
        return ModelRequest(model, max_tokens, self._messages, self._prefix, self.size // BYTES_PER_TOKEN, **options)


def _strip_thinking(blocks: list[Block]) -> list[Block]:
    return [block for block in blocks if block["type"] not in _THINKING]


def _list_files(blocks: list[Block]) -> list[Block]:
    results = [part for block in blocks if block["type"] == "tool_result" for part in block["content"]]
    return [block for block in (*blocks, *results) if block["type"] == "file"]


def _measure(blocks: list[Block]) -> int:
    return len(jsontext.encode(blocks)) + sum(file["tokens"] * BYTES_PER_TOKEN for file in _list_files(blocks))


def make_tool_result(call: ToolCall) -> Block:
    notes = [call.note]
    if call.original_arguments is not None:
        notes.insert(0, f"A person changed this call's arguments to {jsontext.dumps(call.unbound_arguments)}.")
    unsettled = call.status in (CallStatus.EXECUTING, CallStatus.OUTCOME_UNKNOWN)
    if call.status == CallStatus.EXECUTING:
        notes.append("The run ended while this call was executing. The call may have taken effect.")
    notes.append("" if unsettled else response_headers.describe(call.response_headers))
    content = [make_text_block(note) for note in notes if note]
    if call.result and not unsettled:
        content.append({"type": "result_of", "tool_call": call.id})
    content += rendering.make_file_blocks(call.result_files) if not unsettled else []
    answer: Block = {
        "type": "tool_result",
        "tool_use_id": call.external_id,
        "content": content or [make_text_block("The call succeeded and returned nothing.")],
    }
    return answer if call.status == CallStatus.SUCCEEDED else {**answer, "is_error": True}
