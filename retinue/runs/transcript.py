"""The conversation: append-only, and sent to the model each time exactly as it was the time before."""

from collections.abc import Sequence
from typing import Any

from retinue.core import jsontext
from retinue.platform.llm.catalog import thinking_setting
from retinue.platform.llm.exchange import Block
from retinue.runs.models import CallStatus, Run, Segment, ToolCall, Turn

MAX_RATIONALE_CHARACTERS = 4000

_THINKING = ("thinking", "redacted_thinking")


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def begin(run: Run) -> None:
    Turn.objects.create(run=run, segment=1, position=1, step=0, role="user", content=[text_block(run.input)])


def append(run: Run, role: str, content: list[Block]) -> None:
    run.turns += 1
    Turn.objects.create(run=run, segment=run.segment, position=run.turns, step=run.steps, role=role, content=content)


def append_reply(run: Run, blocks: list[Block]) -> None:
    """Keep the reply whole, less only what the API would refuse to take back."""
    kept = [block for block in blocks if block["type"] != "text" or block["text"].strip()]
    while kept and kept[-1]["type"] in _THINKING:  # It was cut off, or led to nothing.
        kept.pop()
    if kept:
        append(run, "assistant", kept)


def answer_calls(run: Run, calls: Sequence[ToolCall]) -> None:
    append(run, "user", [_answer_to(call) for call in calls])
    run.has_open_calls = False


def deliver_news(run: Run) -> None:
    if run.news:
        append(run, "user", [text_block(text) for text in run.news])
        run.news = []


def words_in(blocks: list[Block], kind: str) -> str:
    """The words of all `text` blocks, or of all `thinking` blocks."""
    pieces = [block[kind] for block in blocks if block["type"] == kind]
    return jsontext.clean_text("\n\n".join(filter(str.strip, pieces)))


def rationale_in(blocks: list[Block]) -> str | None:
    """Why the model acted, in its own words: what it said, or else what it thought."""
    words = words_in(blocks, "text") or words_in(blocks, "thinking")
    return (words if len(words) <= MAX_RATIONALE_CHARACTERS else "..." + words[-MAX_RATIONALE_CHARACTERS:]) or None


def rationale_for(call: ToolCall) -> str | None:
    if call.undoes_id:
        return None
    return rationale_in(Turn.objects.get(run_id=call.run_id, step=call.step, role="assistant").content)


def with_results(turns: Sequence[Turn]) -> Sequence[Turn]:
    """Put each tool's result where the turn refers to it."""
    references = [
        part
        for turn in turns
        if turn.role == "user"
        for block in turn.content
        for part in block.get("content", ())
        if part["type"] == "result_of"
    ]
    calls = ToolCall.objects.filter(pk__in=[part["tool_call"] for part in references])
    results = dict(calls.values_list("id", "result")) if references else {}
    for part in references:
        part.update(text_block(results[part.pop("tool_call")] or ""))
    return turns


class Conversation:
    """A worker's copy of a run's segment. It reads and encodes each turn once."""

    def __init__(self) -> None:
        self.size = 0  # Of the prompt, in bytes.
        self._messages: list[bytes] = []
        self._position = 0

    def catch_up(self, run: Run) -> None:
        if not self.size:
            self.segment = Segment.objects.get(run=run, number=run.segment)
            self._frozen = jsontext.encode({"system": self.segment.system, "tools": self.segment.tools})[1:-1]
            self.size = len(self._frozen)
        new_turns = Turn.objects.filter(run=run, position__gt=self._position)
        for turn in with_results(list(new_turns.order_by("position"))):
            if turn.segment != run.segment:  # Its thinking is signed for another list of tools.
                turn.content = [block for block in turn.content if block["type"] not in _THINKING]
            self._messages.append(jsontext.encode({"role": turn.role, "content": turn.content}))
            self._position, self.size = turn.position, self.size + len(self._messages[-1])

    def request(self, model: str, max_tokens: int) -> bytes:
        options: dict[str, Any] = {
            "model": model,
            "max_tokens": max_tokens,
            "stream": True,
            "cache_control": {"type": "ephemeral"},  # Marks the end of the conversation so far.
        }
        if thinking := thinking_setting(model):
            options["thinking"] = thinking
        return b'%s,%s,"messages":[%s]}' % (
            jsontext.encode(options)[:-1],
            self._frozen,
            b",".join(self._messages),
        )


def _answer_to(call: ToolCall) -> Block:
    notes = [call.note]
    if call.original_arguments is not None:
        seen = {name: value for name, value in call.arguments.items() if name not in call.bound}
        notes.insert(0, f"A person changed this call's arguments to {jsontext.dumps(seen)}.")
    unsettled = call.status in (CallStatus.EXECUTING, CallStatus.OUTCOME_UNKNOWN)
    if call.status == CallStatus.EXECUTING:
        notes.append("The run ended while this call was under way. It may have taken effect.")
    content = [text_block(note) for note in notes if note]
    if call.result and not unsettled:
        content.append({"type": "result_of", "tool_call": call.id})
    answer: Block = {
        "type": "tool_result",
        "tool_use_id": call.tool_use_id,
        "content": content or [text_block("The call succeeded and returned nothing.")],
    }
    return answer if call.status == CallStatus.SUCCEEDED else {**answer, "is_error": True}
