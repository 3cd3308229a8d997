"""A strict OAuth provider with an API of its own, and an end user's browser."""

import base64
import hashlib
import html
import re
import secrets
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from retinue.demo.loopback import LoopbackServer, Response, json_response

CLIENT_SECRET = "the-secret-of-the-client"


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Provider(LoopbackServer):
    """Each refresh token is good for one request. A second use revokes its grant. The API echoes the token."""

    def __init__(self):
        self.codes, self.access, self.refresh, self.spent = {}, {}, {}, {}  # Each maps to its account.
        self.issued, self.token_requests, self.acted_as = [], [], []
        self.is_public, self.token_fields, self.answer_fields = False, {"expires_in": 3600}, {}
        self.on_token_request = lambda form: None  # May return a response to send in place of the provider's.
        self.metadata = {"code_challenge_methods_supported": ["S256"]}
        self._lock = threading.Lock()

    def add_to(self, company, name="Mail", **fields):
        company.founder.post("/credentials", name=name, value=CLIENT_SECRET)
        urls = {"authorize_url": f"{self.url}/authorize", "token_url": f"{self.url}/token", "origins": [self.url]}
        return company.founder.post("/oauth-apps", name=name, client_id="retinue", credential=name, **urls | fields)

    def issue(self, account):
        access, refresh = (f"{kind}-{secrets.token_hex(16)}" for kind in ("access", "refresh"))
        self.access[access] = self.refresh[refresh] = account
        self.issued += [access, refresh]
        return {"access_token": access, "refresh_token": refresh}

    def revoke(self, account):
        for tokens in (self.access, self.refresh):
            for token in [token for token, owner in tokens.items() if owner == account]:
                del tokens[token]

    def find_account(self, headers):
        return self.access.get(headers.get("authorization", "").removeprefix("Bearer "))

    def count_refreshes(self):
        return sum(form["grant_type"] == "refresh_token" for form in self.token_requests)

    def answer(self, request):
        match urlsplit(request.target).path:
            case "/authorize":
                return self._authorize(query_of(request.target))
            case "/token":
                self.token_requests.append(form := dict(parse_qsl(request.body.decode())))
                return self.on_token_request(form) or self._give_tokens(form, request.headers)
            case "/.well-known/oauth-authorization-server":
                endpoints = {"authorization_endpoint": f"{self.url}/authorize", "token_endpoint": f"{self.url}/token"}
                return json_response({"issuer": self.url, **endpoints, **self.metadata})
            case "/register":
                return json_response({**request.json(), "client_id": "retinue"}, 201)
        if not (account := self.find_account(request.headers)):
            return json_response({"error": "invalid_token"}, 401)
        self.acted_as.append(account)
        return json_response({"account": account, "echo": request.headers["Authorization"]})

    def _authorize(self, asked):
        assert (asked["client_id"], asked["response_type"], asked["code_challenge_method"]) == (
            "retinue",
            "code",
            "S256",
        )
        self.codes[code := secrets.token_hex(8)] = asked
        answer = {"code": code} if "account" in asked else {"error": "access_denied"}
        query = urlencode({**answer, "state": asked["state"], **self.answer_fields})
        return Response(302, headers={"Location": f"{asked['redirect_uri']}?{query}"})

    def _give_tokens(self, form, headers):
        basic = "Basic " + base64.b64encode(f"retinue:{CLIENT_SECRET}".encode()).decode()
        if (form.get("client_id"), headers["Authorization"]) != (
            ("retinue", None) if self.is_public else (None, basic)
        ):
            return json_response({"error": "invalid_client"}, 401)
        with self._lock:
            account = self._redeem_code(form) if "code" in form else self._redeem_refresh_token(form["refresh_token"])
            if not account:
                return json_response({"error": "invalid_grant", "error_description": f"Not valid: {form}"}, 400)
            return json_response({"token_type": "Bearer", **self.issue(account), **self.token_fields})

    def _redeem_code(self, form):
        asked, digest = self.codes.pop(form["code"], {}), hashlib.sha256(form["code_verifier"].encode()).digest()
        given = {**form, "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("=")}
        fits = all(asked.get(name) == given.get(name) for name in ("code_challenge", "redirect_uri", "resource"))
        return fits and asked["account"]

    def _redeem_refresh_token(self, token):
        if token in self.spent:
            self.revoke(self.spent[token])
        if account := self.refresh.pop(token, None):
            self.spent[token] = account
        return account


class EndUser:
    """Someone with a browser, who has an account at the provider. With no account, they decline."""

    def __init__(self, account):
        self.account, self.browser = account, httpx2.Client(trust_env=False, timeout=60)

    def opens(self, link):
        """The provider's URL, to which the link's page leads."""
        self.page = self.browser.get(link).raise_for_status().text
        return html.unescape(re.search('id="continue" href="([^"]*)"', self.page)[1])

    def answers(self, link):
        """The callback's URL, to which the provider sends the browser."""
        url = self.opens(link)
        return self.browser.get(f"{url}&account={self.account or ''}").headers["Location"]

    def connects(self, link):
        return self.browser.get(self.answers(link))


def link_of(run):
    return run["waiting_on"][0]["url"]
