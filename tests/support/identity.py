"""A tenant's OpenID Connect provider. It signs in whoever `claims` names, by the code flow with PKCE."""

import base64
import hashlib
import secrets
import time
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

from retinue.demo.loopback import LoopbackServer, Response, json_response
from tests.support.fakes import discovery_of

CLIENT_ID, CLIENT_SECRET = "console", "the-clients-secret"
ACCESS_TOKEN = "an-access-token"
KEY = RSAKey.generate_key(2048, {"kid": "one"})


class IdentityProvider(LoopbackServer):
    def __init__(self):
        self.claims, self.signing, self._asked = {}, (KEY, "RS256"), {}
        self.userinfo, self.signs_userinfo, self.has_userinfo = None, False, True

    def connect(self, company, **fields):
        company.admin.post("/credentials", name="client", value=CLIENT_SECRET)
        given = {"name": "Our SSO", "issuer": self.url, "client_id": CLIENT_ID, "credential": "client"}
        return company.admin.post("/identity-providers", **given | fields)

    def answer(self, request):
        path, _, query = request.target.partition("?")
        match path:
            case "/authorize":
                self._asked[code := secrets.token_hex(8)] = asked = dict(parse_qsl(query))
                back = f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
                return json_response({}, 302, {"Location": back})
            case "/token":
                return self._token(request, dict(parse_qsl(request.body.decode())))
            case "/keys":
                return json_response(KeySet([KEY]).as_dict(private=False))
            case "/userinfo" if request.headers["Authorization"] == f"Bearer {ACCESS_TOKEN}":
                info = self.userinfo or {"sub": self.claims["sub"]}
                if self.signs_userinfo:
                    signed = jwt.encode({"alg": "RS256", "kid": "one"}, info, KEY)
                    return Response(200, signed.encode(), {"Content-Type": "application/jwt"})
                return json_response(info)
        userinfo = {"userinfo_endpoint": f"{self.url}/userinfo"} if self.has_userinfo else {}
        return json_response(discovery_of(self.url) | userinfo)

    def _token(self, request, form):
        asked = self._asked.pop(form["code"], {})
        challenge = (
            base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        )
        client = f"Basic {base64.b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}"
        shown = (request.headers["Authorization"], form["grant_type"], form["redirect_uri"], challenge)
        if shown != (client, "authorization_code", asked.get("redirect_uri"), asked.get("code_challenge")):
            return json_response({"error": "invalid_grant"}, 400)
        now, (key, algorithm) = int(time.time()), self.signing
        claims = {"iss": self.url, "aud": CLIENT_ID, "nonce": asked["nonce"], "iat": now, "exp": now + 60} | self.claims
        token = jwt.encode({"alg": algorithm, "kid": "one"}, claims, key, algorithms=[algorithm])
        return json_response({"id_token": token, "access_token": ACCESS_TOKEN, "token_type": "Bearer"})
