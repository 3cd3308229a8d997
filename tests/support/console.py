"""The console over plain HTTP, with cookies and with forms filled in as a browser would."""

import secrets
from html.parser import HTMLParser

import httpx2

from tests.support.cast import Caller
from tests.support.clients import TLS

PASSWORD = "a long enough phrase"


def account(company, *roles, **fields):
    """A caller who can also sign in."""
    email = fields.pop("email", f"{secrets.token_hex(4)}@example.com")
    member = company.founder.post("/members", kind="person", email=email, roles=roles, **fields)
    joined = Caller(company.url).post("/invites/accept", token=member["invite_token"], password=PASSWORD)
    caller = Caller(company.url, joined["api_key"], member["id"])
    caller.email, caller.slug = email, company.created["slug"]
    return caller


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.path = response, response.status_code, response.url.path
        self.forms, self.links, self.tags, self._words, self._open = [], [], [], [], None
        self.feed(response.text)
        self.text = " ".join("".join(self._words).split())

    def form(self, action=None):
        """The page's own form, or the first whose action has these words."""
        return next(form for form in self.forms if (action in form["action"] if action else not form["action"]))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.append((tag, given))
        fields = self.forms[-1]["fields"] if self.forms else {}
        if tag == "a":
            self.links.append(given["href"])
        elif tag == "form":
            self.forms.append({"action": given.get("action", ""), "fields": {}})
        elif tag in ("select", "textarea"):
            self._open = (tag, given["name"])
        elif tag == "option" and "selected" in given:
            fields[self._open[1]] = [given.get("value", "")]
        elif tag == "input" and (given.get("type") != "checkbox" or "checked" in given):
            fields.setdefault(given["name"], []).append(given.get("value", ""))

    def handle_endtag(self, tag):
        self._open = None if tag in ("select", "textarea") else self._open

    def handle_data(self, data):
        self._words.append(data)
        if self._open and self._open[0] == "textarea":
            text = data.removeprefix("\n").replace("\r\n", "\n").replace("\r", "\n")
            self.forms[-1]["fields"][self._open[1]] = [text.replace("\n", "\r\n")]


class Visitor:
    def __init__(self, url):
        self.http = httpx2.Client(base_url=url, trust_env=False, verify=TLS, follow_redirects=True, timeout=60)

    def open(self, path, **params):
        path = path if path.startswith(("/console", "http")) else f"/console{path}"
        return Page(self.http.get(path, params=params or None))

    def submit(self, page, action=None, /, files=None, **typed):
        """`a__b` types into the field `b` of the section `a`."""
        form = page.form(action)
        is_generated = "initial" in form["fields"] or any(name.startswith("f.") for name in form["fields"])
        given = {
            name[1:] if name[0] == "_" else f"f.{name.replace('__', '.')}" if is_generated else name: value
            for name, value in typed.items()
        }
        return Page(self.http.post(form["action"] or page.response.url, data=form["fields"] | given, files=files))

    def sign_in(self, person, password=PASSWORD):
        return self.submit(self.open("/sign-in", tenant=person.slug), "sign-in", email=person.email, password=password)

    def do(self, operation, place=None, /, **typed):
        return self.submit(self.open(f"/do/{operation}", **place or {}), **typed)


def signed_in(company, *roles, **fields):
    visitor = Visitor(company.url)
    visitor.person = account(company, *roles, **fields)
    assert "Sign in" not in visitor.sign_in(visitor.person).text
    return visitor
