import pytest

from retinue.core import money
from retinue.core.money import Amount, Money

DOLLARS = {"x-money": {"currency": "USD", "minor_units": True}}
BY_ARGUMENT = {"x-money": {"currency_argument": "currency", "minor_units": True}}


@pytest.mark.parametrize(
    ("mark", "currency", "value", "shown"),
    [
        (DOLLARS, None, 60000, "$600.00"),
        (DOLLARS, None, -5, "-$0.05"),
        (DOLLARS, None, 10.5, "$0.105"),
        (DOLLARS, None, 2**63 + 1, "$92,233,720,368,547,758.09"),
        (DOLLARS, None, True, None),
        (DOLLARS, None, "a lot", None),
        ({"x-money": {"currency": "eur"}}, None, "12.5", "€12.50"),
        ({"x-money": {"currency": "USD", "minor_units": 6}}, None, 1_500_000, "$1.50"),
        (BY_ARGUMENT, "jpy", 500, "¥500"),
        (BY_ARGUMENT, "KWD", 1550, "KWD 1.550"),
        (BY_ARGUMENT, "CAD", 100, "CA$1.00"),
        (BY_ARGUMENT, "dollars", 100, None),
        (BY_ARGUMENT, None, 100, None),
    ],
)
def test_an_amount_is_shown_exactly_or_not_as_money(mark, currency, value, shown):
    found = money.find_amounts({"n": value, "currency": currency}, {"properties": {"n": mark}})
    assert found.get("n") == shown


@pytest.mark.parametrize(
    ("typed", "cents"), [("$15", 1500), ("15.50", 1550), (" usd 1,200.5 ", 120050), (".5", 50), ("-$3", -300)]
)
def test_an_amount_is_read_as_people_type_it(typed, cents):
    assert Money("USD", 2).parse(typed) == cents


@pytest.mark.parametrize(
    "typed", ["15,50", "1.234", "€15", "CA$15", "", "$", "1e3", "1 5", "1$5", "NaN", "0,500", "9" * 40]
)
def test_an_ambiguous_amount_is_refused(typed):
    with pytest.raises(ValueError, match="Give an amount"):
        Money("USD", 2).parse(typed)


def test_amounts_are_found_at_any_depth_and_text_cannot_pose_as_one():
    lines = {"anyOf": [{"items": {"$ref": "#/$defs/line"}}, {"type": "null"}]}
    schema = {
        "properties": {"lines": lines, "cents": DOLLARS},
        "$defs": {"line": {"properties": {"price_cents": DOLLARS}}},
    }
    arguments = {"lines": [{"price_cents": 5}, {"note": "$1.00"}], "cents": 100, "amount": "$0.01"}
    shown = money.format_amounts(arguments, schema)
    assert shown == {"lines": [{"price": "$0.05"}, {"note": "$1.00"}], "cents": "$1.00", "amount": "$0.01"}
    assert [type(shown[name]) for name in ("cents", "amount")] == [Amount, str]


@pytest.mark.parametrize(
    "mark",
    [
        "USD",
        {},
        {"currency": "dollars"},
        {"currency": "USD", "currency_argument": "n"},
        {"currency_argument": "missing"},
        {"currency": "USD", "minor_units": "yes"},
        {"currency": "USD", "minorUnits": True},
        {"currency": "USD", "preview_fields": "paid"},
    ],
)
def test_a_tool_with_a_wrong_mark_is_refused(mark):
    with pytest.raises(ValueError, match="The `x-money` of `n` is wrong"):
        money.check_marks({"properties": {"n": {"x-money": mark}}})


def test_the_model_does_not_choose_the_currency_of_a_preview():
    schema = {"properties": {"n": {"x-money": BY_ARGUMENT["x-money"] | {"preview_fields": ["paid"]}}}}
    assert money.find_preview_amounts({"paid": 4000, "currency": "JPY"}, schema) == {"paid": "¥4,000"}
    assert money.find_preview_amounts({"paid": 4000}, schema) == {}
