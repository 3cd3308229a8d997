"""Gives a call its user's access token, and refreshes the token at the moment of sending.

A provider may revoke a whole grant if one refresh token is used twice. So only the process that holds the connection's
lease refreshes, and the others wait for the tokens that it stores. Neither holds a transaction meanwhile.
"""

import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import Error as DatabaseError

from retinue.connections import oauth_apps, services, token_requests
from retinue.connections.models import Connection, OAuthApp
from retinue.connections.services import Tokens
from retinue.connections.token_requests import Issued, TokenEndpoint, TokenRequestFailed
from retinue.core.models import one_or_none
from retinue.core.outages import OUTAGE_PAUSE_SECONDS, is_outage
from retinue.core.scope import database_now, tenant_scope
from retinue.platform.credentials import CredentialUnusable

LEASE = timedelta(seconds=3 * token_requests.SECONDS)
WAIT_SECONDS = token_requests.SECONDS + 2  # For another process's refresh.
POLL_SECONDS = 0.1
MAX_SECONDS = WAIT_SECONDS + LEASE.total_seconds()  # The longest that `UserToken.get` takes.


class NotConnected(Exception):
    """The user has to connect, or to connect again."""


def load(app_id: str, user: str | None, url: str) -> "UserToken":
    """Return the user's token for requests to `url`, even if the user has not connected. Raises CredentialUnusable."""
    # One statement reads both rows, so that tokens are never paired with origins that were added later.
    connection = one_or_none(Connection.objects.select_related("app").filter(app_id=app_id, user=user))
    app = connection.app if connection else OAuthApp.objects.get(pk=app_id)
    if problem := oauth_apps.explain_refusal(app, url):
        raise CredentialUnusable(problem)
    if not user:
        raise CredentialUnusable(f"This tool uses each user's own {app.name} account, and no `user` was given.")
    token = UserToken(app, user, url)
    if connection and connection.is_connected:
        token.adopt(connection)
    return token


@dataclass
class UserToken:
    """One user's token, for the requests of one attempt at a call."""

    app: OAuthApp
    user: str
    url: str
    connection: Connection | None = None  # As last read. None if the user has not connected.
    secrets: set[str] = field(default_factory=set, repr=False)  # Every token seen so far, for redaction.
    asked_at: datetime | None = None  # When the call was made.
    _has_refresh_token: bool = False
    _access: str | None = field(default=None, repr=False)
    _is_due: bool = False
    _is_refused: bool = False
    _is_new: bool = False  # The token was issued during this attempt.

    def adopt(self, connection: Connection) -> Tokens:
        if (tokens := services.read_tokens(connection)) is None:
            raise CredentialUnusable(
                f"The user's tokens for {self.app.name} cannot be decrypted. Delete the connection, or have the "
                "operator add the earlier key to RETINUE_OLD_SECRET_KEYS."
            )
        self.connection, self._access, self._has_refresh_token = connection, tokens.access, bool(tokens.refresh)
        self.secrets |= set(filter(None, [tokens.access, tokens.refresh, tokens.previous]))
        self._is_due = not tokens.access or bool(connection.refresh_at and connection.refresh_at <= database_now())
        return tokens

    def get(self) -> str:
        """Return the access token. Open no transaction. Raises NotConnected or TokenRequestFailed."""
        if self.connection is None:
            raise NotConnected
        if self._is_refused or (self._is_due and not self._is_new):
            try:
                self._renew(self.connection)
            except DatabaseError:
                raise TokenRequestFailed(
                    "the user's connection could not be read or saved.", is_transient=True
                ) from None
            except CredentialUnusable as error:
                raise TokenRequestFailed(str(error)) from None
            self._is_refused = False
        return str(self._access)

    def note_refusal(self) -> bool:
        """Take note of a 401, and say whether to try again. A token that was only just issued is not the cause."""
        connected_at = self.connection and self.connection.connected_at
        # Otherwise a call that always gets a 401, as for a missing scope, would ask its user to connect for ever.
        is_for_this_call = bool(connected_at and self.asked_at and connected_at > self.asked_at)
        self._is_refused = not (self._is_new or (is_for_this_call and not self._has_refresh_token))
        return self._is_refused

    def _renew(self, stale: Connection) -> None:
        give_up_at = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < give_up_at:
            with tenant_scope(stale.tenant_id):
                turn = self._take_turn(stale)
            if self.connection is None:
                raise NotConnected
            if isinstance(turn, _Refresh):
                return self._refresh(turn)
            if turn:
                return None
            time.sleep(POLL_SECONDS)
        raise TokenRequestFailed("another refresh of the user's token has not finished.", is_transient=True)

    def _take_turn(self, stale: Connection) -> "_Refresh | bool":
        """Read the connection again. Return the refresh to make under its lease, or else whether waiting is over."""
        row = one_or_none(services.query_locked().filter(pk=stale.pk))
        if not (row and row.is_connected):
            self.connection = None
            return True
        if problem := oauth_apps.explain_refusal(row.app, self.url):
            raise CredentialUnusable(problem)
        tokens, now = self.adopt(row), database_now()
        if row.version != stale.version and tokens.access:
            self._is_new = True
            return True
        still_works = bool(tokens.access and not self._is_refused and row.expires_at and now < row.expires_at)
        if not tokens.refresh:
            if not still_works:
                services.disconnect(row, "revoked" if self._is_refused else "expired")
                self.connection = None
            self._is_due = False
            return True
        if row.refreshing_until and now < row.refreshing_until:
            return False
        endpoint = TokenEndpoint.load(row.app)
        row.update(refreshing_until=now + LEASE)
        return _Refresh(row, tokens, endpoint, still_works)

    def _refresh(self, refresh: "_Refresh") -> None:
        outcome: Issued | TokenRequestFailed
        give_up_at = time.monotonic() + LEASE.total_seconds()
        try:
            outcome = refresh.endpoint.refresh(str(refresh.tokens.refresh))
        except TokenRequestFailed as error:
            outcome = error
        while not self._try_to_record(refresh, outcome, give_up_at):  # The old refresh token may be spent.
            time.sleep(OUTAGE_PAUSE_SECONDS)
        if self.connection is None:
            raise NotConnected
        if isinstance(outcome, TokenRequestFailed) and not self._is_new:
            if not refresh.still_works:
                raise outcome
            self._is_due = False
        elif not self._access:
            raise TokenRequestFailed("the user's tokens were replaced meanwhile.", is_transient=True)

    def _try_to_record(self, refresh: "_Refresh", outcome: Issued | TokenRequestFailed, give_up_at: float) -> bool:
        leased = refresh.connection
        try:
            with tenant_scope(leased.tenant_id):
                row = one_or_none(services.query_locked().filter(pk=leased.pk))
                if row and row.version == leased.version:  # Otherwise the user has connected again, or was removed.
                    refresh.record(row, outcome)
                if row and row.is_connected:
                    self.adopt(row)
                    self._is_new = row.version != leased.version
                else:
                    self.connection = None
        except DatabaseError as error:
            if not is_outage(error) or time.monotonic() > give_up_at:
                raise
            return False
        return True


@dataclass(frozen=True)
class _Refresh:
    connection: Connection  # As it was when this process took its lease.
    tokens: Tokens
    endpoint: TokenEndpoint
    still_works: bool  # The old access token will do if the refresh fails.

    def record(self, row: Connection, outcome: Issued | TokenRequestFailed) -> None:
        if isinstance(outcome, Issued):
            services.store_tokens(row, outcome, replacing=self.tokens)
            services.record_event(row, "refreshed")
        elif outcome.is_revoked:
            services.disconnect(row, "revoked")
        elif row.refreshing_until == self.connection.refreshing_until:
            row.update(refreshing_until=None)
