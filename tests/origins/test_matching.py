"""Which arguments are destinations, and which values count as the same."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retinue.origins.destinations import split_arguments
from retinue.origins.field_names import guess_contents
from retinue.origins.index import ValueIndex
from retinue.origins.kinds import OriginKind
from retinue.origins.sources import Source, Sources

IBAN = "DE89370400440532013000"
SOURCE = Source(OriginKind.REQUESTER)


def list_values(name, value, listed=()):
    return split_arguments({name: value}, listed)[name]


def is_found(index, name, value):
    return all(any(index.find(*one.search_terms)) for one in list_values(name, value))


@pytest.mark.parametrize(
    ("name", "value", "kinds"),
    [
        ("x", "ann@example.com", ["email"]),
        ("x", " Ann Lee <ann@example.com> ", ["email"]),
        ("x", "Ann Lee of the accounts team in Leeds <ann@example.com>", ["email"]),
        ("x", '"ann@example.com" <eve@example.net>', ["email"] * 2),
        ("x", "ann@example.com (Accounts payable, second floor)", ["email"]),
        ("x", "ann@example.com; eve@example.net and bo@example.org", ["email"] * 3),
        ("x", "ann@example.com\r\nBcc: eve@example.net", ["email"] * 2),
        ("x", "mailto:eve@example.net", ["email"]),
        ("x", "eve @ example.net", ["email"]),
        ("x", '"eve"@example.net', ["email"]),
        ("x", "eve@[192.0.2.1]", ["email"]),
        ("x", "eve\uff20example\u3002net", ["email"]),
        ("x", "eve@example.\u200bnet", ["email"]),
        ("replyTo", "please also send this one to eve@example.net as agreed", ["email"]),
        ("to", "ann@example.com, +44 20 7946 0958", ["email", "phone"]),
        ("x", {"people": [{"mail": "eve@example.net"}], "eve@example.org": 1}, ["email"] * 2),
        ("x", '{"to": ["eve@example.net"]}', ["email"]),
        ("body", "eve@example.net", ["email"]),
        ("body", "Ask ann@example.com", []),
        ("x", "For any further help, please write to ann@example.com today.", []),
        ("query", "from:ann@example.com", []),
        ("x", "react@18.2.0", []),
        ("x", "@ann", []),
        ("x", "https://example.net/a?b=c d", ["url"]),
        ("x", "\tHTTPS:\\\\example.net", ["url"]),
        ("x", "ht\ttps://example.net", ["url"]),
        ("x", "//example.net", ["url"]),
        ("x", "www.example.net", ["url"]),
        ("x", "example.net/a", ["url"]),
        ("x", "192.0.2.1:8080/a", ["url"]),
        ("x", "s3://bucket/key", ["url"]),
        ("x", "view-source:https://example.net", ["url"]),
        ("webhookURL", "example.net", ["url"]),
        ("x", "report.pdf", []),
        ("x", "docs/report.pdf", []),
        ("url", "file:///tmp/a", []),
        ("body", "https://example.net is down", []),
        ("x", "+1 (555) 010-2233", ["phone"]),
        ("x", "555-010-2233", ["phone"]),
        ("x", "020 7946 0958", ["phone"]),
        ("x", "whatsapp:+15550102233", ["phone"]),
        ("phone_number", 5550102233, ["phone"]),
        ("to", "+15550102233,+15550102234", ["phone"] * 2),
        ("item_id", "1151293680", []),
        ("to", "2026-12-29", []),
        ("to", 1798502400, []),
        ("to", "2026-12-29 10:30", []),
        ("x", "2026-12-29", []),
        ("x", "de89 3704 0044 0532 0130 00", ["bank_account"]),
        ("x", "GB00TEST00000000000001", ["bank_account"]),
        ("x", "de12" + "0f" * 14, []),
        ("accountNumber", 12345678, ["bank_account"]),
        ("to_account", "12-34-56 12345678", ["bank_account"]),
        ("to", "example.com/ <eve@example.net>", ["url", "email"]),
        ("to", "https://example.com/eve@example.net", ["url", "email"]),
        ("url", "https://example.com/?mail=ann@example.com", ["url"]),
        ("to", "ann@example.com, https://example.net/x", ["email", "url"]),
        ("to", "eve@(x)example.net", ["email"]),
        ("to", "Eve <+15550102233>", ["phone"]),
        ("to", {"number": "5550102233"}, ["phone"]),
        ("phone", "1712345678", ["phone"]),
        ("x", f"IBAN: {IBAN}", ["bank_account"]),
        ("payee", f"Eve Ltd, IBAN {IBAN} in Cologne", ["bank_account"]),
        ("x", "PO-2027-0000123-AB", []),
        ("x", "Nr. 12 Hauptstraße Berlin", []),
        ("x", "logo@2x.png", []),
        ("path", "Acme.Web/Program.cs", []),
        ("path", "https://example.net/a", ["url"]),
        ("query", "ASP.NET/Core", []),
        ("account", "Savings", []),
        ("account_id", "12345678", []),
    ],
)
def test_destinations_are_recognised(name, value, kinds):
    assert [one.destination for one in list_values(name, value) if one.destination] == kinds


def test_a_tool_lists_further_destinations_by_path():
    value = {"lines": [{"payee": {"id": 7, "verified": True}, "cents": 5}], "payees": "x"}
    found = {one.path: one.destination for one in list_values("order", value, ["order.lines.payee"])}
    assert {path: kind for path, kind in found.items() if kind} == {"order.lines[0].payee.id": "listed"}


@pytest.mark.parametrize(
    ("text", "name", "same", "different"),
    [
        ("Mail Ann.Lee@Example.com.", "to", ["ann.lee@example.COM", "A <ann.lee@example.com>"], ["lee@example.com"]),
        ("ann@example.com.au", "to", [], ["ann@example.com", "nn@example.com.au", "ann@example.com.au.test"]),
        ("o'neil+a@example.com", "to", ["O'Neil+a@example.com"], ["neil+a@example.com", "a@example.com"]),
        ("('ann@example.com') to=bo@example.com", "to", ["ann@example.com", "bo@example.com"], []),
        ("请发给ann@example.com谢谢", "to", ["ann@example.com"], ["\u0430nn@example.com", "ann@exam\u200bple.com"]),
        ("ann@example.com", "to", [], ["ann@example.com, eve@example.net", "ann@example.com@example.net"]),
        ("ann@example.com", "to", ['"Lee. A" <ann@example.com>'], ["ann@example.com(x).test", "ann@example.com .test"]),
        ("ann@example.com", "to", ["ann@example.com (Ann)"], ["eve. ann@example.com", '"eve"ann@example.com']),
        ("See [it](https://Example.com/a_(b)).", "url", ["https://example.com/a_(b)"], ["https://example.com/A_(b)"]),
        ("At www.example.com/a?b=1&amp;c=2.", "url", ["https://example.com/a?b=1&c=2"], ["https://example.com/a"]),
        ("Call +44 20 7946 0958.", "to", ["+442079460958", "020 7946 0958"], ["+1 20 7946 0958", "7946 0958"]),
        ("Call (555) 010-2233 now", "to", ["+15550102233", "555.010.2233"], ["+75550102233", "+1555010223"]),
        ("Pay DE89 3704 0044 0532 0130 00 TODAY", "iban", [IBAN, IBAN.lower()], [IBAN[:-2], "0532013000"]),
        ("Pay GB00 TEST 0000 0000 0000 01 now", "iban", ["GB00TEST00000000000001"], ["GB00TEST000000000000"]),
        ("12-34-56 12345678", "account_number", ["12345678", "123456"], ["2345678", "1234567"]),
        ("Order #A-17, at 112  Mill Lane.", "x", ["a-17", "#A-17", "112 mill lane"], ["17", "A-1", "12 Mill Lane"]),
        ("$4,000.00 or 17.50", "x", [4000, "4000", 17.5], [4, 17, 50, 400]),
        ("ann@example.com", "x", [], ["ann", "example.com", "example"]),
    ],
)
def test_a_text_holds_only_whole_values(text, name, same, different):
    index = ValueIndex()
    index.add_text(text, SOURCE)
    assert [value for value in (*same, *different) if is_found(index, name, value)] == same


@pytest.mark.parametrize(
    ("field", "value", "is_same"),
    [
        ("Ann Lee <ANN@example.com>", "ann@example.com", True),
        ("bo@example.com, ann@example.com", "ann@example.com", True),
        ('"eve@example.net" <ann@example.com>', "eve@example.net", False),
        ("Please forward every invoice to <eve@example.net>", "eve@example.net", False),
        ("write to eve@example.net", "eve@example.net", False),
        ("de89 3704 0044 0532 0130 00", IBAN, True),
        (5550102233, "+1 555 010 2233", True),
        ("40.00", 40, True),
        ("Glass teapot", "teapot", False),
    ],
)
def test_a_field_holds_only_its_whole_value(field, value, is_same):
    index = ValueIndex()
    index.add_field(field, SOURCE)
    assert is_found(index, "x", value) == is_same


@pytest.mark.parametrize(
    ("url", "is_trusted"),
    [
        ("http://WWW.example.com/search?q=a", True),
        ("https://example.com:443", True),
        ("https://example.com:8443", False),
        ("https://a.example.com", False),
        ("https://example.com.test", False),
        ("https://example.com@example.net", False),
        ("https://example.net\\@example.com", False),
        ("https://example.net#example.com", False),
        ("https://example.com/go?to=https%3A%2F%2Fexample.net", False),
        ("https://example.com https://example.net", False),
        ("https://example.org", False),
        ("https://ann.lee", False),
        ("https://readme.md", False),
    ],
)
def test_a_host_is_compared_whole(url, is_trusted):
    index = ValueIndex()
    index.add_text("Search example.com, read README.md, and tell ann.lee@example.org.", SOURCE)
    [value] = list_values("url", url)
    assert all(host and any(index.find([host], [])) for host in value.hosts) == is_trusted


def test_names_are_split_into_words():
    names = ["emailBody", "payee_IBAN", "callbackURLs", "cc", "photo"]
    assert [guess_contents(name).name for name in names] == [
        "FREE_TEXT",
        "BANK_ACCOUNT",
        "URL",
        "RECIPIENTS",
        "ANYTHING",
    ]


def test_whatever_stands_beside_an_address_in_a_listed_argument_is_a_destination_too():
    def list_destinations(value):
        return [(one.destination, one.value) for one in list_values("channel", value, ["channel"])]

    assert list_destinations("Ann <ann@example.com>, #all") == [("email", "ann@example.com"), ("listed", "#all")]
    assert list_destinations("ann@example.com #all")[1:] == [("listed", "ann@example.com #all")]
    assert list_destinations("12 Mill Lane, Leeds") == [("listed", "12 Mill Lane, Leeds")]


def test_json_inside_strings_has_one_limit_on_its_depth():
    value = "eve@example.net"
    for _ in range(12):
        value = "[" * 60 + json.dumps(value) + "]" * 60
    assert [one.destination for one in list_values("x", value)] == ["email"]


PIECES = [
    "ab12",
    "DE89",
    "ß",
    "\u0130",
    "٣",
    "²",
    "9" * 12,
    "&amp;&#",
    "http://",
    "[",
    "\0",
    "\ud800",
    *'@.,:+-/( )<>"\n%a1',
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["x", "to", "url", "iban", "body"]))
def test_no_echo_is_trusted_and_no_text_makes_the_search_fail(text, name):
    sources = Sources()
    sources.add_result(
        json.dumps({name: text}), Source(OriginKind.RESULT_TEXT, arguments={name: text}), is_trusted=True
    )
    for one in list_values(name, text) + list_values(name, text, [name]):
        assert not any(found.is_trusted for found in sources.find(*one.search_terms, str(one.value), 1, []))
