"""Starts a conversation's segments. A new segment is seeded with earlier turns. Needs the run's lock."""

from collections.abc import Collection, Sequence
from typing import Any

from retinue.core import hot_path
from retinue.llm.exchange import Block
from retinue.loop.context import prompt, transcript
from retinue.runs.models import Run, Segment, Turn
from retinue.tools.models import READ_RESULT


def read_current(run: Run) -> Segment:
    return Segment.objects.get(run=run, number=run.loop.segment)


def list_turns_to_carry(segment: Segment, *, up_to_step: int | None = None) -> list[Turn]:
    turns = [turn for turn in transcript.read_segment(segment.run_id, segment.number)[1] if not turn.is_reminder]
    return [turn for turn in turns if up_to_step is None or turn.run_id != segment.run_id or turn.step <= up_to_step]


def begin_first(run: Run, opening: list[Block], *, after: Sequence[Turn] = (), hand_off: str | None = None) -> None:
    hot_path.insert(hot_path.make_new(Turn, run_id=run.id, segment=1, position=1, step=0, role="user", content=opening))
    told = [opening, *(turn.content for turn in after if turn.role == "user")]
    segment = prompt.build_first_segment(run, transcript.find_named_tools(told))
    segment.seed, segment.hand_off = _list_ids(after), hand_off
    hot_path.insert(segment)


def begin_shorter(
    run: Run, last: Segment, opening: list[Block], kept: Sequence[Turn], *, hand_off: str | None, how: dict[str, Any]
) -> None:
    """Begin a segment with only the `kept` turns. The model can read the other results again with a tool."""
    segment = _copy_prompt(run, last, prompt.add_control_tools(run, last, [READ_RESULT]))
    segment.hand_off = hand_off
    _advance(run, segment, how)
    segment.seed = _list_ids([transcript.append(run, "user", opening), *kept])
    hot_path.insert(segment)


def begin_without_thinking(run: Run, reason: str) -> None:
    """Carry the whole conversation into a new segment. Turns that are carried over lose their thinking blocks."""
    last = read_current(run)
    _carry_over(run, last, _copy_prompt(run, last, last.tools), reason)


def offer_control_tools(run: Run, names: Collection[str]) -> None:
    last = read_current(run)
    _carry_over(run, last, _copy_prompt(run, last, prompt.add_control_tools(run, last, names)), "tools_changed")


def offer_granted_tools(run: Run) -> list[str]:
    """Begin another segment if the grants now give a different list of tools. Returns the new tools' names."""
    last = read_current(run)
    segment, added = prompt.build_segment_with_new_grants(run, last)
    # The order does not count, because a control tool that was added later stands last.
    new_tools, old_tools = ({tool["name"]: tool for tool in one.tools} for one in (segment, last))
    if (new_tools, segment.tool_versions) != (old_tools, last.tool_versions):
        _carry_over(run, last, segment, "tools_changed")
    return added


def _carry_over(run: Run, last: Segment, segment: Segment, reason: str) -> None:
    segment.seed, segment.hand_off = _list_ids(list_turns_to_carry(last)), last.hand_off
    _advance(run, segment, {"reason": reason})
    hot_path.insert(segment)


def _advance(run: Run, segment: Segment, how: dict[str, Any]) -> None:
    run.loop.segment = segment.number = run.loop.segment + 1
    run.loop.counted_tokens, run.loop.counted_bytes, run.loop.must_hand_off = 0, 0, False
    data = {"segment": run.loop.segment, "step": run.steps, **how}
    run.record_event("segment.started", data)


def _copy_prompt(run: Run, last: Segment, tools: list[dict[str, Any]]) -> Segment:
    return Segment(run=run, system=last.system, tools=tools, tool_versions=last.tool_versions)


def _list_ids(turns: Sequence[Turn]) -> list[str]:
    return [turn.id for turn in turns]
