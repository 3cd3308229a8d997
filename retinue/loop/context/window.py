"""Keeps a conversation within the model's context window. Needs the run's lock.

When the window is nearly full, the model is asked to hand off: to write the summary that starts the next segment.
If the model does not, or there is no room left to ask, Retinue starts the next segment without a new summary.
"""

from typing import Any

from retinue.agents.models import ContextMode
from retinue.core import jsontext
from retinue.llm.exchange import BYTES_PER_TOKEN, EXCHANGES_FOLLOW, NO_EXCHANGES_FOLLOW
from retinue.loop.context import briefing, message_history, segments, transcript
from retinue.loop.context.transcript import Conversation, make_text_block
from retinue.runs.models import Run, Segment, Turn
from retinue.tools.models import HAND_OFF

# These are fractions of the room that the system prompt and the tools leave.
ASK_AT = 0.6
CUT_AT = 0.85
_FOR_THE_TASK, _FOR_THE_HAND_OFF, _FOR_MESSAGES, _FOR_NEW_MESSAGES, _FOR_EXCHANGES = 0.1, 0.15, 0.05, 0.15, 0.2

MAX_RESULT_CHARACTERS = 20_000
SMALLEST_WINDOW = 2000

_REMINDER = (
    f"This conversation is nearly full. Call `{HAND_OFF}` now, by itself, with everything you need to continue. "
    "You will then continue in a new conversation."
)
# Offering the tool only now would make the provider read the whole conversation again, without its cache.
_REMINDER_WITHOUT_TOOL = (
    "This conversation is nearly full. Call no tool now. Reply with a summary of what was asked, done and learned, "
    "and what is left. You will then continue in a new conversation that starts from your summary."
)
_WAS_FULL = "Your conversation was full, and restarts here. Do not repeat what you have done."
_REFUSED = (
    "The model API refused your conversation, so it restarts here without its files and results. Do not repeat "
    "what you have done, and do not reopen a file that may have caused this error: {}"
)


def get_result_characters(run: Run, calls: int) -> int:
    """Return how many characters of each result the model is shown, so that no one step can fill the window."""
    return max(min(MAX_RESULT_CHARACTERS, run.loop.window_tokens // 2 // max(calls, 1)), 100)


def get_result_tokens(run: Run, calls: int) -> int:
    """Return how many tokens the images and PDFs in each result may take."""
    return run.loop.window_tokens // 5 // max(calls, 1)


def cut_if_full(run: Run, conversation: Conversation, max_file_bytes: int) -> None:
    if run.loop.has_overflowed:
        too_many = min(run.loop.window_tokens, _estimate_tokens(run, conversation))
        run.loop.window_tokens = max(too_many * 3 // 4, SMALLEST_WINDOW)
    has_too_many_files = conversation.has_too_many_files(max_file_bytes)
    if run.loop.has_overflowed or has_too_many_files or _get_fraction_used(run, conversation) > CUT_AT:
        _shorten(run, None, keeps_exchanges=not has_too_many_files)
        conversation.catch_up(run)


def ask_if_nearly_full(run: Run, conversation: Conversation) -> None:
    has_progress = conversation.has_replies and run.loop.shortened_at_step != run.steps
    if has_progress and not run.loop.must_hand_off and _get_fraction_used(run, conversation) > ASK_AT:
        run.loop.must_hand_off = True
        reminder = _REMINDER if HAND_OFF in conversation.segment.control_schemas else _REMINDER_WITHOUT_TOOL
        transcript.append(run, "user", [make_text_block(reminder)], is_reminder=True)
        conversation.catch_up(run)


def check_hand_off(run: Run, arguments: dict[str, Any]) -> str | None:
    """Return the reason to refuse this hand-off, if there is one."""
    room = int(_measure_room(run, segments.read_current(run)) * _FOR_THE_HAND_OFF) * BYTES_PER_TOKEN
    if len(_as_text(arguments).encode(errors="replace")) <= room:
        return None
    return f"it is longer than {room:,} bytes. Refer to results and files, and do not quote them."


def hand_off(run: Run, arguments: dict[str, Any]) -> None:
    """Begin a new segment from the model's summary, without the exchange in which the model wrote it."""
    _shorten(run, jsontext.clean_text(_as_text(arguments)))


def restart_after_refusal(run: Run, provider_error: str) -> None:
    """Begin a segment with none of the earlier exchanges or files, since any of them may be what was refused."""
    _shorten(run, None, keeps_exchanges=False, provider_error=provider_error)


def _as_text(arguments: dict[str, Any]) -> str:
    return str(arguments["summary"]) if arguments.keys() == {"summary"} else jsontext.dumps(arguments)


def _estimate_tokens(run: Run, conversation: Conversation) -> int:
    return run.loop.counted_tokens + (conversation.size - run.loop.counted_bytes) // BYTES_PER_TOKEN


def _get_fraction_used(run: Run, conversation: Conversation) -> float:
    fixed = conversation.prefix_size // BYTES_PER_TOKEN
    return (_estimate_tokens(run, conversation) - fixed) / _get_room_after(run, fixed)


def _measure_room(run: Run, segment: Segment) -> int:
    return _get_room_after(run, len(transcript.encode_prefix(segment)) // BYTES_PER_TOKEN)


def _get_room_after(run: Run, fixed: int) -> int:
    # Even if the tools fill the window, assume some room. The provider says whether the prompt fits.
    return max(run.loop.window_tokens - fixed, run.loop.window_tokens // 4)


def _shorten(run: Run, summary: str | None, *, keeps_exchanges: bool = True, provider_error: str | None = None) -> None:
    last, config = segments.read_current(run), run.agent_version.context_terms
    room = _measure_room(run, last) * BYTES_PER_TOKEN
    exchanges_before = _group_exchanges(segments.list_turns_to_carry(last))
    exchanges = exchanges_before[: -1 if summary else None] if keeps_exchanges else []
    # Without a hand-off, the last exchanges are all that says where the work stood.
    count = config["keep_exchanges"] if config["mode"] == ContextMode.COMPACTION else 0
    kept = _take_last_that_fit(exchanges, count if summary else max(count, 3), int(room * _FOR_EXCHANGES))
    latest_summary = message_history.truncate(summary, room * _FOR_THE_HAND_OFF) if summary else last.hand_off
    fractions = {"request_bytes": _FOR_THE_TASK, "new_bytes": _FOR_NEW_MESSAGES, "earlier_bytes": _FOR_MESSAGES}
    why = _REFUSED.format(provider_error) if provider_error else exchanges_before and _WAS_FULL
    opening = [
        *message_history.quote_history(run, **{name: room * fraction for name, fraction in fractions.items()}),
        why,
        latest_summary and f"Your hand-off{'' if summary else ', written several steps ago'}:\n{latest_summary}",
    ]
    blocks = [*(make_text_block(text) for text in opening if text), *briefing.make_opening_blocks(run)]
    blocks.append(make_text_block(EXCHANGES_FOLLOW if kept else NO_EXCHANGES_FOLLOW))
    reason = "hand_off" if summary else "history_refused" if provider_error else "full"
    how = {"reason": reason, "mode": config["mode"], "hand_off": summary and latest_summary}
    segments.begin_shorter(run, last, blocks, kept, hand_off=latest_summary, how=how)
    run.loop.has_overflowed, run.loop.shortened_at_step = False, run.steps


def _group_exchanges(turns: list[Turn]) -> list[list[Turn]]:
    """Group each reply with the turns that answer it, so that no call is separated from its result."""
    exchanges: list[list[Turn]] = []
    for turn in turns:
        if turn.role == "assistant":
            exchanges.append([])
        if exchanges:
            exchanges[-1].append(turn)
    return exchanges


def _take_last_that_fit(exchanges: list[list[Turn]], count: int, room: int) -> list[Turn]:
    kept: list[Turn] = []
    # A conversation cannot end on a reply.
    for exchange in [exchange for exchange in reversed(exchanges) if exchange[-1].role == "user"][:count]:
        if (room := room - transcript.measure_carried_turns(exchange)) < 0:
            break
        kept = exchange + kept
    return kept
