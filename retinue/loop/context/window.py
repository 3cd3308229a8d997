"""Keeps a conversation within its window. Hold the run's lock.

Near the end of it the model is asked to hand off. If it does not, or there is no room left to ask, the platform
begins the next segment from what it knows itself.
"""

from typing import Any

from retinue.agents.models import ContextMode
from retinue.core import jsontext
from retinue.llm.exchange import BYTES_A_TOKEN
from retinue.loop.context import briefing, message_history, segments, transcript
from retinue.loop.context.transcript import Conversation, text_block
from retinue.runs.models import Run, Segment, Turn
from retinue.tools.models import HAND_OFF

# Shares of the room that the system prompt and the tools leave.
ASK_AT = 0.6
CUT_AT = 0.85
_FOR_THE_TASK, _FOR_THE_HAND_OFF, _FOR_MESSAGES, _FOR_NEW_MESSAGES, _FOR_EXCHANGES = 0.1, 0.15, 0.05, 0.15, 0.2

MAX_RESULT_CHARACTERS = 20_000
SMALLEST_WINDOW = 2000

_REMINDER = (
    f"This conversation is nearly full. Call `{HAND_OFF}` now, by itself, with all that you need to go on. "
    "You then continue in a fresh one."
)
_WAS_FULL = "Your conversation was full, and begins afresh here. Do not repeat what you have done."
_REFUSED = (
    "Your conversation was refused, and begins afresh here without its files and results. Do not repeat what you "
    "have done, and do not open again a file that may have caused this error: {}"
)


def characters_for_each(run: Run, calls: int) -> int:
    """How much of a result the model is shown, so that no one step can fill the window."""
    return max(min(MAX_RESULT_CHARACTERS, run.loop.window_tokens // 2 // max(calls, 1)), 100)


def tokens_for_each(run: Run, calls: int) -> int:
    """The same for images and PDFs."""
    return run.loop.window_tokens // 5 // max(calls, 1)


def cut_if_full(run: Run, conversation: Conversation) -> None:
    if run.loop.has_overflowed:
        run.loop.window_tokens = max(
            min(run.loop.window_tokens, _tokens_in(run, conversation)) * 3 // 4, SMALLEST_WINDOW
        )
    if run.loop.has_overflowed or conversation.is_heavy or _share_used(run, conversation) > CUT_AT:
        _shorten(run, None, keeps_exchanges=not conversation.is_heavy)
        conversation.catch_up(run)


def ask_if_nearly_full(run: Run, conversation: Conversation) -> None:
    has_news_to_hand_off = conversation.has_replies and run.loop.shortened_at_step != run.steps
    if has_news_to_hand_off and not run.loop.owes_hand_off and _share_used(run, conversation) > ASK_AT:
        run.loop.owes_hand_off = True
        transcript.append(run, "user", [text_block(_REMINDER)], is_reminder=True)
        conversation.catch_up(run)


def objection_to(run: Run, arguments: dict[str, Any]) -> str | None:
    room = int(_room(run, segments.present(run)) * _FOR_THE_HAND_OFF) * BYTES_A_TOKEN
    is_too_long = len(_as_text(arguments).encode(errors="replace")) > room
    return (
        f"it is longer than {room:,} bytes. Refer to results and files, and do not quote them." if is_too_long else None
    )


def hand_off(run: Run, arguments: dict[str, Any]) -> None:
    """The last exchange is the one in which the model did so."""
    _shorten(run, jsontext.clean_text(_as_text(arguments)))


def restart_after_refusal(run: Run, refusal: str) -> None:
    """Begin a segment with none of the earlier exchanges or files, since any of them may be what was refused."""
    _shorten(run, None, keeps_exchanges=False, refusal=refusal)


def _as_text(arguments: dict[str, Any]) -> str:
    return str(arguments["summary"]) if arguments.keys() == {"summary"} else jsontext.dumps(arguments)


def _tokens_in(run: Run, conversation: Conversation) -> int:
    return run.loop.counted_tokens + (conversation.size - run.loop.counted_bytes) // BYTES_A_TOKEN


def _share_used(run: Run, conversation: Conversation) -> float:
    fixed = conversation.frozen_size // BYTES_A_TOKEN
    return (_tokens_in(run, conversation) - fixed) / _room_after(run, fixed)


def _room(run: Run, segment: Segment) -> int:
    return _room_after(run, len(transcript.frozen_part_of(segment)) // BYTES_A_TOKEN)


def _room_after(run: Run, fixed: int) -> int:
    # Tools that fill the window by themselves still leave some, and the provider says whether that fits.
    return max(run.loop.window_tokens - fixed, run.loop.window_tokens // 4)


def _shorten(run: Run, handed: str | None, *, keeps_exchanges: bool = True, refusal: str | None = None) -> None:
    last, terms = segments.present(run), run.agent_version.context_terms
    room = _room(run, last) * BYTES_A_TOKEN
    exchanges_before = _exchanges_in(segments.turns_to_carry(last))
    exchanges = exchanges_before[: -1 if handed else None] if keeps_exchanges else []
    # Without a hand-off, the last exchanges are all that says where the work stood.
    count = terms["keep_exchanges"] if terms["mode"] == ContextMode.COMPACTION else 0
    kept = _last_that_fit(exchanges, count if handed else max(count, 3), int(room * _FOR_EXCHANGES))
    account = message_history.within(handed, room * _FOR_THE_HAND_OFF) if handed else last.hand_off
    shares = {"request_bytes": _FOR_THE_TASK, "new_bytes": _FOR_NEW_MESSAGES, "earlier_bytes": _FOR_MESSAGES}
    why = _REFUSED.format(refusal) if refusal else exchanges_before and _WAS_FULL
    opening = [
        *message_history.what_was_said(run, **{name: room * share for name, share in shares.items()}),
        why,
        account and f"Your hand-off{'' if handed else ', which is from some steps back'}:\n{account}",
    ]
    blocks = [*(text_block(text) for text in opening if text), *briefing.asides_for(run)]
    blocks.append(text_block("Your last exchanges follow." if kept else "Go on with the work."))
    reason = "hand_off" if handed else "history_refused" if refusal else "full"
    how = {"reason": reason, "mode": terms["mode"], "hand_off": handed and account}
    segments.begin_shorter(run, last, blocks, kept, hand_off=account, how=how)
    run.loop.has_overflowed, run.loop.shortened_at_step = False, run.steps


def _exchanges_in(turns: list[Turn]) -> list[list[Turn]]:
    """Each is a reply and all that answers it, so that no call is parted from its result."""
    exchanges: list[list[Turn]] = []
    for turn in turns:
        if turn.role == "assistant":
            exchanges.append([])
        if exchanges:
            exchanges[-1].append(turn)
    return exchanges


def _last_that_fit(exchanges: list[list[Turn]], count: int, room: int) -> list[Turn]:
    kept: list[Turn] = []
    # A conversation cannot end on a reply.
    for exchange in [exchange for exchange in reversed(exchanges) if exchange[-1].role == "user"][:count]:
        if (room := room - transcript.size_when_carried(exchange)) < 0:
            break
        kept = exchange + kept
    return kept
