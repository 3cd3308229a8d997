"""Acts on a request from Slack: a press of a button, or the command that links a user."""

import threading
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction

from retinue.approvals import access, services
from retinue.core import jsontext
from retinue.core.errors import DomainError, Forbidden
from retinue.core.locks import lock_name
from retinue.core.models import IdempotencyRecord
from retinue.core.scope import database_now
from retinue.notices.slack import links, messages
from retinue.notices.slack.client import SlackClient
from retinue.triggers.signatures import TOLERANCE_SECONDS

_HOW_TO_LINK = "In Retinue, open your account page and press “Link Slack”. Then send the command that the page shows."


def is_replay(signature: str) -> bool:
    """Say whether this signed request has arrived before, and remember it for as long as its signature verifies."""
    lock_name(slot := jsontext.compute_digest(["slack", signature]))
    # A request may be dated ahead of our clock by as much as it may be late.
    record = {
        "request_digest": "",
        "status": 200,
        "expires_at": database_now() + timedelta(seconds=3 * TOLERANCE_SECONDS),
    }
    return not IdempotencyRecord.objects.get_or_create(slot=slot, defaults=record)[1]


def answer_command(command: Mapping[str, str]) -> str:
    """Link the sender of `/retinue link CODE`, and return the answer that only the sender sees."""
    if len(words := command["text"].strip("`").split()) != 2 or words[0].lower() != "link":
        return _HOW_TO_LINK
    try:
        with transaction.atomic():
            member = links.redeem_code(
                words[1], team=command["team_id"], user=command["user_id"], user_name=command["user_name"]
            )
    except DomainError as error:
        return error.detail
    return f"Linked. Your presses of Approve and Reject now count as decisions by {member.label}."


def handle_press(press: Mapping[str, Any], client: SlackClient) -> None:
    """Decide as the linked member. The message shows the result, and only the person who pressed hears a refusal."""
    try:
        with transaction.atomic():
            _decide(press)
    except DomainError as error:
        text = messages.escape(f"Nothing was decided. {error.detail}")
        tell = partial(
            client.call, "chat.postEphemeral", channel=press["channel"]["id"], user=press["user"]["id"], text=text
        )
        # Slack waits only three seconds for our answer.
        transaction.on_commit(threading.Thread(target=tell, name="slack", daemon=True).start)


def _decide(press: Mapping[str, Any]) -> None:
    # In a channel that two workspaces share, `team` is the app's workspace and not the user's.
    actor = links.find_actor(press["user"].get("team_id") or press["team"]["id"], press["user"]["id"])
    if actor is None:
        raise Forbidden("not_linked", f"Your Slack user is not linked to a member. {_HOW_TO_LINK}")
    approval_id, _, revision = press["actions"][0]["value"].partition(" ")
    approval = access.read_approval(approval_id, actor)
    if press["actions"][0]["action_id"] == messages.APPROVE:
        services.approve(approval, actor=actor, if_revision=revision)
    else:
        services.reject(approval, actor=actor)
