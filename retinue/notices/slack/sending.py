"""Posts a message for each approval that waits, and keeps that message up to date until the call has its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db.models import Q

from retinue.approvals import access
from retinue.approvals.models import Approval, ApprovalStatus
from retinue.core import jsontext
from retinue.core.actors import SYSTEM
from retinue.core.scope import tenant_scope
from retinue.notices.models import DeliveryStatus, SlackMessage, Webhook
from retinue.notices.posting import Outcome
from retinue.notices.slack import messages
from retinue.notices.slack.client import SlackClient
from retinue.runs.models import IN_PROGRESS, CallStatus

# The events after which an approval's message may need to be posted or changed.
APPROVAL_EVENTS = frozenset(
    {
        *(f"approval.{verb}" for verb in ("requested", "voted", "vote_withdrawn", "escalated", "reassigned")),
        *(f"approval.{status}" for status in ApprovalStatus.values),
        *(f"tool_call.{status}" for status in CallStatus.values if status not in IN_PROGRESS),
        *("tool_call.conflicted", "message.received", "conversation.replied", "conversation.noted", "run.erased"),
    }
)
_GONE = ("message_not_found", "cant_update_message", "edit_window_closed")


@dataclass(frozen=True)
class _Change:
    message: SlackMessage  # It has no `ts` until it is posted.
    content: dict[str, Any]


def prepare(event: Any, webhook: Webhook, client: SlackClient) -> Callable[[], Outcome] | None:
    """Return a function that brings the messages that an event affects up to date, or None if they are."""
    call_id = (event.data or {}).get("tool_call")
    affected = Q(tool_call_id=call_id) if call_id else Q(run_id=event.run_id) | Q(run__root_id=event.run_id)
    approvals = list(access.find_approvals_in_full(SYSTEM).filter(affected).order_by("id"))
    posted = {one.approval_id: one for one in SlackMessage.objects.filter(webhook=webhook, approval__in=approvals)}
    changes = []
    for approval in approvals:
        if (message := posted.get(approval.id)) or _is_for(webhook, approval):
            message = message or SlackMessage(webhook=webhook, approval=approval, channel=str(webhook.channel))
            if jsontext.compute_digest(content := messages.build_approval_message(approval)) != message.digest:
                changes.append(_Change(message, content))
    return partial(_send, client, webhook.tenant_id, changes) if changes else None


def _is_for(webhook: Webhook, approval: Approval) -> bool:
    is_asked = not webhook.groups or not set(webhook.groups).isdisjoint(approval.groups)
    return is_asked and approval.status == ApprovalStatus.PENDING


def _send(client: SlackClient, tenant_id: str, changes: list[_Change]) -> Outcome:
    """Send each change, and save it at once, so that a retry after a failure posts nothing twice."""
    for change in changes:
        message, content = change.message, change.content
        if message.ts:
            outcome, answer = client.call("chat.update", channel=message.channel, ts=message.ts, **content)
        else:
            quiet = {"unfurl_links": False, "unfurl_media": False}
            outcome, answer = client.call("chat.postMessage", channel=message.channel, **content, **quiet)
        if outcome.status != DeliveryStatus.SUCCEEDED and answer.get("error") not in _GONE:
            return outcome
        if not message.ts:
            message.channel, message.ts = (jsontext.clean_text(str(answer.get(name))) for name in ("channel", "ts"))
        message.digest = jsontext.compute_digest(content)
        with tenant_scope(tenant_id):
            SlackMessage.objects.bulk_create(
                [message], update_conflicts=True, unique_fields=["approval", "webhook"], update_fields=["digest"]
            )
    return Outcome(DeliveryStatus.SUCCEEDED, http_status=200)
