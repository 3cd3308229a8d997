"""Starts a conversation's segments. A new segment is seeded with earlier turns. Needs the run's lock."""

from collections.abc import Sequence
from typing import Any

from retinue.core import hot_path
from retinue.llm.exchange import Block
from retinue.loop.context import prompt, transcript
from retinue.runs.models import Run, Segment, Turn


def read_current(run: Run) -> Segment:
    return Segment.objects.get(run=run, number=run.loop.segment)


def list_turns_to_carry(segment: Segment, *, up_to_step: int | None = None) -> list[Turn]:
    turns = [turn for turn in transcript.read_segment(segment.run_id, segment.number)[1] if not turn.is_reminder]
    return [turn for turn in turns if up_to_step is None or turn.run_id != segment.run_id or turn.step <= up_to_step]


def begin_first(run: Run, opening: list[Block], *, after: Sequence[Turn] = (), hand_off: str | None = None) -> None:
    hot_path.insert(hot_path.make_new(Turn, run_id=run.id, segment=1, position=1, step=0, role="user", content=opening))
    segment = prompt.build_first_segment(run)
    segment.seed, segment.hand_off = _list_ids(after), hand_off
    hot_path.insert(segment)


def begin_shorter(
    run: Run, last: Segment, opening: list[Block], kept: Sequence[Turn], *, hand_off: str | None, how: dict[str, Any]
) -> None:
    """Begin a segment with only the `kept` turns. The system prompt and the tools stay, so they remain cached."""
    segment = _copy_prompt(run, last, hand_off)
    _advance(run, segment, how)
    segment.seed = _list_ids([transcript.append(run, "user", opening), *kept])
    hot_path.insert(segment)


def begin_without_thinking(run: Run) -> None:
    """Carry the whole conversation into a new segment. Turns that are carried over lose their thinking blocks."""
    last = read_current(run)
    segment = _copy_prompt(run, last, last.hand_off)
    segment.seed = _list_ids(list_turns_to_carry(last))
    _advance(run, segment, {"reason": "thinking_refused"})
    hot_path.insert(segment)


def offer_granted_tools(run: Run) -> list[str]:
    """Begin another segment if the grants now give a different list of tools. Returns the new tools' names."""
    last = read_current(run)
    segment, added = prompt.build_segment_with_new_grants(run, last)
    if (segment.tools, segment.tool_versions) != (last.tools, last.tool_versions):
        segment.seed, segment.hand_off = _list_ids(list_turns_to_carry(last)), last.hand_off
        _advance(run, segment, {"reason": "tools_changed"})
        hot_path.insert(segment)
    return added


def _advance(run: Run, segment: Segment, how: dict[str, Any]) -> None:
    run.loop.segment = segment.number = run.loop.segment + 1
    run.loop.counted_tokens, run.loop.counted_bytes, run.loop.must_hand_off = 0, 0, False
    data = {"segment": run.loop.segment, "step": run.steps, **how}
    run.record_event("segment.started", data)


def _copy_prompt(run: Run, last: Segment, hand_off: str | None) -> Segment:
    return Segment(run=run, system=last.system, tools=last.tools, tool_versions=last.tool_versions, hand_off=hand_off)


def _list_ids(turns: Sequence[Turn]) -> list[str]:
    return [turn.id for turn in turns]
