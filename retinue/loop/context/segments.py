"""Every way of going on from a conversation is a new segment, seeded with earlier turns. Hold the run's lock."""

from collections.abc import Sequence
from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import SYSTEM
from retinue.llm.exchange import Block
from retinue.loop.context import prompt, transcript
from retinue.runs.models import Run, Segment, Turn


def present(run: Run) -> Segment:
    return Segment.objects.get(run=run, number=run.loop.segment)


def turns_to_carry(segment: Segment, *, up_to_step: int | None = None) -> list[Turn]:
    return [
        turn
        for turn in transcript.turns_of(segment)
        if not (
            turn.is_reminder or (up_to_step is not None and turn.run_id == segment.run_id and turn.step > up_to_step)
        )
    ]


def begin_first(run: Run, opening: list[Block], *, after: Sequence[Turn] = (), hand_off: str | None = None) -> None:
    Turn.objects.create(run=run, segment=1, position=1, step=0, role="user", content=opening)
    segment = prompt.first_segment(run)
    segment.seed, segment.hand_off = _ids_of(after), hand_off
    segment.save()


def begin_shorter(
    run: Run, last: Segment, opening: list[Block], kept: Sequence[Turn], *, hand_off: str | None, how: dict[str, Any]
) -> None:
    """Under the same system prompt and tools, so that their place in the cache still counts."""
    segment = Segment(
        run=run, system=last.system, tools=last.tools, tool_versions=last.tool_versions, hand_off=hand_off
    )
    _advance(run, segment, how)
    segment.seed = _ids_of([transcript.append(run, "user", opening), *kept])
    segment.save()


def begin_without_thinking(run: Run) -> None:
    """Carry the whole conversation into a new segment. Turns that are carried over lose their thinking blocks."""
    last = present(run)
    segment = Segment(
        run=run, system=last.system, tools=last.tools, tool_versions=last.tool_versions, hand_off=last.hand_off
    )
    segment.seed = _ids_of(turns_to_carry(last))
    _advance(run, segment, {"reason": "thinking_refused"})
    segment.save()


def offer_granted_tools(run: Run) -> list[str]:
    """Begin another segment if the grants now give another list of tools. Gives the names that are new."""
    last = present(run)
    segment, added = prompt.segment_with_new_grants(run, last)
    if (segment.tools, segment.tool_versions) != (last.tools, last.tool_versions):
        segment.seed, segment.hand_off = _ids_of(turns_to_carry(last)), last.hand_off
        _advance(run, segment, {"reason": "tools_changed"})
        segment.save()
    return added


def _advance(run: Run, segment: Segment, how: dict[str, Any]) -> None:
    run.loop.segment = segment.number = run.loop.segment + 1
    run.loop.counted_tokens, run.loop.counted_bytes, run.loop.owes_hand_off = 0, 0, False
    audit.record(
        "segment.started", {"segment": run.loop.segment, "step": run.steps, **how}, actor=SYSTEM, run_id=run.id
    )


def _ids_of(turns: Sequence[Turn]) -> list[str]:
    return [turn.id for turn in turns]
