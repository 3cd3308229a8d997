"""The kinds of field in a generated form."""

import pytest
from django.template.loader import render_to_string
from django.test import RequestFactory

from retinue.console.forms import Form

CENTS = {"type": "integer", "x-money": {"currency": "USD", "minor_units": True}}
DOLLARS = {"x-money": {"currency": "USD"}}
ANY_CURRENCY = {"type": "integer", "x-money": {"currency_argument": "currency", "minor_units": True}}


def submit(amount, initial, /, **typed):
    form = Form({"properties": {"amount": amount, "currency": {"type": "string"}}}, initial)
    shown = {one.name: one.text for one in form.fields}
    return form, form.read(RequestFactory().post("/", shown | {f"f.{key}": text for key, text in typed.items()}))


@pytest.mark.parametrize(
    ("schema", "initial", "typed", "sent"),
    [
        (CENTS, 1550, "$15", 1500),
        (CENTS, 1, "1,015.50", 101550),
        (DOLLARS | {"type": "number"}, 1, "15.50", 15.5),
        (DOLLARS | {"type": "number"}, 15.0, "$15.00", 15.0),
        (DOLLARS | {"type": "string"}, "1", "$15.50", "15.50"),
        (DOLLARS | {"type": "string"}, "015.5", "$15.50", "015.5"),
        (CENTS | {"type": "string"}, "1", "15.50", "1550"),
    ],
)
def test_money_is_sent_in_the_arguments_own_unit_and_type(schema, initial, typed, sent):
    assert repr(submit(schema, {"amount": initial}, amount=typed)[1]) == repr({"amount": sent})


def test_money_is_read_in_the_currency_that_is_submitted():
    initial = {"amount": 1550, "currency": "usd"}
    assert submit(ANY_CURRENCY, initial, amount="15", currency="JPY")[1] == {"amount": 15, "currency": "JPY"}
    assert "in JPY" in submit(ANY_CURRENCY, initial, currency="JPY")[0].fields[0].error
    assert "currency" in submit(ANY_CURRENCY, initial, amount="1", currency="")[0].fields[0].error


@pytest.mark.parametrize(("schema", "typed"), [(CENTS, "15,50"), (DOLLARS | {"type": "integer"}, "15.50")])
def test_a_wrong_field_is_listed_at_the_top_and_has_the_focus(schema, typed):
    form, _ = submit(schema, {"amount": 1550}, amount=typed)
    assert 'href="#f.amount"' in render_to_string("console/parts/errors.html", {"form": form})
    wrong, other = (render_to_string("console/parts/field.html", {"form": form, "field": one}) for one in form.fields)
    assert [part in wrong for part in ("autofocus", typed, "In USD")] == [True] * 3
    assert "autofocus" not in other
