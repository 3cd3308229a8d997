"""Makes a call wait until its run's user has connected the account that the tool needs."""

from datetime import timedelta

from retinue.calls import ledger
from retinue.calls.context import CallContext
from retinue.connections import links, services
from retinue.connections.models import Connection, OAuthApp
from retinue.core import pubsub
from retinue.core.scope import database_now
from retinue.runs.models import ENDED, CallStatus, Purpose, ToolCall


def wait(context: CallContext, call: ToolCall, app: OAuthApp) -> None:
    """Hold an unsent call or preview. A look-up after a write fails instead, since a run does not wait for those."""
    run = context.run
    if run.status in ENDED or call.purpose not in (None, Purpose.BEFORE):
        ledger.settle(call, CallStatus.FAILED, f"Not sent: the user's {app.name} account is not connected.")
        return
    connection = services.ensure_connection(app.id, str(run.user))
    connect_by = database_now() + timedelta(seconds=app.connect_within_seconds)
    ledger.save(call, awaits_connection_id=connection.id, connect_by=connect_by, retry_at=None)
    data = {"connection": connection.id, "oauth_app": app.id, "user": run.user, "expires_at": connect_by}
    ledger.record_event(call.companion_of or call, "waiting_for_connection", data)
    pubsub.wake_after_commit(call.companion_of_id or call.id)  # An outside agent may be waiting for the call.


def end_wait(call: ToolCall) -> bool:
    """Release or fail a waiting call, if its wait is over, and say whether it was. The gate is then asked again."""
    connection = Connection.objects.select_related("app").filter(pk=call.awaits_connection_id).first()
    if not connection or connection.is_connected:  # After a deletion, the call gets a new connection and link.
        ledger.save(call, awaits_connection_id=None, connect_by=None)
    elif connection.declined_at and connection.declined_at > call.created_at:
        note = f"Not sent: the user declined to connect their {connection.app.name} account."
        ledger.settle(call, CallStatus.FAILED, f"{note} Do not try again unless the user asks you to.")
    elif call.connect_by and call.connect_by <= database_now():
        note = f"Not sent: the user did not connect their {connection.app.name} account in time."
        ledger.settle(call, CallStatus.FAILED, note)
    else:
        return False
    return True


def find_link(call: ToolCall) -> str | None:
    """Return the link that the user must open for this call or its preview, if there is one."""
    if not ((waiting := call.find_connection_wait()) and waiting.connect_by):
        return None
    return links.find_url(str(waiting.awaits_connection_id), waiting.connect_by)
