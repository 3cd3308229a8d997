"""Every loop test leans on the stand-in model refusing what the Messages API would refuse."""

import anthropic
import httpx2
import pytest

from retinue.demo.fake_model import calls, says, thinks

TOOL = {"name": "act", "description": "Acts.", "input_schema": {"type": "object", "properties": {}}}
USE = {"type": "tool_use", "id": "toolu_1", "name": "act", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Done."}
MARKED = {**says("Hi"), "cache_control": {"type": "ephemeral"}}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def after_a_call(*blocks):
    return {"messages": [user(says("Hi")), assistant(USE), user(*blocks)]}


def with_schema(**schema):
    return {"tools": [{**TOOL, "input_schema": {"type": "object", **schema}}]}


@pytest.fixture
def sdk(model):
    with httpx2.Client(trust_env=False) as http:
        yield anthropic.Anthropic(api_key=model.key, base_url=model.url, http_client=http, max_retries=0)


@pytest.fixture
def ask(sdk, model):
    """Gives the refusal, or None."""

    def ask(**changes):
        body = {"model": "claude-sonnet-5-6", "max_tokens": 100, "tools": [TOOL], "messages": [user(says("Hi"))]}
        try:
            sdk.post("/v1/messages", body=body | changes, cast_to=object)
        except anthropic.BadRequestError:
            return model.take_refusals()[0]
        return None

    return ask


def test_the_sdks_own_accumulator_reads_its_stream(sdk, model):
    blocks = [thinks("Hm, a long thought."), says("Let me see to that."), calls("act", order="A-17", cents=4000)]
    model.will(*blocks)
    with sdk.messages.stream(model="claude-sonnet-5-6", max_tokens=100, messages=[user(says("Hi"))]) as stream:
        message = stream.get_final_message()
    assert ([block.to_dict() for block in message.content], message.stop_reason) == (blocks, "tool_use")


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        (after_a_call(says("Never mind.")), "without tool_result"),
        (after_a_call(says("First this."), RESULT), "without tool_result"),
        (after_a_call(RESULT, {**RESULT, "tool_use_id": "toolu_2"}), "unexpected tool_use_id"),
        (after_a_call({**RESULT, "status": "running", "is_error": True}), "status"),
        (after_a_call({**RESULT, "content": [{"type": "image", "source": {}}], "is_error": True}), "must be text"),
        ({"messages": [user(says(" "))]}, "non-whitespace"),
        ({"messages": [user({**says("Hi"), "citations": [{}]})]}, "citations"),
        ({"messages": [user(says("Hi")), assistant({"type": "document"}), user(says("And?"))]}, "document"),
        ({"messages": [user(says("Hi")), assistant(says("Well,"))]}, "prefill"),
        ({"messages": [user(*[MARKED] * 4)], "cache_control": {"type": "ephemeral"}}, "maximum of 4"),
        ({"messages": [user(says("word" * 1_100_000))]}, "too long"),
        ({"tools": [{**TOOL, "name": "shop.act"}]}, "name does not match"),
        ({"tools": [TOOL, TOOL]}, "unique"),
        ({"tools": [{**TOOL, "strict": True}]}, "strict"),
        (with_schema(type="array"), "object schema"),
        (with_schema(anyOf=[{}]), "at the top"),
        (with_schema(properties={"ids[]": {}}), "property key"),
        (with_schema(properties={"pair": {"items": [{}, {}]}}), "2020-12"),
        *(({name: 1}, name) for name in ("temperature", "top_p", "top_k")),
        ({"tool_choice": {"type": "any"}}, "forced"),
        *(({"thinking": {"type": kind}}, kind) for kind in ("enabled", "disabled", "between_tools")),
        ({"model": "claude-haiku-4-5", "thinking": {"type": "adaptive"}}, "adaptive"),
    ],
)
def test_it_refuses_what_the_api_would(ask, changes, why):
    assert ask(**after_a_call(RESULT, says("Go on."))) is None
    assert why in ask(**changes)


def test_a_thinking_block_is_bound_to_all_that_came_before_it(ask, model):
    opening, thoughts = user(says("Hi")), [thinks(f"Thought {n}.") for n in range(3)]
    history = [opening]
    for n, thought in enumerate(thoughts):
        model.will(thought, {**USE, "id": f"toolu_{n}"})
        assert ask(system="Help.", messages=history) is None
        history += [assistant(thought, {**USE, "id": f"toolu_{n}"}), user({**RESULT, "tool_use_id": f"toolu_{n}"})]

    def without(*dropped):
        return [{**turn, "content": [block for block in turn["content"] if block not in dropped]} for turn in history]

    def refusal(**changes):
        return ask(**{"system": "Help.", "messages": history} | changes)

    for harmless in (
        {"max_tokens": 7},
        {"cache_control": {"type": "ephemeral"}},
        {"messages": without(thoughts[0])},
        {"messages": without(thoughts[2])},
        {"messages": without(*thoughts), "system": "Something else."},
    ):
        assert refusal(**harmless) is None
    trimmed = user({**RESULT, "tool_use_id": "toolu_0", "content": "D..."})
    for change in (
        {"system": "Help. Today is Friday."},
        {"tools": [{**TOOL, "description": "Acts!"}]},
        {"tools": [TOOL, {**TOOL, "name": "other"}]},
        {"messages": [*history[:2], trimmed, *history[3:]]},
        {"messages": without(thoughts[1])},
    ):
        assert "different conversation" in refusal(**change)
    reworded = assistant({**thoughts[0], "thinking": "Other."}, {**USE, "id": "toolu_0"})
    assert "Invalid signature" in refusal(messages=[opening, reworded, history[2]])
