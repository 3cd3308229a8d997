"""A cap's rules as tables. `tests/agents/test_caps.py` covers the stored totals."""

from decimal import Decimal

import pytest

from retinue.gate.cap_rules import CAP_SCOPE, compute_amount, compute_key, evaluate_cap
from retinue.gate.terms import CapTerms

CAP = CapTerms(
    id="cap", name="c", gate="review", per="args.to", amount="args.cents", max=Decimal(100), window_seconds=9
)


@pytest.mark.parametrize(("total", "gate"), [("99", "allow"), ("100", "allow"), ("100.000000001", "review")])
def test_a_cap_applies_its_gate_only_past_its_maximum(total, gate):
    assert evaluate_cap(CAP, Decimal(1), Decimal(total)).gate == gate


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [(17, "17", True), (17, 17.0, True), ("Ann", "ANN", True), ("Ann", "Bob", False), (17, 18, False)],
)
def test_one_value_has_one_total_however_it_is_written(one, other, is_same):
    assert (compute_key(CAP, {"args": {"to": one}}) == compute_key(CAP, {"args": {"to": other}})) == is_same


def test_a_scope_has_totals_of_its_own():
    facts = {"args": {"to": "Ann"}}
    assert compute_key(CAP, facts) != compute_key(CAP, facts | {CAP_SCOPE: "run"})


@pytest.mark.parametrize("arguments", [{}, {"cents": -1}, {"cents": "5"}, {"cents": True}, {"cents": 10**16}])
def test_an_amount_that_cannot_be_counted_is_an_error(arguments):
    with pytest.raises(ValueError, match=r"args\.cents"):
        compute_amount(CAP, {"args": arguments})
