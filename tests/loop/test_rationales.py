"""Each call's rationale is about that call."""

import pytest

from retinue.demo.fake_model import calls, says, thinks
from retinue.loop.rationales import find_rationales
from tests.support.fakes import look_up, refund


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        (
            [thinks("Hmm."), says("It broke.\n\nIt is paid."), refund(), says("Anything else?")],
            ["It broke.\n\nIt is paid."],
        ),
        ([thinks("Is the customer lying?\n\nThe photo shows damage.\n"), refund()], ["The photo shows damage."]),
        ([thinks(""), refund(), refund("B-2")], [None, None]),
        ([says("Checking."), look_up(), thinks("It broke."), refund()], ["Checking.", "It broke."]),
        ([says("Checking first."), look_up(), refund()], ["Checking first.", None]),
        ([says("Refunding the teapot."), look_up(), refund()], [None, "Refunding the teapot."]),
        (
            [says("Hello. A-1 was late. A-17 broke! I am sorry."), refund("A-17"), refund("A-1")],
            ["A-17 broke!", "Hello. A-1 was late."],
        ),
        (
            [says("I refund the order A-1. B-2 is late."), refund("A-1"), calls("cancel_order", order="B-2")],
            ["I refund the order A-1.", "B-2 is late."],
        ),
        ([says("One was charged twice. The other was lost."), refund("A-1"), refund("B-2")], [None, None]),
        ([says("Émile paid. Øyvind lied."), refund("Émile"), refund("Øyvind")], ["Émile paid.", "Øyvind lied."]),
        (
            [says("Both broke. I pay A-1 and B-2."), refund("A-1"), refund("B-2")],
            ["Both broke. I pay A-1 and B-2."] * 2,
        ),
        (
            [thinks("A-17 broke.\n\nB-2 never came.\n\nNow I act."), refund(), refund("B-2")],
            ["A-17 broke.", "B-2 never came."],
        ),
        (
            [says("A-17とB-2は破損。B-2は遅延。"), refund(), refund("B-2")],
            ["A-17とB-2は破損。", "A-17とB-2は破損。 B-2は遅延。"],
        ),
    ],
)
def test_a_call_gets_only_the_words_that_are_about_it(blocks, expected):
    assert list(find_rationales(blocks).values()) == expected


def test_each_reviewer_reads_the_reason_for_their_own_call(acme, support, plays):
    run = plays((says("The teapot broke."), refund(cents=1), says("The lid is missing."), refund(cents=2)))
    acme.reviewer.approves(first := acme.reviewer.inbox()[0])
    assert first["rationale"] == "The teapot broke."
    assert [call["rationale"] for call in run.calls()] == ["The teapot broke.", "The lid is missing."]
